"""Put a run's results and people's labels side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from evalkit.calibration.maps import Example
from evalkit.labels.label import Label, comparable, usable
from evalkit.report import DimensionResult, Report
from evalkit.rubric.model import Rubric

# These follow from the calibrated score and confidence, so they are worked out anew.
_DERIVED = {"low_confidence", "disagreement", "at_odds_with_rule", "unchecked_judge"}


class Examples:
    """The examples of each dimension that has labels, and the labels that cannot be used."""

    def __init__(self, rubric: Rubric, labels: Iterable[Label]) -> None:
        self.by_dimension: dict[str, list[Example]] = {}
        self.left_out: Counter[str] = Counter()
        """Labels, by the reason."""
        self._dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        self._labels: dict[tuple[str, str], list[Label]] = defaultdict(list)
        for label in labels:
            if usable(label, self._dimensions):
                self._labels[label.id, label.dimension].append(label)
                self.by_dimension.setdefault(label.dimension, [])
            elif label.stale:
                self.left_out["the transcript's text has changed since"] += 1
            else:
                self.left_out["their dimension or its scale has changed since"] += 1

    def add(self, report: Report) -> None:
        for result in report.dimensions:
            labels = self._labels.get((report.id, result.name), [])
            if comparable(result) and result.name in self.by_dimension:
                example = _example(report, result, labels)
                self.by_dimension[result.name].append(example)
            elif labels:
                self.left_out[_reason(result)] += len(labels)


def _example(report: Report, result: DimensionResult, labels: list[Label]) -> Example:
    sample = [label for label in labels if label.origin == "random"]
    example = Example(
        id=report.id,
        raw_score=result.raw_score or 0,
        raw_confidence=result.raw_confidence or 0,
        signals=result.signals,
        origin=(sample or labels)[0].origin if labels else "unknown",
        unreviewed=None if result.doubts else bool(result.choice or result.passed),
        doubted=not _DERIVED.issuperset(result.doubts),
    )
    if result.choice is not None:
        chosen = [str(label.choice) for label in sample or labels]
        return replace(
            example,
            raw_score=1,
            ratings=[float(choice == result.choice) for choice in chosen],
            doubted=example.doubted or "at_odds_with_rule" in result.doubts,
            choice=result.choice,
            chosen=chosen,
        )
    broken = any(r.status == "failed" and r.dimension == result.name for r in report.rules)
    scores = [label.score or 0 for label in sample or labels]
    return replace(example, ratings=scores, rule_failed=broken)


def _reason(result: DimensionResult) -> str:
    if result.status != "scored":
        return "the judge gave no score there"
    if result.fallback:
        return "a stand-in gave the score"
    return "the judge was trained on those transcripts; score and label others"
