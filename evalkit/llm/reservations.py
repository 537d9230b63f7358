"""A budget that holds with calls in flight."""

import asyncio

from evalkit.llm.protocols import Budget
from evalkit.support.errors import BudgetSpent

MARGIN = 2
"""A reservation allows for this many times the estimated prompt: tokenizers differ."""


class Reservations:
    """Reserves the most that each call can cost before it is sent."""

    def __init__(self, budget: Budget, dearest: dict[str, float]) -> None:
        self._budget = budget
        self._open = 0
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()
        self._dearest = dearest
        """For each model that has sent a bill: the highest that went over its reservation."""

    async def reserve(self, model: str, usd: float) -> float:
        """Set aside at least `usd` and return the amount, or raise `BudgetSpent`."""
        async with self._queue:
            while True:
                # A model's first call goes alone, in case it bills more than was foreseen.
                if model in self._dearest or not self._open:
                    amount = max(usd, self._dearest.get(model, 0))
                    try:
                        self._budget.reserve(amount)
                    except BudgetSpent:
                        if not self._open:
                            raise
                    else:
                        self._open += 1
                        return amount
                # Calls in flight will give back most of what they reserved.
                self._settled.clear()
                await self._settled.wait()

    def settle(self, model: str, reserved: float, spent: float) -> None:
        if spent:
            overrun = spent if spent > reserved else 0
            self._dearest[model] = max(self._dearest.get(model, 0), overrun)
        self._open -= 1
        self._settled.set()
        self._budget.settle(reserved, spent)
