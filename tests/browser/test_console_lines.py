"""Tours, sites and personal codes in the console."""

import csv

from consoles import HOSTILE, confirm, enter, follow, press, shows, tile
from playwright.sync_api import expect
from screens import check_screen

from harness import unique, wait_until


def second_click(page, name):
    """What ends a double click, whose first click has had its effect already."""
    page.get_by_role("button", name=name, exact=True).hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def test_a_tour_is_created_given_codes_and_steered_from_a_night(
    new_sale, new_page, stack, admin, api, signer
):
    nights = [new_sale(seats=f"section,quantity,price\nFloor,{n},10\n") for n in (30, 50)]
    tour, page = unique("tour"), new_page(desktop=True)
    path = f"/admin/tours/{tour}"
    page.goto(f"/console/?event={nights[0].id}#key={stack.settings['ONSALE_ADMIN_KEY']}")
    follow(page, "All events")
    follow(page, "New tour")
    page.get_by_role("textbox", name="Name", exact=True).fill(HOSTILE)
    for night in nights:
        page.get_by_role("checkbox", name=f"({night.id})").check()
    for group in ("Opening and limits", "Presale"):
        page.get_by_role("heading", name=group).click()
    press(page, "Add a lane")
    enter(page, {"Short name": tour, "Most tickets for each": "2", "Lane's name": "club"})
    page.get_by_label("Sell to guests").select_option("no")
    first, second = (box.get_attribute("value") for box in page.locator(".tick :checked").all())
    press(page.get_by_role("group", name="Nights"), "Move up")
    check_screen(page, "console-new-tour")
    press(page, "Create the tour")
    expect(page.get_by_role("row", name=nights[1].id)).to_contain_text("50")
    stored = admin.get(path).expect(200)
    assert {first, second} == {it.id for it in nights}
    assert (stored["events"], stored["maxPerCustomer"]) == ([second, first], 2)
    check_screen(page, "console-tour-live")

    follow(page, "Codes")
    page.get_by_label("Which codes").first.select_option("random")
    enter(page, {"How many new codes": "3"})
    with page.expect_download() as generated:
        press(page, "Add the codes")
    shows(page, "Added 3 codes: Presale in the lane “club”.")
    codes, fan = generated.value.path().read_text().split(), unique("fan")
    join = {"token": signer.jwt(fan), "json": {"accessCode": codes[1]}}
    wait_until(lambda: api.post(f"/tours/{tour}/queue", **join).status == 200)
    press(page, "Search")
    shows(page, "3 codes, of which 1 used.")
    expect(page.get_by_role("row", name=codes[1])).to_contain_text(fan)
    with page.expect_download() as listed:
        press(page, "Download all")
    rows = csv.DictReader(listed.value.path().read_text("utf-8-sig").splitlines())
    customers = {row["Code"]: row["Customer"] for row in rows}
    assert customers == dict.fromkeys(codes, "") | {codes[1]: fan}
    check_screen(page, "console-tour-codes")

    follow(page, "Live")
    page.get_by_role("combobox", name="Event").select_option(nights[0].id)
    page.wait_for_url(lambda url: nights[0].id in url)  # the tour's view has the same tile
    expect(tile(page, "Inside, buying").locator("strong")).to_have_text("1")
    press(page, "Pause the line")
    resume = page.get_by_role("button", name="Resume the line")
    expect(resume).not_to_have_attribute("aria-busy", "true")
    second_click(page, "Resume the line")
    enter(page, {"Most people let in": "7"})
    press(page, "Apply")
    shows(page, "In effect")
    queue = admin.get(path).expect(200)["queue"]
    assert (queue["paused"], queue["admitPerSecond"]) == (True, 7)
    expect(page.locator("main img")).to_have_count(0)


def test_a_new_tours_warning_is_shown_and_so_is_its_new_name(new_sale, new_page, stack):
    night, tour, page = new_sale(maxPerCustomer=2), unique("tour"), new_page(desktop=True)
    page.goto(f"/console/?event={night.id}#key={stack.settings['ONSALE_ADMIN_KEY']}")
    other = new_sale()
    other.admit()
    follow(page, "All events")
    follow(page, "New tour")
    page.get_by_role("checkbox", name=f"({night.id})").check()
    page.get_by_role("textbox", name="Name", exact=True).fill("Aurora")
    enter(page, {"Short name": tour})
    press(page, "Create the tour")  # unfolds the one question that has no default
    page.get_by_label("Sell to guests").select_option("yes")
    press(page, "Create the tour")
    shows(page, "A night has a lower")

    follow(page, "Continue")
    follow(page, "Settings")
    page.get_by_role("textbox", name="Name", exact=True).fill("Borealis")
    page.get_by_role("checkbox", name=f"({other.id})").check()
    press(page, "Save")
    shows(page, f"or fans wait for a ballot: Summer Tour ({other.id}).")
    page.get_by_role("checkbox", name=f"({other.id})").uncheck()
    press(page, "Save")
    expect(page.locator(".bar option:checked")).to_have_text(f"Borealis ({tour})")

    page.goto(f"/console/?event={night.id}#settings")
    shows(page, "This is a night of a tour")
    expect(page.get_by_label("Most tickets for each")).to_have_count(0)
    press(page, "Delete the event")
    confirm(page, "Delete the event")
    shows(page, "Take it out in the tour's settings first.")


def test_a_site_is_created_changed_and_deleted(new_page, stack, admin):
    site, page = unique("shop"), new_page(desktop=True)
    path = f"/admin/sites/{site}"
    page.goto(f"/console/#key={stack.settings['ONSALE_ADMIN_KEY']}")
    follow(page, "All events")
    follow(page, "New site")
    press(page, "Add a path")
    page.get_by_label("The path").select_option("ends with")
    page.get_by_role("textbox", name="Name", exact=True).fill("Shop")
    page.get_by_role("textbox", name="Address").fill("https://shop.example/cart")
    page.get_by_role("heading", name="Waiting room").click()
    enter(page, {"Short name": site, "This text": ".png", "Most people inside": "9"})
    press(page, "Create the site")
    shows(page, "with nothing after the host and port")
    page.get_by_role("textbox", name="Address").fill("https://shop.example/")
    press(page, "Create the site")
    expect(tile(page, "Inside").locator("strong")).to_have_text("0")

    follow(page, "Settings")
    enter(page, {"idle visitor": "90"})
    old = admin.patch(path, json={"queue": {"maxActive": 11}}).expect(200)  # a colleague's
    press(page, "Save")
    shows(page, "Saved.")
    assert old["passKey"] not in page.content()
    press(page, "Show the key")
    shows(page, old["passKey"])
    check_screen(page, "console-site-settings")
    press(page, "Make a new key")
    confirm(page, "Make a new key")
    shows(page, "The site has a new key.")
    stored = admin.get(path).expect(200)
    assert stored["passKey"] != old["passKey"]
    assert (stored["origins"], stored["exempt"]) == (["https://shop.example"], ["*.png"])
    assert (stored["sessionSeconds"], stored["queue"]["maxActive"]) == (90, 11)

    press(page, "Delete the site")
    confirm(page, "Delete the site")
    expect(page.get_by_role("link", name="New site")).to_be_visible(timeout=20_000)
    admin.get(path).expect(404)
