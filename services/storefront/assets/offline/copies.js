// Keeps a copy of each set of tickets that the fan opens, for a gate with no signal. Every answer of
// the server replaces the copy, so a dead code stays only until the next visit.
import { placeName } from "../choosing/place-name.js";
import { asProblem, now } from "../core/api.js";
import { button, h } from "../core/dom.js";
import { dateTime } from "../core/format.js";
import { inLanguage } from "../core/in-language.js";
import { screen } from "../core/page.js";
import { watch } from "../core/state.js";
import { namesFrom, recall, remember, storageWorks } from "../core/storage.js";
import { language, say, words } from "../core/words.js";
import { copies, copyCards, copyName, removeCopy } from "./cards.js";

/** About 100 tickets. Storage must keep room for a place in line. */
const MOST_CHARACTERS = 1_500_000;

/** @type {Map<string, Promise<Blob>>} by code */
const pictures = new Map();
/** @type {Map<string, unknown>} the latest answer about each copy, which alone may be stored */
const latest = new Map();

/**
 * The page and its copy share one request for each picture.
 * @param {string} code
 * @param {() => Promise<Blob>} read
 */
export function codePicture(code, read) {
  const picture = pictures.get(code) ?? read();
  pictures.set(code, picture);
  picture.catch(() => pictures.delete(code));
  return picture;
}

/**
 * @typedef {object} Holding The tickets of one order, or of one transfer.
 * @property {string} id
 * @property {Record<string, string>} link the fragment that opens them
 * @property {(Ticket & {place: Partial<Item>, name?: string | null})[]} tickets
 * @property {(ticket: Ticket) => Promise<Blob>} readPicture
 */

/**
 * @param {SaleEvent} event
 * @param {Holding} holding
 * @param {Map<string | null, string>} svgs by code. A ticket that has none is left out.
 * @returns {Copy}
 */
function copyOf(event, { id, link, tickets }, svgs) {
  const { name, tour, venue, startsAt, timeZone, resaleNotice } = event;
  const { slot } = tickets[0].place;
  const { saved, noCodes, retry, remove, removeForSure } = words.offline;
  const savedAt = new Date(now()).toISOString().replace(/:[^:]*$/, "Z");
  const time = dateTime(savedAt, timeZone);
  /** @param {Holding["tickets"][number]} ticket */
  const copyTicket = ({ code, place, reference, name, usedAt }) => ({
    code,
    svg: svgs.get(code) ?? "",
    heading: placeName(place),
    alt: say(words.qrCode, { place: placeName(place) }),
    isUsed: Boolean(usedAt),
    lines: [
      name,
      reference,
      usedAt && say(words.used, { time: dateTime(usedAt, timeZone, {}) }),
    ].filter(Boolean),
  });
  return {
    ...{ id, eventId: event.id, tour, name, savedAt, language },
    href: `/?event=${event.id}#${new URLSearchParams(link)}`,
    start: Date.parse(slot ? `${slot}Z` : (startsAt ?? "")) || Number.MAX_SAFE_INTEGER,
    colours: document.documentElement.style.cssText,
    facts: [
      !slot && startsAt && dateTime(startsAt, timeZone),
      venue?.name,
      resaleNotice && inLanguage(resaleNotice),
    ].filter(Boolean),
    labels: {
      title: words.myTickets,
      saved: say(saved, { time }),
      noCodes,
      retry,
      remove,
      removeForSure,
    },
    tickets: tickets.map(copyTicket).filter(({ svg }) => svg),
  };
}

/**
 * Makes room by dropping the copies that were seen longest ago.
 * @param {Copy} copy
 */
function store(copy) {
  const [name, text] = [copyName(copy.id), JSON.stringify(copy)];
  if (text === JSON.stringify(recall(name))) return;
  let room = MOST_CHARACTERS - text.length;
  if (room < 0) return remember(name, null);
  const others = namesFrom("fan:").filter((it) => it !== name && recall(it).savedAt);
  for (const other of others.sort((a, b) => recall(b).savedAt.localeCompare(recall(a).savedAt)))
    if ((room -= JSON.stringify(recall(other)).length) < 0) remember(other, null);
  remember(name, copy);
}

/** @param {string} id of tickets that are gone, or that their link no longer opens */
export function dropCopy(id) {
  latest.delete(id);
  if (recall(copyName(id))) remember(copyName(id), null);
}

/**
 * Takes in what the server has just said. Dead codes go at once, and new ones follow their pictures.
 * @param {SaleEvent} event
 * @param {Holding} holding
 * @param {boolean} isOpened or else the tickets are only listed, which makes no new copy
 */
export async function keepCopy(event, holding, isOpened) {
  const tickets = holding.tickets.filter((it) => it.status === "valid" && !it.transferId);
  const name = copyName(holding.id);
  /** @type {Copy | null} */
  const before = recall(name);
  if (tickets.length === 0) return dropCopy(holding.id);
  if (!storageWorks || (before ? !before.tickets : !isOpened)) return;
  latest.set(holding.id, holding);

  const svgs = new Map(before?.tickets.map(({ code, svg }) => [code, svg]));
  store(copyOf(event, { ...holding, tickets }, svgs));
  /** @param {Ticket} ticket */
  async function addPicture(ticket) {
    if (!ticket.code || svgs.has(ticket.code)) return;
    const picture = await codePicture(ticket.code, () => holding.readPicture(ticket));
    svgs.set(ticket.code, await picture.text());
  }
  await Promise.all(tickets.map((it) => addPicture(it).catch(asProblem)));
  // Meanwhile the fan may have removed the copy, or signed out.
  if (latest.get(holding.id) === holding && recall(copyName(holding.id))?.tickets)
    store(copyOf(event, { ...holding, tickets }, svgs));
}

/**
 * @param {string} scope
 * @returns {Promise<boolean>} whether that page will now load with no network
 */
async function installWorker(scope) {
  const registration = await navigator.serviceWorker
    ?.register("/offline-worker.js", { scope })
    .catch(() => null);
  const worker = registration?.active ?? registration?.waiting ?? registration?.installing;
  while (worker && !["activated", "redundant"].includes(worker.state))
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  return worker?.state === "activated";
}

/**
 * Says that the tickets will show with no signal, once that is true, and lets the fan refuse.
 * @param {SaleEvent} event
 * @param {string} id
 * @returns {Child}
 */
export function copyStatus(event, id) {
  const copy = recall(copyName(id));
  if (copy?.isUnwanted)
    return button(words.offline.keep, () => (dropCopy(id), location.reload()), { class: "quiet" });
  if (!copy?.tickets.length) return;
  const scopes = ["/?tickets", `/?event=${event.id}`, event.tour && `/?tour=${event.tour}`];
  const install = async () =>
    (await Promise.all(scopes.map((it) => !it || installWorker(it)))).every(Boolean);
  const every = (/** @type {unknown} */ isInstalled) => (isInstalled ? Infinity : 30_000);
  const isReady = watch(`worker ${event.id}`, install, { every }).data;
  return h(
    "div",
    { class: "stack", "data-key": "copy" },
    isReady && h("p", { class: "soft" }, words.offline.kept),
    button(words.offline.remove, () => removeCopy(id), { class: "quiet" }),
  );
}

/**
 * For a live page that has loaded, but cannot read the tickets.
 * @param {(copy: Copy) => boolean} isWanted
 */
export function copyScreen(isWanted) {
  const copy = copies().find(isWanted);
  return copy && screen(`copy ${copy.id}`, ...copyCards(copy));
}
