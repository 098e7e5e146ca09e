"""Changes of slot that meet each other, the door, a refund or a payment, on two replicas."""

from functools import partial

from harness.books import balanced_books
from harness.concurrency import race
from harness.sale import tally
from harness.visits import CHEAP, DEAR, SAME, USUAL, Attraction

ONE = {"adult": 1}


def run(call):
    return call()


def test_changes_into_a_last_place_and_in_opposite_directions(stack, admin, replicas):
    zoo = Attraction(stack, capacity=6)
    early = [zoo.visit(USUAL, tiers=ONE) for _ in range(3)]
    late = [zoo.visit(SAME, tiers=ONE) for _ in range(3)]
    zoo.visit(CHEAP, tiers={"adult": 2}), zoo.visit(CHEAP, tiers={"adult": 3})

    def meet(wishes):
        return zoo.collide(
            [partial(zoo.exchange, *wish, via=replicas[nth % 2]) for nth, wish in enumerate(wishes)]
        )

    swaps = [(it, SAME) for it in early] + [(it, USUAL) for it in late]
    assert tally(meet(swaps)) == {200: 6}
    assert tally(meet([(it, CHEAP) for it in early + late])) == {200: 1, "not_enough_places": 5}
    assert (zoo.taken_by_slot()[CHEAP], zoo.due()) == ((0, 6), [1000])
    balanced_books(admin, zoo)


def test_a_ticket_is_used_or_moved_and_never_both(stack, admin, db):
    zoo = Attraction(stack, capacity=20)
    orders = [zoo.signed(it) for it in [zoo.visit(tiers=ONE) for _ in range(8)]]
    changes = [zoo.exchange(it, DEAR).expect(201) for it in orders[:4]]
    # Only the door's clock says that the slot has begun, so that the buyers may still change.
    zoo.patch(entryGraceMinutes=60, exchanges={"untilHoursBefore": 0}).expect(200)
    db.execute(
        "UPDATE pools SET starts_at = now() + interval '30 min', "
        "last_entry_at = now() + interval '1 h' "
        "WHERE key = (SELECT pool_key FROM orders WHERE id = %s)",
        [orders[0]["orderId"]],
    )
    moves = [partial(zoo.pay, it) for it in changes]
    moves += [partial(zoo.exchange, it, SAME) for it in orders[4:]]

    for order, move in zip(orders, moves, strict=True):
        scanned, _ = race(run, [partial(zoo.scan, order["tickets"][0]["code"]), move])

        assert (scanned, zoo.slot_of(order) == USUAL) in (("admitted", True), ("void", False))
    balanced_books(admin, zoo)


def test_a_refund_that_meets_a_change_gives_back_all_that_was_paid(stack, admin):
    zoo = Attraction(stack, capacity=20)
    for nth in range(4):
        order = zoo.visit()
        change = zoo.exchange(order, DEAR).expect(201)
        calls = [partial(zoo.pay, change), partial(zoo.exchange, order, CHEAP)]

        race(run, [*calls[nth % 2 :], partial(zoo.refund, order)])

    books = balanced_books(admin, zoo)
    assert (books["net"], zoo.taken_by_slot()) == (0, {})
    assert {it["net"] for it in books["unapplied"]} <= {0}
