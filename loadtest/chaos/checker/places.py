"""Promise 1: a place has at most one valid ticket, in the rows and in what buyers were shown."""

from . import door
from .evidence import Evidence
from .history import History, Json, grouped
from .rows import Rows
from .spans import claims_shown, overlaps, owners
from .verdict import Verdict


def check(evidence: Evidence, verdict: Verdict) -> None:
    _check_tickets(evidence.rows, verdict)
    _check_claims(evidence.history, verdict)
    for part in map(evidence.part, ("after", "lists")):
        _check_tickets(part.rows, verdict)
        door.check(part, verdict)


def _check_tickets(rows: Rows, verdict: Verdict) -> None:
    tickets = [t for o in rows.orders.values() for t in o["tickets"] if t["status"] == "valid"]
    verdict.count(len(tickets), "valid tickets")
    for key, rivals in grouped(tickets, lambda ticket: ticket["place_key"]).items():
        orders = ", ".join(sorted(ticket["order_id"] for ticket in rivals))
        place = rows.places.get(key)
        if not place:
            verdict.broken(f"order {orders} has a ticket for place {key}, which does not exist")
        elif len(rivals) > 1:
            verdict.broken(f"{_name(place)} has {len(rivals)} valid tickets, of orders {orders}")
        elif not place["is_sold"] or place["order_id"] != orders:
            verdict.broken(
                f"{_name(place)} can be sold again, though order {orders} has its ticket"
            )


def _check_claims(history: History, verdict: Verdict) -> None:
    claims = claims_shown(history)
    verdict.count(len(claims) // 2, "places shown to buyers")
    stock_changes = [each for each in history.of("stock") if not each.was_refused]
    by_stock = grouped(claims, lambda claim: (claim.event, *_stock(claim.item)))
    for (event, name, is_seat), rivals in by_stock.items():
        capacities = [
            (change.sent, change.terms["capacities"][name])
            for change in stock_changes
            if change.event == event and not is_seat
        ]
        for moment, running in overlaps(claim.span for claim in rivals):
            capacity = max((size for sent, size in capacities if sent <= moment), default=1)
            if len(running) > capacity:
                verdict.broken(
                    f"{name} has room for {capacity}, but at {history.clock(moment)} was promised "
                    f"{len(running)} times, last to orders {owners(running[-4:])}"
                )
                break


def _stock(item: Json) -> tuple[str, bool]:
    return item["seat"] or item["slot"] or item["section"], bool(item["seat"])


def _name(place: Json) -> str:
    return f"seat {place['seat']}" if place["seat"] else f"place {place['key']} of {place['pool']}"
