// The large panel that tells the door what to do, and the words for each answer.
import { placeName } from "../../assets/choosing/place-name.js";
import { asProblem } from "../../assets/core/api.js";
import { fill, h } from "../../assets/core/dom.js";
import { dateTime } from "../../assets/core/format.js";
import { inLanguage } from "../../assets/core/in-language.js";
import { problemText } from "../widgets.js";
import { entryOf, say, t } from "../words.js";
import { endAttempt } from "./check.js";
import { list } from "./list.js";

/** @typedef {import("./check.js").Decision} Decision */

const GREEN_MS = 6000;

export const verdict = h("div", { role: "alert" });
/** What can be done about the verdict. It goes when the verdict does. */
export const followUp = h("div", { class: "stack" });

let clearing = 0;
let newest = 0;

/**
 * @param {"" | "yes" | "no" | "unsure" | "brief"} tone
 * @param {string} title
 * @param {...Child} details
 */
export function tell(tone, title, ...details) {
  // Or a ticket that fails to scan would seem to have the last fan's green.
  clearTimeout(clearing);
  if (tone === "yes") clearing = setTimeout(() => tell("", t.door.ready), GREEN_MS);
  verdict.className = `verdict ${tone}`;
  const lines = details.map((it) => (it && typeof it === "string" ? h("p", {}, it) : it));
  fill(verdict, h("strong", {}, title), ...lines);
  fill(followUp);
}

/**
 * Shows how a request ends, unless another has begun: its verdict would be taken for the next fan's.
 * @template T
 * @param {Promise<T>} request
 * @param {(outcome: T) => unknown} show
 * @param {string} [noAnswer] what to do if the server cannot be reached
 */
export async function showWhenDone(request, show, noAnswer = t.door.needsNetwork) {
  const turn = ++newest;
  tell("", t.door.checking);
  try {
    const outcome = await request;
    if (turn === newest) show(outcome);
  } catch (error) {
    const { isTransient, document, message } = asProblem(error);
    const why = isTransient ? noAnswer : (problemText(document) ?? message);
    if (turn === newest) tell("unsure", t.door.tryAgain, why);
  }
}

/**
 * @param {string} time
 * @param {string} [zone]
 */
function when(time, zone = list.latest?.event.timeZone ?? "UTC") {
  return dateTime(time, zone, { month: "short", day: "numeric" });
}

/** @param {Decision} decision */
export function titleOf({ result, timing, ticket }) {
  return entryOf(t.door.verdicts, (result === "void" && ticket?.voidedAs) || timing || result);
}

/**
 * The tier, the place, and why the ticket is refused.
 * @param {Decision} decision
 */
export function detailsOf({ result, timing, ticket = {}, name, event, isFlagged }) {
  const { seat, section, row, number, slotStartsAt, lastEntryAt, usedAt, gate } = ticket;
  const tier = ticket.tierName ? inLanguage(ticket.tierName) : ticket.tier;
  const place = /** @type {Partial<Item>} */ ({ seat, section, row, number });
  const lines = [
    slotStartsAt
      ? say(t.door.slot, { time: when(slotStartsAt) })
      : (seat || section) && placeName(place),
    timing === "late" &&
      !isFlagged &&
      lastEntryAt &&
      say(t.door.lastEntry, { time: when(lastEntryAt) }),
    result === "alreadyUsed" && usedAt && say(t.door.cameIn, { time: when(usedAt) }),
    result === "alreadyUsed" && gate && say(t.door.gateNamed, { gate }),
    result === "void" && ticket.voidedAs === "replaced" && t.door.askForNewest,
    result === "admitted" && isFlagged && t.door.flagged,
    result === "unverified" && t.door.cannotVerify,
    event && say(t.door.isFor, { name: inLanguage(event.name) }),
    event?.startsAt && when(event.startsAt, event.timeZone),
  ];
  return [
    tier && h("p", { class: "tier" }, tier),
    name !== undefined && h("p", { class: "tier" }, name ?? t.door.noName),
    ...lines.map((text) => text && h("p", {}, text)),
  ];
}

/** @param {Decision} decision */
export function showDecision(decision) {
  const { result } = decision;
  const tone = result === "admitted" ? "yes" : result === "unverified" ? "unsure" : "no";
  tell(tone, titleOf(decision), ...detailsOf(decision));
  endAttempt(decision);
}
