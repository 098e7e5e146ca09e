// The part of an order's card that lists the tickets offered or given to friends.
import { h, patch } from "../assets/core/dom.js";
import { entries, entry, joined, reporter, when } from "./order-lists.js";
import { isValid } from "./order-tickets.js";
import { may, withKey } from "./session.js";
import { confirmFirst, pane } from "./widgets.js";
import { entryOf, say, t } from "./words.js";

/** @typedef {import("./order-lists.js").Row} Row */

/** @type {import("./order-card.js").Part} */
export function transfers(card) {
  const { outcome, act } = reporter(card.refresh);
  /** @param {Row} transfer */
  const pathOf = ({ transferId }) => `${card.path}/transfers/${transferId}`;

  /** @param {Row} transfer */
  async function resend(transfer) {
    await withKey(`${pathOf(transfer)}/resend`, { method: "POST" });
    return say(t.order.onItsWay, { email: transfer.email });
  }
  /** @param {Row} transfer */
  async function takeBack(transfer) {
    const answer = await confirmFirst(
      t.transfers.takeBackQuestion,
      t.transfers.takeBack,
      joined(transfer.email, transfer.references.join(", ")),
      t.transfers.takeBackMeans,
    );
    if (!answer) return null;
    await withKey(`${pathOf(transfer)}/withdraw`, { method: "POST", ...answer });
    return t.transfers.takenBack;
  }
  /** @param {Row} transfer */
  async function erase({ email }) {
    const { orders: count } = await withKey("/admin/erasures", { json: { email, dryRun: true } });
    const answer = await confirmFirst(
      say(t.transfers.eraseQuestion, { email }),
      t.transfers.erase,
      say(t.transfers.eraseMeans, { count }),
      t.order.cannotUndo,
    );
    if (!answer) return null;
    const { orders } = await withKey("/admin/erasures", { json: { email }, ...answer });
    return say(t.order.erased, { count: orders });
  }

  const body = h("div");
  const element = pane(t.transfers.title, body, outcome);
  /** @param {Row} order */
  function show(order) {
    const rows = (order.transfers ?? []).map((/** @type {Row} */ it) => {
      const held = order.tickets.filter(
        (/** @type {Row} */ ticket) => ticket.transferId === it.transferId && isValid(ticket),
      );
      const isOpen = it.status === "offered";
      const canGoBack = isOpen || held.some((/** @type {Row} */ ticket) => !ticket.usedAt);
      return entry(
        it.transferId,
        it.email ?? t.transfers.erased,
        [
          joined(entryOf(t.transfers.statuses, it.status), when(it.changedAt, order)),
          joined(
            ...(held.length ? held.map((/** @type {Row} */ of) => of.reference) : it.references),
          ),
        ],
        it.email && (isOpen || held.length > 0) && act(t.transfers.resend, () => resend(it)),
        may("boxOffice") && canGoBack && act(t.transfers.takeBack, () => takeBack(it)),
        may("owner") && it.email && act(t.transfers.erase, () => erase(it)),
      );
    });
    patch(body, entries(...rows));
    element.hidden = rows.length === 0;
  }
  return { element, show };
}
