// Visitors read the prices of a section's seats, and of a slot's tiers.

import { call, expect } from "./lib/api.js";
import { audit } from "./lib/audit.js";
import { addSeats, addSlot, awaitStock, createEvent, PRICES, SEAT_PRICE } from "./lib/event.js";
import { optionsFor, steadyArrivals, visit } from "./lib/options.js";

const PLACES = 200;

export const options = optionsFor({ visitors: steadyArrivals() }, ["seats", "slots"]);

export function setup() {
  const event = createEvent("prices");
  addSeats(event, PLACES);
  const date = addSlot(event, PLACES).slice(0, 10);
  awaitStock(event);
  return { event, date };
}

export default visit((/** @type {ReturnType<typeof setup>} */ { event, date }) => {
  const section = call("seats", "GET", `/events/${event}/seats?section=A`);
  /** @type {{price: number}[]} */
  const seats = section.body.seats ?? [];
  const priced = seats.filter((seat) => seat.price === SEAT_PRICE);
  expect("every seat has its price", priced.length === PLACES, section);

  const day = call("slots", "GET", `/events/${event}/slots?date=${date}`);
  const { adult, child } = day.body.slots?.[0]?.prices ?? {};
  expect("every tier has its price", adult === PRICES.adult && child === PRICES.child, day);
});

/** @param {ReturnType<typeof setup>} data */
export function teardown({ event }) {
  audit(event, { available: 2 * PLACES });
}
