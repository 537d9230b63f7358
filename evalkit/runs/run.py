"""A scored run, read from its folder."""

import os
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalkit.evaluation.setup import Setup
from evalkit.fusion import ScoreFusion
from evalkit.labels.label import Label
from evalkit.llm.usage import Usage
from evalkit.options import Language
from evalkit.report import Overrule, Report
from evalkit.runs import notes
from evalkit.store.runs import FILE, SHOWN, Scoring, open_store
from evalkit.summary.totals import Summary, summarise
from evalkit.support.errors import SetupError
from evalkit.transcript import Transcript

if TYPE_CHECKING:
    import pandas as pd

_PAGE = 200


class Run:
    """The results in a run's folder. It keeps no file open, and any thread may use it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        path = Path(folder).expanduser()
        self.folder = path.parent if path.name == FILE and path.is_file() else path
        self._summary: tuple[object, Summary] | None = None
        self._shown("number")

    @property
    def setup(self) -> Setup:
        """The rubric and the judges that gave these results."""
        return _setup(self._shown("setup"))

    @property
    def summary(self) -> Summary:
        """The totals, as in `summary.json`."""
        with open_store(self.folder) as store:
            states = store.read(f"SELECT number = {SHOWN}, state FROM scorings ORDER BY number")
            added = store.read("SELECT overrule FROM overrules UNION ALL SELECT label FROM labels")
        version = (states, added, len(self))
        if self._summary is None or self._summary[0] != version:
            summary = summarise(self.reports(), self.setup, self.labels())
            scorings = [(shown, Scoring.model_validate_json(state)) for shown, state in states]
            latest = next(scoring for shown, scoring in scorings if shown)
            summary = summary.model_copy(update={**dict(latest), "gates": []})
            summary.usage_total = sum((scoring.usage for _, scoring in scorings), Usage())
            summary.gates = latest.gates.check(summary)
            self._summary = version, summary
        return self._summary[1]

    def records(self) -> Iterator[tuple[Transcript, Report]]:
        """Each transcript with its report, in input order."""
        for report, transcript in self._rows("report, transcript"):
            yield Transcript.model_validate_json(transcript), report

    def reports(self) -> Iterator[Report]:
        """Each report, in input order."""
        return (report for (report,) in self._rows("report"))

    def get(self, id: str) -> tuple[Transcript, Report] | None:
        """One transcript with its report, if the run has that id."""
        with open_store(self.folder) as store:
            overrules = notes.overrules(store, id)
            rows = store.read(
                "SELECT report, transcript FROM members JOIN results USING (key) "
                f"WHERE members.id = ? AND scoring = {SHOWN}",
                id,
            )
        for report, transcript in rows:
            final = self._overruled(Report.model_validate_json(report), overrules)
            return Transcript.model_validate_json(transcript), final
        return None

    def labels(self) -> list[Label]:
        """People's labels. One is `stale` if its transcript's text has changed since."""
        with open_store(self.folder) as store:
            return notes.labels(store)

    def add_labels(self, labels: Iterable[Label]) -> None:
        """Save labels, each in place of the same rater's earlier one."""
        with open_store(self.folder) as store:
            notes.add_labels(store, list(labels))

    def remove_label(self, id: str, dimension: str, rater: str = "") -> None:
        self._delete("labels WHERE id = ? AND dimension = ? AND rater = ?", id, dimension, rater)

    def overrules(self) -> list[Overrule]:
        """The overrules in force. One lapses while its transcript's text is not what it was."""
        with open_store(self.folder) as store:
            return notes.overrules(store)

    def add_overrule(self, overrule: Overrule) -> None:
        """Save an overrule, in place of an earlier one of the same rule or dimension."""
        with open_store(self.folder) as store:
            notes.add_overrule(store, overrule)

    def remove_overrule(self, id: str, kind: str, name: str) -> None:
        self._delete("overrules WHERE id = ? AND kind = ? AND name = ?", id, kind, name)

    def write_reports(self, language: Language | None = None) -> Path:
        """Write the folder's reports again from its store, and give the path of the page."""
        from evalkit.render.write import write_reports
        from evalkit.support.files import replacing

        with replacing(self.folder / "summary.json") as file:
            file.write(self.summary.model_dump_json(indent=2) + "\n")
        return write_reports(self, self.folder, language=language)

    def to_pandas(self) -> "pd.DataFrame":
        """A row a transcript, as in `results.csv`."""
        import pandas as pd

        from evalkit.render.tables import RESULT_COLUMNS, result_row

        rows = [result_row(*record) for record in self.records()]
        return pd.DataFrame(rows, columns=None if rows else list(RESULT_COLUMNS))

    def forget(self, ids: str | Iterable[str]) -> None:
        """Erase transcripts for good: from the store, the stored replies and the reports."""
        from evalkit.runs.forgetting import forget

        forget(self.folder, [ids] if isinstance(ids, str) else list(ids))

    def __len__(self) -> int:
        return int(self._shown("(SELECT count(*) FROM members WHERE scoring = number)"))

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def _repr_html_(self) -> str:
        from evalkit.render.notebook import run_html

        return run_html(self)

    def _shown(self, column: str) -> Any:
        with open_store(self.folder) as store:
            for (value,) in store.read(f"SELECT {column} FROM scorings WHERE number = {SHOWN}"):
                return value
        raise SetupError(f"{self.folder} holds no results yet: run `evalkit score` again")

    def _rows(self, columns: str) -> Iterator[tuple[Any, ...]]:
        """Read in pages, so that an abandoned iterator holds no snapshot of erased text."""
        overrules = defaultdict(list)
        for overrule in self.overrules():
            overrules[overrule.id].append(overrule)
        scoring, position = self._shown("number"), -1
        query = (
            f"SELECT position, {columns} FROM members JOIN results USING (key) "
            f"WHERE scoring = ? AND position > ? ORDER BY position LIMIT {_PAGE}"
        )
        with open_store(self.folder) as store:
            while rows := store.read(query, scoring, position):
                position = rows[-1][0]
                for _, stored, *others in rows:
                    report = Report.model_validate_json(stored)
                    yield self._overruled(report, overrules.get(report.id, [])), *others

    def _overruled(self, report: Report, overrules: list[Overrule]) -> Report:
        return ScoreFusion(self.setup.rubric).overrule(report, overrules) if overrules else report

    def _delete(self, rows: str, *values: str) -> None:
        with open_store(self.folder) as store, store.writing() as sql:
            sql.execute(f"DELETE FROM {rows}", values)


def review_command(run: Run) -> str:
    """The command that opens the run's review page, fit to paste into a shell."""
    return shlex.join(["evalkit", "review", str(run.folder)])


def no_labels(run: Run) -> SetupError:
    return SetupError(
        f"{run.folder} has no labels: give a table with --labels, "
        f"or label some with `{review_command(run)}`"
    )


@lru_cache(maxsize=8)
def _setup(stored: str) -> Setup:
    return Setup.model_validate_json(stored)
