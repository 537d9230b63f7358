"""A scored run, read from its folder."""

import os
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalkit.evaluation.setup import Setup
from evalkit.fusion import ScoreFusion
from evalkit.llm.usage import Usage
from evalkit.report import Overrule, Report
from evalkit.runs.decisions import Decisions
from evalkit.runs.exports import export
from evalkit.runs.forgetting import erase
from evalkit.store import decisions
from evalkit.store.runs import FILE, RunStore
from evalkit.summary.gates import check_gates
from evalkit.summary.totals import Summary, summarise
from evalkit.support.errors import SetupError
from evalkit.transcript import Transcript
from evalkit.words import Language

if TYPE_CHECKING:
    import pandas as pd


class Run(Decisions):
    """The results in a run's folder. It keeps no file open, and any thread may use it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        path = Path(folder).expanduser()
        self.folder = path.parent if path.name == FILE and path.is_file() else path
        self._summary: tuple[object, Summary] | None = None
        with RunStore(self.folder) as store:
            store.setup()  # refuses a folder without results

    @property
    def setup(self) -> Setup:
        """The rubric and the judges that gave these results."""
        with RunStore(self.folder) as store:
            return store.setup()

    @property
    def summary(self) -> Summary:
        """The totals, as in `summary.json`."""
        with RunStore(self.folder) as store:
            states = {number: state for number, (_, state) in store.scorings().items()}
            latest, labels = states[store.shown or 0], decisions.labels(store)
            version = (states, latest, labels, decisions.overrules(store), store.count())
        if self._summary is None or self._summary[0] != version:
            summary = summarise(self.reports(), self.setup, labels)
            summary = summary.model_copy(update={**dict(latest), "gates": []})
            summary.usage_total = sum((state.usage for state in states.values()), Usage())
            summary.gates = check_gates(latest.gates, summary)
            self._summary = version, summary
        return self._summary[1]

    def records(self) -> Iterator[tuple[Transcript, Report]]:
        """Each transcript with its report, in input order."""
        for report, transcript in self._rows(transcripts=True):
            yield Transcript.model_validate_json(transcript), report

    def reports(self) -> Iterator[Report]:
        """Each report, in input order."""
        return (report for (report,) in self._rows(transcripts=False))

    def get(self, id: str) -> tuple[Transcript, Report] | None:
        """One transcript with its report, if the run has that id."""
        with RunStore(self.folder) as store:
            overrules, row = decisions.overrules(store, id), store.row(id)
        if row is None:
            return None
        report = self._overruled(Report.model_validate_json(row[0]), overrules)
        return Transcript.model_validate_json(row[1]), report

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

    def forget(self, ids: str | Iterable[str], caches: Sequence[Path] = ()) -> None:
        """Erase transcripts for good: from the store, the stored replies and the reports."""
        written = erase(self.folder, [ids] if isinstance(ids, str) else list(ids), caches)
        self.write_reports()
        for kind, path in written:
            export(self, **{kind: path})

    def __len__(self) -> int:
        with RunStore(self.folder) as store:
            return store.count()

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def _repr_html_(self) -> str:
        from evalkit.render.notebook import run_html

        return run_html(self)

    def _rows(self, transcripts: bool) -> Iterator[tuple[Any, ...]]:
        overrules = defaultdict(list)
        with RunStore(self.folder) as store:
            for overrule in decisions.overrules(store):
                overrules[overrule.id].append(overrule)
            for stored, *others in store.rows(transcripts):
                report = Report.model_validate_json(stored)
                yield self._overruled(report, overrules.get(report.id, [])), *others

    def _overruled(self, report: Report, overrules: list[Overrule]) -> Report:
        return ScoreFusion(self.setup.rubric).overrule(report, overrules) if overrules else report


def review_command(run: Run) -> str:
    """The command that opens the run's review page, fit to paste into a shell."""
    return shlex.join(["evalkit", "review", str(run.folder)])


def no_labels(run: Run) -> SetupError:
    return SetupError(
        f"{run.folder} has no labels: give a table with --labels, "
        f"or label some with `{review_command(run)}`"
    )
