"""A buyer gives tickets away in one browser, a friend takes them in another, and staff step in."""

import re
from pathlib import Path

import consoles
from fan import heading, press, see, see_no
from playwright.sync_api import expect
from screens import check_screen

from harness import unique
from harness.mail import Inbox, body_of, buy, codes_in
from harness.sale import NO_QUEUE
from harness.transfers import Friend


def codes_on(page, count):
    expect(page.get_by_role("img", name="QR code")).to_have_count(count)


def test_tickets_go_to_a_friend_and_back(api, stack, new_sale, new_page, watch):
    sale = new_sale(queue=NO_QUEUE, startsAt="2037-06-01T19:00:00Z")
    order = buy(sale, "A-1", "A-2", "A-3")
    too_slow = Friend(stack, api, order, order["tickets"][0])
    buyer, friend = new_page(), new_page()
    buyer.goto(f"/?event={sale.id}#order={order['orderId']}&key={order['orderKey']}")
    friend.goto(too_slow.link)
    see(friend, "A ticket is waiting for you")
    press(buyer, "Withdraw the offer")
    see(buyer, "was withdrawn")
    press(friend, "Accept")
    see(friend, "This offer was withdrawn")

    email = f"{unique('friend')}@example.com"
    buyer.get_by_text("Give tickets to a friend").click()
    buyer.get_by_label("Your friend’s email").fill(email)
    press(buyer, "Send the offer")
    see(buyer, "Tick the tickets that you want to give")
    for seat in 2, 3:
        buyer.get_by_role("checkbox", name=f"Seat {seat}").check()
    consoles.look_again(buyer)
    check_screen(buyer, "transfer-offer")
    press(buyer, "Send the offer")
    see(buyer, f"Offered to {email}")

    sale.patch(names={"required": True}).expect(200)
    link = re.search(r"/\?event=\S+", body_of(Inbox(stack).to(email)[0]))[0]
    friend.goto(link)
    see(friend, "2 tickets are waiting for you")
    assert sale.read(order)["tickets"] == order["tickets"]
    for seat, name in ((2, "Grace Hopper"), (3, "山田 花子")):
        friend.get_by_label(f"Seat {seat}").fill(name)
    check_screen(friend, "transfer-offered")
    press(friend, "Accept")
    expect(heading(friend, "You’re going!")).to_be_visible()
    codes_on(friend, 2)
    assert "transfer" not in friend.url
    see(friend, "Grace Hopper")
    for private in (order["email"], "49.50", "Seat 1"):
        see_no(friend, private)
    check_screen(friend, "transfer-accepted")
    with friend.expect_download() as download:
        press(friend, "Download the PDF")
    used, unused = codes_in(Path(download.value.path()).read_bytes())
    assert sale.scan(used) == "admitted"

    friend.get_by_text("Can’t come?").click()
    friend.once("dialog", lambda dialog: dialog.accept())
    press(friend, "Give the tickets back")
    codes_on(friend, 1)
    assert sale.scan(unused) == "void"

    sale.patch(transfers={"enabled": False}).expect(200)
    buyer.reload()
    see(buyer, f"Given to {email}")
    codes_on(buyer, 2)
    see_no(buyer, "Give tickets to a friend")
    buyer.get_by_text("Change the address", exact=True).click()
    see(buyer, "only the organiser can change the address")
    buyer.close()

    # The tab keeps its link through a reload, and shows the copy until the server answers.
    see(friend, "Remove the offline copy")
    watch.allow("net::ERR_FAILED")
    friend.route("**/transfers/**", lambda route: route.abort())
    sale.cancel(message="The singer has lost her voice.").expect(202)
    friend.reload()
    see(friend, "This is an offline copy from")
    codes_on(friend, 1)
    friend.once("dialog", lambda dialog: dialog.accept())
    press(friend, "Remove the offline copy")
    codes_on(friend, 0)
    assert link.partition("#transfer=")[2] not in friend.evaluate("JSON.stringify(localStorage)")
    friend.unroute_all()
    friend.evaluate("dispatchEvent(new Event('online'))")
    see(friend, "The singer has lost her voice.")
    see(friend, "Any refund goes to whoever bought them.")


def test_staff_step_in(api, stack, new_sale, console):
    sale = new_sale(queue=NO_QUEUE)
    order = buy(sale, "A-1")
    friend = Friend(stack, api, order, *order["tickets"])
    staff = console(sale, "Orders")
    consoles.enter(staff, {"Part of an email address": friend.email})
    consoles.press(staff, "Find")
    staff.get_by_role("link", name=order["reference"]).first.click()
    consoles.shows(staff, "Offered, and not accepted yet")
    check_screen(staff, "console-transfers")
    row = staff.get_by_role("listitem").filter(has_text=friend.email).first
    row.get_by_role("button", name="Mail the friend again").click()
    friend.mails(2)
    row.get_by_role("button", name="Take back").click()
    consoles.confirm(staff, "Take back")
    expect(row).to_contain_text("Withdrawn")
    row.get_by_role("button", name="Erase the friend's details").click()
    consoles.confirm(staff, "Erase the friend's details")
    consoles.shows(staff, "Erased address")

    staff.goto(friend.link[:-1])
    see(staff, "We cannot find these tickets")
