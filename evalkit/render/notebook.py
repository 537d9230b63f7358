"""Runs and reports as a notebook shows them: no script, and no style that leaks out."""

from evalkit.render import overview
from evalkit.render.results import Results
from evalkit.support.pages import render_page
from evalkit.words import Words


def run_html(run: Results) -> str:
    """The totals of a run."""
    setup, summary = run.setup, run.summary
    return render_page(
        "notebook_run.html",
        language=setup.language,
        setup=setup,
        summary=summary.settled,
        machine=overview.machine_text(summary, Words(setup.language)),
        page=run.folder / "report.html",
        overview=overview,
    )
