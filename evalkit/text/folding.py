"""Text without case and typography, and the way back to offsets in the original."""

import unicodedata
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate

Span = tuple[int, int]
"""A start and an end in a text."""

UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
"""For a character class: the scripts that put no spaces between words."""

MARKS = "\u0300-\u036f"
"""For a character class: accents, which folding sets apart from their letters."""

_LOOKALIKES = {
    **dict.fromkeys("‘’‚‛ʼ´′", "'"),
    **dict.fromkeys("“”„‟«»‹›″「」『』", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    "。": ".",
    "、": ",",
}
# Folding these would change a number: 10² is not 102, and 1½ is not 11/2.
_KEPT = ("<super>", "<sub>", "<fraction>", "<circle>")


class _Table(dict[int, str]):
    """A table for `str.translate`. Each character folds by itself, which keeps offsets simple."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if char in _LOOKALIKES:
            folded = _LOOKALIKES[char]
        elif char.isspace():
            folded = " "
        elif unicodedata.category(char) == "Cf" or "\ufe00" <= char <= "\ufe0f":
            folded = ""
        elif unicodedata.decomposition(char).startswith(_KEPT):
            folded = char
        else:
            folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold())
        self[code] = folded
        return folded


_TABLE = _Table()


class Folded:
    """`text` is `original` in lower case, with plain quotes, dashes, widths and spaces.

    Invisible characters are gone and accents are decomposed. Runs of spaces stay.
    """

    def __init__(self, original: str) -> None:
        self.original = original
        self.text = original.translate(_TABLE)

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(_TABLE[ord(char)]) for char in self.original))

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The place in the original that folded to `text[start:end]`."""
        if self.original.isascii():
            return start, end
        first = bisect_right(self._ends, start)
        return first, (bisect_left(self._ends, end) + 1 if end > start else first)


_remembered = lru_cache(maxsize=256)(Folded)


def fold(text: str) -> Folded:
    """`text`, folded. Rules, events and quotes look at the same turns, so recent ones are kept."""
    return _remembered(text) if len(text) < 5000 else Folded(text)
