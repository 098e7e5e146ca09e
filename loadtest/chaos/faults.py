"""The faults. Each breaks something, and yields at the moment when it is back.

The runner then times the recovery. What follows the `yield` makes the rig whole again.
"""

import random
import signal
import time
from collections.abc import Callable, Iterator

from stack.errors import StackError
from stack.server import Server

from .buyers import Crowd
from .rig import Rig
from .schedule import Step
from .waiting import wait_for

Fault = Callable[[Rig, Crowd, Step], Iterator[None]]


def kill(rig: Rig, _: Crowd, step: Step) -> Iterator[None]:
    server = _victim(rig, step)
    server.process.kill()
    time.sleep(step.seconds)
    server.bring_up()
    yield


def kill_in_flight(rig: Rig, crowd: Crowd, step: Step) -> Iterator[None]:
    """The relay dies with messages that it has sent, and that Kafka never gets."""
    (link,), relay = rig.links["kafka"], rig.leader(step.target)
    link.is_held = True
    held_since = time.monotonic()
    wait_for("a sale to relay", lambda: crowd.first_purchase_after(held_since))
    time.sleep(0.5)  # several of the relay's polls
    relay.process.kill()
    link.cut()
    link.mend()
    relay.bring_up()
    yield


def freeze(rig: Rig, _: Crowd, step: Step) -> Iterator[None]:
    server = _victim(rig, step)
    server.process.send_to_family(signal.SIGSTOP)
    time.sleep(step.seconds)
    server.process.send_to_family(signal.SIGCONT)
    yield


def restart(rig: Rig, _: Crowd, step: Step) -> Iterator[None]:
    server = _victim(rig, step)
    server.stop()
    server.bring_up()
    yield


def restart_in_turn(rig: Rig, _: Crowd, step: Step) -> Iterator[None]:
    for replica in random.Random(step.luck).sample(rig.replicas, len(rig.replicas)):
        replica.stop()
        replica.bring_up()
    yield


def cut(rig: Rig, _: Crowd, step: Step) -> Iterator[None]:
    for link in rig.links[step.target]:
        link.cut()
    time.sleep(step.seconds)
    for link in rig.links[step.target]:
        link.mend()
    yield


def delay(rig: Rig, _: Crowd, step: Step) -> Iterator[None]:
    for link in rig.links[step.target]:
        link.delay_seconds = random.Random(step.luck).uniform(0.05, 0.4)
    time.sleep(1 + step.seconds)
    for link in rig.links[step.target]:
        link.mend()
    yield


def cut_after_commit(rig: Rig, _: Crowd, step: Step) -> Iterator[None]:
    ambush = rig.postgres.ambush
    ambush.lay(step.target)
    ids = wait_for(f"a {step.target} to cut off", lambda: ambush.caught_ids)
    # The proof that it hit. A hold's order may have moved on by now; a paid one stays paid.
    found = rig.postgres.primary.query("SELECT status FROM orders WHERE id = ANY(%s::uuid[])", ids)
    if not found or (step.target == "confirm" and found[0][0] not in ("PAID", "REFUNDED")):
        raise StackError(f"the {step.target} that was cut off had not committed: {ids}, {found}")
    yield


def fail_over_postgres(rig: Rig, crowd: Crowd, step: Step) -> Iterator[None]:
    pair = rig.postgres
    old = pair.primary
    if not pair.is_synchronous:
        old.replication_link.is_held = True
        time.sleep(1)
        lagging_since = time.monotonic()
        wait_for("a sale that the standby lacks", lambda: crowd.first_purchase_after(lagging_since))
    _strike(old, step)
    time.sleep(step.seconds)
    if not pair.is_synchronous:
        old.replication_link.cut()
    pair.promote()
    yield  # a frozen primary is still there, and the services must get past it by themselves
    old.fence()
    old.replication_link.mend()
    pair.build_standby()


def fail_over_redis(rig: Rig, _: Crowd, step: Step) -> Iterator[None]:
    old = rig.redis.master
    _strike(old, step)
    rig.redis.wait_for_failover()
    yield
    # It comes back believing that it is the master, until a Sentinel tells it otherwise.
    old.process.send_to_family(signal.SIGCONT)
    old.bring_up()


def fail_over(rig: Rig, crowd: Crowd, step: Step) -> Iterator[None]:
    return (fail_over_redis if step.target == "redis" else fail_over_postgres)(rig, crowd, step)


def wipe(rig: Rig, _: Crowd, __: Step) -> Iterator[None]:
    """Both servers die and come back empty, without the scripts too."""
    for node in (rig.redis.replica, rig.redis.master):
        node.process.kill()
        node.lose_disk()
    for node in (rig.redis.master, rig.redis.replica):
        node.bring_up()
    yield


def flush(rig: Rig, _: Crowd, __: Step) -> Iterator[None]:
    """The data goes, and no lost connection gives the services a hint of it."""
    rig.redis.master.ask("FLUSHALL")
    yield


FAULTS: dict[str, Fault] = {
    "kill": kill,
    "kill-in-flight": kill_in_flight,
    "freeze": freeze,
    "restart": restart,
    "restart-in-turn": restart_in_turn,
    "cut": cut,
    "delay": delay,
    "cut-after-commit": cut_after_commit,
    "failover-by-kill": fail_over,
    "failover-by-freeze": fail_over,
    "wipe": wipe,
    "flush": flush,
}


def _strike(server: Server, step: Step) -> None:
    if step.kind == "failover-by-kill":
        server.process.kill()
    else:
        server.process.send_to_family(signal.SIGSTOP)


def _victim(rig: Rig, step: Step) -> Server:
    """Returns the process that plays the step's target just now."""
    chance = random.Random(step.luck)
    service, _, role = step.target.rpartition("-")
    if step.target in rig.services:
        return chance.choice(rig.services[step.target])
    if service in rig.services:
        leader = rig.leader(service)
        return next(r for r in rig.services[service] if (r is leader) == (role == "leader"))
    return {
        "postgres-primary": rig.postgres.primary,
        "postgres-standby": rig.postgres.standby,
        "redis-master": rig.redis.master,
        "redis-replica": rig.redis.replica,
        "sentinel": chance.choice(rig.redis.sentinels),
        "kafka": rig.kafka,
        "smtp": rig.smtp,
        "edge": rig.edge,
    }[step.target]
