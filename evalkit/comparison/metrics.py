"""From two sides' values to a metric, and from p-values to conclusions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evalkit.comparison.compared_run import Measure
from evalkit.comparison.model import Metric
from evalkit.stats import paired as stats


@dataclass
class Sample:
    """One measure's values, a task each, and the metric that they give."""

    baseline: list[float]
    candidate: list[float]
    rate_of: float | None
    paired: bool
    metric: Metric


def sample(
    measure: Measure,
    baseline: Mapping[str, float],
    candidate: Mapping[str, float],
    trials: float = 1,
    paired: bool = True,
) -> Sample | None:
    """Test the difference between two sides' values by task. None if a side has none to offer."""
    shared = [task for task in baseline if task in candidate]
    a, b = ([side[t] for t in (shared if paired else side)] for side in (baseline, candidate))
    if not a or not b:
        return None
    rate_of = trials if measure.span == 1 and 0 <= min(a + b) <= max(a + b) <= 1 else None
    found = (stats.paired if paired else stats.unpaired)(a, b, rate_of)
    if found.low is not None and found.high is not None:  # no difference is wider than the scale
        found = replace(
            found, low=max(found.low, -measure.span), high=min(found.high, measure.span)
        )
    metric = Metric(
        **measure._asdict(),
        **vars(found),
        difference=round(found.candidate - found.baseline, 12),
        tasks=(len(a), len(b)),
    )
    return Sample(a, b, rate_of, paired, metric)


def conclude(family: Sequence[Sample]) -> None:
    """Correct one family's p-values together, and draw each metric's conclusion."""
    adjusted = stats.holm([each.metric.p_value for each in family])
    # What Holm's method asks of the first of those that are still open.
    alpha = stats.ALPHA / max(sum(p >= stats.ALPHA for p in adjusted), 1)
    for each, p in zip(family, adjusted, strict=True):
        metric = each.metric
        metric.p_adjusted = p
        if p < stats.ALPHA:
            metric.conclusion = "better" if metric.difference > 0 else "worse"
        else:
            smallest = stats.detectable_paired if each.paired else stats.detectable_unpaired
            found = smallest(each.baseline, each.candidate, each.rate_of, alpha)
            metric.detectable = found if found and found <= metric.span else None


def mix(shares: Sequence[Sample | None]) -> list[Metric]:
    """Say which shares of a whole grew and shrank, the largest difference first.

    Their p-values are corrected among themselves, so they cost the other measures no power.
    """
    metrics = [each.metric for each in shares if each]
    for metric, p in zip(metrics, stats.holm([m.p_value for m in metrics]), strict=True):
        metric.p_adjusted = p
        if p < stats.ALPHA:
            metric.conclusion = "more" if metric.difference > 0 else "less"
    return sorted(metrics, key=lambda metric: -abs(metric.difference))
