"""What reports say about a cascade's spot checks."""

from evalkit.summary.cascade import Cascade, Drift
from evalkit.words import Words


def cascade_texts(cascade: Cascade, words: Words) -> list[str]:
    """How many spot checks there were, and any drift."""
    checks = [words("learning.spot_checks", n=cascade.spot_checks)] * bool(cascade.spot_checks)
    return checks + [drift_text(drift, words) for drift in cascade.drift]


def drift_text(drift: Drift, words: Words) -> str:
    found, expected = drift.found, words.percent(drift.expected.value)
    if drift.dimension is None:
        return words("learning.more_unsure", rate=words.percent(found.value), expected=expected)
    counts = {"count": found.count, "total": found.total}
    return words("learning.drift", name=drift.dimension, expected=expected, **counts)
