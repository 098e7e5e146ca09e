// The form that is made from the table of settings, and what it says when the server refuses one.
import { asProblem } from "../assets/core/api.js";
import { h, notice } from "../assets/core/dom.js";
import { same } from "./merge.js";
import { menuText } from "./session.js";
import { editor, labelOf } from "./settings-controls.js";
import { SETTINGS } from "./settings-table.js";
import { Refusal } from "./widgets.js";
import { entryOf, say, t } from "./words.js";

/** @typedef {import("./settings-controls.js").Context} Context */

/** @type {Record<string, string>} the setting that each warning is about */
const WARNED = {
  is_over: "saleClosesAt",
  new_currency: "currency",
  nobody_told: "startsAt",
  opens_with_tour: "saleOpensAt",
  lower_limit: "maxPerCustomer",
  nights_left: "events",
};

/**
 * The fields for a document of settings. `read` gives the document as edited, with whatever has no
 * field here unchanged.
 * @param {Record<string, any>} stored
 * @param {Context} context
 * @param {(path: string, owners: string[]) => unknown} isWanted
 */
export function settingsFields(stored, context, isWanted) {
  /** @type {Map<string, import("./settings-controls.js").Editor>} */
  const editors = new Map();
  const groups = Object.entries(SETTINGS).map(([name, settings]) => {
    const wanted = Object.entries(settings).filter(([path, [, owners]]) => isWanted(path, owners));
    const elements = wanted.map(([path, [control]]) => {
      const value = path.split(".").reduce((object, member) => object?.[member], stored);
      editors.set(path, editor(path, control, value, context));
      return editors.get(path)?.element;
    });
    if (elements.length === 0) return null;
    const { title, holds } = entryOf(t.settings.groups, name);
    const summary = h(
      "summary",
      {},
      h("h2", {}, title),
      " ",
      h("span", { class: "soft" }, entryOf(holds, context.kind) ?? holds.event),
    );
    return h(
      "details",
      { class: "settings-group" },
      summary,
      h("div", { class: "settings" }, ...elements),
    );
  });
  const element = h("div", {}, ...groups);
  element.querySelector("details")?.setAttribute("open", "");

  /** @param {Element} form Some of its fields depend on others. */
  function follow(form) {
    for (const unit of /** @type {const} */ (["timeZone", "currency"])) {
      context[unit] = editors.get(unit)?.read(unit) ?? context[unit];
      for (const each of form.querySelectorAll(`[data-unit=${unit}]`))
        each.textContent = context[unit];
    }
    for (const each of form.querySelectorAll("[data-offers]"))
      each.dispatchEvent(new Event("offer"));
  }

  function read() {
    const edited = structuredClone(stored);
    for (const [path, { read }] of editors) {
      const [name, member] = path.split(".");
      edited[name] = member ? { ...edited[name], [member]: read(path) } : read(path);
    }
    for (const name of ["venue", "seller", "fees", "tax"])
      if (edited[name] && same({ ...edited[name], included: null }, {})) edited[name] = null;
    return edited;
  }

  /** @param {object} settings */
  function differsFrom(settings) {
    try {
      return !same(read(), settings);
    } catch (error) {
      return Boolean(asProblem(error)); // what cannot be read was typed
    }
  }
  return { element, editors, read, differsFrom, follow };
}

/**
 * The browser cannot point at a field in a group that is folded away.
 * @param {Element | null} element
 */
export function unfold(element) {
  for (
    let group = element?.closest("details");
    group;
    group = group.parentElement?.closest("details")
  )
    group.open = true;
}

/**
 * Puts a text under a field.
 * @param {Element} form
 * @param {string} name
 * @param {"bad" | "warning"} tone
 * @param {string} text
 * @returns {boolean} whether the form has that field
 */
function remark(form, name, tone, text) {
  const setting = form.querySelector(`[name="${CSS.escape(name)}"]`)?.closest(".setting");
  const note = Object.assign(notice(tone, text), { role: "alert" });
  note.classList.add("remark");
  setting?.append(note);
  unfold(note);
  note.scrollIntoView({ block: "center" });
  return Boolean(setting);
}

/** @param {Element} form */
export function clearRemarks(form) {
  for (const note of form.querySelectorAll(".remark")) note.remove();
}

/**
 * @param {Element} form
 * @param {string} done what to say first
 * @param {string[]} [warnings]
 */
export function withWarnings(form, done, warnings = []) {
  const elsewhere = warnings.filter(
    (code) => !remark(form, WARNED[code], "warning", entryOf(t.settings.warnings, code)),
  );
  const texts = elsewhere.map((code) => entryOf(t.settings.warnings, code));
  if (elsewhere.length < warnings.length) texts.push(t.settings.seeWarning);
  return notice(warnings.length ? "warning" : "good", [done, ...texts].join(" "));
}

const keyOf = (/** @type {string} */ name) => name.replace(/\[\d+\]/g, "");

/**
 * @param {Record<string, any>} refusal
 * @param {Context} context
 * @returns {[name: string, text: string] | undefined}
 */
function faultIn({ code, field, tier, events }, { nights = [] }) {
  const { faults, fixed } = t.settings;
  if (["id_taken", "id_retired", "being_deleted"].includes(code))
    return ["id", entryOf(t.problems, code)];
  if (tier) {
    const text = tier.slot
      ? faults.exposedTier
      : tier.section
        ? faults.noSection
        : faults.noWheelchair;
    return ["tiers", say(text, { ...tier, slot: tier.slot?.replace("T", " ") })];
  }
  if (events) {
    const names = events.map(
      (/** @type {string} */ id) => nights.find(([it]) => it === id)?.[1] ?? id,
    );
    return ["events", say(entryOf(t.settings.nightFaults, code), { names: names.join(", ") })];
  }
  if (!field) return undefined;
  if (code === "setting_fixed") return [field, entryOf(fixed, field) ?? fixed.currency];
  if (/^tiers\[0\]\.(needs|sections|accessible|hidden|staffOnly)/.test(field))
    return [field, faults.firstTier];
  return [field, entryOf(faults, keyOf(field)) ?? faults.tooLong];
}

/**
 * Explains a refusal under the field at fault. Returns what to say beside the button.
 * @param {Element} form
 * @param {unknown} error
 * @param {Context} context
 */
export function explainAtField(form, error, context) {
  const problem = asProblem(error);
  const { document, message } = problem;
  const [name, text = ""] =
    problem instanceof Refusal ? [document.field, message] : (faultIn(document, context) ?? []);
  if (!name) return problem;
  if (!remark(form, name, "bad", text))
    return text === t.settings.faults.tooLong ? problem : new Refusal(text);
  return new Refusal(say(t.settings.seeFault, { label: labelOf(keyOf(name)) }), name);
}

/**
 * Asks before the page, or the view, is left with edits that are not saved.
 * @param {() => boolean} isEdited
 * @param {AbortSignal} signal
 */
export function guardEdits(isEdited, signal) {
  addEventListener("beforeunload", (event) => isEdited() && event.preventDefault(), { signal });
  const { href } = location;
  // This comes before the console hears of a new fragment, so it then finds the old one.
  function onLeaving() {
    if (location.href !== href && isEdited() && !confirm(t.settings.leaveEdits))
      history.replaceState(null, "", href);
  }
  addEventListener("popstate", onLeaving, { signal });
}

/**
 * Makes a form keep its fields in step, and show a field that the browser objects to.
 * @param {HTMLFormElement} form
 * @param {() => void} onEdit
 */
export function watchForm(form, onEdit) {
  form.addEventListener("input", onEdit);
  form.addEventListener("invalid", ({ target }) => unfold(/** @type {Element} */ (target)), true);
}

/**
 * The events that a tour has or can have, by date unless the tour has an order of its own.
 * @param {import("./owners.js").Owner[]} owners
 * @param {{id?: string, events: string[]}} tour
 */
export function nightsFor(owners, { id, events }) {
  const startOf = (/** @type {SaleEvent} */ { startsAt }) => Date.parse(startsAt ?? "9999");
  const free = owners
    .filter((it) => it.kind === "event" && it.state !== "deleting" && (!it.tour || it.tour === id))
    .sort((a, b) => startOf(a) - startOf(b));
  const place = (/** @type {SaleEvent} */ night) =>
    events.indexOf(night.id) + 1 || events.length + 1;
  const byDate = free.map((it) => it.id).filter((it) => events.includes(it));
  if (!same(byDate, events)) free.sort((a, b) => place(a) - place(b));
  return free.map((night) => [night.id, menuText(night)]);
}
