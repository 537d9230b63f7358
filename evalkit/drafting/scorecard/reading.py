"""From a scorecard's file to the draft of a rubric."""

import re
from pathlib import Path

from evalkit.drafting.draft import Draft, Entry, Note
from evalkit.drafting.scorecard import points
from evalkit.drafting.scorecard.cells import NUMBER
from evalkit.drafting.scorecard.dimensions import add_item
from evalkit.drafting.scorecard.items import Item, Unplaced, read_item
from evalkit.drafting.scorecard.layout import Row
from evalkit.drafting.scorecard.remarks import Remarks, read_remarks
from evalkit.drafting.scorecard.rows import Contents
from evalkit.drafting.scorecard.sections import Section, section_of
from evalkit.drafting.scorecard.sheets import NO_TABLE, Sheet, choose, read_sheets
from evalkit.drafting.scorecard.vocabulary import PASS_MARK, folded
from evalkit.readers.source import Source
from evalkit.rubric.model import Dimension, Rubric
from evalkit.rubric.scales import spelling
from evalkit.support.errors import InputError
from evalkit.text.languages import language_of
from evalkit.text.plain import plain_text, shortened
from evalkit.words import Language, Words

_LANGUAGES: dict[str, Language] = {"de": "de", "zh": "zh"}


def draft_scorecard(path: Path, sheet: str | None = None) -> Draft:
    """The rubric for a workbook or a CSV file. `sheet` picks one of a workbook's sheets."""
    draft = Draft({"name": plain_text(path.stem).strip() or "scorecard"})
    draft.about = (
        f"From {path.name}. A dimension's weight is its points, and a transcript's score is its "
        "share of the points that applied, from 0 to 100. A knock-out is `critical`: failing it "
        "gives a score of 0."
    )
    found = read_sheets(Source(path), sheet)
    chosen, contents = choose(found, draft), Contents()
    for each in chosen:
        draft.left_out += each.struck
        _read_tables(each, contents, draft, Section(each.name, each.place) if chosen[1:] else None)
    own = [row for each in chosen for row in each.outside] + contents.remarks
    elsewhere = [row for s in found if not s.tables for row in s.outside]
    remarks = read_remarks(own + [each.row for each in contents.sums] + elsewhere)
    items = _add_questions(draft, contents, remarks, chosen[0].place)
    titles = [row for each in chosen for row in each.outside[:1] if len(row.filled) == 1]
    for row in remarks.others:
        if row in own and row not in titles:
            _leave_out(draft, row, row.text, "it is no scored question")
    for row, text in remarks.asides:
        _leave_out(draft, row, text, "this remark is not applied")
    draft.assumed += points.mismatches(items, contents.sums)
    _set_pass_mark(draft, remarks, points.total(list(filter(None, items))), chosen[0].place)
    for notes in (draft.assumed, draft.left_out):
        notes.sort(key=lambda note: re.sub(r"\d+$", lambda row: row[0].zfill(7), note.place))
    draft.assumed = _together(draft.assumed)
    return draft


def _together(notes: list[Note]) -> list[Note]:
    """What holds for several rows or columns of a sheet is said once."""
    numbers: dict[tuple[str, str], list[str]] = {}
    for place, text in notes:
        line = re.fullmatch(r"(.*, (?:row|column)) (\d+)", place)
        numbers.setdefault((line[1] if line else place, text), []).extend([line[2]] if line else [])
    return [
        Note(f"{place}{'s' * bool(own[1:])} {', '.join(own)}" if own else place, text)
        for (place, text), own in numbers.items()
    ]


def _read_tables(sheet: Sheet, contents: Contents, draft: Draft, section: Section | None) -> None:
    for table in sheet.tables:
        # Where each section has a table of its own, its name stands above the header.
        above = sheet.outside if table is sheet.tables[0] else contents.remarks
        near = [row for row in above if 0 < table.header.number - row.number <= 2]
        if sheet.tables[1:] and table.section is None and near and len(near[-1].filled) <= 2:
            above.remove(near[-1])
            section = section_of(near[-1], table)
        elif table is not sheet.tables[0] and contents.questions:
            is_repeated = table.header.cells == sheet.tables[0].header.cells
            section = contents.questions[-1].section if is_repeated else None
        contents.read(table, section)
        for column in table.unused:
            name = table.header.cells[column] or column + 1
            values = set(table.cells(column))
            if PASS_MARK.search(folded(str(name))) and len(values) == 1:  # as tools export it
                contents.remarks.append(table.header._replace(cells=[str(name), *values]))
            else:
                draft.left_out.append(Note(table.header.place, f"the column “{name}” is not used"))


def _add_questions(
    draft: Draft, contents: Contents, remarks: Remarks, place: str
) -> list[Item | None]:
    """An item for each question, or None where it is left out."""
    items: list[Item | None] = []
    for question in contents.questions:
        try:
            items.append(read_item(question, remarks.signs))
        except Unplaced as cause:
            items.append(None)
            _leave_out(draft, question.row, question.row.at(question.table.question), cause)
    read = list(filter(None, items))
    spelled: dict[str, str] = {}
    for section in filter(None, (item.section for item in read)):
        section.name = spelled.setdefault(spelling(section.name), section.name)
    draft.assumed += points.weigh(read, place)
    say = Words(_LANGUAGES.get(language_of(" ".join(item.text for item in read)), "en"))
    for at, item in [(at, item) for at, item in enumerate(items) if item]:
        try:
            add_item(draft, item, remarks.legend, say)
        except Unplaced as cause:
            items[at] = None
            _leave_out(draft, contents.questions[at].row, item.text, cause)
    if not draft.dimensions:
        raise InputError(*(draft.left_out[-1] if items else (place, NO_TABLE)))
    if draft.rules and not points.total(read):
        start = {"name": draft.new_name("start"), "check": "state", "path": "`true`"}
        draft.rules.insert(0, Entry(start, "With no deduction, a transcript has 100 points."))
    return items


def _leave_out(draft: Draft, row: Row, text: str, cause: object) -> None:
    draft.left_out.append(Note(row.place, f"“{shortened(' '.join(text.split()), 80)}”: {cause}"))


def _set_pass_mark(draft: Draft, remarks: Remarks, total: float, place: str) -> None:
    mark = usual = Rubric.model_fields["pass_mark"].default
    note: Note | None = Note(place, f"no pass mark was found, so it is {usual}%")
    if remarks.pass_mark:
        row, (value, percent) = remarks.pass_mark
        if not percent and (mean := _as_mean_rating(draft, value)):
            mark, note = mean, Note(row.place, f"a mean rating of {value:g} is a score of {mean:g}")
        elif not percent and 1 < value <= total != 100:
            mark = 100 * value / total
            note = Note(row.place, f"the pass mark is {value:g} of the {total:g} points")
        elif not percent and total < value <= (most := _most_rated(draft)) and total < 50:
            mark = 100 * value / most
            note = Note(row.place, f"the pass mark is {value:g} of {most:g}: ratings times weights")
        elif value <= 100:
            mark, note = 100 * value if value <= 1 else value, None
            if remarks.is_guess or re.findall(NUMBER, row.text)[1:]:
                note = Note(row.place, f"{mark:g} is taken as the pass mark")
    draft.settings["pass_mark"] = round(mark, 2) if round(mark, 2) % 1 else round(mark)
    draft.assumed += [note] if note else []


def _most_rated(draft: Draft) -> float:
    dimensions = (Dimension.model_validate(entry.keys) for entry in draft.dimensions)
    return sum(each.weight * each.high for each in dimensions)


def _as_mean_rating(draft: Draft, mark: float) -> float | None:
    """The score of rating each question `mark`, where all have one short scale that holds it."""
    dimensions = [Dimension.model_validate(entry.keys) for entry in draft.dimensions]
    kinds = {each.kind for each in dimensions if each.weight}
    if len(kinds) != 1 or len(dimensions) < 3:
        return None
    (kind,) = kinds
    ratings = [int(name) for name in kind.names if name.isdigit()]
    low, high = (0, max(ratings)) if ratings else (kind.low, kind.high)
    if ratings and kind.share(str(high)) != 1:  # a school grade, where 1 is best
        return round(100 * (high - mark) / (high - min(ratings)), 2) if 1 < mark < high else None
    return round(100 * (mark - low) / (high - low), 2) if 1 < mark < high <= 10 else None
