"""The console's box office."""

from pathlib import Path

from consoles import HOSTILE, confirm, enter, follow, press, shows
from playwright.sync_api import expect
from screens import check_screen

from harness.office import Office
from harness.parties import Party
from harness.sale import DAY, NO_QUEUE, SLOT, seats_of

HALL = (
    "section,row,number,quantity,price\n"
    + "".join(f"Stalls,{row},{n},,40\n" for row in "AB" for n in range(1, 9))
    + "Floor,,,50,20\n"
)
TIERS = [
    {"id": "adult", "name": "Adult"},
    {"id": "child", "name": "Child", "percentOff": 50},
    {"id": "crew", "name": "Crew", "price": 500, "staffOnly": True},
]


def offers(page, name):
    expect(page.get_by_role("button", name=name, exact=True)).to_be_visible()


def test_a_queue_is_served_at_the_desk(new_sale, new_staff, console, admin):
    sale = new_sale(HALL, queue=NO_QUEUE, tiers=TIERS, fees={"perTicket": 100})
    sale.add_codes("HALF", percentOff=50).expect(201)
    office = Office(admin, sale)
    page = console(sale, "Box office", key=new_staff("boxOffice", [sale.id]).key)

    # By keyboard alone.
    expect(page.get_by_label("Adult")).to_be_focused()
    for key in ("2", "Tab", "1"):
        page.keyboard.press(key)
    offers(page, "Take €103.00 in cash")
    enter(page, {"Cash received": "100"})
    page.keyboard.press("Enter")
    shows(page, "That is €3.00 too little.")
    enter(page, {"Cash received": "110"})
    check_screen(page, "office-total")
    page.keyboard.press("Enter")
    shows(page, "Sold 3 tickets for €103.00.")
    shows(page, "Change: €7.00")
    expect(page.get_by_label("Adult")).to_be_focused()
    page.keyboard.press("Enter")
    shows(page, "Say how many tickets")
    with page.expect_download() as saved:
        press(page, "Tickets to print")
    assert Path(saved.value.path()).read_bytes().startswith(b"%PDF")

    # A price that changes after the customer has heard it.
    page.get_by_label("Where").select_option("Floor")
    page.get_by_text("Promo code and more").click()
    enter(page, {"Adult": "1", "Promo code": "HALF"})
    page.get_by_label("Card", exact=True).check()
    offers(page, "Take €11.00 by card")
    sale.patch(fees={"perTicket": 200}).expect(200)
    press(page, "Take €11.00 by card")
    shows(page, "The price has just changed")
    page.get_by_role("button", name="Take €12.00 by card").dblclick()
    shows(page, "Sold 1 ticket for €12.00.")

    page.get_by_label("Choose seats").check()
    page.get_by_label("Row").select_option("B")
    for number in "34":
        page.get_by_role("checkbox", name=number, exact=True).check()
    page.get_by_label("Invoice", exact=True).check()
    enter(page, {"Crew": "1", "Customer’s name": HOSTILE})
    press(page, "Invoice €49.00")
    expect(page.get_by_role("group", name="Open invoices")).to_contain_text(HOSTILE)
    expect(page.get_by_label("Cash", exact=True)).to_be_checked()
    expect(page.get_by_role("checkbox", name="3", exact=True)).to_be_disabled()
    check_screen(page, "office-sold")

    cash, card, invoice = office.orders()
    assert [(o["payment"], o["total"]) for o in (cash, card)] == [("cash", 10300), ("card", 1200)]
    assert seats_of(invoice) == ["Stalls-B-3", "Stalls-B-4"]
    page.reload()
    link = page.get_by_role("link", name=cash["reference"])
    expect(link).to_have_attribute("href", f"#orders/{cash['orderId']}")
    page.get_by_role("group", name="Open invoices").get_by_role("link").click()
    press(page, "Cancel the invoice")
    confirm(page, "Cancel the invoice")
    expect(page.get_by_role("button", name="Cancel the invoice")).to_have_count(0)
    follow(page, "Box office")
    shows(page, "No invoice is open.")
    sale.assert_sound(applied=2)


def test_a_lost_answer_and_a_reload_sell_a_slot_once(new_sale, console, admin, watch):
    watch.allow("ERR_FAILED")
    sale = new_sale(0, queue=NO_QUEUE)
    sale.add_slots(times=["09:00", "10:00"]).expect(201)
    page = console(sale, "Box office")
    expect(page.get_by_label("Day")).to_have_value(DAY)
    expect(page.get_by_label("Time")).to_have_value(f"{DAY}T09:00")
    page.get_by_label("Time").select_option(SLOT)
    enter(page, {"adult": "2", "Cash received": "60"})
    page.route("**/orders", lambda route: (route.fetch(), route.abort()), times=1)

    press(page, "Take €50.00 in cash")

    shows(page, "has had no answer")
    expect(page.get_by_label("adult")).to_be_disabled()
    page.reload()
    offers(page, "Finish this sale")
    check_screen(page, "office-unanswered")
    press(page, "Finish this sale")
    shows(page, "Change: €10.00")
    assert len(Office(admin, sale).orders()) == 1
    assert sale.slots()[SLOT]["sold"] == 2


def test_a_guest_list_is_checked_mended_and_issued(new_sale, console):
    sale = new_sale(HALL, queue=NO_QUEUE)
    page = console(sale, "窓口販売", locale="ja")

    def check(lines):
        file = {"name": "guests.csv", "mimeType": "text/csv", "buffer": lines.encode()}
        page.get_by_label("招待リストのファイルを選ぶ").set_input_files(file)
        press(page, "リストを確認")

    press(page, "リストを確認")
    shows(page, "先にファイルを選んでください")
    check(f"name,email,quantity,seats,slot\nA,a@,,,\nB,,x,,\n,,2,,\nC,,,A-1,{SLOT}\nTotal,,3,,\n")
    faults = ["email の欄", "quantity の欄", "name か email", "seats と slot", "合計"]
    expect(page.locator(".notice.bad li")).to_contain_text(faults)
    shows(page, "guests.csv")
    check("name,seats\nAda,Stalls-Z-1\n")
    shows(page, "該当する座席がありません")
    check("name,seats\nAda,Stalls-A-1\n")
    shows(page, "まだ発券していません")
    assert sale.taken() == {}
    check_screen(page, "office-guests-ja")
    press(page, "発券する")
    shows(page, "招待者1名を追加しました")
    assert sale.taken() == {"Stalls-A-1": "SOLD"}
    press(page, "リストを確認")
    shows(page, "追加の発券はありません")


def test_the_desk_goes_ahead_of_the_waiting_list_only_when_told_to(db, new_sale, console):
    sale = new_sale(1, queue=NO_QUEUE, waitlist={"enabled": True})
    order = sale.buy(sale.buyer(), "A-1")
    Party(db, sale)
    db.execute("SELECT pg_advisory_lock(7036, key) FROM events WHERE id = %s", [sale.id])
    sale.refund(order).expect(200)

    page = console(sale, "Box office")
    enter(page, {"How many": "1"})
    shows(page, "The waiting list has first claim")
    page.get_by_text("Promo code and more").click()
    page.get_by_label("Go ahead of the waiting list").first.check()
    press(page, "Take €49.50 in cash")
    shows(page, "Sold 1 ticket")
    expect(page.get_by_label("Go ahead of the waiting list").first).not_to_be_checked()
