"""What setting up the example events has in common."""

import json
import shlex
import subprocess
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .errors import StackError
from .signing import customer_jwt, notice_headers


@dataclass(frozen=True)
class Operator:
    onsalectl: Path
    environment: Mapping[str, str]

    def run(self, arguments: str, stdin: str = "") -> str:
        result = self._call(arguments, stdin)
        if result.returncode:
            raise StackError(f"an example event could not be set up.\n{result.stderr.strip()}")
        return result.stdout

    def has_event(self, event: str) -> bool:
        return self.has("event", event)

    def has(self, kind: str, owner: str) -> bool:
        return self._call(f"{kind} show {owner} --json", "").returncode == 0

    def _call(self, arguments: str, stdin: str) -> "subprocess.CompletedProcess[str]":
        command = [str(self.onsalectl), *shlex.split(arguments)]
        return subprocess.run(
            command, env=self.environment, input=stdin, capture_output=True, text=True, check=False
        )


@dataclass(frozen=True)
class Fans:
    """What simulated fans do, through the edge. A refusal is returned like any other reply."""

    environment: Mapping[str, str]

    def signed_in(self, customer: str, email: str | None = None) -> dict[str, str]:
        jwt = customer_jwt(self.environment["ONSALE_JWT_SECRET"], customer, email)
        return {"Authorization": f"Bearer {jwt}"}

    def pay(self, order: dict[str, Any]) -> None:
        payment = f"example-{order['orderId']}"
        notice = {"orderId": order["orderId"], "paymentId": payment, "amount": order["total"]}
        notice["currency"] = order["currency"]
        secret = self.environment["ONSALE_WEBHOOK_SECRET"]
        headers = notice_headers(secret, payment, json.dumps(notice))
        self.call("POST", f"/orders/{order['orderId']}/confirm", headers, notice)

    def call(
        self, method: str, path: str, headers: dict[str, str] | None = None, body: object = None
    ) -> dict[str, Any]:
        address = urlsplit(self.environment["ONSALE_URL"]).netloc
        with closing(HTTPConnection(address, timeout=10)) as edge:
            edge.request(method, path, json.dumps(body) if body else None, headers or {})
            return dict(json.loads(edge.getresponse().read() or "{}"))
