"""Cancelling 20,000 orders, with a kill in the middle, and another event's sale beside it.

The orders are bought over HTTP, as in selling.py. The relay, Kafka, ticket-service and the mail run
throughout. The other sale's rounds follow one another with no pause, before the cancellation,
during it and after it. The baseline is the mean of before and after. With --seconds=1 the run is a
tenth of the size, to try it out.
"""

import json
import time
from collections.abc import Callable, Iterator

from stack.stack import NAMES, Stack

from .catalogue import benchmark
from .database import psql
from .events import SEAT_BY_NUMBER, admin, new_row
from .figure import BenchError, Figure, Limit, Plan
from .purchases import check_sold, rush

ORDERS = 20_000
BUYERS_FOR_A_SECOND = 500
MOST_ROUNDS = 3  # the cancellation must outlast them
PATIENCE_SECONDS = 3600
UNSIGNED = "SELECT count(*) FROM tickets WHERE code IS NULL AND status = 'valid'"
UNSENT = "SELECT count(*) FROM mails WHERE status = 'due'"
AWAITED = "SELECT count(*) FROM awaited_mails"
NOT_REFUNDED_ONCE = """
    SELECT count(*) FROM orders o
    WHERE event_key = (SELECT key FROM events WHERE id = :'event')
      AND (status <> 'REFUNDED'
           OR ARRAY(SELECT amount FROM refunds WHERE order_id = o.id::text) <> ARRAY[total]
           OR ARRAY(SELECT status FROM mails WHERE order_id = o.id AND kind = 'refund') <> '{sent}')
"""


@benchmark("cancelling", servers=tuple(NAMES))
def measure_cancelling(stack: Stack, plan: Plan) -> Iterator[Figure | Limit]:
    orders = ORDERS if plan.seconds > 1 else ORDERS // 10
    buyers, rounds = BUYERS_FOR_A_SECOND * plan.seconds, min(plan.rounds, MOST_ROUNDS)
    event = new_row(stack, orders)
    rush(stack, plan, event, SEAT_BY_NUMBER, orders, pay=True)
    others = [new_row(stack, buyers) for _ in range(3 * rounds)]

    def done() -> int:
        return int(admin(stack, "GET", f"{event}/changes")["changes"][0]["ordersDone"])

    def sell() -> float:
        other = others.pop()
        rate = rush(stack, plan, other, SEAT_BY_NUMBER, buyers, pay=True)
        check_sold(stack, other, buyers)
        return rate

    _wait_for_mail(stack)
    before = [sell() for _ in range(rounds)]
    _wait_for_mail(stack)
    began = time.monotonic()
    admin(stack, "POST", f"{event}/cancel", json.dumps({"message": "The singer is ill."}))
    answered = time.monotonic()
    beside = [sell() for _ in range(rounds)]
    if done() == orders:
        raise BenchError("the cancellation was over before the sale beside it")

    _wait_for(lambda: done() >= orders // 2)
    stack.servers["booking-service"].process.kill()
    stack.servers["booking-service"].bring_up()
    _wait_for(lambda: done() == orders)
    ended = time.monotonic()
    _wait_for_mail(stack)
    after = [sell() for _ in range(rounds)]

    wrong = int(psql(stack, NOT_REFUNDED_ONCE, event=event))
    if wrong or not admin(stack, "GET", f"{event}/audit")["ok"]:
        raise BenchError(f"the audit fails, or {wrong} orders were not refunded and told once")
    yield Figure(
        f"Purchases a second while {orders:,} orders of another event are cancelled",
        "the same sale alone",
        "/s",
        lowest_ratio=0.8,
        ours=beside,
        baseline=[(first + last) / 2 for first, last in zip(before, after, strict=True)],
    )
    yield Limit("The answer to the request to cancel", "s", ours=[answered - began])
    yield Limit("Until every order was refunded", "s", ours=[ended - began])


def _wait_for_mail(stack: Stack) -> None:
    _wait_for(lambda: not any(int(psql(stack, count)) for count in (UNSIGNED, AWAITED, UNSENT)))


def _wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise BenchError("the work in the background did not end")
        time.sleep(0.25)
