"""The figures of a text: each number with its sign and its unit."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import pairwise

from evalkit.text.languages import writes_decimal_comma
from evalkit.text.moments import Moment, find_moments
from evalkit.text.numbers import LETTER, MEASURE_WORD, Form, Number, next_number
from evalkit.text.numerals import HALF, from_chinese
from evalkit.text.periods import complete_periods
from evalkit.text.units import CURRENCY_SIGN, Unit, unit_at
from evalkit.text.widths import narrow


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    value: Fraction
    units: tuple[Unit, ...] = ()
    """What its unit can mean: "pounds" are money or weight."""
    form: Form = "digits"
    noun: str = ""
    """Without a unit, the word that follows: what is counted."""
    series: int = 0
    """The same for the figures of one list or range, such as "6, 12 or 24 months"."""
    is_rate: bool = False
    """It was written as a frequency: "twice a minute" for 30 seconds."""

    @property
    def amounts(self) -> set[tuple[str, Fraction]]:
        """Its size in each kind of unit that it may be of."""
        return {(unit.kind, self.value * unit.size) for unit in self.units}

    @property
    def kinds(self) -> set[str]:
        return {unit.kind for unit in self.units}

    @property
    def sizes(self) -> dict[str, float]:
        """As `amounts`, but roughly, so that days, working days and months are all `time`."""
        return {unit.dimension: float(self.value * unit.rough_size) for unit in self.units}


_ADDRESS = re.compile(r"https?://[!-~]+|www\.[!-~]+|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]+", re.ASCII)
_LEAD = re.compile(
    rf"(?P<minus>(?<![0-9A-Za-z%°)\0-])-|\b(?:minus|negative) |零下 ?|负)?"
    rf"(?:(?P<sign>{CURRENCY_SIGN}) ?(?P<inner>-)?[*_]*|(?P<percent>百分之)|(?P<celsius>摄氏))?$",
    re.IGNORECASE,
)
_BEFORE_UNIT = re.compile(
    r"(?:[.,]--?)?[*_`]*[ -]? ?[*_`]*(?:(?:full|whole|more|extra|additional|further|calendar"
    r"|consecutive|(?:voll|ganz|weiter|zusätzlich)en?) )?",
    re.IGNORECASE,
)
_AFTER_UNIT = re.compile(
    r"(?P<half>半| and a half\b)|(?P<quarter> and a quarter\b)"
    r"|(?P<minus> (?:below zero|below freezing|unter null|minus)\b(?! ?\d))",
    re.IGNORECASE,
)
_NOUN = re.compile(rf"[*_`]* ?({LETTER}+|{MEASURE_WORD.pattern})")
_JOINT = re.compile(
    r"[*_ ]*(?:[,，、/~-]|(?<=[0-9])—|-to-|,? ?(?:or|to|and|oder|bis|und|bzw\.|maybe|vielleicht)"
    r"|，?(?:或者?|还是|到|至|和))"
    r"[*_ ]*(?:(?:maybe|perhaps|even|vielleicht|auch|sogar) )?\+?",
    re.IGNORECASE,
)
_BY = re.compile(r" ?[x×] ?|\*| by | mal ")
_SUM = re.compile(r" ?|,? (?:and|und|plus) | ?[零又加] ?|(?<=std|hrs|min)\. ", re.IGNORECASE)
_LENGTH_OF_TIME = re.compile(r" ?(?:min(?:utes?|uten|s)?\b|stunden\b|std\b|分钟|小时)", re.I)
# A unit, and the smaller one that goes without saying in "6 Meter 30" and "two minutes forty".
_UNSAID = {
    Unit(kind, Fraction(large)): Unit(kind, Fraction(small))
    for kind, large, small in [("length", 1, "1/100"), ("time", 60, "1"), ("time", 3600, "60")]
}
COUNTED = re.compile(
    rf" ?(?:{MEASURE_WORD.pattern}|[Mm]al\b|[a-z]{{3,}}s\b|(?!Kabel|Länge)[A-ZÄÖÜ][a-zäöüß]+)"
)
_RATE = re.compile(r" (?:a|per|am|pro) ")
_NO_NOUNS = {"or", "to", "and", "oder", "bis", "und", "is", "ist", "sind", "if", "but", "aber", "x"}
_REPEATED = re.compile(r" ?\(([^()]{1,40})\)")
# The smaller unit is left out or cut short: 1h30, 49 Euro 99, 六米三, 三块五, 三块五毛二.
_SMALL_CHANGE = re.compile(
    r"(?<=[0-9]h)(?: ?(?P<minutes>[0-5]?[0-9])m|(?P<bare>[0-5][0-9]))"
    r"(?![0-9A-Za-z]|[.,][0-9]| ?min)"
    r"|(?<=Euro) (?P<cents>[0-9]{2})(?=[.,!?]?(?:\n|$)|[.!?] )"
    r"|(?<=[0-9]m)(?P<centimetres>[0-9]{2})(?![0-9A-Za-z]|[.,][0-9]| ?cm)"
    r"|(?:(?<=[^厘毫千方平]米)|(?<=公里))(?P<tenths>[1-9零一二三四五六七八九])"
    r"(?P<hundredths>[一二三四五六七八九])?(?=[长高宽深远左的吧哦呢]|\W|$)"
    r"(?![.,、][0-9]| ?[A-Za-z厘毫公分])"
    r"|(?<=[元块])(?P<jiao>[1-9一二两三四五六七八九])"
    r"(?:[角毛](?:(?P<fen>[1-9一二三四五六七八九])(?:分|(?!\w)))?|(?![.,、][0-9])(?=[钱的吧哦呢]|\W|$))"
)


def find_figures(
    text: str, usual: Callable[[], bool] = bool
) -> tuple[list[Quantity], list[Moment]]:
    """The quantities of `text`, and its dates and times.

    `usual` tells whether a comma is a decimal mark, and is asked only if the text does not tell.
    """

    @cache
    def decimal_comma() -> bool:
        own = writes_decimal_comma(text)
        return usual() if own is None else own

    plain = _ADDRESS.sub(lambda address: "\0" * len(address[0]), narrow(text))
    moments = [m for m in find_moments(plain) if m.is_date or not _is_length_of_time(plain, m)]
    moments = complete_periods(plain, moments)
    pieces, position = [], 0
    for moment in moments:
        pieces += [plain[position : moment.start], "\0" * (moment.end - moment.start)]
        position = moment.end
    plain = "".join(pieces) + plain[position:]
    return _in_series(plain, _summed(plain, _scan(plain, decimal_comma))), moments


def _is_length_of_time(text: str, time: Moment) -> bool:
    """Whether what looks like a time of day is a duration, as in "2:40 Minuten"."""
    return text[time.end - 3 : time.end - 2] == ":" and bool(_LENGTH_OF_TIME.match(text, time.end))


def _scan(text: str, decimal_comma: Callable[[], bool]) -> Iterator[Quantity]:
    position = 0
    while number := next_number(text, position, decimal_comma):
        quantity = _complete(text, _with_repetition(text, number, decimal_comma), position)
        counted = quantity.noun and MEASURE_WORD.match(quantity.noun)
        if quantity.units or number.form != "article" or counted:
            yield quantity
        position = quantity.end


def _with_repetition(text: str, number: Number, decimal_comma: Callable[[], bool]) -> Number:
    """The number together with its repetition.

    Contracts give a number twice: "thirty (30) days".
    """
    if aside := _REPEATED.match(text, number.end):
        again = next_number(aside[1], 0, decimal_comma)
        if again and again[:3] == (0, len(aside[1]), number.value):
            return number._replace(end=aside.end(), form="digits")
    return number


def _complete(text: str, number: Number, last_end: int) -> Quantity:
    """`number` with what stands before and after it."""
    start, end, value = number.start, number.end, number.value or Fraction(0)
    lead = _LEAD.search(text, max(start - 14, last_end), start)
    assert lead is not None  # it matches the empty text
    # After another figure, the dash of "10 -12" and the word in "70 minus 5" are no signs.
    subtracts = last_end > 0 and not text[last_end : lead.start()].strip()
    if (lead["minus"] and not subtracts) or lead["inner"]:
        value = -value
    start = lead.end("minus") if lead["minus"] and subtracts else lead.start()
    written = lead["sign"] or ("%" if lead["percent"] else "")
    before = unit_at(written.replace(" ", ""), 0) if written else None
    gap = _BEFORE_UNIT.match(text, end)
    after = unit_at(text, gap.end() if gap else end)
    if after and before and not set(after[0]) & set(before[0]):
        after = None  # "$5 days later"
    if after and gap and _is_no_unit(number, text[gap.end() : after[1]], text[after[1] :][:2]):
        after = None
    units = before[0] if before else after[0] if after else ()
    if after:
        units, end = tuple(unit for unit in units if unit in after[0]), after[1]  # "$25 CAD"
        if value.denominator == 1 and (small := _SMALL_CHANGE.match(text, end)):
            value, end = value + _part(small) * (-1 if value < 0 else 1), small.end()
    tail = _AFTER_UNIT.match(text, end) if after else None
    if tail and not tail["minus"]:
        value, end = value + (HALF if tail["half"] else HALF / 2), tail.end()
    elif tail and units[0].kind in ("celsius", "fahrenheit"):
        value, end = -abs(value), tail.end()
    noun = None if units else _NOUN.match(text, end)
    word = noun[1].lower() if noun and noun[1].lower() not in _NO_NOUNS else ""
    return Quantity(start, end, value, units, number.form, word)


def _part(small: re.Match[str]) -> Fraction:
    """What `_SMALL_CHANGE` found, in the larger unit."""
    sizes = {"minutes": 60, "bare": 60, "cents": 100, "jiao": 10, "fen": 100}
    sizes |= {"centimetres": 100, "tenths": 10, "hundredths": 100}
    parts = (Fraction(from_chinese(small[name] or "") or 0, size) for name, size in sizes.items())
    return sum(parts, Fraction(0))


def _is_no_unit(number: Number, unit: str, following: str) -> bool:
    if unit in ("$", "€", "£", "¥", "￥") and following[:1].isdigit():
        return True  # it belongs to the next amount
    if unit in ("年", "s"):
        return 1900 <= (number.value or 0) <= 2100  # a year or a decade
    return number.form != "digits" and unit.isascii() and len(unit) < 2


def _summed(text: str, quantities: Iterator[Quantity]) -> list[Quantity]:
    """With "1 hour 30 minutes", "6 Meter 30" and "2:40 min" each as one figure."""
    merged: list[Quantity] = []
    for this in quantities:
        if merged and (whole := _sum(text, merged[-1], this)):
            merged[-1] = whole
        else:
            merged.append(this)
    return merged


def _sum(text: str, last: Quantity, this: Quantity) -> Quantity | None:
    gap = text[last.end : this.start]
    large = last.units[0] if last.units else None
    small = None
    if gap == ":" and not large and this.kinds == {"time"} and this.end - this.start > 2:
        large = this.units[0]
        small = _UNSAID.get(large)
        if small and not this.value:
            return replace(last, end=this.end, units=this.units)
    elif large and this.units:
        # A comma also parts the items of a list, but those do not step down by a unit.
        listed = gap == ", " and large.dimension == "time" and not _RATE.match(text, this.end)
        if listed or _SUM.fullmatch(text, last.end, this.start):
            small = next((unit for unit in this.units if unit.kind == large.kind), None)
    elif large and gap in ("", " ") and this.value >= 10 and this.value.denominator == 1:
        counts = COUNTED.match(text, this.end)
        small = None if counts or last.value.denominator > 1 else _UNSAID.get(large)
    if large and small and last.value > 0 and 0 < this.value * small.size < large.size:
        value = last.value * large.size / small.size + this.value
        form = "words" if last.form == "article" else last.form
        return Quantity(last.start, this.end, value, (small,), form)
    return None


def _in_series(text: str, quantities: list[Quantity]) -> list[Quantity]:
    """The quantities with the units that they share.

    In a list or a range, a bare number takes the unit or the noun of its neighbour.
    """
    for index, (last, this) in enumerate(pairwise(list(quantities)), start=1):
        end = last.end + (len(last.noun) if MEASURE_WORD.match(last.noun) else 0)
        # "55 x 40 cm" are two lengths, but "2 x $25" are not two prices.
        measures = _BY.fullmatch(text, end, this.start) and last.kinds | this.kinds <= {"length"}
        # In "a loud one, 88 dB" the comma joins no list.
        unlike = last.form != this.form and text[end : this.start] == ", "
        joined = measures or (not unlike and _JOINT.fullmatch(text, end, this.start))
        quantities[index] = replace(this, series=quantities[index - 1].series + (not joined))
    backwards = [(index, index + 1) for index in reversed(range(len(quantities) - 1))]
    forwards = [(index, index - 1) for index in range(1, len(quantities))]
    for index, neighbour in backwards + forwards:
        this, other = quantities[index], quantities[neighbour]
        if this.series == other.series and not this.units and not this.noun:
            quantities[index] = replace(this, units=other.units, noun=other.noun)
    return quantities
