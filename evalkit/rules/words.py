"""Checks on what was said: `forbids`, `requires` and `personal_data`."""

from evalkit.preprocess.redaction import find_masks
from evalkit.report import Evidence
from evalkit.rubric.checks import ForbidsSpec, PersonalDataSpec, RequiresSpec
from evalkit.rules.base import Finding
from evalkit.rules.conditions import find_words
from evalkit.rules.facts import Facts
from evalkit.rules.wording import show, some, who
from evalkit.support.errors import CheckError
from evalkit.text.personal import Found, find_personal

_KINDS = {
    "card": "a card number",
    "iban": "an IBAN",
    "email": "an email address",
    "phone": "a phone number",
    "chinese_id": "a Chinese ID number",
}


class ForbiddenWords:
    def __init__(self, spec: ForbidsSpec) -> None:
        self.spec = spec
        self.matcher = spec.matcher

    def __call__(self, facts: Facts) -> Finding | None:
        if hits := find_words(self.spec, self.matcher, facts):
            words = some(show(hit.quote) for hit in hits)
            return Finding(False, f"{who(self.spec.role)} said {words}", hits)
        return Finding(True) if facts.turns(self.spec.role) else None


class RequiredWords:
    def __init__(self, spec: RequiresSpec) -> None:
        self.spec = spec
        self.matcher = spec.matcher
        words = some(map(show, [*spec.phrases, *spec.patterns]), limit=3)
        turns = "turn" if spec.within == 1 else f"{spec.within} turns"
        where = "" if spec.position == "any" else f" in the {spec.position} {turns}"
        subject = "the speakers" if spec.role == "any" else who(spec.role)
        self.message = f"{subject} said none of these{where}: {words}"

    def __call__(self, facts: Facts) -> Finding | None:
        spec = self.spec
        if hits := find_words(spec, self.matcher, facts):
            return Finding(True, evidence=hits[:1])
        if not (turns := facts.turns(spec.role, spec.position, spec.within)):
            return None
        looked_at = [] if spec.position == "any" else turns
        return Finding(False, self.message, [Evidence.at(i, turn.text) for i, turn in looked_at])


class PersonalData:
    """The check for personal data.

    Masks count as well, so that redaction does not change the verdict.
    """

    def __init__(self, spec: PersonalDataSpec) -> None:
        self.spec = spec
        self.allowed = {
            found.key for value in spec.allow for found in find_personal(f"phone: {value}")
        }

    def __call__(self, facts: Facts) -> Finding:
        unknown = facts.unattributed(self.spec.role)
        hits = [
            (found.kind, Evidence.at(index, turn.text, found.start, found.end))
            for index, turn in facts.turns(self.spec.role)
            for found in self._find(turn.text)
        ]
        if hits:
            kinds = some(_KINDS[kind] for kind, _ in hits)
            return Finding(False, f"{who(self.spec.role)} gave {kinds}", [at for _, at in hits])
        for index, turn in unknown:
            if self._find(turn.text):
                raise CheckError(f"turn {index} holds personal data, and its speaker is unknown")
        return Finding(True)

    def _find(self, text: str) -> list[Found]:
        return [
            found
            for found in sorted([*find_personal(text), *find_masks(text)])
            if found.kind in (self.spec.kinds or _KINDS) and found.key not in self.allowed
        ]
