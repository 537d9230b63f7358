"""A scorecard's sections: their names, and the points or weights that stand beside them."""

import re
from dataclasses import dataclass

from evalkit.drafting.scorecard.cells import NUMBER, UNIT, Amount, amount
from evalkit.drafting.scorecard.layout import Row, Table, is_for_sections
from evalkit.drafting.scorecard.vocabulary import tidy

_STATED = re.compile(
    rf"(?i)[(\[【,:–—-]? ?(?:max\w*\.?|total|weight|gewicht\w*|共|满分|权重|占)?:? ?"
    rf"(?:({NUMBER} ?{UNIT})|(?<=\()({NUMBER})(?=\)))(?: ?(?:max\.?|total|possible))?[)\]】]?$"
)
ORDINAL = re.compile(r"(?:[A-Z]|[IVX]+|[一二三四五六七八九十]+)[.、)]?|\([一二三四五六七八九十]+\)")


@dataclass(eq=False)
class Section:
    """A section, with the points or the weight that the sheet gives it."""

    name: str
    place: str
    stated: Amount | None = None
    is_weight: bool = False


def section_of(row: Row, table: Table, named: str = "") -> Section:
    """The section that a heading opens, or that a question's row names."""
    first = named or next((cell for cell in row.filled if is_wording(cell)), row.filled[0])
    name, stated = section_name(first)
    columns = table.columns("weight", "most", "points")
    if named:
        columns = [column for column in columns if is_for_sections(table, column)]
    for column in columns:
        if given := amount(row.cells[column]):
            return Section(name, row.place, given, given.percent or table.roles[column] == "weight")
    return Section(name, row.place, stated, bool(stated and stated.percent))


def section_name(cell: str) -> tuple[str, Amount | None]:
    """`Opening (20 points)` as its name and its amount."""
    text = re.sub(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])", "", tidy(cell))
    found = _STATED.search(text)
    stated = amount(found[1] or found[2]) if found else None
    if not (found and found.start() and stated and stated.value):
        return text.rstrip(":"), None
    name = text[: found.start()].strip(" :,-–—")
    return name + ")" * (name.count("(") > name.count(")")), stated


def is_wording(cell: str) -> bool:
    return sum(map(str.isalpha, cell)) > 1 and not ORDINAL.fullmatch(tidy(cell))
