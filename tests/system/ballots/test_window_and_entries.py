"""A ballot from when it is set until it closes."""

import re
from datetime import datetime
from types import SimpleNamespace

from harness import race, unique, wait_until
from harness.ballots import Ballot, window
from harness.mail import Inbox, body_of
from harness.sale import NO_QUEUE

HALL = "section,row,number,price\nStalls,A,1,50\nStalls,A,2,50\n2階,B,1,30\n"


def link_in(mail, name):
    return re.search(f"#{name}=(\\w+)", body_of(mail))[1]


def test_the_close_names_the_round_and_moving_it_is_public(stack, api, new_sale):
    ballot = Ballot(stack, new_sale(seats=HALL))
    fan = ballot.fan(language="ja")
    first = api.get(ballot.path).expect(200)
    assert (first["state"], first["choices"], first["list"]) == ("open", ["Stalls", "2階"], None)
    round_at = 1692803367 + 3 * (first["beacon"]["round"] - 1)
    assert datetime.fromisoformat(first["beacon"]["at"]).timestamp() == round_at
    assert 3600 <= round_at - datetime.fromisoformat(first["closesAt"]).timestamp() < 3603

    moved = ballot.put(closes_in=48).expect(200)

    assert moved["beacon"]["round"] > first["beacon"]["round"]
    [earlier] = moved["earlier"]
    assert (earlier["round"], earlier["refused"]) == (first["beacon"]["round"], False)
    assert moved["counts"] == {"confirmed": 1, "unconfirmed": 0, "tickets": 1}
    news = [body_of(mail) for mail in Inbox(stack).to(fan.email, 2)]
    assert any(f"ラウンド {moved['beacon']['round']}" in text for text in news)


def test_a_ballot_keeps_the_public_out_until_it_is_removed(stack, api, admin, new_sale, new_tour):
    direct, lined = new_sale(queue=NO_QUEUE), new_sale()
    tour = new_tour(nights=1, queue=NO_QUEUE)
    ballots = [Ballot(stack, line) for line in (direct, lined, tour)]
    tour.set_nights(*tour.nights, late := new_sale()).expect(200)

    assert direct.ask(quantity=1).code == "ballot_pending"
    assert [night.ask(quantity=1).code for night in tour.nights] == ["ballot_pending"] * 2
    wait_until(lambda: lined.join(lined.buyer()).code == "ballot_pending")
    assert api.get(f"/events/{late.id}").expect(200)["ballot"]["state"] == "open"
    assert tour.patch(events=[late.id, direct.id]).code == "night_in_use"

    fan = ballots[0].fan()
    assert admin.delete(ballots[0].admin_path).code == "has_entries"
    assert admin.delete(direct.admin_path).code == "has_entries"
    ballots[0].withdraw(fan).expect(204)
    for ballot in ballots:
        admin.delete(ballot.admin_path).expect(204)
    direct.ask(quantity=1).expect(201)
    late.ask(quantity=1).expect(201)
    wait_until(lambda: lined.join(lined.buyer()).status < 300)


def test_a_tour_keeps_its_nights_for_those_who_have_entered(stack, new_sale, new_tour):
    tour = new_tour(nights=2, queue=NO_QUEUE)
    ballot, (one, two) = Ballot(stack, tour), tour.nights
    fan, early, late = ballot.fan(1, two.id), new_sale(), new_sale()

    assert tour.set_nights(one).expect(409)["events"] == [two.id]
    tour.set_nights(one, two, early).expect(200)
    ballot.close()
    assert tour.set_nights(one, two, early, late).expect(409)["events"] == [late.id]
    assert tour.set_nights(one, early).code == "night_in_use"
    ballot.draw()

    assert ballot.entry(fan)["offer"]["eventId"] == two.id
    tour.set_nights(one, two, late).expect(200)


def test_an_entry_whose_sections_have_all_gone_takes_any(stack, db, new_sale):
    ballot = Ballot(stack, new_sale(seats=HALL))
    fans = [ballot.fan(), ballot.fan(2)]
    for fan, choices in zip(fans, [["Gone"], ["Gone", "2階"]], strict=True):
        db.execute(
            "UPDATE ballot_entries SET choices = %s WHERE customer_id = %s", [choices, fan.id]
        )

    ballot.draw()

    assert [ballot.entry(fan)["state"] for fan in fans] == ["offered", "waiting"]


def test_what_cannot_have_a_ballot_says_why(admin, new_sale, new_tour):
    def refusal(line, **hours):
        return admin.put(f"{line.admin_path}/ballot", json=window(**hours)).code

    sale, zoo = new_sale(saleClosesAt=window(closes_in=24.5)["closesAt"]), new_sale(seats=0)
    assert refusal(zoo) == "no_places"
    zoo.add_slots().expect(201)
    assert refusal(zoo) == "timed_entry"
    assert refusal(new_tour(nights=1).nights[0]) == "in_tour"
    assert refusal(sale.rehearsal()) == "is_rehearsal"
    assert refusal(sale) == "sale_ends_first"
    assert refusal(sale, opens_in=-2, closes_in=-1) == "invalid_request"
    assert refusal(sale, opens_in=2, closes_in=1) == "invalid_request"
    admin.get(f"{sale.admin_path}/ballot").expect(404)


def test_an_entry_is_checked_and_changed_and_counts_once(stack, admin, new_tour):
    tour = new_tour(maxPerCustomer=4)
    one, two = (night.id for night in tour.nights)
    ballot = Ballot(stack, tour, opens_in=1)
    name = unique("fan")
    fan = tour.buyer(email=f"{name}@example.com")
    assert ballot.enter(fan).code == "ballot_not_open"
    ballot.put().expect(200)

    assert ballot.enter(fan, 5).expect(409)["limit"] == 4
    for choices in ["nowhere"], [one, one], [7]:
        assert "choices" in ballot.enter(fan, 1, *choices).expect(422)["detail"]
    assert "email" in ballot.enter(tour.buyer()).expect(422)["detail"]
    first = ballot.enter(fan, 1, one).expect(200)
    changed = ballot.enter(fan, 4, two, one).expect(200)
    assert (changed["state"], changed["line"]) == ("entered", f"{first['id']}\t4\t{two}\t{one}")
    assert ballot.entry(fan) == changed
    [mail] = Inbox(stack).to(f"{name}@example.com")
    assert mail["Subject"] == "You are in the ballot: Summer Tour"
    assert f"/?tour={tour.id}#ballot=" in body_of(mail)

    twins = [tour.buyer(email=f"{name}x+{n}@example.com") for n in range(6)]
    replies = race(ballot.enter, twins)
    assert sorted(reply.code or "" for reply in replies) == ["", *["address_in_use"] * 5]
    tout = tour.buyer(email=f"{unique('tout')}@example.com")
    assert admin.post("/admin/bars", json={"customerId": tout.id}).status < 300
    assert ballot.enter(tout).code == "barred"
    assert ballot.read()["counts"] == {"confirmed": 2, "unconfirmed": 0, "tickets": 5}


def test_an_address_counts_only_if_it_is_confirmed_before_the_close(stack, api, new_sale):
    ballot, inbox = Ballot(stack, sale := new_sale()), Inbox(stack)
    prompt, twin, late = sale.buyer(), sale.buyer(), sale.buyer()
    name = unique("fan")
    emails = [f"{name}@example.com", f"{name}+2@example.com", f"{unique('late')}@example.com"]
    for fan, email in zip([prompt, twin, late], emails, strict=True):
        assert ballot.enter(fan, email=email).expect(200)["state"] == "unconfirmed"

    def confirm(email):
        return api.post("/confirmations", json={"token": link_in(inbox.to(email)[0], "confirm")})

    link = SimpleNamespace(jwt=confirm(emails[0]).expect(200)["key"])
    assert link_in(inbox.to(emails[0], 2)[1], "ballot") == link.jwt
    assert ballot.enter(link, 2).expect(200)["state"] == "entered"
    ballot.enter(link, 2, email=emails[2]).expect(422)
    assert confirm(emails[1]).code == "address_in_use"

    assert ballot.close()["list"]["entries"] == 1
    assert confirm(emails[2]).code == "too_late"
    assert (ballot.entry(late)["state"], ballot.entry(late)["line"]) == ("leftOut", None)
    assert ballot.entry(prompt)["quantity"] == 2
    assert [ballot.enter(prompt).code, ballot.withdraw(link).code] == ["ballot_closed"] * 2


def test_the_close_waits_for_an_entry_that_is_being_written(stack, api, db, new_sale):
    ballot = Ballot(stack, new_sale())
    entry = ballot.entry(fan := ballot.fan())
    waiters = "SELECT count(*) FROM pg_locks WHERE NOT granted AND locktype = %s"

    def step(name):
        if name == "change":
            wait_until(lambda: steps)
            return ballot.enter(fan, 3)
        with db.transaction():
            db.execute("SELECT FROM ballot_entries WHERE id = %s FOR UPDATE", [entry["id"]])
            steps.append("locked")
            wait_until(lambda: db.execute(waiters, ["transactionid"]).fetchone()[0])
            ballot.update("closes_at = now()")
            wait_until(lambda: db.execute(waiters, ["advisory"]).fetchone()[0])
        return ballot.wait_for("fixed")

    steps = []
    changed, fixed = race(step, ["change", "close"])

    assert api.get(fixed["list"]["path"]).text.splitlines()[1:] == [changed.expect(200)["line"]]


def test_entrants_hear_of_a_cancellation_and_the_event_can_then_go(stack, admin, db, new_sale):
    ballot = Ballot(stack, sale := new_sale())
    fan = ballot.fan()

    sale.cancel().expect(202)

    ballot.wait_for("cancelled")
    assert any("called off" in mail["Subject"] for mail in Inbox(stack).to(fan.email, 2))
    with db.transaction(force_rollback=True):  # not while that news has yet to go
        db.execute("UPDATE mails SET status = 'due', sent_at = NULL WHERE email = %s", [fan.email])
        step = db.execute("SELECT delete_line(%s, 'event', false)", [sale.id]).fetchone()
        assert step == ("has_entries",)
    wait_until(lambda: admin.delete(sale.admin_path).status == 204)
    assert not db.execute("SELECT 1 FROM ballot_entries WHERE customer_id = %s", [fan.id]).rowcount
