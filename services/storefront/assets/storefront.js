// The storefront. Which screen is shown follows from the state alone: see core/state.js.
import { drawing } from "./core/board.js";
import { button, byId, h, patch, setText, takeFragment } from "./core/dom.js";
import { applyBrand, message, show, styled } from "./core/page.js";
import { keepDrawing, lazily } from "./core/state.js";
import { namesFrom, recall, remember, storageWorks } from "./core/storage.js";
import { loadAllWords, loadWords, say, withWords, words } from "./core/words.js";
import * as fan from "./core/fan.js";

const ID = /^[a-z0-9-]{1,40}$/; // ".." would ask for another path
/** The page for each kind of line, by the parameter that names one. */
const PAGES = {
  event: () => import("./screens/sale.js"),
  tour: () => withWords("tour", import("./screens/tour.js")),
  site: () => withWords("site", import("./screens/site.js")),
};
const query = new URLSearchParams(location.search);
const kind = /** @type {(keyof PAGES)[]} */ (Object.keys(PAGES)).find((it) => query.get(it));
const pageId = query.get(kind ?? "") ?? "";
const isMine = query.has("tickets");
const friend = () => styled("buying", import("./screens/friend.js"), loadAllWords());
const listing = () => styled("about", import("./screens/events.js"), loadAllWords());
const mine = () => styled("about", import("./screens/mine.js"), loadAllWords());

/** Takes a sign-in, a promo code or a mail's link out of the address. */
async function followLink() {
  // The link stays in the address until its code has come, so that a reload can try again.
  const isLink = /\b(order|transfer|waitlist|ballot|confirm)=/.test(location.hash);
  const links = (isLink || history.state?.key) && (await import("./core/link.js"));
  const fragment = takeFragment();
  const token = fragment.get("token") ?? fragment.get("jwt");
  if (token) fan.signIn(token, recall(`tourOf:${pageId}`) ?? pageId);
  if (!kind) return;
  const address = fragment.get("return");
  // In the address bar, it outlasts a reload and is this tab's own, whatever becomes of storage.
  if (address) history.replaceState(null, "", `#return=${encodeURIComponent(address)}`);
  // It is kept apart from any account, since the fan may yet sign in.
  const promo = fragment.get("promo") ?? query.get("promo");
  if (promo) remember(`promo:${pageId}`, promo);
  if (links) links.follow(fragment, pageId);
}

/** Who is signed in, and the way out. */
function whoIsHere() {
  if (kind === "site" ? !fan.account() : !fan.isRemembered()) return [];
  const { name, email, sub } = fan.claimsOf(recall("jwt"));
  const phrase = fan.isLive(recall("jwt")) ? words.signedInAs : words.signInRanOut;
  function signOut() {
    if (!confirm(words.signOutForSure)) return;
    history.replaceState(null, "");
    fan.signOut();
  }
  return [
    h("span", {}, sub ? say(phrase, { name: String(name ?? email ?? sub) }) : words.guest),
    button(sub ? words.signOut : words.forgetMe, signOut),
  ];
}

/** @returns {Page | undefined} nothing while its code is on its way */
function currentPage() {
  if (!kind) return { screen: isMine ? lazily(mine)?.myTickets() : lazily(listing)?.listEvents() };
  if (history.state?.transfer) return lazily(friend)?.page(history.state.transfer);
  const module = lazily(/** @type {typeof PAGES.event} */ (PAGES[kind]));
  if (!module) return;
  const isId = ID.test(pageId);
  return (
    (isId && module.page(pageId)) || { screen: lazily(listing)?.notFound(kind, isId && pageId) }
  );
}

function draw() {
  const page = currentPage();
  const { line, subtitle = "", screen, cover, footer = [], links = [], warning } = page ?? {};
  const isLottery = line?.queue.enabled && line.queue.order === "lottery";
  setText(
    byId("title"),
    line?.name ?? (isMine ? words.myTickets : page ? words.tickets : words.loading),
  );
  setText(byId("subtitle"), subtitle);
  const toMine = kind !== "site" && !isMine && h("a", { href: "/?tickets" }, words.myTickets);
  patch(byId("account"), toMine, ...whoIsHere());
  patch(byId("cover"), cover);
  patch(byId("about"), ...footer);
  patch(byId("draw"), isLottery && lazily(drawing)?.drawCard(line));
  patch(byId("orders"), ...links);
  show(screen ?? message(words.loading), !storageWorks && page && words.noStorage, warning);
}

// A link from a mail or a payment page may differ from this page's only in its fragment.
addEventListener("hashchange", () => location.hash && location.reload());
// The API's refusals are all handled, so an unhandled rejection is a bug in the page.
addEventListener("unhandledrejection", function giveUp() {
  removeEventListener("unhandledrejection", giveUp);
  const reload = () => button(words.reload, () => location.reload(), { class: "primary" });
  keepDrawing(() => show(message(words.wentWrong, words.nothingLost, reload())));
});

const loading = Promise.all([loadWords(), applyBrand()]);
if (kind) lazily(/** @type {typeof PAGES.event} */ (PAGES[kind])); // alongside the words
// The front page lists tickets, which a site's visitor has not come for.
if (kind === "site") byId("brand").removeAttribute("href");
await loading;
if (namesFrom("event:").length) await import("./core/migration.js");
await followLink();
keepDrawing(draw);
