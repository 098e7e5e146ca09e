"""Changing a visit, on the order's page and in the console."""

from consoles import confirm, enter, shows
from fan import expect_lines, go_to_pay, heading, press, see
from playwright.sync_api import expect
from screens import check_screen

from harness.visits import CHEAP, DEAR, SAME, Attraction


def open_order(page, zoo, order, token=""):
    page.goto(f"/?event={zoo.id}#order={order['orderId']}&key={order['orderKey']}{token}")
    return page


def choose(page, time):
    page.get_by_text("Change your visit").click()
    page.get_by_role("radio", name=time).check()


def test_a_fan_pays_for_a_dearer_time_and_is_refunded_for_a_cheaper_one(stack, new_page):
    zoo = Attraction(stack)
    order = zoo.visit()
    page = open_order(new_page(), zoo, order)

    choose(page, "10:00")
    see(page, "That is your present time.")
    page.get_by_role("radio", name="12:00").check()
    see(page, "€7.00")
    check_screen(page, "exchange-quote")
    press(page, "Go on to pay the difference")
    expect(heading(page, "Your new time is held for you")).to_be_visible()
    check_screen(page, "exchange-held")
    go_to_pay(page)
    press(page, "Decline")
    expect(heading(page, "Your visit was not changed")).to_be_visible()
    press(page, "Back to your order")

    choose(page, "12:00")
    press(page, "Go on to pay the difference")
    go_to_pay(page)
    press(page, "Pay")
    see(page, "to 1 Jun 2037, 12:00, for €7.00 more.")
    expect_lines(page, "1 Jun 2037, 12:00 · adult", "1 Jun 2037, 12:00 · child")
    assert zoo.slot_of(order) == DEAR
    with page.expect_download():
        press(page, "Get the receipt for €7.00")

    other_tab = open_order(page.context.new_page(), zoo, order)
    expect(other_tab.get_by_role("img", name="12:00")).to_have_count(2)
    choose(page, "13:00")
    see(page, "€16.00")
    zoo.change_slot(CHEAP, prices={"adult": 1600, "child": 1300}).expect(200)
    press(page, "Change to this time")
    see(page, "The price has just changed.")
    see(page, "€15.00")
    press(page, "Change to this time")
    see(page, "with €15.00 refunded.")
    expect(page.get_by_role("img", name="13:00")).to_have_count(2)
    expect(other_tab.get_by_role("img", name="13:00")).to_have_count(2)
    check_screen(page, "exchange-done")
    assert zoo.due() == [700, 800]


def test_a_fan_waits_in_the_line_and_staff_do_not(stack, new_page, console):
    zoo = Attraction(stack, queue={"enabled": True})
    buyer = zoo.admit()
    order = zoo.visit(buyer=buyer)
    page = open_order(new_page(), zoo, order, f"&token={buyer.jwt}")

    choose(page, "11:00")
    press(page, "Join the line")
    press(page, "Change to this time")

    see(page, "to 1 Jun 2037, 11:00.")
    assert zoo.slot_of(order) == SAME

    desk = console(zoo, "Orders")
    desk.get_by_role("link", name=order["reference"]).first.click()
    enter(desk, {"New day": "2037-06-01"})
    desk.get_by_label("New time").select_option(DEAR)
    press(desk, "Move the visit")
    confirm(desk, "Move the visit")
    shows(desk, "The visit has been moved.")
    check_screen(desk, "console-order-moved")
    assert zoo.read(order)["total"] == 3700
    assert zoo.slot_of(order) == DEAR
