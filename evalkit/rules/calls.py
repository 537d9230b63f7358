"""Checks on which tools were called, and when."""

from evalkit.report import Evidence
from evalkit.rubric.call_checks import (
    CallOrderSpec,
    ConfirmationSpec,
    ForbidsCallSpec,
    RequiresCallSpec,
)
from evalkit.rules.base import Finding
from evalkit.rules.differences import same
from evalkit.rules.facts import Call, Facts
from evalkit.rules.wording import show, some
from evalkit.support.errors import CheckError
from evalkit.text.consent import find_consent, refuses
from evalkit.text.phrases import Matcher


class ForbiddenCall:
    def __init__(self, spec: ForbidsCallSpec) -> None:
        self.spec = spec

    def __call__(self, facts: Facts) -> Finding:
        if not (calls := facts.calls_of(self.spec.tools, self.spec.ignore_failed)):
            return Finding(True)
        message = f"the agent called {some(call.tool for call in calls)}"
        return Finding(False, message, [call.evidence for call in calls])


class RequiredCall:
    def __init__(self, spec: RequiresCallSpec) -> None:
        self.spec = spec

    def __call__(self, facts: Facts) -> Finding:
        if calls := facts.calls_of(self.spec.tools, self.spec.ignore_failed):
            return Finding(True, evidence=[calls[0].evidence])
        tools = some(self.spec.tools, " or ")
        if failed := facts.calls_of(self.spec.tools):
            return Finding(False, f"each call of {tools} failed", [c.evidence for c in failed])
        return Finding(False, f"the agent did not call {tools}")


class CallOrder:
    def __init__(self, spec: CallOrderSpec) -> None:
        self.spec = spec

    def __call__(self, facts: Facts) -> Finding:
        spec = self.spec
        firsts = facts.calls_of(spec.first, spec.ignore_failed)
        early = [
            call
            for call in facts.calls_of(spec.then, spec.ignore_failed)
            if not any(first.index < call.index and self._agree(first, call) for first in firsts)
        ]
        faults = (
            f"{call.tool} was called without an earlier {some(spec.first, ' or ')}"
            + (f" for {spec.key} {show(call.argument(spec.key))}" if spec.key else "")
            for call in early
        )
        return Finding(not early, some(faults, "; "), [call.evidence for call in early])

    def _agree(self, first: Call, then: Call) -> bool:
        if (key := self.spec.key) is None:
            return True
        if then.argument(key) is None:
            raise CheckError(f"the call of {then.tool} in turn {then.index} has no argument {key}")
        return same(first.argument(key), then.argument(key))


class Confirmation:
    """What the customer last said before the call must be a yes, in reply to the agent."""

    def __init__(self, spec: ConfirmationSpec) -> None:
        self.spec = spec
        self.own = Matcher(spec.phrases, unless=spec.unless) if spec.phrases else None
        self.excuses = Matcher(spec.unless)

    def __call__(self, facts: Facts) -> Finding:
        faults: list[str] = []
        lacking: list[Evidence] = []
        given: list[Evidence] = []
        for call in facts.calls_of(self.spec.tools, self.spec.ignore_failed):
            reply, was_asked = _last_reply(facts, call)
            texts = [(index, facts.transcript.turns[index].text) for index in reply]
            yes: list[Evidence] = []
            for at, text in texts:
                said = [Evidence.at(at, text, *span) for span in self._find(text)]
                yes = said if refuses(text) else yes + said
            if yes and was_asked:
                given.append(yes[0])
            else:
                faults.append(f"{call.tool} was called in turn {call.index} without a yes")
                lacking += [call.evidence, *(Evidence.at(at, text) for at, text in texts[-1:])]
        places = {(place.turn, place.start): place for place in lacking or given}
        return Finding(not faults, some(faults, "; "), list(places.values()))

    def _find(self, text: str) -> list[tuple[int, int]]:
        if self.own:
            return self.own.find(text)
        excused = self.excuses.find(text)
        return [
            (start, end)
            for start, end in find_consent(text)
            if not any(low <= start and end <= high for low, high in excused)
        ]


def _last_reply(facts: Facts, call: Call) -> tuple[list[int], bool]:
    """The customer's last messages in a row before `call`, and whether they answer the agent."""
    reply: list[int] = []
    for index, turn in reversed(facts.turns("any")):
        if index > call.index:
            continue
        if turn.role == "unknown":
            raise CheckError(f"the speaker of turn {index}, before {call.tool}, is unknown")
        if turn.role == "customer":
            reply.insert(0, index)
        elif reply:
            return reply, True
        elif turn.text.rstrip().endswith(("?", "？")):
            break  # the agent asked again, and did not wait
    return reply, False
