// What the lists of orders, an order's card and To do are made of. All are drawn again every few
// seconds with patch(), which leaves the focus, and whatever is unfolded, as it is.
import { button, h, patch, stack } from "../assets/core/dom.js";
import { dateTime } from "../assets/core/format.js";
import { withKey } from "./session.js";
import { keepFresh, reporting } from "./widgets.js";
import { t } from "./words.js";

const PAGE_SIZE = 20;

/** @typedef {Record<string, any>} Row an order, or something that carries its order's summary */
/** @typedef {(label: string, action: () => Promise<Child | void>) => HTMLElement} Act */

/**
 * @param {string} time
 * @param {Row} row UTC stands in for the zone of an unknown event
 */
export function when(time, { timeZone = "UTC" }) {
  return dateTime(time, timeZone, { year: "numeric", month: "short", day: "numeric" });
}

/** @param {...(string | false | null | undefined)} parts */
export function joined(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** @param {Row} row */
export function isErased({ customerId }) {
  return Boolean(customerId?.startsWith("erased-"));
}

/** @param {Row} row */
export function buyerOf(row) {
  const id = isErased(row) ? t.orders.erasedBuyer : !row.guest && row.customerId;
  return joined(row.name, row.email) || id || t.orders.noName;
}

/** @param {Row} row */
export function orderLink({ orderId, orderReference }) {
  return orderReference ? h("a", { href: `#orders/${orderId}` }, orderReference) : t.orders.unknown;
}

/**
 * A row of a list.
 * @param {string} key keeps a button with its row when other rows come and go
 * @param {Child} title
 * @param {Child[]} details a line each
 * @param {...Child} beside
 */
export function entry(key, title, details, ...beside) {
  const lines = details.map((it) => (typeof it === "string" && it ? h("p", {}, it) : it));
  return h(
    "li",
    { "data-key": key },
    h("div", {}, h("strong", {}, title), h("div", { class: "soft" }, ...lines)),
    beside.some(Boolean) && h("div", { class: "row" }, ...beside),
  );
}

/** @param {...Child} rows made by entry() */
export function entries(...rows) {
  return rows.some(Boolean) && h("ul", { class: "entries" }, ...rows);
}

/** Another program's own words, which are English. @param {string} text */
export function verbatim(text) {
  return h("details", {}, h("summary", {}, t.shell.details), h("p", { lang: "en" }, text));
}

/**
 * Actions that report in one place. A refusal often means that a colleague was quicker, so what
 * is on show is read again either way.
 * @param {() => unknown} refresh
 */
export function reporter(refresh) {
  const outcome = h("div", { role: "status", tabindex: -1 });
  /** @param {() => Promise<Child | void>} action */
  const run = (action) => async () => {
    await reporting(outcome, () => action().finally(refresh))();
    const isFieldMarked = document.activeElement?.ariaInvalid;
    if (outcome.firstChild && !isFieldMarked) outcome.focus(); // the button may be gone
  };
  /** @type {Act} */
  const act = (label, action) => button(label, run(action));
  return { outcome, run, act };
}

/**
 * One page of a list of the API, kept fresh.
 * @param {AbortSignal} signal
 * @param {object} list
 * @param {string} list.name of its route
 * @param {string} [list.under] the path before that
 * @param {(row: Row, act: Act) => HTMLElement} list.draw
 * @param {string} list.empty
 * @param {(act: Act) => Child[]} [list.lead] above the rows, if there are any
 * @param {Record<string, string>} [list.filters]
 * @param {string[]} [list.trail] the `after` of each page up to the one on show; it is kept up
 * @param {number} [list.everyMs]
 */
export function pagedList(signal, list) {
  const { name, under = "/admin", draw, empty, lead, filters, trail = [], everyMs } = list;
  const body = stack();
  const { outcome, act } = reporter(() => fresh.refresh());

  /** @returns {Promise<any>} */
  async function read() {
    const query = { ...filters, limit: String(PAGE_SIZE), after: trail.at(-1) ?? "" };
    const page = await withKey(`${under}/${name}?${new URLSearchParams(query)}`);
    // The last page may have been dealt with.
    return page[name].length === 0 && trail.pop() ? read() : page;
  }

  /** @param {any} page */
  function show({ [name]: rows, next }) {
    const depth = trail.length;
    /** @type {(label: string, ...change: [start: number, count: number, ...string[]]) => Child} */
    const turn = (label, ...change) =>
      button(label, async () => {
        trail.splice(...change);
        await fresh.refresh();
        body.scrollIntoView({ block: "start" });
      });
    patch(
      body,
      rows.length > 0 && lead && stack(...lead(act)),
      entries(...rows.map((/** @type {Row} */ row) => draw(row, act))) ||
        h("p", { class: "soft" }, empty),
      (depth > 0 || next) &&
        h(
          "div",
          { class: "row" },
          depth > 0 && turn(t.orders.previousPage, depth - 1, Infinity),
          next && turn(t.orders.nextPage, depth, Infinity, next),
        ),
    );
  }
  const fresh = keepFresh(signal, read, show, everyMs);
  return { element: stack(fresh.warning, outcome, body), ready: fresh.ready };
}
