// How an offer differs from any other unpaid order: it lasts for hours or days, and can be declined.
import { now } from "../core/api.js";
import { button, h, notice } from "../core/dom.js";
import { dateTime } from "../core/format.js";
import { askOrder } from "../core/order.js";
import { attempt, refusalOf, timer } from "../core/page.js";
import { discard } from "../core/state.js";
import { language, say, words } from "../core/words.js";

const UNITS = /** @type {const} */ ([
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
]);

/**
 * Such as "2 days 3 hours". It is rounded down, so that nobody counts on time that they lack.
 * @param {number} seconds
 */
export function span(seconds) {
  const first = seconds >= 2 * 86_400 ? 0 : 1;
  const parts = UNITS.slice(first, first + 2).map(([unit, size]) => {
    const amount = Math.floor(seconds / size);
    seconds %= size;
    return amount && amount.toLocaleString(language, { style: "unit", unit, unitDisplay: "long" });
  });
  return parts.filter(Boolean).join(" ");
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 */
export function deadline({ timeZone }, { payBy }) {
  const seconds = (Date.parse(payBy) - now()) / 1000;
  const left = h("span", { class: "timer" }, seconds < 3600 ? timer(payBy) : span(seconds));
  return [
    h("p", { class: "row spread" }, words.timeToPay, left),
    notice("", say(words.offer.payBy, { time: dateTime(payBy, timeZone) })),
  ];
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 */
export function declineButton(event, { orderId }) {
  const decline = () =>
    askOrder(event, orderId, "", { method: "DELETE" }).then(() => discard(`order ${orderId}`));
  const action = () => confirm(words.offer.declineForSure) && attempt("decline", decline);
  return [refusalOf("decline"), button(words.offer.decline, action, { class: "quiet" })];
}
