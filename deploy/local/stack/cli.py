"""The command line of `stackctl`."""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

from . import aquarium, club, concert, mails, site, tour
from .errors import StackError
from .examples import Operator
from .files import CHECKOUT
from .service import built
from .settings import inherited_environment
from .stack import NAMES, Stack

MOCK_WARNING = """
********************************************************************************
*  WARNING: Apache Kafka could not be had, so librdkafka's MOCK cluster stands
*  in for it. The mock forgets everything when it stops, and keeps only the last
*  few megabytes. `make up` tries for the real one again.
********************************************************************************
"""

WHERE_TO_CLICK = """
onsale is running. Open

    A concert, with a simulated crowd ahead of you{promotion}
    {url}/?event={concert}

    A tour of three nights, with one line and one limit
    {url}/?tour={tour}

    An aquarium, which sells timed entry
    {url}/?event={aquarium}

    A sold-out show. Join its waiting list for two; `make mail` shows the mail to confirm
    {url}/?event={club}

    An order for that show. Hand its tickets back, and `make mail` soon shows your offer
    {url}{club_order}

    A small shop behind a waiting room, with room for one (open it in two browsers)
    {shop}/

    The operator's console (this link holds the admin key)
    {url}/console/?event={concert}#key={admin_key}

or try

    set -a; . {env}; set +a
    {onsalectl} --help

Logs are in {logs}. `make down` stops everything and keeps the data."""


def main() -> int:
    options = _parse_arguments()
    try:
        stack = Stack(options.run_dir, options.bin_dir, _say)
        if options.command == "up":
            stack.up(options.names or NAMES)
        elif options.command == "down":
            stack.down(options.names or NAMES)
        elif options.command == "status":
            return _status(stack, options.names or NAMES)
        elif options.command == "mail":
            _say(mails.latest(stack.folder.path / "mail"))
        else:
            _demo(stack, shlex.split(options.options))
    except (StackError, OSError) as error:
        print(f"stackctl: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="stackctl", description="Runs onsale's local stack.")
    parser.add_argument("--run-dir", type=Path, default=CHECKOUT / ".run", help="the stack's state")
    parser.add_argument("--bin-dir", type=Path, default=CHECKOUT / "build/bin", help="the binaries")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in (
        ("up", "start what is not running, and wait until it is ready"),
        ("down", "stop, and keep the data"),
        ("status", "list the processes; exit 1 unless all are running"),
    ):
        command = commands.add_parser(name, help=summary)
        command.add_argument("names", nargs="*", type=_server_name, help="all, unless named")
    commands.add_parser("mail", help="print the newest mails")
    demo = commands.add_parser("demo", help="start everything, sell a hall, open an aquarium")
    demo.add_argument("--options", default="", help="passed on to `onsalectl demo`")
    return parser.parse_args()


def _server_name(name: str) -> str:
    if name not in NAMES:
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(NAMES)}")
    return name


def _say(line: str) -> None:
    print(line + "\n", end="", flush=True)  # one write, since threads share the output


def _status(stack: Stack, names: list[str] | tuple[str, ...]) -> int:
    pids = {name: stack.servers[name].process.pid for name in names}
    for name, pid in pids.items():
        state = f"pid {pid}, port {stack.servers[name].port}" if pid else "not running"
        _say(f"{name:<16} {state}")
    if stack.kafka.mock_is_running:
        _say(MOCK_WARNING)
    return 0 if all(pids.values()) else 1


def _demo(stack: Stack, options: list[str]) -> None:
    stack.up(allow_mock_kafka=True)
    if stack.kafka.mock_is_running:
        _say(MOCK_WARNING)
    folder = stack.folder
    onsalectl = built(stack.bin_dir / "onsalectl")
    environment = inherited_environment() | folder.settings
    if subprocess.run([onsalectl, "demo", *options], env=environment, check=False).returncode:
        raise StackError(f"the demo sale failed. The stack is still up; see {folder.logs}")
    operator = Operator(onsalectl, environment)
    aquarium.set_up(operator)
    tour.set_up(operator)
    club.set_up(operator)
    stack.open_shop()
    site.set_up(operator, stack.shop_proxy.url)
    concert.set_up(operator)
    concert.start_crowd(folder)
    promotion = f" (the promo code {concert.CODE} takes 20% off)"
    _say(
        WHERE_TO_CLICK.format(
            url=folder.settings["ONSALE_URL"],
            aquarium=aquarium.EVENT,
            club=club.EVENT,
            club_order=club.order_path(operator),
            concert=concert.EVENT,
            tour=tour.TOUR,
            shop=stack.shop_proxy.url,
            promotion=promotion if concert.has_code(operator) else "",
            admin_key=quote(folder.settings["ONSALE_ADMIN_KEY"], safe=""),
            env=_as_typed(folder.path / "env"),
            onsalectl=_as_typed(onsalectl),
            logs=_as_typed(folder.logs),
        )
    )
    if stack.kafka.mock_is_running:
        _say(MOCK_WARNING)  # again, because the first has scrolled away


def _as_typed(path: Path) -> str:
    nearby = path.is_relative_to(Path.cwd())
    return shlex.quote(os.path.join(".", path.relative_to(Path.cwd())) if nearby else str(path))
