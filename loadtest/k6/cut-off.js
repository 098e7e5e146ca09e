// A slot's sale ends half-way through the run. A cut-off falls on a whole minute, so the set-up
// waits for up to a minute.

import { sleep } from "k6";
import { Counter } from "k6/metrics";
import { call, expect, hold } from "./lib/api.js";
import { audit, pay } from "./lib/audit.js";
import { addSlots, awaitStock, createEvent } from "./lib/event.js";
import { ifSpeedCounts, optionsFor, steadyArrivals, visit } from "./lib/options.js";
import { DURATION, VISITORS } from "./lib/settings.js";

const MINUTE_MS = 60000;
const HALF_MS = DURATION * 500;
const SET_UP_MS = 15000;
const HOLD_SECONDS = 300;
const CLOCK_SKEW_MS = 1000;
const buyers = new Counter("buyers");

export const options = optionsFor({ buyers: steadyArrivals() }, ["hold"], {
  ...ifSpeedCounts({ "buyers{were:in-time}": ["count>0"] }),
  "buyers{were:late}": ["count>0"],
});

export function setup() {
  const event = createEvent("cut-off", { holdSeconds: HOLD_SECONDS });
  const start = Math.ceil((Date.now() + SET_UP_MS + HALF_MS) / MINUTE_MS) * MINUTE_MS;
  const slot = new Date(start).toISOString().slice(0, 16);
  const [date, time] = slot.split("T");
  addSlots(event, { from: date, to: date, times: [time], cutoffMinutes: 60, capacity: VISITORS });
  awaitStock(event);
  // The target's own word on the cut-off counts, and it is read anew until the run must start.
  for (;;) {
    const [shown] = call("set-up", "GET", `/events/${event}/slots?date=${date}`).body.slots;
    const cutOff = Date.parse(shown.salesEndAt);
    const waitMs = cutOff - HALF_MS - Date.now();
    sleep(Math.max(0, Math.min(waitMs, 1000)) / 1000);
    if (waitMs <= 1000) return { event, slot, cutOff };
  }
}

export default visit((/** @type {ReturnType<typeof setup>} */ { event, slot, cutOff }) => {
  const held = hold(event, { slot, tiers: { adult: 1 } });
  if (held.body.code === "not_on_sale") {
    buyers.add(1, { were: "late" });
    expect("nobody is refused before the cut-off", Date.now() > cutOff - CLOCK_SKEW_MS, held);
  } else if (pay(held)) {
    buyers.add(1, { were: "in-time" });
    // By the database's clock, which is the one that decides.
    const heldAt = Date.parse(held.body.expiresAt) - HOLD_SECONDS * 1000;
    expect("nothing is held after the cut-off", heldAt <= cutOff, { heldAt, cutOff });
  }
});

/** @param {ReturnType<typeof setup>} data */
export function teardown({ event }) {
  audit(event, { held: 0 });
}
