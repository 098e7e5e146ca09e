"""Which faults a seed brings, in what order, and for how long."""

import random
from dataclasses import dataclass

PROCESSES = (
    "queue-service",
    "booking-service",
    "ticket-service",
    "email-service",
    "admitter-leader",
    "admitter-standby",
    "outbox-relay-leader",
    "outbox-relay-standby",
    "postgres-primary",
    "postgres-standby",
    "redis-master",
    "redis-replica",
    "sentinel",
    "kafka",
    "smtp",
    "edge",
)
LINKS = ("postgres", "replication", "redis", "sentinel", "kafka", "smtp")

Name = tuple[str, str]  # a kind of fault, and its target

# Every seed has one fault of each of these groups.
ALWAYS: tuple[tuple[Name, ...], ...] = (
    (("failover-by-kill", "postgres"), ("failover-by-freeze", "postgres")),
    (("failover-by-kill", "redis"), ("failover-by-freeze", "redis")),
    (("wipe", "redis"), ("flush", "redis")),
    (("cut-after-commit", "confirm"),),
    (("cut-after-commit", "hold"),),
    (("restart-in-turn", "services"),),
)
# These are dealt out like cards, so that any HANDS seeds in a row have them all.
DEALT = (
    *((kind, target) for kind in ("kill", "freeze", "restart") for target in PROCESSES),
    *((kind, target) for kind in ("cut", "delay") for target in LINKS),
    ("kill-in-flight", "outbox-relay"),
)
HANDS = 6
WIPES = ("wipe", "flush")
EVERY_FAULT = (*(name for group in ALWAYS for name in group), *DEALT)

# Longer than the services' longest deadline for a store, and than a consumer's session in Kafka.
LONG_FREEZE_SECONDS = 7.0


@dataclass(frozen=True)
class Step:
    kind: str
    target: str
    seconds: float  # how long the fault lasts, where that is ours to choose
    luck: int  # settles any other choice, such as which replica

    def __str__(self) -> str:
        return f"{self.kind} {self.target}"


def faults_of(seed: int, short: bool = False) -> list[Name]:
    always = [group[(seed + place) % len(group)] for place, group in enumerate(ALWAYS)]
    return always if short else [*always, *DEALT[seed % HANDS :: HANDS]]


def plan(seed: int, faults: list[Name]) -> list[Step]:
    chance = random.Random(seed)
    order = [name for name in chance.sample(faults, len(faults)) if name[0] not in WIPES]
    # A wipe comes once there is a line to lose, and leaves it the time to be rebuilt and called.
    for wipe in (name for name in faults if name[0] in WIPES):
        order.insert(chance.randint(len(faults) // 5, len(faults) // 3), wipe)
    return [Step(*name, _length(*name, chance), chance.getrandbits(32)) for name in order]


def _length(kind: str, target: str, chance: random.Random) -> float:
    if kind == "freeze" and chance.random() < 0.15:
        return LONG_FREEZE_SECONDS
    if (kind, target) == ("freeze", "admitter-leader"):
        return chance.uniform(3.5, 4)  # past its lease, so that it wakes to find another leading
    if kind == "failover-by-freeze":
        return chance.uniform(2, 3)
    return chance.uniform(0.3, 1.5)
