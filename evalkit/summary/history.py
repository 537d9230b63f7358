"""A run week by week: the pass rate of each agent, the share of each cause, and what changed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Literal

import numpy as np

from evalkit.report import Report
from evalkit.stats.changes import Counts, shifts
from evalkit.stats.intervals import Rate, rate
from evalkit.summary.facets import agents, day_of, week_of
from evalkit.transcript import Transcript

Kind = Literal["all", "agent", "cause"]
Key = tuple[Kind, str]
"""With an agent's name, or a cause's key."""
EVERYONE: Key = ("all", "")


@dataclass(frozen=True)
class Change:
    """A rate that was different for some weeks, by more than chance."""

    kind: Kind
    name: str
    since: date
    until: date | None
    """The last day of a spell that has ended."""
    usual: Rate
    changed: Rate
    others: list[Rate]
    """For an agent: everyone else's usual and changed rate, in the same weeks."""
    p_value: float

    @property
    def rose(self) -> bool:
        return (self.changed.value or 0) > (self.usual.value or 0)

    @property
    def worse(self) -> bool:
        return self.rose == (self.kind == "cause")


class History:
    """Takes transcripts one at a time, and counts those with a day and a settled verdict."""

    def __init__(self) -> None:
        self._hits: defaultdict[Key, Counter[date]] = defaultdict(Counter)
        self._trials: defaultdict[Key, Counter[date]] = defaultdict(Counter)

    def add(self, transcript: Transcript, report: Report) -> None:
        verdict, day = report.settled.verdict, day_of(transcript)
        if not day or verdict not in ("pass", "fail"):
            return
        week = week_of(day)
        keys: list[Key] = [("agent", name) for name in agents(transcript)]
        for key in (EVERYONE, *keys):
            self._trials[key][week] += 1
            self._hits[key][week] += verdict == "pass"
        if cause := report.groups.get("cause"):
            self._hits["cause", cause.key][week] += 1

    @cached_property
    def weeks(self) -> list[date]:
        """The Mondays of the weeks that have transcripts."""
        return sorted(self._trials[EVERYONE])

    def keys(self, kind: Kind) -> list[Key]:
        """Those that changed come first, and then those with the most transcripts."""
        changed = {(each.kind, each.name) for each in self.changes}
        sizes = self._hits if kind == "cause" else self._trials
        own = [key for key in sizes if key[0] == kind]
        return sorted(own, key=lambda key: (key not in changed, -sizes[key].total(), key))

    def rate(self, key: Key, weeks: Iterable[date]) -> Rate:
        """The pass rate in these weeks or, for a cause, its share of all transcripts."""
        hits, trials = self._counts(key, weeks)
        return rate(int(hits.sum()), int(trials.sum()))

    @cached_property
    def changes(self) -> list[Change]:
        """The clearest first."""
        everyone = self._trials[EVERYONE]
        # An agent who has all transcripts would only repeat what is said of all.
        keys = [k for k in self._hits if k == EVERYONE or self._trials.get(k) != everyone]
        found = []
        for shift in shifts({key: self._counts(key, self.weeks) for key in keys}):
            inside = self.weeks[shift.start : shift.end]
            sides = [week for week in self.weeks if week not in inside], inside
            usual, changed = (self.rate(shift.key, weeks) for weeks in sides)
            others = [self._others(shift.key, w) for w in sides if shift.key[0] == "agent"]
            until = inside[-1] + timedelta(6) if shift.end < len(self.weeks) else None
            found.append(
                Change(*shift.key, inside[0], until, usual, changed, others, shift.p_value)
            )
        return found

    def _others(self, key: Key, weeks: list[date]) -> Rate:
        everyone, own = self.rate(EVERYONE, weeks), self.rate(key, weeks)
        return rate(everyone.count - own.count, everyone.total - own.total)

    def _counts(self, key: Key, weeks: Iterable[date]) -> tuple[Counts, Counts]:
        hits, trials = self._hits[key], self._trials[EVERYONE if key[0] == "cause" else key]
        pairs = np.array([(hits[week], trials[week]) for week in weeks], np.int64).reshape(-1, 2)
        return pairs[:, 0], pairs[:, 1]
