"""An example of a sold-out show with a waiting list and returns.

Each order has four seats, and the parties that wait want more than that. So when an order is handed
back, they keep their places, and the offer goes to a newcomer who wants four or fewer.
"""

import json
from datetime import date, timedelta

from .errors import StackError
from .examples import Fans, Operator

EVENT = "club"
ROWS = "ABC"
SEATS_IN_A_ROW = 8
SEATS_IN_AN_ORDER = 4
WAITING = {"ada@example.com": 6, "ben@example.com": 5}


def set_up(operator: Operator) -> None:
    """An event that is there already keeps whatever has been done to it."""
    if operator.has_event(EVENT):
        return
    operator.run(
        f'event create {EVENT} --name "Midnight Quartet" --venue "The Cellar" --currency EUR'
        f" --time-zone UTC --starts-at {date.today() + timedelta(45)}T21:00:00Z"
        " --guests --no-queue --max-per-customer 6 --waitlist --returns"
    )
    seats = [f"Stalls,{row},{n},32" for row in ROWS for n in range(1, SEATS_IN_A_ROW + 1)]
    operator.run(f"seats import {EVENT} -", stdin="\n".join(["section,row,number,price", *seats]))

    fans = Fans(operator.environment)
    for number in range(len(seats) // SEATS_IN_AN_ORDER):
        buyer = fans.signed_in(f"regular-{number}")
        order = fans.call("POST", f"/events/{EVENT}/holds", buyer, {"quantity": SEATS_IN_AN_ORDER})
        if "orderId" not in order:
            raise StackError(f"the example `{EVENT}` could not be sold out. {order.get('detail')}")
        fans.pay(order)
    for email, quantity in WAITING.items():
        party = fans.signed_in(email.partition("@")[0], email)
        fans.call("POST", f"/events/{EVENT}/waitlist", party, {"quantity": quantity})


def order_path(operator: Operator) -> str:
    """A buyer's link to an order that still has tickets, or else the event's page."""
    found = json.loads(operator.run(f"order find --event {EVENT} --json"))["orders"]
    paid = [order["orderId"] for order in found if order["status"] == "PAID"]
    if not paid:
        return f"/?event={EVENT}"
    order = json.loads(operator.run(f"order find {paid[-1]} --json"))
    return f"/?event={EVENT}#order={order['orderId']}&key={order['orderKey']}"
