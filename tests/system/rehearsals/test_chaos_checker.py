"""The checker of `make chaos` passes an honest sale, and each of its checks can fail.

One short sale is really run, and copies of its evidence are doctored. The line's rules turn on
exact moments, so they are tried on histories that are made up.
"""

import copy
import hashlib
import hmac
import re
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import psycopg
import pytest

from chaos.checker.evidence import Evidence
from chaos.checker.history import Exchange, Fault, History
from chaos.checker.judge import CHECKS, gather, judge
from chaos.checker.rows import Rows
from chaos.recovery import fail_on_doubts
from chaos.replica import Replica
from chaos.rig import STRIPE_WEBHOOK_SECRET, sale_settings
from chaos.sabotage import SABOTAGES, LuaPatch, Patch, SabotageError
from chaos.scenarios import Crowd
from chaos.site import Site
from harness import wait_until
from harness.stripe_double import StripeDouble
from stack.errors import StackError

pytestmark = pytest.mark.slow

NO_ROWS = Rows({}, {}, [], [], {})


@pytest.fixture(scope="module")
def honest(stack, tmp_path_factory):
    names = "URL", "ADMIN_KEY", "JWT_SECRET", "WEBHOOK_SECRET", "POSTGRES_URL", "KAFKA_BROKERS"
    settings = (stack.settings[f"ONSALE_{name}"] for name in names)
    folders = stack.folder.path / "mail", tmp_path_factory.mktemp("history")
    with psycopg.connect(stack.settings["ONSALE_POSTGRES_URL"], autocommit=True) as db:
        for table in "stripe_sessions", "refunds":  # what is unfinished is another double's
            db.execute(f"UPDATE {table} SET retry_at = 'infinity'")
    with closing(StripeDouble()) as stripe:
        services = stack["queue-service"], stack["booking-service"]
        try:
            for service in services:
                service.restart(**sale_settings(stripe.url))
            onsalectl = stack.bin_dir / "onsalectl"
            return run_a_sale(Site(*settings, *folders, stripe, STRIPE_WEBHOOK_SECRET, onsalectl))
        finally:
            for service in services:
                service.restart()


def run_a_sale(site):
    crowd = Crowd(site, seed=1, answer_seconds=15)
    crowd.open_sale()
    began = time.monotonic()
    crowd.start()
    try:
        wait_until(lambda: crowd.first_purchase_after(began + 2.5), timeout=30)
    finally:
        history = crowd.finish()
    return gather(site, history)


@pytest.fixture
def sale(honest):
    return copy.deepcopy(honest)


def complaints(promise, evidence):
    return "\n".join(judge(promise, evidence).violations)


def paid_orders(sale):
    """Those of the tour and the museum that were paid by a notice, and that nobody has refunded."""
    others = {each.order for each in sale.history.of("refund", "charge")}
    return [
        order
        for order in sale.rows.orders.values()
        if order["applied"] and order["id"] not in others
        if order["event"].endswith(("hall", "museum"))
    ]


def answers_about(sale, order, action):
    return [
        each
        for each in sale.history.of(action)
        if each.succeeded and order["id"] in (each.order, each.answer.get("orderId"))
    ]


def test_an_honest_sale_keeps_every_promise(honest):
    for name in CHECKS:
        verdict = judge(name, honest)
        assert (verdict.violations, verdict.unseen, verdict.failure) == ([], [], None)


@pytest.mark.parametrize("name", CHECKS)
def test_a_check_that_saw_nobody_is_unchecked_and_fails_the_run(name):
    verdict = judge(name, Evidence(History("empty", 0, [], []), [], [], NO_ROWS))
    assert verdict.outcome == "unchecked"
    assert f"{name} is unchecked: there were no " in verdict.failure


@pytest.mark.parametrize(
    ("name", "events", "unseen"),
    [
        (6, "-lottery-", ["pairs in a draw", "draws"]),
        ("fairness", "-lottery-|-fifo-", ["fans who lost, though they were prompt"]),
    ],
)
def test_a_check_is_unchecked_if_any_part_of_it_saw_nobody(sale, name, events, unseen):
    sale.history.exchanges = [e for e in sale.history.exchanges if not re.search(events, e.event)]
    verdict = judge(name, sale)
    assert (verdict.outcome, verdict.unseen) == ("unchecked", unseen)


def test_two_valid_tickets_for_one_place(sale):
    first, second, *_ = paid_orders(sale)
    second["tickets"][0]["place_key"] = first["tickets"][0]["place_key"]
    both = ", ".join(sorted([first["id"], second["id"]]))
    assert f"has 2 valid tickets, of orders {both}" in complaints(1, sale)


def test_a_sold_place_that_is_free_again(sale):
    order = paid_orders(sale)[0]
    sale.rows.places[order["tickets"][0]["place_key"]] |= {"order_id": None, "is_sold": False}
    assert f"can be sold again, though order {order['id']}" in complaints(1, sale)


def test_one_seat_shown_to_two_buyers_though_the_rows_are_sound(sale):
    for order in paid_orders(sale)[:2]:
        for hold in answers_about(sale, order, "hold"):
            hold.answer["items"][0]["seat"] = "Z-1"
            hold.event = order["event"] = "one-event"
    assert "Z-1 has room for 1" in complaints(1, sale)


def test_a_slot_that_is_promised_past_its_capacity(sale):
    for change in sale.history.of("stock"):
        change.terms["capacities"] = dict.fromkeys(change.terms["capacities"], 1)
    assert "T10:00 has room for 1" in complaints(1, sale)


@pytest.mark.parametrize(
    ("promise", "doctor", "complaint"),
    [
        (1, lambda order: order["tickets"][0].update(place_key=-1), "which does not exist"),
        (2, lambda order: order.update(total=1), "do not add up to its total"),
        (2, lambda order: order["lines"][0].update(seat="Z-1"), "held Z-1, and has a ticket for"),
        (2, lambda order: order["tickets"][0].update(status="void"), "is owed 0"),
        (2, lambda order: order.update(status="REFUNDED"), "is REFUNDED, with 0 of"),
        (2, lambda order: order["tickets"].pop(), "tickets that are not one for each"),
        (2, lambda order: order["applied"][0].update(amount=1), "was paid by [(1, 'EUR')]"),
        (2, lambda order: order["lines"][0].update(price=1), "than its buyer was shown"),
        (2, lambda order: order.update(status="EXPIRED"), "is EXPIRED, with"),
        (3, lambda order: order["applied"][0].update(outcome="refundDue"), "stored as refundDue"),
        (3, lambda order: order["applied"][0].update(amount=1), "was sent as"),
        (3, lambda order: order["tickets"][0].update(status="void"), "nobody refunded it"),
        (3, lambda order: order["applied"][0].update(outcome="ignored"), "took money"),
        (3, lambda order: order["applied"][0].update(outcome="refundDue"), "with refunds of []"),
        (3, lambda order: order["tickets"].clear(), "bought no tickets"),
        (5, lambda order: order.update(customer="another"), "went to"),
        (5, lambda order: order["tickets"][0].update(code=None), "is not signed"),
        (5, lambda order: order["tickets"][0].update(code="A" * 154), "has a false code"),
        (8, lambda order: order.update(customer="another"), "and is gone"),
        ("books", lambda order: order["lines"][0].update(fee=1), "'fee': 1, "),
        ("books", lambda order: order["lines"][0].update(tax=1), "'tax': 1}, and not"),
        ("books", lambda order: order["lines"][0].update(discount=1), "'discount': 1, "),
    ],
)
def test_a_doctored_order_is_named(sale, promise, doctor, complaint):
    order = paid_orders(sale)[0]
    doctor(order)
    assert any(
        complaint in each and order["id"] in each for each in judge(promise, sale).violations
    )


@pytest.mark.parametrize(
    ("promise", "action", "doctor", "complaint"),
    [
        (2, "hold", lambda each: each.answer["items"][0].update(faceValue=1), "was held at [1"),
        (2, "hold", lambda each: each.request.update(tiers={"x": 1}), "has the tiers"),
        (2, "hold", lambda each: each.answer["items"].pop(), "that was asked for"),
        (3, "notice", lambda each: setattr(each, "status", 400), "was refused with {400}"),
        (3, "notice", lambda each: setattr(each, "status", 503), "was not acknowledged"),
    ],
)
def test_a_doctored_answer_is_named(sale, promise, action, doctor, complaint):
    order = paid_orders(sale)[0]
    for exchange in answers_about(sale, order, action):
        doctor(exchange)
    assert any(
        complaint in each and order["id"] in each for each in judge(promise, sale).violations
    )


def orders_after(sale, action=None):
    """The orders with tickets after the sale: those of an acknowledged request, if one is named."""
    asked = {each.order for each in sale.parts["after"].history.of(action) if each.succeeded}
    return [
        order
        for order in sale.parts["after"].rows.orders.values()
        if order["tickets"] and (not action or order["id"] in asked)
    ]


def admit(sale, ticket, scan_id="forged"):
    """Adds a scan that let the ticket in, after everything else."""
    history = sale.parts["after"].history
    at = history.exchanges[-1].answered + 60
    request = {"code": ticket["code"], "scanId": scan_id}
    history.exchanges.append(Exchange("scan", "", at, at, request, 200, {"result": "admitted"}))


def refunded_for(sale, reason):
    return next(
        order
        for order in orders_after(sale)
        if any(each["reason"] == reason for each in order["refunds"])
    )


def test_an_old_code_that_admits_beside_the_friends(sale):
    old, new, _ = orders_after(sale, "accept")[0]["tickets"]
    admit(sale, old)
    assert (
        f"{old['id']} of order {old['order_id']} let somebody in, and was replaced"
        in complaints(1, sale)
    )
    assert "is not marked as used" in complaints(1, sale)
    new["code"] = "NEW"
    admit(sale, new, "another")
    assert re.search(rf"of order {old['order_id']} let \d people in", complaints(1, sale))
    old["status"] = new["status"] = "valid"
    assert f"of order {old['order_id']} has 2 valid tickets" in complaints(1, sale)
    assert f"has 2 valid tickets, of orders {old['order_id']}" in complaints(1, sale)


def test_a_ticket_that_admits_after_its_refund_or_its_cancellation(sale):
    given_back, cancelled = refunded_for(sale, "buyer"), refunded_for(sale, "event_cancelled")
    for order in given_back, cancelled:
        ticket = order["tickets"][-1]
        ticket["code"] = order["id"]  # which nobody has shown before
        admit(sale, ticket)
        assert re.search(
            rf"{ticket['id']} .* after its refund or cancellation", complaints(1, sale)
        )
    assert "its buyer took a refund as well" in complaints(1, sale)


def test_a_slot_with_more_tickets_than_places(sale):
    order = orders_after(sale)[0]
    ticket = order["tickets"][-1]
    ticket["status"] = "valid"
    sale.parts["after"].history.slots[order["event"], ticket["slot"]]["capacity"] = 0
    assert "valid tickets for 0 places" in complaints(1, sale)


def change_all(rows, **changes):
    for row in rows:
        row.update(changes)


@pytest.mark.parametrize(
    ("action", "doctor", "complaint"),
    [
        (
            "accept",
            lambda it: change_all(it["tickets"], transfer_id=None),
            "no ticket for the friend",
        ),
        ("withdraw", lambda it: change_all(it["tickets"], transfer_id="x"), "offer was withdrawn"),
        (
            "withdraw",
            lambda it: it["tickets"][0].update(is_replaced=True),
            "nobody moved or accepted",
        ),
        (
            "accept",
            lambda it: it["tickets"][0].update(is_replaced=False),
            "not one ticket for each",
        ),
        ("accept", lambda it: it["lines"][0].update(price=1), "has a line of 1 in a slot that"),
        ("accept", lambda it: it["applied"][0].update(amount=1), "was paid 1, but has tickets for"),
        ("give back", lambda it: change_all(it["refunds"], amount=10**6), "on the payment"),
        ("give back", lambda it: change_all(it["refunds"], amount=0), "and refunds of 0"),
        ("give back", lambda it: it["tickets"][-1].update(status="valid"), "was acknowledged"),
        (
            "give back",
            lambda it: it["tickets"][-1].update(id="other"),
            "Kafka lacks the void ticket",
        ),
        ("give back", lambda it: it["refunds"][0].update(id="other"), "which PostgreSQL lacks"),
    ],
)
def test_a_doctored_order_after_the_sale_is_named(sale, action, doctor, complaint):
    order = orders_after(sale, action)[0]
    doctor(order)
    assert any(complaint in it and order["id"] in it for it in judge("after", sale).violations)


def test_a_move_that_was_paid_for_and_not_made_or_made_and_not_paid_for(sale):
    orders = sale.parts["after"].rows.orders
    difference = next(each for each in orders.values() if each["exchange_of"] and each["applied"])
    [payment] = difference["applied"]
    difference["applied"].clear()
    assert "and its move was not paid for" in complaints("after", sale)
    difference["applied"].append(payment)
    for move in sale.parts["after"].history.of("move"):
        move.request["slot"] = "elsewhere"
    assert "and its move was paid for" in complaints("after", sale)


def test_a_cancellation_that_misses_an_order_or_tells_it_twice_or_never(sale):
    order, mails = refunded_for(sale, "event_cancelled"), sale.parts["after"].mails
    mails += [replace(each, message_id="again") for each in mails if each.order == order["id"]]
    assert f"{order['id']} got 2 mails about its cancellation" in complaints("after", sale)
    mails.clear()
    assert f"{order['id']} got no mail about its cancellation" in complaints("after", sale)
    order["tickets"][-1]["status"] = "valid"
    assert f"{order['id']} is valid, though its refund or cancel" in complaints("after", sale)
    for each in sale.parts["after"].history.of("cancel", "refund", "give back"):
        each.status = 409
    assert "though nobody refunded or cancelled it" in complaints("after", sale)
    order["tickets"][-1]["code"] = None
    assert f"{order['id']} is not signed" in complaints("after", sale)


def test_money_after_the_sale_that_goes_back_twice_or_never(sale):
    after = sale.parts["after"]
    after.stripe.payouts *= 2
    assert "and Stripe has paid out" in complaints("after", sale)
    after.rows.refunds.clear()
    assert "is refundDue for" in complaints("after", sale)


def enlist(lists, order, wish, at=None):
    """Adds a party to the list of the order's event, by default before everyone else."""
    at = at or lists.history.began
    join = Exchange("enlist", order["event"], at, at, wish, 200, {"state": "waiting"}, "patient")
    lists.history.exchanges.append(join)
    return join


def a_sold_return(lists):
    """The seller's order, their ticket and their refund."""
    return next(
        (order, ticket, refund)
        for order in lists.rows.orders.values()
        for ticket in order["tickets"]
        for refund in order["refunds"]
        if (refund["id"], refund["reason"]) == (ticket["refund_id"], "returned")
    )


def resale(lists):
    """The order that bought a_sold_return()."""
    seller, ticket, _ = a_sold_return(lists)
    return next(
        order
        for order in lists.rows.orders.values()
        if order is not seller and ticket["place_key"] in (t["place_key"] for t in order["tickets"])
    )


@pytest.mark.parametrize(
    ("wish", "is_behind", "is_passed_over"),
    [
        ({}, False, True),
        ({}, True, False),
        ({"quantity": 3}, False, False),
        ({"section": "GALLERY"}, False, False),
        ({"maxPrice": 3000}, False, False),  # which leaves out the fee
    ],
)
def test_a_party_that_a_later_one_passes(sale, wish, is_behind, is_passed_over):
    lists = sale.parts["lists"]
    offer = resale(lists)
    enlist(lists, offer, {"quantity": 1} | wish, is_behind and offer["created"] - 0.001)
    complaint = f"{offer['id']} went to {offer['customer']}, though patient was ahead and fitted"
    assert (complaint in complaints("offers", sale)) == is_passed_over


def test_a_party_that_an_outsider_passes_or_that_is_left_waiting(sale):
    lists = sale.parts["lists"]
    order = next(each for each in lists.rows.orders.values() if "outsider" in each["customer"])
    join = enlist(lists, order, {"quantity": 1})
    assert f"went to {order['customer']}, though patient" in complaints("offers", sale)
    del lists.rows.orders[order["id"]]
    assert "patient is left waiting for places that are there" in complaints("offers", sale)
    lists.history.exchanges.append(replace(join, action="delist"))
    assert "patient" not in complaints("offers", sale)


def test_a_lapsed_offer_that_is_paid_ahead_of_the_next_party(sale):
    lists = sale.parts["lists"]
    offer = resale(lists)
    at = offer["created"]
    enlist(lists, offer, {"quantity": 1}, at)
    assert offer["id"] not in complaints("offers", sale)
    late = Exchange("notice", offer["event"], at + 99, at + 99, {}, 200, {}, offer["customer"])
    lists.history.exchanges = [each for each in lists.history.exchanges if each.action != "notice"]
    lists.history.exchanges.append(replace(late, order=offer["id"]))
    assert f"{offer['id']} went to" in complaints("offers", sale)


def test_an_offer_that_is_too_dear_too_large_or_unwanted(sale):
    lists = sale.parts["lists"]
    offer = resale(lists)
    offer["total"] += 1
    offer["applied"][0]["amount"] += 1
    assert f"{offer['id']} costs {offer['total']}, and the face" in complaints("offers", sale)
    assert f"{offer['id']} was paid {offer['total']} for" in complaints("offers", sale)
    offer["lines"] *= 4
    assert f"{offer['customer']} had more than 3 places" in complaints("offers", sale)
    assert f"offers {offer['customer']} what they did not ask for" in complaints("offers", sale)
    left = replace(enlist(lists, offer, {"quantity": 1}), action="delist")
    lists.history.exchanges.append(replace(left, customer=offer["customer"]))
    assert f"to {offer['customer']}, who had left" in complaints("offers", sale)


def test_a_return_that_is_sold_and_stays_valid_or_is_not_refunded(sale):
    lists = sale.parts["lists"]
    _, ticket, _ = a_sold_return(lists)
    buyer = resale(lists)
    for each in *buyer["tickets"], ticket:
        each.update(status="valid", refund_id=None)
    assert "has 2 valid tickets" in complaints(1, sale)
    assert f"was sold to order {buyer['id']}, and not refunded" in complaints("returns", sale)


def test_a_return_that_is_refunded_twice_or_did_not_sell(sale):
    lists = sale.parts["lists"]
    seller, ticket, refund = a_sold_return(lists)
    seller["refunds"].append(refund | {"id": "again"})
    assert f"has a refund of {refund['amount']} for tickets of 0" in complaints("returns", sale)
    lists.stripe.payouts *= 2
    assert "and Stripe has paid out" in complaints("returns", sale)
    for order in lists.rows.orders.values():
        order["tickets"] *= order is seller
    assert "was refunded as a return, and nobody bought it" in complaints("returns", sale)
    refund["reason"] = "operator"
    lists.history.exchanges = [each for each in lists.history.exchanges if each.action != "refund"]
    assert f"{ticket['id']} of order {seller['id']} is void, though" in complaints("returns", sale)


def test_a_ticket_that_is_sold_though_its_fan_kept_it_or_used_it(sale):
    lists = sale.parts["lists"]
    seller, ticket, _ = a_sold_return(lists)
    ticket["is_used"] = True
    for each in lists.history.of("return"):
        each.action = "take back"
    for why in "it was not handed back", "it had been taken back", "it let somebody in":
        assert f"{seller['id']} was sold, though {why}" in complaints("returns", sale)


@pytest.mark.parametrize(
    ("check", "part"), [("books", None), ("after", "after"), ("returns", "lists")]
)
def test_a_settlement_or_an_audit_that_disagrees(sale, check, part):
    rows = sale.parts.get(part, sale).rows
    event = next(iter(rows.audits))
    rows.settlements[event]["net"] += 1
    rows.audits[event]["problems"].append("a gap")
    assert f"the settlement of {event} has net" in complaints(check, sale)
    assert f"the audit of {event} finds a gap" in complaints(check, sale)


def test_a_code_that_is_used_too_often(sale):
    for each in sale.history.of("codes"):
        each.request["uses"] = 1
    assert re.search(r"code \w+ has 1 uses, and bought 2 orders", complaints("books", sale))


def test_a_refund_that_keeps_more_than_the_fee(sale):
    refund = next(each for each in sale.rows.refunds if each["kept"])
    refund["kept"] += 1
    assert f"{refund['order_id']} has a refund that keeps" in complaints("books", sale)


def test_a_settlement_that_is_a_cent_out(sale):
    books = sale.rows.settlements[f"{sale.history.name}-hall"]
    net = books["net"]
    books["byTier"][0]["net"] += 1
    assert complaints("books", sale).endswith(f"has net {net + 1} in byTier, and not {net}")
    books["net"] -= 1
    assert f"has net {net - 1}, and not {net}" in complaints("books", sale)


def test_a_repeated_hold_that_made_another_order(sale):
    hold = answers_about(sale, paid_orders(sale)[0], "hold")[0]
    sale.history.exchanges.append(replace(hold, answer=hold.answer | {"orderId": "another"}))
    assert f"Idempotency-Key {hold.key} made several orders" in complaints(2, sale)


def test_a_payment_that_nobody_sent(sale):
    sale.rows.payments.append(sale.rows.payments[0] | {"id": "sly"})
    assert complaints(3, sale) == "payment sly is stored, but was never sent"


def test_an_acknowledged_refund_that_voided_nothing(sale):
    order = paid_orders(sale)[0]["id"]
    sale.history.exchanges.append(Exchange("refund", "", 0, 0, None, 200, {}, order=order))
    assert f"of order {order} is valid, though its refund was acknowledged" in complaints(3, sale)


def test_an_order_that_was_missing_for_a_moment(sale):
    order = paid_orders(sale)[0]["id"]
    sale.history.exchanges.append(Exchange("read", "", 0, 0, None, 404, {}, order=order))
    assert f"order {order} was not found" in complaints(8, sale)


@pytest.mark.parametrize("times", [0, 2])
def test_an_acknowledged_payment_that_is_not_stored_once(sale, times):
    [payment] = paid_orders(sale)[0]["applied"]
    sale.rows.payments.remove(payment)
    sale.rows.payments += [payment] * times
    assert f"and is stored {times} times" in complaints(3, sale)
    assert payment["id"] in complaints(3, sale)


def test_a_limit_passed_for_a_moment_by_holds_that_lapsed(sale):
    customers = [each["customer"] for each in sale.rows.orders.values()]
    order = next(each for each in paid_orders(sale) if customers.count(each["customer"]) == 1)
    lapsed = {"id": "lapsed", "status": "EXPIRED", "applied": [], "tickets": []}
    lapsed |= {"lines": order["lines"][:1] * 4, "created": order["created"] - 1}

    sale.rows.orders["lapsed"] = order | lapsed | {"expires": order["created"]}
    assert order["id"] not in complaints(4, sale)
    sale.rows.orders["lapsed"]["expires"] += 0.001
    assert f"{order['id']}, lapsed" in complaints(4, sale)


def test_a_limit_passed_in_what_a_buyer_was_shown(sale):
    order = paid_orders(sale)[0]
    for hold in answers_about(sale, order, "hold"):
        hold.answer["items"] *= 5
    assert f"by the answers, {order['customer']} had more than 4" in complaints(4, sale)


def test_a_limit_that_is_kept_on_each_night_and_passed_on_the_tour(sale):
    first, second = sale.history.tour_of
    order = next(each for each in paid_orders(sale) if each["event"] == first)
    order |= {"customer": "tout", "lines": order["lines"][:1] * 3, "tickets": []}
    sale.rows.orders["more"] = order | {"id": "more", "event": f"{sale.history.name}-museum"}
    assert complaints(4, sale) == ""
    sale.rows.orders["more"]["event"] = second
    assert "by the rows, tout had more than 4" in complaints(4, sale)


def test_a_limit_that_nobody_tried_across_nights_is_unchecked(sale):
    sale.history.exchanges = [e for e in sale.history.exchanges if e.status != 409]
    assert judge(4, sale).unseen == ["holds refused for another night's places"]


def test_a_personal_code_serves_one_customer_even_after_a_wipe(sale):
    joins = [each for each in sale.history.of("join") if each.lane == "presale"]
    won = next(each for each in joins if each.succeeded)
    code, last = won.request["accessCode"], sale.history.exchanges[-1].sent
    sale.history.faults.append(Fault("wipe", "redis", last, last))
    assert judge("presale", sale).unseen == ["spent codes that were given after a wipe"]

    late = replace(won, customer="tout", sent=last + 1, status=409)
    sale.history.exchanges.append(late)
    assert judge("presale", sale).outcome == "kept"
    late.status = 200
    assert complaints("presale", sale) == f"code {code} served {won.customer} and tout"
    late.status, won.status = 409, 0
    assert complaints("presale", sale) == ""
    won.status = 409
    assert complaints("presale", sale) == f"code {code} was refused to everyone who gave it"
    won.status, won.answer["lane"] = 200, None
    assert f"did not put {won.customer} in lane presale" in complaints("presale", sale)


def test_a_sale_that_kafka_lacks(sale):
    order = paid_orders(sale)[0]["id"]
    sale.messages = [m for m in sale.messages if (m.topic, m.key) != ("ticket-issued", order)]
    assert complaints(5, sale) == f"Kafka lacks a ticket-issued for order {order}"


def test_kafkas_loss_excuses_earlier_messages_but_no_code_or_mail(sale):
    by_time = sorted(paid_orders(sale), key=lambda order: order["applied"][0]["received"])
    first, last = by_time[0], by_time[-1]
    lost_at = first["applied"][0]["received"]
    sale.history.faults.append(Fault("wipe", "kafka", lost_at, lost_at))
    assert judge(5, sale).unseen == ["sales that Kafka lost"]

    sale.messages = [each for each in sale.messages if each.key != first["id"]]
    assert judge(5, sale).outcome == "kept"

    sale.messages = [each for each in sale.messages if each.key != last["id"]]
    sale.mails = [each for each in sale.mails if each.order != first["id"]]
    first["tickets"][0]["code"] = None
    assert f"Kafka lacks a ticket-issued for order {last['id']}" in complaints(5, sale)
    assert f"order {first['id']} got 0 mails with tickets" in complaints(5, sale)
    assert f"order {first['id']} has a ticket that is not signed" in complaints(5, sale)


def row_of(sale, payment):
    return next(row for row in sale.rows.payments if row["id"] == payment)


def test_a_charge_whose_webhook_was_lost_and_that_is_not_stored(sale):
    told = {each.order for each in sale.history.of("webhook")}
    charge = next(each for each in sale.history.of("charge") if each.order not in told)
    sale.rows.payments.remove(row_of(sale, charge.request["paymentId"]))
    assert complaints("stripe", sale).endswith(f"of order {charge.order} is not stored")


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"amount": 1}, "and is stored as [("),
        ({"outcome": "ignored"}, "was acknowledged as applied, and is stored as ignored"),
        ({"outcome": "refundDue"}, "bought nothing, and is owed 0 of"),
    ],
)
def test_a_doctored_charge(sale, changes, complaint):
    row_of(sale, sale.history.of("reversal")[0].request["paymentId"]).update(changes)
    assert complaint in complaints("stripe", sale)


@pytest.mark.parametrize("times", [0, 2])
def test_a_refund_that_is_not_paid_out_once(sale, times):
    payout = sale.stripe.payouts.pop()
    sale.stripe.payouts += [payout] * times
    assert re.match(
        rf"charge {payout['payment_intent']} .* Stripe has paid out", complaints("stripe", sale)
    )


def test_money_that_was_taken_back_and_leaves_tickets_or_is_paid_again(sale):
    reversal = sale.history.of("reversal")[0]
    payment, order = reversal.request["paymentId"], sale.rows.orders[reversal.order]
    answers_about(sale, order, "read")[-1].answer["tickets"][0]["status"] = "valid"
    order["tickets"][0]["status"] = "valid"
    order["refunds"][0]["amount"] = 5
    sale.stripe.asked_to_refund.add(payment)

    assert re.findall("was taken back, and (.*)", complaints("stripe", sale)) == [
        "its buyer was still shown a valid ticket",
        "its tickets are valid",
        "5 is owed for it as well",
        "Stripe was asked to pay it out as well",
    ]


def test_a_proof_that_is_taken_twice(sale):
    guest = next(each for each in sale.history.of("guest") if each.succeeded)
    sale.history.exchanges.append(replace(guest, answered=guest.answered + 1))
    assert "was taken again, with Redis in good health" in complaints("guests", sale)
    sale.history.faults.append(Fault("wipe", "redis", guest.answered, guest.answered))
    assert complaints("guests", sale) == ""
    sale.history.exchanges.append(replace(guest, answer={"customerId": "another"}))
    assert "one proof made the guests another and guest-" in complaints("guests", sale)


def test_a_guest_who_joins_where_guests_are_not_allowed(sale):
    join = next(each for each in sale.history.of("join") if each.event.endswith("annex"))
    join.status = 200
    assert (
        complaints("guests", sale) == f"{join.customer} joined {join.event}, which takes no guests"
    )


def test_a_sale_that_is_stopped_for_the_operator_fails_the_run(stack, db):
    replica = Replica(stack.folder, "booking-service", stack.bin_dir / "booking-service", {})
    fail_on_doubts([replica])
    db.execute("UPDATE continuity SET stopped_for = 'A test says so.'")
    try:
        wait_until(replica.doubts_the_database)
        with pytest.raises(StackError, match="booking-service stopped the sale"):
            fail_on_doubts([replica])
    finally:
        assert stack.onsalectl("database", "confirm").returncode == 0
    wait_until(lambda: not replica.doubts_the_database())


def test_a_message_under_another_key(sale):
    sale.messages[0].key = "another"
    assert complaints(5, sale).endswith("has the key another")


def test_a_lost_order_shows_in_kafka_the_mail_and_the_history(sale):
    order = sale.rows.orders.pop(paid_orders(sale)[0]["id"])
    assert f"a ticket-issued for order {order['id']} that PostgreSQL lacks" in complaints(5, sale)
    assert f"was mailed about order {order['id']}" in complaints(5, sale)
    assert f"order {order['id']} was shown to {order['customer']}" in complaints(8, sale)


def test_a_mail_may_repeat_only_under_its_own_id_and_must_be_sent(sale):
    order = paid_orders(sale)[0]["id"]
    mail = next(each for each in sale.mails if each.order == order and each.has_tickets)
    sale.mails.append(mail)
    sale.messages *= 2
    assert complaints(5, sale) == ""
    sale.mails.append(replace(mail, message_id="<another>"))
    assert f"order {order} got 2 mails with tickets" in complaints(5, sale)
    sale.mails = [each for each in sale.mails if each.order != order]
    assert f"order {order} got 0 mails with tickets" in complaints(5, sale)


def test_an_order_of_a_customer_who_never_had_a_turn(sale):
    hall = f"{sale.history.name}-hall"
    sale.rows.orders["sly"] = paid_orders(sale)[0] | {"id": "sly", "event": hall, "customer": "x"}
    assert complaints(7, sale) == "x has order sly, made in no turn"


def timestamp(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat()


class Story:
    """A made-up line with room for two, whose turns last 4 s. Each answer takes 10 ms."""

    def __init__(self, opens=0, **queue):
        self.history = History("story", 0, [], [])
        queue = {"maxActive": 2, "turnSeconds": 4, "claimSeconds": 8} | queue
        self.add("open", "", 0, request={"saleOpensAt": timestamp(opens), "queue": queue})

    def add(self, action, customer, at, status=200, answer=None, request=None, **more):
        exchange = Exchange(action, "gig", at, at + 0.01, request, status, answer or {}, customer)
        self.history.exchanges.append(replace(exchange, **more))

    def waits(self, customer, *moments, lane=None, **fields):
        for at in moments:
            self.add("poll", customer, at, answer={"state": "waiting"} | fields, lane=lane)

    def turn(self, customer, at, leaves=None, token=None, **fields):
        expires = timestamp(at + 4)
        answer = {"state": "admitted", "accessToken": token or customer, "expiresAt": expires}
        self.add("poll", customer, at, answer=answer | fields)
        if leaves:
            self.add("leave", customer, leaves, 204)

    def board(self, at, poll_up_to=-1, epoch=1, **fields):
        board = {"serverTime": timestamp(at), "epoch": epoch, "pollUpTo": poll_up_to}
        board |= {"state": "open", "spreadSeconds": 3, "ladder": []}
        self.add("board", "", at, answer=board | fields)

    def holds(self, customer, at, token):
        self.add("hold", customer, at, 201, {"orderId": "the-order"}, key="k", token=token)

    def fault(self, kind, target, began, ended):
        self.history.faults.append(Fault(kind, target, began, ended))

    def complaints(self, promise):
        self.history.exchanges.sort(key=lambda each: each.sent)
        return complaints(promise, Evidence(self.history, [], [], NO_ROWS))


@pytest.fixture
def story():
    return Story()


@pytest.mark.parametrize(
    ("polls", "fault", "is_overtaken"),
    [
        ([1, 3, 6], None, True),
        ([1, 3], None, False),  # may have been called too, and not have looked yet
        ([1, 12], None, False),  # may have missed a call
        ([1, 3, 6], ("failover-by-kill", "redis", 3.5, 4), False),
        ([1, 3, 6], ("failover-by-kill", "redis", 0, 0.5), True),
        ([1, 3, 6], ("failover-by-kill", "postgres", 3.5, 4), True),
    ],
)
def test_a_later_arrival_who_is_called_first(story, polls, fault, is_overtaken):
    story.waits("early", *polls)
    story.waits("late", 2)
    story.turn("late", 5)
    if fault:
        story.fault(*fault)
    assert ("late had a turn at 5.00 s, while early" in story.complaints(6)) == is_overtaken


@pytest.mark.parametrize(("first", "is_overtaken"), [("member", False), ("early", True)])
def test_a_lane_goes_before_those_who_came_earlier(first, is_overtaken):
    story = Story(lanes=[{"name": "club"}])
    story.waits("early", 1, 3, *[6] * (first != "early"))
    story.waits("member", 2, 3, *[6] * (first != "member"), lane="club")
    story.turn(first, 5)
    assert (f"{first} had a turn at 5.00 s, while" in story.complaints(6)) == is_overtaken


@pytest.mark.parametrize(
    ("lane", "at", "is_early"), [("club", 4, True), ("club", 6, False), (None, 6, True)]
)
def test_a_turn_before_its_lane_opens(lane, at, is_early):
    story = Story(opens=10, lanes=[{"name": "club", "opensAt": timestamp(5)}])
    story.waits("fan", 1, lane=lane, state="scheduled")
    story.turn("fan", at)
    assert ("before their lane opened" in story.complaints(6)) == is_early


SEED = bytes(32)
DRAW = {"commitment": hashlib.sha256(SEED).hexdigest(), "seed": SEED.hex()}
LUCKY, UNLUCKY = sorted("ab", key=lambda name: hmac.digest(SEED, name.encode(), "sha256"))


@pytest.mark.parametrize(
    ("lucky_joins", "first", "is_overtaken"),
    [
        (2, LUCKY, False),
        (2, UNLUCKY, True),  # though they came first
        (4, LUCKY, True),  # who came after the draw
        (4, UNLUCKY, False),
    ],
)
def test_a_lottery_is_judged_by_its_draw(lucky_joins, first, is_overtaken):
    story = Story(opens=3, order="lottery")
    story.add("draw", "", 4, answer=DRAW)
    for customer, joins in (UNLUCKY, 1), (LUCKY, lucky_joins):
        story.waits(customer, joins, 4.5, *[6] * (customer != first))
    story.turn(first, 5)
    assert (f"{first} had a turn at 5.00 s, while" in story.complaints(6)) == is_overtaken


@pytest.mark.parametrize(
    "earlier", [DRAW | {"seed": "11" * 32}, {"commitment": "11", "seed": None}]
)
def test_a_draw_that_breaks_its_commitment(earlier):
    story = Story(opens=3, order="lottery")
    story.add("draw", "", 4, answer=DRAW)
    assert story.complaints(6) == ""
    story.add("draw", "", 1, answer=earlier)
    assert "not made with the seed first committed to" in story.complaints(6)


def test_a_fan_who_is_given_a_second_turn_has_their_old_place(story):
    story.turn("early", 1)
    story.waits("late", 2, 7)
    story.waits("early", 6, 9)
    story.turn("early", 10, token="second")
    story.holds("early", 11, "second")
    assert story.complaints(6) == story.complaints(7) == ""
    story.turn("late", 8)
    assert "late had a turn at 8.00 s, while early" in story.complaints(6)


@pytest.mark.parametrize("answer_is_lost", [True, False])
def test_a_lost_answer_may_hide_a_whole_turn(story, answer_is_lost):
    story.waits("early", 1, 7)
    story.add("poll", "early", 2, status=0 if answer_is_lost else 429)
    story.waits("late", 1.5)
    story.turn("late", 3)
    assert ("while early" in story.complaints(6)) != answer_is_lost


@pytest.mark.parametrize(
    ("winner", "loses_at", "fault", "is_unfair"),
    [
        (9, 7, None, True),
        (7, 7, None, True),
        (6, 7, None, False),  # who stood near
        (9, 5.2, None, False),  # whose places came back later
        (9, 30, ("kill", "postgres-primary", 6, 29), True),
        (9, 40, None, False),  # the loser's head start was over
        (9, 7, ("wipe", "redis", 5.2, 5.4), False),  # the loser's turn was forgotten
        (9, None, None, True),  # the loser was never called
    ],
)
def test_the_first_in_line_who_loses_to_someone_behind(story, winner, loses_at, fault, is_unfair):
    story.add("stock", "", 0, terms={"capacities": {"FLOOR": 1}})
    for place in range(10):
        story.waits(f"fan-{place}", 1 + place / 10, 3)
    story.turn(f"fan-{winner}", 5.5)
    story.holds(f"fan-{winner}", 6, f"fan-{winner}")
    if loses_at:
        story.turn("fan-0", 5)
        story.add("hold", "fan-0", loses_at, 409, {"code": "not_enough_places"})
    else:
        story.waits("fan-0", 6.5, state="soldOut")
    if fault:
        story.fault(*fault)
    complaint = f"to fan-{winner}, who stood {winner} places behind"
    assert story.complaints("fairness").endswith(complaint) == is_unfair


@pytest.mark.parametrize(
    ("first_leaves", "fault", "is_too_many"),
    [
        (None, None, True),
        (2.5, None, False),
        (None, ("wipe", "redis", 1.2, 1.5), False),  # the first turn is forgotten
        (None, ("wipe", "redis", 0.2, 0.5), True),  # all three began after it
        (None, ("kill", "admitter-leader", 1.2, 1.5), True),
    ],
)
def test_three_turns_where_two_may_run(story, first_leaves, fault, is_too_many):
    story.turn("a", 1, first_leaves)
    story.turn("b", 2)
    story.turn("c", 3)
    if fault:
        story.fault(*fault)
    assert ("in their turns: a, b, c" in story.complaints(6)) == is_too_many


def test_those_who_are_called_and_have_not_polled_yet_count_too(story):
    for joins, customer in enumerate("abc", start=1):
        story.waits(customer, joins)
    story.turn("c", 4, leaves=4.2)
    story.turn("b", 5, leaves=5.2)
    story.turn("a", 6, leaves=6.2)
    assert "in their turns: a, b, c" in story.complaints(6)


@pytest.mark.parametrize(
    ("at", "token", "fault", "complaint"),
    [
        (1.5, "fan", None, ""),
        (1.5, None, None, "without a token"),
        (1.5, "another", None, "with a token that was not for this customer and event"),
        (3, "fan", None, "after a leave had ended the turn, with Redis in good health"),
        (3, "fan", ("wipe", "redis", 2.4, 2.6), ""),
        (3, "fan", ("wipe", "redis", 0.4, 0.6), "after a leave had ended the turn"),
        (6, "fan", ("wipe", "redis", 2.4, 7), "1.00 s after the turn had expired"),
    ],
)
def test_a_hold_outside_a_turn(story, at, token, fault, complaint):
    story.turn("fan", 1, leaves=2)
    story.holds("fan", at, token)
    if fault:
        story.fault(*fault)
    if complaint:
        assert story.complaints(7).startswith(f"fan got order the-order {complaint}")
    else:
        assert story.complaints(7) == ""


@pytest.mark.parametrize(
    ("night", "at", "complaint"),
    [
        ("first", 1.5, ""),
        ("second", 1.5, ""),
        ("second", 3, "after a notice had ended the turn, with Redis in good health"),
        ("elsewhere", 1.5, "with a token that was not for this customer and event"),
    ],
)
def test_a_turn_in_a_tours_line_buys_for_its_nights_alone(story, night, at, complaint):
    [opening] = story.history.exchanges
    story.history.exchanges += [replace(opening, event=e) for e in ("first", "second", "elsewhere")]
    opening.action, opening.request = "tour", opening.request | {"events": ["first", "second"]}
    story.turn("fan", 1)
    story.add(
        "notice", "fan", 2, 200, {"outcome": "applied"}, {"status": "succeeded"}, event="first"
    )
    story.add("hold", "fan", at, 201, {"orderId": "x"}, key="k", token="fan", event=night)
    assert story.complaints(7).removeprefix("fan got order x ") == complaint


@pytest.mark.parametrize(("turn", "is_lost"), [(5, True), (2.5, False)])
def test_a_wipe_excuses_a_forgotten_call_but_not_a_lost_place(story, turn, is_lost):
    story.waits("early", 1, 6)
    story.waits("late", 2)
    story.turn("late", turn)
    story.fault("wipe", "redis", 3, 4)
    assert ("while early, who stood ahead" in story.complaints(8)) == is_lost


@pytest.mark.parametrize(("position", "is_lost"), [(3, True), (8, False)])
def test_a_line_that_is_rebuilt_in_another_order(story, position, is_lost):
    story.waits("early", 1)
    story.waits("late", 2)
    story.fault("wipe", "redis", 3, 4)
    story.waits("early", 5, 7, rebuilding=True, position=7)
    story.waits("late", 6, rebuilding=True, position=position)
    assert ("the rebuilt line had early behind late" in story.complaints(8)) == is_lost


@pytest.mark.parametrize(("lost_poll", "is_lost"), [(2, False), (6, True)])
def test_a_place_expires_only_if_a_lost_poll_may_have_used_up_the_turn(story, lost_poll, is_lost):
    story.waits("fan", 1)
    story.add("poll", "fan", lost_poll, status=0)
    story.add("poll", "fan", 7, answer={"state": "expired"})
    assert ("fan kept polling, and at 7.00 s was told expired" in story.complaints(8)) == is_lost


@pytest.mark.parametrize(
    ("board", "polls_at", "fault", "broken"),
    [
        ({}, 36, None, 6),
        ({}, 38, None, None),  # later than the board of 2.5 s allows
        ({"at": 100}, 130, None, 6),  # however long the silence was
        ({"poll_up_to": 10}, 36, None, None),  # which told the fan to poll
        ({"epoch": 2}, 36, None, None),  # and so did this
        ({}, 36, ("wipe", "redis", 3, 4), 8),
        ({}, 36, ("failover-by-kill", "redis", 1.5, 2), None),  # which may have lost the join
        ({}, 36, ("failover-by-kill", "redis", 12, 14), 6),  # which cannot have
        ({}, 36, ("failover-by-kill", "redis", 32, 33), None),  # which may have lost the call
    ],
)
def test_a_fan_who_trusts_a_board_may_not_be_passed(story, board, polls_at, fault, broken):
    story.waits("early", 1, polls_at, mark=10, epoch=1)
    story.board(**{"at": 2.5} | board)
    story.waits("late", 2, polls_at - 6, mark=20, epoch=1)
    story.turn("late", polls_at - 5)
    if fault:
        story.fault(*fault)
    for promise in 6, 8:
        assert ("while early, who stood" in story.complaints(promise)) == (promise == broken)


def test_a_board_shows_that_a_silent_fan_was_called_too_early(story):
    story.waits("late", 2, mark=20, epoch=1)
    story.waits("early", 1, 12, 15, 18, mark=10, epoch=1)
    story.turn("late", 16)
    assert story.complaints(6) == ""  # may have been called while the other was away
    story.board(14, poll_up_to=5)
    assert "late had a turn at 16.00 s, while early" in story.complaints(6)


@pytest.mark.parametrize(("epoch", "is_lost"), [(1, True), (2, False)])
def test_positions_in_two_rebuilds_are_not_compared(story, epoch, is_lost):
    story.waits("early", 1, 5, rebuilding=True, position=7, epoch=1)
    story.waits("late", 2, rebuilding=True, position=8, epoch=1)
    story.waits("late", 6, rebuilding=True, position=0, epoch=1)
    story.waits("early", 6.5, rebuilding=True, position=0, epoch=epoch)
    assert ("the rebuilt line had early behind late" in story.complaints(8)) == is_lost


@pytest.mark.parametrize(
    ("epoch", "fault", "complaint"),
    [
        (5, None, ""),
        (4, None, "the epoch of gig fell at 4.00 s"),
        (4, ("wipe", "redis", 2, 3), "the epoch of gig fell at 4.00 s"),
        (4, ("failover-by-kill", "redis", 2, 3), ""),
        (5, ("wipe", "redis", 2, 3), "gig kept its epoch across a wipe"),
        (6, ("wipe", "redis", 2, 3), ""),
    ],
)
def test_the_epoch_only_rises(story, epoch, fault, complaint):
    story.board(1, epoch=5)
    story.board(4, epoch=epoch)
    story.board(9, epoch=3, serverTime=timestamp(0.5))  # an old copy
    if fault:
        story.fault(*fault)
    assert story.complaints("board") == complaint


@pytest.mark.parametrize(
    ("at", "poll_up_to", "fault", "is_missing"),
    [
        (3, 10, None, False),
        (3, 9, None, True),
        (1, 9, None, False),
        (3, 9, ("wipe", "redis", 2.5, 2.6), False),
    ],
)
def test_a_board_covers_whoever_was_called(story, at, poll_up_to, fault, is_missing):
    story.turn("fan", 2, mark=10)
    story.board(at, poll_up_to)
    if fault:
        story.fault(*fault)
    assert ("pollUpTo did not cover fan" in story.complaints("board")) == is_missing


MARK = 2**49 + int.from_bytes(hmac.digest(SEED, b"fan", "sha256")[:6])


@pytest.mark.parametrize(
    ("board", "status", "mark", "complaint"),
    [
        ({"ladder": [[7, 0]], "pollUpTo": 7}, {}, MARK, ""),  # of a lane that is open
        (DRAW, {}, MARK, "the board of gig showed the seed before the opening"),
        (
            {"ladder": [[MARK, 0]]},
            {},
            MARK,
            "the board of gig showed a mark before its lane opened",
        ),
        ({"pollUpTo": MARK}, {}, MARK, "the board of gig showed a mark before its lane opened"),
        ({}, {"mark": MARK}, MARK, "fan was told their mark before their lane opened"),
        ({}, {}, MARK + 1, "the mark of fan is not the one that the seed gives"),
    ],
)
def test_a_draw_is_secret_until_it_opens_and_then_gives_the_marks(board, status, mark, complaint):
    story = Story(opens=3, order="lottery")
    story.waits("fan", 1, state="scheduled", markBase=2**49, **status)
    story.board(2, **DRAW | {"seed": None} | board)
    story.board(4, **DRAW)
    story.waits("fan", 5, mark=mark)
    assert story.complaints("board") == complaint


def test_a_freeze_that_nobody_sat_out_leaves_the_board_unchecked(sale):
    tour = f"{sale.history.name}-tour"
    sale.history.exchanges.append(Exchange("freeze", tour, 0, 0, {"across": "a wipe"}, 200, {}))
    assert judge("board", sale).unseen == ["turns after a freeze across a wipe"]


def test_a_line_that_never_moves_again(story):
    story.turn("fan", 1)
    story.fault("kill", "admitter-leader", 2, 3)
    assert story.complaints(8) == "nobody had a turn after the last fault"


@pytest.mark.parametrize("name", [name for name, each in SABOTAGES.items() if each.patches])
def test_the_proofs_sabotage_still_applies(db, name):
    sabotage = SABOTAGES[name]
    for patch in sabotage.patches:
        assert patch.new in sabotage.sql()
        with db.transaction(force_rollback=True):
            db.execute(patch.applied())


@pytest.mark.parametrize("name", [name for name, each in SABOTAGES.items() if each.lua])
def test_the_proofs_sabotage_of_a_script_still_applies(stack, name):
    patch = SABOTAGES[name].lua
    for program, content in patch.applied(stack.bin_dir).items():
        assert len(content) == (stack.bin_dir / program).stat().st_size
        assert patch.old.encode() not in content


def test_a_stale_patch_says_so(stack):
    with pytest.raises(SabotageError, match="no longer applies"):
        LuaPatch(old="what was never there", new="").applied(stack.bin_dir)
    with pytest.raises(SabotageError, match=r"sell\.sql no longer applies"):
        Patch("sell.sql", old="what was never there", new="").applied()
