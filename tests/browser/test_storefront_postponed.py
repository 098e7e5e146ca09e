"""A postponed event's page, and a buyer's own refund."""

from fan import heading, press, see, see_no
from playwright.sync_api import expect
from screens import check_screen

from harness import unique
from harness.sale import NO_QUEUE

TIERS = [{"id": "adult"}, {"id": "child", "price": 1000, "needs": "adult"}]


def test_a_buyer_learns_of_the_new_date_and_gives_tickets_back(admin, new_sale, new_page):
    sale = new_sale(queue=NO_QUEUE, startsAt="2037-06-01T20:00:00Z", tiers=TIERS)
    order = sale.hold(sale.buyer(), "A-1", "A-2", tiers={"adult": 1, "child": 1}).expect(201)
    sale.pay(order).expect(200)
    sale.signed(order)
    sale.postpone(message={"en": "The singer is ill.", "ja": "出演者の体調不良のため。"}).expect(
        202
    )
    link = f"/?event={sale.id}#order={order['orderId']}&key={order['orderKey']}"

    page = new_page()
    page.goto(f"/?event={sale.id}")
    for text in "14 September 2037", "It was planned for Mon, 1 June 2037", "The singer is ill.":
        expect(page.get_by_text(text)).to_be_visible()
    check_screen(page, "postponed")
    abroad = new_page(locale="ja-JP")
    abroad.goto(link)
    expect(abroad.get_by_text("出演者の体調不良のため。")).to_be_visible()
    see(abroad, "チケットは新しい日程でも有効です")

    for message in "Doors open at six.", "Doors open at seven.":
        path, key = f"{sale.admin_path}/announcements", {"Idempotency-Key": unique("news")}
        admin.post(path, json={"message": message}, headers=key).expect(202)
    page.goto(link)
    see(page, "Doors open at seven.")
    expect(page.get_by_text("Doors open at six.")).to_be_hidden()
    page.get_by_text("Earlier messages").click()
    see(page, "Doors open at six.")
    page.get_by_text("Give tickets back", exact=True).click()
    see(page, "you get €59.50, fees included")
    page.get_by_role("checkbox", name="child").uncheck()
    press(page, "Give back 1 ticket")
    see(page, "Give both back, or keep both")
    page.get_by_role("checkbox", name="child").check()
    page.get_by_role("checkbox", name="adult").uncheck()
    see_no(page, "Give both back")
    check_screen(page, "own-refund")

    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        press(page, "Give back 1 ticket")
    assert "1 ticket for a refund of €10.00?" in asked.value.message
    assert sale.read(order)["receipt"]["refunds"] == []

    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Give back 1 ticket")
    see(page, "you get €49.50")
    expect(page.get_by_role("img", name="QR code")).to_have_count(1)
    press(page, "Give back 1 ticket")
    expect(heading(page, "This order was refunded")).to_be_visible()
    assert sale.read(order)["receipt"]["net"] == 0
