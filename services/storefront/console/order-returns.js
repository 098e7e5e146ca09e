// The part of an order's card that lists the tickets handed back for the waiting list.
import { h, patch } from "../assets/core/dom.js";
import { entries, entry } from "./order-lists.js";
import { pane } from "./widgets.js";
import { entryOf, t } from "./words.js";

/** @typedef {import("./order-lists.js").Row} Row */

/** @type {import("./order-card.js").Part} */
export function returns() {
  const body = h("div");
  const element = pane(t.order.returns, body);
  /** @param {Row} order */
  function show(order) {
    const rows = (order.returns ?? []).map((/** @type {Row} */ { ticketId, state }) => {
      const ticket = order.tickets.find((/** @type {Row} */ it) => it.ticketId === ticketId);
      return entry(ticketId, ticket.reference, [entryOf(t.order.returnStates, state)]);
    });
    patch(body, entries(...rows));
    element.hidden = rows.length === 0;
  }
  return { element, show };
}
