"""Train the local judge on people's labels or on another judge's run."""

import logging
import os
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from evalkit.judges.encoder import CORES, Encoder, Vectors, load_encoder
from evalkit.judges.features import Describer, hints_from, layout
from evalkit.judges.passages import passages, remarks, replies
from evalkit.judges.similarity import voices
from evalkit.judges.trained import TrainedJudge
from evalkit.judges.trained_choice import ChoiceAgreement, ChoiceHead, membership
from evalkit.judges.trained_file import KIND, Agreement, Head, JudgeFile, mark
from evalkit.labels.label import FEWEST, Answer
from evalkit.labels.table import Labels, warn_of
from evalkit.learning.choice_weights import fit_choice
from evalkit.learning.trained_weights import FOLDS, Fitter
from evalkit.learning.training_labels import (
    TrainingLabels,
    as_run,
    from_store,
    from_table,
    from_teacher,
)
from evalkit.llm.usage import Usage
from evalkit.preprocess.redaction import redact
from evalkit.readers.read import read
from evalkit.rubric.loading import load_rubric
from evalkit.rubric.model import Rubric
from evalkit.runs.progress import progress
from evalkit.runs.run import Run
from evalkit.support.errors import InputError, SetupError
from evalkit.support.files import replacing
from evalkit.support.shipped import PROMPTS
from evalkit.transcript import Transcript
from evalkit.words import counted

MOST = 8_000
"""Memory grows with the square of the transcripts, and beyond this many they add little."""

# What belongs to one rubric's rules and judges, and not to the dimension that was learnt.
_UNBOUND: dict[str, object] = {"when": None, "sees": [], "self_check": False, "section": None}
_log = logging.getLogger("evalkit")


@dataclass(frozen=True, repr=False)
class Training:
    """A trained judge, and how well it did on transcripts that it did not see."""

    judge: TrainedJudge
    unread: int = 0
    """The records and labels that could not be read."""

    @property
    def held_out(self) -> dict[str, Agreement | ChoiceAgreement]:
        heads: list[Head | ChoiceHead] = [*self.judge.file.heads, *self.judge.file.choice_heads]
        return {head.dimension.name: head.held_out for head in heads}

    def __repr__(self) -> str:
        teacher = self.judge.file.teacher
        lines = [f"Agreement with {teacher or 'the labels'}, on {FOLDS} held-out folds"]
        for name, found in self.held_out.items():
            lines.append(f"\n{name}: {found.transcripts:,} transcripts, {found.labels:,} labels")
            same, useless = "Same choice ", found.agreement <= found.constant_agreement
            if isinstance(found, Agreement):
                same, useless = "Same verdict", found.error >= found.constant_error
                spearman = "undefined" if found.spearman is None else f"{found.spearman:.2f}"
                lines += [
                    f"  Spearman           {spearman}",
                    f"  Typical error      {found.error:.2f} "
                    f"(a constant: {found.constant_error:.2f})",
                ]
            lines += [
                f"  {same}       {found.agreement:.0%} "
                f"(a constant: {found.constant_agreement:.0%})",
                f"  Calibration error  {found.calibration_error:.3f}",
                f"  Brier score        {found.brier:.3f} (a constant: {found.constant_brier:.3f})",
            ]
            if useless:
                lines.append(
                    "  No better than a constant: do not rely on it. More labels may help."
                )
        return "\n".join(lines)


def train(
    *inputs: Any,
    labels: Labels | Run | None = None,
    teacher: Run | str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    rubric: str | Path | Rubric | None = None,
    label_as: Mapping[str, str] | None = None,
    encoder: str | os.PathLike[str] | None = None,
    **reading: Any,
) -> Training:
    """Fit a judge to `labels`, or to the scores in the run `teacher`, and save it as `out`.

    `inputs` are what `read` takes, with its keywords, or runs. `labels` is a table or a run; by
    default the run that is the input. `rubric` gives a table's dimensions their scales.
    """
    path = None if out is None else Path(out).expanduser()
    if path:
        KIND.check_free(path)
    folder = None if encoder is None else Path(encoder).expanduser()
    run = as_run(inputs[0]) if len(inputs) == 1 else None
    if (labels is None) == (teacher is None) and (labels is not None or run is None):
        raise SetupError("give either --labels FILE or --teacher RUN to learn from")
    unread: list[InputError] = []
    transcripts = _transcripts(inputs, reading, unread)
    if teacher is not None:
        taught = from_teacher(teacher if isinstance(teacher, Run) else Run(teacher), transcripts)
    elif labels is not None and not isinstance(labels, Run) and not as_run(labels):
        defined = load_rubric(rubric) if rubric else run.setup.rubric if run else None
        taught = from_table(labels, transcripts, defined, label_as)
    else:
        store = as_run(labels) or run
        assert store is not None
        taught = from_store(store, transcripts)
    file = _fit(transcripts, taught, folder)
    if path:
        with replacing(path) as stream:
            stream.write(file.model_dump_json() + "\n")
    judge = TrainedJudge(file, path.name if path else "trained", folder)
    return Training(judge, len(unread) + len(taught.unread))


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
    transcripts: Mapping[str, Transcript], taught: TrainingLabels, folder: Path | None
) -> JudgeFile:
    chosen = _chosen(transcripts[id] for id in sorted({label.id for label in taught.labels}))
    scores = _learnable(taught, {transcript.id: row for row, transcript in enumerate(chosen)})
    dimensions = [d.model_copy(update=_UNBOUND) for d in taught.dimensions if d.name in scores]
    encoder, everyday = load_encoder(folder), voices()["everyday"]
    tasks = [transcript.task for transcript in chosen]
    hints, heads, choice_heads = [], [], []
    if scaled := [dimension for dimension in dimensions if not dimension.choices]:
        hints = hints_from(encoder, [*load_rubric(PROMPTS / "hints.yaml").dimensions, *scaled])
        fitter = Fitter(features(Describer(encoder, hints, everyday), chosen), layout(hints), tasks)
        heads = [fitter.fit(d, _numbers(scores[d.name])) for d in scaled]
    if with_choices := [dimension for dimension in dimensions if dimension.choices]:
        sums = _each(partial(_sums, encoder), chosen)
        choice_heads = [fit_choice(d, sums, tasks, scores[d.name]) for d in with_choices]
    return JudgeFile(
        teacher=taught.teacher,
        heads=heads,
        choice_heads=choice_heads,
        hints=hints,
        everyday=everyday,
        trained_on=sorted({mark(form) for t in chosen for form in (t, redact(t))}),
    )


def _chosen(labelled: Iterable[Transcript]) -> list[Transcript]:
    everything = list(labelled)
    chosen = [t for t in everything if passages(t, range(len(t.turns)))]
    if silent := len(everything) - len(chosen):
        _log.warning(f"left out {silent:,} transcripts in which no customer or agent says anything")
    if len(chosen) > MOST:
        _log.warning(f"training on a random {MOST:,} of the {len(chosen):,} labelled transcripts")
        chosen = random.Random(0).sample(chosen, MOST)
    return chosen


def _learnable(
    taught: TrainingLabels, rows: Mapping[str, int]
) -> dict[str, dict[int, list[Answer]]]:
    """For each dimension that has enough labels, the scores of each row."""
    scores: dict[str, dict[int, list[Answer]]] = defaultdict(lambda: defaultdict(list))
    for label in taught.labels:
        if label.id in rows:
            scores[label.dimension][rows[label.id]].append(label.answer)
    causes = {}
    for name, by_row in scores.items():
        if len(by_row) < FEWEST:
            causes[name] = (
                f"{name} has labels on {counted(len(by_row), 'transcript')} and needs {FEWEST}"
            )
        elif len({score for given in by_row.values() for score in given}) == 1:
            causes[name] = f"all labels of {name} are the same"
    if len(causes) == len(scores):
        raise SetupError(f"nothing to learn: {'; '.join(causes.values()) or 'no label is left'}")
    for cause in causes.values():
        _log.warning(f"not trained: {cause}")
    return {name: by_row for name, by_row in scores.items() if name not in causes}


def features(describer: Describer, transcripts: Sequence[Transcript]) -> Vectors:
    """A row for each transcript, computed on all cores."""

    def describe(transcript: Transcript) -> Vectors:
        said = passages(transcript, range(len(transcript.turns)))
        blocks = describer.blocks(said, replies(transcript, said))
        return np.concatenate([block.rows.sum(axis=0) for block in blocks])

    return _each(describe, transcripts)


def _sums(encoder: Encoder, transcript: Transcript) -> Vectors:
    made = remarks(transcript, range(len(transcript.turns)))
    return membership(made) @ encoder.embed([remark.text for remark in made])


def _numbers(answers: Mapping[int, Sequence[Answer]]) -> dict[int, list[float]]:
    return {row: list(map(float, given)) for row, given in answers.items()}


def _each(describe: Callable[[Transcript], Vectors], transcripts: Sequence[Transcript]) -> Vectors:
    rows = []
    pool = ThreadPoolExecutor(4 * CORES)
    try:
        with progress(lambda: len(transcripts), "Reading") as show:
            for row in pool.map(describe, transcripts):
                rows.append(row)
                show(len(rows), Usage())
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the rest
    return np.array(rows)
