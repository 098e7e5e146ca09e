"""An event that holds its tickets' codes back."""

from datetime import UTC, datetime, timedelta

import pytest

from harness import unique, wait_until
from harness.mail import Inbox, body_of, codes_in, pdf_of, statuses
from harness.office import Office
from harness.sale import DAY, NO_QUEUE, SLOT
from harness.transfers import Friend

CODES_AT = "2037-06-01T12:00:00.000Z"


def buy(sale, **body):
    order = sale.ask(email=f"{unique('fan')}@example.com", **body).expect(201)
    sale.pay(order).expect(200)
    return order


def stored_codes(db, order):
    query = "SELECT code FROM tickets WHERE order_id = %s AND status = 'valid' ORDER BY line"
    return [code for (code,) in db.execute(query, [order["orderId"]])]


def waiting(db, order):
    query = "SELECT count(*) FROM held_codes WHERE order_id = %s"
    return db.execute(query, [order["orderId"]]).fetchone()[0]


@pytest.mark.parametrize("later", [None, "2020-01-01T00:00:00.000Z"], ids=["removed", "passed"])
def test_nothing_has_a_code_before_the_time_and_then_one_mail_has(
    stack, api, admin, db, new_sale, later
):
    sale = new_sale(queue=NO_QUEUE, codesAt=CODES_AT, timeZone="Asia/Tokyo")
    order, refunded, inbox = buy(sale, seats=["A-1", "A-2"]), buy(sale, seats=["A-3"]), Inbox(stack)
    path, key = f"/orders/{order['orderId']}", {"X-Order-Key": order["orderKey"]}
    inbox.wait_for(refunded)
    sale.refund(refunded).expect(200)
    wait_until(lambda: statuses(db, order) == ["sent"])
    admin.post(f"/admin{path}/resend").expect(200)

    for mail in inbox.wait_for(order, 2):
        assert not list(mail.iter_attachments())
        assert "21:00" in body_of(mail) and "Receipt" in body_of(mail)
    held, codes = sale.read(order), stored_codes(db, order)
    assert held["codesAt"] == CODES_AT and all(codes)
    assert not any(code in str([held, admin.get(f"/admin{path}").expect(200)]) for code in codes)
    api.get(f"{path}/tickets.pdf", headers=key).expect(409, "codes_held")
    api.get(f"{path}/tickets/{held['tickets'][0]['ticketId']}/qr.svg", headers=key).expect(404)
    assert api.get(f"{path}/receipt.pdf", headers=key).status == 200
    unfinished = "SELECT FROM unfinished_orders() WHERE order_id = %s"
    assert db.execute(unfinished, [order["orderId"]]).fetchall() == []
    over_the_counter = Office(admin, sale).issue("cash", seats=["A-9"]).expect(201)
    assert "codesAt" not in sale.signed(over_the_counter)

    sale.patch(codesAt=later).expect(200)

    assert codes_in(pdf_of(inbox.wait_for(order, 3)[2])) == codes
    assert [ticket["code"] for ticket in sale.read(order)["tickets"]] == codes
    wait_until(lambda: waiting(db, order) + waiting(db, refunded) == 0)
    assert len(statuses(db, order)) == 3
    assert db.execute(
        "SELECT count(*) FROM mails WHERE kind = 'codes' AND order_id = %s", [refunded["orderId"]]
    ).fetchone() == (0,)


def test_a_friend_waits_too_and_is_then_mailed_only_their_own(stack, api, db, new_sale):
    sale, inbox = new_sale(queue=NO_QUEUE, codesAt=CODES_AT), Inbox(stack)
    order = buy(sale, seats=["A-1", "A-2"])
    inbox.wait_for(order)
    friend = Friend(stack, api, order, sale.read(order)["tickets"][1])
    friend.accept().expect(200)

    assert not list(friend.mails(2)[1].iter_attachments())
    [ticket] = friend.get().expect(200)["tickets"]
    assert ticket["code"] is None
    friend.get("/tickets.pdf").expect(409, "codes_held")
    friend.get(f"/tickets/{ticket['ticketId']}/qr.svg").expect(404)

    sale.patch(codesAt=None).expect(200)

    kept, given = stored_codes(db, order)
    assert codes_in(pdf_of(friend.mails(3)[2])) == [given]
    [mail] = [it for it in inbox.to(order["email"], 3) if list(it.iter_attachments())]
    assert codes_in(pdf_of(mail)) == [kept]


def test_each_slot_has_its_own_time(stack, db, new_sale):
    sale, inbox = new_sale(seats=0, queue=NO_QUEUE, codesHoursBefore=2), Inbox(stack)
    soon = (datetime.now(UTC) + timedelta(days=3)).date().isoformat()
    for day in (DAY, soon):
        sale.add_slots(first=day).expect(201)
    far, near = (buy(sale, slot=slot, tiers={"adult": 1}) for slot in (SLOT, f"{soon}T10:00"))
    for order in (far, near):
        assert not list(inbox.wait_for(order)[0].iter_attachments())
    assert sale.read(near)["codesAt"] == f"{soon}T08:00:00.000Z"

    sale.patch(codesHoursBefore=120).expect(200)

    assert codes_in(pdf_of(inbox.wait_for(near, 2)[1])) == stored_codes(db, near)
    assert (waiting(db, far), len(statuses(db, far))) == (1, 1)

    sale.patch(codesHoursBefore=None, codesAt="2038-01-01T00:00:00.000Z").expect(200)
    assert sale.read(far)["codesAt"] == f"{DAY}T09:50:00.000Z"  # when its door opens


def test_a_mail_that_is_deferred_past_the_time_is_the_only_one_with_the_codes(stack, db, new_sale):
    sale, inbox = new_sale(queue=NO_QUEUE, codesAt=CODES_AT), Inbox(stack)
    order = buy(sale, seats=["A-1"])
    wait_until(lambda: statuses(db, order) == ["sent"])
    defer = "UPDATE mails SET status = 'due', due_at = now() + %s::interval WHERE order_id = %s"
    db.execute(defer, ["1 day", order["orderId"]])

    sale.patch(codesAt=None).expect(200)
    wait_until(lambda: waiting(db, order) == 0)
    assert statuses(db, order) == ["due"]

    db.execute(defer, ["0", order["orderId"]])
    assert codes_in(pdf_of(inbox.wait_for(order, 2)[1])) == stored_codes(db, order)
