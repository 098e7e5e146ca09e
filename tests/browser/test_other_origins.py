"""An operator's own page, on another origin, sells a ticket through the edge."""

import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import wait_until
from stack.ports import HOST

# Gives what a page can read of a reply, or null if the browser keeps it from the page.
CALL = """async ([url, options]) => {
  const reply = await fetch(url, { cache: "no-store", ...options }).catch(() => null);
  return reply && {
    status: reply.status,
    headers: Object.fromEntries(reply.headers),
    body: await reply.json().catch(() => null),
  };
}"""
STREAM_TO_TURN = """(url) => new Promise((resolve, reject) => {
  const source = new EventSource(url);
  source.onerror = () => reject(new Error("the stream failed"));
  source.onmessage = ({ data }) => {
    const { accessToken } = JSON.parse(data);
    if (accessToken) source.close(), resolve(accessToken);
  };
})"""


@contextmanager
def site(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer((HOST, 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://{HOST}:{server.server_port}"
        server.shutdown()


@pytest.fixture
def pages(stack, browser, tmp_path):
    """Empty pages on three origins, of which the first two are the operator's."""
    with ExitStack() as opened:
        origins = [opened.enter_context(site(tmp_path)) for _ in range(3)]
        for name in ("queue-service", "booking-service"):
            stack[name].restart(ONSALE_CORS_ORIGINS=",".join(origins[:2]), ONSALE_DRAIN_MS=0)
        context = opened.enter_context(browser.new_context())
        tabs = [context.new_page() for _ in origins]
        for tab, origin in zip(tabs, origins, strict=True):
            tab.goto(origin)
        yield tabs


def test_the_operators_page_buys_and_a_strangers_cannot(stack, pages, new_sale):
    shop, other_shop, stranger = pages
    edge = stack.settings["ONSALE_URL"]
    sale = new_sale()
    event = f"/events/{sale.id}"
    signed_in = {"Authorization": f"Bearer {sale.buyer().jwt}"}
    admin = {"Authorization": f"Bearer {stack.settings['ONSALE_ADMIN_KEY']}"}

    def call(page, method, path, headers=None, body=None):
        options = {"method": method, "headers": headers or {}, "body": body}
        return page.evaluate(CALL, [edge + path, options])

    joined = call(shop, "POST", f"{event}/queue", signed_in | {"X-Request-Id": "mine"})
    assert joined["headers"]["x-request-id"] == "mine"
    entry = f"{event}/queue/{joined['body']['queueId']}"
    token = shop.evaluate(STREAM_TO_TURN, f"{edge}{entry}/stream")
    turn = {"X-Queue-Token": token, "Idempotency-Key": "a", "Content-Type": "application/json"}
    order = call(shop, "POST", f"{event}/holds", turn, '{"quantity": 1}')["body"]
    assert call(shop, "POST", f"{event}/holds")["body"]["code"] == "unauthorized"
    sale.pay(order).expect(200)
    read = call(
        other_shop, "GET", f"/orders/{order['orderId']}", {"X-Order-Key": order["orderKey"]}
    )
    assert read["body"]["status"] == "PAID"
    assert call(shop, "DELETE", entry)["status"] == 204

    assert call(stranger, "GET", entry) is None
    assert call(stranger, "POST", f"{event}/queue", signed_in) is None
    assert call(shop, "GET", sale.admin_path, admin) is None

    def both_read_what_another_has_cached():
        """The Date is the edge's own, so only the service's count shows a hit."""
        count = 'onsale_http_requests_total{route="GET /events/{id}",status="200"}'
        before = stack["booking-service"].metrics().get(count, 0)
        replies = [call(page, "GET", event) for page in (stranger, shop, other_shop)]
        assert [reply and reply["status"] for reply in replies] == [200, 200, 200]
        return stack["booking-service"].metrics()[count] == before + 1 and replies[1]

    etag = wait_until(both_read_what_another_has_cached)["headers"]["etag"]
    assert call(shop, "GET", event, {"If-None-Match": etag})["status"] == 304

    stack["queue-service"].stop()
    from_the_edge = call(shop, "GET", entry)
    assert (from_the_edge["status"], from_the_edge["headers"]["retry-after"]) == (503, "1")
