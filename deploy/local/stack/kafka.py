"""Apache Kafka in KRaft mode: one process that is both broker and controller."""

import base64
import shutil
import struct
import sys
import uuid
from pathlib import Path

from .files import render, replace_file
from .kafka_jars import fetch_jars, find_java
from .process import Command
from .server import Server

# For a quick start and little CPU on a small machine, rather than for peak throughput.
JVM_OPTIONS = (
    "-Xms128m",
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:MetaspaceSize=128m",  # or loading the classes sets off full collections
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
)

# Metadata (key 3) in version 1, which the mock speaks too; correlation id 0, no client, no topics.
METADATA_REQUEST = struct.pack(">hhihi", 3, 1, 0, -1, 0)
# Size, correlation id, number of brokers.
METADATA_REPLY_HEAD = struct.Struct(">iii")


class Kafka(Server):
    start_seconds = 120
    use_mock = False
    advertised_port: int | None = None  # of a proxy that clients are to come through
    extra_properties = ""  # lines that go over the template's

    @property
    def home(self) -> Path:
        return self.folder.subfolder(self.name)

    @property
    def controller_port(self) -> int:
        return self.folder.ports[f"{self.name}-controller"]

    @property
    def all_ports(self) -> list[int]:
        return [self.port, self.controller_port]

    @property
    def mock_is_running(self) -> bool:
        return self.running and (self.home / "mock").exists()

    def launch(self) -> None:
        if self.use_mock:
            (self.home / "mock").touch()
            script = Path(__file__).with_name("kafka_mock.py")
            self.process.start(Command([sys.executable, "-I", script, str(self.port)], self.home))
            return
        (self.home / "mock").unlink(missing_ok=True)
        properties = render(
            "kafka.properties",
            port=self.port,
            advertised=self.advertised_port or self.port,
            controller=self.controller_port,
        )
        replace_file(self.home / "kafka.properties", properties + self.extra_properties)
        if not (self.home / "formatted").exists():
            self._format_storage()
        self.process.start(self._java("kafka.Kafka", "kafka.properties"))

    def answers(self) -> bool:
        """The broker lists itself only once the controller has let it serve."""
        with self.connect() as connection, connection.makefile("rb") as reply:
            connection.sendall(struct.pack(">i", len(METADATA_REQUEST)) + METADATA_REQUEST)
            head = reply.read(METADATA_REPLY_HEAD.size)
        return len(head) == METADATA_REPLY_HEAD.size and METADATA_REPLY_HEAD.unpack(head)[2] > 0

    def _format_storage(self) -> None:
        shutil.rmtree(self.home / "data", ignore_errors=True)  # what an interrupted try left
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        options = ("--config=kafka.properties", f"--cluster-id={cluster}")
        command = self._java("kafka.tools.StorageTool", "format", *options)
        self.run_step("format its storage", command)
        (self.home / "formatted").touch()

    def _java(self, *arguments: str) -> Command:
        return Command(
            [find_java(), *JVM_OPTIONS, "-cp", fetch_jars() / "*", *arguments],
            directory=self.home,
            environment={"LC_ALL": "C.UTF-8"},  # or Java cannot open a path that is not ASCII
        )
