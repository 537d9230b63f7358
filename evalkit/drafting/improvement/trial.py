"""Whether revised dimensions agree better with the labels that were held out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evalkit.calibration.gain import Gain, Guess
from evalkit.drafting.improvement.cases import Reviewed, guess
from evalkit.labels.agreement import support
from evalkit.labels.label import FEWEST, Answer
from evalkit.report import DimensionResult
from evalkit.rubric.model import Dimension
from evalkit.stats.paired import ALPHA, holm
from evalkit.words import counted

_LEAST_MENDED = 5  # with fewer, even a flawless draft would have p over 0.05
_SHUFFLES = 4000


@dataclass
class Trial:
    """One revised dimension on the held-out transcripts."""

    gain: Gain
    """Its p-value is one-sided, and allows for the number of dimensions that were tried."""
    follows_cases: bool
    """Its answers fit these transcripts' labels better than the same answers shuffled."""
    unanswered: int

    @property
    def passed(self) -> bool:
        return self.gain.shown and self.follows_cases


def testable(dimension: Dimension, cases: Sequence[Reviewed]) -> list[Reviewed]:
    return [case for case in cases if case.answers(dimension) and case.was_asked(dimension)]


def obstacle(dimension: Dimension, seen: Sequence[Reviewed], held: Sequence[Reviewed]) -> str:
    """Why no draft could be shown to be better, if that is so. Nothing is then spent on one."""
    cases = testable(dimension, [*seen, *held])
    tested = testable(dimension, held)
    missed = len({case.task for case in tested if case.differs(dimension)})
    if len(tested) >= FEWEST and missed >= _LEAST_MENDED:
        if any(case.differs(dimension) for case in seen):
            return ""
        return "no disagreement is left to draft from; label more transcripts"
    differing = sum(case.differs(dimension) for case in cases)
    found = f"judge and people differ on {differing:,} of {counted(len(cases), 'transcript')}"
    if not differing and len(cases) >= FEWEST:
        return found
    needed = max(2 * _LEAST_MENDED * len(cases) // max(differing, 1), 2 * FEWEST)
    more = max(needed - len(cases), FEWEST)
    return f"{found}, too few to draft from and to test on; label about {more:,} more"


def trials(
    dimensions: Sequence[Dimension],
    held: Sequence[Reviewed],
    after: Mapping[str, Mapping[str, DimensionResult]],
) -> dict[str, Trial]:
    """`after` has each held-out transcript's results under the revised dimensions."""
    found = {d.name: _trial(d, testable(d, held), after) for d in dimensions}
    gains = [trial.gain for trial in found.values()]
    sided = [g.p_value / 2 if g.difference > 0 else 1 - g.p_value / 2 for g in gains]
    for gain, p_value in zip(gains, holm(sided), strict=True):
        gain.p_value = p_value
        if gain.shown or gain.difference <= 0:
            gain.labels_to_tell = None
    return found


def _trial(
    dimension: Dimension,
    cases: Sequence[Reviewed],
    after: Mapping[str, Mapping[str, DimensionResult]],
) -> Trial:
    results = [after[case.transcript.id][dimension.name] for case in cases]
    labels = [case.answers(dimension) for case in cases]
    old = [guess(case.before[dimension.name], dimension) for case in cases]
    new = [guess(result, dimension) for result in results]
    gain = Gain.of(dimension, labels, old, new, tasks=[case.task for case in cases])
    unanswered = sum(result.status != "scored" for result in results)
    return Trial(gain, _beats_shuffling(dimension, labels, new), unanswered)


def _beats_shuffling(
    dimension: Dimension, labels: Sequence[Sequence[Answer]], guesses: Sequence[Guess]
) -> bool:
    """Where labels are noise, a judge still gains by giving their commonest answer more often."""
    sides = list(dict.fromkeys(each.side for each in guesses))
    fits = np.array([[support(side, given, dimension) for side in sides] for given in labels])
    rows, taken = np.arange(len(labels)), np.array([sides.index(each.side) for each in guesses])
    own, random = fits[rows, taken].sum() - 1e-9, np.random.default_rng(0)
    as_good = sum(fits[rows, random.permutation(taken)].sum() >= own for _ in range(_SHUFFLES))
    return bool(as_good < ALPHA * _SHUFFLES)
