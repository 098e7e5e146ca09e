"""Transfers, moves, refunds and cancellations did what they said, once, and the money adds up.

For each order, what was paid is what its valid tickets cost now, plus what has gone back. Nobody
in these events keeps a fee or disputes a payment. door.py judges the same events for promise 1.
"""

from collections.abc import Iterator

from . import books, delivery, payments, prices, stripe
from .evidence import Evidence
from .history import Exchange, Json, grouped
from .verdict import Verdict


def check(whole: Evidence, verdict: Verdict) -> None:
    evidence = whole.part("after")
    history = evidence.history
    _count(evidence, verdict)
    payments.check_notices(evidence, verdict)
    stripe.check_charges(evidence, verdict)
    for fault in outstanding(evidence):
        verdict.broken(fault)

    asked = grouped(history.exchanges, lambda each: each.order)
    for order in _sold(evidence):
        for fault in (
            *_faults_in_requests(order, asked[order["id"]], evidence),
            *_faults_in_money(order, evidence),
        ):
            verdict.broken(f"order {order['id']} {fault}")
    for order_id, told in _times_told(evidence).items():
        if told > 1:
            verdict.broken(f"order {order_id} got {told} mails about its cancellation")
    check_books(evidence, verdict)


def check_books(evidence: Evidence, verdict: Verdict) -> None:
    """Kafka, the settlements and the audits agree with the tickets."""
    rows = evidence.rows
    for what, order_id, name in sorted(_in_kafka(evidence) - _in_rows(evidence).keys()):
        verdict.broken(f"Kafka has the {what} {name} of order {order_id}, which PostgreSQL lacks")

    for event, settlement in rows.settlements.items():
        orders = [each for each in _sold(evidence) if each["event"] == event]
        if settlement["net"] != (kept := sum(map(_worth, orders))):
            verdict.broken(f"the settlement of {event} has net {settlement['net']}, and not {kept}")
    books.check_audits(rows, verdict)


def outstanding(evidence: Evidence) -> Iterator[str]:
    """What has been promised and has not happened, or not yet."""
    yield from stripe.outstanding(evidence)
    for order in _sold(evidence):
        for ticket in (each for each in order["tickets"] if each["status"] == "valid"):
            name = f"ticket {ticket['id']} of order {order['id']}"
            if any(each.succeeded for each in evidence.history.voidings(order, ticket["slot"])):
                yield f"{name} is valid, though its refund or cancellation was acknowledged"
            elif not ticket["code"]:
                yield f"{name} is not signed"
    for order_id, told in _times_told(evidence).items():
        if not told:
            yield f"order {order_id} got no mail about its cancellation"
    yield from missing_from_kafka(evidence)


def missing_from_kafka(evidence: Evidence) -> Iterator[str]:
    lost_until = delivery.kafka_lost_until(evidence)
    due = {news for news, at in _in_rows(evidence).items() if at > lost_until}
    for what, order_id, name in sorted(due - _in_kafka(evidence)):
        yield f"Kafka lacks the {what} {name} of order {order_id}"


def _count(evidence: Evidence, verdict: Verdict) -> None:
    history = evidence.history
    for action, what in {
        "accept": "offers accepted",
        "withdraw": "offers withdrawn",
        "give back": "refunds that fans took",
    }.items():
        verdict.count(sum(each.succeeded for each in history.of(action)), what)
    moved = [
        sum(line["price"] for line in order["lines"]) - order["total"]
        for order in _sold(evidence)
        if order["lines"][0]["slot"] != order["tickets"][0]["slot"]
    ]
    verdict.count(sum(each == 0 for each in moved), "moves at the same price")
    verdict.count(sum(each < 0 for each in moved), "cheaper moves")
    verdict.count(sum(each > 0 for each in moved), "dearer moves")
    refusals = [each.answer.get("code") for each in history.of("move")]
    verdict.count(refusals.count("not_enough_places"), "moves that found no room")
    of_a_slot = ["slot" in each.request for each in history.of("cancel") if each.succeeded]
    verdict.count(of_a_slot.count(True), "cancelled slots")
    verdict.count(of_a_slot.count(False), "cancelled events")
    verdict.count(len(_times_told(evidence)), "orders refunded by a cancellation")


def _sold(evidence: Evidence) -> list[Json]:
    """An order for a move's difference has no tickets."""
    return [each for each in evidence.rows.orders.values() if each["tickets"]]


def _faults_in_requests(order: Json, asked: list[Exchange], evidence: Evidence) -> Iterator[str]:
    """Each fan offers or moves once. A try that was given up may take effect after a refusal."""
    done = {each.action: each for each in asked if each.succeeded}
    possible = {each.action for each in asked if not each.was_refused}
    present = [each for each in order["tickets"] if not each["is_replaced"]]
    is_given = any(each["transfer_id"] for each in present)
    if [(t["line"], t["slot"]) for t in present] != [
        (n["line"], n["slot"]) for n in order["lines"]
    ]:
        yield "has not one ticket for each of its places"
    if "accept" in done and not is_given:
        yield "has no ticket for the friend who accepted one"
    if "withdraw" in done and is_given:
        yield "gave a ticket away, though the offer was withdrawn"
    if len(present) < len(order["tickets"]) and not possible & {"accept", "move"}:
        yield "has a replaced ticket, though nobody moved or accepted one"
    if move := done.get("move"):
        # The answer is the order for the difference or, if there is none, the order itself.
        is_paid = bool(evidence.rows.orders.get(move.answer["orderId"], {}).get("applied"))
        slot = present[0]["slot"]
        if is_paid != (slot == move.request["slot"]):
            yield f"is in {slot}, and its move was {'' if is_paid else 'not '}paid for"
    for ticket in (each for each in present if each["status"] == "void"):
        if all(each.was_refused for each in evidence.history.voidings(order, ticket["slot"])):
            yield "has a void ticket, though nobody refunded or cancelled it"


def _faults_in_money(order: Json, evidence: Evidence) -> Iterator[str]:
    history, rows = evidence.history, evidence.rows
    for line in order["lines"]:
        face_value = history.slots[order["event"], line["slot"]]["prices"][line["tier"]]
        right = prices.parts(history.events[order["event"]], face_value, {})["price"]
        if line["price"] != right:
            yield f"has a line of {line['price']} in a slot that costs {right}"

    family = [
        each for each in rows.orders.values() if order["id"] in (each["id"], each["exchange_of"])
    ]
    paid = {payment["id"]: payment["amount"] for each in family for payment in each["applied"]}
    back = {
        name: sum(r["amount"] for r in rows.refunds if r["payment_id"] == name) for name in paid
    }
    if sum(paid.values()) != _worth(order) + sum(back.values()):
        yield (
            f"was paid {sum(paid.values())}, but has tickets for {_worth(order)} "
            f"and refunds of {sum(back.values())}"
        )
    for name in (name for name in paid if back[name] > paid[name]):
        yield f"has refunds of {back[name]} on the payment {name} of {paid[name]}"


def _worth(order: Json) -> int:
    valid = {each["line"] for each in order["tickets"] if each["status"] == "valid"}
    return sum(each["price"] for each in order["lines"] if each["line"] in valid)


def _times_told(evidence: Evidence) -> dict[str, int]:
    """For each order that a cancellation refunded, the mails that told its buyer why."""
    reasons = {each.request["message"] for each in evidence.history.of("cancel")}
    mails = grouped(evidence.mails, lambda mail: (mail.order, mail.to))
    return {
        order["id"]: len(
            {
                mail.message_id
                for mail in mails[order["id"], order["email"]]
                if any(reason in mail.text for reason in reasons)
            }
        )
        for order in _sold(evidence)
        if any(each["reason"] == "event_cancelled" for each in order["refunds"])
    }


def _in_rows(evidence: Evidence) -> dict[delivery.News, float]:
    """Each dead ticket and each refund, with the earliest moment at which it was committed."""
    rows = evidence.rows
    news = {
        ("refund", each["order_id"], f"{each['id']} for {each['amount']}"): each["created"]
        for each in rows.refunds
        if each["amount"]
    }
    for order in rows.orders.values():
        refunded = {each["id"]: each["created"] for each in order["refunds"]}
        for ticket in (each for each in order["tickets"] if each["status"] == "void"):
            at = refunded.get(ticket["refund_id"], ticket["replaced"])
            news["void ticket", order["id"], ticket["id"]] = at
    return news


def _in_kafka(evidence: Evidence) -> set[delivery.News]:
    news: set[delivery.News] = set()
    for message in evidence.messages:
        value = message.value
        if message.topic == "ticket-voided":
            news |= {("void ticket", value["orderId"], each) for each in value["ticketIds"]}
        elif message.topic == "refund-requested":
            news.add(("refund", value["orderId"], f"{value['refundId']} for {value['amount']}"))
    return news
