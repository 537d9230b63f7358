"""What the page counts beyond the summary: findings, scores, groups and days."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from evalkit.preprocess.redaction import holds_mask
from evalkit.report import Report, Verdict
from evalkit.rubric.model import Dimension
from evalkit.stats.intervals import Rate, clustered_rate
from evalkit.summary.facets import Facets, as_day, week_of
from evalkit.summary.verdicts import Verdicts
from evalkit.text.agent_keys import agent_keys

_MOST_KEYS = 40
_MOST_VALUES = 1000
_LONGEST_VALUE = 80
_MOST_PERIODS = 31
_MOST_NUMBERS = 12
_TEAM = re.compile(r"(team|团队)[ _.]?(id|name)?", re.IGNORECASE)
_ABOUT_THE_WORK = re.compile(
    r"(group|queue|department|channel|language|lang|locale|priority|status|category"
    r"|product|brand|model|variant|version|shift|csat|rating"
    r"|gruppe|abteilung|kanal|sprache|priorität|kategorie|produkt|marke|schicht|bewertung"
    r"|技能组|部门|渠道|语言|优先级|状态|类别|分类|产品|班次|满意度)([ _.]?(id|name))?",
    re.IGNORECASE,
)

_PERIODS: dict[str, Callable[[date], date]] = {
    "day": lambda day: day,
    "week": week_of,
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}


@dataclass(frozen=True)
class Group:
    """The transcripts that share a value."""

    name: str
    size: int
    rate: Rate
    machine: tuple[int, int]
    """How many the machine alone passed, and of how many."""


@dataclass(frozen=True)
class Trend:
    """The pass rate in each period, by the period's first day."""

    period: str
    rates: dict[date, Rate]

    def start(self, day: date) -> date:
        """The first day of the period that `day` is in."""
        return _PERIODS[self.period](day)


class _Members:
    def __init__(self) -> None:
        self._settled, self._passed, self._scored = Verdicts(), 0, 0

    def add(self, settled: Report, machine: Verdict) -> None:
        self._settled.add(settled.task, settled.verdict)
        self._passed += machine == "pass"
        self._scored += machine in ("pass", "fail")

    def group(self, name: str) -> Group:
        size, rate = sum(self._settled.counts.values()), clustered_rate(self._settled.clusters())
        return Group(name, size, rate, (self._passed, self._scored))


class Tally:
    """Takes reports one at a time, counts their settled results, and keeps none."""

    def __init__(self, dimensions: Sequence[Dimension] = ()) -> None:
        self._categories = {each.name for each in dimensions if each.is_category}
        self.findings: Counter[str] = Counter()
        self.scores: defaultdict[str, Counter[tuple[int, bool]]] = defaultdict(Counter)
        """For each dimension, how many scores round to each level, and whether they passed."""
        self.judged = 0
        """The transcripts that could have needed a person: all but the plain errors."""
        self.days: defaultdict[date, Verdicts] = defaultdict(Verdicts)
        self._passes: defaultdict[str, Verdicts] = defaultdict(Verdicts)
        self._groups: dict[str, defaultdict[str, _Members]] = {}
        # A scored choice is a part of the pass rate, so it explains nothing about it.
        self._not_groups = {each.name for each in dimensions if each.choices} - self._categories

    def add(self, report: Report, facets: Facets, findings: list[str], day: date | None) -> None:
        machine, report = report.verdict, report.settled
        self.findings.update(findings)
        self.judged += report.verdict != "error" or report.needs_review
        for result in report.dimensions:
            if result.score is not None:
                self.scores[result.name][math.floor(result.score + 0.5), bool(result.passed)] += 1
                self._passes[result.name].add(report.task, "pass" if result.passed else "fail")
        if day:
            self.days[day].add(report.task, report.verdict)
        for key, values in facets.items():
            if key not in self._groups:
                full = len(self._groups) >= _MOST_KEYS and key not in self._categories
                if key in self._not_groups or full:
                    continue
                self._groups[key] = defaultdict(_Members)
            groups = self._groups[key]
            for value in values:
                groups[value[: _LONGEST_VALUE + 1]].add(report, machine)
            if len(groups) > _MOST_VALUES:
                del self._groups[key]
                self._not_groups.add(key)

    def pass_rate(self, dimension: str) -> Rate:
        return clustered_rate(self._passes[dimension].clusters())

    def breakdowns(self, shown: Callable[[str], bool] = bool) -> dict[str, list[Group]]:
        """For each key that sorts transcripts into groups, those groups, the weakest first."""
        found: dict[str, list[Group]] = {}
        room = 2 * _MOST_VALUES  # The page lists every group, and has a size to keep.
        keys = [key for key in self._groups if key in self._categories or shown(key)]
        for key in sorted(keys, key=lambda k: (not _is_about_people(k), k not in self._categories)):
            groups = [members.group(name) for name, members in self._groups[key].items()]
            known = key in self._categories or _is_about_people(key)
            if 1 < len(groups) <= room and (known or _are_categories(groups)):
                groups.sort(key=_weakness)
                # `agent` often repeats a column that names the agent.
                if key != "agent" or groups not in found.values():
                    room -= len(groups)
                    found[key] = groups
        return found

    def trend(self) -> Trend | None:
        """By day, or by the shortest period of which there are few enough to read."""
        for period, start in _PERIODS.items():  # noqa: B007
            if len({start(day) for day in self.days}) <= min(_MOST_PERIODS, self._periods()):
                break
        merged: defaultdict[date, Verdicts] = defaultdict(Verdicts)
        for day in sorted(self.days):
            merged[start(day)].update(self.days[day])
        rates = {day: clustered_rate(verdicts.clusters()) for day, verdicts in merged.items()}
        rates = {day: rate for day, rate in rates.items() if rate.total}
        return Trend(period, rates) if len(rates) > 1 else None

    def _periods(self) -> int:
        """A rate of fewer than five transcripts is noise, but ten points are worth a look."""
        return max(10, sum(sum(verdicts.counts.values()) for verdicts in self.days.values()) // 5)


def about_the_work(key: str) -> bool:
    """Whether the groups of a metadata key are known not to be about a customer."""
    return bool(_is_about_people(key) or _ABOUT_THE_WORK.fullmatch(key))


def _is_about_people(key: str) -> bool:
    return bool(_TEAM.fullmatch(key) or agent_keys([key]))


def _are_categories(groups: list[Group]) -> bool:
    """Not ids, dates, measurements, free text, or masks, which hide anyone of one length."""
    if any(len(group.name) > _LONGEST_VALUE for group in groups):
        return False
    if any("*" in group.name and holds_mask(group.name) for group in groups):  # not `[EU]`
        return False
    if all(as_day(group.name) for group in groups):
        return False
    if len(groups) > _MOST_NUMBERS and all(re.fullmatch(r"[-\d.,:]+", g.name) for g in groups):
        return False
    size = sum(group.size for group in groups)
    return len(groups) < size and len(groups) <= max(3, size / 2)


def _weakness(group: Group) -> tuple[float, int, str]:
    return 2 if group.rate.value is None else group.rate.value, -group.size, group.name
