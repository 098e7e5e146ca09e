// Timed entry: a day, a time, and how many of each age. Only the fan changes any of the three.
import { call } from "../core/api.js";
import { button, check, h, notice, stack } from "../core/dom.js";
import { fieldset } from "../core/widgets.js";
import { slotsOn } from "../core/lists.js";
import { local } from "../core/format.js";
import { alert } from "../core/page.js";
import { redraw, watch } from "../core/state.js";
import { say, words } from "../core/words.js";
import { listButton } from "../offers/invitation.js";
import { holdForm, mayBeOwn, pick, REFRESH_MS, refusal, refuse, showFault } from "./hold.js";
import { visitTimes } from "./place-name.js";
import { bill, holdAt, noOffer, offerOf, totalOf } from "./prices.js";
import { counted, peopleIn, tierName, tierPicker } from "./tiers.js";

/**
 * Why the party cannot have this time, if it cannot.
 * @param {Choice} choice
 * @param {Slot | undefined} slot
 * @param {import("./prices.js").Offer} offer
 * @param {string[]} people each one's tier
 */
function obstacle({ event }, slot, offer, people) {
  if (!slot) return words.noSuchTime;
  if (slot.state === "closed" || slot.state === "ended") return words.slotStates[slot.state];
  const missing = offer.isReady && people.find((id) => !offer.prices.some((it) => it.tier === id));
  if (missing) return say(words.noSuchTier, { tier: tierName(offer.tiers, missing) });
  const size = people.length;
  if (size > event.maxPerCustomer) return say(words.limit, { count: event.maxPerCustomer });
  return slot.available < Math.max(size, 1) && !mayBeOwn(event) && words.slotFull;
}

/** @typedef {(picked: {date: string, time?: string}) => void} OnPick */

/**
 * @param {Slot} slot
 * @param {string | undefined} pickedTime
 * @param {OnPick} onPick
 * @param {string} wanted the state of the slots that can be picked
 */
function timeOption(slot, pickedTime, onPick, wanted) {
  const [date, time] = slot.id.split("T");
  const checked = time === pickedTime;
  const radio = h("input", {
    type: "radio",
    name: "slot",
    checked,
    disabled: slot.state !== wanted && !checked, // or the focus would be lost when it fills
    onchange: () => onPick({ date, time }),
  });
  const state = { open: say(words.left, { count: slot.available }), soldOut: words.soldOut }[
    slot.state
  ];
  const name = local(slot.id, { timeStyle: "short" });
  const option = check(radio, name, " ", h("small", {}, state ?? words.notOnSale));
  option.dataset.key = time;
  return option;
}

/**
 * A slot's tiers in the event's order, and those that only the slot has from the dearest down.
 * @param {import("./prices.js").Offer} offer
 */
function tiersOnSale({ tiers, prices }) {
  const sold = [...prices].sort((a, b) => b.price - a.price).flatMap(({ tier }) => tier ?? []);
  return [...new Set([...tiers.map(({ id }) => id).filter((id) => sold.includes(id)), ...sold])];
}

/**
 * The calendar and a day's times, with the slot that is picked. Nothing until the days have come.
 * @param {SaleEvent} event
 * @param {{date?: string, time?: string}} picks
 * @param {OnPick} onPick
 * @param {"open" | "soldOut"} [wanted] a waiting list is for the times that are full
 * @returns {{controls: HTMLElement[], date?: string, time?: string, slots?: Slot[], slot?: Slot,
 *   hasFull?: boolean} | undefined}
 */
export function pickTime(event, picks, onPick, wanted = "open") {
  const every = wanted === "open" ? REFRESH_MS : 10 * REFRESH_MS;
  /** @type {Day[] | undefined} */
  const days = watch("days", () => call(`/events/${event.id}/calendar`), { every: 3 * every }).data
    ?.days;
  if (!days) return;
  const stillListed = days.find((day) => day.date === picks.date);
  const first = (/** @type {string} */ state) => days.find((day) => day.state === state);
  const date = (stillListed ?? first(wanted) ?? first("open"))?.date;
  if (!date) return { controls: [notice("warning", words.noDays)] };

  const slots = slotsOn(event, date, every);
  const time = stillListed && picks.time;
  const slot = slots?.find(({ id }) => id === `${date}T${time}`);
  const times = slots?.map((each) => timeOption(each, time, onPick, wanted));
  const controls = [
    calendar(days, date, (day) => onPick({ date: day, time }), wanted),
    fieldset(words.entryTime, "options small", ...(times ?? [words.loading])),
  ];
  const hasFull = [...days, ...(slots ?? [])].some(({ state }) => state === "soldOut");
  return { controls, date, time, slots, slot, hasFull };
}

/** @param {Choice} choice */
export function pickSlot(choice) {
  const { event, picks } = choice;
  const when = pickTime(event, picks, (picked) => pick(event, picked));
  if (!when?.date) return when?.controls[0];
  const { controls, time, slots, slot, hasFull } = when;
  const [party, people] = [picks.party ?? {}, peopleIn(picks.party)];
  const sample = slot ?? slots?.find(({ state }) => state === "open");
  const offer = sample ? offerOf(choice, sample) : noOffer(event);
  const pricesOf = (/** @type {string} */ id) => offer.prices.filter(({ tier }) => tier === id);
  const tickets = people.flatMap(pricesOf);
  const fault = Boolean(slots && time) && obstacle(choice, slot, offer, people);

  function submit() {
    if (fault) return showFault();
    if (!slot || !people.length) return refuse(event, slots ? words.pickParty : words.timesLoading);
    holdAt(choice, offer, {
      slot: slot.id,
      tiers: counted(party),
      expectedTotal: totalOf(tickets),
    });
  }
  const { code, text } = refusal(event);
  const isOutdated = fault || (slots && text === words.timesLoading);
  return holdForm(
    event,
    {
      label: words.holdTickets,
      submit,
      fault: alert(!isOutdated && (code === "not_enough_places" ? words.slotFull : text)),
    },
    ...controls,
    h("div", { "data-key": "time" }, alert(fault)),
    (hasFull || code === "waiting_list") && listButton(event, words.waitlist.joinForTime),
    tierPicker(event, offer, {
      ids: tiersOnSale(offer),
      pricesOf,
      party,
      onPick: (changed) => pick(event, { party: changed }),
    }),
    slot && visitTimes(event, slot),
    ...bill(choice, offer, { tickets: slot && tickets }),
  );
}

// The calendar is a month of days to pick from. It is one tab stop, within which the arrow keys move.

/** @typedef {{date: string, state: string}} Day */

const A_SUNDAY = "2023-01-01";

/** Where this tab is looking. It follows the picked day whenever that changes. */
let cursor = { date: "", picked: "" };

/** @type {(date: string, days: number) => string} */
const after = (date, days) =>
  new Date(Date.parse(date) + days * 86_400_000).toISOString().slice(0, 10);

/**
 * @param {Day[]} days one after another, with at least one
 * @param {string} picked
 * @param {(date: string) => void} onPick
 * @param {string} wanted a day in this state can be picked, as can an open one
 */
function calendar(days, picked, onPick, wanted) {
  const states = new Map(days.map(({ date, state }) => [date, state]));
  const [earliest, latest] = [days[0].date, days[days.length - 1].date];
  const within = (/** @type {string} */ date) => [earliest, date, latest].sort()[1];
  const here = within(cursor.picked === picked ? cursor.date : picked);
  const first = `${here.slice(0, 8)}01`;
  const dates = Array.from({ length: 31 }, (_, nth) => after(first, nth)).filter((date) =>
    date.startsWith(here.slice(0, 8)),
  );
  const [earlier, later] = [`${after(first, -1).slice(0, 8)}01`, after(first, dates.length)];
  const weekStart =
    words.conventions.weekStart === "sunday" || navigator.language === "en-US" ? 0 : 1;
  const column = (/** @type {string} */ date) => (new Date(date).getUTCDay() + 7 - weekStart) % 7;

  /** @param {string} date */
  function moveTo(date) {
    cursor = { date: within(date), picked };
    return redraw();
  }
  /** @param {KeyboardEvent} event */
  async function onkeydown(event) {
    const step = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -7,
      ArrowDown: 7,
      Home: -column(here),
      End: 6 - column(here),
    }[event.key];
    const to =
      step === undefined ? { PageUp: earlier, PageDown: later }[event.key] : after(here, step);
    if (!to) return;
    event.preventDefault();
    await moveTo(to);
    /** @type {HTMLElement} */ (document.querySelector(".calendar [tabindex='0']")).focus();
  }
  // Neither of these buttons is ever disabled, which would lose the focus.
  /** @type {(sign: string, name: string, to: string, isEnd: boolean) => HTMLElement} */
  const monthButton = (sign, name, to, isEnd) =>
    button(sign, () => isEnd || moveTo(to), { "aria-label": name, "aria-disabled": String(isEnd) });
  /** @param {string} date */
  function dayButton(date) {
    const state = states.get(date);
    const why = state === "soldOut" ? words.soldOut : state !== "open" && words.notOnSale;
    const isOff = Boolean(why) && state !== wanted;
    return button(String(Number(date.slice(8))), () => (moveTo(date), isOff || onPick(date)), {
      "data-key": date,
      class: state,
      tabindex: date === here ? 0 : -1,
      "aria-label": [local(date, { dateStyle: "full" }), why].filter(Boolean).join(", "),
      "aria-disabled": String(isOff),
      "aria-pressed": String(date === picked),
    });
  }
  const weekdays = Array.from({ length: 7 }, (_, nth) => {
    const name = local(after(A_SUNDAY, nth + weekStart), { weekday: "narrow" });
    return h("span", { class: "soft", "aria-hidden": "true" }, name);
  });
  const month = local(first, { month: "long", year: "numeric" });
  return stack(
    h(
      "div",
      { class: "row spread" },
      monthButton("‹", words.earlierMonth, earlier, first <= earliest),
      h("h3", { "aria-live": "polite" }, month),
      monthButton("›", words.laterMonth, later, later > latest),
    ),
    h(
      "div",
      { class: "calendar", role: "group", "aria-label": month, onkeydown },
      ...weekdays,
      ...Array.from({ length: column(first) }, () => h("span")),
      ...dates.map(dayButton),
    ),
  );
}
