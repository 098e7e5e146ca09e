"""A Redis master and its replica, under three Sentinels, which alone decide on a failover."""

import shutil
from collections.abc import Mapping
from functools import partial
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from stack.files import render, replace_file
from stack.folder import RunFolder
from stack.ports import HOST
from stack.process import Command
from stack.server import PROBE_SECONDS, Server, find_program

from .proxy import Link, Tap
from .waiting import wait_for

NODES = ("redis", "redis-2")
SENTINELS = ("sentinel", "sentinel-2", "sentinel-3")
MASTER_NAME = "onsale"

# In milliseconds. With Sentinel's own, it would take 10 s to find a replica, 8 s to demote an old
# master and 30 s to trust its clock after a freeze.
QUICK_TIMERS = {
    "info-period": 500,
    "ping-period": 250,
    "ask-period": 100,
    "publish-period": 250,
    "tilt-period": 1000,
}


class Member(Server):
    """Sentinel rewrites its own configuration and the servers', so that is written only once."""

    def run(self, configuration: str, *options: str) -> None:
        home = self.folder.subfolder(self.name)
        if not (home / "redis.conf").exists():
            replace_file(home / "redis.conf", configuration)
        program = find_program("redis-server", "redis-server")
        self.process.start(Command([program, "./redis.conf", *options], home))

    def ask(self, *words: object) -> Any:
        client = redis.Redis(
            HOST,
            self.port,
            socket_timeout=PROBE_SECONDS,
            retry=Retry(NoBackoff(), 0),
            decode_responses=True,
            protocol=2,
        )
        try:
            with client:
                return client.execute_command(*words)  # type: ignore[no-untyped-call]
        except redis.RedisError as error:
            raise OSError(f"{self.name}: {error}") from error


class Node(Member):
    def __init__(self, folder: RunFolder, name: str) -> None:
        super().__init__(folder, name)
        self.link = Link(self.port)
        self.first_master: Node | None = None

    def launch(self) -> None:
        configuration = render("redis.conf", port=self.port) + "repl-diskless-sync-delay 0\n"
        if self.first_master:
            configuration += f"replicaof {HOST} {self.first_master.port}\n"
        self.run(configuration)

    def answers(self) -> bool:
        return bool(self.ask("PING"))

    def lose_disk(self) -> None:
        shutil.rmtree(self.folder.path / self.name / "appendonlydir")
        (self.folder.path / self.name / "dump.rdb").unlink(missing_ok=True)  # a replica's copy


class Redirection(Tap):
    """Makes a Sentinel's answers name a server's link. The Sentinels themselves go direct."""

    def __init__(self, ports: Mapping[int, int]) -> None:
        self._ports = ports

    def to_client(self, data: bytes) -> bytes:
        for server, link in self._ports.items():  # all have five digits, so no length changes
            for form in (b"\n%d\r", b" %d ", b" %d\r"):  # alone, or in a +switch-master message
                data = data.replace(form % server, form % link)
        return data


class Sentinel(Member):
    def __init__(self, folder: RunFolder, name: str, nodes: list[Node]) -> None:
        super().__init__(folder, name)
        links = {node.port: node.link.port for node in nodes}
        self.link = Link(self.port, partial(Redirection, links))
        self._first_master = nodes[0]

    def launch(self) -> None:
        master = self._first_master.port
        self.run(
            render("sentinel.conf", port=self.port, name=MASTER_NAME, master=master), "--sentinel"
        )

    def answers(self) -> bool:
        """Also sets the timers, for which the configuration file has no words."""
        timers = (word for timer in QUICK_TIMERS.items() for word in timer)
        return bool(self.ask("SENTINEL", "DEBUG", *timers))

    def master_port(self) -> int:
        return int(self.ask("SENTINEL", "GET-MASTER-ADDR-BY-NAME", MASTER_NAME)[1])

    def could_fail_over(self) -> bool:
        """Whether it sees the master, the replica and its two fellows, with nothing amiss."""
        seen = [
            self.ask("SENTINEL", "MASTER", MASTER_NAME),
            *self.ask("SENTINEL", "REPLICAS", MASTER_NAME),
            *self.ask("SENTINEL", "SENTINELS", MASTER_NAME),
        ]
        facts = [dict(zip(each[::2], each[1::2], strict=True)) for each in seen]
        return (
            [each["flags"] for each in facts] == ["master", "slave", "sentinel", "sentinel"]
            and facts[1]["master-link-status"] == "ok"
            and not self.ask("INFO", "sentinel")["sentinel_tilt"]
        )


class RedisGroup:
    def __init__(self, folder: RunFolder) -> None:
        self.nodes = [Node(folder, name) for name in NODES]
        self.master, self.replica = self.nodes
        self.replica.first_master = self.master
        self.sentinels = [Sentinel(folder, name, self.nodes) for name in SENTINELS]
        addresses = ",".join(sentinel.link.address for sentinel in self.sentinels)
        self.linked_url = f"redis+sentinel://{addresses}/{MASTER_NAME}"

    def wait_for_failover(self) -> None:
        wait_for("the Sentinels to fail over", lambda: self._named_master() is self.replica)
        self.master, self.replica = self.replica, self.master

    def settle(self) -> None:
        """Waits until all agree on a master, whichever it is, and could replace it."""
        wait_for("Redis and its Sentinels to agree", self._is_settled)

    def _named_master(self) -> Node | None:
        named = {sentinel.master_port() for sentinel in self.sentinels}
        return next((node for node in self.nodes if named == {node.port}), None)

    def _is_settled(self) -> bool:
        named = self._named_master()
        if named is self.replica:
            self.master, self.replica = self.replica, self.master
        return (
            named is not None
            and self.master.ask("ROLE")[0] == "master"
            and self.replica.ask("ROLE")[:4] == ["slave", HOST, self.master.port, "connected"]
            and all(sentinel.could_fail_over() for sentinel in self.sentinels)
        )
