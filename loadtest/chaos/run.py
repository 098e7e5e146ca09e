"""One seed: a sale, its faults one or two at a time, and the check."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial

from stack.errors import StackError

from . import report
from .checker import check
from .faults import FAULTS
from .recovery import Recovery, fail_on_doubts, fail_on_exits, time_recovery
from .rig import Rig
from .scenarios import Crowd
from .schedule import WIPES, Name, Round, Step
from .waiting import wait_for

CALM_SECONDS = 1
SHED_SECONDS = 2.5  # after which booking-service refuses a request that waits for a connection
ROUNDS_IN_A_REBUILD = 2
PAIRS = ("two at once", "any")  # their row in the table of the worst times

Recoveries = defaultdict[Name, list[Recovery]]


@dataclass(frozen=True)
class Limits:
    ready_seconds: float  # for a service, once what was broken is back
    answer_seconds: float  # until a buyer gives a request up

    @property
    def excused(self) -> tuple[float, float]:
        """Patient buyers mean a busy machine. A refusal that took this long is due to that."""
        is_patient = self.answer_seconds > 2 * SHED_SECONDS
        return SHED_SECONDS, 2 * SHED_SECONDS if is_patient else SHED_SECONDS


def run_seed(
    rig: Rig, seed: int, rounds: list[Round], limits: Limits, recoveries: Recoveries, short: bool
) -> list[str]:
    """Prints the tables, and returns what went wrong. Raises StackError if it cannot go on.

    A short run freezes no board, since the line would wait for its readers for over 30 s.
    """
    site = rig.site(seed)
    crowd = Crowd(site, seed, limits.answer_seconds)
    crowd.open_sale()
    opened = time.monotonic()
    # A line whose board nobody reads has shorter calls and rebuilds, which need testing too.
    crowd.start(tour_has_readers=not short and seed % 3 != 0)
    if not short:
        crowd.freeze_boards()
    wait_for("the first purchase", lambda: crowd.first_purchase_after(opened))
    report.begin_faults(seed)
    failures = []
    wipes = [] if short else [n for n, steps in enumerate(rounds) if any(map(_wipes_redis, steps))]
    for number, steps in enumerate(rounds):
        try:
            # The rebuild could outlast all the other faults, and most should meet a moving line.
            if number - ROUNDS_IN_A_REBUILD - 1 in wipes:
                wait_for("a call", partial(crowd.tour_has_called_since, time.monotonic()))
            with crowd.board_frozen_across_wipe() if number in wipes else nullcontext():
                failures += _run_round(rig, crowd, steps, limits, recoveries)
        except (StackError, OSError) as error:
            raise StackError(f"seed {seed}, {_name(steps)}: {error}") from error
    fail_on_doubts(rig.services["booking-service"])
    verdicts = check(site, crowd.finish())
    report.verdicts(verdicts)
    failures += [each.failure for each in verdicts if each.failure]
    fail_on_exits(rig)
    return failures + rig.new_troubles()


def _run_round(
    rig: Rig, crowd: Crowd, steps: Round, limits: Limits, recoveries: Recoveries
) -> list[str]:
    must_be_unfelt = [step.kind for step in steps] == ["restart-in-turn"]
    if must_be_unfelt:
        wait_for("the last fault's failures to end", lambda: _is_calm(crowd))
    began = time.monotonic()
    with ExitStack() as mending:
        faults = [contextmanager(FAULTS[step.kind])(rig, crowd, step) for step in steps]
        with ThreadPoolExecutor() as threads:
            list(threads.map(mending.enter_context, faults))
        returned = time.monotonic()
        recovery = time_recovery(rig, crowd, returned)
    rig.settle()
    ended = time.monotonic()
    for step in steps:
        crowd.note("wipe" if step.kind in WIPES else step.kind, step.target, began, ended)
    failed = crowd.failures_between(began, ended)
    report.faults(steps, returned - began, recovery, failed)
    recoveries[PAIRS if len(steps) > 1 else (steps[0].kind, steps[0].target)].append(recovery)

    failures = []
    if recovery.ready > limits.ready_seconds:
        late = f"{recovery.ready:.1f} s to be ready, and {limits.ready_seconds:g} s are allowed"
        failures.append(f"{_name(steps)}: {recovery.slowest} took {late}")
    if must_be_unfelt and crowd.failures_between(began, ended, limits.excused):
        failures.append(f"{_name(steps)}: {failed} requests failed")
    return failures


def _wipes_redis(step: Step) -> bool:
    return step.kind in WIPES and step.target == "redis"


def _name(steps: Round) -> str:
    return " and ".join(map(str, steps))


def _is_calm(crowd: Crowd) -> bool:
    now = time.monotonic()
    return not crowd.failures_between(now - CALM_SECONDS, now)
