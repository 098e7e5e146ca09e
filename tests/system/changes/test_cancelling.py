"""Cancelling an event, a day or a slot refunds and tells everyone, once."""

import json
from contextlib import contextmanager

import psycopg
import pytest

from harness import race, unique, wait_until
from harness.books import balanced_books
from harness.door import Device, codes_of, move_slot
from harness.mail import Inbox, body_of, buy
from harness.office import Office
from harness.reversals import Purchase
from harness.sale import DAY, NO_QUEUE, PRICE, SLOT
from harness.transfers import Friend
from harness.visits import DEAR, USUAL, Attraction

LATER_SLOT, NEXT_DAY = f"{DAY}T11:00", "2037-06-02"
LATE = {"outcome": "refundDue", "reason": "event_cancelled"}


@pytest.fixture
def paused(stack):
    """Returns a context in which no batch runs."""

    @contextmanager
    def pause():
        with psycopg.connect(stack.settings["ONSALE_POSTGRES_URL"]) as db:
            db.execute("SELECT FROM batch_pace FOR UPDATE")
            yield

    return pause


def refunds_of(db, sale):
    """Returns the amounts of each order's refunds, the oldest first."""
    query = (
        "SELECT order_id, array_agg(amount ORDER BY r.created_at) "
        "FROM refunds r JOIN events e ON e.key = event_key WHERE e.id = %s GROUP BY 1"
    )
    return dict(db.execute(query, [sale.id]).fetchall())


def visit(sale, slot):
    order = sale.ask(slot=slot, tiers={"adult": 1}).expect(201)
    sale.pay(order).expect(200)
    return sale.signed(order)


def test_every_kind_of_order_is_stopped_at_once_and_then_refunded_and_told_once(
    stack, api, admin, db, kafka, new_sale, paused
):
    sale = new_sale(
        seats=20, queue=NO_QUEUE, fees={"perTicket": 50}, saleClosesAt="2037-01-01T00:00:00Z"
    )
    price, office, inbox = PRICE + 50, Office(admin, sale), Inbox(stack)
    plain, partly = buy(sale, "A-1", "A-2", language="ja"), buy(sale, "A-3", "A-4")
    sale.refund(partly, partly["tickets"][0]).expect(200)
    assert sale.scan(partly["tickets"][1]["code"]) == "admitted"
    disputed = Purchase(admin, sale, sale.hold(sale.buyer(), "A-5").expect(201))
    disputed.notice()
    disputed.notice("reversed", amount=1000)
    cash, comp, invoice = (
        office.issue(payment, seats=[seat], name="Ada", email=f"{unique()}@example.com").expect(201)
        for payment, seat in (("cash", "A-6"), ("comp", "A-7"), ("invoice", "A-8"))
    )
    held = sale.hold(sale.buyer(), "A-9", email=f"{unique()}@example.com").expect(201)
    lapsed = sale.hold(sale.buyer(), "A-10").expect(201)
    sale.lapse(lapsed)
    friend = Friend(stack, api, plain, plain["tickets"][1])
    friend.accept().expect(200)
    friend.mails(2)
    codes = [codes_of(plain)[0], friend.tickets()[0]["code"]]
    device = Device(admin, sale)
    device.catch_up()

    amount = 5 * price - 1000
    preview = {"orders": 5, "tickets": 6, "usedTickets": 1, "holds": 1, "invoices": 1}
    preview |= {"amount": amount, "amountByHand": price, "currency": "EUR"}
    assert preview.items() <= sale.cancel(dryRun=True).expect(200).items()
    refusal = sale.cancel(maxAmount=amount - 1)
    assert (refusal.code, refusal.json["amount"]) == ("amount_changed", amount)
    assert sale.read(held)["status"] == "PENDING"

    asked = {"message": {"en": "The singer is ill.", "ja": "急病のため"}, "key": unique()}
    with paused():
        change = sale.cancel(**asked).expect(202)
        assert (change["state"], change["orders"], change["amount"]) == ("running", 5, amount)
        assert sale.cancel(**asked).expect(202)["changeId"] == change["changeId"]
        assert sale.cancel(key=asked["key"]).code == "idempotency_key_reused"
        assert sale.cancel().code == "already_cancelled"

        assert [sale.read(each)["status"] for each in (held, invoice)] == ["CANCELLED"] * 2
        assert [sale.pay(each).expect(200) for each in (held, lapsed)] == [LATE] * 2
        assert sale.patch(saleClosesAt="2038-01-01T00:00:00Z").status == 200
        assert sale.hold(sale.buyer(), "A-11").code == "not_on_sale"
        assert office.issue("cash", seats=["A-11"]).code == "not_on_sale"
        shown = api.get(f"/events/{sale.id}").expect(200)
        assert shown["cancelled"]["message"] == asked["message"]
        assert shown["saleClosesAt"] < "2037"

        unreached = sale.read(plain)
        assert (unreached["status"], unreached["may"]) == ("PAID", {})
        assert unreached["cancelled"] == shown["cancelled"]
        answer = device.check_in(codes[0])
        assert (answer["result"], answer["ticket"]["voidedAs"]) == ("void", "cancelled")
        device.catch_up()
        assert [device[code].voided_as for code in codes] == ["cancelled"] * 2
        assert sale.audit()["problems"] == []

    done = sale.wait_for_cancellations()
    assert (done["ordersDone"], done["refundsDue"], done["amountDue"]) == (5, 4, amount)
    owed = (plain, [2 * price]), (partly, [price] * 2), (disputed.order, [price - 1000])
    owed += (cash, [price]), (comp, [0]), (held, [price]), (lapsed, [price])
    assert refunds_of(db, sale) == {order["orderId"]: amounts for order, amounts in owed}
    assert balanced_books(admin, sale)["net"] == 0

    def told(order, *texts):
        def found():
            mails = [mail for mail in inbox.wait_for(order) if texts[0] in body_of(mail)]
            return mails and all(text in body_of(mails[0]) for text in texts)

        wait_until(found, f"a mail with {texts}", timeout=60)

    told(plain, "急病のため", "100.00")
    told(cash, "The singer is ill.", "The box office owes you")
    told(comp, "The singer is ill.")
    told(invoice, "The singer is ill.", "do not pay")
    told(held, "The singer is ill.", "before your payment reached us", "50.00")
    told_friend = body_of(friend.mails(3)[-1])
    assert "急病のため" in told_friend and "50.00" not in told_friend
    voided = {"orderId": plain["orderId"], "cause": "event_cancelled"}
    wait_until(lambda: kafka.valid_messages("ticket-voided", **voided))
    wait_until(lambda: kafka.valid_messages("sale-changed", eventId=sale.id, change="cancelled"))
    awaited = "SELECT FROM awaited_mails WHERE order_id = %s"
    wait_until(lambda: not db.execute(awaited, [plain["orderId"]]).rowcount)
    mails = (
        "SELECT kind, is_bulk FROM mails WHERE about IN "
        "(SELECT id FROM refunds WHERE order_id = %s) ORDER BY kind"
    )
    kinds = db.execute(mails, [plain["orderId"]]).fetchall()
    assert kinds == [("refund", True), ("transfer_loss", True)]


def test_a_slot_a_day_and_then_all_but_the_visits_that_are_over(admin, db, new_sale):
    sale = new_sale(seats=0, queue=NO_QUEUE)
    sale.add_slots(times=["10:00", "11:00", "12:00"], to=NEXT_DAY).expect(201)
    slots = SLOT, LATER_SLOT, LATER_SLOT, f"{NEXT_DAY}T10:00", f"{NEXT_DAY}T11:00"
    first, second, used, next_day, past = orders = [visit(sale, slot) for slot in slots]
    move_slot(db, used, 1)
    assert sale.scan(codes_of(used)[0]) == "admitted"
    move_slot(db, past, 600)

    def refunded():
        sale.wait_for_cancellations()
        return [order for order in orders if sale.read(order)["status"] == "REFUNDED"]

    for wrong in {"day": None}, {"day": DAY, "slot": SLOT}, {"slot": DAY}, {"message": None}:
        assert sale.cancel(**wrong).code == "invalid_request", wrong
    sale.cancel(day="2037-07-01").expect(404)

    sale.cancel(slot=SLOT).expect(202)
    assert refunded() == [first]
    assert sale.change_slot(closed=False).code == "slot_cancelled"
    sale.change_day(closed=False).expect(200)
    assert sale.ask(slot=SLOT, tiers={"adult": 1}).code == "not_on_sale"
    assert Office(admin, sale).issue("cash", slot=SLOT, tiers={"adult": 1}).code == "not_on_sale"
    assert [id for id, slot in sale.slots().items() if slot.get("cancelled")] == [SLOT]

    assert sale.cancel(day=DAY, refundUsed=False).expect(202)["amount"] == second["total"]
    assert refunded() == [first, second]
    assert sale.cancel(slot=LATER_SLOT).code == "already_cancelled"

    assert sale.cancel().expect(202)["orders"] == 1
    assert refunded() == [first, second, next_day]
    assert "cancelled" not in sale.read(past)
    assert sale.add_slots(first="2037-07-01").code == "event_cancelled"
    assert balanced_books(admin, sale)["net"] == used["total"] + past["total"]

    late = sale.cancel(day=NEXT_DAY).expect(202)
    assert (late["orders"], late["amount"]) == (1, past["total"])
    assert refunded() == [first, second, next_day, past]
    assert balanced_books(admin, sale)["net"] == used["total"]


def test_a_changed_visit_gets_back_both_payments_and_a_pending_change_ends(stack, admin):
    sale = Attraction(stack)
    moved, staying = sale.visit(email=f"{unique()}@example.com"), sale.visit()
    paid, unpaid = (sale.exchange(order, DEAR).expect(201) for order in (moved, staying))
    assert sale.pay(paid).expect(200) == {"outcome": "applied"}

    sale.cancel(slot=USUAL).expect(202)
    assert sale.pay(unpaid).expect(200)["outcome"] == "refundDue"
    assert sale.wait_for_cancellations()["amountDue"] == staying["total"]
    assert sale.read(moved)["status"] == "PAID"

    both = moved["total"] + paid["total"]
    assert sale.cancel(slot=DEAR).expect(202)["amount"] == both
    assert sale.wait_for_cancellations()["amountDue"] == both
    wait_until(lambda: any("Refund: €44.00" in body_of(it) for it in Inbox(stack).wait_for(moved)))
    assert balanced_books(admin, sale)["net"] == 0


def test_no_hold_or_payment_that_races_it_ends_as_a_ticket(stack, admin, db, new_sale):
    sale = new_sale(seats=40, queue=NO_QUEUE)
    other = stack.replica("booking-service", ONSALE_DRAIN_MS=0).client
    orders = [sale.hold(sale.buyer(), f"A-{n}").expect(201) for n in range(1, 5)]
    sale.lapse(orders[1])

    # The payments and the hold are under way, and the cancellation comes in among them.
    *_, held, cancelled = sale.collide(
        [
            lambda: sale.pay(orders[0]),
            lambda: sale.pay(orders[1]),
            lambda: sale.hold(sale.buyer(), "A-9"),
            lambda: sale.cancel(via=other),
        ]
    )
    cancelled.expect(202)
    orders.append(held.expect(201))
    assert [reply.json for reply in race(sale.pay, orders[2:])] == [LATE] * 3

    assert sale.wait_for_cancellations()["orders"] == 2
    assert refunds_of(db, sale) == {order["orderId"]: [PRICE] for order in orders}
    assert balanced_books(admin, sale)["net"] == 0


def test_neither_a_kill_nor_a_bad_order_stops_the_rest(stack, admin, db, new_sale):
    sale = new_sale(seats=30, queue=NO_QUEUE)
    ids = sorted(sale.buy(sale.buyer(), f"A-{n}")["orderId"] for n in range(1, 31))
    db.execute(f"ALTER TABLE refunds ADD CONSTRAINT bad CHECK (order_id <> '{ids[0]}') NOT VALID")

    def progress():
        return admin.get(f"{sale.admin_path}/changes").expect(200)["changes"][0]

    try:
        with psycopg.connect(stack.settings["ONSALE_POSTGRES_URL"]) as blocker:
            # The second batch gets as far as this order.
            blocker.execute("SELECT FROM tickets WHERE order_id = %s FOR UPDATE", [ids[-2]])
            sale.cancel().expect(202)
            wait_until(lambda: progress()["ordersDone"] >= 24)
            sale.wait_for_a_request_at_a_lock()
            stack["booking-service"].kill()
            db.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                "WHERE query LIKE 'SELECT * FROM run_changes%'"
            )
        stack["booking-service"].start()
        wait_until(lambda: admin.get(f"{sale.admin_path}/changes").status == 200)
        wait_until(lambda: progress()["ordersDone"] == 29)
        assert [failure["orderId"] for failure in progress()["failures"]] == ids[:1]
        db.execute("UPDATE change_orders SET attempts = 3 WHERE order_id = %s", ids[:1])
        assert [problem["code"] for problem in sale.audit()["problems"]] == ["change_stuck"]
    finally:
        db.execute("ALTER TABLE refunds DROP CONSTRAINT bad")
        db.execute("UPDATE change_orders SET retry_at = now()")
        db.execute("UPDATE changes SET due_at = now() WHERE finished_at IS NULL")

    assert sale.wait_for_cancellations()["failures"] == []
    assert refunds_of(db, sale) == {id: [PRICE] for id in ids}
    db.execute("UPDATE tickets SET status = 'valid' WHERE order_id = %s", ids[:1])
    db.execute("UPDATE orders SET status = 'PAID' WHERE id = %s", ids[:1])
    assert "cancelled_but_valid" in [problem["code"] for problem in sale.audit()["problems"]]
    db.execute("UPDATE tickets SET status = 'void' WHERE order_id = %s", ids[:1])
    db.execute("UPDATE orders SET status = 'REFUNDED' WHERE id = %s", ids[:1])


def test_stripes_pages_close_and_its_refunds_give_way_to_others(shop, db):
    (sale, paid), (other, urgent) = shop.new_order(), shop.new_order()
    for order in paid, urgent:
        shop.pay(order)
    page = shop.open_page(sale.hold(sale.buyer(), "A-3").expect(201))
    shop.service.stop()

    sale.cancel().expect(202)
    sale.wait_for_cancellations()
    other.refund(urgent).expect(200)
    db.execute("UPDATE refunds SET retry_at = now() WHERE order_id = %s", [urgent["orderId"]])
    with db.transaction(force_rollback=True):
        leased = "SELECT order_id, is_bulk FROM stripe_lease_refunds(1)"
        assert db.execute(leased).fetchall() == [(urgent["orderId"], False)]
        assert db.execute(leased).fetchall() == [(paid["orderId"], True)]

    shop.replica()
    assert shop.refund_row(paid, settled=True)["amount"] == paid["total"]
    wait_until(lambda: page["status"] == "expired")
    assert sale.wait_for_cancellations()["refundsDue"] == 0


def test_onsalectl_names_the_sum_and_asks_first(stack, new_sale):
    sale = new_sale(queue=NO_QUEUE)
    order = sale.buy(sale.buyer(), "A-1", "A-2")
    command = "event", "cancel", sale.id, "--message", "Rain"

    for more, answer, code in (["--dry-run"], "", 0), ([], "no\n", 2), ([], "", 2):
        result = stack.onsalectl(*command, *more, stdin=answer)
        assert (result.returncode, "99.00 EUR" in result.stdout + result.stderr) == (code, True)
    assert "cancelled" not in sale.read(order)

    result = stack.onsalectl(*command, "--watch", "--json", stdin="yes\n")
    [change] = json.loads(result.stdout)["changes"]
    assert (result.returncode, change["state"], change["amountDue"]) == (0, "done", 2 * PRICE)
    assert "cancel" in stack.onsalectl("changes", sale.id).stdout
    assert stack.onsalectl(*command, "--yes").returncode == 1
