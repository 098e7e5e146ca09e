"""Postponing: the new date is everywhere, each holder is told once, and old tickets still admit."""

from datetime import UTC, datetime, timedelta

import pytest

from harness import unique, wait_until
from harness.door import Device
from harness.mail import Inbox, body_of, buy, codes_in, pdf_of, text_in
from harness.office import Office
from harness.sale import NO_QUEUE
from harness.transfers import Friend

OLD, NEW = "2037-06-01T20:00:00+01:00", "2037-09-14T20:00:00+01:00"
SHOW = {"startsAt": OLD, "timeZone": "Europe/Lisbon", "queue": NO_QUEUE}


def in_hours(hours):
    return f"{datetime.now(UTC) + timedelta(hours=hours):%FT%TZ}"


def finish(admin, sale):
    """Waits for the event's changes, and returns them."""

    def done():
        changes = admin.get(f"{sale.admin_path}/changes").expect(200)["changes"]
        return all(change["state"] == "done" for change in changes) and changes

    return wait_until(done, "the changes")


def notices(db, order):
    query = "SELECT FROM mails WHERE order_id = %s AND kind = 'postponed'"
    return db.execute(query, [order["orderId"]]).rowcount


def notice_to(inbox, order, count):
    """Of the order's mails, once there are so many, the latest that tells of a date."""
    return [it for it in inbox.wait_for(order, count) if it["Subject"].startswith("New date")][-1]


def test_holders_are_told_once_and_may_take_a_refund(stack, new_sale, admin, api, db, kafka):
    sale = new_sale(
        **SHOW,
        doorsAt="2037-06-01T19:00:00+01:00",
        saleClosesAt="2037-06-01T21:00:00+01:00",
        transfers={"until": "2037-05-31T20:00:00+01:00"},
        fees={"perTicket": 250},
    )
    inbox, address = Inbox(stack), {"email": f"{unique('fan')}@example.com"}
    early = buy(sale, "A-1", "A-2")
    held = sale.hold(sale.buyer(), "A-3", **address).expect(201)
    invoice = Office(admin, sale).issue("invoice", seats=["A-4"], name="Bo", **address).expect(201)
    sale.give_back(early).expect(409, "refunds_closed")
    assert sale.postpone(dryRun=True).expect(200)["tickets"] == 2
    assert api.get(f"/events/{sale.id}").expect(200)["postponed"] is None

    change = sale.postpone(endsAt="2037-09-14T23:00:00+01:00").expect(202)

    assert change["moved"] == {
        "doorsAt": "2037-09-14T18:00:00.000Z",
        "endsAt": "2037-09-14T23:00:00+01:00",
        "saleClosesAt": "2037-09-14T20:00:00.000Z",
        "transfers.until": "2037-09-13T19:00:00.000Z",
    }
    assert sale.postpone().expect(202)["changeId"] == change["changeId"]
    sale.patch(name="Autumn Tour").expect(200)  # so what was stored passes the settings' checks
    event = wait_until(lambda: (it := api.get(f"/events/{sale.id}").json)["postponed"] and it)
    assert (event["startsAt"], event["postponed"]["from"]) == (NEW, OLD)
    assert admin.get(f"/events/{sale.id}/door-list").expect(200)["event"]["startsAt"] == NEW
    [news] = wait_until(lambda: kafka.valid_messages("sale-changed", eventId=sale.id))
    assert (news.key, news.data["startsAt"], news.data["formerStartsAt"]) == (sale.id, NEW, OLD)

    mail = notice_to(inbox, early, 2)
    for part in "The singer is ill.", "14 September", "by 1 Aug", "full refund", early["orderKey"]:
        assert part in body_of(mail)
    assert ["September" in page for page in text_in(pdf_of(mail))] == [True, True]
    assert "invoice is due as before" in body_of(notice_to(inbox, invoice, 1))
    finish(admin, sale)
    assert notices(db, held) == 0
    sale.pay(held).expect(200)
    assert "full refund" in body_of(notice_to(inbox, held, 2))
    late = buy(sale, "A-5")
    inbox.wait_for(late)

    sale.give_back(late).expect(409, "refunds_closed")
    assert sale.give_back(held).expect(200)["receipt"]["refunds"][0]["amount"] == 4950 + 250
    inbox.wait_for(held, 3)
    assert [notices(db, order) for order in (early, held, late)] == [1, 1, 0]

    sale.postpone(startsAt="2037-10-05T20:00:00+01:00", refundsUntil=in_hours(1)).expect(202)
    finish(admin, sale)

    assert [notices(db, order) for order in (early, held, late)] == [2, 1, 1]
    assert "October" in body_of(notice_to(inbox, early, 3))
    assert sale.read(early)["may"]["refund"]["until"] == "2037-08-01T11:00:00.000Z"
    assert sale.read(late)["may"]["refund"]["until"] < "2037"
    assert sale.scan(early["tickets"][0]["code"]) == "admitted"
    db.execute(
        """UPDATE changes SET details = details || '{"refundsUntil": "2020-01-01T00:00:00Z"}'
           WHERE event_key = (SELECT key FROM events WHERE id = %s)""",
        [sale.id],
    )
    sale.give_back(late).expect(409, "refunds_closed")
    sale.give_back(held).expect(200)  # a repeat
    assert sale.audit()["problems"] == []


def test_a_friend_is_told_too_and_keeps_their_ticket_until_they_hand_it_back(stack, new_sale, api):
    sale = new_sale(**SHOW)
    order = buy(sale, "A-1", "A-2")
    own, given = order["tickets"]
    friend = Friend(stack, api, order, given)
    friend.accept().expect(200)
    friend.mails(2)

    sale.postpone().expect(202)

    mail = friend.mails(3)[-1]
    assert "hand them back" in body_of(mail)
    assert [it for it in (order["orderKey"], "49.50") if it in body_of(mail)] == []
    assert codes_in(pdf_of(mail)) == [friend.tickets()[0]["code"]]
    assert sale.read(order)["may"]["refund"]["ticketIds"] == [own["ticketId"]]
    sale.give_back(order).expect(409, "ticket_transferred")
    sale.give_back(order, given).expect(409, "ticket_replaced")

    friend.decline().expect(200)

    assert sale.give_back(order).expect(200)["receipt"]["net"] == 0
    assert sale.audit()["problems"] == []


def test_a_crowd_that_was_sent_home_gets_in_again_but_not_one_that_waits(new_sale, admin, db):
    sale = new_sale(queue=NO_QUEUE, startsAt=in_hours(1))
    order = sale.signed(sale.buy(sale.buyer(), "A-1"))
    code = order["tickets"][0]["code"]
    assert sale.scan(code) == "admitted"
    stopped = sale.patch(saleClosesAt=in_hours(0)).expect(200)["saleClosesAt"]

    delay = sale.postpone(startsAt=in_hours(2), refundsUntil=in_hours(1)).expect(202)
    finish(admin, sale)
    assert (delay["readmitted"], sale.scan(code)) == (None, "alreadyUsed")

    assert sale.postpone().expect(202)["readmitted"] == 1
    finish(admin, sale)
    logged = "SELECT after -> 'readmitted' FROM actions WHERE action = %s AND line_id = %s"
    assert set(db.execute(logged, ["event.postpone", sale.id])) == {(None,), (1,)}
    assert "refund" in sale.read(order)["may"]
    assert [sale.scan(code), sale.scan(code)] == ["admitted", "alreadyUsed"]
    assert admin.get(sale.admin_path).expect(200)["saleClosesAt"] == stopped
    assert sale.audit()["problems"] == []


def test_an_offline_scan_from_before_a_postponement_uses_nothing_up(new_sale, admin):
    sale = new_sale(queue=NO_QUEUE, startsAt=in_hours(1))
    order = sale.signed(sale.buy(sale.buyer(), "A-1", "A-2"))
    kept, refunded = order["tickets"]
    device = Device(admin, sale)
    scans = [device.scan_of(ticket["code"]) for ticket in (kept, refunded)]
    assert sale.postpone().expect(202)["readmitted"] == 0
    finish(admin, sale)
    sale.give_back(order, refunded).expect(200)

    assert device.send(*scans) == device.send(*scans)

    sale.hold(sale.buyer(), "A-2").expect(201)
    assert device.let_in(kept["code"], at=in_hours(1)) == ["admitted"]
    assert sale.scan(kept["code"]) == "alreadyUsed"
    assert sale.audit()["problems"] == []


def test_an_earlier_date_leaves_the_sale_open_and_the_codes_in_time(new_sale):
    times = {"saleClosesAt": "2037-01-01T00:00:00Z", "codesAt": "2037-06-01T18:00:00+01:00"}
    sale = new_sale(**SHOW, **times)
    start, doors = in_hours(48), in_hours(40)

    moved = sale.postpone(startsAt=start, doorsAt=doors, refundsUntil=doors).expect(202)["moved"]

    assert (moved["saleClosesAt"][:19], moved["codesAt"][:19]) == (start[:19], doors[:19])
    sale.hold(sale.buyer(), "A-1").expect(201)


def test_a_night_of_a_tour_moves_on_the_tours_page(new_sale, new_tour, api):
    night = new_sale(**SHOW)
    tour = new_tour(nights=[night])

    night.postpone().expect(202)

    page = wait_until(
        lambda: (it := api.get(f"/tours/{tour.id}").json)["events"][0]["postponed"] and it
    )
    assert (page["events"][0]["startsAt"], page["saleClosesAt"][:10]) == (NEW, "2037-09-15")


def test_what_cannot_be_postponed_is_refused_with_the_mend(new_sale, admin):
    sale, museum = new_sale(**SHOW, doorsAt="2037-06-01T19:00:00+01:00"), new_sale(seats=0)
    museum.add_slots().expect(201)
    before = admin.get(sale.admin_path).expect(200)

    for field, value in [
        ("startsAt", "2020-01-01T20:00:00Z"),
        ("startsAt", "Friday"),
        ("refundsUntil", None),
        ("refundsUntil", "2020-01-01T20:00:00Z"),
        ("refundsUntil", "2037-09-14T19:30:00+01:00"),
        ("doorsAt", "2037-09-15T00:00:00Z"),
        ("endsAt", OLD),
        ("message", None),
    ]:
        assert sale.postpone(**{field: value}).expect(422, "invalid_request")["field"] == field

    assert "Add other slots" in museum.postpone().expect(409, "timed_entry")["detail"]
    assert admin.get(sale.admin_path).expect(200) == before
    sale.cancel().expect(202)
    assert "new event" in sale.postpone().expect(409, "event_cancelled")["detail"]


@pytest.mark.parametrize("is_sold", [False, True])
def test_a_plain_change_of_date_says_that_nobody_was_told(stack, new_sale, admin, db, is_sold):
    sale = new_sale(**SHOW)
    order = is_sold and buy(sale, "A-1")

    changed = stack.onsalectl("event", "update", sale.id, "--starts-at", NEW)

    assert changed.returncode == 0
    assert ("have not been told" in changed.stdout + changed.stderr) == is_sold
    assert "warnings" not in sale.patch(startsAt="2037-09-14T19:00:00Z").expect(200)

    flags = "--starts-at", NEW, "--refunds-until", in_hours(9), "--message", "Sorry"
    told = stack.onsalectl("event", "postpone", sale.id, *flags)
    assert "It now starts at 2037-09-14 20:00:00 +0100" in told.stdout, told.stderr
    assert f"Orders to tell: {is_sold:d}." in told.stdout
    finish(admin, sale)
    assert not is_sold or notices(db, order) == 1
