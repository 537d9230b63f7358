"""The order of one conversation's rows."""

from itertools import groupby, pairwise

from evalkit.transcript import Turn


def in_order(rows: list[tuple[float | None, list[Turn]]]) -> list[Turn]:
    """By the column that numbers the turns, else by time, else as they stand."""
    rows = [(number, turns) for number, turns in rows if turns]
    keys = [number for number, _ in rows]
    if by_time := None in keys or _starts_again(rows):
        keys = [turns[0].seconds if turns[0].time else None for _, turns in rows]
    known = [key for key in keys if key is not None]
    order = list(range(len(rows)))
    if len(known) == len(rows) and len(set(known)) > 1:
        if by_time and all(earlier >= later for earlier, later in pairwise(known)):
            order.reverse()  # newest first, where equal times are reversed too
        order.sort(key=known.__getitem__)
    return [turn for index in order for turn in rows[index][1]]


def _starts_again(rows: list[tuple[float | None, list[Turn]]]) -> bool:
    """Sorting by numbers that begin anew, as in a reopened ticket, would shuffle the turns."""
    runs = groupby(rows, lambda row: row[0])
    marks = [(number, role) for number, run in runs for role in {turns[0].role for _, turns in run}]
    return len(set(marks)) < len(marks)
