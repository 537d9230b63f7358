"""The answers that a sheet offers for a question: in a cell, in rows, or in columns."""

import re

from evalkit.drafting.scorecard import vocabulary as words
from evalkit.drafting.scorecard.cells import (
    ASIDE,
    Amount,
    Option,
    amount,
    is_not_applicable,
    option,
    options,
    score_range,
)
from evalkit.drafting.scorecard.rows import Question
from evalkit.drafting.scorecard.vocabulary import Role, folded

Answers = tuple[list[Option], tuple[int, int] | None]
"""The options, or else the ends of a range."""


def answers_of(question: Question) -> Answers:
    """Of several lists, the one that says what each answer earns."""
    cells = [*question.cells("options"), question.row.at(question.table.points)]
    lists = [_in_rows(question), _in_columns(question), _in_pairs(question), *map(options, cells)]
    found = max(lists, key=lambda each: (is_valued(each), bool(each)))
    ends = next(filter(None, map(score_range, cells)), None)
    if not is_valued(found) and not ends:
        found = _in_guidance(question, found) or found
    if not found and not ends:
        found = _in_drop_down(question)
    labels = [folded(each.label) for each in found]
    if sum(label.startswith("trifft") for label in labels) == 1:  # beside ja and nein, it is N/A
        found = [each for each in found if folded(each.label) != "trifft nicht zu"]
    if found or ends or question.cells("options"):
        return found, None if found else ends
    return _in_heading(question)


def is_valued(answers: list[Option]) -> bool:
    return sum(each.amount is not None for each in answers) > 1


def _in_rows(question: Question) -> list[Option]:
    table, rows = question.table, question.rows

    def repeated(*roles: Role) -> list[int]:
        return [c for c in table.columns(*roles) if sum(bool(row.cells[c]) for row in rows) > 1]

    if not (labels := repeated("options", "guidance")):
        return []
    amounts = repeated("points", "achieved", "most", "deduction", "weight")
    amounts.sort(key=lambda column: len({row.cells[column] for row in rows}) == 1)
    found = []
    for row in rows:
        own = option(row.cells[labels[0]])
        earns = amount(row.cells[amounts[0]]) if amounts else None
        if earns and table.roles[amounts[0]] == "deduction":
            earns = Amount(-abs(earns.value))
        meaning = row.cells[labels[1]] if labels[1:] else own.meaning
        if own.label and not is_not_applicable(own.label):
            found.append(Option(own.label, earns or own.amount, meaning))
    is_list = table.roles[labels[0]] == "options" or is_valued(found)
    return found if is_list and found[1:] else []


def _in_columns(question: Question) -> list[Option]:
    """Under an answer stands what it earns, or what it means, or just a tick."""
    cells = {
        answer: question.row.cells[column].strip("☐□○–—/ ")
        for column, answer in question.table.answers.items()
        if not is_not_applicable(answer.label)
    }
    stated = {
        answer: cell
        for answer, cell in cells.items()
        if amount(cell) or (sum(map(str.isalpha, cell)) > 1 and not is_not_applicable(cell))
    }
    if len(stated) < 2:  # then the others are offered too, and earn what their headings say
        is_tick = question.table.points is not None and any(map(amount, stated.values()))
        stated = dict.fromkeys(cells, "") | ({} if is_tick else stated)
    return [_under(answer, cell) for answer, cell in stated.items()]


def _under(answer: Option, cell: str) -> Option:
    if earns := amount(cell):
        return Option(answer.label, earns)
    if len(cell) < 20 and (words.is_grave(cell) or folded(cell) == "fail"):
        return Option(answer.label, Amount(0), cell)
    return Option(answer.label, answer.amount or option(cell).amount, cell)


def _in_pairs(question: Question) -> list[Option]:
    """Columns such as "Option 1" and "Option 2", perhaps each with its points beside it."""
    table, cells = question.table, question.row.cells
    columns = [
        c for c in table.columns("options") if re.search(r"\d|\b[A-F]$", table.header.cells[c])
    ]
    found = []
    for column in columns:
        if cells[column] and not is_not_applicable((own := option(cells[column])).label):
            has_points = table.roles.get(column + 1) in ("most", "points", "achieved")
            found.append(own._replace(amount=amount(cells[column + 1])) if has_points else own)
    return found if found[1:] else []


def _in_drop_down(question: Question) -> list[Option]:
    """The list of the cell that a reviewer fills in. A form may have been filled in already."""
    for column, entries in sorted(question.row.lists.items()):
        cell = "".join(question.row.cells[column : column + 1])
        heading = "".join(question.table.header.cells[column : column + 1])
        role = words.role_of(heading)
        is_answer = role in ("options", "achieved") and not words.KIND.search(folded(heading))
        if is_answer or (role in (None, "points") and not cell):
            return options("\n".join(entries))
    return []


def _in_guidance(question: Question, listed: list[Option]) -> list[Option]:
    """Such as "Fully 5 points, partly 2, not at all 0": it must run from all points to none."""
    points = amount(question.row.at(question.table.points))
    for cell in question.cells("guidance"):
        found = [each for each in options(cell) if each.amount]
        values = sorted(each.amount.value for each in found if each.amount)
        if not found[1:]:
            continue
        is_whole = values[0] == 0 and (not points or values[-1] in (points.value, 100))
        same = [folded(each.label) for each in found] == [folded(each.label) for each in listed]
        if same or (is_whole and not listed):
            return found
    return []


def _in_heading(question: Question) -> Answers:
    """Such as "Rating (1-5)", above the cells that a reviewer fills in."""
    for heading in question.table.header.cells:
        if words.role_of(heading) in ("options", "achieved", "points"):
            aside = next(iter(ASIDE.findall(heading)), heading)
            found = [each for each in options(aside) if each.amount or words.is_answer(each.label)]
            if found[1:] or score_range(aside):
                return (found, None) if found[1:] else ([], score_range(aside))
    return [], None
