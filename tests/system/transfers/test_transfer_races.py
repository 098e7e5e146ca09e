"""Whatever meets an acceptance on another replica, the ticket's place lets in one person."""

from concurrent.futures import ThreadPoolExecutor

from harness import wait_until
from harness.mail import buy
from harness.sale import NO_QUEUE, WAITING_REQUESTS
from harness.transfers import Friend, offer, withdraw

COUNT_TICKETS = """
    SELECT count(*) FILTER (WHERE status = 'valid'), count(*) FROM tickets WHERE order_id = %s"""
LOCK_ORDER = "SELECT FROM orders WHERE id = %s FOR NO KEY UPDATE"
LOCK_LAST_TICKET = (
    "SELECT FROM tickets WHERE order_id = %s ORDER BY line DESC LIMIT 1 FOR NO KEY UPDATE"
)


def meet(db, lock, order, calls):
    """Has each call wait inside PostgreSQL, behind the one before it, and returns their results."""
    with ThreadPoolExecutor(len(calls)) as threads, db.transaction():
        db.execute(lock, [order["orderId"]])
        futures = []

        def all_have_arrived():
            db.execute("SELECT pg_stat_clear_snapshot()")
            return db.execute(WAITING_REQUESTS).rowcount + sum(it.done() for it in futures) >= len(
                futures
            )

        for call in calls:
            futures.append(threads.submit(call))
            wait_until(all_have_arrived, interval=0.005)
    return [future.result() for future in futures]


def test_an_acceptance_races_the_door_a_refund_and_the_buyer(stack, api, db, new_sale):
    here = stack["booking-service"].client
    there = stack.replica("booking-service", ONSALE_DRAIN_MS=0).client
    sale = new_sale(seats=20, queue=NO_QUEUE)
    seats = (f"A-{n}" for n in range(1, 21))

    def race(*names):
        """Returns each answer, the transfer's status, and how many tickets are valid and in all."""
        order = buy(sale, next(seats), next(seats))
        friend = Friend(stack, api, order, *order["tickets"])
        last = order["tickets"][1]

        def accept():
            return friend.accept(via=there).status

        def accept_again():
            return friend.accept(via=here).status

        def scan():
            return sale.scan(last["code"], via=here)

        def refund():
            return sale.refund(order).status

        def take_back():
            return withdraw(here, order, friend.id).status

        calls = {call.__name__: call for call in (accept, accept_again, scan, refund, take_back)}
        lock = LOCK_ORDER if names[0] == "take_back" else LOCK_LAST_TICKET
        answers = meet(db, lock, order, [calls[name] for name in names])
        return (
            *answers,
            friend.get().json["status"],
            db.execute(COUNT_TICKETS, [order["orderId"]]).fetchone(),
        )

    assert race("scan", "accept") == ("admitted", 409, "lapsed", (2, 2))
    assert race("accept", "scan") == (200, "void", "accepted", (2, 4))
    assert race("refund", "accept") == (200, 409, "lapsed", (0, 2))
    assert race("accept", "refund") == (200, 200, "accepted", (0, 4))
    assert race("take_back", "accept") == (200, 409, "withdrawn", (2, 2))
    assert race("accept", "take_back") == (200, 409, "accepted", (2, 4))
    assert race("accept", "accept_again") == (200, 200, "accepted", (2, 4))

    order = buy(sale, next(seats))

    def offer_here():
        return offer(here, order, *order["tickets"]).status

    def offer_there():
        return offer(there, order, *order["tickets"]).status

    assert sorted(meet(db, LOCK_ORDER, order, [offer_here, offer_there])) == [201, 409]
    sale.assert_sound(applied=6, refund_due=2)
