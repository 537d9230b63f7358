"""The judge of the sixth check where no LLM can be asked. It needs no model and no download."""

import re
from collections.abc import Mapping
from itertools import pairwise

from evalkit.helpdesk.texts import topic_of
from evalkit.judges.base import Case, JudgeInfo, Judgement, Quote
from evalkit.rubric.model import Rubric
from evalkit.support.digest import digest
from evalkit.text.folding import UNSPACED
from evalkit.text.languages import language_of
from evalkit.text.quantities import Quantity, find_figures
from evalkit.text.rates import with_rates
from evalkit.text.sentences import sentences
from evalkit.text.subjects import Subject, particular, stems, subjects, without_circumstances
from evalkit.text.vocabulary import (
    CONDITIONS,
    COURTESY,
    DURING_ALARM,
    THINGS,
    VERSION,
    Thing,
    words,
)

_PRODUCT = words(
    "tidenwächter* tw device sensor gerät sender alarm detector monitor *melder 设备 报警器 水位"
)
# Who or what a clause is about, where it begins with an article or says whose it is.
_NOUN_PHRASE = re.compile(
    r"(?:^\W*(?:the|an?|this)|\b(?:our|my)) (?:[a-z'-]+ )??([a-z'-]+)(?= (?:is|are|has|have"
    r"|was|will|can|behind|near|next|\w+s|\w+ed)\b| \|)"
    r"|\b(?:der|die|das|eine?|(?:unser|mein)\w*) (?-i:(?:[a-zäöü]+ )?([A-ZÄÖÜ]\w+))"
    rf"|^(?:我们|[这那该][{UNSPACED}])?([{UNSPACED}]{{2,4}})",
    re.IGNORECASE,
)
_OURS = re.compile(
    rf"\b(?:our|my|unser\w*|mein\w*) ([^\W\d]+(?: (?-i:[A-ZÄÖÜ])\w+)?)"
    rf"|我们?[{UNSPACED}]{{0,3}}?的([{UNSPACED}]{{2,4}})",
    re.IGNORECASE,
)
_THAT_IS = re.compile(r"(?:[,，] ?)(?:that is|that's|das ist|这就?是).*", re.IGNORECASE)
_WE = words("i we ich wir 我")
_NOUN = re.compile(r"(?<=\w )[A-ZÄÖÜ]\w+")
_WITHOUT = words("no not without never free kein* ohne nicht 不 没 无 非")
# Small words where no sentence has them, and what is left of a template.
_GARBLE = re.compile(
    r"\b(?:the|every) (?:of|the|by|for|at|is|are|to|and|when)\b|\b(?:of|by) (?:of|for|by)\b"
    r"|\b(?:the|and|und|oder|ob|wenn|von)[.!?](?!\.)|\b(?:über|von) von\b"
    r"|(?<!目)的了(?!解)|[被把][了是的]|很把|\{\{",
    re.IGNORECASE,
)


class StandIn:
    """Passes an answer that gives its figure for the thing that was asked about, in words.

    It goes by vocabulary, in any of the three languages, and never asks whether a figure is right.
    """

    name = "stand-in"

    def prepare(self, rubric: Rubric) -> JudgeInfo:
        own = [_PRODUCT, _NOUN_PHRASE, _OURS, _THAT_IS, _WE, _NOUN, _WITHOUT, _GARBLE]
        return JudgeInfo(name=self.name, fingerprint=digest(VERSION, [p.pattern for p in own]))

    async def judge(self, case: Case) -> Mapping[str, Judgement]:
        turns = case.transcript.turns
        clear: list[Quote] = []
        unclear: list[Quote] = []
        for asked, answered in pairwise(case.turns):
            if turns[answered].role == "agent":
                quote = Quote(answered, turns[answered].text)
                (clear if _addresses(turns[asked].text, quote.text) else unclear).append(quote)
        if unclear:
            verdict = Judgement(0, 1, unclear, "An answer does not speak of what was asked about.")
        else:
            verdict = Judgement(1, 1, clear, "Each answer speaks to its question in words.")
        return {dimension.name: verdict for dimension in case.dimensions}


def _addresses(question: str, answer: str) -> bool:
    if _GARBLE.search(answer):
        return False
    name, asked = topic_of(question)
    topic = THINGS[name]
    spans = [(figure.start, figure.end) for figure in _figures(answer, topic)]
    if not spans:
        said = (answer[start:end] for start, end in sentences(answer))
        named = (each for each in said if topic.names.search(each))
        return any(topic.hints.search(each) or not particular(each, [topic]) for each in named)
    found = subjects(answer, spans, [topic.dimension or ""], [topic]).values()
    if len(found) > 1 and any(subject.named == topic for subject in found):
        return True  # which of the figures is right is for the third check
    return any(_is_for(topic, subject, set(stems(asked)), answer) for subject in found)


def _figures(answer: str, topic: Thing) -> list[Quantity]:
    """Those that may be meant as the answer. "A day" is one only where there is no other."""
    quantities = with_rates(answer, find_figures(answer)[0])
    fitting = [q for q in quantities if topic.dimension in q.sizes]
    if any(q.form != "article" for q in fitting):
        return [q for q in fitting if q.form != "article" or q is fitting[0]]
    return [q for q in quantities if q.form == "digits"] or fitting


def _is_for(topic: Thing, subject: Subject, known: set[str], answer: str) -> bool:
    """Whether a figure is given for `topic`. `known` has the words of its questions."""

    def foreign(text: str) -> set[str]:
        return particular(_PRODUCT.sub("|", COURTESY.sub("|", text)), [topic]) - known

    def finds_foreign(pattern: re.Pattern[str], text: str) -> bool:
        return any(foreign(match[match.lastindex or 0]) for match in pattern.finditer(text))

    if subject.thing not in (None, topic) or _under_another_condition(topic, subject):
        return False
    if finds_foreign(_OURS, without_circumstances(subject.clause)):
        return False
    if subject.thing or any(map(topic.names.search, _THAT_IS.findall(subject.sentence))):
        return True
    if finds_foreign(_NOUN_PHRASE, without_circumstances(subject.before)):
        return False
    if topic.hints.search(subject.sentence) or topic.names.search(subject.sentence):
        return True
    said = COURTESY.sub("|", f"{subject.lead} {subject.clause}")
    if not foreign(said):  # "It is 1020 m", but not the bare figure
        return bool(re.search(r"[^\W\d_]", said) or topic.names.search(answer))
    if _WE.search(subject.clause):
        return False
    only_manner = language_of(said) == "de" and not finds_foreign(_NOUN, said)
    return only_manner or bool(known & particular(said) or _PRODUCT.search(said))


def _under_another_condition(topic: Thing, subject: Subject) -> bool:
    """Each question asks about the usual case: outdoors, without frost, or with no alarm on."""
    said = f"{subject.lead} {subject.before}"
    if _WITHOUT.search(subject.sentence):
        return False
    condition = CONDITIONS.search(said) or CONDITIONS.search(subject.after)
    return bool(condition or (topic.name == "interval" and DURING_ALARM.search(subject.clause)))
