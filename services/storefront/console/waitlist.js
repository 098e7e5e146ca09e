// The waiting list of an event, or those whom a tour's ballot left over: its figures, what the
// parties want, and the requests in their order. Staff can remove a request, and cannot move one.
import { field, fill, form, h, notice, patch, stack } from "../assets/core/dom.js";
import { count, local, money } from "../assets/core/format.js";
import { entry, joined, pagedList, when } from "./order-lists.js";
import { may, mayWorkOn, withKey } from "./session.js";
import { confirmFirst, keepFresh, pane, panes, select, sideBySide } from "./widgets.js";
import { table, tile } from "./widgets.js";
import { entryOf, say, t } from "./words.js";

/** @typedef {import("./owners.js").Owner} Owner */
/** @typedef {import("./order-lists.js").Row} Row */

const REMOVABLE = ["unconfirmed", "waiting", "offered"];
// Counting or searching a list of a million takes the database a noticeable time.
const COUNT_EVERY_MS = 10_000;
const SEARCH_EVERY_MS = 60_000;

/** @param {number} number */
const tickets = (number) => say(t.orders.ticketCount, { count: number });

/**
 * @param {Owner} owner
 * @param {Row} choice
 */
function choiceText({ kind }, { eventName, section, slot }) {
  const time = slot && local(slot, { dateStyle: "medium", timeStyle: "short" });
  return joined(kind === "tour" && eventName, section, time) || t.waitlist.anywhere;
}

/**
 * @param {Owner} owner
 * @param {Row} summary
 */
function status(owner, { state, offersFrom, openSlots, tourParties }) {
  const words = t.waitlist;
  const text =
    owner.kind === "tour" && state !== "ballot"
      ? words.ofTour
      : say(entryOf(words.states, state), { time: offersFrom && when(offersFrom, owner) });
  const link = (/** @type {string} */ href, /** @type {string} */ label) =>
    h("p", {}, h("a", { href }, label));
  const leftOver = say(words.tourParties, { count: tourParties });
  return notice(
    state === "open" ? "good" : "",
    h("p", {}, text),
    openSlots > 0 && h("p", {}, say(words.openSlots, { count: openSlots })),
    state === "off" && owner.kind === "event" && may("manager") && link("#settings", words.turnOn),
    owner.tour &&
      tourParties > 0 &&
      (mayWorkOn(owner.tour)
        ? link(`?tour=${owner.tour}#waitlist`, leftOver)
        : h("p", {}, leftOver)),
  );
}

/** @param {Row} summary */
function tiles({ requests, ticketsWanted, ticketsOffered, returns }) {
  const { tiles: titles, ofEnded, declined, returnsSold } = t.waitlist;
  const ended = requests.bought + requests.lapsed + requests.declined;
  return h(
    "div",
    { class: "tiles" },
    tile(titles.waiting, requests.waiting, tickets(ticketsWanted)),
    tile(titles.offered, requests.offered, tickets(ticketsOffered)),
    tile(titles.bought, requests.bought, say(ofEnded, { count: ended })),
    tile(titles.lapsed, requests.lapsed, say(declined, { count: requests.declined })),
    tile(titles.returns, returns.open, say(returnsSold, { count: returns.sold })),
  );
}

/**
 * @param {Owner} owner
 * @param {Row} request
 * @param {import("./order-lists.js").Act} act
 */
function requestRow(owner, request, act) {
  const { id, state, position, quantity, choices, maxPrice, accessible, orderId } = request;
  const words = t.waitlist;
  const who = request.email ?? t.orders.erasedBuyer;
  async function remove() {
    const answer = await confirmFirst(
      say(words.removeQuestion, { who }),
      words.remove,
      words.removeMeans,
    );
    if (!answer) return null;
    await withKey(`${owner.path}/waitlist/requests/${id}`, { method: "DELETE", ...answer });
    return words.removed;
  }
  return entry(
    id,
    position ? `${count(position)}. ${who}` : who,
    [
      joined(
        tickets(quantity),
        choices.map((/** @type {Row} */ it) => choiceText(owner, it)).join(", "),
        maxPrice !== null && say(words.upTo, { price: money(maxPrice, owner.currency) }),
        accessible && words.accessible,
      ),
      joined(entryOf(words.requestStates, state), when(request.changedAt, owner)),
      orderId && h("p", {}, h("a", { href: `#orders/${orderId}` }, request.orderReference)),
    ],
    may("manager") && REMOVABLE.includes(state) && act(words.remove, remove),
  );
}

/**
 * @param {Owner} owner
 * @param {AbortSignal} signal
 * @param {() => unknown} onChange
 */
async function requestsPane(owner, signal, onChange) {
  const words = t.waitlist;
  const text = h("input", { type: "search", maxlength: 160 });
  const state = select(Object.entries(words.requestStates));
  const results = stack();
  let current = new AbortController();

  async function show() {
    current.abort();
    const own = (current = new AbortController()).signal;
    const q = text.value.trim();
    state.disabled = Boolean(q); // whoever looks for a fan does not know their state
    const list = pagedList(AbortSignal.any([signal, own]), {
      under: `${owner.path}/waitlist`,
      name: "requests",
      draw: (request, act) =>
        requestRow(owner, request, (label, action) => act(label, () => action().finally(onChange))),
      empty: q ? words.noMatch : words.none,
      filters: q ? { q } : { state: state.value },
      everyMs: q ? SEARCH_EVERY_MS : COUNT_EVERY_MS,
    });
    await list.ready;
    if (!own.aborted) fill(results, list.element);
  }
  state.value = "waiting";
  state.onchange = show;
  await show();
  const fields = sideBySide(field(words.searchFor, text), field(words.show, state));
  return pane(
    words.requests,
    h("p", { class: "soft" }, words.inOrder),
    form(t.orders.find, show, fields),
    results,
  );
}

/**
 * @param {Owner} owner
 * @param {AbortSignal} signal
 */
export async function waitlist(owner, signal) {
  const words = t.waitlist;
  const top = stack();
  const demand = table(words.demand, [words.firstChoice, words.parties, words.tickets]);
  const note = h("p", { class: "soft" });

  /** @param {Row} summary */
  function show(summary) {
    patch(top, status(owner, summary), tiles(summary));
    let counted = 0;
    demand.setRows(
      summary.demand.map((/** @type {Row} */ it) => {
        counted += it.parties;
        return [choiceText(owner, it), count(it.parties), count(it.tickets)];
      }),
    );
    const isPart = counted < summary.requests.waiting;
    fill(note, counted ? isPart && say(words.ofTheFirst, { count: counted }) : words.nobodyWaits);
  }
  const fresh = keepFresh(signal, () => withKey(`${owner.path}/waitlist`), show, COUNT_EVERY_MS);
  const requests = may("support") && (await requestsPane(owner, signal, fresh.refresh));
  await fresh.ready;
  return [
    h("h2", {}, t.shell.views.waitlist),
    fresh.warning,
    top,
    panes(requests, pane(words.demand, demand.element, note)),
  ];
}
