"""Shows that the checker can fail: breaks the system in known ways, and expects it to say so.

Each break is made in a chaos rig's own database, settings or copies of the programs. The product
has no switch for it. Exits with 1 if a break went unnoticed, and with 2 if it could not be made.
"""

import argparse
import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from stack.files import CHECKOUT
from stack.stack import SERVICES

FUNCTIONS = CHECKOUT / "schema/postgres/functions"


class SabotageError(Exception):
    pass


@dataclass(frozen=True)
class Patch:
    """Replaces one passage of a SQL function."""

    file: str
    old: str
    new: str

    def applied(self) -> str:
        source = next(FUNCTIONS.rglob(self.file)).read_text()
        if (count := source.count(self.old)) != 1:
            raise SabotageError(
                f"The patch for {self.file} no longer applies: it finds {self.old!r} {count} "
                f"times. Bring it up to date in {Path(__file__).relative_to(CHECKOUT)}."
            )
        return source.replace(self.old, self.new)


@dataclass(frozen=True)
class LuaPatch:
    """Replaces one passage of the Redis scripts, in the programs that have them built in."""

    old: str
    new: str  # no longer than the old, since nothing in a program may move

    def applied(self, bin_dir: Path) -> dict[str, bytes]:
        """Returns the rig's programs by name."""
        try:
            programs = {name: (bin_dir / name).read_bytes() for name in (*SERVICES, "onsalectl")}
        except OSError as error:
            raise SabotageError(f"A program cannot be read, so build it first: {error}") from None
        patched = {name: self._applied_to(program) for name, program in programs.items()}
        if patched == programs:
            raise SabotageError(
                f"The patch no longer applies: no Redis script has {self.old!r}. "
                f"Bring it up to date in {Path(__file__).relative_to(CHECKOUT)}."
            )
        return patched

    def _applied_to(self, program: bytes) -> bytes:
        old, new = self.old.encode(), self.new.encode().ljust(len(self.old))
        for script in {text for text in program.split(b"\0") if old in text}:
            changed = script.replace(old, new)
            program = program.replace(script, changed).replace(_sha1(script), _sha1(changed))
        return program


def _sha1(script: bytes) -> bytes:
    """The name by which a service calls a script."""
    return hashlib.sha1(script, usedforsecurity=False).hexdigest().encode()


@dataclass(frozen=True)
class Sabotage:
    description: str
    faults: list[str]
    check: str  # such as "promise 1", which the checker must find broken…
    symptom: str  # …with a violation that matches this
    patches: tuple[Patch, ...] = ()
    statements: str = ""
    lua: LuaPatch | None = None
    options: tuple[str, ...] = ()

    def sql(self) -> str:
        return self.statements + "".join(patch.applied() for patch in self.patches)


SABOTAGES = {
    "double-sale": Sabotage(
        "no unique index on tickets, and no check that an order still owns its places",
        faults=["delay:smtp"] * 6,  # harmless, and long enough for payments to come late
        check="promise 1",
        symptom=r"has \d+ valid tickets, of orders",
        statements="DROP INDEX one_valid_ticket_per_place;\n",
        patches=(
            Patch(
                "secure_places.sql",
                old="FROM regain_places(the_order, place_keys, at);",
                new="FROM (SELECT NULL::text, 0) regained;",
            ),
        ),
    ),
    "old-code": Sabotage(
        "the door admits a code that a transfer or a move has replaced",
        faults=["delay:smtp"],
        check="promise 1",
        symptom=r"let somebody in, and was replaced as well",
        patches=(
            Patch(
                "scan_result.sql",
                old="WHEN ticket.status = 'void'",
                new="WHEN ticket.status = 'void' AND ticket.replaced_at = 'infinity'",
            ),
        ),
    ),
    "early-delete": Sabotage(
        "the relay deletes a message as it takes it, before Kafka has it",
        faults=["kill-in-flight:outbox-relay"] * 2,
        check="promise 5",
        symptom=r"Kafka lacks a",
        patches=(
            Patch(
                "outbox_take.sql",
                old="WITH rehearsals AS",
                new="WITH gone AS"
                " (DELETE FROM outbox d WHERE d.id IN"
                " (SELECT e.id FROM outbox e ORDER BY e.id LIMIT batch_size)),"
                " rehearsals AS",
            ),
        ),
    ),
    "stampede": Sabotage(
        "the line is told of ten times the stock, and so calls everyone at once",
        faults=["delay:smtp"] * 6,
        check="check fairness",
        symptom=r"lost at .*, who stood \d+ places behind",
        patches=(
            Patch(
                "line_reports.sql",
                old="'available', coalesce(s.available, 0),",
                new="'available', 10 * coalesce(s.available, 0),",
            ),
        ),
    ),
    "impatient": Sabotage(
        "calls and rebuilds make no allowance for fans whose board is 30 s old",
        faults=["delay:smtp"],
        check="promise 6",
        symptom=r"while .*-frozen-.*, who stood ahead and did as told",
        # A millisecond is left, so that the board still counts as having readers.
        lua=LuaPatch(old="and BOARD_TRUSTED_MS or 0", new="and 1 or 0"),
    ),
    "one-epoch": Sabotage(
        "the epoch never changes, so the board's readers do not hear that Redis has lost them",
        faults=["flush:redis"],
        check="check board",
        symptom=r"kept its epoch across a wipe",
        lua=LuaPatch(old="math.max(last + 1, math.floor(report.readAt / 1000))", new="1"),
    ),
    "endless-code": Sabotage(
        "a promo code always has another use",
        faults=["delay:smtp"] * 6,
        check="check books",
        symptom=r"has \d+ uses, and bought \d+ orders",
        patches=(Patch("free_code_use.sql", old="code.uses) + 1", new="-1) + 1"),),
    ),
    "open-list": Sabotage(
        "a place that comes back goes to whoever asks first",
        faults=["delay:smtp"],
        check="check offers",
        symptom=r"went to .*, though .* was ahead and fitted",
        patches=(Patch("list_wants.sql", old="IF NOT FOUND THEN", new="IF true THEN"),),
    ),
    "unpaid-return": Sabotage(
        "a return that has sold is not refunded",
        faults=["delay:smtp"],
        check="check returns",
        symptom=r"has a refund of 0 for tickets of \d+",
        patches=(Patch("sell_returns.sql", old="'returned', true", new="'returned', false"),),
    ),
    "nightly-limit": Sabotage(
        "a tour's limit is counted for each night, and Redis does not count it at all",
        faults=["delay:smtp"] * 3,
        check="promise 4",
        symptom=r"-fan-\d+ had more than \d+ places",
        patches=(Patch("hold.sql", old="coalesce(the_tour, event.key)", new="event.key"),),
        lua=LuaPatch(old="(count or 0) + quantity > limit", new="false"),
    ),
    "asynchronous": Sabotage(
        "PostgreSQL fails over to a standby that lags, and the operator confirms it unseen",
        faults=["delay:smtp", "failover-by-kill:postgres", "delay:smtp"],
        check="promise 3",
        symptom=r"was acknowledged as .*, and is stored 0 times",
        options=("--asynchronous",),
    ),
}


def main() -> int:
    options = _parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    chosen = {name: SABOTAGES[name] for name in options.names or SABOTAGES}
    try:
        for sabotage in chosen.values():
            sabotage.sql()  # a stale patch is reported before any run
            if sabotage.lua:
                sabotage.lua.applied(options.bin_dir)
        findings = {name: _finding(name, each, options.bin_dir) for name, each in chosen.items()}
    except SabotageError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    print()
    for name, finding in findings.items():
        check = chosen[name].check
        missed = f"MISSED: {check} should be broken, with /{chosen[name].symptom}/"
        print(f"{name:<14}" + (f"caught by {check}: {finding}" if finding else missed))
    return 0 if all(findings.values()) else 1


def _finding(name: str, sabotage: Sabotage, bin_dir: Path) -> str | None:
    """Runs a sabotaged sale, and returns the violation that was expected, if the checker saw it."""
    print(f"\n== {name}: {sabotage.description}. This run should fail.\n", flush=True)
    folder = Path(tempfile.mkdtemp(prefix="onsale-proof-"))
    folder.chmod(0o711)  # PostgreSQL may run as another user
    if sabotage.lua:
        for program, content in sabotage.lua.applied(bin_dir).items():
            (folder / program).write_bytes(content)
            (folder / program).chmod(0o755)
        bin_dir = folder
    arguments = ["--bin-dir", str(bin_dir), "--faults", ",".join(sabotage.faults)]
    if sql := sabotage.sql():
        (folder / "sabotage.sql").write_text(sql)
        arguments += ["--sql", str(folder / "sabotage.sql")]
    status, output = _run_chaos([*arguments, *sabotage.options], folder)
    if status not in (0, 1):
        raise SabotageError(f"The run for {name} could not be made. Its files are in {folder}.")
    found = re.search(rf"^\s+(.*{sabotage.symptom}.*)$", output, re.MULTILINE)
    if status == 0 or not found or f"{sabotage.check} was broken" not in output:
        return None
    shutil.rmtree(folder)
    print("That is the failure that was expected, so the folder is removed.", flush=True)
    return found[1]


def _run_chaos(arguments: list[str], folder: Path) -> tuple[int, str]:
    """Returns the runner's exit status and output, which it also shows."""
    command = [sys.executable, "-B", "-m", "chaos", *arguments]
    environment = os.environ | {"TMPDIR": str(folder)}
    lines = []
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as runner:
        try:
            for line in runner.stdout or ():
                print(line, end="", flush=True)
                lines.append(line)
        except KeyboardInterrupt:
            runner.terminate()
            runner.communicate()  # it stops its servers first
            raise
    return runner.returncode, "".join(lines)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make chaos-proof PROOFS=", description=__doc__)
    parser.add_argument("--bin-dir", type=Path, required=True, help="the binaries to run")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(SABOTAGES)}; all by default")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in SABOTAGES]:
        parser.error(f"there is no proof {unknown[0]!r}; choose from {', '.join(SABOTAGES)}")
    return options


if __name__ == "__main__":
    sys.exit(main())
