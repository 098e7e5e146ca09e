// What the waiting list and the ballot share: a fan's request, its form, and what became of it.
//
// A request is read with the key from a mail's link if there is one, and otherwise with the JWT.
// Everything that matters is mailed, so the page reads seldom, and not at all while it is hidden.
import { addressFrom, emailField } from "../choosing/email.js";
import { numberMenu } from "../choosing/tiers.js";
import { asProblem, call } from "../core/api.js";
import { button, field, form, h, notice } from "../core/dom.js";
import { claimsOf, ownersJwt, progressOf, recorder, session } from "../core/fan.js";
import { count, dateTime } from "../core/format.js";
import { pin } from "../core/order.js";
import { alert, attempt, card, isRunning, refusalOf, screen } from "../core/page.js";
import { isPast, provide, redraw, watch } from "../core/state.js";
import { remember } from "../core/storage.js";
import { explain, language, say, words } from "../core/words.js";
import { signInPrompt } from "../screens/wait.js";
import { open, opened } from "./invitation.js";

export const SLOW_MS = 60_000;
const UNCONFIRMED_MS = 15_000;

/**
 * @typedef {{kind: "waitlist" | "ballot", sale: Sale, path: string}} Target Where a request is made.
 *
 * @typedef {object} Wishes
 * @property {number} [quantity]
 * @property {string} [email]
 * @property {string | null} [section]
 * @property {number | null} [maxPrice]
 * @property {boolean} [accessible]
 * @property {string | null} [slot]
 * @property {string} [date]
 * @property {string} [time]
 * @property {string[]} [choices]
 *
 * @typedef {Wishes & {state: string, quantity: number, email: string, position?: number | null,
 *   keptPlace?: boolean, offer?: Order | null, line?: string | null, rank?: number | null}} FanRequest
 */

/** @type {{about: string, wishes: Wishes} | undefined} what this tab's form holds, unsent */
let draft;
/** The request, named as a draft is, that this tab last ended. */
let withdrawn = "";

/** @param {Target} target */
const draftName = ({ path }) => `${path} ${session()}`;

/** @param {Target} target */
export function draftOf(target) {
  return draft?.about === draftName(target) ? draft.wishes : undefined;
}

/**
 * A tab whose form is in use keeps to it, though tickets go on sale meanwhile.
 * @param {Target} target
 * @param {Wishes} wishes
 */
export function edit(target, wishes) {
  draft = { about: draftName(target), wishes };
  if (opened().view === target.kind) redraw();
  else open(target.kind, target.sale.id);
}

/** @param {FanRequest | null | undefined} request */
export function isLive(request) {
  return ["unconfirmed", "entered", "waiting", "offered"].includes(request?.state ?? "");
}

/** @param {Target} target */
function linkOf({ kind, sale }) {
  const { view, about, link } = opened();
  return view === kind && about === sale.id ? link : undefined;
}

/** @param {Target} target */
function keyOf(target) {
  const key = linkOf(target) ?? progressOf(target.sale.id)[target.kind]?.key;
  return key && encodeURI(key); // a mangled link must still fit a header, to be refused
}

/** A change in any tab changes the name, so that every tab reads again. @param {Target} target */
function readingOf(target, stage = "") {
  const edits = progressOf(target.sale.id)[target.kind]?.edits;
  return `request ${target.path} ${session()} ${keyOf(target)} ${edits} ${stage}`;
}

/**
 * Returns the way to note something of the request. It is taken first, as a recorder is.
 * @param {Target["kind"]} kind
 * @param {string} id
 */
function noter(kind, id) {
  const record = recorder(id);
  return (/** @type {RequestNote} */ note, isEdit = false) =>
    record((before) => {
      const edits = (before[kind]?.edits ?? 0) + 1;
      return { [kind]: { ...before[kind], ...note, ...(isEdit && { edits }) } };
    });
}

/**
 * @param {Target} target
 * @param {string} [stage] when this changes, the request is read again
 * @returns {FanRequest | null | undefined} null if the fan has none, and undefined until we know
 */
export function watchRequest(target, stage) {
  const [key, note] = [keyOf(target), noter(target.kind, target.sale.id)];
  const bearer = key ?? ownersJwt(target.sale);
  async function read() {
    if (!bearer) return null;
    const request = await call(target.path, { bearer }).catch((error) => {
      if (asProblem(error).isTransient) throw error;
      return null;
    });
    // A link's key is kept once it has worked, and a kept one is dropped when it stops working.
    // An old mail's link must not hide the request that the fan has made since.
    const kept = progressOf(target.sale.id)[target.kind];
    const isOld = kept?.isLive && kept.key !== key && !isLive(request);
    if (request && !isOld) note({ key, isLive: isLive(request) });
    else if (kept && !linkOf(target)) note({ key: undefined, isLive: false });
    return request;
  }
  const every = (/** @type {FanRequest | undefined} */ request) =>
    request?.state === "unconfirmed" ? UNCONFIRMED_MS : request ? SLOW_MS : Infinity;
  return watch(readingOf(target, stage), read, { every }).data;
}

/** @param {Problem} problem */
function explainRefusal(problem) {
  /** @type {Record<string, string>} */
  const known = words.request.problems;
  return known[problem.code] ?? explain(problem);
}

/**
 * A new request is made as whoever is here. Only a live one is changed with its link's key.
 * @param {Target} target
 * @param {FanRequest | null} before
 * @param {object} fields
 */
async function send(target, before, fields) {
  const { kind, sale, path } = target;
  const [note, fan] = [noter(kind, sale.id), session()];
  const key = isLive(before) ? keyOf(target) : undefined;
  if (!key && !ownersJwt(sale) && sale.guests)
    await (await import("../core/guest.js")).becomeGuest();
  const bearer = key ?? ownersJwt(sale);
  const ask = (/** @type {object} */ json) =>
    call(path, {
      method: kind === "ballot" ? "PUT" : "POST",
      bearer,
      headers: { "Accept-Language": language },
      json,
    });
  const request = await ask(fields).catch((error) => {
    const { status, document } = asProblem(error);
    // The entry was made by a guest whom this browser no longer knows.
    if (document.field === "queueId") return ask({ ...fields, queueId: undefined });
    if (status === 401 && !key) remember("refusedJwt", bearer);
    throw error;
  });
  note({ key, isLive: true }, true);
  if (fan !== session()) return;
  draft = undefined;
  open(kind, sale.id, key && linkOf(target));
  provide(readingOf(target), request);
}

/**
 * @param {Target} target
 * @param {FanRequest | null} request
 * @param {Wishes} wishes
 * @param {object} parts
 * @param {string} parts.label
 * @param {number} parts.most tickets
 * @param {object | string} parts.fields to send besides the size and the address, or what is lacking
 * @param {...Child} controls
 */
export function requestForm(target, request, wishes, { label, most, fields }, ...controls) {
  const { sale } = target;
  const jwt = ownersJwt(sale);
  if (!jwt && !sale.guests && !(isLive(request) && keyOf(target))) return signInPrompt(sale);
  const quantity = Math.min(wishes.quantity ?? 2, most);
  const own = addressFrom(claimsOf(jwt).email);
  // A place on a list keeps its confirmed address, and a link's key cannot move an entry's.
  const confirmed = isLive(request) && request?.state !== "unconfirmed" && request?.email;
  const fixed = Boolean(target.kind === "waitlist" || keyOf(target)) && confirmed;
  const email = fixed || (wishes.email ?? (own || progressOf(sale.id).email || ""));
  const oninput = (/** @type {{target: HTMLInputElement}} */ event) =>
    edit(target, { ...wishes, email: event.target.value });
  function submit() {
    if (typeof fields === "string") return document.querySelector("fieldset")?.scrollIntoView();
    const json = { quantity, email: addressFrom(email), ...fields };
    return attempt("request", () => send(target, request, json));
  }
  return form(
    isLive(request) ? words.request.save : label,
    submit,
    field(
      words.howMany,
      numberMenu(1, most, quantity, (it) => edit(target, { ...wishes, quantity: it })),
    ),
    ...controls,
    typeof fields === "string" && notice("warning", fields),
    emailField(
      { value: email, oninput, required: true, readonly: Boolean(fixed) },
      words.request.email,
    ),
    !(email && [own, confirmed].includes(email)) &&
      h("p", { class: "soft" }, words.request.willConfirm),
    isRunning("request") && !jwt && !keyOf(target) && notice("", words.checkingBrowser),
    refusalOf("request", explainRefusal),
  );
}

/** Why the fan has no request, if they might expect one. @param {Target} target */
export function whyNone(target) {
  if (linkOf(target)) return alert(words.request.deadLink);
  return withdrawn === draftName(target) && notice("", words.request.withdrawn);
}

/** @param {Target} target */
export function cancelButton(target) {
  const cancel = () => ((draft = undefined), open(target.kind, target.sale.id, linkOf(target)));
  return button(words.request.keep, cancel, { class: "quiet" });
}

/**
 * @param {Target} target
 * @param {FanRequest} request
 */
export function changeButton(target, request) {
  const [date, time] = request.slot?.split("T") ?? [];
  return button(words.request.change, () => edit(target, { ...request, date, time }));
}

/**
 * @param {Target} target
 * @param {{leave: string, leaveForSure: string}} labels
 */
export function leaveButton(target, labels) {
  const { kind, sale, path } = target;
  let tries = 0;
  async function leave() {
    const [note, key] = [noter(kind, sale.id), keyOf(target)];
    const isRepeat = tries++ > 0;
    await call(path, { method: "DELETE", bearer: key ?? ownersJwt(sale) }).catch((error) => {
      // A withdrawn entry is gone, so this is how a lost answer ends.
      if (!isRepeat || asProblem(error).status !== 404) throw error;
    });
    withdrawn = draftName(target);
    open(kind, sale.id);
    note({ key, isLive: false }, true);
  }
  const action = () => confirm(labels.leaveForSure) && attempt("leave", leave);
  return [refusalOf("leave", explainRefusal), button(labels.leave, action, { class: "quiet" })];
}

/**
 * @param {number} number
 * @param {string} caption
 */
export function figure(number, caption) {
  return h("p", { class: "figure" }, h("strong", {}, count(number)), h("span", {}, caption));
}

/** @param {Order} order */
function showOrder(order) {
  recorder(order.eventId)(({ keys }) => ({ keys: { ...keys, [order.orderId]: order.orderKey } }));
  pin(order);
  redraw();
}

/**
 * A heading for the request's state, and what goes under it.
 * @param {Target} target
 * @param {FanRequest} request
 * @returns {[string, ...Child[]]}
 */
export function outcome({ sale }, { state, email, position, keptPlace, offer }) {
  /** @type {Record<string, {heading: string, text: string}>} */
  const states = words.request.states;
  const hasLapsed = state === "offered" && isPast(offer?.payBy);
  const { heading, text } = states[hasLapsed ? "lapsed" : state] ?? states.ended;
  const time = offer ? dateTime(offer.payBy, sale.timeZone) : "";
  const label = state === "bought" ? words.request.seeTickets : words.request.seeOffer;
  const isOpen = state === "bought" || (state === "offered" && !hasLapsed);
  return [
    heading,
    state === "waiting" && position ? figure(position, words.request.place) : null,
    h("p", {}, say(text, { email, time })),
    keptPlace && state === "waiting" && notice("good", words.waitlist.keptPlace),
    offer && isOpen && button(label, () => showOrder(offer), { class: "primary" }),
  ];
}

/**
 * Mail scanners open links, so only a press confirms the address.
 * @param {Sale} sale
 * @param {Opened} link
 * @typedef {import("./invitation.js").Opened} Opened
 */
export function confirmation(sale, { about = sale.id, link: token }) {
  async function confirmAddress() {
    const notes = { waitlist: noter("waitlist", about), ballot: noter("ballot", sale.id) };
    /** @type {{kind: Target["kind"], key: string}} */
    const { kind, key } = await call("/confirmations", {
      bearer: ownersJwt(sale),
      json: { token },
    });
    notes[kind]({ key }, true);
    open(kind, kind === "ballot" ? sale.id : about, key);
  }
  const { heading, text, action } = words.request.confirm;
  return screen(
    "confirm",
    card(
      heading,
      h("p", {}, text),
      refusalOf("confirm", (it) =>
        [404, 422].includes(it.status) ? words.request.deadLink : explainRefusal(it),
      ),
      button(action, () => attempt("confirm", confirmAddress), { class: "primary" }),
      button(words.request.back, () => open(undefined), { class: "quiet" }),
    ),
  );
}
