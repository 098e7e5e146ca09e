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


def test_tickets_go_to_a_friend_and_back(stack, new_sale, new_page, watch, console):
    sale = new_sale(queue=NO_QUEUE, startsAt="2037-06-01T19:00:00Z")
    order = buy(sale, "A-1", "A-2", "A-3")
    buyer, friend = new_page(), new_page()
    buyer.goto(f"/?event={sale.id}#order={order['orderId']}&key={order['orderKey']}")

    def offer(*seats):
        """Returns the friend's address, and the link that they are mailed."""
        email = f"{unique('friend')}@example.com"
        buyer.get_by_text("Choose the tickets and the friend").click()
        buyer.get_by_label("Your friend’s email").fill(email)
        if len(seats) > 1:
            press(buyer, "Send the offer")
            see(buyer, "Tick the tickets that you want to give")
        for seat in seats:
            buyer.get_by_role("group", name="Which tickets?").get_by_label(f"Seat {seat}").check()
        consoles.look_again(buyer)
        check_screen(buyer, "transfer-offer")
        press(buyer, "Send the offer")
        see(buyer, f"Offered to {email}")
        return email, re.search(r"/\?event=\S+", body_of(Inbox(stack).to(email)[0]))[0]

    def codes_on(page, count):
        expect(page.get_by_role("img", name="QR code")).to_have_count(count)

    _, link = offer(1)
    friend.goto(link)
    see(friend, "A ticket is waiting for you")
    press(buyer, "Withdraw the offer")
    see(buyer, "was withdrawn")
    press(friend, "Accept")
    see(friend, "This offer was withdrawn")
    friend.goto(link[:-1])
    see(friend, "We cannot find these tickets")

    sale.patch(names={"required": True}).expect(200)
    email, link = offer(2, 3)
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
    friend.reload()
    codes_on(friend, 2)
    see(friend, "Grace Hopper")
    for private in (order["email"], "49.50", "Seat 1"):
        see_no(friend, private)
    check_screen(friend, "transfer-accepted")
    with friend.expect_download() as download:
        press(friend, "Download the PDF")
    used, unused = codes_in(Path(download.value.path()).read_bytes())
    assert sale.scan(used) == "admitted"

    see(friend, "These tickets are saved on this device, ")
    watch.allow("net::ERR_FAILED")
    friend.route("**/transfers/**", lambda route: route.abort())
    friend.reload()
    see(friend, "This is an offline copy from")
    codes_on(friend, 2)
    friend.unroute_all()
    friend.goto("/")
    friend.goto(link)

    sale.patch(transfers={"enabled": False}).expect(200)
    buyer.reload()
    see(buyer, f"Given to {email}")
    codes_on(buyer, 1)
    see_no(buyer, "Choose the tickets and the friend")
    buyer.get_by_text("Change the address", exact=True).click()
    see(buyer, "only the organiser can change the address")
    check_screen(buyer, "transfer-given")

    friend.once("dialog", lambda dialog: dialog.accept())
    press(friend, "Give the tickets back")
    codes_on(friend, 1)
    assert sale.scan(unused) == "void"

    sale.patch(transfers={"enabled": True}).expect(200)
    buyer.reload()
    codes_on(buyer, 2)
    email, link = offer(3)
    staff = console(sale, "Orders")
    consoles.enter(staff, {"Part of an email address": email})
    consoles.press(staff, "Find")
    staff.get_by_role("link", name=order["reference"]).first.click()
    consoles.shows(staff, "Offered, and not accepted yet")
    check_screen(staff, "console-transfers")
    row = staff.get_by_role("listitem").filter(has_text=email).first
    row.get_by_role("button", name="Mail the friend again").click()
    Inbox(stack).to(email, 2)
    row.get_by_role("button", name="Take back").click()
    consoles.confirm(staff, "Take back")
    expect(row).to_contain_text("Withdrawn")
    row.get_by_role("button", name="Erase the friend's details").click()
    consoles.confirm(staff, "Erase the friend's details")
    consoles.shows(staff, "Erased address")

    sale.cancel(message="The singer has lost her voice.").expect(202)
    friend.reload()
    see(friend, "The singer has lost her voice.")
    see(friend, "Any refund goes to whoever bought them.")
