"""Mail as a buyer gets it, and an SMTP server that a test can make misbehave."""

import asyncio
import email
import email.policy
import subprocess

from aiosmtpd.controller import Controller

from stack.ports import HOST

from .concurrency import wait_until
from .names import unique


def parse(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


def body_of(mail, subtype="plain"):
    return mail.get_body([subtype]).get_content()


def pdf_of(mail):
    [attachment] = mail.iter_attachments()
    assert attachment.get_content_type() == "application/pdf"
    return attachment.get_content()


def text_in(pdf):
    """Returns each page's text as poppler reads it, with single spaces."""
    pages = _filter(["pdftotext", "-raw", "-", "-"], pdf).decode().split("\f")[:-1]
    return [" ".join(page.split()) for page in pages]


def codes_in(pdf):
    """Renders each page as coarsely as a small screen would, and scans it."""
    codes = []
    for page in map(str, range(1, len(text_in(pdf)) + 1)):
        picture = _filter(["pdftoppm", "-gray", "-r", "72", "-f", page, "-l", page, "-"], pdf)
        scanner = ["zbarimg", "--quiet", "--raw", "--nodbus", "-Sdisable", "-Sqr.enable", "pgm:-"]
        codes += _filter(scanner, picture).decode().split()
    return codes


def _filter(command, data):
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def buy(sale, *seats, **fields):
    """Buys as a new customer, by default with a new address. Returns the order, once signed."""
    fields.setdefault("email", f"{unique('fan')}@example.com")
    order = sale.hold(sale.buyer(), *seats, **fields).expect(201)
    sale.pay(order).expect(200)
    wait_until(lambda: all(ticket["code"] for ticket in sale.read(order)["tickets"]), timeout=60)
    return sale.read(order)


def statuses(db, order):
    """Returns the status of each mail that the order has been owed, the oldest first."""
    query = "SELECT status FROM mails WHERE order_id = %s ORDER BY created_at"
    return [status for (status,) in db.execute(query, [order["orderId"]])]


class Inbox:
    """The stack's Maildir."""

    def __init__(self, stack):
        self._folder = stack.folder.path / "mail/new"

    def raw(self, order):
        files = sorted(self._folder.iterdir(), key=lambda file: file.stat().st_mtime_ns)
        header = f"X-Order-Id: {order['orderId']}".encode()
        return [raw for file in files if header in (raw := file.read_bytes())]

    def wait_for(self, order, count=1):
        """Returns the order's mails, the oldest first, once there are at least that many."""
        wait_until(lambda: len(self.raw(order)) >= count, f"{count} mails", timeout=60)
        return [parse(raw) for raw in self.raw(order)]

    def to(self, address, count=1):
        """Returns an address's mails, the oldest first, once there are at least that many."""

        def found():
            files = sorted(self._folder.iterdir(), key=lambda file: file.stat().st_mtime_ns)
            header = f"\nTo: {address}\n".encode()
            return [raw for file in files if header in (raw := file.read_bytes())]

        wait_until(lambda: len(found()) >= count, f"{count} mails to {address}", timeout=60)
        return [parse(raw) for raw in found()]


class MailServer:
    """`options` are aiosmtpd's. A reply that a test lists for an address is given once.

    `refusals` maps MAIL, RCPT or DATA to a reply that every mail gets there.
    """

    def __init__(self, port, **options):
        self.port = port
        self.recipient_replies = {}
        self.message_replies = {}
        self.refusals = {}
        self.withholds_verdicts = False
        self.envelopes = []
        self._controller = Controller(self, HOST, port, server_hostname="localhost", **options)

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self.withholds_verdicts = False
        self._controller.loop.call_soon_threadsafe(self._hang_up)
        self._controller.stop()

    def mails(self, order):
        mails = (parse(envelope.content) for envelope in self.envelopes)
        return [mail for mail in mails if mail["X-Order-Id"] == order["orderId"]]

    async def handle_MAIL(self, _server, _session, envelope, address, _options):
        if "MAIL" in self.refusals:
            return self.refusals["MAIL"]
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if "RCPT" in self.refusals:
            return self.refusals["RCPT"]
        if replies := self.recipient_replies.get(address):
            return replies.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        if "DATA" in self.refusals:
            return self.refusals["DATA"]
        if replies := self.message_replies.get(envelope.rcpt_tos[0]):
            return replies.pop(0)
        self.envelopes.append(envelope)
        while self.withholds_verdicts:
            await asyncio.sleep(0.02)
        return "250 OK"

    def _hang_up(self):
        for session in asyncio.all_tasks():
            session.cancel()  # aiosmtpd closes the connection of a cancelled session
