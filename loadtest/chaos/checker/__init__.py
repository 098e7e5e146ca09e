"""Judges a sale by the eight promises, from the buyers' history, the rows, Kafka and the mail.

It shares no code with the services or the buyers, and calls no function of the database's.
"""

from .judge import check
from .verdict import Verdict

__all__ = ["Verdict", "check"]
