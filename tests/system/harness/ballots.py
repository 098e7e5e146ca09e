"""Ballots, with the clock moved in the database, and a double of the beacon's relays.

ballot = Ballot(stack, sale)        # or a tour; it is open
fan = ballot.fan(2, "A")            # a new customer, whose entry counts
ballot.draw()                       # close(), reach_round(), and the value typed in
ballot.entry(fan)["rank"]
"""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg

from stack.ports import HOST

from .concurrency import wait_until
from .names import unique

CHAIN = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"
# Two real rounds of drand's quicknet.
ROUNDS = {
    42: {
        "round": 42,
        "signature": "95a9f9f5b231b7714de1553105d8ffdf3dcda24cfdb1e689319bccf79a9c8ce4"
        "30a91b811fbfaf763900bc998b5d686a",
        "randomness": "8ada64bae5c6c0f5540a6a13af56e663240edfbd2c76ac6a8f27671eb7259ce3",
    },
    1000: {
        "round": 1000,
        "signature": "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b19576350f93447cb1125"
        "e342b73a8dd2bacbe47e4b6b63ed5e39",
        "randomness": "fe290beca10872ef2fb164d2aa4442de4566183ec51c56ff3cd603d930e54fdd",
    },
}


def window(opens_in=-1, closes_in=24):
    """Returns a ballot's window, in hours from now."""
    now = datetime.now(UTC).replace(microsecond=0)
    hours = {"opensAt": opens_in, "closesAt": closes_in}
    return {name: (now + timedelta(hours=n)).isoformat() for name, n in hours.items()}


class Ballot:
    def __init__(self, stack, line, **hours):
        self.line = line
        self.admin_path = f"{line.admin_path}/ballot"
        self.path = self.admin_path.removeprefix("/admin")
        self._stack = stack
        self._api = stack["edge"].client
        self._admin = self._api.with_token(stack.settings["ONSALE_ADMIN_KEY"])
        self.put(**hours).expect(200)

    def put(self, **hours):
        return self._admin.put(self.admin_path, json=window(**hours))

    def read(self):
        """Returns it as staff see it, which no cache delays."""
        return self._admin.get(self.admin_path).expect(200)

    def wait_for(self, *states):
        wait_until(lambda: self.read()["state"] in states, f"a ballot in {states}", timeout=60)
        return self.read()

    def enter(self, buyer, quantity=1, *choices, via=None, **fields):
        body = {"quantity": quantity, "choices": choices} | fields
        return (via or self._api).put(f"{self.path}/entry", json=body, token=buyer.jwt)

    def fan(self, quantity=1, *choices, **fields):
        """Enters a new customer, whose JWT has an address. Returns them, with it as `email`."""
        email = f"{unique('fan')}@example.com"
        buyer = self.line.buyer(email=email)
        buyer.email = email
        self.enter(buyer, quantity, *choices, **fields).expect(200)
        return buyer

    def entry(self, buyer):
        return self._api.get(f"{self.path}/entry", token=buyer.jwt).expect(200)

    def withdraw(self, buyer, *, via=None):
        return (via or self._api).delete(f"{self.path}/entry", token=buyer.jwt)

    def update(self, change, *values):
        """Changes its row, as in `update("closes_at = now()")`."""
        which = "line_key = (SELECT key FROM lines WHERE id = %s)"
        with psycopg.connect(self._stack.settings["ONSALE_POSTGRES_URL"]) as db:
            db.execute(f"UPDATE ballots SET {change} WHERE {which}", [*values, self.line.id])

    def close(self, round_number=1000):
        """Closes it now, with a recorded round as its own, and waits until the list is fixed."""
        self.update("closes_at = now(), round = %s", round_number)
        return self.wait_for("fixed")

    def miss_round(self):
        self.update("closes_at = now(), round_at = now()")
        return self.wait_for("refused")

    def reach_round(self):
        """Makes the round due. The stack has no relays, so the ballot then waits."""
        self.update("round_at = now() - interval '5 seconds'")
        return self.wait_for("waiting", "drawing", "drawn")

    def type_value(self, value):
        return self._admin.put(f"{self.admin_path}/value", json={"value": value})

    def draw(self, round_number=1000, *, wait=True):
        if self.read()["state"] == "open":
            self.close(round_number)
        self.type_value(ROUNDS[self.reach_round()["beacon"]["round"]]["randomness"]).expect(200)
        return self.wait_for("drawn") if wait else self.read()


class Relays:
    """Three relays on loopback, which know the recorded rounds.

    `url` is for ONSALE_BEACON_RELAYS. `lies[n]` replaces parts of relay n's reply, and None takes
    that relay down. `asked` has the path of every request.
    """

    def __init__(self):
        self.lies = {}
        self.asked = []
        self._server = ThreadingHTTPServer((HOST, 0), _Relay)
        self._server.relays = self
        self.url = ",".join(f"http://{HOST}:{self._server.server_port}/{n}" for n in range(3))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        relays = self.server.relays
        _, relay, *path, number = self.path.split("/")
        lie = relays.lies.get(int(relay), {})
        known = path == [CHAIN, "public"] and int(number) in ROUNDS and lie is not None
        body = json.dumps(ROUNDS[int(number)] | lie).encode() if known else b""
        relays.asked.append(self.path)
        self.send_response(200 if known else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
