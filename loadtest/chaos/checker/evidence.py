from dataclasses import dataclass, field

from .history import History
from .outputs import Mail, Message, StripeBooks
from .rows import Rows


@dataclass
class Evidence:
    history: History
    messages: list[Message]
    mails: list[Mail]
    rows: Rows  # read last, so that they are no older than any message, mail or payout
    stripe: StripeBooks = field(default_factory=StripeBooks)
    parts: dict[str, "Evidence"] = field(default_factory=dict)  # the same for `history.parts`

    def part(self, name: str) -> "Evidence":
        return self.parts.get(name) or Evidence(
            History("", 0, [], []), [], [], Rows({}, {}, [], [], {})
        )
