"""What one agent does well and should work on, beside the team's figures."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date

from evalkit.report import DimensionResult, Evidence, Report, RuleResult
from evalkit.rubric.model import Rubric
from evalkit.summary.authors import Authors
from evalkit.summary.groups import Trend
from evalkit.transcript import Transcript

Check = tuple[str, str]
"""`rule` or `dimension`, and its name."""

FEWEST_COLLEAGUES = 2
"""Beside one's own figure, that of a smaller team would give away the one colleague's."""
_POINTS = 2
_EXAMPLES = 2
_MOSTLY = 0.5
_NEARLY_ALWAYS = 0.75


def outcomes(report: Report) -> Iterator[tuple[Check, bool]]:
    """Whether each rule and dimension that could fail was met, as people settled it."""
    settled = report.settled
    for rule in settled.rules:
        if rule.status in ("passed", "failed"):
            yield ("rule", rule.name), rule.status == "passed"
    for result in settled.dimensions:
        if result.passed or result.name in settled.failed_dimensions:
            yield ("dimension", result.name), bool(result.passed)


@dataclass
class _Pooled:
    passed: int = 0
    total: int = 0
    agents: set[str] = field(default_factory=set)


class Team:
    """The rates of all agents together. It gives no count, from which others' could be told."""

    def __init__(self) -> None:
        self._pools: defaultdict[Check | date | None, _Pooled] = defaultdict(_Pooled)

    def add(self, report: Report, day: date | None, agents: Collection[str]) -> None:
        counted: list[tuple[Check | date | None, bool]] = [*outcomes(report)]
        if (verdict := report.settled.verdict) in ("pass", "fail"):
            counted += [(key, verdict == "pass") for key in {None, day}]
        for key, passed in counted:
            pool = self._pools[key]
            pool.passed, pool.total = pool.passed + passed, pool.total + 1
            pool.agents.update(agents)

    def rate(self, agent: str, check: Check | None = None) -> float | None:
        """The share that pass, or that meet `check`. None where too few colleagues are in it."""
        return _rate([self._pools[check]], agent)

    def trend(self, agent: str, own: Trend) -> dict[date, float]:
        """In the periods of the agent's own trend."""
        periods = defaultdict(list)
        for key, pool in self._pools.items():
            if isinstance(key, date):
                periods[own.start(key)].append(pool)
        rates = {start: _rate(periods[start], agent) for start in own.rates}
        return {start: rate for start, rate in rates.items() if rate is not None}


def _rate(pools: Iterable[_Pooled], agent: str) -> float | None:
    pools = list(pools)
    if len({name for pool in pools for name in pool.agents} - {agent}) < FEWEST_COLLEAGUES:
        return None
    return sum(pool.passed for pool in pools) / sum(pool.total for pool in pools)


@dataclass(frozen=True)
class Example:
    """The agent's own words, and what was found in them."""

    id: str
    place: Evidence
    why: str
    telling: float


@dataclass
class Point:
    """One agent's record on one rule or dimension."""

    check: Check
    critical: bool = False
    passed: int = 0
    failed: int = 0
    own_faults: int = 0
    """The failures that are not just the echo of a broken rule."""
    causes: Counter[str] = field(default_factory=Counter)
    good: list[Example] = field(default_factory=list)
    bad: list[Example] = field(default_factory=list)

    @property
    def total(self) -> int:
        return self.passed + self.failed

    @property
    def rate(self) -> float:
        return self.passed / self.total

    @property
    def usual_cause(self) -> str:
        """The cause of at least half of its failures, if there is one."""
        usual = (name for name, n in self.causes.most_common(1) if 2 * n >= self.own_faults)
        return next(usual, "")


class Coaching:
    """Takes one agent's conversations as they may see them, and keeps a few examples."""

    def __init__(self, agent: str, rubric: Rubric) -> None:
        self.agent, self.shared = agent, 0
        self._conditions = {("dimension", d.name) for d in rubric.dimensions if d.is_condition}
        self._points: dict[Check, Point] = {}

    def add(
        self,
        transcript: Transcript,
        report: Report,
        authors: Authors,
        cause: tuple[str, str] | None,
    ) -> None:
        """`cause` is the check that a failure is put down to, and a name that quotes nobody."""
        self.shared += len(set(filter(None, authors))) > 1
        results: dict[Check, RuleResult | DimensionResult] = {
            ("rule", r.name): r for r in report.rules
        }
        results |= {("dimension", d.name): d for d in report.dimensions}
        settled = report.settled
        echoes = {("dimension", r.dimension) for r in settled.rules if r.status == "failed"}
        for check, passed in outcomes(report):
            if check in self._conditions:
                continue
            point, result = self._points.setdefault(check, Point(check)), results[check]
            point.passed, point.failed = point.passed + passed, point.failed + (not passed)
            if not passed and check in echoes:
                continue
            if not passed:
                point.own_faults += 1
                point.critical |= check[1] in settled.critical
                point.causes.update([cause[1]] if cause and cause[0] == ":".join(check) else [])
            # What the machine quoted and said speaks for its own finding, not for a reviewer's.
            agreed = passed == (
                result.status == "passed" if isinstance(result, RuleResult) else result.passed
            )
            place = self._own_words(result.evidence, transcript, authors, or_reply=not passed)
            if place and (agreed or not passed):
                why, score = (
                    (result.message, 0)
                    if isinstance(result, RuleResult)
                    else (result.reasoning, result.score or 0)
                )
                telling = (score if passed else -score) + min(len(place.quote), 80) / 200
                _keep(
                    point.good if passed else point.bad,
                    Example(report.id, place, why if agreed else "", telling),
                )

    @property
    def points(self) -> list[Point]:
        """The dimensions, and the rules that were broken."""
        found = [p for p in self._points.values() if p.failed or p.check[0] == "dimension"]
        return sorted(found, key=lambda point: point.check[0])

    def to_work_on(self) -> list[Point]:
        """Knock-outs, then causes of failures, then the rest: each by how often and how
        habitually it is missed."""

        def rank(point: Point) -> tuple[bool, bool, float]:
            return not point.critical, not point.causes, -point.own_faults * (1 - point.rate)

        return sorted((p for p in self._points.values() if p.own_faults), key=rank)[:_POINTS]

    def strengths(self, team: Team) -> list[Point]:
        """What they mostly do well, with words to show for it; first where they lead the team.

        Where they trail the team, it takes nearly always."""
        weak = self.to_work_on()
        found = [
            point
            for point in self._points.values()
            if point.good and not point.critical
            if point.rate >= (_NEARLY_ALWAYS if point in weak else _MOSTLY)
        ]

        def lead(point: Point) -> float:
            return point.rate - (team.rate(self.agent, point.check) or point.rate)

        found = [p for p in found if p.rate >= _NEARLY_ALWAYS or lead(p) >= 0]
        return sorted(found, key=lambda p: (p in weak, -p.rate - lead(p), -p.passed))[:_POINTS]

    def _own_words(
        self, evidence: list[Evidence], transcript: Transcript, authors: Authors, or_reply: bool
    ) -> Evidence | None:
        """A quote of the agent's, or else their reply to what is quoted, or their last turn."""
        placed = [(e.turn, e) for e in evidence if e.turn is not None and e.status == "verified"]
        turns = transcript.turns
        own = [
            i
            for i, turn in enumerate(turns)
            if authors[i] == self.agent and turn.role != "tool_result"
        ]
        if quoted := [each for turn, each in placed if turn in own]:
            return quoted[0]
        said = [index for index in own if turns[index].role == "agent"]
        if not or_reply or not said:
            return None
        reply = next((index for index in said if placed and index > placed[0][0]), said[-1])
        return Evidence.at(reply, turns[reply].text)


def _keep(examples: list[Example], new: Example) -> None:
    if all(each.place.quote != new.place.quote for each in examples):
        examples[:] = sorted([*examples, new], key=lambda each: -each.telling)[:_EXAMPLES]
