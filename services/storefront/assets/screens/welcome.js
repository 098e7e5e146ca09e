// What a line for tickets says before a fan's turn: the prices, the way in, and what is left.
import { button, h, list, listRow, notice, stack } from "../core/dom.js";
import { claimedLane, jwtFor } from "../core/fan.js";
import { count, dateTime, money, priceRange } from "../core/format.js";
import { leaveLine } from "../core/line.js";
import { brand, card, message, refusalOf, screen, timer } from "../core/page.js";
import { isPast } from "../core/state.js";
import { say, words } from "../core/words.js";
import { entryForm, fact, signInPrompt } from "./wait.js";

export const REFRESH_MS = 15_000;
const MOST_PRICES_NAMED = 4;
const HOPELESS = 4; // people ahead for each ticket, of whom three in four would have to leave
const MOST_PRICES_LISTED = 8;
const MOST_NAMES_IN_A_ROW = 4;

/**
 * Sections that cost the same share a row.
 * @param {Section[]} sections
 * @param {string} currency
 */
function priceLines(sections, currency) {
  /** @type {Map<string, string[]>} */
  const namesByPrice = new Map();
  for (const { section, minPrice, maxPrice, available, held } of sections) {
    if (minPrice === null || maxPrice === null) continue;
    const price = available + held ? priceRange(minPrice, maxPrice, currency) : words.soldOut;
    namesByPrice.set(price, [...(namesByPrice.get(price) ?? []), section]);
  }
  return [...namesByPrice].map(([price, names]) => {
    const more = names.length > MOST_NAMES_IN_A_ROW ? " …" : "";
    return listRow(names.slice(0, MOST_NAMES_IN_A_ROW).join(", ") + more, price);
  });
}

/** The fees and the tax that are in each price. @param {SaleEvent} event */
function inEachPrice({ fees, tax, currency }) {
  const fee = [
    fees?.perTicket && money(fees.perTicket, currency),
    fees?.percent && `${count(fees.percent)}%`,
  ];
  return h(
    "details",
    {},
    h("summary", {}, words.inEachPrice),
    list(
      fees && listRow(words.fees, fee.filter(Boolean).join(" + ")),
      tax && listRow(tax.name, `${count(tax.percent)}%`),
    ),
  );
}

/**
 * @param {SaleEvent} event
 * @param {Availability | undefined} stock
 */
export function prices(event, stock) {
  const { priceRange: range, currency, maxPerCustomer, fees, tax } = event;
  const lines = priceLines(stock?.sections ?? [], currency);
  const overall = range && listRow(words.tickets, priceRange(range.min, range.max, currency));
  const listed = lines.length && lines.length <= MOST_PRICES_LISTED ? lines : [overall];
  return card(
    fees ? `${words.prices} (${words.includingFees})` : words.prices,
    list(...listed),
    (fees || tax) && inEachPrice(event),
    h("p", { class: "soft" }, say(words.limit, { count: maxPerCustomer })),
  );
}

/** @param {Sale} sale */
export function wayIn(sale) {
  const { enabled, lanes, inviteOnly } = sale.queue;
  if (!jwtFor(sale) && !sale.guests) return [refusalOf("enter"), signInPrompt(sale)];
  const needsCode = inviteOnly && !claimedLane(sale);
  const codeLabel = enabled && lanes.length > 0 && (needsCode ? words.code : words.codeIfAny);
  return [
    entryForm(sale, enabled ? words.join : words.chooseTickets, codeLabel),
    !jwtFor(sale) && brand.signInUrl && signInPrompt(sale),
  ];
}

/**
 * @param {Sale} sale
 * @param {string} opensAt for this fan, as far as their sign-in tells
 * @returns {[string, ...Child[]]} a heading, and what goes under it
 */
function beforeOpening({ queue, timeZone, saleOpensAt }, opensAt) {
  const clock = h(
    "p",
    { class: "figure" },
    h("strong", {}, timer(opensAt)),
    dateTime(opensAt, timeZone),
  );
  const rule =
    queue.enabled && h("p", {}, queue.order === "lottery" ? words.lotteryRule : words.fifoRule);
  if (queue.enabled && queue.lanes.some((lane) => isPast(lane.opensAt)))
    return [words.presaleOn, h("p", {}, words.presaleText), clock, rule];
  return [opensAt === saleOpensAt ? words.opensIn : words.presaleOpensIn, clock, rule];
}

/**
 * @param {Sale} sale
 * @param {Totals | undefined} stock
 * @returns {[string, ...Child[]]} likewise
 */
function afterOpening({ queue, saleOpensAt }, stock) {
  const about = queue.enabled && h("p", {}, words.aboutLine);
  if (stock && stock.available + stock.held === 0) {
    if (!stock.sold) return [words.notOnSale, h("p", {}, words.noPlaces)];
    return [words.soldOut, h("p", {}, queue.enabled ? words.soldOutForNow : words.mayComeBack)];
  }
  if (queue.enabled && queue.paused) return [words.salePaused, h("p", {}, words.joinWhilePaused)];
  if (!stock) return [words.tickets, about];
  return [isPast(saleOpensAt) ? words.onSale : words.yourPresaleOn, about];
}

/**
 * @param {Sale} sale
 * @param {Totals | undefined} stock
 * @param {HTMLElement} offer the card that says what is sold
 */
export function welcome(sale, stock, offer) {
  if (isPast(sale.saleClosesAt)) return message(words.closed, words.closedText);
  const opensAt = (sale.queue.enabled && claimedLane(sale)?.opensAt) || sale.saleOpensAt;
  const heading = isPast(opensAt) ? afterOpening(sale, stock) : beforeOpening(sale, opensAt);
  const entrance = sale.queue.enabled || isPast(opensAt) ? wayIn(sale) : [];
  return screen("welcome", card(...heading, ...entrance), offer);
}

/**
 * How the tickets that are left compare with the people ahead. It never promises one.
 * @param {Sale} sale
 * @param {Status} status
 * @param {Stock} stock
 */
function chances({ maxPerCustomer: limit }, { position: ahead }, { available, held }) {
  if (!ahead) return null;
  const left = available + held;
  if (ahead > left)
    return notice(
      "warning",
      ahead > HOPELESS * left ? words.outlook.hopeless : words.outlook.tooFew,
    );
  return h(
    "p",
    {},
    ahead * limit < available ? words.outlook.enough : say(words.outlook.tight, { limit }),
  );
}

/**
 * What is still to be had, so that a fan can judge whether it is worth the wait.
 * @param {Sale} sale
 * @param {Status} status
 * @param {Board} board
 */
function outlook(sale, status, { stock, waiting, rebuilding }) {
  if (!stock || stock.maxPrice === null) return [];
  const { currency, priceRange: range, maxPerCustomer: limit } = sale;
  const { held, prices, maxPrice, soldOutSections: gone, soldOutSectionCount } = stock;
  const isCounted = !rebuilding && !status.rebuilding;
  const named =
    prices.length > MOST_PRICES_NAMED
      ? priceRange(prices[0], maxPrice, currency)
      : prices.map((price) => money(price, currency)).join(" · ");
  const [names, more] = [gone.join(", "), soldOutSectionCount - gone.length];
  // Before a draw nobody is ahead of anybody. The board may be too old to count this fan.
  const entrants = isCounted && status.position === null && Math.max(waiting, 1);
  const lines = [
    entrants && say(words.outlook.entrants, { count: entrants, limit }),
    held && say(words.outlook.held, { count: held }),
    say(range && prices[0] > range.min ? words.outlook.dearer : words.outlook.prices, {
      prices: sale.fees ? `${named} (${words.includingFees})` : named,
    }),
    names && say(more ? words.outlook.goneAndMore : words.outlook.gone, { names, count: more }),
  ];
  return [
    h("div", { role: "status" }, isCounted && chances(sale, status, stock)),
    h("ul", { class: "outlook" }, ...lines.map((line) => (line ? h("li", {}, line) : null))),
  ];
}

/**
 * What the wait says of the tickets.
 * @param {Sale} sale
 * @param {Status} status
 * @param {Board} [board]
 */
export function supply(sale, status, board) {
  const shortage = { soldOut: words.soldOutForNow, noPlaces: words.noPlaces }[status.state];
  const left = shortage ? 0 : board?.stock?.available;
  return {
    news: shortage,
    isStalled: Boolean(shortage),
    fact: fact(words.ticketsLeft, left === undefined ? "–" : count(left)),
    outlook: stack(...(board && !shortage ? outlook(sale, status, board) : [])),
    leave: button(words.leave, () => leaveLine(sale), { class: "quiet" }),
  };
}
