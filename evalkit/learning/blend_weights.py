"""Fit how a model's answers and a trained judge's own score add up to people's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from evalkit.judges.blend import BaseJudge, Blend, Input, Told, answer_of
from evalkit.labels.label import FEWEST
from evalkit.learning.folds import Mask, Trial, folds_of, halved
from evalkit.learning.trained_weights import (
    Ratings,
    ScoreFit,
    Unlabelled,
    noise_of,
    positions,
    tried,
)
from evalkit.rubric.model import Dimension
from evalkit.stats.ridge import Floats, linear

# Each weight's mean and standard deviation before any label is seen, on scales from 0 to 1.
# They keep a blend of a few dozen labels sensible, and hardly matter from a few hundred on.
_OWN, _SAME, _OTHER = (0.6, 0.25), (0.5, 0.3), (0.0, 0.15)
_OVERALL = 0.3
_RARE = 3  # labelled transcripts
_ALONE = 2  # without the judge's own score, the model's must carry this much more


class Blender:
    """One dimension, and the model's answers for the rows of `told`."""

    def __init__(
        self, dimension: Dimension, labels: Ratings, base: BaseJudge, told: Mapping[int, Told]
    ) -> None:
        self._dimension, self._told, self._asked = dimension, told, base.asks(dimension)
        self._unlabelled = [row for row in told if row not in labels]
        self.labels = {row: given for row, given in labels.items() if row in told}
        self._inputs = _inputs(base, [told[row] for row in self.labels])
        self._values = {row: [each.value(t) for each in self._inputs] for row, t in told.items()}
        asked = {each.name: each for each in base.rubric.dimensions}
        self._priors = np.array([self._prior(each, asked) for each in self._inputs]).reshape(-1, 2)

    def _prior(self, given: Input, asked: Mapping[str, Dimension]) -> tuple[float, float]:
        if given.answer:
            return _OTHER
        source = asked[given.dimension]
        mean, spread = _SAME if source.name == self._dimension.name else _OTHER
        if not self._asked and source.weight:
            # For a question that it was not asked, the best guess is its overall score.
            mean = _OVERALL * source.weight / sum(each.weight for each in asked.values())
        return mean / (source.high - source.low), spread / (source.high - source.low)

    def unlabelled(self) -> Unlabelled:
        """The rows that only the model has scored, to be learnt from too."""
        rows = [row for row in self._unlabelled if self._is_scored(row)]
        values = self._matrix(rows)

        def predicted(labels: Ratings) -> Floats:
            both = {row: given for row, given in labels.items() if row in self._told} or self.labels
            weights, offset = self._linear(self._matrix(list(both)), both, _ALONE * self._priors)
            return values @ weights + offset

        return Unlabelled(rows, predicted)

    def fit(self, own: ScoreFit, tasks: Sequence[str]) -> tuple[Blend, Trial]:
        rows, priors = list(self.labels), np.vstack([_OWN, self._priors])
        whole, half = (
            np.column_stack([[each[row] for row in rows], self._matrix(rows)])
            for each in (own.unseen, own.from_half)
        )

        def learn(values: Floats, seen: Mask) -> tuple[Floats, float]:
            given = {row: self.labels[row] for row in np.array(rows)[seen]}
            return self._linear(values[seen], given, priors)

        folds, found = folds_of([tasks[row] for row in rows]), np.zeros((2, len(rows)))
        for held in folds:
            for n, (values, seen) in enumerate([(whole, ~held), (half, halved(~held, len(rows)))]):
                weights, offset = learn(values, seen)
                found[n, held] = values[held] @ weights + offset
        unseen, from_half = (dict(zip(rows, each.tolist(), strict=True)) for each in found)
        chances, trial = tried(self._dimension, self.labels, unseen, from_half, folds)

        (weight, *weights_), offset = learn(whole, np.ones(len(rows), bool))
        inputs = [
            each.model_copy(update={"weight": round(float(value), 6)})
            for each, value in zip(self._inputs, weights_, strict=True)
        ]
        offset += sum(each.weight * each.usual for each in inputs)
        blend = Blend(
            offset=round(offset, 6),
            own=round(weight, 6),
            usual=round(offset + weight * float(whole[:, 0].mean()), 6),
            inputs=inputs,
            sources=self._sources(inputs, whole[:, 1:]),
            confidence=chances,
            rare=self._rare() if self._asked else [],
        )
        return blend, trial

    def _rare(self) -> list[bool]:
        scores = [self._told[row][self._dimension.name].raw_score for row in self.labels]
        passed = Counter(x >= self._dimension.threshold for x in scores if x is not None)
        return [verdict for verdict in (False, True) if passed[verdict] < _RARE]

    def _is_scored(self, row: int) -> bool:
        return not self._asked or self._told[row][self._dimension.name].status == "scored"

    def _matrix(self, rows: Sequence[int]) -> Floats:
        return np.array([self._values[row] for row in rows]).reshape(len(rows), len(self._inputs))

    def _linear(self, values: Floats, labels: Ratings, priors: Floats) -> tuple[Floats, float]:
        return linear(values, positions(self._dimension, labels), noise_of(labels), *priors.T)

    def _sources(self, inputs: Sequence[Input], values: Floats) -> list[str]:
        """The same question, if the model answers it, and those that move the score much."""
        moves = Counter[str]()
        for each, spread in zip(inputs, values.std(axis=0), strict=True):
            moves[each.dimension] += abs(each.weight) * spread
        most = max(moves.values(), default=0)
        much = [name for name, move in moves.most_common(2) if 2 * move > most]
        return list(dict.fromkeys([self._dimension.name] * self._asked + much))


def _inputs(base: BaseJudge, cases: Sequence[Told]) -> list[Input]:
    """Each of the model's scores, and each other answer that it gave often enough to learn from."""
    found = []
    for dimension in base.rubric.dimensions:
        results = [case[dimension.name] for case in cases]
        if scores := [result.raw_score for result in results if result.raw_score is not None]:
            found.append(Input(dimension=dimension.name, usual=round(fmean(scores), 6)))
        others = Counter(answer_of(result) for result in results if result.raw_score is None)
        found += [
            Input(dimension=dimension.name, answer=answer, usual=round(count / len(cases), 6))
            for answer, count in sorted(others.items())
            if count >= FEWEST
        ]
    return found
