"""Spending limits that hold with calls in flight: the most that a call can cost is taken first."""

import math
import os
import weakref
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from platformdirs import user_state_path

from evalkit.options import Spending
from evalkit.store.ledger import Ledger
from evalkit.support.errors import BudgetSpent

_ROUNDING = 1e-12


class Allowance:
    """The `Budget` of a command: a limit of its own, a daily one that processes share, or both.

    What a killed process had reserved for the day stays spent, as it may have been.
    """

    def __init__(
        self, limit: float | None = None, daily: float | None = None, ledger: Path | None = None
    ) -> None:
        self.limit = limit
        self.daily = daily
        self.taken = 0.0
        """Spent, or reserved by calls in flight."""
        self.refused = False
        self._path = ledger
        self._days: defaultdict[float, list[str]] = defaultdict(list)  # of open reservations

    @classmethod
    def of(cls, options: Spending) -> "Allowance | None":
        """What the options allow. None where they set no limit."""
        if isinstance(options.budget, Allowance):
            return options.budget
        unlimited = options.budget is None and options.daily_budget is None
        return None if unlimited else cls(options.budget, options.daily_budget)

    def left(self) -> float:
        """What could be reserved now."""
        left = math.inf if self.limit is None else self.limit - self.taken
        if self.daily is not None:
            left = min(left, self.daily - self._ledger.spent(_today()))
        return max(left, 0.0)

    def reserve(self, usd: float) -> None:
        if usd and self.limit is not None and self.taken + usd > self.limit + _ROUNDING:
            self.refused = True
            raise self.refusal()
        if self.daily is not None:
            day = _today()
            self._book(day, usd, limit=self.daily)
            self._days[usd].append(day)
        self.taken += usd

    def take(self, usd: float) -> float:
        """Reserve `usd`, or all that is left if that is less, and say how much it was."""
        while True:
            with suppress(BudgetSpent):  # another process drew on the day's budget meanwhile
                self.reserve(part := min(usd, self.left()))
                return part

    def refusal(self) -> BudgetSpent:
        """The error that names the tighter limit."""
        if self.limit is not None and self.limit - self.taken <= self.left():
            return BudgetSpent(f"the budget of ${self.limit:g} does not cover another call")
        return BudgetSpent(f"the daily budget of ${self.daily:g} does not cover another call")

    def settle(self, reserved: float, spent: float) -> None:
        self.taken += spent - reserved
        if self.daily is not None:
            # A call that runs past midnight is settled on the day that it was reserved.
            day = self._days[reserved].pop(0)
            if not self._days[reserved]:
                del self._days[reserved]
            self._book(day, spent - reserved)

    def reserve_for_later(self, usd: float) -> str | None:
        """Reserve for a batch, which another command may settle. Gives the ledger's day, if any."""
        self.reserve(usd)
        return None if self.daily is None else self._days[usd].pop()

    def settle_later(self, reserved: float, day: str | None, spent: float) -> None:
        """Settle a batch, on the day for which it was reserved."""
        self.taken += spent - reserved
        if day:
            self._book(day, spent - reserved)
        elif self.daily is not None:
            self._book(_today(), spent)

    def _book(self, day: str, usd: float, limit: float = math.inf) -> None:
        if not self._ledger.book(day, usd, limit + _ROUNDING):
            raise self.refusal()

    @cached_property
    def _ledger(self) -> Ledger:
        named = self._path or os.environ.get("EVALKIT_LEDGER")
        path = Path(named) if named else user_state_path("evalkit") / "spending.db"
        ledger = Ledger(path)
        weakref.finalize(self, ledger.close)
        return ledger


def _today() -> str:
    return datetime.now(UTC).date().isoformat()
