"""Which mail is written for what, and which goes first."""

from harness.mail import buy
from harness.sale import NO_QUEUE

OCCASION = """
    SELECT mail_of_refund(jsonb_populate_record(NULL::mails, jsonb_build_object(
               'order_id', order_id, 'about', id))) ->> 'occasion'
    FROM refunds WHERE order_id = %s"""


def test_each_reason_for_a_refund_has_its_mail(new_sale, admin, db):
    order = buy(new_sale(queue=NO_QUEUE), "A-1")
    admin.post(f"/admin/orders/{order['orderId']}/refund", json={}).expect(200)

    def occasion(reason, amount):
        change = "UPDATE refunds SET reason = %s, amount = %s WHERE order_id = %s"
        db.execute(change, [reason, amount, order["orderId"]])
        return db.execute(OCCASION, [order["orderId"]]).fetchone()[0]

    with db.transaction(force_rollback=True):
        assert occasion("operator", 5) == "refund"
        assert occasion("voided", 0) == "cancellation"
        assert occasion("reversed", 0) == "reversal"
        db.execute("UPDATE tickets SET refund_id = NULL WHERE order_id = %s", [order["orderId"]])
        assert occasion("operator", 5) == "restOfRefund"
        assert occasion("places_taken", 5) == "latePayment"
        assert occasion("code_spent", 5) == "lateCode"
        assert occasion("wrong_amount", 5) == "unusablePayment"


def test_bulk_mail_goes_last_leaves_a_connection_free_and_is_no_backlog(new_sale, db):
    sale = new_sale(queue=NO_QUEUE)
    order = buy(sale, "A-1")
    owe = """INSERT INTO mails (order_id, kind, about, is_bulk, created_at, due_at)
             SELECT %s, 'tickets', gen_random_uuid(), %s, now() - %s::interval, now() - %s::interval
             FROM generate_series(1, %s) RETURNING id"""
    lease = "SELECT id FROM lease_mails(gen_random_uuid(), '{}', 1000, 4)"

    with db.transaction(force_rollback=True):
        db.execute("UPDATE mails SET status = 'dropped' WHERE status = 'due'")
        bulk = db.execute(owe, [order["orderId"], True, "1 day", "1 day", 9]).fetchall()
        [urgent] = db.execute(owe, [order["orderId"], False, "0", "0", 1]).fetchall()
        age, waiting = db.execute("SELECT mail_age, bulk_mails FROM backlogs()").fetchone()
        assert age < 3600 and waiting >= len(bulk)
        leased = db.execute(lease).fetchall()

        assert leased[0] == urgent
        assert len(leased) == 3 and set(leased[1:]) < set(bulk)

        for kind in "offer", "confirmation":
            [awaited] = db.execute(owe, [order["orderId"], True, "0", "0", 1]).fetchall()
            db.execute("UPDATE mails SET kind = %s WHERE id = %s", [kind, *awaited])
            assert db.execute(lease).fetchone() == awaited

        event = "SELECT printed_event(key, 'ja') FROM events WHERE id = %s"
        printed = db.execute(event, [sale.id]).fetchone()[0]
        assert (printed["eventName"], printed["tickets"]) == ("Summer Tour", [])
        assert printed["reference"] is printed["receipt"] is None
