// The books of a run. k6's visitors share no memory, so they keep one counter: each adds what it
// was told, the audit takes away what the server has, and a threshold demands that 0 is left.

import { Counter } from "k6/metrics";
import { admin, expect, notify } from "./api.js";
import { deleteEvent } from "./event.js";

const unaccounted = new Counter("unaccounted");
const audits = new Counter("audits");

export const AUDIT_THRESHOLDS = {
  audits: ["count>0"],
  "unaccounted{of:sold}": ["count==0"],
  "unaccounted{of:held}": ["count==0"],
  "unaccounted{of:payments}": ["count==0"],
};

/**
 * @param {"sold" | "held" | "payments" | "capacity"} of
 * @param {number} count
 */
export function record(of, count) {
  unaccounted.add(count, { of });
}

/**
 * Pays for a hold that must have been granted, and enters it in the books.
 * @param {import("./api.js").Reply} held
 */
export function pay(held) {
  if (!expect("the hold is granted", held.status === 201, held)) return false;
  const paid = notify(held.body);
  if (!expect("the payment is applied", paid.body.outcome === "applied", paid)) return false;
  record("sold", held.body.items.length);
  record("payments", 1);
  return true;
}

/**
 * Audits the event, deletes it, and returns the counts that its places had.
 * @param {string} event
 * @param {Record<string, number>} [expected] Counts of places that must be exactly so.
 */
export function audit(event, expected = {}) {
  const stats = admin("GET", `events/${event}/stats`);
  const report = admin("GET", `events/${event}/audit`);
  deleteEvent(event);
  if (stats.status !== 200 || report.status !== 200) {
    throw new Error(`No audit of ${event}: ${stats.body.detail ?? report.body.detail}`);
  }

  const { places } = stats.body;
  const { ok, problems, payments } = report.body;
  expect("the audit finds no problem", ok === true, problems);
  // A rehearsal's refunds count as paid out from the start.
  expect("no payment is refunded", payments.refundDue + payments.refunded === 0, payments);
  for (const [state, count] of Object.entries(expected)) {
    expect(`places ${state}: ${count}`, places[state] === count, places);
  }
  record("sold", -places.sold);
  record("held", -places.held);
  record("payments", -payments.applied);
  audits.add(1);
  return places;
}
