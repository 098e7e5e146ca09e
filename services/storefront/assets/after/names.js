// Names on tickets, and the two other things that a seller sets against touts: the notice on resale,
// and codes that come late.
import { placeName } from "../choosing/place-name.js";
import { now } from "../core/api.js";
import { field, form, h, notice } from "../core/dom.js";
import { dateTime } from "../core/format.js";
import { inLanguage } from "../core/in-language.js";
import { changeOrder } from "../core/order.js";
import { announce, attempt, refusalOf } from "../core/page.js";
import { explain, say, words } from "../core/words.js";

const MOST_CHARACTERS = 66; // of three bytes each, which fit the API's 200

/** @typedef {{items: Partial<Item>[], names?: (string | null)[]}} Named */

/**
 * A field for each of the items that may be named. What is typed outlasts a redraw.
 * @param {Named} named
 * @param {number[]} open
 */
export function nameFields({ items, names = [] }, open) {
  const fields = open.map((nth) =>
    field(
      say(words.names.label, { number: nth + 1, place: placeName(items[nth]) }),
      h("input", {
        name: `name-${nth}`,
        value: names[nth],
        required: true,
        maxlength: MOST_CHARACTERS,
        autocomplete: nth ? "off" : "name",
      }),
    ),
  );
  const key = JSON.stringify([open, names]);
  return h("div", { class: "stack", "data-keeps": true, "data-key": key }, ...fields);
}

/**
 * @param {FormData} fields
 * @param {Named} named
 */
export function namesFrom(fields, { items }) {
  return items.map((_, nth) => fields.get(`name-${nth}`)?.toString().trim() ?? null);
}

/** @type {(event: SaleEvent, id: string, names: (string | null)[]) => Promise<void>} */
const setNames = (event, id, names) =>
  changeOrder(event, id, "/names", { method: "PUT", json: { names } });

/** @param {Problem} problem */
const explainNames = (problem) => (problem.status === 422 ? words.names.bad : explain(problem));

/** @param {SaleEvent} event */
const resaleNotice = ({ resaleNotice }) => resaleNotice && inLanguage(resaleNotice);

/**
 * What the buyer must know before they pay.
 * @param {SaleEvent} event
 * @returns {Child[]}
 */
export function conditionsOfSale(event) {
  const { codesAt, codesHoursBefore: count, timeZone } = event;
  const ban = resaleNotice(event);
  const codes =
    codesAt && Date.parse(codesAt) > now()
      ? say(words.names.codesAt, { time: dateTime(codesAt, timeZone) })
      : count && say(words.names.codesBefore, { count });
  return [ban && notice("", ban), codes ? h("p", { class: "soft" }, codes) : null];
}

/**
 * The way to pay where the event asks for names, which are stored first.
 * @param {SaleEvent} event
 * @param {Order} order
 * @param {string} label
 * @param {() => Promise<unknown>} pay
 */
export function nameAndPay(event, order, label, pay) {
  /** @param {FormData} fields */
  function submit(fields) {
    const steps = () => setNames(event, order.orderId, namesFrom(fields, order)).then(pay);
    return attempt("primary", steps, words.retryingPayment);
  }
  return form(
    label,
    submit,
    h("h3", {}, words.names.heading),
    h("p", { class: "soft" }, words.names.why),
    nameFields(order, [...order.items.keys()]),
    ...conditionsOfSale(event),
    refusalOf("primary", explainNames),
  );
}

/**
 * What a ticket says under its code.
 * @param {SaleEvent} event
 * @param {string | null | undefined} name
 * @returns {Child[]}
 */
export function ticketPrint(event, name) {
  const ban = resaleNotice(event);
  return [name && h("p", { class: "name" }, name), ban && h("p", { class: "soft ban" }, ban)];
}

/**
 * @param {SaleEvent} event
 * @param {string} codesAt
 */
export function codesLater({ timeZone }, codesAt) {
  return say(words.names.codesAt, { time: dateTime(codesAt, timeZone) });
}

/**
 * Where a holder changes names. It is folded unless one is missing.
 * @param {SaleEvent} event
 * @param {Named} named
 * @param {{until: string | null, items: number[]} | undefined} terms
 * @param {(names: (string | null)[]) => Promise<unknown>} save
 * @returns {Child[]}
 */
export function nameChange({ timeZone }, named, terms, save) {
  if (!terms) return [];
  const isMissing = terms.items.some((nth) => !named.names?.[nth]);
  /** @param {FormData} fields */
  const submit = (fields) =>
    attempt("names", () => save(namesFrom(fields, named)).then(() => announce(words.names.saved)));
  const until = terms.until && say(words.names.until, { time: dateTime(terms.until, timeZone) });
  const change = form(
    words.names.save,
    submit,
    isMissing && notice("warning", words.names.missing),
    until && h("p", {}, until),
    nameFields(named, terms.items),
    h("p", { class: "soft" }, words.names.downloadAgain),
    refusalOf("names", explainNames),
  );
  const key = JSON.stringify(named.names); // so that it closes once a name has changed
  const fold = { "data-key": key, open: isMissing };
  return [h("details", fold, h("summary", {}, words.names.change), change)];
}

/** @type {import("./extras.js").Extra} */
export function names(event, order) {
  const terms = /** @type {any} */ (order.may)?.names;
  return nameChange(event, order, terms, (given) => setNames(event, order.orderId, given));
}
