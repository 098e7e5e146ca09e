"""The settlement, payments.csv and kept fees, on amounts that can be followed by eye."""

import json
import re

import pytest

from harness.books import balanced_books, file_of
from harness.mail import Inbox, body_of
from harness.reversals import Purchase
from harness.sale import NO_QUEUE

# A costs 50 + 5 and B 20 + 5. With a tenth added, that is 60.50 and 27.50, of which 5.50 is fee.
HALL = "section,number,price\nA,1,50\nB,1,20\nB,2,20\n"
TAX = {"name": "Sales tax", "percent": 10, "included": False}


@pytest.fixture
def sale(new_sale):
    return new_sale(seats=HALL, queue=NO_QUEUE, fees={"perTicket": 500}, tax=TAX)


@pytest.fixture
def paid(admin, sale):
    order = sale.hold(sale.buyer(), "A-1", "B-1", email="ada@example.com").expect(201)
    purchase = Purchase(admin, sale, order)
    assert (purchase.notice(), purchase.order["total"]) == ("applied", 8800)
    return purchase


def by_section(books, *figures):
    return [tuple(row[figure] for figure in figures) for row in books["bySection"]]


def test_a_kept_fee_stays_with_its_tax_through_repeats_and_disputes(stack, admin, sale, paid):
    def money():
        books = balanced_books(admin, sale)
        return by_section(books, "refunded", "reversed", "net", "netTax")

    ticket = paid.staff_view()["tickets"][0]["ticketId"]
    said = stack.onsalectl(
        "order", "refund", paid.order["orderId"], "--ticket", ticket, "--keep-fee"
    )
    assert "5.50 EUR" in said.stdout
    [refund] = paid.refund(0)["refunds"]  # a repeat, though it does not ask for the fee
    assert (refund["amount"], refund["feeKept"], sale.stats()["revenue"]) == (5500, 550, 2750)
    mails = map(body_of, Inbox(stack).wait_for(paid.order, 2))
    assert re.findall(r"^Refund: (.*)", "".join(mails), re.MULTILINE)[-1] == "€55.00"
    assert money() == [(5500, 0, 550, 50), (0, 0, 2750, 250)]

    paid.notice("reversed", amount=1100, reversalId="cb")
    assert paid.state() == (1, [4400], [1100])
    assert money() == [(4400, 1100, 550, 50), (0, 0, 2750, 250)]

    paid.settle(refund).expect(200)
    paid.notice("restored", amount=1100, reversalId="cb")
    assert paid.state() == (1, [1100], [])
    assert money() == [(5500, 0, 550, 50), (0, 0, 2750, 250)]

    # Everything is taken back, so the 44.00 that was paid out goes twice. Its tax does not.
    paid.notice("reversed", reversalId="all")
    assert paid.state() == (0, [], [8800])
    assert money() == [(4400, 6050, -4400, 0), (0, 2750, 0, 0)]
    assert "-44.00 EUR" in stack.onsalectl("settlement", sale.id).stdout


def test_a_part_that_went_back_for_an_order_with_only_fees_left_needs_no_look(paid):
    paid.refund(keepFee=True)
    paid.notice("reversed", amount=1000)
    assert paid.state() == (0, [6700], [])


def test_a_chargeback_is_spread_to_the_cent_until_a_ticket_is_voided_for_it(admin, sale, paid):
    paid.notice("reversed", amount=1001)
    assert by_section(balanced_books(admin, sale), "reversed", "taxReversed") == [
        (688, 62),
        (313, 28),
    ]

    paid.refund(1, payOut=False, keepFee=True)
    books = balanced_books(admin, sale)
    assert by_section(books, "voided", "reversed", "feesKept") == [(0, 0, 0), (1, 1001, 0)]


def test_the_file_has_each_movement_and_what_bought_nothing_is_apart(stack, admin, sale, paid):
    [refund] = paid.refund(1)["refunds"]
    paid.settle(refund, reference="=re_1").expect(200)
    paid.notice("reversed", amount=100, reversalId="won")
    paid.notice("restored", amount=100, reversalId="won")
    paid.notice("reversed", amount=8000, reversalId="first")
    paid.notice("reversed", amount=8000, reversalId="again")
    stray = Purchase(admin, sale, sale.hold(sale.buyer(), "B-2").expect(201))
    assert stray.notice(currency="JPY") == "refundDue"
    sale.pay(stray.order, status="failed").expect(200)

    rows = file_of(admin, sale, "payments")

    columns = "kind", "state", "amountMajor", "providerId", "applied"
    assert [tuple(row[column] for column in columns) for row in rows] == [
        ("payment", "received", "88.00", paid.payment_id, "true"),
        ("refund", "paid", "-27.50", "'=re_1", "true"),
        ("reversal", "taken", "-1.00", "won", "true"),
        ("reversal", "restored", "1.00", "won", "true"),
        ("reversal", "taken", "-80.00", "first", "true"),
        ("reversal", "taken", "-80.00", "again", "true"),
        ("adjustment", "notCounted", "72.00", "", "true"),
        ("payment", "received", "2750", stray.payment_id, "false"),
        ("refund", "due", "-2750", "", "false"),
    ]
    order = paid.staff_view()
    assert rows[0]["receipt"] == str(order["receipt"]["number"])
    assert [rows[0][name] for name in ("orderId", "orderReference", "provider", "at")] == [
        order["orderId"],
        order["reference"],
        "notice",
        order["payments"][0]["receivedAt"],
    ]
    books = balanced_books(admin, sale)
    assert (books["tickets"], books["gross"], books["net"]) == (2, 8800, -2750)
    assert books["unapplied"] == [
        {"currency": "JPY", "payments": 1, "received": 2750, "refunded": 2750}
        | {"refundsDue": 2750, "reversed": 0, "net": 0}
    ]
    assert "notCounted" in stack.onsalectl("export", sale.id, "--payments").stdout


def test_a_change_of_rate_leaves_earlier_sales_as_they_were(stack, admin, sale, paid):
    later = {"name": "VAT", "percent": 25, "included": True}
    sale.patch(tax=later).expect(200)
    admin.post(f"{sale.admin_path}/codes", json={"codes": ["FIVER"], "amountOff": 500})
    second = Purchase(admin, sale, sale.hold(sale.buyer(), "B-2", code="FIVER").expect(201))
    second.notice()
    order = second.refund(keepFee=True)

    books = balanced_books(admin, sale)

    figures = "rate", "net", "tax", "taxRefunded"
    assert [[row[figure] for figure in figures] for row in books["byRate"]] == [
        [TAX, 8800, 800, 0],
        [later, 500, 400, 300],
    ]
    [row] = (row for row in file_of(admin, sale, "orders") if row["seat"] == "B-2")
    assert list(row.values())[20:] == [
        *("2000", "500", "500", "400", "FIVER", "notice", second.payment_id),
        *(order["reference"], order["tickets"][0]["reference"], str(order["receipt"]["number"])),
        "",  # no name
    ]
    said = [
        " ".join(line.split()) for line in stack.onsalectl("settlement", sale.id).stdout.split("\n")
    ]
    assert (
        "Total 3 90.00 EUR 5.00 EUR 15.00 EUR 12.00 EUR 108.00 EUR 15.00 EUR 0.00 EUR 93.00 EUR"
        in said
    )
    assert "VAT 25% included 5.00 EUR 4.00 EUR 3.00 EUR 0.00 EUR 1.00 EUR" in said
    assert json.loads(stack.onsalectl("settlement", sale.id, "--json").stdout)["net"] == 9300


def test_an_event_that_has_sold_nothing_has_empty_books_and_an_unknown_one_none(admin, sale):
    sale.hold(sale.buyer(), "A-1").expect(201)
    books = balanced_books(admin, sale)
    assert (books["tickets"], books["gross"], books["byTier"], books["unapplied"]) == (0, 0, [], [])
    for route in "settlement", "payments.csv":
        admin.get(f"/admin/events/no-such-event/{route}").expect(404)
        admin.with_token("wrong").get(f"{sale.admin_path}/{route}").expect(401)


def test_the_audit_finds_each_kind_of_damage_to_the_books(db, sale, paid):
    paid.refund(0, keepFee=True)
    for damage, codes in {
        "UPDATE order_lines SET discount = 1": {"price_wrong"},
        "UPDATE order_lines SET tax = tax + 1": {"price_wrong"},
        "UPDATE order_lines SET discount = -1, face_value = face_value - 1": {"price_wrong"},
        "UPDATE order_lines SET fee_tax = 999": {"price_wrong", "refund_wrong", "books_unbalanced"},
        "UPDATE order_lines SET price = price + line - 1, face_value = face_value + line - 1": {
            "order_not_whole",
            "books_unbalanced",
        },
        "UPDATE refunds SET amount = amount - 1": {"refund_wrong"},
        "UPDATE refunds SET amount = amount - 1, kept = kept + 1": {"refund_wrong"},
        "UPDATE refunds SET amount = amount + 1": {"refund_wrong", "books_unbalanced"},
        "UPDATE refunds SET event_key = NULL": {"books_unbalanced"},
        "DELETE FROM refunds": {"refund_wrong"},
    }.items():
        with db.transaction(force_rollback=True):
            db.execute(f"{damage} WHERE order_id = %s", [paid.order["orderId"]])
            (audit,) = db.execute("SELECT audit(%s)", [sale.id]).fetchone()
        assert {problem["code"] for problem in audit["problems"]} == codes, damage
