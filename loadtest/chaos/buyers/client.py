"""The API as buyers, the payment provider and the operator call it. Every try is recorded."""

import asyncio
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from stack.signing import customer_jwt, notice_headers

from ..site import Site
from .history import HistoryWriter
from .wire import NO_ANSWER, Answer, Wire

RETRY_SECONDS = 0.3

Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    action: str
    method: str
    path: str
    about: Json  # what the checker needs and the body does not say: event, customer, order…
    body: Json | str | None = None  # text is CSV
    headers: Callable[[str], dict[str, str]] = field(default=lambda _body: {})


class Client:
    def __init__(self, site: Site, history: HistoryWriter, answer_seconds: float) -> None:
        self.failures: list[tuple[float, float]] = []  # when each was sent, and given up
        self._site = site
        self._history = history
        self._wire = Wire(site.url, answer_seconds)

    async def once(self, request: Request) -> Answer:
        if isinstance(request.body, dict):
            body, content_type = json.dumps(request.body), "application/json"
        else:
            body, content_type = request.body or "", "text/csv"
        headers = request.headers(body) | ({"Content-Type": content_type} if body else {})
        answer = Answer(NO_ANSWER, {"error": "cancelled"})
        sent = time.monotonic()
        try:
            answer = await self._wire.send(request.method, request.path, headers, body.encode())
        finally:
            answered = time.monotonic()
            if answer.failed:
                self.failures.append((sent, answered))
            self._history.write(
                "exchange",
                action=request.action,
                sent=sent,
                answered=answered,
                **request.about,
                method=request.method,
                path=request.path,
                request=request.body,
                status=answer.status,
                answer=answer.body,
            )
        return answer

    async def until_answered(self, request: Request) -> Answer:
        while (answer := await self.once(request)).failed or answer.status == 429:
            await asyncio.sleep(answer.retry_after or RETRY_SECONDS)
        return answer

    def close(self) -> None:
        self._wire.close()

    def join(self, event: str, customer: str) -> Request:
        about = {"event": event, "customer": customer}
        headers = self._signed_in(customer)
        return Request("join", "POST", f"/events/{event}/queue", about, None, lambda _: headers)

    def poll(self, event: str, customer: str, receipt: str) -> Request:
        about = {"event": event, "customer": customer}
        return Request("poll", "GET", f"/events/{event}/queue/{receipt}", about)

    def leave(self, event: str, customer: str, receipt: str) -> Request:
        about = {"event": event, "customer": customer}
        return Request("leave", "DELETE", f"/events/{event}/queue/{receipt}", about)

    def hold(self, event: str, customer: str, token: str | None, key: str, wish: Json) -> Request:
        about = {"event": event, "customer": customer, "token": token, "key": key}
        headers = self._signed_in(customer) | {"Idempotency-Key": key}
        if token:
            headers["X-Queue-Token"] = token
        return Request("hold", "POST", f"/events/{event}/holds", about, wish, lambda _: headers)

    def read(self, customer: str, order: Json) -> Request:
        return self._on_order("read", "GET", customer, order)

    def release(self, customer: str, order: Json) -> Request:
        return self._on_order("release", "DELETE", customer, order)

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
            _about(customer, order),
            body | changes,
            lambda text: notice_headers(self._site.webhook_secret, payment, text),
        )

    def admin(
        self, action: str, method: str, path: str, body: Json | str | None, **about: Any
    ) -> Request:
        headers = {"Authorization": f"Bearer {self._site.admin_key}"}
        return Request(action, method, f"/admin{path}", about, body, lambda _: headers)

    def _on_order(self, action: str, method: str, customer: str, order: Json) -> Request:
        headers = {"X-Order-Key": order["orderKey"]}
        path = f"/orders/{order['orderId']}"
        return Request(action, method, path, _about(customer, order), None, lambda _: headers)

    def _signed_in(self, customer: str) -> dict[str, str]:
        jwt = customer_jwt(self._site.jwt_secret, customer, f"{customer}@example.com")
        return {"Authorization": f"Bearer {jwt}"}


def _about(customer: str, order: Json) -> Json:
    return {"event": order["eventId"], "customer": customer, "order": order["orderId"]}
