"""Promise 1 after the sale: however often a ticket is replaced, its place lets one person in.

A ticket is used or replaced, never both, so a code that was replaced can never have admitted.
"""

import math
from collections import Counter
from collections.abc import Iterator

from .evidence import Evidence
from .history import Exchange, History, Json, grouped
from .verdict import Verdict


def check(evidence: Evidence, verdict: Verdict) -> None:
    history, rows = evidence.history, evidence.rows
    by_code = grouped(history.of("scan"), lambda each: each.request["code"])
    in_slots: Counter[tuple[str, str]] = Counter()
    for order in rows.orders.values():
        for line, tickets in grouped(order["tickets"], lambda ticket: ticket["line"]).items():
            scans = [each for ticket in tickets for each in by_code[ticket["code"]]]
            let_in = {each.request["scanId"] for each in scans if _admits(each)}
            verdict.count(len(let_in), "scans that admitted")
            if len(let_in) > 1:
                verdict.broken(f"line {line} of order {order['id']} let {len(let_in)} people in")
            if (valid := sum(each["status"] == "valid" for each in tickets)) > 1:
                verdict.broken(f"line {line} of order {order['id']} has {valid} valid tickets")
        for ticket in order["tickets"]:
            scans = by_code[ticket["code"]]
            verdict.count(len(scans) * ticket["is_replaced"], "scans of replaced codes")
            in_slots[order["event"], ticket["slot"]] += ticket["status"] == "valid"
            for fault in _faults(ticket, order, scans, history):
                verdict.broken(f"ticket {ticket['id']} of order {order['id']} {fault}")

    for (event, slot), plan in history.slots.items():
        if (valid := in_slots[event, slot]) > plan["capacity"]:
            verdict.broken(
                f"{slot} of {event} has {valid} valid tickets for {plan['capacity']} places"
            )


def _faults(ticket: Json, order: Json, scans: list[Exchange], history: History) -> Iterator[str]:
    admitted = next(filter(_admits, scans), None)
    if not admitted:
        return
    # A scan is repeated until it is answered, and its first try may be the one that admitted.
    began = min(each.sent for each in scans if each.request == admitted.request)
    if ticket["is_replaced"]:
        yield "let somebody in, and was replaced as well"
    if not ticket["is_used"]:
        yield "let somebody in, and is not marked as used"
    reasons = {each["id"]: each["reason"] for each in order["refunds"]}
    if reasons.get(ticket["refund_id"]) == "buyer":
        yield "let somebody in, and its buyer took a refund as well"
    voidings = history.voidings(order, ticket["slot"])
    if began > min((each.answered for each in voidings if each.succeeded), default=math.inf):
        yield f"let somebody in at {history.clock(began)}, after its refund or cancellation"


def _admits(scan: Exchange) -> bool:
    return scan.answer.get("result") == "admitted"
