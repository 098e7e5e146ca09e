"""Cuts a connection just after a commit: PostgreSQL has said yes, and the service never hears."""

import re
import struct
from collections.abc import Iterator

from .proxy import Tap

# The outcome with which each statement reports that it wrote.
COMMITS = {"hold": b"created", "confirm": b"applied"}

UUID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
HEADER = struct.Struct(">cI")  # a message's type, and its size without the type
READY_FOR_QUERY = b"Z\0\0\0\5I"  # sent only once the commit is durable, on the standby too


class Ambush:
    """Shared by all connections. It springs once for each time that it is laid."""

    def __init__(self) -> None:
        self.statement: str | None = None
        self.caught_ids: list[str] = []  # the UUIDs in the statement whose answer was dropped

    def lay(self, statement: str) -> None:
        self.caught_ids = []
        self.statement = statement


class AmbushTap(Tap):
    def __init__(self, ambush: Ambush) -> None:
        self._ambush = ambush
        self._statement: str | None = None  # while its answer is being kept back
        self._request = self._answer = b""

    def to_server(self, data: bytes) -> bytes:
        wanted = self._ambush.statement
        if wanted and _binds(data, wanted):
            self._statement, self._request, self._answer = wanted, data, b""
        return data

    def to_client(self, data: bytes) -> bytes:
        if not self._statement:
            return data
        self._answer += data
        if not self._answer.endswith(READY_FOR_QUERY):
            return b""
        statement, self._statement = self._statement, None
        row = _first_row(self._answer)
        wrote = row.get(b"outcome") == COMMITS[statement] and row.get(b"repeated") != b"t"
        if not wrote or self._ambush.statement != statement:
            return self._answer
        self._ambush.statement = None
        self._ambush.caught_ids = [found.decode() for found in UUID.findall(self._request)]
        raise ConnectionAbortedError


def _binds(data: bytes, statement: str) -> bool:
    """Whether this is a Bind message of the prepared statement, to the unnamed portal."""
    return data.startswith(b"B") and data.startswith(f"\0{statement}\0".encode(), HEADER.size)


def _first_row(answer: bytes) -> dict[bytes, bytes]:
    """Returns the values by column, or nothing if the statement or its commit failed."""
    messages = dict(reversed(list(_messages(answer))))
    if b"E" in messages or b"D" not in messages:
        return {}
    names = re.findall(rb"([^\0]+)\0.{18}", messages[b"T"][2:], re.DOTALL)
    rest, row = messages[b"D"][2:], {}
    for name in names:
        size = max(0, int.from_bytes(rest[:4], signed=True))  # NULL is -1
        row[name], rest = rest[4 : 4 + size], rest[4 + size :]
    return row


def _messages(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    while data:
        kind, size = HEADER.unpack_from(data)
        yield kind, data[HEADER.size : 1 + size]
        data = data[1 + size :]
