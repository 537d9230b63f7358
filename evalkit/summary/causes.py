"""The totals of a run's causes and topics."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel, Field

from evalkit.report import Membership, Report
from evalkit.stats.intervals import Rate, clustered_rate
from evalkit.summary.verdicts import Verdicts

_QUOTES = 3


class GroupQuote(BaseModel):
    """Typical words of a group: `turns[turn].text[start:end]` of the transcript `id`."""

    id: str
    turn: int | None
    start: int | None
    end: int | None
    quote: str


class GroupTotals(BaseModel):
    """A topic or a cause, counted by the settled verdicts."""

    name: str
    key: str
    """Stays the same as the run grows, and in every language."""
    count: int
    share: float
    """For a topic, of all transcripts; for a cause, of the failures."""
    pass_rate: Rate
    quotes: list[GroupQuote] = Field(default_factory=list)
    new: bool = False
    fix: str | None = None
    checks: list[str] = Field(default_factory=list)
    """The rules and dimensions that a cause's failures are put down to, the commonest first."""
    would_pass: int = 0
    """The failures that would pass if this cause alone were mended."""
    pass_rate_if_mended: float | None = None
    """That of all transcripts."""
    public_name: str | None = None
    """A name that is known to quote no transcript, if it has one."""
    by_model: bool = False
    """A model wrote `name` and `fix`."""


class GroupTally:
    """Takes settled reports one at a time."""

    def __init__(self, kind: Literal["topic", "cause"]) -> None:
        self._kind, self._total = kind, 0
        self._groups: dict[str, _Members] = {}

    def add(self, report: Report) -> None:
        self._total += self._kind == "topic" or report.verdict == "fail"
        if member := report.groups.get(self._kind):
            if member.key not in self._groups:
                self._groups[member.key] = _Members(member)
            self._groups[member.key].add(report, member)

    def totals(self, everyone: Rate) -> list[GroupTotals]:
        """Causes by what their repair would gain, and topics by size."""
        found = [each.totals(self._total) for each in self._groups.values()]
        if self._kind == "cause":
            for each in found:
                each.pass_rate_if_mended = (everyone.count + each.would_pass) / everyone.total
        return sorted(found, key=lambda each: (-each.would_pass, -each.count, each.name))


class _Members:
    def __init__(self, first: Membership) -> None:
        self._first, self._verdicts = first, Verdicts()
        self._checks: Counter[str] = Counter()
        self._quotes: dict[str, tuple[float, GroupQuote]] = {}
        self._would_pass = 0

    def add(self, report: Report, member: Membership) -> None:
        self._verdicts.add(report.task, report.verdict)
        self._checks.update(filter(None, [member.check]))
        self._would_pass += member.decisive
        if (place := member.quote) and place.quote not in self._quotes:
            least = min(self._quotes, key=lambda text: self._quotes[text][0], default="")
            if len(self._quotes) == _QUOTES:
                if member.fit <= self._quotes[least][0]:
                    return
                del self._quotes[least]
            where = place.model_dump(include={"turn", "start", "end", "quote"})
            self._quotes[place.quote] = member.fit, GroupQuote(id=report.id, **where)

    def totals(self, total: int) -> GroupTotals:
        first, count = self._first, sum(self._verdicts.counts.values())
        return GroupTotals(
            name=first.name,
            key=first.key,
            count=count,
            share=count / total,
            pass_rate=clustered_rate(self._verdicts.clusters()),
            quotes=[quote for _, quote in sorted(self._quotes.values(), key=lambda q: -q[0])],
            new=first.new,
            fix=first.fix,
            checks=[check for check, _ in self._checks.most_common()],
            would_pass=self._would_pass,
            public_name=first.general or None if first.quoted or first.by_model else first.name,
            by_model=first.by_model,
        )
