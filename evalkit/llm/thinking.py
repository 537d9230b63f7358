"""How hard a model is asked to think, and how much room its replies get for that."""

import json

from evalkit.llm.answer import Answer
from evalkit.llm.listing import Listing

GROWTH = 4
"""A reply that was cut off gets this many times the room."""
ROOM = {"minimal": 8_000, "low": 8_000, "medium": 16_000, "high": 32_000}
"""The tokens that are kept free for thinking, by effort. Only those that are used are billed."""
GUESS = {"minimal": 300, "low": 1_500, "medium": 4_000, "high": 8_000}
"""The thinking tokens of a call, for a dry run that has no measurement."""
_AS = {"default": "medium", "xhigh": "high", "max": "high"}


class Thinking:
    """One model's thinking: as litellm lists it at first, and then as its answers show it."""

    def __init__(self, listing: Listing, asked: str | None) -> None:
        self._listing = listing
        # A panel may hold a model that cannot think.
        self._asked = asked if listing.can_think or not listing.entry else None
        self.calls = self.tokens = 0
        """The finished answers so far, and their thinking."""
        self._cut_while_thinking = False
        self._extra = self._least_extra = ROOM.get(self._level or "", 0)

    @property
    def effort(self) -> str | None:
        """What is sent. A model that thinks only on request is not made to by default."""
        if self._asked:
            return None if self._asked == "default" else self._asked
        seen = not self._listing.entry and (self.tokens or self._cut_while_thinking)
        return "low" if self._listing.thinks or seen else None

    @property
    def likely(self) -> int:
        """The thinking tokens of the next call: the mean so far, or else a guess."""
        return self.tokens // self.calls if self.calls else GUESS.get(self._level or "", 0)

    def limit(self, wanted: int, least: int = 0) -> int:
        """The token limit for a reply of up to `wanted` tokens."""
        return min(max(wanted + self._extra, least), self._listing.most_output)

    def note(self, wanted: int, answer: Answer) -> None:
        """Learn from an answer. One that rambles on, where others have ended, teaches nothing."""
        extra = answer.sent.limit - wanted
        if not answer.cut_off:
            self.calls += 1
            self.tokens += answer.thinking_tokens
            # Listed models have contexts in which room that nobody needs does no harm.
            extra = max(extra, 2 * answer.thinking_tokens if self._listing.entry else 0)
        elif (thought := answer.thinking_tokens > answer.output_tokens / 2) or not self.calls:
            self._cut_while_thinking |= thought
            extra = GROWTH * answer.sent.limit - wanted
        else:
            return
        most = (GROWTH**2 - 1) * wanted
        if self.effort or self.tokens or self._least_extra:
            most = max(most, GROWTH * max(self._least_extra, ROOM["low"]))
        self._extra = max(self._extra, min(extra, most))

    def too_much(self, wanted: int, fitted: int) -> None:
        """The context has no place for more room than the limit `fitted`."""
        self._extra = min(self._extra, max(fitted - wanted, self._least_extra))

    def measured(self) -> str:
        """What the answers have shown, for a store."""
        return json.dumps({"calls": self.calls, "thinking": self.tokens, "room": self._extra})

    def recall(self, measured: str) -> None:
        kept = json.loads(measured)
        self.calls, self.tokens = kept["calls"], kept["thinking"]
        self._extra = max(self._extra, kept["room"])

    @property
    def _level(self) -> str | None:
        if self._asked == "default" and self._listing.entry and not self._listing.thinks:
            return None
        level = self._asked or self.effort
        return _AS.get(level or "", level)
