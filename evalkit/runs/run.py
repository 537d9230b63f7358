"""A scored run, read from its folder."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from evalkit.evaluation.setup import Setup
from evalkit.fusion import ScoreFusion
from evalkit.grouping.membership import Memberships
from evalkit.render.own_files import REPORTS, own_files
from evalkit.report import Report
from evalkit.runs.decisions import Decisions
from evalkit.runs.exports import export
from evalkit.runs.forgetting import Erasure, UnknownId, unfinished
from evalkit.runs.grouping import group_if_free
from evalkit.runs.snapshot import LastSummary, Snapshot
from evalkit.store import decisions, groups
from evalkit.store.batches import Batches
from evalkit.store.runs import FILE, RunStore, locked
from evalkit.summary.totals import Summary
from evalkit.support import shell
from evalkit.support.errors import SetupError
from evalkit.support.files import sweep
from evalkit.transcript import Transcript
from evalkit.words import Language, Words

if TYPE_CHECKING:
    import pandas as pd


class Run(Decisions):
    """The results in a run's folder. It keeps no file open, and any thread may use it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        path = Path(folder).expanduser()
        self.folder = path.parent if path.name == FILE and path.is_file() else path
        self._last = LastSummary()
        with RunStore(self.folder) as store:
            if not Batches(store).awaited():  # `forget` must reach a run that waits for a batch
                store.setup()  # refuses a folder without results
        sweep(self.folder, (*REPORTS, "report-*.html"))

    @property
    def setup(self) -> Setup:
        """The rubric and the judges that gave these results."""
        with RunStore(self.folder) as store:
            return store.setup()

    @property
    def summary(self) -> Summary:
        """The totals, as in `summary.json`."""
        with self.snapshot() as results:
            return results.summary

    @contextmanager
    def snapshot(self, language: Language | None = None) -> Iterator[Snapshot]:
        """The results as they stand now, for as many passes as the block makes over them."""
        with RunStore(self.folder) as store, store.reading():
            yield Snapshot(store, self._last, language)

    def records(self) -> Iterator[tuple[Transcript, Report]]:
        """Each transcript with its report, in input order."""
        with RunStore(self.folder) as store:
            yield from Snapshot(store).records()

    def reports(self) -> Iterator[Report]:
        """Each report, in input order."""
        with RunStore(self.folder) as store:
            yield from Snapshot(store).reports()

    def get(self, id: str) -> tuple[Transcript, Report] | None:
        """One transcript with its report, if the run has that id."""
        with RunStore(self.folder) as store, store.reading():
            overrules, row, setup = decisions.overrules(store, id), store.row(id), store.setup()
            found, key = groups.groups(store), store.key_of(id) or ""
            signs = groups.signs_of(store, [key]).get(key, [])
        if row is None:
            return None
        report = Report.model_validate_json(row[0])
        if overrules:
            report = ScoreFusion(setup.rubric).overrule(report, overrules)
        Memberships(setup.rubric, found, Words(setup.language)).put_on(report, signs)
        return Transcript.model_validate_json(row[1]), report

    def write_reports(self, language: Language | None = None) -> Path:
        """Write the folder's reports again from its store, and give the path of the page."""
        from evalkit.render.write import write_reports

        # The snapshot is taken once it is this process's turn, so no older state can come last.
        with own_files(self.folder) as drafts, self.snapshot(language) as results:
            write_reports(results, drafts, language=language)
        return self.folder / "report.html"

    def write_selection(
        self,
        where: Mapping[str, object] | None = None,
        *,
        summary_only: bool = False,
        groups: Sequence[str] = (),
        language: Language | None = None,
    ) -> Path:
        """Write a page of only some transcripts, or of none, and give its path."""
        from evalkit.render.report_page import View
        from evalkit.render.selection import as_where
        from evalkit.render.write import write_selection

        with own_files(self.folder) as drafts, self.snapshot(language) as results:
            view = View(language or results.setup.language, as_where(where), summary_only, groups)
            return self.folder / write_selection(results, drafts, view).name

    def write_coaching(
        self,
        where: Mapping[str, object] | None = None,
        *,
        summary_only: bool = False,
        language: Language | None = None,
    ) -> list[Path]:
        """Write a page for each agent, fit to be handed to them, and give the paths."""
        from evalkit.render.coaching import write_coaching
        from evalkit.render.report_page import View
        from evalkit.render.selection import as_where

        with own_files(self.folder) as drafts, self.snapshot(language) as results:
            view = View(language or results.setup.language, as_where(where), summary_only)
            if not (pages := write_coaching(results, drafts, view)):
                raise SetupError(
                    f"{self.folder}: no {'selected ' * bool(where)}transcript names its agent. "
                    "A column `agent` or `assignee` does, and so do the speakers' names"
                )
            return [self.folder / page.name for page in pages]

    def to_pandas(self) -> "pd.DataFrame":
        """A row a transcript, as in `results.csv`. Ids that were integers are integers again."""
        import pandas as pd

        from evalkit.render.label_columns import LabelColumns
        from evalkit.render.tables import RESULT_COLUMNS, result_row

        with self.snapshot() as results:
            people, as_text = LabelColumns(results.setup.rubric, results.labels()), results.text_ids
            rows = [result_row(t, report) | people.of(report) for t, report in results.records()]
        table = pd.DataFrame(rows, columns=None if rows else list(RESULT_COLUMNS))
        for name in () if as_text or not rows else ("id", "task"):
            if table[name].str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all():
                table[name] = table[name].astype("int64")
        return table

    def forget(self, ids: str | Iterable[str], caches: Sequence[Path] = ()) -> list[Path]:
        """Erase transcripts for good: from the store, the stored replies, the reports, and the
        experiments that took their cases from this run.

        Gives the files in those folders that evalkit may not change and that still hold the words.
        """
        with RunStore(self.folder) as store, locked(self.folder):
            try:
                erasure = Erasure(store, [ids] if isinstance(ids, str) else list(ids), caches)
            except UnknownId as error:
                # A record that could not be read has no id to go by, so it may be the one meant.
                cut = store.cut_unread()
                store.scrub()  # An earlier attempt may have ended before this, or the reports.
                if store.shown and (cut or not (self.folder / "report.html").exists()):
                    self.write_reports()
                done = "Its notes on unread records were cut" if cut else "Nothing was changed"
                raise SetupError(f"{error}. {done}") from None
            left = erasure.erase_retests(lambda folder, held: Run(folder).forget(held))
            written = erasure.erase()
            try:
                if groups.groups(store):  # One of them may have been named after erased words.
                    group_if_free(store, None)
                if store.shown:
                    self.write_reports()
                for kind, path in written:
                    export(self, **{kind: path})
            except SetupError as error:
                raise unfinished(error, "`evalkit report` must write them again") from None
            return [*erasure.remains(), *left]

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


def review_command(run: Run) -> str:
    """The command that opens the run's review page, fit to paste into a shell."""
    return shell.command("evalkit", "review", run.folder)


def no_labels(run: Run) -> SetupError:
    return SetupError(
        f"{run.folder} has no labels: give a table with --labels, "
        f"or label some with `{review_command(run)}`"
    )
