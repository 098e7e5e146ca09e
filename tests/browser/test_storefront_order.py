"""The order's page: the address, letting go, and the day of the event."""

from datetime import UTC, datetime

from fan import another_tab, arrive, heading, hold_best, pay, press, see, see_no, start_choosing
from playwright.sync_api import expect
from screens import check_screen

from harness.office import Office
from harness.sale import NO_QUEUE


def set_address(page, summary, address):
    page.get_by_text(summary, exact=True).click()
    page.get_by_label("Email for your tickets").fill(address)
    press(page, "Use this address")


def test_the_address_is_shown_and_only_the_buyer_mends_it(new_sale, new_page):
    sale = new_sale(queue=NO_QUEUE)
    page = start_choosing(new_page(), sale)
    see(page, "With no address we cannot send your tickets")
    page.get_by_label("Email").fill("ada@example")
    press(page, "Find tickets")
    see(page, "Mail cannot reach that address")
    page.get_by_label("Email").clear()
    hold_best(page)
    see(page, "With no address we cannot send your tickets")
    with page.expect_response(lambda it: it.request.method == "PATCH") as changed:
        set_address(page, "Add an address", "ada@exmaple.com")
    order = changed.value.json()
    see(page, "Your tickets go to")

    pay(page)
    see(page, "ada@exmaple.com")
    old = sale.signed(order)
    stranger = new_page()
    stranger.goto(f"/?event={sale.id}#order={old['orderId']}&key={old['orderKey']}")
    stranger.get_by_text("Change the address", exact=True).click()
    see(stranger, "Only the buyer can change the address")

    tab = another_tab(page)
    see(tab, "ada@exmaple.com")

    set_address(page, "Change the address", "ada\uff20example.com ")  # a full-width @

    see(page, "ada@example.com")
    see(tab, "ada@example.com")
    page.reload()
    expect(page.get_by_role("img", name="QR code")).to_have_count(2)
    page.get_by_text("Change the address", exact=True).click()
    check_screen(page, "change-address")
    assert sale.scan(old["tickets"][0]["code"]) != "admitted"
    stranger.reload()
    see(stranger, "only the link in the newest email works")


def test_releasing_after_the_turn_asks_first(new_sale, new_page):
    sale = new_sale()
    page = arrive(new_page(), sale)
    press(page, "Join the line")
    hold_best(page)
    see(page, "choose again")
    page.evaluate("""() => {
      const name = Object.keys(localStorage).find((it) => it.startsWith("onsale:fan:"));
      const soon = new Date(Date.now() + 10_000).toISOString(); // too soon to choose again
      localStorage[name] = localStorage[name].replace(/(?<="turnEndsAt":")[^"]+/, soon);
    }""")
    questions = []
    page.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))

    see_no(page, "choose again")
    press(page, "Release them")

    assert "Your time to choose has ended" in questions[0]
    assert len(sale.taken()) == 2


def test_at_the_door_the_page_marks_what_is_used_and_refunded_and_stays_put(new_sale, new_page):
    sale = new_sale(queue=NO_QUEUE, startsAt=datetime.now(UTC).isoformat(timespec="seconds"))
    order = sale.signed(sale.buy(sale.buyer(), "A-1", "A-2", "A-3"))
    page = new_page()
    page.goto(f"/?event={sale.id}#order={order['orderId']}&key={order['orderKey']}")
    codes = page.get_by_role("img", name="QR code")
    expect(codes).to_have_count(3)
    codes.nth(1).evaluate("(code) => code.scrollIntoView()")
    scrolled = page.evaluate("scrollY")

    assert sale.scan(order["tickets"][0]["code"]) == "admitted"
    sale.refund(order, order["tickets"][2]).expect(200)

    see(page, "Refunded, and no longer valid")
    expect(page.locator(".ticket").first).to_contain_text("Used")
    expect(page.locator(".total")).to_have_text(["Total€148.50", "Net paid€99.00"])
    assert page.evaluate("scrollY") == scrolled > 0
    expect(heading(page, "You’re going!")).not_to_be_in_viewport()
    check_screen(page, "at-the-door")


def test_an_invoice_shows_its_due_date_and_then_its_tickets(new_sale, new_page, admin):
    sale = new_sale(queue=NO_QUEUE, timeZone="UTC")
    office = Office(admin, sale)
    invoice = office.issue("invoice", quantity=2, dueAt="2037-03-01T17:00:00Z").expect(201)
    page = new_page()

    page.goto(f"/?event={sale.id}#order={invoice['orderId']}&key={invoice['orderKey']}")
    see(page, "1 March 2037 at 17:00")
    see_no(page, "Time left to pay")
    expect(page.get_by_role("button", name="Pay")).to_have_count(0)
    check_screen(page, "invoice")

    office.pay(invoice).expect(200)
    page.reload()
    see(page, "Ticket 2 of 2")
    see_no(page, "With no address")
