// The ways from a sell-out to the waiting list. Which view a tab has been sent to is in its history.
import { button } from "../core/dom.js";
import { progressOf, session } from "../core/fan.js";
import { redraw } from "../core/state.js";
import { words } from "../core/words.js";

/**
 * @typedef {object} Opened
 * @property {"waitlist" | "ballot" | "confirm" | "sale"} [view]
 * @property {string} [about] the id of the event or the tour
 * @property {string} [link] the key or token of the mail's link that the tab came by
 */

/** @returns {Opened} nothing once the device has changed hands */
export function opened() {
  return history.state?.openedBy === session() ? history.state : {};
}

/**
 * @param {Opened["view"]} view
 * @param {string} [about]
 * @param {string} [link]
 */
export function open(view, about, link) {
  history.replaceState({ view, about, link, openedBy: session() }, "");
  redraw();
}

/** Whether this browser knows of a request of the fan's that has not ended. @param {Sale} event */
export function isOnList({ id }) {
  return Boolean(progressOf(id).waitlist?.isLive);
}

/**
 * A button that leads to the event's list, if it has one.
 * @param {SaleEvent} event
 * @param {string} [label]
 */
export function listButton(event, label = words.waitlist.join) {
  const text = isOnList(event) ? words.waitlist.seePlace : label;
  return (
    (event.waitlist?.enabled || isOnList(event)) &&
    button(text, () => open("waitlist", event.id), { "data-list": true })
  );
}
