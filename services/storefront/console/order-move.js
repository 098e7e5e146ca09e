// The part of an order's card that shows its changes of slot, and moves it to another.
import { asProblem, call } from "../assets/core/api.js";
import { check, field, fill, form, h, patch } from "../assets/core/dom.js";
import { local, money } from "../assets/core/format.js";
import { callAll } from "../assets/core/lists.js";
import { entries, entry, reporter, when } from "./order-lists.js";
import { isValid } from "./order-tickets.js";
import { may, withKey } from "./session.js";
import { confirmFirst, pane } from "./widgets.js";
import { say, t } from "./words.js";

/** @typedef {import("./order-lists.js").Row} Row */

/** @param {string} slot */
const slotName = (slot) => local(slot, { dateStyle: "medium", timeStyle: "short" });

/** @type {import("./order-card.js").Part} */
export function visit(card) {
  const { outcome, run } = reporter(card.refresh);
  const day = h("input", { type: "date", required: true, onchange: run(listTimes) });
  const time = h("select", { required: true });
  const passList = h("input", { type: "checkbox" });
  const passing = Object.assign(check(passList, t.office.passWaitlist), { hidden: true });

  async function listTimes() {
    const date = day.value;
    fill(time);
    if (!date) return null;
    const slots = await callAll(`/events/${card.order.eventId}/slots?date=${date}`, "slots", call);
    const options = slots.map(({ id, state, available }) => {
      const values = { time: local(id, { timeStyle: "short" }), count: available };
      const text = state === "ended" ? values.time : say(t.visit.free, values);
      return h("option", { value: id, disabled: state === "closed" || state === "soldOut" }, text);
    });
    if (date !== day.value) return null;
    fill(time, ...options);
    return options.length ? null : t.visit.noTimes;
  }
  async function move() {
    const slot = time.value;
    const question = say(t.visit.question, { time: slotName(slot) });
    const answer = await confirmFirst(question, t.visit.move, t.visit.means);
    if (!answer) return null;
    const json = { slot, passWaitlist: passList.checked };
    await withKey(`${card.path}/move`, { json, ...answer }).catch((error) => {
      if (asProblem(error).document.code === "waiting_list") passing.hidden = false;
      throw error;
    });
    [passList.checked, passing.hidden] = [false, true];
    return t.visit.moved;
  }

  const body = h("div");
  const mover = form(
    t.visit.move,
    run(move),
    field(t.visit.day, day),
    field(t.visit.time, time),
    passing,
  );
  const element = pane(t.visit.heading, body, mover, outcome);
  /** @param {Row} order */
  function show(order) {
    const rows = (order.exchanges ?? []).map((/** @type {Row} */ it) => {
      const amount = money(Math.abs(it.difference), order.currency);
      return entry(it.at, `${slotName(it.formerSlot)} → ${slotName(it.slot)}`, [
        when(it.at, order),
        it.difference !== 0 && say(it.difference > 0 ? t.visit.paid : t.visit.refunded, { amount }),
      ]);
    });
    const link =
      order.exchangeOf && h("a", { href: `#orders/${order.exchangeOf}` }, t.visit.paysFor);
    patch(body, entries(...rows), link);
    const isUsed = order.tickets.some((/** @type {Row} */ it) => it.usedAt);
    const canMove = order.items[0].slot && order.tickets.some(isValid) && !isUsed;
    mover.hidden = !canMove || !may("boxOffice");
    element.hidden = mover.hidden && rows.length === 0 && !link;
  }
  return { element, show };
}
