"""Nobody on a waiting list is passed over who fitted, and nobody pays more than the usual price.

The list's order is taken from what the fans saw, and not from its table: a party is ahead of
whoever first asked after its join had been answered. Whenever somebody takes places, no party
ahead of them may have fitted those places, with the others that came back together. At the end,
no party may be left waiting for places that are there.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from . import limit, prices
from .evidence import Evidence
from .history import CLOCK_SLACK, Exchange, Json, grouped
from .verdict import Verdict


@dataclass(frozen=True)
class Party:
    """It was certainly waiting from `since` to `until`, and within the limit."""

    customer: str
    wish: Json
    since: float
    until: float


class Show:
    """One event's parties and places."""

    def __init__(self, evidence: Evidence, event: str) -> None:
        history = evidence.history
        self.settings = history.events[event]
        self.orders = [each for each in evidence.rows.orders.values() if each["event"] == event]
        self.orders.sort(key=lambda each: each["created"])
        mine = [each for each in history.exchanges if each.event == event]
        self.asked = grouped(mine, lambda each: (each.action, each.customer))
        self.faces: Json = next((each.terms["prices"] for each in self.asked["stock", ""]), {})
        self.parties = list(self._parties(mine))
        returned = (each for each in mine if each.action == "return" and each.succeeded)
        sure = (each for each in returned if not self.asked["take back", each.customer])
        self._lent = {ticket for each in sure for ticket in each.request["ticketIds"]}
        self._on_place = grouped(
            ((line, order) for order in self.orders for line in order["lines"]),
            lambda each: each[0]["place_key"],
        )

    def price(self, section: str) -> int:
        return int(prices.parts(self.settings, self.faces[section], {})["price"])

    def fits(self, party: Party, room: Counter[str]) -> bool:
        """The only seats are single ones, and only parties of one would take them."""
        return any(
            places >= party.wish["quantity"]
            and party.wish.get("section", section) == section
            and self.price(section) <= party.wish.get("maxPrice", math.inf)
            for section, places in room.items()
        )

    def room(self, at: float, taker: Json | None = None) -> Counter[str]:
        """By section, what was certainly to be had.

        A taker may have missed what came back a moment before, so for them it is only their own
        places, and those that the same orders gave up.
        """
        own = {each["place_key"] for each in taker["lines"]} if taker else set()
        earlier = {
            place: [order for _, order in uses if order["created"] < at and order is not taker]
            for place, uses in self._on_place.items()
        }
        sources = {earlier[place][-1]["id"] for place in own if earlier[place]}
        return Counter(
            self._on_place[place][0][0]["section"]
            for place, orders in earlier.items()
            if place in own
            or (
                orders
                and (not taker or orders[-1]["id"] in sources)
                and not any(self._keeps(order, place, at) for order in orders)
            )
        )

    def _keeps(self, order: Json, place: int, at: float) -> bool:
        refunded = {each["id"]: each["created"] for each in order["refunds"]}
        for ticket in (each for each in order["tickets"] if each["place_key"] == place):
            is_gone = ticket["id"] in self._lent or refunded.get(ticket["refund_id"], at) < at
            return bool(ticket["is_used"] or not is_gone)
        return bool(order["status"] == "PENDING" or order["changed"] >= at)

    def _parties(self, exchanges: list[Exchange]) -> Iterator[Party]:
        for join in (each for each in exchanges if each.action == "enlist"):
            theirs = [each for each in self.orders if each["customer"] == join.customer]
            owned = sum(len(each["lines"]) for each in theirs if each["created"] < join.sent)
            is_within = owned + join.request["quantity"] <= self.settings["maxPerCustomer"]
            if join.answer.get("state") == "waiting" and is_within:
                ends = [each["created"] for each in theirs if each["created"] > join.sent]
                ends += [each.sent for each in self.asked["delist", join.customer]]
                yield Party(join.customer, join.request, join.answered, min(ends, default=math.inf))


def check(whole: Evidence, verdict: Verdict) -> None:
    evidence = whole.part("lists")
    _count(evidence, verdict)
    for event in evidence.history.events:
        show = Show(evidence, event)
        for order in show.orders:
            for fault in (*_faults_in_terms(order, show), *_passed_over(order, show, verdict)):
                verdict.broken(f"order {order['id']} {fault}")
    for fault in outstanding(evidence):
        verdict.broken(fault)
    limit.check_rows(evidence, verdict)


def outstanding(evidence: Evidence) -> Iterator[str]:
    """The offers that are due, and have not been made, or not yet."""
    for event in evidence.history.events:
        show = Show(evidence, event)
        room = show.room(math.inf)
        for party in (each for each in show.parties if each.until == math.inf):
            if show.fits(party, room):
                yield f"{party.customer} is left waiting for places that are there"


def _count(evidence: Evidence, verdict: Verdict) -> None:
    history = evidence.history
    offers = [each for each in evidence.rows.orders.values() if each["is_offer"]]
    verdict.count(sum(bool(each["applied"]) for each in offers), "offers paid")
    verdict.count(sum(each.succeeded for each in history.of("release")), "offers declined")
    verdict.count(sum(map(_lapsed, offers)), "offers that lapsed")
    verdict.count(sum(each.succeeded for each in history.of("delist")), "fans who left")
    holds = [each for each in history.of("hold") if "-outsider-" in each.customer]
    verdict.count(sum(each.was_refused for each in holds), "outsiders kept out")
    verdict.count(sum(each.succeeded for each in holds), "outsiders let in")
    bought = {each.customer for each in history.of("hold") if each.succeeded}
    waiting = {each.customer for each in history.of("enlist") if each.succeeded}
    verdict.count(len(bought & waiting), "parties that an offer would take past the limit")


def _lapsed(order: Json) -> bool:
    return bool(order["status"] != "CANCELLED" and order["changed"] >= order["expires"])


def _faults_in_terms(order: Json, show: Show) -> Iterator[str]:
    lines = order["lines"]
    if order["total"] != (right := sum(show.price(each["section"]) for each in lines)):
        yield f"costs {order['total']}, and the face value with its fee and tax is {right}"
    for payment in (each for each in order["applied"] if each["amount"] != right):
        yield f"was paid {payment['amount']} for tickets of {right}"
    if order["is_offer"]:
        wishes = [each.request for each in show.asked["enlist", order["customer"]]]
        room = Counter(each["section"] for each in lines)
        parties = (Party("", wish, 0, 0) for wish in wishes if wish["quantity"] == len(lines))
        if not any(show.fits(each, room) for each in parties):
            yield f"offers {order['customer']} what they did not ask for"
        joins, left = (show.asked[each, order["customer"]] for each in ("enlist", "delist"))
        is_gone = any(e.succeeded and e.answered < order["created"] - CLOCK_SLACK for e in left)
        if is_gone and not any(each.is_unknown for each in joins):  # which may have come late
            yield f"was offered to {order['customer']}, who had left"


def _passed_over(order: Json, show: Show, verdict: Verdict) -> Iterator[str]:
    """An order takes its places when it is made, and again if it is paid after it has lapsed."""
    asking = show.asked["enlist" if order["is_offer"] else "hold", order["customer"]]
    key = None if order["is_offer"] else order["idempotency_key"]
    asked_at = min((e.sent for e in asking if key in (None, e.key)), default=order["created"])
    takings = [(asked_at, order["created"])]
    notices = [
        each for each in show.asked["notice", order["customer"]] if each.order == order["id"]
    ]
    if order["applied"] and notices and notices[0].sent > order["expires"] + CLOCK_SLACK:
        takings.append((notices[0].sent, order["applied"][0]["received"]))
    for asked, at in takings:
        room = show.room(at, order)
        ahead = [
            each for each in show.parties if each.since < asked and each.until > at + CLOCK_SLACK
        ]
        verdict.count(len(ahead), "parties that kept their place")
        for party in (each for each in ahead if show.fits(each, room)):
            yield f"went to {order['customer']}, though {party.customer} was ahead and fitted"
