"""Creating an event and changing its settings."""

import time
from datetime import datetime

import pytest

from harness import race, unique, wait_until
from harness.sale import NO_QUEUE

REQUIRED = {"name": "Summer Tour", "currency": "EUR"}
DEFAULTS = {
    "timeZone": "UTC",
    "published": True,
    "venue": None,
    "seller": None,
    "description": None,
    "terms": None,
    "doorsAt": None,
    "startsAt": None,
    "endsAt": None,
    "saleClosesAt": None,
    "maxPerCustomer": 4,
    "holdSeconds": 300,
    "entryGraceMinutes": 10,
    "transfers": {"enabled": True, "until": None},
    "exchanges": {"enabled": True, "untilHoursBefore": 24, "refunds": False},
    "waitlist": {"enabled": False, "offerSeconds": 43200, "returns": False},
    "names": {"required": False, "until": None},
    "resaleNotice": None,
    "codesAt": None,
    "codesHoursBefore": None,
    "guests": False,
    "tiers": [],
    "fees": None,
    "tax": None,
    "queue": {
        "enabled": True,
        "order": "fifo",
        "maxActive": 5000,
        "admitPerSecond": 500,
        "turnSeconds": 600,
        "claimSeconds": 90,
        "graceSeconds": 600,
        "pollsPerSecond": 100000,
        "paused": False,
        "message": None,
        "requireJwt": False,
        "inviteOnly": False,
        "lanes": [],
    },
}
FROZEN_CHANGES = [
    {"currency": "USD"},
    {"timeZone": "Asia/Tokyo"},
    {"saleOpensAt": "2999-01-01T00:00:00Z", "queue": {"order": "lottery"}},
]


@pytest.fixture
def path():
    return f"/admin/events/{unique('gig')}"


def test_a_new_event_takes_the_defaults_and_is_on_sale_now(admin, path):
    before = time.time()
    event = admin.put(path, json=REQUIRED).expect(201)

    assert admin.get(path).expect(200) == event
    assert before - 1 <= datetime.fromisoformat(event.pop("saleOpensAt")).timestamp() <= time.time()
    assert event == REQUIRED | DEFAULTS | {"id": path.rpartition("/")[2]}


def test_put_replaces_and_each_setting_left_out_takes_its_own_default(admin, path):
    admin.put(path, json=REQUIRED | {"holdSeconds": 9, "queue": {"paused": True}}).expect(201)

    event = admin.put(path, json=REQUIRED | {"queue": {"maxActive": 7}}).expect(200)

    assert event["holdSeconds"] == 300
    assert event["queue"] == DEFAULTS["queue"] | {"maxActive": 7}


def test_a_put_that_leaves_out_transfers_and_exchanges_does_not_turn_them_on(admin, path):
    off = {"transfers": {"enabled": False}, "exchanges": {"enabled": False}}
    admin.put(path, json=REQUIRED | off).expect(201)

    event = admin.put(path, json=REQUIRED).expect(200)

    assert (event["transfers"]["enabled"], event["exchanges"]["enabled"]) == (False, False)


def test_patch_merges_and_null_restores_a_default(new_sale):
    sale = new_sale(holdSeconds=9, maxPerCustomer=2, queue={"maxActive": 7, "message": "Soon"})

    event = sale.patch(holdSeconds=None, queue={"paused": True, "message": None}).expect(200)

    assert (event["holdSeconds"], event["maxPerCustomer"]) == (300, 2)
    assert event["queue"] == DEFAULTS["queue"] | {"maxActive": 7, "paused": True}


def test_what_get_shows_can_be_put_back_in_the_middle_of_a_sale(new_sale, admin):
    sale = new_sale(timeZone="Asia/Tokyo", startsAt="2999-03-01T19:00:00+09:00", name="夏の祭り")
    sale.buy(sale.admit(), "A-1")
    event = admin.get(sale.admin_path).expect(200)

    assert admin.put(sale.admin_path, json=event).expect(200) == event
    assert sale.taken() == {"A-1": "SOLD"}


def test_parallel_patches_of_different_settings_are_all_kept(new_sale, admin):
    sale = new_sale()
    names = ["maxActive", "admitPerSecond", "turnSeconds", "claimSeconds", "graceSeconds"]

    race(lambda name: sale.patch(queue={name: 77}).expect(200), names)

    queue = admin.get(sale.admin_path).expect(200)["queue"]
    assert queue == DEFAULTS["queue"] | dict.fromkeys(names, 77)


def test_of_parallel_puts_exactly_one_creates(admin, path):
    replies = race(lambda _: admin.put(path, json=REQUIRED), range(6))
    assert sorted(reply.status for reply in replies) == [200] * 5 + [201]


def test_a_change_reaches_another_replica(stack, new_sale):
    sale = new_sale(queue=NO_QUEUE, maxPerCustomer=1)
    other = stack.replica("booking-service").client
    sale.hold(sale.buyer(), "A-1", "A-2", via=other).expect(409, "limit_exceeded")

    sale.patch(maxPerCustomer=2).expect(200)

    wait_until(lambda: sale.hold(sale.buyer(), "A-1", "A-2", via=other).status == 201)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"name": None}, "name"),
        ({"name": ""}, "name"),
        ({"currency": None}, "currency"),
        ({"currency": "XYZ"}, "currency"),
        ({"timeZone": "Mars/Olympus"}, "timeZone"),
        ({"startsAt": "2027-03-01T10:00:00"}, "startsAt"),
        ({"saleOpensAt": "2027-02-30T10:00:00Z"}, "saleOpensAt"),
        ({"saleClosesAt": "2001-01-01T00:00:00Z"}, "saleClosesAt"),
        ({"maxPerCustomer": 0}, "maxPerCustomer"),
        ({"maxPerCustomer": 2**40}, "maxPerCustomer"),
        ({"holdSeconds": "300"}, "holdSeconds"),
        ({"holdSecond": 300}, "holdSecond"),
        ({"id": "another"}, "id"),
        ({"transfers": {"until": "soon"}}, "transfers.until"),
        ({"exchanges": {"untilHoursBefore": -1}}, "exchanges.untilHoursBefore"),
        ({"names": {"require": True}}, "names.require"),
        ({"resaleNotice": "x" * 401}, "resaleNotice"),
        ({"codesAt": "2037-03-01T10:00:00Z", "codesHoursBefore": 2}, "codesAt"),
        ({"codesAt": "2037-03-01T10:00:01Z", "startsAt": "2037-03-01T10:00:00Z"}, "codesAt"),
        ({"queue": False}, "queue"),
        ({"queue": {"order": "random"}}, "queue.order"),
        ({"queue": {"paused": "yes"}}, "queue.paused"),
        ({"queue": {"maxactive": 5}}, "queue.maxactive"),
    ],
    ids=str,
)
def test_a_wrong_or_unknown_field_is_named_and_changes_nothing(admin, path, change, field):
    assert field in admin.put(path, json=REQUIRED | change).expect(422, "invalid_request")["detail"]
    event = admin.put(path, json=REQUIRED).expect(201)

    assert field in admin.patch(path, json=change).expect(422, "invalid_request")["detail"]
    assert admin.get(path).expect(200) == event


@pytest.mark.parametrize("event_id", ["Summer", "a_b", "x" * 41])
def test_an_id_is_up_to_forty_small_letters_digits_and_hyphens(admin, event_id):
    admin.put(f"/admin/events/{event_id}", json=REQUIRED).expect(422, "invalid_request")


@pytest.mark.parametrize("change", FROZEN_CHANGES, ids=["currency", "time zone", "order"])
def test_some_settings_can_change_only_until_someone_joins_or_orders(new_sale, change):
    joined, ordered = new_sale(), new_sale(queue=NO_QUEUE)
    joined.join(joined.buyer()).expect(200)
    ordered.hold(ordered.buyer(), "A-1").expect(201)

    joined.patch(**change).expect(409, "setting_fixed")
    ordered.patch(**change).expect(409, "setting_fixed")
    new_sale().patch(**change).expect(200)


def test_the_currency_cannot_change_under_a_first_hold_in_flight(new_sale):
    sale = new_sale(queue=NO_QUEUE)

    held, changed = sale.collide(
        [lambda: sale.hold(sale.buyer(), "A-1"), lambda: sale.patch(currency="USD")]
    )

    assert held.expect(201)["currency"] == "EUR"
    changed.expect(409, "setting_fixed")


ADMIN_ROUTES = [
    ("GET", ""),
    ("PATCH", ""),
    ("GET", "/seats"),
    ("PUT", "/seats"),
    ("GET", "/stats"),
    ("GET", "/audit"),
]


@pytest.mark.parametrize(("method", "suffix"), ADMIN_ROUTES)
def test_an_unknown_event_is_not_found(admin, path, method, suffix):
    admin.request(method, path + suffix, body=None if method == "GET" else "{}").expect(404)


@pytest.mark.parametrize(("method", "suffix"), [("PUT", ""), *ADMIN_ROUTES])
def test_only_the_admin_key_opens_an_admin_route(stack, api, signer, path, method, suffix):
    key = stack.settings["ONSALE_ADMIN_KEY"]
    for token in (None, key[:-1], key + "x", signer.jwt("fan")):
        api.request(method, path + suffix, token=token).expect(401)


def test_a_new_currency_over_stored_prices_is_warned_of(new_sale):
    sale = new_sale()

    assert "warnings" not in sale.patch(name="Autumn Tour").expect(200)
    assert "minor units" in sale.patch(currency="JPY").expect(200)["warnings"][0]
