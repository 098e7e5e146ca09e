// An event's waiting list: asking for tickets, and then the fan's place.
import { pickTime } from "../choosing/slots.js";
import { menu } from "../choosing/tiers.js";
import { check, field, h, list, listRow, notice } from "../core/dom.js";
import { stockOf } from "../core/event.js";
import { progressOf } from "../core/fan.js";
import { count, dateTime, local, money } from "../core/format.js";
import { card, screen } from "../core/page.js";
import { isPast } from "../core/state.js";
import { say, words } from "../core/words.js";
import { startOf } from "../screens/sale.js";
import { span } from "./offer.js";
import * as requests from "./request.js";

/** @typedef {import("./request.js").Wishes} Wishes */

/**
 * A menu whose first option is to have no wish.
 * @template T
 * @param {string} label
 * @param {string} none
 * @param {T[]} values
 * @param {(value: T) => string} nameOf
 * @param {T | null | undefined} chosen
 * @param {(value: T | undefined) => void} onPick
 */
export function optional(label, none, values, nameOf, chosen, onPick) {
  const at = values.findIndex((value) => value === chosen) + 1;
  const control = menu([none, ...values.map(nameOf)], at, (nth) => onPick(values[nth - 1]));
  return field(label, control);
}

/**
 * @param {SaleEvent} event
 * @param {Wishes} wishes
 * @param {(change: Wishes) => void} change
 */
function seatWishes(event, { section, maxPrice, accessible = false }, change) {
  const sections = stockOf(event, requests.SLOW_MS, true)?.sections ?? [];
  const names = sections.map((it) => it.section);
  const prices = sections
    .filter((it) => !section || it.section === section)
    .flatMap((it) => [it.minPrice ?? [], it.maxPrice ?? []].flat());
  // The highest price is the same as no top price.
  const dearest = Math.max(...prices);
  const tops = [...new Set([...prices.filter((it) => it < dearest), maxPrice ?? []].flat())];
  const { waitlist } = words;
  const onchange = () => change({ accessible: !accessible });
  return {
    fields: { section: section ?? undefined, maxPrice: maxPrice ?? undefined, accessible },
    controls: [
      names.length > 1 &&
        optional(words.section, waitlist.anySection, names, String, section, (it) =>
          change({ section: it, maxPrice: undefined }),
        ),
      tops.length > 0 &&
        optional(
          waitlist.topPrice,
          waitlist.anyPrice,
          tops.sort((a, b) => a - b),
          (it) => money(it, event.currency),
          maxPrice,
          (it) => change({ maxPrice: it }),
        ),
      check(h("input", { type: "checkbox", checked: accessible, onchange }), words.needAccessible),
    ],
  };
}

/**
 * @param {SaleEvent} event
 * @param {Wishes} wishes
 * @param {(change: Wishes) => void} change
 */
function slotWishes(event, wishes, change) {
  const { controls = [], slot } = pickTime(event, wishes, change, "soldOut") ?? {};
  return { fields: slot ? { slot: slot.id } : words.waitlist.pickTime, controls };
}

/**
 * What the fan had picked when they met the sell-out.
 * @param {SaleEvent} event
 * @returns {Wishes}
 */
function picked({ id }) {
  const { quantity, section, accessible, date, time, party, tiers } = progressOf(id).picks ?? {};
  const people = Object.values(party ?? tiers ?? {}).reduce((sum, it) => sum + it, 0);
  return { quantity: people || quantity, section, accessible, date, time };
}

/**
 * @param {SaleEvent} event
 * @param {import("./request.js").FanRequest} request
 */
function summary({ currency }, { quantity, section, maxPrice, slot, accessible }) {
  return list(
    listRow(words.tickets, count(quantity) + (accessible ? ` · ${words.accessible}` : "")),
    slot
      ? listRow(words.entryTime, local(slot, { dateStyle: "medium", timeStyle: "short" }))
      : listRow(words.section, section ?? words.waitlist.anySection),
    maxPrice != null && listRow(words.waitlist.topPrice, money(maxPrice, currency)),
  );
}

/**
 * @param {SaleEvent} event
 * @param {object} context
 * @param {Sale} context.sale whose line the fan may be in
 * @param {Entry} [context.entry]
 * @param {boolean} context.isSoldOut
 * @param {...Child} below
 */
export function waitlistScreen(event, { sale, entry, isSoldOut }, ...below) {
  const [{ waitlist }, { id }] = [words, event];
  /** @type {import("./request.js").Target} */
  const target = { kind: "waitlist", sale: event, path: `/events/${id}/waitlist` };
  const isInLine = Boolean(entry?.data?.pollAfterSeconds || entry?.data?.accessToken);
  // A whole line comes here at the moment of the sell-out, so it asks nothing until a fan acts.
  const isCrowd = isInLine && !progressOf(id).waitlist && !history.state?.link;
  const request = isCrowd ? null : requests.watchRequest(target);
  if (request === undefined) return;

  const night =
    sale !== event && h("h3", {}, [event.name, startOf(event)].filter(Boolean).join(" · "));
  const { keepPlaceUntil } =
    (event.waitlist?.open ? event.waitlist : entry?.board?.stock?.waitlist) ?? {};
  const time =
    keepPlaceUntil && !isPast(keepPlaceUntil) && dateTime(keepPlaceUntil, event.timeZone, {});
  const [draft, isLive] = [requests.draftOf(target), requests.isLive(request)];
  if (request && isLive && (!draft || request.state === "offered")) {
    const [heading, ...news] = requests.outcome(target, request);
    const own =
      request.state === "offered"
        ? []
        : [requests.changeButton(target, request), ...requests.leaveButton(target, waitlist)];
    const rule = request.state === "waiting" && h("p", { class: "soft" }, waitlist.firstThatFits);
    const status = card(heading, night, ...news, summary(event, request), rule, ...own);
    return screen(`waitlist ${request.state}`, status, ...below);
  }

  const ending = request && !isLive && card(...requests.outcome(target, request));
  const isOver = isPast(event.saleClosesAt);
  if (isOver || !(event.waitlist?.enabled || isLive)) {
    const [heading, text] = isOver
      ? [words.closed, words.closedText]
      : [waitlist.title, words.request.problems.waitlist_off];
    return screen("no list", ending || card(heading, h("p", {}, text)), ...below);
  }
  const wishes = draft ?? picked(event);
  const change = (/** @type {Wishes} */ it) => requests.edit(target, { ...wishes, ...it });
  const isTimed =
    event.sells.slots && (wishes.date || !(event.sells.seats || event.sells.standing));
  const { fields, controls } = (isTimed ? slotWishes : seatWishes)(event, wishes, change);
  const queueId = isInLine && !isLive ? progressOf(sale.id).queueId : undefined;
  const parts = {
    label: waitlist.join,
    most: sale.maxPerCustomer,
    fields: typeof fields === "string" ? fields : { ...fields, queueId },
  };
  const about = say(waitlist.about, { time: span(event.waitlist?.offerSeconds ?? 0) });
  const asking = card(
    isLive ? words.request.change : isSoldOut && !ending ? words.soldOut : waitlist.title,
    night,
    !request && requests.whyNone(target),
    h("p", {}, isLive ? waitlist.changeRule : about),
    queueId && time && notice("good", say(waitlist.keepPlace, { time })),
    requests.requestForm(target, request, wishes, parts, ...controls),
    isLive && requests.cancelButton(target),
  );
  return screen(`waitlist form ${request?.state}`, ending, asking, ...below);
}
