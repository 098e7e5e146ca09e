"""One seed: a sale, its faults one after another, and the check."""

import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass

from stack.errors import StackError

from . import report
from .buyers import Crowd
from .checker import check
from .faults import FAULTS
from .recovery import Recovery, fail_on_exits, time_recovery
from .rig import Rig
from .schedule import WIPES, Name, Step
from .waiting import wait_for

CALM_SECONDS = 1

Recoveries = defaultdict[Name, list[Recovery]]


@dataclass(frozen=True)
class Limits:
    ready_seconds: float  # for a service, once what was broken is back
    answer_seconds: float  # until a buyer gives a request up


def run_seed(
    rig: Rig, seed: int, steps: list[Step], limits: Limits, recoveries: Recoveries
) -> list[str]:
    """Prints the tables, and returns what went wrong. Raises StackError if it cannot go on."""
    site = rig.site(seed)
    crowd = Crowd(site, seed, limits.answer_seconds)
    crowd.open_sale()
    opened = time.monotonic()
    crowd.start()
    wait_for("the first purchase", lambda: crowd.first_purchase_after(opened))
    report.begin_faults(seed)
    failures = []
    for step in steps:
        try:
            failures += _run_step(rig, crowd, step, limits.ready_seconds, recoveries)
        except (StackError, OSError) as error:
            raise StackError(f"seed {seed}, {step}: {error}") from error
    verdicts = check(site, crowd.finish())
    report.promises(verdicts)
    failures += [f"promise {each.promise} was broken" for each in verdicts if not each.kept]
    fail_on_exits(rig)
    return failures + rig.new_troubles()


def _run_step(
    rig: Rig, crowd: Crowd, step: Step, ready_seconds: float, recoveries: Recoveries
) -> list[str]:
    must_be_unfelt = step.kind == "restart-in-turn"
    if must_be_unfelt:
        wait_for("the last fault's failures to end", lambda: _is_calm(crowd))
    began = time.monotonic()
    with contextmanager(FAULTS[step.kind])(rig, crowd, step):
        returned = time.monotonic()
        recovery = time_recovery(rig, crowd, returned)
    rig.settle()
    ended = time.monotonic()
    crowd.note("wipe" if step.kind in WIPES else step.kind, step.target, began, ended)
    failed = crowd.failures_between(began, ended)
    report.fault(step, returned - began, recovery, failed)
    recoveries[step.kind, step.target].append(recovery)

    failures = []
    if recovery.ready > ready_seconds:
        late = f"{recovery.ready:.1f} s to be ready, and {ready_seconds:g} s are allowed"
        failures.append(f"{step}: {recovery.slowest} took {late}")
    if must_be_unfelt and failed:
        failures.append(f"{step}: {failed} requests failed")
    return failures


def _is_calm(crowd: Crowd) -> bool:
    now = time.monotonic()
    return not crowd.failures_between(now - CALM_SECONDS, now)
