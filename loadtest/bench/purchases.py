"""Runs purchases.c, which holds and pays over HTTP, against the stack's booking-service."""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from stack.stack import Stack

from .events import admin
from .figure import BenchError, Plan
from .load import pid_of

WARM_UP_SECONDS = 2
RUSH_CONNECTIONS = 64
RUSH_LIMIT_SECONDS = 120

Totals = dict[str, float]


@dataclass(frozen=True)
class Run:
    """The rates leave out the warm-up."""

    bought_per_second: float
    offered_per_second: float
    resident_mib: list[float]  # booking-service's, at the end of each second


def buy(stack: Stack, plan: Plan, event: str, hold: str, *, connections: int, rate: int = 0) -> Run:
    """Each buyer asks for `hold`, with their number for its #. Without a rate, the loop is closed.

    Every buyer must be served, or refused with 503 and Retry-After, and every notice applied.
    """
    load = {"RATE": rate, "CONNECTIONS": connections, "SECONDS": WARM_UP_SECONDS + plan.seconds}
    totals, resident = [], []
    for so_far in _generate(stack, plan, EVENT=event, HOLD=hold, **load):
        totals.append(so_far)
        resident.append(_resident_mib(pid_of(stack.servers["booking-service"])))
    check_sold(stack, event, totals[-1]["bought"])

    span = {name: totals[-2][name] - was for name, was in totals[WARM_UP_SECONDS - 1].items()}
    offered = span["arrived"] - span["missed"]
    return Run(span["bought"] / span["seconds"], offered / span["seconds"], resident[:-1])


def rush(
    stack: Stack,
    plan: Plan,
    event: str,
    hold: str,
    buyers: int,
    *,
    pay: bool,
    connections: int = RUSH_CONNECTIONS,
) -> float:
    """Serves so many buyers in a closed loop, and returns how many that was a second."""
    load = {"BUYERS": buyers, "CONNECTIONS": connections, "SECONDS": RUSH_LIMIT_SECONDS}
    *_, totals = _generate(stack, plan, EVENT=event, HOLD=hold, PAYS=int(pay), **load)
    if totals["bought" if pay else "held"] != buyers:
        raise BenchError(f"not all of {buyers} buyers were served: {totals}")
    return buyers / totals["seconds"]


def check_sold(stack: Stack, event: str, bought: float) -> None:
    audit = admin(stack, "GET", f"{event}/audit")
    if not audit["ok"] or audit["payments"]["applied"] != bought:
        raise BenchError(f"the buyers counted {bought} purchases, but the audit says {audit}")


def _generate(stack: Stack, plan: Plan, **load: object) -> Iterator[Totals]:
    """Yields the running totals each second, and once more at the end."""
    settings = stack.folder.settings
    load["ADDRESS"] = f"127.0.0.1:{stack.servers['booking-service'].port}"
    environment = {name: settings[name] for name in ("ONSALE_JWT_SECRET", "ONSALE_WEBHOOK_SECRET")}
    environment |= {f"LOAD_{name}": str(value) for name, value in load.items()}
    with subprocess.Popen([plan.generator], env=environment, stdout=subprocess.PIPE) as generator:
        for line in generator.stdout or ():
            totals = json.loads(line)
            yield totals
    if generator.returncode:
        raise BenchError(f"{plan.generator} exited with {generator.returncode}")
    if any(totals[kind] for kind in ("failed", "declined", "notices_refused")):
        raise BenchError(f"some purchases went wrong: {totals}")


def _resident_mib(pid: int) -> float:
    [kib] = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kib) / 1024
