// Visitors open an attraction's calendar, and look at the slots of one of its days.

import exec from "k6/execution";
import { call, expect } from "./lib/api.js";
import { audit } from "./lib/audit.js";
import { addSlots, awaitStock, createEvent, dateIn } from "./lib/event.js";
import { optionsFor, steadyArrivals, visit } from "./lib/options.js";

const DAYS = 30;
const TIMES = ["10:00", "11:00", "12:00", "13:00", "14:00", "15:00"];
const CAPACITY = 20;

export const options = optionsFor({ visitors: steadyArrivals() }, ["calendar", "slots"]);

export function setup() {
  const event = createEvent("browse");
  addSlots(event, { from: dateIn(2), to: dateIn(DAYS + 1), times: TIMES, capacity: CAPACITY });
  awaitStock(event);
  return event;
}

export default visit((/** @type {string} */ event) => {
  const calendar = call("calendar", "GET", `/events/${event}/calendar`);
  /** @type {{date: string, state: string}[]} */
  const days = calendar.body.days ?? [];
  const open = days.filter((day) => day.state === "open");
  if (!expect("every day is open", open.length === DAYS, calendar)) return;

  const { date } = open[exec.scenario.iterationInTest % DAYS];
  const day = call("slots", "GET", `/events/${event}/slots?date=${date}`);
  /** @type {{id: string, available: number}[]} */
  const slots = day.body.slots ?? [];
  const isWhole = TIMES.every(
    (time, index) => slots[index]?.id === `${date}T${time}` && slots[index].available === CAPACITY,
  );
  expect("the day has all its slots and places", isWhole, day);
});

/** @param {string} event */
export function teardown(event) {
  audit(event, { available: DAYS * TIMES.length * CAPACITY });
}
