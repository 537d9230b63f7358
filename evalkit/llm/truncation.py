"""Notice a server that cuts a long prompt and answers as if it had read it all, as Ollama does.

Only the reported count of prompt tokens shows that. But some servers report a constant, and some
leave a cached prefix out, so a doubtful count is tested with a call for a single token.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from evalkit.llm.messages import Request
from evalkit.llm.tokens import fewest_tokens, text_of

SMALL_CONTEXT = 504
"""Hardly a context is under 512 tokens. A lower count that never changes is a placeholder."""

Count = Callable[[Request], Awaitable[int | None]]
"""Sends a request and gives the server's count, or None if the call fails."""


class CutWatch:
    """What one endpoint's counts have shown so far."""

    def __init__(self) -> None:
        self._highest = 0
        self._highest_size = 0
        self._varies = False
        self._ceiling: int | None = None
        self._cleared: set[int] = set()
        self._counts_low = False
        self._testing = asyncio.Lock()

    async def was_cut(self, request: Request, counted: int, count: Count) -> bool:
        """Whether the server, which says that it read `counted` tokens, cut `request`."""
        texts = [text_of(message) for message in request.messages]
        size = sum(len(text.encode(errors="replace")) for text in texts)
        stuck = counted == self._highest and self._varies and size > 1.1 * self._highest_size
        self._note(counted, size)
        if counted == self._ceiling:
            return True
        if not counted or counted < self._highest / 2:
            return False  # the server has read far more before
        if counted < SMALL_CONTEXT and not self._varies:
            return False
        short = counted < size / 4.5
        low = short and counted < sum(map(fewest_tokens, texts))
        full = counted == self._highest and _is_round(counted) and (short or counted > 2000)
        if not (stuck or full or (low and not self._counts_low)):
            return False
        async with self._testing:
            if counted not in self._cleared and counted != self._ceiling:
                return await self._test(request, counted, count, low)
            return counted == self._ceiling

    async def _test(self, request: Request, counted: int, count: Count, low: bool) -> bool:
        *earlier, last = (text_of(message) for message in request.messages)
        if not self._varies:
            brief = await count(_probe(request, [text[:100] for text in (*earlier, last)]))
            if brief == counted:
                self._cleared.add(counted)  # a constant
                return False
            self._varies = brief is not None
        longer = await count(_probe(request, [*earlier, last + "\n." * 32]))
        if longer == counted:
            self._ceiling = counted
            return True
        # Too low a count that did change is a cached prefix, unless that cannot explain it.
        if low and (longer is None or counted < fewest_tokens(last) / 2):
            return True
        self._counts_low |= low
        self._cleared.add(counted)
        return False

    def _note(self, counted: int, size: int) -> None:
        if counted and self._highest and counted != self._highest:
            self._varies = True
        if counted > self._highest:
            self._highest, self._highest_size = counted, size


def _is_round(count: int) -> bool:
    """A power of two, or one under: what contexts measure."""
    return count.bit_count() == 1 or (count + 1).bit_count() == 1


def _probe(request: Request, texts: list[str]) -> Request:
    messages = [
        {**message, "content": text} if isinstance(message.get("content"), str) else message
        for message, text in zip(request.messages, texts, strict=True)
    ]
    return replace(request, messages=messages, max_tokens=1)
