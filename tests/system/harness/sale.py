"""An event on sale, and the steps of buying from it.

    sale = new_sale(seats=10, queue={"maxActive": 2})
    buyer = sale.admit()
    order = sale.hold(buyer, "A-1", "A-2").expect(201)
    assert sale.pay(order).expect(200) == {"outcome": "applied"}

A step that a test may want to see refused returns its Reply. `via` is the client to send it with,
by default the edge's.
"""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from datetime import timedelta

import psycopg
from redis import Redis

from .concurrency import wait_until
from .names import unique

PRICE = 4950
NO_QUEUE = {"enabled": False}
DAY = "2037-06-01"  # a Monday
SLOT = f"{DAY}T10:00"
TIERS = {"adult": 2500, "child": 1200, "infant": 0}
SALE_CONNECTIONS = 12  # of one booking-service, so the most that are sure to reach a lock
WAITING_REQUESTS = (
    "SELECT FROM pg_locks JOIN pg_stat_activity USING (pid) "
    "WHERE NOT granted AND query NOT LIKE '%sweep()%'"
)


def seat_file(count, price="49.50"):
    """Returns a CSV of the seats A-1 to A-<count>."""
    return "section,number,price\n" + "".join(f"A,{n},{price}\n" for n in range(1, count + 1))


def hall_file(rows, seats_in_a_row):
    """Returns a CSV of the seats A-1-1 to A-<rows>-<seats_in_a_row>."""
    seats = ((row + 1, n + 1) for row in range(rows) for n in range(seats_in_a_row))
    return "section,row,number,price\n" + "".join(f"A,{row},{n},49.50\n" for row, n in seats)


def area_file(quantity, price="30"):
    """Returns a CSV of the standing area Floor."""
    return f"section,quantity,price\nFloor,{quantity},{price}\n"


def seats_of(order):
    return [item["seat"] for item in order["items"]]


def tally(replies):
    """Counts the replies by their problem's code, or else their status."""
    return Counter(reply.code or reply.status for reply in replies)


@dataclass
class Buyer:
    id: str
    jwt: str
    queue_id: str | None = None
    access_token: str | None = None


class Line:
    """What an event, a tour and a site have in common: a line, and settings."""

    def __init__(self, stack, kind, line_id):
        self.id = line_id
        self.admin_path = f"/admin/{kind}/{self.id}"
        self.line_path = f"/{kind}/{self.id}"  # for a night of a tour, the tour's
        self._settings = stack.settings
        self._signer = stack.signer
        self._api = stack["edge"].client
        self._admin = self._api.with_token(stack.settings["ONSALE_ADMIN_KEY"])

    def buyer(self, **claims):
        """Returns a new customer, who has signed in and no more."""
        customer = unique("fan")
        return Buyer(customer, self._signer.jwt(customer, **claims))

    def join(self, buyer, *, code=None, via=None, headers=None):
        body = None if code is None else {"accessCode": code}
        path = f"{self.line_path}/queue"
        reply = (via or self._api).post(path, json=body, token=buyer.jwt, headers=headers)
        return _keep_passes(buyer, reply)

    def poll(self, buyer, *, via=None):
        reply = (via or self._api).get(self._entry_path(buyer), token=buyer.jwt)
        return _keep_passes(buyer, reply)

    def leave(self, buyer, *, via=None):
        return (via or self._api).delete(self._entry_path(buyer), token=buyer.jwt)

    def wait_for_status(self, buyer, **fields):
        """Polls until the buyer's status has these fields, and returns it."""

        def matching_status():
            status = self.poll(buyer).expect(200)
            return fields.items() <= status.items() and status

        return wait_until(matching_status, f"a status with {fields}")

    def wait_for_turn(self, buyer):
        wait_until(lambda: self.poll(buyer).expect(200)["state"] == "admitted")
        return buyer

    def admit(self, buyer=None):
        """Takes a buyer, by default a new one, through the line to a running turn."""
        buyer = buyer or self.buyer()
        return self._admit_all([buyer])[0]

    def admit_many(self, count):
        return self._admit_all([self.buyer() for _ in range(count)])

    def grow_waves(self):
        """Has the line call all who wait, however few the places, as after many idle turns."""
        with Redis.from_url(self._settings["ONSALE_REDIS_URL"]) as redis:
            key = f"onsale:{{{self.line_path.rpartition('/')[2]}}}:event"
            if redis.exists(key):
                redis.hset(key, mapping={"idle": 100_000, "rushFrom": -100_000})

    def _admit_all(self, buyers):
        def is_admitted(buyer):
            self.grow_waves()
            return self.poll(buyer).expect(200)["state"] == "admitted"

        for buyer in buyers:
            self.join(buyer).expect(200)
        for buyer in buyers:
            wait_until(lambda buyer=buyer: is_admitted(buyer), "a turn")
        return buyers

    def patch(self, **settings):
        return self._admin.patch(self.admin_path, json=settings)

    def stats(self):
        return self._admin.get(f"{self.admin_path}/stats").expect(200)

    def add_codes(self, *codes, **terms):
        listed = {"codes": codes} if codes else {}
        return self._admin.post(f"{self.admin_path}/codes", json=terms | listed)

    def end_codes(self, *codes):
        return self._admin.post(f"{self.admin_path}/codes/end", json={"codes": codes})

    def codes(self):
        """Returns the operator's list of the first thousand promo codes, by code."""
        listed = self._admin.get(f"{self.admin_path}/codes").expect(200)["codes"]
        return {each["code"]: each for each in listed}

    def _entry_path(self, buyer):
        return f"{self.line_path}/queue/{buyer.queue_id}"


class Sale(Line):
    def __init__(self, stack, seats=10, event_id=None, exists=False, **settings):
        """Creates an event. `seats` is a count, or a seat file's text; `settings` are the API's."""
        super().__init__(stack, "events", event_id or unique("gig"))
        self.room_key = f"onsale:{{{self.id}}}:room"
        self._payment_prefix = "pay"
        settings = {"name": "Summer Tour", "currency": "EUR"} | settings
        if exists:
            return
        self._admin.put(self.admin_path, json=settings).expect(201)
        if seats:
            self.put_seats(seat_file(seats) if isinstance(seats, int) else seats).expect(200)

    def rehearsal(self, **body):
        """Returns a rehearsal that is a copy of this sale."""
        rehearsal = copy(self)
        rehearsal.id = unique("rehearsal")
        rehearsal.admin_path = f"/admin/events/{rehearsal.id}"
        rehearsal.line_path = f"/events/{rehearsal.id}"
        rehearsal.room_key = f"onsale:{{{rehearsal.id}}}:room"
        rehearsal._payment_prefix = "rehearsal"
        body = {"copyOf": self.id} | body
        self._admin.put(f"/admin/rehearsals/{rehearsal.id}", json=body).expect(201)
        return rehearsal

    def hold(self, buyer, *seats, key=None, via=None, **fields):
        return self.ask(buyer, key=key, via=via, **{"seats": seats} | fields)

    def ask(self, buyer=None, *, key=None, via=None, **body):
        """Asks for a hold with any body, by default as a new customer.

        Sends the buyer's access token if they have had one, and else their JWT.
        """
        buyer = buyer or self.buyer()
        return (via or self._api).post(
            f"/events/{self.id}/holds",
            json=body,
            token=None if buyer.access_token else buyer.jwt,
            headers={"X-Queue-Token": buyer.access_token, "Idempotency-Key": key},
        )

    def prices_with(self, buyer, code, *, via=None, headers=None, **fields):
        """Asks for the price list with a promo code, with the credentials that ask() would send."""
        return (via or self._api).post(
            f"/events/{self.id}/prices",
            json={"code": code} | fields,
            token=None if buyer.access_token else buyer.jwt,
            headers={"X-Queue-Token": buyer.access_token} | (headers or {}),
        )

    def release(self, order, *, via=None):
        return (via or self._api).delete(f"/orders/{order['orderId']}", headers=_key_of(order))

    def pay(self, order, *, via=None, **fields):
        """Sends the notice of a new payment of the order's total, with `fields` changed."""
        payment = payment_for(order) | {"paymentId": unique(self._payment_prefix)}
        notice = self._signer.notice(payment | fields)
        return (via or self._api).post(f"/orders/{order['orderId']}/confirm", **notice)

    def buy(self, buyer, *seats):
        """Holds the seats and pays for them. Returns the paid order."""
        order = self.hold(buyer, *seats).expect(201)
        assert self.pay(order).expect(200) == {"outcome": "applied"}
        return self.read(order)

    def signed(self, order):
        """Waits until each valid ticket of the paid order has its code, and returns the order."""

        def with_codes():
            now = self.read(order)
            own = [ticket for ticket in now["tickets"] if not ticket["transferId"]]
            return all(t["code"] or t["status"] == "void" for t in own) and now

        return wait_until(with_codes, "the tickets' codes")

    def refund(self, order, *tickets):
        """Refunds these tickets of the order, or with none given, all."""
        body = {"ticketIds": [ticket["ticketId"] for ticket in tickets]} if tickets else None
        return self._admin.post(f"/admin/orders/{order['orderId']}/refund", json=body)

    def give_back(self, order, *tickets, via=None, **body):
        """The buyer's own refund of these tickets, or with none given, of all."""
        body |= {"ticketIds": [ticket["ticketId"] for ticket in tickets]} if tickets else {}
        path = f"/orders/{order['orderId']}/refund"
        return (via or self._api).post(path, json=body, headers=_key_of(order))

    def hand_back(self, order, *tickets, via=None):
        """Returns these tickets for the waiting list, or with none given, all of the order's."""
        body = {"ticketIds": [ticket["ticketId"] for ticket in tickets or order["tickets"]]}
        path = f"/orders/{order['orderId']}/returns"
        return (via or self._api).post(path, json=body, headers=_key_of(order))

    def take_back(self, order, *tickets, via=None):
        body = {"ticketIds": [ticket["ticketId"] for ticket in tickets]} if tickets else None
        path = f"/orders/{order['orderId']}/returns"
        return (via or self._api).delete(path, json=body, headers=_key_of(order))

    def postpone(self, **body):
        usual = {
            "startsAt": "2037-09-14T20:00:00+01:00",
            "refundsUntil": "2037-08-01T12:00:00+01:00",
            "message": "The singer is ill.",
        }
        return self._admin.post(f"{self.admin_path}/postpone", json=usual | body)

    def cancel(self, *, key=None, via=None, **body):
        admin = via.with_token(self._settings["ONSALE_ADMIN_KEY"]) if via else self._admin
        body = {"message": "The singer is ill."} | body
        return admin.post(f"{self.admin_path}/cancel", json=body, headers={"Idempotency-Key": key})

    def wait_for_cancellations(self):
        """Returns the newest change, once all have reached every order."""

        def all_done():
            changes = self._admin.get(f"{self.admin_path}/changes").expect(200)["changes"]
            return all(change["state"] == "done" for change in changes) and changes[0]

        return wait_until(all_done, "the changes' end", timeout=60)

    def scan(self, code, *, via=None, **fields):
        """Shows a code at the door, and returns the result."""
        reply = (via or self._api).post(
            f"/events/{self.id}/checkins",
            json={"code": code} | fields,
            token=self._settings["ONSALE_SCANNER_KEY"],
        )
        return reply.expect(200)["result"]

    def read(self, order):
        """Returns the order as it now stands."""
        return self._api.get(f"/orders/{order['orderId']}", headers=_key_of(order)).expect(200)

    def put_seats(self, text):
        headers = {"Content-Type": "text/csv"}
        return self._admin.put(f"{self.admin_path}/seats", body=text, headers=headers)

    def block(self, **body):
        return self._admin.post(f"{self.admin_path}/blocks", json=body)

    def add_slots(self, **plan):
        """By default adds the one slot SLOT, of ten places. `first` stands for `from`."""
        first = plan.pop("first", DAY)
        usual = {"times": ["10:00"], "minutes": 30, "capacity": 10, "prices": TIERS}
        body = {"from": first, "to": first, "mixed": True} | usual | plan
        if not body["mixed"]:
            del body["mixed"]  # which 0.1.0 does not know
        return self._admin.post(f"{self.admin_path}/slots", json=body)

    def change_slot(self, slot=SLOT, **change):
        return self._admin.patch(f"{self.admin_path}/slots/{slot}", json=change)

    def change_day(self, day=DAY, **change):
        return self._admin.patch(f"{self.admin_path}/days/{day}", json=change)

    def slots(self):
        """Returns the operator's list of the first thousand slots, by their ids."""
        slots = self._admin.get(f"{self.admin_path}/slots").expect(200)["slots"]
        return {slot["id"]: slot for slot in slots}

    def places(self):
        """Returns the exact counts of places by status, leaving out those that are 0."""
        return {status: count for status, count in self.stats()["places"].items() if count}

    def seats(self):
        """Returns the operator's list of the first thousand seats."""
        return self._admin.get(f"{self.admin_path}/seats").expect(200)["seats"]

    def taken(self):
        """Returns the status of each seat that is not available, by its id."""
        return {s["id"]: s["status"] for s in self.seats() if s["status"] != "AVAILABLE"}

    def audit(self):
        return self._admin.get(f"{self.admin_path}/audit").expect(200)

    def assert_sound(self, *, applied=0, refund_due=0):
        """Asserts that the audit finds no problem, and counts these payments."""
        payments = {"applied": applied, "refundDue": refund_due, "refunded": 0}
        audit = self.audit()
        sound = {"ok": True, "problems": [], "warnings": [], "payments": payments}
        assert audit == sound, (audit, payments)

    def collide(self, calls):
        """Makes the calls meet inside PostgreSQL, and returns their results.

        The seats are locked while the calls start, one after another, and unlocked once each waits
        there or has its answer. So no request is over before the next has begun.
        """
        with ThreadPoolExecutor(len(calls)) as threads, self._lock("places", "event_key") as db:
            futures = []

            def all_have_arrived():
                db.execute("SELECT pg_stat_clear_snapshot()")
                waiting = db.execute(WAITING_REQUESTS).rowcount
                return waiting + sum(future.done() for future in futures) >= len(futures)

            for call in calls:
                futures.append(threads.submit(call))
                if len(futures) <= SALE_CONNECTIONS:
                    wait_until(all_have_arrived, interval=0.002)
        return [future.result() for future in futures]

    def wait_for_a_request_at_a_lock(self):
        with psycopg.connect(self._settings["ONSALE_POSTGRES_URL"], autocommit=True) as db:
            wait_until(lambda: db.execute(WAITING_REQUESTS).rowcount, interval=0.005)

    def seats_locked(self):
        """Returns a context in which every hold waits inside PostgreSQL."""
        return self._lock("places", "event_key")

    def unswept(self):
        """Returns a context in which the sweeper passes over the orders made so far."""
        return self._lock("customers", "scope_key")

    def lapse(self, order, seconds_ago=1):
        """Moves the end of a hold into the past, as if that time had gone by."""
        values = {"id": order["orderId"], "ago": timedelta(seconds=seconds_ago)}
        with psycopg.connect(self._settings["ONSALE_POSTGRES_URL"]) as db:
            db.execute("UPDATE orders SET expires_at = now() - %(ago)s WHERE id = %(id)s", values)
            for table in ("places", "code_uses"):
                db.execute(
                    f"UPDATE {table} SET held_until = now() - %(ago)s WHERE order_id = %(id)s",
                    values,
                )
        self.drop_claims()

    def drop_claims(self):
        """Takes away the gate's claims, counts and room, as two seconds would."""
        line = f"onsale:{{{self.line_path.rpartition('/')[2]}}}"
        with Redis.from_url(self._settings["ONSALE_REDIS_URL"]) as redis:
            for kind in ("seat:*", "count:*", "room"):
                for key in redis.keys(f"{line}:{kind}"):
                    redis.delete(key)

    @contextmanager
    def _lock(self, table, column):
        """Locks the event's rows or, for a night, those of its whole tour."""
        with psycopg.connect(self._settings["ONSALE_POSTGRES_URL"]) as db:
            db.execute(
                f"SELECT FROM {table} WHERE {column} = ANY (ARRAY("
                "    SELECT line.key FROM events e, lines line"
                "    WHERE e.id = %s"
                "      AND (line.key = e.key OR e.tour_key IN (line.key, line.tour_key))"
                ")) ORDER BY key FOR NO KEY UPDATE",
                [self.id],
            )
            yield db


def payment_for(order):
    """Returns the body of a notice that pays the order, under a new payment id."""
    return {
        "orderId": order["orderId"],
        "paymentId": unique("pay"),
        "amount": order["total"],
        "currency": order["currency"],
    }


def _key_of(order):
    return {"X-Order-Key": order["orderKey"]}


def _keep_passes(buyer, reply):
    if reply.status == 200:
        buyer.queue_id = reply.json.get("queueId", buyer.queue_id)
        buyer.access_token = reply.json.get("accessToken", buyer.access_token)
    return reply
