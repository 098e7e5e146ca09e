"""Puts real credentials, ids and signatures into generated requests, to get past 401 and 404."""

import itertools
import json
import random
from functools import cached_property
from hashlib import sha256

from harness import unique
from harness.parked import park
from harness.sale import DAY, NO_QUEUE, SLOT, TIERS, Sale, payment_for
from harness.stripe_shop import checkout, event_about, sign

SEAT_FILE = "section,number,quantity,price\nFloor,,1000,20\n" + "".join(
    f"A,{number},,49.50\n" for number in range(1, 41)
)
LANES = {"lanes": [{"name": "club", "codes": ["CLUB"]}]}
STRIPE_EVENTS = ("checkout.session.completed", "checkout.session.expired", "refund.failed")
FIELDS = {
    "accessCode": ["club"],
    "area": ["Floor"],
    "currency": ["EUR", "JPY", "KWD"],
    "date": [DAY],
    "email": ["fan@example.com"],
    "from": [DAY, "2037-03-28"],
    "name": ["Gala", "club"],
    "prices": [TIERS],
    "quantity": [1, 2],
    "seats": [["A-1"], ["A-2", "A-3"], ["A-40"]],
    "section": ["A", "Floor"],
    "slot": [SLOT],
    "tiers": [{"adult": 1}, {"child": 2, "infant": 1}],
    "times": [["02:30"], ["10:00", "23:59"]],
    "timeZone": ["Europe/Berlin", "Asia/Tokyo"],
    "to": [DAY, "2037-06-03"],
    "weekdays": [["mon", 2]],
}


class Venue:
    """The events that one operation is tried on."""

    def __init__(self, stack, kafka, open_shop):
        self.stack = stack
        self.kafka = kafka
        self.api = stack["edge"].client
        self.admin = self.api.with_token(stack.settings["ONSALE_ADMIN_KEY"])
        self.sales = []
        self._open_shop = open_shop

    def close(self):
        if "shop" in vars(self):
            self.shop.stripe.close()

    def _sale(self, **settings):
        sale = Sale(self.stack, SEAT_FILE, guests=True, **settings)
        sale.add_slots(capacity=100).expect(201)
        self.sales.append(sale)
        return sale

    @cached_property
    def sale(self):
        return self._sale(queue=NO_QUEUE)

    @cached_property
    def queued_sale(self):
        return self._sale(queue=LANES)

    @cached_property
    def lottery(self):
        return self._sale(queue={"order": "lottery"}, saleOpensAt=f"{DAY}T00:00:00Z")

    def hold(self):
        return self.sale.ask(quantity=2, section="Floor", email="fan@example.com").expect(201)

    def buy(self):
        order = self.hold()
        self.sale.pay(order).expect(200)
        return self.sale.read(order)

    @cached_property
    def signed_order(self):
        return self.sale.signed(self.buy())

    @cached_property
    def admitted_buyer(self):
        return self.queued_sale.admit()

    @cached_property
    def shop(self):
        return self._open_shop()

    @cached_property
    def stripe_session(self):
        return self.shop.open_page(self.shop.new_order()[1])

    @cached_property
    def easy_guests(self):
        return self.stack.replica("queue-service", ONSALE_GUEST_DIFFICULTY=1, ONSALE_DRAIN_MS=0)


class RealRequest:
    """A generated case, with most of what only the stack could know filled in.

    The case itself seeds the choices, so they are the same when Hypothesis repeats it.
    """

    def __init__(self, venue, case):
        self._venue = venue
        self._case = case
        self._path = case.operation.path
        self._name = case.operation.definition.raw["operationId"]
        self._random = random.Random(
            repr((case.path_parameters, case.query, case.headers, case.body))
        )
        self._fields = dict(FIELDS)

    def client(self):
        if self._name == "takeStripeEvent":
            return self._venue.shop.service.client
        if "Probes" in self._case.operation.tags:  # which the edge hides
            return self._venue.stack["booking-service"].client
        return self._venue.api

    def parts(self):
        """Returns the path parameters, the query and the body."""
        generated = self._case.path_parameters or {}
        real = self._path_parameters()
        ids = {name: real[name] if self._mostly() else value for name, value in generated.items()}
        self._fields |= self._own_fields()
        query = self._filled(self._case.query)
        return ids, query, self._body()

    def credentials(self, body):
        """Returns headers, among them any signature of these bytes."""
        settings = self._venue.stack.settings
        if not self._mostly():
            return {}
        if self._path.startswith("/admin"):
            return _bearer(settings["ONSALE_ADMIN_KEY"])
        if self._name == "checkIn":
            return _bearer(settings["ONSALE_SCANNER_KEY"])
        if self._name == "takeStripeEvent":
            return {"Stripe-Signature": sign(body.decode(errors="replace"))}
        if self._name == "confirmOrder":
            return self._venue.stack.signer.notice(body.decode(errors="replace"))["headers"]
        if self._path.startswith("/orders"):
            return {"X-Order-Key": self._order["orderKey"]}
        if self._name == "holdSeats" and self._sale is not self._venue.sale:
            return {"X-Queue-Token": self._venue.admitted_buyer.access_token, "Authorization": None}
        return _bearer(self._buyer.jwt) | {"X-Queue-Token": None}

    def _mostly(self):
        return self._random.random() < 0.9

    @cached_property
    def _sale(self):
        if self._name == "showDraw":
            return self._venue.lottery
        # A customer may ask for only so many holds, so most come from new ones, with no line.
        if "/queue" in self._path or (self._name == "holdSeats" and not self._mostly()):
            return self._venue.queued_sale
        return self._venue.sale

    @cached_property
    def _buyer(self):
        return self._sale.buyer()

    @cached_property
    def _order(self):
        if self._name == "refundOrder":
            return self._venue.buy()
        if "tickets" in self._path or self._path.startswith("/admin") or not self._mostly():
            return self._venue.signed_order
        return self._venue.hold()

    def _path_parameters(self):
        venue = self._venue
        if "{" not in self._path:
            return {}
        if self._path.startswith("/admin/parked"):
            return {"id": park(venue.admin, venue.kafka, orderId=_NO_ORDER)[0]["id"]}
        if self._path.startswith("/admin/refunds"):
            return {"id": venue.sale.refund(venue.buy()).expect(200)["refunds"][0]["id"]}
        if "/orders/" in self._path:
            return {"id": self._order["orderId"]} | self._order_parameters()
        if "{queueId}" in self._path:
            self._sale.join(self._buyer).expect(200)
            if self._name == "streamQueue":  # or it would never end
                self._sale.leave(self._buyer).expect(204)
            return {"id": self._sale.id, "queueId": self._buyer.queue_id}
        if self._name == "putEvent" and self._mostly():
            return {"id": unique("gig")}
        return {"id": self._sale.id, "slot": SLOT, "date": DAY}

    def _order_parameters(self):
        if "{ticketId}" in self._path:
            return {"ticketId": self._order["tickets"][0]["ticketId"]}
        if "{token}" in self._path:
            url = checkout(self._venue.api, self._order).json.get("paymentUrl", "none")
            return {"token": url.rpartition("/")[2]}
        return {}

    def _own_fields(self):
        match self._name:
            case "confirmOrder":
                return {name: [value] for name, value in payment_for(self._order).items()}
            case "checkIn":
                return {"code": [ticket["code"] for ticket in self._venue.signed_order["tickets"]]}
            case "refundOrder":
                return {"ticketIds": [[self._order["tickets"][0]["ticketId"]]]}
            case "showSeatMap":
                return {"version": [1]}
            case "findOrders" | "listRefunds":
                return {"event": [self._venue.signed_order["eventId"]]}
            case "createGuest":
                return _proof(self._venue.easy_guests.client)
        return {}

    def _body(self):
        if self._name == "putSeats" and isinstance(self._case.body, str) and self._mostly():
            return SEAT_FILE + self._random.choice(["", f'"{self._case.body}",1,,5\n'])
        if self._name == "takeStripeEvent" and self._mostly():
            paid = self._venue.stripe_session | {"payment_status": "paid", "payment_intent": "pi_1"}
            damaged = paid | {self._random.choice(sorted(paid)): self._case.body}
            return json.loads(event_about(_plain(damaged), self._random.choice(STRIPE_EVENTS)))
        return self._filled(self._case.body)

    def _filled(self, value):
        """Leaves a value of the wrong type as it is: that is what the case is about."""
        if isinstance(value, list):
            return [self._filled(item) for item in value]
        if not isinstance(value, dict):
            return value
        filled = {}
        for name, item in value.items():
            real = self._random.choice(self._fields.get(name, [None]))
            fits = real is not None and type(real) is type(item)
            filled[name] = real if fits and self._mostly() else self._filled(item)
        return filled


_NO_ORDER = "00000000-0000-7000-8000-000000000000"


def _bearer(token):
    return {"Authorization": f"Bearer {token}"}


def _plain(value):
    return json.loads(json.dumps(value, default=repr))


def _proof(client):
    challenge = client.get("/guests/challenge").expect(200)["challenge"]
    nonces = (n for n in itertools.count() if sha256(f"{challenge}:{n}".encode()).digest()[0] < 128)
    return {"challenge": [challenge], "nonce": [str(next(nonces))]}
