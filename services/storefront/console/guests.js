// A guest list from a file: first who would get what, and then the tickets.
import { asProblem } from "../assets/core/api.js";
import { check, field, fill, h, notice, stack } from "../assets/core/dom.js";
import { count, local } from "../assets/core/format.js";
import { withKey } from "./session.js";
import {
  actionButton,
  actionForm,
  fileButton,
  Refusal,
  select,
  sideBySide,
  table,
} from "./widgets.js";
import { entryOf, say, t } from "./words.js";

/**
 * @typedef {{name: string | null, email: string | null, result: "added" | "known" | "withdrawn",
 *   quantity: number, seats: string[], section: string | null, slot: string | null,
 *   orderId: string | null}} Guest
 */

/**
 * @param {Guest[]} guests
 * @param {boolean} isCheck
 */
function report(guests, isCheck) {
  const words = t.office.guests;
  const added = guests.filter(({ result }) => result === "added");
  const values = {
    count: added.length,
    places: added.reduce((sum, { quantity }) => sum + quantity, 0),
  };
  const rows = table(words.heading, [
    words.guest,
    t.office.columns.places,
    t.office.where,
    words.result,
  ]);
  rows.setRows(
    guests.map(({ name, email, result, quantity, seats, section, slot, orderId }) => [
      h(orderId ? "a" : "span", { href: orderId && `#orders/${orderId}` }, name ?? email),
      count(quantity),
      slot ? local(slot, { dateStyle: "medium", timeStyle: "short" }) : seats.join(", ") || section,
      words.results[result],
    ]),
  );
  const summary = added.length
    ? notice(isCheck ? "" : "good", say(isCheck ? words.wouldAdd : words.added, values))
    : notice("warning", words.nobodyNew);
  return stack(summary, rows.element);
}

/** @param {unknown} error A cell's fault is worded by its column. */
function wordFaults(error) {
  for (const fault of asProblem(error).document.errors ?? [])
    fault.message = entryOf(t.office.guests.faults, fault.column ?? fault.reason) ?? fault.message;
  throw error;
}

/**
 * @param {import("./owners.js").Owner} event
 * @param {() => unknown} onIssued
 */
export function guestList({ path }, onIssued) {
  const words = t.office.guests;
  const chooser = h("input", { type: "file", accept: ".csv,.tsv,.txt" });
  const fileName = h("strong");
  const [list, ignore] = [h("input", { maxlength: 100 }), h("input")];
  const [blocked, passList] = [0, 1].map(() => h("input", { type: "checkbox" }));
  const encoding = select(Object.entries(words.encodings));
  const result = h("div", { role: "status" });
  let edits = 0;

  async function checkFile() {
    fill(result);
    if (!chooser.files?.length) throw new Refusal(words.noFile);
    const before = edits;
    // The bytes that were checked are the ones that are issued, whatever becomes of the file.
    const bytes = await chooser.files[0].arrayBuffer().catch(() => null);
    if (!bytes) throw new Refusal(words.chooseAgain);
    const file = new Blob([bytes], { type: "text/csv" });
    const options = {
      list: list.value.trim(),
      ignore: ignore.value.trim(),
      blocked: String(blocked.checked),
      passWaitlist: String(passList.checked),
      encoding: encoding.value === "UTF-8" ? "" : encoding.value,
    };
    const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value));
    /** @type {(more: string) => Promise<Guest[]>} */
    const send = async (more) =>
      (await withKey(`${path}/guest-list?${query}${more}`, { file }).catch(wordFaults)).guests;
    async function issue() {
      fill(result, report(await send(""), false));
      onIssued();
    }
    const guests = await send("&dryRun=true");
    const hasNew = guests.some((guest) => guest.result === "added");
    if (edits === before)
      fill(
        result,
        stack(report(guests, true), hasNew && actionButton(words.issue, issue, "primary")),
      );
  }
  const element = actionForm(
    words.check,
    checkFile,
    h("p", { class: "soft" }, words.advice),
    fileButton(words.file, chooser, fileName),
    check(blocked, words.fromBlocked),
    h(
      "details",
      {},
      h("summary", {}, words.more),
      sideBySide(
        field(words.list, list),
        field(words.ignore, ignore),
        field(words.encoding, encoding),
      ),
      check(passList, t.office.passWaitlist),
    ),
  );
  element.addEventListener("input", () => (edits++, fill(result)));
  // Otherwise choosing a mended file of the same name would change nothing.
  chooser.addEventListener("click", () => ((chooser.value = ""), fill(fileName), fill(result)));
  chooser.addEventListener("change", () => fill(fileName, chooser.files?.[0]?.name));
  return stack(element, result);
}
