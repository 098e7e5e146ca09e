// The pieces that the console's views are made of.
import { asProblem, pause, Problem } from "../assets/core/api.js";
import { button, field, fill, form, h, notice, stack } from "../assets/core/dom.js";
import { count } from "../assets/core/format.js";
import { language } from "../assets/core/words.js";
import { entryOf, say, t } from "./words.js";

const MOST_FAULTS_LISTED = 50;

/**
 * @param {string} title
 * @param {...Child} children
 */
export function pane(title, ...children) {
  return h("section", { class: "card" }, h("h2", {}, title), ...children);
}

/** @param {...Child} columns side by side, as far as the window allows */
export function panes(...columns) {
  return h("div", { class: "panes" }, ...columns);
}

/** A page's own refusal, in the reader's language already. */
export class Refusal extends Problem {
  /**
   * @param {string} text
   * @param {string} [field] the `name` of the control at fault
   */
  constructor(text, field) {
    super(422, { detail: text, field });
  }
}

/**
 * A refusal in the reader's language: the catalogue's entry for its `reason` or `code`, whose
 * placeholders are the refusal's own members.
 * @param {{reason?: string, code?: string}} document a refusal, or one of its `errors`
 * @returns {string | undefined}
 */
export function problemText(document) {
  const entry = [document.reason, document.code].map((name) => entryOf(t.problems, name ?? ""));
  return entry.filter(Boolean).map((it) => say(it, /** @type {any} */ (document)))[0];
}

/**
 * What went wrong, with the lines, seats or times at fault. Where the catalogue has no words for
 * it, the API's own can be unfolded.
 * @param {Problem} problem
 */
export function refusal(problem) {
  const { document, message, isTransient } = problem;
  const faults = [
    ...(document.errors ?? []).map((/** @type {any} */ it) => {
      const text = problemText(it) ?? it.message;
      return it.line ? say(t.shell.onLine, { line: it.line, text }) : text;
    }),
    ...(document.times ?? []).map((/** @type {any} */ it) => it.slot.replace("T", " ")),
    ...(document.seats ?? []),
    ...(document.events ?? []),
  ];
  const listed = faults.slice(0, MOST_FAULTS_LISTED).map((fault) => h("li", {}, fault));
  const rest = faults.length - listed.length;
  const known = problem instanceof Refusal ? message : problemText(document);
  const general = document.errors ? t.shell.faults : t.shell.refused;
  const isExplained = known || isTransient || document.errors;
  return notice(
    "bad",
    h("p", {}, known ?? (isTransient ? t.problems.unavailable : general)),
    listed.length > 0 &&
      h("ul", {}, ...listed, rest > 0 && h("li", {}, say(t.shell.more, { count: rest }))),
    !isExplained &&
      h(
        "details",
        { open: language === "en" },
        h("summary", {}, t.shell.details),
        h("p", { lang: "en" }, message),
      ),
  );
}

/**
 * @param {Element | null} form
 * @param {string} [name] of the control that was refused, or of a part of it: `queue.lanes[1].id`
 */
function markControl(form, name) {
  const controls = [...(form?.querySelectorAll("[name]") ?? [])];
  const atFault = controls.find((each) => each.getAttribute("name") === name);
  for (const each of controls) each.ariaInvalid = each === atFault ? "true" : null;
  atFault?.closest("details")?.setAttribute("open", "");
  if (atFault instanceof HTMLElement) atFault.focus();
}

/**
 * @param {HTMLElement} outcome where to show what the action returns, or why it failed
 * @param {() => Promise<Child | void>} action a string is shown as good news
 */
export function reporting(outcome, action) {
  return async () => {
    const form = outcome.closest("form");
    fill(outcome);
    markControl(form);
    const result = await action().catch((error) => {
      markControl(form, asProblem(error).document.field);
      const explanation = refusal(error);
      // It may be only the answer that was lost.
      if (error.isTransient && error.status !== 429)
        explanation.append(h("p", {}, t.shell.mayBeDone));
      return explanation;
    });
    fill(outcome, typeof result === "string" ? notice("good", result) : result || null);
  };
}

/**
 * Asks before a step that is hard to undo, and for a reason to record with it.
 * @param {string} question
 * @param {string} label of the button that goes on
 * @param {...Child} consequences
 * @returns {Promise<{reason: string} | null>} null if they went back
 */
export function confirmFirst(question, label, ...consequences) {
  const reason = h("input", { maxlength: 250 });
  const back = button(t.shell.goBack, () => dialog.close());
  const buttons = h(
    "div",
    { class: "row" },
    h("button", { class: "primary", value: "yes" }, label),
    back,
  );
  const dialog = h(
    "dialog",
    { "aria-label": question },
    h(
      "form",
      { method: "dialog", class: "stack" },
      h("h2", {}, question),
      ...consequences.map((each) => (typeof each === "string" ? h("p", {}, each) : each)),
      field(t.shell.reason, reason),
      buttons,
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue ? { reason: reason.value.trim() } : null);
    }),
  );
}

/**
 * Reads now, and again every few seconds while the view is on show. `warning` says when what is
 * shown is out of date. After a change, call `refresh`: the answer to an earlier read is then dropped.
 * @template T
 * @param {AbortSignal} signal
 * @param {() => Promise<T>} read
 * @param {(latest: T) => unknown} show
 * @param {number} [everyMs]
 */
export function keepFresh(signal, read, show, everyMs = 5000) {
  const warning = h("div", { role: "alert" });
  let newest = 0;
  async function refresh() {
    const turn = ++newest;
    try {
      const latest = await read();
      if (turn !== newest || signal.aborted) return;
      show(latest);
      fill(warning);
    } catch (error) {
      const explanation = refusal(asProblem(error));
      explanation.prepend(h("strong", {}, t.shell.outOfDate));
      if (turn === newest && warning.textContent !== explanation.textContent)
        fill(warning, explanation);
    }
  }
  const ready = refresh();
  ready.then(async () => {
    for (await pause(everyMs); !signal.aborted; await pause(everyMs))
      if (!document.hidden) await refresh();
  });
  const onShown = () => document.hidden || refresh();
  document.addEventListener("visibilitychange", onShown, { signal });
  return { warning, refresh, ready };
}

/**
 * A form that shows how it went.
 * @param {string} label
 * @param {() => Promise<Child | void>} action
 * @param {...Child} children
 */
export function actionForm(label, action, ...children) {
  const outcome = h("div", { role: "status" });
  const element = form(label, reporting(outcome, action), ...children);
  element.append(outcome);
  return element;
}

/**
 * A button that shows how it went.
 * @param {string} label
 * @param {() => Promise<Child | void>} action
 * @param {string} [style]
 */
export function actionButton(label, action, style) {
  const outcome = h("div", { role: "status" });
  return stack(h("div", {}, button(label, reporting(outcome, action), { class: style })), outcome);
}

/**
 * Buttons that show how it went in one place, so that none leaves an outdated result on show.
 * @param {Record<string, () => Promise<Child | void>>} actions by their labels
 */
export function actionRow(actions) {
  const outcome = h("div", { role: "status" });
  const buttons = Object.entries(actions).map(([label, action]) =>
    button(label, reporting(outcome, action)),
  );
  return stack(h("div", { class: "row" }, ...buttons), outcome);
}

/**
 * A table whose rows can be replaced without losing its place or focus.
 * @param {string} label
 * @param {string[]} headings
 * @param {(body: Element, ...rows: Node[]) => unknown} [draw] patch() keeps the focus on a cell too
 */
export function table(label, headings, draw = fill) {
  const body = h("tbody");
  const head = h(
    "thead",
    {},
    h("tr", {}, ...headings.map((text) => h("th", { scope: "col" }, text))),
  );
  const element = h(
    "div",
    { class: "scrolls", tabindex: 0, role: "group", "aria-label": label },
    h("table", {}, head, body),
  );
  element.hidden = true;
  /** @param {Child[][]} rows */
  function setRows(rows) {
    element.hidden = rows.length === 0;
    draw(body, ...rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell)))));
  }
  return { element, setRows };
}

/**
 * @param {number} value
 * @param {number} [min]
 */
export function numberInput(value, min = 1) {
  return h("input", { type: "number", value, min, required: true });
}

/**
 * In place of the browser's control, which says "No file chosen" once it is cleared for next time.
 * @param {string} label
 * @param {HTMLInputElement} chooser
 * @param {...Child} beside
 */
export function fileButton(label, chooser, ...beside) {
  Object.assign(chooser, { hidden: true, ariaLabel: label });
  return h(
    "div",
    { class: "row" },
    button(label, () => chooser.click()),
    chooser,
    ...beside,
  );
}

/** @param {string[][]} options a value and its text; or one string that is both */
export function select(options) {
  return h("select", {}, ...options.map(([value, text = value]) => h("option", { value }, text)));
}

/** @param {...HTMLElement} fields */
export function sideBySide(...fields) {
  return h("div", { class: "fields" }, ...fields);
}

/**
 * @param {string} title
 * @param {number} figure
 * @param {string} caption
 */
export function tile(title, figure, caption) {
  const parts = [
    h("h3", {}, title),
    h("strong", {}, count(figure)),
    h("p", { class: "soft" }, caption),
  ];
  return h("section", { class: "card tile" }, ...parts);
}

/** @param {[term: string, figure: Child][]} figures */
export function totals(figures) {
  const pairs = figures.map(([term, it]) => h("div", {}, h("dt", {}, term), h("dd", {}, it)));
  return h("dl", { class: "totals" }, ...pairs);
}

/**
 * In place of a view that could not be loaded.
 * @param {Problem} problem
 */
export function failure(problem) {
  const retry =
    problem.status === 404
      ? h("a", { href: "?" }, t.shell.otherEvents)
      : button(t.shell.tryAgain, () => location.reload());
  return pane(t.shell.notLoaded, refusal(problem), h("div", {}, retry));
}
