"""Waiting on a condition, with a bound."""

import time
from collections.abc import Callable
from typing import TypeVar

from stack.errors import StackError

PATIENCE_SECONDS = 60
POLL_SECONDS = 0.05

T = TypeVar("T")


def wait_for(what: str, probe: Callable[[], T | None]) -> T:
    """Returns the probe's first true result. An OSError counts as "not yet"."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    cause = ""
    while time.monotonic() < deadline:
        try:
            if result := probe():
                return result
        except OSError as error:
            cause = f" ({error})"
        time.sleep(POLL_SECONDS)
    raise StackError(f"waited {PATIENCE_SECONDS} s in vain for {what}{cause}")
