"""A timed-entry sale whose slots have different prices, and the steps of changing a visit."""

from .sale import DAY, NO_QUEUE, Sale

# At DEAR an adult pays more and a child less, and at CHEAP the other way round.
USUAL, SAME, DEAR, CHEAP, FREE = (f"{DAY}T{hour}:00" for hour in range(10, 15))
PRICES = {
    USUAL: {"adult": 2500, "child": 1200},
    SAME: {"adult": 2500, "child": 1200},
    DEAR: {"adult": 3300, "child": 1100},
    CHEAP: {"adult": 1500, "child": 1300},
    FREE: {"adult": 0, "child": 0},
}


class Attraction(Sale):
    def __init__(self, stack, capacity=10, **settings):
        super().__init__(stack, seats=0, **{"queue": NO_QUEUE} | settings)
        for slot, prices in PRICES.items():
            self.add_slots(times=[slot[-5:]], prices=prices, capacity=capacity).expect(201)

    def visit(self, slot=USUAL, buyer=None, tiers=None, **fields):
        """Returns a paid order, by default for an adult and a child."""
        party = tiers or {"adult": 1, "child": 1}
        order = self.ask(buyer, slot=slot, tiers=party, **fields).expect(201)
        assert self.pay(order).expect(200) == {"outcome": "applied"}
        return self.read(order)

    def exchange(self, order, slot, *, via=None, key=None, turn=None, **fields):
        headers = {"X-Order-Key": order["orderKey"], "Idempotency-Key": key, "X-Queue-Token": turn}
        path = f"/orders/{order['orderId']}/exchange"
        return (via or self._api).post(path, json={"slot": slot} | fields, headers=headers)

    def move(self, order, slot, **fields):
        """As staff."""
        path = f"/admin/orders/{order['orderId']}/move"
        return self._admin.post(path, json={"slot": slot} | fields)

    def slot_of(self, order):
        now = self.read(order)
        [slot] = {
            item["slot"]
            for item, ticket in zip(now["items"], now["tickets"], strict=True)
            if ticket["status"] == "valid"
        }
        return slot

    def taken_by_slot(self):
        """Returns how many places are (held, sold) in each slot that has any."""
        counts = {name: (it["held"], it["sold"]) for name, it in self.slots().items()}
        return {name: count for name, count in counts.items() if any(count)}

    def due(self):
        """Returns the amounts of the refunds that are due, the smallest first."""
        listed = self._admin.get("/admin/refunds", query={"event": self.id}).expect(200)
        return sorted(refund["amount"] for refund in listed["refunds"])
