"""From the beacon's value to the offers, and to the waiting list that is left."""

import hashlib
import random
from datetime import datetime, timedelta
from uuid import UUID

import psycopg

from harness import unique, wait_until
from harness.ballots import ROUNDS, Ballot
from harness.mail import Inbox, body_of
from harness.sale import NO_QUEUE

VALUE = bytes.fromhex(ROUNDS[1000]["randomness"])
BALLOT = "(SELECT b.key FROM ballots b JOIN lines l ON l.key = line_key WHERE l.id = %s)"
OFFERS = """
    SELECT place, pool.section, o.id, o.order_key
    FROM requests r JOIN orders o ON o.id = r.order_id JOIN pools pool ON pool.key = o.pool_key
    WHERE line_key = (SELECT key FROM lines WHERE id = %s) AND r.state = 'offered'
    ORDER BY place
"""


def lot(line):
    return hashlib.sha256(VALUE + line.encode()).digest()


def in_drawn_order(ballot, fans):
    return sorted(fans, key=lambda fan: lot(ballot.entry(fan)["line"]))


def crowd(count):
    """Returns each entry's id, size and choices, in drawn order. A few want a box."""
    chance = random.Random(0)
    entries = []
    for _ in range(count):
        choices = chance.sample(["Floor", "Balcony", "Pit"], chance.randint(1, 3))
        choices = ["Box"] if chance.random() < 0.005 else choices
        entries.append((UUID(int=chance.getrandbits(128)), chance.randint(2, 4), choices))
    return sorted(entries, key=lambda e: lot("\t".join([str(e[0]), str(e[1]), *e[2]])))


def serve(entries, free, offered):
    """The published rule. Adds to `offered` the section of each rank that gets an offer."""
    for rank, (_, size, choices) in enumerate(entries, 1):
        section = next((each for each in choices if free[each] >= size), None)
        if section and rank not in offered:
            free[section] -= size
            offered[rank] = section


def test_a_draw_follows_the_rule_through_a_kill_a_second_replica_and_a_declined_offer(
    stack, admin, db, new_sale
):
    free = {"Floor": 41, "Balcony": 30, "Pit": 9, "Box": 40}
    areas = "".join(f"{section},{count},30\n" for section, count in free.items())
    sale = new_sale(seats=f"section,quantity,price\n{areas}", queue=NO_QUEUE)
    ballot, entries = Ballot(stack, sale), crowd(1200)
    db.cursor().executemany(
        "INSERT INTO ballot_entries (ballot_key, id, quantity, choices, customer_id, is_confirmed, "
        f"is_guest) VALUES ({BALLOT}, %s, %s, %s, %s, true, false)",
        [(sale.id, *entry, unique("fan")) for entry in sorted(entries)],
    )
    boxes = [rank for rank, entry in enumerate(entries, 1) if entry[2] == ["Box"]]
    expected = {}
    serve(entries[: boxes[0] - 1], free, expected)
    assert len(expected) < boxes[0] - 1 and boxes[-1] > 1000, "the seed no longer suits the test"

    def offers():
        return db.execute(OFFERS, [sale.id]).fetchall()

    stack.replica("booking-service", ONSALE_DRAIN_MS=0)
    with psycopg.connect(stack.settings["ONSALE_POSTGRES_URL"]) as blocker:
        # The draw gets as far as the first who wants a box, and must not pass them over.
        blocker.execute(
            "SELECT FROM places WHERE pool_key = (SELECT p.key FROM pools p JOIN events e "
            "ON e.key = event_key WHERE e.id = %s AND section = 'Box') FOR UPDATE",
            [sale.id],
        )
        ballot.draw(wait=False)
        wait_until(lambda: ballot.read()["progress"]["listed"] == boxes[0] - 1, timeout=60)
        assert {rank: section for rank, section, *_ in offers()} == expected
        assert sale.ask(quantity=1).code == "ballot_pending"

        rank, section, order_id, key = offers()[0]
        assert sale.release({"orderId": order_id, "orderKey": key}).status in (200, 204)
        free[section] += entries[rank - 1][1]
        stack["booking-service"].kill()
        db.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE query LIKE 'SELECT * FROM run_draws%' AND state = 'active'"
        )
    stack["booking-service"].start()
    wait_until(
        lambda: (
            db.execute(
                f"SELECT FROM ballots WHERE state = 'drawn' AND key = {BALLOT}", [sale.id]
            ).rowcount
        ),
        timeout=60,
    )

    pages = (
        f"SELECT unnest(entries) FROM draw_pages WHERE ballot_key = {BALLOT} ORDER BY first_rank"
    )
    assert [row[0] for row in db.execute(pages, [sale.id])] == [entry[0] for entry in entries]
    ranks = (
        f"SELECT id FROM ballot_entries e, drawn_entry(e) WHERE ballot_key = {BALLOT} ORDER BY rank"
    )
    assert [row[0] for row in db.execute(ranks, [sale.id])] == [entry[0] for entry in entries]
    serve(entries, free, expected)
    del expected[rank]
    assert {rank: section for rank, section, *_ in offers()} == expected
    wait_until(lambda: admin.get(f"{sale.admin_path}/audit").status == 200)
    assert sale.audit()["problems"] == []


def test_winners_get_offers_and_the_rest_wait_in_drawn_order(stack, admin, db, new_sale):
    sale = new_sale(seats=5, queue=NO_QUEUE)
    ballot, inbox = Ballot(stack, sale), Inbox(stack)
    fans = in_drawn_order(ballot, [ballot.fan(2) for _ in range(7)])
    erased, barred, first, second, third, fourth, fifth = fans
    ballot.close()
    admin.post("/admin/erasures", json={"email": erased.email}).expect(200)
    admin.post("/admin/bars", json={"email": barred.email}, headers={"X-Reason": "Resold"}).expect(
        200
    )

    progress = ballot.draw()["progress"]

    assert (progress["listed"], progress["offers"], progress["places"]) == (7, 2, 4)
    seen = [ballot.entry(fan) for fan in fans[1:]]
    assert [entry["rank"] for entry in seen] == [2, 3, 4, 5, 6, 7]
    assert [entry["state"] for entry in seen[1:]] == ["offered"] * 2 + ["waiting"] * 3
    assert seen[0]["offer"] is None
    offer, later = seen[1]["offer"], seen[2]["offer"]
    ends = [datetime.fromisoformat(each["expiresAt"]) for each in (offer, later)]
    assert ends[1] - ends[0] >= timedelta(milliseconds=199), "it allows for the mail before its own"
    bulk = db.execute("SELECT is_bulk FROM mails WHERE order_id = %s", [offer["orderId"]])
    assert bulk.fetchall() == [(True,)]
    wait_until(
        lambda: any(offer["orderId"] in body_of(mail) for mail in inbox.to(first.email)), timeout=60
    )
    wait_until(
        lambda: any(
            "number 5 of 7" in " ".join(body_of(mail).split()) for mail in inbox.to(third.email)
        ),
        timeout=60,
    )
    wait_until(
        lambda: any("cannot offer you" in mail["Subject"] for mail in inbox.to(barred.email)),
        timeout=60,
    )

    # Nobody on the list can use the odd seat, but a pair that comes back goes down the list.
    sale.ask(quantity=1).expect(201)
    assert sale.pay(offer).expect(200) == {"outcome": "applied"}
    ballot.withdraw(third).expect(204)
    sale.lapse(later)
    wait_until(lambda: ballot.entry(fourth)["state"] == "offered", timeout=60)
    states = [ballot.entry(fan)["state"] for fan in (first, second, third, fifth)]
    assert states == ["bought", "lapsed", "left", "waiting"]
    assert not any("waiting list" in mail["Subject"] for mail in inbox.to(first.email))
    assert sale.audit()["problems"] == []


def test_a_tours_entrants_get_the_first_night_that_has_room_and_wait_for_those_that_they_chose(
    stack, new_tour
):
    tour = new_tour(nights=3, seats=2, queue=NO_QUEUE)
    one, two, three = tour.nights
    ballot = Ballot(stack, tour)
    fans = in_drawn_order(ballot, [ballot.fan(2, two.id, one.id) for _ in range(3)])

    ballot.draw()

    first, second, third = map(ballot.entry, fans)
    assert [first["offer"]["eventId"], second["offer"]["eventId"]] == [two.id, one.id]
    assert (third["state"], third["position"]) == ("waiting", 1)
    three.ask(quantity=2).expect(201)
    one.release(second["offer"])
    offer = wait_until(lambda: ballot.entry(fans[2])["offer"], timeout=60)
    assert offer["eventId"] == one.id


def test_a_ballot_that_leaves_nobody_waiting_leaves_an_ordinary_sale(stack, api, new_sale):
    sale = new_sale(queue=NO_QUEUE)

    assert Ballot(stack, sale).draw()["progress"]["offers"] == 0

    sale.ask(quantity=2).expect(201)
    assert not api.get(f"/events/{sale.id}").expect(200)["waitlist"]["open"]
