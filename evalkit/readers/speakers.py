"""From the name that a file gives a speaker to a role. Who the agent is, is never guessed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache

from evalkit.readers.hints import Hints, name_key
from evalkit.readers.source import Origin
from evalkit.transcript import SPOKEN, Role, Turn

_TITLES: dict[Role, str] = {
    "customer": """customer user client caller visitor guest buyer shopper consumer requester
        enduser end-user kunde kundin anrufer anruferin nutzer nutzerin benutzer benutzerin
        besucher besucherin käufer käuferin gast klient klientin endkunde
        客户 顾客 用户 访客 买家 客人 消费者 来电者 客戶 顧客 用戶 訪客 買家""",
    "agent": """agent assistant support bot chatbot operator representative rep csr advisor adviser
        staff helpdesk seller supervisor customer-service customer-support customer-care
        agentin mitarbeiter mitarbeiterin berater beraterin kundenberater kundenberaterin
        kundenservice kundendienst kundenbetreuer kundenbetreuerin kundenbetreuung kundensupport
        servicemitarbeiter servicemitarbeiterin supportmitarbeiter sachbearbeiter sachbearbeiterin
        assistent assistentin hotline verkäufer verkäuferin
        客服 坐席 座席 机器人 助手 卖家 商家 话务员 機器人 賣家""",
}
"""These also tell the role within a name: `Agent Maria`, `Call-Center-Mitarbeiter`."""
_WORDS: dict[Role, str] = {
    "customer": """human usr cust contact lead member patient prospect passenger
        inbound incoming eingehend eingang
        呼入 接收""",
    "agent": """ai gpt chatgpt model admin teammate service employee advocate receptionist clerk
        salesperson technician specialist consultant ki techniker outbound outbound-api
        outbound-reply outgoing ausgehend ausgang 人工 店员 员工 呼出 发送""",
    "system": "system sys developer system-message systemnachricht 系统 系统消息 系统提示 系統",
    "note": """note internal internal-note private-note notiz intern interne-notiz
        备注 内部备注 内部""",
    "tool_call": "tool-call tool-calls function-call tool-use werkzeugaufruf 工具调用",
    "tool_result": """tool-result tool function observation ipython tool-response tool-output
        tool-call-result function-response function-result werkzeug 工具 工具结果""",
    "unknown": "unknown unbekannt 未知",
}
_BY_TITLE = {name_key(word): role for role, words in _TITLES.items() for word in words.split()}
_BY_WORD = _BY_TITLE | {name_key(w): role for role, words in _WORDS.items() for w in words.split()}
_PAIRS = """q/a c/a u/a k/a f/a 问/答 external/internal in/out received/sent seeker/supporter
    contact/user customer/user"""
"""The customer and the agent, under labels that say so only beside each other."""
_BY_PAIR = {frozenset(pair.split("/")): pair.split("/")[0] for pair in _PAIRS.split()}
_ASSIGNEES = """assignee assigned-to bearbeiter bearbeiterin bearbeitet-von zugewiesen-an
    处理人 受理人"""
_BY_FIELD: dict[str, Role] = _BY_TITLE | dict.fromkeys(map(name_key, _ASSIGNEES.split()), "agent")
_BY_FIELD["reporter"] = "customer"
_PEOPLE = re.compile("(?i)user|particip|part(?:y|ies)|member|speaker|people|teilnehmer")
_GIVEN_NAMES = ("Ai", "Ki")
"""In this spelling they are people. So are Claude, Bing and Bard, which no list here may hold."""
_SURNAME = re.compile(
    r"(?i)(?:(?:herr|frau|mrs?|ms|dr)\.? )+[^\W\d]+(?: [^\W\d]+)?|[^\W\d]+ (?:guest|gast)"
)
_GREETINGS = ("hi", "hello", "hey", "hallo", "gutentag", "gutenmorgen", "你好", "您好", "在吗")
_FIELD = re.compile(
    r"(?i)(\b(id|no|nr|number|name|e-?mail|phone|rating|satisfaction|since|type|status|hours)\.?"
    r"|[号名]|id|nummer|电话|热线|评价|满意度)$"
)
_EVERYDAY = """note notiz hinweis model service contact lead member tool function observation intern
    internal hotline 备注 工具 date datum subject betreff topic thema channel kanal time zeit ps tip
    tipp important wichtig achtung example beispiel
    info debug warning error price preis total summe 日期 时间 主题 渠道 注意 价格 温馨提示"""
_NO_SPEAKERS = frozenset(_EVERYDAY.split())
"""Words that begin a line within a message far more often than they name a speaker."""
_EMPLOYEE = re.compile(r"(?=.*[\u4e00-\u9fff])(\w+)[:：][^\W\d]\w*")
_AS_A_NOTE = re.compile(
    r"(?i)[(（](?!voice|audio|video|sprach|语音)[\w ]{0,20}(?:\bnotes?|notiz(?:en)?|备注)[)）]$"
)
"""As in `Ben Ott (Work notes)`. A voice note is said to the other side."""
_CHINESE = [(title, role) for title, role in _BY_TITLE.items() if not title.isascii()]


def is_role_word(label: str) -> bool:
    """Whether `label` is only a role, and so names nobody."""
    return name_key(label) in _BY_WORD and label.strip() not in _GIVEN_NAMES


def role_of(label: str, hints: Hints) -> Role | None:
    """The role that the user gave this speaker, or that the label states."""
    if label.endswith((")", "）")) and _AS_A_NOTE.search(label):
        return "note"
    for name, role in hints.roles.items():
        if "*" in name:
            if fnmatchcase(label.casefold(), name.casefold()):
                return role
        elif name_key(name) in map(name_key, (label, *re.split(r"[(（]", label, maxsplit=1))):
            return role
    return _stated(label) if len(label) <= 80 else None


@lru_cache(maxsize=4096)
def _stated(label: str) -> Role | None:
    if is_role_word(label):
        return _BY_WORD[name_key(label)]
    remark = re.search(r"[(（](.+)[)）]$", label)
    if remark and (role := _stated(remark[1])) in ("agent", "customer"):  # `Frau Ott (Service)`
        return role
    if "@" in label:  # support@ may as well be the customer's own department
        return None
    if _SURNAME.fullmatch(label) and not is_role_word(label.split()[0]):
        return None
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", label))
    text = re.sub(
        r"(?i)customer[\s_-]*(service|support|care|success)|客户(服务|经理)", " agent ", text
    )
    found = {_BY_TITLE.get(name_key(word)) for word in re.findall(r"[^\W\d_]+", text)}
    found |= {role for title, role in _CHINESE if title in text}
    found.discard(None)
    return found.pop() if len(found) == 1 else None


def paired(labels: Iterable[str], hints: Hints) -> dict[str, Role]:
    """The roles of two labels such as `Q` and `A`, if these are all who speak."""
    keys = {label: key for label in set(labels) if (key := name_key(label)) != "system"}
    beside = ("", "bot", "agentbot") if "contact" in keys.values() else ("",)
    keys = {label: key for label, key in keys.items() if key not in beside}
    customer = _BY_PAIR.get(frozenset(keys.values()))
    if not customer or any(name_key(name) in keys.values() for name in hints.roles):
        return {}
    return {label: "customer" if key == customer else "agent" for label, key in keys.items()}


@lru_cache(maxsize=4096)
def is_field(name: str) -> bool:
    """`Date` and `Order number` head a value, and name no speaker."""
    return name.lower() in _NO_SPEAKERS or bool(_FIELD.search(name))


@lru_cache(maxsize=4096)
def words_in(name: str) -> tuple[str, ...]:
    """The words of a column's name, also in `userText`, `Kundenanliegen` and `客户留言`."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    compounds = [word for word in words if word not in _BY_WORD]
    heads = (t for t in _BY_TITLE if len(t) > 4 and any(w.startswith(t) for w in compounds))
    return (*words, *heads, *(title for title, _ in _CHINESE if title in name))


def titles_of(side: Role) -> list[str]:
    return [title for title, role in _BY_TITLE.items() if role == side]


def looks_like_name(text: str) -> bool:
    """A person's name or id, and nothing that somebody said."""
    words = text.split()
    if name_key(text) in _GREETINGS:
        return False
    if re.search("[\u4e00-\u9fff]", text):
        return len(text) <= 4 and text.isalnum()
    spoken = re.search(r"[?!]|\w\w\.$", text) or any(word.islower() for word in words[1:])
    return 0 < len(words) <= 3 and not spoken


def named_in(record: Mapping[str, object], hints: Hints) -> dict[str, Role]:
    """Who is who by fields such as `Agent name: Ben Ott`, or by a list of the participants.

    A speaker may go by the first name. `--agent` and `--map customer=` may name such a field in
    place of a speaker.
    """
    roles: dict[str, Role] = {}
    given = {name_key(name): role for name, role in hints.roles.items()}
    for key, value in record.items():
        title = name_key(key).removesuffix("name").removesuffix("姓名")
        title = title.removesuffix("名称").removesuffix("昵称")
        # A helpdesk's "user" may be whoever was logged in.
        role = None if title in ("user", "nutzer", "benutzer") else _BY_FIELD.get(title)
        role = given.get(name_key(key), role)
        people = value if isinstance(value, list) and _PEOPLE.search(key) else [value] * bool(role)
        for person in people:
            stated, names = _person(person, hints)
            if own := stated or role:
                roles |= {name: own if roles.get(name, own) == own else "unknown" for name in names}
    return roles


def _person(person: object, hints: Hints) -> tuple[Role | None, list[str]]:
    """The side that a participant's record states, and the names and ids that it gives."""
    fields = person if isinstance(person, dict) else {"name": person}
    words = (value for value in fields.values() if isinstance(value, str) and is_role_word(value))
    sides = {role_of(word, hints) for word in words} & {"agent", "customer"}
    names = [
        name
        for key, value in fields.items()
        if key.lower().endswith(("id", "name", "email")) and isinstance(value, str | int)
        if looks_like_name(text := str(value).strip()) and "*" not in text
        for name in (text, text.split()[0])
    ]
    return sides.pop() if len(sides) == 1 else None, names


def settle_roles(turns: list[Turn], origin: Origin) -> None:
    """Give a role to the speakers whom the others leave no doubt about."""
    if not origin.hints.roles:
        _name_the_shop(turns)
    unknown = [turn for turn in turns if turn.role == "unknown"]
    names = list(dict.fromkeys(turn.speaker for turn in unknown if turn.speaker))
    present = {turn.role for turn in turns}
    named = set(origin.hints.roles.values())
    pair = {} if present & {"agent", "customer"} else paired(names, origin.hints)
    rest: Role = "unknown"
    if "agent" in present and "customer" not in present and ("agent" in named or len(names) == 1):
        rest = "customer"
    elif "customer" in present and "customer" in named:
        rest = "agent"
    for turn in unknown:
        name = turn.speaker
        turn.role = pair.get(name, rest) if name else origin.hints.roles.get("*", "unknown")


def _name_the_shop(turns: list[Turn]) -> None:
    """On Chinese marketplaces a shop's people write as `旗舰店:小美`, and a buyer as one name."""
    spoken = [turn for turn in turns if turn.role in SPOKEN]
    names = {turn.speaker or "" for turn in spoken}
    shops = {name: found[1] for name in names if (found := _EMPLOYEE.fullmatch(name))}
    if len(accounts := set(shops.values())) != 1:
        return
    staff = shops.keys() | accounts
    others = {turn.role for turn in spoken if turn.speaker not in staff}
    for turn in spoken if others and "agent" not in others else ():
        if turn.role == "unknown" and turn.speaker in staff:
            turn.role = "agent"
