"""One snapshot of what PostgreSQL's tables hold of a sale."""

from dataclasses import dataclass, field

import psycopg
from psycopg.rows import dict_row

from .history import Json, grouped

OF_THE_SALE = "JOIN events e ON e.key = event_key AND e.id = ANY (%(events)s)"
OF_ITS_ORDERS = f"JOIN orders o ON o.id = order_id {OF_THE_SALE}"
AT_ITS_EVENTS = "event_key IN (SELECT key FROM events WHERE id = ANY (%(events)s))"
# A notice for an order that was lost has no event, but it has the sale's name in its id.
QUERIES = {
    "orders": f"""
        SELECT o.id::text, e.id AS event, status, total, o.currency, email, turn_number,
               exchange_of::text, idempotency_key,
               starts_with(idempotency_key, 'offer:') AS is_offer,
               (SELECT id FROM customers WHERE key = customer_key) AS customer,
               date_part('epoch', o.created_at) AS created,
               date_part('epoch', expires_at) AS expires,
               date_part('epoch', changed_at) AS changed
        FROM orders o {OF_THE_SALE}""",
    "lines": f"""
        SELECT order_id::text, line, place_key, seat, section, slot, tier, price,
               face_value AS "faceValue", discount, fee, l.tax
        FROM order_lines l {OF_ITS_ORDERS}
        ORDER BY line""",
    "tickets": f"""
        SELECT t.id::text, order_id::text, line, place_key, t.status, code, refund_id::text,
               transfer_id::text, used_at IS NOT NULL AS is_used,
               replaced_at < 'infinity' AS is_replaced, date_part('epoch', replaced_at) AS replaced,
               (SELECT name FROM places p JOIN pools ON pools.key = p.pool_key
                WHERE p.key = place_key) AS slot
        FROM tickets t {OF_ITS_ORDERS}
        ORDER BY line, replaced_at""",
    "places": f"""
        SELECT p.key, e.id AS event, seat, order_id::text,
               held_until IS NOT DISTINCT FROM 'infinity' AS is_sold,
               (SELECT coalesce(section, name) FROM pools WHERE key = pool_key) AS pool
        FROM places p {OF_THE_SALE}""",
    "payments": f"""
        SELECT id, status, order_id, amount, currency, outcome, reason,
               date_part('epoch', received_at) AS received
        FROM payments
        WHERE starts_with(id, %(name)s) OR {AT_ITS_EVENTS}""",
    "refunds": f"""
        SELECT id::text, payment_id, order_id, amount, withheld, waived, kept, currency, reason,
               date_part('epoch', created_at) AS created
        FROM refunds
        WHERE starts_with(payment_id, %(name)s) OR {AT_ITS_EVENTS}""",
    "reversals": f"""
        SELECT payment_id, amount FROM reversals WHERE restored_at IS NULL AND {AT_ITS_EVENTS}""",
    # These are asked for here, and not over HTTP, so that they are of the same moment as the rows.
    "settlements": "SELECT id, settlement(id), audit(id) FROM events WHERE id = ANY (%(events)s)",
    "keys": "SELECT id, public_key FROM ticket_keys",
}


@dataclass
class Rows:
    """An order's row also has its `lines`, `tickets`, `refunds` and `applied` payments."""

    orders: dict[str, Json]
    places: dict[int, Json]
    payments: list[Json]
    refunds: list[Json]
    ticket_keys: dict[bytes, bytes]
    reversals: list[Json] = field(default_factory=list)  # those in force
    settlements: dict[str, Json] = field(default_factory=dict)
    audits: dict[str, Json] = field(default_factory=dict)


def read_rows(url: str, name: str, events: list[str]) -> Rows:
    with psycopg.connect(
        url, target_session_attrs="read-write", connect_timeout=3, row_factory=dict_row
    ) as connection:
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        connection.execute("SET LOCAL statement_timeout = '20s'")
        tables = {
            table: connection.execute(query, {"events": events, "name": name}).fetchall()
            for table, query in QUERIES.items()
        }
    tables["applied"] = [each for each in tables["payments"] if each["outcome"] == "applied"]
    for part in "lines", "tickets", "refunds", "applied":
        by_order = grouped(tables[part], lambda row: row["order_id"])
        for order in tables["orders"]:
            order[part] = by_order[order["id"]]
    return Rows(
        orders={row["id"]: row for row in tables["orders"]},
        places={row["key"]: row for row in tables["places"]},
        payments=tables["payments"],
        refunds=tables["refunds"],
        ticket_keys={row["id"]: row["public_key"] for row in tables["keys"]},
        reversals=tables["reversals"],
        settlements={row["id"]: row["settlement"] for row in tables["settlements"]},
        audits={row["id"]: row["audit"] for row in tables["settlements"]},
    )
