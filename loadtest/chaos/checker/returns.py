"""A return is refunded once, and only if it sold, and the books agree.

The table of returns is not read. A ticket has sold if its place got a later ticket, and the
operator had not refunded it.
"""

from collections import Counter
from collections.abc import Iterator

from . import after_sale, payments, stripe
from .evidence import Evidence
from .history import Exchange, Json, grouped
from .verdict import Verdict


def check(whole: Evidence, verdict: Verdict) -> None:
    evidence = whole.part("lists")
    history, orders = evidence.history, evidence.rows.orders
    payments.check_notices(evidence, verdict)
    stripe.check_charges(evidence, verdict)
    verdict.count(sum(each.succeeded for each in history.of("take back")), "returns taken back")
    asked = grouped(history.exchanges, lambda each: each.order)
    sellers = {each.order for each in history.of("return") if each.succeeded}
    rivals = [each for each in history.of("scan", "refund", "take back") if each.order in sellers]
    verdict.count(len(rivals), "sellers' scans, refunds and second thoughts")

    sold = sorted((each for each in orders.values() if each["applied"]), key=_paid_at)
    tickets = (ticket for order in sold for ticket in order["tickets"])
    successors: dict[str, Json | None] = {}
    for on_a_place in grouped(tickets, lambda each: each["place_key"]).values():
        buyers = [*(orders[each["order_id"]] for each in on_a_place[1:]), None]
        successors |= {each["id"]: it for each, it in zip(on_a_place, buyers, strict=True)}
    for order in sold:
        for ticket in order["tickets"]:
            buyer = successors[ticket["id"]]
            verdict.count(_reason(ticket, order) == "returned", "returns sold")
            for fault in _faults(ticket, order, buyer, asked[order["id"]]):
                verdict.broken(f"ticket {ticket['id']} of order {order['id']} {fault}")
        for fault in _faults_in_refunds(order):
            verdict.broken(f"order {order['id']} {fault}")
    for fault in outstanding(evidence):
        verdict.broken(fault)
    after_sale.check_books(evidence, verdict)


def outstanding(evidence: Evidence) -> Iterator[str]:
    yield from stripe.outstanding(evidence)
    yield from after_sale.missing_from_kafka(evidence)


def _faults(ticket: Json, order: Json, buyer: Json | None, asked: list[Exchange]) -> Iterator[str]:
    """Each fan hands back once. A try that was given up may take effect after the taking back."""
    tries = grouped((each for each in asked if not each.was_refused), lambda each: each.action)
    returns = [each for each in tries["return"] if ticket["id"] in each.request["ticketIds"]]
    reason = _reason(ticket, order)
    if reason == "returned":
        if not buyer:
            yield "was refunded as a return, and nobody bought it"
        if not returns:
            yield "was sold, though it was not handed back"
        is_back = any(each.succeeded for each in tries["take back"])
        if is_back and not any(each.is_unknown for each in returns):
            yield "was sold, though it had been taken back"
        if ticket["is_used"]:
            yield "was sold, though it let somebody in"
    elif buyer and not reason:
        yield f"was sold to order {buyer['id']}, and not refunded"
    elif ticket["status"] == "void" and not tries["refund"]:
        yield "is void, though it was neither sold nor refunded by the operator"


def _faults_in_refunds(order: Json) -> Iterator[str]:
    prices = {each["line"]: each["price"] for each in order["lines"]}
    due: Counter[str] = Counter()
    for ticket in order["tickets"]:
        due[ticket["refund_id"]] += prices[ticket["line"]]
    payment = order["applied"][0]["id"]
    for refund in (each for each in order["refunds"] if each["payment_id"] == payment):
        if refund["amount"] != due[refund["id"]]:
            yield f"has a refund of {refund['amount']} for tickets of {due[refund['id']]}"


def _reason(ticket: Json, order: Json) -> str | None:
    return next((r["reason"] for r in order["refunds"] if r["id"] == ticket["refund_id"]), None)


def _paid_at(order: Json) -> float:
    return float(order["applied"][0]["received"])
