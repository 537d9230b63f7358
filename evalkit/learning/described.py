"""The transcripts that a judge is trained on, as numbers, with the untrained judge's answers."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np

from evalkit.calibration.gain import Guess
from evalkit.evaluation.agent import EvaluationAgent
from evalkit.judges.encoder import CORES, Vectors, load_encoder
from evalkit.judges.features import Describer, hints_from, layout
from evalkit.judges.local import can_judge
from evalkit.judges.passages import passages, remarks, replies
from evalkit.judges.similarity import voices
from evalkit.judges.trained_choice import membership
from evalkit.labels.agreement import judged_side
from evalkit.learning.trained_weights import Fitter
from evalkit.llm.usage import Usage
from evalkit.report import DimensionResult
from evalkit.rubric.loading import load_rubric
from evalkit.rubric.model import Dimension, Rubric
from evalkit.runs.progress import progress
from evalkit.support import event_loop
from evalkit.support.quiet import quietly
from evalkit.support.shipped import PROMPTS
from evalkit.transcript import Transcript


class Described:
    """A row a transcript. Each is read in one go, while the encoder remembers its sentences."""

    def __init__(
        self,
        transcripts: Sequence[Transcript],
        dimensions: Sequence[Dimension],
        folder: Path | None,
    ) -> None:
        self._encoder, self.everyday = load_encoder(folder), voices()["everyday"]
        self.tasks = [transcript.task for transcript in transcripts]
        scaled = [dimension for dimension in dimensions if not dimension.choices]
        shipped = load_rubric(PROMPTS / "hints.yaml").dimensions if scaled else []
        self.hints = hints_from(self._encoder, [*shipped, *scaled])
        describer = Describer(self._encoder, self.hints, self.everyday, builtin=True)
        self._describer, self._chooses = (
            describer if scaled else None,
            len(scaled) < len(dimensions),
        )
        free = {"when": None, "section": None, "self_check": False, "clause": None}
        known = [d.model_copy(update=free) for d in dimensions if can_judge(d)]
        with quietly():  # scoring gives the warnings about examples
            self._local = EvaluationAgent(Rubric(name="local", dimensions=known), encoder=folder)

        rows = []
        pool = ThreadPoolExecutor(4 * CORES)
        try:
            with progress(lambda: len(transcripts), "Reading") as show:
                for row in pool.map(self._read, transcripts):
                    rows.append(row)
                    show(len(rows), Usage())
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the rest
        self.features, self.sums = (np.array([row[n] for row in rows]) for n in (0, 1))
        self.untrained = {d.name: [row[2].get(d.name) for row in rows] for d in known}
        """The local judge's answers, on the dimensions that it can judge."""

    @cached_property
    def fitter(self) -> Fitter:
        return Fitter(self.features, layout(self.hints, builtin=True), self.tasks)

    def _read(self, transcript: Transcript) -> tuple[Vectors, Vectors, dict[str, Guess | None]]:
        turns = range(len(transcript.turns))
        features = sums = np.zeros(0, np.float32)
        if self._describer:
            said = passages(transcript, turns)
            blocks = self._describer.blocks(said, replies(transcript, said))
            features = np.concatenate([block.rows.sum(axis=0) for block in blocks])
        if self._chooses:
            made = remarks(transcript, turns)
            sums = membership(made) @ self._encoder.embed([remark.text for remark in made])
        judges = self._local.rubric.dimensions
        results = event_loop.wait(self._local.evaluate(transcript)) if judges else []
        return features, sums, {r.name: _guess(r) for r in results}


def _guess(result: DimensionResult) -> Guess | None:
    return Guess(judged_side(result), result.score) if result.status == "scored" else None
