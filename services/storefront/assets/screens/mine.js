// My tickets: the orders of whoever is signed in, and all that this browser has opened.
import { reminderCard } from "../after/reminder.js";
import { placeName } from "../choosing/place-name.js";
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { watchEvent } from "../core/event.js";
import { account, isLive, session, storagePrefix } from "../core/fan.js";
import { dateTime } from "../core/format.js";
import { callAll } from "../core/lists.js";
import { watchOrder } from "../core/order.js";
import { brand, card, screen } from "../core/page.js";
import { isPast, outage, watch } from "../core/state.js";
import { namesFrom, recall } from "../core/storage.js";
import { say, words } from "../core/words.js";
import { copies, copyCards } from "../offline/cards.js";
import { watchReceived } from "./friend.js";

const DAY_MS = 86_400_000;

/**
 * @typedef {object} Row
 * @property {SaleEvent} event
 * @property {Record<string, string>} link the fragment that opens it
 * @property {Partial<Item>[]} places
 * @property {(string | false)[]} state
 * @property {boolean} [isUnpaid]
 * @property {boolean} [isVoid]
 */

/**
 * A guest's orders are not listed for an account, since the device may have changed hands.
 * @returns {import("../core/state.js").Reading<Order[]> | undefined}
 */
function ownOrders() {
  const bearer = recall(account() ? "jwt" : "guest");
  if (!isLive(bearer)) return;
  const read = () => callAll("/orders", "orders", (path) => call(path, { bearer }));
  return watch(`own orders ${session()}`, read, { every: 60_000 });
}

/** @returns {[string, string][]} the event and the id of each order that this browser has a key to */
function openedOrders() {
  const prefix = storagePrefix();
  return namesFrom(prefix).flatMap((name) =>
    Object.keys(recall(name).keys ?? {}).map(
      (id) => /** @type {[string, string]} */ ([name.slice(prefix.length), id]),
    ),
  );
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @returns {Row[]} none for a hold that came to nothing
 */
function orderRow(event, order) {
  const { orderId, orderKey: key, status, items, tickets, reference, lastPayment } = order;
  const link = { order: orderId, key };
  if (status === "PENDING")
    return [{ event, link, places: items, state: [words.notPaid, reference], isUnpaid: true }];
  if (!tickets.length && lastPayment?.outcome !== "refundDue") return [];
  return [ticketRow(event, link, order, reference)];
}

/**
 * @param {SaleEvent} event
 * @param {Row["link"]} link
 * @param {Pick<Order, "items" | "tickets"> & {cancelled?: unknown}} held
 * @param {string} origin
 * @returns {Row}
 */
function ticketRow(event, link, { items, tickets, cancelled }, origin) {
  const valid = cancelled ? [] : tickets.filter(({ status }) => status === "valid");
  if (valid.length === 0)
    return { event, link, places: items, state: [words.mine.void, origin], isVoid: true };
  const own = valid.filter(({ transferId }) => !transferId);
  const given = valid.length - own.length;
  const state = [
    own.length > 0 && say(words.mine.count, { count: own.length }),
    given > 0 && say(words.mine.given, { count: given }),
    origin,
  ];
  const places = (own.length ? own : valid).map((ticket) => items[tickets.indexOf(ticket)]);
  return { event, link, places, state };
}

/**
 * A slot's id is a local time, which is near enough for sorting.
 * @param {Row} row
 */
function startOf({ event, places: [{ slot }] }) {
  return Date.parse(slot ? `${slot}Z` : (event.startsAt ?? "")) || Number.MAX_SAFE_INTEGER;
}

/** @param {Row} row */
function isOver(row) {
  return row.isVoid || isPast((!row.places[0].slot && row.event.endsAt) || startOf(row) + DAY_MS);
}

/** @param {Row} row */
function rowLink({ event: { id, name, startsAt, timeZone, venue }, link, places, state }) {
  return h(
    "a",
    { class: "card event-link", href: `/?event=${id}#${new URLSearchParams(link)}` },
    h("h3", {}, name),
    !places[0].slot && startsAt && h("p", {}, dateTime(startsAt, timeZone)),
    venue && h("p", {}, venue.name),
    h("p", {}, placeName(places[0]) + (places.length > 1 ? ` +${places.length - 1}` : "")),
    h("p", { class: "soft" }, state.filter(Boolean).join(" · ")),
  );
}

/** @returns {{rows: Row[], isLoading: boolean}} */
function findRows() {
  let isLoading = false;
  /** @type {<T>(reading: import("../core/state.js").Reading<T> | undefined) => T | undefined} */
  const dataOf = (reading) => {
    isLoading ||= Boolean(reading && !reading.data && reading.problem?.isTransient !== false);
    return reading?.data;
  };
  /** @type {Map<string, Row[]>} by order or transfer */
  const rows = new Map();
  // Reading an order that has an offline copy also brings that up to date.
  for (const [eventId, id] of openedOrders()) {
    const event = dataOf(watchEvent(eventId));
    const order = event && dataOf(watchOrder(event, id, false));
    if (order) rows.set(id, orderRow(event, order));
  }
  for (const order of dataOf(ownOrders()) ?? []) {
    const event = dataOf(watchEvent(order.eventId));
    if (event) rows.set(order.orderId, orderRow(event, order));
  }
  // All that a browser keeps of a friend's tickets is their offline copy.
  for (const { id, eventId, href } of copies()) {
    const event = href.includes("#transfer=") ? dataOf(watchEvent(eventId)) : undefined;
    const received = event && dataOf(watchReceived(event, id));
    if (event && received?.tickets.length)
      rows.set(id, [ticketRow(event, { transfer: id }, received, words.mine.received)]);
  }
  return { rows: [...rows.values()].flat(), isLoading };
}

export function myTickets() {
  const { rows, isLoading } = findRows();
  if (outage() && !rows.length && copies().length)
    return screen("copies", ...copies().flatMap((copy) => copyCards(copy)));
  rows.sort((a, b) => +!a.isUnpaid - +!b.isUnpaid || startOf(a) - startOf(b));
  const [upcoming, over] = [rows.filter((it) => !isOver(it)), rows.filter(isOver).reverse()];
  const signInUrl = !isLive(recall("jwt")) && brand.signInUrl?.replaceAll("{eventId}", "");
  const summary = isLoading ? words.loading : upcoming.length ? "" : words.mine.none;
  return screen(
    "mine",
    card(
      words.mine.upcoming,
      h("p", { role: "status" }, summary),
      signInUrl && h("a", { class: "button", href: signInUrl }, words.mine.signIn),
      ...upcoming.map(rowLink),
    ),
    over.length > 0 && card(words.mine.over, ...over.map(rowLink)),
    h("div", { "data-key": "reminder" }, reminderCard()),
  );
}
