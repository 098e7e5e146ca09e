"""Names on tickets, and the notice against resale."""

import csv
import io

import pytest

from harness import unique, wait_until
from harness.mail import Inbox, body_of, codes_in, pdf_of, statuses, text_in
from harness.office import Office
from harness.sale import NO_QUEUE
from harness.transfers import Friend

PAST, FUTURE = "2020-01-01T00:00:00.000Z", "2037-06-01T18:00:00.000Z"
NOTICE = {"en": "No resale without our consent.", "ja": "有償譲渡は禁止されています。"}


@pytest.fixture
def sale(new_sale):
    return new_sale(queue=NO_QUEUE, startsAt=FUTURE, names={"required": True}, resaleNotice=NOTICE)


@pytest.fixture
def name(api):
    def put(order, *names):
        headers = {"X-Order-Key": order["orderKey"]}
        return api.put(f"/orders/{order['orderId']}/names", json={"names": names}, headers=headers)

    return put


@pytest.fixture
def buy(sale, name):
    def buy(*names, **fields):
        seats = [f"A-{n + 1}" for n in range(len(names))]
        order = sale.ask(seats=seats, **fields).expect(201)
        name(order, *names).expect(200)
        assert sale.pay(order).expect(200) == {"outcome": "applied"}
        return sale.signed(order)

    return buy


def scan(admin, sale, ticket):
    return admin.post(f"/events/{sale.id}/checkins", json={"code": ticket["code"]}).expect(200)


def test_names_and_the_notice_are_wherever_the_ticket_is(stack, admin, sale, buy):
    order = buy(" 山田 花子 ", "=Bo <b>", email=f"{unique('fan')}@example.com", language="ja")
    names = ["山田 花子", "=Bo <b>"]

    assert order["names"] == names
    [mail] = Inbox(stack).wait_for(order)
    assert all(text in body_of(mail) for text in [*names, NOTICE["ja"]])
    assert "=Bo &lt;b&gt;" in body_of(mail, "html")
    for page, named in zip(text_in(pdf_of(mail)), names, strict=True):
        assert named in page and NOTICE["ja"] in page
    assert codes_in(pdf_of(mail)) == [ticket["code"] for ticket in order["tickets"]]
    export = admin.get(f"{sale.admin_path}/orders.csv").text
    assert [row["name"] for row in csv.DictReader(io.StringIO(export))] == ["山田 花子", "'=Bo <b>"]

    assert scan(admin, sale, order["tickets"][0])["name"] == "山田 花子"
    search = f"/events/{sale.id}/tickets?reference={order['reference']}"
    assert [it["name"] for it in admin.get(search).expect(200)["tickets"]] == names
    door = admin.with_token(stack.settings["ONSALE_SCANNER_KEY"])
    for path in (search, f"/events/{sale.id}/door-list"):
        assert "Bo <b>" not in str(door.get(path).expect(200))
    sale.refund(order, order["tickets"][1]).expect(200)
    assert "name" not in scan(admin, sale, order["tickets"][1])


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_longest_notice_is_printed_whole(api, sale, buy, language):
    notice = ("Resale without the organiser's consent is banned. " * 8)[:396] + " END"
    sale.patch(resaleNotice=notice).expect(200)
    order = buy("Ada", language=language)

    headers = {"X-Order-Key": order["orderKey"]}
    [page] = text_in(api.get(f"/orders/{order['orderId']}/tickets.pdf", headers=headers).body)

    assert " ".join(notice.split()) in page


def test_onsalectl_sets_the_rules_and_renames_a_ticket(stack, admin, sale, buy):
    order = buy("Ada", "Bo")
    flags = ["--no-transfers", "--codes-before", "3", "--resale-notice", "Nein", "--language", "de"]

    assert stack.onsalectl("event", "update", sale.id, *flags).returncode == 0
    shown = stack.onsalectl(
        "order", "rename", order["reference"], "--ticket", "2", "--name", "Cyrus"
    )

    assert "Cyrus" in shown.stdout and sale.read(order)["names"] == ["Ada", "Cyrus"]
    event = admin.get(sale.admin_path).expect(200)
    assert (event["transfers"]["enabled"], event["codesHoursBefore"]) == (False, 3)
    assert event["resaleNotice"] == NOTICE | {"de": "Nein"}


def test_a_missing_name_stops_the_checkout_but_never_a_payment(api, admin, sale, name):
    sale.patch(transfers={"enabled": False}).expect(200)
    order = sale.ask(seats=["A-1", "A-2", "A-3"]).expect(201)
    name(order, "Ada").expect(200)
    checkout = {"headers": {"X-Order-Key": order["orderKey"]}}
    api.post(f"/orders/{order['orderId']}/checkout", **checkout).expect(409, "names_missing")

    assert sale.pay(order).expect(200) == {"outcome": "applied"}
    order = sale.signed(order)
    answer = scan(admin, sale, order["tickets"][2])

    assert (answer["result"], answer["name"]) == ("admitted", None)
    assert sale.read(order)["may"]["names"] == {"until": FUTURE, "items": [1]}
    assert "names" not in name(order, None, "Bo").expect(200)["may"]
    name(order, None, "A tout's customer").expect(409, "names_fixed")
    issued = Office(admin, sale).issue("comp", seats=["A-8", "A-9"], name="Guest").expect(201)
    assert issued["names"] == ["Guest", "Guest"]


def test_a_holder_changes_a_name_until_the_time_and_staff_always(admin, kafka, sale, buy, name):
    order = buy("Ada", "Bo")
    assert name(order, None, "Cy").expect(200)["names"] == ["Ada", "Cy"]
    renamed = {"eventId": sale.id, "change": "renamed"}
    [message] = wait_until(lambda: kafka.valid_messages("sale-changed", **renamed))
    assert message.data == renamed | {
        "orderId": order["orderId"],
        "ticketIds": [order["tickets"][1]["ticketId"]],
    }

    for closed in (
        {"transfers": {"enabled": False}},
        {"transfers": {"enabled": True, "until": PAST}},
        {"transfers": {"until": None}, "names": {"until": PAST}},
    ):
        sale.patch(**closed).expect(200)
        name(order, "Di", "Cy").expect(409, "names_fixed")
        assert "names" not in name(order, "Ada", "Cy").expect(200)["may"]

    path = f"/admin/orders/{order['orderId']}/names"
    assert admin.put(path, json={"names": ["Di"]}).expect(200)["names"] == ["Di", "Cy"]
    [logged] = admin.get(f"/admin/actions?order={order['orderId']}").expect(200)["actions"]
    assert (logged["before"], logged["after"]) == ({"name": "Ada"}, {"name": "Di"})
    assert sale.read(order)["tickets"] == order["tickets"]


def test_a_friend_alone_names_their_ticket_and_each_is_erased_alone(
    stack, api, admin, sale, buy, name
):
    email = f"{unique('fan')}@example.com"
    order = buy("Ada", "Bo", email=email)
    friend = Friend(stack, api, order, order["tickets"][1])

    def rename(*names):
        return api.put("/transfers/me/names", json={"names": names}, token=friend.token)

    def erase(address):
        body = {"email": address, "waiveLimit": True}
        wait_until(lambda: admin.post("/admin/erasures", json=body).status == 200)
        return admin.get(f"/admin/orders/{order['orderId']}").expect(200).get("names")

    rename("Cy").expect(409, "names_fixed")
    assert friend.accept(names=["Cy"]).expect(200)["mayName"]["items"] == [0]
    assert rename("Di").expect(200)["tickets"][0]["name"] == "Di"
    rename("Di", "Ed").expect(422, "invalid_request")
    assert sale.read(order)["names"] == ["Ada", None]
    for guess in ("Di", "Ed"):
        name(order, None, guess).expect(409, "names_fixed")
    sale.patch(names={"until": PAST}).expect(200)
    rename("Ed").expect(409, "names_fixed")

    assert erase(email) == [None, "Di"]
    assert erase(friend.email) is None


def test_a_bad_name_is_pointed_at_and_changes_nothing(sale, name):
    order = sale.ask(seats=["A-1", "A-2"]).expect(201)

    for bad in ["", " \u3000", "\u3164", "123", "é" * 101, "A\nB", "A\u0085", "\u202eadA", 7]:
        assert name(order, "Ada", bad).expect(422, "invalid_request")["field"] == "names[1]"
    name(order, "Ada", "Bo", "Cy").expect(422, "invalid_request")
    name(order).expect(422, "invalid_request")
    name(order | {"orderKey": "guess"}, "Ada").expect(404)
    sale.patch(names=None).expect(200)
    name(order, "Ada").expect(409, "names_not_asked")
    sale.release(order).expect(204)
    name(order, "Ada").expect(409, "order_ended")

    assert "names" not in sale.read(order)


def test_an_erasure_takes_the_names_also_from_the_log(admin, db, sale, buy):
    email, first, second = f"{unique('fan')}@example.com", unique("Ada"), unique("Bo")
    order = buy(first, email=email)
    admin.put(f"/admin/orders/{order['orderId']}/names", json={"names": [second]}).expect(200)
    why = {"X-Reason": f"{second} asked"}
    admin.patch(sale.admin_path, json={"holdSeconds": 77}, headers=why).expect(200)
    wait_until(lambda: statuses(db, order) == ["sent"])

    admin.post("/admin/erasures", json={"email": email, "waiveLimit": True}).expect(200)

    assert "names" not in sale.read(order)
    kept = "SELECT a::text FROM actions a WHERE a::text ~ %s"
    assert db.execute(kept, [f"{first}|{second}"]).fetchall() == []
