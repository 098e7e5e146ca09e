"""Gathers the evidence, once Kafka, the mail and Stripe have caught up, and runs each check."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path

import psycopg
from confluent_kafka import KafkaException

from ..site import Site
from . import (
    after_sale,
    boards,
    books,
    calls,
    delivery,
    fairness,
    guests,
    limit,
    losses,
    offers,
    orders,
    payments,
    places,
    presale,
    returns,
    stripe,
    turns,
)
from .evidence import Evidence
from .history import History, read_history
from .outputs import KafkaReader, MaildirReader, read_stripe
from .rows import read_rows
from .verdict import Verdict

# Outlasts both consumers' sweeps for lost messages and a mail's lease, one after the other.
PATIENCE_SECONDS = 90

# The eight promises by their numbers, and then the further checks.
CHECKS: dict[int | str, tuple[str, Callable[[Evidence, Verdict], None]]] = {
    1: ("No place is sold twice", places.check),
    2: ("Orders are paid whole, at the held price", orders.check),
    3: ("Every payment is stored once", payments.check),
    4: ("Nobody passes the limit", limit.check),
    5: ("Every sale is in Kafka, signed and mailed", delivery.check),
    6: ("Calls are in order, within maxActive", calls.check),
    7: ("No hold without a turn", turns.check),
    8: ("No order or place in line is lost", losses.check),
    "fairness": ("Nobody loses to someone far behind", fairness.check),
    "board": ("The board shows every call, and no secret", boards.check),
    "guests": ("A proof makes one guest, for guests' events", guests.check),
    "presale": ("A personal code serves one customer", presale.check),
    "stripe": ("Our books agree with Stripe's", stripe.check),
    "books": ("Prices, codes and the settlement add up", books.check),
    "after": ("Transfers, moves and cancellations add up", after_sale.check),
    "offers": ("Nobody on a list is passed over or overcharged", offers.check),
    "returns": ("A return is refunded once, and only if it sold", returns.check),
}


def check(site: Site, history_path: Path, patience: float = PATIENCE_SECONDS) -> list[Verdict]:
    evidence = gather(site, history_path, patience)
    return [judge(name, evidence) for name in CHECKS]


def judge(name: int | str, evidence: Evidence) -> Verdict:
    title, run_check = CHECKS[name]
    verdict = Verdict(name, title)
    run_check(evidence, verdict)
    return verdict


def gather(site: Site, history_path: Path, patience: float = PATIENCE_SECONDS) -> Evidence:
    """Raises only if a store cannot be read when patience runs out."""
    history = read_history(history_path)
    read_sale = _reader(site, history)
    readers = {name: _reader(site, part) for name, part in history.parts.items()}
    deadline = time.monotonic() + patience
    while True:
        is_last_try = time.monotonic() >= deadline
        try:
            evidence = read_sale()
            evidence.parts = {name: read() for name, read in readers.items()}
        except (KafkaException, psycopg.OperationalError):
            if is_last_try:
                raise
        else:
            awaited = itertools.chain(
                delivery.outstanding(evidence),
                stripe.outstanding(evidence),
                after_sale.outstanding(evidence.part("after")),
                offers.outstanding(evidence.part("lists")),
                returns.outstanding(evidence.part("lists")),
            )
            if is_last_try or not any(awaited):
                return evidence
        time.sleep(0.5)


def _reader(site: Site, history: History) -> Callable[[], Evidence]:
    kafka = KafkaReader(site.kafka_brokers, history)
    maildir = MaildirReader(site.maildir, history)

    def read() -> Evidence:
        messages, mails = kafka.read(), maildir.read()
        at_stripe = read_stripe(site.stripe, history)
        rows = read_rows(site.postgres_url, history.name, list(history.events))
        return Evidence(history, messages, mails, rows, at_stripe)

    return read
