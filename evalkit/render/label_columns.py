"""People's labels as columns of a transcript's row."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, multimode
from typing import Any

from evalkit.labels.agreement import judged_side, score_of, support
from evalkit.labels.label import Label, usable
from evalkit.report import DimensionResult, Report
from evalkit.rubric.model import Rubric

LABEL_COLUMNS = ("label", "agreement", "labels", "notes")


class LabelColumns:
    """Four columns for each dimension that has labels. A stale label is in none."""

    def __init__(self, rubric: Rubric, labels: Iterable[Label]) -> None:
        self._dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        self._labels: dict[tuple[str, str], list[Label]] = defaultdict(list)
        for label in labels:
            if usable(label, self._dimensions):
                self._labels[label.id, label.dimension].append(label)

    def of(self, report: Report) -> dict[str, Any]:
        """For a transcript's row, each column after its dimension's name."""
        return {
            f"{result.name}.{key}": value
            for result in report.dimensions
            for key, value in self.beside(report.id, result).items()
        }

    def beside(self, id: str, result: DimensionResult) -> dict[str, Any]:
        """The columns of one result. Empty where it has no label."""
        if not (labels := self._labels.get((id, result.name))):
            return {}
        dimension, answers = self._dimensions[result.name], [each.answer for each in labels]
        agreement = support(judged_side(result), answers, dimension)
        return {
            "label": "; ".join(map(str, multimode(answers)))
            if dimension.is_category
            else fmean(score_of(answer, dimension) or 0 for answer in answers),
            "agreement": agreement if result.status == "scored" else None,
            "labels": "; ".join(_signed(each, each.choice or f"{each.score:g}") for each in labels),
            "notes": "; ".join(_signed(each, each.note) for each in labels if each.note),
        }


def _signed(label: Label, text: str) -> str:
    return f"{label.rater}: {text}" if label.rater else text
