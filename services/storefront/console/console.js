// The staff's console. The event, tour or site is in the query string, and the view in the fragment:
// ?event=summer#orders, or #orders/ID for one subject of a view.
import { asProblem, Problem } from "../assets/core/api.js";
import { button, byId, fill, h } from "../assets/core/dom.js";
import { linkTo, loadOwners, mayCreate, overview, ownerMenu } from "./owners.js";
import { draftBanner } from "./publishing.js";
import { may, mayWorkOn, me, signIn, signOut } from "./session.js";
import { failure } from "./widgets.js";
import { entryOf, loadStaffWords, staffName, t } from "./words.js";

/** @typedef {import("./owners.js").Owner} Owner */
/**
 * @typedef {object} View
 * @property {(owner: any, signal: AbortSignal, subject?: string) => Promise<Child[]>} build
 * @property {import("./session.js").Role} role the least that may see it
 * @property {(owner: Owner) => unknown} [suits] which owners have it. Without this, it needs none.
 * @property {boolean} [creates]
 */

/**
 * A view's code is fetched when it is first shown, so that the console opens quickly on a phone.
 * @param {string} file
 * @param {string} [name] of the function that it exports
 */
function from(file, name = file) {
  return async (/** @type {unknown[]} */ ...given) => {
    const module = await import(`./${file}.js`).catch(() => Promise.reject(new Problem(0, {})));
    return module[name](...given);
  };
}

/** @type {(kind: import("./owners.js").Kind) => View["build"]} */
const creating = (kind) => (_, signal) => from("creating")(kind, signal);
const anyOwner = () => true;
const isEvent = (/** @type {Owner} */ owner) => owner.kind === "event";

/** @type {Record<string, View>} One without words in `shell.views` has no link in the menu. */
const VIEWS = {
  live: { build: from("live"), role: "viewer", suits: anyOwner },
  seats: { build: from("seats"), role: "viewer", suits: isEvent },
  calendar: { build: from("calendar"), role: "viewer", suits: isEvent },
  office: { build: from("office"), role: "boxOffice", suits: isEvent },
  orders: { build: from("orders"), role: "support", suits: (it) => it.kind !== "site" },
  bars: { build: from("bars"), role: "support", suits: (it) => it.kind !== "site" },
  todo: { build: from("todo"), role: "support", suits: (it) => it.kind !== "site" },
  waitlist: { build: from("waitlist"), role: "viewer", suits: (it) => it.kind !== "site" },
  ballot: {
    build: from("ballot"),
    role: "viewer",
    suits: (it) => it.kind !== "site" && !it.sells?.slots,
  },
  entry: { build: from("entry"), role: "viewer", suits: isEvent },
  books: { build: from("books"), role: "viewer", suits: isEvent },
  codes: { build: from("codes"), role: "manager", suits: anyOwner },
  telling: { build: from("telling"), role: "manager", suits: isEvent },
  settings: { build: from("settings"), role: "manager", suits: anyOwner },
  history: { build: from("history", "historyView"), role: "viewer", suits: anyOwner },
  new: { build: creating("event"), role: "manager", creates: true },
  all: { build: overview, role: "viewer" },
  staff: { build: from("staff"), role: "owner" },
  "new-tour": { build: creating("tour"), role: "manager", creates: true },
  "new-site": { build: creating("site"), role: "manager", creates: true },
};

/** @param {Owner} [owner] */
function viewsOf(owner) {
  return Object.keys(VIEWS).filter((name) => {
    const { role, suits, creates } = VIEWS[name];
    return may(role) && (!creates || mayCreate()) && (!suits || (owner && suits(owner)));
  });
}

/** @param {Owner} [owner] */
function linksElsewhere(owner) {
  if (!owner) return [];
  const { kind, id, tour } = owner;
  const isPublic = owner.state !== "draft";
  const shop = kind === "site" ? t.shell.waitingPage : t.shell.storefront;
  return [
    tour && mayWorkOn(tour) && linkTo({ kind: "tour", id: tour }, t.shell.itsTour),
    isEvent(owner) &&
      isPublic &&
      may("door") &&
      h("a", { href: `door.html?event=${id}` }, t.shell.door),
    isPublic && h("a", { href: `/?${kind}=${id}` }, shop),
  ];
}

/**
 * @param {string[]} names
 * @param {Owner} [owner]
 */
function showMenu(names, owner) {
  const links = (/** @type {boolean} */ ofOwner) =>
    names
      .filter((name) => Boolean(VIEWS[name].suits) === ofOwner && entryOf(t.shell.views, name))
      .map((name) => h("a", { href: `#${name}` }, entryOf(t.shell.views, name)));
  const groups = [links(true), linksElsewhere(owner), links(false)];
  fill(byId("views"), ...groups.map((group) => group.some(Boolean) && h("div", {}, ...group)));
  byId("views").ariaLabel = t.shell.menu;
}

/**
 * An action may be over before the second click of a double click, which would repeat or undo it.
 * A map's zoom buttons and a calendar's arrows are meant to be clicked fast.
 * @param {MouseEvent} click
 */
function dropSecondClick(click) {
  const target = /** @type {Element} */ (click.target);
  if (click.detail < 2 || !target.closest("button:not(.seat-map *, .repeats)")) return;
  click.preventDefault();
  click.stopPropagation();
}

/** @param {KeyboardEvent} press Held down, Enter would undo a pause, or answer its own question. */
function dropRepeatedEnter(press) {
  const target = /** @type {Element} */ (press.target);
  if (press.key === "Enter" && press.repeat && !target.closest("textarea, .seat-map, .repeats"))
    press.preventDefault();
}

async function start() {
  addEventListener("click", dropSecondClick, true);
  addEventListener("keydown", dropRepeatedEnter, true);
  await loadStaffWords();
  await signIn();
  const who = h("span", { class: "member" }, `${staffName(me.name)} · ${t.shell.roles[me.role]}`);
  fill(byId("navigation"), who, button(t.shell.signOut, signOut));
  const { owners, owner } = await loadOwners();
  if (owner) who.before(ownerMenu(owners, owner));
  const names = viewsOf(owner);
  showMenu(names, owner);

  let current = new AbortController();
  let shown = "";
  async function showView() {
    const [asked, subject] = location.hash.slice(1).split("/");
    const name = names.includes(asked) ? asked : names[0];
    // The first view has two addresses. Building it again would lose what is typed.
    if (shown === (shown = `${name}/${subject}`)) return;
    current.abort();
    document.querySelector("dialog")?.close(); // its question was about the view that is left
    const { signal } = (current = new AbortController());
    for (const link of byId("views").querySelectorAll("a")) {
      link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
      if (link.ariaCurrent) link.scrollIntoView({ block: "nearest", inline: "center" });
    }
    document.title = [entryOf(t.shell.views, name), owner?.name, "onsale"]
      .filter(Boolean)
      .join(" · ");
    fill(byId("screen"), h("p", { class: "soft" }, t.shell.loading));
    const view = await VIEWS[name]
      .build(owner, signal, subject)
      .catch((error) => [failure(asProblem(error))]);
    const banner = VIEWS[name].suits && name !== "settings" && draftBanner(owner);
    if (!signal.aborted) fill(byId("screen"), banner, ...view);
  }
  addEventListener("hashchange", showView);
  await showView();
}

// Without its words, the page keeps the advice that its HTML gives.
start().catch((error) => t && fill(byId("screen"), failure(asProblem(error))));
