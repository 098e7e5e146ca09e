"""Where friends find the link of an offer: the mail server's folder."""

import asyncio
import re
from pathlib import Path

from harness.mail import body_of, parse

from .sale import Sale

LOOK_SECONDS = 0.2
HEADER_SIZE = 2048


class Mailbox:
    def __init__(self, sale: Sale, maildir: Path, domain: str) -> None:
        self._sale = sale
        self._folder = maildir / "new"
        self._to_a_friend = re.compile(rf"^To: <?(friend\S+@{re.escape(domain)})".encode(), re.M)
        self._seen: set[Path] = set()
        self._tokens: dict[str, str] = {}

    async def watch(self) -> None:
        while await self._sale.pause(LOOK_SECONDS):
            await asyncio.to_thread(self._read_new_mail)

    async def token_for(self, address: str) -> str | None:
        """Waits for the first offer to this address, but not past the end of the sale."""
        while address not in self._tokens and await self._sale.pause(LOOK_SECONDS / 2):
            pass
        return self._tokens.get(address)

    def _read_new_mail(self) -> None:
        for file in {*self._folder.glob("*")} - self._seen:
            self._seen.add(file)
            raw = file.read_bytes()
            to = self._to_a_friend.search(raw[:HEADER_SIZE])
            if to and (link := re.search(r"#transfer=(\w+)", body_of(parse(raw)))):
                self._tokens.setdefault(to[1].decode(), link[1])
