"""Use evalkit in a test suite."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from evalkit.inspector import QualityInspector
from evalkit.judges.choose import JudgeChoice
from evalkit.readers.read import read
from evalkit.render.explain import reasons
from evalkit.report import Report
from evalkit.rubric.model import Rubric
from evalkit.runs.run import Run
from evalkit.support.errors import SetupError
from evalkit.transcript import Transcript

_SHOWN = 5


def assert_passes(
    subject: Any,
    rubric: str | Path | Rubric | None = None,
    judge: JudgeChoice | Sequence[JudgeChoice] | None = None,
    *,
    fail_under: float = 1.0,
    **options: Any,
) -> None:
    """Raise `AssertionError`, with the evidence, unless the share `fail_under` passes.

    `subject` is a `Run`, a `Report` or a list of them; or else a transcript or whatever `read`
    takes, which is scored as by `QualityInspector(rubric, judge, **options)`. Here a transcript
    with an error, or to which nothing applied, has not passed.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    if not 0 <= fail_under <= 1:
        raise SetupError(f"fail_under takes 0 to 1, not {fail_under}")
    reports = _reports(subject)
    if reports is None:
        inspector = QualityInspector(rubric or "support", judge or "local", **options)
        given = [subject] if isinstance(subject, Transcript | dict) else subject
        reports = map(inspector.inspect, read(given, doubtful="error"))
    elif rubric or judge or options:
        raise SetupError(
            "these reports are scored already, so they take no rubric, judge or option"
        )
    problems = _problems(reports, fail_under)
    if isinstance(subject, Run):
        problems = [*_run_problems(subject), *problems]
    if problems:
        raise AssertionError("\n".join(problems))


def _reports(subject: Any) -> Iterable[Report] | None:
    if isinstance(subject, Run):
        return subject.reports()
    if isinstance(subject, Report):
        return [subject]
    if isinstance(subject, list | tuple) and subject and isinstance(subject[0], Report):
        return subject
    return None


def _run_problems(run: Run) -> Iterator[str]:
    summary = run.summary
    if summary.partial:
        yield "the run did not finish"
    if summary.unread:
        yield f"{summary.unread} could not be read: {'; '.join(summary.unread_records[:_SHOWN])}"
    yield from (f"gate failed: {gate.message}" for gate in summary.gates if not gate.passed)


def _problems(reports: Iterable[Report], fail_under: float) -> list[str]:
    total = passed = scored = 0
    shown: list[Report] = []
    for report in (each.settled for each in reports):
        total += 1
        passed += report.verdict == "pass"
        scored += report.score is not None
        if report.verdict != "pass" and len(shown) < _SHOWN:
            shown.append(report)
    if scored and passed / total >= fail_under:
        return []
    head = (
        f"{passed} of {total} passed, and {100 * fail_under:g}% must"
        if scored
        else "nothing was scored"
    )
    lines = [head, *(line for report in shown for line in _explain(report))]
    if (more := total - passed - len(shown)) > 0:
        lines.append(f"and {more} more")
    return lines


def _explain(report: Report) -> list[str]:
    head = f"{report.id}: {report.verdict} ({report.headline})"
    return [head, *(f"  {line}" for line in reasons(report))]
