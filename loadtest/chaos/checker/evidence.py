from dataclasses import dataclass

from .history import History
from .outputs import Mail, Message
from .rows import Rows


@dataclass
class Evidence:
    history: History
    messages: list[Message]
    mails: list[Mail]
    rows: Rows  # read last, so that they are no older than any message or mail
