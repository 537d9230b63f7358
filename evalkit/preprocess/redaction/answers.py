"""Passwords, codes and phone numbers, which are known by the question or the words before them."""

import re
from collections.abc import Callable, Iterator

from evalkit.preprocess.redaction.birth_dates import BIRTH
from evalkit.preprocess.redaction.common_words import is_filler
from evalkit.preprocess.redaction.identifiers import DOCUMENT, USER
from evalkit.preprocess.redaction.masks import BLANK
from evalkit.text.cues import wording
from evalkit.text.personal import DATE, is_another_number
from evalkit.text.secrets import names_a_secret, secret_requests

_ASKS = wording(
    r"""\? | \b(?:please|need|enter|type|provide|confirm|tell|give|send|share|bitte|brauche|benötige
        |nennen|geben)\b | 呢 | 哪 | 告诉我 | 发我 | 请 | 麻烦 | 多少 | 什么 | 提供"""
)
_TOPICS = {
    "phone": wording(
        r"""\b(?:(?:tele)?phone|mobile|cell|call-?back|whatsapp)\b
        | \b(?:contact|best|which|what|good)~number | welche[rn]?~nummer | \b(?:ring|call)~me
        | \b(?:reach|call|text)~you
        | telefon | handy | rufnummer | mobil(?:funk)?n | rückruf | erreich
        | 电话 | 手机 | 联系方式"""
    ),
    "name": wording(
        r"""\b(?:your|whose|full|first|last|the)~(?:sur)?name\b(?!~of~the)
        | \bwho~am~i~(?:speak|talk|chat) | \b(?:sur|fore|vor|nach|familien)namen?\b
        | (?:^|[.,!?]~|\b(?:and|und|what|which)~)name\b(?!~(?:of|de[rs]|is|ist)\b)
        | \bwho(?:'s|~is)…(?:under|addressed~to)\? | \bauf~wen~(?:läuft|lautet|ist)
        | (?:收件|收货|联系|乘车|乘机|入住)人是?(?:谁|哪位)
        | \b(?:ihre?n?|deine?n?|welchen|vollständigen?)~(?:vor-~und~)?(?:vor|nach)?namen?\b
        | wie~hei(?:ß|ss)(?:en~sie|t~du) | mit~wem~spreche | 姓名 | 名字 | 贵姓 | 称呼"""
    ),
    "address": wording(
        r"(?<!mail.)(?:address|adresse)|anschrift|where~do~you~live|post(?:al~|leit)?(?:code|zahl)"
        r"|zip|plz|(?<!邮箱)[地住]址"
    ),
    "birth": BIRTH,
    "document": DOCUMENT,
    "user": USER,
    "destination": wording(
        r"""\bwhere\b…\b(?:send|sent|ship|deliver|post|collect|pick|go\b|located)
        | \bwohin\b | \bwo~(?:wohnen|wohnst|soll) | [寄送发][到往去至]?哪 | 住在?哪"""
    ),
    "email": wording(
        r"""\b(?:your|which|what|an|ihre|deine|welche)~(?:\w+~)?(?:e-?)?mail | mail[\s-]?add?ress
        | (?:^|[.,!?]~|\b[au]nd~)e-?mail(?=[?,]|~(?:[au]nd|please|bitte)\b) | 邮箱 | 邮件地址"""
    ),
    "code": wording(
        r"""\b(?:the|those|die)~(?:six|6|sechs)[\s-](?:digits|numbers|ziffern|zahlen)\b
            (?!~(?:of|on|from|in|der|ihrer|auf|aus)\b)
        | (?:发|收到)[^，。号后前]{0,6}[四六46][位个]数(?![^，。]{0,12}[单编卡]号)
        | \b(?:zahl|ziffern|nummer),~die~…(?:gesendet|geschickt)~haben?"""
    ),
    "secret": wording(
        r"""\b(?:the|that|this|den|der)~(?:[\w-]+~)?code\b | maiden~name | security~question
        | first~pet | mädchenname | geburtsname | sicherheitsfrage | 密保"""
    ),
}
_NO_SECRET = wording(
    r"""(?:error|status|promo|discount|voucher|coupon|zip|postal|post|area|booking|product|qr|bar
        |confirmation|reference|reservation|airport|fehler|gutschein|rabatt|aktions|buchungs)
    [ -]?code"""
)
_ABOUT_A_SECRET = wording(
    r"""(?<![a-z])(?:pass(?:word|code|phrase)|pwd?|pin|puk|otp|cv[vc]2?|(?-i:TAN)|(?:wi-?fi|bad)~key
        |key~safe|lock~?box)
        (?![a-z])
    | (?<![a-z]~)\bpass: | code(?![a-z]) | passwort | kennwort | geheimzahl
    | prüf(?:ziffer|nummer) | wlan-schlüssel
    | digits~on~the~back | (?:密|验证|安全|校验|动态|取件)码 | 口令 | 背面.{0,2}位"""
)
_CLAUSE_END = re.compile(
    r"\.\s|[。，\n]|(?<![!-~])[,;!?]|[,;!?](?![!-~])|\b(?:ending|endet|endung)\b|尾号"
)
_ASIDE = re.compile(r", [^\s,]{3,40},")
_NEAR = 45
"""How many characters after the word "PIN" a code may still be the PIN."""
_SHORT_REPLY = 6  # words
_TOKEN = re.compile(r"(?<!\d)\d{1,4}(?:[ -]\d{1,4}){1,7}(?![!-+/-~])|[!-~À-ɏ█]+")
_DIGIT = (
    r"(?:zero|oh|double|triple|hundred|one|two|three|four|five|six|seven|eight|nine"
    r"|null|eins|zw(?:ei|o)|drei|vier|fünf|sechs|sieben|acht|neun)"
)
SPELLED = re.compile(
    rf"\b{_DIGIT}(?:[ ,-]{{1,2}}{_DIGIT}\b){{2,15}}"
    r"|(?:[零〇一幺二三四五六七八九]{3,16} ?){1,4}(?<! )",
    re.IGNORECASE,
)
_TOLD = wording(
    r"""(?:(?<![a-z])(?:pass(?:word|code|phrase|wort)|kennwort|geheimzahl|pwd?|pin|puk|otp|cv[vc]2?
        |(?-i:TAN)|(?:security|verification|one-time|sms|2fa|login|access|auth\w{0,10})~code
        |(?:sicherheits|bestätigungs|einmal|sms-|verifizierungs)code|prüf(?:ziffer|nummer))
        (?:[ -](?:code|number|nummer)|码)?(?![a-z])|密码|验证码|安全码|校验码|口令)
    (?P<verb>(?:~(?:for|für)(?:~\w{1,20}){1,3}?)?
        (?:~(?:is|was|ist|war|lautet|to)\b:?(?:~(?:just|still|now|einfach|jetzt)\b)?
        |'s|~?[:=]|就?是|为|改成))?~{0,3}"""
)
_IT_IS = wording(r"(?:\b(?:it'?s|it~is|that'?s|that~is|(?:es|das|er|sie)~(?:ist|lautet))|是|:)~?")
UNIT = wording(
    r"~?(?:[%€$]|(?:min|sec|sek|hour|day|time|digit|char|euro|dollar|mal|tage)|[元块次位分天])"
)
_PAID = wording(r"(?:\b(?:paid|charged|spent|costs?|zahlte|kostete?)~|[充付花扣][值费款]?[了的])$")
_CODED = re.compile(r"\d|[a-z][A-Z]|\w[!@#$%^&*_+=]+\w|\w[@#$%^&*+=]$")
_CODED_SIGN = re.compile(r"[\d!@#$%^&*_+=]|[a-z][A-Z]")
"""What every code holds. Looking for it is quicker than looking at each word."""
_NO_CODE = re.compile(r"[$€£#]\d[\d.,]*|\d+[.,:/]\d\d|\d+(?:st|nd|rd|th|-\w*[a-z])|2FA|i[A-Z]\w+")


def asked_for(text: str) -> set[str]:
    """What an agent's turn asks for, such as `phone`, `name`, `address` or `secret`."""
    asked = {"secret"} if any(secret_requests(text)) else set()
    if _ASKS.search(text):
        plain = _NO_SECRET.sub("", text)
        asked |= {
            topic
            for topic, words in _TOPICS.items()
            if words.search(plain if topic == "secret" else text)
        }
        if is_about_a_secret(text):
            asked.add("code")
    elif _TOPICS["name"].search(text) and _TOPICS["birth"].search(text):  # a bare list
        asked |= {topic for topic, words in _TOPICS.items() if words.search(text)}
    return asked


def is_about_a_secret(text: str) -> bool:
    """Whether `text` speaks of a password or a code, and not of an error's or a voucher's."""
    return names_a_secret(text) or _ABOUT_A_SECRET.search(_NO_SECRET.sub("", text)) is not None


def is_about_a_phone(text: str) -> bool:
    return _TOPICS["phone"].search(text) is not None


def bare_codes(text: str) -> Iterator[str]:
    """The codes in a reply that holds little else, such as "sorry, it's 8230"."""
    if len(text) < 60 and len(list(_tokens(text))) <= _SHORT_REPLY:
        yield from answered_secrets(text, requested=False)


def codes_after_a_cue(text: str) -> Iterator[str]:
    """The codes in the clause that names a secret: "changed my pw from abc123 to Xk9#m"."""
    plain = _NO_SECRET.sub(lambda other: " " * len(other[0]), text)
    for cue in _ABOUT_A_SECRET.finditer(plain):
        farthest = cue.end() + 3 * _NEAR
        if not _CODED_SIGN.search(text, cue.end(), farthest):
            continue
        stop = _CLAUSE_END.search(text, cue.end(), farthest)
        if stop and (aside := _ASIDE.match(text, stop.start())):  # "the code you sent, Wq7, fails"
            stop = _CLAUSE_END.search(text, aside.end() - 1, farthest)
        for at, token in _tokens(text, cue.end(), stop.start() if stop else farthest):
            if at >= cue.end() + _NEAR:
                break
            if _looks_coded(text, at, token):
                yield token


def answered_secrets(text: str, requested: bool) -> Iterator[str]:
    """What may be the secret in a reply. A plain word counts only where one was `requested`."""
    tokens = list(_tokens(text))
    coded = [token for at, token in tokens if _looks_coded(text, at, token)]
    yield from coded
    yield from SPELLED.findall(text)
    if coded or BLANK in text or not requested:
        return
    words = [token for _, token in tokens if not is_filler(token)]
    phrase = text.rpartition(":")[2].strip(" .")
    if len(words) in range(10, 25) and re.fullmatch(r"[a-z]{3,8}(?:,? [a-z]{3,8}){11,23}", phrase):
        yield phrase  # a wallet's recovery phrase
    elif len(words) == len(tokens) <= 4 and text.isascii() and "?" not in text:
        yield text.strip(" .\n")
    elif len(words) == 1 and len(tokens) <= 4 and "?" not in text:
        yield words[0]
    else:
        for cue in _IT_IS.finditer(text):
            yield from _word_at(text, cue.end())


def told_secrets(text: str, is_ordinary: Callable[[str], bool]) -> Iterator[str]:
    """What follows "my password is" or "PIN"."""
    for cue in _TOLD.finditer(text):
        at, token = next(_tokens(text, cue.end(), cue.end() + 130), (-1, ""))
        if spelled := SPELLED.match(text, cue.end()):
            yield spelled[0]
        elif at not in (cue.end(), cue.end() + 1):
            continue
        elif _looks_coded(text, at, token) and (cue["verb"] or any(map(str.isdigit, token))):
            yield token
        elif cue["verb"] and not cue["verb"].endswith("to"):
            is_own = re.search(
                r"(?i)(?:my|meine?|我的) ?\w{0,10} ?$", text[max(0, cue.start() - 20) : cue.start()]
            )
            for word in _word_at(text, cue.end()):
                if not word.endswith(("ed", "ing")) and (is_own or not is_ordinary(word)):
                    yield word


def _tokens(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, str]]:
    """The words and digit groups, without the quotes and stops around them."""
    for match in _TOKEN.finditer(text, start, len(text) if end is None else end):
        opened = match[0].lstrip("\"'`(:")
        if token := opened.rstrip("\"'`).,;:?"):
            yield match.end() - len(opened), token


def _looks_coded(text: str, start: int, token: str) -> bool:
    bare = token.rstrip("!")
    if len(bare) < 3 or not _CODED.search(bare) or BLANK in token or "://" in token:
        return False
    if DATE.fullmatch(bare) or _NO_CODE.fullmatch(bare) or is_another_number(text, start):
        return False
    is_price = UNIT.match(text, start + len(token)) or _PAID.search(text, max(0, start - 20), start)
    return not (bare.isdigit() and is_price)


def _word_at(text: str, start: int) -> Iterator[str]:
    """The word at `start`, if it ends its clause and is more than a remark."""
    match = re.compile(
        r"""["'„“]?([^\W\d_]{3,40})["'“”]?(?= ?(?:[,.;!，。\n]|$| and | und ))"""
    ).match(text, start)
    if match and not is_filler(match[1]) and match[1] < "\u3400":
        yield match[1]
