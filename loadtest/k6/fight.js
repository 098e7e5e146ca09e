// One crowd wants the same seat, and another the same slot, which has room for a quarter of it.
// They come in parties that ask at the same moment, so that the last place is really raced for.

import { Counter } from "k6/metrics";
import { expect, race } from "./lib/api.js";
import { audit, pay } from "./lib/audit.js";
import { addSeats, addSlot, awaitStock, createEvent, seatId } from "./lib/event.js";
import { optionsFor, steadyArrivals, visit } from "./lib/options.js";
import { VISITORS } from "./lib/settings.js";

const RIVALS = 10;
// The slot runs out in the middle of a party.
const CAPACITY = (Math.floor(VISITORS / 4 / RIVALS) + 0.5) * RIVALS;
const parties = { ...steadyArrivals(0.5), timeUnit: `${RIVALS}s` };
const winners = new Counter("winners");

export const options = optionsFor(
  {
    seat: { ...parties, exec: "forSeat" },
    slot: { ...parties, exec: "forSlot" },
  },
  ["hold", "confirm"],
  { "winners{scenario:seat}": ["count==1"], "winners{scenario:slot}": [`count==${CAPACITY}`] },
);

export function setup() {
  const event = createEvent("fight");
  addSeats(event, 1);
  const slot = addSlot(event, CAPACITY);
  awaitStock(event);
  return { event, slot };
}

/**
 * @param {import("./lib/api.js").Reply} held
 * @param {string} refusal
 */
function settle(held, refusal) {
  if (held.status === 201) {
    winners.add(1);
    pay(held);
  } else {
    expect(`a loser hears ${refusal}`, held.body.code === refusal, held);
  }
}

export const forSeat = visit((/** @type {ReturnType<typeof setup>} */ { event }) => {
  for (const held of race(event, { seats: [seatId(0)] }, RIVALS)) settle(held, "seat_unavailable");
});

export const forSlot = visit((/** @type {ReturnType<typeof setup>} */ { event, slot }) => {
  const selection = { slot, tiers: { adult: 1 } };
  for (const held of race(event, selection, RIVALS)) settle(held, "not_enough_places");
});

/** @param {ReturnType<typeof setup>} data */
export function teardown({ event }) {
  audit(event, { sold: 1 + CAPACITY, available: 0 });
}
