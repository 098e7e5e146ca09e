"""A small, steady crowd in an event's line, so that a visitor has someone to wait behind.

It keeps about half a minute's worth of fans waiting, a few of whom buy, and stops after an hour.
The fans wait by the board, as a page does, and share one copy of it.
"""

import hmac
import math
import os
import random
import secrets
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from http.client import HTTPException
from typing import Any

from .examples import Fans

LIFETIME_SECONDS = 3600
WAITING = 120
SHARE_WHO_BUY = 0.12
SECONDS_TO_CHOOSE = (1, 8)
READ_SECONDS = 2
BOARD_TRUSTED_SECONDS = 30


@dataclass
class Fan:
    customer: str
    status: dict[str, Any]
    poll_after: float = 0
    owed_at: float = math.inf  # when to make a poll that is not for being near the front

    def mark(self, board: dict[str, Any]) -> float:
        """Infinite while it is unknown."""
        if "markBase" in self.status and board.get("seed"):
            draw = hmac.digest(bytes.fromhex(board["seed"]), self.customer.encode(), "sha256")
            return int(self.status["markBase"]) + int.from_bytes(draw[:6])
        return float(self.status.get("mark", math.inf))

    def must_poll(self, board: dict[str, Any], now: float) -> bool:
        if not board:
            return now >= self.poll_after
        is_fresh = _is_fresh(board, self.status["epoch"])
        lacks_mark = self.mark(board) == math.inf and _time(board["opensAt"]) <= _time(
            board["serverTime"]
        )
        if is_fresh and board["epoch"] == self.status["epoch"] and not lacks_mark:
            self.owed_at = math.inf
        elif self.owed_at == math.inf:
            self.owed_at = now + random.uniform(0, board["spreadSeconds"])
        is_covered = is_fresh and self.mark(board) <= board["pollUpTo"]
        return now >= self.owed_at or (is_covered and now >= self.poll_after)

    def take(self, status: dict[str, Any], board: dict[str, Any], now: float) -> None:
        self.status = status
        self.poll_after = now + status["pollAfterSeconds"]
        if status["epoch"] < board.get("epoch", 0):
            self.owed_at = now + random.uniform(1, 2)
        else:
            has_board = _is_fresh(board, status["epoch"])
            self.owed_at = math.inf if has_board else self.poll_after


def _time(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def _is_fresh(board: dict[str, Any], epoch: int) -> bool:
    if not board or board["epoch"] < epoch:
        return False
    return time.time() - _time(board["serverTime"]) < BOARD_TRUSTED_SECONDS


class Crowd:
    def __init__(self, event: str) -> None:
        self._fans = Fans(os.environ)
        self._path = f"/events/{event}"
        self._board: dict[str, Any] = {}
        self._read_at = 0.0
        self._waiting: dict[str, Fan] = {}  # by queueId
        self._turns: dict[str, tuple[float, str]] = {}  # when each will have chosen; the token

    def step(self) -> None:
        self._read_board()
        for _ in range(WAITING - len(self._waiting)):
            customer = f"crowd-{secrets.token_hex(8)}"
            status = self._fans.call("POST", f"{self._path}/queue", self._fans.signed_in(customer))
            if "pollAfterSeconds" not in status:
                break
            fan = self._waiting[status["queueId"]] = Fan(customer, status)
            fan.take(status, self._board, time.monotonic())
        for queue_id, fan in list(self._waiting.items()):
            if fan.must_poll(self._board, time.monotonic()):
                self._poll(queue_id)
        for queue_id, (due, token) in list(self._turns.items()):
            if due <= time.monotonic():
                del self._turns[queue_id]
                self._take_turn(queue_id, token)

    def _read_board(self) -> None:
        if time.monotonic() < self._read_at:
            return
        self._read_at = time.monotonic() + READ_SECONDS
        board = self._fans.call("GET", f"{self._path}/board")
        if "serverTime" not in board:
            return
        if not self._board or _time(board["serverTime"]) >= _time(self._board["serverTime"]):
            self._board = board

    def _poll(self, queue_id: str) -> None:
        status = self._fans.call("GET", f"{self._path}/queue/{queue_id}")
        fan = self._waiting.pop(queue_id)
        if "pollAfterSeconds" in status:
            fan.take(status, self._board, time.monotonic())
            self._waiting[status.get("queueId", queue_id)] = fan
        elif "accessToken" in status:
            chosen_at = time.monotonic() + random.uniform(*SECONDS_TO_CHOOSE)
            self._turns[queue_id] = (chosen_at, status["accessToken"])

    def _take_turn(self, queue_id: str, token: str) -> None:
        if random.random() < SHARE_WHO_BUY:
            sections = self._fans.call("GET", f"{self._path}/availability").get("sections") or [{}]
            wish = {"quantity": random.randint(1, 4)}
            wish["section"] = random.choice(sections).get("section")
            order = self._fans.call("POST", f"{self._path}/holds", {"X-Queue-Token": token}, wish)
            if "orderId" in order:
                self._fans.pay(order)
        self._fans.call("DELETE", f"{self._path}/queue/{queue_id}")


def main() -> None:
    crowd = Crowd(sys.argv[1])
    home_at = time.monotonic() + LIFETIME_SECONDS
    while time.monotonic() < home_at:
        with suppress(OSError, HTTPException):  # the edge is being restarted
            crowd.step()
        time.sleep(0.25)


if __name__ == "__main__":
    main()
