// Choosing. Each way of choosing is a panel, and they all end in one request for a hold.
import { bestAvailable } from "../choosing/best.js";
import { mayBeOwn, pick, REFRESH_MS, sendHold } from "../choosing/hold.js";
import { takeLinkedCode } from "../choosing/promo.js";
import { button, h, notice } from "../core/dom.js";
import { stockOf, watchEvent } from "../core/event.js";
import { progressOf } from "../core/fan.js";
import { leaveLine } from "../core/line.js";
import { card, message, screen, timer } from "../core/page.js";
import { isPast, lazily } from "../core/state.js";
import { words } from "../core/words.js";
import { listButton } from "../offers/invitation.js";
import { entryNotices } from "./wait.js";

const seating = () => import("../choosing/seats.js");
const timedEntry = () => import("../choosing/slots.js");

/** Each is named by its words, and draws nothing until it has what it needs. */
const PANELS = {
  bestAvailable,
  seatMap: (/** @type {Choice} */ choice) => lazily(seating)?.onMap(choice),
  seatList: (/** @type {Choice} */ choice) => lazily(seating)?.inList(choice),
  dates: (/** @type {Choice} */ choice) => lazily(timedEntry)?.pickSlot(choice),
};

/** @param {Choice} choice */
function panels(choice) {
  const { event, picks } = choice;
  const { seats, standing, slots } = event.sells;
  const isOffered = {
    bestAvailable: seats || standing || !slots,
    seatMap: seats,
    seatList: seats,
    dates: slots,
  };
  const names = /** @type {(keyof PANELS)[]} */ (Object.keys(PANELS)).filter((it) => isOffered[it]);
  const open = names.find((name) => name === picks.panel) ?? names[0];
  const tabs = names.map((panel) =>
    button(words[panel], () => pick(event, { panel }), { "aria-pressed": String(panel === open) }),
  );
  return [
    tabs.length > 1 && h("div", { class: "tabs" }, ...tabs),
    h(
      "div",
      { "data-key": open },
      PANELS[open](choice) ?? h("p", { class: "soft" }, words.loading),
    ),
  ];
}

/**
 * The card of a fan who may buy, with the time that they have left.
 * @param {string} key
 * @param {Sale} sale
 * @param {Turn | undefined} turn
 * @param {string | false} shortage
 * @param {...Child} children
 */
export function turnScreen(key, sale, turn, shortage, ...children) {
  const view = screen(
    key,
    card(
      turn ? words.yourTurn : words.chooseTickets,
      turn &&
        h(
          "p",
          { class: "row spread" },
          words.timeToChoose,
          h("span", { class: "timer" }, timer(turn.endsAt)),
        ),
      h(
        "div",
        { class: "stack", role: "status" },
        ...entryNotices(sale),
        shortage && notice("warning", shortage),
      ),
      ...children,
      turn && button(words.giveUpTurn, () => leaveLine(sale), { class: "quiet" }),
    ),
  );
  view.dataset.tabTitle = turn ? words.yourTurn : "";
  return view;
}

/**
 * @param {SaleEvent} event
 * @param {Turn} [turn]
 * @param {Sale} [sale] whose line gave the turn
 * @param {...Child} above the panels
 */
export function choose(event, turn, sale = event, ...above) {
  takeLinkedCode(event);
  const { picks = {}, asking } = progressOf(event.id);
  watchEvent(event.id, 5 * REFRESH_MS);
  sendHold(event);
  if (!asking && isPast(event.saleClosesAt)) return message(words.closed, words.closedText);
  const stock = stockOf(event, REFRESH_MS, true);
  const shortage =
    stock?.available === 0 &&
    !mayBeOwn(event) &&
    (stock.held ? words.allHeld : stock.sold ? words.mayComeBack : words.noPlaces);
  const choices = shortage ? [listButton(event)] : panels({ event, picks, turn });
  return turnScreen(`choose ${event.id}`, sale, turn, shortage, ...above, ...choices);
}
