// 10:00. A crowd gathers, the sale opens, and fans go through the line to payment until no seat
// is left.

import { sleep } from "k6";
import { askUntil, call, expect, hold, newCustomer } from "./lib/api.js";
import { audit, pay } from "./lib/audit.js";
import { addSeats, awaitStock, changeEvent, createEvent } from "./lib/event.js";
import { crowd, optionsFor, visit } from "./lib/options.js";
import { DURATION, RATE, VISITORS } from "./lib/settings.js";

// The stages bring five eighths of VISITORS, so there are two and a half fans to a seat.
const SEATS = Math.floor(VISITORS / 4);
const QUARTER_MS = DURATION * 250;

export const options = optionsFor(
  {
    fans: {
      executor: "ramping-arrival-rate",
      stages: [
        { target: RATE, duration: `${QUARTER_MS}ms` },
        { target: RATE, duration: `${QUARTER_MS}ms` },
        { target: 0, duration: `${2 * QUARTER_MS}ms` },
      ],
      ...crowd((DURATION * 5) / 8 + 1),
    },
  },
  ["join", "poll", "hold", "confirm"],
);

export function setup() {
  const queue = { enabled: true, maxActive: Math.max(10, Math.floor(SEATS / 2)) };
  const saleOpensAt = new Date(Date.now() + 86400000).toISOString();
  const event = createEvent("spike", { queue, saleOpensAt });
  addSeats(event, SEATS);
  awaitStock(event);
  // The line learns of the event a moment later than the box office.
  const scout = newCustomer();
  const { body } = askUntil(
    () => call("set-up", "POST", `/events/${event}/queue`, scout),
    (reply) => reply.body.state === "scheduled",
  );
  expect("the line waits for the sale to open", body.state === "scheduled", body);
  call("set-up", "DELETE", `/events/${event}/queue/${body.queueId}`);
  changeEvent(event, { saleOpensAt: new Date(Date.now() + QUARTER_MS).toISOString() });
  return event;
}

export default visit((/** @type {string} */ event) => {
  const line = `/events/${event}/queue`;
  const fan = newCustomer();
  let status = call("join", "POST", line, fan).body;
  let queueId = status.queueId;
  while (["scheduled", "waiting"].includes(status.state)) {
    sleep(status.pollAfterSeconds);
    status = call("poll", "GET", `${line}/${queueId}`).body;
    queueId = status.queueId ?? queueId;
  }
  const wasServed = ["admitted", "soldOut"].includes(status.state);
  expect("a fan who polls as told gets a turn, or hears of the sell-out", wasServed, status);
  if (status.state === "admitted") {
    const turn = { ...fan, "X-Queue-Token": status.accessToken };
    const held = hold(event, { quantity: 1 }, turn);
    if (held.body.code !== "not_enough_places" && pay(held)) return;
  }
  call("leave", "DELETE", `${line}/${queueId}`);
});

/** @param {string} event */
export function teardown(event) {
  audit(event, { sold: SEATS, available: 0 });
}
