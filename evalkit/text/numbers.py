"""Find the numbers of a text, and tell them from codes, ordinals and idioms."""

import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from typing import Literal, NamedTuple

from evalkit.text import numerals
from evalkit.text.folding import UNSPACED
from evalkit.text.numerals import CHINESE_DIGITS, CHINESE_PLACES, HALF
from evalkit.text.units import CURRENCY_SIGN, unit_at

Form = Literal["digits", "words", "article"]
"""An `article` is a number only before a unit, and even there perhaps not: "a day", 一天."""


class Number(NamedTuple):
    start: int
    end: int
    value: Fraction | None
    """None for digits that are no number, such as a version."""
    form: Form = "digits"


LETTER = rf"[^\W\d_{UNSPACED}]"
_MAX_LENGTH = 40
_FRACTIONS = "½¼¾⅓⅔"
_ARTICLES = r"half an?|an? half|(?:ein\w{0,2} )?halbe[nmrs]?|an?|ein(?:e[nmrs]?)?"
_CANDIDATE = re.compile(
    rf"(?P<digits>[0-9]+(?:[.,'][0-9]+| [0-9]{{3}}(?![0-9]))*|(?<![\w.])\.[0-9]+|[{_FRACTIONS}])"
    rf"|(?P<chinese>[{CHINESE_DIGITS}十拾半])"
    rf"|(?<![^\W_{UNSPACED}])(?:(?P<words>anderthalb|{numerals.NUMBER_WORD})|(?:{_ARTICLES})\b)",
    re.IGNORECASE,
)
_ARTICLE = re.compile(rf"(?:{_ARTICLES})\b", re.IGNORECASE)
_QUARTERS = re.compile(
    r"(?:(?:an?|one|three)[ -]quarters? of an?|(?:ein\w{0,2} )?drei ?viertel)\b", re.IGNORECASE
)
_SCALE = re.compile(
    rf" ?({'|'.join(numerals.SCALES)})(?!{LETTER})(?:(?<=mio|mrd|tsd)\.)?|(k)(?!{LETTER})",
    re.IGNORECASE,
)
_AND_A_HALF = re.compile(r" and a half\b|-and-a-half\b|(?:und)?einhalb", re.IGNORECASE)
_FRACTION = re.compile(rf" ?([{_FRACTIONS}])| ([1-3])/([2-4])(?![0-9/])")
_OVER = re.compile(r"/([0-9]+)(?:/[0-9]+)*")
_SIGN_BEFORE = re.compile(rf"{CURRENCY_SIGN}$", re.IGNORECASE)
_CODE_BEFORE = re.compile(rf"(?:{LETTER}|\w_|[A-Z][A-Z0-9]*-|第 ?)$")
_CODE_AFTER = re.compile(rf"(?!(?:pcs?|[Ss]tk|Stück)\b){LETTER}|_\w|[²³]")
_VOLTAGE = re.compile(r"(?<=[AD]C)(?<![A-Za-z0-9]..)[0-9.]+V")
_CHAIN = re.compile(r"(?:-[0-9]+){2,}")
_TIMES_SIGN = re.compile(r"(?<=[0-9])x(?![^\W\d])")
_LIST_MARK = re.compile(r"(?:^|\n)[ \t>#*-]*\(?$")
_LIST_MARK_END = re.compile(r"[.)、](?:\** +\S|[^\x00-\x7f]|\*\*\S)")
_CHINESE_RUN = re.compile(
    rf"(?:[0-9]{{1,12}}(?:\.[0-9]{{1,9}})? ?(?=[{CHINESE_PLACES}])"
    rf"|(?<=[{CHINESE_PLACES}零])[0-9]{{1,4}}"
    rf"|(?<=[{CHINESE_DIGITS}十])点(?=[{CHINESE_DIGITS}])|[{CHINESE_DIGITS}]"
    rf"|(?!千[米克瓦伏赫]|百分(?![贝钟鐘]))[{CHINESE_PLACES}]){{1,{_MAX_LENGTH}}}"
)
MEASURE_WORD = re.compile("[个個件位名张台次条只份人瓶盒箱包套本页岁辆节种项笔部把颗块层倍组]")
_CHINESE_IDIOM = re.compile(
    "十分(?![钟鐘贝之])|一五一十|[一再]度|十足|十全|三十六计|零[部配]?件|[三两]折叠"
)
_CHINESE_NAME_BEFORE = re.compile(
    "(?:第|星期|(?<![一两二三四五六七八九十0-9])周|礼拜|唯|统|万|之|双)$"
)
_SAYS_A_NUMBER = re.compile(r"(?:^|[是为共有:： ，、]|百分之|零下|负|或|或者|到|至)$")
_PRONOUN = re.compile(r"\b(?:no|any|some|every|this|that|the|which|each|another|in|außer) $", re.I)
_PRONOUN_AFTER = re.compile(r" (?:of|moment|more thing|another)\b", re.IGNORECASE)


def next_number(text: str, position: int, decimal_comma: Callable[[], bool]) -> Number | None:
    """The first number from `position`, which is where the last one ended, unit included."""
    last_end = position
    while candidate := _CANDIDATE.search(text, position):
        start = candidate.start()
        before = text[max(start - 12, last_end) : start]
        if candidate["digits"]:
            number = _digits(text, candidate, before, decimal_comma)
        elif candidate["chinese"]:
            number = _chinese(text, start, before)
        else:
            number = _words(text, start, before)
        if number.value is not None:
            return number
        position = max(number.end, start + 1)
    return None


def _digits(
    text: str, candidate: re.Match[str], before: str, decimal_comma: Callable[[], bool]
) -> Number:
    start, end = candidate.span()
    written = candidate[0]
    if written in _FRACTIONS:
        return Number(start, end, _vulgar(written))
    listed = re.fullmatch(r"[0-9]+(?:,[0-9]+){2,}|.* .*", written)
    in_code = _CODE_BEFORE.search(before) and not (
        _SIGN_BEFORE.search(before) or _VOLTAGE.match(text, start)
    )
    if len(written) > _MAX_LENGTH or (in_code and not _TIMES_SIGN.match(text, start - 1)):
        return Number(start, end, None)
    if chain := _CHAIN.match(text, end):
        return Number(start, chain.end(), None)
    value = numerals.from_digits(written, len(written) > 4 and decimal_comma())
    goes_on = before == "," and text[start - 2 : start - 1].isdigit() and "." not in written
    if goes_on or (value is None and listed):  # 6,12,24, or a year and then an amount
        written = written.split(" " if " " in written else ",")[0]
        end, value = start + len(written), numerals.from_digits(written, decimal_comma())
    if value is None or _marks_a_list(text, start, end):
        return Number(start, end, None)
    run = _CHINESE_RUN.match(text, start)
    if run and run.end() > end:
        return Number(start, run.end(), numerals.from_chinese(run[0].replace(" ", "")))
    if over := _OVER.match(text, end):
        if over[0] in ("/2", "/3", "/4") and value < int(over[1]):
            return Number(start, over.end(), value / int(over[1]))
        if not unit_at(text, over.end() + text.startswith(" ", over.end())):  # 24/7, not 6/12 V
            return Number(start, over.end(), None)
    if fraction := _FRACTION.match(text, end):
        part = _vulgar(fraction[1]) if fraction[1] else Fraction(int(fraction[2]), int(fraction[3]))
        value, end = value + part, fraction.end()
    if text[end : end + 1] in ("m", "M") and _SIGN_BEFORE.search(before):
        value, end = value * 10**6, end + 1
    value, end = _scaled(text, value, end)
    runs_on = _CODE_AFTER.match(text, end)
    if runs_on and not unit_at(text, end) and not _TIMES_SIGN.match(text, end):
        return Number(start, end, None)
    return Number(start, end, value)


def _vulgar(sign: str) -> Fraction:
    return Fraction(unicodedata.numeric(sign)).limit_denominator(4)


def _is_in_a_run_of_marks(text: str, start: int, end: int) -> bool:
    """Whether it belongs to a list inside a line: "First: 1. Open it. 2. Save it."."""
    if not text[start:end].isdecimal():
        return False
    marks = re.findall(
        r"(?:^|[\s(*])([0-9]{1,2})[.)]\** +[^\W\d]", text[max(start - 3000, 0) : end + 600]
    )
    return {str(n) for n in range(1, max(int(text[start:end]), 2) + 1)} <= set(marks)


def _marks_a_list(text: str, start: int, end: int) -> bool:
    if end - start > 2 or not _LIST_MARK_END.match(text, end):
        return False
    if text[end] == "、" and text[start - 1 : start] in [*":;。"]:
        return True
    if _is_in_a_run_of_marks(text, start, end):
        return True
    mark = _LIST_MARK.search(text[max(start - 12, 0) : start])
    # Alone at the very start, "12. Anything else?" is an answer.
    return mark is not None and ("\n" in mark[0] or text[start:end] == "1")


def _scaled(text: str, value: Fraction, end: int) -> tuple[Fraction, int]:
    if half := _AND_A_HALF.match(text, end):
        value, end = value + HALF, half.end()
    if scale := _SCALE.match(text, end):
        value, end = value * numerals.SCALES.get((scale[1] or "").lower(), 1000), scale.end()
    return value, end


def _words(text: str, start: int, before: str) -> Number:
    window = text[start : start + 200]
    if quarters := _QUARTERS.match(window):
        three = re.search("three|drei", quarters[0], re.IGNORECASE)
        return Number(start, start + quarters.end(), Fraction(3 if three else 1, 4), "words")
    if window[:10].lower() == "anderthalb":
        value, end = 1 + HALF, 10
    else:
        value, end = numerals.from_words(window, 0) or (Fraction(0), 0)
    if end:
        value, end = _scaled(window, value, end)
    article = _ARTICLE.match(window)
    if article and article.end() >= end:
        value = HALF if "hal" in article[0].lower() else Fraction(1)
        value, end = _scaled(window, value, article.end())
        if value > 1 and (larger := numerals.from_words(window, article.end() + 1)):
            return (
                Number(start, start + end, value)
                if "hal" in article[0].lower()
                else (Number(start, start + larger[1], larger[0], "words"))
            )
        return Number(start, start + end, value, "article")
    word = window[:end].lower()
    # A German adjective is one word with its number: zwölfmonatig.
    runs_on = window[end : end + 1].isalnum() and window[end].isascii()
    unit = unit_at(window, end) if runs_on else None
    if not end or (runs_on and not (unit and "ig" in window[end : unit[1]])):
        return Number(start, start + end, None)
    if word in ("one", "acht") and (_PRONOUN.search(before) or _PRONOUN_AFTER.match(window, end)):
        return Number(start, start + end, value, "article")
    is_scale = word in numerals.SCALES and word not in ("hundert", "tausend")
    return Number(start, start + end, value, "article" if is_scale or word == "null" else "words")


def _chinese(text: str, start: int, before: str) -> Number:
    if text[start] == "半":
        return Number(start, start + 1, HALF, "article")
    if idiom := _CHINESE_IDIOM.match(text, start):
        return Number(start, idiom.end(), None)
    run = _CHINESE_RUN.match(text, start)
    written = run[0] if run else text[start]
    if written[0] == "零" and written[1:2] not in ("", "点") and start and not before:
        return Number(start, start + 1, None)  # the "and" of 一年零六个月
    if _CHINESE_NAME_BEFORE.search(before) and not before.endswith("百分之"):
        return Number(start, start + (len(written) if before.endswith("第") else 1), None)
    if (
        len(written) > 2
        and written[-1] == "一"
        and text[start + len(written) :][:1] in [*"共起定直般"]
    ):
        written = written[:-1]
    end, value = start + len(written), numerals.from_chinese(written.replace(" ", ""))
    if value is None:
        return Number(start, end, None)
    if text.startswith("个半", end):
        return Number(start, end + 2, value + HALF, "words")
    following = text[end : end + 1]
    counts = MEASURE_WORD.match(following) or unit_at(text, end) or following in [*"到至或"]
    alone = not following.isalpha() and _SAYS_A_NUMBER.search(before)
    if len(written) > 1 or alone or (counts and written not in "一零"):
        return Number(start, end, value, "words")
    return Number(start, end, value if counts else None, "article")
