"""Write a run's reports, in one pass over its transcripts."""

from contextlib import ExitStack
from pathlib import Path

from evalkit.render import tables
from evalkit.render.report_page import ReportPage, View
from evalkit.render.results import Results
from evalkit.render.selection import Selection, file_name
from evalkit.support.files import replacing, spool
from evalkit.words import Language


def write_reports(run: Results, folder: Path, *, language: Language | None = None) -> Path:
    """Write the summary, the results as JSON and as tables, and the page; give the last."""
    language = language or run.setup.language
    names = {("results.csv", "evidence.csv"): False}
    if language == "de" or any((run.folder / name).exists() for name in tables.GERMAN_TABLES):
        names[tables.GERMAN_TABLES] = True  # once they are there, they must not go stale
    with replacing(folder / "summary.json") as file:
        file.write(run.summary.model_dump_json(indent=2) + "\n")
    with ExitStack() as stack:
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


def write_selection(run: Results, folder: Path, view: View) -> Path:
    """Write a page of only some transcripts, or of none, under a name of its own."""
    shown = Selection(run, view.where) if view.where else run
    path = folder / file_name(view.where, view.summary_only)
    with spool(folder) as waiting:
        page = ReportPage(shown, view, waiting)
        for transcript, report in shown.records():
            page.add(transcript, report)
        page.write(path)
    return path
