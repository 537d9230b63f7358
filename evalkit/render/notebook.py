"""Runs and reports as a notebook shows them: no script, and no style that leaks out."""

from evalkit.render import overview
from evalkit.render.results import Results
from evalkit.support.pages import render_page


def run_html(run: Results) -> str:
    """The totals of a run."""
    setup = run.setup
    return render_page(
        "notebook_run.html",
        language=setup.language,
        setup=setup,
        summary=run.summary,
        page=run.folder / "report.html",
        overview=overview,
    )
