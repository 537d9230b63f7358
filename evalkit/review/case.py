"""A transcript as a reviewer was shown it. Their answers go to this text, whatever replaces it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from evalkit.evaluation.setup import Setup
from evalkit.labels.decision import Decision
from evalkit.report import Report
from evalkit.review.refusal import Refusal
from evalkit.store import decisions
from evalkit.store.runs import RunStore
from evalkit.transcript import Transcript

Value = float | str
"""A score, the name of a choice, or 1 and 0 for a rule that passed and failed."""


@dataclass
class Case:
    """One text, with the machine's report on it and the rubric of that report."""

    transcript: Transcript
    report: Report
    setup: Setup
    scoring: int | None
    seen: int = 0
    """The number of the latest decision on it that the reviewer was shown."""

    @classmethod
    def read(cls, store: RunStore, id: str) -> Self:
        """What the run shows under `id` now."""
        with store.reading():
            row, setup, scoring = store.row(id), store.setup(), store.shown
        if row is None:
            raise Refusal(404, "no_transcript", id=id)
        transcript = Transcript.model_validate_json(row[1])
        return cls(transcript, Report.model_validate_json(row[0]), setup, scoring)

    @property
    def id(self) -> str:
        return self.transcript.id

    @cached_property
    def said(self) -> str:
        return self.transcript.text_digest()

    def was_forgotten(self, store: RunStore) -> bool:
        """Only `forget` takes a transcript out of the scoring that it came from."""
        return store.shown == self.scoring and store.row(self.id) is None

    def record(self, store: RunStore) -> list[Decision]:
        """All that anyone decided on this text and these scales, oldest first."""
        record, scales = decisions.history(store, self.id), self.setup.rubric.scales
        return [each for each in record if each.said == self.said and each.fits(scales)]

    def answer(self, name: str, value: Value | None) -> dict[str, Any]:
        """`value` as the fields of a label or overrule, if that dimension can take it."""
        dimension = next((d for d in self.setup.rubric.dimensions if d.name == name), None)
        if not dimension:
            raise Refusal(422, "no_dimension", name=name)
        kind = dimension.kind
        if value is None:
            return {}
        if isinstance(value, str) and value in kind.names:
            return {"score": kind.share(value), "choice": value}
        if kind.names:
            raise Refusal(422, "no_choice", name=name, value=value)
        if isinstance(value, str) or not kind.low <= value <= kind.high:
            raise Refusal(422, "off_scale", name=name, low=kind.low, high=kind.high, value=value)
        return {"score": value}

    def ruling(self, name: str, value: Value) -> dict[str, Any]:
        """`value` as the fields of an overrule of that rule."""
        if name not in [rule.name for rule in self.report.rules]:
            raise Refusal(422, "no_rule", name=name)
        if value not in (0, 1):
            raise Refusal(422, "rule_value")
        return {"passed": bool(value)}
