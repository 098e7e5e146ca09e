"""A fan hands tickets back, and staff see it."""

from fan import press, see, see_no
from playwright.sync_api import expect
from screens import check_screen

from harness.mail import buy
from harness.parties import Party
from harness.sale import NO_QUEUE


def test_a_fan_hands_tickets_back_and_one_sells(db, new_sale, new_page, console):
    waitlist = {"enabled": True, "returns": True}
    sale = new_sale(2, queue=NO_QUEUE, startsAt="2037-06-01T20:00:00Z", waitlist=waitlist)
    order = buy(sale, "A-1", "A-2")
    page = new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/?event={sale.id}#order={order['orderId']}&key={order['orderKey']}")

    page.get_by_text("Hand tickets back for the waiting list").click()
    see(page, "You get €99.00, fees included, only if they sell.")
    page.get_by_role("checkbox", name=order["tickets"][0]["reference"]).last.uncheck()
    see(page, "You get €49.50")
    check_screen(page, "returns")
    press(page, "Hand back 1 ticket")
    see(page, "waiting for a buyer")
    press(page, "Take them back")
    see_no(page, "waiting for a buyer")
    press(page, "Hand back 1 ticket")
    see(page, "waiting for a buyer")

    offer = Party(db, sale).offer()
    page.reload()
    see(page, "Offered to someone on the waiting list")
    expect(page.get_by_role("img", name="QR code")).to_have_count(2)
    sale.pay(offer).expect(200)
    page.reload()
    see(page, "Passed on to someone on the waiting list")
    expect(page.get_by_role("img", name="QR code")).to_have_count(1)
    check_screen(page, "returns-sold")

    card = console(sale, "Orders")
    card.goto(f"{card.url.partition('#')[0]}#orders/{order['orderId']}")
    expect(card.get_by_text("Sold and refunded")).to_be_visible()
    expect(card.get_by_text("The buyer handed the tickets back, and they sold")).to_be_visible()
