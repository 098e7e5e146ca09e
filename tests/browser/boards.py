"""Stands between a page and the board, as a cache would, and counts the page's own polls."""

import re
from datetime import UTC, datetime, timedelta

from harness import wait_until

# A page polls if its first board takes over 4 s, as it may on a busy machine. Of the page's timers,
# only a pause has a callback with no name.
AWAIT_FIRST_BOARD = """{
  const set = setTimeout;
  window.setTimeout = (run, ms, ...rest) =>
    set(run, ms === 4000 && !run.name ? 30000 : ms, ...rest);
}"""


def polls(watch):
    return [it for it in list(watch.requests) if "/queue/" in it.url and it.method == "GET"]


def until(page, condition):
    """Waits for a condition, while Playwright hears from the page."""
    return wait_until(lambda: page.wait_for_timeout(20) or condition())


def aged(seconds):
    return (datetime.now(UTC) - timedelta(seconds=seconds)).isoformat(timespec="milliseconds")


class Boards:
    """Gives every tab the real board with `changes` laid over it, or with `status`, a refusal.

    It quickens the pace, so that no test waits long: five reads outlast the time between polls.
    """

    def __init__(self, page, **changes):
        self.changes = {"readAfterSeconds": 0.4, "spreadSeconds": 0.5} | changes
        self.status = 200
        self.poll_after_seconds = 1
        self.served = []
        self._page = page
        page.context.add_init_script(AWAIT_FIRST_BOARD)
        page.context.route("**/board", self._serve)
        page.context.route(re.compile(r"/queue(/[^/]+)?$"), self._quicken)

    def wait_for_reads(self, count):
        """Returns once the page has taken in so many more, which it has when it asks again."""
        for _ in range(count + 1):
            served = len(self.served)
            until(self._page, lambda served=served: len(self.served) > served)

    def _quicken(self, route):
        reply = route.fetch()
        if "pollAfterSeconds" in reply.text():
            pace = {"pollAfterSeconds": self.poll_after_seconds}
            route.fulfill(response=reply, json=reply.json() | pace)
        else:
            route.fulfill(response=reply)

    def _serve(self, route):
        reply = route.fetch()
        board = reply.json() | (self.changes if reply.ok else {})
        self.served.append(board)
        route.fulfill(status=reply.status if self.status == 200 else self.status, json=board)
