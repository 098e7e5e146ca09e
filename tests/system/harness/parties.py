"""A party on a waiting list, whose request is written straight into its table."""

from .concurrency import wait_until
from .names import unique


class Party:
    def __init__(self, db, sale, quantity=1, *, section=None, slot=None, max_price=None, id=None):
        self._db, self._sale = db, sale
        self.id = id or unique("fan")
        self.email = f"{unique('fan')}@example.org"
        [self.key] = db.execute(
            "INSERT INTO requests (line_key, customer_id, is_guest, email, language, quantity,"
            "                      choices, max_price) "
            "SELECT key, %s, false, %s, 'en', %s, ARRAY[choice_of(key, %s, %s)], %s "
            "FROM events WHERE id = %s RETURNING key",
            [self.id, self.email, quantity, section, slot, max_price, sale.id],
        ).fetchone()

    @property
    def state(self):
        return self._db.execute("SELECT state FROM requests WHERE key = %s", [self.key]).fetchone()[
            0
        ]

    def offer(self):
        query = "SELECT id, order_key FROM orders JOIN requests ON order_id = id WHERE key = %s"
        order_id, key = wait_until(
            lambda: self._db.execute(query, [self.key]).fetchone(), "an offer"
        )
        return self._sale.read({"orderId": str(order_id), "orderKey": key})
