// A payment provider that sends each notice three times.

import { expect, hold, notify, onOrder } from "./lib/api.js";
import { audit, pay } from "./lib/audit.js";
import { addSeats, awaitStock, createEvent, ownSeat } from "./lib/event.js";
import { optionsFor, steadyArrivals, visit } from "./lib/options.js";
import { VISITORS } from "./lib/settings.js";

export const options = optionsFor({ buyers: steadyArrivals() }, ["hold", "confirm", "order"]);

export function setup() {
  const event = createEvent("confirmations");
  addSeats(event, VISITORS);
  awaitStock(event);
  return event;
}

export default visit((/** @type {string} */ event) => {
  const held = hold(event, { seats: [ownSeat()] });
  if (!pay(held)) return;
  for (const repeat of [notify(held.body), notify(held.body)]) {
    expect("a repeat gets the same outcome", repeat.body.outcome === "applied", repeat);
  }
  const { status, tickets } = onOrder("GET", held.body).body;
  const isPaidOnce = status === "PAID" && tickets.length === 1;
  expect("the order is paid, with one ticket", isPaidOnce, { status, tickets: tickets?.length });
});

/** @param {string} event */
export function teardown(event) {
  audit(event, { held: 0 });
}
