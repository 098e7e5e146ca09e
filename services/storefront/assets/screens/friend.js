// The page of a friend's link: the offer, and once they accept it, their tickets. It needs no sign-in.
import { calendarButton } from "../after/calendar.js";
import { codesLater, conditionsOfSale, nameChange, nameFields, namesFrom } from "../after/names.js";
import { news } from "../after/news.js";
import { deadline } from "../after/transfer.js";
import { placeName } from "../choosing/place-name.js";
import { asProblem, call } from "../core/api.js";
import { button, form, h, list, listRow, stack } from "../core/dom.js";
import { watchEvent } from "../core/event.js";
import { leadingItem } from "../core/order.js";
import { attempt, card, message, refusalOf, screen } from "../core/page.js";
import { discard, isPast, provide, watch } from "../core/state.js";
import { download } from "../core/widgets.js";
import { explain, language, say, words } from "../core/words.js";
import { copyScreen, copyStatus, dropCopy, keepCopy } from "../offline/copies.js";
import { reasonFor } from "./cancelled.js";
import { keepingCard, ticketCards } from "./order.js";
import { startOf, surroundings } from "./sale.js";

/**
 * @typedef {object} Received A transfer as the friend sees it.
 * @property {string} transferId
 * @property {string} eventId
 * @property {"offered" | "accepted" | keyof typeof words.transfer.over} status
 * @property {string | null} until
 * @property {boolean} needsNames
 * @property {string | null} codesAt
 * @property {{until: string | null, items: number[]} | null} mayName
 * @property {Cancellation | null} cancelled
 * @property {Announcement[]} [announcements]
 * @property {Item[]} items without their prices
 * @property {(Ticket & {name: string | null})[]} tickets
 */
/** @typedef {(event: SaleEvent, received: Received, token: string) => Child[]} View */

const READING = "received";

/**
 * @param {string} token
 * @param {string} path
 * @param {import("../core/api.js").Call} [options]
 */
function ask(token, path, options) {
  // A mangled link may hold any script, which a header cannot.
  return call(`/transfers/me${path}`, { bearer: encodeURIComponent(token), ...options });
}

/**
 * @param {"accept" | "decline"} step
 * @param {object} json
 */
function answer(step, json) {
  /** @param {unknown} error */
  function readAgain(error) {
    if (asProblem(error).status === 409) discard(READING); // it has changed meanwhile
    throw error;
  }
  return attempt(step, () =>
    call(`/transfers/${step}`, { json }).then((it) => provide(READING, it), readAgain),
  );
}

/** @type {View} */
function offered(event, received, token) {
  const { items, until, needsNames } = received;
  const names = (/** @type {FormData} */ fields) =>
    needsNames ? namesFrom(fields, received) : null;
  const accept = form(
    words.transfer.accept,
    (fields) => answer("accept", { token, language, names: names(fields) }),
    needsNames && h("p", { class: "soft" }, words.transfer.whyNames),
    needsNames
      ? nameFields(received, [...items.keys()])
      : list(...items.map((item) => listRow(placeName(item), ""))),
    ...conditionsOfSale(event),
    deadline(event, until),
    refusalOf("accept", (it) => (it.status === 422 ? words.names.bad : explain(it))),
  );
  const decline = () => confirm(words.transfer.declineForSure) && answer("decline", { token });
  return [
    card(
      say(words.transfer.offer, { count: items.length }),
      h("p", {}, words.transfer.offerText),
      accept,
      refusalOf("decline"),
      button(words.transfer.decline, decline, { class: "quiet" }),
    ),
  ];
}

/** @type {View} */
function accepted(event, received, token) {
  const { tickets, codesAt } = received;
  const valid = tickets.filter((ticket) => ticket.status === "valid");
  const names = tickets.map((ticket) => ticket.name);
  const cards = ticketCards(event, { ...received, names }, (...it) => ask(token, ...it));
  if (valid.length === 0)
    return [card(words.transfer.void, h("p", {}, words.transfer.refundToBuyer)), ...cards];

  const isReady = valid.every((ticket) => ticket.code);
  const save = async () =>
    download(await ask(token, "/tickets.pdf", { wantsFile: true }), `tickets-${event.id}.pdf`);
  const giveBack = () => confirm(words.transfer.giveBackForSure) && answer("decline", { token });
  /** @param {(string | null)[]} given */
  const rename = async (given) =>
    provide(READING, await ask(token, "/names", { method: "PUT", json: { names: given } }));
  return [
    ...news(event, received),
    card(
      words.going,
      h("p", {}, codesAt ? codesLater(event, codesAt) : words.showAtDoor),
      h("p", { class: "soft" }, words.transfer.comeBack),
    ),
    ...cards,
    keepingCard(
      isReady && refusalOf("pdf"),
      isReady && button(words.downloadPdf, () => attempt("pdf", save), { class: "primary" }),
      calendarButton(event, received.transferId, leadingItem(received).slot),
      copyStatus(event, token),
    ),
    valid.some((ticket) => !ticket.usedAt) &&
      card(
        words.mine.change,
        ...nameChange(event, { ...received, names }, received.mayName ?? undefined, rename),
        h(
          "details",
          { "data-key": "give back" },
          h("summary", {}, words.transfer.cannotCome),
          stack(
            h("p", {}, words.transfer.giveBackText),
            refusalOf("decline"),
            button(words.transfer.giveBack, giveBack),
          ),
        ),
      ),
  ];
}

/** @type {Received | undefined} the answer of which the copy for a gate with no signal was made */
let copied;

/**
 * @param {SaleEvent} event
 * @param {Received} received
 * @param {string} token
 * @param {boolean} isShown or else it is only listed
 */
function followWithCopy(event, received, token, isShown) {
  const held = received.cancelled ? [] : received.tickets;
  const tickets = held.map((it, nth) => ({ ...it, place: received.items[nth] }));
  const readPicture = (/** @type {Ticket} */ { ticketId }) =>
    ask(token, `/tickets/${ticketId}/qr.svg`, { wantsFile: true });
  keepCopy(event, { id: token, link: { transfer: token }, tickets, readPicture }, isShown);
}

/**
 * For a list of tickets. Reading them brings their offline copy up to date.
 * @param {SaleEvent} event
 * @param {string} token
 */
export function watchReceived(event, token) {
  async function read() {
    /** @type {Received} */
    const received = await ask(token, "").catch((error) => {
      if (!asProblem(error).isTransient) dropCopy(token);
      throw error;
    });
    followWithCopy(event, received, token, false);
    return received;
  }
  return watch(`${READING} ${token}`, read);
}

/** @param {Received | undefined} received */
function nextReadIn(received) {
  if (!received) return Infinity;
  const { codesAt, tickets } = received;
  // The whole hall's codes come at one moment, so the pages do not all ask at that moment.
  if (codesAt) return isPast(codesAt) ? 2000 + Math.random() * 20_000 : 60_000;
  return tickets.some(({ status, code }) => status === "valid" && !code) ? 2000 : 30_000;
}

/**
 * @param {string} token
 * @returns {Page}
 */
export function page(token) {
  /** @type {import("../core/state.js").Reading<Received>} */
  const { data: received, problem } = watch(READING, () => ask(token, ""), { every: nextReadIn });
  if (problem?.isTransient === false) {
    dropCopy(token);
    return { screen: message(words.transfer.unknown, words.checkLink) };
  }
  const event = received && watchEvent(received.eventId).data;
  if (!received || !event) return { screen: problem && copyScreen((copy) => copy.id === token) };
  if (received !== copied) followWithCopy(event, (copied = received), token, true);

  const { status, cancelled } = received;
  const cards = cancelled
    ? [
        card(
          received.items[0]?.slot ? words.calledOff.visit : words.calledOff.event,
          reasonFor(cancelled),
          h("p", {}, words.transfer.refundToBuyer),
        ),
      ]
    : status === "offered" || status === "accepted"
      ? { offered, accepted }[status](event, received, token)
      : [card(words.transfer.over[status], h("p", {}, words.transfer.askSender))];
  return {
    line: event,
    subtitle: startOf(event),
    screen: screen(`transfer ${status}`, ...cards),
    ...surroundings(event, false),
  };
}
