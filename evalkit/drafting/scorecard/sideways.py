"""Scorecards whose questions stand side by side, as in a log with a row for each review."""

from collections.abc import Iterable, Sequence

from evalkit.drafting.scorecard import vocabulary as words
from evalkit.drafting.scorecard.cells import ASIDE, amount, option
from evalkit.drafting.scorecard.layout import AMOUNTS, Row, is_header
from evalkit.drafting.scorecard.vocabulary import role_of

_FEWEST = 4  # questions; fewer texts in a row may be one question's answers
_NEAR = 2  # rows between the questions and their points


def upright(rows: list[Row]) -> list[Row]:
    """`rows`, or their columns where those are the questions."""
    return _turned(rows) or _from_log(rows) or rows


def _turned(rows: list[Row]) -> list[Row] | None:
    """A table on its side, with its headings in the first column."""

    def most_questions(lines: Iterable[Sequence[str]]) -> int:
        return max((sum(cell.endswith(("?", "？")) for cell in line) for line in lines), default=0)

    columns = [list(column) for column in zip(*(row.cells for row in rows), strict=True)]
    if most_questions(row.cells for row in rows) < 3 * max(most_questions(columns), 1):
        return None
    has_points = set(AMOUNTS) & set(map(role_of, columns[0]))
    if not has_points or not is_header(Row("", 0, columns[0], {}, {}), first=True):
        return None
    return [_column(rows[0], n, cells) for n, cells in enumerate(columns)]


def _from_log(rows: list[Row]) -> list[Row] | None:
    """One row has the questions. Their points are in a row near it, or in their own cells."""
    found = [(at, points) for at in range(len(rows)) if (points := _points_of(rows, at))]
    if len({points.number for _, points in found}) != 1:
        return None
    at, points = max(found, key=lambda each: len(_valued(rows[each[0]], each[1])))
    asking, columns = rows[at], _valued(rows[at], points)
    texts = [option(c).label if points.number == asking.number else c for c in asking.cells]
    near = [row for row in rows[max(at - _NEAR, 0) : at + 2 * _NEAR] if row is not asking]
    lines = {"Question": texts, _label(points) or "Points": points.cells}
    for row in near:
        if role_of(_label(row)) in ("knock_out", "must_pass", "options", "guidance", "section"):
            lines.setdefault(_label(row), row.cells)
    above = next((row for row in reversed(rows[:at]) if row is not points), None)
    if above and above.cells not in lines.values() and _groups(above, columns):
        lines["Section"] = above.cells
    header = ["Points" if cells is points.cells else name for name, cells in lines.items()]
    table = [_column(asking, n, [cells[n] for cells in lines.values()]) for n in columns]
    remarks = [row for row in rows if len(row.filled) <= 2 and row.number < asking.number]
    remarks += [row for row in rows[at + 1 :] if words.PASS_MARK.search(words.folded(row.text))]
    padded = [row._replace(cells=[row.text, *[""] * (len(header) - 1)]) for row in remarks]
    return [*padded, asking._replace(cells=header, merged={}, lists={}), *table]


def _points_of(rows: list[Row], at: int) -> Row | None:
    """The row with the points of the questions in row `at`, if it has any."""
    asking = rows[at]
    own = [option(cell if ASIDE.search(cell) else "") for cell in asking.cells]
    stated = [each.amount.value for each in own if each.amount and _is_question(each.label)]
    if len(stated) >= _FEWEST and all(stated) and not any(is_header(r, True) for r in rows[:at]):
        cells = [f"{each.amount.value:g}" if each.amount else "" for each in own]
        return asking._replace(cells=cells)
    for row in rows[max(at - _NEAR, 0) : at + _NEAR + 1]:
        is_named = role_of(_label(row)) in (*AMOUNTS, "guidance")
        if is_named and sum(bool(amount(row.cells[n])) for n in _valued(asking, row)) >= _FEWEST:
            return row
    return None


def _valued(asking: Row, points: Row) -> list[int]:
    """The columns that have a question, from the first with points on."""
    first = next((n for n, cell in enumerate(points.cells) if amount(cell)), len(points.cells))
    return [
        n
        for n, cell in enumerate(asking.cells)
        if n >= first
        and _is_question(cell)
        and (points.cells[n] or cell.endswith(("?", "？")) or words.is_grave(cell))
    ]


def _is_question(cell: str) -> bool:
    is_sum = words.SUM.search(text := words.folded(cell)) and len(text) < 20
    return sum(map(str.isalpha, cell)) > 1 and not (is_sum or words.is_answer(cell) or amount(cell))


def _label(row: Row) -> str:
    return next((cell for cell in row.filled[:1] if not amount(cell)), "")


def _groups(row: Row, columns: list[int]) -> bool:
    """Whether the row names sections, each over the first of its questions or over all."""
    names = {row.cells[n] for n in columns} - {""}
    return bool(row.cells[columns[0]]) and 1 < len(names) < len(columns)


def _column(of: Row, index: int, cells: list[str]) -> Row:
    return Row(of.sheet, index + 1, cells, {}, {}, "column")
