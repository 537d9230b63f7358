"""A file's sheets as rows and tables, and which of them make up the scorecard."""

from contextlib import suppress
from dataclasses import dataclass

from evalkit.drafting.draft import Draft, Note
from evalkit.drafting.scorecard import points
from evalkit.drafting.scorecard.formatting import Formatting
from evalkit.drafting.scorecard.items import Unplaced, read_item
from evalkit.drafting.scorecard.layout import Row, Table, tables
from evalkit.drafting.scorecard.rows import Contents
from evalkit.drafting.scorecard.sideways import upright
from evalkit.readers.parsing.delimited import Cells, delimited_rows, separator
from evalkit.readers.parsing.workbooks import is_workbook, sheets
from evalkit.readers.source import Source
from evalkit.support.errors import InputError
from evalkit.text.plain import plain_text

NO_TABLE = (
    "has no table of questions. Give it a header row with a column such as Question, Frage or "
    "问题, and one such as Points, Punkte or 分值"
)
_MOST_ROWS = 1000  # a longer sheet holds results


@dataclass(eq=False)
class Sheet:
    """One sheet of a workbook, or a CSV file."""

    name: str
    place: str
    struck: list[Note]
    outside: list[Row]
    """The rows that belong to no table."""
    tables: list[Table]

    def questions(self) -> set[str]:
        return {cell for table in self.tables for cell in table.cells(table.question)}


def read_sheets(source: Source, wanted: str | None) -> list[Sheet]:
    """All sheets that hold anything, or the `wanted` one. At least one has a table."""
    if is_workbook(source):
        found = {name: list(lines) for name, lines in sheets(source)}
    else:
        found = {"": list(delimited_rows(source, separator(source)))}
    if wanted is not None and wanted not in found:
        names = f"it has {', '.join(found)}" if any(found) else "it is no workbook"
        raise InputError(source.name, f"has no sheet {wanted!r}; {names}")
    places = {name: f"{source.name}, sheet {name}" if name else source.name for name in found}
    grids = {name: _rows(found[name], places[name]) for name in found if wanted in (None, name)}
    struck: dict[str, list[Note]] = {}
    if is_workbook(source):
        formatting = Formatting(source)
        for name in [name for name, rows in grids.items() if 0 < len(rows) <= _MOST_ROWS]:
            rows, struck[name] = formatting.standing(grids[name], name)
            grids[name] = formatting.added_to(rows, name)
    for loosely in (False, True):
        read = [
            Sheet(
                name,
                places[name],
                struck.get(name, []),
                *(([], []) if rows[_MOST_ROWS:] else tables(upright(rows), loosely)),
            )
            for name, rows in grids.items()
            if rows
        ]
        if any(sheet.tables for sheet in read):
            return read
    if any(rows[_MOST_ROWS:] for rows in grids.values()):
        raise InputError(source.name, f"has over {_MOST_ROWS:,} rows; give the scorecard alone")
    raise InputError(source.name, NO_TABLE if read else "is empty")


def _rows(lines: list[Cells], place: str) -> list[Row]:
    rows, width = [], max((len(line.values) for line in lines), default=0)
    for count, line in enumerate(lines, 1):
        # A CSV file's places are lines, of which one row may fill several.
        number = (
            int(line.place.rpartition(" ")[2]) if line.place.startswith(f"{place}, row") else count
        )
        if line.fault:
            raise InputError(f"{place}, row {number}", line.fault)
        cells = [plain_text(value).replace("\u200b", "").strip() for value in line.values]
        if any(cells):
            rows.append(Row(place, number, cells + [""] * (width - len(cells)), {}, {}))
    return rows


def choose(found: list[Sheet], draft: Draft) -> list[Sheet]:
    """The first scorecard's sheets. A workbook may have one for each channel, or each section."""
    scored = [s for s in found if any(map(_is_scored, s.tables))] or [s for s in found if s.tables]
    longest = max(len(sheet.questions()) for sheet in scored)
    first = next(sheet for sheet in scored if 2 * len(sheet.questions()) >= longest)
    known = {cell for table in first.tables for row in table.rows for cell in row.cells}
    is_whole, chosen = _is_whole(first), []
    for sheet in found:
        if sheet is first or (sheet in scored and not is_whole and not sheet.questions() & known):
            chosen.append(sheet)
        elif sheet in scored:
            text = f"it is no part of “{first.name}”; read it with --sheet {sheet.name!r}"
            draft.left_out.append(Note(sheet.place, text))
        else:
            draft.left_out.append(Note(sheet.place, "it has no table of scored questions"))
    if chosen[1:]:
        names = ", ".join(sheet.name for sheet in chosen)
        text = f"the sheets {names} are parts of one scorecard; --sheet takes one alone"
        draft.assumed.append(Note(first.place, text))
    return chosen


def _is_scored(table: Table) -> bool:
    marks = table.columns("weight", "options", "knock_out")
    return table.points is not None or bool(table.answers or marks)


def _is_whole(sheet: Sheet) -> bool:
    """Whether its points come to 100 with no other sheet's."""
    contents, items = Contents(), []
    for table in sheet.tables:
        contents.read(table)
    for question in contents.questions:
        with suppress(Unplaced):
            items.append(read_item(question))
    points.weigh(items, sheet.place)
    return round(points.total(items)) == 100
