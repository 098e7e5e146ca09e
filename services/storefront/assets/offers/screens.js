// Which screen a sale shows once it has a ballot, or once a waiting list has taken over. The waiting
// page loads none of this folder before then.
import { mayBeOwn } from "../choosing/hold.js";
import { watchBoard } from "../core/board.js";
import { button, h, list } from "../core/dom.js";
import { stockOf } from "../core/event.js";
import { watchLine } from "../core/line.js";
import { card } from "../core/page.js";
import { isPast } from "../core/state.js";
import { words } from "../core/words.js";
import { startOf } from "../screens/sale.js";
import { nightParts } from "../screens/tour.js";
import { prices, REFRESH_MS } from "../screens/welcome.js";
import { ballotScreen, watchBallot } from "./ballot.js";
import { isOnList, listButton, open, opened } from "./invitation.js";
import { confirmation, SLOW_MS } from "./request.js";
import { waitlistScreen } from "./waitlist.js";

/**
 * Whether the event has nothing for the public. A fan in line learns it from the board, at no cost.
 * @param {Sale} sale
 * @param {SaleEvent} event
 * @param {Entry | undefined} entry
 * @returns {boolean | undefined} undefined until we know
 */
function isSoldOut(sale, event, entry) {
  if (entry?.data?.pollAfterSeconds) {
    const stock = watchBoard(sale).data?.stock;
    if (sale !== event) return Boolean(stock?.soldOutEvents?.includes(event.id));
    return entry.data.state === "soldOut" || Boolean(stock?.waitlist && !stock.available);
  }
  const stock = stockOf(event, REFRESH_MS);
  if (!stock || stock.available) return stock && false;
  // With a line, places in unpaid holds may yet come back to it.
  return Boolean(event.waitlist?.open || (stock.sold && !(stock.held && sale.queue.enabled)));
}

/**
 * What a ballot's tickets cost. Its places are kept from the public, but are not sold out.
 * @param {Sale} sale
 * @param {SaleEvent[]} events
 */
function priceCard(sale, events) {
  const row = (/** @type {SaleEvent} */ night) =>
    h("li", { class: "night" }, ...nightParts(night, undefined, false));
  if (sale.events) return card(words.tour.heading, list(...events.map(row)));
  const stock = stockOf(events[0], Infinity, true);
  const sections = stock?.sections.map((it) => ({ ...it, available: 1 })) ?? [];
  return prices(events[0], stock && { ...stock, sections });
}

/**
 * The card that leads from an ordinary screen to the lists and the ballot.
 * @param {Sale} sale
 * @param {SaleEvent[]} events
 * @param {Entry | undefined} entry
 */
function waysIn(sale, events, entry) {
  const { waitlist, soldOutEvents } = entry?.board?.stock ?? {};
  const hasList = (/** @type {SaleEvent} */ it) =>
    it.waitlist?.enabled &&
    !isPast(it.saleClosesAt) &&
    (it.waitlist.open || (sale === it ? waitlist : soldOutEvents?.includes(it.id)));
  const lists = events
    .filter((it) => !it.cancelled && (isOnList(it) || hasList(it)))
    .flatMap((it) => [
      sale !== it && h("h3", {}, [it.name, startOf(it)].filter(Boolean).join(" · ")),
      listButton(it),
    ]);
  const result = sale.ballot && button(words.ballot.seeResult, () => open("ballot", sale.id));
  return lists.length
    ? card(words.waitlist.title, h("p", {}, words.waitlist.invitation), ...lists, result)
    : result && card(words.ballot.stages.drawn.heading, result);
}

/** Whether the last draw showed a list or a ballot to a fan who was still waiting in line. */
let wasWaiting = false;

/**
 * @param {Sale} sale
 * @param {Entry | undefined} entry
 * @param {() => HTMLElement | undefined} usual gives the screen that any other sale would show
 */
export function screenFor(sale, entry, usual) {
  // A turn is short, so it does not pass unseen behind another night's list.
  if (wasWaiting && entry?.data?.accessToken) open("sale");
  const { view, about } = opened();
  wasWaiting = Boolean(entry?.data?.pollAfterSeconds) && (view === "waitlist" || view === "ballot");
  if (view === "confirm") return confirmation(sale, opened());
  if (!entry) watchLine(sale.path, SLOW_MS, sale.events ? "" : "?terms=false");
  const events = sale.events ?? [/** @type {SaleEvent} */ (sale)];
  const back = button(words.request.back, () => open("sale"));

  if (sale.ballot || view === "ballot") {
    const reading = watchBallot(sale);
    const isOver = reading.ballot === null || ["drawn", "cancelled"].includes(reading.stage ?? "");
    if (!isOver) return ballotScreen(reading, priceCard(sale, events));
    if (reading.stage === "drawn" && (view === "ballot" || (!view && reading.entry !== null)))
      return ballotScreen(reading, back);
  }

  const linked = about ?? new URLSearchParams(location.search).get("event");
  const event =
    events.find(({ id }) => id === linked && view !== "sale") ?? (!sale.events && events[0]);
  const isBusy = entry?.data?.accessToken || (event && mayBeOwn(event));
  const mayTakeOver =
    event &&
    event.waitlist?.enabled &&
    !isBusy &&
    isPast(sale.saleOpensAt) &&
    !isPast(event.saleClosesAt);
  if (event && (view === "waitlist" || mayTakeOver)) {
    const isGone = isSoldOut(sale, event, entry);
    if (isGone === undefined) return;
    const context = { sale, entry, isSoldOut: isGone };
    if (view === "waitlist" || isGone)
      return waitlistScreen(
        event,
        context,
        (!isGone || sale.events || isBusy) && back,
        sale.ballot && waysIn(sale, [], entry),
      );
  }
  const shown = usual();
  const ways = waysIn(sale, events, entry);
  if (ways && !shown?.querySelector("[data-list]")) shown?.append(ways);
  return shown;
}
