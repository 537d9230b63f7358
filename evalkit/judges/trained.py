"""The local judge, fitted to a team's labels or to another judge's scores."""

import asyncio
import logging
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from evalkit.calibration.confidence import Cues
from evalkit.judges.base import Case, JudgeInfo, Judgement
from evalkit.judges.encoder import Encoder, loading
from evalkit.judges.features import Block, Describer
from evalkit.judges.local import LocalJudge
from evalkit.judges.passages import Passage, passages, remarks, replies
from evalkit.judges.trained_choice import Chooser
from evalkit.judges.trained_file import KIND, JudgeFile, decide, mark
from evalkit.rubric.loading import load_rubric
from evalkit.rubric.model import Dimension, Rubric
from evalkit.support.digest import digest
from evalkit.support.errors import RubricError
from evalkit.words import Language, Words

_QUOTES = 3
_log = logging.getLogger("evalkit")


class TrainedJudge:
    """Scores the dimensions that it learnt, and any other by its examples, as `local` does."""

    def __init__(
        self,
        file: JudgeFile,
        name: str = "trained",
        encoder: Path | None = None,
        language: Language = "en",
    ) -> None:
        self.file, self.name = file, name
        self._folder, self._language = encoder, language
        self._heads = {head.dimension.name: head for head in file.heads}
        self._weights = {n: list(map(np.array, head.weights)) for n, head in self._heads.items()}
        self._choosers = {head.dimension.name: Chooser(head) for head in file.choice_heads}
        self._learnt = file.dimensions
        self._trained_on = frozenset(file.trained_on)
        self._local = LocalJudge(encoder, language)
        self._describer: Describer | None = None
        self._lock = threading.Lock()

    @classmethod
    def load(cls, path: Path | str, encoder: Path | None = None, language: Language = "en") -> Self:
        """The judge in a file that `evalkit train` wrote."""
        path = Path(path).expanduser()
        return cls(KIND.load(path, JudgeFile), path.name, encoder, language)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self.file, self.name, self._folder, self._language)

    def adapt(self, rubric: Rubric) -> Rubric:
        """The default rubric, or one of rules alone, takes on the learnt dimensions."""
        learnt = self._learnt
        dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        if not dimensions or rubric == load_rubric("support"):
            if dimensions.keys().isdisjoint(learnt):
                _log.info(f"{self.name} judges what it learnt: {', '.join(learnt)}")
                dimensions = {}
            dimensions |= learnt
        # A label is about a whole conversation, and so is what was learnt from it.
        whole = {"scope": "conversation", "roles": []}
        changes = {
            "dimensions": [
                dimension.model_copy(update=whole) if name in learnt else dimension
                for name, dimension in dimensions.items()
            ],
            "rules": [
                rule.model_copy(update={"dimension": None})
                if rule.dimension not in dimensions
                else rule
                for rule in rubric.rules
            ],
        }
        return rubric.model_copy(update=changes)

    def prepare(self, rubric: Rubric) -> JudgeInfo:
        others = [d for d in rubric.dimensions if d.name not in self._learnt]
        learnt = ", ".join(f"{name} ({own.scale})" for name, own in self._learnt.items())
        if len(others) == len(rubric.dimensions):
            raise RubricError(
                f"{self.name} learnt {learnt}, and the rubric {rubric.name} has none of these. "
                "Name them under its dimensions, or leave out --rubric."
            )
        for dimension in rubric.dimensions:
            own = self._learnt.get(dimension.name, dimension)
            if own.scale != dimension.scale:
                raise RubricError(
                    f"dimension {dimension.name}: its scale is {dimension.scale}, but {self.name} "
                    f"learnt {own.scale}. Change the scale, or train with this rubric."
                )
            if odd := sorted({*own.choices} ^ {*dimension.choices}):
                raise RubricError(
                    f"dimension {dimension.name}: {self.name} learnt other choices; only one of "
                    f"the two has {', '.join(odd)}. Change them, or train with this rubric."
                )
        try:
            local = self._local.prepare(rubric.model_copy(update={"dimensions": others}))
        except RubricError as error:
            raise RubricError(f"{self.name} learnt only {learnt}; {error}") from None
        if others:
            names = ", ".join(dimension.name for dimension in others)
            _log.info(f"{self.name} did not learn {names}: the local judge scores those")
        unchecked = {*local.unchecked, *(self._learnt if self.file.teacher else ())}
        file = self.file.content()
        alone = digest(file, [])
        return JudgeInfo(
            name=self.name,
            kind="trained",
            fingerprint=digest(file, local.fingerprint) if others else alone,
            by_dimension=dict.fromkeys(self._learnt, alone) | local.by_dimension,
            unchecked=[d.name for d in rubric.dimensions if d.name in unchecked],
        )

    async def judge(self, case: Case) -> Mapping[str, Judgement]:
        learnt = [d for d in case.dimensions if d.name in self._learnt]
        others = [d for d in case.dimensions if d.name not in self._learnt]
        encoder = await asyncio.wrap_future(loading(self._folder))
        found = await asyncio.to_thread(self._judge, encoder, case, learnt) if learnt else {}
        return {**found, **await self._local.judge(replace(case, dimensions=others))}

    def _judge(
        self, encoder: Encoder, case: Case, dimensions: Sequence[Dimension]
    ) -> dict[str, Judgement]:
        said = passages(case.transcript, case.turns, case.excerpt)
        whole = bool(said) and said == passages(case.transcript, range(len(case.transcript.turns)))
        scaled = [d for d in dimensions if d.name in self._heads]
        blocks = self._blocks(encoder, said, replies(case.transcript, said)) if scaled else []
        judged = {d.name: self._judgement(d, blocks, whole) for d in scaled}
        for name in (d.name for d in dimensions if d.name in self._choosers):
            made = remarks(case.transcript, case.turns, case.excerpt)
            chosen = self._choosers[name].judge(encoder, made, Words(self._language))
            judged[name] = replace(chosen, calibrated=whole and self.file.teacher is None)
        trained_on = mark(case.transcript) in self._trained_on
        return {name: replace(each, trained_on=trained_on) for name, each in judged.items()}

    def _blocks(self, encoder: Encoder, said: list[Passage], replied: list[Passage]) -> list[Block]:
        with self._lock:  # else the first cases would each embed the hints
            if self._describer is None:
                self._describer = Describer(encoder, self.file.hints, self.file.everyday)
        return self._describer.blocks(said, replied)

    def _judgement(self, dimension: Dimension, blocks: Sequence[Block], whole: bool) -> Judgement:
        head, span = self._heads[dimension.name], dimension.high - dimension.low
        words = Words(self._language)
        shift, moves = self._moves(dimension.name, blocks)
        position = head.usual + shift
        score, passed = decide(position, dimension, head.confidence)
        if not moves:
            return Judgement(score, 0.5, reasoning=words("reason.nothing_said"))
        # The map knows one pass line. For another, it can only tell by the distance from it.
        moved_line = 0 if dimension.yes_no else dimension.threshold - head.dimension.threshold
        ranked = sorted(moves, key=lambda passage: -abs(moves[passage]))
        least = abs(moves[ranked[0]]) / 4
        quoted = [passage for passage in ranked[:_QUOTES] if abs(moves[passage]) >= least]
        return Judgement(
            score=score,
            confidence=head.confidence.confidence(Cues(position - moved_line / span), passed),
            quotes=[passage.quote for passage in quoted],
            reasoning=words(
                "reason.moved",
                usual=f"{dimension.low + head.usual * span:.1f}",
                moves=", ".join(f"{moves[passage] * span:+.2f}" for passage in quoted),
                rest=f"{(shift - sum(moves[passage] for passage in quoted)) * span:+.2f}",
            ),
            calibrated=whole and not moved_line and self.file.teacher is None,
        )

    def _moves(self, name: str, blocks: Sequence[Block]) -> tuple[float, dict[Passage, float]]:
        """How far the position lies from the usual one, and each sentence's part in that."""
        shift, moves = 0.0, defaultdict[Passage, float](float)
        parts = zip(blocks, self._weights[name], self._heads[name].offsets, strict=True)
        for block, weights, offset in parts:
            added = block.rows @ weights
            shift += float(added.sum()) - offset
            for passage, value in zip(block.passages, added, strict=False):
                moves[passage] += float(value) - offset / len(added)
        return shift, moves
