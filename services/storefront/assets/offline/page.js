// The page that offline-worker.js gives in place of the storefront. It never asks the network, and
// never reloads by itself, which could take a code away from under the scanner.
import { byId, fill, stack } from "../core/dom.js";
import { progressOf } from "../core/fan.js";
import { copies, copyCards } from "./cards.js";

const query = new URLSearchParams(location.search);
const fragment = new URLSearchParams(location.hash.slice(1));
const lineId = query.get("event") ?? query.get("tour");
const { id, transfer } = history.state ?? {}; // what the tab showed before a reload
const wanted = fragment.get("order") ?? fragment.get("transfer") ?? transfer ?? id;

const isWanted = (/** @type {Copy} */ { href }) => Boolean(wanted) && href.includes(wanted);
const here = copies()
  .filter(({ eventId, tour }) => !lineId || lineId === eventId || lineId === tour)
  .sort((a, b) => +isWanted(b) - +isWanted(a) || +isOver(a) - +isOver(b) || a.start - b.start);

/** @param {Copy} copy */
function isOver({ start }) {
  return start < Date.now() - 86_400_000;
}

/** A fan who is in line or paying has come for the live page, however slow it is. */
function wantsLivePage() {
  const { queueId, order } = lineId ? progressOf(lineId) : {};
  return wanted ? !here.some(isWanted) : queueId || (order && !order.isSpent);
}

/** The same page, at an address that is outside the worker's scope. */
function goLive() {
  location.replace(`/index.html${location.search}${location.hash}`);
}

if (here.length === 0) {
  await (await navigator.serviceWorker.getRegistration())?.unregister();
  if (location.pathname === "/") location.reload();
} else if (navigator.onLine && wantsLivePage()) {
  goLive();
} else {
  const [{ language, colours, labels }] = here;
  document.documentElement.lang = language;
  document.documentElement.style.cssText = colours;
  document.title = byId("title").textContent = labels.title;
  // A second try is a reload, so that the tickets come back if there is still no signal.
  const cards = here.flatMap((copy) => copyCards(copy, () => location.reload()));
  fill(byId("screen"), stack(...cards));
}
