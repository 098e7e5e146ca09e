"""Voiding all of a tout's orders in one step, and barring them from buying again."""

import operator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from harness import race, unique, wait_until
from harness.office import Office
from harness.sale import DAY, NO_QUEUE, PRICE, SLOT, WAITING_REQUESTS
from harness.transfers import Friend


@pytest.fixture
def sale(new_sale):
    return new_sale(seats=30, queue=NO_QUEUE, maxPerCustomer=20)


@pytest.fixture
def bar(admin):
    def send(scope=None, *, by=admin, **body):
        body |= {"from": scope.id} if scope else {}
        return by.post("/admin/bars", json=body, headers={"X-Reason": "Resold"})

    return send


def bars(client, text, **query):
    return client.get("/admin/bars", query={"q": text} | query).expect(200)["bars"]


def buy(sale, buyer=None, **fields):
    order = sale.ask(buyer, **{"quantity": 1} | fields).expect(201)
    assert sale.pay(order).expect(200) == {"outcome": "applied"}
    return order


def test_one_step_ends_what_an_address_has_under_any_spelling(sale, new_sale, bar, api, db, kafka):
    name, abroad = unique("tout"), new_sale(queue=NO_QUEUE, currency="USD")
    over = new_sale(queue=NO_QUEUE)
    paid = sale.signed(buy(sale, quantity=3, email=f"{name}@gmail.com"))
    assert sale.scan(paid["tickets"][0]["code"]) == "admitted"
    tagged = buy(abroad, email=f"T.{name[1:]}+2@GoogleMail.com")
    spared, past = buy(sale, email=f"{name}@gmail.com"), buy(over, email=f"{name}@gmail.com")
    over.patch(startsAt="2020-01-01T20:00:00Z").expect(200)
    held, lapsed = (sale.ask(quantity=2, email=f"{name}+{n}@gmail.com").expect(201) for n in "ab")
    sale.lapse(lapsed)
    neighbour = sale.buyer()
    innocent = buy(sale, neighbour, email=f"{name}@example.com")
    asked = {"email": f"{name}@gmail.com", "keepOrders": [spared["orderId"]]}

    preview = bar(**asked, dryRun=True).expect(200)
    assert [sale.read(it)["status"] for it in (paid, held)] == ["PAID", "PENDING"]
    assert db.execute("SELECT FROM bars WHERE email = %s", [asked["email"]]).rowcount == 0
    done = bar(**asked).expect(200)

    assert done == preview | {"dryRun": False}
    ended = [it["orderId"] for it in (paid, tagged, held, lapsed)]
    assert [it["orderId"] for it in done["orders"]] == ended
    assert (done["tickets"], done["heldPlaces"], done["barsAdded"]) == (3, 4, 1)
    assert done["refunds"] == [
        {"currency": "EUR", "amount": 2 * PRICE},
        {"currency": "USD", "amount": PRICE},
    ]
    assert sale.scan(paid["tickets"][1]["code"]) == "void"
    assert [sale.read(it)["status"] for it in (spared, past, innocent)] == ["PAID"] * 3
    for order in held, lapsed:
        assert sale.pay(order).expect(200) == {"outcome": "refundDue", "reason": "order_cancelled"}
    assert sale.places() == {"sold": 3, "available": 27}
    assert sale.audit()["problems"] == []
    again = bar(**asked).expect(200)
    assert (again["orders"], again["refunds"], again["barsAdded"]) == ([], [], 0)

    new_sale(queue=NO_QUEUE).ask(quantity=1, email=f"{name}+z@gmail.com").expect(403, "barred")
    sale.ask(sale.buyer(email=asked["email"]), quantity=1).expect(403, "barred")
    change = {"json": {"email": asked["email"]}, "token": neighbour.jwt}
    api.patch(f"/orders/{innocent['orderId']}", **change).expect(403, "barred")
    [heard] = wait_until(lambda: kafka.valid_messages("sale-changed", orderId=paid["orderId"]))[:1]
    assert heard.data["change"] == "barred"
    assert heard.data["ticketIds"] == [it["ticketId"] for it in paid["tickets"][1:]]


def test_a_bar_binds_only_whom_and_where_it_says_until_it_is_lifted(
    sale, new_tour, new_staff, bar, admin
):
    tour = new_tour(nights=2, seats=4, queue=NO_QUEUE)
    first, second = tour.nights
    tout, victim = sale.buyer(), f"{unique('ada')}@example.com"
    orders = [buy(each, tout, email=victim) for each in (first, second, sale)]
    member = new_staff("manager", [tour.id])

    bar(customerId=tout.id, by=member).expect(403, "not_your_event")
    done = bar(tour, customerId=tout.id, payOut=False, by=member).expect(200)

    assert (done["tickets"], done["refunds"]) == (2, [])
    assert [sale.read(it)["status"] for it in orders] == ["REFUNDED", "REFUNDED", "PAID"]
    second.ask(tout, quantity=1).expect(403, "barred")
    second.ask(quantity=1, email=victim).expect(201)
    sale.ask(tout, quantity=1).expect(201)

    bar(sale, customerId=tout.id, email=victim).expect(200)
    Office(admin, sale).issue("comp", quantity=1, email=victim).expect(201)
    page = admin.get("/admin/bars", query={"q": tout.id, "limit": 1}).expect(200)
    [on_event], [on_tour] = page["bars"], bars(admin, tout.id, after=page["next"])
    assert bars(member, tout.id) == [on_tour]
    assert (on_event["from"], on_tour["from"]) == (sale.id, tour.id)
    assert (on_tour["reason"], on_tour["staff"]) == ("Resold", member.name)
    member.delete(f"/admin/bars/{on_tour['id']}").expect(204)
    second.ask(tout, quantity=1).expect(201)
    sale.ask(tout, quantity=1).expect(403, "barred")


def test_given_tickets_die_unless_kept_and_a_barred_address_accepts_none(sale, bar, stack, api):
    tout = sale.buyer()
    order = sale.signed(buy(sale, tout, quantity=3))
    buyer, accomplice = (Friend(stack, api, order, each) for each in order["tickets"][:2])
    buyer.accept().expect(200)

    bar(sale, email=accomplice.email.replace("@", "+1@")).expect(200)
    accomplice.accept().expect(403, "barred")
    kept = bar(sale, customerId=tout.id, keepGiven=True).expect(200)
    assert (kept["tickets"], kept["givenTickets"]) == (2, 0)
    [ticket] = buyer.tickets()
    assert ticket["status"] == "valid"
    done = bar(sale, customerId=tout.id).expect(200)

    assert (done["givenTickets"], done["refunds"][0]["amount"]) == (1, PRICE)
    assert sale.scan(ticket["code"]) == "void"


def test_a_moved_visit_is_refunded_through_all_its_payments(new_sale, bar, api):
    museum, email = new_sale(seats=0, queue=NO_QUEUE), f"{unique('tout')}@example.com"
    for time, price in {"10:00": 1000, "11:00": 1500, "12:00": 2200}.items():
        museum.add_slots(times=[time], prices={"adult": price}).expect(201)
    order = museum.ask(slot=SLOT, tiers={"adult": 1}, email=email).expect(201)
    museum.pay(order).expect(200)

    def move(time):
        path, key = f"/orders/{order['orderId']}/exchange", {"X-Order-Key": order["orderKey"]}
        return api.post(path, json={"slot": f"{DAY}T{time}"}, headers=key).expect(201)

    assert museum.pay(move("11:00")).expect(200) == {"outcome": "applied"}
    unpaid = move("12:00")
    done = bar(email=email).expect(200)

    assert (done["orderCount"], done["refunds"]) == (1, [{"currency": "EUR", "amount": 1500}])
    assert museum.pay(unpaid).expect(200)["outcome"] == "refundDue"
    assert (museum.places(), museum.audit()["problems"]) == ({"available": 30}, [])


def test_a_hold_in_flight_is_waited_for_and_ended(sale, bar, db):
    email = f"{unique('tout')}@example.com"

    with ThreadPoolExecutor(2) as threads, sale.seats_locked():
        hold = threads.submit(sale.hold, sale.buyer(), "A-1", email=email)
        sale.wait_for_a_request_at_a_lock()
        barring = threads.submit(bar, email=email)
        waiting = f"{WAITING_REQUESTS} AND query LIKE '%FROM bar(%'"
        wait_until(lambda: barring.done() or db.execute(waiting).rowcount, interval=0.005)

    assert barring.result().expect(200)["heldPlaces"] == 1
    assert sale.pay(hold.result().expect(201)).expect(200)["outcome"] == "refundDue"


def test_no_racing_hold_or_payment_leaves_a_ticket(sale, bar, replicas):
    tout = sale.buyer()
    held = [sale.ask(tout, quantity=1).expect(201) for _ in range(6)]

    def hold_and_pay(via):
        reply = sale.ask(tout, quantity=1, via=via)
        return reply if reply.code == "barred" else sale.pay(reply.expect(201), via=via)

    calls = [partial(sale.pay, it, via=replicas[n % 2]) for n, it in enumerate(held)]
    calls += [partial(hold_and_pay, via) for via in replicas * 3]
    replies = race(operator.call, [*calls, partial(bar, sale, customerId=tout.id)])

    applied = sum(it.json.get("outcome") == "applied" for it in replies)
    assert replies[-1].expect(200)["tickets"] == applied
    assert sale.places() == {"available": 30}
    assert sale.audit()["problems"] == []


def test_an_erasure_lifts_a_bar_only_if_told_to_and_leaves_no_trace(sale, bar, admin, db):
    tout, email = sale.buyer(), f"{unique('tout')}@example.com"
    bar(customerId=tout.id, email=email.replace("@", "+1@")).expect(200)
    whom = {"customerId": tout.id, "email": email}

    admin.post("/admin/erasures", json=whom).expect(409, "barred")
    admin.post("/admin/erasures", json=whom | {"waiveLimit": True}).expect(200)

    for table in "bars", "actions":
        pattern = f"{tout.id}|{email.partition('@')[0]}"
        assert not db.execute(f"SELECT FROM {table} t WHERE t::text ~ %s", [pattern]).rowcount
    sale.ask(tout, quantity=1, email=email).expect(201)


def test_bad_input_changes_nothing(sale, bar, admin, new_site):
    tout = sale.buyer()
    order, other = buy(sale, tout), buy(sale)
    who = {"customerId": tout.id}

    for body in (
        {},
        {"customerId": ""},
        {"email": "@example.com"},
        who | {"dryRun": None},
        who | {"from": None},
        who | {"keepOrders": ["7K3M-9QX2"]},
        who | {"keepOrders": [other["orderId"]]},
        who | {"event": sale.id},
    ):
        bar(**body).expect(422, "invalid_request")
    for scope in "nothing", new_site().id:
        bar(**who, **{"from": scope}).expect(404)
    admin.delete("/admin/bars/99999999999999999999").expect(404)

    assert (sale.read(order)["status"], bars(admin, tout.id)) == ("PAID", [])


def test_onsalectl_shows_the_sum_and_waits_for_a_yes(sale, stack, admin):
    def ctl(*words):
        result = stack.onsalectl("bars", *words)
        assert result.returncode == 0, result.stderr
        return result.stdout

    email = f"{unique('tout')}@example.com"
    order = buy(sale, quantity=2, email=email)

    preview = ctl("add", "--email", email)
    assert order["reference"] in preview
    assert "Refunded: 99.00 EUR." in preview
    assert sale.read(order)["status"] == "PAID"
    assert "They are barred." in ctl("add", "--email", email, "--yes", "--reason", "Resold")
    assert sale.read(order)["status"] == "REFUNDED"
    row = ctl("list", "--search", email).splitlines()[1]
    assert "Resold" in row
    ctl("lift", row.split()[0])
    assert bars(admin, email) == []
