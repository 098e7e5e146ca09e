"""What a sale has sent out into the world: its Kafka messages, its mail and its payouts."""

import json
from contextlib import closing
from dataclasses import dataclass, field
from email.parser import BytesHeaderParser
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition

from harness.mail import body_of, parse
from harness.stripe_double import StripeDouble

from .history import History, Json

TOPICS = ("ticket-issued", "ticket-ready", "ticket-voided", "refund-requested")
KAFKA_SECONDS = 10


@dataclass
class Message:
    topic: str
    key: str
    value: Json


@dataclass
class Mail:
    message_id: str
    order: str
    to: str
    has_tickets: bool
    text: str = ""  # only of a mail with no tickets


@dataclass
class StripeBooks:
    payouts: list[Json] = field(default_factory=list)  # the refunds that booking-service made
    asked_to_refund: set[str] = field(default_factory=set)  # payments, even if Stripe refused


def read_stripe(stripe: StripeDouble, history: History) -> StripeBooks:
    payments = {each.request["paymentId"] for each in history.of("charge")}
    ours = (each for each in stripe.refunds.copy() if "onsale_refund" in each["metadata"])
    return StripeBooks(
        [dict(each) for each in ours if each["payment_intent"] in payments],
        {call.fields["payment_intent"] for call in stripe.calls_to("refund")} & payments,
    )


class KafkaReader:
    def __init__(self, brokers: str, history: History) -> None:
        self._brokers = brokers
        self._name = history.name.encode()  # in every event's id and notice's payment id
        self._messages: list[Message] = []
        self._offsets: dict[tuple[str, int], int] = {}

    def read(self) -> list[Message]:
        """Returns the sale's messages up to the end of every partition, repeats too."""
        settings: Json = {
            "bootstrap.servers": self._brokers,
            "group.id": "chaos-checker",  # required, but never joined
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "fetch.wait.max.ms": 50,
            "log_level": 0,
        }
        with closing(Consumer(settings)) as consumer:
            topics = consumer.list_topics(timeout=KAFKA_SECONDS).topics
            unread = {(t, p) for t in TOPICS if t in topics for p in topics[t].partitions}
            consumer.assign(
                [
                    TopicPartition(*each, self._offsets.get(each, OFFSET_BEGINNING))
                    for each in unread
                ]
            )
            while unread:
                self._take_one(consumer, unread)
        return self._messages.copy()

    def _take_one(self, consumer: Consumer, unread: set[tuple[str, int]]) -> None:
        record = consumer.poll(KAFKA_SECONDS)
        if record is None:
            raise KafkaException(f"Kafka sent nothing for {KAFKA_SECONDS} s")
        topic, partition = record.topic() or "", record.partition() or 0
        if error := record.error():
            if error.code() != KafkaError._PARTITION_EOF:
                raise KafkaException(error)
            unread.discard((topic, partition))
            return
        self._offsets[topic, partition] = (record.offset() or 0) + 1
        if self._name in (value := record.value() or b""):
            key = (record.key() or b"").decode()
            self._messages.append(Message(topic, key, json.loads(value)))


class MaildirReader:
    def __init__(self, maildir: Path, history: History) -> None:
        self._maildir = maildir
        self._history = history
        self._mails: list[Mail] = []
        self._seen: set[Path] = set()

    def read(self) -> list[Mail]:
        """Returns the mails to the sale's customers."""
        for file in {*self._maildir.glob("new/*"), *self._maildir.glob("cur/*")} - self._seen:
            self._seen.add(file)
            if file.stat().st_mtime < self._history.began - 1:
                continue
            raw = file.read_bytes()
            headers = BytesHeaderParser().parsebytes(raw)
            to = str(headers["To"]).strip("<>")
            if self._history.name in to:
                has_pdf = b"Content-Type: application/pdf" in raw
                text = "" if has_pdf else body_of(parse(raw))
                ids = headers["Message-ID"], headers["X-Order-Id"]
                self._mails.append(Mail(*ids, to, has_pdf, text))
        return self._mails.copy()
