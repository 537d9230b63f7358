"""Fit each dimension of a trained judge, and set it against the judge that it would replace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evalkit.calibration.gain import Gain, Guess
from evalkit.judges.blend import BaseJudge, Blend, ChoiceBlend, Told
from evalkit.judges.trained_choice import ChoiceAgreement, ChoiceHead
from evalkit.judges.trained_file import Agreement, Head
from evalkit.labels.label import FEWEST, Answer
from evalkit.learning.blend_weights import Blender
from evalkit.learning.cascade import Paths
from evalkit.learning.choice_weights import fit_choice, fit_choice_blend
from evalkit.learning.described import Described
from evalkit.learning.folds import Trial
from evalkit.report import DimensionResult
from evalkit.rubric.model import Dimension

Answers = Mapping[int, Sequence[Answer]]
"""The labels of each row."""

# What belongs to one rubric's rules and judges, and not to the dimension that was learnt.
_UNBOUND: dict[str, object] = {"when": None, "self_check": False, "section": None, "clause": None}


@dataclass(frozen=True)
class Learnt:
    """What training made of one dimension."""

    dimension: Dimension
    gain: Gain
    measured: Agreement | ChoiceAgreement
    before: str
    """The judge that it is compared with."""
    kept_before: bool
    """That judge did better, and goes on answering."""
    head: Head | ChoiceHead | None
    paths: Paths
    blend: Blend | ChoiceBlend | None = None


@dataclass(frozen=True)
class Learner:
    """The rows to learn from, and the model's answers for those of `told`."""

    described: Described
    base: BaseJudge | None
    told: Mapping[int, Told]

    def alone(self, dimension: Dimension, labels: Answers, measured: bool = True) -> Learnt:
        """A head that needs no model. A cascade's agreement counts it only if it is `measured`."""
        own, described = _unbound(dimension), self.described
        if dimension.choices:
            choice = fit_choice(own, described.sums, described.tasks, labels, {})
            head: Head | ChoiceHead = choice.head
            trial = choice.trial
        else:
            score = described.fitter.fit(own, _numbers(labels))
            head, trial = score.head, score.trial
        untrained = described.untrained.get(dimension.name)
        gain = self._gain(dimension, labels, dict(enumerate(untrained or ())), trial)
        model = self._answers(dimension)
        return Learnt(
            dimension=dimension.model_copy(update=_UNBOUND),
            gain=gain,
            measured=trial.measured,
            before="the untrained judge",
            kept_before=gain.worse,
            head=None if gain.worse else head,
            paths=Paths(dimension, trial, model, model, labels if measured else {}),
        )

    def can_blend(self, dimension: Dimension, labels: Answers) -> bool:
        """Whether enough labelled rows have an answer of the model that bears on `dimension`."""
        rows = self._choices(dimension) if dimension.choices else self.told
        return sum(row in labels for row in rows) >= FEWEST

    def on_top(self, dimension: Dimension, labels: Answers) -> Learnt:
        """A head, and its blend with the model's answers."""
        assert self.base
        own, described = _unbound(dimension), self.described
        model, before = self._answers(dimension), "the model"
        blend: Blend | ChoiceBlend
        if dimension.choices:
            told = self._choices(dimension)
            both: Answers = {row: given for row, given in labels.items() if row in told}
            others = {row: given for row, given in told.items() if row not in labels}
            choice = fit_choice(own, described.sums, described.tasks, labels, others)
            blend, trial = fit_choice_blend(choice, described.tasks, both, told)
            head: Head | ChoiceHead = choice.head
            first = choice.trial
        else:
            blender = Blender(own, _numbers(labels), self.base, self.told)
            score = described.fitter.fit(own, _numbers(labels), blender.unlabelled())
            blend, trial = blender.fit(score, described.tasks)
            both, head, first = blender.labels, score.head, score.trial
            if not model and (nearest := self._nearest(blend)):
                model, before = self._rescaled(nearest, dimension), f"the model's {nearest.name}"
        results = self._results(dimension).items()
        left = {r: model[r] for r, x in results if r in both and not blend.takes(dimension, x)}
        trial = replace(
            trial, guesses={**trial.guesses, **left}, from_half={**trial.from_half, **left}
        )
        gain = self._gain(dimension, both, model, trial)
        kept = gain.worse and self.base.asks(dimension)
        paths = Paths(dimension, first, model if kept else trial.guesses, model, labels)
        learnt = Learnt(own, gain, trial.measured, before, kept, head, paths)
        return learnt if kept else replace(learnt, blend=blend)

    def _gain(
        self, dimension: Dimension, labels: Answers, before: Mapping[int, Guess | None], new: Trial
    ) -> Gain:
        return Gain.of(
            dimension,
            list(labels.values()),
            [before.get(row) for row in labels] if before else None,
            [new.guesses[row] for row in labels],
            tasks=[self.described.tasks[row] for row in labels],
            from_half=[new.from_half[row] for row in labels],
        )

    def _results(self, dimension: Dimension) -> dict[int, DimensionResult]:
        asked = self.base and self.base.asks(dimension)
        return {row: told[dimension.name] for row, told in self.told.items()} if asked else {}

    def _answers(self, dimension: Dimension) -> dict[int, Guess | None]:
        """The model's own answers on `dimension`, if it was asked."""
        given = {row: r.raw_choice or r.raw_score for row, r in self._results(dimension).items()}
        return {row: None if a is None else Guess.of(a, dimension) for row, a in given.items()}

    def _choices(self, dimension: Dimension) -> dict[int, list[Answer]]:
        return {row: [r.raw_choice] for row, r in self._results(dimension).items() if r.raw_choice}

    def _nearest(self, blend: Blend) -> Dimension | None:
        """Of the model's dimensions with a score, the one that counts most in `blend`."""
        assert self.base
        scored = {d.name: d for d in self.base.rubric.dimensions if not d.is_category}
        return next((scored[name] for name in blend.sources if name in scored), None)

    def _rescaled(self, asked: Dimension, wanted: Dimension) -> dict[int, Guess | None]:
        scores = {row: result.raw_score for row, result in self._results(asked).items()}
        return {
            row: None if x is None else Guess.of(wanted.kind.at(asked.points(x) / 100), wanted)
            for row, x in scores.items()
        }


def _unbound(dimension: Dimension) -> Dimension:
    return dimension.model_copy(update=_UNBOUND | {"sees": []})


def _numbers(answers: Answers) -> dict[int, list[float]]:
    return {row: list(map(float, given)) for row, given in answers.items()}
