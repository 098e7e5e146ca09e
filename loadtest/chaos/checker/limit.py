"""Promise 4: what a customer holds plus owns never passes the limit, at any moment."""

import math
from collections import defaultdict
from collections.abc import Iterator

from .evidence import Evidence
from .history import Json
from .spans import Span, claims_shown, overlaps, owners
from .verdict import Verdict


def check(evidence: Evidence, verdict: Verdict) -> None:
    history = evidence.history
    spans: dict[tuple[str, str, str], list[Span]] = defaultdict(list)
    for order in evidence.rows.orders.values():
        spans[order["event"], order["customer"], "the rows"] += _spans_in_rows(order)
    verdict.count(len(spans), "customers with an order")
    for claim in claims_shown(history):
        spans[claim.event, claim.customer, "the answers"].append(claim.span)

    events = history.events
    for (event, customer, source), places in spans.items():
        limit = events[event]["maxPerCustomer"]
        for moment, running in overlaps(places):
            if len(running) > limit:
                verdict.broken(
                    f"by {source}, {customer} had more than {limit} places at "
                    f"{history.clock(moment)}, in orders {owners(running)}"
                )
                break


def _spans_in_rows(order: Json) -> Iterator[Span]:
    """A span for each place while it was held, and one while it was owned."""
    paid = min((payment["received"] for payment in order["applied"]), default=math.inf)
    released = order["changed"] if order["status"] == "CANCELLED" else math.inf
    refunded = {refund["id"]: refund["created"] for refund in order["refunds"]}
    for _ in order["lines"]:
        yield Span(order["created"], min(order["expires"], released, paid), order["id"])
    for ticket in order["tickets"]:
        yield Span(paid, refunded.get(ticket["refund_id"], math.inf), order["id"])
