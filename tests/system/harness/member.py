"""A test's handle on one process of the stack: a service, a replica, a store or the edge."""

import json
import signal
from contextlib import contextmanager

from stack.files import tail
from stack.ports import HOST
from stack.service import Service

from .client import Client
from .faults import crashes_in, errors_in
from .raw import RawConnection


class Member:
    def __init__(self, server):
        self.name = server.name
        self.port = server.port
        self.url = f"http://{HOST}:{server.port}"
        self.client = Client(server.port)
        self.server = server
        self.should_run = False
        self.was_disturbed = False
        self.is_stopping = False
        self._is_frozen = False
        self._checked_bytes = 0

    @property
    def pid(self):
        return self.server.process.pid

    def raw(self, timeout=30):
        """Opens a RawConnection to the process."""
        return RawConnection(self.port, timeout)

    def is_ready(self):
        try:
            return self.server.answers()
        except OSError:
            return False

    def start(self, *, ready=True, **settings):
        """Starts the process and waits until it is ready, or with `ready=False` until it listens.

        A service takes `settings` over the stack's, where None takes a setting away. One that need
        not be ready skips its warm-up.
        """
        assert self.pid is None, f"{self.name} is already running"
        if isinstance(self.server, Service):
            settings = settings if ready else {"ONSALE_WARM_UP_MS": 0} | settings
            self.server.overrides = {k: v if v is None else str(v) for k, v in settings.items()}
        else:
            assert not settings, "only a service takes settings"
        self.was_disturbed = True
        self.server.start()
        self.should_run = True
        self.server.wait_for(self.server.answers if ready else self._listens)

    def begin_stop(self):
        """Sends the signal to stop and returns at once; `stop` sees it through."""
        self._expect_exit()
        self.is_stopping = True
        self.server.process.send(self.server.stop_signal)

    def stop(self):
        """Stops the process in good order. A service must exit with 0, so a leak fails here."""
        self.thaw()
        if not self.is_stopping:
            self.begin_stop()
        self.is_stopping = False
        process = self.server.process
        went_in_time = process.wait_until_gone(self.server.stop_seconds)
        process.kill()
        self.client.close()
        status = process.child.returncode
        if not went_in_time or (isinstance(self.server, Service) and status != 0):
            outcome = f"stopped with status {status}" if went_in_time else "did not stop in time"
            raise AssertionError(f"{self.name} {outcome}:\n{tail(process.log)}")

    def kill(self):
        """Ends the process and its children with SIGKILL."""
        self._expect_exit()
        self.is_stopping = self._is_frozen = False
        self.server.process.kill()

    def restart(self, *, ready=True, **settings):
        self.stop()
        self.start(ready=ready, **settings)

    def freeze(self):
        """Suspends the process and its children; their connections stay open."""
        self.was_disturbed = self._is_frozen = True
        self.server.process.send_to_family(signal.SIGSTOP)

    def thaw(self):
        # Only if frozen: a SIGCONT during LeakSanitizer's last check hangs the process, since it
        # cancels the stop that the check waits for.
        if self._is_frozen:
            self._is_frozen = False
            self.server.process.send_to_family(signal.SIGCONT)

    @contextmanager
    def frozen(self):
        self.freeze()
        try:
            yield
        finally:
            self.thaw()

    def log_text(self):
        """Returns the whole log, with what earlier tests caused."""
        return self.server.process.log.read_text(errors="replace")

    def log(self, **fields):
        """Returns those JSON lines of the whole log that have the given fields."""
        whole_lines = self.log_text().split("\n")[:-1]
        lines = (json.loads(line) for line in whole_lines if line.startswith("{"))
        return [line for line in lines if fields.items() <= line.items()]

    def metrics(self):
        """Returns a service's samples by name, with labels as written: `name{label="x"}`."""
        lines = self.client.get("/metrics").text.splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if line and not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def new_log_faults(self, expected_errors):
        """Returns the faults in what has been logged since the last call."""
        if not self.server.process.log.exists():
            return []
        with self.server.process.log.open("rb") as log:
            log.seek(self._checked_bytes)
            new = log.read()
        if self.pid:
            new = new[: new.rfind(b"\n") + 1]  # the last line may be half written
        self._checked_bytes += len(new)
        text = new.decode(errors="replace")
        faults = crashes_in(text) + errors_in(text, expected_errors)[:10]
        return [f"{self.name} logged: {fault}" for fault in faults]

    def _expect_exit(self):
        assert self.pid, f"{self.name} is not running"
        self.should_run = False
        self.was_disturbed = True

    def _listens(self):
        self.server.connect().close()
        return True
