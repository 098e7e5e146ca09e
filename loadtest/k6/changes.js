// The operator changes a slot's price and capacity twice a second, while buyers keep it near full.

import { sleep } from "k6";
import exec from "k6/execution";
import { Counter } from "k6/metrics";
import { admin, expect, hold, onOrder } from "./lib/api.js";
import { audit, pay, record } from "./lib/audit.js";
import { addSlot, awaitStock, createEvent, PRICES } from "./lib/event.js";
import { ifSpeedCounts, optionsFor, steadyArrivals, visit } from "./lib/options.js";
import { DURATION, RATE } from "./lib/settings.js";

const FIRST_CAPACITY = 2 * RATE;
const repricedOrders = new Counter("repriced_orders");

export const options = optionsFor(
  {
    buyers: steadyArrivals(),
    // One at a time, so that the operator knows which version each change makes.
    operator: { executor: "constant-vus", vus: 1, duration: `${DURATION}s`, exec: "change" },
  },
  ["hold", "confirm", "order"],
  { "unaccounted{of:capacity}": ["count==0"], ...ifSpeedCounts({ repriced_orders: ["count>0"] }) },
);

/** @param {number} version */
const priceAt = (version) => PRICES.adult + version - 1;

export function setup() {
  const event = createEvent("changes");
  const slot = addSlot(event, FIRST_CAPACITY);
  record("capacity", FIRST_CAPACITY);
  awaitStock(event);
  return { event, slot };
}

export default visit((/** @type {ReturnType<typeof setup>} */ { event, slot }) => {
  const held = hold(event, { slot, tiers: { adult: 1 } });
  if (held.body.code === "not_enough_places" || !pay(held)) return;
  const [item] = held.body.items;
  expect("the price is that of its version", item.price === priceAt(item.priceVersion), item);
  if (item.priceVersion > 1) repricedOrders.add(1);
  const { total } = onOrder("GET", held.body).body;
  expect("the order keeps the price it was held at", total === item.price, { total, item });
});

let capacity = FIRST_CAPACITY;

export const change = visit((/** @type {ReturnType<typeof setup>} */ { event, slot }) => {
  const step = exec.scenario.iterationInTest;
  const path = `events/${event}/slots/${slot}`;
  const repriced = admin("PATCH", path, { prices: { adult: priceAt(step + 2) } });
  expect("the price changes", repriced.status === 200, repriced);

  const more = step % 2 === 0 ? RATE : -Math.ceil(RATE / 2);
  const resized = admin("PATCH", path, { capacity: capacity + more });
  if (resized.status === 200) {
    capacity += more;
    record("capacity", more);
  } else {
    const isInUse = more < 0 && resized.body.code === "capacity_in_use";
    expect("only a cut into places in use is refused", isInUse, resized);
  }
  sleep(0.5);
});

/** @param {ReturnType<typeof setup>} data */
export function teardown({ event }) {
  const places = audit(event, { held: 0, blocked: 0 });
  record("capacity", -(places.available + places.sold));
}
