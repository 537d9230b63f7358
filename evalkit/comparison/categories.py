"""How the mix of a category differs between two runs. No choice is better than another."""

from evalkit.comparison.compared_run import ComparedRun, Measure
from evalkit.comparison.metrics import mix, sample
from evalkit.comparison.model import Metric


def shifts(
    baseline: ComparedRun, candidate: ComparedRun, trials: float, paired: bool
) -> list[Metric]:
    """The share of each choice on both sides, the largest difference first."""
    found = []
    for category, choices in baseline.categories.items():
        for choice in choices:
            if choice in candidate.categories.get(category, ()):
                shares = baseline.shares(category, choice), candidate.shares(category, choice)
                if any(any(side.values()) for side in shares):
                    measure = Measure("choice", f"{category}: {choice}")
                    found.append(sample(measure, *shares, trials, paired))
    return mix(found)
