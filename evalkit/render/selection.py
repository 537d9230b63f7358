"""A part of a run, such as one agent's transcripts, with totals that count nothing else."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from evalkit.labels.label import Label
from evalkit.render.report_page import Where
from evalkit.render.results import Results
from evalkit.report import Report
from evalkit.rubric.model import Rubric
from evalkit.summary.facets import Facets, composed, judged_facets
from evalkit.summary.totals import summarise
from evalkit.support.digest import digest
from evalkit.support.errors import SetupError
from evalkit.transcript import Transcript

_HINTS = 15


class Selection:
    """The results of the transcripts that match. Keys match in any case, values exactly."""

    def __init__(self, run: Results, where: Where) -> None:
        self._run = run
        self._where = [(_key(key), set(map(composed, values))) for key, values in where.items()]
        self.folder, self.setup = run.folder, run.setup
        reports = (report for _, report in self.records())
        self.summary = summarise(reports, run.setup, run.labels())
        if not self.summary.transcripts:
            raise SetupError(self._why_empty())
        self.summary.time, self.summary.partial = run.summary.time, run.summary.partial
        self.summary.sampled_from = run.summary.sampled_from

    def records(self) -> Iterator[tuple[Transcript, Report]]:
        for transcript, report in self._run.records():
            has = _values(transcript, report, self.setup.rubric)
            if all(not wanted.isdisjoint(has.get(key, ())) for key, wanted in self._where):
                yield transcript, report

    def labels(self) -> list[Label]:
        """All of them: a page takes only those of the transcripts that it is given."""
        return list(self._run.labels())

    def _why_empty(self) -> str:
        known: dict[str, dict[str, None]] = {}
        for record in self._run.records():
            for key, values in _values(*record, self.setup.rubric).items():
                if len(known.setdefault(key, {})) <= _HINTS:
                    known[key].update(dict.fromkeys(values))
        for key, _ in self._where:
            if key not in known:
                return f"--where: no transcript has {key!r}; there are {_some(known)}"
        asked = " and ".join(f"{key}={'|'.join(sorted(values))}" for key, values in self._where)
        there = "; ".join(f"{key} is {_some(known[key])}" for key, _ in self._where)
        return f"--where: no transcript has {asked}; {there}"


def _key(name: str) -> str:
    return composed(name).casefold()


def _values(transcript: Transcript, report: Report, rubric: Rubric) -> Facets:
    own = {"id": [report.id], "task": [report.task], "verdict": [str(report.settled.verdict)]}
    found = judged_facets(transcript, report, rubric).items()
    return own | {_key(key): list(map(composed, values)) for key, values in found}


def _some(names: Collection[str]) -> str:
    return ", ".join(islice(names, _HINTS)) + (", …" if len(names) > _HINTS else "")


def file_name(where: Where, summary_only: bool) -> str:
    """Such as `report-agent-Anna.html`. Two selections never share a name."""
    parts = [part for key, values in where.items() for part in (key, *values)]
    name = re.sub(r"\W+", "-", "-".join(parts))[:50].strip("-")
    if parts and (len(parts) > 2 or not all(map(str.isalnum, parts)) or len(name) == 50):
        name += "-" + digest({key: list(values) for key, values in where.items()})[:6]
    if summary_only or not parts:
        name += "-summary" if summary_only else "all"
    return f"report-{name.strip('-')}.html"
