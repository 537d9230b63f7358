"""A run's results as they stand at one moment, whatever other processes write meanwhile."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evalkit.fusion import ScoreFusion
from evalkit.grouping.membership import Memberships
from evalkit.labels.label import Label
from evalkit.llm.usage import Usage
from evalkit.report import Report
from evalkit.runs.engine import batches
from evalkit.store import decisions, groups
from evalkit.store.runs import PAGE, Key, RunStore
from evalkit.summary.gates import check_gates
from evalkit.summary.totals import Summary, summarise
from evalkit.transcript import Transcript
from evalkit.words import Language, Words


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

    def __init__(
        self, store: RunStore, last: LastSummary | None = None, language: Language | None = None
    ) -> None:
        self.folder, self._store, self._last = store.path.parent, store, last or LastSummary()
        with store.reading():
            self.setup = store.setup()
            self._keys, self._groups = store.keys(), groups.groups(store)
            self._language = language or self.setup.language
            self._labels, self._overrules = decisions.labels(store), decisions.overrules(store)
            self._scorings = {number: state for number, (_, state) in store.scorings().items()}
            self._latest = self._scorings[store.shown or 0]

    @cached_property
    def summary(self) -> Summary:
        decided, grouped = (self._labels, self._overrules), (self._groups, self._language)
        state = (self._scorings, self._latest, decided, grouped, len(self._keys))
        if self._last.summary is not None and self._last.state == state:
            return self._last.summary
        summary = summarise(self.reports(), self.setup, self._labels)
        summary = summary.model_copy(update={**dict(self._latest), "gates": []})
        summary.usage_total = sum((each.usage for each in self._scorings.values()), Usage())
        summary.gates = check_gates(self._latest.gates, summary)
        self._last.state, self._last.summary = state, summary
        return summary

    @property
    def text_ids(self) -> bool:
        return self._latest.text_ids

    def labels(self) -> list[Label]:
        return self._labels

    def records(self, keys: Sequence[Key] | None = None) -> Iterator[tuple[Transcript, Report]]:
        for report, transcript in self._rows(keys or self._keys, transcripts=True):
            yield Transcript.model_validate_json(transcript), report

    def reports(self) -> Iterator[Report]:
        return (report for (report,) in self._rows(self._keys, transcripts=False))

    def _rows(self, keys: Sequence[Key], transcripts: bool) -> Iterator[tuple[Any, ...]]:
        rubric, overrules = self.setup.rubric, defaultdict(list)
        fusion = ScoreFusion(rubric)
        memberships = Memberships(rubric, self._groups, Words(self._language))
        for overrule in self._overrules:
            overrules[overrule.id].append(overrule)
        for page in batches(keys, PAGE):
            signs = groups.signs_of(self._store, [key for key, _ in page]) if self._groups else {}
            rows = self._store.rows(page, transcripts)
            for (key, _), (stored, *others) in zip(page, rows, strict=True):
                report = Report.model_validate_json(stored)
                if report.id in overrules:
                    report = fusion.overrule(report, overrules[report.id])
                memberships.put_on(report, signs.get(key, ()))
                yield report, *others
