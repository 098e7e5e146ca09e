"""A draft can be prepared and rehearsed, and nobody else can tell that it exists."""

import json

from harness import wait_until
from harness.contract import project_contract
from harness.line import HOUR, in_redis, in_seconds
from harness.pictures import png
from harness.sale import DAY, NO_QUEUE


def public_statuses(stack, sale, picture, but=()):
    """Asks every public GET route under an event, so that a new one cannot forget drafts."""
    paths = {
        path.replace("{id}", sale.id)
        for method, path, operation in project_contract().operations()
        if method == "GET" and path.startswith("/events/{id}")
        if "{queueId}" not in path and "x-role" not in operation
        if not any(part in path for part in but)
    }
    assert len(paths) >= 11
    queries = {"map": "version=1", "picture": picture.partition("?")[2]}
    statuses, jwt = set(), sale.buyer().jwt
    for path in paths:
        last = path.rpartition("/")[2]
        service = "queue-service" if last in ("board", "draw") else "booking-service"
        client = stack[service].client.with_token(jwt)
        statuses.add(client.get(f"{path}?{queries.get(last, '')}").status)
    return statuses


def is_listed(stack, sale):
    page = stack["booking-service"].client.get("/events?limit=10000").expect(200)
    return sale.id in [event["id"] for event in page["events"]]


def test_a_draft_is_prepared_unseen_then_published_and_taken_back(stack, new_sale, admin, redis):
    sale = new_sale(published=False, saleOpensAt=in_seconds(HOUR), queue={"order": "lottery"})
    picture = admin.put(f"{sale.admin_path}/picture", body=png()).expect(200)["picture"]
    assert sale.add_slots().status in (200, 201)
    admin.post(f"{sale.admin_path}/codes", json={"codes": ["EARLY"], "percentOff": 10}).expect(201)

    def assert_unseen():
        wait_until(lambda: public_statuses(stack, sale, picture) == {404})
        sale.join(sale.buyer()).expect(404)
        sale.hold(sale.buyer(), "A-1").expect(404)
        assert not is_listed(stack, sale)
        wait_until(lambda: in_redis(redis, sale) == [])

    assert public_statuses(stack, sale, picture) == {404}
    assert_unseen()
    listed = admin.get("/admin/events?limit=10000").expect(200)["events"]
    assert [event["state"] for event in listed if event["id"] == sale.id] == ["draft"]
    assert admin.get(f"{sale.admin_path}/availability").expect(200)["available"] == 20
    assert admin.get(f"{sale.admin_path}/calendar?from={DAY}&to={DAY}").expect(200)["days"]
    rehearsal = sale.rehearsal()
    rehearsal.buy(rehearsal.admit(), "A-1")

    sale.patch(published=True).expect(200)
    assert public_statuses(stack, sale, picture, but=("/ballot", "/waitlist")) == {200}
    assert is_listed(stack, sale)

    sale.patch(published=False).expect(200)
    assert_unseen()

    sale.patch(published=True).expect(200)
    sale.patch(published=False).expect(200)  # a fresh line does not count as joined
    sale.patch(published=True).expect(200)
    assert not sale.join(sale.buyer()).expect(200).get("rebuilding")
    assert "queue.paused" in sale.patch(published=False).expect(409)["detail"]


def test_the_database_refuses_a_hold_on_a_draft_and_a_draft_after_a_hold(new_sale, db):
    sale = new_sale(published=False, queue=NO_QUEUE)
    asked = {"eventId": sale.id, "customerId": "fan", "isGuest": False, "mayCreate": True}
    hold = db.execute("SELECT outcome FROM hold(%s)", [json.dumps(asked | {"seats": ["A-1"]})])
    assert hold.fetchall() == [("no_event",)]

    sale.patch(published=True).expect(200)
    sale.hold(sale.buyer(), "A-1").expect(201)

    assert sale.patch(published=False).code == "setting_fixed"


def test_a_lottery_gets_its_seed_when_it_is_published(new_sale, db):
    sale = new_sale(
        seats=0, published=False, saleOpensAt=in_seconds(-HOUR), queue={"order": "lottery"}
    )

    def seed():
        return db.execute("SELECT draw_seed FROM events WHERE id = %s", [sale.id]).fetchone()

    assert "must be in the future" in sale.patch(published=True).expect(422)["detail"]
    sale.patch(published=True, saleOpensAt=in_seconds(HOUR)).expect(200)
    first = seed()
    sale.patch(name="Renamed").expect(200)
    assert seed() == first

    sale.patch(published=False).expect(200)
    sale.patch(published=True).expect(200)
    assert seed() != first
