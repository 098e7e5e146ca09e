// A buyer's own refund: after a postponement, or where the event lets fans cancel.
import { placeName } from "../choosing/place-name.js";
import { button, check, h, stack } from "../core/dom.js";
import { watchEvent } from "../core/event.js";
import { dateTime, money } from "../core/format.js";
import { askOrder, changeOrder } from "../core/order.js";
import { announce, attempt, refusalOf } from "../core/page.js";
import { redraw } from "../core/state.js";
import { fieldset } from "../core/widgets.js";
import { explain, say, words } from "../core/words.js";

/** The tickets that the fan has unticked, to keep them. @type {Set<string>} */
const kept = new Set();

/**
 * Asks the server for the sum, and the fan whether they mean it. Both requests name the tickets, so
 * one that the fan has not seen is never refunded.
 * @param {SaleEvent} event
 * @param {Order} order
 * @param {string[]} ticketIds
 */
async function giveBack(event, { orderId, currency }, ticketIds) {
  const post = (dryRun = false) => ({ method: "POST", json: { ticketIds, dryRun } });
  let amount = -1;
  await attempt(`refund ${ticketIds}`, async () => {
    ({ amount } = await askOrder(event, orderId, "/refund", post(true)));
  });
  const values = { count: ticketIds.length, amount: money(amount, currency) };
  const question = amount ? words.ownRefund.forSure : words.ownRefund.forSureFree;
  if (amount < 0 || !confirm(say(question, values))) return;
  await attempt(`refund ${ticketIds}`, async () => {
    await changeOrder(event, orderId, "/refund", post());
    announce(words.ownRefund.done);
  });
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @param {string[]} offered
 */
function chooser(event, order, offered) {
  const { ownRefund } = words;
  const chosen = offered.filter((id) => offered.length === 1 || !kept.has(id));
  const boxes = order.tickets.map(({ ticketId, reference }, nth) => {
    function onchange() {
      if (!kept.delete(ticketId)) kept.add(ticketId);
      redraw();
    }
    const box = h("input", { type: "checkbox", checked: chosen.includes(ticketId), onchange });
    return (
      offered.includes(ticketId) && check(box, `${placeName(order.items[nth])} · ${reference}`)
    );
  });
  const isPartial = order.tickets.some(
    ({ ticketId, status }) => status === "valid" && !offered.includes(ticketId),
  );
  /** @type {Record<string, string>} */
  const problems = ownRefund.problems;
  return [
    offered.length > 1 && fieldset(ownRefund.which, "stack", ...boxes),
    isPartial && h("p", { class: "soft" }, ownRefund.notAll),
    Boolean(order.payment && order.total) && h("p", { class: "soft" }, ownRefund.atBoxOffice),
    refusalOf(`refund ${chosen}`, (it) => problems[it.code] ?? explain(it)),
    button(
      say(ownRefund.giveBack, { count: chosen.length }),
      () => giveBack(event, order, chosen),
      {
        "data-key": "give back",
        disabled: chosen.length === 0,
      },
    ),
  ];
}

/** @type {import("./extras.js").Extra} */
export function refund(event, order) {
  const terms = order.may?.refund;
  if (!terms) return [];
  const { ownRefund } = words;
  // This page may have been open since before the date changed.
  if (terms.postponed) watchEvent(event.id, 60_000);
  const sentences = [
    terms.amount
      ? say(ownRefund.worth, { amount: money(terms.amount, order.currency) })
      : ownRefund.free,
    terms.until && say(ownRefund.until, { time: dateTime(terms.until, event.timeZone) }),
  ];
  const text = h("p", {}, sentences.filter(Boolean).join(" "));
  const choice = stack(text, ...chooser(event, order, terms.ticketIds));
  return [h("details", {}, h("summary", {}, ownRefund.open), choice)];
}
