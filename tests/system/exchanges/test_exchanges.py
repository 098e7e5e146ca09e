"""Changing a visit: what happens to the places, the tickets and the money, and who may do it."""

import pytest

from harness.books import balanced_books, file_of
from harness.concurrency import wait_until
from harness.door import Device, codes_of, move_slot
from harness.mail import Inbox, body_of, codes_in, pdf_of
from harness.names import unique
from harness.office import Office
from harness.sale import DAY
from harness.stripe_shop import checkout
from harness.transfers import Friend
from harness.visits import CHEAP, DEAR, FREE, SAME, USUAL, Attraction


@pytest.fixture
def zoo(stack):
    return Attraction(stack, maxPerCustomer=2)


def test_a_cheaper_slot_swaps_the_tickets_at_once_and_everyone_hears(stack, zoo, admin, kafka):
    old = zoo.signed(zoo.visit(email=f"{unique('fan')}@example.com"))
    door, inbox = Device(admin, zoo), Inbox(stack)
    inbox.wait_for(old)
    door.catch_up()
    assert old["may"]["exchange"] == {"until": "2037-05-31T10:00:00.000Z"}

    quote = zoo.exchange(old, CHEAP, dryRun=True).expect(200)
    assert (quote["difference"], [it["price"] for it in quote["items"]]) == (-900, [1500, 1300])
    refused = zoo.exchange(old, CHEAP, expectedDifference=-1000).expect(409, "price_changed")
    assert (refused["difference"], zoo.read(old)) == (-900, old)

    zoo.exchange(old, CHEAP, expectedDifference=-900).expect(200)
    new = zoo.signed(old)

    assert zoo.exchange(old, CHEAP, expectedDifference=-900).expect(200) == new
    assert (new["reference"], new["total"], new["net"]) == (old["reference"], 2800, 2800)
    assert new["receipt"]["lines"] == old["receipt"]["lines"]
    assert (zoo.taken_by_slot(), zoo.due()) == ({CHEAP: (0, 2)}, [900])
    assert [zoo.scan(code) for code in codes_of(old)] == ["void", "void"]
    door.catch_up()
    assert [door[code][1] for code in codes_of(old) + codes_of(new)] == ["replaced"] * 2 + [
        None
    ] * 2
    mails = {mail["Subject"].split(":")[0]: mail for mail in inbox.wait_for(old, 3)}
    assert codes_in(pdf_of(mails["Your visit has been changed"])) == codes_of(new)
    assert "9.00" in body_of(mails["Your refund"])
    [told] = wait_until(lambda: kafka.valid_messages("sale-changed", orderId=old["orderId"]))[:1]
    assert (told.data["formerSlot"], told.data["slot"], told.data["difference"]) == (
        USUAL,
        CHEAP,
        -900,
    )
    assert wait_until(lambda: kafka.valid_messages("refund-requested", orderId=old["orderId"]))
    assert kafka.valid_messages("ticket-voided", orderId=old["orderId"], cause="exchanged")
    books = balanced_books(admin, zoo)
    assert [books[it] for it in ("tickets", "voided", "gross", "refunded")] == [2, 0, 3700, 900]


def test_a_dearer_slot_is_held_outside_the_limit_until_the_difference_is_paid(stack, zoo, admin):
    order = zoo.visit(email=f"{unique('fan')}@example.com")

    change = zoo.exchange(order, DEAR).expect(201)

    assert (change["status"], change["total"], change["exchangeOf"]) == (
        "PENDING",
        700,
        order["orderId"],
    )
    assert zoo.exchange(order, DEAR).expect(201) == change
    assert zoo.read(order)["may"]["exchange"]["pendingOrderId"] == change["orderId"]
    assert zoo.taken_by_slot() == {USUAL: (0, 2), DEAR: (2, 0)}
    assert zoo.audit()["problems"] == []

    assert zoo.pay(change).expect(200) == {"outcome": "applied"}

    assert (zoo.taken_by_slot(), zoo.signed(order)["total"]) == ({DEAR: (0, 2)}, 4400)
    assert [zoo.read(it)["receipt"]["total"] for it in (order, change)] == [3700, 700]
    assert zoo.stats()["orders"]["paid"] == 1
    assert [(it["slot"], it["price"]) for it in file_of(admin, zoo, "orders")] == [
        (DEAR, "3300"),
        (DEAR, "1100"),
    ]
    assert balanced_books(admin, zoo)["gross"] == 4400

    stack["edge"].client.get(
        f"/orders/{change['orderId']}/tickets.pdf", headers={"X-Order-Key": change["orderKey"]}
    ).expect(409, "no_tickets")
    assert zoo.refund(change).expect(409, "no_tickets")["exchangeOf"] == order["orderId"]
    view = zoo.refund(order).expect(200)

    assert sorted(it["amount"] for it in view["refunds"]) == zoo.due() == [700, 3700]
    inbox = Inbox(stack)
    [mail] = wait_until(lambda: [it for it in inbox.wait_for(order) if "refund" in it["Subject"]])
    assert "44.00" in body_of(mail)
    assert balanced_books(admin, zoo)["net"] == 0


def test_a_change_that_is_not_paid_in_time_changes_nothing(stack, admin):
    zoo = Attraction(stack, capacity=3)
    order = zoo.visit(tiers={"adult": 3})
    zoo.refund(order, order["tickets"][0]).expect(200)

    released = zoo.exchange(order, DEAR).expect(201)
    zoo.release(released).expect(204)
    lapsed = zoo.exchange(order, DEAR).expect(201)
    zoo.lapse(lapsed)
    rival = zoo.ask(slot=DEAR, tiers={"adult": 2}).expect(201)

    assert zoo.pay(released).expect(200)["reason"] == "order_cancelled"
    assert zoo.pay(lapsed).expect(200)["reason"] == "places_taken"
    zoo.exchange(order, DEAR).expect(409, "not_enough_places")
    assert zoo.slot_of(order) == USUAL

    zoo.release(rival).expect(204)
    assert zoo.pay(lapsed).expect(200) == {"outcome": "applied"}
    assert zoo.taken_by_slot() == {DEAR: (0, 2)}
    balanced_books(admin, zoo)


def test_the_difference_is_refunded_if_the_order_has_changed_meanwhile(zoo, admin, db):
    scanned, refunded, moved, lapsed = orders = [zoo.signed(zoo.visit()) for _ in range(4)]
    changes = [zoo.exchange(order, DEAR).expect(201) for order in orders]

    db.execute("UPDATE tickets SET used_at = now() WHERE order_id = %s", [scanned["orderId"]])
    zoo.refund(refunded, refunded["tickets"][1]).expect(200)
    zoo.exchange(moved, SAME).expect(200)
    zoo.lapse(changes[3])
    zoo.exchange(lapsed, SAME).expect(200)
    zoo.exchange(lapsed, USUAL).expect(200)

    reasons = [zoo.pay(change).expect(200)["reason"] for change in changes]
    assert reasons == ["order_changed", "order_cancelled", "order_cancelled", "order_changed"]
    assert (DEAR in zoo.taken_by_slot(), zoo.due()) == (False, [700] * 4 + [1200])
    balanced_books(admin, zoo)


def test_a_key_is_a_repeat_even_after_the_order_has_moved_on(zoo):
    order = zoo.visit()
    zoo.exchange(order, CHEAP, key="first").expect(200)
    zoo.exchange(order, FREE).expect(200)

    assert zoo.exchange(order, CHEAP, key="first").expect(200)["items"][0]["slot"] == FREE
    zoo.exchange(order, SAME, key="first").expect(422, "idempotency_key_reused")
    assert zoo.due() == [900, 2800]


def test_it_keeps_its_code_and_cannot_escape_the_rules_of_tiers(stack):
    tiers = [{"id": "adult"}, {"id": "child", "needs": "adult"}]
    zoo = Attraction(stack, tiers=tiers)
    zoo.add_codes("HALF", percentOff=50, uses=1).expect(201)
    order = zoo.visit(code="HALF")
    zoo.end_codes("HALF").expect(200)

    assert zoo.exchange(order, DEAR, dryRun=True).expect(200)["difference"] == 350
    zoo.refund(order, order["tickets"][0]).expect(200)
    zoo.exchange(order, SAME).expect(422, "tier_rule")


def test_what_stops_a_buyer_and_what_staff_may_still_do(stack, zoo, admin, db, new_sale):
    order = zoo.visit()
    sold = Office(admin, zoo).issue("cash", slot=USUAL, tiers={"adult": 1}).expect(201)
    zoo.add_slots(times=["20:00"], prices={"adult": 1}).expect(201)
    zoo.change_slot(SAME, closed=True).expect(200)
    gig = new_sale(queue={"enabled": False})

    zoo.exchange(order | {"orderKey": sold["orderKey"]}, CHEAP).expect(404)
    zoo.exchange(order, "noon").expect(422, "invalid_request")
    zoo.exchange(order, f"{DAY}T21:00").expect(422, "invalid_request")
    zoo.exchange(order, CHEAP, expectedDifference="9").expect(422, "invalid_request")
    zoo.exchange(order, f"{DAY}T20:00").expect(409, "tier_not_offered")
    zoo.exchange(order, SAME).expect(409, "not_on_sale")
    zoo.exchange(sold, CHEAP).expect(409, "office_order")
    zoo.exchange(gig.buy(gig.buyer(), "A-1"), CHEAP).expect(409, "not_timed_entry")
    zoo.exchange(zoo.ask(slot=FREE, tiers={"adult": 1}).expect(201), CHEAP).expect(
        409, "order_not_paid"
    )
    zoo.patch(exchanges={"enabled": False}).expect(200)
    zoo.exchange(order, CHEAP).expect(409, "exchanges_closed")
    zoo.patch(
        exchanges={"enabled": True},
        saleClosesAt="2020-01-02T00:00:00Z",
        saleOpensAt="2020-01-01T00:00:00Z",
    ).expect(200)
    zoo.exchange(order, CHEAP).expect(409, "not_on_sale")
    move_slot(db, order, minutes_ago=-23 * 60)
    zoo.exchange(order, CHEAP).expect(409, "exchanges_closed")
    assert "exchange" not in zoo.read(order)["may"]

    moved = stack.onsalectl("order", "move", order["reference"], "--slot", CHEAP)
    assert (moved.returncode, zoo.slot_of(order)) == (0, CHEAP), moved.stderr
    for each in order, sold, sold:
        assert zoo.move(each, DEAR).expect(200)["total"] == each["total"]
    assert (zoo.taken_by_slot()[DEAR], zoo.due()) == ((0, 3), [])
    balanced_books(admin, zoo)


def test_a_friends_ticket_moves_only_with_staff(stack, zoo, api, admin):
    order = zoo.signed(zoo.visit(email=f"{unique('fan')}@example.com"))
    change = zoo.exchange(order, DEAR).expect(201)
    friend = Friend(stack, api, order, order["tickets"][0])
    zoo.exchange(order, SAME).expect(409, "ticket_transferred")
    checkout(api, change).expect(409, "payment_closed")
    assert "pendingOrderId" not in zoo.read(order)["may"]["exchange"]

    friend.accept().expect(200)
    [old] = friend.tickets()
    assert "changed" not in friend.mails(2)[1]["Subject"]

    zoo.exchange(order, SAME).expect(409, "ticket_transferred")
    assert zoo.read(order)["may"]["exchange"]["obstacle"] == "ticket_transferred"
    tickets = zoo.move(order, SAME).expect(200)["tickets"]
    assert [bool(ticket["transferId"]) for ticket in tickets] == [True, False]

    [new], mail = friend.tickets(), friend.mails(3)[2]
    assert mail["Subject"].startswith("Your visit has been changed")
    assert (codes_in(pdf_of(mail)), zoo.scan(old["code"])) == ([new["code"]], "void")
    assert zoo.pay(change).expect(200)["reason"] == "order_cancelled"
    balanced_books(admin, zoo)


def test_names_and_held_codes_follow_a_change_until_they_are_erased(stack, api, admin, db):
    zoo, inbox = Attraction(stack, names={"required": True}, codesHoursBefore=2), Inbox(stack)
    order = zoo.visit(email=f"{unique('fan')}@example.com")
    change = zoo.exchange(order, DEAR, key=order["email"]).expect(201)
    names = {"json": {"names": ["Ada", "Bo"]}, "headers": {"X-Order-Key": order["orderKey"]}}
    api.put(f"/orders/{order['orderId']}/names", **names).expect(200)
    api.put(f"/orders/{change['orderId']}/names", **names).expect(409, "names_not_asked")
    inbox.wait_for(order)

    zoo.pay(change).expect(200)

    assert not list(inbox.wait_for(order, 2)[1].iter_attachments())
    moved = zoo.read(order)
    assert (moved["names"], moved["codesAt"]) == (["Ada", "Bo"], f"{DAY}T10:00:00.000Z")
    assert [ticket["code"] for ticket in moved["tickets"]] == [None, None]

    zoo.patch(codesHoursBefore=None).expect(200)
    assert codes_in(pdf_of(inbox.wait_for(order, 3)[2])) == codes_of(zoo.read(order))

    erasure = {"email": order["email"], "waiveLimit": True}
    wait_until(lambda: admin.post("/admin/erasures", json=erasure).status == 200)
    assert "names" not in zoo.read(order)
    digests = "SELECT count(idempotency_key) FROM exchanges WHERE order_id = %s"
    assert db.execute(digests, [order["orderId"]]).fetchone() == (0,)


def test_a_waiting_room_needs_a_turn_which_serves_one_buyer(stack):
    zoo = Attraction(stack, queue={"enabled": True})
    first, second, passer_by = zoo.admit_many(3)
    mine, theirs = zoo.visit(buyer=first), zoo.visit(buyer=second)

    zoo.exchange(mine, SAME, dryRun=True).expect(200)
    for turn in None, "forged", first.access_token:  # paying ended that one
        zoo.exchange(mine, SAME, turn=turn).expect(403, "not_admitted")

    zoo.exchange(mine, SAME, turn=passer_by.access_token).expect(200)
    zoo.exchange(theirs, SAME, turn=passer_by.access_token).expect(403, "not_admitted")


def test_places_cannot_be_hoarded_by_changing_again_and_again(zoo, db):
    buyer = zoo.buyer()
    order = zoo.visit(FREE, buyer, tiers={"adult": 1})
    zoo.exchange(order, USUAL).expect(201)
    change = zoo.exchange(order, DEAR).expect(201)
    assert zoo.taken_by_slot() == {FREE: (0, 1), DEAR: (1, 0)}

    query = "UPDATE orders SET created_at = now() - interval '1 hour' WHERE id = %s"
    db.execute(query, [change["orderId"]])
    zoo.lapse(change)

    zoo.exchange(order, DEAR).expect(409, "hold_allowance_spent")
    zoo.ask(buyer, slot=USUAL, tiers={"adult": 1}).expect(201)

    other = zoo.visit()
    for slot in (SAME, USUAL) * 5:
        zoo.exchange(other, slot).expect(200)
    zoo.exchange(other, SAME).expect(409, "too_many_exchanges")


def test_a_rehearsal_with_changed_visits_can_be_deleted(zoo, admin):
    trial = zoo.rehearsal()
    order = trial.visit()
    assert trial.pay(trial.exchange(order, DEAR).expect(201)).expect(200) == {"outcome": "applied"}
    trial.exchange(order, CHEAP).expect(200)
    assert (trial.slot_of(order), trial.audit()["problems"]) == (CHEAP, [])

    wait_until(lambda: admin.delete(f"/admin/rehearsals/{trial.id}").expect(200)["deleted"])
