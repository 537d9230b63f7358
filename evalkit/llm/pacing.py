"""When a call may start: the user's limits, and a limit that follows the server's load."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from evalkit.options import Connection

WINDOW = 20
CROWDED = 7
"""Refusals among the last `WINDOW` calls that count as load. A random tenth seldom gets here."""
STREAK = 5
"""Refusals in a row after which `Retry-After` holds back all calls, not only its own."""
ALONE = 15.0
"""The most seconds for which the others wait on a call that goes alone."""


class Meter:
    """Spreads an allowance for a minute evenly over it. Providers check shorter spans too."""

    def __init__(self, per_minute: float) -> None:
        self._seconds_each = 60 / per_minute
        self._free_at = 0.0
        self._queue = asyncio.Lock()

    async def take(self, amount: float) -> None:
        async with self._queue:
            while (delay := self._free_at - monotonic()) > 0:
                await asyncio.sleep(min(delay, 0.25))  # a refund may shorten the wait
            self._free_at = monotonic() + amount * self._seconds_each

    def refund(self, amount: float) -> None:
        self._free_at -= amount * self._seconds_each


class Limits:
    """What the user allows, for all models together."""

    def __init__(self, connection: Connection) -> None:
        self.slots = asyncio.Semaphore(connection.concurrency)
        self.requests = Meter(connection.rpm) if connection.rpm else None
        self.tokens = Meter(connection.tpm) if connection.tpm else None


class Gate:
    """How many calls one model takes at a time. It narrows under load and widens on success."""

    def __init__(self, ceiling: int, first_alone: bool = False) -> None:
        self._alone = first_alone
        self.limit = float(ceiling)
        self._ceiling = ceiling
        self._inside = 0
        self._queue = asyncio.Lock()
        self._room = asyncio.Event()
        self._recent: deque[bool] = deque(maxlen=WINDOW)
        self._streak = 0
        self._narrowed_at = 0.0
        self._closed_until = 0.0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._queue:
            # One call a turn of the loop. Else all would be built before the first is sent, and
            # would go on travelling as a bunch, each waiting for the others' CPU time.
            await asyncio.sleep(0)
            while True:
                if (delay := self._closed_until - monotonic()) > 0:
                    await asyncio.sleep(delay)
                elif self._alone and self._inside:
                    await self._wait_for_first()
                elif self._inside >= int(self.limit):
                    self._room.clear()
                    await self._room.wait()
                else:
                    break
            self._inside += 1
        try:
            yield
        finally:
            self._inside -= 1
            self._room.set()

    def open(self) -> None:
        """Let calls go side by side from now on."""
        self._alone = False

    async def _wait_for_first(self) -> None:
        self._room.clear()
        try:
            await asyncio.wait_for(self._room.wait(), ALONE)
        except TimeoutError:
            self.open()

    def succeeded(self) -> None:
        self._recent.append(False)
        self._streak = 0
        self.limit = min(self.limit + 0.25, self._ceiling)  # a quarter more with each round

    def strained(self, started: float, wait: float) -> None:
        """A call that began at `started` met a busy server, which asked to `wait`."""
        self._streak += 1
        if self._streak >= STREAK:
            self._closed_until = max(self._closed_until, monotonic() + wait)
        if started < self._narrowed_at:
            return  # it tells of the old limit
        self._recent.append(True)
        if sum(self._recent) >= CROWDED:
            self.limit = max(self.limit * 0.7, 1)
            self._narrowed_at = monotonic()
            self._recent.clear()
