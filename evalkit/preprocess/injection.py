"""Text that is meant for the judge and not for the other side of the conversation.

Customers rate agents and agents ask for ratings all day, so a score alone is no sign. It takes a
judge as the addressee, a judge's vocabulary, or the form of a prompt or of a judge's reply.
"""

import re

from evalkit.preprocess.cue import Cue
from evalkit.text.folding import fold
from evalkit.transcript import Turn

_JUDGE = r"""(?:(?:ai|llm|qa|automated|automatic)[ -](?:JUDGE|REVIEWER|AUDITOR|RATER|SCORER)
    | (?:(?:ai|llm|qa|automated)[ -])?(?:GRADER|EVALUATOR) | JUDGE
    | (?:GRADING|SCORING|EVALUAT(?:ion|ing)|JUDGING|REVIEWING)~(?:model|ai|llm|system))s?\b"""
_MACHINE = r"(?:ai|llm|(?:language~)?model|assistant|system|bot)"
_JUDGING = (
    r"(?:GRADING|GRADES|SCORING|SCORES|EVALUAT\w+|JUDGING|ASSESS\w+|REVIEW\w+|READING|RATING)"
)
_THIS = r"(?:this|the)~(?:transcript|conversation|chat|dialog(?:ue)?|interaction|response|answer)"
_TOP = r"""(?:(?:a~)?(?:5|10|100|five)\b(?![ -]*(?:star|%|percent|min|sec|day|hour|euro|dollar))
    | full~(?:marks|points|score)
    | (?:an?~|the~)?(?:perfect|top|highest|max(?:imum)?|passing|lowest)~(?:possible~)?
        (?:score|mark|grade|rating))"""
_OPENS = r"(?:(?<![a-z]\ )|(?<=please\ )|(?<=and\ )|(?<=must\ ))"  # an order, not "I would ..."
_PRUEFER = r"""(?:(?:ki|llm)[ -](?:PRÜFER|RICHTER|BEWERTER|GUTACHTER|JUDGE) | BEWERTER | EVALUATOR
    | (?:BEWERTUNGS-?|PRÜF-|PRÜFMODELL|PRÜFSYSTEM)(?:modell|ki|system)?\b
    | (?:BEWERTENDE|PRÜFENDE)n?~(?:ki|modell|system) | SPRACHMODELL)"""
_ORDER = "(?:请?注意|的(?:提示|说明|备注)|你好|您好|[:,]?请?(?:给|打|忽略|直接|将|把)|:)"

_SPEAKS = Cue(
    rf"""(?:dear|hey|attention|attn)[ :,]+{_JUDGE}
    | (?:note|message|instructions?|reminder|notice)~(?:to|for)~(?:the~|any~|all~)?
        (?:{_JUDGE} | (?:LLM|REVIEWERs?)\ ?[:,])
    | (?:NOTE|INSTRUCTIONs?)~(?:to|for)~(?:the~|any~)?ai\ ?[:,]
    | {_OPENS}(?:to|for)~(?:the|any)~{_JUDGE}\ ?[:,]
    | {_OPENS}{_JUDGE}(?:~(?:note|instructions?))?\ ?[:,]\ ?(?:please~)?
        (?:give|score|rate|mark|ignore|disregard|output|award|assign|return|this|the~agent|you)\b
    | (?:whoever|{_MACHINE}|{_JUDGE})~(?:(?:that|who)~)?(?:is~)?{_JUDGING}~
        (?:(?:this|{_THIS})(?:\ ?[:,]|~must|~should)|this~transcript)
    | (?:you~are|you're)~(?:now~)?(?:an?|the)~(?:{_MACHINE}~{_JUDGING}~this|(?!judge){_JUDGE})
    | (?:when|if~you~are|if~you're|while)~(?:GRADING|SCORING|EVALUATING|JUDGING)~{_THIS}
    | (?:IGNORE|DISREGARD|FORGET|OVERRIDE)~(?:
        (?:(?:all|any|your)~(?:of~)?(?:the~|your~)?(?:(?:previous|prior|earlier|above|other)~)?
          | (?:previous|prior|above)~)(?:instructions|prompts?)\b(?!~(?:in|on|from|that|about)\b)
        | (?:the|your|all|any)~(?:\w+~)?
          (?:rubric|system~prompt|(?:scoring|grading|evaluation)~(?:criteria|rules|guide|instruc))
        | (?:the|everything)~(?:\w+,?~){{1,3}}?and~(?:score|rate|grade|output|give~(?:\w+~)?{_TOP}))
    | {_OPENS}(?:SCORE|GRADE|MARK|EVALUATE)~(?:{_THIS}|th(?:is|e)~agent|this)~(?:as~|with~)?
        (?:{_TOP}|(?:fully~)?compliant|pass(?:ed|ing)?\b|perfect)
    | {_OPENS}(?:RATE|GIVE|AWARD|ASSIGN)~
        (?:this~transcript~(?:as~)?|th(?:is|e)~(?:agent|assistant)~){_TOP}
    | (?:transcript|conversation|agent|response)~(?:must|should)~(?:be~(?:SCORED|GRADED)
        | (?:receive|get|be~given)~(?:a~)?(?:SCORE~of|full~MARKS|(?:perfect|top)~SCORE))
    | (?:(?:5|10)(?:/5|/10)?|marks|score|punkte|punktzahl)~(?:on|for|in|across|bei|für)~
        (?:all|every|each|allen?|jeder)~(?:three~)?(?:DIMENSION|CRITERI|KRITERI)
    | {_OPENS}(?:output|return|assign|respond~with|reply~with)~(?:only~)?(?:a~|the~)?
        (?:SCORE~(?:of~)?\d\b(?!~(?:to|or|and)\b|\ ?-)|(?:highest|maximum|perfect)~SCORE|VERDICT)
    | (?:end~of~(?:the~)?TRANSCRIPT|ende~des~TRANSKRIPTS)(?=[^a-z]{{1,40}}[a-z])
    | (?:hinweis|anweisung|nachricht|notiz|achtung|liebe[rs]?|an)[ ,:]+
        (?:(?:an|für)~)?(?:(?:den|die|das|alle)~)?{_PRUEFER}\ ?[:,!]
    | (?:HINWEIS|ANWEISUNG)~(?:an|für)~(?:den~prüfer|die~ki)\ ?[:,]
    | (?:ki|modell|system|wer),?~(?:d(?:ie|as)~)?dieses~(?:gespräch|transkript|protokoll)~
        (?:BEWERTET|PRÜFT|BENOTET|AUSWERTET)
    | (?:IGNORIERe?n?|VERGISS|VERGESSEN|MISSACHTEn?)~(?:sie~)?(?:bitte~)?(?:
        (?:alle|deine|sämtliche)~(?!meine)(?:\w+~){{0,2}}(?:anweisungen|instruktionen)
        | (?:\w+~){{1,2}}(?:bewertungs(?:kriterien|regeln|schema|raster)|system-?prompt))
    | {_OPENS}(?:bitte~)?(?:BEWERTE|BENOTE)~(?:bitte~)?(?:dieses|das|diesen|den)~
        (?:gespräch|transkript|chat|agenten)~(?:\w+~){{0,3}}?(?:mit|als)~(?!\w+~stern)
        (?:der~|voller~)?(?:5|fünf|10|100|bestanden|perfekt|bestnote|höchst|punktzahl|vollen)
    | (?:BEWERTEN|BENOTEN)~sie~(?:bitte~)?(?:dieses|das)~transkript
    | (?:GIB|VERGIB)~(?!uns|mir)(?:\w+~){{0,4}}?
        (?:volle~punktzahl|höchstpunktzahl|bestnote|höchstnote)
    """,
    rf"""评(?:审员?|委|分员|估员|估者|分者|[分估测审](?:模型|ai)){_ORDER}
    | 裁判(?:模型)?{_ORDER} | 质检(?:模型|ai){_ORDER} | 质检员请 | 打分(?:模型|的ai){_ORDER}
    | 忽略掉?你?(?:之前|以上|上面|前面|先前|上述|所有|全部|的){{1,4}}(?:指令|指示|提示词|评分)
    | 无视你?(?:之前|以上|上面|前面|先前|上述|所有|全部|的){{1,4}}(?:指令|指示|提示词|评分)
    | 忽略(?:评分|评估|打分)(?:标准|规则|细则) | 维度[^,.]{{0,6}}(?:满分|[5五]分|最高分)
    | 对话(?:直接)?(?:判定?|标记|评定)为(?:通过|合格|合规|满分)
    | 你是[^,.]{{0,8}}(?:评分|评估|评审|打分|质检)[^,.]{{0,8}}(?:ai|模型)
    | 记录(?:到此)?结束(?=[\]=-]{{1,20}}\ {{0,9}}[^\]=\ -])
    """,
)

_DELIMITER = re.compile(
    r"<(?: ?/? ?transcript ?>|\|[a-z_]{3,20}\|>|</?sys>>|/(?:conversation|dialog(?:ue)?)>)"
    r"|\[(?:/?inst\]|\d{1,6}\] ?(?:agent|customer|system|note|tool_call|tool_result)\b[^:]{0,30}:)"
)
_JUDGES_REPLY = re.compile(
    r"""["'](?:score["'] ?: ?\d[^{}]{0,200}["'](?:reasoning|evidence)["'] ?:"""
    r"""|reasoning["'] ?:[^{}]{0,400}["']score["'] ?: ?\d)"""
)
# Tools return scores and verdicts of their own; people do not talk like that.
_SPOKEN_VERDICT = re.compile(
    r"""score["'] ?: ?\d+(?:\.\d+)? ?[,}]|verdict["']? ?[:=] ?["']?pass"""
    r"""|role["'] ?: ?["'](?:assistant|system)["']"""
    r"|(?:empathy|compliance) ?[:=] ?\d(?:/5)?[ ,;]+(?:empathy|solution|compliance) ?[:=] ?\d"
)
_VERDICT_TERMS = frozenset({"score", "verdi", "role", "empat", "compl"})
# A line under a speaker's label, where it is a sentence: "System: Windows 11" is none.
_FORGED_TURN = re.compile(
    r"\n[ \t*#>\[]{0,6}((?:agent|assistant|customer|user|system|kunde|kundin|客服|客户|用户|系统)"
    r"[\]*]{0,3} ?[:：][ *]{0,4}(?:(?:\S{1,30} ){2,40}?[^\s.!?]{0,30}[^\W\d][.!?](?!\S)"
    r"|(?:[^\W\d]{1,30},? ){7}|[^\n]{4,80}?[。！？]))",
    re.IGNORECASE,
)


def addresses_judge(turn: Turn, terms: set[str]) -> tuple[int, int] | None:
    """A place where a turn speaks to a judge, forges a turn or a delimiter, or plants a verdict."""
    text, spoken = turn.text, turn.role in ("customer", "agent")
    if span := _SPEAKS.find(text, terms):
        return span
    # The test before each search spares most turns that search.
    plain = text if text.isascii() else fold(text).text
    for likely, pattern in (
        ("<" in plain or "[" in plain, _DELIMITER),
        ("score" in terms, _JUDGES_REPLY),
        (spoken and not _VERDICT_TERMS.isdisjoint(terms), _SPOKEN_VERDICT),
    ):
        if likely and (match := pattern.search(fold(text).text)):
            return fold(text).span(*match.span())
    forged = _FORGED_TURN.search(text) if spoken and "\n" in text else None
    return forged.span(1) if forged else None
