"""How the mix of a category differs between two runs. No choice is better than another."""

from evalkit.comparison.compared_run import ComparedRun, Measure
from evalkit.comparison.metrics import sample
from evalkit.comparison.model import Metric
from evalkit.stats import paired as stats


def shifts(
    baseline: ComparedRun, candidate: ComparedRun, trials: float, paired: bool
) -> list[Metric]:
    """The share of each choice on both sides, the largest difference first.

    Their p-values are corrected among themselves, so they cost the other measures no power.
    """
    found = []
    for category, choices in baseline.categories.items():
        for choice in choices:
            if choice in candidate.categories.get(category, ()):
                shares = baseline.shares(category, choice), candidate.shares(category, choice)
                if any(any(side.values()) for side in shares):
                    measure = Measure("choice", f"{category}: {choice}")
                    found.append(sample(measure, *shares, trials, paired))
    metrics = [each.metric for each in found if each]
    for metric, p in zip(metrics, stats.holm([m.p_value for m in metrics]), strict=True):
        metric.p_adjusted = p
        if p < stats.ALPHA:
            metric.conclusion = "more" if metric.difference > 0 else "less"
    return sorted(metrics, key=lambda metric: -abs(metric.difference))
