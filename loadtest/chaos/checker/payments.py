"""Promise 3: every notice is stored once, as it was acknowledged: applied, or with a refund due."""

from collections.abc import Iterator

from .evidence import Evidence
from .history import Exchange, History, Json, grouped
from .rows import Rows
from .verdict import Verdict

FOR_TICKETS = ("operator", "buyer", "exchanged", "event_cancelled", "returned")  # refunds' reasons


def check(evidence: Evidence, verdict: Verdict) -> None:
    check_notices(evidence, verdict)
    _check_operators_refunds(evidence.history, evidence.rows, verdict)


def check_notices(evidence: Evidence, verdict: Verdict) -> None:
    history, rows = evidence.history, evidence.rows
    notices = grouped(history.of("notice"), lambda each: each.request["paymentId"])
    stored = grouped(rows.payments, lambda row: row["id"])
    owed = grouped(rows.refunds, lambda row: row["payment_id"])
    verdict.count(len(notices), "payment notices")
    charges = {each.request["paymentId"] for each in history.of("charge")}  # see stripe.py
    for payment in sorted(stored.keys() - notices.keys() - charges):
        verdict.broken(f"payment {payment} is stored, but was never sent")
    for payment, tries in notices.items():
        for fault in _faults(tries, stored[payment], owed[payment], rows):
            verdict.broken(f"payment {payment} of order {tries[0].order} {fault}")


def _faults(
    tries: list[Exchange], stored: list[Json], refunds: list[Json], rows: Rows
) -> Iterator[str]:
    notice = tries[0].request
    told = " and as ".join(sorted({_outcome(t.answer) for t in tries if t.succeeded}))
    if refusals := {t.status for t in tries if t.was_refused and t.status != 429}:
        yield f"was refused with {refusals}"
    if not told:
        yield f"was not acknowledged in {len(tries)} tries"
        return
    if len(stored) != 1:
        yield f"was acknowledged as {told}, and is stored {len(stored)} times"
        return

    [row] = stored
    if told != _outcome(row):
        yield f"was acknowledged as {told}, and is stored as {_outcome(row)}"
    sent = [notice[name] for name in ("orderId", "amount", "currency", "status")]
    if sent != (kept := [row[name] for name in ("order_id", "amount", "currency", "status")]):
        yield f"was sent as {sent}, and is stored as {kept}"
    if notice["status"] == "succeeded" and row["outcome"] not in ("applied", "refundDue"):
        yield f"took money, and is {row['outcome']}"
    may_have = FOR_TICKETS if row["outcome"] == "applied" else ()
    due = [refund["amount"] for refund in refunds if refund["reason"] not in may_have]
    if due != ([notice["amount"]] if row["outcome"] == "refundDue" else []):
        yield f"is {row['outcome']} for {notice['amount']}, with refunds of {due}"
    order = rows.orders.get(row["order_id"], {})
    if row["outcome"] == "applied" and not (order.get("tickets") or order.get("exchange_of")):
        yield "is applied, and bought no tickets"


def _outcome(of: Json) -> str:
    return f"{of['outcome']} ({of['reason']})" if of.get("reason") else str(of["outcome"])


def _check_operators_refunds(history: History, rows: Rows, verdict: Verdict) -> None:
    asked = grouped(history.of("refund"), lambda each: each.order)
    taken_back = {each.order for each in history.of("reversal")}
    verdict.count(len(asked), "orders refunded")
    for order in (each for each in rows.orders.values() if each["id"] not in taken_back):
        for ticket in order["tickets"]:
            tries = [each for each in asked[order["id"]] if _covers(each, ticket["id"])]
            name = f"ticket {ticket['id']} of order {order['id']}"
            if ticket["status"] == "valid" and any(each.succeeded for each in tries):
                verdict.broken(f"{name} is valid, though its refund was acknowledged")
            elif ticket["status"] == "void" and all(each.was_refused for each in tries):
                verdict.broken(f"{name} is void, though nobody refunded it")


def _covers(refund: Exchange, ticket: str) -> bool:
    return ticket in (refund.request or {}).get("ticketIds", [ticket])
