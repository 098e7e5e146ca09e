"""Stopping a tout in the console, and what they then see."""

import fan
from consoles import confirm, enter, follow, press, shows
from playwright.sync_api import expect
from screens import check_screen

from harness import unique
from harness.sale import NO_QUEUE


def test_a_manager_bars_a_tout_spares_one_order_and_lifts_the_bar(
    new_sale, new_staff, console, new_page
):
    sale, email = new_sale(queue=NO_QUEUE), f"{unique('tout')}@example.com"
    spellings = [email, email.replace("@", "+2@"), email.upper(), email]
    *paid, held = (sale.ask(quantity=2, email=each).expect(201) for each in spellings)
    for order in paid:
        sale.pay(order).expect(200)
    page = console(sale, "Orders", key=new_staff("manager", [sale.id]).key)
    page.get_by_role("link", name=paid[0]["reference"]).click()

    follow(page, "Void all their orders and bar them…")
    expect(page.get_by_label("Their email address")).to_have_value(email)
    enter(page, {"Their account": ""})
    press(page, "Show their orders")
    shows(page, "4 orders · 6 tickets · 2 held places")
    page.get_by_label(paid[2]["reference"]).uncheck()
    check_screen(page, "console-bars-preview")
    press(page, "Void and bar…")
    expect(page.get_by_role("dialog")).to_contain_text("€198.00 goes back")
    confirm(page, "Void and bar", "Seen on a resale site")
    shows(page, "They are barred.")
    shows(page, "Seen on a resale site")
    check_screen(page, "console-bars")
    statuses = [sale.read(it)["status"] for it in (*paid, held)]
    assert statuses == ["REFUNDED", "REFUNDED", "PAID", "CANCELLED"]

    shop = fan.start_choosing(new_page(), sale, sale.buyer(email=email))
    fan.press(shop, "Find tickets")
    fan.see(shop, "We can’t provide tickets with these details.")

    press(page, "Lift the bar")
    confirm(page, "Lift the bar")
    shows(page, "Nobody is barred.")
    fan.hold_best(shop)
