"""A fast search for built-in wording. It runs on every turn of every transcript."""

import re
from dataclasses import dataclass
from functools import cached_property

from evalkit.preprocess.terms import terms
from evalkit.text.folding import MARKS, fold

_KEY_WORD = re.compile(r"(?<!\\)[A-ZÄÖÜ]{3,}")
# Looked for just before a cue: "I don't want to complain", "ohne Anwalt", "不是要投诉".
_DENIED = re.compile(
    r"(?:\b(?:no|without|keine?[nr]?|ohne)"
    r"|(?:\bnot|n't|\bnever|\bnicht|\bunable|\bcannot)"
    r"(?: (?:want|wish|mean|going|need|like|here|able|to|a|an|be)){0,3}"
    r"|不是要?|不想|不会|不用|不需要|无需|无法|没有?要|不打算) ?$"
)


@dataclass(frozen=True)
class Cue:
    """Two verbose patterns over folded text, in which `~` stands for spaces.

    `latin` matches from the start of a word, and its hit runs on to the end of one. Each of its
    alternatives has a key word in CAPITALS: a whole word, or the first five letters or more of
    one. It is tried only on texts that hold a key word, which spares nine searches in ten.
    Folding sets accents apart from their letters, so none can stand in a character class.

    Each alternative of `chinese` starts with a plain character, so that `re` can skip the rest.
    """

    latin: str
    chinese: str
    deniable: bool = False
    """A negation just before it cancels it."""

    @cached_property
    def _keys(self) -> set[str]:
        return terms(" ".join(_KEY_WORD.findall(self.latin)))

    @cached_property
    def _latin(self) -> re.Pattern[str]:
        words = _compilable(_KEY_WORD.sub(lambda key: key[0].lower(), self.latin))
        return re.compile(f"(?<![0-9a-z{MARKS}])(?:{words})[a-z{MARKS}]*", re.VERBOSE)

    @cached_property
    def _chinese(self) -> re.Pattern[str]:
        return re.compile(_compilable(self.chinese), re.VERBOSE)

    def find(self, text: str, its_terms: set[str]) -> tuple[int, int] | None:
        """The first place in `text` where this is said."""
        span = None if text.isascii() else self._first(self._chinese, text)
        if span or self._keys.isdisjoint(its_terms):
            return span
        return self._first(self._latin, text)

    def _first(self, pattern: re.Pattern[str], text: str) -> tuple[int, int] | None:
        folded = fold(text)
        match = pattern.search(folded.text)
        while match:
            start, end = match.span()
            if not (self.deniable and _DENIED.search(folded.text, max(0, start - 40), start)):
                return folded.span(start, end)
            match = pattern.search(folded.text, end)
        return None


def _compilable(pattern: str) -> str:
    folded = "".join(char if char.isascii() else fold(char).text for char in pattern)
    return folded.replace("~", "[ ]++").replace(r"\w+", rf"[\w{MARKS}]{{1,40}}+")
