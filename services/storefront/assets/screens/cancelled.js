// What a fan sees of an event or a visit that has been cancelled.
import { h, notice } from "../core/dom.js";
import { inLanguage } from "../core/in-language.js";
import { message } from "../core/page.js";
import { words } from "../core/words.js";

/** @param {Cancellation} cancellation */
export const textOf = (cancellation) => inLanguage(cancellation.message);

/**
 * The organiser's own words, with their line breaks.
 * @param {Cancellation} cancellation
 */
export function reasonFor(cancellation) {
  const lines = textOf(cancellation).split(/\n+/);
  return notice("warning", ...lines.map((line) => h("p", {}, line)));
}

/** @param {Cancellation} cancellation */
export function cancelled(cancellation) {
  const { event, forEveryone } = words.calledOff;
  return message(event, "", reasonFor(cancellation), h("p", {}, forEveryone));
}

/**
 * What the cancellation means for an order, or nothing if its own ending says that better.
 * @param {Order} order
 */
export function whatItMeans({ status, tickets, lastPayment, payment, total }) {
  const { calledOff } = words;
  const valid = tickets.filter((ticket) => ticket.status === "valid");
  if (lastPayment?.outcome === "refundDue") return calledOff.latePayment;
  if (!tickets.length) return payment ? calledOff.invoice : !lastPayment && calledOff.hold;
  if (!total) return calledOff.free;
  if (valid.some((ticket) => !ticket.usedAt)) return calledOff.refunding;
  if (status === "PAID") return calledOff.used;
  if (tickets.some((ticket) => ticket.voidedAs === "refunded"))
    return payment ? calledOff.byHand : calledOff.refunded;
}
