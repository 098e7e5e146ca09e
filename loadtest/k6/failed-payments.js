// Half the payments fail and half are abandoned. Another buyer must then get the same seat.

import { sleep } from "k6";
import { admin, askUntil, expect, hold, notify, onOrder } from "./lib/api.js";
import { audit } from "./lib/audit.js";
import { addSeats, awaitStock, createEvent, ownSeat } from "./lib/event.js";
import { optionsFor, steadyArrivals, visit } from "./lib/options.js";
import { VISITORS } from "./lib/settings.js";

// Each half has an event, so that a lapse cannot hide a failed payment that released nothing.
const LONG_HOLD_SECONDS = 900;
const SHORT_HOLD_SECONDS = 2;

export const options = optionsFor(
  {
    failing: { ...steadyArrivals(), timeUnit: "2s", exec: "fail" },
    abandoning: { ...steadyArrivals(SHORT_HOLD_SECONDS + 1), timeUnit: "2s", exec: "abandon" },
  },
  ["hold", "confirm", "release"],
);

export function setup() {
  const events = {
    failed: createEvent("failed-payments", { holdSeconds: LONG_HOLD_SECONDS }),
    abandoned: createEvent("abandoned-payments", { holdSeconds: SHORT_HOLD_SECONDS }),
  };
  for (const event of Object.values(events)) {
    addSeats(event, VISITORS);
    awaitStock(event);
  }
  return events;
}

/** @param {string} event */
function holdOwnSeat(event) {
  return hold(event, { seats: [ownSeat()] });
}

/**
 * Has other buyers ask for this visitor's seat. Returns the order of the one who gets it, if any.
 * @param {string} event
 */
function takeOver(event) {
  const isAnswered = (/** @type {import("./lib/api.js").Reply} */ { body }) =>
    body.code !== "seat_unavailable";
  const next = askUntil(() => holdOwnSeat(event), isAnswered);
  return expect("the next buyer gets the seat", next.status === 201, next) ? next.body : null;
}

export const fail = visit((/** @type {ReturnType<typeof setup>} */ { failed: event }) => {
  const held = holdOwnSeat(event);
  if (!expect("the hold is granted", held.status === 201, held)) return;
  const failed = notify(held.body, "failed");
  if (!expect("a failed payment releases", failed.body.outcome === "released", failed)) return;
  const next = takeOver(event);
  if (next) onOrder("DELETE", next);
});

export const abandon = visit((/** @type {ReturnType<typeof setup>} */ { abandoned: event }) => {
  const held = holdOwnSeat(event);
  if (!expect("the hold is granted", held.status === 201, held)) return;
  sleep(SHORT_HOLD_SECONDS - 0.5);
  const next = takeOver(event);
  if (!next) return;
  const gapMs = Date.parse(next.expiresAt) - Date.parse(held.body.expiresAt);
  expect("a hold is not taken before it lapses", gapMs >= SHORT_HOLD_SECONDS * 1000, { gapMs });
});

/** @param {ReturnType<typeof setup>} events */
export function teardown({ failed, abandoned }) {
  const allBack = { available: VISITORS, held: 0, sold: 0 };
  audit(failed, allBack);
  const stats = () => admin("GET", `events/${abandoned}/stats`);
  askUntil(stats, ({ body }) => body.places?.held === 0);
  audit(abandoned, allBack);
}
