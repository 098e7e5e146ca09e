"""Our books agree with Stripe's.

Every charge is stored once, even if its webhook never came. Every refund is paid out once. Money
that a dispute or the dashboard took back voids its tickets, and is not paid out as well.
"""

from collections.abc import Iterator

from .evidence import Evidence
from .history import Exchange, grouped
from .verdict import Verdict


def check(evidence: Evidence, verdict: Verdict) -> None:
    history = evidence.history
    charges = history.of("charge")
    told = {each.order for each in history.of("webhook")}
    check_charges(evidence, verdict)
    verdict.count(sum(each.order not in told for each in charges), "lost webhooks")
    verdict.count(len(history.of("reversal")), "payments taken back")
    for fault in outstanding(evidence):
        verdict.broken(fault)
    for reversal in history.of("reversal"):
        for fault in _faults_after_reversal(reversal, evidence):
            verdict.broken(f"{_name(reversal)} was taken back, and {fault}")


def check_charges(evidence: Evidence, verdict: Verdict) -> None:
    charges = evidence.history.of("charge")
    verdict.count(len(charges), "charges")
    verdict.count(len(evidence.stripe.payouts), "payouts")
    for charge in charges:
        for fault in _faults(charge, evidence):
            verdict.broken(f"{_name(charge)} {fault}")


def outstanding(evidence: Evidence) -> Iterator[str]:
    """What Stripe's books or ours call for and has not happened, or not yet."""
    stored = {row["id"] for row in evidence.rows.payments}
    for charge in evidence.history.of("charge"):
        owed, paid_out = _refunded(charge, evidence)
        if charge.request["paymentId"] not in stored:
            yield f"{_name(charge)} is not stored"
        elif paid_out < owed:
            yield f"{_name(charge)} is owed {owed}, and Stripe has paid out {paid_out}"


def _faults(charge: Exchange, evidence: Evidence) -> Iterator[str]:
    payment, amount = charge.request["paymentId"], charge.request["amount"]
    stored = [row for row in evidence.rows.payments if row["id"] == payment]
    if not stored:
        return
    kept = [(row["order_id"], row["amount"], row["status"]) for row in stored]
    if kept != [(charge.order, amount, "succeeded")]:
        yield f"was for {amount}, and is stored as {kept}"
    outcome = stored[0]["outcome"]
    for webhook in evidence.history.of("webhook"):
        is_about_it = webhook.order == charge.order and "session" in webhook.request["type"]
        if is_about_it and webhook.succeeded and webhook.answer["outcome"] != outcome:
            yield f"was acknowledged as {webhook.answer['outcome']}, and is stored as {outcome}"
    owed, paid_out = _refunded(charge, evidence)
    if paid_out > owed:
        yield f"is owed {owed}, and Stripe has paid out {paid_out}"
    if outcome != "applied" and owed != amount:
        yield f"bought nothing, and is owed {owed} of {amount}"


def _faults_after_reversal(reversal: Exchange, evidence: Evidence) -> Iterator[str]:
    """The buyer reads the order once the webhook is acknowledged. Then the operator refunds it."""
    about_it = (each for each in evidence.history.exchanges if each.order == reversal.order)
    later = grouped((e for e in about_it if e.sent > reversal.sent), lambda each: each.action)
    heard = min((each.answered for each in later["webhook"] if each.succeeded), default=None)
    for read in later["read"]:
        is_after = heard is not None and read.sent > heard
        if is_after and any(each["status"] == "valid" for each in read.answer.get("tickets", [])):
            yield "its buyer was still shown a valid ticket"
    tickets = evidence.rows.orders.get(reversal.order, {}).get("tickets", [])
    if any(ticket["status"] == "valid" for ticket in tickets):
        yield "its tickets are valid"
    if owed := _refunded(reversal, evidence)[0]:
        yield f"{owed} is owed for it as well"
    if reversal.request["paymentId"] in evidence.stripe.asked_to_refund:
        yield "Stripe was asked to pay it out as well"


def _refunded(about: Exchange, evidence: Evidence) -> tuple[int, int]:
    """How much of the payment we owe or have repaid, and how much Stripe has paid out for us."""
    payment = about.request["paymentId"]
    return (
        sum(row["amount"] for row in evidence.rows.refunds if row["payment_id"] == payment),
        sum(
            each["amount"] for each in evidence.stripe.payouts if each["payment_intent"] == payment
        ),
    )


def _name(about: Exchange) -> str:
    return f"charge {about.request['paymentId']} of order {about.order}"
