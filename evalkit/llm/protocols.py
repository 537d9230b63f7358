"""What a client needs from a run: a place for replies, and money.

Both are called on evalkit's event loop, so they should return quickly.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol


class ReplyCache(Protocol):
    """Valid replies as text, each under a hash of all that shaped it."""

    def get(self, key: str, subjects: Sequence[str]) -> str | None:
        """The reply, if there is one. It now belongs to the transcripts `subjects` as well."""

    def about(self, ids: Collection[str]) -> Mapping[str, str]:
        """At least the replies that belong to these transcripts, by key."""

    def put(self, key: str, reply: str, subjects: Sequence[str]) -> None:
        """Keep `reply`, in place of any other, until one of `subjects` is erased."""


class Budget(Protocol):
    """US dollars that calls may spend. Each `reserve` that succeeds gets one `settle`."""

    def reserve(self, usd: float) -> None:
        """Set aside the most that a call can cost, or raise `BudgetSpent`."""

    def settle(self, reserved: float, spent: float) -> None:
        """Release what was reserved, and book what the call did cost."""
