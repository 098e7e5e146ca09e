"""What the answers to joins and polls prove about the line, without a look into Redis.

Nobody sees a call. It lies between the last poll that said `waiting` and the start of the turn,
which is the turn's `expiresAt` less its length. Each customer joins one line, once.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from .history import CLOCK_SLACK, Exchange, Fault, History, Json, grouped, seconds


@dataclass
class Visit:
    customer: str
    settings: Json  # of the queue
    asks: list[Exchange]  # joins and polls, answered or not
    endings: list[Exchange]  # leaves, and notices of success: either may end a turn

    @cached_property
    def joined_by(self) -> float:
        return min((each.answered for each in self.asks if each.succeeded), default=math.inf)

    @cached_property
    def waits(self) -> list[Exchange]:
        return [each for each in self.asks if each.answer.get("state") in ("waiting", "soldOut")]

    @cached_property
    def admission(self) -> Exchange | None:
        return next((each for each in self.asks if each.answer.get("state") == "admitted"), None)

    @cached_property
    def expires(self) -> float:
        return seconds(self.admission.answer["expiresAt"]) if self.admission else math.inf

    @property
    def turn_began(self) -> float:
        return self.expires - int(self.settings["turnSeconds"])

    @property
    def called_after(self) -> float:
        return (self.waits[-1] if self.waits else self.asks[0]).sent

    @property
    def turn_ran_until(self) -> float:
        return min([self.expires - CLOCK_SLACK, *(each.sent for each in self.endings)])


@dataclass(frozen=True)
class Overtaking:
    passed: Visit
    by: Visit
    across_a_wipe: bool

    def describe(self, history: History) -> str:
        return (
            f"{self.by.customer} had a turn at {history.clock(self.by.turn_began)}, while "
            f"{self.passed.customer}, who had joined earlier and kept polling, still waited"
        )


class Line:
    def __init__(self, history: History, event: str) -> None:
        self.event = event
        self.settings = history.events[event]["queue"]
        self.forgettings = [fault for fault in history.faults if fault.makes_redis_forget]
        exchanges = (each for each in history.exchanges if each.event == event)
        self.visits = []  # in the order of their first try at joining
        for customer, own in grouped(exchanges, lambda each: each.customer).items():
            if asks := [each for each in own if each.action in ("join", "poll")]:
                endings = [each for each in own if _may_end_a_turn(each)]
                self.visits.append(Visit(customer, self.settings, asks, endings))
        self.visits.sort(key=lambda visit: visit.asks[0].sent)

    def behind(self, visit: Visit) -> list[Visit]:
        """Those who certainly joined later, and before the visitor's last poll."""
        first, last = (
            bisect_left(self.visits, moment, key=lambda each: each.asks[0].sent)
            for moment in (visit.joined_by, visit.asks[-1].answered)
        )
        return self.visits[first:last]

    def forgot_between(self, start: float, end: float) -> bool:
        return any(fault.overlaps(start, end) for fault in self.forgettings)

    def stood_since(self, visit: Visit) -> Iterator[tuple[float, Exchange]]:
        """Yields each `waiting` with the moment since which the visitor's place had to count.

        A silence as long as the claim window may hide a missed call. A Redis that forgets its last
        writes may lack the visitor until their next poll. A wipe is no excuse: nobody may be
        called until those who poll are back.
        """
        since, previous = math.inf, None
        partial = [fault for fault in self.forgettings if not fault.wipes_redis]
        for wait in visit.waits:
            if (
                not previous
                or wait.answered - previous.sent >= self.settings["claimSeconds"]
                or any(fault.overlaps(previous.sent, wait.answered) for fault in partial)
            ):
                since = wait.answered
            yield since, wait
            previous = wait

    def overtakings(self) -> Iterator[Overtaking]:
        wipes = [fault for fault in self.forgettings if fault.wipes_redis]
        for visit in self.visits:
            if found := next(self._overtakings_of(visit, wipes), None):
                yield found

    def _overtakings_of(self, visit: Visit, wipes: list[Fault]) -> Iterator[Overtaking]:
        behind = self.behind(visit)
        for since, wait in self.stood_since(visit):
            for other in behind:
                if since < other.called_after and other.turn_began + CLOCK_SLACK < wait.sent:
                    # Both may have been called, and the visitor's call then forgotten.
                    if any(wipe.overlaps(other.turn_began, wait.answered) for wipe in wipes):
                        continue
                    across = any(wipe.overlaps(visit.joined_by, wait.answered) for wipe in wipes)
                    yield Overtaking(visit, other, across)


def lines_of(history: History) -> list[Line]:
    events = history.events.items()
    return [Line(history, event) for event, each in events if each["queue"].get("enabled", True)]


def _may_end_a_turn(exchange: Exchange) -> bool:
    if exchange.action == "notice":
        return bool(exchange.request["status"] == "succeeded")
    return exchange.action == "leave"
