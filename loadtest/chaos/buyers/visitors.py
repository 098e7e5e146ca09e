"""Those who queue for the hall, and those who walk into the museum. Each is a new customer."""

import itertools
import time
from enum import Enum, auto

from .client import RETRY_SECONDS, Json
from .sale import QUEUE, REAR, Sale
from .shopper import HABITS, Habit, Shopper

IN_LINE = 3 * QUEUE["maxActive"]
AT_THE_MUSEUM = 4


class Manner(Enum):
    ORDERLY = auto()
    GIVES_UP = auto()  # leaves the line
    VANISHES = auto()  # stops polling, so that a call goes unanswered
    LINGERS = auto()  # lets the turn run out, and then tries its token
    PUSHES_IN = auto()  # tries to hold while waiting
    COMES_BACK = auto()  # tries the token of a turn that they have ended
    STRAYS = auto()  # tries the token at another event


MANNERS = {
    Manner.ORDERLY: 20,
    Manner.GIVES_UP: 1,
    Manner.VANISHES: 1,
    Manner.LINGERS: 2,
    Manner.PUSHES_IN: 4,
    Manner.COMES_BACK: 8,
    Manner.STRAYS: 4,
}
ONE_SEAT = {"quantity": 1, "section": REAR}


class Visitors:
    def __init__(self, sale: Sale) -> None:
        self._sale = sale
        self._client = sale.client
        self._fans = zip(
            itertools.count(1), sale.deck("manners", MANNERS), sale.deck("fans", HABITS)
        )
        self._tourists = zip(itertools.count(1), sale.deck("tourists", HABITS))

    def arrive(self) -> None:
        for index in range(IN_LINE):
            self._sale.spawn(self._send_fans(first_after=index * 0.02))
        for index in range(AT_THE_MUSEUM):
            self._sale.spawn(self._send_tourists(first_after=index * 0.2))

    async def _send_fans(self, first_after: float) -> None:
        sale = self._sale
        await sale.pause(first_after)
        while await sale.pause(0.05):
            number, manner, habit = next(self._fans)
            await self._visit(Shopper(sale, sale.hall, f"{sale.name}-fan-{number}"), manner, habit)

    async def _send_tourists(self, first_after: float) -> None:
        sale = self._sale
        await sale.pause(first_after)
        while not sale.ending.is_set():
            number, habit = next(self._tourists)
            shopper = Shopper(sale, sale.museum, f"{sale.name}-tourist-{number}")
            await habit(shopper)
            await sale.pause(shopper.random.uniform(0.2, 0.7))

    async def _visit(self, fan: Shopper, manner: Manner, habit: Habit) -> None:
        sale, client = self._sale, self._client
        joined = await client.until_answered(client.join(sale.hall, fan.customer))
        if joined.status != 200:
            await sale.pause(RETRY_SECONDS)  # the line has not heard of a new event yet
            return
        leave = client.leave(sale.hall, fan.customer, joined.body["queueId"])

        if manner is Manner.VANISHES:
            return
        if manner is Manner.PUSHES_IN:
            await fan.ask(sale.hall, None, ONE_SEAT)
        if manner is Manner.GIVES_UP:
            await sale.pause(1)
            await client.until_answered(leave)
            return
        fan.token = await self._wait_for_turn(fan, joined.body)
        if not fan.token:
            return

        if manner is Manner.STRAYS:
            await fan.ask(sale.annex, fan.token, ONE_SEAT)
        if manner is not Manner.LINGERS:
            await habit(fan)
            await client.until_answered(leave)
        elif not await sale.pause(QUEUE["turnSeconds"] + 0.1):
            return
        if manner in (Manner.LINGERS, Manner.COMES_BACK):
            await fan.ask(sale.hall, fan.token, ONE_SEAT)

    async def _wait_for_turn(self, fan: Shopper, status: Json) -> str | None:
        """Polls as told. Returns the access token, unless the wait or the sale ends without one."""
        receipt, interval = status["queueId"], status.get("pollAfterSeconds")
        waited_at = time.monotonic()
        while interval and await self._sale.pause(interval):
            sent = time.monotonic()
            answer = await self._client.once(self._client.poll(fan.event, fan.customer, receipt))
            if answer.failed or answer.status == 429:
                interval = answer.retry_after or RETRY_SECONDS
            else:
                status = answer.body
                receipt, interval = status.get("queueId", receipt), status.get("pollAfterSeconds")
                waited_at = sent if interval else waited_at
        if "accessToken" in status:
            self._sale.turns.append(waited_at)
        return status.get("accessToken")
