// The box office. The page works out no price: it asks the server for a quote at each change, and
// sells only at the total that is on show.
//
// A sale is kept in the tab's storage, with its Idempotency-Key, from before it is sent until it is
// answered. Meanwhile nothing else can be sold, and sending it again gives the same order.
import { asProblem, pause, randomKey } from "../assets/core/api.js";
import {
  button,
  check,
  field,
  fill,
  form,
  h,
  list,
  listRow,
  notice,
  stack,
} from "../assets/core/dom.js";
import { money } from "../assets/core/format.js";
import { priceParts } from "../assets/core/price-parts.js";
import { fieldset } from "../assets/core/widgets.js";
import { language } from "../assets/core/words.js";
import { moneyInput, timeInput } from "./forms.js";
import { guestList } from "./guests.js";
import { placePicker } from "./office-places.js";
import { latestSales, linesOf, openInvoices, soldNotice } from "./office-sales.js";
import { withKey } from "./session.js";
import { pane, panes, Refusal, refusal, reporting, select, sideBySide } from "./widgets.js";
import { say, t } from "./words.js";

const TYPING_PAUSE_MS = 200;
const PAYMENTS = /** @type {const} */ (["cash", "card", "comp", "invoice"]);
const TICKET_LANGUAGES = [
  ["en", "English"],
  ["ja", "日本語"],
  ["ko", "한국어"],
];

/** @typedef {import("./owners.js").Owner} Owner */
/** @typedef {{key: string, json: {expectedTotal: number}, received: number | null}} Attempt */

/** @param {Owner} event */
function unanswered({ id }) {
  const name = `onsale:selling:${id}`;
  /** @type {Attempt | null} */
  let kept = null;
  try {
    kept = JSON.parse(sessionStorage.getItem(name) ?? "null");
  } catch {
    // With storage blocked, it lasts as long as the page.
  }
  /** @param {Attempt | null} attempt */
  function set(attempt) {
    kept = attempt;
    try {
      if (attempt) sessionStorage.setItem(name, JSON.stringify(attempt));
      else sessionStorage.removeItem(name);
    } catch {
      // As above.
    }
  }
  return { get: () => kept, set };
}

/**
 * How it is paid and whom it is for.
 * @param {Owner} event
 */
function termsOf({ currency, timeZone, fees }) {
  const text = (/** @type {string} */ name, maxlength = 200) =>
    h("input", { name, maxlength, autocomplete: "off" });
  const [code, reference, name, note] = [
    text("code", 128),
    text("reference"),
    text("name"),
    text("note", 500),
  ];
  const email = Object.assign(text("email", 254), { inputMode: "email" });
  const [cash, due] = [moneyInput(currency), timeInput(null, timeZone)];
  [cash.input.name, due.input.name] = ["received", "dueAt"];
  const [blocked, passList, waiveFee] = [0, 1, 2].map(() => h("input", { type: "checkbox" }));
  const tongue = Object.assign(select(TICKET_LANGUAGES), { value: language });
  const radios = PAYMENTS.map((_, nth) =>
    h("input", { type: "radio", name: "payment", checked: !nth }),
  );
  const payment = () => PAYMENTS[radios.findIndex(({ checked }) => checked)];
  const only = {
    cash: field(t.office.received, cash.input),
    card: field(t.office.reference, reference),
    invoice: field(say(t.office.due, { timeZone }), due.input),
  };
  function showFields() {
    for (const [way, element] of Object.entries(only)) element.hidden = way !== payment();
  }
  showFields();
  const more = h(
    "details",
    {},
    h("summary", {}, t.office.more),
    stack(
      sideBySide(
        field(t.office.code, code),
        field(t.office.note, note),
        field(t.office.language, tongue),
      ),
      check(blocked, t.office.fromBlocked),
      check(passList, t.office.passWaitlist),
      fees && check(waiveFee, t.office.waiveFee),
    ),
  );
  const element = stack(
    fieldset(
      t.office.payment,
      "row",
      ...radios.map((radio, nth) => check(radio, t.office.payments[PAYMENTS[nth]])),
    ),
    sideBySide(...Object.values(only), field(t.office.name, name), field(t.office.email, email)),
    more,
  );
  element.addEventListener("input", showFields);
  const given = (/** @type {HTMLInputElement} */ input) => input.value.trim() || undefined;
  return {
    element,
    received: () => (payment() === "cash" ? cash.read() : null),
    /** What the price depends on. */
    priced: () => ({
      payment: payment(),
      code: given(code)?.normalize("NFKC"),
      blocked: blocked.checked,
      passWaitlist: passList.checked,
      waiveFee: waiveFee.checked,
      language: tongue.value,
    }),
    rest() {
      if (payment() === "invoice" && !given(name)) throw new Refusal(t.office.needsName, "name");
      return {
        name: given(name),
        email: given(email),
        note: given(note),
        reference: payment() === "card" ? given(reference) : undefined,
        dueAt: (payment() === "invoice" && due.read()) || undefined,
      };
    },
    next() {
      for (const input of [code, reference, name, note, email, cash.input, due.input])
        input.value = "";
      blocked.checked = passList.checked = waiveFee.checked = false;
      tongue.value = language;
      // One customer's free ticket must not become the next one's.
      radios[0].checked ||= payment() !== "card";
      showFields();
    },
  };
}

/**
 * @param {Owner} event
 * @param {AbortSignal} signal
 * @param {(order: Order, received: number | null) => void} onSold
 * @param {HTMLElement} beside what stands under the total
 */
async function desk(event, signal, onSold, beside) {
  const attempt = unanswered(event);
  const picker = await placePicker(event, signal, () => changed());
  if (!picker) return pane(t.office.newSale, notice("", t.office.nothingToSell));
  const [places, terms] = [picker, termsOf(event)];
  const cost = (/** @type {number} */ amount) => money(amount, event.currency);
  const [bill, change] = [
    h("div", { class: "stack", role: "status" }),
    h("div", { role: "status" }),
  ];
  const [outcome, doubt] = [h("div", { role: "status" }), h("div", { role: "alert" })];
  const controls = h("fieldset", { class: "stack" }, places.element, terms.element);
  const element = form(t.office.showTotal, reporting(outcome, submit));
  const sellButton = /** @type {HTMLButtonElement} */ (element.lastChild);
  let asked = ""; // the request that `quote` answers, or will
  /** @type {Order | null} */
  let quote = null;

  function basket() {
    const chosen = places.read();
    return chosen && { ...chosen, ...terms.priced() };
  }
  function showTotal() {
    const label = quote && say(t.office.sell[terms.priced().payment], { total: cost(quote.total) });
    sellButton.textContent = label ?? t.office.showTotal;
    let over = -1;
    try {
      if (quote) over = (terms.received() ?? -1) - quote.total;
    } catch {
      // It is still being typed. Selling says what is wrong with it.
    }
    fill(change, over >= 0 && list(listRow(t.office.change, cost(over), "total")));
  }
  /** @param {number} [waitMs] */
  async function askForQuote(waitMs = 0) {
    let request = "";
    try {
      [asked, quote] = [request, null];
      fill(bill);
      showTotal();
      const json = basket();
      asked = request = JSON.stringify(json);
      await pause(waitMs);
      if (!json || asked !== request) return;
      const answer = await withKey(`${event.path}/quote`, { json });
      if (asked !== request) return;
      quote = answer;
      const total = listRow(t.office.total, cost(answer.total), "total");
      const lines = linesOf(answer.items).map(([name, price]) => listRow(name, cost(price)));
      fill(bill, list(...lines, total), priceParts(answer.items, event.currency, answer.tax));
      showTotal();
    } catch (error) {
      if (asked === request) fill(bill, refusal(asProblem(error)));
    }
  }
  function changed() {
    if (attempt.get()) return;
    try {
      if (JSON.stringify(basket()) === asked) return showTotal();
    } catch {
      // askForQuote() shows it.
    }
    askForQuote(TYPING_PAUSE_MS);
  }

  function showDoubt() {
    const kept = attempt.get();
    controls.disabled = sellButton.hidden = Boolean(kept);
    const finish = button(t.office.finish, reporting(outcome, send), { class: "primary" });
    const text = kept && say(t.office.unanswered, { total: cost(kept.json.expectedTotal) });
    fill(doubt, text && notice("warning", h("p", {}, text), h("div", {}, finish)));
    finish.focus();
  }
  async function send() {
    const { key, json, received } = /** @type {Attempt} */ (attempt.get());
    controls.disabled = true;
    try {
      onSold(
        await withKey(`${event.path}/orders`, { json, headers: { "Idempotency-Key": key } }),
        received,
      );
    } catch (error) {
      const { isTransient, status } = asProblem(error);
      // A key that is refused says nothing of an earlier try.
      if (!isTransient && status !== 401 && status !== 403) attempt.set(null);
      showDoubt();
      if (!attempt.get()) places.focus();
      if (!attempt.get()) await askForQuote();
      if (attempt.get() || quote || !bill.firstChild) throw error;
      return; // The quote has been refused for the same reason, and says so.
    }
    attempt.set(null);
    showDoubt();
    places.next();
    terms.next();
    changed();
    places.focus();
  }
  async function submit() {
    if (attempt.get()) return;
    const chosen = basket();
    if (!chosen) throw new Refusal(t.office.nobody);
    if (!quote || JSON.stringify(chosen) !== asked) return askForQuote();
    const received = terms.received();
    if (received !== null && received < quote.total)
      throw new Refusal(
        say(t.office.tooLittle, { short: cost(quote.total - received) }),
        "received",
      );
    attempt.set({
      key: randomKey(),
      json: { ...chosen, ...terms.rest(), expectedTotal: quote.total },
      received,
    });
    return send();
  }

  const keys = h("p", { class: "soft" }, t.office.keys);
  const till = pane(t.office.toPay, bill, change, sellButton, doubt, outcome, keys);
  fill(element, panes(pane(t.office.newSale, controls), stack(till, beside)));
  element.addEventListener("input", ({ target }) => {
    /** @type {Element} */ (target).ariaInvalid = null;
    fill(outcome);
    changed();
  });
  showDoubt();
  setTimeout(() => (attempt.get() ? showDoubt() : places.focus())); // once it is on the page
  return element;
}

/**
 * @param {Owner} event
 * @param {AbortSignal} signal
 */
export async function office(event, signal) {
  if (event.state === "draft") return [pane(t.office.newSale, notice("", t.problems.draft))];
  const sold = h("div", { role: "status" });
  const [latest, invoices] = [latestSales(event, signal), openInvoices(event, signal)];
  /** @type {(order: Order, received: number | null) => void} */
  function onSold(order, received) {
    fill(sold, soldNotice(event, order, received));
    sold.scrollIntoView({ block: "nearest" });
    latest.add(order);
    invoices.refresh();
  }
  return [
    await desk(event, signal, onSold, pane(t.office.latest, sold, latest.element)),
    panes(
      pane(t.office.guests.heading, guestList(event, invoices.refresh)),
      pane(t.office.invoices, invoices.element),
    ),
  ];
}
