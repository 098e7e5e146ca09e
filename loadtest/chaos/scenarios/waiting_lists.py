"""Waiting lists and returns, in small events with no line, one after another.

Each event sells out, and fans join its list one by one, so that their order is known. Places then
come back by refunds, returns, and offers that are declined or lapse. An outsider goes after each.
The boxes are single seats whose owners race with the payment of whoever is offered their seat.

Only the first offer is brief, so that one lapses soon and the rest can be paid on a slow machine.
These events have a name of their own, under which the checker judges them apart.
"""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable, Coroutine
from datetime import datetime
from functools import partial
from typing import Any

from .api import in_seconds
from .card_payments import pay_on_the_page
from .generator import Answer, Json
from .holder import Holder, comes_in, is_refunded
from .sale import MUSEUM_PRICING, Sale

FLOOR, BALCONY, GALLERY, BOX = "FLOOR", "BALCONY", "GALLERY", "BOX"
PRICES = {FLOOR: 3000, BALCONY: 5000, GALLERY: 6000, BOX: 7000}  # nobody waits for the gallery
ONLY_THE_FLOOR = 4000  # a top price, which counts the fee and the tax
LIMIT = 3
BRIEF_OFFER_SECONDS, OFFER_SECONDS = 2, 30
SETTINGS: Json = MUSEUM_PRICING | {
    "currency": "EUR",
    "holdSeconds": 30,
    "maxPerCustomer": LIMIT,
    "queue": {"enabled": False},
    "waitlist": {"enabled": True, "returns": True, "offerSeconds": BRIEF_OFFER_SECONDS},
}
LOOK_SECONDS = 0.5
PAUSE_SECONDS = 4
STALLED_SECONDS = 30  # then the next one starts anyway

LAPSED, DECLINED, LEFT, RESOLD, TAKEN_BACK, RACED, KEPT_OUT, LET_IN, OVER_THE_LIMIT = MILESTONES = (
    "an offer lapsed",
    "an offer was declined",
    "a fan left a list",
    "a return was sold",
    "a return was taken back",
    "a seller raced with their buyer",
    "an outsider was kept out",
    "an outsider got what nobody waited for",
    "a party that waited bought elsewhere",
)
OFFERED = "the brief offer was made"


class Show:
    def __init__(self, sale: Sale, name: str, number: int) -> None:
        self.sale, self.name = sale, name
        self.event = f"{name}-show-{number}"
        self.seen: set[str] = set()
        self.rivals: dict[str, Callable[[], Awaitable[None]]] = {}  # by seat: what its seller does
        self._ends = time.monotonic() + STALLED_SECONDS
        self._numbers = itertools.count()

    async def run(self) -> None:
        if not await self._open():
            return
        owners = [Fan(self, "owner") for _ in OWNERS]
        buying = (fan.buy(*owner[:2]) for fan, owner in zip(owners, OWNERS, strict=True))
        if not all(await asyncio.gather(*buying)):
            return
        waiting = [(Fan(self, "fan"), wish, habit) for wish, habit in PARTIES]
        for fan, wish, _ in waiting:
            await fan.on_the_list("enlist", "POST", wish)
        work = [self.sale.spawn(habit(fan)) for fan, _, habit in waiting]
        first, *others = (owner[2](fan) for fan, owner in zip(owners, OWNERS, strict=True))
        await first
        await self.wait_until(OFFERED)
        change = {"waitlist": {"offerSeconds": OFFER_SECONDS}}
        await self._admin("change", "PATCH", "", change)
        await asyncio.wait([*work, *map(self.sale.spawn, others)])

    def saw(self, milestone: str) -> None:
        self.seen.add(milestone)
        self.sale.milestones.add(milestone)

    async def pause(self, seconds: float) -> bool:
        """Says whether the show goes on. Those who still wait at its end stay on the list."""
        is_over = self.seen >= set(MILESTONES) or time.monotonic() > self._ends
        return not is_over and await self.sale.pause(seconds)

    async def wait_until(self, milestone: str) -> bool:
        while milestone not in self.seen and await self.pause(LOOK_SECONDS / 5):
            pass
        return milestone in self.seen

    def role(self, kind: str) -> str:
        return f"{kind}-{next(self._numbers)}"

    def tempt(self, order: Json) -> None:
        """Sends an outsider after one of the places that have just come back."""
        self.sale.spawn(tries_to_get_in_first(Fan(self, "outsider"), order["items"][0]))

    async def _open(self) -> bool:
        lines = ["section,row,number,quantity,price"]
        for section, price in PRICES.items():
            room = sum(size for where, size, _ in OWNERS if where == section)
            places = [f"{row + 1},1," for row in range(room)] if section == BOX else [f",,{room}"]
            lines += [f"{section},{each},{price / 100:.2f}" for each in places]
        settings = SETTINGS | {"name": self.event, "startsAt": in_seconds(3 * 3600)}
        file, terms = "\n".join(lines) + "\n", {"prices": PRICES}
        return await self._admin("open", "PUT", "", settings) and await self._admin(
            "stock", "PUT", "/seats", file, terms=terms
        )

    async def _admin(
        self, action: str, method: str, below: str, body: Json | str, **about: Any
    ) -> bool:
        api, path = self.sale.api, f"/events/{self.event}{below}"
        request = api.admin(action, method, path, body, event=self.event, **about)
        return (await api.until_answered(request)).status in (200, 201)


class Fan(Holder):
    def __init__(self, show: Show, kind: str) -> None:
        super().__init__(show.sale, show.name, show.event, show.role(kind))
        self.show = show

    async def buy(self, section: str, quantity: int) -> bool:
        """The owners of boxes pay by a notice, and the others' refunds go to their cards."""
        self.order = (
            await self.ask(self.event, None, {"section": section, "quantity": quantity}) or {}
        )
        if self.order:
            await (self.pay(self.order) if section == BOX else pay_on_the_page(self, self.order))
            self.order |= await (self.read() if section == BOX else self._read_once())
        return self.order.get("status") == "PAID"

    async def on_the_list(self, action: str, method: str, wish: Json | None = None) -> Answer:
        return await self.send(self._api.on_list(action, method, self.event, self.who, wish))

    async def wait_for_an_offer(self) -> str:
        """Returns the request's state once it has changed, or at the end of the show."""
        while True:
            request = (await self.on_the_list("look", "GET")).body
            self.order = request.get("offer") or {}
            if request.get("state") != "waiting" or not await self.show.pause(LOOK_SECONDS):
                return str(request.get("state"))

    async def on_returns(self, action: str, method: str, count: int | None = None) -> bool:
        body = {"ticketIds": [each["ticketId"] for each in self.order["tickets"][:count]]}
        request = self._api.on_order(action, method, self.customer, self.order, "/returns", body)
        return (await self.send(request)).status == 200

    async def _read_once(self) -> Json:
        """Only the boxes' owners need their codes, which wait for Kafka."""
        return (await self.send(self._api.read(self.customer, self.order))).body


Habit = Callable[[Fan], Coroutine[Any, Any, None]]


async def pays(fan: Fan) -> None:
    if await fan.wait_for_an_offer() != "offered":
        return
    if rival := fan.show.rivals.pop(fan.order["items"][0]["seat"], None):
        await fan.race(fan.pay(fan.order), lambda _: rival())
        fan.show.saw(RACED)
    else:
        await fan.pay_either_way(fan.order)
    await fan.read()
    if fan.codes:
        await comes_in(fan)


async def declines(fan: Fan) -> None:
    if await fan.wait_for_an_offer() == "offered":
        answer = await fan.send(fan.sale.api.release(fan.customer, fan.order))
        if answer.status in (200, 204):
            fan.show.saw(DECLINED)
        fan.show.tempt(fan.order)


async def pays_too_late(fan: Fan) -> None:
    state = await fan.wait_for_an_offer()
    fan.show.saw(OFFERED)
    if state == "offered":
        ends = datetime.fromisoformat(fan.order["expiresAt"]).timestamp()
        if not await fan.sale.pause(ends - time.time() + fan.random.uniform(0.05, 0.2)):
            return
        fan.show.tempt(fan.order)
        await fan.pay(fan.order)
    if state in ("offered", "lapsed"):
        fan.show.saw(LAPSED)


async def leaves(fan: Fan) -> None:
    await fan.show.wait_until(OFFERED)
    if (await fan.on_the_list("delist", "DELETE")).status == 204:
        fan.show.saw(LEFT)


async def buys_elsewhere(fan: Fan) -> None:
    """After that, what they wait for would take them past the limit."""
    await fan.show.wait_until(OFFERED)
    while await fan.show.pause(LOOK_SECONDS / 2):
        if await fan.buy(GALLERY, 2):
            fan.show.saw(OVER_THE_LIMIT)
            return


async def just_waits(fan: Fan) -> None:
    """For what never comes back."""


async def tries_to_get_in_first(fan: Fan, item: Json) -> None:
    criteria = (
        {"seats": [item["seat"]]} if item["seat"] else {"section": item["section"], "quantity": 1}
    )
    for _ in range(3):
        if order := await fan.ask(fan.event, None, criteria):
            fan.show.saw(LET_IN)
            await fan.pay(order)
            return
        fan.show.saw(KEPT_OUT)
        await fan.sale.pause(fan.random.uniform(0, LOOK_SECONDS / 2))


async def gets_a_refund(fan: Fan) -> None:
    await is_refunded(fan)
    fan.show.tempt(fan.order)


async def hands_back(fan: Fan, count: int | None = None, rival: Habit | None = None) -> None:
    if rival:
        fan.show.rivals[fan.order["items"][0]["seat"]] = partial(rival, fan)
    if not await fan.on_returns("return", "POST", count):
        return
    fan.show.tempt(fan.order)
    while not rival and await fan.show.pause(LOOK_SECONDS):
        read = await fan.send(fan.sale.api.read(fan.customer, fan.order))
        if any(each["state"] == "sold" for each in read.body.get("returns", [])):
            fan.show.saw(RESOLD)
            return


async def takes_back(fan: Fan) -> None:
    if await fan.on_returns("take back", "DELETE"):
        fan.show.saw(TAKEN_BACK)


async def thinks_again(fan: Fan, seconds: float = 0) -> None:
    """Given a moment, the list may make its offer first."""
    await fan.on_returns("return", "POST")
    await asyncio.sleep(fan.random.uniform(0, seconds))
    await takes_back(fan)


async def hands_back_later(fan: Fan) -> None:
    if await fan.show.wait_until(OVER_THE_LIMIT):
        await hands_back(fan)


# The first refund goes to the party that pays too late, and then on down the list.
OWNERS: list[tuple[str, int, Habit]] = [
    (FLOOR, 2, gets_a_refund),
    (FLOOR, 2, partial(hands_back, count=1)),
    (BALCONY, 2, hands_back_later),
    (GALLERY, 2, is_refunded),
    (GALLERY, 1, thinks_again),
    (GALLERY, 1, gets_a_refund),
    (BOX, 1, partial(hands_back, rival=comes_in)),
    (BOX, 1, partial(hands_back, rival=is_refunded)),
    (BOX, 1, partial(hands_back, rival=takes_back)),
    (BOX, 1, partial(thinks_again, seconds=LOOK_SECONDS)),
]
PARTIES: list[tuple[Json, Habit]] = [
    ({"quantity": 3, "section": BALCONY}, just_waits),
    ({"quantity": 2, "section": BALCONY}, buys_elsewhere),
    ({"quantity": 2, "section": FLOOR}, pays_too_late),
    ({"quantity": 2, "maxPrice": ONLY_THE_FLOOR}, leaves),
    ({"quantity": 2, "section": FLOOR}, declines),
    ({"quantity": 2, "maxPrice": ONLY_THE_FLOOR}, pays),
    ({"quantity": 2, "section": BALCONY}, pays),
    ({"quantity": 1, "maxPrice": ONLY_THE_FLOOR}, pays),
    *[({"quantity": 1, "section": BOX}, pays)] * 4,
]


async def run_one_after_another(sale: Sale, name: str) -> None:
    for number in itertools.count(1):
        await Show(sale, name, number).run()
        if not await sale.pause(PAUSE_SECONDS):
            return
