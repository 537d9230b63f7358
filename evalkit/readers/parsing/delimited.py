"""The rows of a CSV or TSV file, with whichever separator it has."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from evalkit.readers import limits
from evalkit.readers.source import Source

_SEPARATORS = ",;\t|，"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\s]*$', re.IGNORECASE | re.MULTILINE)


class Cells(NamedTuple):
    """A line of a table before its header is known."""

    place: str
    values: list[str]
    fault: str = ""
    line: str = ""
    paragraph: int = 1
    """Goes up after each empty line."""


def separator(source: Source) -> str:
    """The one that parts the most rows into the same number of cells."""
    if declared := _DECLARED.match(source.head):
        return declared[1]
    lines = source.head.splitlines(keepends=True)

    def evenness(candidate: str) -> tuple[float, int]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows += filter(any, islice(csv.reader(lines, delimiter=candidate), 200))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width = max(widths, key=lambda w: (widths[w], w), default=0)
        # A header's cells are short names, which a comma within the texts does not give.
        names = max((sum(map(_is_name, row)) for row in rows[:20] if len(row) > 1), default=0)
        return round(widths[width] / max(len(rows), 1), 1) + min(names, 2), width

    return max(_SEPARATORS, key=evenness)


def _is_name(cell: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d][\w .()/#-]{0,40}", cell.strip()))


def delimited_rows(source: Source, delimiter: str) -> Iterator[Cells]:
    """A row whose quotation marks do not pair is read by itself, and so swallows no others."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD))
    lines = _Lines(source)
    while True:
        try:
            rows = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
            for values in rows:
                number, line = lines.commit()
                if number > 1 or not _DECLARED.match(line):
                    yield Cells(source.at(number), values, line=line)
            return
        except csv.Error:
            number, line = lines.retry_after_first()
            values = line.rstrip("\n").split(delimiter)
            if line.count('"') % 2 == 0 and re.search(
                r'" +(?=$|' + re.escape(delimiter) + ")", line
            ):
                values = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            fault = "a quotation mark opens a cell and is not closed" if line.count('"') % 2 else ""
            yield Cells(source.at(number), values, fault, line)


class _Lines:
    """Numbered lines, of which those of the current row can be put back."""

    def __init__(self, source: Source) -> None:
        self._lines = enumerate(source.lines(), 1)
        self._again: deque[tuple[int, str]] = deque()
        self._taken: list[tuple[int, str]] = []

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        self._taken.append(self._again.popleft() if self._again else next(self._lines))
        return self._taken[-1][1]

    def commit(self) -> tuple[int, str]:
        start, self._taken = self._taken[0], []
        return start

    def retry_after_first(self) -> tuple[int, str]:
        self._again.extendleft(reversed(self._taken[1:]))
        return self.commit()
