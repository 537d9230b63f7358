"""Calibrate a run's judge against people's labels."""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from evalkit.calibration.file import KIND, Calibrated, capping_rules
from evalkit.calibration.guarantee import Promise, least_tests
from evalkit.calibration.maps import as_asked
from evalkit.labels.label import FEWEST, Answer, Label
from evalkit.labels.table import Labels, read_labels, warn_of
from evalkit.learning import calibration_maps
from evalkit.learning.examples import Examples
from evalkit.render.calibration.found import Found
from evalkit.render.calibration.page import as_frame, as_page
from evalkit.render.calibration.text import as_text
from evalkit.runs.run import Run, no_labels
from evalkit.summary.corrected import Corrector
from evalkit.support.errors import InputError, SetupError
from evalkit.support.files import replacing
from evalkit.words import Language, counted


class CalibrationReport(Found):
    """What `calibrate` gives: it shows itself, and `score` takes it as `calibration`."""

    def __str__(self) -> str:
        return as_text(self)

    def __repr__(self) -> str:
        return f"CalibrationReport(judge={self.judge!r}, dimensions={list(self.dimensions)})"

    def _repr_html_(self) -> str:
        return as_frame(self)


def calibrate(
    run: Run | str | os.PathLike[str],
    labels: Labels | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    agreement: float = 0.85,
    confidence: float = 0.9,
    label_as: Mapping[str, str] | None = None,
    save_labels: bool = False,
    random: bool = False,
    language: Language | None = None,
) -> CalibrationReport:
    """Measure the judge of `run` against `labels`, or against those in the run's store.

    `labels` is a CSV or xlsx file, a DataFrame, or dicts; `label_as` maps its names to the
    rubric's dimensions, and `save_labels` adds them to the store. `random` declares that those
    without an origin are a random sample. The review threshold promises `agreement` at
    `confidence`.

    With `out`, this writes the file that `score` takes as
    `calibration`, and a page beside it, in `language` or else in the run's.
    """
    run = run if isinstance(run, Run) else Run(run)
    promise = _promise(agreement, confidence)
    _check_judge(run)
    path = None if out is None else Path(out).expanduser()
    if path:
        KIND.check_free(path)
        KIND.check_free(page_beside(path))
    ids, asked = set(), defaultdict(set)
    for each in run.reports():
        ids.add(each.id)
        for result in (result for result in each.dimensions if result.status != "skipped"):
            asked[result.name].add(each.id)
    stored, unread = run.labels(), list[InputError]()
    if labels is None:
        if not stored:
            raise no_labels(run)
        report = _calibrate(run, _with_origin(stored, asked, random), promise)
    else:
        try:
            given = read_labels(
                labels,
                ids=ids,
                dimensions=run.setup.rubric.dimensions,
                label_as=label_as,
                on_error=unread.append,
            )
        finally:
            warn_of(unread, "labels could not be read")
        given = _with_origin(_as_stored(given, stored), asked, random)
        if save_labels:
            run.add_labels(label for label in given if not label.stale)
            run.write_reports()
        report = _calibrate(run, run.labels() if save_labels else given, promise)
        report.unread = len(unread)
        if unread:
            report.notes.append(f"Labels that could not be read: {len(unread):,}.")
        if not save_labels and (unused := len({*map(_key, stored)} - {*map(_key, given)})):
            report.notes.append(
                f"Labels in the run's store that were not used: {unused:,}. "
                "With --save-labels, both count."
            )
    report.language = language or run.setup.language
    if path:
        _write(report, path)
    return report


def page_beside(out: Path) -> Path:
    """Where the page of the calibration file `out` goes."""
    return out.with_name(out.name.removesuffix(".json") + ".html")


def _calibrate(run: Run, labels: list[Label], promise: Promise) -> CalibrationReport:
    setup = run.setup
    examples, corrector = Examples(setup.rubric, labels), Corrector(setup.rubric, labels)
    for report in run.reports():
        examples.add(report)
        corrector.add(report)
    notes = [f"Labels left out, as {why}: {n:,}." for why, n in examples.left_out.items()]
    if unknown := sum(label.origin == "unknown" for label in labels):
        notes.append(
            f"Labels without an origin, which earn no guarantee: {unknown:,}. "
            "If their cases were drawn at random, say so with --random."
        )
    entries, findings = {}, {}
    for dimension in setup.rubric.dimensions:
        found = examples.by_dimension.get(dimension.name, [])
        labelled = sum(bool(example.ratings) for example in found)
        if labelled < FEWEST:
            needed = calibration_maps.labels_for(least_tests(promise)) - sum(
                e.random for e in found
            )
            notes.append(
                f"{dimension.name} is not calibrated and has no guarantee: "
                f"{counted(labelled, 'transcript')} with a usable label. It takes "
                f"{FEWEST - labelled} more to calibrate, and at least {needed} more, randomly "
                "sampled, for a guarantee."
                if labelled
                else f"{dimension.name} has no usable labels and stays uncalibrated."
            )
            continue
        maps, guarantee = calibration_maps.fit(found, as_asked(dimension), promise)
        findings[dimension.name] = calibration_maps.assess(found, dimension)
        entries[dimension.name] = Calibrated(
            question=dimension.question,
            scale=dimension.scale,
            pass_at=dimension.threshold,
            fingerprint=(setup.fingerprints | setup.own_fingerprints)[dimension.name],
            rules=capping_rules(setup.rubric, dimension.name),
            maps=maps,
            guarantee=guarantee,
        )
    if not entries:
        raise SetupError("\n".join(["too few usable labels to calibrate anything", *notes]))
    return CalibrationReport(
        judge=setup.judge,
        rubric=setup.rubric.name,
        dimensions=entries,
        findings=findings,
        corrected=corrector.rates(),
        labels_to_correct={name: corrector.needed(name) for name in entries},
        notes=notes,
    )


def _promise(agreement: float, confidence: float) -> Promise:
    for name, value in (("agreement", agreement), ("confidence", confidence)):
        if not 0.5 <= value < 1:
            raise SetupError(f"{name} is a share from 0.5 to under 1, such as 0.85, not {value:g}")
    return Promise(agreement=agreement, confidence=confidence)


def _check_judge(run: Run) -> None:
    parts = {info.part for info in run.setup.judges}
    if "judge" not in parts or not run.setup.rubric.dimensions:
        raise SetupError(f"{run.folder} was scored by rules alone: there is no judge to calibrate")
    if "escalation" in parts:
        raise SetupError(
            f"{run.folder} was scored by a cascade. Calibrate a run of its first judge alone, "
            "without --escalate-to, and give that file to the cascade with --calibration"
        )


def _with_origin(labels: list[Label], asked: Mapping[str, set[str]], declared: bool) -> list[Label]:
    """Labels of unknown origin are random if declared so, or if they leave no transcript out.

    `asked` has the ids on which each dimension was not switched off by its `when`.
    """
    covered: dict[str, set[str]] = defaultdict(set)
    for label in labels:
        if label.origin == "unknown":
            covered[label.dimension].add(label.id)
    whole = {name for name, ids in asked.items() if covered[name] >= ids}
    return [
        label.model_copy(update={"origin": "random"})
        if label.origin == "unknown" and (declared or label.dimension in whole)
        else label
        for label in labels
    ]


def _key(label: Label) -> tuple[str, str, str, Answer]:
    return label.id, label.dimension, label.rater, label.answer


def _as_stored(given: list[Label], stored: list[Label]) -> list[Label]:
    """A table cannot make a label fresh or random that the store knows to be neither."""
    known = {_key(label): label for label in stored if label.stale or label.origin == "queue"}
    return [known.get(_key(label), label) for label in given]


def _write(report: CalibrationReport, out: Path) -> None:
    with replacing(out) as file:
        file.write(report.model_dump_json(indent=2) + "\n")
    with replacing(page_beside(out)) as file:
        file.write(as_page(report))
