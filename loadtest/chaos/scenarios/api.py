"""The requests that fans, the payment provider and the operator make."""

import hmac
import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from stack.signing import customer_jwt, notice_headers

from .generator import Generator, Json, Request

RETRY_SECONDS = 0.3
TOUR_SUFFIX = "-tour"  # ends a tour's id, and no event's


@dataclass(frozen=True)
class Customer:
    id: str
    email: str
    lane: str | None = None  # the one that their JWT or their access code admits them to
    access_code: str | None = None
    guest_jwt: str | None = None


class Api(Generator):
    """Where a request is to a line, its `event` is the id of the line's event or tour."""

    def challenge(self, event: str) -> Request:
        return Request("challenge", "GET", "/guests/challenge", {"event": event})

    def new_guest(self, event: str, proof: Json) -> Request:
        return Request("guest", "POST", "/guests", {"event": event}, proof)

    def draw(self, event: str) -> Request:
        return Request("draw", "GET", f"{_line(event)}/draw", {"event": event})

    def board(self, event: str) -> Request:
        return Request("board", "GET", f"{_line(event)}/board", {"event": event})

    def join(self, event: str, customer: Customer) -> Request:
        about = {"event": event, "customer": customer.id, "lane": customer.lane}
        body = {"accessCode": customer.access_code} if customer.access_code else None
        headers = self._signed_in(customer)
        return Request("join", "POST", f"{_line(event)}/queue", about, body, lambda _: headers)

    def poll(self, event: str, customer: str, queue_id: str, cause: str | None) -> Request:
        about = {"event": event, "customer": customer, "cause": cause}
        return Request("poll", "GET", f"{_line(event)}/queue/{queue_id}", about)

    def leave(self, event: str, customer: str, queue_id: str) -> Request:
        about = {"event": event, "customer": customer}
        return Request("leave", "DELETE", f"{_line(event)}/queue/{queue_id}", about)

    def hold(
        self, event: str, customer: Customer, token: str | None, key: str, criteria: Json
    ) -> Request:
        about = {"event": event, "customer": customer.id, "token": token, "key": key}
        if customer.guest_jwt:
            criteria = criteria | {"email": customer.email}
        headers = self._signed_in(customer) | {"Idempotency-Key": key}
        if token:
            headers["X-Queue-Token"] = token
        return Request("hold", "POST", f"/events/{event}/holds", about, criteria, lambda _: headers)

    def on_list(
        self, action: str, method: str, event: str, customer: Customer, wish: Json | None
    ) -> Request:
        about, headers = {"event": event, "customer": customer.id}, self._signed_in(customer)
        return Request(action, method, f"/events/{event}/waitlist", about, wish, lambda _: headers)

    def read(self, customer: str, order: Json) -> Request:
        return self.on_order("read", "GET", customer, order)

    def release(self, customer: str, order: Json) -> Request:
        return self.on_order("release", "DELETE", customer, order)

    def checkout(self, customer: str, order: Json) -> Request:
        return self.on_order("checkout", "POST", customer, order, "/checkout")

    def notice(self, customer: str, order: Json, payment: str, **changes: Any) -> Request:
        body = {
            "orderId": order["orderId"],
            "paymentId": payment,
            "amount": order["total"],
            "currency": order["currency"],
            "status": "succeeded",
        }
        return Request(
            "notice",
            "POST",
            f"/orders/{order['orderId']}/confirm",
            about_order(customer, order),
            body | changes,
            lambda text: notice_headers(self._site.webhook_secret, payment, text),
        )

    def webhook(self, customer: str, order: Json, kind: str, thing: Json) -> Request:
        """An event from Stripe, about a session, a dispute or a refund."""

        def signature(text: str) -> dict[str, str]:
            now, key = int(time.time()), self._site.stripe_webhook_secret.encode()
            mac = hmac.digest(key, f"{now}.{text}".encode(), "sha256")
            return {"Stripe-Signature": f"t={now},v1={mac.hex()}"}

        body = {"id": f"evt-{kind}-{thing['id']}", "type": kind, "data": {"object": dict(thing)}}
        about = about_order(customer, order)
        return Request("webhook", "POST", "/webhooks/stripe", about, body, signature)

    def refund(self, order: Json, body: Json | None = None) -> Request:
        about = {"event": order["eventId"], "order": order["orderId"]}
        return self.admin("refund", "POST", f"/orders/{order['orderId']}/refund", body, **about)

    def standing_room(self, event: str, section: str, places: int, price: int) -> Request:
        terms = {"capacities": {section: places}, "prices": {section: price}}
        file = f"section,quantity,price\n{section},{places},{price / 100:.2f}\n"
        return self.admin("stock", "PUT", f"/events/{event}/seats", file, event=event, terms=terms)

    def close_event(self, event: str) -> Request:
        body = {"saleClosesAt": in_seconds(0)}
        return self.admin("close", "PATCH", _line(event), body, event=event)

    def admin(
        self, action: str, method: str, path: str, body: Json | str | None, **about: Any
    ) -> Request:
        headers = {"Authorization": f"Bearer {self._site.admin_key}"}
        return Request(action, method, f"/admin{path}", about, body, lambda _: headers)

    def on_order(
        self,
        action: str,
        method: str,
        customer: str,
        order: Json,
        below: str = "",
        body: Json | None = None,
    ) -> Request:
        headers = {"X-Order-Key": order["orderKey"]}
        path = f"/orders/{order['orderId']}{below}"
        return Request(action, method, path, about_order(customer, order), body, lambda _: headers)

    def accept(self, order: Json, token: str) -> Request:
        return Request(
            "accept", "POST", "/transfers/accept", about_order("", order), {"token": token}
        )

    def friends_page(self, order: Json, token: str) -> Request:
        about, headers = about_order("", order), {"Authorization": f"Bearer {token}"}
        return Request("friend", "GET", "/transfers/me", about, None, lambda _: headers)

    def scan(self, order: Json, code: str, scan_id: str) -> Request:
        body = {"code": code, "scanId": scan_id}
        request = self.admin("scan", "POST", "", body, **about_order("", order))
        return replace(request, path=f"/events/{order['eventId']}/checkins")

    def _signed_in(self, customer: Customer) -> dict[str, str]:
        lanes = [customer.lane] if customer.lane and not customer.access_code else []
        jwt = customer.guest_jwt or customer_jwt(
            self._site.jwt_secret, customer.id, customer.email, lanes
        )
        return {"Authorization": f"Bearer {jwt}"}


def _line(owner: str) -> str:
    return f"/tours/{owner}" if owner.endswith(TOUR_SUFFIX) else f"/events/{owner}"


def with_key(request: Request, key: str) -> Request:
    return replace(request, headers=lambda body: request.headers(body) | {"Idempotency-Key": key})


def in_seconds(seconds: float) -> str:
    return datetime.fromtimestamp(time.time() + seconds, UTC).isoformat(timespec="milliseconds")


def about_order(customer: str, order: Json) -> Json:
    return {"event": order["eventId"], "customer": customer, "order": order["orderId"]}
