"""Asks the stack's Redis."""

import json
import subprocess
from typing import Any

from stack.server import Server, find_program


def redis_call(redis: Server, *words: str) -> Any:
    program = find_program("redis-cli", "redis-tools")
    command = [str(program), "-p", str(redis.port), "--quoted-json", *words]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def redis_used_bytes(redis: Server) -> int:
    return int(redis_call(redis, "MEMORY", "STATS")["total.allocated"])
