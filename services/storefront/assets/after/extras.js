// What a paid order offers beyond its tickets. Each part is a module of this folder, and shows
// nothing where it does not apply. The order's `may` says what is allowed, so no part has a rule.
import { h } from "../core/dom.js";
import { card } from "../core/page.js";
import { words } from "../core/words.js";
import { exchange } from "./exchange.js";
import { names } from "./names.js";
import { refund } from "./refund.js";
import { returns } from "./returns.js";
import { transfer } from "./transfer.js";

/**
 * A part is one folded line. Outside the fold it shows only what has happened, or needs the fan.
 * @typedef {(event: SaleEvent, order: Order) => Child[]} Extra
 */

/** @type {Extra} */
export function extras(event, order) {
  const parts = Object.entries({ exchange, transfer, names, refund, returns }).flatMap(
    ([key, part]) => {
      const children = part(event, order);
      return children.length
        ? [h("div", { class: "stack part", "data-key": key }, ...children)]
        : [];
    },
  );
  const element = card(words.mine.change, ...parts);
  element.dataset.key = "extras";
  return parts.length ? [element] : [];
}
