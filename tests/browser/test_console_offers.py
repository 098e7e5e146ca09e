"""A ballot in the console, from its window to the waiting list that it leaves."""

from consoles import confirm, enter, follow, look_again, press, shows, tile
from playwright.sync_api import expect
from screens import check_screen

from harness.ballots import ROUNDS, Ballot
from harness.sale import NO_QUEUE


def test_a_manager_runs_a_ballot_and_removes_a_winner(stack, new_sale, new_staff, console):
    sale = new_sale(seats=2, queue=NO_QUEUE, timeZone="Asia/Tokyo")
    page = console(sale, "Ballot", key=new_staff("manager", [sale.id]).key)
    enter(page, {"Opens": "2036-03-01T10:00", "Closes": "2036-03-01T09:00"})
    press(page, "Set the window")
    shows(page, "The close must be after the opening.")
    enter(page, {"Closes": "2036-03-08T23:00"})
    press(page, "Set the window")
    confirm(page, "Set the window")
    shows(page, "9 March 2036 at 00:00 GMT+9")  # the round, an hour later

    ballot = Ballot(stack, sale)
    fans = [ballot.fan(2), ballot.fan(2, "A"), ballot.fan(2)]
    ballot.miss_round()
    look_again(page)
    shows(page, "cannot be drawn fairly")
    enter(page, {"Closes": "2036-03-08T23:00"})
    press(page, "Set the window")
    confirm(page, "Set the window")
    shows(page, "Fans can enter now.")
    check_screen(page, "console-ballot-open")

    digest = ballot.close()["list"]["sha256"]
    ballot.reach_round()
    look_again(page)
    shows(page, digest)
    enter(page, {"randomness": ROUNDS[1000]["signature"]})
    press(page, "Draw with this value")
    shows(page, "The randomness is 64 characters")
    check_screen(page, "console-ballot-value")
    enter(page, {"randomness": f'"{ROUNDS[1000]["randomness"]}"'})
    press(page, "Draw with this value")
    confirm(page, "Draw with this value", "The firewall")
    ballot.wait_for("drawn")
    look_again(page)
    shows(page, "Entries put in order: 3 of 3. Offers made: 1.")

    winner, second, third = sorted(fans, key=lambda fan: ballot.entry(fan)["rank"])
    follow(page, "Waiting list")
    expect(tile(page, "Parties waiting")).to_contain_text("24 tickets")  # 2, and its caption
    expect(page.locator(".entries strong")).to_have_text(
        [f"1. {second.email}", f"2. {third.email}"]
    )
    check_screen(page, "console-waitlist")
    enter(page, {"Part of an address": winner.email})
    press(page, "Find")
    expect(page.locator(".entries strong")).to_have_text([winner.email])
    press(page, "Remove")
    confirm(page, "Remove", "A tout")
    shows(page, "The request is removed.")
    expect(page.locator(".entries")).to_contain_text("Left or removed")


def test_a_nights_ballot_is_its_tours(stack, new_tour, console):
    tour = new_tour(2)
    Ballot(stack, tour).fan()
    page = console(tour.nights[0], "Ballot")
    shows(page, "A night has no ballot of its own.")
    page.get_by_role("main").get_by_role("link", name="Its tour").click()
    shows(page, "Fans can enter now.")
