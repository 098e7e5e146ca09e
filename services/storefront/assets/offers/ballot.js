// A ballot, from before its window to its result, with all that a fan needs to check the draw.
// The beacon is only linked to. The page never fetches it, so no third party learns who entered.
import { call } from "../core/api.js";
import { h, list, listRow, notice, stack } from "../core/dom.js";
import { count, dateTime } from "../core/format.js";
import { alert, card, screen, timer } from "../core/page.js";
import { isPast, watch } from "../core/state.js";
import { recall, remember } from "../core/storage.js";
import { fieldset } from "../core/widgets.js";
import { say, words } from "../core/words.js";
import { startOf } from "../screens/sale.js";
import * as requests from "./request.js";
import { optional } from "./waitlist.js";

const MOST_CHOICES = 10;

/**
 * @typedef {import("./request.js").FanRequest} FanRequest
 * @typedef {import("./request.js").Target} Target
 *
 * @typedef {object} Ballot
 * @property {string} state
 * @property {string} opensAt
 * @property {string} closesAt
 * @property {number} maxQuantity
 * @property {"night" | "section"} choiceKind
 * @property {string[]} choices
 * @property {{round: number, at: string, url: string, value: string | null, typed: boolean}} beacon
 * @property {{entries: number, sha256: string, path: string} | null} list
 * @property {{closesAt: string, round: number, refused: boolean}[]} earlier
 */

/**
 * The window opens and closes by the clock, between two reads.
 * @param {Ballot} ballot
 */
function stageOf({ state, opensAt, closesAt, beacon }) {
  if (state === "fixed" && isPast(beacon.at)) return "waiting";
  if (state !== "scheduled" && state !== "open") return state;
  return isPast(closesAt) ? "fixing" : isPast(opensAt) ? "open" : "scheduled";
}

/**
 * @param {Sale} sale
 * @returns {{target: Target, ballot?: Ballot | null, stage?: string, entry?: FanRequest | null}}
 *   The ballot is null if there is none, and the entry is undefined until all is known.
 */
export function watchBallot(sale) {
  const path = `${sale.path}/ballot`;
  /** @type {Target} */
  const target = { kind: "ballot", sale, path: `${path}/entry` };
  const { data: ballot, problem } = watch(path, () => call(path), { every: requests.SLOW_MS });
  if (!ballot) return { target, ballot: problem?.isTransient === false ? null : undefined };
  // It goes by the server's state, so that the crowd does not all ask at the second of the close.
  const isEarly = ["scheduled", "open"].includes(ballot.state);
  const entry = requests.watchRequest(target, isEarly ? "" : ballot.state);
  return { target, ballot, stage: stageOf(ballot), entry };
}

/**
 * @param {Sale} sale
 * @param {string} choice a section's name, or a night's id
 */
function choiceName(sale, choice) {
  const night = sale.events?.find(({ id }) => id === choice);
  return night ? [night.name, startOf(night)].filter(Boolean).join(" · ") : choice;
}

/** @param {number} nth from 0 */
const choiceLabel = (nth) => say(words.ballot.choice, { number: nth + 1 });

/**
 * One menu for each choice so far, and one more. Picking what another menu has swaps the two.
 * @param {Sale} sale
 * @param {Ballot} ballot
 * @param {string[]} chosen
 * @param {(choices: string[]) => void} onPick
 */
function choiceMenus(sale, { choices, choiceKind }, chosen, onPick) {
  const length = Math.min(chosen.length + 1, choices.length, MOST_CHOICES);
  const nameOf = (/** @type {string} */ it) => choiceName(sale, it);
  const menus = Array.from({ length }, (_, nth) => {
    const none = nth ? words.ballot.noFurther : words.ballot.any[choiceKind];
    const values = choices.filter((it) => nth < chosen.length || !chosen.includes(it));
    return optional(choiceLabel(nth), none, values, nameOf, chosen[nth], (value) => {
      const next = chosen.map((it) => (it === value ? chosen[nth] : it));
      onPick(value ? next.toSpliced(nth, 1, value) : next.slice(0, nth));
    });
  });
  const rule = h("p", { class: "soft" }, words.ballot.choicesRule);
  return choices.length > 1 && fieldset(words.ballot.choices[choiceKind], "stack", ...menus, rule);
}

/**
 * @param {Sale} sale
 * @param {Ballot} ballot
 * @param {FanRequest} entry
 */
function summary(sale, { choiceKind }, { quantity, choices = [] }) {
  const names = choices.length ? choices : [words.ballot.any[choiceKind]];
  return list(
    listRow(words.tickets, count(quantity)),
    ...names.map((it, nth) => listRow(choiceLabel(nth), choiceName(sale, it))),
  );
}

/**
 * @param {string} name
 * @param {string | null | undefined} value
 */
function fact(name, value) {
  return value && h("div", {}, h("dt", { class: "soft" }, name), h("dd", {}, h("pre", {}, value)));
}

/**
 * The first digest that this device saw before the round, which no later reply can replace.
 * @param {Sale} sale
 * @param {Ballot} ballot
 * @returns {string | null}
 */
function seenDigest({ id }, { list: fixed, beacon }) {
  const name = `digest:${id}:${beacon.round}`;
  if (fixed && !recall(name) && !isPast(beacon.at)) remember(name, fixed.sha256);
  return recall(name);
}

/**
 * @param {Sale} sale
 * @param {Ballot} ballot
 * @param {FanRequest | null} entry
 */
function proofCard(sale, ballot, entry) {
  const [{ proof }, { beacon, list: fixed, earlier }] = [words.ballot, ballot];
  const when = (/** @type {string} */ time) => dateTime(time, sale.timeZone);
  const seen = seenDigest(sale, ballot);
  const isChanged = Boolean(seen && fixed && seen !== fixed.sha256);
  const link = (/** @type {string} */ href, /** @type {string} */ label) =>
    h("a", { class: "button", href, target: "_blank", rel: "noreferrer" }, label);
  const formerly = earlier.map(({ closesAt, round, refused }) =>
    say(refused ? proof.wasRefused : proof.wasMoved, { time: when(closesAt), round: `${round}` }),
  );
  return card(
    proof.title,
    alert(isChanged && say(proof.changed, { digest: `${seen}` })),
    h("p", {}, say(proof.round, { round: `${beacon.round}`, time: when(beacon.at) })),
    ...formerly.map((text) => notice("warning", text)),
    h("p", {}, fixed ? say(proof.listed, { count: fixed.entries }) : proof.listToCome),
    fixed &&
      h(
        "dl",
        { class: "stack" },
        fact(proof.digest, fixed.sha256),
        fact(proof.line, entry?.line),
        fact(proof.value, beacon.value),
      ),
    beacon.value && seen && !isChanged && notice("good", proof.unchanged),
    beacon.value && beacon.typed && notice("warning", proof.typed),
    fixed && link(fixed.path, proof.seeList),
    isPast(beacon.at) && /^https?:/.test(beacon.url) && link(beacon.url, proof.compare),
    h(
      "details",
      {},
      h("summary", {}, proof.what),
      stack(...[proof.how, proof.proves, proof.provesNot].map((text) => h("p", {}, text))),
    ),
  );
}

/**
 * @param {Target} target
 * @param {Ballot} ballot
 * @param {FanRequest | null} entry
 */
function entryForm(target, ballot, entry) {
  const wishes = requests.draftOf(target) ?? {};
  const choices = wishes.choices?.filter((it) => ballot.choices.includes(it)) ?? [];
  const parts = { label: words.ballot.enter, most: ballot.maxQuantity, fields: { choices } };
  const menus = choiceMenus(target.sale, ballot, choices, (picked) =>
    requests.edit(target, { ...wishes, choices: picked }),
  );
  return [
    requests.requestForm(target, entry, wishes, parts, menus),
    entry && requests.cancelButton(target),
  ];
}

/**
 * @param {ReturnType<typeof watchBallot>} reading
 * @param {...Child} below
 */
export function ballotScreen({ target, ballot, stage = "", entry }, ...below) {
  if (!ballot || entry === undefined) return;
  const { sale } = target;
  /** @type {Record<string, {heading: string, text: string}>} */
  const stages = words.ballot.stages;
  const { heading, text } = stages[stage] ?? stages.refused;
  const [closes, opens, draw] = [ballot.closesAt, ballot.opensAt, ballot.beacon.at].map((time) =>
    dateTime(time, sale.timeZone),
  );
  const about = h("p", {}, say(text, { closes, draw }));
  const isOpen = stage === "open";
  const isEditing = isOpen && (!entry || Boolean(requests.draftOf(target)));
  const cards = [];
  // A refused ballot keeps its entries for the next window, and has no round to check.
  const isRefused = stage === "refused";
  const mayLeave = isOpen || isRefused;
  if (entry && !isEditing) {
    const state = entry.state === "unconfirmed" && !mayLeave ? "leftOut" : entry.state;
    const [title, ...news] = requests.outcome(target, { ...entry, state });
    const rank = { rank: entry.rank ?? 0, count: ballot.list?.entries ?? 0 };
    cards.push(
      card(
        title,
        ...news,
        Boolean(entry.rank) && notice("", say(words.ballot.rank, rank)),
        summary(sale, ballot, entry),
        isOpen && requests.changeButton(target, entry),
        ...(mayLeave ? requests.leaveButton(target, words.ballot) : []),
        ...(state === "waiting" ? requests.leaveButton(target, words.waitlist) : []),
      ),
    );
  }
  cards.push(
    card(
      heading,
      !entry && requests.whyNone(target),
      stage === "scheduled" &&
        h("p", { class: "figure" }, h("strong", {}, timer(ballot.opensAt)), opens),
      about,
      ...(isEditing ? entryForm(target, ballot, entry) : []),
    ),
  );
  if (isRefused) cards.reverse();
  const key = `ballot ${stage} ${isEditing || entry?.state}`;
  return screen(key, ...cards, ...below, !isRefused && proofCard(sale, ballot, entry));
}
