"""Train the local judge on people's labels, on another judge's run, or on top of a model."""

import logging
import os
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from evalkit.judges.blend import Blend, ChoiceBlend
from evalkit.judges.local import can_judge
from evalkit.judges.passages import passages
from evalkit.judges.trained import TrainedJudge
from evalkit.judges.trained_choice import ChoiceHead
from evalkit.judges.trained_file import KIND, Head, JudgeFile, mark, masked_mark
from evalkit.labels.label import FEWEST, Answer, Label
from evalkit.labels.table import Labels, warn_of
from evalkit.learning.base_run import BaseRun, has_one_model
from evalkit.learning.cascade import Curve, Wish
from evalkit.learning.described import Described
from evalkit.learning.fitting import Answers, Learner, Learnt
from evalkit.learning.training import Training
from evalkit.learning.training_labels import (
    TrainingLabels,
    as_run,
    from_store,
    from_table,
    from_teacher,
)
from evalkit.readers.read import read
from evalkit.rubric.loading import load_rubric
from evalkit.rubric.model import Dimension, Rubric
from evalkit.runs.run import Run
from evalkit.support.errors import InputError, SetupError
from evalkit.support.files import replacing
from evalkit.transcript import Transcript
from evalkit.words import counted

MOST = 8_000
"""Memory grows with the square of the transcripts, and beyond this many they add little."""

Folder = Run | str | os.PathLike[str]
_log = logging.getLogger("evalkit")


def train(
    *inputs: Any,
    labels: Labels | Run | None = None,
    teacher: Folder | None = None,
    on_top_of: Folder | None = None,
    out: str | os.PathLike[str] | None = None,
    rubric: str | Path | Rubric | None = None,
    label_as: Mapping[str, str] | None = None,
    share: float | None = None,
    cost: float | None = None,
    agreement: float | Literal["model"] | None = None,
    encoder: str | os.PathLike[str] | None = None,
    **reading: Any,
) -> Training:
    """Fit a judge to `labels`, or to the scores in the run `teacher`, and save it as `out`.

    `inputs` are what `read` takes, with its keywords, or runs. `labels` is a table or a run; by
    default the run that is the input. `rubric` gives a table's dimensions their scales.

    With `on_top_of`, the judge asks that run's model and weighs its answers. `share`, `cost` (US
    dollars for 1,000 transcripts) or `agreement` makes it a cascade, which asks only where it is
    unsure. These also go with a `teacher`.
    """
    path, wish = None if out is None else Path(out).expanduser(), Wish(share, cost, agreement)
    if path:
        KIND.check_free(path)
    folder = None if encoder is None else Path(encoder).expanduser()
    if teacher is not None and on_top_of is not None:
        raise SetupError("--on-top-of learns from labels, and --teacher without: give only one")
    beneath = None if on_top_of is None else _run(on_top_of)
    run = (as_run(inputs[0]) if len(inputs) == 1 else None) or beneath
    if (labels is None) == (teacher is None) and (labels is not None or run is None):
        raise SetupError("give either --labels FILE or --teacher RUN to learn from")
    taught_by = None if teacher is None else _run(teacher)
    if wish and not (taught_by or beneath):
        raise SetupError("a cascade needs a model's run: give --on-top-of RUN or --teacher RUN")
    unread: list[InputError] = []
    transcripts = _transcripts(inputs, reading, unread)
    if taught_by:
        taught = from_teacher(taught_by, transcripts)
    elif labels is not None and not isinstance(labels, Run) and not as_run(labels):
        defining = beneath or run
        defined = load_rubric(rubric) if rubric else defining.setup.rubric if defining else None
        taught = from_table(labels, transcripts, defined, label_as)
    else:
        store = as_run(labels) or run
        assert store is not None
        taught = from_store(store, transcripts)
    asked = beneath or (taught_by if taught_by and (wish or has_one_model(taught_by)) else None)
    base = BaseRun.of(asked, transcripts) if asked else None
    wish.most(base.usd if base else None)  # a cost that cannot be kept is refused before the work

    file, learnt = _fit(transcripts, taught, base, bool(wish), folder)
    paths = [each.paths for each in learnt.values() if each.head]
    curve = point = None
    if base and any(each.labels and each.sent for each in paths):
        curve = Curve(paths, base.usd)
    if wish:
        if curve is None:
            raise SetupError(
                "no cascade can be set: training beat the untrained judge on no dimension that the "
                "model answered. Give more labels, or score more with the model"
            )
        point = curve.choose(wish)
        file.cascade = curve.plan(point)
    if path:
        with replacing(path) as stream:
            stream.write(file.model_dump_json() + "\n")
    judge = TrainedJudge(file, path.name if path else "trained", folder)
    bare = [d.name for d in _asked_beside(base, learnt) if not can_judge(d)] if base else []
    return Training(judge, learnt, curve, point, len(unread) + len(taught.unread), bare)


def _run(folder: Folder) -> Run:
    return folder if isinstance(folder, Run) else Run(folder)


def _transcripts(
    inputs: Sequence[Any], reading: Mapping[str, Any], unread: list[InputError]
) -> dict[str, Transcript]:
    sources = [(t for t, _ in run.records()) if (run := as_run(i)) else i for i in inputs]
    found = {
        t.id: t for t in read(*sources, doubtful="error", **{"on_error": unread.append, **reading})
    }
    warn_of(unread, "records could not be read")
    if not found:
        raise SetupError("no transcript could be read")
    return found


def _fit(
    transcripts: Mapping[str, Transcript],
    taught: TrainingLabels,
    base: BaseRun | None,
    cascade: bool,
    folder: Path | None,
) -> tuple[JudgeFile, dict[str, Learnt]]:
    told = base.told if base else {}
    chosen = _chosen(transcripts, {label.id for label in taught.labels}, told)
    rows = {transcript.id: row for row, transcript in enumerate(chosen)}
    labels = _learnable(taught.labels, rows)
    dimensions = [dimension for dimension in taught.dimensions if dimension.name in labels]
    on_top = base if taught.teacher is None else None
    rest = _asked_beside(base, labels) if base else []
    scores = _by_row(on_top.as_labels(rest), rows) if on_top else {}
    scores = {name: given for name, given in scores.items() if not _lack(name, given)}
    dimensions += [dimension for dimension in rest if dimension.name in scores]
    if cascade:
        _check_answerable([dimension for dimension in rest if dimension.name not in scores])
    if on_top:
        _check_overlap(on_top, [chosen[row].id for given in labels.values() for row in given])

    described = Described(chosen, dimensions, folder)
    by_row = {rows[id]: answers for id, answers in told.items() if id in rows}
    learner, learnt = Learner(described, base.judge if base else None, by_row), {}
    for dimension in dimensions:
        if (name := dimension.name) in scores:
            learnt[name] = learner.alone(dimension, scores[name], measured=False)
        elif on_top and learner.can_blend(dimension, labels[name]):
            learnt[name] = learner.on_top(dimension, labels[name])
        else:
            learnt[name] = learner.alone(dimension, labels[name])
    heads, blends = [e.head for e in learnt.values()], {n: e.blend for n, e in learnt.items()}
    file = JudgeFile(
        teacher=taught.teacher,
        heads=[head for head in heads if isinstance(head, Head)],
        choice_heads=[head for head in heads if isinstance(head, ChoiceHead)],
        untrained=[each.dimension for each in learnt.values() if each.head is None],
        taught=list(scores),
        base=base.judge if base and (on_top or cascade) else None,
        blends={name: blend for name, blend in blends.items() if isinstance(blend, Blend)},
        choice_blends={name: b for name, b in blends.items() if isinstance(b, ChoiceBlend)},
        builtin=True,
        hints=described.hints,
        everyday=described.everyday,
        trained_on=sorted({each for t in chosen for each in (mark(t), masked_mark(t))}),
    )
    return file, learnt


def _asked_beside(base: BaseRun, labelled: Collection[str]) -> list[Dimension]:
    """The run's dimensions without labels. They are scored too, if any of its others has some."""
    asked = base.judge.rubric.dimensions
    rest = [dimension for dimension in asked if dimension.name not in labelled]
    return rest if len(rest) < len(asked) else []


def _chosen(
    transcripts: Mapping[str, Transcript], labelled: Collection[str], scored: Collection[str]
) -> list[Transcript]:
    """The transcripts to learn from. Where there are too many, labelled ones come first."""
    chosen: list[Transcript] = []
    for ids in (labelled, {*scored} - {*labelled}):
        group = [
            t for t in map(transcripts.__getitem__, sorted(ids)) if passages(t, range(len(t.turns)))
        ]
        if silent := len(ids) - len(group):
            _log.warning(f"left out {silent:,} transcripts in which no customer or agent speaks")
        if len(group) > (room := MOST - len(chosen)):
            _log.warning(f"training on a random {room:,} of {len(group):,} transcripts")
            group = random.Random(0).sample(group, room)
        chosen += group
    return chosen


def _by_row(labels: Iterable[Label], rows: Mapping[str, int]) -> dict[str, Answers]:
    found: dict[str, dict[int, list[Answer]]] = defaultdict(dict)
    for label in labels:
        if label.id in rows:
            found[label.dimension].setdefault(rows[label.id], []).append(label.answer)
    return {name: dict(sorted(by_row.items())) for name, by_row in found.items()}


def _learnable(labels: Iterable[Label], rows: Mapping[str, int]) -> dict[str, Answers]:
    """For each dimension that has enough labels, the answers of each row."""
    found = _by_row(labels, rows)
    causes = {name: cause for name, given in found.items() if (cause := _lack(name, given))}
    if len(causes) == len(found):
        raise SetupError(f"nothing to learn: {'; '.join(causes.values()) or 'no label is left'}")
    for cause in causes.values():
        _log.warning(f"not learnt from labels: {cause}")
    return {name: given for name, given in found.items() if name not in causes}


def _lack(name: str, given: Answers) -> str | None:
    if len(given) < FEWEST:
        return f"{name} has labels on {counted(len(given), 'transcript')} and needs {FEWEST}"
    same = len({answer for answers in given.values() for answer in answers}) == 1
    return f"all labels of {name} are the same" if same else None


def _check_overlap(base: BaseRun, labelled: Iterable[str]) -> None:
    if (both := len(base.told.keys() & labelled)) < FEWEST:
        raise SetupError(
            f"{base.judge.model} scored {both} of the labelled transcripts, and it takes {FEWEST} "
            "to learn how to weigh its answers. Label more of that run, or score more with it"
        )


def _check_answerable(unlearnt: Sequence[Dimension]) -> None:
    if bare := [dimension.name for dimension in unlearnt if not can_judge(dimension)]:
        raise SetupError(
            f"a cascade must answer {', '.join(bare)} without the model, but the run has too few "
            "different answers to learn that from. Score more with the model, or give them "
            "`examples` in the run's rubric. Without --share, --cost and --agreement, the judge "
            "always asks the model, and needs neither"
        )
