"""Walks the OpenAPI document, to show that no member does or sees more than they may.

A new staff route is covered without a change here, unless its path names a new kind of thing.
"""

import re

import pytest

from harness import unique
from harness.contract import project_contract
from harness.office import Office
from harness.parked import park
from harness.reversals import Purchase
from harness.sale import NO_QUEUE
from harness.transfers import offer
from stack.files import CHECKOUT

LADDER = ["viewer", "support", "boxOffice", "manager", "owner"]
ROLES = ["door", *LADDER]
ALLOWED = {least: LADDER[n:] for n, least in enumerate(LADDER)}
ALLOWED |= {"door": ["door", *ALLOWED["boxOffice"]], "any": ROLES}
LINE_IN_PATH = re.compile(r"/(events|tours|sites|rehearsals)/\{")


def is_for_staff(path, operation):
    schemes = {name for choice in operation.get("security", []) for name in choice}
    return path.startswith(("/admin", "/staff")) or schemes & {"admin", "scanner"}


OPERATIONS = [
    (method, path, operation.get("x-role"))
    for method, path, operation in project_contract().operations()
    if is_for_staff(path, operation)
]


def fill_in(path, first):
    """Puts `first` in place of the first parameter, and an id of nothing in place of the others."""
    return re.sub(r"\{.*?\}", "nothing", re.sub(r"\{.*?\}", first, path, count=1))


def test_every_staff_route_declares_its_role():
    table = (CHECKOUT / "services/booking-service/main.c").read_text()
    guarded = re.findall(r'\{"([A-Z]+)", "([^"]+)",[^}]*?_guard', table)
    declared = {(method, path) for method, path, least in OPERATIONS if least in ALLOWED}

    assert ("POST", "/admin/staff") in guarded
    assert [each for each in OPERATIONS if each[:2] not in declared] == []
    assert [each for each in guarded if each not in declared] == []


def test_the_declared_roles_keep_to_what_the_manual_says():
    def changes_of(*roles):
        return {path for method, path, least in OPERATIONS if least in roles and method != "GET"}

    assert changes_of("any", "viewer") == set()
    assert changes_of("support") == {
        "/admin/orders/{id}/resend",
        "/admin/orders/{id}/names",
        "/admin/orders/{id}/transfers/{transferId}/resend",
    }
    for _, path, least in OPERATIONS:
        assert (least == "owner") == path.startswith(("/admin/staff", "/admin/erasures")), path
        assert least not in ("door", "any") or not path.startswith("/admin"), path


@pytest.mark.parametrize("role", ROLES)
def test_a_role_passes_exactly_where_the_document_says(api, new_staff, role):
    member = new_staff(role)

    for method, template, least in OPERATIONS:
        path = fill_in(template, unique("nothing"))
        reply = member.request(method, path)
        if role in ALLOWED[least]:
            assert reply.status not in (401, 403) and reply.status < 500, (method, path, reply)
        else:
            assert reply.code == "role_too_low", (method, path, reply)
        api.request(method, path).expect(401)


def test_a_list_of_events_shuts_every_path_that_names_another(
    new_sale, new_site, new_staff, new_tour
):
    mine, other = new_sale(seats=1), new_sale(seats=1)
    tour = new_tour(nights=[other])
    others = {"events": other, "tours": tour, "sites": new_site(), "rehearsals": other.rehearsal()}
    member = new_staff("manager", [mine.id])

    for method, template, _ in OPERATIONS:
        if kind := LINE_IN_PATH.search(template):
            reply = member.request(method, fill_in(template, others[kind[1]].id))
            assert reply.code == "not_your_event", (method, template, reply)
            if method == "GET":
                assert member.get(fill_in(template, mine.id)).status != 403, template


def test_a_list_of_events_hides_the_orders_and_money_of_others(
    admin, db, kafka, new_sale, new_site, new_staff, new_tour
):
    other = new_sale(seats=40, queue=NO_QUEUE)
    lines = [other, new_tour(nights=1, seats=1), new_site()]
    seats = (f"A-{n}" for n in range(1, 41))
    limited, unlimited = new_staff("manager", [new_sale(seats=1).id]), new_staff("manager")
    email = f"{unique('fan')}@example.com"

    def purchase():
        order = other.hold(other.buyer(), next(seats), email=email).expect(201)
        bought = Purchase(admin, other, order)
        bought.notice()
        return bought

    def refund():
        bought = purchase()
        bought.refund()
        return bought.staff_view()["refunds"][0]["id"]

    def reversal():
        bought = purchase()
        bought.notice("reversed", amount=100)
        return bought.staff_view()["reversals"][0]["id"]

    def invoice():
        issued = Office(admin, other).issue("invoice", seats=[next(seats)], name="School")
        return issued.expect(201)["orderId"]

    def bar():
        body = {"email": f"tout.{email}", "from": other.id}
        assert limited.post("/admin/bars", json=body).status == 404
        admin.post("/admin/bars", json=body).expect(200)
        return admin.get("/admin/bars", query={"q": body["email"]}).expect(200)["bars"][0]["id"]

    def transfer_path(template):
        order = other.read(purchase().order)
        transfer = offer(admin, order, *order["tickets"]).expect(201)
        return template.format(id=order["orderId"], transferId=transfer["transferId"])

    makers = {
        "orders": lambda: purchase().order["orderId"],
        "refunds": refund,
        "reversals": reversal,
        "invoices": invoice,
        "bars": bar,
        "parked": lambda: park(admin, kafka)[0]["id"],
    }
    bodies = {("PATCH", "/admin/invoices/{id}"): {"dueAt": "2037-01-01T00:00:00Z"}}
    bodies["POST", "/admin/orders/{id}/move"] = {"slot": "2037-06-01T10:00"}
    bodies["PUT", "/admin/orders/{id}/names"] = {"names": ["Ada"]}
    made = [make() for name, make in makers.items() if name != "bars"]  # whose ids are short
    foreign = [*(line.id for line in lines), *made[:-1], email]

    for method, template, least in OPERATIONS:
        if least in ("owner", "any") or LINE_IN_PATH.search(template):
            continue
        if "{" in template:
            path = fill_in(template, makers[template.split("/")[2]]())
            path = transfer_path(template) if "{transferId}" in template else path
            body = bodies.get((method, template))
            assert limited.request(method, path, json=body).status == 404, (method, template)
            assert unlimited.request(method, path, json=body).status != 404, (method, template)
            continue
        if (method, template) == ("POST", "/admin/bars"):
            limited.post(template, json={"email": email}).expect(403, "not_your_event")
            continue
        assert method == "GET", f"{method} {template} needs a check of its own here"
        for query in [{}, {"event": other.id}, {"email": email}, {"q": email}, {"order": made[0]}]:
            text = limited.get(template, query=query).text
            assert [each for each in foreign if each in text] == [], (template, query)

    assert limited.get("/admin/parked").expect(200)["parked"] == []
    assert db.execute("SELECT FROM actions WHERE staff_id = %s", [limited.id]).rowcount == 0


def test_a_tour_brings_its_nights_and_takes_in_no_event_of_others(new_sale, new_staff, new_tour):
    tour, mine, other = new_tour(nights=1, seats=1), new_sale(seats=1), new_sale(seats=1)
    night = tour.nights[0]
    member = new_staff("manager", [tour.id, mine.id])

    def listed(kind):
        return {each["id"] for each in member.get(f"/admin/{kind}").expect(200)[kind]}

    assert (listed("events"), listed("tours")) == ({night.id, mine.id}, {tour.id})
    member.get(night.admin_path).expect(200)
    refused = member.patch(tour.admin_path, json={"events": [night.id, other.id]})
    assert refused.expect(422)["events"] == [other.id]
    member.patch(tour.admin_path, json={"events": [night.id, mine.id]}).expect(200)
    new_staff("manager", [night.id]).get(tour.admin_path).expect(403, "not_your_event")


def test_a_rehearsal_cannot_copy_an_event_of_others(new_sale, new_staff):
    rehearsal, other = new_sale(seats=1).rehearsal(), new_sale(seats=1)
    member = new_staff("manager", [rehearsal.id])

    member.put(f"/admin/rehearsals/{rehearsal.id}", json={"copyOf": other.id}).expect(404)


def test_no_role_reads_a_secret_that_it_does_not_need(
    admin, new_sale, new_site, new_staff, new_tour
):
    lanes = [{"name": "club", "codes": ["CLUB-7K2Q"]}]
    sale, site = new_sale(seats=2, queue=NO_QUEUE), new_site(queue={"lanes": lanes})
    tour = new_tour(nights=1, seats=1, queue={"lanes": lanes})
    sale.add_codes("PRESS-9XM4", percentOff=50).expect(201)
    tour.add_codes("MEMBER-3TW8", lane="club").expect(201)
    buyer, email = sale.buyer(), f"{unique('fan')}@example.com"
    order = sale.hold(buyer, "A-1", email=email).expect(201)
    sale.pay(order).expect(200)
    code = sale.signed(order)["tickets"][0]["code"]
    assert sale.scan(code) == "admitted"
    lane_hash = admin.get(tour.admin_path).json["queue"]["lanes"][0]["codeHashes"][0]
    least_role = {
        email: "support",
        buyer.id: "support",
        order["orderKey"]: "boxOffice",
        code: "boxOffice",
        site.pass_key: "manager",
        lane_hash: "manager",
        "PRESS-9XM4": "manager",
        "MEMBER-3TW8": "manager",
    }
    ids = {"events": sale.id, "tours": tour.id, "sites": site.id, "orders": order["orderId"]}
    searches = [{"email": email}, {"q": order["reference"]}, {"reference": order["reference"]}]
    queries = [{"event": each.id} for each in (sale, site, tour)] + searches

    def all_that_it_reads(member):
        for method, template, _ in OPERATIONS:
            if method != "GET":
                continue
            named = re.search(r"/(\w+)/\{", template)
            path = fill_in(template, ids[named[1]]) if named else template
            for query in searches if named else queries:
                reply = member.get(path, query=query)
                yield template, reply.body.decode(errors="replace") if reply.status == 200 else ""

    for role in ROLES[:-1]:
        replies = list(all_that_it_reads(new_staff(role, [sale.id, tour.id, site.id])))
        for secret, least in least_role.items():
            where = {template for template, text in replies if secret in text}
            assert bool(where) == (role in ALLOWED[least]), (role, secret, where)
