"""Write a run's reports, in one pass over its transcripts."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from evalkit.render import tables
from evalkit.render.coaching import coached, write_coaching
from evalkit.render.items import ITEM_COLUMNS, ItemRows
from evalkit.render.label_columns import LabelColumns
from evalkit.render.report_page import ReportPage, View
from evalkit.render.results import Results
from evalkit.render.selection import Selection, file_name
from evalkit.report import Report
from evalkit.support.files import replacing, spool
from evalkit.transcript import Transcript
from evalkit.words import Language

Rows = Callable[[Transcript, Report], Iterable[tables.Row]]


def write_reports(run: Results, folder: Path, *, language: Language | None = None) -> Path:
    """Write the summary, the results as JSON and as tables, and the page; give the last."""
    language = language or run.setup.language
    # Once the copies for a German Excel are there, they must not go stale.
    german = language == "de" or (run.folder / "results-de.csv").exists()
    people = LabelColumns(run.setup.rubric, run.labels())
    kinds: dict[str, tuple[Sequence[str], Rows]] = {
        "results": (tables.RESULT_COLUMNS, lambda t, r: [tables.result_row(t, r) | people.of(r)]),
        "evidence": (tables.EVIDENCE_COLUMNS, lambda _, report: tables.evidence_rows(report)),
        "items": (ITEM_COLUMNS, ItemRows(run.setup.rubric, people)),
    }
    with replacing(folder / "summary.json") as file:
        file.write(run.summary.model_dump_json(indent=2) + "\n")
    with ExitStack() as stack:
        enter = stack.enter_context
        adders = [
            (
                rows,
                enter(tables.csv_table(folder / f"{name}{copy}.csv", columns, german=bool(copy))),
            )
            for name, (columns, rows) in kinds.items()
            for copy in (["", "-de"] if german else [""])
        ]
        lines = enter(replacing(folder / "results.jsonl"))
        page = ReportPage(run, View(language), enter(spool(folder)))
        for transcript, report in run.records():
            lines.write(report.model_dump_json() + "\n")
            for rows, add in adders:
                for row in rows(transcript, report):
                    add(row)
            page.add(transcript, report)
        page.write(folder / "report.html")
    return folder / "report.html"


def write_selection(run: Results, folder: Path, view: View) -> Path:
    """Write a page of only some transcripts, or of none, under a name of its own.

    The page of one agent is their coaching page.
    """
    if coached(view) and (pages := write_coaching(run, folder, view)):
        return pages[0]
    shown = Selection(run, view.where) if view.where else run
    path = folder / file_name(view.where, view.summary_only)
    with spool(folder) as waiting:
        page = ReportPage(shown, view, waiting)
        for transcript, report in shown.records():
            page.add(transcript, report)
        page.write(path)
    return path
