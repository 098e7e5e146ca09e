"""A fan's side of the waiting list: joining, confirming, leaving, and the line's hand-over."""

from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from harness import race, unique, wait_until
from harness.line import HOUR, in_seconds, positions
from harness.mail import Inbox, body_of
from harness.office import Office
from harness.sale import NO_QUEUE, SLOT
from harness.waitlist import Applicant

LIST = {"enabled": True}


@pytest.fixture
def sale(new_sale):
    sale = new_sale(seats=2, queue=NO_QUEUE, guests=True, maxPerCustomer=4, waitlist=LIST)
    sale.owner = sale.buyer(email=f"{unique('owner')}@example.com")
    sale.order = sale.buy(sale.owner, "A-1", "A-2")
    return sale


def code(reply, status):
    return reply.expect(status)["code"]


def mails_to(db, pattern, kind):
    query = "SELECT FROM mails WHERE kind = %s AND email LIKE %s"
    return db.execute(query, [kind, pattern]).rowcount


def test_a_request_that_cannot_be_met_is_refused_with_its_cause(api, admin, stack, sale, new_sale):
    fan = Applicant(stack, sale)
    assert fan.join(5).expect(409)["limit"] == 4
    assert code(Applicant(stack, sale, buyer=sale.owner).join(3), 409) == "limit_exceeded"
    assert "no such `section`" in fan.join(section="Moon").expect(422)["detail"]
    assert "no such `slot`" in fan.join(slot=SLOT).expect(422)["detail"]
    assert fan.join(maxPrice=4949).expect(422)["lowestPrice"] == 4950
    for field, value in {"quantity": 0, "email": "a", "queueId": "x", "language": "xx"}.items():
        assert fan.join(**{field: value}).expect(422)["field"] == field
    assert "`email`" in Applicant(stack, sale, buyer=sale.buyer()).join().expect(422)["detail"]
    admin.post("/admin/bars", json={"email": fan.email}).expect(200)
    assert code(fan.join(), 403) == "barred"
    api.get(fan.path, token=fan.buyer.jwt).expect(404)
    api.get(fan.path, token="0" * 40).expect(404)
    api.post(fan.path, json={"quantity": 1}).expect(401)

    other = new_sale(queue=NO_QUEUE)
    assert code(Applicant(stack, other).join(), 409) == "waitlist_off"
    other.patch(waitlist=LIST)
    assert code(Applicant(stack, other).join(), 409) == "waitlist_not_open"
    Applicant(stack, other, guest=True).join().expect(403)


def test_a_place_is_kept_only_for_narrower_wishes_and_leaving_passes_an_offer_on(db, stack, sale):
    first, second = Applicant(stack, sale), Applicant(stack, sale)
    replies = race(lambda _: first.join(3, maxPrice=6000).expect(200), range(6))
    assert {(it["state"], it["position"]) for it in replies} == {("waiting", 1)}
    assert mails_to(db, first.email, "waitlist_joined") == 1
    assert second.join(2).expect(200)["position"] == 2
    twins = [Applicant(stack, sale, email=f"{sale.id}+{n}@example.com") for n in range(4)]
    assert sorted(race(lambda twin: twin.join(4).status, twins)) == [200, 409, 409, 409]

    for wider in (
        {"quantity": 4},
        {"maxPrice": 6001},
        {"accessible": True},
        {"email": "a@b.example"},
    ):
        change = {"quantity": 3, "maxPrice": 6000} | wider
        assert code(first.join(**change), 409) == "would_lose_place"
    assert code(first.join(3), 409) == "would_lose_place"
    assert first.join(2, maxPrice=5000).expect(200)["position"] == 1

    sale.refund(sale.order)
    offer = first.wait_for_offer()
    assert first.join(2, maxPrice=5000).expect(200)["offer"] == offer
    assert code(first.join(1), 409) == "offer_open"
    first.leave().expect(204)
    first.leave().expect(204)
    assert sale.read(offer)["status"] == "CANCELLED"
    sale.pay(second.wait_for_offer()).expect(200)
    assert second.read()["state"] == "bought"
    assert "offer" not in second.read()
    assert first.join(1).expect(200)["position"] == 2


def test_a_guest_confirms_and_comes_back_by_the_link(api, stack, sale):
    guest, later = Applicant(stack, sale, guest=True), Applicant(stack, sale)
    assert guest.join(2, language="ja").expect(200)["state"] == "unconfirmed"
    assert later.join(2).expect(200)["position"] == 1
    [token] = guest.links("confirm")
    api.get(guest.path, token=token).expect(404)

    key = guest.confirm().expect(200)["key"]
    assert guest.confirm().expect(200) == {"kind": "waitlist", "key": key}
    assert guest.links("waitlist") == [key]
    assert "チケット2枚" in body_of(Inbox(stack).to(guest.email)[1])
    assert api.get(guest.path, token=key).expect(200)["position"] == 1
    assert api.post(guest.path, json={"quantity": 1}, token=key).expect(200) == guest.read()

    # On a new device they are someone else, and are sent back to the place that they have.
    again = Applicant(stack, sale, guest=True, email=guest.email)
    again.join().expect(200)
    assert code(again.confirm(again.links("confirm", 2)[1]), 409) == "address_in_use"
    assert guest.links("waitlist", 2) == [key, key]

    api.delete(guest.path, token=key).expect(204)
    assert (guest.read()["state"], later.read()["position"]) == ("left", 1)
    assert code(api.post(guest.path, json={"quantity": 1}, token=key), 409) == "request_ended"


def test_strangers_neither_flood_an_address_nor_keep_it_off_the_list(api, db, stack, sale):
    fan = Applicant(stack, sale, guest=True)
    strangers = [Applicant(stack, sale) for _ in range(6)]
    race(lambda it: it.join(email=fan.email).expect(200), strangers * 2)
    fan.join(2).expect(200)
    assert mails_to(db, fan.email, "confirmation") == 3
    fan.confirm(signed_in=True).expect(200)
    assert {it.read()["state"] for it in strangers} == {"unconfirmed"}
    sale.refund(sale.order)
    assert len(fan.wait_for_offer()["items"]) == 2

    sprayer = Applicant(stack, sale)
    statuses = [sprayer.join(email=f"{sale.id}-{n}@example.com").status for n in range(6)]
    assert statuses == [200] * 5 + [409]

    tokens = fan.links("confirm", 3)
    db.execute("UPDATE confirmations SET expires_at = now() WHERE email = %s", [fan.email])
    db.execute(
        "UPDATE requests SET created_at = now() - interval '25h' WHERE email = %s", [fan.email]
    )
    fan.confirm(tokens[0]).expect(404)
    db.execute("SELECT tidy_requests()")
    wait_until(lambda: api.get(fan.path, token=strangers[0].buyer.jwt).status == 404)
    assert mails_to(db, fan.email, "confirmation") == 0
    assert fan.read()["state"] == "offered"


def test_a_position_far_back_is_counted_from_rungs(db, stack, sale):
    first, last = Applicant(stack, sale), Applicant(stack, sale)
    first.join().expect(200)
    db.execute(
        "INSERT INTO requests (line_key, customer_id, is_guest, quantity, choices)"
        " SELECT key, n, false, 4, ARRAY[key] FROM events, generate_series(1, 1700) n"
        " WHERE id = %s",
        [sale.id],
    )
    assert last.join().expect(200)["position"] == 1702
    first.leave().expect(204)
    db.execute("UPDATE list_rungs SET counted_at = now() + interval '1 hour'")
    assert last.read()["position"] == 1702
    db.execute("UPDATE list_rungs SET counted_at = now() - interval '1 minute'")
    assert last.read()["position"] == 1701


def test_the_line_hands_its_order_over(api, db, stack, new_sale):
    sale = new_sale(seats=1, waitlist=LIST)
    buyer, early, late, gone, slow, after, newcomer = (Applicant(stack, sale) for _ in range(7))
    order = sale.hold(sale.admit(buyer.buyer), "A-1").expect(201)
    for fan in early, late, gone, slow:
        sale.join(fan.buyer).expect(200)
    sale.leave(gone.buyer).expect(204)
    sale.pay(order).expect(200)

    def join(fan):
        return fan.join(queueId=fan.buyer.queue_id).expect(200)["keptPlace"]

    def move(column, by):
        query = f"UPDATE waiting_lists SET {column} = {column} + %s::interval"
        db.execute(f"{query} FROM events e WHERE e.key = event_key AND id = %s", [by, sale.id])

    newcomer.join().expect(200)
    assert newcomer.join(queueId=early.buyer.queue_id).expect(422)["field"] == "queueId"
    late.join().expect(200)
    assert [join(fan) for fan in (late, gone, buyer, early)] == [True, False, False, True]
    positions = [fan.read()["position"] for fan in (early, late, newcomer, gone, buyer)]
    assert positions == [1, 2, 3, 4, 5]
    board = f"/events/{sale.id}/board"
    told = wait_until(lambda: (api.get(board).expect(200)["stock"] or {}).get("waitlist"))
    assert told["keepPlaceUntil"]

    move("opened_at", "-5 seconds")
    sale.join(after.buyer).expect(200)
    assert not join(after)
    move("opened_at", "5 seconds")
    move("offers_from", "-15 minutes")
    assert not join(slow)


def test_a_lottery_hands_its_draw_over_also_with_redis_down(api, admin, stack, new_sale):
    queue = {"order": "lottery", "paused": True}
    sale = new_sale(seats=1, waitlist=LIST, saleOpensAt=in_seconds(HOUR), queue=queue)
    *fans, late, newcomer = (Applicant(stack, sale) for _ in range(8))
    for fan in fans:
        sale.join(fan.buyer).expect(200)
    sale.patch(saleOpensAt=in_seconds(0)).expect(200)
    wait_until(lambda: api.get(f"/events/{sale.id}/draw").expect(200)["seed"])
    fans.append(late)
    sale.join(late.buyer).expect(200)
    in_line = positions(sale, [fan.buyer for fan in fans])
    Office(admin, sale).issue("cash", quantity=1).expect(201)
    newcomer.join().expect(200)

    for fan in reversed(fans):
        if fan is fans[2]:
            stack["redis"].stop()
        assert fan.join(queueId=fan.buyer.queue_id).expect(200)["keptPlace"]
    assert [fan.read()["position"] - 1 for fan in [*fans, newcomer]] == [*in_line, 7]


def test_a_rehearsal_has_a_list_of_its_own_that_mails_nobody_and_goes_with_it(
    admin, db, stack, sale
):
    rehearsal = sale.rehearsal()
    order = rehearsal.buy(rehearsal.buyer(), "A-1", "A-2")
    real, first, second = (
        Applicant(stack, sale),
        *(Applicant(stack, rehearsal, guest=True) for _ in range(2)),
    )
    for fan in real, first, second:
        assert fan.join(2).expect(200)["state"] == "waiting"
    rehearsal.refund(order).expect(200)
    rehearsal.release(first.wait_for_offer()).expect(204)
    emails = [first.email, second.email]
    second.wait_for_offer()
    assert real.read()["state"] == "waiting"
    mailed = "SELECT FROM mails m LEFT JOIN orders o ON o.id = order_id"
    assert not db.execute(
        f"{mailed} WHERE coalesce(m.email, o.email) = ANY (%s)", [emails]
    ).rowcount

    assert admin.delete(f"/admin/rehearsals/{rehearsal.id}").status < 300
    left = "SELECT FROM requests WHERE email = ANY (%s)"
    wait_until(lambda: not db.execute(left, [emails]).rowcount, "its requests to go", timeout=60)


def test_erasure_takes_a_fan_off_the_list(api, admin, db, stack, sale):
    fan, guest = Applicant(stack, sale), Applicant(stack, sale, guest=True)
    fan.join().expect(200)
    guest.join().expect(200)
    [key], [token] = fan.links("waitlist"), guest.links("confirm")
    unsent = "SELECT FROM mails WHERE email = ANY (%s) AND status <> 'sent'"
    wait_until(lambda: not db.execute(unsent, [[fan.email, guest.email]]).rowcount)

    for subject in {"email": fan.email.upper()}, {"customerId": guest.buyer.id}:
        assert admin.post("/admin/erasures", json=subject).expect(200)["customers"] == 1
    api.get(fan.path, token=key).expect(404)
    guest.confirm(token).expect(404)
    traces = [f"%{it}%" for it in (fan.email, guest.email, fan.buyer.id, guest.buyer.id)]
    for table in "requests", "confirmations", "mails":
        assert not db.execute(
            f"SELECT FROM {table} t WHERE t::text LIKE ANY (%s)", [traces]
        ).rowcount
    assert Applicant(stack, sale).join().expect(200)["position"] == 1


def test_each_slot_has_its_own_list(stack, new_sale):
    sale = new_sale(seats=0, queue=NO_QUEUE, waitlist=LIST)
    sale.add_slots(capacity=1)
    fan = Applicant(stack, sale)
    assert "Give the `slot`" in fan.join().expect(422)["detail"]
    assert code(fan.join(slot=SLOT), 409) == "waitlist_not_open"
    sale.ask(slot=SLOT, tiers={"adult": 1}).expect(201)
    request = fan.join(slot=SLOT).expect(200)
    assert (request["slot"], request["position"]) == (SLOT, 1)


def test_a_tours_line_hands_over_to_a_night_with_its_lanes_first(stack, new_sale, new_tour):
    nights = [new_sale(seats=1, waitlist=LIST) for _ in range(2)]
    tour = new_tour(nights=nights, queue={"lanes": [{"name": "club"}]})
    night = nights[0]
    order = night.hold(tour.admit(), "A-1").expect(201)
    tour.patch(queue={"paused": True}).expect(200)
    general = Applicant(stack, night)
    member = Applicant(
        stack, night, buyer=tour.buyer(email=f"{tour.id}@example.com", lanes=["club"])
    )
    for fan in general, member:
        tour.join(fan.buyer).expect(200)
    night.pay(order).expect(200)

    for fan in general, member:
        assert fan.join(queueId=fan.buyer.queue_id).expect(200)["keptPlace"]
    assert (member.read()["position"], general.read()["position"]) == (1, 2)
    assert code(Applicant(stack, nights[1]).join(), 409) == "waitlist_not_open"


def test_a_crowd_of_applicants_is_shed_and_payments_go_on(db, stack, sale, new_sale):
    replica = stack.replica("booking-service", ONSALE_DRAIN_MS=0).client
    other = new_sale(queue=NO_QUEUE)
    order = other.hold(other.buyer(), "A-1").expect(201)
    crowd = [Applicant(stack, sale) for _ in range(70)]

    with ThreadPoolExecutor(len(crowd)) as threads, db.transaction():
        db.execute("SELECT pg_advisory_xact_lock(7003, hashtext(%s))", [sale.id])
        joins = [threads.submit(fan.join, via=replica) for fan in crowd]
        assert "too busy" in next(as_completed(joins)).result().expect(503)["detail"]
        assert other.pay(order, via=replica).expect(200) == {"outcome": "applied"}
    assert {join.result().status for join in joins} == {200, 503}
