// Touts: ending all their orders and barring them, and the list of bars. #bars/ID starts from the
// buyer of that order.
import { check, field, fill, form, h, notice, stack } from "../assets/core/dom.js";
import { money } from "../assets/core/format.js";
import { buyerOf, entry, isErased, joined, pagedList, when } from "./order-lists.js";
import { may, me, withKey } from "./session.js";
import { actionForm, confirmFirst, pane, panes, Refusal, select } from "./widgets.js";
import { say, staffName, t } from "./words.js";

/** @typedef {import("./order-lists.js").Row} Row */

/** @param {Row} it one order of a report, or the whole of it */
function losses({ tickets, givenTickets, heldPlaces }) {
  return joined(
    tickets > 0 && say(t.orders.ticketCount, { count: tickets }),
    givenTickets > 0 && say(t.bars.given, { count: givenTickets }),
    heldPlaces > 0 && say(t.bars.held, { count: heldPlaces }),
  );
}

/** @param {Row} report */
function summary(report) {
  if (!report.orderCount) return [t.bars.noOrders];
  const sums = report.refunds.map((/** @type {Row} */ it) => money(it.amount, it.currency));
  return [
    joined(say(t.bars.orderCount, { count: report.orderCount }), losses(report)),
    sums.length > 0 ? say(t.bars.refund, { amount: sums.join(" + ") }) : t.bars.noRefund,
  ];
}

/**
 * The orders that a bar would end, of which staff may spare some, and the button that goes on.
 * @param {Row} asked the request
 * @param {Row} found the report of its dry run
 * @param {string} scope where the bar will hold, in words
 * @param {(report: Row) => unknown} onDone
 */
function preview(asked, found, scope, onDone) {
  /** @type {HTMLInputElement[]} */
  const boxes = [];
  const rows = found.orders.map((/** @type {Row} */ order) => {
    const box = h("input", { type: "checkbox", checked: true, value: order.orderId });
    boxes.push(box);
    const refund = order.refund > 0 && money(order.refund, order.currency);
    const account = order.email && !order.guest && order.customerId;
    return check(
      box,
      h("strong", {}, joined(order.orderReference, buyerOf(order), account)),
      h("br"),
      h("span", { class: "soft" }, joined(order.eventName, losses(order), refund)),
    );
  });

  async function bar() {
    const json = { ...asked, keepOrders: boxes.filter((it) => !it.checked).map((it) => it.value) };
    // The question names the sum as it is now, and without the orders that are spared.
    const latest = await withKey("/admin/bars", { json: { ...json, dryRun: true } });
    const answer = await confirmFirst(
      say(t.bars.question, { who: joined(asked.email, asked.customerId) }),
      t.bars.bar,
      say(t.bars.means, { scope }),
      ...summary(latest),
      latest.orderCount > 0 && t.bars.forGood,
    );
    if (answer) onDone(await withKey("/admin/bars", { json, ...answer }));
  }
  const unlisted = found.orderCount - rows.length;
  return actionForm(
    t.bars.barAfterAsking,
    bar,
    h("h3", {}, t.bars.wouldEnd),
    ...summary(found).map((text) => h("p", {}, text)),
    rows.length > 0 && notice("warning", t.bars.readFirst),
    ...rows,
    unlisted > 0 && h("p", {}, say(t.shell.more, { count: unlisted })),
  );
}

/**
 * @param {import("./owners.js").Owner} owner
 * @param {Row} order whose buyer is meant; it may be empty
 * @param {() => unknown} refresh
 */
function barring({ id, name, tour }, order, refresh) {
  const email = h("input", { inputmode: "email", name: "email", value: order.email ?? "" });
  const customer = h("input", {
    name: "customerId",
    maxlength: 128,
    value: isErased(order) ? "" : (order.customerId ?? ""),
  });
  const scope = select([
    ...(me.events ? [] : [["", t.bars.everywhere]]),
    ...(tour && (me.events?.includes(tour) ?? true) ? [[tour, t.bars.wholeTour]] : []),
    [id, name],
  ]);
  const payOut = h("input", { type: "checkbox", checked: true });
  const keepGiven = h("input", { type: "checkbox" });
  const next = h("div", { "aria-live": "polite" });

  /** @param {Row} report */
  function onDone(report) {
    fill(next, notice("good", ...[t.bars.done, ...summary(report)].map((it) => h("p", {}, it))));
    refresh();
  }
  async function look() {
    const asked = {
      email: email.value.trim() || undefined,
      customerId: customer.value.trim() || undefined,
      from: scope.value || undefined,
      payOut: payOut.checked,
      keepGiven: keepGiven.checked,
    };
    const where = scope.selectedOptions[0].text; // now, as it may be changed during the request
    fill(next);
    if (!asked.email && !asked.customerId) throw new Refusal(t.bars.nobody, "email");
    const found = await withKey("/admin/bars", { json: { ...asked, dryRun: true } }).catch(
      (error) => {
        throw error.document?.field === "email" ? new Refusal(t.order.badEmail, "email") : error;
      },
    );
    fill(next, preview(asked, found, where, onDone));
  }
  const asking = actionForm(
    t.bars.look,
    look,
    field(t.bars.email, email),
    field(t.bars.account, customer),
    field(t.bars.from, scope),
    check(payOut, t.bars.payOut),
    check(keepGiven, t.bars.keepGiven),
  );
  asking.addEventListener("input", () => fill(next)); // the preview was of something else
  return pane(t.bars.title, h("p", { class: "soft" }, t.bars.about), asking, next);
}

/**
 * @param {Row} bar
 * @param {import("./order-lists.js").Act} act
 */
function barRow(bar, act) {
  const who = bar.email ?? say(t.bars.accountNamed, { id: bar.customerId });
  async function lift() {
    const question = say(t.bars.liftQuestion, { who });
    const answer = await confirmFirst(question, t.bars.lift, t.bars.liftMeans);
    if (!answer) return null;
    await withKey(`/admin/bars/${bar.id}`, { method: "DELETE", ...answer });
    return t.bars.lifted;
  }
  const scope = bar.fromName ?? t.bars.everywhere;
  return entry(
    bar.id,
    who,
    [joined(scope, when(bar.createdAt, bar), bar.staff && staffName(bar.staff)), bar.reason],
    may("manager") && act(t.bars.lift, lift),
  );
}

/**
 * @param {import("./owners.js").Owner} owner
 * @param {AbortSignal} signal
 * @param {string} [orderId]
 */
export async function bars(owner, signal, orderId) {
  const order = orderId ? await withKey(`/admin/orders/${encodeURIComponent(orderId)}`) : {};
  const text = h("input", { type: "search", maxlength: 160 });
  const results = stack();
  let current = new AbortController();

  async function show() {
    current.abort();
    const own = (current = new AbortController()).signal;
    const q = text.value.trim();
    const list = pagedList(AbortSignal.any([signal, own]), {
      name: "bars",
      draw: barRow,
      empty: q ? t.bars.noMatch : t.bars.none,
      filters: { q },
    });
    await list.ready;
    if (!own.aborted) fill(results, list.element);
  }
  await show();
  return [
    h("p", {}, h("a", { href: "#orders" }, t.order.back)),
    panes(
      may("manager") && barring(owner, order, show),
      pane(t.bars.list, form(t.orders.find, show, field(t.bars.searchFor, text)), results),
    ),
  ];
}
