"""Find phrases and patterns in text."""

import re
import time
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

import regex

from evalkit.support.errors import CheckError
from evalkit.text.folding import MARKS, UNSPACED, fold

PATTERN_SECONDS = 2.0
"""How long one pattern may search a text, or each `_STRETCH` characters of a long one."""
_STRETCH = 100_000
PATTERN_SIZE = 50_000
"""How large a pattern may be with its repeats written out. Compiling has no time-out."""

_LETTER = rf"[^\W_{UNSPACED}]"
_NEEDS_BOUNDARY = re.compile(rf"{_LETTER}|[{MARKS}]")
_GAP = "[ *_`]+"  # Markdown emphasis does not hide a phrase
_PATTERN_PART = re.compile(
    r"\\[pPN]\{[^}]*\}|\\.|\[\^?\]?(?:\\.|[^\]])*\]|\{\d+(?:,\d*)?\}|.", re.S
)


class Matcher:
    """Phrases match as whole words in any case and typography; patterns match as written.

    A hit that lies inside one of `unless` or `unless_patterns` does not count.
    """

    def __init__(
        self,
        phrases: Iterable[str] = (),
        patterns: Iterable[str] = (),
        unless: Iterable[str] = (),
        unless_patterns: Iterable[str] = (),
    ) -> None:
        self._wanted = _Search(phrases, patterns)
        self._excused = _Search(unless, unless_patterns)

    def find(self, text: str) -> list[tuple[int, int]]:
        """The start and end of each hit, in order and without overlaps."""
        found = sorted(self._wanted.spans(text), key=lambda span: (span[0], -span[1]))
        if not found:
            return []
        excuses = sorted(self._excused.spans(text))
        reach = [0, *accumulate((end for _, end in excuses), max)]
        hits: list[tuple[int, int]] = []
        for start, end in found:
            excused = reach[bisect_right(excuses, (start, len(text)))] >= end
            if not excused and (not hits or start >= hits[-1][1]):
                hits.append((start, end))
        return hits


class _Search:
    def __init__(self, phrases: Iterable[str], patterns: Iterable[str]) -> None:
        self._phrases = _compile_phrases(phrases)
        self._patterns = {pattern: compile_pattern(pattern) for pattern in patterns}

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        if self._phrases:
            folded, position = fold(text), 0
            while match := self._phrases.search(folded.text, position):
                yield folded.span(*match.span())
                position = match.start() + 1  # phrases may overlap
        for written, pattern in self._patterns.items():
            try:
                spans = search(pattern, text)
            except TimeoutError:
                raise CheckError(
                    f"the pattern {written!r} took over {_seconds_for(text):.3g} s; "
                    "remove repeats inside repeats"
                ) from None
            yield from ((start, end) for start, end in spans if end > start)


def search(pattern: regex.Pattern[str], text: str) -> list[tuple[int, int]]:
    """The span of each match. Raises `TimeoutError` for a pattern that takes too long."""

    def within(seconds: float) -> list[tuple[int, int]]:
        return [match.span() for match in pattern.finditer(text, timeout=seconds, concurrent=False)]

    try:
        return within(PATTERN_SECONDS / 100)  # most take less time than reading a thread's clock
    except TimeoutError:
        started = time.thread_time()
    allowed = _seconds_for(text)
    while True:
        try:
            return within(allowed)
        except TimeoutError:
            # regex's clock also counts other threads' work, such as loading the encoder.
            if time.thread_time() - started >= allowed / 2:
                raise


def _seconds_for(text: str) -> float:
    return PATTERN_SECONDS * max(1, len(text) / _STRETCH)


def _compile_phrases(phrases: Iterable[str]) -> re.Pattern[str] | None:
    """One expression, grouped by first character so that `re` can skip most positions."""
    rests: dict[str, list[str]] = {}
    for phrase in sorted({fold(p).text.strip() for p in phrases}, key=lambda p: (-len(p), p)):
        if not phrase:
            raise ValueError("a phrase is empty")
        rest = _GAP.join(map(re.escape, re.split(" +", phrase[1:])))
        if _NEEDS_BOUNDARY.match(phrase[-1]):
            rest += rf"(?!{_LETTER}|[{MARKS}]|'t\b)"
        rests.setdefault(phrase[0], []).append(rest)
    branches = [
        re.escape(first)
        + (f"(?<!{_LETTER}.)(?<![{MARKS}].)" if _NEEDS_BOUNDARY.match(first) else "")
        + f"(?:{'|'.join(rest)})"
        for first, rest in rests.items()
    ]
    return re.compile("|".join(branches)) if branches else None


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    r"""A user's regular expression, in which `\b` also fires beside a Chinese character."""
    parts = _PATTERN_PART.findall(pattern)
    if _written_out(parts) > PATTERN_SIZE:
        raise ValueError(f"the pattern {pattern!r} repeats too much; use smaller counts, or +")
    boundary = r"(?:\b|(?<=\p{Han})|(?=\p{Han}))"
    try:
        as_written = regex.compile(pattern)
        if r"\b" not in parts:
            return as_written
        return regex.compile("".join(boundary if part == r"\b" else part for part in parts))
    except (regex.error, RecursionError) as error:
        raise ValueError(f"the pattern {pattern!r} is no regular expression: {error}") from None


def _written_out(parts: list[str]) -> int:
    groups, last = [0], 0
    for part in parts:
        if part == "(":
            groups.append(0)
            continue
        if part == ")" and len(groups) > 1:
            last = added = groups.pop()
        elif part[0] == "{" and len(part) > 1:
            added = last * max(int(part[1:-1].partition(",")[0]) - 1, 0)
            last += added
        else:
            last = added = 1
        groups[-1] += added
    return sum(groups)
