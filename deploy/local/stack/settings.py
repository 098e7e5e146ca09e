"""The run folder's `env` file: the settings that every service starts with."""

import base64
import os
import secrets
import shlex
from collections.abc import Mapping
from pathlib import Path

from .errors import StackError
from .files import replace_file
from .ports import HOST


def load(path: Path, ports: Mapping[str, int], postgres_password: str) -> dict[str, str]:
    """Brings the file up to date. Addresses follow the ports; all else in it is kept."""
    settings = _first_settings() | _read(path) | _addresses(ports, postgres_password)
    lines = (f"{name}={shlex.quote(value)}\n" for name, value in sorted(settings.items()))
    replace_file(path, "".join(lines), mode=0o600)
    return settings


def inherited_environment() -> dict[str, str]:
    """Returns the caller's environment, less whatever could point at another stack."""
    return {
        name: value for name, value in os.environ.items() if not name.startswith(("ONSALE_", "PG"))
    }


def _first_settings() -> dict[str, str]:
    return {
        "ONSALE_ADMIN_KEY": secrets.token_hex(32),
        "ONSALE_JWT_SECRET": secrets.token_hex(32),
        "ONSALE_MAIL_FROM": "tickets@example.com",
        "ONSALE_SCANNER_KEY": secrets.token_hex(32),
        "ONSALE_SECRET_KEY": secrets.token_hex(32),
        "ONSALE_WEBHOOK_SECRET": "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode(),
        "ONSALE_BEACON_RELAYS": "none",  # no test or trial calls a stranger's server
        "ONSALE_KAFKA_REPLICAS": "1",
        "ONSALE_PAYMENT_PROVIDER": "demo",
        "ONSALE_TEST_PAYMENTS": "true",
        # The edge and the whole of a local crowd share one address.
        "ONSALE_TRUSTED_PROXIES": "127.0.0.0/8",
        "ONSALE_UNLIMITED_ADDRESSES": "127.0.0.0/8",
    }


def _addresses(ports: Mapping[str, int], postgres_password: str) -> dict[str, str]:
    at = {name: f"{HOST}:{port}" for name, port in ports.items()}
    return {
        "ONSALE_URL": f"http://{at['edge']}",
        "ONSALE_QUEUE_URL": f"http://{at['queue-service']}",
        "ONSALE_BOOKING_URL": f"http://{at['booking-service']}",
        "ONSALE_POSTGRES_URL": f"postgresql://onsale:{postgres_password}@{at['postgres']}/onsale",
        "ONSALE_REDIS_URL": f"redis://{at['redis']}",
        "ONSALE_KAFKA_BROKERS": at["kafka"],
        "ONSALE_SMTP_URL": f"smtp://{at['smtp']}",
    }


def _read(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    try:
        words = shlex.split(path.read_text(), comments=True)
        return dict(word.split("=", 1) for word in words)
    except ValueError as error:
        raise StackError(f"{path}: every line must be NAME=value, quoted as in a shell") from error
