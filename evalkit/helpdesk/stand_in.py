"""The judge of the sixth check where no LLM can be asked. It needs no model and no download."""

from collections.abc import Mapping
from itertools import pairwise

from evalkit.judges.base import Case, JudgeInfo, Judgement, Quote
from evalkit.preprocess.terms import terms
from evalkit.rubric.model import Rubric
from evalkit.support.digest import digest
from evalkit.text.folding import fold
from evalkit.text.phrases import Matcher
from evalkit.transcript import Turn

# Parts of words, so that they are found in German compounds too. No unit is among them.
_TOPICS = {
    "range": """reichweite reicht funk entfernung distanz range reach radio signal distance
        距离 传输 信号 远 覆盖 范围""",
    "battery": "batter akku laufzeit wechsel lasts life 电池 续航 电量 能用 换",
    "siren": "siren laut alarmton schall erreicht loud volume sound reaches 警笛 音量 声 响",
    "cable": "kabel sonde läng leitung cable cord probe length 线 缆 探头 长度",
    "interval": "interval misst messung gemessen takt measur every 间隔 每隔 一次",
    "history": """speicher werte daten bewahr verlauf store readings data memory kept history
        保存 存储 保留 数据 记录""",
}
# Ways to give a value without naming the topic again.
_GIVES_VALUE = """beträgt, betragen, lautet, liegt bei, es sind, das sind, sind es, bis zu, weit,
    lang, alle, Wert, Antwort, Angabe, Dokumentation, Produktdokumentation, Doku, Handbuch,
    it is, it's, that is, that's, up to, far, long, value, answer, figure, documentation, manual,
    长, 每, 答案, 数值, 文档, 说明书, 可达, 是"""
_FRAMES = Matcher(_GIVES_VALUE.split(","))
# A figure inside a clause: "You can expect 70 months", but not "Nice weather, 70 months".
_CLAUSE = r"(?i)(?:\b(?:der|die|das|es|sie|the|it|you)\b[^.,;:!?\n\d]{2,60}|\p{Han}{2}(?<!好) ?)\d"
_IN_A_CLAUSE = Matcher(patterns=[_CLAUSE])
_NOT_A_TOPIC = terms(
    """Tidenwächter Nordwerk Simhaven Grüße Gruß freundlichen Moin zusammen regards kind good
    morning Meter Monate Tage Sekunden Dezibel months days seconds decibels 个月 分贝 客服"""
)


class StandIn:
    """Passes answers that are on their question's topic, or plainly give it a value, in words.

    It goes by vocabulary, in any of the three languages, and never looks at a figure.
    """

    name = "stand-in"

    def prepare(self, rubric: Rubric) -> JudgeInfo:
        return JudgeInfo(name=self.name, fingerprint=digest(_TOPICS, _GIVES_VALUE, _CLAUSE))

    async def judge(self, case: Case) -> Mapping[str, Judgement]:
        turns = case.transcript.turns
        clear: list[Quote] = []
        unclear: list[Quote] = []
        for asked, answered in pairwise(case.turns):
            if turns[answered].role == "agent":
                quote = Quote(answered, turns[answered].text)
                (clear if _addresses(turns[asked], quote.text) else unclear).append(quote)
        if unclear:
            verdict = Judgement(0, 1, unclear, "An answer has no words on its question's topic.")
        else:
            verdict = Judgement(1, 1, clear, "Each answer speaks to its question in words.")
        return {dimension.name: verdict for dimension in case.dimensions}


def _addresses(question: Turn, answer: str) -> bool:
    shared = (terms(question.text) & terms(answer)) - _NOT_A_TOPIC - terms(question.speaker or "")
    topics = _topics(answer)
    if shared or topics & _topics(question.text) or _FRAMES.find(answer):
        return True
    return not topics and bool(_IN_A_CLAUSE.find(answer))


def _topics(text: str) -> set[str]:
    plain = fold(text).text
    return {
        topic
        for topic, parts in _TOPICS.items()
        if any(part in plain for part in fold(parts).text.split())
    }
