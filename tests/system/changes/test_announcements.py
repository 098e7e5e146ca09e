"""A message to everyone who holds a ticket."""

import json

from harness import unique, wait_until
from harness.mail import Inbox, body_of
from harness.sale import DAY, NO_QUEUE, SLOT

MESSAGE = {"en": "No <b>bags</b>.\nBcc: all@example.com", "ja": "かばんは禁止です。"}
TOLD = """SELECT lower(email) FROM mails WHERE kind = 'announcement' AND about = %s ORDER BY 1"""


def address():
    return f"{unique('fan')}@example.com"


def buy(sale, **body):
    order = sale.ask(**body).expect(201)
    sale.pay(order).expect(200)
    return sale.read(order)


def announce(admin, sale, key=None, **body):
    path = f"{sale.admin_path}/announcements"
    return admin.post(path, json={"message": MESSAGE} | body, headers={"Idempotency-Key": key})


def told(admin, db, sale, change):
    """Returns the addresses that the newest change has reached, once it is done."""
    path = f"{sale.admin_path}/changes"
    wait_until(lambda: admin.get(path).expect(200)["changes"][0]["state"] == "done")
    return [email for (email,) in db.execute(TOLD, [change["changeId"]])]


def news_for(stack, email):
    def found():
        return [mail for mail in Inbox(stack).to(email) if "Bags" in mail["Subject"]]

    [mail] = wait_until(found, "the announcement", timeout=60)
    return mail


def test_each_holder_is_told_once_as_the_preview_said(stack, new_sale, admin, db, kafka):
    sale = new_sale(queue=NO_QUEUE)
    ada, ken, gone, friend = address(), address(), address(), address()
    first = buy(sale, seats=["A-1"], email=ada)
    buy(sale, seats=["A-2"], email=ada.upper().replace("EXAMPLE.COM", "example.com"))
    shared = buy(sale, seats=["A-3", "A-4"], email=ken)
    buy(sale, seats=["A-5"])
    sale.refund(buy(sale, seats=["A-6"], email=gone)).expect(200)
    sale.ask(seats=["A-7"], email=address()).expect(201)
    db.execute(
        """WITH given AS (
               INSERT INTO transfers (order_id, ticket_ids, token, email, language, status)
               VALUES (%s, '{}', %s, %s, 'ja', 'accepted') RETURNING id)
           UPDATE tickets SET transfer_id = (SELECT id FROM given) WHERE id = %s""",
        [shared["orderId"], token := unique("token"), friend, shared["tickets"][0]["ticketId"]],
    )

    preview = announce(admin, sale, subject="Bags", dryRun=True).expect(200)
    japanese = announce(admin, sale, dryRun=True, previewLanguage="ja-JP").expect(200)["mail"]

    mail = preview.pop("mail")
    assert preview == {"orders": 4, "tickets": 5, "recipients": 3, "withoutAddress": 1}
    assert "key=" not in mail["text"] + mail["html"] and token not in mail["text"]
    assert japanese["subject"] == "主催者からのお知らせ: Summer Tour"
    assert MESSAGE["ja"] in japanese["text"]
    assert admin.get(f"{sale.admin_path}/changes").expect(200)["changes"] == []
    assert "announcements" not in sale.read(first)

    change = announce(admin, sale, "once", subject="Bags").expect(202)
    assert (
        announce(admin, sale, "once", subject="Bags").expect(202)["changeId"] == change["changeId"]
    )

    assert told(admin, db, sale, change) == sorted([ada, ken, friend])
    sent = news_for(stack, ken)
    assert (sent["Subject"], sent["Bcc"]) == (mail["subject"], None)
    assert body_of(sent).splitlines()[:8] == mail["text"].splitlines()[:8]
    assert "No &lt;b&gt;bags&lt;/b&gt;.<br>" in body_of(sent, "html")
    assert shared["orderKey"] in body_of(sent)
    friends = body_of(news_for(stack, friend))
    assert MESSAGE["ja"] in friends and token in friends and shared["orderKey"] not in friends
    [shown] = sale.read(first)["announcements"]
    assert (shown["subject"], shown["message"]) == ("Bags", MESSAGE)
    assert "announcements" not in buy(sale, seats=["A-8"])
    wait_until(lambda: kafka.valid_messages("sale-changed", eventId=sale.id, change="announced"))

    due = "SELECT FROM mails WHERE status = 'due' AND about = %s"
    wait_until(lambda: not db.execute(due, [change["changeId"]]).rowcount)
    erase = ["erase", "--email", ken, "--waive-limit"]
    wait_until(lambda: stack.onsalectl(*erase).returncode == 0, "the erasure")
    assert ken not in told(admin, db, sale, change)


def test_a_day_or_a_slot_is_told_alone_and_a_slip_tells_nobody(stack, new_sale, admin, db):
    sale = new_sale(seats=0, queue=NO_QUEUE)
    sale.add_slots(times=["10:00", "11:00"], to="2037-06-02").expect(201)
    slots = [SLOT, f"{DAY}T11:00", "2037-06-02T10:00"]
    orders = [buy(sale, slot=slot, tiers={"adult": 1}, email=address()) for slot in slots]
    emails = [order["email"] for order in orders]

    for bad in [
        {"day": None},
        {"day": DAY, "slot": SLOT},
        {"message": None},
        {"subject": "Hi\r\nBcc: all@example.com"},
        {"message": "x" * 4001},
        {"previewLanguage": "ja"},
    ]:
        announce(admin, sale, **bad).expect(422)
    announce(admin, sale, day="2037-06-03").expect(404)
    assert told(admin, db, sale, announce(admin, sale, slot=SLOT).expect(202)) == emails[:1]

    command = ["announce", sale.id, "--day", DAY, "--message", "No lift."]
    previewed = stack.onsalectl(*command, "--dry-run").stdout
    assert "Recipients: 2." in previewed and "\nNo lift.\n" in previewed
    change, again = (json.loads(stack.onsalectl(*command, "--json").stdout) for _ in range(2))
    assert change["changeId"] == again["changeId"]
    assert told(admin, db, sale, change) == sorted(emails[:2])
    assert [len(sale.read(order).get("announcements", [])) for order in orders] == [2, 1, 0]


def test_a_mail_with_no_order_is_erased_by_its_address(stack, new_sale, db):
    sale, email = new_sale(), address()
    [(mail_id,)] = db.execute(
        """INSERT INTO mails (event_key, email, kind, about, due_at)
           SELECT key, %s, 'later', gen_random_uuid(), 'infinity' FROM events WHERE id = %s
           RETURNING id""",
        [email.upper(), sale.id],
    )

    assert stack.onsalectl("erase", "--email", email).returncode == 0

    left = db.execute("SELECT status, email FROM mails WHERE id = %s", [mail_id]).fetchone()
    assert left == ("dropped", None)
    assert stack.onsalectl("event", "delete", sale.id).returncode == 0
