"""Services and a database of different versions, as during an upgrade and after a rollback."""

import re
from contextlib import suppress

from psycopg.errors import LockNotAvailable

from harness import wait_until
from harness.installation import Installation
from harness.sale import NO_QUEUE
from stack.files import CHECKOUT
from stack.stack import NEED_THE_SCHEMA

SCHEMA = CHECKOUT / "schema/postgres"
OUR_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
FUNCTIONS = """
    SELECT proname, format('%s(%s) -> %s%s', proname, pg_get_function_arguments(p.oid),
                           pg_get_function_result(p.oid), ' (' || columns || ')')
    FROM pg_proc p
    JOIN pg_type t ON t.oid = prorettype,
    LATERAL (SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', '
                               ORDER BY attnum) AS columns
             FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped) c
    WHERE pronamespace = 'public'::regnamespace"""
COLUMNS = """
    SELECT relname, attname, format('%s.%s %s', relname, attname, format_type(atttypid, atttypmod))
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND attnum > 0
      AND NOT attisdropped"""


def migrate_to_a_later_version(db):
    """Does what docs/upgrading.md allows, and replaces every function as `migrate` does."""
    with db.transaction():
        db.execute("SET LOCAL deadlock_timeout = '1min'; SET LOCAL lock_timeout = '250ms'")
        for (table,) in db.execute(OUR_TABLES).fetchall():
            if not table.startswith("schema_"):
                db.execute(f"ALTER TABLE {table} ADD COLUMN later text DEFAULT 'later'")
        db.execute("CREATE TABLE later (id integer PRIMARY KEY)")
        db.execute("SET LOCAL check_function_bodies = off")
        for file in SCHEMA.glob("functions/*.sql"):
            db.execute(file.read_text())
        db.execute("UPDATE schema_functions SET sha1 = 'later'")
        db.execute("INSERT INTO schema_migrations VALUES ('9999_later.sql', 'later')")


def test_services_wait_for_their_schema_and_sell_on_a_later_one(stack):
    with Installation(stack) as old, old.connect() as db:
        old.start(*NEED_THE_SCHEMA, ready=False)
        services = [old[name] for name in NEED_THE_SCHEMA]
        wait_until(lambda: all("run `onsalectl migrate`" in each.log_text() for each in services))
        assert not any(each.is_ready() for each in services)

        assert old.onsalectl("migrate").returncode == 0
        wait_until(lambda: all(each.is_ready() for each in services))
        sale = old.sale(queue=NO_QUEUE)

        def sell(seat):
            order = sale.signed(sale.buy(sale.buyer(email="ada@example.com"), seat))
            assert sale.scan(order["tickets"][0]["code"]) == "admitted"

        def has_migrated():
            with suppress(LockNotAvailable):
                migrate_to_a_later_version(db)
                return True

        sell("A-1")  # so that the connections have statements and plans from before
        held_before = sale.hold(sale.buyer(), "A-2").expect(201)
        wait_until(has_migrated)
        assert sale.pay(held_before).expect(200) == {"outcome": "applied"}
        sell("A-3")
        old["booking-service"].restart(**old.own_settings)
        sell("A-4")

        wait_until(lambda: db.execute("SELECT FROM mails WHERE status = 'sent'").rowcount == 3)
        assert all(each.is_ready() for each in services)
        sale.assert_sound(applied=4)

        refusal = old.onsalectl("migrate")
        assert refusal.returncode == 1
        assert "use a newer onsalectl" in refusal.stderr
        assert db.execute("SELECT DISTINCT sha1 FROM schema_functions").fetchall() == [("later",)]


def test_an_event_with_a_later_versions_settings_can_be_paused_and_rehearsed(new_sale, admin, db):
    sale = new_sale(maxPerCustomer=2, queue={"lanes": [{"name": "club", "codes": ["EARLY"]}]})
    expected = admin.get(sale.admin_path).expect(200)
    expected["queue"]["paused"] = True
    add_setting = "UPDATE events SET settings = jsonb_set(settings, %s, '1') WHERE id = %s"
    for path in ("{later}", "{queue,later}", "{queue,lanes,0,later}"):
        db.execute(add_setting, [path, sale.id])

    sale.rehearsal()
    assert "later" in sale.patch(later=2).expect(422)["detail"]
    assert sale.patch(queue={"paused": True}).expect(200) == expected


def test_a_message_with_a_later_versions_fields_is_consumed(new_sale, kafka, db):
    sale = new_sale(queue=NO_QUEUE)
    order = sale.signed(sale.buy(sale.buyer(), "A-1"))
    [message] = wait_until(lambda: kafka.messages("ticket-issued", orderId=order["orderId"]))
    db.execute("UPDATE tickets SET code = NULL WHERE order_id = %s", [order["orderId"]])

    kafka.send("ticket-issued", message.data | {"later": {"version": 2}})

    assert sale.signed(order) == order


def pinned():
    lines = (SCHEMA / "interface.txt").read_text().splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def sql_of_the_services():
    """Returns each statement that a service has, from the C source."""
    files = [*CHECKOUT.glob("common/**/*.c"), *CHECKOUT.glob("services/**/*.c")]
    source = "".join(file.read_text() for file in files if "onsalectl" not in file.parts)
    literals = re.findall(r'"(?:[^"\\\n]|\\.)*"', re.sub(r'"\s*\n\s*"', "", source))
    return [text for text in literals if re.search(r"\b(SELECT|UPDATE|INSERT|DELETE) ", text)]


def test_nothing_that_an_earlier_version_calls_has_changed(db):
    present = {row[-1] for query in (FUNCTIONS, COLUMNS) for row in db.execute(query)}

    assert sorted(pinned() - present) == [], "keep these, and give the new form a new name"


def test_all_that_this_version_calls_is_pinned(db):
    statements = sql_of_the_services()

    def is_used(*patterns):
        return any(all(re.search(rf"\b{p}", sql) for p in patterns) for sql in statements)

    used = {line for name, line in db.execute(FUNCTIONS) if is_used(rf"{name}\(")}
    used |= {
        line
        for table, column, line in db.execute(COLUMNS)
        if not table.startswith("schema_")
        and is_used(rf"(FROM|JOIN|UPDATE|INTO) {table}\b", rf"{column}\b")
    }

    assert any(line.startswith("hold(") for line in used)
    missing = "\n".join(sorted(used - pinned()))
    assert not missing, f"add to schema/postgres/interface.txt:\n{missing}"
