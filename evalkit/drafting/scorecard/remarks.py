"""What a sheet says around its table: the pass mark, a legend of answers, footnotes."""

import re
from dataclasses import dataclass, field

from evalkit.drafting.scorecard import vocabulary as words
from evalkit.drafting.scorecard.cells import NUMBER, UNIT, Amount, Option, amount, option, options
from evalkit.drafting.scorecard.layout import Row
from evalkit.drafting.scorecard.vocabulary import folded

_FIGURE = rf"(?<![a-z\d.])(?<!\d,){NUMBER}"
_AFTER = re.compile(rf"\D{{0,40}}?((?:{_FIGURE}) ?{UNIT}?)")
_BEFORE = re.compile(
    rf"((?:{_FIGURE}) ?{UNIT}|^[5-9]\d(?=[ +])|\d+(?= needed| required| to ))[^\d,;。]{{0,25}}$"
)
_OUT_OF = re.compile(r"(?<![\d.,])(\d{1,3}) (?:out of|of|von) ([1-9]\d{0,2})\b")
_HIGH = re.compile(r"(?<![\d.,])([6-9]\d(?:[.,]\d+)?) ?%")
_UNDER = re.compile(rf"{words.UNDER} ?({NUMBER} ?{UNIT}?)|({_FIGURE} ?{UNIT})以下")
_BAND = re.compile(rf"({_FIGURE}) ?{UNIT}? ?(?:[-–—~]|to|bis|至|到) ?({NUMBER})( ?{UNIT})?")
_SIGN = re.compile("(?![☐☑☒□■○◯●✓✔])[*†‡\u25a0-\u27bf\U0001f300-\U0001faff]\ufe0f?")
"""Any symbol but those of forms and lists."""
_IN_PROSE = re.compile(rf"({NUMBER}) ?%|不得分|\bno points|keine punkte")
_LEAST_MARK = 10  # "under 3 fails" is about one question
_SENTENCE_END = re.compile(r"(?<=[\w%)]{2})\. |(?<== \d)\. |。")


@dataclass
class Remarks:
    """What was understood of the rows outside the table, and the rows that were not."""

    pass_mark: tuple[Row, Amount] | None = None
    is_guess: bool = False
    """No word calls it the pass mark."""
    legend: list[Option] = field(default_factory=list)
    """The answers that hold for all questions, with what each earns."""
    signs: str = ""
    """Those that mark a knock-out, such as `*`."""
    others: list[Row] = field(default_factory=list)
    asides: list[tuple[Row, str]] = field(default_factory=list)
    """The further sentences in the row of the pass mark."""


def read_remarks(rows: list[Row]) -> Remarks:
    remarks, legend_rows = Remarks(), []
    for row in rows:
        understood = False
        if not remarks.pass_mark and (mark := _pass_mark(row.text)):
            remarks.pass_mark, understood = (row, mark), True
            said = filter(None, map(str.strip, _SENTENCE_END.split(row.text)))
            remarks.asides = [(row, text) for text in said if not _pass_mark(text)]
        elif legend := _legend(row):
            remarks.legend, understood = remarks.legend + legend, True
            legend_rows.append(row)
        is_grave = any(each.search(folded(row.text)) for each in (words.GRAVE, words.OBLIGATORY))
        if is_grave and (signs := _SIGN.findall(row.text)):
            remarks.signs, understood = remarks.signs + "".join(signs), True
        remarks.others += [] if understood else [row]
    _take_lone_percentage(remarks)
    answers = {each.label: each for each in remarks.legend}
    shares = {words.share_of(label) for label in answers}
    # Grades for the total, such as "Excellent: 90%", look like answers, but none of them earns 0.
    is_legend = 0.5 in shares or any(
        each.amount and not each.amount.value for each in answers.values()
    )
    remarks.legend = list(answers.values()) if is_legend else []
    remarks.others += [] if is_legend else legend_rows
    return remarks


def _take_lone_percentage(remarks: Remarks) -> None:
    """Whatever its words, the only high percentage around a table is most likely the pass mark."""
    found = [(row, mark) for row in remarks.others for mark in _HIGH.findall(_in_percent(row.text))]
    if not remarks.pass_mark and len(found) == 1:
        ((row, mark),) = found
        remarks.pass_mark, remarks.is_guess = (row, Amount(_value(mark), percent=True)), True
        remarks.others.remove(row)


def _in_percent(text: str) -> str:
    """`text` folded, and with `80%` for `48 out of 60`."""
    return _OUT_OF.sub(lambda of: f"{100 * int(of[1]) / int(of[2]):.2f}%", folded(text))


def _pass_mark(text: str) -> Amount | None:
    """From `Pass mark: 85%` or `80分及以上为合格`. Of a band such as `80-89%`, its lower end."""
    text = _BAND.sub(
        lambda band: min(band[1], band[2], key=_value) + (band[3] or ""), _in_percent(text)
    )
    for found in words.PASS_MARK.finditer(text):
        before = _BEFORE.search(text[: found.start()])
        after = _AFTER.match(text, found.end())
        if after and re.search("[,;。]", text[found.end() : after.start(1)]):
            after = None
        if (figure := after or before) and (mark := amount(figure[1])) and mark.value:
            return mark
    under = _UNDER.search(text) if words.FAILS.search(text) else None
    mark = amount(under[1] or under[2]) if under else None
    return mark if mark and mark.value >= _LEAST_MARK else None


def _value(number: str) -> float:
    return float(number.replace(",", "."))


def _legend(row: Row) -> list[Option]:
    """From `Yes = 100%, Partly = 50%, No = 0`, or from a row for one answer."""
    listed = [
        each
        for cell in row.filled
        for sentence in _SENTENCE_END.split(cell)
        for each in options(re.sub(r"^[^:：=]{2,30}[:：](?=.*=)", "", sentence))
    ]
    texts = [*row.filled, " = ".join(row.filled[:2])]
    # Of a whole list, the first answer would get the last one's amount.
    single = [option(text) for text in texts if not any(e.amount for e in options(text)[1:])]
    found = [each for each in listed + single if each.amount and words.is_answer(each.label)]
    found = found or _explained_grade(row)
    return [each for each in found if not words.NOT_APPLICABLE.fullmatch(folded(each.label))]


def _explained_grade(row: Row) -> list[Option]:
    """From a row such as `B | Partly done, for 60% of the points`."""
    label, *rest = row.filled
    said = _IN_PROSE.findall(folded(" ".join(rest)))
    if len(said) == 1 and (re.fullmatch("[A-F]", label) or words.is_answer(label)):
        return [Option(label, Amount(_value(said[0] or "0"), percent=True))]
    return []
