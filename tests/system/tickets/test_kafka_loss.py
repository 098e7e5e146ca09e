"""Orders whose messages Kafka has lost get their codes and mail all the same."""

import json

import pytest
from confluent_kafka.admin import AdminClient

from harness import wait_until
from harness.installation import Installation
from harness.mail import statuses
from harness.sale import NO_QUEUE

TOPICS = "ticket-issued", "ticket-ready", "ticket-voided", "refund-requested", "sale-changed"


@pytest.fixture
def site(stack):
    with Installation(stack) as installation:
        assert installation.onsalectl("migrate").returncode == 0
        yield installation


@pytest.fixture
def brokers(stack):
    return AdminClient({"bootstrap.servers": stack.settings["ONSALE_KAFKA_BROKERS"]})


def topics_of(site, brokers):
    return {name for name in brokers.list_topics(timeout=30).topics if site.prefix in name}


def buy(sale, seat):
    order = sale.hold(sale.buyer(), seat, email="fan@example.com").expect(201)
    sale.pay(order).expect(200)
    return sale.read(order)


def test_orders_whose_messages_were_lost_are_shown_and_then_finished(site, brokers):
    site.start("booking-service", "outbox-relay", "ticket-service")
    sale, booking = site.sale(seats=80, queue=NO_QUEUE), site["booking-service"]
    unmailed = sale.signed(buy(sale, "A-1"))
    site["ticket-service"].stop()
    refunded, *unsigned = (buy(sale, f"A-{n}") for n in range(2, 72))  # more than one batch
    sale.refund(refunded).expect(200)

    with site.connect() as db:
        wait_until(lambda: not db.execute("SELECT FROM outbox").rowcount)
        for deletion in brokers.delete_topics([*topics_of(site, brokers)]).values():
            deletion.result(30)
        db.execute("UPDATE tickets SET issued_at = issued_at - interval '2 min'")
        db.execute("UPDATE awaited_mails SET since = since - interval '2 min'")

        [problem] = sale.audit()["problems"]
        assert problem["code"] == "order_unfinished"
        assert ": 71, such as" in problem["detail"]
        assert sale.stats()["unfinishedOrders"] == 71
        wait_until(lambda: booking.metrics()["onsale_unfinished_age_seconds"] >= 120)
        doctor = site.onsalectl("doctor", "--json", ONSALE_KAFKA_BROKERS=None, ONSALE_URL=None)
        findings = {each["check"]: each["status"] for each in json.loads(doctor.stdout)["findings"]}
        assert (findings["postgres.outbox"], findings["postgres.unfinished"]) == ("ok", "failed")

        site.start("ticket-service", "email-service")

        orders = [unmailed, refunded, *unsigned]
        wait_until(lambda: all(len(statuses(db, each)) == 1 for each in orders), timeout=60)
        wait_until(lambda: statuses(db, unmailed) == statuses(db, refunded) == ["sent"], timeout=60)
    assert sale.scan(sale.signed(unsigned[-1])["tickets"][0]["code"]) == "admitted"
    assert site["ticket-service"].metrics()["onsale_orders_swept_total"] == len(unsigned)
    assert sale.stats()["unfinishedOrders"] == 0
    sale.assert_sound(applied=70, refund_due=1)


def test_no_topic_is_created_with_fewer_replicas_than_asked_for(stack, site, brokers):
    """The stack's one broker would create any topic on demand."""
    site.start("ticket-service", "email-service")
    settings = site.own_settings | {"ONSALE_KAFKA_REPLICAS": None}
    relay = stack.replica("outbox-relay", ready=False, **settings)

    wait_until(lambda: "set ONSALE_KAFKA_REPLICAS" in relay.log_text())

    assert not relay.is_ready()
    assert topics_of(site, brokers) == set()
    relay.restart(**site.own_settings)
    wait_until(lambda: topics_of(site, brokers) == {f"{site.prefix}.{name}" for name in TOPICS})
    relay.stop()
