// A sale with no waiting room: each buyer looks at the stock, takes the best two seats and pays.

import { call, expect, hold } from "./lib/api.js";
import { audit, pay } from "./lib/audit.js";
import { addSeats, awaitStock, createEvent } from "./lib/event.js";
import { optionsFor, steadyArrivals, visit } from "./lib/options.js";
import { VISITORS } from "./lib/settings.js";

export const options = optionsFor({ buyers: steadyArrivals() }, [
  "availability",
  "hold",
  "confirm",
]);

export function setup() {
  const event = createEvent("no-queue");
  addSeats(event, 3 * VISITORS);
  awaitStock(event);
  return event;
}

export default visit((/** @type {string} */ event) => {
  const stock = call("availability", "GET", `/events/${event}/availability`);
  expect("seats are shown as available", stock.body.available > 0, stock);
  const held = hold(event, { quantity: 2 });
  if (pay(held)) expect("the order has two seats", held.body.items.length === 2, held);
});

/** @param {string} event */
export function teardown(event) {
  audit(event, { held: 0 });
}
