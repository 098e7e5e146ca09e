"""Reads the local stack's Maildir, whose files encode their text and break its links over lines."""

from email import message_from_bytes, policy
from pathlib import Path


def latest(maildir: Path, count: int = 3) -> str:
    """The newest mails as plain text, the very newest last."""
    files = sorted(maildir.glob("new/*"), key=lambda file: file.stat().st_mtime_ns)
    return "\n".join(_as_text(file) for file in files[-count:]) or "No mail has come yet."


def _as_text(file: Path) -> str:
    mail = message_from_bytes(file.read_bytes(), policy=policy.default)
    body = mail.get_body(("plain",))
    headers = "".join(f"{name}: {mail[name]}\n" for name in ("Date", "To", "Subject"))
    return f"{'-' * 80}\n{headers}\n{body.get_content() if body else ''}"
