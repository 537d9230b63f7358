"""Tables in HTML or in Excel 2003's XML, which many web applications export as `.xls`."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from evalkit.readers import limits
from evalkit.readers.parsing.delimited import Cells
from evalkit.readers.source import Source
from evalkit.support.errors import InputError

_START = re.compile(r"\s*<(?:!doctype|\?xml|html|head|meta|style|table)\b", re.IGNORECASE)
_TABLE = re.compile(r"<(?:ss:)?table[\s>]", re.IGNORECASE)
_CELLS = ("td", "th", "cell")
_UNSEEN = ("script", "style", "comment")
_WIDEST = 256
"""The columns of an `.xls` sheet."""


def is_web_table(source: Source) -> bool:
    return bool(_START.match(source.head) and _TABLE.search(source.head))


def web_tables(source: Source) -> Iterator[tuple[str, Iterator[Cells]]]:
    """The number and rows of each table."""
    parser = _Tables(source)
    try:
        parser.feed(source.text())
        parser.close()
    except AssertionError as error:  # how the standard parser refuses `<![`
        raise InputError(source.at(parser.getpos()[0]), f"not valid HTML: {error}") from None
    for number, rows in enumerate(parser.tables, 1):
        yield str(number), iter(rows)


class _Tables(HTMLParser):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self.tables: list[list[Cells]] = []
        self._source = source
        self._row: list[str] = []
        self._cell: list[str] | None = None
        self._spare = 0
        self._merged: dict[int, int] = {}  # by column: the last row that a cell above covers
        self._unseen = False
        self._left = limits.SHEET_CELLS

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.removeprefix("ss:")
        self._unseen |= tag in _UNSEEN
        if tag == "table":
            self._end_cell()
            self.tables.append([])
            self._merged = {}
        elif tag in ("tr", "row") and self.tables:
            self._end_cell()
            self._row = []
            self.tables[-1].append(Cells(self._source.at(self.getpos()[0]), self._row))
        elif tag in _CELLS and self.tables:
            self._end_cell()
            self._start_cell({key: int(n[:6]) for key, n in attrs if n and n.isdecimal()})
        elif tag in ("br", "p", "div", "li"):
            self.handle_data("\n")

    def handle_endtag(self, tag: str) -> None:
        tag = tag.removeprefix("ss:")
        self._unseen &= tag not in _UNSEEN
        if tag in (*_CELLS, "tr", "row", "table"):
            self._end_cell()

    def handle_data(self, data: str) -> None:
        if self._cell is not None and not self._unseen:
            self._cell.append(data)

    def _start_cell(self, numbers: dict[str, int]) -> None:
        row = len(self.tables[-1])
        self._pad(numbers.get("ss:index", 1) - 1 - len(self._row))
        while self._merged.get(len(self._row), -1) >= row and len(self._row) < _WIDEST:
            self._pad(1)
        self._spare = numbers.get("ss:mergeacross", max(numbers.get("colspan", 1) - 1, 0))
        if (height := numbers.get("rowspan", 1)) > 1:
            columns = range(len(self._row), min(len(self._row) + self._spare + 1, _WIDEST))
            self._merged |= dict.fromkeys(columns, row + height - 1)
        self._cell = []

    def _end_cell(self) -> None:
        if self._cell is not None:
            self._row.append("".join(self._cell).replace("\xa0", " "))
            self._pad(self._spare)
        self._cell = None

    def _pad(self, count: int) -> None:
        count = max(min(count, _WIDEST - len(self._row)), 0)
        self._row += [""] * count
        self._left -= count
        if self._left < 0:
            cause = f"its tables span more than the limit of {limits.SHEET_CELLS:,} cells"
            raise InputError(self._source.name, cause)
