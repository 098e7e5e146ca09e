// Finding an order, in all the member's events. #orders/ID is one order's card.
import { check, field, fill, form, h } from "../assets/core/dom.js";
import { money } from "../assets/core/format.js";
import { isOpenInvoice, orderCard, statusBadge } from "./order-card.js";
import { buyerOf, entry, joined, pagedList, when } from "./order-lists.js";
import { pane } from "./widgets.js";
import { say, t } from "./words.js";

const SEARCH_EVERY_MS = 30_000; // a search reads every order

/** It outlasts the view, so that the way back from a card leads to the same results. */
let last = { text: "", isOnlyHere: false, trail: /** @type {string[]} */ ([]) };

/** @param {import("./order-lists.js").Row} order */
export function orderRow(order) {
  const { orderId, reference, items, total, currency } = order;
  const sum = joined(say(t.orders.ticketCount, { count: items.length }), money(total, currency));
  const due = isOpenInvoice(order) && say(t.orders.dueBy, { time: when(order.dueAt, order) });
  return entry(
    orderId,
    h("a", { href: `#orders/${orderId}` }, joined(reference, buyerOf(order))),
    [joined(order.eventName, sum, when(order.createdAt, order)), due],
    statusBadge(order),
  );
}

/**
 * @param {import("./owners.js").Owner} owner
 * @param {AbortSignal} signal
 * @param {string} [orderId]
 */
export async function orders({ kind, id, name }, signal, orderId) {
  if (orderId) return orderCard(orderId, signal);

  const text = h("input", { type: "search", maxlength: 160, value: last.text });
  const onlyHere = h("input", { type: "checkbox", checked: last.isOnlyHere });
  const results = h("div");
  let current = new AbortController();

  async function show() {
    current.abort();
    const own = (current = new AbortController()).signal;
    const isHere = kind === "event" && (last.isOnlyHere || !last.text);
    const list = pagedList(AbortSignal.any([signal, own]), {
      name: "orders",
      draw: orderRow,
      empty: last.text ? t.orders.noMatch : t.orders.noneYet,
      filters: { q: last.text, event: isHere ? id : "" },
      trail: last.trail,
      everyMs: last.text ? SEARCH_EVERY_MS : undefined,
    });
    const latest = isHere ? say(t.orders.latestOf, { name }) : t.orders.latest;
    const heading = last.text ? say(t.orders.resultsFor, { text: last.text }) : latest;
    await list.ready;
    if (!own.aborted) fill(results, pane(heading, list.element));
  }
  function search() {
    last = {
      text: text.value.replace(/\s+/g, " ").trim(),
      isOnlyHere: onlyHere.checked,
      trail: [],
    };
    return show();
  }
  const finder = form(
    t.orders.find,
    search,
    field(t.orders.searchFor, text),
    kind === "event" && check(onlyHere, say(t.orders.onlyHere, { name })),
  );
  await show();
  return [
    pane(t.orders.findAnOrder, finder, h("p", {}, h("a", { href: "#bars" }, t.bars.link))),
    results,
  ];
}
