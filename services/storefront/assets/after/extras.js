// What a paid order offers beyond its tickets. Each part is a module of this folder, and shows
// nothing where it does not apply. The order's `may` says what is allowed, so no part has a rule.
import { exchange } from "./exchange.js";
import { names } from "./names.js";
import { news } from "./news.js";
import { refundAfterPostponement, refundByChoice } from "./refund.js";
import { transfer } from "./transfer.js";

/** @typedef {(event: SaleEvent, order: Order) => Child[]} Extra */

/** What the fan must read before the tickets. @type {Extra[]} */
const ABOVE_TICKETS = [refundAfterPostponement, news];

/** What the fan can do with the order. @type {Extra[]} */
const BELOW_TICKETS = [exchange, transfer, names, refundByChoice];

/** @type {Extra} */
export const aboveTickets = (event, order) => ABOVE_TICKETS.flatMap((it) => it(event, order));

/** @type {Extra} */
export const belowTickets = (event, order) => BELOW_TICKETS.flatMap((it) => it(event, order));
