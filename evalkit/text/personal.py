"""Find personal data: cards and IBANs by checksum, emails, phones and Chinese ID numbers."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Literal, NamedTuple

from evalkit.text.folding import UNSPACED, Span
from evalkit.text.widths import narrow

Kind = Literal["card", "iban", "email", "phone", "chinese_id"]


class Found(NamedTuple):
    """One piece of personal data in a text."""

    start: int
    end: int
    kind: Kind
    key: str
    """The same however the value is spaced or cased."""


_ESCAPE = re.compile(r"\\(?:[nrt/]|u([0-9a-fA-F]{4}))")
_DIGITS = re.compile(r"[0-9](?:[ ./()-]{0,3}[0-9]){3}")

_LETTER = rf"[^\W_{UNSPACED}]"
_START = rf"(?<!{_LETTER})(?<![0-9][.])"
_END = rf"(?!{_LETTER})"
_LOCAL = rf"(?:{_LETTER}|[._%+'-])"
_EMAIL = re.compile(
    rf"(?<!{_LETTER}){_LETTER}{_LOCAL}{{0,63}}(?:@|%40)"
    rf"(?:(?:{_LETTER}|-){{1,63}}\.){{1,8}}[A-Za-z]{{2,24}}"
)
_IBAN = re.compile(
    rf"(?:(?<!{_LETTER})|(?<=IBAN))(?=([A-Z]{{2}} ?[0-9]{{2}}(?:[ -]?[A-Z0-9]){{11,30}}))",
    re.IGNORECASE,
)
_CHINESE_ID = re.compile(rf"{_START}[1-8][0-9]{{5}}[ -]?[0-9]{{8}}[ -]?[0-9]{{3}}[0-9Xx]{_END}")
_CARD = re.compile(
    rf"{_START}(?=([2-6][0-9]{{12,18}}"
    rf"|[2-6][0-9]{{3}}(?P<gap> ?- ?| {{1,2}}|\.)"
    rf"[0-9]{{4,6}}(?:(?P=gap)[0-9]{{1,8}}){{1,3}}){_END})"
)
_ISSUER = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5\d|2[2-7]|35)\d{14}|3[47]\d{13}|3[0689]\d{12}|6\d{15,18}"
)
_GROUPS = r"(?:(?:[ .]|\ ?[/-]\ ?|\ ?\(|\)\ ?)?[0-9])"
_PHONE = re.compile(
    rf"""(?<!-){_START}(?:86[ -]?)?1[3-9][0-9](?:[ -]?[0-9]{{4}}){{2}}{_END}  # a Chinese mobile
    | (?:(?<![0-9])(?=\+)|(?<![/-]){_START})(?:
        (?:\((?=\+[0-9]{{1,3}}\)))?(?:\+\ ?|(?<![0-9]\ )00)[1-9]{_GROUPS}{{7,14}}  # international
      | (?:1[ .-])?(?:\([2-9][0-9]{{2}}\)\ ?|[2-9][0-9]{{2}}[ .-])[0-9]{{3}}[ .-][0-9]{{4}}
      | [48]00-[0-9]{{4}}-[0-9]{{3}}
      | (?<![0-9]{{4}}\ )(?:\(0[1-9][0-9]{{1,3}}\)\ ?|0[1-9][0-9]{{1,3}}(?:\ ?[/-]\ ?|\ ))
        [0-9]{{2}}(?:[ -]?[0-9]){{3,7}}                          # with an area code
      | 0[1-9](?:[ .][0-9]{{2}}){{4}}
      | 0(?:1[5-7]|7[0-9])[0-9]{{8,9}}                           # a German or British mobile
    ){_END}(?![-.:/][0-9])""",
    re.VERBOSE,
)
_ANNOUNCED_PHONE = re.compile(
    rf"""(?:(?:(?<![a-z])|(?<=[a-z]{{2}})(?-i:(?=[A-Z])))  # also in customerPhone
        (?:(?:tele|cell)?phone|mobile?|cell|tel|fax|whatsapp|telefon|handy|(?:rück)?ruf|festnetz
          |mobilfunk|caller(?:[ _]?id)?|call-?back|msisdn
          |(?:call|text|reach|ring|contact)\ me(?:\ back)?
          |(?:my|contact|meine?r?|kontakt)(?:\ (?:new|neue))?(?=[ _]?(?:number|nummer))
          |erreich(?:en\ sie\ mich|bar)|(?:erreichen|rufen\ sie)\ mich(?:\ bitte)?)
        (?:[ _]?(?:number|nummer|no|nr))?(?![a-z])
      |电话|手机号?|座机|我的号码|联系方式)
    (?:[\s"'*:.=\#]|is|'s|at|on|ist|lautet|unter|号码|是|为){{0,8}}(\(?[0-9]{_GROUPS}{{6,14}}){_END}""",
    re.IGNORECASE | re.VERBOSE,
)
DATE = re.compile(r"\d{1,2}[./-]\d{1,2}[./-]\d{2,4}\b|\d{4}([./-])\d{1,2}\1\d{1,2}\b")
_ANNOUNCED_OTHER = re.compile(
    r"(?:(?:order|invoice|ticket|tracking|booking|case|serial|account|reference|bestell|rechnungs"
    r"|parcel|paket|kunden|auftrags|sendungs|artikel|serien|vertrags)"
    r"[ _-]?(?:number|nummer|no|nr|id)?"
    r"|订单号?|单号|编号)(?:[\s\"'*:.=#]|is|ist|lautet|是|为){0,8}$",
    re.IGNORECASE,
)


def find_personal(text: str) -> list[Found]:
    """All personal data in `text`, in order and without overlaps."""
    plain, offsets = unescaped(text)
    return [
        found._replace(start=offsets[found.start], end=offsets[found.end])
        for found in _find(narrow(plain))
    ]


def unescaped(text: str) -> tuple[str, Sequence[int]]:
    """`text` with JSON's escapes read, and where each of its characters began."""
    if "\\" not in text:
        return text, range(len(text) + 1)
    pieces: list[str] = []
    offsets: list[int] = []
    position = 0
    for escape in _ESCAPE.finditer(text):
        char = chr(int(escape[1], 16)) if escape[1] else "/" if escape[0] == "\\/" else "\n"
        pieces += [text[position : escape.start()], char]
        offsets += range(position, escape.start() + 1)
        position = escape.end()
    return "".join(pieces) + text[position:], [*offsets, *range(position, len(text) + 1)]


def _find(text: str) -> list[Found]:
    has_at = "@" in text or "%40" in text
    has_digits = _DIGITS.search(text) is not None
    finders = [pair for pair in _FINDERS if (has_at if pair[0] == "email" else has_digits)]
    found: list[Found] = []
    taken = bytearray(len(text) if finders else 0)
    for kind, finder in finders:
        for start, end in finder(text):
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                found.append(Found(start, end, kind, _key(kind, text[start:end])))
    return sorted(found)


def _key(kind: Kind, value: str) -> str:
    if kind == "email":
        return value.lower().replace("%40", "@")
    return phone_key(value) if kind == "phone" else re.sub(r"\W", "", value).upper()


def phone_key(number: str) -> str:
    """The same for a phone number with and without its country code."""
    return re.sub(r"\W", "", number)[-9:]


def is_another_number(text: str, start: int) -> bool:
    """Whether the words before `start` announce an order's number, or the like."""
    return _ANNOUNCED_OTHER.search(text[max(start - 40, 0) : start]) is not None


def _emails(text: str) -> Iterator[Span]:
    for match in _EMAIL.finditer(text):
        if not match[0].lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")):
            yield match.span()


def _longest(match: re.Match[str], is_valid: Callable[[str], bool]) -> Iterator[Span]:
    """The longest valid run of whole groups: a date or a word may follow the number."""
    start, text = match.start(1), match.string
    for end in range(match.end(1), start + 12, -1):
        following = text[end : end + 1]
        whole = text[end - 1].isalnum() and not (following.isascii() and following.isalnum())
        if whole and is_valid(re.sub(r"\W", "", text[start:end]).upper()):
            yield start, end
            return


def _ibans(text: str) -> Iterator[Span]:
    for match in _IBAN.finditer(text):
        yield from _longest(match, _is_iban)


_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI",
        20: "AT BA EE KZ LT LU MN XK", 21: "CH HR LI LV", 22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ OM SO TL", 24: "AD CZ ES MD PK RO SA SE SK TN VG", 25: "LY PT ST",
        26: "IS TR", 27: "BI DJ FR GR IT MC MR SM", 28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
        29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
    }.items()
    for country in countries.split()
}  # fmt: skip


def _is_iban(iban: str) -> bool:
    if len(iban) != _IBAN_LENGTHS.get(iban[:2]) or not iban.isascii():
        return False
    return int("".join(str(int(char, 36)) for char in iban[4:] + iban[:4])) % 97 == 1


def _chinese_ids(text: str) -> Iterator[Span]:
    for match in _CHINESE_ID.finditer(text):
        number = re.sub(r"\W", "", match[0]).upper()
        try:
            born = date(int(number[6:10]), int(number[10:12]), int(number[12:14]))
        except ValueError:
            continue
        total = sum(int(digit) * 2 ** (17 - place) for place, digit in enumerate(number[:17]))
        if 1900 <= born.year < 2100 and number[17] == "10X98765432"[total % 11]:
            yield match.span()


def _cards(text: str) -> Iterator[Span]:
    for match in _CARD.finditer(text):
        yield from _longest(match, _is_card)


def _is_card(number: str) -> bool:
    backwards = [int(digit) for digit in reversed(number)]
    luhn = sum(backwards[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in backwards[1::2])
    return luhn % 10 == 0 and _ISSUER.fullmatch(number) is not None


def _phones(text: str) -> Iterator[Span]:
    """A phone number has no checksum, so its form or the words before it must tell."""
    for match in _PHONE.finditer(text):
        if not DATE.match(match[0]) and not is_another_number(text, match.start()):
            yield match.span()
    for match in _ANNOUNCED_PHONE.finditer(text):
        if not DATE.match(match[1]):
            yield match.span(1)


_FINDERS: list[tuple[Kind, Callable[[str], Iterator[Span]]]] = [
    ("email", _emails),
    ("iban", _ibans),
    ("chinese_id", _chinese_ids),
    ("card", _cards),
    ("phone", _phones),
]
