"""The words of scorecards in English, German and Chinese. Each pattern is for `folded` text."""

import re
import unicodedata
from typing import Literal

Role = Literal[
    "number",
    "section",
    "question",
    "item",
    "guidance",
    "applies",
    "options",
    "most",
    "points",
    "weight",
    "deduction",
    "achieved",
    "knock_out",
    "must_pass",
    "filled_in",
]


def tidy(text: str) -> str:
    """`text` on one line, with full-width signs and digits as plain ones."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def folded(text: str) -> str:
    return tidy(text).lower().replace("−", "-")


_KNOCK_OUT = (
    r"auto(?:matic(?:ally)?)?[- ]?(?:fail|zero)|instant fail|fail[- ]?all|knock[- ]?out"
    r"|(?<![a-zäöü])k\.?[- ]?o(?![a-zäöü])|zero[- ]tolerance|deal[- ]?breaker|show[- ]?stopper"
    r"|ausschlusskriteri|否决|(?<!非)致命|红线|零容忍|(?:整|全|总)[单通分卷]\w{0,3}?(?:0|零)"
    r"|(?<!\d)[0零]分处理|\bno[- ]?gos?\b"
)
KNOCK_OUT = re.compile(_KNOCK_OUT)
"""Says so wherever it stands."""
GRAVE = re.compile(
    rf"{_KNOCK_OUT}|\bcritical|\bfatal|\bkritisch|^af$|(?<!非)关键项|^关键$|严重违规|触犯"
)
"""Says so only as a heading or a mark: a question may be about a critical customer."""
NOT_GRAVE = re.compile(
    r"\b(?:no|non|not(?: an?)?|nicht|kein\w*)[- ](?:auto|knock|k\.?o|crit|krit|fatal)"
    r"|(?:非|不是|不属于?|不)(?:一票)?(?:否决|致命|红线|关键)|critical thinking"
)


def is_grave(text: str) -> bool:
    """Whether a mark or a heading says "knock-out", and does not deny it."""
    return bool(GRAVE.search(folded(text))) and not NOT_GRAVE.search(folded(text))


MARKED = re.compile(r"[x×✗✘✓✔√☑☒✅❌●■★*!1]+\ufe0f?|y|yes|true|j|ja|wahr|是|有")
UNMARKED = re.compile(
    r"[-–—/0☐○□]*|n|no|false|none|nein|falsch|否|无|不是|major|minor|normal|standard|一般|普通"
)

_SECTION = (
    r"section|categor|\barea\b|group|phase|stage|pillar|theme|topic|dimension|competenc|block"
    r"|abschnitt|bereich|kategorie|gruppe|thema|rubrik"
    r"|分组|类别|分类|模块|维度|大类|大项|环节|板块|一级|阶段"
)
SECTION = re.compile(_SECTION)
_ROLES: list[tuple[Role, str]] = [  # the first that fits
    (
        "number",
        r"^(?:#|(?:lfd|item|q|question|frage)?\.?[- ]?(?:no"
        r"|nr|id|ref|#)\.?|number|nummer|pos\.?|code)$",
    ),
    ("number", r"^(?:序号?|编号|题号|编码)$"),
    ("must_pass", r"must[- ]?pass|muss[- ]?kriteri|必须通过|必过"),
    ("knock_out", rf"{GRAVE.pattern}|severity|schwere|严重"),
    ("filled_in", r"comment|feedback|evidence|kommentar|begründung|评语|点评|扣分原因|意见"),
    (
        "applies",
        r"\bappl(?:y|ies|icab)|only if|\bcondition|\bn/?a\b.|\bgilt\b|anwendbar|bedingung"
        r"|适用(?<!^不适用)",
    ),
    (
        "guidance",
        r"(?:扣分|评分|得分(?![项点])|计分|打分)(?:标准|说明|规则|细则|依据|要点)"
        r"|scoring (?:guid|note"
        r"|crit)",
    ),
    ("weight", r"weight|gewicht|faktor|multiplier|anteil|权重|占比|比重|系数|^%$"),
    ("options", r"option|choice|answers|responses|antwortm|auswahl|选项"),
    ("deduction", r"deduct|penalt|abz[uü]g|minus|malus|扣分(?![项内])|扣减"),
    (
        "most",
        r"\bmax|possible|available|out of|möglich|erreichbar|höchst|\bsoll\b"
        r"|满分|分值|标准分|最高|配分",
    ),
    (
        "achieved",
        r"earned|achieved|awarded|actual|given|result|^score$|erreicht|\bist\b|vergeben|ergebnis"
        r"|得分(?![项点])|结果",
    ),
    (
        "points",
        r"\bpoints?\b|\bpts|\bpunkt|\bpkt|\bvalue|worth|\bmarks?\b|\bwert\b|\bscore"
        r"|分数|^[评总计]?分$",
    ),
    (
        "options",
        r"answer|response|scale|rating|scoring|\btype?\b|antwort|skala|bewertung(?:sart)?$"
        r"|ausprägung|stufe|typ$|答案|等级|档|方式|类型|题型|^y(?:es)? ?/ ?no?\b|^ja ?/ ?nein"
        r"|^是 ?/ ?否",
    ),
    ("question", r"question|frage|问题|题目"),
    ("section", _SECTION),
    (
        "guidance",
        r"guid|descri|\bnotes?\b|definition|good looks|look for|explan|detail|example|how to"
        r"|expect|remark|erläuter|beschreib|hinweis|erwart|anleitung|beispiel|bemerk|anmerk"
        r"|标准|说明|细则|描述|要求|备注|规则|定义|示例",
    ),
    (
        "item",
        r"criteri|\bitems?\b|check|behaviou?r|attribute|parameter|standard|skill|element|metric"
        r"|requirement|kriteri|prüfpunkt|merkmal|aspekt|anforderung|verhalten"
        r"|项|指标|内容|[要检查核]点",
    ),
]
_HEADINGS = [(role, re.compile(pattern)) for role, pattern in _ROLES]


def role_of(heading: str) -> Role | None:
    """What a column with this heading holds. A remark in brackets counts only if it must."""
    whole = folded(heading)
    bare = re.sub(r"\(.*", "", whole).strip(" :?")
    texts = [text for text in (bare, whole) if len(text.encode()) <= 45]
    return next((role for text in texts for role, words in _HEADINGS if words.search(text)), None)


NOT_APPLICABLE = re.compile(
    r"n ?[/.]? ?[azr]\.?|k\. ?a\.?|not (?:applicable|relevant)|does not apply|entf[äa]llt|entf\."
    r"|nicht (?:zutreffend|anwendbar|relevant|bewertbar)|不适用|不涉及|未涉及"
)
YES, NO = re.compile(r"y|yes|true|j|ja|是"), re.compile(r"n|no|false|nein|否")
_ANSWERS = [  # the first that fits
    (
        0.5,
        r"part(?:ly|ial(?:ly)?)(?: \w+)?|somewhat|teil(?:s"
        r"|weise)(?: \w+)?|zum teil|trifft (?:teilweise|teils) zu|(?:部分|基本)\w{0,2}",
    ),
    (
        0.0,
        rf"{NO.pattern}|fail(?:ed)?|not (?:at all|met|done|achieved)|does not meet"
        r"|missed|never|none|incorrect",
    ),
    (
        0.0,
        r"trifft (?:gar )?nicht zu|(?:gar )?nicht(?: erfüllt| bestanden| ok)?|nie|n\.? ?i\.? ?o\.?"
        r"|[不未没]有?(?:合格|通过|达标|符合|做到|完成|满足|正确)|错误",
    ),
    (1.0, rf"{YES.pattern}|pass(?:ed)?|full(?:y)?(?: met)?|met|done|achieved|always|correct|ok"),
    (
        1.0,
        r"trifft (?:voll )?zu|voll(?:ständig)?(?: erfüllt)?|erfüllt|bestanden|i\.? ?o\.?"
        r"|完全\w{0,2}|合格|通过|达标|符合|做到|完成|满足|正确",
    ),
]
NEGATED = re.compile(r"(?:did not|didn't|not|no|non|nicht|kein\w*)\b.*|[未无没不].*")
"""An answer that denies another."""
OCCURRED = re.compile(r"occur|happen|aufgetreten|vorgefallen|vorgekommen|发生|出现|触发")
BEST = re.compile(r"excel|outstanding|exceed|great|good|meets|sehr gut|\bgut|hervorragend|优|良|好")
WORST = re.compile(r"poor|bad|unacceptable|below|needs|schlecht|mangelhaft|ungenügend|差")
_MIDDLING = re.compile(r"fair|average|adequate|acceptable|befriedigend|ausreichend|mittel|一般|中")


def share_of(answer: str) -> float | None:
    """The share of the points that a common answer earns."""
    return next((share for share, words in _ANSWERS if re.fullmatch(words, folded(answer))), None)


def is_answer(text: str) -> bool:
    """Whether `text` is a common answer or grade."""
    text = folded(text)
    graded = len(text) < 25 and any(words.match(text) for words in (BEST, WORST, _MIDDLING))
    return graded or share_of(text) is not None or bool(NOT_APPLICABLE.fullmatch(text))


SUM = re.compile(
    r"\b(?:sub[- ]?totals?|totals?|sum|(?:zwischen|teil|gesamt|end)?summe|(?:ins)?gesamt"
    r"(?:punkt\w*|ergebnis|wert\w*)?|maximum|max\w*\.? (?:score|points|punkt\w*))\b"
    r"|小计|合计|总计|总分|共计|满分|总得分|[σ∑]"
)
SUM_FILLER = re.compile(
    r"\b(?:grand|overall|final|section|category|possible|available|points?|pts|score|weight|for|of"
    r"|max\w*|punkt\w*|abschnitt|bereich|block|\w"
    r"|gewicht\w*|erreichbar\w*|möglich\w*|höchst\w*)\b|本?(?:部分|模块|项)|分值?|权重|[\W\d_]"
)
PASS_MARK = re.compile(
    r"pass(?:ing)?\b|target|\bgoal\b|minimum|目标|sollwert|threshold|bestanden|bestehen|mindest|\bziel|ziel\b|schwelle"
    r"|(?<!不)(?:[及合]格|达标|通过)"
)
FAILS = re.compile(r"\bfail|durchgefallen|nicht bestanden|不[及合]格|[不未](?:达标|通过)")
OBLIGATORY = re.compile(rf"{FAILS.pattern}|mandatory|must[- ]?pass|pflicht|muss|必须|必过")
UNDER = r"(?:below|under|less than|unter|weniger als|低于|不足|不满|<)"
LEAD_IN = re.compile(
    r"\b(?:any|one of|each)\b.*\b(?:below|following)\b|\b(?:jede|ein)\w* der folgenden"
    r"|(?:以下|下列)(?:任|情|行为)"
)
"""Speaks of the questions under it."""
NO_SCORE = re.compile(
    r"(?:un|not |non[- ])scored|no (?:score|points)|\binfo\w*|tracking|ohne (?:wertung|punkte)"
    r"|keine (?:wertung|punkte)|nicht (?:be|ge)wertet|statistik|不计分|不评分|仅记录|仅统计"
)
FREE_TEXT = re.compile(
    r"(?:free[- ]?|frei|open )?text|comments?|kommentar|date|datum|文本|填空|日期"
)
BINARY = re.compile(r"binary|boolean|check ?box|yes.?no|binär|ja.?nein|是否|是非|判断")
KIND = re.compile(r"\btype?\b|typ$|类型")
POINTS_FOR = re.compile(r"\b(?:points?|pts|score|punkte|pkt|if|for|bei|für)\b\.?|得?分值?")
SCHOOL_GRADES = re.compile(r"schulnote|^note|\b1 ?(?:=|is|ist) ?(?:best|sehr gut|excellent)")
SUBTOTAL = re.compile(r"sub|section|zwischen|teil|小计")
BONUS = re.compile(r"\bbonus|extra credit|zusatzpunkt|加分")
DEDUCTIONS = re.compile(r"\bdeductions?\b|penalties|abzüge|punktabzug|扣分项|减分项")
COSTS = re.compile(
    r"(?:[扣减]|(?:deduct\w*|minus|loses?|costs?|kostet|abzug)(?: of| von)?:?|(?<![\w ])-| -(?=\d))"
    r" ?(\d+)|(\d+) ?\w*\.? (?:abzug|abziehen|off|deduct)"
)
"""What a fault costs, in a question's guidance."""
FOOT = re.compile(
    r"^\S{1,8} ?= |^(?:(?:date|datum|ort|reviewer|agent)\W+)*(?:signature|unterschrift)(?: \w+)?$"
    r"|签[名字]:?$"
)
"""A footnote that explains a mark, or a line to sign on."""
ONLY_IF = re.compile(r"\b(?:only|if|when|nur|wenn|falls)\b|仅|如有|如果|适用")
FAULT = re.compile(
    r"\b(?:rude|insult|abus|profan|swear|swore|disclos(?:e"
    r"|ing|ure of)|breach|violat|mislead|misled|false"
    r"|h[au]ng\w* up"
    r"|argu|interrupt|fail(?:ed|s|ure)|unhöflich|unfreundlich|beleidig|beschimpf"
    r"|weiterg(?:abe|egeben)"
    r"|falsch|aufgelegt)|versto[ßs]|辱骂|泄露|违规|违反|挂断|推诿|顶撞|争吵|虚假|误导|打断|抢话"
)
AVOIDED = re.compile(
    r"\b(?:avoid|refrain|free (?:of|from)|without|no|never|verm[ie]{2}d|verzicht|ohne|kein)"
    r"|避免|无|没有|不得|禁止"
)
