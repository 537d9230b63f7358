"""Calibrate one dimension: which labels fit the maps, which test them, and what is saved."""

import math
from collections.abc import Sequence
from statistics import fmean

from evalkit.calibration.findings import Findings
from evalkit.calibration.gain import round_up
from evalkit.calibration.guarantee import Guarantee, Promise, least_tests, search, tests_needed
from evalkit.calibration.maps import Example, Maps, Outcome, as_asked
from evalkit.labels.label import FEWEST
from evalkit.rubric.model import Dimension
from evalkit.stats.agreement import calibration_error
from evalkit.support.digest import digest

FOLDS = 5
ENOUGH = 100
"""From this many random labels on, the queue's are set aside: their bias outweighs their help."""
_FIT_SHARE, _FIT_MOST = 1 / 3, 500
"""The maps have few parameters, so most of the random labels go to the test."""
_MOST_TESTS = 20_000


def assess(examples: Sequence[Example], dimension: Dimension) -> Findings:
    """Agreement and reliability on held-out folds, of the random sample where there is one."""
    labelled, asked = _labelled(examples), as_asked(dimension)
    held_out: list[tuple[Outcome, Example]] = []
    for fold in range(FOLDS):
        maps = Maps.fit([e for i, e in enumerate(labelled) if i % FOLDS != fold], asked)
        held_out += [(maps.outcome(e, asked), e) for e in labelled[fold::FOLDS]]
    sample = [(outcome, example) for outcome, example in held_out if example.random]
    outcomes, measured = zip(*(sample if len(sample) >= FEWEST else held_out), strict=True)
    return Findings.of(outcomes, measured, dimension)


def fit(
    examples: Sequence[Example], dimension: Dimension, promise: Promise
) -> tuple[Maps, Guarantee]:
    """The maps to save, and their guarantee. `examples` includes the unlabelled ones.

    A guarantee holds for the maps that were tested, so those are saved, though they have seen
    only a part of the labels. Without one, all labels fit the maps.
    """
    labelled = _labelled(examples)
    sample = [example for example in labelled if example.random]
    tests = sample[len(sample) - _test_size(len(sample)) :]
    guarantee = Guarantee(**promise.model_dump(), tested=len(tests))
    if len(tests) >= least_tests(promise):
        tested = {example.id for example in tests}
        maps = Maps.fit([e for e in labelled if e.id not in tested], dimension)
        outcomes = [(maps.outcome(example, dimension), example) for example in tests]
        guarantee = search(
            promise,
            [(o, (_one_rating(e) >= dimension.threshold) == o.passed) for o, e in outcomes],
            [maps.outcome(e, dimension) for e in examples if e.id not in tested],
        )
        if guarantee.review_below is not None:
            guarantee.calibration_error = calibration_error(
                [o.confidence for o, _ in outcomes],
                [e.agreement(o.passed, dimension) for o, e in outcomes],
            )
            return maps, guarantee
    maps = Maps.fit(labelled, dimension)
    _advise(guarantee, [maps.outcome(example, dimension) for example in examples], len(sample))
    return maps, guarantee


def labels_for(tests: int) -> int:
    """The randomly labelled transcripts that leave `tests` for the test."""
    return tests + min(max(math.ceil(tests * _FIT_SHARE / (1 - _FIT_SHARE)), FEWEST), _FIT_MOST)


def _test_size(labels: int) -> int:
    return max(labels - min(max(int(labels * _FIT_SHARE), FEWEST), _FIT_MOST), 0)


def _labelled(examples: Sequence[Example]) -> list[Example]:
    """The examples to learn from, shuffled in a way that no score, label or row order sways."""
    labelled = sorted((e for e in examples if e.ratings), key=lambda e: digest("order", e.id))
    sample = [example for example in labelled if example.random]
    return sample if len(sample) >= ENOUGH else labelled


def _one_rating(example: Example) -> float:
    """One rater, drawn at random: several raters of one transcript are not independent trials."""
    ratings = sorted(example.ratings)
    return ratings[int(digest("rater", example.id), 16) % len(ratings)]


def _advise(guarantee: Guarantee, outcomes: Sequence[Outcome], have: int) -> None:
    """Say what it would take to earn the guarantee that was missed."""
    surest = sorted((o.confidence for o in outcomes if not o.doubted), reverse=True)
    if surest:
        guarantee.best = fmean(surest[: math.ceil(len(outcomes) / 10)])
    needed = tests_needed(guarantee, outcomes, _MOST_TESTS)
    if needed is not None:
        guarantee.within_reach = True
        # Where there should have been enough already, a few more will not turn the result.
        guarantee.more_labels = round_up(max(labels_for(needed) - have, have / 2))
    elif have < ENOUGH:  # too few to give up on
        guarantee.more_labels = max(labels_for(least_tests(guarantee)), ENOUGH) - have
