"""Where values stand in a text, without reading all of it again for each value."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

_WORD = re.compile(r"[A-Za-z0-9À-ɏ]+")
_JOINED = re.compile(r"[A-Za-z0-9À-ɏ]{2}")
_IN_A_FIGURE = re.compile(r"\d[.,:/-]\d")


class Places:
    """One text, with the starts of its words."""

    def __init__(self, text: str) -> None:
        self._text = text

    def of(self, value: str) -> Iterator[tuple[int, int]]:
        """Where `value` stands, and is not a part of a longer word or figure."""
        text = self._text
        for start in self._starts(value) if value else ():
            end = start + len(value)
            joined = (start and _JOINED.match(text, start - 1)) or _JOINED.match(text, end - 1)
            in_figure = start > 1 and _IN_A_FIGURE.match(text, start - 2)
            in_figure = in_figure or _IN_A_FIGURE.match(text, end - 1)
            if not joined and not (in_figure and value.isdigit()):
                yield start, end

    def _starts(self, value: str) -> Iterator[int]:
        if word := _WORD.search(value):
            starts = (at - word.start() for at in self._words.get(word[0], ()))
            return (at for at in starts if at >= 0 and self._text.startswith(value, at))
        return (match.start() for match in re.finditer(re.escape(value), self._text))

    @cached_property
    def _words(self) -> dict[str, list[int]]:
        words = defaultdict(list)
        for word in _WORD.finditer(self._text):
            words[word[0]].append(word.start())
        return words


def follows(cues: list[int], gap: re.Pattern[str], text: str, start: int) -> bool:
    """Whether only a `gap` parts `start` from the nearest of the `cues`, given by their ends."""
    before = bisect(cues, start)
    return before > 0 and gap.fullmatch(text, cues[before - 1], start) is not None
