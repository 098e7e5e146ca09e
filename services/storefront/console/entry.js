// How many are in, and the scans that someone should look into.
import { field, h, notice, patch, stack } from "../assets/core/dom.js";
import { count, dateTime, local } from "../assets/core/format.js";
import { may, withKey } from "./session.js";
import { keepFresh, pane, panes, table, tile } from "./widgets.js";
import { entryOf, say, staffName, t } from "./words.js";

/** @typedef {(at: string) => string} Clock */

/**
 * @param {any} scan
 * @param {Clock} clock
 */
function whenAndWhere({ at, gate, staff }, clock) {
  return [clock(at), gate, staff && staffName(staff)].filter(Boolean).join(" · ");
}

/**
 * What was wrong with a scan, in sentences.
 * @param {any} reported
 * @param {Clock} clock
 * @returns {(string | false)[]}
 */
function explain({ scan, ticket, otherScans, voidedAt, placeResold }, clock) {
  const words = t.entry;
  const isVoid = scan.result === "void";
  const timing = scan.at < ticket?.slotStartsAt ? "early" : "late";
  const cause = isVoid ? ticket.voidedAs : scan.result === "outsideWindow" ? timing : scan.result;
  const time = isVoid ? voidedAt : ticket?.slotStartsAt;
  return [
    say(entryOf(words.causes, cause), { time: time ? clock(time) : "" }),
    isVoid && scan.at < voidedAt && words.cameBefore,
    isVoid && placeResold && words.resold,
    ...otherScans.map((/** @type {any} */ other) =>
      say(words.alsoIn, { scan: whenAndWhere(other, clock) }),
    ),
  ];
}

/**
 * @param {any} reported
 * @param {Clock} clock
 */
function scanItem(reported, clock) {
  const { scan, ticket, orderId } = reported;
  const name = ticket?.reference ?? t.entry.unknownCode;
  const title = orderId && may("support") ? h("a", { href: `#orders/${orderId}` }, name) : name;
  const place = ticket?.seat ?? ticket?.section;
  return h(
    "li",
    { "data-key": `${scan.ticketId}/${scan.scanId}` },
    h("p", {}, h("strong", {}, title, place && ` · ${place}`)),
    ...explain(reported, clock).map((text) => text && h("p", {}, text)),
    h("p", { class: "soft" }, `${entryOf(t.entry.ways, scan.way)} · ${whenAndWhere(scan, clock)}`),
  );
}

/**
 * @param {string} title
 * @param {string} hint
 * @param {any[]} listed
 * @param {number} total
 * @param {Clock} clock
 */
function scanPane(title, hint, listed, total, clock) {
  return pane(
    title,
    h("p", { class: "soft" }, hint),
    h("ul", { class: "scans" }, ...listed.map((each) => scanItem(each, clock))),
    total > listed.length &&
      notice("", say(t.entry.latest, { shown: count(listed.length), total: count(total) })),
  );
}

/**
 * @param {string} title
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {string} whenEmpty
 */
function tablePane(title, headings, rows, whenEmpty) {
  const { element, setRows } = table(title, headings);
  setRows(rows);
  return pane(title, rows.length ? element : h("p", { class: "soft" }, whenEmpty));
}

/**
 * @param {any} report
 * @param {Clock} clock
 */
function draw(report, clock) {
  const words = t.entry;
  const { admitted, tickets, offline, flagged, conflictCount } = report;
  const gates = report.gates.map((/** @type {any} */ it) => [
    it.gate ?? words.noGate,
    count(it.admitted),
    clock(it.lastAt),
  ]);
  const slots = report.slots.map((/** @type {any} */ it) => [
    local(it.slot, { timeStyle: "short" }),
    count(it.admitted),
    count(it.tickets),
  ]);
  return [
    h(
      "div",
      { class: "tiles entry-tiles" },
      tile(words.in, admitted, say(words.ofTickets, { count: tickets })),
      tile(words.offline, offline, words.offlineHint),
      tile(words.flagged, flagged, words.flaggedCaption),
      tile(words.conflicts, conflictCount, conflictCount ? words.listedBelow : words.noConflicts),
    ),
    panes(
      tablePane(words.byGate, [words.gate, words.in, words.lastScan], gates, words.nobodyYet),
      report.date &&
        tablePane(words.bySlot, [words.slot, words.in, words.tickets], slots, words.noSlots),
    ),
    conflictCount > 0 &&
      scanPane(words.toLookInto, words.conflictsHint, report.conflicts, conflictCount, clock),
    flagged > 0 &&
      scanPane(words.newerThanList, words.flaggedHint, report.flaggedScans, flagged, clock),
  ];
}

/**
 * @param {import("./owners.js").Owner} event
 * @param {AbortSignal} signal
 */
export async function entry(event, signal) {
  /** @type {Clock} */
  const clock = (at) => dateTime(at, event.timeZone, { month: "short", day: "numeric" });
  const day = h("input", { type: "date", max: "9999-12-31" });
  const dayField = h("div", { hidden: true }, field(t.entry.day, day));
  const figures = stack();
  let chosen = ""; // until a day is chosen, the view moves on at midnight
  const { warning, refresh, ready } = keepFresh(
    signal,
    () => withKey(`${event.path}/entry?date=${chosen}`),
    (report) => {
      dayField.hidden = !report.date;
      if (!chosen && document.activeElement !== day) day.value = report.date ?? "";
      patch(figures, ...draw(report, clock));
    },
  );
  day.addEventListener("change", () => {
    chosen = day.validity.valid ? day.value : "";
    refresh();
  });
  await ready;
  const heading = h(
    "div",
    { class: "row entry-heading" },
    h("h2", { class: "headline" }, t.shell.views.entry),
    dayField,
  );
  return [heading, warning, figures];
}
