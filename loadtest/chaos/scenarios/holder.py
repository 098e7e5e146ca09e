"""A fan of a small event who goes on to do things with their order, often in a race."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Self, TypeVar

from .api import Customer, with_key
from .card_payments import pay_on_the_page
from .generator import Answer, Json, Request
from .sale import Sale
from .shopper import Shopper

RACE_SECONDS = 0.02

T = TypeVar("T")


class Holder(Shopper):
    def __init__(self, sale: Sale, series: str, event: str, role: str) -> None:
        """`series` starts the event's id, and is how the checker knows the fan's mail."""
        name = f"{event}-{role}"
        super().__init__(sale, event, name, Customer(name, f"{name}@{series}.example.com"))
        self.random = sale.random(name.removeprefix(series))
        self.order: Json = {}
        self.codes: list[str] = []  # all that they or their friend have had, the oldest first

    def record_purchase(self, order: Json) -> None:
        """The promoter neither restocks nor refunds these events."""

    async def pay_either_way(self, order: Json) -> None:
        await (pay_on_the_page(self, order) if self.random.random() < 0.5 else self.pay(order))

    async def send(self, request: Request) -> Answer:
        return await self._api.until_answered(request)

    async def on_order(self, action: str, method: str, below: str, body: Json | None) -> Answer:
        request = self._api.on_order(action, method, self.customer, self.order, below, body)
        return await self.send(with_key(request, f"{self.customer}-{action}"))

    async def signed(self, read: Request) -> Json:
        """Reads an order or a friend's page until its tickets are signed, and keeps the codes."""
        while True:
            shown = (await self.send(read)).body
            valid = [each["code"] for each in shown.get("tickets", []) if each["status"] == "valid"]
            self.codes += [code for code in valid if code and code not in self.codes]
            if all(valid) or not await self.sale.pause(0.2):
                return shown

    async def read(self) -> Json:
        return await self.signed(self._api.read(self.customer, self.order))

    async def scan(self, code: str) -> None:
        await self.send(self._api.scan(self.order, code, self._new_id("scan")))

    async def race(self, first: Awaitable[T], rival: Callable[[Self], Awaitable[None]] | None) -> T:
        """Either may start a little before the other. Returns the first's answer."""

        async def soon(work: Awaitable[Any]) -> Any:
            await asyncio.sleep(self.random.uniform(0, RACE_SECONDS))
            return await work

        answers: list[T] = await asyncio.gather(
            soon(first), *([soon(rival(self))] if rival else [])
        )
        return answers[0]


async def comes_in(fan: Holder) -> None:
    await fan.scan(fan.codes[0])


async def is_refunded(fan: Holder) -> None:
    await fan.send(fan.sale.api.refund(fan.order))
