"""Reads what the buyers wrote down. Every time becomes seconds since 1970, like the servers'."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

# The buyers and the servers share a machine, so their clocks differ by rounding and little else.
CLOCK_SLACK = 0.02

Json = dict[str, Any]
K = TypeVar("K")
V = TypeVar("V")


@dataclass
class Exchange:
    action: str
    event: str  # or the tour, if the request was to a tour's line
    sent: float
    answered: float
    request: Any
    status: int  # 0 without an answer
    answer: Json
    customer: str = ""
    order: str = ""
    lane: str | None = None  # the one that a join may enter
    cause: str | None = None  # why a fan who waits by the board polled
    key: str = ""  # a hold's Idempotency-Key
    token: str | None = None  # the access token that a hold showed
    terms: Any = None  # the capacities and prices that the operator asked for

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_unknown(self) -> bool:
        """It may have taken effect, and if a process was frozen, long after it was given up."""
        return self.status == 0 or self.status >= 500

    @property
    def was_refused(self) -> bool:
        return not self.succeeded and not self.is_unknown

    @property
    def done_by(self) -> float:
        return math.inf if self.is_unknown else self.answered


@dataclass
class Fault:
    """Only a fault of Redis excuses anything of the line, and only Kafka's loss a message."""

    kind: str
    target: str
    began: float
    ended: float

    @property
    def troubles_redis(self) -> bool:
        return "redis" in self.target

    @property
    def wipes_redis(self) -> bool:
        return self.troubles_redis and self.kind == "wipe"

    @property
    def wipes_kafka(self) -> bool:
        return self.target == "kafka" and self.kind == "wipe"

    @property
    def makes_redis_forget(self) -> bool:
        """A master that is out of reach may be replaced by one that lacks its last writes."""
        return self.troubles_redis and self.target != "redis-replica"

    def overlaps(self, start: float, end: float) -> bool:
        return self.began <= end and start <= self.ended


@dataclass
class History:
    name: str  # starts the id of every event, and is in every customer's address
    began: float
    exchanges: list[Exchange]  # in the order sent
    faults: list[Fault]
    # Judged apart: `after`, where fans transfer, move and are cancelled on, and `lists`.
    parts: dict[str, "History"] = field(default_factory=dict)

    def of(self, *actions: str) -> list[Exchange]:
        return [each for each in self.exchanges if each.action in actions]

    @property
    def events(self) -> dict[str, Json]:
        """The settings that the operator gave each event."""
        return {each.event: each.request for each in self.of("open") if each.succeeded}

    @property
    def tour_of(self) -> dict[str, str]:
        """By event. Whatever is not here has a line and a limit of its own."""
        tours = (each for each in self.of("tour") if each.succeeded)
        return {event: each.event for each in tours for event in each.request["events"]}

    @property
    def owners(self) -> dict[str, Json]:
        """The settings of whatever has a line and a limit: tours, and the events outside them."""
        on_tour = self.tour_of
        alone = {event: each for event, each in self.events.items() if event not in on_tour}
        return alone | {each.event: each.request for each in self.of("tour") if each.succeeded}

    @property
    def granted_holds(self) -> dict[str, Exchange]:
        """By order id, the first answer that showed the order."""
        granted = [each for each in self.of("hold") if each.succeeded]
        granted.sort(key=lambda each: each.answered, reverse=True)
        return {each.answer["orderId"]: each for each in granted}

    @property
    def slots(self) -> dict[tuple[str, str], Json]:
        """After the sale: by event and slot, the operator's plan, which never changes."""
        plans = ((each.event, each.request) for each in self.of("slot"))
        return {(event, f"{plan['from']}T{plan['times'][0]}"): plan for event, plan in plans}

    def voidings(self, order: Json, slot: str) -> list[Exchange]:
        """After the sale: the requests that void all of an order's tickets for this slot."""
        refunds = [each for each in self.of("refund", "give back") if each.order == order["id"]]
        of_its_event = (each for each in self.of("cancel") if each.event == order["event"])
        return refunds + [each for each in of_its_event if each.request.get("slot", slot) == slot]

    def clock(self, moment: float) -> str:
        return f"{moment - self.began:.2f} s"


def read_history(path: Path) -> History:
    with path.open() as file:
        sale, *lines = map(json.loads, file)
    known = {each.name for each in fields(Exchange)}
    exchanges, faults = [], []
    for line in lines:
        for name in line.keys() & {"sent", "answered", "began", "ended"}:
            line[name] += sale["wallClock"]
        if line.pop("type") == "fault":
            faults.append(Fault(**line))
        else:
            exchanges.append(Exchange(**{name: line[name] for name in line.keys() & known}))
    exchanges.sort(key=lambda each: each.sent)
    began, by_name = exchanges[0].sent, grouped(exchanges, lambda e: e.event.partition("-")[0])
    parts = {
        part: History(name, began, by_name[part], faults) for part, name in sale["parts"].items()
    }
    others = [each for each in exchanges if each.event.partition("-")[0] not in parts]
    return History(sale["name"], began, others, faults, parts)


def seconds(rfc3339: str) -> float:
    return datetime.fromisoformat(rfc3339).timestamp()


def grouped(things: Iterable[V], key: Callable[[V], K]) -> defaultdict[K, list[V]]:
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return groups
