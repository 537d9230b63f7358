"""Write a run's reports, in one pass over its transcripts."""

from contextlib import ExitStack
from pathlib import Path

from evalkit.render import tables
from evalkit.render.report_page import ReportPage, View, Where
from evalkit.render.results import Results
from evalkit.render.selection import Selection, file_name
from evalkit.support.files import replacing, spool
from evalkit.words import Language

REPORTS = ("summary.json", "results.jsonl", "results.csv", "evidence.csv", "report.html")


def write_reports(run: Results, folder: Path, *, language: Language | None = None) -> Path:
    """Write `results.jsonl`, `results.csv`, `evidence.csv` and `report.html`; give the last."""
    language = language or run.setup.language
    names = {("results.csv", "evidence.csv"): False}
    if language == "de" or any((folder / name).exists() for name in tables.GERMAN_TABLES):
        names[tables.GERMAN_TABLES] = True  # once they are there, they must not go stale
    with ExitStack() as stack:
        # The tables take their places last: one that Excel holds open must not cost the others.
        enter, table = stack.enter_context, tables.csv_table
        adders = [
            (
                enter(table(folder / results, tables.RESULT_COLUMNS, german=german)),
                enter(table(folder / evidence, tables.EVIDENCE_COLUMNS, german=german)),
            )
            for (results, evidence), german in names.items()
        ]
        lines = enter(replacing(folder / "results.jsonl"))
        page = ReportPage(run, View(language), enter(spool(folder)))
        for transcript, report in run.records():
            lines.write(report.model_dump_json() + "\n")
            for add_result, add_evidence in adders:
                add_result(tables.result_row(transcript, report))
                for row in tables.evidence_rows(report):
                    add_evidence(row)
            page.add(transcript, report)
        page.write(folder / "report.html")
    return folder / "report.html"


def write_selection(
    run: Results,
    folder: Path,
    *,
    where: Where | None = None,
    summary_only: bool = False,
    language: Language | None = None,
) -> Path:
    """Write a page of only some transcripts, or of none, under a name of its own."""
    view = View(language or run.setup.language, where or {}, summary_only)
    shown = Selection(run, where) if where else run
    path = folder / file_name(view.where, summary_only)
    with spool(folder) as waiting:
        page = ReportPage(shown, view, waiting)
        for transcript, report in shown.records():
            page.add(transcript, report)
        page.write(path)
    return path
