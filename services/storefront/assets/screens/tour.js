// A tour's page. The fan's entry is kept under the tour's id, with the night that they have picked.
// Their picks and orders are kept under each night's id, as for any event.
import { watchBoard } from "../core/board.js";
import { h, list } from "../core/dom.js";
import { watchEvent } from "../core/event.js";
import { progressOf } from "../core/fan.js";
import { priceRange } from "../core/format.js";
import { watchLine } from "../core/line.js";
import { card, showTestPayments, styled } from "../core/page.js";
import { isPast, lazily } from "../core/state.js";
import { recall, remember } from "../core/storage.js";
import { loadAllWords, say, words } from "../core/words.js";
import * as sale from "./sale.js";
import { REFRESH_MS, supply, welcome } from "./welcome.js";

const picking = () => styled("buying", import("./nights.js"), loadAllWords());

/** The night whose link the fan came by. It leaves the address once they have picked one. */
export function preferredNight() {
  return new URLSearchParams(location.search).get("event");
}

/**
 * Why a night cannot be had, if that is so.
 * @param {SaleEvent} night
 * @param {Board | undefined} board
 */
export function whyGone({ id, saleClosesAt, cancelled, priceRange: range }, board) {
  if (cancelled) return words.tour.cancelled;
  if (isPast(saleClosesAt)) return words.tour.ended;
  if (!range) return words.notOnSale;
  return board?.stock?.soldOutEvents?.includes(id) ? words.soldOut : "";
}

/**
 * A night's name, date and venue, and then its prices or why it is gone.
 * @param {SaleEvent} night
 * @param {Board | undefined} board
 * @param {string | false} remark
 */
export function nightParts(night, board, remark) {
  const { name, venue, priceRange: range, currency, fees } = night;
  const why = night.cancelled && lazily(sale.cancelling)?.textOf(night.cancelled);
  const details = [sale.startOf(night), venue?.name, why || remark];
  const price = whyGone(night, board) || (range && priceRange(range.min, range.max, currency));
  return [
    h("span", {}, h("strong", {}, name), ...details.map((it) => it && h("small", {}, it))),
    h("span", {}, price, fees && !whyGone(night, board) && h("small", {}, words.includingFees)),
  ];
}

/**
 * @param {Tour} tour
 * @param {Board | undefined} board
 */
function nightsCard({ events, maxPerCustomer, queue }, board) {
  const row = (/** @type {SaleEvent} */ night) =>
    h(
      "li",
      { class: whyGone(night, board) ? "night gone" : "night", "data-key": night.id },
      ...nightParts(night, board, night.id === preferredNight() && words.tour.preferred),
    );
  return card(
    words.tour.heading,
    queue.enabled && h("p", {}, words.tour.oneLine),
    list(...events.map(row)),
    h("p", { class: "soft" }, say(words.tour.limitForAll, { count: maxPerCustomer })),
  );
}

/**
 * A night's link is followed before its tour is known, so the browser keeps which tour that is.
 * A promo code in the tour's link is tried on whichever night the fan picks.
 * @param {Tour} tour
 */
function noteNights({ id, events }) {
  const promo = recall(`promo:${id}`);
  for (const night of events) {
    if (recall(`tourOf:${night.id}`) !== id) remember(`tourOf:${night.id}`, id);
    if (promo) remember(`promo:${night.id}`, promo);
  }
  if (promo) remember(`promo:${id}`, null);
}

/**
 * The night whose order is to be shown, or whose hold has no answer yet.
 * @param {Tour} tour
 * @param {string} [linked] the night that the address named when the page was loaded
 */
function nightInHand({ id }, linked) {
  const [pinned, picked] = [sale.pinnedOrder(), progressOf(id).night?.id];
  if (pinned) return pinned.event ?? linked;
  const { order, asking } = picked ? progressOf(picked) : {};
  return order || asking ? picked : undefined;
}

/**
 * @param {string} id
 * @param {string} [linked]
 * @returns {Page | null} null if there is no such tour
 */
export function page(id, linked) {
  /** @type {import("../core/state.js").Reading<Tour>} */
  const { data: tour, problem } = watchLine(`/tours/${id}`);
  if (!tour) return problem?.isTransient === false ? null : {};
  showTestPayments(tour.events[0]);
  noteNights(tour);
  const inHand = nightInHand(tour, linked);
  const reading = inHand ? watchEvent(inHand) : undefined;
  let night = reading?.data;
  if (reading && !night && reading.problem?.isTransient !== false) return { line: tour };
  const shownId = night && sale.shownOrder(night.id);

  const screen = sale.screenFor(tour, night, {
    welcome() {
      watchLine(tour.path, REFRESH_MS);
      const board = tour.queue.enabled ? watchBoard(tour, REFRESH_MS).data : undefined;
      const stock = board?.stock
        ? { ...board.stock, sold: +(board.state !== "noPlaces") }
        : undefined;
      return welcome(tour, stock, nightsCard(tour, board));
    },
    extras: (status, board) => ({ ...supply(tour, status, board), below: nightsCard(tour, board) }),
    choose(turn) {
      const choice = lazily(picking)?.chooseInTour(tour, night, turn);
      night = choice?.night;
      return choice?.screen;
    },
  });
  const links = tour.events.flatMap((it) => sale.otherOrders(it, shownId));
  return {
    line: tour,
    subtitle: night && [night.name, sale.startOf(night)].filter(Boolean).join(" · "),
    screen,
    ...(night && sale.surroundings(night, false)),
    links,
    warning: links.length > 0 && lazily(sale.ordering)?.unpaidWarning(tour.events, shownId),
  };
}
