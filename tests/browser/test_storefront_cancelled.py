"""Every page of a cancelled event says so, with the organiser's message."""

from fan import heading, hold_best, join, see, start_choosing
from playwright.sync_api import expect
from screens import check_screen

from harness.sale import NO_QUEUE

MESSAGE = {"en": "The singer is ill.\nWe are very sorry.", "ja": "出演者急病のため"}


def link_to(order):
    return f"/?event={order['eventId']}#order={order['orderId']}&key={order['orderKey']}"


def test_the_line_a_hold_an_order_and_a_tour_all_say_why(new_sale, new_tour, new_page):
    sale, open_sale, night = new_sale(), new_sale(queue=NO_QUEUE), new_sale(name="Oslo")
    tour = new_tour([night, new_sale(name="Lisbon")])
    order = sale.buy(sale.admit(), "A-1")
    sale.patch(queue={"paused": True}).expect(200)
    waiting, holding = new_page(), new_page()
    join(waiting, sale)
    start_choosing(holding, open_sale)
    hold_best(holding)

    for each in sale, open_sale, night:
        each.cancel(message=MESSAGE).expect(202)

    holding.reload()
    see(holding, "Your hold has ended")
    expect(holding.get_by_role("button", name="Pay")).to_have_count(0)
    holding.goto(f"/?event={night.id}")
    expect(holding.locator(".night").first).to_contain_text("The singer is ill.")
    expect(holding.locator(".night").first).to_contain_text("Cancelled")
    expect(holding.locator(".night").last).not_to_contain_text("Cancelled")
    check_screen(holding, "cancelled-night")
    tour.admit()

    sale.wait_for_cancellations()
    holding.goto(link_to(order))
    see(holding, "Your money goes back")
    see(holding, "We are very sorry.")
    check_screen(holding, "cancelled-order")
    japanese = new_page(locale="ja-JP")
    japanese.goto(f"/?event={sale.id}")
    see(japanese, MESSAGE["ja"])

    expect(heading(waiting, "This event is cancelled")).to_be_visible()
    see(waiting, "The singer is ill.")
    check_screen(waiting, "cancelled-event")
