"""One detached process, known by its files under pids/ and logs/.

A pid alone proves nothing: it may be stale, reused or a zombie's. So the process inherits a lock
on `<name>.lock`, which records its pid and start time. The kernel holds that lock until the process
and all of its children are gone. `<name>.pid` is for people and scripts, and is never trusted.
"""

import fcntl
import os
import pwd
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from .errors import StackError
from .files import replace_file
from .folder import RunFolder
from .settings import inherited_environment

POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str | Path]
    directory: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    account: pwd.struct_passwd | None = None
    descriptors: Sequence[int] = ()

    def spawn(self, log: IO[bytes], stdin: int, *descriptors: int) -> "subprocess.Popen[bytes]":
        account = self.account
        return subprocess.Popen(
            self.arguments,
            cwd=self.directory,
            env={**inherited_environment(), **self.environment},
            stdin=stdin,
            stdout=log,
            stderr=log,
            pass_fds=(*self.descriptors, *descriptors),
            start_new_session=True,
            user=account.pw_uid if account else None,
            group=account.pw_gid if account else None,
            extra_groups=[] if account else None,
        )


class Status(NamedTuple):
    """What /proc says of a process that is alive."""

    pid: int
    parent: int
    session: int
    started: int


class Process:
    def __init__(self, folder: RunFolder, name: str) -> None:
        self.name = name
        self.log = folder.logs / f"{name}.log"
        self.child: subprocess.Popen[bytes] | None = None  # only where this program started it
        self._pid_file = folder.pids / f"{name}.pid"
        self._lock_file = folder.pids / f"{name}.lock"

    @property
    def pid(self) -> int | None:
        """The pid, or None when the process is not running."""
        pid, started = self._record()
        status = _status(pid)
        return pid if status and status.started == started and self._family_lives() else None

    def start(self, command: Command) -> None:
        with self._lock_file.open("a") as lock, self.log.open("ab") as log:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.child = command.spawn(log, subprocess.DEVNULL, lock.fileno())
            status = _status(self.child.pid)
            lock.truncate(0)
            lock.write(f"{self.child.pid} {status.started if status else 0}\n")
        replace_file(self._pid_file, f"{self.child.pid}\n")

    def send(self, number: signal.Signals) -> None:
        """Signals the process alone, if it is running."""
        if pid := self.pid:
            _send(pid, number)

    def send_to_family(self, number: signal.Signals) -> None:
        """Signals the process, then its children, even those that have outlived it."""
        leader = self.pid
        session, _ = self._record()
        if not leader and (_status(session) or not self._family_lives()):
            return  # the number is a stranger's by now, or may be
        first = leader if number != signal.SIGKILL else None
        if first:
            _send(first, number)  # so that it forks no more
        family = [s.pid for s in _all_statuses() if s.session == session or s.parent == leader]
        for pid in family:
            if pid != first:  # a second SIGCONT can hang a sanitized process that is exiting
                _send(pid, number)

    def wait_until_gone(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self._family_lives():
            if time.monotonic() > deadline:
                return False
            time.sleep(POLL_SECONDS)
        return True

    def kill(self) -> None:
        """Ends whatever is left of the process and its children."""
        self.send_to_family(signal.SIGKILL)
        if not self.wait_until_gone(30):
            raise StackError(f"a child of {self.name} is still running; it holds {self._lock_file}")
        if self.child:
            self.child.wait()
        self._pid_file.unlink(missing_ok=True)

    def _record(self) -> tuple[int, int]:
        try:
            pid, started = self._lock_file.read_text().split()
            return int(pid), int(started)
        except (FileNotFoundError, ValueError):
            return -1, 0

    def _family_lives(self) -> bool:
        with self._lock_file.open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False


def _send(pid: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, number)


def _status(pid: int) -> Status | None:
    try:
        # The fields of proc(5) that follow the name, which may itself hold anything.
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return None
    if not fields or fields[0] in (b"Z", b"X"):
        return None
    return Status(pid, parent=int(fields[1]), session=int(fields[3]), started=int(fields[19]))


def _all_statuses() -> Iterator[Status]:
    for entry in os.listdir("/proc"):
        if entry.isdecimal() and (status := _status(int(entry))):
            yield status
