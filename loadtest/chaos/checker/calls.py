"""Promise 6: visitors are called in order, and nobody while `maxActive` turns are running.

The one allowance: a turn that began before Redis forgot things may go uncounted afterwards.
"""

from .evidence import Evidence
from .history import CLOCK_SLACK, History
from .line import Line, Visit, lines_of
from .spans import Span, overlaps, owners
from .verdict import Verdict


def check(evidence: Evidence, verdict: Verdict) -> None:
    history = evidence.history
    lines = lines_of(history)
    verdict.count(sum(bool(visit.admission) for line in lines for visit in line.visits), "turns")
    for line in lines:
        for overtaking in line.overtakings():
            if not overtaking.across_a_wipe:  # which is for promise 8
                verdict.broken(overtaking.describe(history))
        _check_room(line, history, verdict)


def _check_room(line: Line, history: History, verdict: Verdict) -> None:
    spans = [_counted_span(line, visit) for visit in line.visits if visit.admission]
    for moment, running in overlaps(spans):
        if len(running) > line.settings["maxActive"]:
            verdict.broken(
                f"at {history.clock(moment)}, more than {line.settings['maxActive']} were called "
                f"or in their turns: {owners(running)}"
            )


def _counted_span(line: Line, visit: Visit) -> Span:
    """While Redis certainly had to count the visitor against `maxActive`."""
    end = visit.turn_ran_until
    for fault in line.forgettings:
        if fault.ended >= visit.turn_began:
            end = min(end, fault.began)
    return Span(_called_by(line, visit) + CLOCK_SLACK, end, visit.customer)


def _called_by(line: Line, visit: Visit) -> float:
    """Calls go in order, so a turn of someone behind shows that this visitor had been called."""
    stood = [since for since, _ in line.stood_since(visit)]
    if (
        not stood
        or visit.turn_began - visit.called_after >= line.settings["claimSeconds"]
        or line.forgot_between(visit.called_after, visit.turn_began)
    ):
        return visit.turn_began
    later = (each.turn_began for each in line.behind(visit) if each.called_after > stood[-1])
    return max(visit.called_after, min([visit.turn_began, *later]))
