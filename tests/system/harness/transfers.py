"""Both sides of a transfer, as they call the API."""

import re

from .concurrency import wait_until
from .mail import Inbox, body_of
from .names import unique


def offer(client, order, *tickets, email=None):
    body = {
        "ticketIds": [ticket["ticketId"] for ticket in tickets],
        "email": email or f"{unique('friend')}@example.com",
    }
    headers = {"X-Order-Key": order["orderKey"]}
    return client.post(f"/orders/{order['orderId']}/transfers", json=body, headers=headers)


def withdraw(client, order, transfer_id):
    path = f"/orders/{order['orderId']}/transfers/{transfer_id}"
    return client.delete(path, headers={"X-Order-Key": order["orderKey"]})


class Friend:
    """Someone with a new address, who has been offered these tickets and has opened the mail."""

    def __init__(self, stack, client, order, *tickets):
        transfer = offer(client, order, *tickets).expect(201)
        self._client, self._inbox = client, Inbox(stack)
        self.id, self.email = transfer["transferId"], transfer["email"]
        self.staff_path = f"/admin/orders/{order['orderId']}/transfers/{self.id}"
        [mail] = self.mails()
        self.link, self.token = re.search(r"/\?event=\S+#transfer=(\w+)", body_of(mail)).group(0, 1)

    def mails(self, count=1):
        return self._inbox.to(self.email, count)

    def get(self, below=""):
        return self._client.get(f"/transfers/me{below}", token=self.token)

    def accept(self, *, via=None, **fields):
        return (via or self._client).post("/transfers/accept", json={"token": self.token, **fields})

    def decline(self):
        return self._client.post("/transfers/decline", json={"token": self.token})

    def tickets(self):
        """Waits until they are signed."""

        def signed():
            tickets = self.get().expect(200)["tickets"]
            return all(ticket["code"] for ticket in tickets) and tickets

        return wait_until(signed)
