// An order, from the hold's countdown through payment to the tickets.
import { payDifference } from "../after/exchange.js";
import { extras } from "../after/extras.js";
import { news } from "../after/news.js";
import { reminderCard } from "../after/reminder.js";
import { codesLater, conditionsOfSale, nameAndPay, ticketPrint } from "../after/names.js";
import { calendarButton } from "../after/calendar.js";
import { givenTo } from "../after/transfer.js";
import { addressFrom, emailField } from "../choosing/email.js";
import { placeName } from "../choosing/place-name.js";
import { button, form, h, notice } from "../core/dom.js";
import { keep } from "../core/widgets.js";
import { ownersJwt, progressOf } from "../core/fan.js";
import { dateTime, money } from "../core/format.js";
import { attempt, card, refusalOf, screen, timer } from "../core/page.js";
import { isPast, watch } from "../core/state.js";
import { explain, say, words } from "../core/words.js";
import { reasonFor, whatItMeans } from "./cancelled.js";
import { codePicture, copyScreen, copyStatus } from "../offline/copies.js";
import { deadline, declineButton } from "../offers/offer.js";
import { orderLines, particulars, pdfButton } from "./receipt.js";
import * as orders from "../core/order.js";

/** @typedef {(event: SaleEvent, order: Order) => Child[]} View */

const TIME_TO_CHOOSE_AGAIN_MS = 15_000;

/**
 * A button, and the place where its failure is explained.
 * @param {string} label
 * @param {string} style
 * @param {() => Promise<unknown>} action
 * @param {string} [warning]
 */
function actionButton(label, style, action, warning) {
  return [refusalOf(style), button(label, () => attempt(style, action, warning), { class: style })];
}

/** Where the tickets go, and the buyer's way to mend that. @type {View} */
function address(event, { orderId, email, status, payment, may }) {
  if (payment && !email) return [];
  const isFixed = status === "PAID" && !may?.changeEmail;
  const whyNot = payment
    ? words.office.address
    : isFixed
      ? words.transfer.staffOnly
      : words.buyerOnly;
  const change = form(
    words.saveEmail,
    (fields) =>
      attempt("email", () => orders.changeEmail(event, orderId, addressFrom(fields.get("email")))),
    emailField({ required: true }),
    Boolean(email) && status === "PAID" && h("p", { class: "soft" }, words.newCodes),
    refusalOf("email", (it) =>
      [401, 403, 404].includes(it.status) ? words.buyerOnly : explain(it),
    ),
  );
  const where = email
    ? h("p", {}, words.sentTo, h("br"), h("strong", {}, email))
    : notice("warning", words.noEmail);
  return [
    h("div", { role: "status", "data-key": "address" }, where),
    h(
      "details",
      { "data-key": `address ${email}` }, // so that it closes once the address has changed
      h("summary", {}, email ? words.changeEmail : words.addEmail),
      ownersJwt(event) && !payment && !isFixed ? change : h("p", {}, whyNot),
    ),
  ];
}

/**
 * Whether a fan who lets go of the order could still choose again.
 * @param {SaleEvent} event
 * @param {string} id
 */
function mayChooseAgain(event, id) {
  const { order } = progressOf(event.id);
  const turnEnd = Date.parse((order?.id === id && order.turnEndsAt) || "") || 0;
  return (
    !isPast(event.saleClosesAt) &&
    !(event.queue.enabled && isPast(turnEnd - TIME_TO_CHOOSE_AGAIN_MS))
  );
}

/**
 * The places are held a little longer than the buyer may pay, for a last-moment payment to be heard
 * of. That margin is of no use to the buyer, who is shown `payBy` alone.
 * @type {View}
 */
function pending(event, order) {
  const { orderId: id, total, currency, payBy } = order;
  const [wentToPay, isLate] = [orders.wentToPay(event, order), isPast(payBy)];
  const label = mayChooseAgain(event, id) ? words.release : words.releaseForGood;
  const release = () =>
    orders.askOrder(event, id, "", { method: "DELETE" }).then(() => orders.moveOn(event, id));
  const isSure = () => isLate || mayChooseAgain(event, id) || confirm(words.releaseForSure);
  const releaseButton = [
    refusalOf("release"),
    button(label, () => isSure() && attempt("release", release), {
      "data-key": "release",
      class: isLate && !wentToPay ? "primary" : "quiet",
    }),
  ];
  if (isLate && order.isOffer) return ended(event, order);
  if (isLate) {
    const text = h("p", {}, wentToPay ? words.noPaymentYet : words.nothingTaken);
    return [card(words.tooLateToPay, text, ...orderLines(event, order), ...releaseButton)];
  }
  const payLabel = total ? say(words.pay, { amount: money(total, currency) }) : words.getTickets;
  const pay = () => orders.pay(event, order);
  const wayToPay = event.names
    ? [nameAndPay(event, order, payLabel, pay)]
    : [
        ...conditionsOfSale(event),
        ...actionButton(payLabel, "primary", pay, words.retryingPayment),
      ];
  if (order.isOffer)
    return [
      card(
        words.request.states.offered.heading,
        ...deadline(event, order),
        wentToPay && notice("", words.awaitingPayment),
        ...orderLines(event, order),
        ...address(event, order),
        ...wayToPay,
        ...declineButton(event, order),
      ),
    ];
  const { tour } = event;
  const mayAdd =
    tour && mayChooseAgain(event, id) && (!event.queue.enabled || progressOf(tour).queueId);
  return [
    card(
      words.held,
      h("p", { class: "row spread" }, words.timeToPay, h("span", { class: "timer" }, timer(payBy))),
      wentToPay && notice("", words.awaitingPayment),
      ...orderLines(event, order),
      ...address(event, order),
      mayAdd && event.queue.enabled && notice("", words.nights.payingEndsTurn),
      ...wayToPay,
      mayAdd && button(words.nights.add, () => orders.pickNight(tour)),
      ...releaseButton,
    ),
  ];
}

/** An invoice is paid to the box office, and only staff can cancel it. @type {View} */
function invoiced(event, order) {
  const text = say(words.office.payBy, { time: dateTime(order.payBy, event.timeZone) });
  return [
    card(
      words.office.reserved,
      h("p", {}, text),
      ...orderLines(event, order),
      ...conditionsOfSale(event),
      ...particulars(event, order),
    ),
  ];
}

/**
 * @param {SaleEvent} event
 * @param {Pick<Order, "items" | "tickets" | "names" | "transfers"> & {codesAt?: string | null}} held
 * @param {(path: string, options: import("../core/api.js").Call) => Promise<any>} ask as their holder
 */
export function ticketCards(event, { names, codesAt, items, tickets, transfers }, ask) {
  return tickets.map(({ ticketId, reference, status, code, usedAt, voidedAs, transferId }, nth) => {
    const name = placeName(items[nth]);
    const path = `/tickets/${ticketId}/qr.svg`;
    async function read() {
      const picture = await codePicture(String(code), () => ask(path, { wantsFile: true }));
      return h("img", {
        src: URL.createObjectURL(picture),
        alt: say(words.qrCode, { place: name }),
      });
    }
    const image = code && status === "valid" && watch(path, read).data;
    const whyNoCode =
      (voidedAs && words.voided[voidedAs]) ||
      (transferId && givenTo(transfers, transferId)) ||
      (codesAt ? codesLater(event, codesAt) : words.preparing);
    const stamp =
      usedAt &&
      say(words.used, {
        time: dateTime(usedAt, event.timeZone, { month: "short", day: "numeric" }),
      });
    return h(
      "section",
      {
        class: stamp || transferId ? "card ticket used" : "card ticket",
        "data-key": `ticket ${nth}`,
      },
      h("h3", {}, name),
      image ? keep(`code-${nth}`, image) : h("div", { class: "soft" }, whyNoCode),
      h(
        "p",
        { class: "soft" },
        say(words.ticketOf, { number: nth + 1, count: tickets.length }),
        ` · ${reference}`,
        stamp && h("strong", {}, ` · ${stamp}`),
      ),
      ...(status === "valid" && !transferId ? ticketPrint(event, names?.[nth]) : []),
    );
  });
}

/** @param {...Child} ways to have the tickets at hand, of which there may be none yet */
export function keepingCard(...ways) {
  return ways.some(Boolean) && card(words.mine.keep, ...ways);
}

/** @type {View} */
function ownCards(event, order) {
  return ticketCards(event, order, (...it) => orders.askOrder(event, order.orderId, ...it));
}

/** @type {View} */
function paid(event, order) {
  const own = order.tickets.filter(({ status, transferId }) => status === "valid" && !transferId);
  const isReady = own.length > 0 && own.every(({ code }) => code);
  return [
    ...news(event, order),
    card(
      own.length ? words.going : words.transfer.allGiven,
      own.length > 0 &&
        h("p", {}, order.codesAt ? codesLater(event, order.codesAt) : words.showAtDoor),
      order.may?.refund?.postponed && h("p", {}, words.ownRefund.stillValid),
      ...address(event, order),
    ),
    ...ownCards(event, order),
    own.length > 0 &&
      keepingCard(
        ...(isReady ? pdfButton(event, order, "tickets", words.downloadPdf) : []),
        calendarButton(event, order.orderId, order.items[order.tickets.indexOf(own[0])]?.slot),
        copyStatus(event, order.orderId),
      ),
    ...extras(event, order),
    card(
      words.yourOrder,
      ...orderLines(event, order),
      ...particulars(event, order),
      button(words.buyMore, () => orders.moveOn(event, order.orderId)),
    ),
  ];
}

/**
 * @param {Order} order
 * @param {boolean} wentToPay
 */
function howItEnded({ status, tickets, lastPayment, payment, isOffer }, wentToPay) {
  const { endings } = words;
  if (status === "REFUNDED") {
    const causes = new Set(tickets.map((ticket) => ticket.voidedAs));
    const [cause] = causes;
    return endings[causes.size === 1 && cause ? cause : "cancelled"];
  }
  if (lastPayment?.outcome === "refundDue" && lastPayment.reason?.startsWith("code_"))
    return endings.lateCode;
  if (lastPayment?.outcome === "refundDue")
    return status === "EXPIRED" ? endings.late : endings.unused;
  if (lastPayment?.outcome === "reversed") return endings.reversed;
  if (payment) return words.office.ended;
  if (lastPayment?.outcome === "released") return endings.declined;
  if (isOffer) {
    const { heading, text } = words.request.states[status === "CANCELLED" ? "declined" : "lapsed"];
    return { heading, text: wentToPay ? words.noPaymentYet : text };
  }
  const text = wentToPay ? words.noPaymentYet : words.nothingTaken;
  return { heading: status === "EXPIRED" ? words.holdRanOut : words.released, text };
}

/** @type {View} */
function ended(event, order) {
  const { heading, text } = howItEnded(order, orders.wentToPay(event, order));
  // Tickets that were voided in different ways each say how.
  const isMixed = new Set(order.tickets.map((ticket) => ticket.voidedAs)).size > 1;
  const label = order.isOffer ? words.request.back : words.chooseAgain;
  const again = button(label, () => orders.moveOn(event, order.orderId), {
    class: "primary",
  });
  return [
    card(
      heading,
      h("p", {}, text),
      ...orderLines(event, order),
      ...particulars(event, order),
      again,
    ),
    ...(isMixed ? ownCards(event, order) : []),
  ];
}

/** @type {View} */
function calledOff(event, order) {
  const text = whatItMeans(order) || howItEnded(order, false).text;
  const again = button(words.chooseAgain, () => orders.moveOn(event, order.orderId));
  return [
    card(
      order.items[0].slot ? words.calledOff.visit : words.calledOff.event,
      order.cancelled && reasonFor(order.cancelled),
      h("p", {}, text),
      ...orderLines(event, order),
      ...particulars(event, order),
      Boolean(event.tour || (order.items[0].slot && !event.cancelled)) && again,
    ),
  ];
}

/**
 * @param {SaleEvent} event
 * @param {string} id
 */
export function order(event, id) {
  const { data: order, problem } = orders.watchOrder(event, id, true);
  if (order) {
    if (order.exchangeOf) return screen(`${id} ${order.status}`, ...payDifference(event, order));
    // A family at the door keeps its tickets, though another tab goes on to buy more.
    if (order.status === "PAID" && history.state?.id !== id) orders.pin(order);
    if (order.cancelled) return screen(`${id} cancelled`, ...calledOff(event, order));
    const view = { PENDING: order.payment ? invoiced : pending, PAID: paid }[order.status] ?? ended;
    const isLate = order.status === "PENDING" && isPast(order.payBy);
    return screen(`${id} ${order.status} ${isLate}`, ...view(event, order));
  }
  if (problem?.isTransient !== false) return problem && copyScreen((copy) => copy.id === id);
  const again = button(words.startAgain, () => orders.moveOn(event, id));
  const [heading, text] = progressOf(event.id).keys?.[id]
    ? [words.noSuchOrder, words.deadLink]
    : [words.orderElsewhere, words.findOrder];
  return screen(heading, card(heading, h("p", {}, text), again), reminderCard());
}

/**
 * Links to the fan's other orders. Each opens a tab, so that this one keeps its place.
 * @param {SaleEvent} event
 * @param {string[]} ids
 */
export function linksTo(event, ids) {
  return ids.map((id) => {
    const order = orders.watchOrder(event, id, false).data;
    if (!order || orders.forgetIfDead(event, order) || order.exchangeOf) return null;
    const { items, status, orderKey: key } = order;
    const places =
      placeName(orders.leadingItem(order)) + (items.length > 1 ? ` +${items.length - 1}` : "");
    const state =
      { PENDING: words.notPaid, PAID: money(order.net ?? order.receipt?.net ?? 0, order.currency) }[
        status
      ] ?? howItEnded(order, true).heading;
    const href = `/?event=${event.id}#${new URLSearchParams({ order: id, key })}`;
    return h(
      "a",
      { class: "button", href, target: "_blank", "data-key": id },
      event.tour ? `${event.name} · ${places}` : places,
      h("small", {}, ` ${words.yourOrder} ${order.reference} · ${state}`),
    );
  });
}

/**
 * Reminds a fan who holds tickets for several nights of one that is not on the screen.
 * @param {SaleEvent[]} nights
 * @param {string | undefined} shownId
 */
export function unpaidWarning(nights, shownId) {
  const night = nights.find((it) => {
    const id = progressOf(it.id).order?.id;
    const order = id && id !== shownId && orders.watchOrder(it, id, false).data;
    return order && order.status === "PENDING" && !isPast(order.payBy);
  });
  return night && say(words.nights.unpaid, { name: night.name });
}
