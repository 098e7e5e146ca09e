"""The money of an order that has several payments."""

import random

import pytest

from harness.books import balanced_books, file_of
from harness.concurrency import wait_until
from harness.reversals import Purchase
from harness.visits import CHEAP, DEAR, PRICES, USUAL, Attraction


def moved_to_a_dearer_slot(admin, zoo):
    """Returns the payments of 3700 and of 700."""
    first = Purchase(admin, zoo, zoo.ask(slot=USUAL, tiers={"adult": 1, "child": 1}).expect(201))
    first.notice()
    second = Purchase(admin, zoo, zoo.exchange(first.order, DEAR).expect(201))
    assert second.notice() == "applied"
    return first, second


@pytest.mark.parametrize(
    ("taken", "is_used", "due"), [(0, False, [700]), (1, False, [3700]), (1, True, [])]
)
def test_a_chargeback_of_either_payment_voids_the_tickets(stack, admin, db, taken, is_used, due):
    zoo = Attraction(stack)
    payments = moved_to_a_dearer_slot(admin, zoo)
    if is_used:
        query = "UPDATE tickets SET used_at = now() WHERE order_id = %s AND status = 'valid'"
        db.execute(query, [payments[0].order["orderId"]])

    payments[taken].notice("reversed", reversalId="dispute")

    assert payments[0].state() == (0, due, [])
    assert balanced_books(admin, zoo)["net"] == (3700 if is_used else 0)


def test_a_chargeback_of_a_difference_that_has_gone_back_voids_nothing(stack, admin):
    zoo = Attraction(stack)
    first, second = moved_to_a_dearer_slot(admin, zoo)
    zoo.exchange(first.order, USUAL).expect(200)
    assert [it["paymentId"] for it in first.due()] == [second.payment_id]

    second.notice("reversed", reversalId="dispute")

    assert first.state() == (2, [], [])
    assert balanced_books(admin, zoo)["net"] == 3700


def test_a_cancellation_follows_the_order_to_its_new_slot(stack, admin):
    zoo = Attraction(stack)
    moved, _ = moved_to_a_dearer_slot(admin, zoo)
    stayer = zoo.visit(CHEAP)
    unpaid = zoo.exchange(stayer, DEAR).expect(201)

    assert zoo.cancel(slot=USUAL, dryRun=True).expect(200)["amount"] == 0
    assert zoo.cancel(slot=DEAR, dryRun=True).expect(200)["amount"] == 4400
    zoo.cancel(slot=DEAR).expect(202)
    assert zoo.wait_for_cancellations()["amountDue"] == 4400

    assert moved.state() == (0, [700, 3700], [])
    assert zoo.pay(unpaid).expect(200)["outcome"] == "refundDue"
    zoo.exchange(stayer, DEAR).expect(409, "event_cancelled")
    assert balanced_books(admin, zoo)["net"] == zoo.read(stayer)["total"]


def test_stripe_takes_the_difference_and_pays_back_each_payment(stack, admin, shop):
    zoo = Attraction(stack, tax={"name": "VAT", "percent": 10, "included": False})
    order = zoo.ask(slot=USUAL, tiers={"adult": 1, "child": 1}).expect(201)
    shop.pay(order)
    change = zoo.exchange(order, DEAR).expect(201)

    assert shop.pay(change)["amount_total"] == 770
    assert zoo.read(change)["receipt"]["tax"]["amount"] == 70

    zoo.refund(order).expect(200)
    wait_until(lambda: zoo.due() == [], "both payouts")
    assert [shop.refund_row(it, settled=True)["amount"] for it in (order, change)] == [4070, 770]
    assert balanced_books(admin, zoo)["netTax"] == 0


@pytest.mark.parametrize("seed", [1, 2])
def test_the_buyer_has_always_paid_exactly_what_they_have(stack, admin, db, seed):
    chance = random.Random(seed)
    tax = {"name": "VAT", "percent": 7.7, "included": seed % 2 == 0}
    zoo = Attraction(stack, capacity=40, fees={"perTicket": 35, "percent": 3.3}, tax=tax)
    net = net_tax = 0

    def start():
        slot, party = chance.choice(list(PRICES)), {"adult": 2, "child": 2}
        payment = Purchase(admin, zoo, zoo.ask(slot=slot, tiers=party).expect(201))
        assert payment.notice() == "applied"
        return [payment]

    def valid_items(order):
        now = zoo.read(order)
        pairs = enumerate(zip(now["items"], now["tickets"], strict=True))
        return {nth: item for nth, (item, ticket) in pairs if ticket["status"] == "valid"}

    def change(payments):
        reply = zoo.exchange(payments[0].order, chance.choice(list(PRICES)))
        if reply.status == 201:
            payments.append(Purchase(admin, zoo, reply.json))
            assert payments[-1].notice() == "applied"
            query = "UPDATE payments SET provider = %s WHERE id = %s"
            db.execute(
                query, [("notice", "card", "cash")[len(payments) % 3], payments[-1].payment_id]
            )
        else:
            reply.expect(200)

    orders = [start() for _ in range(4)]
    for payments in orders:
        own = payments[0]
        for _ in range(3):
            change(payments)
            change(payments)
            nth, item = chance.choice(list(valid_items(own.order).items()))
            way = chance.choice([{}, {"keepFee": True}, {"payOut": False}])
            before = sum(zoo.due())
            own.refund(nth, **way)
            kept = item["price"] - (sum(zoo.due()) - before)
            if "keepFee" in way:
                assert item["fee"] <= kept <= item["fee"] * 1.077 + 1
            else:
                assert kept == (item["price"] if way else 0)
            net += kept
            net_tax += item["tax"] if "payOut" in way else 0
        [last] = valid_items(own.order).values()
        net, net_tax = net + last["price"], net_tax + last["tax"]

        books = balanced_books(admin, zoo)
        untouched = [zoo.read(it[0].order) for it in orders[orders.index(payments) + 1 :]]
        assert books["net"] == net + sum(it["total"] for it in untouched)
    assert 0 <= books["netTax"] - net_tax <= books["feesKept"] * 0.077 + 12
    assert (books["tickets"], books["voided"]) == (16, 12)

    # Then the banks take back any part of any payment, and some of that returns.
    paid = [it for payments in orders for it in payments if it.order["total"]]
    for payment in chance.sample(paid, min(6, len(paid))):
        amount = chance.choice([payment.order["total"], chance.randint(1, payment.order["total"])])
        payment.notice("reversed", amount=amount, reversalId="dispute")
        balanced_books(admin, zoo)
        if chance.random() < 0.3:
            payment.notice("restored", amount=amount, reversalId="dispute")
    for payments in orders:
        payments[0].refund()
    books, rows = balanced_books(admin, zoo), file_of(admin, zoo, "payments")
    assert books["voided"] == 16
    assert {it["provider"]: it["net"] for it in books["byProvider"]} == {
        name: sum(int(it["amount"]) for it in rows if it["provider"] == name)
        for name in {it["provider"] for it in rows}
    }
