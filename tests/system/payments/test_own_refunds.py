"""A buyer's own refund. test_postponing.py has the one that follows a postponement."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

import psycopg
import pytest

from harness import unique, wait_until
from harness.books import balanced_books
from harness.door import move_slot
from harness.mail import Inbox, body_of, buy
from harness.sale import NO_QUEUE, PRICE, SLOT
from harness.visits import CHEAP, DEAR, USUAL, Attraction

TIERS = [{"id": "adult"}, {"id": "child", "price": 1000, "needs": "adult", "maxEach": 1}]
OPEN = {"queue": NO_QUEUE, "exchanges": {"refunds": True}, "startsAt": "2037-06-01T20:00:00Z"}


def test_a_buyer_gives_back_some_tickets_once(stack, new_sale, api, kafka):
    sale = new_sale(**OPEN, fees={"perTicket": 250}, maxPerCustomer=3)
    buyer = sale.buyer()
    order = sale.hold(buyer, "A-1", "A-2", "A-3", email=f"{unique()}@example.com").expect(201)
    sale.give_back(order).expect(409, "order_not_paid")
    sale.pay(order).expect(200)
    used, second, third = sale.signed(order)["tickets"]
    assert sale.scan(used["code"]) == "admitted"
    assert sale.read(order)["may"]["refund"] == {
        "until": "2037-05-31T20:00:00.000Z",
        "postponed": False,
        "ticketIds": [second["ticketId"], third["ticketId"]],
        "amount": 2 * (PRICE + 250),
    }
    path = f"/orders/{order['orderId']}/refund"
    api.post(path, token=sale.buyer().jwt).expect(404)
    api.post(path, token=buyer.jwt, json={"ticketIds": None}).expect(422)
    api.post(path, token=buyer.jwt, body="{").expect(400)
    sale.give_back(order | {"orderKey": "0" * 40}).expect(404)
    sale.give_back(order, second, buy(sale, "A-9")["tickets"][0]).expect(422)
    assert sale.give_back(order).expect(409, "ticket_used")["ticketIds"] == [used["ticketId"]]
    assert sale.give_back(order, second, dryRun=True).expect(200)["amount"] == PRICE + 250
    assert sale.read(order)["receipt"]["refunds"] == []

    after = sale.give_back(order, second).expect(200)

    assert [ticket["status"] for ticket in after["tickets"]] == ["valid", "void", "valid"]
    assert sale.give_back(order, second).expect(200) == after
    assert sale.scan(second["code"]) == "void"
    sale.hold(buyer, "A-2").expect(201)
    about = {"orderId": order["orderId"]}
    [asked] = wait_until(lambda: kafka.valid_messages("refund-requested", **about))
    [voided] = wait_until(lambda: kafka.valid_messages("ticket-voided", **about))
    assert (asked.data["amount"], asked.data["reason"]) == (PRICE + 250, "buyer")
    assert (voided.data["cause"], voided.data["ticketIds"]) == ("buyer", [second["ticketId"]])
    assert any("As you asked" in body_of(mail) for mail in Inbox(stack).wait_for(order, 2))

    soon = f"{datetime.now(UTC) + timedelta(hours=23):%FT%TZ}"
    sale.patch(startsAt=soon).expect(200)
    assert "refund" not in sale.read(order)["may"]
    sale.give_back(order, third).expect(409, "refunds_closed")
    assert sale.audit()["problems"] == []


def test_a_visit_goes_by_its_slot_and_keeps_no_child_alone(new_sale, db):
    sale = new_sale(seats=0, queue=NO_QUEUE, exchanges={"refunds": True}, tiers=TIERS)
    sale.add_slots(prices={"adult": 2500, "child": 1000}).expect(201)
    order = sale.ask(slot=SLOT, tiers={"adult": 2, "child": 2}).expect(201)
    sale.pay(order).expect(200)
    order = sale.signed(order)
    of = {"adult": [], "child": []}
    for item, ticket in zip(order["items"], order["tickets"], strict=True):
        of[item["tier"]].append(ticket)

    sale.give_back(order, *of["adult"]).expect(409, "tier_needed")
    sale.give_back(order, of["adult"][0]).expect(409, "tier_needed")
    sale.give_back(order, of["adult"][0], of["child"][0]).expect(200)
    sale.give_back(order, of["child"][1]).expect(200)

    move_slot(db, order, minutes_ago=-23 * 60)
    sale.give_back(order).expect(409, "refunds_closed")

    sale.patch(entryGraceMinutes=60, exchanges={"refunds": True, "untilHoursBefore": 0}).expect(200)
    assert "refund" in sale.read(order)["may"]
    move_slot(db, order, minutes_ago=-50)  # so a door that is offline may have let them in
    sale.give_back(order).expect(409, "refunds_closed")


def test_a_changed_visit_gives_back_each_payment_once(stack, admin):
    zoo = Attraction(stack, exchanges={"refunds": True})
    order = zoo.visit(CHEAP)
    difference = zoo.exchange(order, USUAL).expect(201)
    zoo.pay(difference).expect(200)
    unpaid = zoo.exchange(order, DEAR).expect(201)

    assert zoo.give_back(order, dryRun=True).expect(200)["amount"] == 3700
    for _ in range(2):
        assert zoo.give_back(order).expect(200)["status"] == "REFUNDED"

    assert (zoo.due(), zoo.taken_by_slot()) == ([900, 2800], {})
    assert zoo.pay(unpaid).expect(200)["outcome"] == "refundDue"
    assert balanced_books(admin, zoo)["net"] == 0


@pytest.mark.parametrize("first", ["scan", "refund"])
def test_a_ticket_is_used_or_refunded_but_never_both(stack, new_sale, db, first):
    replicas = (
        stack["booking-service"].client,
        stack.replica("booking-service", ONSALE_DRAIN_MS=0).client,
    )
    sale = new_sale(**OPEN)
    order = buy(sale, "A-1")
    [ticket] = order["tickets"]
    steps = {
        "scan": partial(sale.scan, ticket["code"], via=replicas[0]),
        "refund": lambda: sale.give_back(order, via=replicas[1]).code,
    }
    waiting = "SELECT DISTINCT pid FROM pg_locks WHERE NOT granted"

    with (
        ThreadPoolExecutor(2) as threads,
        psycopg.connect(stack.settings["ONSALE_POSTGRES_URL"]) as holder,
    ):
        holder.execute("SELECT FROM tickets WHERE id = %s FOR UPDATE", [ticket["ticketId"]])
        results = {}
        for name in sorted(steps, key=lambda name: name != first):
            results[name] = threads.submit(steps[name])
            wait_until(lambda: db.execute(waiting).rowcount >= len(results), interval=0.005)

    outcome = results["scan"].result(), results["refund"].result()
    assert outcome == {"scan": ("admitted", "ticket_used"), "refund": ("void", None)}[first]
