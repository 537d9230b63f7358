"""The rows of any CSV, TSV or workbook, by the names in its header."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, dropwhile, islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from evalkit.readers.parsing.delimited import Cells, delimited_rows, separator
from evalkit.readers.parsing.web_tables import is_web_table, web_tables
from evalkit.readers.parsing.workbooks import is_workbook, sheets
from evalkit.readers.source import Source
from evalkit.support.errors import InputError
from evalkit.text.plain import plain_text

_TITLE_ROWS = 30
_NUMBER = re.compile(r"\s*-?\d[\d.,]*\s*")
_CLOCK = re.compile(r"^[\d./T -]*\d:\d\d")
_RULE = re.compile(r":?-{3,}:?|```\w*|")
PARAGRAPH = "paragraph no."
"""An extra column of a table without a header, which counts the empty lines above a row."""
Fits = Callable[[tuple[str, ...]], bool]


class Row(NamedTuple):
    place: str
    """For a message: `labels.csv:12`, or `labels.xlsx, sheet June, row 12`."""
    cells: dict[str, str]
    """Every column of the header, with its text stripped; empty where the cell is."""
    fault: str = ""
    overflow: str = ""
    """In a row with too many cells: all that stands from the last column on."""


class Table(NamedTuple):
    place: str
    columns: tuple[str, ...]
    rows: Iterator[Row]


def read_table(path: str | PathLike[str], fits: Fits | None = None) -> Iterator[Row]:
    """The rows of the file's first table, or of each whose header `fits`.

    Titles, empty rows and repeated headers are left out. A broken row raises an `InputError`.
    """
    found = list(tables(Source(Path(path)), fits))
    for table in [table for table in found if fits and fits(table.columns)] or found[:1]:
        for row in table.rows:
            if row.fault:
                raise InputError(row.place, row.fault)
            yield row


def tables(source: Source, fits: Fits | None = None, *, headless: bool = False) -> Iterator[Table]:
    """Each sheet that holds anything. Its header is the first row that `fits`, if one does.

    With `headless`, a first row that looks like those below it is data, and columns are numbered.
    """
    if is_workbook(source):
        delimiter = ""
        found = ((f"{source.name}, sheet {name}", rows) for name, rows in sheets(source))
    elif is_web_table(source):
        delimiter = ""
        found = ((f"{source.name}, table {name}", rows) for name, rows in web_tables(source))
    else:
        delimiter = separator(source)
        found = (pair for pair in [(source.name, delimited_rows(source, delimiter))])
    for place, lines in found:
        lines = _filled(lines)
        if not (start := list(islice(lines, _TITLE_ROWS))):
            continue
        at = _header(start, fits)
        if headless and not (fits and fits(_names(start[at].values))) and _has_no_header(start, at):
            header = Cells(place, [""] * max(len(line.values) for line in start))
            below_titles = dropwhile(lambda line: sum(map(bool, line.values)) < 2, start[:at])
            rows = _rows(chain(below_titles, start[at:], lines), header, delimiter, paragraphs=True)
            yield Table(place, (*_names(header.values), PARAGRAPH), rows)
        else:
            rows = _rows(chain(start[at + 1 :], lines), start[at], delimiter)
            yield Table(place, _names(start[at].values), rows)


def _filled(lines: Iterator[Cells]) -> Iterator[Cells]:
    paragraph, gap = 1, False
    for line in lines:
        if any(map(str.strip, line.values)):
            paragraph, gap = paragraph + gap, False
            yield line._replace(paragraph=paragraph) if paragraph > 1 else line
        else:
            gap = True


def _has_no_header(start: list[Cells], at: int) -> bool:
    """Whether the row that is most like a header shares a value with its column, or is speech."""
    row = start[at]
    others = [line for line in start if line.values != row.values]
    for index, value in enumerate(row.values):
        below = [line.values[index] for line in others if index < len(line.values)]
        if value.strip() and (
            value in below
            or _CLOCK.search(value)
            or (_NUMBER.fullmatch(value) and (index or all(map(_NUMBER.fullmatch, below))))
        ):
            return True
    return any(len(value) > 15 and value.endswith((".", "!", "。", "？")) for value in row.values)


def _header(start: list[Cells], fits: Fits | None) -> int:
    by_shape = _first_row_of_names(start)
    for index, line in enumerate(start):
        fitting = fits and fits(_names(line.values))
        if fitting and not (index > by_shape and _is_data(line, start[by_shape:])):
            return index
    return by_shape


def _first_row_of_names(start: list[Cells]) -> int:
    """The first without numbers that reaches as far to the right as most rows do."""
    widths = [max(i for i, value in enumerate(line.values) if value.strip()) for line in start]
    if len(set(widths)) == 1:
        return 0
    usual = max(widths, key=lambda width: (bool(width), widths.count(width), width))
    return max(
        range(len(start)),
        key=lambda i: (not any(map(_NUMBER.fullmatch, start[i].values)), min(widths[i], usual)),
    )


def _is_data(line: Cells, table: list[Cells]) -> bool:
    """A cell such as `Chat`, in a column of channels, only looks like the name of a column."""

    def filled(row: Cells) -> set[tuple[int, str]]:
        return {(at, value) for at, value in enumerate(row.values) if value.strip()}

    cells = filled(line)
    if len(filled(table[0])) < len(cells):
        return False
    recurs = any(cells & filled(other) for other in table[1:] if other.values != line.values)
    return recurs or any(value.strip()[0].isdigit() for _, value in cells)


def _names(values: list[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for number, value in enumerate(values, 1):
        name = " ".join(plain_text(value).replace("\u200b", "").split()) or f"column {number}"
        names[f"{name} ({number})" if name in names else name] = None
    return tuple(names)


def _rows(
    lines: Iterator[Cells], header: Cells, delimiter: str, *, paragraphs: bool = False
) -> Iterator[Row]:
    names = _names(header.values)
    heading = [value.strip() for value in header.values]
    cut: Cells | None = None
    if any(len(name) > 100 and "\n" in name for name in heading) and re.search(
        r"\d:\d\d", header.line
    ):
        yield Row(header.place, dict.fromkeys(names, ""), "a record stands on the header's line")
    for row in lines:
        place, values, fault, line, paragraph = row
        if cut and not _is_whole(row, cut, header, delimiter):
            continue
        cut = row if fault else None
        cells = [_cell(value) for value in values]
        if cells == heading or all(map(_RULE.fullmatch, cells)):
            continue
        overflow = ""
        if any(cells[len(names) :]) and not fault:
            if delimiter and '"' not in line:
                overflow = line.split(delimiter, len(names) - 1)[-1].strip()
            fault = (
                f"the row has {len(cells)} cells and the header {len(names)}; "
                f"put a text that holds {delimiter!r} in quotation marks"
                if delimiter
                else "the row has more cells than the header"
            )
        cells += [""] * (len(names) - len(cells))
        named = dict(zip(names, cells, strict=False))
        if paragraphs:
            named[PARAGRAPH] = str(paragraph)
        yield Row(place, named, fault, overflow)


def _is_whole(row: Cells, cut: Cells, header: Cells, delimiter: str) -> bool:
    """Whether a line below a cell that was never closed is a row again, and no more of its text."""
    if any(map(str.isdigit, key := cut.values[0])) and len(cut.values) > 1:
        shapes = {re.sub(r"[^\W_]+", "a", value.strip()) for value in (key, row.values[0])}
        return len(row.values) > 1 and len(shapes) == 1 and any(map(str.isdigit, row.values[0]))
    spaced = f"{delimiter} "
    prose = row.line.count(spaced) == row.line.count(delimiter) and spaced not in header.line
    return (
        len(row.values) >= len(header.values)
        and not prose
        and not (row.fault and row.values[-1].endswith('"'))
    )


def _cell(value: str) -> str:
    """An export writes `="007"` so that Excel keeps the zeros."""
    value = plain_text(value.strip())
    return value[2:-1] if value[:2] == '="' and value.find('"', 2) == len(value) - 1 else value
