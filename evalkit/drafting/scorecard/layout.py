"""Find the tables of questions in a sheet, and what each of their columns holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from evalkit.drafting.scorecard import vocabulary as words
from evalkit.drafting.scorecard.cells import Option, amount, option, options, score_range
from evalkit.drafting.scorecard.vocabulary import Role, folded, role_of

_CODE = re.compile(r"[A-Z]{1,3}[- ]?\d{1,3}")
_OUTLINE = re.compile(r"\d{1,2}(?:\.\d{1,2})*\.?")
_TEXTS: tuple[Role, ...] = ("question", "item", "guidance", "section")
AMOUNTS: tuple[Role, ...] = ("most", "points", "weight", "deduction", "achieved")


class Row(NamedTuple):
    """A row of a sheet. All rows of one sheet are equally long."""

    sheet: str
    number: int
    cells: list[str]
    merged: dict[int, str]
    """By column, the text of a merged cell that begins further up."""
    lists: dict[int, list[str]]
    """By column, the entries of a cell's drop-down list."""
    axis: str = "row"

    @property
    def place(self) -> str:
        return f"{self.sheet}, {self.axis} {self.number}"

    @property
    def filled(self) -> list[str]:
        return list(dict.fromkeys(cell for cell in self.cells if cell))

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.filled).split())

    def at(self, column: int | None) -> str:
        return "" if column is None else self.cells[column]


@dataclass
class Table:
    """The rows under one header, and the columns' numbers by what they hold."""

    header: Row
    rows: list[Row]
    question: int = 0
    title: int | None = None
    """A short name that stands beside the question."""
    section: int | None = None
    points: int | None = None
    answers: dict[int, Option] = field(default_factory=dict)
    """The columns that are each headed by one answer."""
    roles: dict[int, Role] = field(default_factory=dict)
    unused: list[int] = field(default_factory=list)

    def columns(self, *roles: Role) -> list[int]:
        return [column for role in roles for column, own in self.roles.items() if own == role]

    def cells(self, column: int) -> list[str]:
        """What a column holds, apart from the rows of sums and those with a single cell."""
        rows = [row for row in self.rows if len(row.filled) > 1] or self.rows
        return [r.cells[column] for r in rows if r.cells[column] and not _may_be_sum(r)]


def tables(rows: Sequence[Row], loosely: bool = False) -> tuple[list[Row], list[Table]]:
    """The rows outside any table, and the tables. `loosely` takes a header that says little."""
    starts = [at for at, row in enumerate(rows) if is_header(row, first=True)]
    starts = starts[:1] + [at for at in starts[1:] if is_header(rows[at], first=False)]
    if not starts and loosely:
        loose = [at for at, row in enumerate(rows) if _is_loose_header(row)]
        starts = sorted(loose, key=lambda at: len(rows[at].filled) == 1)[:1]  # It may be a title.
        asking = [row for row in rows if any(cell.endswith(("?", "？")) for cell in row.cells)]
        if not starts and len(asking) >= 0.7 * len(rows) > 0:
            return _without_header(rows)
    outside, found = list(rows[: starts[0]] if starts else rows), []
    for start, end in pairwise([*starts, len(rows)]):
        if table := _table(rows[start], list(rows[start + 1 : end])):
            found.append(table)
        else:
            outside += rows[start:end]
    # Beside the questions, a form may have a block for its reviewer, or an overview of sections.
    others = [t for t in found if role_of(t.header.cells[t.question]) in (None, "section")]
    for table in others if len(others) < len(found) else []:
        found.remove(table)
        outside += [table.header, *table.rows]
    return outside, found


def _without_header(rows: Sequence[Row]) -> tuple[list[Row], list[Table]]:
    table = _table(rows[0]._replace(cells=[""] * len(rows[0].cells)), list(rows))
    return ([], [table]) if table else (list(rows), [])


def is_header(row: Row, first: bool) -> bool:
    """Within a table, a row of data may have words such as "notes" and "critical" too."""
    names = [cell for cell in row.filled if not amount(cell)]
    roles = [role_of(cell) for cell in names]
    known = sum(bool(role or _answer(cell)) for role, cell in zip(roles, names, strict=True))
    numbers = len(row.filled) - len(names)
    texts = [cell for role, cell in zip(roles, names, strict=True) if role in _TEXTS]
    if not texts or numbers == 1 or (len(set(roles) - {None}) < 2 and known + numbers < 3):
        return False
    if first:
        labels = sum(cell.endswith((":", "：")) for cell in names)  # a form's "Agent:", "Date:"
        return (known >= 3 or known > len(names) / 2) and not 0 < labels < len(names)
    is_plain = known >= 4 and {"question", "item"} & set(roles) and set(AMOUNTS) & set(roles)
    is_short = known >= 0.75 * len(names) and all(len(text.encode()) <= 25 for text in texts)
    return bool(is_plain or is_short) and not numbers


def _is_loose_header(row: Row) -> bool:
    roles = {role_of(cell) for cell in row.filled if len(cell.split()) <= 3}
    if any(map(amount, row.filled)) or any(cell.endswith((":", "：")) for cell in row.filled):
        return False
    if len(row.filled) == 1:
        return bool(roles & {"question", "item"})
    return bool(roles & {"question", "item", "most", "points", "weight", "deduction"})


def _answer(heading: str) -> Option | None:
    """The answer that heads a column: `Yes`, `Partly (50%)`, `3`."""
    if not heading or options(heading) or score_range(heading):
        return None
    bare = words.POINTS_FOR.sub("", folded(heading)).strip(" ():\"'")
    if bare != folded(heading) and words.share_of(bare) is not None:  # "Points (Yes)"
        start = folded(heading).rindex(bare)
        return Option(words.tidy(heading)[start : start + len(bare)])
    found = option(heading)
    valued = found.amount is not None and not role_of(found.label)
    return found if valued or words.is_answer(found.label) else None


def _may_be_sum(row: Row) -> bool:
    return any(len(cell) < 40 and words.SUM.search(folded(cell)) for cell in row.filled[:2])


def _table(header: Row, rows: list[Row]) -> Table | None:
    if rows and (_continues_header(rows[0]) or _is_truer_header(rows[0], header)):
        lower = zip(header.cells, rows.pop(0).cells, strict=True)
        header = header._replace(cells=[_joined(upper, below) for upper, below in lower])
    table = Table(header, rows)
    table.answers = _answer_columns(table)
    unknown = []
    for column, heading in enumerate(header.cells):
        if column in table.answers or not (cells := table.cells(column)):
            continue
        if column == 0 and not role_of(heading) and all(map(_OUTLINE.fullmatch, cells)):
            table.roles[column] = "number"
        elif role := _role(heading, cells):
            table.roles[column] = role
        else:
            unknown.append(column)
    first = next((cells for c in range(len(header.cells)) if (cells := table.cells(c))), [])
    is_legend = len(set(first)) == len(first) > 1 and all(map(words.is_answer, first))
    if is_legend or not _find_question(table, unknown):
        return None
    _find_points(table, unknown)
    left = [
        c for c in unknown if c not in (table.question, table.title, table.section, table.points)
    ]
    table.unused = sorted(left + table.columns("filled_in"))
    return table


def _answer_columns(table: Table) -> dict[int, Option]:
    """The known answers, those between them, and a last one that is known by its zeros."""
    headings = table.header.cells
    known = {at: found for at, cell in enumerate(headings) if (found := _answer(cell))}
    labels = [found.label for found in known.values()]
    known = {at: a for at, a in known.items() if labels.count(a.label) == 1}  # not Call 1, Call 2
    if len(known) < 2:  # a lone "No" heads the questions' numbers
        return {}
    start, end = min(known), max(known) + 1
    start = start if start + 1 in known else sorted(known)[1]
    if headings[end:] and not role_of(headings[end]) and "0" in table.cells(end):
        end += 1
    return {at: known.get(at) or option(headings[at]) for at in range(start, end) if headings[at]}


def _continues_header(row: Row) -> bool:
    """A second line of headings, under a merged one."""
    named = [cell for cell in row.filled if role_of(cell) or _answer(cell)]
    numbers = sum(bool(amount(cell)) for cell in named)
    short = all(len(cell.encode()) <= 30 for cell in named)
    return len(row.filled) == len(named) > 1 and short and numbers in (0, len(named))


def _is_truer_header(row: Row, above: Row) -> bool:
    """Whether the row above only groups the columns that this one names."""
    own, theirs = ({*map(role_of, each.filled)} - {None} for each in (row, above))
    bare = not any(map(amount, row.filled)) and len(row.filled) > len(above.filled)
    return bare and len(own) > max(len(theirs), 2) and is_header(row, first=True)


def _joined(upper: str, lower: str) -> str:
    if _answer(upper) and amount(lower):
        return f"{upper} ({lower})"
    return lower or upper


def _role(heading: str, cells: list[str]) -> Role | None:
    """What the heading says, unless the cells say otherwise."""
    role = role_of(heading)
    if words.PASS_MARK.search(folded(heading)) and len(set(cells)) == 1 and amount(cells[0]):
        return None
    lists = [found for cell in cells if (found := options(cell))]
    answers = sum(all(o.amount or words.is_answer(o.label) for o in found) for found in lists)
    if role in (*_TEXTS, None) and all(map(_CODE.fullmatch, cells)):
        return "number"
    if role in _TEXTS and all(map(amount, cells)):
        return "number"
    if role == "options" and words.KIND.search(folded(heading)) and not lists:
        marks = (
            words.GRAVE,
            words.BINARY,
            words.FREE_TEXT,
            words.NO_SCORE,
            words.BONUS,
            words.DEDUCTIONS,
        )
        tells = any(score_range(c) or any(m.search(folded(c)) for m in marks) for c in cells)
        return role if tells else None
    if role is None and 2 * answers >= len(cells):
        return "options"
    if role is None and all(len(cell) < 20 for cell in cells):
        return "knock_out" if any(words.GRAVE.search(folded(cell)) for cell in cells) else None
    if role in AMOUNTS and not any(amount(c) or score_range(c) for c in cells) and not answers:
        return None if _is_prose(cells) else "filled_in" if role == "achieved" else role
    return role


def _is_prose(cells: list[str]) -> bool:
    return 2 * sum(len(cell.encode()) >= 12 and not amount(cell) for cell in cells) > len(cells)


def _has_words(cells: list[str]) -> bool:
    return 2 * sum(sum(map(str.isalpha, cell)) > 1 for cell in cells) > len(cells)


def _find_question(table: Table, unknown: list[int]) -> bool:
    """Sections repeat or leave gaps; the question is the first text that each row has its own."""

    def variety(column: int) -> int:
        return len(set(table.cells(column)))

    texts = [c for c in sorted(table.columns(*_TEXTS) + unknown) if _has_words(table.cells(c))]
    texts = texts or [c for c in table.columns("knock_out") if _is_prose(table.cells(c))]
    if not texts:
        return False
    asking = [c for c in texts if 2 * sum(t[-1] in "?？" for t in table.cells(c)) > variety(c)]
    named = [c for c in texts if table.roles.get(c) == "question"]
    items = [c for c in texts if table.roles.get(c) == "item"]
    candidates = named or asking or (items if items and _lists_answers(table) else texts)
    enough = 0.85 * max(map(variety, candidates))
    full = [c for c in candidates if variety(c) >= enough]
    wanted = [c for c in full if c in items][-1:] or [
        c for c in full if c not in table.columns("section")
    ]
    table.question = (wanted or full)[0]
    if table.roles.get(table.question) != "knock_out":
        table.roles[table.question] = "question"
    before = [c for c in texts if c < table.question and c not in table.columns("guidance")]
    own = [c for c in before if variety(c) >= 0.85 * variety(table.question)]
    sections = [c for c in table.columns("section") if c != table.question]
    table.section = next(iter(sections or [c for c in before if c not in own]), None)
    table.title = next((c for c in reversed(before) if c != table.section), None)
    for column in table.columns("item", "question", "guidance", "section"):
        if column in (table.title, table.section):
            table.roles[column] = "section" if column == table.section else "item"
        elif column != table.question:
            table.roles[column] = "guidance"
    return True


def _lists_answers(table: Table) -> bool:
    """Whether each answer has a row of its own: then the points come down to 0 again and again."""
    amounts = (map(amount, table.cells(column)) for column in table.columns(*AMOUNTS))
    return any(sum(1 for each in column if each and not each.value) > 1 for column in amounts)


def _find_points(table: Table, unknown: list[int]) -> None:
    def counts(column: int) -> bool:
        cells = table.cells(column)
        return 2 * sum(bool(amount(cell)) for cell in cells) > len(cells)

    beside = [column + 1 for column in table.columns("options")]
    paired = beside if sum(column in table.columns(*AMOUNTS) for column in beside) > 1 else []
    own = [
        c for c in table.columns("most", "points") if not (c in paired or is_for_sections(table, c))
    ]
    if not (own or paired or table.columns("weight") or table.answers):
        unnamed = [c for c in unknown if c > table.question and counts(c)]
        own = table.columns("deduction", "achieved") or unnamed
    table.points = next(iter(own or table.columns("deduction")), None)


def is_for_sections(table: Table, column: int) -> bool:
    """Whether a column of amounts gives each section's, and not each question's."""
    if words.SECTION.search(folded(table.header.cells[column])):
        return True
    if table.section is None:
        return False
    rows = [row for row in table.rows if row.at(table.question) and not _may_be_sum(row)]
    opening = {row.at(table.section): row.number for row in reversed(rows)}
    opening.pop("", None)
    valued = {row.number for row in rows if amount(row.cells[column])}
    # Where only a section's first row has an amount, that is a merged cell.
    return valued <= set(opening.values()) and len(valued) > 1 and len(opening) < 0.7 * len(rows)
