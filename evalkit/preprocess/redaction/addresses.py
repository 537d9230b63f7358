"""Postal addresses: a street with its number, and the flat, postcode and town that go with it."""

from collections.abc import Iterator
from itertools import takewhile

import regex

from evalkit.preprocess.redaction.common_words import is_common
from evalkit.preprocess.redaction.masks import Hit
from evalkit.text.moments import find_moments

_CAPITAL = r"\p{Lu}[[\p{L}\p{M}'-]--\p{Han}]{0,35}+"
_NUMBER = (
    r"\d{1,6}+(?:~?[a-hA-H]\b)?+(?:[-/]\d{1,4}+(?:/\d{1,3}+(?!\d))?)?+(?![\p{Latin}%€]|[.,:]\d)"
)
_LINK = r"(?:de[lrs]?|d[aiou]s?|dei|della|la|le|van|von|am|an|im|ob|upon|of|u|nad|v|na|d')"
_NAMED = rf"(?:{_LINK}~?){{0,2}}{_CAPITAL}"
_PLAIN_STREET = "street|avenue|road|boulevard|lane|terrace|crescent|parkway|highway|turnpike"
_STREET = rf"""(?:(?i:{_PLAIN_STREET})|Drive|Court|Place|Square|Way|Close|Circle|Trail|Gardens|Row
    |Plaza|Alley|Grove|Hill|Park|Walk|Mews|Loop|Broadway|Parade|Croft|Quay|Esplanade|Wharf|View
    |(?i:st|str|ave?|rd|blvd|ln|pkwy|hwy)\b\.??
    |(?:Dr|Ct|Pl|Sq)\b)\b"""
_STRASSE = r"""(?:stra(?:ß|ss)e|str\b\.?|weg|allee|platz|gasse|damm|ufer|chaussee|steig|pfad|graben
    |(?<![eaiu]|sp|st|du)ring|markt|straat|laan|gatan|vägen|ve[ij]en|vegen|vej|gade|katu|ntie)"""
_RUE = r"(?:Rue|Rua|Via|Viale|Calle|Avenida|Avenue|Av\.|Piazza|Boulevard|Chemin|Ul\.|ul\.|Corso)"
_UNIT = r"""(?i:(?:apt|apartment|suite|ste|unit|flat|floor|whg|wohnung|(?:p\.?~?o\.?~)?box|psc)
    \.?~?\#?\d{1,5}[a-z]?\b)"""
_BOX = r"(?i:(?:p\.?~?o\.?~box|postfach)~\d{1,6}(?:~\d\d){0,2}|(?:psc|unit)~\d{1,5},?~box~\d{1,5})"
_POSTCODE = r"(?:\d{4,5}(?:-\d{4})?\b|[A-Z]{1,2}\d[A-Z\d]?~\d[A-Z]{2}\b|[A-Z]\d[A-Z]~?\d[A-Z]\d\b)"
_HOUSE = r"(?:Cottages?|House|Farm|Lodge|Manor|Barn|Villas?|Mansions)"
_STATE = r"""(?:a[klrz]|c[aot]|d[ce]|fl|ga|i[al]|k[sy]|la|m[adinost]|n[cdehjmvy]|pa|ri|s[cd]|t[nx]
    |ut|v[at]|w[aivy])"""
_BREAK = r"(?:,?~?\r?\n[ >,?*|]{0,6}|,~?|~{1,2})"


def _pattern(verbose: str) -> regex.Pattern[str]:
    return regex.compile(verbose.replace("~", "[ ]"), regex.VERBOSE | regex.V1)


_HEAD = _pattern(
    rf"""(?<![\p{{Latin}}\d$€£\#.:/-])(?:(?=\d)(?:{_NUMBER},?~){{1,2}}(?:
        (?:(?:{_NAMED}|\d{{1,3}}(?:st|nd|rd|th))\.?~){{1,4}}{_STREET}
      | (?P<lower>(?:[a-z]{{2,20}}~|\d{{1,3}}(?:st|nd|rd|th)~){{1,2}})
        (?:{_PLAIN_STREET}|st|rd|ave|blvd|cres)\b
      | (?i:{_RUE})(?:~(?!{_UNIT}){_NAMED}){{1,5}}
      | (?:(?!{_UNIT}){_NAMED}\.?~){{0,4}}(?!{_UNIT}){_NAMED}
        (?:\.?~(?:\p{{Ll}}{{1,8}}\.?~)?{_NUMBER})?
        (?=\.?{_BREAK}{_UNIT})
      | {_BOX} | (?:{_NAMED}~){{1,3}}{_NUMBER}~{_STREET}
      | (?:{_NAMED}\.?~){{1,4}}{_NUMBER}
        (?=\.?(?:,~|\s{{0,2}}\n\W{{0,6}}){_CAPITAL}[^.!?]{{0,60}}?\d{{5}})
      )
    | (?:{_NUMBER}~(?=\p{{Lu}}))?(?:
        (?P<german>(?:\p{{Lu}}\p{{L}}{{2,25}}e[rs]?~)?\p{{Lu}}[\p{{Latin}}-]{{1,40}}?(?i:{_STRASSE})
          | (?:{_CAPITAL}~){{1,2}}(?=\p{{Lu}})(?i:{_STRASSE})
          | \p{{Ll}}[\p{{Ll}}-]{{2,40}}?~?(?:stra(?:ß|ss)e|str\b\.?|allee|gasse
            |(?<=dorf|markt|kirch)platz))
        ~?(?:Nr\.~?)?{_NUMBER}
      | {_RUE}(?:~{_NAMED}){{1,5}},?~{_NUMBER}
      | (?:(?:Am|An~der|Im|In~der|Auf~de[mr]|Zu[mr]|Unter~den)~(?:{_CAPITAL}~)?)?
        (?P<bare>{_CAPITAL})~{_NUMBER}(?=(?:,~?|\s{{0,2}}\n|~in~)\d{{4,5}}~\p{{Lu}})
      )
    | (?P<house>(?:{_CAPITAL}~){{1,3}}){_HOUSE},?~(?:{_CAPITAL}~){{1,3}}{_STREET}
    | {_BOX} | (?i:(?:us(?:ns|[sv]|cgc)~\p{{L}}{{2,20}}\s)?[adf]po~a[aep]~\d{{5}})
    | (?:the~)?corner~of~(?:(?:{_NAMED}\.?|{_NUMBER})~){{1,5}}and~{_NAMED}
    )"""
)
_PART = _pattern(
    rf"""(?:\.?{_BREAK}(?={_UNIT})|{_BREAK}|~in~(?=\d{{4,5}}~\p{{Lu}}|\p{{Lu}}))
    (?:{_UNIT}|(?i:[adf]po~a[aep]\b)|\({_CAPITAL}\)|{_POSTCODE}(?:~\p{{Ll}}{{3,20}}(?=[,.]|$))?
      |(?:{_LINK}~){{0,2}}(?P<word>{_CAPITAL})(?!:)
      |{_NUMBER}(?=[,.\n]|$|~\p{{Lu}})|\#\d{{1,5}})"""
)
# Without capitals, a town is known by the postcode after it.
_TOWN = _pattern(
    rf"""(?:{_BREAK}(?P<word>\p{{Ll}}[\p{{Ll}}'-]{{1,25}})){{0,3}}?{_BREAK}
    (?i:[a-z]{{1,2}}\d[a-z\d]?~?\d[abd-hjlnp-uw-z]{{2}}|{_STATE}~\d{{5}}(?:-\d{{4}})?)\b"""
)
_FLOOR = _pattern(rf"{_BREAK}(?i:\d{{1,2}}\.~?(?:og|stock|etage)|\d{{1,2}}(?:st|nd|rd|th)~floor)\b")
_UNIT_BEFORE = _pattern(rf"(?r)\b(?:{_UNIT},?|(?i:flat|apt\.?|apartment|unit|suite))~")
_ANNOUNCED = _pattern(
    r"""(?i)(?<!\p{Latin})(?:(?<!(?:mail|ip|web|mac)[ -]?)
        (?:address(?:es)?|\p{L}{0,12}adresse|anschrift)
        (?:~(?:is|to|ist|lautet)|:)
    | (?:live|lives|living|located|reside)~(?:at|on) | moved~to | wohne~(?:in~der|in|am|im)
    | (?:ship|deliver|send|sent|return|mail)(?:ped|ed)?~(?:(?:it|them|this)~)?to)[:\s]{1,8}"""
)
_AFTER_A_CUE = _pattern(
    rf"""(?i:(?:it'?s|it~is|sure|yes|ja)[ ,.]{{1,2}}){{0,2}}
    (?P<head>(?:{_NUMBER},?~){{1,2}}{_NAMED}(?:(?:~{_NAMED}){{0,3}}\.?~{_NUMBER})?
      | (?:{_NAMED}\.?~){{1,4}}{_NUMBER}|\d{{5}}~{_CAPITAL})"""
)
_NO_PLACE = "的了是在到至往我你您他她们请给把从于住址寄送改为和有个这那"
_HAN = rf"(?:(?![{_NO_PLACE}])\p{{Han}})"
_CHINESE = _pattern(
    rf"""(?:{_HAN}{{2,7}}?(?:省|自治区|市|区|县|镇|乡|街道)~?){{0,5}}
    (?P<head>{_HAN}{{1,8}}?(?:路|街|大道|巷|弄|胡同|村)(?:[一二三四五六七八九\d]段)?~?
        [\d一二三四五六七八九十百零-]{{1,6}}~?[号弄巷](?!线)
      | {_HAN}{{1,8}}?[村屯][\d一二三四五六七八九十]{{1,3}}[组队社](?:\d{{1,4}}号)?
      | {_HAN}{{2,8}}?(?:小区|花园|公寓|大厦|广场|苑|家园|新村|中心|园)
        [A-Z\d一二三四五六七八九十]{{1,4}}
        (?:号楼|栋|幢|座|单元|期|楼|层))
    (?:~?{_HAN}{{0,8}}?[A-Z\d一二三四五六七八九十-]{{1,6}}(?:号楼|号院|单元|[号栋幢座楼层室户弄]))*+
    (?:{_HAN}{{0,6}}?(?:小区|花园|公寓|大厦|广场)|院)?(?:\d{{3,4}}(?!\d))?"""
)
_CHINESE_ANNOUNCED = _pattern(
    r"""(?:[地住]址(?:改[成为到]|是|为|:)|住在?|[寄送][到至往]):?~?
    (?P<head>(?=[\p{Han}\d]{0,20}?[区县镇乡][\p{Han}\d]{0,20}?[路街村巷园厦苑号])
        [\p{Han}\dA-Z-]{6,50})"""
)
# A reply to a request for an address need not name a street: "Q7, 12", and then "68161 Mannheim".
_REPLY = _pattern(
    rf"""[^\n.!?█]{{2,40}}(?=,?\s{{1,2}}(?:\d{{5}}~\p{{Lu}}|[A-Z]{{1,2}}\d[A-Z\d]?~\d[A-Z]{{2}}\b))
    | {_POSTCODE}(?=\W*$) | {_HAN}{{4,30}}\d[\p{{Han}}\dA-Z-]{{0,20}}"""
)
_CHINESE_END = regex.compile(r"[号弄巷栋幢座楼层期元组队社]")
_NO_STREET = regex.compile(
    r"(?i)(?:sitz|park|stell|speicher|arbeits|steck|fenster|gang|super|media|rück|hin|versand|um)"
    r"(?:platz|markt|weg)|\w*garantie"
)


def find_addresses(text: str, is_answer: bool = False) -> Iterator[tuple[Hit, str]]:
    """Each address with its street. If `is_answer`, an address was just asked for."""
    heads = (
        [span for match in _HEAD.finditer(text) if (span := _street(match))]
        if _may_hold_a_street(text)
        else []
    )
    for position in [0] * is_answer + [cue.end() for cue in _ANNOUNCED.finditer(text)]:
        match = _AFTER_A_CUE.match(text, position)
        if match and _may_be_a_place(text, *match.span("head")):
            heads.append(match.span("head"))
    in_chinese = [] if text.isascii() else list(_chinese_addresses(text))
    yield from in_chinese
    if is_answer and not (heads or in_chinese) and (match := _REPLY.match(text)):
        heads.append(match.span())
    reach = 0
    for start, end in sorted(heads, key=lambda span: (span[0], -span[1])):
        if end > reach:
            street, reach = text[start:end].strip(" ,\n>"), _with_the_rest(text, end)
            unit = _UNIT_BEFORE.match(text, max(0, start - 25), start)
            yield (
                Hit(unit.start() if unit else start, reach, "address", address_key(street)),
                street,
            )


def _chinese_addresses(text: str) -> Iterator[tuple[Hit, str]]:
    for line in regex.finditer(r"[\p{Han}\dA-Z -]{5,200}", text):
        for pattern in (_CHINESE, _CHINESE_ANNOUNCED) if _CHINESE_END.search(line[0]) else ():
            found = list(pattern.finditer(text, max(0, line.start() - 4), line.end()))
            for match in found:
                start = match.start(0 if pattern is _CHINESE else "head")
                yield Hit(start, match.end(), "address", address_key(match["head"])), match["head"]
            if found:
                break


def address_key(street: str) -> str:
    """The same for "12 Main St." and "12 main street"."""
    words = regex.findall(r"\d+|\p{L}+", street.casefold())
    numbers = [word for word in words if word.isdigit()]
    return "".join(numbers[:1]) + "".join(word for word in words if word.isalpha())[:5]


def _may_be_a_place(text: str, start: int, end: int) -> bool:
    """False of everyday words, and of the date in "moved to 12 May 2027"."""
    if any(map(is_common, text[start:end].split()[-2:])):
        return False
    whole = text[start : _with_the_rest(text, end)]
    return all((each.start, each.end) != (0, len(whole)) for each in find_moments(whole))


def _may_hold_a_street(text: str) -> bool:
    return regex.search(rf"\d|{_HOUSE}", text) is not None


def _street(match: regex.Match[str]) -> tuple[int, int] | None:
    """The match's span without a leading "Meine", or None for "5 minutes by road"."""
    start, end = match.span()
    if match["lower"] and any(map(is_common, match["lower"].split())):
        return None
    if match["bare"] and is_common(match["bare"]):
        return None
    if match["house"]:
        words = match["house"].split()
        start += sum(len(word) + 1 for word in takewhile(is_common, words))
    if match["german"]:
        first, _, rest = match["german"].partition(" ")
        if _NO_STREET.fullmatch(rest or first):
            return None
        if rest and is_common(first):
            start = match.start("german") + len(first) + 1
    return start, end


def _with_the_rest(text: str, end: int) -> int:
    """Where the address ends whose street ends at `end`."""
    for _ in range(16):
        town = _TOWN.match(text, end)
        if town and not any(is_common(w) for w in town.captures("word") if w not in ("in", "on")):
            end = town.end()
        part = _FLOOR.match(text, end) or _PART.match(text, end)
        word = part and part.groupdict().get("word")
        if not part or (word and not word.isupper() and is_common(word)) or word == "I":
            break
        if word and word.startswith("I'"):
            break
        end = part.end()
    return end
