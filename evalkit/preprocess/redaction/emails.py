"""Emails that are spelled so that their form does not give them away: "ada at web dot de"."""

from collections.abc import Callable, Iterator

import regex

from evalkit.preprocess.redaction.common_words import is_common
from evalkit.preprocess.redaction.masks import SPELLED_EMAIL, Hit


def _pattern(verbose: str) -> regex.Pattern[str]:
    return regex.compile(verbose.replace("~", "[ ]"), regex.VERBOSE | regex.IGNORECASE)


_WORD = r"[\p{Latin}\d]{1,40}"
_DOT = r"(?:~(?:dot|punkt)~|~?[(\[{](?:dot|punkt|\.)[)\]}]~?|~?点~?|~\.~|\.)"
_DASH = r"(?:~(?:dash|hyphen|minus|bindestrich)~|-)"
_UNDERSCORE = r"(?:~(?:underscore|unterstrich)~|~?下划线~?|_)"
_JOINT = rf"(?:{_DOT}|{_DASH}|{_UNDERSCORE}|\+)"
_PROVIDER = r"""(?:g(?:oogle)?mail|hotmail|outlook|yahoo|icloud|aol|proton(?:mail)?|gmx|t-online
    |posteo|freenet|bluewin|qq|163|126|sina|foxmail)(?![\p{Latin}\d])"""
_ENDING = (
    r"(?:com|net|org|edu|gov|info|biz|io|co|uk|de|at|ch|cn|eu|fr|nl|ie|au|ca|nz|us|me|in|it|es)"
)
_SIGN = r"(?:~?[(\[{<]~?(?:at|ät|@)~?[)\]}>]~?|~?(?:艾特|@)~?|~(?:ät|klammeraffe)~)"
_AT = _pattern(rf"(?P<sign>{_SIGN})|~at~|\#(?={_PROVIDER})")
_LOCAL = _pattern(rf"(?r)(?<![\p{{Latin}}\d])(?:{_WORD}{_JOINT}){{0,5}}{_WORD}")
_DOMAIN = _pattern(
    rf"""(?P<whole>(?:{_WORD}(?:{_DOT}|{_DASH})){{0,4}}{_WORD}{_DOT}{_ENDING})(?![\p{{Latin}}\d/])
    | {_PROVIDER}"""
)
_PROVIDED = _pattern(rf"{_PROVIDER}|web{_DOT}de")
_SPOKEN = _pattern(r"\p{Latin}(?:~(?:dot|punkt|underscore|unterstrich)~|[._])[\p{Latin}\d]")
_FILE = _pattern("txt|pdf|png|jpe?g|csv|docx?|xlsx?|zip|exe|html?|js(?:on)?")
_CUE = r"(?:mail(?:[ -]?(?:address|adresse))?(?:~(?:is|ist|lautet)|:)|邮箱(?:地址)?[是为:]?)"
_OPENER = r"(?:it'?s|it~is|that'?s|sure|yes|ok(?:ay)?|use|try|ja|klar|gerne?|an|to|是|好的)"
_LEAD = _pattern(
    rf"""(?:(?P<start>^)(?!.*{_CUE})|{_CUE})[ ,]{{0,2}}
    (?:{_OPENER}(?!\p{{Latin}})[ ,.，]{{0,2}}){{0,3}}+
    (?P<words>(?:{_WORD}~){{0,3}})$"""
)
_SPELLINGS = [(_pattern(_DOT), "."), (_pattern(_DASH), "-"), (_pattern(_UNDERSCORE), "_")]
_REACH = 120


def spelled_emails(text: str, is_answer: bool, is_ordinary: Callable[[str], bool]) -> Iterator[Hit]:
    """Each with the email as it is written for its key. If `is_answer`, one was just asked for."""
    for at in _AT.finditer(text):
        domain = _DOMAIN.match(text, at.end())
        local = domain and _LOCAL.match(text, max(0, at.start() - _REACH), at.start())
        if not (domain and local) or (at[0] == "@" and domain["whole"] and _is_plain(domain[0])):
            continue
        start = local.start()
        lead = _LEAD.search(text, max(0, start - _REACH), start)
        is_expected = bool(lead and (is_answer or lead["start"] is None))
        if lead and is_expected and not any(map(is_common, [*lead["words"].split(), local[0]])):
            start = lead.start("words")  # "ada lind at gmail"
        elif at["sign"] and at[0] != " @ ":
            if not domain["whole"] and is_ordinary(local[0]):
                continue
        elif not _is_joined(local[0]) and (
            not (domain["whole"] and _PROVIDED.match(domain[0])) or is_ordinary(local[0])
        ):
            continue  # "I ordered at shop.com", "my account at gmail.com"
        key = f"{_written(text[start : at.start()])}@{_written(domain[0])}"
        yield Hit(start, domain.end(), SPELLED_EMAIL, key)


def _is_joined(local: str) -> bool:
    """True of "ada.lind", and false of a file and of two sentences without a space between."""
    last = local.rpartition(".")[2]
    return bool(_SPOKEN.search(local)) and not (is_common(last) or _FILE.fullmatch(last))


def _is_plain(domain: str) -> bool:
    """Such an email is found by its form, and is left only where the rubric spells it out."""
    return _written(domain) == domain.lower()


def _written(spelled: str) -> str:
    for pattern, sign in _SPELLINGS:
        spelled = pattern.sub(sign, spelled)
    return spelled.replace(" ", "").lower()
