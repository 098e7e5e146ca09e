"""The checker of `make chaos` passes an honest sale, and each of its checks can fail.

One short sale is really run, and copies of its evidence are doctored. The line's rules turn on
exact moments, so they are tried on histories that are made up.
"""

import copy
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from chaos.buyers import Crowd
from chaos.checker.evidence import Evidence
from chaos.checker.history import Exchange, Fault, History
from chaos.checker.judge import PROMISES, gather, judge
from chaos.checker.rows import Rows
from chaos.sabotage import SABOTAGES, Patch, SabotageError
from chaos.site import Site
from harness import wait_until

NO_ROWS = Rows({}, {}, [], [], {})


@pytest.fixture(scope="module")
def honest(stack, tmp_path_factory):
    names = "URL", "ADMIN_KEY", "JWT_SECRET", "WEBHOOK_SECRET", "POSTGRES_URL", "KAFKA_BROKERS"
    settings = (stack.settings[f"ONSALE_{name}"] for name in names)
    site = Site(*settings, stack.folder.path / "mail", tmp_path_factory.mktemp("history"))
    crowd = Crowd(site, seed=1, answer_seconds=15)
    crowd.open_sale()
    began = time.monotonic()
    crowd.start()
    try:
        wait_until(lambda: crowd.first_purchase_after(began + 2.5), timeout=30)
    finally:
        history = crowd.finish()
    return gather(site, history)


@pytest.fixture
def sale(honest):
    return copy.deepcopy(honest)


def complaints(promise, evidence):
    return "\n".join(judge(promise, evidence).violations)


def paid_orders(sale):
    """Those that nobody has refunded."""
    refunded = {each.order for each in sale.history.of("refund")}
    return [o for o in sale.rows.orders.values() if o["applied"] and o["id"] not in refunded]


def answers_about(sale, order, action):
    return [
        each
        for each in sale.history.of(action)
        if each.succeeded and order["id"] in (each.order, each.answer.get("orderId"))
    ]


def test_an_honest_sale_keeps_every_promise(honest):
    for promise in PROMISES:
        verdict = judge(promise, honest)
        assert verdict.violations == []
        assert verdict.examined > 0


@pytest.mark.parametrize("promise", PROMISES)
def test_a_promise_with_nothing_to_examine_is_not_kept(promise):
    verdict = judge(promise, Evidence(History("empty", 0, [], []), [], [], NO_ROWS))
    assert not verdict.kept
    assert "to examine" in verdict.violations[0]


def test_two_valid_tickets_for_one_place(sale):
    first, second, *_ = paid_orders(sale)
    second["tickets"][0]["place_key"] = first["tickets"][0]["place_key"]
    both = ", ".join(sorted([first["id"], second["id"]]))
    assert f"has 2 valid tickets, of orders {both}" in complaints(1, sale)


def test_a_sold_place_that_is_free_again(sale):
    order = paid_orders(sale)[0]
    sale.rows.places[order["tickets"][0]["place_key"]] |= {"order_id": None, "is_sold": False}
    assert f"can be sold again, though order {order['id']}" in complaints(1, sale)


def test_one_seat_shown_to_two_buyers_though_the_rows_are_sound(sale):
    for order in paid_orders(sale)[:2]:
        for hold in answers_about(sale, order, "hold"):
            hold.answer["items"][0]["seat"] = "Z-1"
            hold.event = order["event"] = "one-event"
    assert "Z-1 has room for 1" in complaints(1, sale)


def test_a_slot_that_is_promised_past_its_capacity(sale):
    for change in sale.history.of("stock"):
        change.terms["capacities"] = dict.fromkeys(change.terms["capacities"], 1)
    assert "T10:00 has room for 1" in complaints(1, sale)


@pytest.mark.parametrize(
    ("promise", "doctor", "complaint"),
    [
        (1, lambda order: order["tickets"][0].update(place_key=-1), "which does not exist"),
        (2, lambda order: order.update(total=1), "do not add up to its total"),
        (2, lambda order: order["lines"][0].update(seat="Z-1"), "held Z-1, and has a ticket for"),
        (2, lambda order: order["tickets"][0].update(status="void"), "is owed 0"),
        (2, lambda order: order.update(status="REFUNDED"), "is REFUNDED, with 0 of"),
        (2, lambda order: order["tickets"].pop(), "tickets that are not one for each"),
        (2, lambda order: order["applied"][0].update(amount=1), "was paid by [(1, 'EUR')]"),
        (2, lambda order: order["lines"][0].update(price=1), "than its buyer was shown"),
        (2, lambda order: order.update(status="EXPIRED"), "is EXPIRED, with"),
        (3, lambda order: order["applied"][0].update(outcome="refundDue"), "stored as refundDue"),
        (3, lambda order: order["applied"][0].update(amount=1), "was sent as"),
        (3, lambda order: order["tickets"][0].update(status="void"), "nobody refunded it"),
        (3, lambda order: order["applied"][0].update(outcome="ignored"), "took money"),
        (3, lambda order: order["applied"][0].update(outcome="refundDue"), "with refunds of []"),
        (3, lambda order: order["tickets"].clear(), "bought no tickets"),
        (5, lambda order: order.update(customer="another"), "went to"),
        (5, lambda order: order["tickets"][0].update(code=None), "is not signed"),
        (5, lambda order: order["tickets"][0].update(code="A" * 154), "has a false code"),
        (8, lambda order: order.update(customer="another"), "and is gone"),
    ],
)
def test_a_doctored_order_is_named(sale, promise, doctor, complaint):
    order = paid_orders(sale)[0]
    doctor(order)
    assert any(
        complaint in each and order["id"] in each for each in judge(promise, sale).violations
    )


@pytest.mark.parametrize(
    ("promise", "action", "doctor", "complaint"),
    [
        (2, "hold", lambda each: each.answer["items"][0].update(price=1), "was held at [1"),
        (2, "hold", lambda each: each.answer["items"].pop(), "that was asked for"),
        (3, "notice", lambda each: setattr(each, "status", 400), "was refused with {400}"),
        (3, "notice", lambda each: setattr(each, "status", 503), "was not acknowledged"),
    ],
)
def test_a_doctored_answer_is_named(sale, promise, action, doctor, complaint):
    order = paid_orders(sale)[0]
    for exchange in answers_about(sale, order, action):
        doctor(exchange)
    assert any(
        complaint in each and order["id"] in each for each in judge(promise, sale).violations
    )


def test_a_repeated_hold_that_made_another_order(sale):
    hold = answers_about(sale, paid_orders(sale)[0], "hold")[0]
    sale.history.exchanges.append(replace(hold, answer=hold.answer | {"orderId": "another"}))
    assert f"Idempotency-Key {hold.key} made several orders" in complaints(2, sale)


def test_a_payment_that_nobody_sent(sale):
    sale.rows.payments.append(sale.rows.payments[0] | {"id": "sly"})
    assert complaints(3, sale) == "payment sly is stored, but was never sent"


def test_an_acknowledged_refund_that_voided_nothing(sale):
    order = paid_orders(sale)[0]["id"]
    sale.history.exchanges.append(Exchange("refund", "", 0, 0, None, 200, {}, order=order))
    assert f"of order {order} is valid, though its refund was acknowledged" in complaints(3, sale)


def test_an_order_that_was_missing_for_a_moment(sale):
    order = paid_orders(sale)[0]["id"]
    sale.history.exchanges.append(Exchange("read", "", 0, 0, None, 404, {}, order=order))
    assert f"order {order} was not found" in complaints(8, sale)


@pytest.mark.parametrize("times", [0, 2])
def test_an_acknowledged_payment_that_is_not_stored_once(sale, times):
    [payment] = paid_orders(sale)[0]["applied"]
    sale.rows.payments.remove(payment)
    sale.rows.payments += [payment] * times
    assert f"and is stored {times} times" in complaints(3, sale)
    assert payment["id"] in complaints(3, sale)


def test_a_limit_passed_for_a_moment_by_holds_that_lapsed(sale):
    order = paid_orders(sale)[0]
    lapsed = {"id": "lapsed", "status": "EXPIRED", "applied": [], "tickets": []}
    lapsed |= {"lines": order["lines"][:1] * 4, "created": order["created"] - 1}

    sale.rows.orders["lapsed"] = order | lapsed | {"expires": order["created"]}
    assert order["id"] not in complaints(4, sale)
    sale.rows.orders["lapsed"]["expires"] += 0.001
    assert f"{order['id']}, lapsed" in complaints(4, sale)


def test_a_limit_passed_in_what_a_buyer_was_shown(sale):
    order = paid_orders(sale)[0]
    for hold in answers_about(sale, order, "hold"):
        hold.answer["items"] *= 5
    assert f"by the answers, {order['customer']} had more than 4" in complaints(4, sale)


def test_a_sale_that_kafka_lacks(sale):
    order = paid_orders(sale)[0]["id"]
    sale.messages = [m for m in sale.messages if (m.topic, m.key) != ("ticket-issued", order)]
    assert complaints(5, sale) == f"Kafka lacks a ticket-issued for order {order}"


def test_a_message_under_another_key(sale):
    sale.messages[0].key = "another"
    assert complaints(5, sale).endswith("has the key another")


def test_a_lost_order_shows_in_kafka_the_mail_and_the_history(sale):
    order = sale.rows.orders.pop(paid_orders(sale)[0]["id"])
    assert f"a ticket-issued for order {order['id']} that PostgreSQL lacks" in complaints(5, sale)
    assert f"was mailed about order {order['id']}" in complaints(5, sale)
    assert f"order {order['id']} was shown to {order['customer']}" in complaints(8, sale)


def test_a_mail_may_repeat_only_under_its_own_id_and_must_be_sent(sale):
    order = paid_orders(sale)[0]["id"]
    mail = next(each for each in sale.mails if each.order == order and each.has_tickets)
    sale.mails.append(mail)
    sale.messages *= 2
    assert complaints(5, sale) == ""
    sale.mails.append(replace(mail, message_id="<another>"))
    assert f"order {order} got 2 mails with tickets" in complaints(5, sale)
    sale.mails = [each for each in sale.mails if each.order != order]
    assert f"order {order} got 0 mails with tickets" in complaints(5, sale)


def test_an_order_of_a_customer_who_never_had_a_turn(sale):
    hall = f"{sale.history.name}-hall"
    sale.rows.orders["sly"] = paid_orders(sale)[0] | {"id": "sly", "event": hall, "customer": "x"}
    assert complaints(7, sale) == "x has order sly, made in no turn"


class Story:
    """A made-up line with room for two, whose turns last 4 s. Each answer takes 10 ms."""

    def __init__(self):
        self.history = History("story", 0, [], [])
        queue = {"maxActive": 2, "turnSeconds": 4, "claimSeconds": 8}
        self.add("open", "", 0, request={"queue": queue})

    def add(self, action, customer, at, status=200, answer=None, request=None, **more):
        exchange = Exchange(action, "gig", at, at + 0.01, request, status, answer or {}, customer)
        self.history.exchanges.append(replace(exchange, **more))

    def waits(self, customer, *moments, **fields):
        for at in moments:
            self.add("poll", customer, at, answer={"state": "waiting"} | fields)

    def turn(self, customer, at, leaves=None):
        expires = datetime.fromtimestamp(at + 4, UTC).isoformat()
        answer = {"state": "admitted", "accessToken": customer, "expiresAt": expires}
        self.add("poll", customer, at, answer=answer)
        if leaves:
            self.add("leave", customer, leaves, 204)

    def holds(self, customer, at, token):
        self.add("hold", customer, at, 201, {"orderId": "the-order"}, key="k", token=token)

    def fault(self, kind, target, began, ended):
        self.history.faults.append(Fault(kind, target, began, ended))

    def complaints(self, promise):
        self.history.exchanges.sort(key=lambda each: each.sent)
        violations = judge(promise, Evidence(self.history, [], [], NO_ROWS)).violations
        return "\n".join(each for each in violations if "to examine" not in each)


@pytest.fixture
def story():
    return Story()


@pytest.mark.parametrize(
    ("polls", "fault", "is_overtaken"),
    [
        ([1, 3, 6], None, True),
        ([1, 3], None, False),  # may have been called too, and not have looked yet
        ([1, 12], None, False),  # may have missed a call
        ([1, 3, 6], ("failover-by-kill", "redis", 3.5, 4), False),
        ([1, 3, 6], ("failover-by-kill", "redis", 0, 0.5), True),
        ([1, 3, 6], ("failover-by-kill", "postgres", 3.5, 4), True),
    ],
)
def test_a_later_arrival_who_is_called_first(story, polls, fault, is_overtaken):
    story.waits("early", *polls)
    story.waits("late", 2)
    story.turn("late", 5)
    if fault:
        story.fault(*fault)
    assert ("late had a turn at 5.00 s, while early" in story.complaints(6)) == is_overtaken


@pytest.mark.parametrize(
    ("first_leaves", "fault", "is_too_many"),
    [
        (None, None, True),
        (2.5, None, False),
        (None, ("wipe", "redis", 1.2, 1.5), False),  # the first turn is forgotten
        (None, ("wipe", "redis", 0.2, 0.5), True),  # all three began after it
        (None, ("kill", "admitter-leader", 1.2, 1.5), True),
    ],
)
def test_three_turns_where_two_may_run(story, first_leaves, fault, is_too_many):
    story.turn("a", 1, first_leaves)
    story.turn("b", 2)
    story.turn("c", 3)
    if fault:
        story.fault(*fault)
    assert ("in their turns: a, b, c" in story.complaints(6)) == is_too_many


def test_those_who_are_called_and_have_not_polled_yet_count_too(story):
    for joins, customer in enumerate("abc", start=1):
        story.waits(customer, joins)
    story.turn("c", 4, leaves=4.2)
    story.turn("b", 5, leaves=5.2)
    story.turn("a", 6, leaves=6.2)
    assert "in their turns: a, b, c" in story.complaints(6)


@pytest.mark.parametrize(
    ("at", "token", "fault", "complaint"),
    [
        (1.5, "fan", None, ""),
        (1.5, None, None, "without a token"),
        (1.5, "another", None, "with a token that was not for this customer and event"),
        (3, "fan", None, "after a leave had ended the turn, with Redis in good health"),
        (3, "fan", ("wipe", "redis", 2.4, 2.6), ""),
        (3, "fan", ("wipe", "redis", 0.4, 0.6), "after a leave had ended the turn"),
        (6, "fan", ("wipe", "redis", 2.4, 7), "1.00 s after the turn had expired"),
    ],
)
def test_a_hold_outside_a_turn(story, at, token, fault, complaint):
    story.turn("fan", 1, leaves=2)
    story.holds("fan", at, token)
    if fault:
        story.fault(*fault)
    if complaint:
        assert story.complaints(7).startswith(f"fan got order the-order {complaint}")
    else:
        assert story.complaints(7) == ""


@pytest.mark.parametrize(("turn", "is_lost"), [(5, True), (2.5, False)])
def test_a_wipe_excuses_a_forgotten_call_but_not_a_lost_place(story, turn, is_lost):
    story.waits("early", 1, 6)
    story.waits("late", 2)
    story.turn("late", turn)
    story.fault("wipe", "redis", 3, 4)
    assert ("while early, who had joined earlier" in story.complaints(8)) == is_lost


@pytest.mark.parametrize(("position", "is_lost"), [(3, True), (8, False)])
def test_a_line_that_is_rebuilt_in_another_order(story, position, is_lost):
    story.waits("early", 1)
    story.waits("late", 2)
    story.fault("wipe", "redis", 3, 4)
    story.waits("early", 5, 7, rebuilding=True, position=7)
    story.waits("late", 6, rebuilding=True, position=position)
    assert ("the rebuilt line had early behind late" in story.complaints(8)) == is_lost


@pytest.mark.parametrize(("lost_poll", "is_lost"), [(2, False), (6, True)])
def test_a_place_expires_only_if_a_lost_poll_may_have_used_up_the_turn(story, lost_poll, is_lost):
    story.waits("fan", 1)
    story.add("poll", "fan", lost_poll, status=0)
    story.add("poll", "fan", 7, answer={"state": "expired"})
    assert ("fan kept polling, and at 7.00 s was told expired" in story.complaints(8)) == is_lost


def test_a_line_that_never_moves_again(story):
    story.turn("fan", 1)
    story.fault("kill", "admitter-leader", 2, 3)
    assert story.complaints(8) == "nobody had a turn after the last fault"


@pytest.mark.parametrize("name", [name for name, each in SABOTAGES.items() if each.patches])
def test_the_proofs_sabotage_still_applies(db, name):
    sabotage = SABOTAGES[name]
    for patch in sabotage.patches:
        assert patch.new in sabotage.sql()
        with db.transaction(force_rollback=True):
            db.execute(patch.applied())


def test_a_stale_patch_says_so():
    with pytest.raises(SabotageError, match=r"sell\.sql no longer applies"):
        Patch("sell.sql", old="what was never there", new="").applied()
