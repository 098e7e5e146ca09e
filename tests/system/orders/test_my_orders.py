"""A fan's ways back to their orders: the list of their own, and a reminder by mail."""

import re
from urllib.parse import parse_qsl

import pytest

from harness import race, wait_until
from harness.guests import solve
from harness.mail import Inbox, body_of, buy
from harness.names import unique
from harness.sale import NO_QUEUE, Buyer
from harness.transfers import Friend, offer


@pytest.fixture
def sale(new_sale):
    return new_sale(queue=NO_QUEUE, startsAt="2037-06-01T19:00:00Z")


def remind(api, db, *addresses):
    """Asks for each, and waits until all have been looked at."""
    for email in addresses:
        assert api.post("/order-reminders", json={"email": email}).expect(202) == {}
    wait_until(lambda: not db.execute("SELECT FROM reminders WHERE mailed_at IS NULL").rowcount)


def reminders_to(db, pattern):
    query = "SELECT FROM mails WHERE kind = 'reminder' AND email ILIKE %s"
    return db.execute(query, [pattern]).rowcount


def test_a_customer_lists_their_own_orders_of_every_event(api, stack, sale, new_sale):
    other = new_sale(queue=NO_QUEUE, guests=True)
    buyer = sale.buyer()
    paid = sale.signed(sale.buy(buyer, "A-1"))
    held = other.hold(buyer, "A-1").expect(201)
    sale.buy(sale.buyer(), "A-2")
    sale.rehearsal().hold(buyer, "A-3").expect(201)

    def ids(buyer, query=""):
        page = api.get(f"/orders{query}", token=buyer.jwt).expect(200)
        return [order["orderId"] for order in page["orders"]], page["next"]

    assert api.get("/orders", token=buyer.jwt).expect(200)["orders"] == [held, paid]
    assert ids(buyer, "?limit=1") == ([held["orderId"]], held["orderId"])
    assert ids(buyer, f"?limit=1&after={held['orderId']}") == ([paid["orderId"]], None)
    assert ids(sale.buyer()) == ([], None)

    made = api.post("/guests", json=solve(api.get("/guests/challenge").expect(200))).expect(201)
    guest = Buyer(made["customerId"], made["token"])
    theirs = other.hold(guest, "A-2").expect(201)
    assert ids(guest) == ([theirs["orderId"]], None)
    assert ids(Buyer(guest.id, stack.signer.jwt(guest.id))) == ([], None)

    api.get("/orders", headers={"X-Order-Key": paid["orderKey"]}).expect(401)
    assert "from 1 to 100" in api.get("/orders?limit=101", token=buyer.jwt).expect(422)["detail"]


def test_a_reminder_has_one_addresses_links_and_is_erased(api, admin, db, stack, sale, new_sale):
    name = unique("ada")
    email, stranger, unpaid = (f"{name}{end}@example.com" for end in ("", "-new", "-unpaid"))
    sooner = new_sale(queue=NO_QUEUE, name="Spring Gala", startsAt="2037-03-01T19:00:00Z")
    orders = [buy(sale, "A-1", email=email), buy(sooner, "A-1", email=email.upper())]
    buy(sale, "A-2")
    sale.hold(sale.buyer(), "A-3", email=unpaid).expect(201)

    remind(api, db, stranger, unpaid, email)

    def reminder():
        mails = Inbox(stack).to(email.upper())
        return [mail for mail in mails if mail["Subject"] == "The links to your tickets"]

    [mail] = wait_until(reminder)
    links = [dict(parse_qsl(it)) for it in re.findall(r"#(\S+)", body_of(mail))]
    assert links == [{"order": it["orderId"], "key": it["orderKey"]} for it in reversed(orders)]
    assert "Spring Gala" in body_of(mail)
    stored = "SELECT FROM reminders WHERE email ILIKE %s"
    assert reminders_to(db, f"{name}%") == db.execute(stored, [f"{name}%"]).rowcount == 1
    api.post("/order-reminders", json={"email": "ada@"}).expect(422)
    api.post("/order-reminders", json={}).expect(422)

    customer = admin.get(f"/admin/orders/{orders[0]['orderId']}").expect(200)["customerId"]
    erasure = {"customerId": customer, "waiveLimit": True}
    wait_until(lambda: admin.post("/admin/erasures", json=erasure).status == 200)
    assert reminders_to(db, f"{name}%") == db.execute(stored, [f"{name}%"]).rowcount == 0


def test_a_friend_is_reminded_of_what_they_accepted_and_of_no_order(api, db, stack, sale):
    order = buy(sale, "A-1", "A-2")
    friend = Friend(stack, api, order, order["tickets"][0])
    friend.accept().expect(200)
    undecided = offer(api, order, order["tickets"][1]).expect(201)["email"]

    remind(api, db, undecided, friend.email)

    [mail] = wait_until(lambda: [it for it in friend.mails() if "links" in it["Subject"]])
    assert re.findall(r"/\?event=\S+", body_of(mail)) == [friend.link]
    assert order["orderId"] not in mail.as_string()
    assert reminders_to(db, undecided) == 0


def test_reminders_flood_neither_a_mailbox_nor_the_mail(api, db, sale):
    name = unique("bo")
    email = f"{name}@münchen.example"
    aliases = [f"{name}+{n}@münchen.example" for n in range(5)]
    for n, each in enumerate([email, *aliases], 1):
        sale.pay(sale.hold(sale.buyer(), f"A-{n}", email=each).expect(201)).expect(200)

    spellings = [email, f" {name.upper()}@MÜNCHEN.example", f"{name}@xn--mnchen-3ya.example"] * 4
    race(lambda it: api.post("/order-reminders", json={"email": it}).expect(202), spellings)
    remind(api, db)
    assert reminders_to(db, email) == 1
    remind(api, db, *aliases)
    assert reminders_to(db, f"{name}%") == 5

    # A day later, when others have just had all that a minute allows.
    with db.transaction():
        db.execute("UPDATE reminders SET mailed_at = mailed_at - interval '25 hours'")
        db.execute(
            "INSERT INTO reminders (email, mailbox, mailed_at) "
            "SELECT 'crowd', gen_random_uuid(), CASE WHEN n <= 120 THEN now() + '1 hour' END "
            "FROM generate_series(1, 120 + 999) n"
        )
    try:
        for _ in range(2):
            api.post("/order-reminders", json={"email": email}).expect(202)
        api.post("/order-reminders", json={"email": aliases[0]}).expect(503)
        assert db.execute("SELECT answer_reminders()").fetchone() == (None,)
        assert reminders_to(db, email) == 1
    finally:
        db.execute("DELETE FROM reminders WHERE email = 'crowd'")
    remind(api, db)
    assert reminders_to(db, email) == 2


def test_one_network_can_ask_only_so_often(api, db, stack):
    def ask(client, body):
        return client.post("/order-reminders", json=body, headers={"X-Forwarded-For": "192.0.2.34"})

    service = stack["booking-service"].client
    assert {ask(service, {"email": "again@example.com"}).status for _ in range(60)} == {202}
    wait_until(
        lambda: ask(service, {"email": f"{unique('no')}@a.example"}).status == 429, interval=0
    )
    # The edge refuses a flood unread, so these are never found to be wrong.
    wait_until(lambda: any(it.status == 429 for it in race(lambda _: ask(api, {}), range(30))))
    remind(api, db)
