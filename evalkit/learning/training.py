"""What `train` gives back: the judge, and how it did on transcripts that it had not seen."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from evalkit.calibration.gain import Gain
from evalkit.judges.trained import TrainedJudge
from evalkit.judges.trained_choice import ChoiceAgreement
from evalkit.judges.trained_file import Agreement
from evalkit.learning.cascade import Curve, Point
from evalkit.learning.fitting import Learnt
from evalkit.learning.folds import FOLDS
from evalkit.text.tables import aligned
from evalkit.words import counted


@dataclass(frozen=True, repr=False)
class Training:
    """A trained judge with its held-out figures. `score` takes it as a judge."""

    judge: TrainedJudge
    learnt: Mapping[str, Learnt]
    curve: Curve | None = None
    """The cascades that it could lead, where it learnt from a model's run."""
    cascade: Point | None = None
    """The one that was chosen."""
    unread: int = 0
    """The records and labels that could not be read."""
    model_only: Sequence[str] = ()
    """The dimensions that only the model can answer, and that so rule out a cascade."""

    @property
    def held_out(self) -> dict[str, Agreement | ChoiceAgreement]:
        return {name: each.measured for name, each in self.learnt.items()}

    @property
    def gains(self) -> dict[str, Gain]:
        return {name: each.gain for name, each in self.learnt.items()}

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        file = self.judge.file
        yield f"Agreement with {file.teacher or 'the labels'}, on {FOLDS} held-out folds"
        for name, each in self.learnt.items():
            found = each.measured
            source = "scores of the model" if name in file.taught else "labels"
            yield f"\n{name}: {found.transcripts:,} transcripts, {found.labels:,} {source}"
            yield each.gain.text(each.before, "the trained judge")
            yield (
                f"  Its confidence: calibration error {found.calibration_error:.3f}, "
                f"Brier score {found.brier:.3f} (a constant: {found.constant_brier:.3f})"
            )
            if each.kept_before:
                yield f"  Training did worse than {each.before}, so that one is kept."
            elif each.gain.worse:
                yield f"  It did worse than {each.before}, which answers another question."
            elif each.gain.useless:
                yield "  No better than a constant: do not rely on it."
        if self.curve and self.model_only:
            advice = (
                "It cannot lead a cascade: the run has too few different answers to learn "
                f"{', '.join(self.model_only)}. Score more with the model, or give them `examples`."
            )
            yield f"\n{textwrap.fill(advice, 96, break_on_hyphens=False)}"
        elif self.curve:
            yield from self._cascade(self.curve)

    def _cascade(self, curve: Curve) -> Iterator[str]:
        teacher = self.judge.file.teacher
        yield (
            f"\nAs a cascade: agreement with {teacher or 'the labels'} on "
            f"{counted(curve.transcripts, 'held-out transcript')}, over all their dimensions"
        )
        yield from (f"  {line}" for line in aligned(curve.table(self.cascade)))
        now = "It never asks the model" if teacher else "It asks the model about every transcript"
        advice = f"{now}. To send it a part, train with --share, --cost or --agreement."
        if self.cascade:
            advice = (
                f"It sends a transcript where a confidence is under {self.cascade.below:.2f}, "
                "and a few others as spot checks."
            )
        yield textwrap.fill(advice, 96, initial_indent="  ", subsequent_indent="  ")
