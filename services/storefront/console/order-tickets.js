// The part of an order's card that lists its tickets, and refunds or voids those that are ticked.
import { placeName } from "../assets/choosing/place-name.js";
import { asProblem } from "../assets/core/api.js";
import { button, check, field, form, h, list, listRow, patch, stack } from "../assets/core/dom.js";
import { money } from "../assets/core/format.js";
import { priceParts } from "../assets/core/price-parts.js";
import { entries, entry, joined, reporter, when } from "./order-lists.js";
import { refundState } from "./order-money.js";
import { may, withKey } from "./session.js";
import { confirmFirst, pane, Refusal, select } from "./widgets.js";
import { entryOf, say, t } from "./words.js";

/** @typedef {import("./order-lists.js").Row} Row */

/** @param {Row} ticket */
export const isValid = (ticket) => ticket.status === "valid";

/**
 * @param {Row} order
 * @param {Row} ticket
 * @returns {Row | undefined} the step that voided it
 */
function voidOf(order, { ticketId }) {
  return order.voids.find((/** @type {Row} */ it) => it.ticketIds.includes(ticketId));
}

/**
 * @param {Row} order
 * @param {Row} ticket
 */
function ticketState(order, ticket) {
  const voided = voidOf(order, ticket);
  return joined(
    ticket.reference,
    voided ? entryOf(t.order.voidedAs, ticket.voidedAs) : !ticket.usedAt && t.order.valid,
    ticket.usedAt && say(t.order.usedAt, { time: when(ticket.usedAt, order) }),
    ticket.transferId && t.transfers.held,
    voided?.reason,
  );
}

/** @type {import("./order-card.js").Part} */
export function tickets(card) {
  const { outcome, run, act } = reporter(card.refresh);
  /** @type {Set<string>} by reference, which a change of address leaves as it is */
  const ticked = new Set();
  const picked = () =>
    card.order.tickets.filter((/** @type {Row} */ it) => isValid(it) && ticked.has(it.reference));
  const hasFees = card.order.items.some((/** @type {Row} */ it) => it.fee);
  const payout = select(
    Object.entries(t.order.payouts).filter(([it]) => hasFees || it !== "keepFee"),
  );
  const resell = h("input", { type: "checkbox" });
  const resellRow = check(resell, t.order.resellUsed);

  async function refund() {
    const { order } = card;
    /** @type {number[]} */
    const lines = picked().map((/** @type {Row} */ it) => order.tickets.indexOf(it));
    if (lines.length === 0) throw new Refusal(t.order.tickFirst);
    const json = {
      ticketIds: lines.map((line) => order.tickets[line].ticketId),
      payOut: payout.value !== "nothing",
      keepFee: payout.value === "keepFee",
      resell: resell.checked,
      onlyIfValid: true,
    };
    const price = lines.reduce((sum, line) => sum + order.items[line].price, 0);
    const answer = await confirmFirst(
      say(t.order.voidQuestion, { count: lines.length }),
      json.payOut ? t.order.refund : t.order.void,
      lines.map((line) => placeName(order.items[line])).join(", "),
      say(entryOf(t.order.owes, payout.value), { amount: money(price, order.currency) }),
      json.payOut &&
        order.reversals.some((/** @type {Row} */ it) => !it.restoredAt) &&
        t.order.lessReversed,
      t.order.cannotUndo,
    );
    if (!answer) return null;
    const reason = answer.reason.slice(0, 160) || null; // the order keeps 500 bytes, the history all
    const changed = await withKey(`${card.path}/refund`, { json: { ...json, reason }, ...answer });
    // The answer says what is owed. The page's own sum knows nothing of fees and reversals.
    const { refundId } = voidOf(changed, changed.tickets[lines[0]]) ?? {};
    const owed = changed.refunds.find((/** @type {Row} */ it) => it.id === refundId);
    refunder.reset();
    // This stays on show, so it must not call a refund due: a colleague may soon pay it out.
    const sum = owed?.amount
      ? say(t.order.withRefund, { amount: money(owed.amount, owed.currency) })
      : refundState({ ...owed });
    return joined(say(t.order.voided, { count: lines.length }), sum);
  }

  /** @param {string} ticketId */
  async function putOnSale(ticketId) {
    const answer = await confirmFirst(t.order.resellQuestion, t.order.resell, t.order.resellMeans);
    if (!answer) return null;
    await withKey(`${card.path}/refund`, {
      json: { ticketIds: [ticketId], resell: true },
      ...answer,
    });
    return t.order.resold;
  }

  /** @param {number} line */
  async function rename(line) {
    const input = h("input", { value: card.order.names?.[line], required: true, maxlength: 66 });
    const { renameMeans, nameOnTicket } = t.order;
    const answer = await confirmFirst(
      t.order.rename,
      t.order.save,
      renameMeans,
      field(nameOnTicket, input),
    );
    if (!answer) return null;
    const json = { names: [...Array(line).fill(null), input.value.trim()] };
    await withKey(`${card.path}/names`, { method: "PUT", json, ...answer }).catch((error) => {
      throw asProblem(error).status === 422 ? new Refusal(t.order.badName) : error;
    });
    return t.order.renamed;
  }

  function tickAll() {
    for (const { reference } of card.order.tickets) ticked.add(reference);
    show(card.order);
  }

  /** @param {Row} order */
  function show(order) {
    const rows = order.items.map((/** @type {Row} */ item, /** @type {number} */ line) => {
      const ticket = order.tickets[line];
      const name = joined(order.names?.[line], placeName(item), money(item.price, order.currency));
      if (!ticket) return entry(String(line), name, []);
      const { reference, ticketId } = ticket;
      const onchange = () => ticked.delete(reference) || ticked.add(reference);
      const box = h("input", { type: "checkbox", checked: ticked.has(reference), onchange });
      const canResell = may("boxOffice") && order.keptOffSale.includes(ticketId);
      return entry(
        String(line),
        may("boxOffice") && isValid(ticket) ? check(box, name) : name,
        [ticketState(order, ticket)],
        canResell && act(t.order.resell, () => putOnSale(ticketId)),
        order.needsNames && isValid(ticket) && act(t.order.rename, () => rename(line)),
      );
    });
    const total = list(listRow(t.order.total, money(order.total, order.currency), "total"));
    patch(body, entries(...rows), total, priceParts(order.items, order.currency, order.tax));
    refunder.hidden = !may("boxOffice") || !order.tickets.some(isValid);
    resellRow.hidden = !order.tickets.some((/** @type {Row} */ it) => isValid(it) && it.usedAt);
  }

  const body = stack();
  const refunder = form(
    t.order.refundOrVoid,
    run(refund),
    h("div", {}, button(t.order.tickAll, tickAll)),
    field(t.order.payout, payout),
    resellRow,
  );
  return { element: pane(t.order.tickets, body, refunder, outcome), show };
}
