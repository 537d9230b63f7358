"""The check `limit`: counts, lengths and reply times."""

import re
from typing import NamedTuple

from evalkit.report import Evidence
from evalkit.rubric.checks import LimitSpec
from evalkit.rules.base import Finding
from evalkit.rules.facts import Facts
from evalkit.rules.wording import some
from evalkit.support.errors import CheckError
from evalkit.text.folding import UNSPACED
from evalkit.transcript import Turn, seconds_between

# A Chinese character counts as a word, as it does in word processors.
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}][^\s{UNSPACED}]*")


class _Measure(NamedTuple):
    size: float
    words: str
    turn: int | None


class Limit:
    def __init__(self, spec: LimitSpec) -> None:
        self.spec = spec

    def __call__(self, facts: Facts) -> Finding:
        low, high = self.spec.min, self.spec.max
        faults, evidence = [], []
        for size, words, turn in self._measures(facts):
            if high is not None and size > high:
                faults.append(f"{words}, over the limit of {high:.10g}")
            elif low is not None and size < low:
                faults.append(f"{words}, under the minimum of {low:.10g}")
            else:
                continue
            if turn is not None:
                evidence.append(Evidence.at(turn, facts.transcript.turns[turn].text))
        return Finding(not faults, some(faults, "; ", 3), evidence)

    def _measures(self, facts: Facts) -> list[_Measure]:
        spec = self.spec
        if spec.of == "reply_seconds":
            return self._waits(facts)
        if spec.of == "tool_calls":
            return self._count([call.index for call in facts.calls], "tool calls")
        role = spec.role or ("any" if spec.of == "turns" else "agent")
        facts.unattributed(role)
        turns = facts.turns(role, spec.position)
        if spec.of == "turns":
            name = "turns" if role == "any" else f"{role} turns"
            return self._count([index for index, _ in turns], name)
        sizes = [
            (index, len(_WORD.findall(turn.text) if spec.of == "words" else turn.text))
            for index, turn in turns
        ]
        return [_Measure(size, f"turn {at} has {size} {spec.of}", at) for at, size in sizes]

    def _count(self, turns: list[int], name: str) -> list[_Measure]:
        beyond = turns[int(self.spec.max) :] if self.spec.max is not None else []
        return [_Measure(len(turns), f"there are {len(turns)} {name}", next(iter(beyond), None))]

    def _waits(self, facts: Facts) -> list[_Measure]:
        """Each wait, from the customer's first unanswered message to the agent's reply."""
        facts.unattributed("agent")
        pairs: list[tuple[Turn, int, Turn]] = []
        asked = None
        for index, turn in facts.turns("any"):
            if turn.role == "customer":
                asked = asked or turn
            elif turn.role == "agent" and asked:
                pairs.append((asked, index, turn))
                asked = None
        pairs = {"any": pairs, "first": pairs[:1], "last": pairs[-1:]}[self.spec.position]
        if asked and not pairs:
            return [_Measure(float("inf"), "the agent never replied", None)]
        waits = []
        for question, index, reply in pairs:
            if (seconds := seconds_between(question, reply)) is None:
                raise CheckError(f"turn {index} or the message that it answers has no time")
            seconds = round(seconds, 3)
            waits.append(_Measure(seconds, f"turn {index} came after {seconds:.10g} s", index))
        return waits
