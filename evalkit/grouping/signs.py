"""Read from a conversation what its customer wanted, and in what way the agent failed."""

from collections.abc import Sequence

import numpy as np

from evalkit.evaluation.setup import Setup
from evalkit.grouping.blame import Blame, Blamer
from evalkit.grouping.clusters import Vectors, unit, without
from evalkit.grouping.model import Sign, packed
from evalkit.grouping.ways import LIKELY, Ways
from evalkit.judges.builtin.acts import Sentence, shipped_weights, tag
from evalkit.judges.builtin.talk import Talk
from evalkit.judges.encoder import SIZE, Encoder
from evalkit.judges.passages import Passage, passages
from evalkit.report import DimensionResult, Evidence, Report
from evalkit.text.sentences import sentences
from evalkit.transcript import SPOKEN, Transcript

_WANTS = {"asks": 1, "problem": 1, "unsolved": 0.6, "complains": 0.5, "informs": 0.35}
"""How much a customer's sentence with this act says about their matter."""
_EMPTY = (
    "Can you help me with that?",
    "I have a question.",
    "I need some assistance.",
    "What is going on?",
    "Is anyone there?",
)
"""Requests that name no matter. The encoder finds their like in other languages too."""
_MOST_SENTENCES = 6
_QUOTE_BESIDE_REASONING = 0.5
_LONGEST_QUOTE = 300


class SignReader:
    """Gives the signs of the transcripts of one run."""

    def __init__(self, setup: Setup, encoder: Encoder) -> None:
        self._encoder, self._blamer = encoder, Blamer(setup.rubric)
        self._empty, self._ways = encoder.embed(_EMPTY), Ways(encoder)
        # The other judges' reasoning is made of stock phrases, and tells no more than their quotes.
        self._stock = {j.name for j in setup.judges if j.kind in ("screening", "trained")}

    def read(self, result: str, transcript: Transcript, report: Report) -> list[Sign]:
        """The sign of its topic and, if the settled verdict is a failure, that of its cause."""
        topic, subject = Sign(result, report.id, "topic"), np.zeros(SIZE, np.float32)
        if opening := self._opening(transcript):
            weights = np.array([*map(self._wanting, opening)], np.float32)
            subject = unit(weights @ np.array([each.vector for each in opening]))
            topic.vector = packed(subject)
            turn = opening[weights.argmax()].passage.turn
            telling = [opening[at].passage for at in np.flatnonzero(weights >= weights.max() / 4)]
            _point(topic, transcript, *(each for each in telling if each.turn == turn))
        if not (blame := self._blamer.blame(report.settled)):
            return [topic]
        cause = Sign(result, report.id, "cause", blame.check, blame.key, sure=1)
        for place in blame.evidence[:1]:
            _point_at_sentence(cause, transcript, place)
        judged = blame.result
        if isinstance(judged, DimensionResult) and not self._blamer.dimensions[judged.name].clause:
            self._read_failure(cause, transcript, blame, judged, subject)
        return [topic, cause]

    def prepare(self, transcripts: Sequence[Transcript]) -> None:
        """Embed many openings at once, which is quicker than one by one."""
        self._encoder.embed([p.text for each in transcripts for p in _said(each, 1)])

    def _opening(self, transcript: Transcript) -> list[Sentence]:
        """The customer's first turn, or their first three where that only greets."""
        first = self._tagged(_said(transcript, 1))
        if any(self._wanting(each) > LIKELY for each in first):
            return first
        return self._tagged(_said(transcript, 3))

    def _wanting(self, sentence: Sentence) -> float:
        """How much a sentence says about the matter. One of a few words says little."""
        length = min(len(sentence.passage.text.encode(errors="replace")) / 24, 1)
        content = float(np.clip((0.75 - (self._empty @ sentence.vector).max()) / 0.25, 0, 1))
        acts = sum(weight * sentence.acts[act] for act, weight in _WANTS.items())
        return 0.02 + length * content * acts

    def _read_failure(
        self,
        sign: Sign,
        transcript: Transcript,
        blame: Blame,
        judged: DimensionResult,
        subject: Vectors,
    ) -> None:
        builtin = self._blamer.dimensions[judged.name].builtin
        written = judged.judge not in self._stock
        turns = transcript.turns
        cited = [Passage(e.turn, "agent", e.quote) for e in blame.evidence if e.turn is not None]
        cited = [each for each in cited if turns[each.turn].role == "agent"]
        if builtin == "solution" and not (written and cited):
            agents = [index for index, turn in enumerate(turns) if turn.role == "agent"]
            said = passages(transcript, agents[-4:])[-4 * _MOST_SENTENCES :]
        else:
            whole = passages(transcript, [*{each.turn for each in cited}]) if builtin else []
            said = [p for p in whole if any(p.text in c.text or c.text in p.text for c in cited)]
        tagged = self._tagged(said or cited)
        sign.sure, culprit = 0, None
        if tagged:
            # A written reasoning tells more than the customer's replies.
            later = range(tagged[0].passage.turn, len(turns)) if builtin and not written else ()
            replies = passages(
                transcript, [at for at in later if turns[at].role == "customer"][-4:]
            )
            talk = Talk(agent=tagged, last=self._tagged(replies[-4 * _MOST_SENTENCES :]))
            way, culprit, sign.sure = self._ways.find(builtin, talk)
            sign.way = f"way:{way}" if way else sign.way
            _point(sign, transcript, culprit.passage)
        # Without its subject, a fault about a parcel and the same about a bill are alike.
        nothing = np.zeros(SIZE, np.float32)
        quote = without(culprit.vector, subject) if culprit else nothing
        sign.reasoning = judged.reasoning[:_LONGEST_QUOTE] if written else ""
        if sign.reasoning:
            reason = without(self._encoder.embed([sign.reasoning])[0], subject)
            sign.vector = packed(np.concatenate([reason, _QUOTE_BESIDE_REASONING * quote]))
        elif culprit:
            sign.vector = packed(np.concatenate([nothing, quote]))

    def _tagged(self, said: Sequence[Passage]) -> list[Sentence]:
        return tag(said, self._encoder.embed([each.text for each in said]), shipped_weights())


def _said(transcript: Transcript, turns: int) -> list[Passage]:
    """The first sentences of the customer's first turns."""
    first = [index for index, turn in enumerate(transcript.turns) if turn.role == "customer"]
    return passages(transcript, first[:turns], excerpt=(0, 2000))[: turns * _MOST_SENTENCES]


def _point(sign: Sign, transcript: Transcript, *said: Passage) -> None:
    """Quote from the first to the last of these passages of one turn."""
    turn = said[0].turn
    text = transcript.turns[turn].text
    start = text.find(said[0].text)
    end = text.find(said[-1].text, start) + len(said[-1].text)
    sign.turn, sign.start, sign.quote = turn, start, text[start:end][:_LONGEST_QUOTE]


def _point_at_sentence(sign: Sign, transcript: Transcript, place: Evidence) -> None:
    """Quote `place`, widened to whole sentences where someone spoke it."""
    turn, start, end = transcript.turns[place.turn or 0], place.start or 0, place.end or 0
    if turn.role in SPOKEN and len(turn.text) < 10 * _LONGEST_QUOTE:
        around = [(a, b) for a, b in sentences(turn.text) if a < end and b > start]
        if around and around[-1][1] - around[0][0] <= _LONGEST_QUOTE:
            start, end = around[0][0], around[-1][1]
    sign.turn, sign.start, sign.quote = place.turn, start, turn.text[start:end][:_LONGEST_QUOTE]
