"""Just enough of a client to set a benchmark up."""

import re
import socket
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .figure import BenchError

PIPELINE_DEPTH = 50


class Reply(NamedTuple):
    head: bytes
    body: bytes

    @property
    def size(self) -> int:
        return len(self.head) + len("\r\n") + len(self.body)


def request(method: str, path: str, token: str = "", body: str = "", *headers: str) -> bytes:
    lines = [f"{method} {path} HTTP/1.1", "Host: bench", *headers]
    if method != "GET":
        lines.append(f"Content-Length: {len(body.encode())}")
    if token:
        lines.append(f"Authorization: Bearer {token}")
    return "\r\n".join([*lines, "", body]).encode()


def send(port: int, requests: Sequence[bytes]) -> list[Reply]:
    """Sends them down one connection. Each must succeed."""
    return list(_exchange(port, requests))


def metric(port: int, name: str) -> dict[str, float]:
    """Its values by their one label, or under "" if it has none."""
    [reply] = send(port, [request("GET", "/metrics")])
    series = re.findall(rf'^{name}(?:{{\w+="(.*)"}})? (.+)$', reply.body.decode(), re.MULTILINE)
    return {label: float(value) for label, value in series}


def _exchange(port: int, requests: Sequence[bytes]) -> Iterator[Reply]:
    with socket.create_connection(("127.0.0.1", port), 300) as peer, peer.makefile("rb") as replies:
        for start in range(0, len(requests), PIPELINE_DEPTH):
            batch = requests[start : start + PIPELINE_DEPTH]
            peer.sendall(b"".join(batch))
            for _ in batch:
                head = b""
                while (line := replies.readline()).strip():
                    head += line
                length = re.search(rb"Content-Length: (\d+)", head)
                body = replies.read(int(length[1])) if length else b""
                if not head.startswith(b"HTTP/1.1 2"):
                    raise BenchError(f"a request failed: {(head + body).decode()}")
                yield Reply(head, body)
