// Handing tickets back for the waiting list, and what has become of them.
import { placeName } from "../choosing/place-name.js";
import { button, check, h, notice, stack } from "../core/dom.js";
import { dateTime, money } from "../core/format.js";
import { changeOrder } from "../core/order.js";
import { attempt, refusalOf } from "../core/page.js";
import { redraw } from "../core/state.js";
import { fieldset } from "../core/widgets.js";
import { explain, say, words } from "../core/words.js";

/** The tickets that the fan has unticked, to keep them. @type {Set<string>} */
const kept = new Set();

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @param {"POST" | "DELETE"} method
 * @param {string[]} ticketIds
 */
function send(event, { orderId }, method, ticketIds) {
  const options = { method, json: { ticketIds } };
  return attempt("returns", () => changeOrder(event, orderId, "/returns", options));
}

/**
 * @param {Order} order
 * @param {string[]} ticketIds
 */
function linesOf({ tickets, items }, ticketIds) {
  return tickets.flatMap((it, nth) =>
    ticketIds.includes(it.ticketId) ? [{ ...it, ...items[nth], name: placeName(items[nth]) }] : [],
  );
}

/**
 * One notice for each state that some of the order's returns are in.
 * @param {SaleEvent} event
 * @param {Order} order
 */
function notices(event, order) {
  return Object.entries(words.returns.states).flatMap(([state, text]) => {
    const ids = (order.returns ?? []).flatMap((it) => (it.state === state ? [it.ticketId] : []));
    const lines = linesOf(order, ids).filter((it) => state === "sold" || it.status === "valid");
    if (!lines.length) return [];
    const element = notice(
      state === "unsold" ? "warning" : "",
      h("p", {}, say(text, { tickets: lines.map(({ name }) => name).join(", ") })),
      state === "waiting" &&
        button(words.returns.takeBack, () => send(event, order, "DELETE", ids)),
    );
    element.dataset.key = state;
    return [element];
  });
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @param {Record<string, any>} terms
 */
function chooser(event, order, { ticketIds, until, amount }) {
  const { returns } = words;
  const lines = linesOf(order, ticketIds);
  const chosen = lines.filter(({ ticketId }) => lines.length === 1 || !kept.has(ticketId));
  const count = chosen.length;
  // The server's sum for all of them leaves out whatever has gone back to the fan already.
  const sum = Math.min(
    amount,
    chosen.reduce((total, { price }) => total + price, 0),
  );
  const boxes = lines.map(({ ticketId, name, reference }) => {
    function onchange() {
      if (!kept.delete(ticketId)) kept.add(ticketId);
      redraw();
    }
    const box = h("input", { type: "checkbox", checked: !kept.has(ticketId), onchange });
    return check(box, `${name} · ${reference}`);
  });
  function handBack() {
    const ids = chosen.map(({ ticketId }) => ticketId);
    return confirm(say(returns.forSure, { count })) && send(event, order, "POST", ids);
  }
  return stack(
    h("p", {}, returns.means),
    lines.length > 1 && fieldset(returns.which, "stack", ...boxes),
    sum > 0 &&
      h("p", {}, h("strong", {}, say(returns.worth, { amount: money(sum, order.currency) }))),
    until &&
      h("p", { class: "soft" }, say(returns.until, { time: dateTime(until, event.timeZone) })),
    button(say(returns.handBack, { count }), handBack, {
      "data-key": "hand back",
      disabled: !count,
    }),
  );
}

/** @type {import("./extras.js").Extra} */
export function returns(event, order) {
  // A refund at once is better for the fan than one that waits for a buyer.
  const terms = !order.may?.refund && order.may?.return;
  /** @type {Record<string, string>} */
  const problems = words.returns.problems;
  const summary = h("summary", {}, words.returns.open);
  return [
    ...notices(event, order),
    terms && h("details", { "data-key": "hand back" }, summary, chooser(event, order, terms)),
    refusalOf("returns", (it) => problems[it.code] ?? explain(it)),
  ].filter(Boolean);
}
