"""Who is offered the places that come back. Requests are written straight into their table."""

from datetime import UTC, datetime, timedelta

from harness import race, wait_until
from harness.mail import Inbox, body_of
from harness.office import Office
from harness.parties import Party
from harness.sale import NO_QUEUE, PRICE, SLOT, area_file, seats_of
from harness.visits import Attraction

LISTED = {"waitlist": {"enabled": True, "offerSeconds": 3600}}


def sold_out(new_sale, count, **settings):
    """Returns a sale of the seats A-1 to A-<count>, and the order that has each."""
    sale = new_sale(count, **{"queue": NO_QUEUE} | LISTED | settings)
    return sale, [sale.buy(sale.buyer(), f"A-{n}") for n in range(1, count + 1)]


def test_a_seat_goes_to_the_first_party_that_fits_and_then_down_the_list(stack, db, new_sale):
    sale, orders = sold_out(new_sale, 4, fees={"perTicket": 100})
    pair = Party(db, sale, 2)
    thrifty = Party(db, sale, max_price=PRICE + 99)
    first, second, third = (Party(db, sale, section="A", max_price=PRICE + 100) for _ in range(3))

    sale.refund(orders[0]).expect(200)
    offer = first.offer()
    assert (offer["isOffer"], offer["total"], seats_of(offer)) == (True, PRICE + 100, ["A-1"])
    left = datetime.fromisoformat(offer["expiresAt"]) - datetime.now(UTC)
    assert timedelta(minutes=55) < left <= timedelta(hours=1)
    inbox = Inbox(stack)
    text = body_of(inbox.to(first.email)[0])
    assert f"#order={offer['orderId']}&key={offer['orderKey']}" in text
    assert "50.50" in text

    sale.lapse(offer)
    sale.release(second.offer())
    assert sale.pay(third.offer()).expect(200) == {"outcome": "applied"}
    assert [party.state for party in (first, second, third)] == ["lapsed", "declined", "bought"]
    assert "not taken in time" in body_of(inbox.to(first.email, 2)[1])
    bulk = "SELECT kind FROM mails WHERE order_id = %s AND is_bulk"
    assert db.execute(bulk, [offer["orderId"]]).fetchall() == [("offer_ended",)]

    # Seats that are apart suit nobody who is left, so they are on general sale.
    sale.refund(orders[1]).expect(200)
    sale.refund(orders[3]).expect(200)
    sale.buy(sale.buyer(), "A-4")
    sale.refund(orders[2]).expect(200)
    assert seats_of(pair.offer()) == ["A-2", "A-3"]
    assert thrifty.state == "waiting"
    assert sale.audit()["problems"] == []


def test_nobody_else_gets_a_place_however_late_the_offer_is(db, new_sale):
    sale = new_sale(2, queue=NO_QUEUE, **LISTED)
    sold = sale.buy(sale.buyer(), "A-1")
    late = sale.hold(sale.buyer(), "A-2").expect(201)
    parties = [Party(db, sale), Party(db, sale)]

    db.execute("SELECT pg_advisory_lock(7036, key) FROM events WHERE id = %s", [sale.id])
    sale.refund(sold).expect(200)
    assert sale.hold(sale.buyer(), "A-1").code == "waiting_list"
    assert sale.ask(quantity=1).code == "waiting_list"
    # As if the seat had come back just after a batch had settled on the second party.
    out_of_turn = "SELECT make_offer(requests, NULL) FROM requests WHERE key = %s"
    assert db.execute(out_of_turn, [parties[1].key]).fetchone() == ("busy",)
    sale.lapse(late)
    assert sale.hold(sale.buyer(), "A-2").code == "waiting_list"
    assert sale.pay(late).expect(200) == {"outcome": "refundDue", "reason": "places_taken"}
    db.execute("SELECT pg_advisory_unlock_all()")

    assert {seats_of(party.offer())[0] for party in parties} == {"A-1", "A-2"}


def test_the_box_office_goes_ahead_of_the_list_only_if_it_says_so(stack, admin, db, new_sale):
    sale = new_sale(5, queue=NO_QUEUE, **LISTED)
    sale.block(seats=["A-4", "A-5"]).expect(200)
    order, office = sale.buy(sale.buyer(), "A-1", "A-2", "A-3"), Office(admin, sale)
    party = Party(db, sale)

    db.execute("SELECT pg_advisory_lock(7036, key) FROM events WHERE id = %s", [sale.id])
    sale.refund(order).expect(200)
    for places in {"quantity": 1}, {"seats": ["A-3", "A-4"], "blocked": True}:
        refused = office.issue("cash", **places).expect(409, "waiting_list")
        assert "`passWaitlist`" in refused["detail"]
    office.issue("comp", seats=["A-4"]).expect(201)
    office.issue("comp", quantity=1, blocked=True).expect(201)
    guests = "name\nAda\n"
    assert office.send_list(guests).expect(422)["errors"][0]["reason"] == "waiting_list"
    office.send_list(guests, "passWaitlist=true").expect(200)
    assert office.send_list(guests).expect(200)["guests"][0]["result"] == "known"
    issue = "office", "issue", sale.id, "--payment", "cash", "--quantity", "1"
    assert stack.onsalectl(*issue, "--pass-waitlist").returncode == 0
    logged = "SELECT FROM actions WHERE after ? 'passWaitlist' AND order_id IN"
    logged += " (SELECT o.id FROM orders o JOIN events e ON e.key = event_key WHERE e.id = %s)"
    assert db.execute(logged, [sale.id]).rowcount == 2
    db.execute("SELECT pg_advisory_unlock_all()")
    party.offer()


def test_a_list_opens_after_an_unseen_sell_out_and_after_off_and_on(db, new_sale):
    sale, _ = sold_out(new_sale, 1, waitlist={"enabled": False})
    key = db.execute("SELECT key FROM events WHERE id = %s", [sale.id]).fetchone()
    is_open = "SELECT FROM waiting_lists WHERE event_key = %s AND NOT is_ending"

    # As if booking-service had died with the last payment, and came back an hour later.
    db.execute("UPDATE orders SET changed_at = now() - interval '1h' WHERE event_key = %s", key)
    db.execute(
        "UPDATE events SET has_list = true,"
        " settings = jsonb_set(settings, '{waitlist,enabled}', 'true') WHERE key = %s",
        key,
    )
    db.execute("SELECT serve_lists(NULL)")
    assert db.execute(is_open, key).rowcount

    db.execute("SELECT pg_advisory_lock(7036, %s)", key)
    for enabled in False, True:
        sale.patch(waitlist={"enabled": enabled}).expect(200)
    db.execute("SELECT pg_advisory_unlock_all()")
    wait_until(lambda: db.execute(is_open, key).rowcount, "the list to open again")


def test_the_barred_and_those_at_their_limit_block_nobody(admin, db, new_sale):
    sale = new_sale(area_file(2), queue=NO_QUEUE, maxPerCustomer=1, **LISTED)
    owner = sale.buyer()
    sale.pay(sale.ask(owner, quantity=1).expect(201)).expect(200)
    held = sale.ask(quantity=1).expect(201)
    full, barred, next_one = Party(db, sale, id=owner.id), Party(db, sale), Party(db, sale)
    bar = {"customerId": barred.id, "from": sale.id}
    admin.post("/admin/bars", json=bar, headers={"X-Reason": "Resold"}).expect(200)

    sale.release(held)
    sale.release(next_one.offer())
    sale.ask(quantity=1).expect(201)
    assert (full.state, barred.state) == ("waiting", "waiting")


def test_after_a_line_nothing_moves_for_a_quarter_of_an_hour(api, db, new_sale):
    sale = new_sale(2, **LISTED)
    buyer, other = sale.admit_many(2)

    def waitlist():
        query = "SELECT waitlist_json(events) FROM events WHERE id = %s"
        return db.execute(query, [sale.id]).fetchone()[0]

    sale.release(sale.hold(buyer, "A-1", "A-2").expect(201))
    assert not waitlist()["open"]
    order = sale.buy(buyer, "A-1", "A-2")
    until = wait_until(lambda: waitlist()["keepPlaceUntil"], "the list to take over")
    assert datetime.fromisoformat(until) > datetime.now(UTC) + timedelta(minutes=14)

    party = Party(db, sale)
    sale.refund(order).expect(200)
    assert sale.hold(other, "A-1").code == "waiting_list"
    assert party.state == "waiting"
    assert api.get(f"/events/{sale.id}/availability").expect(200)["available"] == 0
    stock = "SELECT (line_stock(key, 9)).state FROM events WHERE id = %s"
    assert db.execute(stock, [sale.id]).fetchone() == ("soldOut",)

    # Nor is anybody called while the offers are being made.
    db.execute("SELECT pg_advisory_lock(7036, key) FROM events WHERE id = %s", [sale.id])
    db.execute("SELECT open_list(key, 0, now()) FROM events WHERE id = %s", [sale.id])
    assert db.execute(stock.replace(".state", ".*"), [sale.id]).fetchone() == (0, "onSale")
    db.execute("SELECT pg_advisory_unlock_all()")
    party.offer()
    sale.wait_for_turn(sale.admit())


def test_a_slot_has_its_own_list(stack, db):
    park = Attraction(stack, capacity=3, **LISTED)
    other = next(slot for slot in park.slots() if slot != SLOT)
    full = park.visit(SLOT, tiers={"adult": 3})
    mover = park.visit(other, tiers={"adult": 1})
    party = Party(db, park, 2, slot=SLOT)

    db.execute("SELECT pg_advisory_lock(7036, key) FROM events WHERE id = %s", [park.id])
    park.refund(full).expect(200)
    assert park.exchange(mover, SLOT).code == "waiting_list"
    assert "`passWaitlist`" in park.move(mover, SLOT).expect(409, "waiting_list")["detail"]
    park.move(mover, SLOT, passWaitlist=True).expect(200)
    park.visit(other, tiers={"adult": 1})
    db.execute("SELECT pg_advisory_unlock_all()")
    assert [(item["slot"], item["tier"]) for item in party.offer()["items"]] == [
        (SLOT, "adult")
    ] * 2


def test_a_night_has_its_own_list_under_the_limit_of_its_tour(db, new_sale, new_tour):
    nights = [new_sale(2, **LISTED) for _ in range(2)]
    first, second = nights
    tour = new_tour(nights, queue=NO_QUEUE, maxPerCustomer=2)
    owner = tour.buyer()
    second.buy(owner, "A-1")
    first.buy(tour.buyer(), "A-1")
    held = first.hold(tour.buyer(), "A-2").expect(201)
    second.hold(owner, "A-2").expect(201)
    full, party = Party(db, first, id=owner.id), Party(db, first)

    first.release(held)
    assert party.offer()["eventId"] == first.id
    assert full.state == "waiting"
    assert first.audit()["problems"] == []

    change = "UPDATE requests SET quantity = %s WHERE key = %s"
    db.execute(change, [2, party.key])
    problems = first.audit()["problems"]
    db.execute(change, [1, party.key])
    assert [problem["code"] for problem in problems] == ["offer_wrong"]


def test_offers_are_outside_the_allowance_for_unpaid_holds(db, new_sale):
    sale = new_sale(1, queue=NO_QUEUE, **LISTED)
    fan = sale.buyer()
    sale.release(sale.hold(fan, "A-1").expect(201))
    long_ago = "UPDATE orders SET created_at = now() - interval '1 hour' WHERE customer_key IN"
    long_ago += " (SELECT key FROM customers WHERE id = %s)"
    db.execute(long_ago, [fan.id])
    assert sale.hold(fan, "A-1").code == "hold_allowance_spent"
    sale.release(Party(db, sale, id=fan.id).offer())

    other = sale.buyer()
    sale.release(Party(db, sale, id=other.id).offer())
    db.execute(long_ago, [other.id])
    sale.hold(other, "A-1").expect(201)


def test_a_free_offer_near_the_start_is_short_and_waits_for_its_fan(stack, db, new_sale):
    start = (datetime.now(UTC) + timedelta(minutes=80)).isoformat(timespec="seconds")
    sale = new_sale(area_file(1, "0"), queue=NO_QUEUE, startsAt=start, **LISTED)
    held = sale.ask(quantity=1).expect(201)
    party = Party(db, sale)
    sale.release(held)

    assert "Confirm by" in body_of(Inbox(stack).to(party.email)[0])
    offer = party.offer()
    assert offer["status"] == "PENDING"
    assert datetime.fromisoformat(offer["expiresAt"]) < datetime.now(UTC) + timedelta(minutes=41)


def test_requests_close_with_the_list_or_the_event(stack, admin, db, new_sale):
    sale, _ = sold_out(new_sale, 1)
    party = Party(db, sale)
    body = {"name": "Renamed", "currency": "EUR", "queue": NO_QUEUE}
    assert admin.put(sale.admin_path, json=body).expect(200)["waitlist"]["enabled"]
    sale.patch(waitlist={"enabled": False})
    assert "has closed" in body_of(Inbox(stack).to(party.email)[0])
    assert party.state == "closed"

    sale, [order] = sold_out(new_sale, 1)
    offered, waiting = Party(db, sale), Party(db, sale)
    sale.refund(order).expect(200)
    offer = offered.offer()
    Inbox(stack).to(offered.email)
    sale.cancel().expect(202)
    assert "cancelled" in body_of(Inbox(stack).to(waiting.email)[0])
    assert "waiting for has been cancelled" in body_of(Inbox(stack).to(offered.email, 2)[1])
    assert sale.read(offer)["status"] == "CANCELLED"


def test_a_search_starts_where_the_last_ended_unless_somebody_is_put_ahead(db, new_sale):
    sale, orders = sold_out(new_sale, 2)
    early = Party(db, sale, section="Balcony")
    db.execute(
        "INSERT INTO requests (line_key, customer_id, is_guest, quantity, choices, max_price) "
        "SELECT key, n, false, 1, ARRAY[choice_of(key, NULL, NULL)], 1 "
        "FROM events, generate_series(1, 300) n WHERE id = %s",
        [sale.id],
    )
    last = Party(db, sale)
    sale.refund(orders[0]).expect(200)
    last.offer()
    cursors = "SELECT FROM list_cursors JOIN events ON key = line_key WHERE id = %s"
    assert db.execute(cursors, [sale.id]).rowcount == 1

    db.execute("UPDATE requests SET choices = ARRAY[line_key::text] WHERE key = %s", [early.key])
    sale.refund(orders[1]).expect(200)
    early.offer()


def test_two_replicas_and_a_crowd_pass_over_nobody(db, new_sale, replicas):
    sale, orders = sold_out(new_sale, 8)
    parties = [Party(db, sale) for _ in range(10)]

    def refund_and_grab(n):
        sale.refund(orders[n]).expect(200)
        return sale.hold(sale.buyer(), f"A-{n + 1}", via=replicas[n % 2]).status

    assert race(refund_and_grab, range(8)) == [409] * 8
    assert len({seats_of(party.offer())[0] for party in parties[:8]}) == 8
    assert [party.state for party in parties[8:]] == ["waiting"] * 2
    assert sale.audit()["problems"] == []
