// What differs between an announcement, a postponement and a cancellation, for telling.js.
import { now } from "../assets/core/api.js";
import { check, h } from "../assets/core/dom.js";
import { count, dateTime, money } from "../assets/core/format.js";
import { editor, time, translated } from "./settings-controls.js";
import { Refusal } from "./widgets.js";
import { entryOf, say, t } from "./words.js";

/** @typedef {import("./owners.js").Owner} Owner */
/**
 * @typedef {object} Step
 * @property {"announce" | "postpone" | "cancel"} kind
 * @property {string} route
 * @property {HTMLElement[]} fields
 * @property {() => object} read its own members of the request
 * @property {(preview: any) => Child[]} effects what the operator should know before going on
 * @property {(preview: any) => object} [bound] members that hold the request to what was previewed
 */

/**
 * Fields that are named as the API names them.
 * @param {Owner} event
 * @param {Record<string, import("./settings-controls.js").Control>} controls
 * @param {string[]} [required]
 */
export function namedFields({ timeZone, currency }, controls, required = []) {
  const editors = Object.entries(controls).map(([name, control]) => {
    const context = { kind: /** @type {const} */ ("event"), timeZone, currency };
    const label = entryOf(t.telling.labels, name);
    const made = editor(`telling.${name}`, control, null, context, label);
    made.element
      .querySelector("input, textarea")
      ?.toggleAttribute("required", required.includes(name));
    return { name, ...made };
  });
  return {
    fields: editors.map(({ element }) => element),
    read: () => Object.fromEntries(editors.map(({ name, read }) => [name, read(name)])),
  };
}

/** @type {(event: Owner) => Step} */
export const announcing = (event) => ({
  kind: "announce",
  route: "announcements",
  ...namedFields(event, { subject: translated(() => h("input", { maxlength: 200 })) }),
  effects: () => [],
});

/**
 * The likely slips are caught here, in the reader's language.
 * @param {Owner} event
 */
function newDates(event) {
  const controls = { startsAt: time, doorsAt: time, refundsUntil: time };
  const dates = namedFields(event, controls, ["startsAt", "refundsUntil"]);
  function read() {
    const given = dates.read();
    for (const name of Object.keys(controls)) {
      const moment = Date.parse(given[name]);
      if (name !== "doorsAt" && moment <= now()) throw new Refusal(t.telling.isPast, name);
      if (moment > Date.parse(given.startsAt)) throw new Refusal(t.telling.afterStart, name);
    }
    return given;
  }
  return { ...dates, read };
}

/** @type {(event: Owner) => Step} */
export const postponing = (event) => ({
  kind: "postpone",
  route: "postpone",
  ...newDates(event),
  effects({ startsAt, refundsUntil, moved, amount, currency, readmitted }) {
    const when = (/** @type {string} */ moment) => dateTime(moment, event.timeZone);
    const sum = money(amount, currency);
    return [
      say(t.telling.newStart, { time: when(startsAt) }),
      ...Object.entries(moved).map(
        ([name, moment]) => `${entryOf(t.settings.labels, name) ?? name}: ${when(moment)}`,
      ),
      say(t.telling.mayRefund, { time: when(refundsUntil), sum }),
      readmitted > 0 && say(t.telling.readmitted, { number: count(readmitted) }),
    ];
  },
});

/** @type {(event: Owner) => Step} */
export function cancelling() {
  const refundUsed = h("input", { type: "checkbox", checked: true });
  return {
    kind: "cancel",
    route: "cancel",
    fields: [check(refundUsed, t.telling.refundUsed)],
    read: () => ({ refundUsed: refundUsed.checked }),
    effects: ({ amount, amountByHand, currency, holds, invoices, usedTickets }) => [
      say(t.telling.refunded, { sum: money(amount, currency) }),
      amountByHand > 0 && say(t.telling.byHand, { sum: money(amountByHand, currency) }),
      holds + invoices > 0 && say(t.telling.unpaid, { holds, invoices }),
      usedTickets > 0 && say(t.telling.used, { number: count(usedTickets) }),
    ],
    // A sale that is still running grows while the question is read.
    bound: ({ amount }) => ({ maxAmount: Math.ceil(amount * 1.1) }),
  };
}
