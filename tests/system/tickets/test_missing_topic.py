"""An installation that was upgraded may lack `sale-changed`, and be unable to create it."""

from harness import wait_until
from harness.installation import Installation

OLDER_TOPICS = "ticket-issued", "ticket-ready", "ticket-voided", "refund-requested"
WRITE = """
    INSERT INTO outbox (topic, order_id, payload)
    SELECT %s, 'key', '{}' FROM generate_series(1, %s)"""


def test_changes_wait_for_their_topic_and_hold_up_no_sale(stack, kafka):
    # The one broker cannot give a topic three replicas.
    with Installation(stack, ONSALE_KAFKA_REPLICAS=3) as other, other.connect() as db:
        for topic in OLDER_TOPICS:
            kafka.create(f"{other.prefix}.{topic}")
        assert other.onsalectl("migrate").returncode == 0
        other.start("outbox-relay")
        relay = other["outbox-relay"]
        [warning] = wait_until(lambda: relay.log(message="a topic is missing"))
        assert "sale-changed" in warning["cause"]

        db.execute(WRITE, ["sale-changed", 3])
        db.execute(WRITE, ["ticket-issued", 1])

        wait_until(lambda: kafka.messages(f"{other.prefix}.ticket-issued"))
        assert relay.is_ready()
        assert relay.metrics()["onsale_outbox_failures_total"] == 0
        kafka.create(f"{other.prefix}.sale-changed")
        wait_until(lambda: len(kafka.messages(f"{other.prefix}.sale-changed")) == 3)
