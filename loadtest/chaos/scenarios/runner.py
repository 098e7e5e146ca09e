"""Runs the scenarios of one seed, on one asyncio loop in a thread of its own."""

import asyncio
import threading
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..site import Site
from . import after_sale, card_payments, frozen_boards, small_sales, waiting_lists
from .api import Api
from .frozen_boards import Across, FrozenBoardSale
from .promoter import Promoter
from .sale import CODE_SPENT, FEE_KEPT, LIMIT_HELD, QUEUE, Sale, new_name
from .visitors import GUEST_BOUGHT, Visitors

OPENING_SECONDS = 30
EVIDENCE_SECONDS = 120  # a sale with a frozen board takes 45 s, and a wipe makes it start over
MILESTONES = {
    *small_sales.MILESTONES,
    *card_payments.MILESTONES,
    *after_sale.MILESTONES,
    *waiting_lists.MILESTONES,
    GUEST_BOUGHT,
    CODE_SPENT,
    FEE_KEPT,
    LIMIT_HELD,
}
RUN_OUT_SECONDS = 30  # what is unanswered by then stays so in the history


class Crowd:
    """Call open_sale(), start() and finish(), in that order. Moments are time.monotonic()."""

    def __init__(self, site: Site, seed: int, answer_seconds: float) -> None:
        name = new_name(seed)
        self._history = site.history_dir / f"{name}.jsonl"
        self._api = Api(site, self._history, answer_seconds)
        self._parts = {part: name.replace("chaos", part) for part in ("after", "lists")}
        self._maildir = site.maildir
        names = {"name": name, "parts": self._parts}
        self._api.write(type="sale", **names, seed=seed, wallClock=time.time() - time.monotonic())
        self._sale = Sale(self._api, site.stripe, name, seed)
        self._promoter = Promoter(self._sale)
        self._calm_since = 0.0
        self._milestones = set(MILESTONES)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name=name, daemon=True)
        self._thread.start()
        self._run(self._api.start())

    def open_sale(self) -> None:
        try:
            self._run(asyncio.wait_for(self._promoter.open_sale(), OPENING_SECONDS))
        except TimeoutError:
            raise RuntimeError(f"The sale could not be opened: see {self._history}") from None

    def start(self, tour_has_readers: bool = True) -> None:
        """Some fans of the small sales always wait by the board. The tour's need not."""
        self._run(self._start(tour_has_readers))

    def freeze_boards(self) -> None:
        """Adds the sales whose boards freeze across a draw and a return. Each takes about 45 s."""
        for across in Across.DRAW, Across.RETURN:
            self._milestones.add(across.milestone)
            self._spawn(frozen_boards.run_one_after_another(self._sale, across))

    @contextmanager
    def board_frozen_across_wipe(self) -> Iterator[None]:
        """Fills a paused line and freezes its board. The line goes on once Redis has been wiped."""
        self._sale.wipes += 1
        line = FrozenBoardSale(self._sale, Across.WIPE, self._sale.wipes)
        self._run(self._freeze(line))
        yield
        self._milestones.add(Across.WIPE.milestone)
        self._spawn(line.sell())

    def note(self, kind: str, target: str, began: float, ended: float) -> None:
        """Records a fault. checker/history.py says which kinds and targets excuse anything."""
        self._api.write(type="fault", kind=kind, target=target, began=began, ended=ended)
        self._calm_since = max(self._calm_since, ended)

    def failures_between(
        self, began: float, ended: float, excused: tuple[float, float] = (0, 0)
    ) -> int:
        """Counts the requests then under way that got a 5xx, or no answer.

        It leaves out those whose duration is in the range `excused`.
        """
        failures = self._api.failures.copy()
        return sum(
            sent <= ended and given_up >= began and not excused[0] <= given_up - sent < excused[1]
            for sent, given_up in failures
        )

    def first_purchase_after(self, moment: float) -> float | None:
        """When the first order asked for after the moment was paid, if any has been."""
        purchases = self._sale.purchases.copy()
        return min((each.paid_at for each in purchases if each.asked_at >= moment), default=None)

    def tour_has_called_since(self, moment: float) -> bool:
        return any(waited > moment for waited in self._sale.turns.copy())

    def finish(self) -> Path:
        """Lets the purchases and notices under way run out. Returns the history's path."""
        self._run(self._wait_for_evidence())
        self._run(self._run_out())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._sale.crashes:
            raise RuntimeError(f"A scenario crashed: see {self._history}") from (
                self._sale.crashes[0]
            )
        return self._history

    def _run(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._loop.call_soon_threadsafe(self._sale.spawn, work)

    async def _freeze(self, line: FrozenBoardSale) -> None:
        try:
            has_fans = await asyncio.wait_for(line.gather_fans(), OPENING_SECONDS)
        except TimeoutError:
            has_fans = False
        if not has_fans:
            raise RuntimeError(f"A line could not be filled before the wipe: see {self._history}")
        line.freeze()

    async def _start(self, tour_has_readers: bool) -> None:
        Visitors(self._sale, tour_has_readers).arrive()
        for order in small_sales.ORDERS:
            self._sale.spawn(small_sales.run_one_after_another(self._sale, order))
        self._sale.spawn(self._promoter.restock())
        self._sale.spawn(self._promoter.refund())
        self._sale.spawn(
            after_sale.run_one_after_another(self._sale, self._parts["after"], self._maildir)
        )
        self._sale.spawn(waiting_lists.run_one_after_another(self._sale, self._parts["lists"]))

    async def _wait_for_evidence(self) -> None:
        """Goes on selling until every check has something to examine.

        Only the calls after the last fault show what it has done to the line.
        """
        sale, deadline = self._sale, time.monotonic() + EVIDENCE_SECONDS
        while sale.tasks and not sale.crashes and time.monotonic() < deadline:
            calls = sum(waited > self._calm_since for waited in sale.turns)
            if calls >= QUEUE["maxActive"] // 2 and sale.milestones >= self._milestones:
                return
            await asyncio.sleep(0.1)

    async def _run_out(self) -> None:
        tasks, deadline = self._sale.tasks, time.monotonic() + RUN_OUT_SECONDS
        self._sale.ending.set()
        while tasks and time.monotonic() < deadline:
            await asyncio.wait(tasks, timeout=deadline - time.monotonic())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._promoter.close_sale()
        await self._api.close()
