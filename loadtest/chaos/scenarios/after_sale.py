"""What happens after the sale, in small timed-entry events, one after another.

A dozen fans buy, and then give tickets away, move to other slots or take refunds, often in a race
with the door or the operator. While the last of them are at it, the operator cancels a slot or the
whole event. The slots start soon and the door's grace is long, so a ticket can be moved or scanned.
A fan's own refund ends when the door admits, so the cheaper slot starts later.

These events have a name of their own, under which the checker judges them apart: the rules for the
main sale take a ticket to keep its place and its code.
"""

import asyncio
import itertools
import time
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from .api import with_key
from .generator import Answer, Json
from .holder import RACE_SECONDS, Holder, comes_in, is_refunded
from .mailbox import Mailbox
from .sale import MUSEUM_PRICING, Sale

# An adult's price in each slot. Everyone starts in the first, and `last` has room for one party.
PRICES = {"first": 2000, "same": 2000, "cheaper": 1300, "dearer": 3100, "last": 2000}
PARTY = {"adult": 1, "child": 1}
ROOM = 30
SETTINGS: Json = MUSEUM_PRICING | {
    "currency": "EUR",
    "holdSeconds": 30,
    "entryGraceMinutes": 120,
    "queue": {"enabled": False},
    "exchanges": {"untilHoursBefore": 0, "refunds": True},
}
CANCELLED_IN_TURN = ("first", None, "dearer")  # None is the whole event
WHY = "The roof is leaking."
PAUSE_SECONDS = 1.5
STALLED_SECONDS = 10  # then it is cancelled anyway, and the next one starts

GIVEN, WITHDRAWN, NO_ROOM, GIVEN_BACK = (
    "a ticket was given away",
    "an offer was withdrawn",
    "a move found no room",
    "a fan took a refund",
)
MILESTONES = (
    *(GIVEN, WITHDRAWN, NO_ROOM, GIVEN_BACK),
    *(f"a move to {slot}" for slot in ("same", "cheaper", "dearer")),
    *(f"a cancellation of {slot}" for slot in CANCELLED_IN_TURN[:2]),
)


class Show:
    def __init__(self, sale: Sale, name: str, number: int, mailbox: Mailbox) -> None:
        self.sale, self.name, self.number, self.mailbox = sale, name, number, mailbox
        self.event = f"{name}-show-{number}"
        self.cancelled = asyncio.Event()
        now = datetime.now(UTC)
        minutes = {slot: 30 + nth for nth, slot in enumerate(PRICES)} | {"cheaper": 240}
        self.slots = {
            slot: f"{now + timedelta(minutes=ahead):%Y-%m-%dT%H:%M}"
            for slot, ahead in minutes.items()
        }

    async def run(self, cancels: str | None) -> None:
        if not await self._open():
            return
        fans = [self.sale.spawn(Fan(self, nth).visit(habit)) for nth, habit in enumerate(HABITS)]
        random = self.sale.random(f"show {self.number}")
        still_busy = random.randint(1, len(fans) // 3)  # one of them waits for the cancellation
        deadline = time.monotonic() + STALLED_SECONDS
        while sum(not fan.done() for fan in fans) > still_busy and time.monotonic() < deadline:
            await asyncio.sleep(RACE_SECONDS)
        await self._cancel(cancels)

    async def _open(self) -> bool:
        api, path = self.sale.api, f"/events/{self.event}"
        settings = SETTINGS | {"name": self.event}
        requests = [api.admin("open", "PUT", path, settings, event=self.event)]
        for slot, price in PRICES.items():
            date, start = self.slots[slot].split("T")
            plan: Json = {"from": date, "to": date, "times": [start], "minutes": 60}
            plan |= {"capacity": sum(PARTY.values()) if slot == "last" else ROOM}
            plan |= {"prices": {"adult": price, "child": price // 2}}
            requests.append(api.admin("slot", "POST", f"{path}/slots", plan, event=self.event))
        for request in requests:
            if (await api.until_answered(request)).status not in (200, 201):
                return False
        return True

    async def _cancel(self, slot: str | None) -> None:
        api = self.sale.api
        body = {"message": WHY} | ({"slot": self.slots[slot]} if slot else {})
        request = api.admin(
            "cancel", "POST", f"/events/{self.event}/cancel", body, event=self.event
        )
        if (await api.until_answered(with_key(request, self.event))).status == 202:
            self.sale.milestones.add(f"a cancellation of {slot}")
        self.cancelled.set()


class Fan(Holder):
    def __init__(self, show: Show, nth: int) -> None:
        super().__init__(show.sale, show.name, show.event, f"fan-{nth}")
        self.show = show

    async def visit(self, habit: "Habit") -> None:
        criteria = {"slot": self.show.slots["first"], "tiers": PARTY}
        if not (order := await self.ask(self.event, None, criteria)):
            return
        self.order = order
        if habit is pays_after_the_cancellation or await self._buy():
            await habit(self)
        self.sale.spawn(self._come_to_the_door())

    async def _buy(self) -> bool:
        await self.pay_either_way(self.order)
        self.order |= await self.read()
        return bool(self.codes)

    async def _come_to_the_door(self) -> None:
        """With every code that they have had: at once, and again after the cancellation."""
        for code in self.codes:
            if code == self.codes[0] or self.random.random() < 0.4:
                await self.scan(code)
        await self.show.cancelled.wait()
        for code in self.codes:
            await self.scan(code)


Habit = Callable[[Fan], Coroutine[Any, Any, None]]


async def withdraws(fan: Fan) -> None:
    below = f"/transfers/{fan.order['offered']}"
    if (await fan.on_order("withdraw", "DELETE", below, None)).status in (200, 204):
        fan.sale.milestones.add(WITHDRAWN)


async def gives_a_ticket_away(
    fan: Fan, rival: Habit | None = None, first: Habit | None = None
) -> None:
    api, friend = fan.sale.api, f"friend-of-{fan.who.email}"
    body = {"ticketIds": [fan.order["tickets"][0]["ticketId"]], "email": friend}
    offer = await fan.on_order("offer", "POST", "/transfers", body)
    if offer.status != 201 or not (token := await fan.show.mailbox.token_for(friend)):
        return
    fan.order["offered"] = offer.body["transferId"]
    if first:
        await first(fan)
    if (await fan.race(fan.send(api.accept(fan.order, token)), rival)).status == 200:
        await fan.signed(api.friends_page(fan.order, token))
        fan.sale.milestones.add(GIVEN)


async def moves(fan: Fan, to: str, rival: Habit | None = None, then: Habit | None = None) -> None:
    """The rival meets whichever request swaps the tickets: the move, or its payment."""

    async def pay_the_difference() -> Answer:
        await fan.pay_either_way(answer.body)
        return answer

    slot = fan.show.slots[to]
    costs_more = PRICES[to] > PRICES["first"]
    asking = fan.on_order("move", "POST", "/exchange", {"slot": slot})
    answer = await fan.race(asking, None if costs_more else rival)
    if answer.body.get("code") == "not_enough_places":
        fan.sale.milestones.add(NO_ROOM)
    elif answer.body.get("status") == "PENDING":
        await fan.race(pay_the_difference(), rival)
    if any(item["slot"] == slot for item in (await fan.read()).get("items", [])):
        fan.sale.milestones.add(f"a move to {to}")
    if then:
        await then(fan)


async def takes_a_refund(fan: Fan, rival: Habit | None = None) -> None:
    if (await fan.race(fan.on_order("give back", "POST", "/refund", {}), rival)).status == 200:
        fan.sale.milestones.add(GIVEN_BACK)


async def pays_after_the_cancellation(fan: Fan) -> None:
    await fan.show.cancelled.wait()
    await fan.pay(fan.order)


HABITS: list[Habit] = [
    gives_a_ticket_away,
    partial(gives_a_ticket_away, rival=comes_in),
    partial(gives_a_ticket_away, rival=is_refunded),
    partial(gives_a_ticket_away, rival=withdraws),
    partial(gives_a_ticket_away, first=withdraws),
    partial(moves, to="same", rival=comes_in),
    partial(moves, to="cheaper", then=takes_a_refund),
    partial(moves, to="dearer"),
    partial(moves, to="dearer", rival=is_refunded),
    partial(moves, to="last"),
    partial(moves, to="last"),
    partial(takes_a_refund, rival=comes_in),
    pays_after_the_cancellation,
]


async def run_one_after_another(sale: Sale, name: str, maildir: Path) -> None:
    mailbox = Mailbox(sale, maildir, f"{name}.example.com")
    sale.spawn(mailbox.watch())
    for number, cancels in enumerate(itertools.cycle(CANCELLED_IN_TURN), start=1):
        await Show(sale, name, number, mailbox).run(cancels)
        if not await sale.pause(PAUSE_SECONDS):
            return
