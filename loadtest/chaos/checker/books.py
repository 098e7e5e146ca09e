"""Every price has the right parts, no code is used too often, and the settlement adds up."""

from collections import Counter
from collections.abc import Iterator

from . import prices
from .evidence import Evidence
from .history import Exchange, Json
from .rows import Rows
from .verdict import Verdict

LISTS = ("byTier", "bySection", "byProvider", "byRate")


def check(evidence: Evidence, verdict: Verdict) -> None:
    history, rows = evidence.history, evidence.rows
    events, holds = history.events, history.granted_holds
    codes = {code: each.request for each in history.of("codes") for code in each.request["codes"]}
    refunds = history.of("refund")
    uses: Counter[str] = Counter()

    for order in (each for each in rows.orders.values() if each["id"] in holds):
        code = holds[order["id"]].request.get("code")
        if code and order["status"] in ("PAID", "REFUNDED"):
            uses[code] += 1
        asked = [each for each in refunds if each.order == order["id"]]
        for fault in _faults_in_order(order, events[order["event"]], codes.get(code, {}), asked):
            verdict.broken(f"order {order['id']} {fault}")
    verdict.count(sum(used >= codes[code]["uses"] for code, used in uses.items()), "spent codes")
    for code, used in uses.items():
        if used > codes[code]["uses"]:
            verdict.broken(f"code {code} has {codes[code]['uses']} uses, and bought {used} orders")

    verdict.count(sum(bool(refund["kept"]) for refund in rows.refunds), "fees kept")
    for event, settlement in rows.settlements.items():
        verdict.count(settlement["tickets"], "tickets settled")
        for fault in _faults_in_settlement(event, settlement, rows):
            verdict.broken(f"the settlement of {event} {fault}")
    check_audits(rows, verdict)


def check_audits(rows: Rows, verdict: Verdict) -> None:
    verdict.count(len(rows.audits), "audits")
    for event, audit in rows.audits.items():
        for problem in audit["problems"]:
            verdict.broken(f"the audit of {event} finds {problem}")


def _faults_in_order(order: Json, event: Json, code: Json, asked: list[Exchange]) -> Iterator[str]:
    """Promise 2 has checked the face values, which change during the sale."""
    fees: Counter[str] = Counter()  # by the refund that voided their tickets
    voided_by = {ticket["line"]: ticket["refund_id"] for ticket in order["tickets"]}
    for line in order["lines"]:
        right = prices.parts(event, line["faceValue"], code)
        fees[voided_by.get(line["line"], "")] += right.pop("wholeFee")
        if (stored := {name: line[name] for name in right}) != right:
            yield f"has a line of {stored}, and not {right}"
    wishes = {bool(each.request and each.request.get("keepFee")) for each in asked}
    for refund in (each for each in order["refunds"] if each["reason"] == "operator"):
        if refund["kept"] not in {fees[refund["id"]] * keeps for keeps in wishes}:
            yield f"has a refund that keeps {refund['kept']}, of fees of {fees[refund['id']]}"


def _faults_in_settlement(event: str, settlement: Json, rows: Rows) -> Iterator[str]:
    sold = [each for each in rows.orders.values() if each["event"] == event and each["applied"]]
    lines = [line for order in sold for line in order["lines"]]
    paid = {each["id"]: each["amount"] for order in sold for each in order["applied"]}
    right = {
        "tickets": len(lines),
        "gross": sum(paid.values()),
        "faceValue": sum(line["faceValue"] for line in lines),
        "discounts": sum(line["discount"] for line in lines),
        "fees": sum(line["fee"] for line in lines),
        "tax": sum(line["tax"] for line in lines),
        "refunded": sum(each["amount"] for each in rows.refunds if each["payment_id"] in paid),
        "reversed": sum(each["amount"] for each in rows.reversals if each["payment_id"] in paid),
    }
    right["net"] = right["gross"] - right["refunded"] - right["reversed"]
    for name, figure in right.items():
        if settlement[name] != figure:
            yield f"has {name} {settlement[name]}, and not {figure}"
        for split in LISTS:
            if (total := sum(row[name] for row in settlement[split])) != figure:
                yield f"has {name} {total} in {split}, and not {figure}"
