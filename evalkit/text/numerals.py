"""The value of a number as it is written: in digits, or in English, German or Chinese words."""

import re
from fractions import Fraction

HALF = Fraction(1, 2)

_ENGLISH = {
    word: value
    for words, values in (
        ("zero one two three four five six seven eight nine ten eleven twelve", range(13)),
        ("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(13, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10)),
    )
    for word, value in zip(words.split(), values, strict=True)
}
_GERMAN = {
    word: value
    for words, values in (
        ("null ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf", range(13)),
        ("dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn", range(13, 20)),
        ("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", range(20, 100, 10)),
    )
    for spelled, value in zip(words.split(), values, strict=True)
    for word in (spelled, spelled.replace("ü", "ue").replace("ö", "oe").replace("ß", "ss"))
} | {"eins": 1, "eine": 1, "zwo": 2}
SCALES = {
    **dict.fromkeys(["dozen", "dutzend"], 12),
    **dict.fromkeys(["hundred", "hundert"], 100),
    **dict.fromkeys(["thousand", "tausend", "tsd"], 1000),
    **dict.fromkeys(["million", "millionen", "mio"], 10**6),
    **dict.fromkeys(["billion", "bn", "milliarde", "milliarden", "mrd"], 10**9),
}
_WORDS = _ENGLISH | _GERMAN
NUMBER_WORD = "|".join(sorted([*_WORDS, *SCALES], key=lambda word: (-len(word), word)))
"""For a pattern: one part of a number in English or German words."""
_PART = re.compile(rf"([ -]?(?:and |und)?)({NUMBER_WORD})(?!inhalb)", re.IGNORECASE)
_DECIMALS = re.compile(r" (?:point|komma)((?: \w+){1,6})", re.IGNORECASE)

_CHINESE = {
    char: value
    for value, chars in enumerate(
        ["零〇", "一壹", "二两兩贰", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖"]
    )
    for char in chars
}
_PLACES = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_PLACES |= {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
CHINESE_DIGITS = "".join(_CHINESE)
CHINESE_PLACES = "".join(_PLACES)
_CHINESE_PART = re.compile(rf"[0-9]+(?:\.[0-9]+)?|[{CHINESE_DIGITS}](?:点[{CHINESE_DIGITS}]+)?|.")

_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,' ])\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3})")


def from_digits(written: str, decimal_comma: bool) -> Fraction | None:
    """The number that these digits and separators spell.

    The form tells what a separator means; only for `1.500` and `1,500` the language does.
    """
    if written.isdigit():
        return Fraction(int(written))
    cut = max(written.rfind("."), written.rfind(","))
    whole, decimals = written[:cut], written[cut + 1 :]
    if _GROUPED.fullmatch(written):
        lone_mark = cut > 0 and whole.isdigit()
        if not lone_mark or (written[cut] == ",") != decimal_comma:
            return Fraction(int(re.sub(r"\D", "", written)))
    if cut < 0 or not decimals.isdigit() or written[cut] in whole:
        return None
    if whole and not whole.isdigit() and not _GROUPED.fullmatch(whole):
        return None
    return Fraction(int(re.sub(r"\D", "", written)), 10 ** len(decimals))


def from_words(text: str, start: int) -> tuple[Fraction, int] | None:
    """The number that begins at `start`, such as `twenty-one` or `einundzwanzig`, and its end."""
    total, group, end, last_scale = 0, None, start, 10**12
    while part := _PART.match(text, end):
        joint, word = part[1].lower(), part[2].lower()
        if scale := SCALES.get(word):
            if "nd" in joint or scale >= last_scale or (scale < 1000 and (group or 0) >= 100):
                break
            if scale < 1000:
                group = (group or 1) * scale
            else:
                total, group, last_scale = total + (group or 1) * scale, None, scale
        elif word in _WORDS and _may_follow(group, _WORDS[word], joint):
            group = (group or 0) + _WORDS[word]
        else:
            break
        runs_on = text[part.end() : part.end() + 1].isalpha() and not _PART.match(text, part.end())
        if runs_on and joint.startswith(" "):  # only the start of another word: twenty tenants
            return from_words(text[:end], start)
        end = part.end()
    if end == start:
        return None
    value = Fraction(total + (group or 0))
    if decimals := _DECIMALS.match(text, end):
        digits = ""
        for word in decimals[1].split():
            if _WORDS.get(word.lower(), 10) > 9:
                break
            digits += str(_WORDS[word.lower()])
            end = text.index(word, max(end, decimals.start(1))) + len(word)
        value += Fraction(int(digits or 0), 10 ** len(digits))
    return value, end


def _may_follow(group: int | None, value: int, joint: str) -> bool:
    """Whether `value` goes on with a number, or is the next one, as in `two three`."""
    if group is None or (group >= 100 and group % 100 == 0):
        return True
    if joint == "und":
        return 0 < group % 100 < 10 and value >= 20 and value % 10 == 0
    return "nd" not in joint and group % 100 >= 20 and group % 10 == 0 and 0 < value < 10


def from_chinese(written: str) -> Fraction | None:
    """A number in Chinese numerals.

    Such as 十二, 一百零五, 一点五, 1.5万, or 两万五, where the last place is left out.
    """
    total = section = Fraction(0)
    digit: Fraction | None = None
    last_place, last_small, after_zero = 0, 10**4, False
    for part in _CHINESE_PART.findall(written):
        place = _PLACES.get(part)
        if place is None:
            if digit is not None or part == "点":
                return None  # 两三天 is "two or three days"
            if part in "零〇" and last_place:
                after_zero = True
            else:
                spelled = "".join(str(_CHINESE.get(char, char)) for char in part)
                digit = Fraction(spelled.replace("点", "."))
            continue
        if place >= 10**4:
            section += digit or 0
            if not section and not total:
                return None  # 万一 is "in case"
            total = (total + section) * place if place > total else total + section * place
            section, last_small = Fraction(0), 10**4
        elif place < last_small and (digit is not None or place == 10):
            section, last_small = section + (1 if digit is None else digit) * place, place
        else:
            return None
        digit, last_place, after_zero = None, place, False
    if digit is not None and digit < 10 and last_place and not after_zero:
        digit *= last_place // 10
    return total + section + (digit or 0)
