"""A ballot from its close until the beacon's value is known, and the manual's verifier."""

from hashlib import sha256

import pytest

from harness import wait_until
from harness.ballots import CHAIN, ROUNDS, Ballot, Relays
from harness.mail import Inbox, body_of
from harness.manual import python_function

VALUE = ROUNDS[1000]["randomness"]
# Entries with no customer, as erased ones are, so that they cost no mails.
CROWD = """
    INSERT INTO ballot_entries (ballot_key, quantity, is_confirmed, is_guest, choices)
    SELECT b.key, 1 + n %% 4, true, false, '{}'
    FROM ballot_of('event', %s) b, generate_series(1, %s) n"""


def test_the_manuals_verifier_gives_each_fan_their_rank(stack, api, admin, db, new_sale):
    sale = new_sale(seats="section,row,number,price\nStalls,A,1,50\n2階 東,B,1,30\n")
    ballot = Ballot(stack, sale)
    fans = [ballot.fan(1, *["2階 東", "Stalls"][: n % 3]) for n in range(8)]
    gone, erased, barred = ballot.fan(), ballot.fan(), ballot.fan()
    lines = [ballot.entry(fan)["line"] for fan in [*fans, erased, barred]]
    for fan in gone, erased:
        Inbox(stack).to(fan.email)

    def erase(**who):
        wait_until(lambda: admin.post("/admin/erasures", json=who).status == 200)

    erase(email=gone.email)
    api.get(f"{ballot.path}/entries.txt").expect(404)

    fixed = ballot.close()["list"]
    digest = fixed["sha256"]
    assert any(digest in body_of(mail) for mail in Inbox(stack).to(fans[0].email, 2))
    erase(customerId=erased.id)
    assert admin.post("/admin/bars", json={"customerId": barred.id}).status < 300
    assert ballot.put().code == admin.delete(ballot.admin_path).code == "ballot_fixed"
    assert sale.audit()["problems"] == []
    ballot.draw()

    published = api.get(fixed["path"])
    assert "immutable" in published.headers["Cache-Control"]
    assert published.text.splitlines() == [
        f"onsale-ballot-1\t{sale.id}\t{CHAIN}\t1000",
        *sorted(lines),
    ]
    verify = python_function("guides/ballot.md", "drawn_order")
    order = verify(published.body, digest, 1000, VALUE)
    for entry in map(ballot.entry, [*fans, barred]):
        assert entry["rank"] == order.index(entry["line"]) + 1
    for text, round_number in (published.body + b"x\t1\n", 1000), (published.body, 42):
        with pytest.raises(AssertionError):
            verify(text, digest, round_number, VALUE)
    api.get(f"{ballot.path}/entries.txt", query={"sha256": VALUE}).expect(404)
    for table in "ballot_entries", "mails":
        left = f"SELECT 1 FROM {table} WHERE email IN (%s, %s)"
        assert not db.execute(left, [gone.email, erased.email]).rowcount


def test_a_long_list_is_whole_after_a_kill(stack, api, db, new_sale):
    ballot = Ballot(stack, sale := new_sale())
    db.execute(CROWD, [sale.id, 4500])
    [key] = db.execute("SELECT key FROM ballot_of('event', %s)", [sale.id]).fetchone()
    waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND locktype = 'transactionid'"

    with db.transaction(force_rollback=True):  # the second page of entries waits for this one
        db.execute("INSERT INTO ballot_pages VALUES (%s, 2, 0, gen_random_uuid(), '')", [key])
        ballot.update("closes_at = now()")
        wait_until(lambda: db.execute(waiting).rowcount)
        stack["booking-service"].kill()
    stack["booking-service"].start()

    fixed = ballot.wait_for("fixed")["list"]
    text = api.get(f"{ballot.path}/entries.txt").body
    lines = text.splitlines()[1:]
    assert (sha256(text).hexdigest(), fixed["entries"]) == (fixed["sha256"], 4500)
    assert (len(lines), lines) == (4500, sorted(set(lines)))
    db.execute("DELETE FROM ballot_entries WHERE id = %s", [lines[0][:36].decode()])
    assert [problem["code"] for problem in sale.audit()["problems"]] == ["ballot_list_wrong"]
    assert api.get(fixed["path"]).body == text


def test_a_late_list_is_refused_until_there_is_a_new_round(stack, api, db, new_sale):
    ballot = Ballot(stack, sale := new_sale())
    fan = ballot.fan()

    refused = ballot.miss_round()

    # Nor can a replica that had the whole list hashed a moment too late still fix it.
    with db.transaction(force_rollback=True):
        db.execute("UPDATE ballots SET state = 'fixing' WHERE state = 'refused'")
        db.execute("SELECT seal_ballot(id, 'x', NULL) FROM ballot_of('event', %s)", [sale.id])
        assert not db.execute("SELECT 1 FROM ballots WHERE sha256 = 'x'").rowcount
    assert ballot.type_value(VALUE).code == "not_waiting"
    api.get(f"{ballot.path}/entries.txt").expect(404)
    assert [problem["code"] for problem in sale.audit()["problems"]] == ["ballot_refused"]
    assert any("put off" in mail["Subject"] for mail in Inbox(stack).to(fan.email, 2))

    [earlier] = ballot.put(closes_in=2).expect(200)["earlier"]
    assert (earlier["round"], earlier["refused"]) == (refused["beacon"]["round"], True)
    assert "new closing time" in Inbox(stack).to(fan.email, 3)[2]["Subject"]
    assert ballot.close()["list"]["entries"] == 1


def test_two_relays_must_agree_and_none_may_differ(stack, new_sale):
    ballot, early = Ballot(stack, new_sale()), Ballot(stack, new_sale())
    early.update("closes_at = now(), round = 42")
    ballot.close(1000)
    other_value = {"signature": ROUNDS[42]["signature"], "randomness": ROUNDS[42]["randomness"]}

    def wait_for_fault(*parts):
        wait_until(lambda: all(part in (ballot.read()["beaconFault"] or "") for part in parts))

    with Relays() as relays:
        relays.lies = {0: {"round": 999}, 1: {"randomness": ROUNDS[42]["randomness"]}}
        stack.replica("booking-service", ONSALE_BEACON_RELAYS=relays.url, ONSALE_DRAIN_MS=0)
        ballot.reach_round()
        wait_for_fault("Fewer than two", "Relay 1: it gave another round", "Relay 2: its random")
        relays.lies = {2: other_value}
        wait_for_fault("different values")
        relays.lies = {0: None}
        beacon = ballot.wait_for("drawing", "drawn")["beacon"]

    assert (beacon["value"], beacon["typed"]) == (VALUE, False)
    assert {path.split("/")[-1] for path in relays.asked} == {"1000"}
    assert early.read()["state"] == "fixed"


def test_the_value_can_be_typed_once_and_only_when_the_relays_have_failed(stack, api, new_sale):
    ballot = Ballot(stack, new_sale())
    digest = ballot.close()["list"]["sha256"]
    assert ballot.type_value(VALUE).code == "not_waiting"
    assert "names no relay" in ballot.reach_round()["beaconFault"]

    for wrong in VALUE[:-1], VALUE[:-1] + "g", CHAIN, digest, 7:
        ballot.type_value(wrong).expect(422)
    ballot.type_value(VALUE.upper()).expect(200)

    assert ballot.type_value(ROUNDS[42]["randomness"]).code == "not_waiting"
    beacon = api.get(ballot.path).expect(200)["beacon"]
    assert (beacon["value"], beacon["typed"]) == (VALUE, True)
    assert beacon["url"].endswith(f"/{CHAIN}/public/1000")


@pytest.mark.parametrize("relays", ["{0}", "{0},{0}/", "{0},127.0.0.1:1"])
def test_relays_that_could_not_agree_are_refused_at_the_start(stack, relays):
    result = stack.run("booking-service", ONSALE_BEACON_RELAYS=relays.format("http://127.0.0.1:1"))

    assert result.returncode != 0
    assert "ONSALE_BEACON_RELAYS" in result.stdout + result.stderr
