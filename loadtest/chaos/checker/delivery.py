"""Promise 5: Kafka has all that was committed and nothing else, and its consumers did their work.

Messages may repeat. A mail may too, but only under the same Message-ID. The one allowance: a
Kafka that has lost its data may lack what was committed before. Codes and mail must come even so.
"""

import base64
import hashlib
import math
from collections.abc import Iterator
from uuid import UUID

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from .evidence import Evidence
from .history import Json, grouped
from .outputs import Message
from .rows import Rows
from .verdict import Verdict

# A topic, an order, and the rest of what a message says.
News = tuple[str, str, str]


def check(evidence: Evidence, verdict: Verdict) -> None:
    committed = _news_in_rows(evidence.rows)
    lost_until = kafka_lost_until(evidence)
    verdict.count(sum(at > lost_until for at in committed.values()), "messages due")
    verdict.count(len(evidence.mails), "mails")
    if any(fault.wipes_kafka for fault in evidence.history.faults):
        lost = committed.keys() - {_news_in(message) for message in evidence.messages}
        verdict.count(sum(topic == "ticket-issued" for topic, *_ in lost), "sales that Kafka lost")
    for fault in outstanding(evidence):
        verdict.broken(fault)

    for message in evidence.messages:
        topic, order, said = news = _news_in(message)
        if news not in committed:
            verdict.broken(f"Kafka has a {topic} for order {order} that PostgreSQL lacks: {said}")
        if message.key != order:
            verdict.broken(f"a {topic} for order {order} has the key {message.key}")
    for order_id, has_tickets, sent, _, most in _mail_counts(evidence):
        if sent > most:
            verdict.broken(f"order {order_id} got {sent} {_mails(has_tickets)}, and not {most}")
    for mail in evidence.mails:
        row = evidence.rows.orders.get(mail.order)
        if not row:
            verdict.broken(f"{mail.to} was mailed about order {mail.order}, which PostgreSQL lacks")
        elif mail.to != f"{row['customer']}@{evidence.history.name}.example.com":
            verdict.broken(f"the mail of {row['customer']}'s order {mail.order} went to {mail.to}")
    for row in evidence.rows.orders.values():
        for ticket in row["tickets"]:
            if ticket["code"] and not _is_genuine(ticket, row["event"], evidence.rows):
                verdict.broken(f"ticket {ticket['id']} of order {row['id']} has a false code")


def outstanding(evidence: Evidence) -> Iterator[str]:
    """What the rows call for and has not happened, or not yet."""
    arrived = {_news_in(message) for message in evidence.messages}
    lost_until = kafka_lost_until(evidence)
    due = {news for news, at in _news_in_rows(evidence.rows).items() if at > lost_until}
    for topic, order_id, _ in sorted(due - arrived):
        yield f"Kafka lacks a {topic} for order {order_id}"
    for order in evidence.rows.orders.values():
        if any(t["status"] == "valid" and not t["code"] for t in order["tickets"]):
            yield f"order {order['id']} has a ticket that is not signed"
    for order_id, has_tickets, sent, least, _ in _mail_counts(evidence):
        if sent < least:
            yield f"order {order_id} got {sent} {_mails(has_tickets)}, and not {least}"


def kafka_lost_until(evidence: Evidence) -> float:
    return max((f.ended for f in evidence.history.faults if f.wipes_kafka), default=-math.inf)


def _news_in_rows(rows: Rows) -> dict[News, float]:
    """Each with the earliest moment at which it can have been committed."""
    news = {}
    refunded_at = {refund["id"]: refund["created"] for refund in rows.refunds}
    for order_id, order in rows.orders.items():
        tickets, event = order["tickets"], order["event"]
        paid_at = min((payment["received"] for payment in order["applied"]), default=math.inf)
        for payment in order["applied"]:
            pairs = zip(tickets, order["lines"], strict=False)
            sold = [(ticket["id"], line["seat"], line["price"]) for ticket, line in pairs]
            news[_news("ticket-issued", order_id, event, payment["id"], order["total"], sold)] = (
                paid_at
            )
        if signed := sorted(ticket["id"] for ticket in tickets if ticket["code"]):
            news[_news("ticket-ready", order_id, event, signed)] = paid_at
        for refund_id, void in grouped(tickets, lambda ticket: ticket["refund_id"]).items():
            if refund_id:
                ids = sorted(ticket["id"] for ticket in void)
                voided_at = refunded_at.get(refund_id, math.inf)
                news[_news("ticket-voided", order_id, event, refund_id, ids)] = voided_at
    for refund in rows.refunds:
        facts = refund["id"], refund["payment_id"], refund["amount"], refund["reason"]
        if refund["amount"]:
            news[_news("refund-requested", refund["order_id"], *facts)] = refund["created"]
    return news


def _news_in(message: Message) -> News:
    value = message.value
    facts: tuple[object, ...]
    match message.topic:
        case "ticket-issued":
            sold = [(each["ticketId"], each["seat"], each["price"]) for each in value["tickets"]]
            facts = value["eventId"], value["paymentId"], value["total"], sold
        case "ticket-ready":
            facts = value["eventId"], sorted(value["ticketIds"])
        case "ticket-voided":
            facts = value["eventId"], value["refundId"], sorted(value["ticketIds"])
        case _:
            facts = value["refundId"], value["paymentId"], value["amount"], value["reason"]
    return _news(message.topic, value["orderId"], *facts)


def _news(topic: str, order: str, *facts: object) -> News:
    return topic, order, repr(facts)


def _mail_counts(evidence: Evidence) -> Iterator[tuple[str, bool, int, int, int]]:
    """For each order and kind of mail: how many were sent, and the fewest and most allowed."""
    mails = grouped(evidence.mails, lambda mail: (mail.order, mail.has_tickets))
    for order_id, order in evidence.rows.orders.items():
        # Tickets that were refunded before their mail was written get none.
        has_valid = any(ticket["status"] == "valid" for ticket in order["tickets"])
        refunds = len(order["refunds"])
        bounds = {True: (int(has_valid), int(bool(order["tickets"]))), False: (refunds, refunds)}
        for has_tickets, (least, most) in bounds.items():
            sent = len({mail.message_id for mail in mails[order_id, has_tickets]})
            yield order_id, has_tickets, sent, least, most


def _mails(has_tickets: bool) -> str:
    return "mails with tickets" if has_tickets else "mails about refunds"


def _is_genuine(ticket: Json, event: str, rows: Rows) -> bool:
    """Verifies a code as docs/guides/tickets.md lays it out."""
    try:
        code = base64.b32decode(ticket["code"] + "======")
        Ed25519PublicKey.from_public_bytes(rows.ticket_keys[code[1:4]]).verify(code[32:], code[:32])
    except (ValueError, KeyError, InvalidSignature):
        return False
    return code[4:28] == UUID(ticket["id"]).bytes + hashlib.sha256(event.encode()).digest()[:8]
