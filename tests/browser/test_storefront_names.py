"""Names, the notice on resale and held codes, from the settings through the sale to the door."""

import consoles
from doors import admits, open_door
from fan import pay, press, see
from playwright.sync_api import expect
from screens import check_screen

from harness.sale import NO_QUEUE

BAN = "without the organiser’s consent"


def test_a_ticket_carries_a_name_and_the_notice_and_its_code_comes_late(
    stack, admin, new_sale, new_page, console
):
    sale = new_sale(queue=NO_QUEUE, startsAt="2037-06-01T20:00:00Z", codesAt="2037-06-01T12:00:00Z")
    desk = console(sale, "Settings")
    desk.get_by_role("heading", name="After the sale").click()
    desk.get_by_label("Each ticket carries a name").check()
    consoles.press(desk, "Use the ready text")
    consoles.press(desk, "Save")
    consoles.shows(desk, "Saved.")
    check_screen(desk, "settings-after-the-sale")
    assert set(admin.get(sale.admin_path).expect(200)["resaleNotice"]) == {"en", "ja", "ko"}

    order = sale.ask(seats=["A-1", "A-2"]).expect(201)
    page = new_page()
    page.goto(f"/?event={sale.id}#order={order['orderId']}&key={order['orderKey']}")
    page.get_by_label("Name for ticket 1").fill("Ada Lovelace")
    page.get_by_label("Name for ticket 2").fill("123")
    press(page, "Pay")
    see(page, "with at least one letter")
    see(page, BAN)
    check_screen(page, "names-before-paying")
    page.get_by_label("Name for ticket 2").fill("Bo Chen")
    pay(page)

    tickets = page.locator(".ticket")
    expect(tickets).to_contain_text(["Ada Lovelace", "Bo Chen"])
    expect(tickets).to_contain_text(["The QR codes come on"] * 2)
    expect(tickets).to_contain_text([BAN] * 2)
    page.get_by_text("Change a name", exact=True).click()
    page.get_by_label("Name for ticket 2").fill("Cy Young")
    check_screen(page, "names-with-held-codes")
    sale.patch(codesAt=None).expect(200)
    sale.signed(order)
    press(page, "Save the names")
    expect(tickets).to_contain_text(["Ada Lovelace", "Cy Young"])
    expect(tickets.locator("img")).to_have_count(2)

    desk.goto(f"{desk.url.partition('#')[0]}#orders/{order['orderId']}")
    desk.get_by_role("button", name="Change the name").first.click()
    desk.get_by_label("Name on the ticket").fill("Ada King")
    consoles.confirm(desk, "Save", "She married")
    consoles.shows(desk, "Changed the name on a ticket")
    check_screen(desk, "order-with-names")

    door = open_door(new_page(), sale, stack.settings["ONSALE_SCANNER_KEY"])
    admits(door, sale.read(order)["tickets"][0]["code"], "Ada King")
    check_screen(door, "door-with-name")
