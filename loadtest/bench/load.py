"""Loads a server with replay.c, and reads the CPU time and the memory that this cost it."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from stack.server import Server

from .figure import BenchError, Plan

CONNECTIONS = 64
TURN_MS = 250


class Contender(NamedTuple):
    servers: Sequence[Server]  # the first takes the requests, and all are charged for them
    requests: Path


class Tally(NamedTuple):
    replies: int
    refusals: int


def write_requests(path: Path, requests: Iterable[bytes]) -> Path:
    path.write_bytes(b"\0".join([*requests, b""]))
    return path


def replay(
    plan: Plan, port: int, requests: Path, ms: int = 0, connections: int = CONNECTIONS
) -> Tally:
    """Goes round the requests for so long, or else sends each once."""
    settings = {"PORT": port, "REQUESTS": requests, "MS": ms, "CONNECTIONS": connections}
    result = subprocess.run(
        ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), plan.replay],
        env=os.environ | {f"LOAD_{name}": str(value) for name, value in settings.items()},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode:
        raise BenchError(result.stderr.strip())
    return Tally(*map(int, result.stdout.split()))


def cpu_micros_per_request(plan: Plan, contender: Contender, ms: int = 0) -> list[float]:
    """For each of its servers. They share one core, and the load has another."""
    pids = [pid_of(server) for server in contender.servers]
    with _on_first_core(pids):
        before = [cpu_seconds(pid) for pid in pids]
        tally = replay(plan, contender.servers[0].port, contender.requests, ms)
        spent = [cpu_seconds(pid) - was for pid, was in zip(pids, before, strict=True)]
    if tally.refusals:
        raise BenchError(f"{contender.servers[0].name} refused {tally.refusals} requests")
    return [each * 1e6 / tally.replies for each in spent]


def cpu_micros_by_turns(contenders: Sequence[Contender], plan: Plan) -> list[list[float]]:
    """Each one's cost in each round. Turns are short, since a shared machine's pace changes."""
    costs: list[list[float]] = [[] for _ in contenders]
    for _ in range(plan.rounds):
        turns = [
            [sum(cpu_micros_per_request(plan, contender, TURN_MS)) for contender in contenders]
            for _ in range(plan.seconds * 1000 // TURN_MS)
        ]
        for rounds, own_turns in zip(costs, zip(*turns, strict=True), strict=True):
            rounds.append(mean(own_turns))
    return costs


@contextmanager
def _on_first_core(pids: Sequence[int]) -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    for pid in pids:
        os.sched_setaffinity(pid, {min(cores)})
    try:
        yield
    finally:
        for pid in pids:
            os.sched_setaffinity(pid, cores)


def cpu_seconds(pid: int) -> float:
    """User and system time of its threads, and of children that have ended, such as Redis's."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    own_ns = sum(int(file.read_text().split()[0]) for file in threads)
    after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    children_ticks = int(after_name[13]) + int(after_name[14])
    return own_ns / 1e9 + children_ticks / os.sysconf("SC_CLK_TCK")


def resident_bytes(server: Server) -> int:
    [kib] = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid_of(server)}/status").read_text())
    return int(kib) * 1024


def pid_of(server: Server) -> int:
    if server.process.pid is None:
        raise server.failure("has exited")
    return server.process.pid
