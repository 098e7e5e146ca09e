"""Runs each benchmark on a stack of its own, and exits with 1 if a target is missed."""

import argparse
import signal
import sys
import tempfile
from pathlib import Path

from stack.errors import StackError
from stack.stack import Stack

from .catalogue import Benchmark, find_benchmarks
from .figure import BenchError, Plan


def run(benchmark: Benchmark, plan: Plan, bin_dir: Path) -> bool:
    """Prints the benchmark's figures, and returns whether they all hold."""
    all_hold = True
    with tempfile.TemporaryDirectory(prefix="onsale-bench-") as folder:
        stack = Stack(Path(folder), bin_dir, say=lambda _: None)
        try:
            stack.up(benchmark.servers)
            for figure in benchmark.measure(stack, plan):
                print(figure.report(), flush=True)
                all_hold &= figure.holds
        finally:
            stack.down()
    return all_hold


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    benchmarks = find_benchmarks()
    parser = argparse.ArgumentParser(prog="make bench BENCH_ARGS=", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(benchmarks)}; by default all")
    parser.add_argument("--bin-dir", type=Path, required=True, help="the binaries to measure")
    parser.add_argument(
        "--generator", type=Path, required=True, help="the onsalectl that makes load"
    )
    parser.add_argument("--other-bin-dir", type=Path, help="another build's binaries, for `beside`")
    parser.add_argument("--waiting", type=int, default=2_000_000, help="visitors in the line")
    parser.add_argument("--rounds", type=int, default=7, help="how often each side is measured")
    parser.add_argument("--seconds", type=int, default=3, help="of load in each round")
    options = parser.parse_args()
    if options.waiting < 20_000 or options.rounds < 1 or options.seconds < 1:
        parser.error("needs --waiting of 20000 or more, and at least one round of one second")
    if unknown := [name for name in options.names if name not in benchmarks]:
        parser.error(f"there is no {unknown[0]}; choose from {', '.join(benchmarks)}")
    plan = Plan(
        options.waiting, options.rounds, options.seconds, options.generator, options.other_bin_dir
    )

    try:
        held = [run(benchmarks[n], plan, options.bin_dir) for n in options.names or benchmarks]
    except (StackError, BenchError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    return 0 if all(held) else 1


sys.exit(main())
