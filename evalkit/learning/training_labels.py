"""What a judge is trained on: dimensions, and scores for them from people or from a teacher."""

import logging
import math
import os
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evalkit.labels.cells import Ids, score_in
from evalkit.labels.label import Label, usable
from evalkit.labels.table import Labels, read_labels, warn_of
from evalkit.preprocess.redaction import same_but_for_masks
from evalkit.readers.hints import name_key
from evalkit.report import DimensionResult
from evalkit.rubric.loading import load_rubric
from evalkit.rubric.model import Dimension, Rubric
from evalkit.rubric.scales import spelling
from evalkit.runs.run import Run, no_labels
from evalkit.store.runs import FILE
from evalkit.support.errors import InputError, SetupError
from evalkit.support.quiet import quietly
from evalkit.transcript import Transcript

_USUAL_SCALES = ((0, 1), (1, 5), (0, 2), (0, 3), (0, 4), (0, 5), (1, 7), (1, 10), (0, 10), (0, 100))
_log = logging.getLogger("evalkit")


@dataclass
class TrainingLabels:
    dimensions: Sequence[Dimension]
    labels: Sequence[Label]
    teacher: str | None = None
    unread: list[InputError] = field(default_factory=list)


def as_run(source: object) -> Run | None:
    """The run that `source` is or names, if any."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        return Run(path) if path.name == FILE or os.path.isfile(path / FILE) else None  # noqa: PTH113
    return source if isinstance(source, Run) else None


def from_table(
    source: Labels,
    transcripts: Mapping[str, Transcript],
    rubric: Rubric | None,
    label_as: Mapping[str, str] | None,
) -> TrainingLabels:
    """People's labels, for whatever dimensions the table has."""
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "to_dict"):
        source = list(source)  # it is read twice
    found = _first_look(source, transcripts, label_as)
    defined = (rubric or load_rubric("support")).dimensions
    by_key = {name_key(dimension.name): dimension for dimension in defined}
    dimensions = {dimension.name: dimension for dimension in defined if rubric or not found}
    for name, cells in found.items():
        known = by_key.get(name_key(name)) or by_key.get(name_key(name).removesuffix("score"))
        scores = [score for cell in cells if (score := _score(cell)) is not None]
        if known and (
            rubric
            or sum(known.low <= s <= known.high for s in scores) > 0.8 * len(scores)
            or not scores
        ):
            dimensions[known.name] = known
        elif len(scores) < 0.8 * len(cells) and (category := _category(name, cells)):
            dimensions[name] = category
        elif scores:
            dimensions[name] = _guess(name, scores)
    taught = TrainingLabels(list(dimensions.values()), [])
    try:
        taught.labels = read_labels(
            source,
            ids=transcripts,
            dimensions=taught.dimensions,
            label_as=label_as,
            on_error=taught.unread.append,
        )
    finally:
        warn_of(taught.unread, "labels could not be read")
    return taught


def from_store(run: Run, transcripts: Mapping[str, Transcript]) -> TrainingLabels:
    """The labels that reviewers gave in `run`."""
    stored = run.labels()
    if not stored:
        raise no_labels(run)
    dimensions = {dimension.name: dimension for dimension in run.setup.rubric.dimensions}
    same = shared(run, transcripts)
    labels = [label for label in stored if label.id in same and usable(label, dimensions)]
    if left_out := len(stored) - len(labels):
        _log.warning(f"left out {left_out:,} labels that were given to another text or dimension")
    return TrainingLabels(list(dimensions.values()), labels)


def from_teacher(run: Run, transcripts: Mapping[str, Transcript]) -> TrainingLabels:
    """The scores of the judge of `run`. Errors and a stand-in's scores teach nothing."""
    labels = [
        Label(id=id, dimension=result.name, score=score, choice=result.raw_choice)
        for id, results in shared(run, transcripts).items()
        for result in results
        # Rules cap the student's scores as they did the teacher's, so it need not learn that.
        for score in [result.raw_score if result.capped_by else result.score]
        if result.status == "scored" and not result.fallback
    ]
    if not labels:
        raise SetupError(f"{run.folder} has no judge's scores for these transcripts to learn from")
    return TrainingLabels(run.setup.rubric.dimensions, labels, teacher=run.setup.judge)


def shared(run: Run, transcripts: Mapping[str, Transcript]) -> dict[str, list[DimensionResult]]:
    """The results of those of `transcripts` that `run` holds with the same id and text."""
    found, changed, redacted = {}, 0, run.setup.redacted
    for stored, report in run.records():
        if ours := transcripts.get(stored.id):
            if ours.text_digest() == stored.text_digest() or (
                redacted and same_but_for_masks(ours.turns, stored.turns)
            ):
                found[stored.id] = report.dimensions
            else:
                changed += 1
    if changed:
        _log.warning(f"left out {changed:,} transcripts whose text is another in {run.folder}")
    return found


def _first_look(
    source: Labels, ids: Collection[str], label_as: Mapping[str, str] | None
) -> dict[str, list[str]]:
    """The cells of each name in the table. The second reading reports what is wrong with it."""
    try:
        with quietly():
            labels = read_labels(source, label_as=label_as, on_error=lambda _: None, as_text=True)
    except InputError:
        return {}
    known, cells = Ids(ids), defaultdict(list)
    for label in [label for label in labels if label.id in known] or labels:  # not a row of totals
        cells[label.dimension].append(str(label.choice))
    return cells


def _score(cell: str) -> float | None:
    try:
        return score_in(cell, None)
    except ValueError:
        return None


def _category(name: str, cells: list[str]) -> Dimension | None:
    """A dimension that no rubric names, where its labels are words that recur."""
    choices = sorted({spelling(cell): cell for cell in reversed(cells)}.values())
    if not 1 < len(choices) <= len(cells) / 2:
        return None
    _log.info(f"{name}: taking a category of {len(choices)} choices; --rubric sets them")
    return Dimension(name=name, question=f"Which {name} do the labels give?", choices=choices)


def _guess(name: str, scores: list[float]) -> Dimension:
    """A dimension that no rubric names, on the first usual scale that holds its scores."""
    # A slip such as 44 for 4 must not stretch the scale: it is to be reported as off it.
    typical = sorted(map(abs, scores))[int(0.9 * (len(scores) - 1))]
    core = [score for score in scores if abs(score) <= 2 * max(typical, 1) + 1]
    low, high = math.floor(min(core)), math.ceil(max(core))
    fitting = (ends for ends in _USUAL_SCALES if ends[0] <= low and high <= ends[1])
    low, high = next(fitting, (low, max(high, low + 1)))
    if high - low > 100:
        raise SetupError(f"the labels of {name} run from {low} to {high}; move them to 0-100")
    scale = "yes-no" if set(core) <= {0, 1} else f"{low}-{high}"
    dimension = Dimension(name=name, question=f"How do the labels rate {name}?", scale=scale)
    _log.info(
        f"{name}: taking the scale {scale} and pass_at {dimension.threshold:g}; --rubric sets them"
    )
    return dimension
