"""A run's results as they stand at one moment, whatever other processes write meanwhile."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evalkit.fusion import ScoreFusion
from evalkit.labels.label import Label
from evalkit.llm.usage import Usage
from evalkit.report import Report
from evalkit.store import decisions
from evalkit.store.runs import RunStore
from evalkit.summary.gates import check_gates
from evalkit.summary.totals import Summary, summarise
from evalkit.transcript import Transcript


@dataclass
class LastSummary:
    """A summary with the state that it was made from, which saves a pass over the run."""

    state: object = None
    summary: Summary | None = None


class Snapshot:
    """The `Results` in an open store.

    It holds no transaction. Where a result is erased or replaced before it is read, that is an
    error; inside `store.reading()` it cannot happen.
    """

    def __init__(self, store: RunStore, last: LastSummary | None = None) -> None:
        self.folder, self._store, self._last = store.path.parent, store, last or LastSummary()
        with store.reading():
            self.setup = store.setup()
            self._keys = store.keys()
            self._labels, self._overrules = decisions.labels(store), decisions.overrules(store)
            self._scorings = {number: state for number, (_, state) in store.scorings().items()}
            self._latest = self._scorings[store.shown or 0]

    @cached_property
    def summary(self) -> Summary:
        state = (self._scorings, self._latest, self._labels, self._overrules, len(self._keys))
        if self._last.summary is not None and self._last.state == state:
            return self._last.summary
        summary = summarise(self.reports(), self.setup, self._labels)
        summary = summary.model_copy(update={**dict(self._latest), "gates": []})
        summary.usage_total = sum((each.usage for each in self._scorings.values()), Usage())
        summary.gates = check_gates(self._latest.gates, summary)
        self._last.state, self._last.summary = state, summary
        return summary

    def labels(self) -> list[Label]:
        return self._labels

    def records(self) -> Iterator[tuple[Transcript, Report]]:
        for report, transcript in self._rows(transcripts=True):
            yield Transcript.model_validate_json(transcript), report

    def reports(self) -> Iterator[Report]:
        return (report for (report,) in self._rows(transcripts=False))

    def _rows(self, transcripts: bool) -> Iterator[tuple[Any, ...]]:
        fusion, overrules = ScoreFusion(self.setup.rubric), defaultdict(list)
        for overrule in self._overrules:
            overrules[overrule.id].append(overrule)
        for stored, *others in self._store.rows(self._keys, transcripts):
            report = Report.model_validate_json(stored)
            if report.id in overrules:
                report = fusion.overrule(report, overrules[report.id])
            yield report, *others
