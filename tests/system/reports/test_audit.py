"""The other tests trust a clean audit, so these show that it finds each kind of damage."""

import pytest

from harness import unique
from harness.sale import NO_QUEUE

DAMAGE = {
    "a sold seat is free again": (
        "UPDATE places SET order_id = NULL, held_until = NULL WHERE order_id = %(paid)s",
        "place_and_ticket_disagree",
    ),
    "a seat is sold without a ticket": (
        "UPDATE places SET held_until = 'infinity' WHERE order_id = %(pending)s",
        "place_and_ticket_disagree",
    ),
    "a ticket is for a seat that was not held": (
        "UPDATE order_lines SET place_key = -place_key WHERE order_id = %(paid)s",
        "ticket_for_another_place",
    ),
    "a pending order has lost its seat": (
        "UPDATE places SET order_id = NULL, held_until = NULL WHERE order_id = %(pending)s",
        "hold_lost",
    ),
    "a paid order lacks a ticket": (
        "DELETE FROM tickets WHERE order_id = %(paid)s AND line = 1",
        "order_not_whole",
    ),
    "a ticket is held by a stranger": (
        "UPDATE tickets SET transfer_id = gen_random_uuid() WHERE order_id = %(paid)s",
        "holder_wrong",
    ),
    "a ticket that was given away still admits": (
        "INSERT INTO transfers (order_id, ticket_ids, token, status) "
        "SELECT order_id, ARRAY[id], id, 'accepted' FROM tickets WHERE order_id = %(paid)s",
        "holder_wrong",
    ),
    "a line has two valid tickets": (
        "INSERT INTO tickets (order_id, line, place_key, replaced_at) "
        "SELECT order_id, line, -place_key, now() FROM tickets WHERE order_id = %(paid)s",
        "line_ticketed_twice",
    ),
    "a line's price has changed": (
        "UPDATE order_lines SET price = 1 WHERE order_id = %(paid)s",
        "order_not_whole",
    ),
    "a paid order has no payment": (
        "DELETE FROM payments WHERE order_id = %(paid)s AND outcome = 'applied'",
        "order_and_payment_disagree",
    ),
    "too little was paid": (
        "UPDATE payments SET amount = 1 WHERE order_id = %(paid)s AND outcome = 'applied'",
        "order_and_payment_disagree",
    ),
    "a refund is forgotten": ("DELETE FROM refunds WHERE order_id = %(paid)s", "refund_wrong"),
    "a customer has too many seats": (
        "UPDATE orders SET customer_key = (SELECT customer_key FROM orders WHERE id = %(paid)s) "
        "WHERE id = %(pending)s",
        "limit_passed",
    ),
}


@pytest.fixture
def sale(new_sale):
    return new_sale(queue=NO_QUEUE, maxPerCustomer=2)


@pytest.fixture
def orders(sale):
    """The ids of an order that was paid twice, and of another customer's pending one."""
    paid = sale.buy(sale.buyer(), "A-1", "A-2")
    sale.pay(paid).expect(200)
    pending = sale.hold(sale.buyer(), "A-3").expect(201)
    sale.assert_sound(applied=1, refund_due=1)
    return {"paid": paid["orderId"], "pending": pending["orderId"]}


@pytest.mark.parametrize(("statement", "code"), DAMAGE.values(), ids=DAMAGE)
def test_the_audit_finds_damage(sale, orders, db, statement, code):
    db.execute(statement, orders)

    audit = sale.audit()

    assert not audit["ok"]
    assert code in [problem["code"] for problem in audit["problems"]]


def test_a_second_ticket_for_a_seat_is_refused_by_a_constraint_and_else_found(sale, orders, db):
    second_ticket = (
        "INSERT INTO tickets (order_id, line, place_key) "
        "SELECT %(pending)s, line, place_key FROM tickets WHERE order_id = %(paid)s AND line = 1"
    )
    with pytest.raises(db.IntegrityError, match="one_valid_ticket_per_place"):
        db.execute(second_ticket, orders)

    with db.transaction(force_rollback=True):
        db.execute("DROP INDEX one_valid_ticket_per_place")
        db.execute(second_ticket, orders)
        (audit,) = db.execute("SELECT audit(%s)", [sale.id]).fetchone()

    assert "place_sold_twice" in [problem["code"] for problem in audit["problems"]]


def test_a_refund_counts_as_due_until_it_is_paid_out(sale, db):
    payment_id = unique("pay")
    sale.pay(sale.buy(sale.buyer(), "A-1"), paymentId=payment_id).expect(200)
    sale.assert_sound(applied=1, refund_due=1)

    db.execute("UPDATE refunds SET settled_at = now() WHERE payment_id = %s", [payment_id])

    assert sale.audit()["payments"] == {"applied": 1, "refundDue": 0, "refunded": 1}


def test_lowering_the_limit_does_not_make_earlier_orders_wrong(sale, orders):
    sale.patch(maxPerCustomer=1).expect(200)
    sale.assert_sound(applied=1, refund_due=1)
