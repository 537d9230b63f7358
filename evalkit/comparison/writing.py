"""A comparison's files."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from evalkit.comparison.compared_run import ComparedRun
from evalkit.comparison.model import Comparisons, Metric
from evalkit.comparison.page import comparison_page
from evalkit.comparison.retest import Recorded
from evalkit.comparison.wording import ENGLISH
from evalkit.options import Outputs
from evalkit.render.junit import junit_case, write_suite
from evalkit.render.markdown import escaped, table
from evalkit.render.own_files import COMPARISON, RANKING, check_own, own_files
from evalkit.render.tables import write_csv
from evalkit.runs import exports
from evalkit.runs.calls import reply_files
from evalkit.store.runs import RunStore
from evalkit.support.errors import SetupError
from evalkit.support.files import replacing

log = logging.getLogger("evalkit")

_MOST_CHANGES = 10


def check_outputs(folder: Path, runs: Sequence[Path], options: Outputs) -> None:
    """Refuse places that cannot be written, before anything is spent."""
    if folder.exists() and not folder.is_dir():
        raise SetupError(f"{folder} is a file; --out takes a folder")
    check_own(folder, (*COMPARISON, *RANKING))
    exports.check_exports(runs, filter(None, [options.junit, options.markdown]))


def write_comparisons(
    found: Comparisons,
    sides: Sequence[ComparedRun],
    folder: Path,
    options: Outputs,
    recorded: Mapping[str, Recorded] | None = None,
) -> None:
    """`recorded` has the former answers, where an experiment took its cases from a run."""
    texts = {
        "comparison.json": found.model_dump_json(indent=2) + "\n",
        "comparison.html": comparison_page(found, sides, options.language, recorded or {}),
    }
    columns = [
        "baseline_run",
        "candidate_run",
        "observational",
        "baseline_tasks",
        "candidate_tasks",
    ]
    columns += [name for name in Metric.model_fields if name != "tasks"]
    with own_files(folder) as drafts:
        for name, text in texts.items():
            with replacing(drafts / name) as file:
                file.write(text)
        write_csv(drafts / "comparison.csv", _rows(found), columns)
    if options.markdown:
        with replacing(options.markdown) as file:
            file.write("\n\n".join(filter(None, _markdown(found))) + "\n")
    if options.junit:
        _write_junit(found, options.junit)
    for side in sides:
        try:
            for path in filter(
                None, [*map(folder.joinpath, texts), options.markdown, options.junit]
            ):
                exports.note_derived(side.run.folder, path)
        except SetupError:  # a baseline may be read-only
            log.warning("`evalkit forget %s` will not reach this comparison", side.run.folder)


def note_replies(sides: Sequence[ComparedRun], folder: Path, options: Outputs) -> None:
    """Tell each run where replies about its transcripts are kept, for `forget`."""
    for side in sides:
        try:
            with RunStore(side.run.folder) as store:
                for path in reply_files(folder, options.cache):
                    store.note_copy("cache", path)
        except SetupError:
            log.warning("`evalkit forget %s` will not reach these replies", side.run.folder)


def _rows(found: Comparisons) -> Iterator[dict[str, object]]:
    for each in found.comparisons:
        for metric in each.metrics:
            yield {
                "baseline_run": each.baseline,
                "candidate_run": each.candidate,
                "observational": each.observational,
                "baseline_tasks": metric.tasks[0],
                "candidate_tasks": metric.tasks[1],
                **metric.model_dump(exclude={"tasks"}),
            }


def _markdown(found: Comparisons) -> Iterator[str]:
    for gate in found.gates:
        outcome = "✅ **Gate passed" if gate.passed else "❌ **Gate failed"
        yield f"{outcome}:** {escaped(gate.message)}"
    yield "\n".join(f"- {escaped(ENGLISH.retested(each), 500)}" for each in found.retested)
    for each in found.comparisons:
        yield f"## evalkit: {escaped(each.candidate)} against {escaped(each.baseline)}"
        yield escaped(each.summary, 2000)
        yield "\n\n".join(f"> {escaped(warning, 500)}" for warning in each.warnings)
        if each.shown:
            yield table(ENGLISH.columns, map(ENGLISH.row, each.shown))
        if each.shown_causes:
            yield table(["Cause", *ENGLISH.columns[1:]], map(ENGLISH.row, each.shown_causes))
        yield "\n".join(f"- {escaped(note, 500)}" for note in ENGLISH.notes(each))
        if each.regressions:
            shown = each.regressions[:_MOST_CHANGES]
            yield f"### Tasks that went worse ({len(shown)} of {len(each.regressions):,})"
            yield table(["Task", "Change"], [(c.task, ENGLISH.change(c)) for c in shown])


def _write_junit(found: Comparisons, path: Path) -> None:
    """A metric is a test, which fails if it is worse."""
    tests: list[tuple[str, str, str | None, str, list[str]]] = [
        ("gates", gate.name, None if gate.passed else "failure", gate.message, [])
        for gate in found.gates
    ]
    tests += [("input", run.name, "error", ENGLISH.lost(run), []) for run in found.runs if run.lost]
    for each in found.comparisons:
        group = f"{each.candidate} against {each.baseline}"
        if each.primary is None:
            tests.append((group, "pass rate", "error", each.summary, each.warnings))
        for metric in each.metrics:
            cells = zip(ENGLISH.columns[1:], ENGLISH.row(metric)[1:], strict=True)
            message = "; ".join(f"{name}: {cell}" for name, cell in cells)
            own = metric.kind in ("rule", "dimension")
            changes = [c for c in each.regressions if not own or metric.name in c.causes]
            lines = [f"{c.task}: {ENGLISH.change(c)}" for c in changes[:_MOST_CHANGES]]
            outcome = "failure" if metric.conclusion == "worse" else None
            tests.append((group, ENGLISH.label(metric), outcome, message, lines))
    outcomes = [test[2] for test in tests]
    failures, errors = outcomes.count("failure"), outcomes.count("error")
    counts = {"tests": len(tests), "failures": failures, "errors": errors, "skipped": 0}
    write_suite(path, counts, (junit_case(*test) for test in tests))
