"""Whether an answer states a value, and which others of its kind it gives."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from evalkit.text.folding import MARKS, UNSPACED, Span, fold
from evalkit.text.moments import Moment
from evalkit.text.quantities import COUNTED, Quantity, find_figures
from evalkit.text.rates import with_rates
from evalkit.text.units import Unit, unit_at

_DENIAL = re.compile(
    r"(?:\bnot|n['’]t|\bnever|\brather than|\binstead of|\bnicht|\b(?:an)?statt"
    r"|\bno longer|\bnicht mehr|\bkein(?:e[mnrs]?)?|不再?是|并非|而非|没有)(?: an?\b)?[ *_]*$",
    re.IGNORECASE,
)
# Before a number these deny nothing: "order no 12".
_WORD_DENIAL = re.compile(r"(?:\bno |\bnon-|[不没未]|不[能会可]|不可以|无法)[*_]*$", re.IGNORECASE)
_DIALLED = re.compile(r"\+?(?:[ ()/-]*[0-9]){7,20}")
_LABEL = re.compile(
    r"(?:#|(?:\b(?:no|nr|id|ticket|case|order|page|section|step|version|model|modell|seite"
    r"|abschnitt|kapitel|schritt|fall|vorgang)|number|nummer|号|工单|订单)"
    r"(?:[ .:：#*]|is|ist|lautet|是|为){0,5})$",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"(?:it'?s?|that'?s?|is|the|answer|about|exactly|or|maybe|es|das|die|sind|ist|antwort|etwa|ca"
    r"|genau|oder|vielleicht|答案|是|大?约|或者?|还是|[\W_])*",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"(?:\bin |\(|（)([^\s():：（）]+)[)）]?[ *]*(?:[:：=]|is\b|ist\b|beträgt|是|为)[ *]*$"
)
_LONGEST_NAME = 18  # bytes, which is six Chinese characters
_YES_OR_NO = re.compile(r"(?:yes|no|true|false|ja|nein)\b|[是否不没可能对]", re.IGNORECASE)
_WORD = rf"(?:[^\W_{UNSPACED}]|[{MARKS}])"
_TOKEN = re.compile(rf"[0-9]+(?:[.,][0-9]+)*|(?:[^\W\d_{UNSPACED}]|[{MARKS}])+|[^\s*_`-]")


@dataclass
class Mentions:
    """Where an answer gives a value, and where it gives others of its kind."""

    stated: list[Span] = field(default_factory=list)
    others: list[Span] = field(default_factory=list)


class Answer:
    """A text with its figures, which are found once for all values."""

    def __init__(self, text: str, usual: Callable[[], bool] = bool) -> None:
        self.text = text
        self.usual = usual
        quantities, moments = find_figures(text, usual)
        self.quantities = [q for q in quantities if not self.denies(q.start)]
        self.articles = {(q.start, q.end) for q in quantities if q.form == "article"}
        """The places of "a day" and the like, which may be no figures at all."""
        self.moments = [moment for moment in moments if not self.denies(moment.start)]
        ends = [0, *(end for q in quantities for end in (q.start, q.end)), len(text)]
        rest = " ".join(text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
        self.is_bare = len(rest) < 80 and not _FILLER.sub("", rest)
        """Nothing but numbers: the question gave the unit."""

    @cached_property
    def with_rates(self) -> list[Quantity]:
        """Its quantities as lengths of time are compared: "twice a minute" is 30 seconds."""
        return [q for q in with_rates(self.text, self.quantities) if not self.denies(q.start)]

    def denies(self, start: int) -> bool:
        return _DENIAL.search(self.text, max(start - 20, 0), start) is not None

    def denies_words(self, start: int, end: int) -> bool:
        """As `denies`, and also "no refund" or 不免费. A code may follow a "no"."""
        denial = _WORD_DENIAL.search(self.text, max(start - 8, 0), start)
        return self.denies(start) or bool(denial and not re.search(r"\d", self.text[start:end]))

    def stands_alone(self, quantity: Quantity) -> bool:
        """Whether it has a line to itself, as between a greeting and a sign-off."""
        before = self.text[max(quantity.start - 80, 0) : quantity.start].rpartition("\n")[2]
        after = self.text[quantity.end : quantity.end + 80].partition("\n")[0]
        return len(self.quantities) == 1 and not _FILLER.sub("", before + after)

    def is_label(self, quantity: Quantity) -> bool:
        """Whether a number only names something, as a case number does."""
        start = quantity.start
        return not quantity.units and bool(_LABEL.search(self.text, max(start - 20, 0), start))


def find_value(value: str | int | float, answer: Answer) -> Mentions:
    """Where an answer states a value.

    A figure is compared by its size, a date by its day, and other text word for word.
    """
    # Few values have just three decimals: 1,350 is a thousand, and among Germans 1.350 is too.
    wanted = _parse(value, isinstance(value, str) and "." in value and answer.usual())
    if isinstance(wanted, list) and len(wanted) > 1:
        return _find_range(wanted, answer)
    if isinstance(wanted, list):
        mentions = _find_quantity(wanted[0], answer)
        if not mentions.stated and re.fullmatch(r"[0-9]{9,20}", str(value)):
            mentions.stated = _find_text(*_dialled(str(value)), answer).stated
        return mentions
    if isinstance(wanted, Moment):
        mentions = Mentions()
        for moment in answer.moments:
            if moment.is_date == wanted.is_date:
                side = mentions.stated if moment.same_as(wanted) else mentions.others
                side.append((moment.start, moment.end))
        return mentions
    return _find_text(*wanted, answer)


@lru_cache(maxsize=1024, typed=True)
def _parse(
    value: str | int | float, decimal_comma: bool
) -> list[Quantity] | Moment | tuple[re.Pattern[str], re.Pattern[str]]:
    if not isinstance(value, str):
        return [Quantity(0, 0, Fraction(str(value)))]
    value = value.strip()
    quantities, moments = find_figures(value, lambda: decimal_comma)
    if moments and moments[0].start == 0 and value[moments[0].end :].strip(" .") in ("", "Uhr"):
        return moments[0]
    if len({q.series for q in quantities}) == 1 and not moments and not re.match(r"0\d", value):
        last = quantities[-1]
        rest = value[last.end :].strip(" .").lower()
        counted = last.noun and last.form != "article" and not re.search(r"\d", rest)
        if not value[: quantities[0].start].strip("+") and (not rest or counted):
            return [replace(q, noun=rest, units=_meant(q)) for q in quantities]
    if _DIALLED.fullmatch(value):
        return _dialled(value)
    tokens = _TOKEN.findall(fold(value).text) or [value]
    others = [r"[0-9]+(?:[.,][0-9]+)*" if t[0].isdigit() else re.escape(t) for t in tokens]
    return _pattern(list(map(re.escape, tokens)), tokens), _pattern(others, tokens)


def _meant(wanted: Quantity) -> tuple[Unit, ...]:
    """The units that an expected value can mean.

    An answer's `$` may be any dollar, but an expected one is the American.
    """
    return wanted.units[:1] if "CAD" in wanted.kinds else wanted.units


def _dialled(value: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """The digits of a number that is no amount.

    A phone or account number is the same however its digits are grouped.
    """
    digits = re.findall("[0-9]", value)
    exact, alike = (
        re.compile(rf"(?<!{_WORD})(?<![0-9][.,]){'[ ()/-]{0,3}'.join(each)}(?!{_WORD}|[.,-][0-9])")
        for each in (digits, ["[0-9]"] * len(digits))
    )
    return exact, alike


def _pattern(parts: list[str], tokens: list[str]) -> re.Pattern[str]:
    """A pattern that finds a text value.

    Spaces and hyphens are free, so IP67 is IP 67, but no word or number may run on.
    """
    before = rf"(?<!{_WORD})" if re.match(_WORD, tokens[0]) else ""
    after = rf"(?!{_WORD})" if re.match(_WORD, tokens[-1][-1]) else ""
    before += r"(?<![0-9][.,])" if tokens[0][0].isdigit() else ""
    after += r"(?![.,][0-9])" if tokens[-1][0].isdigit() else ""
    if tokens[0][0].isdigit() and tokens[0].count(".") > 1:
        before += "v?"  # a version
    if "." in tokens[1:-1]:  # an address
        before, after = rf"{before}(?<!{_WORD}\.)", rf"{after}(?!\.[a-z]{{2,3}}(?!{_WORD}))"
    gaps = [
        r"[ *_`-]+" if one[0].isdigit() and other[0].isdigit() else r"[ *_`-]*"
        for one, other in pairwise(tokens)
    ]
    body = "".join(part + gap for part, gap in zip(parts, [*gaps, ""], strict=True))
    return re.compile(before + body.replace("\u0308", "[\u0308e]") + after)  # ü or ue


def _find_text(exact: re.Pattern[str], alike: re.Pattern[str], answer: Answer) -> Mentions:
    """Where an answer gives a text value, and its rivals.

    Of the same kind as a code is that code with other digits.
    """
    folded = fold(answer.text)

    def spans(pattern: re.Pattern[str]) -> list[Span]:
        found = (folded.span(*match.span()) for match in pattern.finditer(folded.text))
        return [span for span in found if not answer.denies_words(*span)]

    stated = spans(exact)
    return Mentions(stated, sorted(set(spans(alike)) - set(stated)))


def _find_quantity(wanted: Quantity, answer: Answer) -> Mentions:
    quantities = answer.with_rates if "time" in wanted.sizes else answer.quantities
    stated = [q for q in quantities if _states(q, wanted, answer)]
    starts = {q.start for q in stated}
    dimensions = {dimension for q in [wanted, *stated] for dimension in q.sizes}
    nouns = {q.noun[:4] for q in stated if not q.units}

    def is_alike(q: Quantity) -> bool:
        if q.start in starts or answer.is_label(q):
            return False
        if q.units or q.form == "article":
            return bool(dimensions & set(q.sizes))
        if not nouns:  # it may take the value's unit: "820 m, or possibly 620"
            return bool(stated) and not COUNTED.match(answer.text, q.end)
        if q.noun:
            return q.noun[:4] in nouns or ("" in nouns and q.form == "digits")
        return q.value != wanted.value

    others = [q for q in quantities if is_alike(q)]
    return Mentions([(q.start, q.end) for q in stated], [(q.start, q.end) for q in others])


def _find_range(wanted: list[Quantity], answer: Answer) -> Mentions:
    """Where an answer gives a range.

    Such as "5-7 days": a series of the answer must hold just these figures.
    """
    mentions = Mentions()
    for _, group in groupby(answer.quantities, lambda quantity: quantity.series):
        series = list(group)
        span = (series[0].start, series[-1].end)
        pairs = zip(series, wanted, strict=False)
        if len(series) == len(wanted) and all(_states(*pair, answer) for pair in pairs):
            mentions.stated.append(span)
        elif set(series[-1].units) & set(wanted[-1].units):
            mentions.others.append(span)
    return mentions


def _states(given: Quantity, wanted: Quantity, answer: Answer) -> bool:
    if wanted.units and given.units:
        return bool(wanted.amounts & given.amounts)
    if given.value != wanted.value:
        return False
    if not wanted.units and not wanted.noun:
        return given.form != "article" or not given.units
    if given.units:
        return False
    if answer.is_bare or answer.stands_alone(given):
        return True
    if answer.is_label(given):
        return False
    if wanted.noun:
        return _counts(wanted.noun, given, answer.text)
    return not given.noun and _heads(wanted, given, answer.text)


def _counts(noun: str, given: Quantity, text: str) -> bool:
    """Whether `noun` is near, as in "4 free checked bags" or "Sensoren: 8". Endings are free."""
    near = text[given.end if given.noun else max(given.start - 25, 0) : given.end + 20 + len(noun)]
    if len(noun) > 3:
        stem = re.escape(noun[: max(len(noun) - 2, 3)])
    else:
        stem = rf"{re.escape(noun)}[es]?(?![a-z])"
    return re.search(rf"(?<![a-z]){stem}", near.lower()) is not None


def _heads(wanted: Quantity, given: Quantity, text: str) -> bool:
    """Whether the unit stands before the number, as in "Warranty in months: 12"."""
    heading = _HEADING.search(text, max(given.start - 40, 0), given.start)
    unit = unit_at(heading[1], 0) if heading else None
    return bool(unit and set(unit[0]) & set(wanted.units))


def checkable_values(answer: object) -> list[str | int | float]:
    """What any wording of an expected answer must hold: its figures, or a name of a few words."""
    if isinstance(answer, int | float) and not isinstance(answer, bool):
        return [answer]
    if not isinstance(answer, str):
        return []
    text = answer.strip().rstrip(".。!！")
    is_short = len(text.encode()) <= _LONGEST_NAME and len(text.split()) <= 2
    if text and is_short and not _YES_OR_NO.match(text):
        return [text]
    quantities, moments = find_figures(text, lambda: False)
    figures: list[Quantity | Moment] = [*(q for q in quantities if q.form == "digits"), *moments]
    return [text[figure.start : figure.end] for figure in figures]
