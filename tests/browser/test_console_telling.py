"""The console's view for telling ticket holders something, postponing and cancelling."""

from consoles import HOSTILE, confirm, enter, look_again, press, shows
from fan import see
from playwright.sync_api import expect
from screens import check_screen

from harness import unique
from harness.sale import DAY, NO_QUEUE, SLOT

VIEW = "Tell, postpone, cancel"


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).check()


def write(page, message):
    page.get_by_role("textbox", name="Message").fill(message)


def buy(sale, **body):
    order = sale.ask(email=f"{unique('fan')}@example.com", **body).expect(201)
    sale.pay(order).expect(200)
    return order


def test_a_manager_announces_postpones_and_cancels(new_sale, new_staff, console, new_page):
    sale = new_sale(queue=NO_QUEUE, timeZone="Europe/Berlin", startsAt="2037-07-04T18:00:00Z")
    order = buy(sale, seats=["A-1", "A-2"])
    buy(sale, seats=["A-3"])
    page = console(sale, VIEW, key=new_staff("manager").key)
    letter = page.locator(".letter")

    enter(page, {"Subject (optional)": "Bags"})
    write(page, "Too soon")
    press(page, "Preview")
    expect(letter).to_contain_text("Bags: Summer Tour")
    write(page, f"No large bags.\n{HOSTILE}")
    expect(page.get_by_role("button", name="Send…")).to_have_count(0)
    press(page, "Preview")
    expect(letter).to_contain_text(HOSTILE)
    page.get_by_label("Show the mail in").select_option("ko")
    expect(letter).to_contain_text("주최 측이")
    press(page, "Send…")
    expect(page.get_by_role("dialog")).to_contain_text("Send this to 2 recipients?")
    confirm(page, "Send it")
    shows(page, "The announcement is on its way.")

    fan = new_page()
    fan.goto(f"/?event={sale.id}#order={order['orderId']}&key={order['orderKey']}")
    see(fan, HOSTILE)
    check_screen(fan, "order-news")

    choose(page, "Postpone")
    enter(page, {"New start": "2037-09-05T20:00", "Refunds until": "2037-10-01T00:00"})
    write(page, "The singer is ill.")
    press(page, "Preview")
    shows(page, "This must not be after the new start.")
    expect(page.get_by_label("Refunds until")).to_have_attribute("aria-invalid", "true")
    enter(page, {"Refunds until": "2037-08-01T00:00"})
    press(page, "Preview")
    expect(letter).to_contain_text("Saturday, 5 September 2037 at 20:00")
    shows(page, "If all do, that comes to €148.50.")
    assert sale.patch().expect(200)["startsAt"] == "2037-07-04T18:00:00Z"
    check_screen(page, "telling-postpone")
    press(page, "Postpone…")
    confirm(page, "Postpone it")
    shows(page, "It is postponed")

    choose(page, "Cancel and refund")
    write(page, "The singer has retired.")
    press(page, "Preview")
    expect(letter).to_contain_text("The singer has retired.")
    expect(letter).to_contain_text("Refund: €")
    sale.assert_sound(applied=2)
    press(page, "Cancel and refund…")
    expect(page.get_by_role("dialog")).to_contain_text("Cancel, and refund €148.50?")
    check_screen(page, "telling-cancel")
    confirm(page, "Cancel it and refund")
    shows(page, "It is cancelled")
    sale.wait_for_cancellations()
    look_again(page)
    shows(page, "Still to be paid out: €148.50")
    expect(page.get_by_text("Done, for 2 orders.")).to_have_count(3)
    check_screen(page, "telling-done")


def test_a_museum_cancels_one_slot_in_japanese(new_sale, console):
    museum = new_sale(0, name="美術館", queue=NO_QUEUE, timeZone="Asia/Tokyo")
    museum.add_slots(times=["10:00", "11:00"]).expect(201)
    spared = buy(museum, slot=SLOT, tiers={"adult": 2})
    hit = buy(museum, slot=f"{DAY}T11:00", tiers={"adult": 1})
    page = console(museum, "連絡・延期・中止", locale="ja-JP")

    choose(page, "中止して返金する")
    expect(page.get_by_role("radio", name="延期する")).to_have_count(0)
    choose(page, "1つの時間枠")
    enter(page, {"日付": "2037-06-02"})
    shows(page, "その日には時間枠がありません。")
    enter(page, {"日付": DAY})
    page.get_by_role("combobox", name="時間枠").select_option(f"{DAY}T11:00")
    page.get_by_role("textbox", name="メッセージ").fill("停電のため休館します。")
    press(page, "プレビュー")
    expect(page.locator(".letter")).to_contain_text("停電のため休館します。")
    check_screen(page, "telling-ja")
    press(page, "中止して返金…")
    expect(page.get_by_role("dialog")).to_contain_text("€25")
    confirm(page, "中止と返金を実行する")
    shows(page, "中止しました。")

    museum.wait_for_cancellations()
    assert [museum.read(it)["status"] for it in (spared, hit)] == ["PAID", "REFUNDED"]
