"""People's labels as columns of a transcript's row."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, multimode
from typing import Any

from evalkit.labels.agreement import judged_side, score_of, support
from evalkit.labels.label import Label, usable
from evalkit.report import Report
from evalkit.rubric.model import Rubric


class LabelColumns:
    """Four columns for each dimension that has labels. A stale label is in none."""

    def __init__(self, rubric: Rubric, labels: Iterable[Label]) -> None:
        self._dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        self._labels: dict[tuple[str, str], list[Label]] = defaultdict(list)
        for label in labels:
            if usable(label, self._dimensions):
                self._labels[label.id, label.dimension].append(label)

    def of(self, report: Report) -> dict[str, Any]:
        row: dict[str, Any] = {}
        for result in report.dimensions:
            if not (labels := self._labels.get((report.id, result.name))):
                continue
            dimension, answers = self._dimensions[result.name], [each.answer for each in labels]
            agreement = support(judged_side(result), answers, dimension)
            cells = {
                "label": "; ".join(map(str, multimode(answers)))
                if dimension.is_category
                else fmean(score_of(answer, dimension) or 0 for answer in answers),
                "agreement": agreement if result.status == "scored" else None,
                "labels": "; ".join(_signed(e, e.choice or f"{e.score:g}") for e in labels),
                "notes": "; ".join(_signed(each, each.note) for each in labels if each.note),
            }
            row |= {f"{result.name}.{key}": value for key, value in cells.items()}
        return row


def _signed(label: Label, text: str) -> str:
    return f"{label.rater}: {text}" if label.rater else text
