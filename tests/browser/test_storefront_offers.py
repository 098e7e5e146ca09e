"""The waiting list and the ballot, begun on one device and followed by mail on another."""

import re

from fan import another_tab, arrive, heading, join, pay, press, see, see_no, start_choosing
from playwright.sync_api import expect
from screens import check_screen

from harness import unique
from harness.ballots import ROUNDS, Ballot
from harness.concurrency import wait_until
from harness.mail import Inbox, body_of
from harness.parties import Party
from harness.sale import NO_QUEUE, SLOT
from harness.waitlist import Applicant

LIST = {"enabled": True, "offerSeconds": 3 * 86400}


def link_in(stack, email, kind):
    """Returns the link, once the address has a mail with one of that kind."""
    for count in range(1, 6):
        mails = "".join(body_of(mail) for mail in Inbox(stack).to(email, count))
        if found := re.search(rf"/\?\S+#{kind}=\S+", mails):
            return found[0]
    raise AssertionError(f"No mail to {email} has a #{kind} link")


def press_for_sure(page, name):
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, name)


def reload_when(page, ballot, state):
    """The public document is cached for a second, and the page reads it only once a minute."""
    wait_until(lambda: page.request.get(ballot.path).json()["state"] == state)
    page.reload()


def test_a_fan_goes_from_the_line_to_the_list_to_an_offer(stack, db, new_sale, new_page, watch):
    seats = "section,number,price\nStalls,1,80\nCircle,1,40\nCircle,2,40\n"
    sale = new_sale(seats, guests=True, waitlist=LIST)
    members_email = f"{unique('fan')}@example.com"
    early, member = sale.admit(), sale.buyer(email=members_email)
    sale.patch(queue={"paused": True}).expect(200)
    page = new_page()
    page.goto(f"/?event={sale.id}")
    press(page, "Join the line")
    expect(heading(page, "You’re in line")).to_be_visible()
    later = join(new_page(), sale, member)
    bought = sale.buy(early, "Stalls-1", "Circle-1", "Circle-2")

    see(later, "you keep your place from the line")
    see(page, "you keep your place from the line")
    assert not [it.url for it in watch.requests if it.url.endswith("/waitlist")]
    press(later, "Join the waiting list")
    expect(later.locator(".figure strong")).to_have_text("1")
    page.get_by_label("Top price").select_option(label="€40.00")
    page.get_by_label("Your email").fill("no address")
    press(page, "Join the waiting list")
    see(page, "Mail cannot reach that address")
    check_screen(page, "list-form")
    tab, email = another_tab(page), f"{unique('fan')}@example.com"
    page.get_by_label("Your email").fill(email)
    press(page, "Join the waiting list")
    expect(heading(tab, "Check your mail")).to_be_visible()
    tab.close()

    phone = new_page(locale="ja-JP")
    phone.goto(link_in(stack, email, "confirm"))
    press(phone, "確認する")
    see(phone, "並んだ順番が引き継がれました")
    expect(phone.locator(".figure strong")).to_have_text("1")
    check_screen(phone, "list-place-ja")
    press(phone, "申込内容を変更する")
    check_screen(phone, "list-change-ja")
    press(phone, "変更せずに戻る")

    which = "event_key = (SELECT key FROM events WHERE id = %s)"
    db.execute(f"UPDATE waiting_lists SET offers_from = now() WHERE {which}", [sale.id])
    sale.refund(bought).expect(200)
    phone.goto(link_in(stack, email, "order"))
    see(phone, re.compile(r"2 ?日 23 ?時間"))
    check_screen(phone, "offer-ja")
    phone.close()
    page.reload()
    press(page, "See the offer")
    see(page, "2 days 23 hours")
    see_no(page, "If you have just paid")
    check_screen(page, "offer")
    press_for_sure(page, "Decline the offer")
    expect(heading(page, "This offer has ended")).to_be_visible()
    page.close()

    later.goto(link_in(stack, members_email, "order"))
    pay(later)

    # With no line, a time that is full leads to its own list, which the fan can leave.
    museum = new_sale(0, queue=NO_QUEUE, waitlist=LIST)
    museum.add_slots(times=["10:00", "11:00"], capacity=1).expect(201)
    museum.ask(museum.buyer(), slot=SLOT, tiers={"adult": 1}).expect(201)
    start_choosing(later, museum, member)
    press(later, "Wait for a time that is full")
    later.get_by_label("How many?").select_option(label="1")
    later.get_by_role("radio", name="10:00").check()
    check_screen(later, "list-slot")
    press(later, "Join the waiting list")
    see(later, "1 Jun 2037, 10:00")
    press_for_sure(later, "Leave the list")
    expect(heading(later, "You have left the list")).to_be_visible()


def test_a_fan_whose_offer_lapses_joins_again(stack, db, new_sale, new_page):
    sale = new_sale(2, queue=NO_QUEUE, waitlist=LIST)
    bought, fan = sale.buy(sale.buyer(), "A-1", "A-2"), Applicant(stack, sale)
    page = arrive(new_page(), sale, fan.buyer)
    expect(heading(page, "Sold out")).to_be_visible()
    press(page, "Join the waiting list")
    expect(heading(page, "You’re on the waiting list")).to_be_visible()
    old_link, rival = link_in(stack, fan.email, "waitlist"), Party(db, sale, 2)
    sale.refund(bought).expect(200)
    link = link_in(stack, fan.email, "order")
    assert re.search(r"Pay by .* \(UTC\)", body_of(Inbox(stack).to(fan.email)[-1]))
    sale.lapse(fan.wait_for_offer())
    rival.offer()

    page.goto(link)
    expect(heading(page, "Your offer ran out")).to_be_visible()
    press(page, "Go to the tickets page")
    press(page, "Join the waiting list")
    expect(heading(page, "You’re on the waiting list")).to_be_visible()
    page.goto(old_link)
    expect(heading(page, "Your offer ran out")).to_be_visible()
    expect(heading(another_tab(page), "You’re on the waiting list")).to_be_visible()


def test_a_turn_does_not_pass_behind_another_nights_list(stack, new_sale, new_tour, new_page):
    tour = new_tour([new_sale(name="Lisbon"), new_sale(2, name="Oslo", waitlist=LIST)])
    early, fan = tour.admit(), Applicant(stack, tour)
    tour.patch(queue={"paused": True}).expect(200)
    tour.nights[1].buy(early, "A-1", "A-2")
    page = join(new_page(), tour, fan.buyer)
    press(page, "Join the waiting list")
    see(page, "Joining is free")
    press(page, "Join the waiting list")
    expect(heading(page, "You’re on the waiting list")).to_be_visible()

    tour.patch(queue={"paused": False}).expect(200)
    expect(heading(page, "It’s your turn")).to_be_visible()
    press(page, "See your place on the list")
    see(page, fan.email)


def test_a_fan_enters_a_tours_ballot_and_checks_the_draw(stack, new_sale, new_tour, new_page):
    tour = new_tour(2, seats=2, guests=True)
    ballot = Ballot(stack, tour, opens_in=2)
    page = new_page()
    page.goto(f"/?event={tour.nights[0].id}")
    expect(heading(page, "The ballot opens in")).to_be_visible()
    see(page, f"round {ballot.read()['beacon']['round']} of drand")

    ballot.put().expect(200)
    reload_when(page, ballot, "open")
    page.get_by_label("Choice 1").select_option(label="Night 1")
    page.get_by_label("Choice 2").select_option(label="Night 2")
    page.get_by_label("Your email").fill("no address")
    press(page, "Enter the ballot")
    see(page, "Mail cannot reach that address")
    check_screen(page, "ballot-form")
    tab, email = another_tab(page), f"{unique('fan')}@example.com"
    page.get_by_label("Your email").fill(email)
    press(page, "Enter the ballot")
    expect(heading(page, "Check your mail")).to_be_visible()
    tab.goto(link_in(stack, email, "confirm"))
    press(tab, "Confirm")
    expect(heading(page, "You’re in the ballot")).to_be_visible()
    press(page, "Change my request")
    expect(page.get_by_label("Your email")).not_to_be_editable()
    page.get_by_label("Choice 1").select_option(label="Night 2")
    press(page, "Save the changes")
    expect(tab.locator(".lines li").nth(1)).to_have_text("Choice 1Night 2")
    expect(tab.locator(".lines li").nth(2)).to_have_text("Choice 2Night 1")

    # The answer to another fan's withdrawal is lost, and its repeat finds no entry.
    other = ballot.fan()
    tab.goto(f"/?tour={tour.id}#token={other.jwt}")
    see(tab, other.email)
    tab.route("**/entry", lambda route: (route.fetch(), route.fulfill(status=503)), times=1)
    press_for_sure(tab, "Withdraw my entry")
    see(tab, "Your request has been withdrawn")
    tab.close()
    page.close()

    link, phone = link_in(stack, email, "ballot"), new_page(locale="ja-JP")
    phone.goto(link[:-1])
    see(phone, "途中で切れています")
    phone.goto(link)
    see(phone, email)
    ballot.miss_round()
    reload_when(phone, ballot, "refused")
    see(phone, "抽選は延期されました")
    see(phone, email)
    see_no(phone, "drand")

    ballot.put().expect(200)
    fixed = ballot.close()["list"]
    reload_when(phone, ballot, "fixed")
    see(phone, fixed["sha256"])
    line = phone.locator("dd pre").nth(1).inner_text()
    entries = phone.get_by_role("link", name="申込一覧を開く").get_attribute("href")
    assert line in phone.request.get(entries).text().splitlines()
    check_screen(phone, "ballot-fixed-ja")

    ballot.reach_round()
    reload_when(phone, ballot, "waiting")
    expect(phone.locator("#screen > [data-key='ballot waiting entered']")).to_be_visible()
    ballot.draw()
    reload_when(phone, ballot, "drawn")
    see(phone, "この端末がラウンド前に記録したフィンガープリントと一致")
    check_screen(phone, "ballot-drawn-ja")
    page = new_page()
    page.goto(link)
    see(page, "You were drawn number 1 of 1")
    see(page, ROUNDS[1000]["randomness"])
    see(page, "The organiser typed this value in")
    compare = page.get_by_role("link", name="Compare the value")
    expect(compare).to_have_attribute("href", re.compile("/public/1000$"))
    check_screen(page, "ballot-drawn")
    press(page, "See the offer")
    expect(page.locator("#subtitle")).to_contain_text("Night 2")
    pay(page)

    # An event's ballot has no tickets for this party, who are left on the list, and leave it.
    lost = Ballot(stack, new_sale(1))
    page.goto(f"/?event={lost.line.id}#token={lost.fan(2).jwt}")
    see(page, "€49.50")
    lost.draw()
    reload_when(page, lost, "drawn")
    expect(heading(page, "You’re on the waiting list")).to_be_visible()
    press_for_sure(page, "Leave the list")
    expect(heading(page, "You have left the list")).to_be_visible()
