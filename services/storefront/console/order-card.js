// One order, and all that staff can do to it. Each part is built once, with its fields, and has a
// `show` that draws the latest facts around them. So a colleague's change loses nothing typed.
import { asProblem } from "../assets/core/api.js";
import { check, field, form, h, notice, patch, stack } from "../assets/core/dom.js";
import { money } from "../assets/core/format.js";
import { timeInput } from "./forms.js";
import { historyPane } from "./history.js";
import { savePdf } from "./office-sales.js";
import { buyerOf, entries, entry, isErased, joined, reporter, when } from "./order-lists.js";
import { paymentRow, refundRow, reversalRow } from "./order-money.js";
import { visit } from "./order-move.js";
import { returns } from "./order-returns.js";
import { isValid, tickets } from "./order-tickets.js";
import { transfers } from "./order-transfers.js";
import { may, withKey } from "./session.js";
import { confirmFirst, keepFresh, pane, panes, Refusal, totals } from "./widgets.js";
import { entryOf, say, staffName, t } from "./words.js";

/** @typedef {import("./order-lists.js").Row} Row */
/** @typedef {{order: Row, path: string, refresh: () => unknown}} Card `order` is the latest */
/** @typedef {(card: Card) => {element: HTMLElement, show: (order: Row) => void}} Part */

/** @param {Row} order */
export const isOpenInvoice = ({ payment, status }) => payment === "invoice" && status === "PENDING";

/** @param {Row} order */
export function statusBadge(order) {
  const tone = { PAID: "good", PENDING: "warning" }[String(order.status)] ?? "";
  const isGift = order.payment === "comp" && order.status === "PAID";
  const state = isOpenInvoice(order) ? "invoice" : isGift ? "comp" : order.status;
  const text = entryOf(t.orders.statuses, state);
  return h("span", { class: `badge notice ${tone}` }, text);
}

/** @type {Part} */
function invoice(card) {
  const { outcome, act } = reporter(card.refresh);
  const path = `/admin/invoices/${card.order.orderId}`;
  const amount = money(card.order.total, card.order.currency);

  async function pay() {
    const reference = h("input", { maxlength: 80 });
    const question = say(t.order.payQuestion, { amount });
    const answer = await confirmFirst(
      question,
      t.order.pay,
      t.order.payMeans,
      field(t.order.transfer, reference),
    );
    if (!answer) return null;
    // The server takes a repeat for a success, and the buyer may have paid a colleague too.
    if ((await withKey(card.path)).status === "PAID") return notice("warning", t.order.paidAlready);
    await withKey(`${path}/pay`, {
      json: { reference: reference.value.trim() || null },
      ...answer,
    });
    return t.order.invoicePaid;
  }
  async function move() {
    const { dueAt, timeZone } = card.order;
    const due = timeInput(dueAt, timeZone);
    due.input.required = true;
    const answer = await confirmFirst(
      t.order.move,
      t.order.save,
      field(say(t.order.dueIn, { timeZone }), due.input),
    );
    if (!answer || due.read() === dueAt) return null;
    await withKey(path, { method: "PATCH", json: { dueAt: due.read() }, ...answer });
    return t.order.moved;
  }
  async function cancel() {
    const answer = await confirmFirst(t.order.cancelQuestion, t.order.cancel, t.order.cancelMeans);
    if (!answer) return null;
    await withKey(path, { method: "DELETE", ...answer });
    return t.order.cancelled;
  }

  const state = h("p");
  const buttons = h(
    "div",
    { class: "row" },
    act(t.order.pay, pay),
    act(t.order.move, move),
    act(t.order.cancel, cancel),
  );
  /** @param {Row} order */
  function show(order) {
    const values = { amount, time: when(order.dueAt, order) };
    state.textContent = say(entryOf(t.order.invoiceStates, order.status), values);
    buttons.hidden = !may("boxOffice") || !isOpenInvoice(order);
  }
  return { element: pane(t.order.invoice, state, buttons, outcome), show };
}

/** @type {Part} */
function payments(card) {
  const { outcome, act } = reporter(card.refresh);
  const body = h("div");
  /** @param {Row} order */
  function show(order) {
    const rows = entries(
      ...order.payments.map((/** @type {Row} */ it) => paymentRow(it, order)),
      ...order.reversals.map((/** @type {Row} */ it) => reversalRow({ ...order, ...it }, act)),
      ...order.refunds.map((/** @type {Row} */ it) => refundRow({ ...order, ...it }, act)),
    );
    patch(body, rows || h("p", { class: "soft" }, t.order.noPayment));
  }
  return { element: pane(t.order.payments, body, outcome), show };
}

/** @param {Row} order */
async function erase({ orderId, customerId, email, payment }) {
  const whom = payment ? { orderId, email } : { customerId, email };
  /** @type {(more: object, answer?: object) => Promise<any>} */
  const send = (more, answer) =>
    withKey("/admin/erasures", { json: { ...whom, ...more }, ...answer });
  let waiveLimit = false;
  let risk = t.order.waiveLimit;
  const found = await send({ dryRun: true }).catch((error) => {
    const { code } = asProblem(error);
    if (code === "barred") risk = t.bars.waive;
    else if (code !== "limit_in_force") throw error;
    waiveLimit = true;
    return send({ dryRun: true, waiveLimit });
  });
  if (!found.orders) return notice("warning", t.order.nothingToErase);
  const answer = await confirmFirst(
    t.order.eraseQuestion,
    t.order.erase,
    say(t.order.eraseMeans, { count: found.orders }),
    t.order.cannotUndo,
    waiveLimit && check(h("input", { type: "checkbox", required: true }), risk),
  );
  if (!answer) return null;
  return say(t.order.erased, { count: (await send({ waiveLimit }, answer)).orders });
}

/** @type {Part} */
function buyer(card) {
  const { outcome, act } = reporter(card.refresh);
  const body = stack();
  /** @param {Row} order */
  function show(order) {
    const { name, email, customerId, note, code, receipt, orderKey } = order;
    /** @type {[string, string | undefined][]} */
    const facts = [
      [t.order.name, name],
      [t.order.email, email ?? t.order.noEmail],
      [
        t.order.account,
        isErased(order) ? t.orders.erasedBuyer : order.guest ? t.order.guest : customerId,
      ],
      [t.order.office, entryOf(t.money.providers, order.payment)],
      [t.order.note, note],
      [t.order.code, code],
      [t.order.receiptNumber, receipt?.number && String(receipt.number)],
    ];
    const isKnown = email || name || note || (customerId && !isErased(order));
    patch(
      body,
      totals(facts.filter(([, value]) => value)),
      h(
        "div",
        { class: "row" },
        orderKey &&
          order.tickets.some((/** @type {Row} */ it) => isValid(it) && !it.transferId) &&
          act(t.order.downloadTickets, () => savePdf(/** @type {Order} */ (card.order), "tickets")),
        orderKey &&
          receipt &&
          act(t.order.downloadReceipt, () => savePdf(/** @type {Order} */ (card.order), "receipt")),
        may("owner") && isKnown && act(t.order.erase, () => erase(card.order)),
      ),
      may("manager") &&
        (email || (customerId && !isErased(order))) &&
        h("p", {}, h("a", { href: `#bars/${order.orderId}` }, t.bars.fromOrder)),
    );
  }
  return { element: pane(t.order.buyer, body, outcome), show };
}

/** @type {Part} */
function mail(card) {
  const { outcome, run } = reporter(card.refresh);
  // The service judges the address. A browser's own rule would refuse some that are sound.
  const other = h("input", { inputmode: "email", name: "email", autocomplete: "off" });

  async function resend() {
    const email = other.value.trim() || null;
    const former = card.order.email;
    if (!email && !former) throw new Refusal(t.order.badEmail, "email");
    const isNew = email && former && former.toLowerCase() !== email.toLowerCase();
    const question = say(t.order.readdressQuestion, { email: email ?? "" });
    const answer = isNew
      ? await confirmFirst(question, t.order.send, say(t.order.readdressMeans, { former }))
      : {};
    if (!answer) return null;
    const sent = await withKey(`${card.path}/resend`, { json: { email }, ...answer }).catch(
      (error) => {
        throw asProblem(error).status === 422 ? new Refusal(t.order.badEmail, "email") : error;
      },
    );
    other.value = "";
    return say(t.order.onItsWay, { email: sent.email });
  }

  const body = h("div");
  const label = card.order.email ? t.order.otherEmail : t.office.email;
  const sender = form(t.order.sendAgain, run(resend), field(label, other));
  sender.append(outcome);
  const element = pane(t.order.mail, body, sender);
  /** @param {Row} order */
  function show(order) {
    const rows = order.mails.map((/** @type {Row} */ it) => {
      const time = it.sentAt ? when(it.sentAt, order) : "";
      const friend = order.transfers?.find(
        (/** @type {Row} */ of) => of.transferId === it.transferId,
      );
      const state = say(entryOf(t.order.mailStates, it.status), { time });
      return entry(it.kind, entryOf(t.order.mailKinds, it.kind) ?? t.order.mail, [
        joined(state, friend?.email),
      ]);
    });
    const count = order.replacedTickets.length;
    patch(
      body,
      entries(...rows),
      count > 0 && h("p", { class: "soft" }, say(t.order.replaced, { count })),
    );
    sender.hidden = !order.tickets.some(isValid);
    element.hidden = sender.hidden && rows.length === 0;
  }
  return { element, show };
}

/** @type {Part} */
function scans() {
  const body = h("div");
  const element = pane(t.order.scans, body);
  /** @param {Row} order */
  function show(order) {
    const rows = order.scans.map((/** @type {Row} */ scan) => {
      const ticket = order.tickets.find((/** @type {Row} */ it) => it.ticketId === scan.ticketId);
      return entry(
        scan.scanId,
        joined(ticket?.reference ?? t.order.replacedTicket, when(scan.at, order)),
        [
          joined(entryOf(t.order.ways, scan.way), scan.gate, scan.staff && staffName(scan.staff)),
          scan.result !== "admitted" && t.order.conflict,
          scan.undoneAt && say(t.order.undone, { time: when(scan.undoneAt, order) }),
        ],
      );
    });
    patch(body, entries(...rows));
    element.hidden = rows.length === 0;
  }
  return { element, show };
}

/**
 * @param {string} orderId
 * @param {AbortSignal} signal
 */
export async function orderCard(orderId, signal) {
  const path = `/admin/orders/${encodeURIComponent(orderId)}`;
  /** @type {Card} */
  const card = {
    order: await withKey(path),
    path,
    refresh: () => Promise.all([fresh.refresh(), history.refresh()]),
  };
  const history = historyPane({ order: card.order.orderId }, signal);
  const first = card.order.payment === "invoice" ? [invoice] : [];
  const columns = [
    [...first, tickets, visit, transfers, returns, payments],
    [buyer, mail, scans],
  ].map((parts) => parts.map((part) => part(card)));
  const head = h("div");

  /** @param {Row} order */
  function show(order) {
    card.order = order;
    const title = h(
      "h2",
      { class: "headline" },
      say(t.order.title, { reference: order.reference }),
    );
    patch(
      head,
      h("div", { class: "row" }, title, statusBadge(order)),
      h(
        "p",
        { class: "soft" },
        joined(buyerOf(order), order.eventName, when(order.createdAt, order)),
      ),
    );
    for (const part of columns.flat()) part.show(order);
  }
  show(card.order);
  const fresh = keepFresh(signal, () => withKey(path), show);
  return [
    h("p", {}, h("a", { href: "#orders" }, t.order.back)),
    head,
    fresh.warning,
    panes(...columns.map((parts) => stack(...parts.map((part) => part.element)))),
    history.element,
  ];
}
