"""What one cell says: an amount of points, a range, or answers to choose from."""

import re
import unicodedata
from typing import NamedTuple

from evalkit.drafting.scorecard import vocabulary as words
from evalkit.drafting.scorecard.vocabulary import folded, tidy

NUMBER = r"(?:\d{1,6}(?:[.,]\d+)?|\.\d+)"
UNIT = r"(?:%|points?\b|pts?\b\.?|punkten?\b|punkt\b|pkt\b\.?|p\b\.?|分)"
ASIDE = re.compile(r"\s*[(\[（【]([^()\[\]（）【】]+)[)\]）】]\s*")
_SIGNED = rf"(?P<sign>[-+–−] ?|扣|加)?(?P<number>{NUMBER}) ?(?P<unit>{UNIT})?"
_AMOUNT = re.compile(
    rf"(?:max\w*\.?:? ?|up to |bis zu |je |满分|最高|[x×/] ?)?\(?{_SIGNED}\)? ?[x×*]?"
)
_RANGE = re.compile(
    rf"(?<![\d.,-])(\d{{1,2}}) ?(?:[-–—~]|\.\.+|to|bis|至|到) ?"
    rf"(\d{{1,3}})(?![\d-]) ?{UNIT}?"
)
_MEASURE = re.compile(
    r"(?:s|se[ck]\w*|min\w*|h|hours?|stunden|std|days?|tagen?|times|mal|errors|fehler|typos)\b"
    r"|[秒钟天次处个]|小时"
)
_VALUED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_SIGNED}(?P<label>)",
        rf"(?P<label>.+?) ?[(\[【]{_SIGNED}[)\]】](?: ?[-–—:=]? ?(?P<meaning>.+))?",
        rf"(?P<label>.+?) ?(?:[=:→]|->| [-–—](?= )) ?{_SIGNED}"
        r"(?: ?(?:[-–—:,] |\()(?P<meaning>.+?)\)?)?",
        rf"{_SIGNED} ?(?:[=:,]|[-–—](?!\d)|\((?=.*\)$)) ?(?P<label>.+?)",
        rf"(?P<label>.*?[^\d\s.,+-])(?: |(?<=[^\x00-\u2fff]))[得计记给]?{_SIGNED}",
        rf"{_SIGNED}(?(unit) ?| )(?P<label>\D.*)",
    )
]
_IN_WORDS = [
    (r"full|all|volle?|alle|满分|全部|全分", "100%"),
    (r"half|halbe?|(?:die )?hälfte|一半|减半|半分", "50%"),
    (r"no|none|zero|keine|null|不得分|零分", "0"),
]
_OF_THE_POINTS = (
    r"(?: (?:(?:of )?the |der |des )?"
    r"(?:points|marks|credit|score|value|weight\w*|punkt\w+|wert\w*|gewicht\w*)|分值|权重)?\.?$"
)
_BULLET = re.compile(r"^(?:[-•*·☐□○◯]\s+|[☐□○◯•]|[A-Ha-h](?:[.)] |[.)、](?=[^\x00-\u2fff])))")
_SEPARATORS = [
    "\n",
    r"\|",
    ";",
    r" (?=[B-H][.)、])",
    "(?<!^)[☐□○◯•·]",
    " / ",
    "/",
    "、",
    r"(?<!\d),|,(?!\d)",
    "。",
    " or | oder |或",
    r"(?<=\d\)) (?![-–—:=])|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])",
]
_NAMED_LIST = re.compile(r"(?s)([^\d:(/,;\n]{2,25})(?::(?! ?-?\d)(.+)|\(([^()]+)\))")
_SLASHED_NA = re.compile(r"(?i)(?<![a-z])n ?/ ?([az])(?![a-z])")


class Amount(NamedTuple):
    """A number of points, or a percentage."""

    value: float
    percent: bool = False


class Option(NamedTuple):
    """One answer to a question."""

    label: str
    amount: Amount | None = None
    meaning: str = ""


def amount(cell: str) -> Amount | None:
    """Such as `5`, `2,5 Punkte`, `15%`, `max. 10` or `扣2分`."""
    found = _AMOUNT.fullmatch(folded(cell))
    return _amount(found) if found else None


def _amount(found: re.Match[str]) -> Amount:
    value = float(found["number"].replace(",", "."))
    negative = (found["sign"] or "+").strip() not in "+加"
    return Amount(-value if negative and value else value, found["unit"] == "%")


def score_range(cell: str) -> tuple[int, int] | None:
    """The ends of `1-5`, `Scale 0 to 10` or `1–5 (5 is best)`, and not of `30-60 seconds`."""
    found = _RANGE.search(re.sub(r"(?<=\d) ?\([^)]*\)", "", folded(cell)))
    if not found or _RANGE.search(found.string, found.end()):
        return None
    rest = found.string[found.end() :].strip()
    if found.start() > 15 or (len(rest) > 15 and rest[0] not in ":(,;") or _MEASURE.match(rest):
        return None
    return (int(found[1]), int(found[2])) if 0 < int(found[2]) - int(found[1]) <= 100 else None


def options(cell: str) -> list[Option]:
    """The answers that a cell lists, less any for "does not apply". Empty if it is no list."""
    text = _SLASHED_NA.sub(r"n.\1.", unicodedata.normalize("NFKC", cell)).strip()
    if (ends := _RANGE.search(text)) and "=" not in text[: ends.start()] and score_range(cell):
        return []
    # What stands before a list may name its kind: "Dropdown: a, b", "Choice (a / b)".
    kind = _NAMED_LIST.fullmatch(text)
    if kind and not words.is_answer(kind[1]) and (listed := options(kind[2] or kind[3])):
        return listed
    for separator in _SEPARATORS:
        pieces = re.split(rf"(?:{separator})(?![^(]*\))", text)
        parsed = [option(piece) for piece in pieces if piece.strip(" \n.。")]
        if len(answers := [each for each in parsed if not is_not_applicable(each.label)]) > 1:
            return answers
    return []


def is_not_applicable(label: str) -> bool:
    return bool(words.NOT_APPLICABLE.fullmatch(re.split(r" ?[(=:]| if | wenn ", folded(label))[0]))


def option(text: str) -> Option:
    """Such as `Fully (10)`, `Partly = 50%`, `0 – not at all` or `部分做到得3分`."""
    text = _BULLET.sub("", tidy(text)).strip(" ;,。")
    for spelled, number in _IN_WORDS:
        text = re.sub(rf"(?i)(?:[=:] ?得?|得)(?:{spelled}){_OF_THE_POINTS}", f"= {number}", text)
    for pattern in _VALUED:
        if found := pattern.fullmatch(text) or pattern.fullmatch(text.rstrip(".")):
            label = found["label"].strip(" ,:") or found["number"]
            label = label.removesuffix(")") if "(" not in label else label
            return _explained(label, _amount(found), found.groupdict().get("meaning") or "")
    return _explained(text, None, "")


def _explained(label: str, earns: Amount | None, meaning: str) -> Option:
    """`Yes: greets by name` is the answer Yes, with what it means."""
    name, *rest = re.split(r" ?[:=] ?| [-–—] | ?\((?=.*\)$)", label, maxsplit=1)
    if rest and name and not meaning and (words.is_answer(name) or "(" not in label):
        return Option(name, earns, rest[0].removesuffix(")") if "(" not in rest[0] else rest[0])
    return Option(label, earns, meaning)
