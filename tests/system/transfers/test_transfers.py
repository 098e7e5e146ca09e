"""A buyer gives tickets to a friend, and neither sees more of the other than they must."""

import subprocess

import pytest

from harness import unique, wait_until
from harness.door import Device, move_slot
from harness.mail import Inbox, body_of, buy, codes_in, pdf_of, text_in
from harness.reversals import Purchase
from harness.sale import NO_QUEUE, PRICE, SLOT
from harness.transfers import Friend, offer, withdraw

PAST = "2020-01-01T00:00:00Z"


@pytest.fixture
def sale(new_sale):
    return new_sale(queue=NO_QUEUE, saleOpensAt="2019-01-01T00:00:00Z")


@pytest.fixture
def order(stack, sale):
    order = buy(sale, "A-1", "A-2", "A-3")
    Inbox(stack).to(order["email"])
    return order


def statuses(sale, order):
    return [transfer["status"] for transfer in sale.read(order)["transfers"]]


def titled(mails, words):
    [mail] = [mail for mail in mails if words in mail["Subject"]]
    return mail


def test_a_friend_gets_new_codes_and_nothing_else(stack, api, admin, kafka, sale, order):
    kept, *given = order["tickets"]
    door = Device(admin, sale)
    door.catch_up()
    friend = Friend(stack, api, order, *given)

    offered = friend.get().expect(200)
    assert (offered["status"], offered["tickets"]) == ("offered", [])
    assert [item["seat"] for item in offered["items"]] == ["A-2", "A-3"]
    friend.get("/tickets.pdf").expect(409, "no_tickets")
    assert sale.read(order)["tickets"] == order["tickets"]

    accepted = friend.accept(language="ja").expect(200)
    tickets = friend.tickets()
    codes, ids = ([ticket[name] for ticket in tickets] for name in ("code", "ticketId"))
    assert [ticket["ticketId"] for ticket in accepted["tickets"]] == ids
    assert friend.accept().expect(200)["tickets"] == tickets
    invitation, delivery = friend.mails(2)
    pdf = friend.get("/tickets.pdf").body
    assert codes_in(pdf) == codes_in(pdf_of(delivery)) == codes
    assert "添付のPDF" in body_of(delivery)
    friend.get(f"/tickets/{ids[0]}/qr.svg").expect(200)
    friend.get(f"/tickets/{kept['ticketId']}/qr.svg").expect(404)

    seen = [friend.get().text, *text_in(pdf), *map(body_of, (invitation, delivery))]
    secrets = [order["orderKey"], order["email"], kept["reference"], kept["code"], "49.50", "4950"]
    assert [each for each in secrets for text in seen if each in text.replace(ids[0], "")] == []

    # The buyer tries every way to the friend's codes: the order, the files, and two new mails.
    path, key = f"/orders/{order['orderId']}", {"X-Order-Key": order["orderKey"]}
    now = api.get(path, headers=key)
    assert [ticket["transferId"] for ticket in now.json["tickets"]] == [None, friend.id, friend.id]
    assert [each for each in (*codes, friend.token) if each in now.text] == []
    assert codes_in(api.get(f"{path}/tickets.pdf", headers=key).body) == [kept["code"]]
    api.get(f"{path}/tickets/{ids[0]}/qr.svg", headers=key).expect(404)
    withdraw(api, order, friend.id).expect(409, "transfer_accepted")
    admin.post(f"/admin{path}/resend").expect(200)
    _, *news = Inbox(stack).to(order["email"], 3)
    assert friend.email in body_of(titled(news, "were accepted"))
    assert codes_in(pdf_of(titled(news, "Your tickets:"))) == [kept["code"]]
    moved = admin.post(f"/admin{path}/resend", json={"email": f"new-{order['email']}"}).expect(200)
    [mail] = Inbox(stack).to(moved["email"])
    assert codes_in(pdf_of(mail)) == [sale.signed(moved)["tickets"][0]["code"]]

    door.catch_up()
    listed = [door[each["code"]].voided_as for each in given + tickets]
    assert listed == ["replaced", "replaced", None, None]
    assert [sale.scan(each["code"]) for each in (given[0], tickets[0])] == ["void", "admitted"]
    about = {"orderId": order["orderId"]}
    [voided] = wait_until(
        lambda: kafka.valid_messages("ticket-voided", cause="transferred", **about)
    )
    assert voided.data["replacedBy"] == ids
    wait_until(lambda: kafka.valid_messages("sale-changed", change="transferOffered", **about))

    [refund] = sale.refund(order, tickets[1]).expect(200)["refunds"]
    assert refund["amount"] == PRICE
    assert "49.50" in body_of(Inbox(stack).to(moved["email"], 2)[1])
    loss = body_of(titled(friend.mails(3), "無効"))
    assert (tickets[1]["reference"] in loss, "49.5" in loss) == (True, False)
    assert friend.get().json["tickets"][1]["voidedAs"] == "cancelled"
    friend.decline().expect(409, "nothing_to_return")
    sale.assert_sound(refund_due=1)


def test_an_offer_ends_and_accepted_tickets_go_back(stack, api, admin, kafka, sale, order):
    one, two, three = order["tickets"]
    dropped, unwilling = Friend(stack, api, order, one), Friend(stack, api, order, two)
    for _ in range(2):
        assert withdraw(api, order, dropped.id).expect(200)["status"] == "withdrawn"
        assert unwilling.decline().expect(200)["items"] == []
    assert dropped.accept().expect(409, "transfer_ended")["transferStatus"] == "withdrawn"
    assert sale.read(order)["tickets"] == order["tickets"]
    assert "declined" in Inbox(stack).to(order["email"], 2)[1]["Subject"]
    wait_until(
        lambda: kafka.valid_messages("sale-changed", change="transferEnded", eventId=sale.id)
    )

    honest, thief = Friend(stack, api, order, one), Friend(stack, api, order, two, three)
    for friend in honest, thief:
        friend.accept().expect(200)
    key = {"X-Order-Key": order["orderKey"]}
    api.get(f"/orders/{order['orderId']}/tickets.pdf", headers=key).expect(409, "no_tickets")
    [given_back], (used, taken) = honest.tickets(), thief.tickets()
    assert sale.scan(used["code"]) == "admitted"
    for filter_ in ({"email": thief.email.upper()}, {"q": thief.email.partition("@")[0]}):
        [found] = admin.get("/admin/orders", query=filter_).expect(200)["orders"]
        assert found["orderId"] == order["orderId"]
    wait_until(
        lambda: (
            {it["status"] for it in admin.get(f"/admin/orders/{order['orderId']}").json["mails"]}
            == {"sent"}
        )
    )
    assert stack.onsalectl("transfer", "resend", order["reference"], thief.id).returncode == 0
    assert codes_in(pdf_of(thief.mails(3)[2])) == [used["code"], taken["code"]]

    sale.patch(transfers={"until": PAST}).expect(200)
    assert honest.decline().expect(200)["status"] == "returned"
    assert (
        thief.email in stack.onsalectl("transfer", "withdraw", order["reference"], thief.id).stdout
    )

    back = sale.signed(order)["tickets"]
    assert [ticket["transferId"] for ticket in back] == [None, thief.id, None]
    assert [sale.scan(each["code"]) for each in (given_back, taken, one)] == ["void"] * 3
    assert "gone back" in thief.mails(4)[3]["Subject"]

    def mailed_codes():
        mails = [mail for mail in Inbox(stack).to(order["email"]) if any(mail.iter_attachments())]
        return codes_in(pdf_of(mails[-1]))

    wait_until(lambda: mailed_codes() == [back[0]["code"], back[2]["code"]])
    assert honest.get().expect(200)["tickets"] == []
    assert statuses(sale, order) == ["withdrawn", "declined", "returned", "accepted"]
    admin.post(f"{honest.staff_path}/resend").expect(409, "transfer_ended")
    sale.assert_sound(applied=1)


def test_what_cannot_be_offered(stack, api, sale, order):
    used, void, free = order["tickets"]
    other = buy(sale, "A-4")
    sale.scan(used["code"])
    sale.refund(order, void).expect(200)
    for ticket in (used, void, other["tickets"][0]):
        refused = offer(api, order, free, ticket).expect(409, "ticket_unavailable")
        assert refused["ticketIds"] == [ticket["ticketId"]]
    assert offer(api, order).expect(422)["field"] == "ticketIds"
    assert offer(api, order, {"ticketId": "A-3"}).expect(422)["field"] == "ticketIds"
    assert offer(api, order, free, email="ada@example").expect(422)["field"] == "email"
    offer(api, order | {"orderKey": other["orderKey"]}, free).expect(404)
    offer(api, sale.hold(sale.buyer(), "A-5").expect(201), free).expect(409, "order_not_paid")

    friend = Friend(stack, api, order, free)
    assert offer(api, order, free, free, email=friend.email).expect(201)["transferId"] == friend.id
    offer(api, order, free).expect(409, "ticket_unavailable")
    withdraw(api, other, friend.id).expect(404)
    api.get("/transfers/me").expect(401)
    api.get("/transfers/me", token=order["orderKey"]).expect(404)
    api.post("/transfers/accept", json={"token": friend.token[:-1]}).expect(404)
    friend.accept().expect(200)
    offer(api, order, *friend.tickets()).expect(409, "ticket_unavailable")


def test_offers_cannot_flood_a_mailbox(api, sale):
    def offer_and_withdraw(order, email=None):
        reply = offer(api, order, order["tickets"][0], email=email)
        if reply.status == 201:
            withdraw(api, order, reply.json["transferId"]).expect(200)
        return reply.code

    first, second, victim = buy(sale, "A-1"), buy(sale, "A-2"), f"{unique('victim')}@example.com"

    assert [offer_and_withdraw(first, victim) for _ in range(10)] == [None] * 10
    for alias in (victim.upper(), victim.replace("@", "+gig@")):
        assert offer_and_withdraw(second, alias) == "too_many_offers"
    assert [offer_and_withdraw(first) for _ in range(2)] == [None, "too_many_offers"]
    assert offer_and_withdraw(second) is None


def test_without_transfers_only_staff_change_an_address(stack, api, admin, sale):
    buyer = sale.buyer(email=f"{unique('fan')}@example.com")
    order = sale.signed(sale.buy(buyer, "A-1"))
    path, friend = f"/orders/{order['orderId']}", Friend(stack, api, order, *order["tickets"])
    assert {"transfer", "changeEmail"} <= set(order["may"])

    for closed in (
        {"transfers": {"enabled": False}},
        {"transfers": {"enabled": True, "until": PAST}},
        {"transfers": {"until": None}, "names": {"required": True, "until": PAST}},
    ):
        sale.patch(**closed).expect(200)
        assert not {"transfer", "changeEmail"} & set(sale.read(order)["may"])
        assert friend.accept().expect(409)["transferStatus"] == "lapsed"
        offer(api, order, *order["tickets"]).expect(409, "transfers_closed")
        refused = api.patch(path, json={"email": "else@example.com"}, token=buyer.jwt)
        refused.expect(409, "transfers_closed")

    # An offer may have been made by whoever got the order's mail by mistake.
    moved = admin.post(f"/admin{path}/resend", json={"email": "else@example.com"}).expect(200)
    assert statuses(sale, moved) == ["withdrawn"]

    sale.patch(names={"required": False}, transfers={"enabled": False}).expect(200)
    unknown = sale.buyer()
    unaddressed = sale.buy(unknown, "A-2")
    first = {"email": f"{unique('first')}@example.com"}
    api.patch(f"/orders/{unaddressed['orderId']}", json=first, token=unknown.jwt).expect(200)


def test_a_friend_gives_names_and_waits_for_held_codes(stack, api, db, sale, order):
    sale.patch(names={"required": True}, codesAt="2036-01-01T00:00:00Z").expect(200)
    friend = Friend(stack, api, order, *order["tickets"][1:])

    for names in (None, ["Grace"]):
        assert friend.accept(names=names).expect(422, "names_needed")["count"] == 2
    assert friend.accept(names=["Grace", " "]).expect(422)["field"] == "names[1]"
    friend.accept(names=["Grace", "Linus"]).expect(200)
    signed = "SELECT FROM tickets WHERE transfer_id = %s AND code IS NOT NULL"
    wait_until(lambda: db.execute(signed, [friend.id]).rowcount == 2)

    held = friend.get().expect(200)
    assert [(it["name"], it["code"]) for it in held["tickets"]] == [
        ("Grace", None),
        ("Linus", None),
    ]
    assert held["codesAt"].startswith("2036")
    friend.get(f"/tickets/{held['tickets'][0]['ticketId']}/qr.svg").expect(404)
    sale.patch(codesAt=None).expect(200)
    assert sale.scan(friend.tickets()[0]["code"]) == "admitted"


def test_erasing_one_holder_leaves_the_others_their_tickets(stack, api, admin, db, sale, order):
    sale.patch(names={"required": True}, saleClosesAt=PAST).expect(200)
    gone, stays, asked = (Friend(stack, api, order, ticket) for ticket in order["tickets"])
    name = unique("Grace")
    gone.accept(names=[name]).expect(200)
    gone.mails(2)
    due = "SELECT FROM mails WHERE order_id = %s AND status = 'due'"

    for email in (gone.email, asked.email, order["email"]):
        wait_until(lambda: not db.execute(due, [order["orderId"]]).rowcount)
        assert admin.post("/admin/erasures", json={"email": email}).expect(200)["orders"] == 1

    command = ["pg_dump", stack.settings["ONSALE_POSTGRES_URL"]]
    dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert [it for it in (gone.email, name, asked.email, stays.email) if it in dump] == [
        stays.email
    ]
    assert statuses(sale, order) == ["accepted", "offered", "withdrawn"]
    digests = "SELECT count(mailbox) FROM transfers WHERE order_id = %s"
    assert db.execute(digests, [order["orderId"]]).fetchone() == (1,)
    assert sale.scan(gone.tickets()[0]["code"]) == "admitted"
    admin.post(f"{gone.staff_path}/resend").expect(409, "no_address")
    stays.accept(names=["Linus"]).expect(200)
    assert codes_in(pdf_of(stays.mails(2)[1])) == [stays.tickets()[0]["code"]]
    sale.assert_sound(applied=1)


def test_a_visit_changes_hands_until_its_last_entry(stack, api, admin, db, new_sale):
    sale = new_sale(seats=0, queue=NO_QUEUE)
    sale.add_slots()
    purchase = Purchase(admin, sale, sale.ask(slot=SLOT, tiers={"adult": 2}).expect(201))
    purchase.notice()
    order = sale.signed(purchase.order)
    prompt, late = (Friend(stack, api, order, ticket) for ticket in order["tickets"])
    assert prompt.accept().expect(200)["items"][0]["slot"] == SLOT
    prompt.mails(2)

    move_slot(db, order, minutes_ago=24 * 60)
    assert late.accept().expect(409)["transferStatus"] == "lapsed"

    # The buyer has no address, and takes the money back: the friend must still hear of it.
    purchase.notice("reversed")
    assert "no longer valid" in prompt.mails(3)[2]["Subject"]
    assert sale.audit()["problems"] == []
