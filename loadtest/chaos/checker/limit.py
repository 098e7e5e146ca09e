"""Promise 4: what a customer holds plus owns never passes the limit, at any moment.

The limit of an event on a tour is the tour's, and counts the places of all its nights.
"""

import math
from collections import defaultdict
from collections.abc import Iterator

from .evidence import Evidence
from .history import History, Json, grouped
from .spans import Span, claims_shown, overlaps, owners
from .verdict import Verdict

Spans = defaultdict[tuple[str, str, str], list[Span]]  # by event or tour, customer and source


def check(evidence: Evidence, verdict: Verdict) -> None:
    history = evidence.history
    check_rows(evidence, verdict)
    verdict.count(_refusals_across_nights(evidence), "holds refused for another night's places")
    tour_of, spans = history.tour_of, Spans(list)
    for claim in claims_shown(history):
        scope = tour_of.get(claim.event, claim.event)
        spans[scope, claim.customer, "the answers"].append(claim.span)
    _check_spans(spans, history, verdict)


def check_rows(evidence: Evidence, verdict: Verdict) -> None:
    tour_of, spans = evidence.history.tour_of, Spans(list)
    for order in evidence.rows.orders.values():
        scope = tour_of.get(order["event"]) or order["event"]
        spans[scope, order["customer"], "the rows"] += _spans_in_rows(order)
    verdict.count(len(spans), "customers with an order")
    _check_spans(spans, evidence.history, verdict)


def _check_spans(spans: Spans, history: History, verdict: Verdict) -> None:
    settings = history.owners
    for (scope, customer, source), places in spans.items():
        limit = settings[scope]["maxPerCustomer"]
        for moment, running in overlaps(places):
            if len(running) > limit:
                verdict.broken(
                    f"by {source}, {customer} had more than {limit} places at "
                    f"{history.clock(moment)}, in orders {owners(running)}"
                )
                break


def _refusals_across_nights(evidence: Evidence) -> int:
    """Each customer goes to one event or tour, so an order elsewhere is for another night."""
    orders = grouped(evidence.rows.orders.values(), lambda order: order["customer"])
    return sum(
        any(order["event"] != hold.event for order in orders[hold.customer])
        for hold in evidence.history.of("hold")
        if hold.answer.get("code") == "limit_exceeded"
    )


def _spans_in_rows(order: Json) -> Iterator[Span]:
    """A span for each place while it was held, and one while it was owned."""
    paid = min((payment["received"] for payment in order["applied"]), default=math.inf)
    released = order["changed"] if order["status"] == "CANCELLED" else math.inf
    refunded = {refund["id"]: refund["created"] for refund in order["refunds"]}
    for _ in order["lines"]:
        yield Span(order["created"], min(order["expires"], released, paid), order["id"])
    for ticket in order["tickets"]:
        yield Span(paid, refunded.get(ticket["refund_id"], math.inf), order["id"])
