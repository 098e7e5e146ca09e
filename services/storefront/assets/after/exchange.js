// Changing a visit. The fan picks a day and a time, is shown the difference, and confirms. A dearer
// time makes a second order, for the difference, whose page leads through the payment and back.
import { placeName } from "../choosing/place-name.js";
import { randomKey } from "../core/api.js";
import { button, h, list, listRow, notice, stack } from "../core/dom.js";
import { ownersJwt, progressOf, recorder } from "../core/fan.js";
import { dateTime, local, money } from "../core/format.js";
import { askLine, forgetEntry, watchEntry, watchLine } from "../core/line.js";
import { alert, attempt, card, refusalOf, timer } from "../core/page.js";
import { discard, isPast, lazily, redraw, watch } from "../core/state.js";
import { explain, say, words } from "../core/words.js";
import { pdfButton } from "../screens/receipt.js";
import { wayIn } from "../screens/welcome.js";
import * as orders from "../core/order.js";

const timedEntry = () => import("../choosing/slots.js");

/** What the fan has picked in this tab. It is no progress to keep, since it holds nothing. */
let picked = { orderId: "", date: "", time: "" };

/** @param {Partial<typeof picked>} change */
function pick(change) {
  picked = { ...picked, ...change };
  redraw();
}

/** @param {string} slot */
const slotName = (slot) => local(slot, { dateStyle: "medium", timeStyle: "short" });

/** @param {Problem} problem */
function wording(problem) {
  /** @type {Record<string, string>} */
  const known = words.exchange.problems;
  return known[problem.code] ?? explain(problem);
}

/**
 * Shows another order in this tab, and has every tab read its own afresh, since the codes may have
 * died. The two orders of a change have one key.
 * @param {Order} order
 * @param {string} orderId
 */
function turnTo(order, orderId) {
  recorder(order.eventId)(({ keys, edits = 0 }) => ({
    keys: { ...keys, [orderId]: order.orderKey },
    edits: edits + 1,
  }));
  orders.pin({ ...order, orderId });
  redraw();
}

/**
 * A change takes places, so where there is a line the fan waits in it as for a purchase.
 * @param {SaleEvent} event
 * @returns {{waiting?: Child[], token?: string, leave?: () => void}}
 */
function turnFor(event) {
  /** @type {Sale | undefined} */
  const sale = event.tour ? watchLine(`/tours/${event.tour}`).data : event;
  if (!sale) return { waiting: [words.loading] };
  if (!sale.queue.enabled) return {};
  const { queueId } = progressOf(sale.id);
  const entry = queueId ? watchEntry(sale) : undefined;
  const { accessToken, expiresAt, pollAfterSeconds, position } = entry?.data ?? {};
  if (accessToken && !isPast(expiresAt)) {
    const leave = () => {
      askLine(sale, queueId, ownersJwt(sale), "DELETE").catch(() => null); // or else it runs out
      forgetEntry(sale);
    };
    return { token: accessToken, leave };
  }
  if (!entry || entry.problem || (entry.data && !pollAfterSeconds))
    return { waiting: [h("p", {}, words.exchange.needsTurn), ...wayIn(sale)] };
  const text = position ? say(words.exchange.position, { count: position }) : words.inLine;
  return { waiting: [h("p", { role: "status" }, text)] };
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @param {string} slot
 * @returns {Child[]}
 */
function offer(event, order, slot) {
  const { orderId, currency } = order;
  /** @type {(json: object, headers?: Record<string, string>) => Promise<any>} */
  const ask = (json, headers) =>
    orders.askOrder(event, orderId, "/exchange", {
      json: { slot, ...json },
      headers: { "X-Order-Key": order.orderKey, ...headers },
    });
  /** @type {import("../core/state.js").Reading<{difference: number, items: Item[]}>} */
  const { data: quote, problem } = watch(`quote ${orderId} ${slot}`, () => ask({ dryRun: true }));
  if (!quote) return [problem ? alert(wording(problem)) : h("p", { class: "soft" }, words.loading)];

  const { difference } = quote;
  const { waiting, token, leave } = turnFor(event);
  function send() {
    const headers = { "Idempotency-Key": randomKey(), ...(token && { "X-Queue-Token": token }) };
    return attempt("exchange", async () => {
      const answer = await ask({ expectedDifference: difference }, headers).catch((error) => {
        discard("quote ");
        if (error.code === "not_admitted") leave?.();
        throw error;
      });
      leave?.();
      pick({ orderId: "", date: "", time: "" });
      turnTo(order, answer.orderId);
      scrollTo(0, 0);
    });
  }
  const outcome = difference > 0 ? "toPay" : difference < 0 ? "toRefund" : "noDifference";
  const label = difference > 0 ? words.exchange.holdIt : words.exchange.confirm;
  return [
    list(
      ...quote.items.map((item) => listRow(placeName(item), money(item.price, currency))),
      listRow(words.exchange[outcome], money(Math.abs(difference), currency), "total"),
    ),
    h("p", { class: "soft" }, words.exchange.newCodes),
    ...(waiting ?? [button(label, send)]),
  ];
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @returns {Child[]}
 */
function picker(event, order) {
  const items = order.items.filter((_, nth) => order.tickets[nth].status === "valid");
  const own = items[0].slot ?? "";
  const wanted = { date: picked.date || own.slice(0, 10), time: picked.time };
  const when = lazily(timedEntry)?.pickTime(event, wanted, pick);
  if (!when) return [h("p", { class: "soft" }, words.loading)];
  const { slot, controls } = when;
  const fault =
    slot?.id === own
      ? words.exchange.problems.same_slot
      : slot && slot.available < items.length && words.slotFull;
  return [
    ...controls,
    stack(alert(fault), ...(slot && !fault ? offer(event, order, slot.id) : [])),
    refusalOf("exchange", wording),
  ];
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @returns {Child[]}
 */
function pastChanges(event, order) {
  return (order.exchanges ?? []).map(({ formerSlot, slot, difference, orderId }, nth) => {
    const outcome = difference > 0 ? "paid" : difference < 0 ? "refunded" : "moved";
    const amount = money(Math.abs(difference), order.currency);
    const values = { from: slotName(formerSlot), to: slotName(slot), amount };
    const label = say(words.exchange.receipt, { amount });
    return h(
      "div",
      { class: "stack", "data-key": nth },
      h("p", {}, say(words.exchange[outcome], values)),
      ...(orderId ? pdfButton(event, order, "receipt", label, orderId) : []),
    );
  });
}

/** @type {import("./extras.js").Extra} */
export function exchange(event, order) {
  /** @type {{until?: string | null, obstacle?: string, pendingOrderId?: string}} */
  const { until, obstacle, pendingOrderId } = order.may?.exchange ?? {};
  const isOpen = Boolean(until) && !isPast(until) && obstacle !== "ticket_used";
  if (!isOpen && !order.exchanges) return [];
  const isPicking = picked.orderId === order.orderId;
  // Each draw's own open copy is toggled too, which must not cause another draw.
  const ontoggle = (/** @type {{target: HTMLDetailsElement}} */ { target }) =>
    target.isConnected && pick({ orderId: target.open ? order.orderId : "" });
  const steps = () =>
    obstacle
      ? [h("p", {}, /** @type {any} */ (words.exchange.problems)[obstacle])]
      : [
          h("p", {}, say(words.exchange.until, { time: dateTime(until ?? "", event.timeZone) })),
          ...picker(event, order),
        ];
  return [
    isOpen &&
      h(
        "details",
        { open: isPicking, ontoggle },
        h("summary", {}, words.exchange.heading),
        isPicking && stack(...steps()),
      ),
    isOpen &&
      pendingOrderId &&
      notice(
        "warning",
        h("p", {}, words.exchange.unpaid),
        button(words.exchange.finish, () => turnTo(order, pendingOrderId)),
      ),
    ...pastChanges(event, order),
  ];
}

/**
 * The page of an order for a difference. Once that is paid, the fan is back at their tickets.
 * @type {import("./extras.js").Extra}
 */
export function payDifference(event, order) {
  const { orderId, exchangeOf = "", status, total, currency, payBy, lastPayment } = order;
  const goBack = () => turnTo(order, exchangeOf);
  if (status === "PAID") return (goBack(), []);
  if (status !== "PENDING" || isPast(payBy)) {
    const isRefunded = lastPayment?.outcome === "refundDue";
    return [
      card(
        words.exchange.notChanged,
        h("p", {}, isRefunded ? words.exchange.paymentRefunded : words.exchange.notPaid),
        button(words.exchange.back, goBack, { class: "primary" }),
      ),
    ];
  }
  const release = () => orders.askOrder(event, orderId, "", { method: "DELETE" }).then(goBack);
  const pay = () => attempt("pay", () => orders.pay(event, order), words.retryingPayment);
  return [
    card(
      words.exchange.held,
      h("p", { class: "row spread" }, words.timeToPay, h("span", { class: "timer" }, timer(payBy))),
      h("p", {}, words.exchange.untilPaid),
      list(
        ...order.items.map((item) => listRow(placeName(item), money(item.price, currency))),
        listRow(words.exchange.toPay, money(total, currency), "total"),
      ),
      refusalOf("pay"),
      button(say(words.pay, { amount: money(total, currency) }), pay, { class: "primary" }),
      refusalOf("release"),
      button(words.exchange.keep, () => attempt("release", release), { class: "quiet" }),
    ),
  ];
}
