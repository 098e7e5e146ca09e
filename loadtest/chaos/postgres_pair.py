"""A PostgreSQL primary and its standby. This plays the part that Patroni would in production."""

import shutil
import signal
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import psycopg

from stack.files import replace_file
from stack.folder import RunFolder
from stack.ports import HOST
from stack.postgres import Postgres

from .ambush import Ambush, AmbushTap
from .proxy import Link
from .waiting import wait_for

NODES = ("postgres", "postgres-2")

SETTINGS = {
    "wal_keep_size": "256MB",  # what a standby that was away catches up from
    "wal_retrieve_retry_interval": "100ms",
    "dynamic_shared_memory_type": "mmap",  # a killed server leaves nothing in /dev/shm
}


class Node(Postgres):
    def __init__(self, folder: RunFolder, name: str, ambush: Ambush) -> None:
        super().__init__(folder, name)
        self.link = Link(self.port, partial(AmbushTap, ambush))
        self.replication_link = Link(self.port)
        self.address = f"{HOST}:{self.port}"
        self._settings: dict[str, str] = {}

    def configuration(self) -> str:
        lines = (f"{name} = '{value}'\n" for name, value in (SETTINGS | self._settings).items())
        return super().configuration() + "".join(lines)

    def query(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        try:
            with psycopg.connect(url_of(self.folder, [self.address]), autocommit=True) as session:
                cursor = session.execute(sql.encode(), values or None)
                return cursor.fetchall() if cursor.description else []
        except psycopg.Error as error:
            raise OSError(f"{self.name}: {error}") from error

    def follow(self, primary: "Node") -> None:
        """Starts as a standby, from a new copy of the primary."""
        source = f"--dbname=postgresql://onsale@{primary.address}"
        options = (source, "--checkpoint=fast", "--no-sync", "--no-manifest")
        draft = self._new_draft()
        with self._command(draft, "pg_basebackup", *options) as command:
            arguments = [*command.arguments, "--pgdata", command.environment["PGDATA"]]
            environment = {**command.environment, "PGPASSWORD": self.folder.postgres_password}
            self.run_step(
                "copy the primary", replace(command, arguments=arguments, environment=environment)
            )
        (draft / "standby.signal").touch()
        draft.rename(self.data)
        self._settings = {
            "primary_conninfo": url_of(self.folder, [primary.replication_link.address])
        }
        self.bring_up()

    def wait_for_standby_at_commit(self) -> None:
        self._settings = {"synchronous_standby_names": "*"}
        replace_file(self.data / "postgresql.conf", self.configuration())
        self.process.send(signal.SIGHUP)

    def fence(self) -> None:
        """Kills the server and destroys its data, so that it can never accept a write again."""
        self.process.kill()
        with suppress(FileNotFoundError, IndexError):
            # Only a later start on the same data would free its System V segment.
            segment = (self.data / "postmaster.pid").read_text().splitlines()[6].split()[1]
            subprocess.run(["ipcrm", "--shmem-id", segment], capture_output=True, check=False)
        shutil.rmtree(self.data)


class PostgresPair:
    def __init__(self, folder: RunFolder, is_synchronous: bool) -> None:
        self.is_synchronous = is_synchronous
        self.ambush = Ambush()
        self.nodes: Sequence[Node] = [Node(folder, name, self.ambush) for name in NODES]
        self.primary, self.standby = self.nodes
        self.direct_url = url_of(folder, (node.address for node in self.nodes))
        self.linked_url = url_of(folder, (node.link.address for node in self.nodes))

    def promote(self) -> None:
        """The new primary commits alone until `build_standby`, and no fault comes before that."""
        if self.standby.query("SELECT pg_promote()") != [(True,)]:
            raise self.standby.failure("could not be promoted")
        self.primary, self.standby = self.standby, self.primary

    def build_standby(self) -> None:
        self.standby.follow(self.primary)
        if self.is_synchronous:
            self.primary.wait_for_standby_at_commit()
        self.settle()

    def settle(self) -> None:
        """Waits until the standby is streaming, and has all that was committed without it."""
        state = "sync" if self.is_synchronous else "async"
        streaming = (
            "SELECT pg_current_wal_flush_lsn() FROM pg_stat_replication"
            " WHERE state = 'streaming' AND sync_state = %s"
        )
        caught_up = "SELECT true FROM pg_stat_replication WHERE flush_lsn >= %s::pg_lsn"
        position = wait_for("the standby to stream", lambda: self.primary.query(streaming, state))
        wait_for("the standby to catch up", lambda: self.primary.query(caught_up, position[0][0]))


def url_of(folder: RunFolder, addresses: Iterable[str]) -> str:
    return f"postgresql://onsale:{folder.postgres_password}@{','.join(addresses)}/onsale"
