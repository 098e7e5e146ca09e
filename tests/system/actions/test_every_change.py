"""Every route by which staff change something records it, in the same transaction.

The walk must visit each such route of the API's document, so a new one fails until it is added.
"""

import json
import re

import pytest

from harness import unique, wait_until
from harness.ballots import ROUNDS, Ballot, window
from harness.contract import project_contract
from harness.parked import park, parked_with
from harness.pictures import png
from harness.reversals import Purchase
from harness.sale import DAY, NO_QUEUE, SLOT, TIERS, seat_file
from harness.transfers import offer
from stack.files import CHECKOUT

NOT_LOGGED = {
    "POST /admin/events/{id}/quote",  # changes nothing
    "POST /events/{id}/checkins",  # the table `scans` has each of these
    "POST /events/{id}/checkins/offline",
}
UNSHOWN = {"id", "picture", "memberId", "createdAt", "bySection"}
CSV = {"Content-Type": "text/csv"}
NO_SUCH_ORDER = "00000000-0000-4000-8000-000000000000"


class Walk:
    def __init__(self, member):
        self.member = member
        self.routes = set()
        self.entries = []

    def __call__(self, action, route, *ids, repeats=True, headers=None, **body):
        """Makes one change while its entry cannot be written, then for good, and then again.

        Had the first attempt changed anything, the second would find nothing to do, or to record.
        """
        method, template = route.split()
        path = re.sub(r"\{.*?\}", "{}", template).format(*ids)
        known = self._log()

        def send(reason):
            sent = {"X-Reason": reason} | (headers or {})
            return self.member.request(method, path, headers=sent, **body)

        assert send("unwritable").status == 500, route
        reply = send("walking")
        assert reply.status < 300, (route, reply)
        log = self._log()
        added = log[: len(log) - len(known)]
        assert [(it["action"], it["reason"]) for it in added[:1]] == [(action, "walking")], route
        if repeats:
            assert send("again").status < 500
            assert len(self._log()) == len(log), route
        self.routes.add(route)
        self.entries += added
        return reply.expect(reply.status)

    def _log(self):
        reply = self.member.get("/admin/actions", query={"staff": self.member.id})
        return reply.expect(200)["actions"]


@pytest.fixture
def walk(stack, db, new_staff):
    stack.expect_error("unwritable_entry")
    rule = "CHECK (reason <> 'unwritable') NOT VALID"
    db.execute(f"ALTER TABLE actions ADD CONSTRAINT unwritable_entry {rule}")
    yield Walk(new_staff("owner"))
    db.execute("ALTER TABLE actions DROP CONSTRAINT unwritable_entry")


def walk_the_lines(walk, new_sale):
    lanes = {"saleOpensAt": "2037-01-01T00:00:00Z", "queue": {"lanes": [{"name": "Fans"}]}}
    tier = {"id": "child", "price": 5, "hidden": True, "needs": "adult", "maxEach": 2}
    for kind, settings in {
        "event": {"currency": "EUR", "tiers": [{"id": "adult"}, tier]},
        "tour": {"events": [new_sale().id]},
        "site": {"origins": ["https://shop.example"]},
    }.items():
        route, line = f"/admin/{kind}s/{{id}}", unique(kind)
        settings |= {"name": "Summer"} | lanes
        walk(f"{kind}.create", f"PUT {route}", line, json=settings)
        walk(f"{kind}.update", f"PUT {route}", line, json=settings | {"name": "Autumn"})
        walk(f"{kind}.update", f"PATCH {route}", line, json={"queue": {"paused": True}})
        codes = {"codes": [unique("code")]}
        walk("codes.add", f"POST {route}/codes", line, json=codes | {"lane": "Fans"})
        walk("codes.end", f"POST {route}/codes/end", line, json=codes)
        walk(f"{kind}.delete", f"DELETE {route}", line)

    date = {"startsAt": "2037-06-01T20:00:00Z", "refundsUntil": "2037-05-01T00:00:00Z"}
    route = "POST /admin/events/{id}/postpone"
    walk("event.postpone", route, new_sale().id, json=date | {"message": "Sorry"})

    sale, route, copy = new_sale(), "/admin/rehearsals/{id}", unique("rehearsal")
    picture = {"body": png(), "headers": {"Content-Type": "image/png"}}
    walk("picture.set", "PUT /admin/events/{id}/picture", sale.id, **picture)
    walk("picture.delete", "DELETE /admin/events/{id}/picture", sale.id)
    for action in "rehearsal.create", "rehearsal.renew":
        walk(action, f"PUT {route}", copy, json={"copyOf": sale.id}, repeats=False)
    walk("rehearsal.delete", f"DELETE {route}", copy)


def walk_the_stock(walk, new_sale):
    def change(action, route, *ids, **body):
        method, below = route.split()
        walk(action, f"{method} /admin/events/{{id}}/{below}", sale.id, *ids, json=body)

    sale = new_sale(seats=0)
    walk("seats.import", "PUT /admin/events/{id}/seats", sale.id, body=seat_file(3), headers=CSV)
    news = {"json": {"subject": "Bags", "message": "No bags"}, "headers": {"Idempotency-Key": "k"}}
    walk("event.announce", "POST /admin/events/{id}/announcements", sale.id, **news)
    change("seats.block", "POST blocks", seats=["A-1"], blocked=True)
    change("seats.unblock", "POST blocks", seats=["A-1"], blocked=False)
    change("seats.reprice", "PATCH sections", section="A", price=100)
    change("area.add", "POST areas", section="Floor", quantity=5, price=100)
    change("places.block", "POST blocks", area="Floor", blocked=2)
    change("area.update", "PATCH areas", area="Floor", quantity=6)
    change("area.remove", "PATCH areas", area="Floor", quantity=0)

    sale, days = new_sale(seats=0), {"from": DAY, "to": DAY}
    plan = {"times": ["10:00", "11:00"], "minutes": 30, "capacity": 10, "prices": TIERS}
    change("slots.add", "POST slots", **days, **plan)
    change("slots.change", "PATCH slots", **days, capacity=11)
    change("slots.change", "PATCH slots/{slot}", SLOT, cutoffMinutes=5)
    change("slots.change", "PATCH days/{date}", DAY, closed=True)
    change("slots.delete", "POST delete-slots", **days)
    zoo = new_sale(seats=0, queue={"enabled": False})
    zoo.add_slots(times=["10:00", "11:00"]).expect(201)
    zoo.pay(visit := zoo.ask(slot=SLOT, tiers={"adult": 1}).expect(201)).expect(200)
    later = {"slot": f"{DAY}T11:00"}
    walk("order.move", "POST /admin/orders/{id}/move", visit["orderId"], json=later)
    sale.add_slots().expect(201)
    change("slots.cancel", "POST cancel", day=DAY, message="A storm")
    change("event.cancel", "POST cancel", message="A flood")


def walk_the_orders(walk, sale, admin):
    def issue(payment):
        body, key = (
            {"payment": payment, "name": "Ada", "quantity": 1},
            {"Idempotency-Key": unique()},
        )
        reply = walk(
            "order.issue", "POST /admin/events/{id}/orders", sale.id, json=body, headers=key
        )
        return reply["orderId"]

    paid, cancelled = issue("invoice"), issue("invoice")
    walk("invoice.move", "PATCH /admin/invoices/{id}", paid, json={"dueAt": "2037-01-01T00:00:00Z"})
    walk("invoice.pay", "POST /admin/invoices/{id}/pay", paid, json={"reference": "Transfer 7"})
    walk("invoice.cancel", "DELETE /admin/invoices/{id}", cancelled)
    guests = {"body": "name,quantity\nBo,1\n", "headers": CSV}
    walk("order.issueToGuest", "POST /admin/events/{id}/guest-list", sale.id, **guests)
    walk("customer.erase", "POST /admin/erasures", json={"orderId": paid})
    walk("order.void", "POST /admin/orders/{id}/refund", paid, json={"payOut": False})

    purchase = Purchase(admin, sale, sale.hold(sale.buyer(), "A-8", "A-9").expect(201))
    purchase.notice()
    order, resend = purchase.order["orderId"], "POST /admin/orders/{id}/resend"
    sale.signed(purchase.order)
    walk("order.changeEmail", resend, order, json={"email": "ada@example.com"}, repeats=False)
    wait_until(lambda: [mail["status"] for mail in purchase.staff_view()["mails"]] == ["sent"])
    walk("order.resend", resend, order, repeats=False)
    mended, route = purchase.staff_view(), "POST /admin/orders/{id}/transfers/{transferId}"
    transfer = offer(admin, mended, mended["tickets"][0]).expect(201)["transferId"]
    wait_until(lambda: all(mail["status"] == "sent" for mail in purchase.staff_view()["mails"]))
    walk("transfer.resend", f"{route}/resend", order, transfer, repeats=False)
    walk("transfer.withdraw", f"{route}/withdraw", order, transfer)
    walk("order.rename", "PUT /admin/orders/{id}/names", order, json={"names": ["Ada"]})
    purchase.notice("reversed", amount=100, reversalId="dispute")
    walk("reversal.dismiss", "POST /admin/reversals/{id}/dismiss", purchase.flagged()[0]["id"])
    walk("order.refund", "POST /admin/orders/{id}/refund", order)
    [due] = purchase.due()
    walk("refund.settle", "POST /admin/refunds/{id}/settle", due["id"], json={"reference": "re_1"})


def walk_the_bars(walk, sale, admin):
    tout = sale.buyer()
    sale.ask(tout, quantity=1).expect(201)
    walk("customer.bar", "POST /admin/bars", json={"customerId": tout.id})
    [bar] = admin.get("/admin/bars", query={"q": tout.id}).expect(200)["bars"]
    walk("customer.unbar", "DELETE /admin/bars/{id}", bar["id"])


def walk_the_ballots(walk, stack, new_sale, new_tour):
    lines = {"events": new_sale(seats=1), "tours": new_tour(nights=1, seats=1)}
    for kind, line in lines.items():
        walk("ballot.set", f"PUT /admin/{kind}/{{id}}/ballot", line.id, json=window())
        walk("ballot.remove", f"DELETE /admin/{kind}/{{id}}/ballot", line.id)
    ballots = {kind: Ballot(stack, line) for kind, line in lines.items()}
    for kind, ballot in ballots.items():
        ballot.close()
        ballot.reach_round()
        route, value = f"PUT /admin/{kind}/{{id}}/ballot/value", ROUNDS[1000]["randomness"]
        walk("ballot.value", route, ballot.line.id, json={"value": value})


def walk_the_requests(walk, new_sale, new_tour, db):
    for kind, line in ("events", new_sale(seats=1)), ("tours", new_tour(nights=1, seats=1)):
        [request] = db.execute(
            "INSERT INTO requests "
            "(line_key, customer_id, is_guest, email, quantity, choices, state) "
            "SELECT key, id, false, id || '@example.com', 1, '{}', 'unconfirmed' "
            "FROM lines WHERE id = %s RETURNING key",
            [line.id],
        ).fetchone()
        route = f"DELETE /admin/{kind}/{{id}}/waitlist/requests/{{requestId}}"
        walk("request.remove", route, line.id, request)


def walk_the_door(walk, sale):
    order = sale.signed(sale.buy(sale.buyer(), "A-10"))
    route, ids = "POST /events/{id}/tickets/{ticketId}", (sale.id, order["tickets"][0]["ticketId"])
    walk("ticket.admit", f"{route}/admit", *ids, json={"scanId": unique(), "gate": "North"})
    walk("ticket.undoScan", f"{route}/undo", *ids, json={})
    assert sale.scan(order["tickets"][0]["code"]) == "admitted"
    walk("ticket.override", f"{route}/override", *ids, json={"scanId": unique()})
    sale.refund(order).expect(200)
    walk("order.resell", "POST /admin/orders/{id}/refund", order["orderId"], json={"resell": True})


def walk_the_staff(walk):
    wanted = {"name": "Ada", "role": "door"}
    member = walk("staff.add", "POST /admin/staff", json=wanted, repeats=False)["id"]
    walk("staff.change", "PATCH /admin/staff/{id}", member, json={"role": "viewer"})
    walk("staff.rekey", "POST /admin/staff/{id}/key", member, repeats=False)
    walk("staff.remove", "DELETE /admin/staff/{id}", member)


def unlabelled(values, catalogue, path=""):
    """Yields the paths of the values for which the console has no label."""
    for item in values if isinstance(values, list) else ():
        yield from unlabelled(item, catalogue, f"{path}[]")
    for name, value in values.items() if isinstance(values, dict) and path != "prices" else ():
        below = f"{path}.{name}".lstrip(".")
        if name not in UNSHOWN:
            if (
                below not in catalogue["settings"]["labels"]
                and name not in catalogue["history"]["fields"]
            ):
                yield below
            yield from unlabelled(value, catalogue, below)


def test_every_change_is_recorded_once_with_the_change_and_has_words(
    walk, stack, new_tour, new_sale, db, admin, kafka
):
    sale = new_sale(queue=NO_QUEUE)
    walk_the_lines(walk, new_sale)
    walk_the_stock(walk, new_sale)
    walk_the_orders(walk, sale, admin)
    walk_the_door(walk, sale)
    walk_the_bars(walk, sale, admin)
    walk_the_requests(walk, new_sale, new_tour, db)
    walk_the_ballots(walk, stack, new_sale, new_tour)
    walk_the_staff(walk)
    item, mark = park(admin, kafka, orderId=NO_SUCH_ORDER)
    walk("parked.replay", "POST /admin/parked/{id}/replay", item["id"])
    [item] = wait_until(lambda: parked_with(admin, mark))
    walk("parked.discard", "DELETE /admin/parked/{id}", item["id"])

    assert walk.routes | NOT_LOGGED == {
        f"{method} {path}"
        for method, path, operation in project_contract().operations()
        if "x-role" in operation and method != "GET"
    }
    catalogue = json.loads((CHECKOUT / "services/storefront/console/locales/en.json").read_text())
    worded = catalogue["history"]["actions"]
    assert {entry["action"] for entry in walk.entries} == {
        f"{thing}.{verb}" for thing in worded for verb in worded[thing]
    }
    values = [entry[part] for entry in walk.entries for part in ("about", "before", "after")]
    assert {path for each in values for path in unlabelled(each, catalogue)} == set()
