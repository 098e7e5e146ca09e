"""Runs librdkafka's in-memory mock cluster, for a demo where real Kafka cannot be had.

The mock picks a port of its own, so the stack's Kafka port, the only argument, is relayed to it.
"""

import asyncio
import ctypes
import sys
from contextlib import closing, suppress
from functools import partial

PRODUCER = 0
TOPICS = b"ticket-issued", b"ticket-ready", b"ticket-voided", b"refund-requested", b"sale-changed"


def start_cluster() -> int:
    """Starts one broker on a thread of the library's, and returns its port."""
    library = ctypes.CDLL("librdkafka.so.1")
    library.rd_kafka_new.restype = ctypes.c_void_p
    library.rd_kafka_mock_cluster_new.restype = ctypes.c_void_p
    library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
    error = ctypes.create_string_buffer(512)
    owner = library.rd_kafka_new(PRODUCER, None, error, ctypes.c_size_t(len(error)))
    cluster = owner and library.rd_kafka_mock_cluster_new(ctypes.c_void_p(owner), 1)
    if not cluster:
        sys.exit(f"librdkafka could not start its mock cluster: {error.value.decode()}")
    for topic in TOPICS:  # the mock refuses the relay's request to create them
        library.rd_kafka_mock_topic_create(ctypes.c_void_p(cluster), topic, 3, 1)
    address = library.rd_kafka_mock_cluster_bootstraps(ctypes.c_void_p(cluster))
    return int(address.rpartition(b":")[2])


async def copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with closing(sink), suppress(ConnectionError):
        while data := await source.read(65536):
            sink.write(data)
            await sink.drain()


async def relay(port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    mock_reader, mock_writer = await asyncio.open_connection("127.0.0.1", port)
    await asyncio.gather(copy(reader, mock_writer), copy(mock_reader, writer))


async def serve(port: int) -> None:
    server = await asyncio.start_server(partial(relay, start_cluster()), "127.0.0.1", port)
    print("This is librdkafka's mock cluster, NOT Kafka: it keeps nothing on disk.", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1])))
