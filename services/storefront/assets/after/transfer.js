// The buyer's side of giving tickets to a friend: the offer, and what has become of each.
import { addressFrom, emailField } from "../choosing/email.js";
import { placeName } from "../choosing/place-name.js";
import { Problem } from "../core/api.js";
import { button, check, form, h, notice, stack } from "../core/dom.js";
import { dateTime } from "../core/format.js";
import { askOrder, changeOrder } from "../core/order.js";
import { attempt, refusalOf } from "../core/page.js";
import { isPast } from "../core/state.js";
import { fieldset } from "../core/widgets.js";
import { say, words } from "../core/words.js";

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @param {string} path
 * @param {import("../core/api.js").Call} options
 */
function send(event, { orderId }, path, options) {
  // A refusal often means that the friend was quicker, so the order is read again either way.
  return askOrder(event, orderId, `/transfers${path}`, options).finally(() =>
    changeOrder(event, orderId, "", {}),
  );
}

/**
 * What stands in place of the code of a ticket that a friend has.
 * @param {Transfer[] | undefined} transfers
 * @param {string} id
 */
export function givenTo(transfers, id) {
  const email = transfers?.find((it) => it.transferId === id)?.email;
  return email ? say(words.transfer.givenTo, { email }) : words.transfer.given;
}

/**
 * By when an offer must be accepted. That it ends with the show goes without saying.
 * @param {SaleEvent} event
 * @param {string | null | undefined} until
 */
export function deadline({ startsAt, timeZone }, until) {
  if (!until || Date.parse(until) >= Date.parse(startsAt ?? "")) return null;
  return h("p", { class: "soft" }, say(words.transfer.until, { time: dateTime(until, timeZone) }));
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @param {Transfer} transfer
 */
function offerNotice(event, order, { transferId, status, email, references }) {
  const places = order.items.filter((_, nth) => references.includes(order.tickets[nth].reference));
  const text =
    status === "offered"
      ? words.transfer.waiting
      : /** @type {Record<string, string>} */ (words.transfer.ended)[status];
  const withdraw = () => send(event, order, `/${transferId}`, { method: "DELETE" });
  const element = notice(
    status === "offered" ? "" : "warning",
    h("strong", {}, places.map(placeName).join(", ")),
    h("p", {}, say(text, { email: email ?? "…" })),
    status === "offered" && button(words.transfer.withdraw, () => attempt("withdraw", withdraw)),
  );
  element.dataset.key = transferId;
  return element;
}

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @param {number[]} free the tickets that can be offered
 */
function offerForm(event, order, free) {
  /** @param {FormData} fields */
  async function offer(fields) {
    const json = { ticketIds: fields.getAll("ticket"), email: addressFrom(fields.get("email")) };
    if (json.ticketIds.length === 0) throw new Problem(422, { code: "no_ticket_ticked" });
    await send(event, order, "", { json });
  }
  const boxes = free.map((nth) => {
    const { ticketId: value } = order.tickets[nth];
    const box = h("input", { type: "checkbox", name: "ticket", value, checked: free.length === 1 });
    return check(box, `${nth + 1}. ${placeName(order.items[nth])}`);
  });
  const email = emailField({ required: true, autocomplete: "off" }, words.transfer.email);
  return form(
    words.transfer.send,
    (fields) => attempt("transfer", () => offer(fields)),
    // The ticks are the fan's own, so a redraw leaves them alone.
    h("div", { "data-keeps": true }, fieldset(words.transfer.which, "stack", ...boxes)),
    email,
    h("p", { class: "soft" }, words.transfer.means),
    deadline(event, order.may?.transfer?.until),
  );
}

/** @type {import("./extras.js").Extra} */
export function transfer(event, order) {
  const { tickets, transfers = [] } = order;
  // An offer that came to nothing is shown until one of its tickets is offered again. That the buyer
  // has withdrawn one is news only for a minute.
  const shown = transfers.filter(
    ({ status, references, changedAt }, nth) =>
      status === "offered" ||
      (status in words.transfer.ended &&
        !(status === "withdrawn" && isPast(Date.parse(changedAt) + 60_000)) &&
        !transfers.slice(nth + 1).some((it) => it.references.some((r) => references.includes(r)))),
  );
  const onOffer = transfers.flatMap((it) => (it.status === "offered" ? it.references : []));
  const free = [...tickets.keys()].filter((nth) => {
    const { ticketId, status, usedAt, transferId, reference } = tickets[nth];
    if (order.returns?.some((it) => it.ticketId === ticketId && it.state !== "unsold"))
      return false;
    return status === "valid" && !usedAt && !transferId && !onOffer.includes(reference);
  });
  const mayOffer = order.may?.transfer && free.length > 0;
  const refusals = [refusalOf("withdraw"), refusalOf("transfer")];
  if (!mayOffer && shown.length === 0 && !refusals.some((it) => it.firstChild)) return [];

  const key = `${transfers.length} ${free.map((nth) => tickets[nth].ticketId)}`;
  const offers = stack(...shown.map((it) => offerNotice(event, order, it)));
  offers.role = "status";
  return [
    mayOffer &&
      h(
        "details",
        { "data-key": key }, // so that it closes and starts afresh once an offer is made
        h("summary", {}, words.transfer.heading),
        offerForm(event, order, free),
      ),
    ...refusals,
    offers,
  ];
}
