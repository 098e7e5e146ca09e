// The ballot of an event or a tour: its window, its list and its draw. The figures follow the
// ballot by themselves. The forms are made again only when it changes, so typing is not lost.
import { asProblem } from "../assets/core/api.js";
import { field, fill, h, notice, patch, stack } from "../assets/core/dom.js";
import { count, dateTime } from "../assets/core/format.js";
import { ZONE_HERE } from "./forms.js";
import { reporter, verbatim } from "./order-lists.js";
import { may, mayWorkOn, withKey } from "./session.js";
import { editor, time } from "./settings-controls.js";
import { actionForm, confirmFirst, keepFresh, pane, panes, Refusal } from "./widgets.js";
import { totals } from "./widgets.js";
import { entryOf, say, t } from "./words.js";

/** @typedef {import("./owners.js").Owner} Owner */
/** @typedef {import("./order-lists.js").Row} Ballot */
/**
 * @typedef {object} Desk what the forms share
 * @property {Owner} owner
 * @property {(time: string) => string} when
 * @property {(below: string, options: object) => Promise<unknown>} send and then read the ballot again
 * @property {import("./order-lists.js").Act} act
 */

/** @type {Record<string, "warning" | "bad" | "good">} */
const TONES = { open: "good", waiting: "warning", drawn: "good", refused: "bad" };

/** @param {string} hex */
const code = (hex) => h("code", { class: "digest" }, hex);

/**
 * @param {string} href
 * @param {string} text
 */
const link = (href, text) =>
  h("p", {}, h("a", { href, target: "_blank", rel: "noreferrer" }, text));

/**
 * @param {Ballot} ballot
 * @param {Desk} desk
 */
function facts(
  { state, opensAt, closesAt, counts, beacon, beaconFault, list, progress },
  { when },
) {
  const words = t.ballot;
  const isCounted = state !== "scheduled";
  return [
    notice(TONES[state] ?? "", entryOf(words.states, state)),
    state === "waiting" && beaconFault && verbatim(beaconFault),
    totals([
      [words.opensAt, when(opensAt)],
      [words.closesAt, when(closesAt)],
    ]),
    isCounted &&
      totals([
        [words.entries, count(counts.confirmed)],
        [words.tickets, count(counts.tickets)],
        [words.unconfirmed, count(counts.unconfirmed)],
      ]),
    h("h3", {}, words.beacon),
    totals([
      [words.round, `${beacon.round}`],
      [words.roundAt, when(beacon.at)],
    ]),
    beacon.value && totals([[beacon.typed ? words.typedValue : words.value, code(beacon.value)]]),
    beacon.value && link(beacon.url, words.compare),
    list && h("h3", {}, words.list),
    list &&
      totals([
        [words.fixedAt, when(list.fixedAt)],
        [words.digest, code(list.sha256)],
      ]),
    list && link(list.path, words.openList),
    progress && drawProgress(progress, list.entries),
  ];
}

/**
 * @param {Ballot} progress
 * @param {number} entries
 */
function drawProgress({ listed, offers, places, drawnAt }, entries) {
  const words = t.ballot;
  const text = say(words.progress, { done: listed, all: entries, offers, places });
  return stack(
    h("h3", {}, words.draw),
    !drawnAt && h("meter", { value: listed, max: entries, "aria-label": text }),
    h("p", {}, text),
    h("p", {}, h("a", { href: "#waitlist" }, words.toWaitlist)),
  );
}

/**
 * @param {Ballot | null} ballot
 * @param {Desk} desk
 */
function windowForm(ballot, { owner, when, send, act }) {
  const words = t.ballot;
  const isRefused = ballot?.state === "refused";
  const context = { ...owner, timeZone: owner.timeZone ?? ZONE_HERE };
  const [opens, closes] = [
    editor("ballot.opensAt", time, ballot?.opensAt, context, words.opensAt),
    editor("ballot.closesAt", time, isRefused ? null : ballot?.closesAt, context, words.closesAt),
  ];
  for (const { element } of [opens, closes])
    element.querySelector("input")?.toggleAttribute("required", true);

  async function save() {
    const json = { opensAt: opens.read("opensAt"), closesAt: closes.read("closesAt") };
    if (Date.parse(json.closesAt) <= Date.parse(json.opensAt))
      throw new Refusal(words.closesFirst, "closesAt");
    const answer = await confirmFirst(
      say(words.setQuestion, { time: when(json.closesAt) }),
      words.set,
      ballot ? words.moveMeans : words.setMeans,
    );
    if (answer) await send("", { method: "PUT", json, ...answer });
  }
  async function remove() {
    const answer = await confirmFirst(words.removeQuestion, words.remove, words.removeMeans);
    if (answer) await send("", { method: "DELETE", ...answer });
  }
  return pane(
    isRefused ? words.reopen : words.window,
    h("p", { class: "soft" }, isRefused ? words.reopenHint : words.windowHint),
    actionForm(words.set, save, opens.element, closes.element),
    ballot?.counts.confirmed === 0 && h("div", {}, act(words.remove, remove)),
  );
}

/**
 * @param {Ballot} ballot
 * @param {Desk} desk
 */
function valueForm({ beacon }, { send }) {
  const words = t.ballot;
  const round = `${beacon.round}`; // with no separators, as the relay shows it
  const input = h("input", { name: "value", required: true, spellcheck: "false" });
  async function draw() {
    const value = input.value.replace(/[\s"]/g, "").toLowerCase();
    if (!/^[0-9a-f]{64}$/.test(value)) throw new Refusal(words.notAValue, "value");
    const answer = await confirmFirst(
      say(words.drawQuestion, { round }),
      words.drawNow,
      code(value),
      words.drawMeans,
    );
    if (answer) await send("/value", { method: "PUT", json: { value }, ...answer });
  }
  return pane(
    words.typeValue,
    h("p", { class: "soft" }, words.valueHint),
    link(beacon.url, say(words.openRound, { round })),
    actionForm(words.drawNow, draw, field(words.randomness, input)),
  );
}

/**
 * @param {Ballot | null} ballot
 * @param {Desk} desk
 */
function formFor(ballot, desk) {
  if (!may("manager")) return null;
  if (!ballot || ["scheduled", "open", "refused"].includes(ballot.state))
    return windowForm(ballot, desk);
  return ballot.state === "waiting" ? valueForm(ballot, desk) : null;
}

/**
 * @param {Owner} owner
 * @param {AbortSignal} signal
 */
export async function ballot(owner, signal) {
  const { tour, timeZone = ZONE_HERE } = owner;
  const title = t.shell.views.ballot;
  if (tour) {
    const there = h("p", {}, h("a", { href: `?tour=${tour}#ballot` }, t.shell.itsTour));
    return [pane(title, h("p", {}, t.ballot.ofNight), mayWorkOn(tour) && there)];
  }
  const path = `${owner.path}/ballot`;
  const { outcome, act } = reporter(() => fresh.refresh());
  /** @type {Desk} */
  const desk = {
    owner,
    act,
    when: (moment) => dateTime(moment, timeZone),
    send: (below, options) => withKey(path + below, options).then(() => fresh.refresh()),
  };
  const [figures, forms] = [stack(), h("div")];
  let formsAreFor = "";

  /** @param {Ballot | null} latest */
  function show(latest) {
    patch(figures, ...(latest ? facts(latest, desk) : [h("p", {}, t.ballot.none)]));
    const stage = `${latest?.state === "scheduled" ? "open" : latest?.state} ${latest?.closesAt}`;
    if (formsAreFor !== (formsAreFor = stage)) fill(forms, formFor(latest, desk));
    forms.hidden = !forms.firstChild;
  }
  const read = () =>
    withKey(path).catch((error) =>
      asProblem(error).status === 404 ? null : Promise.reject(error),
    );
  const fresh = keepFresh(signal, read, show);
  await fresh.ready;
  return [panes(pane(title, fresh.warning, outcome, figures), forms)];
}
