// The values of an entry in the action log, in the reader's words. The log has the API's names,
// minor units and nested settings. Here each value becomes a row with a label.
import { tierName } from "../assets/choosing/tiers.js";
import { count, dateTime, local, money } from "../assets/core/format.js";
import { inLanguage } from "../assets/core/in-language.js";
import { entryOf, say, t } from "./words.js";

/**
 * @typedef {object} Action an entry of GET /admin/actions
 * @property {string} id
 * @property {string} at
 * @property {{id: string, name: string, role: import("./session.js").Role}} staff
 * @property {string} action
 * @property {string | null} reason
 * @property {{kind: import("./owners.js").Kind, id: string, name: string | null} | null} line
 * @property {string} timeZone
 * @property {string | null} currency
 * @property {string | null} orderId
 * @property {string | null} orderReference
 * @property {any} about
 * @property {any} before
 * @property {any} after
 * @property {boolean} erased
 * @property {Tier[]} [tiers] its event's, which the page adds
 * @property {Record<string, string>} [names] of events, tours and sites by id, which it adds too
 */
/**
 * @typedef {object} Value
 * @property {string} label
 * @property {string | null} text null if it is not set
 * @property {boolean} [isItem] it stands for an item of a list, such as a ticket type
 * @property {string} [members] it is the order of a list that has these
 */
/** @typedef {{label: string, before?: string, after: string}} Change */

const MONEY = ["price", "total", "amount", "amountOff", "feeKept", "withheld", "perTicket"];
const UNSHOWN = ["picture", "memberId", "createdAt"];
const HIDDEN = "(hidden)";
const MOST_LISTED = 12;

/** @param {any} value The log shortens a long list to its count, its first items and its last. */
const isList = (value) => Array.isArray(value) || Array.isArray(value?.first);

/** @param {string} slot */
const slotText = (slot) => local(slot, { dateStyle: "medium", timeStyle: "short" });

/**
 * @param {string} name
 * @param {any} list
 * @param {Record<string, string>} names
 */
function listText(name, list, names) {
  const [items, size] = [list.first ?? list, list.count ?? list.length];
  if (name === "slots" && size > 3) {
    const [first, last] = [items[0], list.last ?? items.at(-1)].map(slotText);
    return say(t.history.slotRange, { count: size, first, last });
  }
  const named = (/** @type {string} */ id) => (name === "events" && entryOf(names, id)) || id;
  const listed = items.slice(0, MOST_LISTED).map(name === "slots" ? slotText : named);
  const rest = size > MOST_LISTED ? ` ${say(t.shell.more, { count: size - MOST_LISTED })}` : "";
  return listed.join(name === "slots" ? "; " : ", ") + rest || null;
}

/**
 * @param {string} name
 * @param {any} value
 * @param {Action} entry
 * @returns {string | null}
 */
function valueText(name, value, { currency, timeZone, tiers = [], names = {} }) {
  if (value === null || value === "") return null;
  if (isList(value)) return listText(name, value, names);
  if (value === HIDDEN) return t.history.hidden;
  if (typeof value === "boolean") return value ? t.history.yes : t.history.no;
  if (name.startsWith("percent")) return String(value); // count() would round it
  if (typeof value === "number")
    return currency && MONEY.includes(name) ? money(value, currency) : count(value);
  if (/(At|[Uu]ntil)$/.test(name)) return dateTime(value, timeZone);
  if (name === "tier" || name === "needs") return tierName(tiers, value);
  if (name === "slot") return slotText(value);
  const known = name === "role" ? t.shell.roles : (entryOf(t.history.values, name) ?? {});
  return entryOf(known, value) ?? value;
}

/**
 * What a seat file did to some places of a section.
 * @param {{was: number | null, price: number | null, places: number}} part
 * @param {Action} entry
 */
function sectionText(part, entry) {
  const { placesAdded, placesRemoved, placesRepriced } = t.history;
  const [was, price] = [part.was, part.price].map((it) => valueText("price", it, entry) ?? "");
  const words = !was ? placesAdded : price ? placesRepriced : placesRemoved;
  return say(words, { count: part.places, was, price });
}

/**
 * @param {any} values `about`, `before` or `after`
 * @param {Action} action
 * @returns {Map<string, Value>} by path
 */
function flatten(values, action) {
  const entry = { ...action, currency: values?.currency ?? action.currency };
  const flat = new Map();
  /** @type {(path: string, name: string, label: string, value: any) => void} */
  function add(path, name, label, value) {
    const items = isList(value) ? (value.first ?? value) : [];
    if (typeof items[0] === "object") addItems(path, label, items);
    else if (value instanceof Object && !isList(value)) addMembers(path, label, value);
    else flat.set(path, { label, text: valueText(name, value, entry) });
  }
  /** @type {(path: string, label: string, object: object) => void} */
  function addMembers(path, label, object) {
    for (const [name, value] of Object.entries(object)) {
      const below = path ? `${path}.${name}` : name;
      const isPrice = path === "prices"; // its names are ticket types
      const own = isPrice
        ? tierName(action.tiers ?? [], name)
        : (entryOf(t.history.fields, name) ?? name);
      const whole = entryOf(t.settings.labels, below) ?? (label ? `${label} · ${own}` : own);
      // A member's `events` are not a tour's nights, and null stands for all of them.
      if (below === "events" && action.action.startsWith("staff."))
        add(below, name, own, value ?? t.history.allEvents);
      else if (!UNSHOWN.includes(below)) add(below, isPrice ? "price" : name, whole, value);
    }
  }
  /** @type {(path: string, label: string, items: any[]) => void} */
  function addItems(path, label, items) {
    const names = items.map((it) => inLanguage(it.name ?? it.id ?? it.section ?? "") || "–");
    items.forEach(({ id, name, ...rest }, nth) => {
      const below = `${path}[${id ?? name ?? nth}]`;
      if (path === "bySection")
        return flat.set(below, { label: names[nth], text: sectionText(rest, entry) });
      flat.set(below, { label, text: names[nth], isItem: true });
      const translations = name instanceof Object ? { name } : {};
      return addMembers(below, names[nth], { ...translations, ...rest });
    });
    flat.set(path, { label, text: names.join(", "), members: String([...names].sort()) });
  }
  addMembers("", "", values ?? {});
  return flat;
}

/**
 * @param {Value | undefined} was
 * @param {Value | undefined} is
 * @returns {Change | false}
 */
function compare(was, is) {
  const { label, text, isItem, members } = /** @type {Value} */ (is ?? was);
  const [before, after] = [was?.text ?? t.history.none, is?.text ?? t.history.none];
  if (members !== undefined && was?.members !== is?.members) return false;
  if (isItem && !(was && is))
    return { label, after: say(is ? t.history.added : t.history.removed, { name: text ?? "" }) };
  if (before === t.history.hidden && after === before) return { label, after: t.history.replaced };
  return before !== after && { label, before: was && before, after };
}

/**
 * What an entry is about, and then what it changed.
 * @param {Action} entry
 * @returns {Change[]}
 */
export function changesOf(entry) {
  const [about, before, after] = [entry.about, entry.before, entry.after].map((values) =>
    flatten(values, entry),
  );
  const stated = (/** @type {Map<string, Value>} */ values) =>
    [...values.values()].flatMap(({ label, text, members }) =>
      text === null || members !== undefined ? [] : [{ label, after: text }],
    );
  // What is made or deleted has only one side, and so has a change that only adds or only removes.
  const isUpdate = (entry.before && entry.after) || /\.(update|change)$/.test(entry.action);
  if (!isUpdate) return [...stated(about), ...stated(before), ...stated(after)];
  const paths = [...new Set([...after.keys(), ...before.keys()])];
  return [...stated(about), ...paths.flatMap((it) => compare(before.get(it), after.get(it)) || [])];
}
