// Reading one of the fan's orders, and acting on it. It is read again for as long as it may change,
// since the news of a payment, a refund or a scan reaches the server by another way.
import { dropCopy, keepCopy } from "../offline/copies.js";
import { asProblem, call, now, randomKey } from "./api.js";
import { ownersJwt, progressOf, recorder, session } from "./fan.js";
import { isPast, provide, redraw, watch } from "./state.js";
import { storageWorks } from "./storage.js";

const LATE_PAYMENT_MS = 150_000; // a little more than the server allows
const PAYING_MS = 30 * 60_000;
const DOORS_OPEN_MS = 3 * 3_600_000;

/**
 * The JWT goes along with the key, since the key changes when staff change the address.
 * @param {SaleEvent} event
 * @param {string} id
 * @param {string} path
 * @param {import("./api.js").Call} [options]
 */
export function askOrder(event, id, path, options, key = progressOf(event.id).keys?.[id]) {
  return call(`/orders/${encodeURIComponent(id)}${path}`, {
    bearer: ownersJwt(event),
    headers: key ? { "X-Order-Key": encodeURI(key) } : {}, // a mangled link may hold any script
    ...options,
  });
}

/**
 * Makes this tab show the order until the fan moves on, whatever their other tabs do.
 * @param {Order} order
 */
export function pin({ orderId: id, orderKey, eventId: event }) {
  history.replaceState({ id, event, session: session(), key: storageWorks ? null : orderKey }, "");
}

/**
 * A fan who follows a link may have gone to pay from another device. An offer is always opened by
 * a link, and lasts for days, so there only a recent press in this browser counts.
 * @param {SaleEvent} event
 * @param {Order} order
 */
export function wentToPay(event, { orderId: id, isOffer }) {
  const { order, paying } = progressOf(event.id);
  if (isOffer) return paying?.id === id && !isPast(paying.at + PAYING_MS);
  return order?.id !== id || Boolean(order.wentToPay);
}

/**
 * The item that stands for an order. A refunded one stays in its slot when the visit is changed.
 * @param {Pick<Order, "items" | "tickets">} order
 */
export function leadingItem({ items, tickets }) {
  return items.find((_, nth) => tickets[nth]?.status === "valid") ?? items[0];
}

/** @param {Order} order */
function mayBePaid({ status, expiresAt }) {
  return status !== "PAID" && !isPast(Date.parse(expiresAt) + LATE_PAYMENT_MS);
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @returns {import("../offline/copies.js").Holding}
 */
function holdingOf(event, { orderId: id, orderKey: key, items, tickets, names, cancelled }) {
  const held = cancelled ? [] : tickets; // a cancellation may not have reached them yet
  return {
    id,
    link: { order: id, key },
    tickets: held.map((ticket, nth) => ({ ...ticket, place: items[nth], name: names?.[nth] })),
    readPicture: ({ ticketId }) =>
      askOrder(event, id, `/tickets/${ticketId}/qr.svg`, { wantsFile: true }),
  };
}

/**
 * Returns the way to take in an order as the server gives it. It is taken first, as a recorder is.
 * @param {SaleEvent} event
 * @param {boolean} [isShown] or else it is only listed
 */
function acceptor(event, isShown = true) {
  const [{ id, tour }, fan] = [event, session()];
  const [record, recordEntry] = [recorder(id), recorder(tour ?? id)];
  return (/** @type {Order} */ order) => {
    let endsTurn = false;
    record(({ keys, order: current }) => {
      // With no address, the key is the buyer's only way back to their tickets.
      const kept = { keys: { ...keys, [order.orderId]: order.orderKey } };
      if (current?.id !== order.orderId || !order.tickets.length || current.isSpent) return kept;
      endsTurn = true;
      return { ...kept, order: { ...current, isSpent: true }, picks: undefined };
    });
    // Paying ends a turn. In a tour, a fan who has paid for one night may be waiting again by now.
    if (endsTurn) recordEntry(({ status }) => (tour && status ? {} : { queueId: undefined }));
    if (fan === session()) keepCopy(event, holdingOf(event, order), isShown);
    return order;
  };
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @returns {number} ms
 */
function nextReadIn(event, order) {
  const { status, tickets, expiresAt } = order;
  if (order.payment && status !== "PAID") return 60_000; // an invoice waits for days
  const idle = order.isOffer ? 60_000 : 5000;
  if (status === "PENDING") return isPast(expiresAt) ? 500 : wentToPay(event, order) ? 1500 : idle;
  if (order.isOffer && status === "CANCELLED" && !wentToPay(event, order)) return idle;
  if (status !== "PAID") return mayBePaid(order) ? 3000 : 60_000;
  const unused = tickets.filter((it) => it.status === "valid" && !it.usedAt && !it.transferId);
  // The whole hall's codes come at one moment, so the pages do not all ask at that moment.
  if (order.codesAt) return isPast(order.codesAt) ? 2000 + Math.random() * 20_000 : 60_000;
  // Signing may be down for long, for every buyer at once.
  if (unused.some(({ code }) => !code)) return isPast(expiresAt) ? 15_000 : 2000;
  // A friend who stands beside the buyer accepts at once, and the buyer's codes then die.
  const isNew = (/** @type {Transfer} */ it) => !isPast(Date.parse(it.changedAt) + 600_000);
  if (order.transfers?.some((it) => it.status === "offered" && isNew(it))) return 5000;
  // A slot's id is a local time, so its whole day counts.
  const { slot } = leadingItem(order);
  const [start, margin] = slot ? [`${slot}Z`, 5 * DOORS_OPEN_MS] : [event.startsAt, DOORS_OPEN_MS];
  const times = [start, ...tickets.map(({ usedAt }) => usedAt)];
  const isAtDoor = times.some((time) => Math.abs(Date.parse(time ?? "") - now()) < margin);
  return unused.length && isAtDoor ? 5000 : 60_000;
}

/**
 * A sign-out or an edit in any tab changes the name, so that every tab reads the order again.
 * @param {SaleEvent} event
 * @param {string} id
 */
function readingOf(event, id) {
  return `order ${id} ${session()} ${progressOf(event.id).edits}`;
}

/**
 * @param {SaleEvent} event
 * @param {string} id
 * @param {boolean} isShown or else it is only listed
 * @returns {import("./state.js").Reading<Order>}
 */
export function watchOrder(event, id, isShown) {
  const accept = acceptor(event, isShown);
  /** @param {unknown} error */
  function tryLink(error) {
    const { link, keys } = progressOf(event.id);
    if (asProblem(error).status !== 404 || link?.id !== id || link.key === keys?.[id]) throw error;
    return askOrder(event, id, "", {}, link.key);
  }
  /** @param {Order | undefined} order */
  function every(order) {
    if (isShown) return order ? nextReadIn(event, order) : Infinity;
    return order && mayBePaid(order) ? 30_000 : Infinity;
  }
  /** @type {(error: unknown) => never} */
  function refused(error) {
    if (asProblem(error).status === 404) dropCopy(id);
    throw error;
  }
  const read = () => askOrder(event, id, "").catch(tryLink).then(accept, refused);
  return watch(readingOf(event, id), read, { every, isOptional: !isShown });
}

/**
 * Forgets an order that has come to nothing, and says whether it has.
 * @param {SaleEvent} event
 * @param {Order} order
 */
export function forgetIfDead(event, order) {
  if (
    order.status === "PENDING" ||
    order.tickets.length ||
    order.lastPayment?.outcome === "refundDue"
  )
    return false;
  const { keys = {} } = progressOf(event.id);
  if (!mayBePaid(order) && delete keys[order.orderId]) recorder(event.id)({ keys });
  return true;
}

/**
 * @param {SaleEvent} event
 * @param {string} id
 * @param {string} email
 */
export async function changeEmail(event, id, email) {
  const [record, accept] = [recorder(event.id), acceptor(event)];
  const order = await askOrder(event, id, "", { method: "PATCH", headers: {}, json: { email } });
  record(({ edits = 0 }) => ({ email, edits: edits + 1 }));
  provide(readingOf(event, id), accept(order));
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 */
export async function pay(event, order) {
  const { orderId: id } = order;
  const [key, record, accept] = [readingOf(event, id), recorder(event.id), acceptor(event)];
  const { paymentUrl, status } = await askOrder(event, id, "/checkout", { method: "POST" });
  if (status === "PAID") return provide(key, accept(await askOrder(event, id, "")));
  record((before) =>
    before.order?.id === id ? { order: { ...before.order, wentToPay: true } } : {},
  );
  if (order.isOffer) record({ paying: { id, at: now() } });
  // The way back from Stripe has no key. Where none can be stored, the history keeps it.
  if (!storageWorks) pin(order);
  location.assign(paymentUrl);
}

/**
 * Puts an order aside. The line will say whether the fan's turn is still running.
 * @param {SaleEvent} event
 * @param {string} id
 */
export function moveOn(event, id) {
  // A tour's order may have been opened by its night's link, which is no wish for that night.
  history.replaceState(null, "", event.tour ? `?tour=${event.tour}` : null);
  if (progressOf(event.id).order?.id === id)
    recorder(event.id)({ order: undefined, freedAt: now() });
  redraw();
}

/**
 * Takes all the fan's tabs to a night of a tour, or with none, back to the choice of nights.
 * @param {string} tourId
 * @param {string} [id]
 * @param {Turn} [turn]
 */
export function pickNight(tourId, id, turn) {
  history.replaceState(null, "", `?tour=${tourId}`);
  recorder(tourId)({ night: id ? { id, turnEndsAt: turn?.endsAt } : undefined });
  if (!id) return;
  // An order of an earlier turn is put aside, and is then listed with the others.
  recorder(id)(({ order, holdKey = randomKey() }) => ({
    holdKey,
    order: order?.turnEndsAt === turn?.endsAt && !order?.isSpent ? order : undefined,
  }));
}

/**
 * Makes a request that answers with the order, and shows the result in all the fan's tabs.
 * @param {SaleEvent} event
 * @param {string} id
 * @param {string} path
 * @param {import("./api.js").Call} options
 */
export async function changeOrder(event, id, path, options) {
  const [record, accept] = [recorder(event.id), acceptor(event)];
  const order = await askOrder(event, id, path, options);
  record(({ edits = 0 }) => ({ edits: edits + 1 }));
  provide(readingOf(event, id), accept(order));
}
