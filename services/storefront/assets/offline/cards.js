// Reading and showing the copies that copies.js has stored. A copy holds its own words, so the
// offline page needs no catalogue.
import { button, h, notice } from "../core/dom.js";
import { storagePrefix } from "../core/fan.js";
import { namesFrom, recall, remember } from "../core/storage.js";
import { keep } from "../core/widgets.js";

/** @type {Map<string, HTMLImageElement>} so that no draw loads a picture again */
const images = new Map();

/**
 * Copies are stored beside the account's progress, so signing out removes them.
 * The name outlasts a copy that is removed, so it has only the end of an id, which opens nothing.
 * @param {string} id an order's id, or a friend's token
 */
export function copyName(id) {
  return `${storagePrefix()}copy:${id.slice(-12)}`;
}

/** @returns {Copy[]} */
export function copies() {
  return namesFrom(copyName(""))
    .map(recall)
    .filter((copy) => copy.tickets);
}

/**
 * Leaves a mark, or the next read would make the copy again.
 * @param {string} id
 */
export function removeCopy(id) {
  remember(copyName(id), { isUnwanted: true });
}

/** @param {Copy["tickets"][number]} ticket */
function ticketCard({ code, heading, svg, alt, lines, isUsed }) {
  const picture = new Blob([svg], { type: "image/svg+xml" });
  const image = images.get(svg) ?? h("img", { src: URL.createObjectURL(picture), alt });
  images.set(svg, image);
  return h(
    "section",
    { class: isUsed ? "card ticket used" : "card ticket" },
    h("h3", {}, heading),
    keep(`copy-${code}`, image),
    ...lines.map((line) => h("p", { class: "soft" }, line)),
  );
}

/**
 * @param {Copy} copy
 * @param {() => void} [reload] for a page that does not keep trying by itself
 */
export function copyCards({ id, name, facts, labels, tickets }, reload) {
  return [
    h(
      "section",
      { class: "card" },
      h("h2", { tabindex: -1 }, name),
      ...facts.map((fact) => h("p", {}, fact)),
      notice("warning", h("p", {}, labels.saved)),
      tickets.length === 0 && h("p", {}, labels.noCodes),
      reload && button(labels.retry, reload),
    ),
    ...tickets.map(ticketCard),
    button(labels.remove, () => confirm(labels.removeForSure) && (removeCopy(id), reload?.()), {
      class: "quiet",
    }),
  ];
}
