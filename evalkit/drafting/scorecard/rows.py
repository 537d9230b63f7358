"""Sort a table's rows into questions, headings of sections, sums and remarks."""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from evalkit.drafting.scorecard import vocabulary as words
from evalkit.drafting.scorecard.cells import NUMBER, UNIT, amount, options
from evalkit.drafting.scorecard.layout import Row, Table
from evalkit.drafting.scorecard.sections import (
    ORDINAL,
    Section,
    is_wording,
    section_name,
    section_of,
)
from evalkit.drafting.scorecard.vocabulary import Role, folded, tidy

_ONLY_POINTS = re.compile(rf"(?:\w{{1,3}} )*{NUMBER} ?(?:\w+ )?{UNIT}")


class Question(NamedTuple):
    """A question's rows: one, or one for each answer."""

    rows: list[Row]
    section: Section | None
    table: Table

    @property
    def row(self) -> Row:
        return self.rows[0]

    def cells(self, *roles: Role) -> list[str]:
        """What its rows hold in the columns of these kinds."""
        columns = self.table.columns(*roles)
        cells = (row.cells[c] or row.merged.get(c, "") for row in self.rows for c in columns)
        return [cell for cell in dict.fromkeys(cells) if cell]


class Sum(NamedTuple):
    """A row of sums, and how many questions stand above it."""

    row: Row
    stated: list[float]
    after: int


@dataclass
class Contents:
    """What a scorecard's rows turned out to be."""

    questions: list[Question] = field(default_factory=list)
    sums: list[Sum] = field(default_factory=list)
    remarks: list[Row] = field(default_factory=list)

    def read(self, table: Table, section: Section | None = None) -> None:
        """Add the rows of `table`. Until it names a section, they belong to `section`."""
        rows = [_without_headings(row, table) for row in table.rows]
        if rows != table.rows and not words.role_of(table.header.cells[table.question]):
            section = Section(
                section_name(table.header.cells[table.question])[0], table.header.place
            )
        totalling = _totalling_headings(rows, table)
        totals = [at for at, row in enumerate(rows) if _beside_sum(row) == ""]
        is_closed = totals and not words.SUBTOTAL.search(folded(rows[totals[-1]].text))
        end = totals[-1] if is_closed else len(rows)
        heading: Row | None = None  # one that no question has followed yet
        previous: Question | None = None
        for at, row in enumerate(rows):
            is_apart = _is_apart(row.at(table.section) or (section.name if section else ""))
            if self._is_sum(row, table, section):
                self.sums.append(Sum(row, _amounts(row, table), len(self.questions)))
                previous = None
            elif previous and _continues(row, previous):
                previous.rows.append(row)
            elif _leads_in(row, table):
                heading, section, previous = row, section_of(row, table), None
            elif _is_remark(row, table, is_apart):
                self.remarks.append(row)
                previous = None
            elif at in totalling or _is_heading(row, rows[at + 1 :], table, is_apart):
                self.remarks += [heading] if heading else []
                heading, section, previous = row, section_of(row, table), None
            elif at > end and not (is_apart or _is_plainly_a_question(row, table)):
                self.remarks.append(row)  # such as a table of grades under the total
            else:
                named = section_name(row.at(table.section))[0]
                if named and not (
                    section and named in (section.name if heading else [section.name])
                ):
                    self.remarks += [heading] if heading else []
                    section = section_of(row, table, row.at(table.section))
                self.questions.append(previous := Question([row], section, table))
                heading = None
        self.remarks += [heading] if heading else []

    def _is_sum(self, row: Row, table: Table, section: Section | None) -> bool:
        texts = [cell for cell in row.filled if not amount(cell)]
        if not texts:
            return bool(_amounts(row, table)) and not _is_plainly_a_question(row, table)
        rest = _beside_sum(row)
        if rest is not None:
            own = words.SUM_FILLER.sub("", folded(section.name)) if section else ""
            if rest in own or not row.at(table.question) or words.SUBTOTAL.match(folded(texts[0])):
                return True
        if _asks(row, table) or texts[1:] or not row.at(table.question):
            return False
        # Whatever it is called, a sum has the points of the questions above, and little else.
        since = self.sums[-1].after if self.sums else 0
        in_section = [each for each in self.questions if each.section is section]
        return any(
            _is_sum_of(
                row,
                table,
                [q.row for q in run if q.row.sheet == row.sheet],
                is_named=rest is not None,
            )
            for run in (self.questions, self.questions[since:], in_section)
        )


def _is_sum_of(row: Row, table: Table, above: list[Row], is_named: bool) -> bool:
    for column in (table.points, *table.columns("weight"), *table.answers):
        stated, parts = amount(row.at(column)), [amount(each.at(column)) for each in above]
        values = [each.value for each in parts if each and each.value]
        if stated and values[1:] and math.isclose(stated.value, sum(values)):
            empty = [column for column, cell in enumerate(row.cells) if not cell]
            return is_named or any(all(each.at(column) for each in above) for column in empty)
    return False


def _beside_sum(row: Row) -> str | None:
    """What a row says beside "total" and its like. None if it has no such word."""
    texts = [folded(cell) for cell in row.filled if not amount(cell)]
    is_amount = texts and words.role_of(texts[0]) in ("most", "points")
    if is_amount and not words.SUM_FILLER.sub("", texts[0]):
        return ""  # "Points possible", "Final score"
    label = re.sub(r"\(.*\)", "", next((t for t in texts[:2] if words.SUM.search(t)), ""))
    if not 0 < len(label) < 60 or label.endswith("?") or _is_about_passing(label):
        return None
    return words.SUM_FILLER.sub("", words.SUM.sub(" ", label))


def _is_about_passing(text: str) -> bool:
    return bool(
        words.PASS_MARK.search(text) or (words.FAILS.search(text) and re.search(words.UNDER, text))
    )


def _is_apart(section: str) -> bool:
    """Whether a section's questions stand outside the points, and so need have none."""
    others = (words.BONUS, words.DEDUCTIONS, words.NO_SCORE)
    return words.is_grave(section) or any(each.search(folded(section)) for each in others)


def _amounts(row: Row, table: Table) -> list[float]:
    """What a row of sums states. Beside merged cells, it may stand in any column."""
    columns = [table.points, *table.columns("weight", "most", "points"), *table.answers]
    cells = [row.at(column) for column in columns if row.at(column)] or [
        number
        for column, cell in enumerate(row.cells)
        if table.roles.get(column) not in ("achieved", "number")
        for number in re.findall(rf"(?<![\w.]){NUMBER}(?= ?{UNIT}|$)", folded(cell))
    ]
    return [found.value for cell in cells if (found := amount(cell))]


def _without_headings(row: Row, table: Table) -> Row:
    """A section's row may repeat the header beside its name."""
    if not row.at(table.points) or row.at(table.points) != table.header.at(table.points):
        return row
    pairs = zip(row.cells, table.header.cells, strict=True)
    return row._replace(cells=["" if cell == above else cell for cell, above in pairs])


def _continues(row: Row, previous: Question) -> bool:
    """Whether the row holds a further answer to the question above, or more of its guidance."""
    table, first = previous.table, previous.rows[0]
    naming = [table.question, table.section, table.title, *table.columns("number")]
    if any(row.at(column) not in ("", first.at(column)) for column in naming):
        return False
    listed = [each for column in table.columns("options") for each in options(row.cells[column])]
    if listed and all(words.is_answer(each.label) for each in listed):  # it has a whole list
        return False
    used = [column for column, cell in enumerate(row.cells) if cell and column not in naming]
    return all(column in table.roles or column in table.answers for column in used) and any(
        table.roles.get(column) in ("options", "guidance") for column in used
    )


def _is_scored(row: Row, table: Table) -> bool:
    """Whether anything but points says how the row is answered."""
    columns = [*table.columns("options", "knock_out", "must_pass"), *table.answers]
    cells = [row.cells[column] for column in columns if column != table.question]
    points = row.at(table.points)
    cells += [row.merged.get(column, "") for column in columns]
    return any(c and c != row.at(table.question) for c in cells) or bool(
        points and points != row.at(table.question) and not amount(points)
    )


def _asks(row: Row, table: Table) -> bool:
    return row.at(table.question).rstrip("* ").endswith(("?", "？"))


def _number(row: Row, table: Table) -> str:
    return next((tidy(row.cells[column]) for column in table.columns("number")), "")


def _is_plainly_a_question(row: Row, table: Table) -> bool:
    return _asks(row, table) or _is_scored(row, table) or bool(amount(_number(row, table)))


def _is_remark(row: Row, table: Table, is_apart: bool) -> bool:
    """A pass mark, a legend, a footnote, a line for a signature, or points with no question."""
    question = row.at(table.question)
    if words.role_of(question) in ("achieved", "points") and re.search(r"/ ?\d+$", row.text):
        return True  # a line for the result, such as "Score: /10"
    has_stake = any(row.at(column) for column in (table.points, *table.columns("weight")))
    if not has_stake and _ONLY_POINTS.fullmatch(folded(question)):
        return True
    if any(map(str.isalpha, question)) and _is_plainly_a_question(row, table):
        return False
    label = folded(next(filter(is_wording, row.cells[: table.question + 1]), ""))
    has_figure = re.search(r"\d\d|0\.\d", row.text)
    is_short = len(words.PASS_MARK.sub("", label).encode()) < 20 or len(row.filled) == 1
    if _is_about_passing(label) and has_figure and is_short:
        return True
    if question and amount(row.at(table.points)):
        return False
    if not label or label[0] in "*★" or "__" in row.text or words.FOOT.search(label):
        return True
    if question and (is_apart or len(row.filled) > 1):
        return label.endswith(":")
    if question and table.section is not None and table.points is not None:
        return True  # a heading would stand in the column of sections
    is_long = len(re.sub(r"\(.*\)", "", label).encode()) > (40 if label[-1] in ".。" else 70)
    return sum(map(is_wording, row.filled)) > 2 or (is_long and _has_more(table))


def _leads_in(row: Row, table: Table) -> bool:
    """Such as "Automatic failures | Any yes below gives a score of zero"."""
    is_valued = amount(row.at(table.points)) or _asks(row, table)
    opens = row.at(table.section) and words.LEAD_IN.search(folded(row.at(table.question)))
    return bool(opens and not is_valued)


def _is_heading(row: Row, below: list[Row], table: Table, is_apart: bool) -> bool:
    """Whether the row has a text, but no question."""
    if not row.at(table.question):
        return True
    if _asks(row, table) or _is_scored(row, table):
        return False
    following = next(iter(below), row)
    number, next_number = _number(row, table), _number(following, table)
    if number and next_number.startswith(f"{number.rstrip('.')}."):
        return True
    if ORDINAL.fullmatch(number) and next_number[-1:].isdigit():
        return True
    if len(row.filled) > 1:  # with points, it may head questions that have none
        is_bare = _asks(following, table) and not following.at(table.points)
        has_points = row.at(table.points) and not number and table.section is None
        return bool(has_points and is_bare and not _is_scored(following, table))
    return _has_more(table) and (not is_apart or bool(amount(following.at(table.points))))


def _has_more(table: Table) -> bool:
    """Whether most questions' rows hold more than a statement, so that a bare one stands out."""
    rows = [row for row in table.rows if row.at(table.question)]
    return 2 * sum(len(row.filled) > 1 or _asks(row, table) for row in rows) >= len(rows)


def _totalling_headings(rows: list[Row], table: Table) -> set[int]:
    """The headings of a table in which each section opens with the sum of its questions' points."""
    column = next(iter(table.columns("weight")), None) if table.points is None else table.points
    valued = [
        (at, found.value)
        for at, row in enumerate(rows)
        if (found := amount(row.at(column))) and _beside_sum(row) != ""
    ]
    headings: set[int] = set()
    left = 0.0
    for at, value in valued:
        if not math.isclose(left, 0, abs_tol=1e-6):
            left -= value
        elif value > 0:
            if _asks(rows[at], table) or _is_scored(rows[at], table) or rows[at].at(table.section):
                return set()
            headings.add(at)
            left = value
    whole = math.isclose(left, 0, abs_tol=1e-6) and len(valued) > 2 * len(headings) > 2
    return headings if whole else set()
