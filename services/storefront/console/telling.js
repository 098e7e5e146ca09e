// Tells an event's ticket holders something, postpones it or cancels it. Nothing is sent that has
// not been previewed, and any edit takes the preview away.
import { randomKey } from "../assets/core/api.js";
import { button, check, field, fill, form, h, notice, patch, stack } from "../assets/core/dom.js";
import { count, local, money } from "../assets/core/format.js";
import { inLanguage } from "../assets/core/in-language.js";
import { callAll } from "../assets/core/lists.js";
import { fieldset } from "../assets/core/widgets.js";
import { language } from "../assets/core/words.js";
import { entries, entry, joined, verbatim, when } from "./order-lists.js";
import { withKey } from "./session.js";
import { translated } from "./settings-controls.js";
import { announcing, cancelling, namedFields, postponing } from "./telling-steps.js";
import { confirmFirst, keepFresh, pane, panes, refusal, Refusal } from "./widgets.js";
import { reporting, select, sideBySide, totals } from "./widgets.js";
import { entryOf, say, t } from "./words.js";

/** @typedef {import("./owners.js").Owner} Owner */
/** @typedef {import("./telling-steps.js").Step} Step */
/** @typedef {{day?: string | null, slot?: string | null}} Scope */

/** @param {Scope} scope */
function scopeText({ day, slot }) {
  if (slot) return local(slot, { dateStyle: "full", timeStyle: "short" });
  return day ? local(day, { dateStyle: "full" }) : t.telling.scopes.event;
}

/**
 * @template {string} Name
 * @param {string} legend
 * @param {Name[]} names the first is chosen
 * @param {Record<Name, string>} labels
 */
function radios(legend, names, labels) {
  const inputs = names.map((_, nth) => h("input", { type: "radio", name: legend, checked: !nth }));
  const element = fieldset(
    legend,
    "row",
    ...inputs.map((it, nth) => check(it, labels[names[nth]])),
  );
  return { element, read: () => names[inputs.findIndex(({ checked }) => checked)] };
}

/** @param {Owner} event */
function scopePicker(event) {
  const reach = radios(t.telling.scope, ["event", "day", "slot"], t.telling.scopes);
  const day = h("input", { type: "date", name: "day", required: true });
  const slot = Object.assign(select([]), { name: "slot", required: true });
  const fields = sideBySide(field(t.telling.day, day), field(t.telling.slot, slot));
  const trouble = h("div", { role: "alert" });

  async function listSlots() {
    const date = day.value;
    fill(slot);
    fill(trouble);
    if (!/^2\d{3}-/.test(date)) return; // its year is still being typed
    const slots = await callAll(`${event.path}/slots?date=${date}`, "slots", withKey);
    if (date !== day.value) return;
    fill(
      slot,
      ...slots.map(({ id }) => h("option", { value: id }, local(id, { timeStyle: "short" }))),
    );
    if (slots.length === 0) fill(trouble, notice("warning", t.telling.noSlots));
  }
  function showFields() {
    day.disabled = fields.hidden = trouble.hidden = reach.read() === "event";
    slot.disabled = /** @type {HTMLElement} */ (slot.parentElement).hidden =
      reach.read() !== "slot";
  }
  day.oninput = () => listSlots().catch((error) => fill(trouble, refusal(error)));
  reach.element.oninput = showFields;
  showFields();

  /** @returns {Scope} */
  function read() {
    if (reach.read() === "event") return {};
    if (!slot.value) throw new Refusal(t.telling.noSlots, "day");
    return reach.read() === "day" ? { day: day.value } : { slot: slot.value };
  }
  return { element: event.sells.slots && stack(reach.element, fields, trouble), read };
}

/**
 * The reader's language first, and then the others that the message or the console has.
 * @param {Words} message
 */
function languagesOf(message) {
  const names = new Intl.DisplayNames(language, { type: "language" });
  const written = typeof message === "string" ? ["en", "ja", "ko"] : Object.keys(message ?? {});
  return [...new Set([language, ...written])].map((tag) => [tag, names.of(tag) ?? tag]);
}

/**
 * @param {Owner} event
 * @param {() => unknown} onStarted
 */
function composer(event, onStarted) {
  const makers = event.sells.slots
    ? [announcing, cancelling]
    : [announcing, postponing, cancelling];
  const steps = makers.map((make) => make(event));
  const kind = radios(
    t.telling.step,
    steps.map((it) => it.kind),
    t.telling.steps,
  );
  const scope = scopePicker(event);
  const message = namedFields(event, { message: translated(() => h("textarea", { rows: 6 })) }, [
    "message",
  ]);
  const own = stack();
  const outcome = h("div", { role: "status" });
  const shown = stack();
  const step = () => /** @type {Step} */ (steps.find((it) => it.kind === kind.read()));
  let edits = 0;

  function forgetPreview() {
    edits++;
    fill(shown, h("p", { class: "soft" }, t.telling.previewFirst));
  }
  function showStep() {
    fill(own, h("p", { class: "soft" }, t.telling.hints[step().kind]), ...step().fields);
  }

  /**
   * @param {Step} chosen
   * @param {Scope} json
   * @param {any} preview
   * @param {string} key the same for each try, so that a lost answer cannot start it twice
   */
  async function start({ kind, route, effects, bound }, json, preview, key) {
    const sum = preview.currency && money(preview.amount, preview.currency);
    const answer = await confirmFirst(
      say(t.telling.questions[kind], { count: preview.recipients, sum }),
      t.telling.confirm[kind],
      h("p", {}, h("strong", {}, joined(event.name, scopeText(json)))),
      ...effects(preview),
      t.telling.cannotUndo[kind],
    );
    if (!answer) return;
    const request = { json: { ...json, ...bound?.(preview) }, headers: { "Idempotency-Key": key } };
    await withKey(`${event.path}/${route}`, { ...request, ...answer }).finally(onStarted);
    for (const text of element.querySelectorAll("textarea, input:not([type])"))
      Object.assign(text, { value: "" });
    const done = notice("good", t.telling.started[kind]);
    fill(shown, done);
    Object.assign(done, { tabIndex: -1 }).focus();
  }

  async function showPreview(tag = language) {
    const [chosen, turn] = [step(), ++edits];
    const json = { ...scope.read(), ...chosen.read(), ...message.read() };
    const preview = await withKey(`${event.path}/${chosen.route}`, {
      json: { ...json, dryRun: true, previewLanguage: tag },
    });
    if (turn !== edits) return;
    const { recipients, orders, tickets, withoutAddress, mail } = preview;
    const tags = Object.assign(select(languagesOf(message.read().message)), { value: tag });
    tags.onchange = reporting(outcome, () => showPreview(tags.value));
    const result = h("div", { role: "status" });
    const key = randomKey();
    const go = reporting(result, () => start(chosen, json, preview, key));
    const hadFocus = shown.contains(document.activeElement);
    fill(
      shown,
      totals([
        [t.telling.recipients, count(recipients)],
        [t.telling.orders, count(orders)],
        [t.telling.tickets, count(tickets)],
      ]),
      withoutAddress > 0 && notice("warning", say(t.telling.noAddress, { count: withoutAddress })),
      ...chosen.effects(preview).map((it) => it && h("p", {}, it)),
      mail && field(t.telling.language, tags),
      mail &&
        h(
          "div",
          { class: "letter", lang: tag },
          h("strong", {}, mail.subject),
          h("p", {}, mail.text),
        ),
      h("p", { class: "soft" }, mail ? t.telling.sample : t.telling.noMail),
      h("div", {}, button(t.telling.go[chosen.kind], go, { class: "primary" })),
      result,
    );
    if (hadFocus) tags.focus();
    else shown.parentElement?.scrollIntoView({ block: "nearest" });
  }

  const preview = reporting(outcome, () => showPreview());
  const element = form(
    t.telling.showPreview,
    preview,
    kind.element,
    scope.element,
    own,
    ...message.fields,
  );
  element.append(outcome);
  element.addEventListener("input", forgetPreview);
  kind.element.oninput = showStep;
  showStep();
  forgetPreview();
  const both = panes(pane(t.telling.title, element), pane(t.telling.preview, shown));
  both.classList.add("unequal");
  return both;
}

/**
 * @param {Owner} event
 * @param {any} change
 */
function changeRow(event, change) {
  const { kind, subject, orders, ordersDone, failures, amount, currency, refundsDue } = change;
  const progress = say(t.telling.progress, { done: ordersDone, all: orders });
  return entry(change.changeId, joined(entryOf(t.telling.kinds, kind), scopeText(change)), [
    when(change.createdAt, event),
    h("p", { class: "quoted" }, joined(subject && inLanguage(subject), inLanguage(change.message))),
    kind === "postpone" && say(t.telling.newStart, { time: when(change.startsAt, event) }),
    kind === "cancel" && say(t.telling.refunds, { sum: money(amount, currency) }),
    change.state === "running"
      ? h(
          "div",
          {},
          h("meter", { value: ordersDone, max: orders, "aria-label": progress }),
          h("p", {}, progress),
        )
      : say(t.telling.done, { count: orders }),
    refundsDue > 0 &&
      h(
        "p",
        {},
        h("a", { href: "#todo" }, say(t.telling.due, { sum: money(change.amountDue, currency) })),
      ),
    failures.length > 0 &&
      notice(
        "warning",
        h("p", {}, t.telling.failures),
        verbatim(failures.map((/** @type {any} */ it) => `${it.orderId}: ${it.error}`).join("; ")),
      ),
  ]);
}

/**
 * @param {Owner} event
 * @param {AbortSignal} signal
 */
export async function telling(event, signal) {
  const list = stack();
  /** @param {{changes: any[], mailsWaiting: number}} latest */
  const show = ({ changes, mailsWaiting }) =>
    patch(
      list,
      mailsWaiting > 0 && notice("", say(t.telling.mailsWaiting, { count: mailsWaiting })),
      entries(...changes.map((it) => changeRow(event, it))) ||
        h("p", { class: "soft" }, t.telling.none),
    );
  const fresh = keepFresh(signal, () => withKey(`${event.path}/changes?limit=50`), show, 2000);
  await fresh.ready;
  return [composer(event, fresh.refresh), pane(t.telling.soFar, fresh.warning, list)];
}
