"""What the keys of structured data say of their values: a name, an address, a secret, a phone."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from evalkit.text.plain import decoded
from evalkit.transcript import Turn

Meaning = Literal[
    "agent",
    "label",
    "name",
    "party",
    "street",
    "town",
    "secret",
    "phone",
    "birth",
    "document",
    "text",
]
"""A `party` is a name or a word such as "premium". A `label` names a team or a product."""

_AGENT = (
    r"agent|assignee|assigned(?:to)?|admin|operator|advis[eo]r|rep|representative|staff|employee"
    r"|(?:handled|answered|resolved|closed|solved)by|handler|supervisor|teamlead(?:er)?|manager|bot"
    r"|assistant|teammate|csr|(?:ticket|case)owner|reviewer|technician"
    r"|(?:sach)?bearbeiter(?:in)?|mitarbeiter(?:in)?|(?:kunden)?berater(?:in)?|agentin|teamleiter"
    r"|客服(?:人员|专员)?|[坐座]席|处理人|接待人|负责人"
)
_PARTY = (
    r"customer|client|(?:end)?user|requester|caller|passenger|travell?er|guest|visitor|recipient"
    r"|sender|(?:card|account|policy)?holder|contact|patient|member|buyer|payee|beneficiary|person"
    r"|driver|kunden?|kundin|empf(?:ä|ae)nger|absender|(?:konto|karten)inhaber|anrufer"
    r"|ansprechpartner|客户|顾客|用户|访客|买家|乘客|[收寄]件人|收货人|联系人|持卡人"
)
_NAME = r"(?:name|名称|姓名|昵称|名字?)"
_PART = (
    r"(?:first|last|given|family|middle|sur|fore|maiden|nick|vor|nach|familien|geburts|[fl])names?"
)
_ADDRESS = r"(?:address|addr|adresse|anschrift|地址|住址)(?:es|n)?"
_MEANINGS: list[tuple[Meaning, str]] = [
    ("agent", rf".*\b(?:{_AGENT})s?(?:\.?(?:full|display|{_PART}|{_NAME}))*"),
    (
        "secret",
        r".*(?:pass(?:word|wd|code|phrase|wort)|kennwort|geheimzahl|密码|验证码|安全码"
        r"|\b(?:pwd?|pin|puk|otp|totp|tan|cv[vc]2?)(?:code|number)?"
        r"|(?:security|verification|onetime|sms|2fa|mfa|auth|login|sicherheits|bestätigungs)code"
        r"|securityanswer)",
    ),
    (
        "phone",
        r".*(?:(?<!\bi)(?<!head)(?<!smart)phone|\b(?:mobile?|cell|tel|fax|handy|ani|dnis|cli)"
        r"|telefon|msisdn|calle[re]|callback|whatsapp|电话|手机|联系方式)"
        r"(?:s|numbers?|nummer|no|nr|号码?|\d|\.?(?:home|work|mobile|number|value|primary))*"
        r"|.*(?:(?:contact|from|to|calling|called|ruf|kontakt)(?:number|nummer|no)|callerid)",
    ),
    (
        "birth",
        r".*(?:birth(?:da(?:te|y))?|\bdob|\bborn(?:on)?"
        r"|geb(?:urts)?(?:datum|tag)|geboren(?:am)?|出生.*|生日)",
    ),
    (
        "document",
        r".*(?:passport|drivers?licen[cs]e|socialsecurity|\bssn|nationalid|taxid"
        r"|ausweis|steuerid|身份证|护照)(?:number|nummer|no|nr|号码?)?",
    ),
    ("label", r".*\b(?:(?:e?mail|ip|mac|web|wallet|server|remote)address|url|link)"),
    (
        "street",
        rf".*(?:{_ADDRESS}(?:\.?(?:line)?\d?)|\b(?:street|stra(?:ß|ss)e|街道)(?:name|\d)?"
        r"|\b(?:ship|deliver|bill)to)",
    ),
    (
        "town",
        rf".*(?:\b(?:zip(?:code)?|post(?:al)?code|plz|postleitzahl|邮编|wohnort)"
        rf"|{_ADDRESS}\.(?:city|town|ort|stadt|城市))",
    ),
    ("name", rf".*(?:{_PART}|姓名|\bfullname|(?:{_PARTY})s?\.?(?:full|display)?{_NAME})"),
    ("party", rf".*\b(?:{_PARTY})s?"),
    ("label", r".*\b(?:team|group|queue|model|variant|brand|product|company|channel)\.?(?:name)?"),
]
_PATTERNS = [(meaning, re.compile(pattern)) for meaning, pattern in _MEANINGS]
_OF_A_PERSON = re.compile(r"e-?mail|phone|telefon|birth|^dob$|geburt|电话|手机", re.IGNORECASE)
_NAME_PART = re.compile(rf"(.*?)(?:{_PART})")
_WORD_STARTS = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")


class Leaf(NamedTuple):
    """A string or a number in structured data, with the keys above it."""

    value: str | int | float
    key: str = ""
    parent: str = ""


def is_json(turn: Turn) -> bool:
    """Whether the turn's text is a tool's JSON."""
    return turn.role in ("tool_call", "tool_result") and turn.text.lstrip()[:1] in ("{", "[")


def leaves(value: Any, key: str = "", parent: str = "") -> Iterator[Leaf]:
    """All values in `value`, also in JSON within its strings.

    A first and a last name that stand side by side come first as one whole name.
    """
    if isinstance(value, str) and value[:1] in ("{", "["):
        value = decoded(value)
    if isinstance(value, dict):
        yield from _whole_names(value, key)
        is_person = meaning(key) != "agent" and any(_OF_A_PERSON.search(str(k)) for k in value)
        for name, item in value.items():
            above = "person" if is_person and str(name).lower() == "name" else key
            yield from leaves(item, str(name), above)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, key, parent)
    elif isinstance(value, float) and value.is_integer():
        yield Leaf(int(value), key, parent)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield Leaf(value, key, parent)


def _whole_names(fields: dict[Any, Any], parent: str) -> Iterator[Leaf]:
    parts: dict[str, list[str]] = {}
    for key, value in fields.items():
        if isinstance(value, str) and (part := _NAME_PART.fullmatch("".join(_words(str(key))))):
            parts.setdefault(part[1], []).append(value)
    for owner, names in parts.items():
        yield Leaf(" ".join(names), f"{owner} full name", parent)


@lru_cache(maxsize=4096)
def meaning(key: str, parent: str = "") -> Meaning:
    """What a value under `key` is, however the key is spelled: `first_name`, `firstName`."""
    above, words = _words(parent), _words(key)
    # Each tail of the key is tried, so that `\b` holds at the start of any of its words.
    paths = [f"{''.join(above[first:])}.{''.join(words)}" for first in range(len(above))]
    paths += ["".join(words[first:]) for first in range(len(words))]
    for found, pattern in _PATTERNS:
        if any(pattern.fullmatch(path) for path in paths):
            return found
    return "text"


def _words(key: str) -> list[str]:
    return [word.lower() for word in _WORD_STARTS.split(key[-60:]) if word]
