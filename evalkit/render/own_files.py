"""Which files in a folder evalkit wrote. It replaces and removes no others.

A file is told by how it begins, so the answer also holds in a folder that was moved or copied.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from evalkit.support.errors import SetupError
from evalkit.support.files import together

REPORTS = (
    "summary.json",
    "results.jsonl",
    "results.csv",
    "evidence.csv",
    "items.csv",
    "report.html",
    "results-de.csv",
    "evidence-de.csv",
    "items-de.csv",
)
COMPARISON = ("comparison.json", "comparison.html", "comparison.csv")
RANKING = ("ranking.json", "ranking.html", "ranking.csv")

_HEAD = 200_000  # A page's styles come before its first words.
_PAGE = rb'<!doctype html>.*<p class="brand"><b>evalkit</b>'
_BEGINNINGS = {
    "summary.json": rb'\{\s*"format": \d+,\s*"rubric":',
    "results.jsonl": rb'\{"id":"[^\n]*","task":"[^\n]*","trial":\d+,"metadata":',
    "results.csv": rb"id.task.trial.verdict.score.final_verdict",
    "evidence.csv": rb"id.kind.name.result.score.turn",
    "items.csv": rb"id.date.week.agent.topic.cause.verdict.total_score",
    "comparison.json": rb'\{\s*"format": \d+,\s*"comparisons":',
    "comparison.csv": rb"baseline_run.candidate_run.observational",
    "ranking.json": rb'\{\s*"format": \d+,.*"ranking":',
    "ranking.csv": rb"name.judge.agreement",
}
_SELECTED = re.compile(rb"<title>[^<]+: [^<]* \xc2\xb7 [^<]+ \xc2\xb7 [^<]+</title>")


def is_own(path: Path) -> bool:
    """Whether nothing of anyone else's is lost if `path` is replaced."""
    if not path.is_file():
        return not path.exists()
    head = _head(path)
    beginning = _PAGE if path.suffix == ".html" else _BEGINNINGS[path.name.replace("-de.", ".")]
    return not head or bool(re.match(beginning, head, re.DOTALL))


def check_own(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder in which one of `names` is someone else's file."""
    for path in (folder / name for name in names):
        if not is_own(path):
            raise SetupError(
                f"{path} was not written by evalkit and would be lost. "
                "Move it away, or choose another folder"
            )


@contextmanager
def own_files(folder: Path) -> Iterator[Path]:
    """A folder to write into. Its files replace evalkit's own in `folder`, all or none."""
    with together(folder) as drafts:
        yield drafts
        check_own(folder, (path.name for path in drafts.iterdir()))


def selection_pages(folder: Path) -> list[Path]:
    """The pages that `report --where` and `--summary-only` wrote, and no copy of `report.html`."""
    return [
        path
        for path in sorted(folder.glob("report-*.html"))
        if path.is_file()
        and is_own(path)
        and (path.name == "report-summary.html" or _SELECTED.search(_head(path)))
    ]


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD).removeprefix(b"\xef\xbb\xbf")
