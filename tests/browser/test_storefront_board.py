"""Waiting by the board: what a fan is shown, and how seldom they poll for themselves."""

import re
import time
from datetime import UTC, datetime, timedelta

import pytest
from boards import AWAIT_FIRST_BOARD, Boards, aged, polls, until
from fan import another_tab, arrive, expect_ahead, heading, join, see, see_no, stall
from playwright.sync_api import expect
from screens import check_screen

from harness.crowd import Crowd
from harness.line import HOUR, in_seconds, join_all, line_field
from harness.sale import Buyer

PAUSED = {"paused": True}


def join_for_status(page, sale):
    with page.expect_response("**/queue") as reply:
        join(page, sale)
    return reply.value.json()


def ahead_of(status, people):
    """A ladder on which so many stand before this fan."""
    return [[status["mark"] - 10, 0], [status["mark"] + 10, 2 * people]]


def test_a_far_fan_moves_up_reloads_and_opens_a_tab_with_no_poll(
    stack, signer, new_sale, new_page, watch
):
    sale = new_sale(seats=2000, queue=PAUSED)
    crowd = Crowd(stack["queue-service"], signer, sale.id)
    others = crowd.join(400)
    page = new_page()
    Boards(page)
    join(page, sale)
    expect_ahead(page, 400)
    joined = len(watch.requests)

    crowd.leave(others[:150])

    expect_ahead(page, 250)
    assert {it.url.rsplit("/", 1)[1] for it in watch.requests[joined:]} == {"board"}
    page.reload()
    expect_ahead(page, 250)
    expect_ahead(another_tab(page), 250)
    assert not polls(watch)


def test_any_cache_may_answer_for_the_board(new_sale, new_page, watch):
    page = join(new_page(), new_sale(queue=PAUSED | {"requireJwt": True}))

    def sent():  # what the browser's own cache answered has no such header
        reads = [it for it in list(watch.requests) if it.url.endswith("/board") and it.response()]
        return [it.all_headers() for it in reads if "accept-encoding" in it.all_headers()]

    until(page, lambda: len(sent()) >= 2)

    for headers in sent():
        assert not {"authorization", "cache-control", "pragma"} & set(headers)


def test_the_position_and_the_estimate_come_from_the_newest_board(new_sale, new_page, watch):
    page = new_page()
    boards = Boards(page)
    status = join_for_status(page, new_sale(queue=PAUSED))

    boards.changes |= {"ladder": ahead_of(status, 6000), "callsPerSecond": 10, "paused": False}

    expect_ahead(page, "6,000")
    see(page, "About 10 min")
    expect(page.get_by_role("progressbar")).to_have_attribute("value", re.compile(r"^0\.000"))
    older = datetime.fromisoformat(boards.served[-1]["serverTime"]) - timedelta(seconds=5)
    boards.changes |= {"ladder": ahead_of(status, 9000), "serverTime": older.isoformat()}
    boards.wait_for_reads(1)
    expect_ahead(page, "6,000")
    assert not polls(watch)


def test_a_fan_polls_only_while_the_board_covers_them(new_sale, new_page, watch):
    page = new_page()
    boards = Boards(page)
    status = join_for_status(page, new_sale(queue=PAUSED))

    boards.changes["pollUpTo"] = status["mark"]
    until(page, lambda: len(polls(watch)) >= 2)
    boards.changes["pollUpTo"] = status["mark"] - 1
    boards.wait_for_reads(1)
    made = len(polls(watch))

    boards.wait_for_reads(5)
    assert len(polls(watch)) == made


@pytest.mark.parametrize("fault", ["frozen", "failing", "of an older epoch"])
def test_without_a_fresh_board_a_fan_polls_until_it_is_back(new_sale, new_page, watch, fault):
    sale = new_sale(queue=PAUSED)
    first, _ = join_all(sale, 2)
    page = new_page()
    boards = Boards(page, serverTime=aged(28))  # so it is trusted for only 2 s more
    if fault == "failing":
        boards.status = 503
    elif fault == "of an older epoch":
        del boards.changes["serverTime"]
        boards.changes["epoch"] = 1
    join(page, sale)

    sale.leave(first).expect(204)

    expect_ahead(page, 1)
    until(page, lambda: len(polls(watch)) >= 2)
    see_no(page, "Prices left")
    expect(page.get_by_text("will keep trying")).to_have_count(0)
    boards.status, boards.changes = 200, {"readAfterSeconds": 0.4}
    see(page, "Prices left")
    made = len(polls(watch))
    boards.wait_for_reads(5)
    assert len(polls(watch)) == made


def test_neither_a_reload_nor_a_flickering_cache_puts_off_a_poll(new_sale, new_page, watch):
    page = new_page()
    page.add_init_script("Math.random = () => 0.99")  # the last moment of the spread
    boards = Boards(page, spreadSeconds=4)
    status = join_for_status(page, new_sale(queue=PAUSED))

    boards.changes["epoch"] = status["epoch"] + 1

    def reloads_until_it_polls():
        boards.changes["serverTime"] = aged(28.5)  # so that it goes stale before the next reload
        page.reload()
        boards.wait_for_reads(3)
        return polls(watch)

    until(page, reloads_until_it_polls)


def test_a_wrong_clock_is_set_behind_a_cache_that_gives_every_reply_an_age(new_sale, new_page):
    def with_age(route):
        reply = route.fetch()
        route.fulfill(response=reply, headers=reply.headers | {"age": "0"})

    page = new_page()
    page.clock.set_system_time(datetime.now(UTC) + timedelta(minutes=5))
    page.route("**/*", with_age)

    join(page, new_sale(queue=PAUSED))

    see(page, "Prices left")
    page.reload()
    see(page, "Prices left")


IS_READING = """async (key) => (await import("/assets/core/state.js")).watch(key).isBusy"""


def test_after_a_sleep_the_board_is_tried_before_any_poll(new_sale, new_page, watch):
    page = new_page()
    page.clock.install()
    boards, sale = Boards(page), new_sale(queue=PAUSED)
    join(page, sale)
    see(page, "Prices left")
    # A read that is on its way would time out in the sleep, or bring a board from after it.
    asleep = datetime.now(UTC) + timedelta(seconds=8)
    page.clock.pause_at(asleep)
    until(page, lambda: not page.evaluate(IS_READING, f"board /events/{sale.id}"))
    let_go = stall(page, "**/board")

    boards.changes["serverTime"] = (asleep + timedelta(minutes=10)).isoformat()
    page.clock.fast_forward(600_000)

    see_no(page, "Prices left")
    page.clock.run_for(2000)  # past the whole spread
    let_go()
    see(page, "Prices left")
    assert not polls(watch)


def test_a_device_whose_clock_was_put_back_still_hears_its_call(new_sale, new_page):
    sale = new_sale(queue=PAUSED)
    page = join(new_page(), sale)

    page.clock.set_system_time(datetime.now(UTC) - timedelta(hours=1))
    sale.patch(queue={"paused": False}).expect(200)

    expect(heading(page, "It’s your turn")).to_be_visible()


def test_returned_stock_costs_two_tabs_one_poll_and_no_false_word(new_sale, new_page, watch, redis):
    sale = new_sale(seats=1, queue={"graceSeconds": 1})
    order = sale.buy(sale.admit(), "A-1")
    sale.patch(queue=PAUSED).expect(200)
    join_all(sale, 2)
    page = new_page()
    boards = Boards(page, pollUpTo=-1)
    see(join(page, sale), "Sold out for now")
    tab = another_tab(page)
    see(tab, "Sold out for now")
    unhurried = boards.changes | {"spreadSeconds": 10**6}  # or both might pick the same instant
    tab.route("**/board", lambda route: route.fulfill(json=route.fetch().json() | unhurried))
    boards.wait_for_reads(2)
    boards.poll_after_seconds = 60  # or a tab that is slow to get the new board rightly polls

    sale.refund(order).expect(200)
    until(page, lambda: line_field(redis, sale, "rebuildUntil") > time.time() * 1000)
    # So that the rebuilding lasts until the test has looked at it.
    redis.hincrby(f"onsale:{{{sale.id}}}:event", "rebuildUntil", 600_000)

    for each in (page, tab):
        see(each, "We’re checking who is still here")
    see(page, "Prices left")
    see_no(page, "ahead of you")
    check_screen(page, "rebuilding")
    boards.wait_for_reads(6)
    assert len(polls(watch)) == 1


def test_a_poll_that_answers_in_the_old_epoch_is_made_again(new_sale, new_page, watch):
    page = new_page()
    boards = Boards(page)
    status = join_for_status(page, new_sale(queue=PAUSED))
    newer = status | {"epoch": status["epoch"] + 1}
    answers = [newer, status]
    page.route("**/queue/*", lambda route: route.fulfill(json=answers.pop()))

    boards.changes["epoch"] = newer["epoch"]

    until(page, lambda: not answers)
    boards.wait_for_reads(6)
    assert len(polls(watch)) == 2


def test_a_lanes_opening_is_put_off_and_the_sale_closes_with_no_poll(new_sale, new_page, watch):
    def club(hours):
        return {"lanes": [{"name": "club", "opensAt": in_seconds(hours * HOUR)}]}

    sale = new_sale(saleOpensAt=in_seconds(9 * HOUR), queue=PAUSED | club(1.5))
    page = new_page()
    page.add_init_script(AWAIT_FIRST_BOARD)
    join(page, sale, sale.buyer(lanes=["club"]))
    expect(page.get_by_role("timer")).to_have_text(re.compile("^01:"))

    sale.patch(queue=club(3.5)).expect(200)
    expect(page.get_by_role("timer")).to_have_text(re.compile("^03:"))
    sale.patch(queue=club(-2)).expect(200)
    expect_ahead(page, 0)
    sale.patch(saleOpensAt=in_seconds(-HOUR), saleClosesAt=in_seconds(-1)).expect(200)

    expect(heading(page, "The sale has closed")).to_be_visible()
    assert not polls(watch)


def test_a_sign_in_that_polls_will_need_is_asked_for_once_it_has_run_out(
    signer, new_sale, new_page
):
    sale = new_sale(queue=PAUSED | {"requireJwt": True})
    buyer = sale.buyer()
    page = join(new_page(), sale, buyer)

    arrive(page, sale, Buyer(buyer.id, signer.jwt(buyer.id, exp=int(time.time()) - 1)))

    see(page, "Sign in again to carry on from your place")


def test_a_fan_is_told_which_prices_and_sections_have_gone(new_sale, new_page):
    sale = new_sale(
        seats="section,number,price\nBox,1,90\nStalls,1,50\nStalls,2,40\nGods,1,10\n",
        maxPerCustomer=1,
    )
    first, second = sale.admit_many(2)
    sale.patch(queue=PAUSED).expect(200)
    page = join(new_page(), sale)
    lines = page.locator(".outlook li")
    expect(lines).to_have_text(["Prices left: €10.00 · €40.00 · €50.00 · €90.00"])

    sale.buy(first, "Gods-1")
    sale.hold(second, "Box-1").expect(201)

    expect(lines).to_have_text(
        [
            "Another fan is holding 1 more ticket, which may come back.",
            "The cheapest tickets have gone. Prices left: €40.00 · €50.00 · €90.00",
            "Sold out: Gods",
        ]
    )
    expect(page.locator(".facts dd").last).to_have_text("2")


def test_a_fan_is_told_how_the_tickets_compare_with_the_people_ahead(new_sale, new_page):
    stock = {
        "available": 400,
        "held": 100,
        "prices": list(range(5000, 6200, 100)),
        "maxPrice": 9900,
    }
    stock |= {"soldOutSections": ["Box", "Floor"], "soldOutSectionCount": 5}
    page = new_page()
    boards = Boards(page, stock=stock, paused=False, callsPerSecond=2)
    status = join_for_status(page, new_sale(maxPerCustomer=4, queue=PAUSED))

    for people, verdict in [
        (99, "more tickets are left than the people ahead of you can buy"),
        (100, "may run out before your turn, since each person ahead of you may take up to 4"),
        (501, "Your chance depends on some of them not buying"),
        (500, "may run out before your turn"),
        (2001, "You are unlikely to get one"),
    ]:
        boards.changes["ladder"] = ahead_of(status, people)
        expect(page.get_by_role("status").filter(has_text=verdict)).to_be_visible()

    see(page, "Prices left: €50.00 – €99.00")
    see(page, "Sold out: Box, Floor, and 3 more")
    check_screen(page, "unlikely")
