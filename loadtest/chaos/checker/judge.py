"""Gathers the evidence, once Kafka and the mail have caught up, and puts each promise to it."""

import time
from collections.abc import Callable
from pathlib import Path

import psycopg
from confluent_kafka import KafkaException

from ..site import Site
from . import calls, delivery, limit, losses, orders, payments, places, turns
from .evidence import Evidence
from .history import read_history
from .outputs import KafkaReader, MaildirReader
from .rows import read_rows
from .verdict import Verdict

# Outlasts a consumer's rebalance, a mail's lease and the relay's retry, one after the other.
PATIENCE_SECONDS = 60

PROMISES: dict[int, tuple[str, Callable[[Evidence, Verdict], None]]] = {
    1: ("No place is sold twice", places.check),
    2: ("Orders are paid whole, at the held price", orders.check),
    3: ("Every payment is stored once", payments.check),
    4: ("Nobody passes the limit", limit.check),
    5: ("Every sale is in Kafka, signed and mailed", delivery.check),
    6: ("Calls are in order, within maxActive", calls.check),
    7: ("No hold without a turn", turns.check),
    8: ("No order or place in line is lost", losses.check),
}


def check(site: Site, history_path: Path, patience: float = PATIENCE_SECONDS) -> list[Verdict]:
    evidence = gather(site, history_path, patience)
    return [judge(promise, evidence) for promise in PROMISES]


def judge(promise: int, evidence: Evidence) -> Verdict:
    title, check_promise = PROMISES[promise]
    verdict = Verdict(promise, title)
    check_promise(evidence, verdict)
    return verdict


def gather(site: Site, history_path: Path, patience: float = PATIENCE_SECONDS) -> Evidence:
    """Raises only if a store cannot be read when patience runs out."""
    history = read_history(history_path)
    kafka = KafkaReader(site.kafka_brokers, history)
    maildir = MaildirReader(site.maildir, history)
    deadline = time.monotonic() + patience
    while True:
        is_last_try = time.monotonic() >= deadline
        try:
            messages, mails = kafka.read(), maildir.read()
            rows = read_rows(site.postgres_url, history.name, list(history.events))
        except (KafkaException, psycopg.OperationalError):
            if is_last_try:
                raise
        else:
            evidence = Evidence(history, messages, mails, rows)
            if is_last_try or not any(delivery.outstanding(evidence)):
                return evidence
        time.sleep(0.5)
