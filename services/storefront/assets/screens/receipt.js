// What an order costs, and once it is paid, its receipt.
import { placeName, visitTimes } from "../choosing/place-name.js";
import { button, h, list, listRow, notice } from "../core/dom.js";
import { local, money } from "../core/format.js";
import { slotsOn } from "../core/lists.js";
import { askOrder, leadingItem } from "../core/order.js";
import { attempt, refusalOf } from "../core/page.js";
import { priceParts } from "../core/price-parts.js";
import { download } from "../core/widgets.js";
import { say, words } from "../core/words.js";

/**
 * @param {SaleEvent} event
 * @param {Order} order
 * @param {"tickets" | "receipt"} name
 * @param {string} label
 * @param {string} [orderId] another order's, which has the same key
 * @returns {Child[]}
 */
export function pdfButton(event, order, name, label, orderId = order.orderId) {
  async function save() {
    const pdf = await askOrder(event, orderId, `/${name}.pdf`, { wantsFile: true }, order.orderKey);
    download(pdf, `${name}-${order.eventId}.pdf`);
  }
  const style = { class: name === "tickets" && "primary" };
  const action = `${name} ${orderId}`;
  return [refusalOf(action), button(label, () => attempt(action, save), style)];
}

/**
 * Each ticket at its whole price, the total, and what has gone back of that.
 * @param {SaleEvent} event
 * @param {Order} order
 * @returns {Child[]}
 */
export function orderLines(event, { items, tickets, currency, total, tax, code, receipt, net }) {
  const slotId = leadingItem({ items, tickets }).slot;
  const slot =
    slotId && slotsOn(event, slotId.slice(0, 10), 60_000, true)?.find(({ id }) => id === slotId);
  const times = slot && visitTimes(event, slot);
  if (receipt?.paidBy === "comp")
    return [times, list(...items.map((it) => listRow(placeName(it), words.receipt.ways.comp)))];

  /** @type {(label: string, amount: number, style?: string) => HTMLElement} */
  const row = (label, amount, style) => listRow(label, money(amount, currency), style);
  // The receipt knows only the first payment of a visit that has been changed.
  const back = total - (net ?? total);
  const returns =
    net === undefined
      ? (receipt?.refunds ?? [])
      : back
        ? [{ kind: /** @type {const} */ ("refunded"), amount: back, feeKept: 0 }]
        : [];
  const taxed = items.reduce((sum, item) => sum + item.tax, 0);
  // The prices above have the tax in them, even where it was added to the face value.
  const taxLabel = tax && say(words.pricing.taxIncluded, { name: tax.name, percent: tax.percent });
  return [
    times,
    list(
      ...items.map((item) => row(placeName(item), item.price)),
      row(words.total, total, "total"),
      taxLabel && row(taxLabel, taxed, "soft"),
      code && listRow(words.pricing.code, code, "soft"),
      ...returns.map(({ kind, amount, feeKept }) => {
        const lessFees = say(words.receipt.lessFees, { amount: money(feeKept, currency) });
        return row(feeKept ? lessFees : words.returned[kind], -amount, "return");
      }),
      receipt && returns.length > 0 && row(words.receipt.net, net ?? receipt.net, "total"),
    ),
    priceParts(items, currency, tax),
  ];
}

/** @param {...(string | false | null | undefined)} lines */
function smallPrint(...lines) {
  return h("div", { class: "soft" }, ...lines.map((line) => line && h("div", {}, line)));
}

/**
 * The order's reference, and the rest of its receipt if it has one.
 * @param {SaleEvent} event
 * @param {Order} order
 * @returns {Child[]}
 */
export function particulars(event, order) {
  const reference = h("p", {}, `${words.reference} `, h("strong", {}, order.reference));
  if (!order.receipt || order.receipt.paidBy === "comp") return [reference];
  const { number, date, paidBy, seller, test } = order.receipt;
  const { receipt } = words;
  return [
    reference,
    test && notice("warning", receipt.test),
    smallPrint(
      `${receipt.heading} ${number ?? ""} · ${local(date, { dateStyle: "medium" })} · ${receipt.ways[paidBy]}`,
      seller?.name,
      seller?.address,
      seller?.taxNumber && `${receipt.taxNumber} ${seller.taxNumber}`,
    ),
    ...pdfButton(event, order, "receipt", receipt.download),
  ];
}
