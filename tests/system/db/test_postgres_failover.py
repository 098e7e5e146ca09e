"""The services follow PostgreSQL's primary, and acknowledge nothing that its standby lacks."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from uuid import uuid4

import psycopg
import pytest

from chaos.proxy import Link, Tap, serving
from harness import unique, wait_until
from harness.postgres_servers import PostgresServers, url_of

pytestmark = pytest.mark.slow

SEATS = 60


@pytest.fixture
def servers(stack):
    with PostgresServers(stack) as own:
        yield own


@pytest.fixture
def threads():
    with ThreadPoolExecutor(4) as executor:
        yield executor


def until_answered(send):
    return wait_until(lambda: [reply] if (reply := send()).status != 503 else None)[0]


@pytest.mark.parametrize("fault", ["kill", "freeze"])
def test_a_failover_in_mid_sale_loses_nothing_that_was_acknowledged(servers, threads, fault):
    primary, standby = servers.pair()
    booking = servers.booking(url_of(primary, standby))
    sale = servers.sale(booking, SEATS)
    paid = set()

    def buy(number):
        hold = partial(sale.hold, sale.buyer(), f"A-{number + 1}", key="k")
        order, payment = until_answered(hold).expect(201), unique("pay")
        reply = until_answered(partial(sale.pay, order, paymentId=payment))
        assert reply.expect(200) == {"outcome": "applied"}
        paid.add((order["orderId"], payment))

    purchases = [threads.submit(buy, number) for number in range(SEATS // 2)]
    wait_until(lambda: len(paid) >= 5, interval=0.001)
    getattr(primary, fault)()
    purchases += [threads.submit(buy, number) for number in range(SEATS // 2, SEATS)]
    standby.promote()
    for purchase in purchases:
        purchase.result()

    assert set(standby.query("SELECT order_id, id FROM payments")) == paid
    assert standby.query("SELECT count(*) FROM outbox") == [(SEATS,)]
    wait_until(booking.is_ready)
    sale.assert_sound(applied=SEATS)


def test_one_address_is_followed_when_it_moves_from_a_standby_to_the_primary(servers):
    primary, standby = servers.pair()
    standby_was_asked = Event()

    class Listener(Tap):
        def __init__(self):
            self.leads_to_standby = address.server_port == standby.port

        def to_server(self, data):
            if self.leads_to_standby and b"current_setting('transaction_read_only')" in data:
                standby_was_asked.set()
            return data

    address = Link(primary.port, Listener)
    url = url_of(primary).replace(f":{primary.port}/", f":{address.port}/")

    with serving([address]):
        booking = servers.booking(url)
        address.server_port = standby.port
        address.cut()
        address.mend()
        wait_until(standby_was_asked.is_set)
        assert not booking.is_ready()

        address.server_port = primary.port  # as in DNS, open connections stay where they are

        wait_until(booking.is_ready)


def test_a_frozen_first_host_delays_neither_the_start_nor_the_stop(servers):
    first, second = servers.single(), servers.single()
    first.freeze()

    # With this deadline, a service that waited for the first host would never be ready.
    booking = servers.booking(url_of(first, second), ONSALE_POSTGRES_TIMEOUT_MS=600_000)

    sale = servers.sale(booking)
    assert sale.buy(sale.buyer(), "A-1")["status"] == "PAID"
    booking.stop()
    assert not booking.log(message="stopping with work unfinished")


def test_an_idle_service_notices_a_server_that_is_frozen_or_read_only(servers):
    database = servers.single()
    booking = servers.booking(url_of(database), ONSALE_POSTGRES_TIMEOUT_MS=1000)

    with database.frozen():
        wait_until(lambda: "PostgreSQL" in booking.client.get("/readyz").text)
    wait_until(booking.is_ready)

    database.configure(default_transaction_read_only="on")
    wait_until(lambda: "PostgreSQL" in booking.client.get("/readyz").text)
    wait_until(lambda: "read-only" in booking.log_text())  # background work may notice first


def test_an_old_primary_that_still_takes_writes_is_left_for_good(servers):
    old, new = servers.pair(synchronous=False)
    booking = servers.booking(url_of(old, new))

    new.promote()

    wait_until(lambda: booking.log(message="following the PostgreSQL primary", timeline=2))
    wait_until(booking.is_ready)
    sale = servers.sale(booking)
    assert new.query("SELECT id FROM events") == [(sale.id,)]
    new.configure(default_transaction_read_only="on")
    wait_until(lambda: "another server has been promoted in its place" in booking.log_text())
    assert not booking.is_ready()


@pytest.mark.parametrize("interrupt", ["pg_cancel_backend", "pg_terminate_backend"])
def test_no_repeat_acknowledges_a_commit_that_the_standby_lacks(servers, threads, interrupt):
    primary, standby = servers.pair()
    sale = servers.sale(servers.booking(url_of(primary, standby)))
    order = sale.hold(sale.buyer(), "A-1").expect(201)
    stray = order | {"orderId": str(uuid4())}  # with no order to lock, its repeat only reads
    requests = [
        ("confirm(", partial(sale.pay, stray, paymentId=unique("pay")), 200),
        ("confirm(", partial(sale.pay, order, paymentId=unique("pay")), 200),
        ("hold(", partial(sale.hold, sale.buyer(), "A-2", key="k"), 201),
    ]
    interrupt_wait = (
        f"SELECT {interrupt}(pid) FROM pg_stat_activity "
        "WHERE wait_event = 'SyncRep' AND position(%s IN query) > 0"
    )

    def send_and_interrupt(function, send):
        reply = threads.submit(send)
        wait_until(lambda: reply.done() or primary.query(interrupt_wait, function))
        return reply.result()

    standby.stop()
    for function, send, _ in requests:
        send_and_interrupt(function, send).expect(503, "unavailable")
        send_and_interrupt(function, send).expect(503, "unavailable")
    assert primary.query("SELECT count(*) FROM payments") == [(2,)]  # there for all to see

    standby.start()
    for _, send, status in requests:
        until_answered(send).expect(status)
    primary.kill()
    standby.promote()
    assert standby.query("SELECT count(*) FROM payments") == [(2,)]
    assert standby.query("SELECT count(*) FROM orders") == [(2,)]


def test_no_repeated_work_ends_on_rows_that_the_standby_lacks(servers, threads):
    primary = servers.single()
    sale = servers.sale(booking := servers.booking(url_of(primary)))
    order = sale.buy(sale.buyer(), "A-1")["orderId"]
    booking.stop()
    park = "SELECT park_message('ticket-service', 'topic', 0, 0, '', NULL, 'A test.')"
    primary.query(park)
    primary.query("UPDATE tickets SET code = 'signed'")
    primary.configure(synchronous_standby_names="absent")

    def run(sql):
        with psycopg.connect(url_of(primary), autocommit=True) as connection:
            connection.execute(sql)

    repeats = [
        park,
        f"SELECT tickets_to_sign('{order}')",
        f"SELECT owe_mails('{order}', NULL)",
        f"SELECT stripe_store_session('{order}', 'cs_1', 'https://example.com')",
    ]
    calls = [threads.submit(run, sql) for sql in repeats]
    try:
        wait_until(lambda: len(primary.waiting_for_standby()) == len(repeats))
    finally:
        primary.configure(synchronous_standby_names="")
    for call in calls:
        call.result()


def test_the_relay_publishes_nothing_that_the_standby_lacks(stack, servers, kafka):
    primary, standby = servers.pair()
    order = unique("order")
    kafka.create("relay-test")
    published = partial(kafka.messages, "relay-test", orderId=order)
    relay = stack.replica(
        "outbox-relay",
        ONSALE_POSTGRES_URL=url_of(primary, standby),
        ONSALE_POSTGRES_STATEMENT_TIMEOUT_MS=500,
    )
    standby.stop()

    primary.query(
        "INSERT INTO outbox (topic, order_id, payload) "
        "VALUES ('relay-test', %s, json_build_object('orderId', %s::text))",
        order,
        order,
    )

    # Past its deadline it stays away, and leaves no second backend waiting.
    wait_until(lambda: not relay.is_ready() or published())
    assert not published()
    assert (relay.is_ready(), len(primary.waiting_for_standby())) == (False, 1)
    standby.start()
    wait_until(published)


def test_the_audit_warns_of_a_standby_that_is_not_synchronous(stack, servers):
    primary, _ = servers.pair(synchronous=False)
    booking = servers.booking(url_of(primary))
    sale = servers.sale(booking)

    [warning] = sale.audit()["warnings"]
    assert warning["code"] == "no_synchronous_standby"
    told = stack.onsalectl("audit", sale.id, ONSALE_URL=booking.url)
    assert (told.returncode, warning["detail"] in told.stdout) == (0, True)
    primary.query("CREATE ROLE plain")
    with psycopg.connect(url_of(primary), options="-c role=plain") as unprivileged:
        assert unprivileged.execute("SELECT detail FROM audit_warnings()").fetchall() == [
            (warning["detail"],)
        ]

    primary.configure(synchronous_standby_names="second")
    wait_until(lambda: sale.audit()["warnings"] == [])


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("postgresql://127.0.0.1:1,,127.0.0.1:2/onsale", "has a gap in its list of hosts"),
        ("host=127.0.0.1,127.0.0.1,127.0.0.1 port=1,2", "must give one port, or one for each"),
        (f"postgresql://{','.join(['127.0.0.1:1'] * 9)}/onsale", "may list up to 8 hosts"),
        ("postgresql://localhost:hush/hush@127.0.0.1:1/onsale", "has a stray @ or /"),
        ("postgres://onsale:hush@127.0.0.1:hush@127.0.0.1:1/onsale", "has a stray @ or /"),
    ],
)
def test_a_wrong_list_of_hosts_is_refused_at_start(stack, url, complaint):
    result = stack.run("outbox-relay", ONSALE_POSTGRES_URL=url)

    assert result.returncode == 2
    assert f"ONSALE_POSTGRES_URL {complaint}" in result.stderr
    assert "hush" not in result.stdout + result.stderr
