"""Tickets that a fan hands back, from the return to the refund."""

import operator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from harness import race, unique, wait_until
from harness.books import balanced_books
from harness.mail import Inbox, body_of, buy
from harness.office import Office
from harness.parties import Party
from harness.reversals import Purchase
from harness.sale import NO_QUEUE, PRICE, SLOT, area_file, seat_file, seats_of
from harness.visits import SAME, Attraction

RETURNS = {
    "queue": NO_QUEUE,
    "startsAt": "2037-06-01T20:00:00Z",
    "waitlist": {"enabled": True, "returns": True, "offerSeconds": 3600},
}
TIERS = [{"id": "adult"}, {"id": "child", "percentOff": 50, "needs": "adult"}]


def states(sale, order):
    return [it["state"] for it in sale.read(order).get("returns", [])]


def refunds(sale, order):
    return [it["amount"] for it in sale.read(order)["receipt"]["refunds"]]


def in_hours(hours):
    return f"{datetime.now(UTC) + timedelta(hours=hours):%FT%TZ}"


def test_returns_and_a_free_seat_sell_together_and_each_seller_is_refunded_once(
    stack, db, api, admin, kafka, new_sale
):
    sale = new_sale(4, **RETURNS, fees={"perTicket": 100}, transfers={"enabled": True})
    first, second, third = buy(sale, "A-1"), buy(sale, "A-2", "A-4"), buy(sale, "A-3")
    ticket = first["tickets"][0]
    assert first["may"]["return"] == {
        "until": "2037-06-01T18:00:00.000Z",
        "ticketIds": [ticket["ticketId"]],
        "amount": PRICE + 100,
    }
    sale.hand_back(first | {"orderKey": "0" * 40}).expect(404)
    sale.hand_back(first, second["tickets"][0]).expect(422)
    path, key = f"/orders/{first['orderId']}", {"X-Order-Key": first["orderKey"]}
    api.post(f"{path}/returns", headers=key).expect(422)

    sale.hand_back(first).expect(200)
    assert "returns" not in sale.take_back(first).expect(200)
    assert sale.hand_back(first).expect(200) == sale.hand_back(first).expect(200)
    sale.hand_back(second, second["tickets"][0]).expect(200)
    sale.hold(sale.buyer(), "A-1").expect(409)
    sale.ask(quantity=1).expect(409)
    gift = {"ticketIds": [ticket["ticketId"]], "email": "friend@example.com"}
    api.post(f"{path}/transfers", json=gift, headers=key).expect(409, "ticket_unavailable")

    slow, quick = Party(db, sale, 3), Party(db, sale, 3)
    db.execute("SELECT pg_advisory_lock(7036, key) FROM events WHERE id = %s", [sale.id])
    sale.refund(third).expect(200)
    sale.hold(sale.buyer(), "A-3").expect(409, "waiting_list")  # however late the offer is
    db.execute("SELECT pg_advisory_unlock_all()")
    lapsed = slow.offer()
    assert sorted(seats_of(lapsed)) == ["A-1", "A-2", "A-3"]
    assert states(sale, first) == ["offered"]
    sale.take_back(first).expect(409, "ticket_on_offer")
    assert sale.audit()["problems"] == []

    sale.lapse(lapsed)
    offer = quick.offer()
    assert sale.pay(lapsed).expect(200) == {"outcome": "refundDue", "reason": "too_late"}
    assert refunds(sale, first) == []
    assert sale.pay(offer).expect(200) == {"outcome": "applied"}
    assert sale.pay(offer).expect(200)["reason"] == "already_paid"

    assert quick.state == "bought"
    assert refunds(sale, first) == refunds(sale, second) == [PRICE + 100]
    assert states(sale, first) == ["sold"]
    assert offer["orderId"] not in str(sale.read(first))
    sale.take_back(first, ticket).expect(409, "ticket_unavailable")
    assert [sale.scan(it["code"]) for it in second["tickets"]] == ["void", "admitted"]
    assert {sale.scan(it["code"]) for it in sale.signed(offer)["tickets"]} == {"admitted"}
    assert any("has taken the tickets" in body_of(it) for it in Inbox(stack).wait_for(first, 2))
    about = {"orderId": first["orderId"]}
    [asked] = wait_until(lambda: kafka.valid_messages("refund-requested", **about))
    [voided] = wait_until(lambda: kafka.valid_messages("ticket-voided", **about))
    assert asked.data["reason"] == voided.data["cause"] == "returned"
    wait_until(lambda: len(kafka.valid_messages("sale-changed", **about)) == 3)
    assert admin.get(f"/admin{path}").expect(200)["voids"][0]["cause"] == "returned"
    balanced_books(admin, sale)

    forge = "UPDATE returns SET offer_id = %s WHERE order_id = %s"
    db.execute(forge, [lapsed["orderId"], first["orderId"]])
    problems = sale.audit()["problems"]
    db.execute(forge, [offer["orderId"], first["orderId"]])
    assert [it["code"] for it in problems] == ["return_wrong"]


def test_a_family_returns_seats_whose_price_has_risen(db, admin, new_sale):
    sale = new_sale(2, **RETURNS, tiers=TIERS, fees={"percent": 10}, exchanges={"refunds": True})
    seller = sale.buyer()
    order = sale.hold(seller, "A-1", "A-2", tiers={"adult": 1, "child": 1}).expect(201)
    sale.pay(order).expect(200)
    order = sale.read(order)
    of = {item["tier"]: it for item, it in zip(order["items"], order["tickets"], strict=True)}
    sale.put_seats(seat_file(2, "99.00")).expect(200)

    sale.hand_back(order, of["adult"]).expect(409, "tier_needed")
    sale.hand_back(order).expect(200)
    sale.take_back(order, of["child"]).expect(409, "tier_needed")
    sale.give_back(order).expect(409, "ticket_returned")
    themselves, first, second = Party(db, sale, id=seller.id), Party(db, sale), Party(db, sale)

    offers = [first.offer(), second.offer()]
    child_seat = next(item["seat"] for item in order["items"] if item["tier"] == "child")
    assert seats_of(offers[0]) == [child_seat]
    assert themselves.state == "waiting"
    for offer in offers:
        assert (offer["items"][0]["faceValue"], offer["total"]) == (PRICE, PRICE * 110 // 100)
        assert sale.pay(offer).expect(200) == {"outcome": "applied"}
    assert sum(refunds(sale, order)) == order["total"]
    balanced_books(admin, sale)


@pytest.mark.parametrize(
    ("then", "now", "price"),
    [
        ({"price": 0}, {"price": 500}, "49.50"),
        ({"percentOff": 50}, {"percentOff": 10}, "49.50"),
        ({"amountOff": 4000}, {"amountOff": 4000}, "60.00"),
    ],
)
def test_a_cheaper_tier_that_has_risen_gives_the_buyer_no_discount(db, new_sale, then, now, price):
    sale = new_sale(1, **RETURNS, tiers=[TIERS[0], {"id": "student"} | then])
    order = sale.hold(sale.buyer(), "A-1", tiers={"student": 1}).expect(201)
    sale.pay(order).expect(200)
    sale.patch(tiers=[TIERS[0], {"id": "student"} | now]).expect(200)
    sale.put_seats(seat_file(1, price)).expect(200)
    sale.hand_back(sale.read(order)).expect(200)

    assert Party(db, sale).offer()["total"] == PRICE


def test_nor_does_a_slots_own_price_for_a_cheaper_tier(db, new_sale):
    sale = new_sale(0, queue=NO_QUEUE, waitlist=RETURNS["waitlist"])
    sale.add_slots(capacity=1, prices={"adult": 2500, "child": 500}).expect(201)
    order = sale.ask(slot=SLOT, tiers={"child": 1}).expect(201)
    sale.pay(order).expect(200)
    sale.change_slot(prices={"adult": 2500, "child": 2000}).expect(200)
    sale.hand_back(sale.read(order)).expect(200)

    assert Party(db, sale, slot=SLOT).offer()["total"] == 2500


def test_a_return_that_nobody_can_have_holds_up_neither_the_order_nor_the_sale(db, new_sale):
    sale = new_sale(
        "section,number,price\nA,1,99\nA,2,10\nA,3,10\nA,5,10\nA,7,10\nA,8,10\n", **RETURNS
    )
    dear, older, newer, single = (buy(sale, f"A-{n}") for n in (1, 2, 3, 5))
    seller = sale.buyer()
    pair = sale.buy(seller, "A-7", "A-8")
    for order in dear, older, newer:
        sale.hand_back(order).expect(200)
    for seat in "A-2", "A-3":  # best available would begin with A-3
        assert seats_of(Party(db, sale, max_price=1000).offer()) == [seat]

    sale.hand_back(pair).expect(200)
    Party(db, sale, 2, id=seller.id)
    sale.refund(single).expect(200)
    sale.hold(sale.buyer(), "A-5").expect(201)


def test_a_slot_offers_unsold_places_first_and_then_the_oldest_return(db, admin, new_sale):
    sale = new_sale(0, queue=NO_QUEUE, waitlist=RETURNS["waitlist"])
    sale.add_slots(capacity=3).expect(201)
    newer, older, refunded = (sale.ask(slot=SLOT, tiers={"adult": 1}).expect(201) for _ in range(3))
    for order in newer, older, refunded:
        sale.pay(order).expect(200)
    sale.hand_back(sale.read(older)).expect(200)
    sale.hand_back(sale.read(newer)).expect(200)
    sale.refund(refunded).expect(200)

    offer = Party(db, sale, 2, slot=SLOT).offer()
    assert (states(sale, older), states(sale, newer)) == (["offered"], ["waiting"])
    sale.release(offer)
    assert "returns" not in sale.take_back(older).expect(200)

    assert sale.pay(Party(db, sale, 2, slot=SLOT).offer()).expect(200) == {"outcome": "applied"}
    assert (refunds(sale, older), refunds(sale, newer)) == ([], [newer["total"]])
    balanced_books(admin, sale)


def test_an_offer_that_loses_its_ticket_is_withdrawn_and_the_party_keeps_its_place(
    db, admin, new_sale
):
    sale = new_sale(3, **RETURNS)
    scanned, refunded, readdressed = (buy(sale, f"A-{n}") for n in (1, 2, 3))
    party = Party(db, sale)

    def offer_after(former):
        return wait_until(lambda: (it := party.offer())["orderId"] != former["orderId"] and it)

    sale.hand_back(scanned).expect(200)
    first = party.offer()
    assert sale.scan(scanned["tickets"][0]["code"]) == "admitted"
    assert sale.pay(first).expect(200)["outcome"] == "refundDue"
    wait_until(lambda: party.state == "waiting")
    assert (states(sale, scanned), refunds(sale, scanned)) == ([], [])
    sale.hand_back(scanned).expect(409, "ticket_used")

    sale.hand_back(readdressed).expect(200)
    second = offer_after(first)
    resend = f"/admin/orders/{readdressed['orderId']}/resend"
    admin.post(resend, json={"email": f"{unique()}@example.com"})
    assert sale.pay(second).expect(200) == {"outcome": "applied"}
    view = admin.get(f"/admin/orders/{readdressed['orderId']}").expect(200)
    assert (view["status"], len(view["replacedTickets"])) == ("REFUNDED", 1)

    party = Party(db, sale)
    sale.hand_back(refunded).expect(200)
    third = party.offer()
    sale.refund(refunded).expect(200)
    assert sale.pay(offer_after(third)).expect(200) == {"outcome": "applied"}
    assert refunds(sale, refunded) == [PRICE]
    assert sale.audit()["problems"] == []


def test_a_return_is_the_fans_again_two_hours_before_the_start(stack, db, new_sale):
    sale = new_sale(1, **RETURNS | {"startsAt": in_hours(2.5)})
    order = buy(sale, "A-1")
    sale.hand_back(order).expect(200)
    party = Party(db, sale)
    offer = party.offer()
    assert offer["expiresAt"] == order["may"]["return"]["until"]

    sale.patch(startsAt=in_hours(1.9)).expect(200)

    assert sale.pay(offer).expect(200)["outcome"] == "refundDue"
    assert any("did not sell in time" in body_of(it) for it in Inbox(stack).wait_for(order, 2))
    wait_until(lambda: party.state == "waiting")
    assert (states(sale, order), refunds(sale, order)) == (["unsold"], [])
    sale.hand_back(order).expect(409, "returns_closed")
    assert sale.scan(order["tickets"][0]["code"]) == "admitted"
    assert sale.audit()["problems"] == []


def test_a_cancellation_refunds_a_ticket_on_offer_once(db, new_sale):
    sale = new_sale(1, **RETURNS)
    order = buy(sale, "A-1")
    sale.hand_back(order).expect(200)
    offer = Party(db, sale).offer()
    sale.cancel().expect(202)
    assert sale.pay(offer).expect(200) == {"outcome": "refundDue", "reason": "event_cancelled"}
    sale.wait_for_cancellations()
    assert refunds(sale, order) == [PRICE]
    assert sale.audit()["problems"] == []


def test_a_chargeback_ends_a_return_and_the_box_office_has_none(db, admin, new_sale):
    sale = new_sale(area_file(3), **RETURNS)
    sale.hand_back(Office(admin, sale).issue("cash", quantity=1).expect(201)).expect(
        409, "office_order"
    )
    partly, wholly = (Purchase(admin, sale, sale.ask(quantity=1).expect(201)) for _ in range(2))
    for purchase in partly, wholly:
        purchase.notice()
        sale.hand_back(sale.read(purchase.order)).expect(200)
    partly.notice("reversed", amount=1000, reversalId=unique())
    wholly.notice("reversed", reversalId=unique())
    sale.put_seats(area_file(3, "45")).expect(200)

    offer = Party(db, sale, 2).offer()
    assert sorted(item["price"] for item in offer["items"]) == [3000, 4500]
    assert sale.pay(offer).expect(200) == {"outcome": "applied"}
    assert [(it["paymentId"], it["amount"]) for it in partly.due()] == [(partly.payment_id, 2000)]
    balanced_books(admin, sale)


def test_only_staff_move_a_returned_visit_and_that_ends_the_return(stack):
    zoo = Attraction(stack, waitlist=RETURNS["waitlist"], exchanges={"enabled": True})
    order = zoo.visit()
    zoo.hand_back(zoo.read(order)).expect(200)
    zoo.exchange(order, SAME).expect(409, "ticket_returned")
    zoo.move(order, SAME).expect(200)
    assert states(zoo, order) == []
    assert zoo.audit()["problems"] == []


@pytest.mark.parametrize("replicas", ["gated"], indirect=True)
def test_races_on_two_replicas(db, new_sale, replicas):
    one, other = replicas

    # Two fans buy each other's seats at once.
    sale = new_sale(2, **RETURNS)
    fans = [sale.buyer(), sale.buyer()]
    orders = [sale.buy(fan, f"A-{n}") for n, fan in enumerate(fans, 1)]
    for order in orders:
        sale.hand_back(order).expect(200)
    offers = [Party(db, sale, id=fan.id).offer() for fan in fans]
    at_a_lock = (
        "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%confirm(%'"
    )
    with ThreadPoolExecutor() as threads, sale.unswept():  # so both start from the customers' locks
        paid = threads.map(lambda offer, via: sale.pay(offer, via=via), offers, replicas)
        wait_until(lambda: db.execute(at_a_lock).rowcount >= 2)
    assert [it.expect(200) for it in paid] == [{"outcome": "applied"}] * 2
    assert [refunds(sale, order) for order in orders] == [[PRICE]] * 2
    assert sale.audit()["problems"] == []

    # A ticket is used or sold, and offered or taken back, but never both.
    sale = new_sale(6, **RETURNS)
    for order in [buy(sale, f"A-{n}") for n in range(1, 7)]:
        party = Party(db, sale)
        sale.hand_back(order, via=one).expect(200)
        if sale.take_back(order, via=other).status == 200:
            assert party.state == "waiting"
            sale.hand_back(order).expect(200)
        code = order["tickets"][0]["code"]
        paid, scanned = race(
            operator.call,
            [partial(sale.pay, party.offer(), via=one), partial(sale.scan, code, via=other)],
        )
        assert (paid.expect(200)["outcome"], scanned, refunds(sale, order)) in [
            ("applied", "void", [PRICE]),
            ("refundDue", "admitted", []),
        ]
        wait_until(lambda party=party: party.state != "offered")
        db.execute("DELETE FROM requests WHERE key = %s AND state = 'waiting'", [party.key])
    assert sale.audit()["problems"] == []
