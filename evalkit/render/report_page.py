"""`report.html`: the totals, the charts, and the transcripts with their evidence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from evalkit.evaluation.setup import Setup
from evalkit.labels.agreement import Agreement
from evalkit.labels.disagreements import Disagreements
from evalkit.labels.label import Label
from evalkit.render import cases, insights, overview
from evalkit.render.results import Results
from evalkit.report import Report
from evalkit.summary.causes import GroupTotals
from evalkit.summary.facets import day_of, findings, judged_facets
from evalkit.summary.gates import check_gate
from evalkit.summary.groups import Tally, about_the_work
from evalkit.summary.history import History
from evalkit.summary.totals import Summary
from evalkit.support.pages import write_page
from evalkit.transcript import Transcript
from evalkit.words import Language, Words

Where = Mapping[str, Sequence[str]]
"""For each key, the values of which a transcript must have one."""


@dataclass(frozen=True)
class View:
    """What a page is to show."""

    language: Language
    where: Where = field(default_factory=dict)
    summary_only: bool = False
    groups: Sequence[str] = ()
    """Keys of metadata that a summary may show, beside those that are not about a customer."""

    def shows(self, key: str) -> bool:
        named = {name.casefold() for name in (*self.groups, *self.where)}
        return not self.summary_only or about_the_work(key) or key.casefold() in named

    def of(self, summary: Summary) -> Summary:
        """`summary`, with its causes and topics as the page may name them."""
        if not self.summary_only:
            return summary
        shown = {"causes": self._public("cause", summary.causes)}
        return summary.model_copy(update=shown | {"topics": self._public("topic", summary.topics)})

    def _public(self, kind: str, groups: list[GroupTotals]) -> list[GroupTotals]:
        named = kind in map(str.casefold, self.groups)
        shown = []
        for each in groups:
            if each.by_model and named:
                shown.append(each)
            elif each.public_name or kind == "cause":
                shown.append(each.model_copy(update={"name": each.public_name or "", "fix": None}))
        return shown


class ReportPage:
    """Takes a run's transcripts one at a time, and then writes the page."""

    def __init__(
        self, run: Results, view: View, spool: IO[bytes], linked: Set[str] = frozenset()
    ) -> None:
        """`linked` are ids that the page must hold, beside those of its causes and topics."""
        self._run, self._view, self._words = run, view, Words(view.language)
        groups = (*run.summary.causes, *run.summary.topics)
        quoted = linked | {quote.id for each in groups for quote in each.quotes}
        self._tally, self._cases = Tally(run.setup.rubric.dimensions), cases.Cases(spool, quoted)
        self._agreement, self._history = Agreement(run.setup.rubric), History()
        self._disagreements = Disagreements(run.setup.rubric)
        self._labels: defaultdict[str, list[Label]] = defaultdict(list)
        for label in run.labels():
            self._labels[label.id].append(label)

    def add(self, transcript: Transcript, report: Report) -> None:
        facets = judged_facets(transcript, report, self._run.setup.rubric)
        about = facets, findings(report), day_of(transcript)
        labels = self._labels.get(report.id, [])
        self._tally.add(report, *about)
        self._history.add(transcript, report)
        self._agreement.add(report, labels)
        if not self._view.summary_only:
            self._disagreements.add(report, labels)
            self._cases.add(transcript, translated(report, self._words), labels, about)

    def write(self, path: Path, template: str = "report.html", **more: object) -> None:
        from evalkit.render import plots  # This imports matplotlib.

        summary, words = self._run.summary, self._words
        write_page(
            path,
            template,
            language=self._view.language,
            view=self._view,
            selected=[f"{key}: {' / '.join(values)}" for key, values in self._view.where.items()],
            title=self._run.folder.resolve().name,
            setup=self._run.setup,
            rubric=rubric_data(self._run.setup, words),
            summary=self._view.of(summary.settled),
            machine=overview.machine_text(summary, words),
            gates=[check_gate(gate.name, gate.limit, summary, words) for gate in summary.gates],
            tally=self._tally,
            breakdowns=self._tally.breakdowns(self._view.shows),
            agreement=self._agreement.rows(),
            disagreements=self._disagreements,
            packs=self._cases.packs(),
            limits={"cases": cases.MOST_CASES, "megabytes": 15},
            history=self._history,
            insights=insights,
            overview=overview,
            plots=plots,
            **more,
        )


def translated(report: Report, words: Words) -> Report:
    """`report`, with its built-in messages and reasoning in the language of `words`."""
    if words.language == "en":
        return report
    rules = [r.model_copy(update={"message": words.translated(r.message)}) for r in report.rules]
    dimensions = [
        each.model_copy(update={"reasoning": words.reasoning(each.reasoning)})
        for each in report.dimensions
    ]
    return report.model_copy(update={"rules": rules, "dimensions": dimensions})


def rubric_data(setup: Setup, words: Words) -> dict[str, Any]:
    """What `assets/chain.js` needs to explain a report."""
    fields = ("name", "low", "high", "threshold")
    parts = ("critical", "must_pass", "is_condition", "is_category", "section")
    return {
        "pass_mark": setup.rubric.pass_mark,
        "policy": setup.rubric.policy_text,
        "clauses": overview.clauses(setup.rubric),
        "dimensions": [
            {name: getattr(dimension, name) for name in fields + parts}
            | {"words": dimension.kind.words, "keys": dimension.kind.keys()}
            | {"question": words.translated(dimension.question)}
            | {"levels": {key: words.translated(text) for key, text in dimension.levels.items()}}
            | {"choices": dimension.kind.names, "guidance": dimension.guidance}
            for dimension in setup.rubric.dimensions
        ],
        "screening": {j.name: j.unchecked for j in setup.judges if j.kind == "screening"},
    }
