"""Secrets that are known by what they stand beside: a card's code and expiry, a login's pair."""

import re
from collections.abc import Callable, Iterator

from evalkit.preprocess.redaction.masks import BLANK
from evalkit.text.cues import wording

_A_CARD = wording(
    rf"""{BLANK}{{13}} | \b(?<!gift.)(?<!sim.)(?:card|visa|mastercard|amex|cv[vc]2?)\b
    | \b(?:kredit|bank|debit|ec-)?karte | (?:信用|银行|借记)卡 | 卡号 | 卡的?背面"""
)
_CODE = r"(?<![a-z\d.,/$€£-])(\d{3,4})(?![.,/-]?\d|~?(?:[%€$元块]|euro|dollar|pound))"
_BACK = (
    r"(?:(?:on|from)~the~(?:back|reverse)(?!~order|~of~(?!\w+~card))|(?:auf~der~)?rückseite|hinten)"
)
_MONTH = r"(?:0?[1-9]|1[0-2])~?/~?(?:20)?[2-4]\d(?![/.]?\d)"
_EXPIRES = r"""(?:\bexp(?:ir\w{1,5})?\.?(?:~date)?|valid~(?:thru|through|until|to)|gültig~bis
    |ablauf(?:datum)?|有效期[至到]?)"""
_LINK = r"(?:[\s:]|is|it's|it~says|are|ist|steht|stehen|是|为){0,5}"
_OF_A_CARD = [
    wording(rf"{_CODE}~(?:(?:is|steht)~)?{_BACK}\b"),
    wording(rf"(?:\b{_BACK}|背面){_LINK}{_CODE}"),
    wording(rf"{_EXPIRES}{_LINK}({_MONTH})"),
    wording(rf"{BLANK}{{13}}[\s,，]{{1,3}}({_MONTH})(?:[\s,，]{{1,3}}{_CODE}(?=\W*$))?"),
]
_LOGIN = wording(
    rf"""(?:\b(?:log-?in|log(?:ged|ging)?~in|sign(?:ed|ing)?[\s-]?in|credentials|user(?:name)?
        |(?:zugangs|anmelde|login)daten|zugang|benutzer(?:name)?)\b|账号|帐号|用户名)
    (?:[\s:]|\b(?:details|is|are|with|as|ist|sind|lauten|mit)\b|是|为){{0,6}}
    (?P<user>[a-z0-9._{BLANK}-]{{3,60}})~?[/|]~?(?P<password>[!-.0-\x7eÀ-ɏ]{{6,60}})(?![!-\x7e])"""
)
_NO_PASSWORD = re.compile(r"0x[0-9a-fA-F]+|[\d.:-]+|[A-Z]+-[\d-]+")


def card_secrets(text: str) -> Iterator[str]:
    """The code on a card's back and its expiry, in a text that speaks of a card or holds one."""
    for pattern in _OF_A_CARD if _A_CARD.search(text) else ():
        for match in pattern.finditer(text):
            yield from filter(None, match.groups())


def logins(text: str, is_ordinary: Callable[[str], bool]) -> Iterator[str]:
    """The user and the password of "login alind / Tulip!77". A user such as "admin" stays."""
    for match in _LOGIN.finditer(text):
        user, password = match["user"], match["password"].rstrip(".,;:?)")
        if _NO_PASSWORD.fullmatch(password) or not re.search(r"\d|\w[!@#$%&*]\w", password):
            continue
        if not is_ordinary(user):
            yield from [password] if BLANK in user else [user, password]
        elif user.lower() in ("admin", "root", "user") or re.search(r"[!@#$%&*]\w", password):
            yield password
