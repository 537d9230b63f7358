"""A review threshold under which the cases that nobody sees agree with people often enough.

This is Learn then Test: a fixed sequence of thresholds, strictest first, each with an exact
binomial test, which stops at the first failure. The sequence is fixed before the test labels
are looked at, so the chance of a false promise is that of one test.
"""

import math
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from pydantic import BaseModel

from evalkit.calibration.maps import Outcome
from evalkit.stats.intervals import Rate, rate

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from evalkit.stats.agreement import Floats

THRESHOLDS = tuple(percent / 100 for percent in range(99, 49, -1))
_POWER = 0.8
"""A number of labels counts as enough where it passes the test this often."""
_DOUBT = 0.03
"""The start allows for confidences that are too high by this much."""


class Promise(BaseModel):
    """What is not sent to review agrees with a person at least `agreement` of the time."""

    agreement: float = 0.85
    confidence: float = 0.9


class Guarantee(Promise):
    """A promise, and the threshold that keeps it, if the labels support one."""

    review_below: float | None = None
    """None: no guarantee."""
    tested: int = 0
    """The transcripts whose labels tested it. They did not fit the maps."""
    kept: Rate = Rate()
    """The share of those that is not sent to review."""
    passes: Rate = Rate()
    """Agreement on the kept passes. The promise is for passes and fails together."""
    fails: Rate = Rate()
    calibration_error: float | None = None
    """Of the saved maps, on the tested transcripts."""
    more_labels: int | None = None
    """Without a guarantee: about how many more transcripts need a random label.
    None where more are unlikely to help."""
    within_reach: bool = False
    """Those labels are likely to earn it. Else they would only show whether it can be earned."""
    best: float | None = None
    """Without a guarantee: the agreement to expect of the surest tenth of the cases."""


def search(
    promise: Promise, tested: Sequence[tuple[Outcome, bool]], others: Sequence[Outcome]
) -> Guarantee:
    """The loosest threshold that `tested` supports: outcomes, and whether a person agreed.

    `others` are outcomes of different transcripts, which only choose where the sequence starts.
    """
    import numpy as np
    from scipy.stats import binom

    found = Guarantee(**promise.model_dump(), tested=len(tested))
    agreed = np.array([agreed for _, agreed in tested], dtype=bool)
    kept = _kept([outcome for outcome, _ in tested])
    counts = kept.sum(axis=1)
    p_values = binom.sf((kept & agreed).sum(axis=1) - 1, counts, promise.agreement)
    held = (counts > 0) & (p_values <= 1 - promise.confidence)
    sequence = range(_start(promise, len(tested), others), len(THRESHOLDS))
    if passed := list(takewhile(lambda step: held[step], sequence)):
        last = kept[passed[-1]]
        passes = np.array([outcome.passed for outcome, _ in tested])
        found.review_below = THRESHOLDS[passed[-1]]
        found.kept = rate(int(last.sum()), len(tested))
        found.passes = rate(int(agreed[last & passes].sum()), int((last & passes).sum()))
        found.fails = rate(int(agreed[last & ~passes].sum()), int((last & ~passes).sum()))
    return found


def tests_needed(promise: Promise, outcomes: Sequence[Outcome], most: int) -> int | None:
    """About how many test labels earn the promise, if the confidences of `outcomes` are true."""
    shares, agreements = _prospects(outcomes)
    size = least_tests(promise)
    while size <= most:
        if _power(promise, size, shares, agreements).max() >= _POWER:
            return size
        size = math.ceil(size * 1.1)
    return None


def least_tests(promise: Promise) -> int:
    """The test labels that it takes where every case is kept and every one agrees."""
    return math.ceil(math.log(1 - promise.confidence) / math.log(promise.agreement))


def _start(promise: Promise, size: int, others: Sequence[Outcome]) -> int:
    """Where the sequence starts: at the threshold that is likeliest to pass.

    A stricter one may keep so few cases that it fails however good the judge is, and its
    failure would end the search.
    """
    shares, agreements = _prospects(others)
    modest = (agreements - _DOUBT).clip(0)
    power = _power(promise, size, shares, agreements) + _power(promise, size, shares, modest)
    return int(power.argmax())


def _kept(outcomes: Sequence[Outcome]) -> "NDArray[np.bool_]":
    """For each threshold and outcome, whether it stays out of the review queue."""
    import numpy as np

    return np.array([outcome.standing for outcome in outcomes]) >= np.array(THRESHOLDS)[:, None]


def _prospects(outcomes: Sequence[Outcome]) -> "tuple[Floats, Floats]":
    """For each threshold, the share of the cases that it keeps and their mean confidence."""
    import numpy as np

    kept, confidence = _kept(outcomes), np.array([outcome.confidence for outcome in outcomes])
    counts = kept.sum(axis=1)
    return counts / max(len(outcomes), 1), kept @ confidence / np.maximum(counts, 1)


def _power(promise: Promise, size: int, shares: "Floats", agreements: "Floats") -> "Floats":
    """For each threshold, the chance that `size` test labels pass it."""
    import numpy as np
    from scipy.stats import binom

    # The number of kept cases varies too: average over five typical values of it.
    spread = np.sqrt(size * shares * (1 - shares))
    kept = np.clip(size * shares + np.outer([-1.3, -0.5, 0, 0.5, 1.3], spread), 0, size).round()
    too_few = binom.ppf(promise.confidence, kept, promise.agreement)
    return np.asarray(binom.sf(too_few, kept, agreements).mean(axis=0))
