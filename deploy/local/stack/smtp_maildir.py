"""Runs aiosmtpd, and stores what it accepts. The arguments are a host, a port and a Maildir."""

import asyncio
import logging
import mailbox
import sys

from aiosmtpd.smtp import SMTP, Envelope, Session


class Store:
    def __init__(self, path: str) -> None:
        self._maildir = mailbox.Maildir(path)

    async def handle_DATA(self, _server: SMTP, _session: Session, envelope: Envelope) -> str:
        assert envelope.original_content is not None  # set before this is called
        name = self._maildir.add(envelope.original_content.replace(b"\r\n", b"\n"))
        print(f"stored {name}", flush=True)
        return "250 OK"


async def serve(host: str, port: int, store: Store) -> None:
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(store, hostname="localhost", enable_SMTPUTF8=True), host, port
    )
    print(f"listening on {host}:{port}", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    logging.getLogger("mail.log").disabled = True  # aiosmtpd's own lines quote addresses
    asyncio.run(serve(sys.argv[1], int(sys.argv[2]), Store(sys.argv[3])))
