// An event's page, and the way from the welcome through the wait to an order, which a tour shares.
import { stockOf, watchEvent } from "../core/event.js";
import { jwtFor, progressOf, session } from "../core/fan.js";
import { dateTime } from "../core/format.js";
import { watchEntry } from "../core/line.js";
import { showTestPayments, styled } from "../core/page.js";
import { isPast, lazily } from "../core/state.js";
import { loadAllWords, withWords } from "../core/words.js";
import { wait } from "./wait.js";
import { prices, REFRESH_MS, supply, welcome } from "./welcome.js";

const touring = () => withWords("tour", import("./tour.js"));
const describing = () => styled("about", withWords("details", import("./about.js")));
const choosing = () => styled("buying", import("./choose.js"), loadAllWords());
const offering = () => styled("buying", import("../offers/screens.js"), loadAllWords());
export const cancelling = () => styled("about", import("./cancelled.js"), loadAllWords());
export const ordering = () => styled("buying", import("./order.js"), loadAllWords());

/** @returns {{id: string, event?: string} | undefined} the order, if any, that this tab keeps to */
export function pinnedOrder() {
  return history.state?.session === session() ? history.state : undefined;
}

/**
 * @param {string} eventId
 * @returns {string | undefined} the id of the order that this tab shows
 */
export function shownOrder(eventId) {
  return (pinnedOrder() ?? progressOf(eventId).order)?.id;
}

/**
 * @typedef {object} Views Each gives nothing while something that it needs is on its way.
 * @property {() => HTMLElement} welcome
 * @property {import("./wait.js").Extras} extras
 * @property {(turn?: Turn) => HTMLElement | undefined} choose
 */

/**
 * @param {Sale} sale
 * @param {SaleEvent | undefined} event the one that the fan buys for, if that is known
 * @param {Views} views
 */
export function screenFor(sale, event, views) {
  const { queueId, waitlist } = progressOf(sale.id);
  const orderId = event && shownOrder(event.id);
  const view = history.state?.openedBy === session() ? history.state.view : undefined;
  if (orderId && (view ?? "sale") === "sale") return lazily(ordering)?.order(event, orderId);
  const entry = sale.queue.enabled && queueId ? watchEntry(sale) : undefined;
  if (event === sale && event.cancelled) return lazily(cancelling)?.cancelled(event.cancelled);
  const usual = () => wayToOrder(sale, event, entry, views);
  // A line that is still selling loads nothing of the list.
  const isOver = !sale.queue.enabled || entry?.data?.state === "soldOut";
  const hasList = (sale.events ?? [/** @type {SaleEvent} */ (sale)]).some(
    ({ waitlist: list, sells }) =>
      list?.enabled && (list.open || isOver || (sells.slots && !entry)),
  );
  return view || waitlist || hasList || sale.ballot || entry?.board?.stock?.waitlist
    ? lazily(offering)?.screenFor(sale, entry, usual)
    : usual();
}

/**
 * @param {Sale} sale
 * @param {SaleEvent | undefined} event
 * @param {Entry | undefined} entry
 * @param {Views} views
 */
function wayToOrder(sale, event, entry, views) {
  const { customer } = progressOf(sale.id);
  // A line that closes early may have been cancelled, so the event is read until it agrees.
  if (event && entry?.data?.state === "closed" && !isPast(event.saleClosesAt))
    watchEvent(event.id, 2000);
  // A hold that was asked for in time stands, though its answer comes after the turn.
  const asking = event && progressOf(event.id).asking;
  if (asking) return views.choose(asking.turn);
  if (!sale.queue.enabled) {
    const isOnSale = isPast(sale.saleOpensAt) && !isPast(sale.saleClosesAt);
    return isOnSale && customer && jwtFor(sale) ? views.choose() : views.welcome();
  }
  if (!entry) return views.welcome();
  const { accessToken: token, expiresAt: endsAt } = entry.data ?? {};
  if (!token || !endsAt) return wait(sale, entry, views.extras);
  return isPast(endsAt) ? undefined : views.choose({ token, endsAt });
}

/**
 * Links to the fan's orders, but for the one that is shown.
 * @param {SaleEvent} event
 * @param {string | undefined} shownId
 */
export function otherOrders(event, shownId) {
  const ids = Object.keys(progressOf(event.id).keys ?? {}).filter((id) => id !== shownId);
  return (ids.length > 0 && lazily(ordering)?.linksTo(event, ids)) || [];
}

/**
 * @param {SaleEvent} event
 * @param {boolean} isWelcome
 * @returns what goes above the screen and below it, once the code for that has come
 */
export function surroundings(event, isWelcome) {
  const { venue, seller, picture, description, hasTerms, doorsAt } = event;
  const hasMore =
    venue || seller || picture || description || hasTerms || doorsAt || event.postponed;
  const [cover, ...footer] = (hasMore && lazily(describing)?.describe(event, isWelcome)) || [];
  return { cover, footer };
}

/** @param {SaleEvent} event */
export function startOf({ startsAt, timeZone }) {
  return startsAt ? dateTime(startsAt, timeZone) : "";
}

/**
 * @param {string} id
 * @returns {Page | null} null if there is no such event
 */
export function page(id) {
  const { data: event, problem } = watchEvent(id);
  if (!event) return problem?.isTransient === false ? null : {};
  showTestPayments(event);
  if (event.tour) {
    const tour = lazily(touring);
    return tour ? tour.page(event.tour, id) : {};
  }
  const screen = screenFor(event, event, {
    welcome() {
      watchEvent(id, REFRESH_MS);
      const stock = isPast(event.saleClosesAt) ? undefined : stockOf(event, REFRESH_MS, true);
      return welcome(event, stock, prices(event, stock));
    },
    extras: (status, board) => supply(event, status, board),
    choose: (turn) => lazily(choosing)?.choose(event, turn),
  });
  const isWelcome = screen?.dataset.key === "welcome";
  const { cover, footer } = surroundings(event, isWelcome);
  return {
    line: event,
    subtitle: startOf(event),
    // A picture that came later would move the button from under the fan's finger.
    screen: isWelcome && event.picture && !cover ? undefined : screen,
    cover,
    footer,
    links: otherOrders(event, shownOrder(id)),
  };
}
