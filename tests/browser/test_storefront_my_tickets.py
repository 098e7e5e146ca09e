"""Finding tickets again: on another device, by a reminder, in a calendar, and with no signal."""

import re

import pytest
from fan import heading, press, see, see_no
from network import Network
from playwright.sync_api import expect
from screens import check_screen

from harness import wait_until
from harness.mail import Inbox, body_of, buy
from harness.sale import NO_QUEUE
from harness.transfers import Friend
from harness.visits import DEAR, Attraction

KEPT = "will open here with no signal"
OFFLINE = "This is an offline copy from"
STORED = "Object.values(localStorage).join()"


@pytest.fixture
def network(watch):
    network = Network(watch.origin)
    watch.other_origins.append(network.origin)
    watch.allow("net::ERR_|fetching the script")
    yield network
    network.close()


def link_to(order):
    return f"/?event={order['eventId']}#order={order['orderId']}&key={order['orderKey']}"


def expect_codes(page, count):
    codes = page.get_by_role("img", name="QR code")
    expect(codes).to_have_count(count)
    codes.evaluate_all("(all) => Promise.all(all.map((it) => it.decode()))")


def calendar_entry(page):
    with page.expect_download() as download:
        press(page, "Add to my calendar")
    raw = download.value.path().read_bytes()
    assert all(len(line) <= 75 and line.decode() for line in raw.split(b"\r\n")[:-1])
    return dict(line.split(":", 1) for line in raw.decode().replace("\r\n ", "").splitlines())


def test_a_second_device_a_reminder_and_a_calendar(new_sale, new_page, stack):
    name = "夏; the, long \\ " + "祭り" * 20
    show = new_sale(queue=NO_QUEUE, name=name, startsAt="2037-06-01T19:00:00+09:00")
    sooner = new_sale(queue=NO_QUEUE, name="Spring Gala", startsAt="2037-03-01T19:00:00Z")
    buyer = show.buyer()
    email = f"{buyer.id}@example.com"
    order = show.hold(buyer, "A-1", "A-2", email=email).expect(201)
    show.pay(order).expect(200)
    sooner.refund(sooner.buy(buyer, "A-1")).expect(200)
    sooner.buy(buyer, "A-2")
    sooner.release(sooner.hold(buyer, "A-3").expect(201)).expect(204)
    show.hold(buyer, "A-3").expect(201)

    page = new_page()
    page.goto(f"/?event={show.id}#token={buyer.jwt}")
    page.get_by_role("link", name="My tickets").click()
    rows = page.locator(".event-link")
    states = ["Not paid yet", "Spring Gala.*1 ticket", "2 tickets", "No longer valid"]
    expect(rows).to_have_text([re.compile(it) for it in states])
    check_screen(page, "my-tickets")
    rows.nth(2).click()
    expect_codes(page, 2)

    entry = calendar_entry(page)
    assert entry["SUMMARY"] == "夏\\; the\\, long \\\\ " + "祭り" * 20
    assert entry["DTSTART"] == "20370601T100000Z"
    assert order["orderKey"] not in str(entry)
    show.patch(startsAt="2037-07-01T10:00:00Z").expect(200)

    def later_entry():
        page.reload()
        later = calendar_entry(page)
        return later["DTSTART"] == "20370701T100000Z" and later["SEQUENCE"] > entry["SEQUENCE"]

    wait_until(later_entry)
    assert calendar_entry(page)["UID"] == entry["UID"]

    lost = new_page()
    lost.goto(link_to(order)[:-5])
    lost.get_by_label("Email").fill("ada@example")
    press(lost, "Send my links")
    see(lost, "Mail cannot reach that address")
    lost.get_by_label("Email").fill(email)
    press(lost, "Send my links")
    see(lost, f"If {email} has tickets")
    check_screen(lost, "dead-link")
    [mail] = [it for it in Inbox(stack).to(email, 2) if "links" in it["Subject"]]
    lost.goto(re.search(r"/\?event=\S+", body_of(mail))[0])
    expect_codes(lost, 2)
    lost.get_by_role("link", name="My tickets").click()
    expect(lost.locator(".event-link")).to_have_text([re.compile("2 tickets")])


def test_a_changed_visit_is_one_order_and_one_calendar_entry(api, stack, new_page):
    zoo = Attraction(stack, timeZone="Asia/Tokyo")
    buyer = zoo.buyer()
    order = zoo.signed(zoo.visit(buyer=buyer))
    page = new_page()
    page.goto(link_to(order))
    entry = calendar_entry(page)

    def listed():
        return [it["orderId"] for it in api.get("/orders", token=buyer.jwt).expect(200)["orders"]]

    difference = zoo.exchange(order, DEAR).expect(201)
    assert listed() == [difference["orderId"], order["orderId"]]
    zoo.pay(difference).expect(200)
    assert listed() == [order["orderId"]]

    page.reload()
    later = calendar_entry(page)
    assert (entry["DTSTART"], later["DTSTART"]) == ("20370601T010000Z", "20370601T030000Z")
    assert later["UID"] == entry["UID"]
    assert order["tickets"][0]["code"] not in page.evaluate(STORED)


def test_tickets_that_were_opened_show_with_no_signal(api, stack, new_sale, new_page, network):
    sale = new_sale(queue=NO_QUEUE, startsAt="2037-06-01T19:00:00Z")
    order, gift = buy(sale, "A-1", "A-2"), buy(sale, "A-3")
    friend = Friend(stack, api, gift, *gift["tickets"])
    friend.accept().expect(200)
    other = new_sale()
    device = new_page(base_url=network.origin, tickets_worker=True).context

    def cold(address, state):
        for each in device.pages:
            each.close()
        network.set(state)
        page = device.new_page()
        device.new_cdp_session(page).send("Network.clearBrowserCache")
        page.goto(address)
        return page

    def live(page):
        """A busy machine looks like a poor signal, so this tries again as a fan would."""

        def is_live():
            is_copy = page.locator("script[src*='/copied/']").count() > 0
            if is_copy:
                page.reload()
            return not is_copy

        wait_until(is_live, timeout=60)
        return page

    see(cold(friend.link, "up"), KEPT)
    expect_codes(cold(friend.link, "cut"), 1)
    see(live(cold("/?tickets", "up")), "1 ticket · From a friend")
    [received] = friend.tickets()
    friend.decline().expect(200)

    see(live(cold(link_to(order), "up")), KEPT)
    page = cold(link_to(order), "cut")
    see(page, OFFLINE)
    expect_codes(page, 3)
    check_screen(page, "offline-copy")
    expect_codes(cold("/?tickets", "silent"), 3)

    # Someone who comes for another order is not kept from it by a poor signal.
    device.route("**/ticket-keys", lambda route: route.abort())
    page = cold(link_to(gift | {"orderKey": "cut-short"}), "up")
    see(page, "Check that the link is complete")
    assert "/index.html" in page.url
    device.unroute_all()

    page = cold(f"/?event={other.id}", "up")
    assert page.evaluate("navigator.serviceWorker.controller") is None

    Friend(stack, api, order, order["tickets"][0]).accept().expect(200)
    page = live(cold("/?tickets", "up"))
    see(page, "1 ticket · 1 given away")
    see_no(page, "Loading")
    see_no(page, OFFLINE)
    assert received["code"] not in page.evaluate(STORED)
    assert order["tickets"][0]["code"] not in page.evaluate(STORED)
    page = cold(link_to(order), "cut")
    expect_codes(page, 1)

    network.set("up")
    with page.expect_event("load"):
        press(page, "Try the connection again")
    expect(heading(live(page), "You’re going!")).to_be_visible()
    page.route("**/orders/*", lambda route: route.abort())
    page.reload()
    see(live(page), OFFLINE)
    page.unroute_all()
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(heading(page, "You’re going!")).to_be_visible()

    code = order["tickets"][1]["code"]
    press(page, "Remove the offline copy")
    page.reload()
    expect_codes(live(page), 1)
    assert code not in page.evaluate(STORED)
    with page.expect_event("load"):
        press(page, "Save a copy on this device")
    see(page, KEPT)
    assert code in page.evaluate(STORED)
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Forget me")
    assert code not in page.evaluate(STORED)
