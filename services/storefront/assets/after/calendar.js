// A calendar entry for the show or the visit, as RFC 5545 has it. Calendars are often shared, so it
// has nothing that opens the tickets.
import { now } from "../core/api.js";
import { button } from "../core/dom.js";
import { dateTime } from "../core/format.js";
import { slotsOn } from "../core/lists.js";
import { download } from "../core/widgets.js";
import { words } from "../core/words.js";

const LONGEST_LINE_BYTES = 75;
const SEQUENCE_FROM = Date.UTC(2025, 0);

/** @param {string} text */
function escaped(text) {
  return text
    .replace(/[\\;,]/g, "\\$&")
    .replace(/\r\n?|\n/g, "\\n")
    .replace(/\p{Cc}/gu, " ");
}

/** @param {string | number} time */
function utc(time) {
  return new Date(time).toISOString().replace(/[-:]|\.\d+/g, "");
}

/** @param {string} line is broken between characters, never inside one */
function folded(line) {
  let [text, bytes] = ["", 0];
  for (const character of line) {
    const size = new TextEncoder().encode(character).length;
    if (bytes + size > LONGEST_LINE_BYTES) [text, bytes] = [`${text}\r\n `, 1];
    [text, bytes] = [text + character, bytes + size];
  }
  return `${text}\r\n`;
}

/**
 * @param {SaleEvent} event
 * @param {string} id of the order or the transfer
 * @param {{startsAt: string, endsAt?: string | null, doorsAt?: string | null}} times
 */
function calendarFile({ name, venue, timeZone }, id, { startsAt, endsAt, doorsAt }) {
  const url = `${location.origin}/?tickets`;
  const doors = doorsAt ? `${words.details.doors}: ${dateTime(doorsAt, timeZone, {})}\n` : "";
  const lines = [
    "BEGIN:VCALENDAR",
    "VERSION:2.0",
    "PRODID:-//onsale//storefront//EN",
    "BEGIN:VEVENT",
    `UID:${id}@${location.hostname}`,
    `DTSTAMP:${utc(now())}`,
    // A count of seconds, so that a later download replaces the entry whatever has changed.
    `SEQUENCE:${Math.max(0, Math.floor((now() - SEQUENCE_FROM) / 1000))}`,
    `DTSTART:${utc(startsAt)}`,
    endsAt && Date.parse(endsAt) > Date.parse(startsAt) && `DTEND:${utc(endsAt)}`,
    `SUMMARY:${escaped(name)}`,
    venue && `LOCATION:${escaped([venue.name, venue.address].filter(Boolean).join(", "))}`,
    `DESCRIPTION:${escaped(`${doors}${words.myTickets}: ${url}`)}`,
    `URL:${url}`,
    "END:VEVENT",
    "END:VCALENDAR",
  ];
  return new Blob(
    lines.map((line) => (line ? folded(line) : "")),
    { type: "text/calendar" },
  );
}

/**
 * Nothing, if no time is known.
 * @param {SaleEvent} event
 * @param {string} id of the order or the transfer
 * @param {string | null | undefined} slotId
 * @returns {Child}
 */
export function calendarButton(event, id, slotId) {
  const slot =
    slotId && slotsOn(event, slotId.slice(0, 10), 60_000, true)?.find((it) => it.id === slotId);
  const times = slotId ? slot && { startsAt: slot.startsAt, endsAt: slot.lastEntryAt } : event;
  if (!times || !times.startsAt) return;
  const { startsAt } = times;
  const save = () => download(calendarFile(event, id, { ...times, startsAt }), `${event.id}.ics`);
  return button(words.mine.calendar, save);
}
