// What the operator has said of an event, around whichever screen is shown. A plain event never
// loads this file.
import { call } from "../core/api.js";
import { h, notice } from "../core/dom.js";
import { dateTime } from "../core/format.js";
import { inLanguage } from "../core/in-language.js";
import { card } from "../core/page.js";
import { redraw, watch } from "../core/state.js";
import { say, words } from "../core/words.js";

/** The terms can be long and few fans read them, so they are fetched only when they are opened. */
let wantsTerms = false;

/** @param {Words} text a blank line starts a paragraph */
function prose(text) {
  const paragraphs = inLanguage(text)
    .trim()
    .split(/\n\s*\n/);
  return h("div", { class: "prose" }, ...paragraphs.map((it) => h("p", { dir: "auto" }, it)));
}

/**
 * @param {string} term
 * @param {string} value
 * @param {...(string | null)} more
 */
function fact(term, value, ...more) {
  const lines = more.map((line) => line && h("dd", { class: "soft" }, line));
  return h("div", {}, h("dt", { class: "soft" }, term), h("dd", {}, value), ...lines);
}

/** @param {SaleEvent} event */
function aboutCard({ venue, doorsAt, startsAt, timeZone, description }) {
  const isNearStart = doorsAt && startsAt && Date.parse(startsAt) - Date.parse(doorsAt) < 432e5;
  const facts = [
    venue && fact(words.details.venue, venue.name, venue.address),
    doorsAt && fact(words.details.doors, dateTime(doorsAt, timeZone, isNearStart ? {} : undefined)),
  ];
  const parts = [
    facts.some(Boolean) && h("dl", { class: "particulars" }, ...facts),
    description && prose(description),
  ];
  return parts.some(Boolean) && card(words.details.title, ...parts);
}

/** @param {SaleEvent} event */
function newDate({ postponed, timeZone }) {
  if (!postponed) return null;
  const { from, message } = postponed;
  const was = from && ` ${say(words.details.postponedFrom, { time: dateTime(from, timeZone) })}`;
  const heading = h("p", {}, h("strong", {}, words.details.postponed), was);
  return notice("warning", heading, prose(message));
}

/** @param {SaleEvent} event */
function termsFold({ id }) {
  const read = () => call(`/events/${id}`);
  const terms = wantsTerms && watch(`terms ${id}`, read, { every: 60_000 }).data?.terms;
  function onclick() {
    wantsTerms = true;
    redraw();
  }
  const text = terms ? prose(terms) : h("p", {}, words.loading);
  return h("details", {}, h("summary", { onclick }, words.details.terms), text);
}

/** @param {SaleEvent} event */
function smallPrint(event) {
  const { seller, hasTerms } = event;
  const taxNumber = seller?.taxNumber ? `${words.details.taxNumber} ${seller.taxNumber}` : null;
  const soldBy =
    seller && h("dl", {}, fact(words.details.seller, seller.name, seller.address, taxNumber));
  return (
    (seller || hasTerms) && h("div", { class: "small-print" }, soldBy, hasTerms && termsFold(event))
  );
}

/**
 * The seller and the terms are under every screen, so a fan can always read them before paying.
 * @param {SaleEvent} event
 * @param {boolean} isWelcome
 * @returns what goes above the screen, and then all that goes below it
 */
export function describe(event, isWelcome) {
  const cover =
    isWelcome && event.picture ? h("img", { class: "cover", src: event.picture, alt: "" }) : null;
  const news = newDate(event);
  return [
    news ? h("div", {}, news, cover) : cover,
    isWelcome && aboutCard(event),
    smallPrint(event),
  ];
}
