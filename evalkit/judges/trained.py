"""The local judge, fitted to a team's labels or to another judge's scores."""

import asyncio
import logging
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from evalkit.judges.base import Case, JudgeInfo, Judgement
from evalkit.judges.blend import Told
from evalkit.judges.builtin.acts import weights_digest
from evalkit.judges.encoder import Encoder, loading
from evalkit.judges.features import Block, Describer
from evalkit.judges.local import LocalJudge
from evalkit.judges.passages import Passage, passages, remarks, replies
from evalkit.judges.trained_choice import Chooser
from evalkit.judges.trained_file import KIND, JudgeFile, mark, masked_mark
from evalkit.judges.trained_score import Scorer
from evalkit.preprocess.redaction import has_masks
from evalkit.rubric.loading import load_rubric
from evalkit.rubric.model import Dimension, Rubric
from evalkit.support.digest import digest
from evalkit.support.errors import RubricError
from evalkit.transcript import Transcript
from evalkit.words import Language, Words

_log = logging.getLogger("evalkit")


class TrainedJudge:
    """Scores the dimensions that it learnt, and any other by its examples, as `local` does.

    By itself it asks no model. Where it has a `base`, `evaluation.on_top` does that for it.
    """

    def __init__(
        self,
        file: JudgeFile,
        name: str = "trained",
        encoder: Path | None = None,
        language: Language = "en",
    ) -> None:
        self.file, self.name, self.base = file, name, file.base
        self._folder, self._language = encoder, language
        self._scorers = {head.dimension.name: Scorer(head, Words(language)) for head in file.heads}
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
        """The default rubric, or one of rules alone, takes on the learnt dimensions.

        The rubric under which its model was asked takes the place of the default one.
        """
        learnt, default = self._learnt, rubric == load_rubric("support")
        rubric = self.base.rubric if self.base and default else rubric
        dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        if not dimensions or default:
            own = {dimension.name: dimension for dimension in self.file.untrained} | learnt
            if dimensions.keys().isdisjoint(own):
                _log.info(f"{self.name} judges what it learnt: {', '.join(own)}")
                dimensions = {}
            # The model's dimensions keep their sections and conditions.
            asked = self.base.asks if self.base and default else lambda _: False
            dimensions |= {name: each for name, each in own.items() if not asked(each)}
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
        known = [*self._learnt.values(), *self.file.untrained]
        learnt = ", ".join(f"{own.name} ({own.scale})" for own in known)
        untrained = {dimension.name for dimension in self.file.untrained}
        strange = [dimension.name for dimension in others if dimension.name not in untrained]
        if len(strange) == len(rubric.dimensions):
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
        if strange:
            _log.info(
                f"{self.name} did not learn {', '.join(strange)}: the local judge scores those"
            )
        unchecked = {*local.unchecked, *(n for n in self._learnt if not self.file.from_people(n))}
        file = self.file.content() | ({"builtin": weights_digest()} if self.file.builtin else {})
        alone = digest(file, [])
        return JudgeInfo(
            name=self.name,
            kind="trained",
            fingerprint=digest(file, local.fingerprint) if others else alone,
            by_dimension=dict.fromkeys(self._learnt, alone) | local.by_dimension,
            unchecked=[d.name for d in rubric.dimensions if d.name in unchecked],
        )

    def has_seen(self, transcript: Transcript) -> bool:
        """Whether it was trained on this text, with or without masks."""
        return mark(transcript) in self._trained_on or (
            masked_mark(transcript) in self._trained_on and has_masks(transcript)
        )

    async def judge(self, case: Case, told: Told | None = None) -> Mapping[str, Judgement]:
        """With the model's answers in `told`, it blends them with its own."""
        learnt = [d for d in case.dimensions if d.name in self._learnt]
        others = [d for d in case.dimensions if d.name not in self._learnt]
        encoder = await asyncio.wrap_future(loading(self._folder))
        found = await asyncio.to_thread(self._judge, encoder, case, learnt, told) if learnt else {}
        return {**found, **await self._local.judge(replace(case, dimensions=others))}

    def _judge(
        self, encoder: Encoder, case: Case, dimensions: Sequence[Dimension], told: Told | None
    ) -> dict[str, Judgement]:
        file, words = self.file, Words(self._language)
        said = passages(case.transcript, case.turns, case.excerpt)
        whole = bool(said) and said == passages(case.transcript, range(len(case.transcript.turns)))
        scaled = [d for d in dimensions if d.name in self._scorers]
        blocks = self._blocks(encoder, said, replies(case.transcript, said)) if scaled else []
        judged = {}
        for dimension in scaled:
            blend = file.blends.get(dimension.name) if told else None
            judged[dimension.name] = self._scorers[dimension.name].judge(
                dimension, blocks, blend, told or {}
            )
        for name in (d.name for d in dimensions if d.name in self._choosers):
            made = remarks(case.transcript, case.turns, case.excerpt)
            blended = (file.choice_blends[name], told[name].raw_choice) if told else ()
            judged[name] = self._choosers[name].judge(encoder, made, words, *blended)
        trained_on = self.has_seen(case.transcript)
        return {
            name: replace(
                each,
                trained_on=trained_on,
                calibrated=each.calibrated and whole and file.from_people(name),
            )
            for name, each in judged.items()
        }

    def _blocks(self, encoder: Encoder, said: list[Passage], replied: list[Passage]) -> list[Block]:
        with self._lock:  # else the first cases would each embed the hints
            if self._describer is None:
                file = self.file
                self._describer = Describer(encoder, file.hints, file.everyday, file.builtin)
        return self._describer.blocks(said, replied)
