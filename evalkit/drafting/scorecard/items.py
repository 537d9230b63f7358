"""What the sheet says about one question: its wording, its answers, its points and its marks."""

import re
from dataclasses import dataclass, field

from evalkit.drafting.scorecard import vocabulary as words
from evalkit.drafting.scorecard.answers import answers_of, is_valued
from evalkit.drafting.scorecard.cells import (
    ASIDE,
    NUMBER,
    UNIT,
    Option,
    amount,
    is_not_applicable,
    options,
    score_range,
)
from evalkit.drafting.scorecard.layout import is_for_sections
from evalkit.drafting.scorecard.rows import Question
from evalkit.drafting.scorecard.sections import Section
from evalkit.drafting.scorecard.vocabulary import folded, is_grave

_NUMBERING = re.compile(
    r"^(?:[A-Z]?\d+(?:\.\d+)+[.)]?\s+|[A-Z]?\d+(?:[.):]\s+|[、．]|\.(?=[^\x00-\u2fff])))"
)
_PARTIAL = re.compile(rf"{NUMBER} ?(?!%|分钟){UNIT}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Unplaced(ValueError):
    """A question cannot go into the rubric. The message says why."""


@dataclass
class Item:
    """A question of the scorecard."""

    place: str
    section: Section | None
    text: str
    title: str = ""
    guidance: list[str] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)
    range: tuple[int, int] | None = None
    kind: str = ""
    """What the sheet says on how it is answered."""
    points: float | None = None
    """Negative for what a fault costs."""
    weight: float | None = None
    knock_out: bool = False
    must_pass: bool = False
    unscored: bool = False
    worth: float = 0
    """What it counts in the rubric, once points and weights are put together."""
    assumed: list[str] = field(default_factory=list)


def read_item(question: Question, signs: str = "") -> Item:
    """`signs` are those that a footnote explains as knock-out marks. Raises `Unplaced`."""
    row, table = question.row, question.table
    text = _NUMBERING.sub("", " ".join(row.at(table.question).split()).lstrip("☐□○◯•· "))
    item = Item(row.place, question.section, text, " ".join(row.at(table.title).split()))
    item.options, item.range = answers_of(question)
    item.kind = folded(" ".join(question.cells("options")))
    _read_asides(item, question, signs)
    name, _, rest = item.text.replace("：", ":").partition(":")
    if item.unscored and (listed := options(rest)):  # `Call type (not scored): New / Change`
        item.text, item.options = name.strip(), listed
    _read_points(item, question)
    _read_weight(item, question)
    _read_marks(item, question)
    if item.knock_out and _is_outside_the_grades(item, question):
        item.options, item.range, item.points = [], None, None
    _read_guidance(item, question)
    return item


def _is_outside_the_grades(item: Item, question: Question) -> bool:
    """Whether it has no points, and its answers are only those that head the table."""
    cells = [question.row.at(column) for column in question.table.answers]
    asides = ASIDE.findall(question.row.at(question.table.question))
    stated = map(amount, [question.row.at(question.table.points), *cells, *asides])
    own = [*question.cells("options"), *question.row.lists]
    is_bare = not (any(each and each.value for each in stated) or item.weight or own)
    return is_bare and sum(not _is_blank(cell) for cell in cells) < 2


def _read_asides(item: Item, question: Question, signs: str) -> None:
    """Points and marks may stand in the question itself: `Greets the customer (5 points)`."""
    has_points = question.row.at(question.table.points)
    for aside in ASIDE.finditer(item.text):
        said = aside[1]
        if not has_points and not said.isdigit() and (found := amount(said)):
            item.points = found.value
        elif len(said) < 25 and is_grave(said):
            item.knock_out = True
        elif words.NO_SCORE.fullmatch(folded(said)):
            item.unscored = True
        else:
            continue
        item.text = item.text.replace(aside[0], " ").strip() or item.text
    if any(set(cell[0] + cell[-1]) & set(signs) for cell in question.row.filled):
        item.text, item.knock_out = item.text.strip(f"{signs} ") or item.text, True


def _read_points(item: Item, question: Question) -> None:
    table = question.table
    cell = question.row.at(table.points)
    if amount(cell):
        values = [each.value for row in question.rows if (each := amount(row.at(table.points)))]
        if values[1:] and not is_valued(item.options):
            raise Unplaced("it has points in several rows; give each row its own question")
        item.points = max(values)
        if table.points in table.columns("deduction"):
            item.points = -max(map(abs, values))
    elif ends := score_range(cell):
        item.points = ends[1]
    elif not (
        is_valued(options(cell)) or _lists_known(cell) or is_grave(cell) or _says_nothing(cell)
    ):
        raise Unplaced(f"its points, “{cell}”, are no number")
    costs = [abs(each.value) for each in map(amount, question.cells("deduction")) if each]
    if not item.points and any(costs):
        item.points = -max(costs)
    earned = [each.amount.value for each in item.options if each.amount and not each.amount.percent]
    if item.points is None and earned:
        item.points = max(earned) or min(earned)
    said = [cell, *question.cells("options", "weight")]
    item.unscored |= any(len(text) < 30 and words.NO_SCORE.search(folded(text)) for text in said)


def _read_weight(item: Item, question: Question) -> None:
    for column in question.table.columns("weight"):
        cell = question.row.cells[column]
        if is_for_sections(question.table, column):
            continue
        if found := amount(cell):
            item.weight = found.value
        elif not (_says_nothing(cell) or is_grave(cell)):
            raise Unplaced(f"its weight, “{cell}”, is no number")


def _read_marks(item: Item, question: Question) -> None:
    table = question.table
    item.must_pass = any(_is_marked(item, cell) for cell in question.cells("must_pass"))
    if table.question in table.columns("knock_out"):
        item.knock_out = True
    elif marks := question.cells("knock_out"):
        item.knock_out |= any(_is_marked(item, cell) for cell in marks)
        return
    cells = [row.at(column) for row in question.rows for column in (table.points, *table.answers)]
    cells += question.cells("options", "weight", "deduction")
    item.knock_out |= any(len(cell) < 20 and is_grave(cell) for cell in cells)
    graded = [question.row.at(column) for column in table.answers]
    item.knock_out |= any(map(amount, graded)) and "fail" in map(folded, graded)
    if item.knock_out:
        return
    remarks = [*cells, *question.cells("guidance", "filled_in")]
    if item.section and is_grave(item.section.name):
        item.knock_out = True
        item.assumed.append(f"it stands under “{item.section.name}”, so it is a knock-out")
    elif any(words.KNOCK_OUT.search(folded(cell)) and is_grave(cell) for cell in remarks):
        item.knock_out = True
        item.assumed.append("a remark in its row calls it a knock-out, so it is one")


def _is_marked(item: Item, cell: str) -> bool:
    said = re.sub(r" ?[(,:–-] ?\w.*", "", folded(cell))  # "Yes (if recorded)"
    if words.MARKED.fullmatch(said) or is_grave(cell):
        return True
    if not (_says_nothing(said) or words.NOT_GRAVE.search(folded(cell))):
        item.assumed.append(f"“{cell}” is no known mark, so it is taken as none")
    return False


def _read_guidance(item: Item, question: Question) -> None:
    used = {text for each in item.options for text in (each.label, each.meaning)}
    item.guidance = [
        cell
        for cell in question.cells("guidance")
        if not (
            cell in used
            or _only_lists(cell, item.options)
            or (_says_nothing(cell) and len(cell) < 20)
            or _is_only_a_mark(cell)
        )
    ]
    if not item.options and not item.range and _loses_by_the_fault(item):
        item.range = 0, int(item.points or 0)
        item.assumed.append(f"each fault costs points, so it is rated from 0 to {item.range[1]}")
    if not item.options and not item.range:
        if any(_PARTIAL.search(folded(cell)) for cell in item.guidance) and (item.points or 0) > 0:
            item.assumed.append("its guidance names points, but it earns all or none: yes or no")
        for cell in question.cells("options"):
            if words.FREE_TEXT.fullmatch(folded(cell)):
                raise Unplaced("it asks for free text, which is not scored")
            if _DATE.match(cell):
                raise Unplaced(f"its answers are the date {cell[:10]}; format the cell as text")
            kinds = (words.GRAVE, words.BINARY, words.BONUS, words.DEDUCTIONS)
            if not (
                _says_nothing(cell)
                or words.is_answer(cell)
                or any(k.search(folded(cell)) for k in kinds)
            ):
                item.guidance.append(cell)
                item.assumed.append(f"“{cell}” lists no answers, so it is asked as yes or no")
    for column in question.table.columns("applies"):
        cell = question.row.cells[column]
        if not (_is_blank(cell) or words.MARKED.fullmatch(folded(cell))):
            item.guidance.append(f"{question.table.header.cells[column]}: {cell}")


def _loses_by_the_fault(item: Item) -> bool:
    """Whether a fault costs a part of its points, as in "Deduct 2 points for each typo"."""
    costs = (int(a or b) for cell in item.guidance for a, b in words.COSTS.findall(folded(cell)))
    return item.points in range(2, 101) and any(0 < cost < (item.points or 0) for cost in costs)


def _only_lists(cell: str, answers: list[Option]) -> bool:
    """Whether it holds nothing but the answers. In `Recaps: yes 5, no 0` there is more."""
    if not answers or options(cell) != answers:
        return False
    opening = folded(cell).partition(folded(answers[0].label))[0]
    return len(re.sub(rf"{UNIT}|[\W\d]", "", opening)) < 2


def _lists_known(cell: str) -> bool:
    return any(words.is_answer(each.label) for each in options(cell))


def _is_only_a_mark(cell: str) -> bool:
    return len(cell.encode()) < 20 and bool(words.KNOCK_OUT.search(folded(cell)))


def _is_blank(cell: str) -> bool:
    return bool(words.UNMARKED.fullmatch(folded(cell))) or is_not_applicable(cell)


def _says_nothing(cell: str) -> bool:
    return _is_blank(cell) or bool(words.NO_SCORE.search(folded(cell)))
