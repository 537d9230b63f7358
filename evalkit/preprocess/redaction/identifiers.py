"""Numbers of personal documents and user names, known by a question or the words before them."""

import re
from collections.abc import Callable, Iterator

from evalkit.preprocess.redaction.common_words import is_filler
from evalkit.preprocess.redaction.masks import BLANK
from evalkit.preprocess.redaction.places import follows
from evalkit.text.cues import wording
from evalkit.text.personal import DATE, is_another_number

DOCUMENT = wording(
    r"""(?<![a-z])(?:passport | (?:driver'?s?|driving|my|his|her)~licen[cs]e
        | licen[cs]e~n(?:o|umber) | social~(?:security|insurance)
        | ssn | national~(?:id|insurance) | n(?:hs|i)~number
        | id(?:entity)?~card | tax(?:payer)?~(?:id|number) | medicare | insurance~(?:member~)?id)
        (?![a-z])
    | card~number | kartennummer | (?<!会员)卡号 | \b(?:mein|sein|ihr)~pass\b | \bperso\b
    | reisepass | passn(?:r|ummer) | ausweis | identitätskarte | führerschein | ahv
    | steuer-?(?:id|nummer|nr)
    | (?:versicherten|(?:sozial|renten|kranken)versicherungs)-?n(?:r|ummer)
    | 身份证 | 证件号 | 护照 | 驾驶?[证照] | 通行证 | [医社]保[卡号]"""
)
USER = wording(
    r"""(?<![a-z])(?:user(?:~?name)? | screen~name | gamer~?tag | nick~?name | log-?in(?:~name)?)
        (?![a-z])
    | (?:be)?nutzername | spielername | 用户名 | 登录名 | 微信号? | [账帐]号"""
)
_PAYMENT = wording(
    r"""(?<![a-z])(?:(?<!gift.)(?<!sim.)card|visa|mastercard|amex|iban|(?:kredit|bank)?karte)
        (?![a-z])
    | 银行 | 信用卡"""
)
_NUMBER = re.compile(
    r"(?<![A-Za-z0-9.,/-])(?:[A-Z]{2} (?=\d\d \d)|[A-Za-z]{0,5}-?)\d[A-Za-z0-9]{0,30}"
    r"(?:[ ./-]\d{2,8}(?![a-z])){0,5}(?: [A-D]\b)?(?![A-Za-z0-9]|[.,]\d)"
)
_CHINESE_ID = re.compile(r"(?<!\d)[1-9]\d{5}(?:19|20)\d\d(?:0\d|1[0-2])[0-3]\d{4}[\dXx](?!\d)")
_SAME_CLAUSE = re.compile(rf"(?:[^.!?。\n\d{BLANK}]|(?<=[Nn][ro])\.){{0,35}}")
_HANDLE = re.compile(
    r"(?:[\s:]|\b(?:is|was|it'?s|it is|ist|war|lautet)\b|是|为){0,6}+"
    r"(?P<name>[A-Za-z][A-Za-z0-9_.-]{1,38}[A-Za-z0-9])(?![A-Za-z0-9_@])",
    re.IGNORECASE,
)
_NO_WORD = re.compile(r"[\d_]|\w\.\w|[a-z][A-Z]")
_NO_USER = re.compile(r"i[A-Z].*|.*\.(?:com|de|cn|net|org)|[A-Z]+-[\d-]+")


def document_numbers(text: str, asked: bool) -> Iterator[str]:
    """The numbers of passports, licences and the like, and of cards that fail their checksum."""
    for match in _CHINESE_ID.finditer(text):
        if not is_another_number(text, match.start()):
            yield match[0]
    documents, cards = ([cue.end() for cue in each.finditer(text)] for each in (DOCUMENT, _PAYMENT))
    for match in _NUMBER.finditer(text) if asked or documents or cards else ():
        number, start = match[0], match.start()
        digits = sum(map(str.isdigit, number))
        if (
            digits < 5
            or len(number) < 7
            or DATE.fullmatch(number)
            or is_another_number(text, start)
        ):
            continue
        is_card = digits >= 15 and follows(cards, _SAME_CLAUSE, text, start)
        if asked or is_card or follows(documents, _SAME_CLAUSE, text, start):
            yield number


def user_names(text: str, asked: bool, is_ordinary: Callable[[str], bool]) -> Iterator[str]:
    """What follows "my username is", or opens the reply to a request for one."""
    for position in [0] * asked + [cue.end() for cue in USER.finditer(text)]:
        match = _HANDLE.match(text, position)
        if not match or _NO_USER.fullmatch(name := match["name"]):
            continue
        is_the_reply = not position and not text[match.end() :].strip(" .")
        if _NO_WORD.search(name) or (is_the_reply and not (is_filler(name) or is_ordinary(name))):
            yield name
