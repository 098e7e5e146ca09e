"""The fixtures of the browser tests, which drive Chromium through the edge.

    def test_a_fan_sees_the_event(new_sale, new_page):
        page = new_page()
        page.goto(f"/?event={new_sale().id}")
        expect(page.get_by_role("heading", name="Summer Tour")).to_be_visible()
        check_screen(page, "welcome")

Without being asked, each test fails on whatever watch.py finds wrong with its pages.
"""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from screens import DESKTOP, PHONE
from watch import Watch

PATIENCE_MS = 20_000
NO_BACKGROUND_NETWORKING = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
# This list replaces Playwright's.
UNUSED_FEATURES = [
    "SpareRendererForSitePerProcess",
    "AutofillServerCommunication",
    "HttpsUpgrades",
    "MediaRouter",
    "OptimizationHints",
    "PaintHolding",
    "Translate",
]
# The tickets' worker gives the offline copy to a page that takes 4 s to load, as any may on a busy
# machine. So only a test of that worker has it.
NO_TICKETS_WORKER = """if (navigator.serviceWorker) {
  const register = navigator.serviceWorker.register.bind(navigator.serviceWorker);
  navigator.serviceWorker.register = async (url, options) =>
    url === "/offline-worker.js" ? undefined : register(url, options);
}"""


@pytest.fixture(scope="session")
def launch_options():
    # The same engine as the whole browser, which spends a third of its time on unseen windows.
    chromium = shutil.which("chromium-headless-shell")
    assert chromium, "There is no chromium-headless-shell on PATH; `make test` installs it."
    return {
        "executable_path": chromium,
        "chromium_sandbox": os.geteuid() != 0,  # it refuses to start as root with one
        "args": [
            "--disable-gpu",
            f"--disable-features={','.join(UNUSED_FEATURES)}",
            *NO_BACKGROUND_NETWORKING,
        ],
    }


@pytest.fixture(scope="session")
def browser(launch_options):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**launch_options)


@pytest.fixture
def watch(stack):
    """What this test's pages have requested, and done wrong."""
    return Watch(stack.settings["ONSALE_URL"])


@pytest.fixture
def new_page(browser, watch):
    """Opens a page on a device of its own: `new_page(desktop=True, locale="ja-JP")`.

    Other options are those of Playwright's new_context(). `page.context.new_page()` is another tab.
    """
    contexts = []

    def open_page(*, desktop=False, locale="en-GB", tickets_worker=False, **options):
        device = {"viewport": DESKTOP if desktop else PHONE, "has_touch": not desktop}
        usual = {"base_url": watch.origin, "locale": locale, "timezone_id": "UTC"}
        context = browser.new_context(**usual | device | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        watch.follow(context)
        if not tickets_worker:
            context.add_init_script(NO_TICKETS_WORKER)
        return context.new_page()

    yield open_page
    for context in contexts:
        for each in *context.pages, context:  # a request may still be in a test's handler
            each.unroute_all(behavior="ignoreErrors")
        context.close()
    assert not watch.faults, "\n".join(watch.faults)


@pytest.fixture
def console(new_page, stack):
    """Opens the console by a link that holds a key, and follows the link to a view if one is named.

    `console(sale, "Seats", key=None, locale="en-GB")`. The default key is the admin's.
    """

    def open_view(owner, view=None, *, key=None, desktop=True, **options):
        page = new_page(desktop=desktop, **options)
        kind = owner.admin_path.split("/")[2].removesuffix("s")
        page.goto(f"/console/?{kind}={owner.id}#key={key or stack.settings['ONSALE_ADMIN_KEY']}")
        if view:
            page.get_by_role("navigation").get_by_role("link", name=view, exact=True).click()
        return page

    return open_view
