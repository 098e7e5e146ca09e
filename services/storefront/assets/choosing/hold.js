// What every way of choosing shares: the fan's picks, their address, and the request for a hold.
//
// Asking only records the request. Each tab that finds one sends it, under the one key that the
// fan's next order will have, so neither a second tab nor a reload can make a second order.
import { asProblem, call, now, randomKey } from "../core/api.js";
import { form, h } from "../core/dom.js";
import { claimsOf, jwtFor, ownersJwt, progressOf, recorder } from "../core/fan.js";
import { dateTime } from "../core/format.js";
import { alert } from "../core/page.js";
import { discard, isPast, redraw, watch } from "../core/state.js";
import { remember } from "../core/storage.js";
import { explain, language, say, words } from "../core/words.js";
import { listButton } from "../offers/invitation.js";
import { addressFrom, emailField } from "./email.js";

export const REFRESH_MS = 3000;
const MAX_RETRY_MS = 90_000; // so that a page that is opened tomorrow holds nothing unasked
const DISPLAY_LAG_MS = 4000; // what is on sale is cached, and may be this far behind a hold
export const CODE_READINGS = "code "; // how the keys of price lists with a code applied begin
const CODE_REFUSALS = ["unknown_code", "code_spent", "code_ended", "too_many_codes"];

/** @type {{problem: Problem | string, about: string, at: number} | undefined} */
let last;

/** A refusal concerns what was asked for, and goes when the fan changes that.
 * @param {SaleEvent} event */
function asked(event) {
  const { picks, email, holdKey } = progressOf(event.id);
  return JSON.stringify([picks, email, holdKey]);
}

/**
 * @param {SaleEvent} event
 * @param {Problem | string} problem the server's refusal, or the page's own
 */
export function refuse(event, problem) {
  last = { problem, about: asked(event), at: now() };
  redraw();
}

/** @param {string} text one of the page's own refusals, whose cause has gone */
export function forgetRefusal(text) {
  if (last?.problem === text) last = undefined;
}

/** Answers a press of the button when what stands in its way is on the screen already. */
export function showFault() {
  document.querySelector(".notice.bad")?.scrollIntoView({ block: "center" });
}

/**
 * Keeps a promo code's refusal with the fan's picks, if that is what the problem is.
 * @param {SaleEvent} event
 * @param {string | undefined} sent the promo code
 * @param {Problem} problem
 */
export function noteCodeRefusal(event, sent, { code, retryAfter }) {
  const isAboutCode = CODE_REFUSALS.includes(code);
  if (isAboutCode && progressOf(event.id).picks?.code === sent)
    pick(event, { codeRefusal: { code, retryAfter } });
  return isAboutCode;
}

/**
 * @param {SaleEvent} event
 * @returns {{code?: string, text?: string}}
 */
export function refusal(event) {
  // Prices that are still loading stand in the way whatever is asked, here or in another tab.
  const stands = last?.about === asked(event) || last?.problem === words.pricing.loading;
  const problem = stands ? last?.problem : undefined;
  if (typeof problem !== "object") return { text: problem };
  const { code, document } = problem;
  if (code === "tier_rule") return { code, text: document.detail }; // in the language we asked for
  if (code === "limit_exceeded" && event.tour) return { code, text: words.nights.overLimit };
  const isSpent = code === "hold_allowance_spent";
  const text = isSpent
    ? say(words.holdAgainAt, { time: dateTime(document.until, event.timeZone) })
    : explain(problem);
  return { code, text };
}

/** @returns {string[]} seats that were refused so lately that the display may still offer them */
export function refusedSeats() {
  if (typeof last?.problem !== "object" || isPast(last.at + DISPLAY_LAG_MS)) return [];
  return last.problem.document.seats ?? [];
}

/**
 * Whether places that the display calls taken may be the fan's own, just held or just let go.
 * @param {SaleEvent} event
 */
export function mayBeOwn(event) {
  const { asking, freedAt = 0 } = progressOf(event.id);
  return Boolean(asking) || !isPast(freedAt + DISPLAY_LAG_MS);
}

/**
 * @param {SaleEvent} event
 * @param {Picks} change
 */
export function pick(event, change) {
  // What is held must be what the screen names, so nothing changes while a hold is being asked for.
  recorder(event.id)(({ picks, asking }) => (asking ? {} : { picks: { ...picks, ...change } }));
}

/** @param {SaleEvent} event */
function emailOf(event) {
  return progressOf(event.id).email ?? addressFrom(claimsOf(jwtFor(event)).email);
}

/**
 * @param {Choice} choice
 * @param {object} selection
 */
export function askForHold({ event, turn }, selection) {
  const json = { ...selection, email: addressFrom(emailOf(event)) || undefined };
  last = undefined;
  recorder(event.id)(({ asking, order, holdKey: key = randomKey() }) =>
    asking || order ? {} : { holdKey: key, asking: { key, json, turn, at: now() } },
  );
}

/**
 * What a hold is sent with, and so is the check of a code.
 * @param {SaleEvent} event
 * @param {Turn} [turn]
 */
export function credentials(event, turn) {
  const bearer = turn ? (event.queue.requireJwt ? ownersJwt(event) : null) : jwtFor(event);
  // As a header, a language that the server lacks gives English. As a field, it would be refused.
  const headers = { "Accept-Language": language, ...(turn && { "X-Queue-Token": turn.token }) };
  return { bearer, headers };
}

/** Sends the request that is on record, if there is one. @param {SaleEvent} event */
export function sendHold(event) {
  const [{ asking }, record] = [progressOf(event.id), recorder(event.id)];
  if (!asking) return;
  if (isPast(asking.at + MAX_RETRY_MS)) {
    record({ asking: undefined });
    return refuse(event, words.problems.unavailable);
  }
  const { key, json, turn } = asking;
  const { bearer, headers: own } = credentials(event, turn);
  const headers = { ...own, "Idempotency-Key": key };
  const isOnRecord = () => JSON.stringify(progressOf(event.id).asking) === JSON.stringify(asking);
  async function send() {
    try {
      const order = await call(`/events/${event.id}/holds`, { bearer, headers, json });
      const current = { id: order.orderId, turnEndsAt: turn?.endsAt };
      record(({ keys, holdKey }) => ({
        keys: { [order.orderId]: order.orderKey, ...keys },
        // Another tab may have had this answer long ago, and moved on.
        ...(holdKey === key && { order: current, asking: undefined, holdKey: randomKey() }),
      }));
    } catch (error) {
      const problem = asProblem(error);
      if (problem.isTransient) throw problem;
      if (problem.status === 401) remember("refusedJwt", bearer);
      if (problem.code === "not_admitted") discard("line ");
      if (isOnRecord()) record({ asking: undefined });
      // The key has made an order whose answer was lost. It lapses, and the next needs a new key.
      if (problem.code === "idempotency_key_reused")
        record(({ holdKey }) => (holdKey === key ? { holdKey: randomKey() } : {}));
      if (problem.code === "price_changed") discard(CODE_READINGS);
      if (!noteCodeRefusal(event, json.code, problem)) refuse(event, problem);
    }
  }
  watch(`hold ${JSON.stringify(asking)}`, send, { inBackground: true });
}

/**
 * A panel's form, which ends with the address and any refusal.
 * @param {SaleEvent} event
 * @param {object} parts
 * @param {string} parts.label
 * @param {() => void} parts.submit
 * @param {HTMLElement} [parts.fault] in place of the usual refusal
 * @param {...Child} children
 */
export function holdForm(event, { label, submit, fault }, ...children) {
  const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) =>
    recorder(event.id)({ email: target.value });
  const value = emailOf(event);
  const fallback = addressFrom(claimsOf(ownersJwt(event)).email); // the server's, for a blank field
  const { code } = refusal(event);
  const isSoldOut =
    code === "waiting_list" || (code === "not_enough_places" && event.waitlist?.open);
  return form(
    progressOf(event.id).asking ? words.holding : label,
    submit,
    ...children,
    emailField({ value, oninput, placeholder: fallback }),
    h(
      "p",
      { class: "soft", "data-key": "email" },
      value || fallback ? words.emailHint : words.noEmail,
    ),
    fault ?? alert(refusal(event).text),
    isSoldOut && !event.sells.slots && listButton(event),
  );
}
