// Holds without payment. Each is sent twice under one idempotency key, and every other is released.

import exec from "k6/execution";
import { expect, hold, newCustomer, onOrder } from "./lib/api.js";
import { audit, record } from "./lib/audit.js";
import { addSeats, awaitStock, createEvent, ownSeat } from "./lib/event.js";
import { optionsFor, steadyArrivals, visit } from "./lib/options.js";
import { DURATION, VISITORS } from "./lib/settings.js";

export const options = optionsFor({ buyers: steadyArrivals() }, ["hold", "release"]);

export function setup() {
  const event = createEvent("holds", { holdSeconds: DURATION + 900 });
  addSeats(event, VISITORS);
  awaitStock(event);
  return event;
}

export default visit((/** @type {string} */ event) => {
  const buyer = newCustomer();
  const send = () => hold(event, { seats: [ownSeat()] }, buyer, "basket");
  const held = send();
  if (!expect("the hold is granted", held.status === 201, held)) return;
  const again = send();
  expect("a repeat gets the same order", again.body.orderId === held.body.orderId, again);
  if (exec.scenario.iterationInTest % 2 === 0) {
    record("held", 1);
  } else {
    const released = onOrder("DELETE", held.body);
    expect("the hold is released", released.status === 204, released);
  }
});

/** @param {string} event */
export function teardown(event) {
  audit(event, { sold: 0 });
}
