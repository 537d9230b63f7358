"""Columns that hold the same field in different rows, as where two exports were stacked."""

from evalkit.readers.columns import candidates
from evalkit.readers.hints import Hints
from evalkit.readers.tables import Row

_FIELDS = ("id", "speaker", "text", "time", "chat", "question", "answer")


def twins_in(sample: list[Row], hints: Hints) -> dict[str, str]:
    """Each column whose cells belong in another, such as `Nachricht` beside `text`.

    Their names mean the same field, and no row of the sample fills both.
    """
    if any(map(str.isdecimal, hints.columns.values())):  # joining would shift the positions
        return {}
    twins: dict[str, str] = {}
    for field in _FIELDS:
        names = candidates(field, tuple(sample[0].cells), hints)
        filled = {name: {i for i, row in enumerate(sample) if row.cells[name]} for name in names}
        if main := next(filter(filled.get, names), None):
            twins |= {name: main for name in names if not filled[name] & filled[main]}
    return twins


def joined(row: Row, twins: dict[str, str]) -> Row:
    """`row` with each twin's cell in the main column. Where that is taken, the cell stays."""
    if row.overflow and next(reversed(row.cells)) in twins:  # it must not replace the main text
        row = row._replace(overflow="")
    for twin, main in twins.items():
        if not (row.cells[twin] and row.cells[main]):
            cell = row.cells.pop(twin)
            row.cells[main] = row.cells[main] or cell
    return row
