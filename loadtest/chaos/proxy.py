"""Links: small TCP proxies in front of the stores, which can cut, delay and hold back.

They share one event loop on a thread of its own, and are steered from any other thread.
"""

import asyncio
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from stack.ports import HOST, find_free

RETRY_SECONDS = 0.03


class Tap:
    """Sees one connection's bytes, and returns what is to be passed on."""

    def to_server(self, data: bytes) -> bytes:
        return data

    def to_client(self, data: bytes) -> bytes:
        """May raise ConnectionError, which cuts the connection."""
        return data


class Link:
    """Listens only while its server does, so that a dead server refuses, as it would unproxied."""

    def __init__(self, server_port: int, new_tap: Callable[[], Tap] = Tap) -> None:
        self.server_port = server_port
        self.port = find_free()
        self.address = f"{HOST}:{self.port}"
        self.delay_seconds = 0.0
        self.is_held = False  # connections stay open, and nothing passes
        self.is_cut = False
        self._new_tap = new_tap
        self._must_close = asyncio.Event()
        self._connections: set[asyncio.Task[None]] = set()
        self._loop: asyncio.AbstractEventLoop

    def cut(self) -> None:
        """Ends every connection, with what is on its way, and refuses more until `mend`."""
        self.is_cut = True
        asyncio.run_coroutine_threadsafe(self._end_connections(), self._loop).result()

    def mend(self) -> None:
        self.is_cut = self.is_held = False
        self.delay_seconds = 0

    async def serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            with suppress(OSError):
                _, probe = await asyncio.open_connection(HOST, self.server_port)
                probe.close()
                self._must_close.clear()
                if not self.is_cut:
                    listener = await asyncio.start_server(self._accept, HOST, self.port)
                    try:
                        await self._must_close.wait()
                    finally:
                        listener.close()

    async def _end_connections(self) -> None:
        self._must_close.set()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._relay(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)
        connection.add_done_callback(lambda _: writer.close())

    async def _relay(self, asked: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        if self.is_cut:
            return
        try:
            answered, server = await asyncio.open_connection(HOST, self.server_port)
        except OSError:
            self._must_close.set()
            return
        tap = self._new_tap()
        ways = [
            asyncio.create_task(self._copy(asked, tap.to_server, server)),
            asyncio.create_task(self._copy(answered, tap.to_client, client)),
        ]
        try:
            await asyncio.wait(ways, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for way in ways:
                way.cancel()
            server.close()

    async def _copy(
        self,
        source: asyncio.StreamReader,
        look: Callable[[bytes], bytes],
        sink: asyncio.StreamWriter,
    ) -> None:
        with suppress(OSError):
            while data := await source.read(1 << 20):
                if self.delay_seconds:
                    await asyncio.sleep(self.delay_seconds)
                while self.is_held:
                    await asyncio.sleep(RETRY_SECONDS)
                sink.write(look(data))
                await sink.drain()


@contextmanager
def serving(links: Iterable[Link]) -> Iterator[None]:
    finished = threading.Event()

    async def serve() -> None:
        tasks = [asyncio.create_task(link.serve()) for link in links]
        while not finished.is_set():
            await asyncio.wait(tasks, timeout=0.2)

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
