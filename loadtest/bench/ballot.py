"""Drawing a million entries for 50,000 seats, with a kill in the middle and a sale beside it.

The entries, and the beacon's value, are stored by SQL. The relay, Kafka, ticket-service and the
mail run throughout, but nothing waits for the mails. Another event sells in rounds, as in
cancelling.py, from the draw's start until its last offer. The baseline is that sale before the
draw. With --seconds=1 the run is a tenth of the size, to try it out.
"""

import hashlib
import json
import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median
from threading import Event

from stack.stack import NAMES, Stack

from .catalogue import benchmark
from .database import psql
from .events import SEAT_BY_NUMBER, SEATS_IN_A_SECTION, admin, new_hall, new_row
from .figure import BenchError, Figure, Limit, Plan
from .load import pid_of
from .purchases import rush

ENTRIES = 1_000_000
ENTRIES_FOR_A_SEAT = 20
BUYERS_FOR_A_SECOND = 1000
TARGET_SECONDS = 300
PATIENCE_SECONDS = 900
VALUE = "fe290beca10872ef2fb164d2aa4442de4566183ec51c56ff3cd603d930e54fdd"  # quicknet's round 1000
WINDOW = {"opensAt": "2020-01-01T00:00:00Z", "closesAt": "2099-01-01T00:00:00Z"}

BALLOT = "(SELECT b.key FROM ballots b JOIN events e ON e.key = line_key WHERE e.id = :'event')"
# Parties of one to four, most of two. Half name two sections, and half would sit anywhere.
ENTER = f"""
    INSERT INTO ballot_entries (ballot_key, quantity, is_confirmed, is_guest, mailbox, customer_id,
                                email, language, choices)
    SELECT {BALLOT}, ('{{1,1,2,2,2,2,2,3,4}}'::int[])[1 + n % 9], true, false,
           md5(n::text)::uuid, md5('fan' || n), 'fan' || n || '@example.com', 'en',
           CASE WHEN n % 2 = 0 THEN '{{}}'
                ELSE ARRAY['Block ' || 1 + n / 2 % :sections,
                           'Block ' || 1 + (n / 2 + 1) % :sections]
           END
    FROM generate_series(1, :entries) n;
    VACUUM ANALYZE ballot_entries;
    CHECKPOINT
"""
START = f"""
    UPDATE ballots
    SET state = 'drawing', entries = :entries, fixed_at = now(), value = decode(:'value', 'hex'),
        value_at = now(), is_typed = true
    WHERE key = {BALLOT}
"""
PROGRESS = f"SELECT ballot_progress(ballots) FROM ballots WHERE key = {BALLOT}"
LINES = f"SELECT ballot_line(e) FROM ballot_entries e WHERE ballot_key = {BALLOT}"
ORDER = f"SELECT unnest(entries) FROM draw_pages WHERE ballot_key = {BALLOT} ORDER BY first_rank"
SECONDS = f"""
    SELECT extract(epoch FROM max(o.created_at) - min(value_at))
    FROM ballots b JOIN orders o ON o.event_key = b.line_key
    WHERE b.key = {BALLOT}
"""


@benchmark("ballot", servers=tuple(NAMES))
def measure_ballot(stack: Stack, plan: Plan) -> Iterator[Figure | Limit]:
    entries = ENTRIES if plan.seconds > 1 else ENTRIES // 10
    seats, buyers = entries // ENTRIES_FOR_A_SEAT, BUYERS_FOR_A_SECOND * plan.seconds
    event = new_hall(stack, seats)
    admin(stack, "PUT", f"{event}/ballot", json.dumps(WINDOW))
    psql(stack, ENTER, event=event, entries=entries, sections=seats // SEATS_IN_A_SECTION)

    def sell() -> float:
        return rush(stack, plan, new_row(stack, buyers), SEAT_BY_NUMBER, buyers, pay=True)

    def progress(member: str) -> int:
        if time.monotonic() > began + PATIENCE_SECONDS:
            raise BenchError("the draw did not end")
        value = json.loads(psql(stack, PROGRESS, event=event))[member]
        return value if isinstance(value, int) else bool(value)

    alone = median(sell() for _ in range(3))
    beside, is_over = [], Event()
    with ThreadPoolExecutor(1) as threads:
        memory = threads.submit(_peak_mib, stack, is_over)
        try:
            began = time.monotonic()
            psql(stack, START, event=event, entries=entries, value=VALUE)
            while progress("places") < seats // 2:
                beside.append(sell())
            stack.servers["booking-service"].process.kill()
            stack.servers["booking-service"].bring_up()
            while progress("places") < seats and not progress("drawnAt"):
                beside.append(sell())
            yield Figure(
                f"Purchases a second while {entries:,} entries are drawn for {seats:,} seats",
                "the same sale alone",
                "/s",
                lowest_ratio=0.8,
                ours=beside,
                baseline=[alone] * len(beside),
            )
            last_offer = float(psql(stack, SECONDS, event=event))
            yield Limit("Until the last offer", "s", highest=TARGET_SECONDS, ours=[last_offer])
            while not progress("drawnAt"):
                time.sleep(0.5)
            ended = time.monotonic()
        finally:
            is_over.set()

    _check(stack, event)
    if progress("places") != seats:
        raise BenchError("not every seat was offered")
    yield Limit("Until all the others were on the waiting list", "s", ours=[ended - began])
    for name, peak in zip(
        ("booking-service", "a PostgreSQL process"), memory.result(), strict=True
    ):
        yield Limit(f"The most private memory of {name}", "MiB", highest=256, ours=[peak])


def _check(stack: Stack, event: str) -> None:
    value, lines = bytes.fromhex(VALUE), psql(stack, LINES, event=event).splitlines()
    lines.sort(key=lambda line: hashlib.sha256(value + line.encode()).digest())
    if psql(stack, ORDER, event=event).splitlines() != [line.split()[0] for line in lines]:
        raise BenchError("the order is not the one that the published rule gives")
    if not (audit := admin(stack, "GET", f"{event}/audit"))["ok"]:
        raise BenchError(f"the audit fails: {audit['problems'][:3]}")


def _peak_mib(stack: Stack, is_over: Event) -> tuple[float, float]:
    """Watches booking-service, and each child of PostgreSQL, until `is_over`."""
    postgres = pid_of(stack.servers["postgres"])
    children = Path(f"/proc/{postgres}/task/{postgres}/children")
    service = database = 0.0
    while not is_over.wait(0.25):
        service = max(service, _private_mib(stack.servers["booking-service"].process.pid))
        database = max(database, *map(_private_mib, children.read_text().split()))
    return service, database


def _private_mib(pid: object) -> float:
    with suppress(OSError):  # it has ended
        if found := re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) / 1024
    return 0
