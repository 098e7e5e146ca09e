"""The tables. A fault's row is printed as soon as it is over."""

from collections.abc import Mapping, Sequence

from .checker import Verdict
from .recovery import Recovery
from .schedule import Name, Step

FAULT_ROW = "{:<20}{:<22}{:>8}{:>9}{:>15}{:>17}"
WORST_ROW = "{:<20}{:<22}{:>8}{:>14}{:>21}"
VIOLATIONS_SHOWN = 5


def say(line: str = "") -> None:
    print(line, flush=True)


def begin_faults(seed: int) -> None:
    say(f"\nSeed {seed}\n")
    say(FAULT_ROW.format("Fault", "Target", "Lasted", "Ready", "Next purchase", "Failed requests"))


def fault(step: Step, lasted: float, recovery: Recovery, failed_requests: int) -> None:
    times = (f"{seconds:.1f} s" for seconds in (lasted, recovery.ready, recovery.purchase))
    say(FAULT_ROW.format(step.kind, step.target, *times, failed_requests))


def worst_recoveries(recoveries: Mapping[Name, Sequence[Recovery]]) -> None:
    say("\nAll seeds\n")
    say(WORST_ROW.format("Fault", "Target", "Times", "Worst ready", "Worst next purchase"))
    for name, all_of_them in sorted(recoveries.items()):
        ready = max(each.ready for each in all_of_them)
        purchase = max(each.purchase for each in all_of_them)
        say(WORST_ROW.format(*name, len(all_of_them), f"{ready:.1f} s", f"{purchase:.1f} s"))


def promises(verdicts: Sequence[Verdict]) -> None:
    width = max(len(verdict.title) for verdict in verdicts)
    say(f"\n{'Promise':<{width + 3}}{'Examined':>10}  Verdict")
    for each in verdicts:
        outcome = "kept" if each.kept else f"BROKEN ({len(each.violations)})"
        say(f"{each.promise:<3}{each.title:<{width}}{each.examined:>10}  {outcome}")
        for violation in each.violations[:VIOLATIONS_SHOWN]:
            say(f"     {violation}")
