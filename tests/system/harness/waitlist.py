"""A fan on an event's waiting list."""

import re

from .concurrency import wait_until
from .guests import solve
from .mail import Inbox, body_of
from .names import unique
from .sale import Buyer


class Applicant:
    """A new customer whose JWT has their address, or a guest, who must confirm theirs."""

    def __init__(self, stack, sale, *, guest=False, email=None, buyer=None):
        self.email = email or f"{unique('fan')}@example.com"
        self.path = f"/events/{sale.id}/waitlist"
        self._api = stack["edge"].client
        self._inbox = Inbox(stack)
        self._guest = guest
        if guest:
            proof = solve(self._api.get("/guests/challenge").expect(200))
            made = self._api.post("/guests", json=proof).expect(201)
            buyer = Buyer(made["customerId"], made["token"])
        self.buyer = buyer or sale.buyer(email=self.email)

    def join(self, quantity=1, *, via=None, **wishes):
        body = {"quantity": quantity} | ({"email": self.email} if self._guest else {}) | wishes
        return (via or self._api).post(self.path, json=body, token=self.buyer.jwt)

    def read(self):
        return self._api.get(self.path, token=self.buyer.jwt).expect(200)

    def leave(self):
        return self._api.delete(self.path, token=self.buyer.jwt)

    def wait_for_offer(self):
        return wait_until(lambda: self.read().get("offer"), "an offer")

    def links(self, name, count=1):
        """What follows #name= in the address's mails, the oldest first, once there are enough."""

        def found():
            text = "".join(body_of(mail) for mail in self._inbox.to(self.email))
            links = re.findall(rf"#{name}=(\w+)", text)
            return len(links) >= count and links

        return wait_until(found, f"{count} links with #{name}=")

    def confirm(self, token=None, *, signed_in=False):
        """Follows a link, by default the latest, on another device or in the fan's own browser."""
        body = {"token": token or self.links("confirm")[-1]}
        return self._api.post(
            "/confirmations", json=body, token=self.buyer.jwt if signed_in else None
        )
