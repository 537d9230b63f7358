"""Put a report's topic and cause on it."""

from collections.abc import Sequence

from evalkit.grouping.blame import Blamer
from evalkit.grouping.model import Group, Sign
from evalkit.report import Membership, Report
from evalkit.rubric.model import Rubric
from evalkit.words import Words


class Memberships:
    """The groups of one run, named in one language."""

    def __init__(self, rubric: Rubric, groups: Sequence[Group], words: Words) -> None:
        self._blamer, self._words = Blamer(rubric), words
        self._groups = {group.key: group for group in groups}

    def put_on(self, report: Report, signs: Sequence[Sign]) -> None:
        """A failure that was not sorted, or was overruled since, falls under its finding."""
        placed = {sign.kind: sign for sign in signs if sign.group_key in self._groups}
        if topic := placed.get("topic"):
            report.groups["topic"] = self._sorted(topic)
        settled = report.settled
        if blame := self._blamer.blame(settled):
            if (sign := placed.get("cause")) and sign.check == blame.check:
                cause = self._sorted(sign)
            else:
                cause = self._member(self._groups.get(blame.key) or Group(blame.key, "cause"))
                cause.quote = next(iter(blame.evidence), None)
            cause.check, cause.decisive = blame.check, self._blamer.would_pass(settled, blame)
            cause.general = self._blamer.name(sign.way if sign else blame.key, self._words)
            report.groups["cause"] = cause
        for each in filter(None, [report, report.final.report if report.final else None]):
            each.groups = report.groups
            for kind, membership in report.groups.items():
                setattr(each, kind, membership.name)

    def _sorted(self, sign: Sign) -> Membership:
        member = self._member(self._groups[sign.group_key or ""])
        member.quote, member.fit = sign.evidence, sign.fit or 0
        return member

    def _member(self, group: Group) -> Membership:
        name = self._blamer.title(group, self._words)
        quoted, by_model = bool(group.source), bool(group.named_by)
        return Membership(group.key, name, quoted, group.fix, group.new, by_model)
