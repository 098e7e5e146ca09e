// Which settings an event, a tour and a site have, in which groups, and how each is edited. A
// setting's label, hint and fault are in the catalogue under its path.
import { button, check, field, fill, h } from "../assets/core/dom.js";
import { inLanguage } from "../assets/core/in-language.js";
import { language } from "../assets/core/words.js";
import { codesIn } from "./code-source.js";
import {
  amount,
  choice,
  editor,
  flag,
  listOf,
  menu,
  number,
  percent,
  showChosen,
  suggestId,
  text,
  ticks,
  time,
  translated,
} from "./settings-controls.js";
import { say, t } from "./words.js";

/** @typedef {import("./settings-controls.js").Control} Control */
/** @typedef {import("./settings-controls.js").Context} Context */
/** @typedef {import("./settings-controls.js").Editor} Editor */

const MOST_TIER_ID_BYTES = 64;

const required = { required: true };
const seconds = (max = 604_800) => number({ max, ...required });
const paragraphs = translated(() => h("textarea", { rows: 4 }));
const grid = (/** @type {Child[]} */ ...parts) => h("div", { class: "settings" }, ...parts);

/** The usual ban, with what Japanese law wants a ticket to say. Fans read it in their own language. */
const READY_NOTICE = {
  en: "Reselling this ticket without the organiser’s consent is prohibited. The buyer’s name and contact details were confirmed at the sale.",
  ja: "主催者の同意のない有償譲渡は禁止されています。このチケットは、購入者の氏名および連絡先を確認したうえで販売されたものです。",
  ko: "주최자의 동의 없는 유상 양도는 금지됩니다. 이 티켓은 구매자의 이름과 연락처를 확인한 후 판매되었습니다.",
};

/** @type {Control} */
function resaleNotice(stored, context, label) {
  let parts = paragraphs(stored, context, label);
  const texts = h("div", {}, parts.element);
  function useReady() {
    const name = parts.input.getAttribute("name") ?? "";
    parts = paragraphs(READY_NOTICE, context, label);
    parts.input.setAttribute("name", name);
    fill(texts, parts.element).dispatchEvent(new Event("input", { bubbles: true }));
  }
  const element = h("div", {}, texts, button(t.settings.readyNotice, useReady, { class: "quiet" }));
  return { element, input: parts.input, read: (name) => parts.read(name) };
}

function currencies() {
  const names = new Intl.DisplayNames(language, { type: "currency" });
  const all = Intl.supportedValuesOf("currency").map((code) => [
    code,
    `${code} – ${names.of(code)}`,
  ]);
  return [["", t.settings.choose], ...all];
}

const zones = () =>
  [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => [zone]);

/**
 * A new sale must be told, and has "" until then. Either default would be wrong for many: one lets
 * nobody buy, and the other lets a customer pass the limit as a second guest.
 * @type {Control}
 */
function whoBuys(stored) {
  const unanswered = stored === "" ? [["", t.settings.choose]] : [];
  const shown = stored === "" ? "" : stored ? "yes" : "no";
  const input = menu([...unanswered, ...Object.entries(t.settings.guests)], shown);
  input.required = true;
  return { input, read: () => (input.value === shown ? stored : input.value === "yes") };
}

/**
 * The editors of a list item's members.
 * @param {string} list
 * @param {Record<string, Control>} controls
 * @param {any} item
 * @param {Context} context
 */
function membersOf(list, controls, item, context) {
  const names = Object.keys(controls);
  const editors = Object.fromEntries(
    names.map((name) => [name, editor(`${list}.${name}`, controls[name], item?.[name], context)]),
  );
  return {
    editors,
    /** @type {(path: string, omitted?: string[]) => Record<string, any>} */
    read: (path, omitted = []) =>
      Object.fromEntries(
        names
          .filter((name) => !omitted.includes(name))
          .map((name) => [name, editors[name].read(`${path}.${name}`)]),
      ),
  };
}

/** @type {Control} Its options are the other types as the form has them now. */
function neededTier(stored) {
  const input = menu([["", t.settings.noTier]], stored);
  function offer() {
    const rows = [...(input.form?.querySelectorAll(".tier") ?? [])].filter(
      (row) => !row.contains(input),
    );
    const others = rows.map((row) => {
      const id = /** @type {HTMLInputElement} */ (row.querySelector("[data-id]")).value;
      return [id, row.querySelector("input")?.value || id];
    });
    const chosen = input.value;
    fill(input, ...menu([["", t.settings.noTier], ...others.filter(([id]) => id)], chosen).options);
    input.value = chosen;
  }
  input.addEventListener("offer", offer);
  input.dataset.offers = "";
  return { input, read: () => input.value || null };
}

/** @param {string} name */
function tierIdOf(name) {
  const id = name.toLowerCase().replace(/\s+/g, "-");
  return id.slice(0, new TextEncoder().encodeInto(id, new Uint8Array(MOST_TIER_ID_BYTES)).read);
}

/** @type {(tier: any, context: Context) => Editor} A stored one keeps its id, which orders name. */
function tierRow(tier, context) {
  const prices = { price: amount(true), percentOff: percent(true), amountOff: amount(true) };
  const rules = {
    id: text({ ...required, readonly: Boolean(tier), "data-id": true }),
    needs: neededTier,
    maxEach: number({ max: 1000 }),
    accessible: flag(),
    hidden: flag(),
    staffOnly: flag(),
    sections: ticks(
      ({ sections = [] }) => sections.map((name) => [name]),
      () => t.settings.noSections,
    ),
  };
  const name = translated(() => h("input", { required: !tier, placeholder: tier?.id }));
  const { editors, read } = membersOf("tiers", { name, ...prices, ...rules }, tier, context);
  const elements = (/** @type {object} */ of) =>
    Object.keys(of).map((each) => editors[each].element);
  const ways = Object.keys(prices);
  const way = menu(
    Object.entries(t.settings.pricing),
    ways.find((each) => tier?.[each] != null),
  );
  showChosen(way, Object.fromEntries(ways.map((each) => [each, editors[each]])));
  if (!tier) suggestId(editors.name.element, editors.id.element, tierIdOf);
  const hasRules = Object.keys(rules).some((each) => each !== "id" && tier?.[each]);
  const summary = h("summary", {}, t.settings.tierRules);
  const more = h("details", { class: "wide", open: hasRules }, summary, grid(...elements(rules)));
  const element = grid(
    editors.name.element,
    field(t.settings.tierCosts, way),
    ...elements(prices),
    more,
  );
  element.classList.add("tier");
  return {
    element,
    read: (path) =>
      read(
        path,
        ways.filter((each) => each !== way.value),
      ),
  };
}

/** @param {{id: string, name?: any}} tier */
export const tierName = ({ id, name }) => inLanguage(name ?? id);

/** @type {Control} */
function newCodes() {
  const input = h("textarea", { rows: 1, autocomplete: "off", spellcheck: "false" });
  return { input, read: () => codesIn(input.value) };
}

/** @type {(lane: any, context: Context) => Editor} A stored one keeps its name, which its codes have. */
function laneRow(lane, context) {
  const controls = {
    name: text({ ...required, readonly: Boolean(lane) }),
    opensAt: time,
    codes: newCodes,
  };
  const { editors, read } = membersOf("queue.lanes", controls, lane, context);
  const count = lane?.codeHashes.length;
  const drop = h("input", { type: "checkbox" });
  const dropping =
    count > 0 && h("div", { class: "wide" }, check(drop, say(t.settings.dropCodes, { count })));
  return {
    element: grid(...Object.values(editors).map(({ element }) => element), dropping),
    read: (path) => ({ ...read(path), codeHashes: drop.checked || !lane ? [] : lane.codeHashes }),
  };
}

/** @type {(origin: any, context: Context) => Editor} */
function originRow(origin, context) {
  const url = text({ type: "url", placeholder: "https://shop.example", ...required });
  return editor("origins.item", url, origin, context);
}

/** @type {(pattern: any, context: Context) => Editor} */
function exemptRow(pattern, context) {
  const rule = menu(
    [
      ["", t.settings.pathBegins],
      ["*", t.settings.pathEnds],
    ],
    pattern?.match(/^\*/)?.[0],
  );
  const rest = editor("exempt.item", text(required), pattern?.replace(/^\*/, ""), context);
  return {
    element: grid(field(t.settings.path, rule), rest.element),
    read: (path) => rule.value + (rest.read(path) ?? ""),
  };
}

// Who has a setting. A night is an event that sells through its tour's line.
const EVENTS = ["event", "night"];
const SALES = ["event", "tour"];
const LINES = ["event", "tour", "site"];
const ALL = [...LINES, "night"];

/** @type {Record<string, Record<string, [Control, string[]]>>} by group, and then by path */
export const SETTINGS = {
  basics: {
    name: [text(required), ALL],
    timeZone: [choice(zones), EVENTS],
    "venue.name": [text(), EVENTS],
    "venue.address": [text(), EVENTS],
    startsAt: [time, EVENTS],
    endsAt: [time, EVENTS],
    doorsAt: [time, EVENTS],
    events: [
      ticks(
        ({ nights = [] }) => nights,
        () => t.settings.noNights,
        true,
      ),
      ["tour"],
    ],
    origins: [listOf("origins", originRow), ["site"]],
    sessionSeconds: [seconds(86_400), ["site"]],
    exempt: [listOf("exempt", exemptRow), ["site"]],
  },
  page: {
    description: [paragraphs, EVENTS],
    terms: [paragraphs, EVENTS],
    "seller.name": [text(), EVENTS],
    "seller.address": [text(), EVENTS],
    "seller.taxNumber": [text(), EVENTS],
  },
  sale: {
    saleOpensAt: [time, LINES],
    saleClosesAt: [time, [...SALES, "night"]],
    maxPerCustomer: [number(required), SALES],
    holdSeconds: [seconds(), EVENTS],
    guests: [whoBuys, SALES],
  },
  after: {
    "transfers.enabled": [flag(true), EVENTS],
    "transfers.until": [time, EVENTS],
    "exchanges.enabled": [flag(true), EVENTS],
    "exchanges.refunds": [flag(), EVENTS],
    "exchanges.untilHoursBefore": [number({ min: 0, max: 8760 }), EVENTS],
    "waitlist.enabled": [flag(), EVENTS],
    "waitlist.offerSeconds": [number({ max: 604_800 }), EVENTS],
    "waitlist.returns": [flag(), EVENTS],
    "names.required": [flag(), EVENTS],
    "names.until": [time, EVENTS],
    resaleNotice: [resaleNotice, EVENTS],
    codesAt: [time, EVENTS],
    codesHoursBefore: [number({ max: 8760 }), EVENTS],
  },
  prices: {
    currency: [choice(currencies), ["event"]],
    tiers: [listOf("tiers", tierRow, true), EVENTS],
    "fees.perTicket": [amount(), EVENTS],
    "fees.percent": [percent(), EVENTS],
    "tax.name": [text(), EVENTS],
    "tax.percent": [percent(), EVENTS],
    "tax.included": [flag(true), EVENTS],
  },
  line: {
    "queue.enabled": [flag(true), SALES],
    "queue.order": [choice(() => Object.entries(t.settings.orders)), LINES],
    "queue.maxActive": [number(required), LINES],
    "queue.admitPerSecond": [number(required), LINES],
    "queue.turnSeconds": [seconds(), SALES],
    "queue.message": [text(), LINES],
    "queue.paused": [flag(), LINES],
  },
  presale: {
    "queue.lanes": [listOf("lanes", laneRow, true), LINES],
    "queue.inviteOnly": [flag(), LINES],
  },
  advanced: {
    entryGraceMinutes: [number({ min: 0, max: 1440 }), EVENTS],
    "queue.claimSeconds": [number({ max: 604_800 }), LINES],
    "queue.graceSeconds": [number({ max: 604_800 }), LINES],
    "queue.pollsPerSecond": [number(), LINES],
    "queue.requireJwt": [flag(), SALES],
  },
};
