"""Who judges: the first panel, the judge that a cascade escalates to, and the stand-in."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from evalkit.evaluation.panel import Panel
from evalkit.evaluation.setup import JudgeInfo
from evalkit.judges.base import ChecksItself, Fitted
from evalkit.judges.choose import JudgeChoice, choose_judge, describe, listed
from evalkit.llm.client import Client
from evalkit.options import Options
from evalkit.rubric.model import Dimension, Rubric
from evalkit.support.digest import digest
from evalkit.support.errors import SetupError

# Weights, thresholds and conditions use a raw score, but do not shape it.
_NOT_SHAPING = {"weight", "must_pass", "critical", "pass_at", "when"}


@dataclass(frozen=True)
class Bench:
    """The judges of a run, ready for its rubric."""

    rubric: Rubric
    options: Options
    infos: list[JudgeInfo]
    first: Panel | None = None
    escalation: Panel | None = None
    fallback: Panel | None = None

    @classmethod
    def seat(
        cls,
        rubric: Rubric,
        judge: JudgeChoice | Sequence[JudgeChoice],
        client: Client,
        options: Options,
    ) -> Self:
        """Choose the judges, and let each refuse the rubric before anything is spent."""
        choices = listed(judge)
        if choices == ["none"] or not choices:
            if options.escalate_to:
                raise SetupError("--escalate-to needs a first judge, such as --judge local")
            return cls(rubric, options, [])
        seated = {
            part: [choose_judge(choice, client, options) for choice in named if choice is not None]
            for part, named in (
                ("judge", choices),
                ("escalation", [options.escalate_to]),
                ("fallback", [options.fallback]),
            )
        }
        for each in seated["judge"]:
            rubric = each.adapt(rubric) if isinstance(each, Fitted) else rubric
        infos = [
            describe(each, rubric).model_copy(update={"part": part})
            for part, judges in seated.items()
            for each in judges
        ]
        asked_to_check = options.self_check or any(d.self_check for d in rubric.dimensions)
        deciding = seated["judge"] + seated["escalation"]
        if asked_to_check and not any(isinstance(each, ChecksItself) for each in deciding):
            logging.getLogger("evalkit").warning("self_check needs an LLM judge; it is left out")
        panels = [
            Panel(judges, 1 if part == "fallback" else options.samples, options.self_check)
            if judges
            else None
            for part, judges in seated.items()
        ]
        return cls(rubric, options, infos, *panels)

    def fingerprints(self, *parts: str) -> dict[str, str]:
        """For each dimension, a hash of all that shapes the raw scores of these parts' judges."""
        judges = [info.fingerprint or info.name for info in self.infos if info.part in parts]
        options = self.options.model_dump(
            include={"samples", "self_check", "per_dimension"}, exclude_defaults=True
        )

        def shape(dimension: Dimension) -> object:
            # Without the defaults, a key that a later version adds leaves this hash as it is.
            return dimension.model_dump(mode="json", exclude=_NOT_SHAPING, exclude_defaults=True)

        return {
            dimension.name: digest(judges, options, self.rubric.policy_text, shape(dimension))
            for dimension in self.rubric.dimensions
        }
