"""Redis's own record of its slow commands."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from redis import Redis

from stack.files import CHECKOUT

ENTRIES = 100_000
LOGGED_SHARE = 10  # a tenth of the limit is logged too, to show how near the slowest came


@dataclass
class SlowLog:
    limit_ms: float
    logged: int = 0
    over_limit: int = 0
    slowest_ms: float = 0
    slowest: str = ""

    @property
    def holds(self) -> bool:
        """A full log has dropped entries, and so proves nothing."""
        return not self.over_limit and self.logged < ENTRIES

    def __str__(self) -> str:
        if not self.logged:
            return f"no command took even {self.limit_ms / LOGGED_SHARE:g} ms"
        return (
            f"{self.over_limit} commands took over {self.limit_ms:g} ms, and {self.logged:,} over "
            f"{self.limit_ms / LOGGED_SHARE:g} ms; the slowest, {self.slowest_ms:.1f} ms, "
            f"was {self.slowest}"
        )


@contextmanager
def watch_slow_commands(redis: Redis, limit_ms: float) -> Iterator[SlowLog]:
    """The log is filled in when the block ends."""
    client: Any = redis  # whose replies are typed as if they might be awaitable
    log = SlowLog(limit_ms)
    settings = client.config_get("slowlog-*")
    client.config_set("slowlog-log-slower-than", int(limit_ms * 1000 / LOGGED_SHARE))
    client.config_set("slowlog-max-len", ENTRIES)
    client.slowlog_reset()
    try:
        yield log
        entries = client.slowlog_get(ENTRIES)
    finally:
        for name, value in settings.items():
            client.config_set(name, value)
    log.logged = len(entries)
    log.over_limit = sum(entry["duration"] > limit_ms * 1000 for entry in entries)
    if slowest := max(entries, key=lambda entry: entry["duration"], default=None):
        log.slowest_ms = slowest["duration"] / 1000
        log.slowest = _name_of(slowest["command"])


def script_names() -> dict[str, str]:
    """Returns the scripts' files by the SHA-1 that Redis knows them by, as embed.sh builds them."""
    folder = CHECKOUT / "schema/redis"

    def included(line: re.Match[str]) -> str:
        return (folder / f"lib/{line[1]}.lua").read_text()

    names = {}
    for path in folder.glob("*.lua"):
        text = re.sub(r"(?m)^-- include (\w+)\n", included, path.read_text())
        names[hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()] = path.name
    return names


def _name_of(command: bytes) -> str:
    words = command.decode(errors="replace").split()[:2]
    return script_names().get(words[-1], ascii(" ".join(words)))
