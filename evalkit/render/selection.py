"""A part of a run, such as one agent's transcripts, with totals that count nothing else."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import islice

from evalkit.labels.label import Label
from evalkit.render.report_page import Where
from evalkit.render.results import Results
from evalkit.report import Report
from evalkit.rubric.model import Rubric
from evalkit.summary.facets import Facets, as_day, composed, day_of, judged_facets
from evalkit.summary.ranges import RANGE_HELP, is_broken_range, matcher
from evalkit.summary.totals import summarise
from evalkit.support.digest import digest
from evalkit.support.errors import SetupError
from evalkit.text.pseudonyms import pseudonymise
from evalkit.transcript import Transcript

_HINTS = 15


class Selection:
    """The results of the transcripts that match: keys in any case, values exactly or as ranges."""

    def __init__(self, run: Results, where: Where) -> None:
        self._run = run
        self._where = {_key(key): [*map(composed, values)] for key, values in where.items()}
        alias = pseudonymise if run.setup.redacted else str
        self._tests = {k: matcher([*v, *map(alias, v)]) for k, v in self._where.items()}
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
            if all(any(map(test, has.get(key, ()))) for key, test in self._tests.items()):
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
        for key, wanted in self._where.items():
            if key not in known:
                return f"--where: no transcript has {key!r}; there are {_some(known)}"
            for value in filter(is_broken_range, wanted):
                return f"--where {key}: {value!r} is no range. {RANGE_HELP}"
        asked = " and ".join(f"{key}={'|'.join(sorted(v))}" for key, v in self._where.items())
        there = "; ".join(f"{key} is {_some(known[key])}" for key in self._where)
        return f"--where: no transcript has {asked}; {there}"


def as_where(given: Mapping[str, object] | None) -> Where:
    """A selection as Python gives it, with a value or a list of values for each key."""
    if not isinstance(given, Mapping | None):
        raise SetupError(f'where takes a dict such as {{"team": "north"}}, not {given!r}')
    return {
        key: [*map(str, value if isinstance(value, list | tuple | set) else [value])]
        for key, value in (given or {}).items()
    }


def _key(name: str) -> str:
    return composed(name).casefold()


def _values(transcript: Transcript, report: Report, rubric: Rubric) -> Facets:
    """By key. Where the metadata has a `topic`, `cause` or `score`, the run's is `found topic`."""
    settled, day = report.settled, day_of(transcript)
    own = {"id": [report.id], "task": [report.task], "verdict": [str(settled.verdict)]}
    for key, values in judged_facets(transcript, report, rubric).items():
        own[_key(key)] = list(map(composed, values))
    for key, value in (("topic", report.topic), ("cause", report.cause), ("score", settled.score)):
        if value is not None:
            own[f"found {key}" if key in own else key] = [composed(str(value))]
    if day and not any(map(as_day, own.get("date", ()))):
        own["date"] = [*own.get("date", ()), day.isoformat()]
    return own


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
