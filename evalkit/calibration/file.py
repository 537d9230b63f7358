"""The calibration file: what `calibrate` writes and `score --calibration` applies."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field

from evalkit.calibration.guarantee import Guarantee
from evalkit.calibration.maps import RIGHT_CHOICE, Example, Maps
from evalkit.report import DimensionResult
from evalkit.rubric.model import Dimension, Rubric
from evalkit.support.digest import digest
from evalkit.support.errors import SetupError
from evalkit.support.json_files import FileKind

KIND = FileKind("evalkit-calibration", 2, "calibration", "evalkit calibrate")


class Calibrated(BaseModel):
    """One dimension: what it was calibrated for, and the result."""

    question: str
    scale: str
    pass_at: float
    fingerprint: str
    rules: str
    """A hash of the rules that cap it. They decide which cases a guarantee is about."""
    maps: Maps
    guarantee: Guarantee

    def difference(self, dimension: Dimension, fingerprints: list[str], rules: str) -> str | None:
        """Why this does not hold for `dimension` as it is judged now."""
        if dimension.scale != self.scale:
            return f"its scale was {self.scale} and is {dimension.scale}"
        if dimension.threshold != self.pass_at:
            return f"it passed at {self.pass_at:g} and passes at {dimension.threshold:g}"
        if dimension.question != self.question:
            return f"its question was {self.question!r}"
        if self.fingerprint not in fingerprints:
            return (
                "the judge, its prompt or options, the policy, or the dimension's wording "
                "or examples differ"
            )
        if rules != self.rules:
            return "the rules that cap it differ"
        return None


class Calibration(BaseModel):
    """Maps from one judge's scores to people's, for some dimensions of one rubric."""

    format: Literal["evalkit-calibration"] = "evalkit-calibration"
    version: int = KIND.version
    judge: str
    rubric: str
    dimensions: dict[str, Calibrated] = Field(min_length=1)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read a calibration file, or raise a `SetupError` that says what is wrong with it."""
        return KIND.load(Path(path).expanduser(), cls)

    def for_rubric(self, rubric: Rubric, *fingerprints: Mapping[str, str]) -> Self:
        """This calibration without the dimensions that have changed. Raises if none is left."""
        now = {dimension.name: dimension for dimension in rubric.dimensions}
        causes: dict[str, list[str]] = {}
        kept = {}
        for name, entry in self.dimensions.items():
            cause: str | None
            if name in now:
                own = [each[name] for each in fingerprints]
                cause = entry.difference(now[name], own, capping_rules(rubric, name))
            else:
                cause = f"not among the dimensions that are judged here, {', '.join(now) or 'none'}"
            if cause:
                causes.setdefault(cause, []).append(name)
            else:
                kept[name] = entry
        found = "; ".join(f"{', '.join(names)}: {cause}" for cause, names in causes.items())
        again = "run `evalkit calibrate` again: the labels still count"
        if not kept:
            raise SetupError(
                f"the calibration was made for the judge {self.judge} and the rubric "
                f"{self.rubric}, and does not fit this run ({found}). Score without "
                f"--calibration, then {again}"
            )
        if causes:
            logging.getLogger("evalkit").warning(
                f"the calibration holds only for {', '.join(kept)} ({found}). For the rest, {again}"
            )
        return self.model_copy(update={"dimensions": kept})

    def apply(
        self, result: DimensionResult, dimension: Dimension, rule_failed: bool = False
    ) -> DimensionResult:
        """`result` on the human scale, before any cap. A stand-in's score stays as it is."""
        entry = self.dimensions.get(dimension.name)
        if entry is None or result.status != "scored" or result.fallback:
            return result
        if dimension.choices:
            right = entry.maps.apply(Example("", 1, 0, result.signals), RIGHT_CHOICE)
            return result.model_copy(update={"confidence": right.confidence, "calibrated": True})
        case = Example("", result.raw_score or 0, 0, result.signals, rule_failed=rule_failed)
        outcome = entry.maps.apply(case, dimension)
        return result.model_copy(
            update={
                "score": outcome.score,
                "passed": outcome.passed,
                "confidence": outcome.confidence,
                "calibrated": True,
            }
        )

    def review_below(self, name: str) -> float | None:
        """The threshold that carries a guarantee. None: use the rubric's."""
        entry = self.dimensions.get(name)
        return entry.guarantee.review_below if entry else None


def capping_rules(rubric: Rubric, dimension: str) -> str:
    """A hash of when the rules that name `dimension` fail, whatever they are called or cost."""
    beside = {"name", "message", "severity", "penalty", "section", "clause"}
    rules = [
        rule.model_dump(mode="json", exclude=beside, exclude_defaults=True)
        for rule in rubric.rules
        if rule.dimension == dimension
    ]
    return digest(sorted(map(digest, rules)))
