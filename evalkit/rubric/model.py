"""The rubric and its dimensions."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from evalkit.rubric import call_checks, checks
from evalkit.rubric.fields import Many, Place, Severity, Strict, Text
from evalkit.rubric.references import YES_NO, reference_problems
from evalkit.rubric.scales import Range, YesNo, scale_of
from evalkit.rubric.when import EventSpec, When
from evalkit.text.quotes import Quotable
from evalkit.transcript import Role

__all__ = ["Dimension", "Examples", "Rubric", "Sentences", "Severity"]

FORMAT = 1
_RANGE = re.compile(r"(-?\d{1,4}) ?(?:[-–—~]|\.\.|to) ?(\d{1,4})", re.ASCII)
_SEES = re.compile(r"(?:context|(?:state|expected)(?:\.[^.]+)*)\??")

AnyRuleSpec = Annotated[
    checks.ForbidsSpec
    | checks.RequiresSpec
    | checks.StatesValueSpec
    | checks.GroundedSpec
    | checks.StateSpec
    | checks.JsonSchemaSpec
    | checks.LimitSpec
    | checks.PersonalDataSpec
    | checks.ExpectedAnswerSpec
    | checks.ConductSpec
    | call_checks.ToolCallsSpec
    | call_checks.ForbidsCallSpec
    | call_checks.RequiresCallSpec
    | call_checks.CallOrderSpec
    | call_checks.ConfirmationSpec
    | call_checks.EachCallSpec,
    Field(discriminator="check"),
]


class Sentences(Strict):
    """Sentences that speak for and against a high score."""

    good: Many[Text] = Field(default=[])
    bad: Many[Text] = Field(default=[])
    neutral: Many[Text] = Field(default=[], description="Look-alikes that count for nothing.")


class Examples(Sentences):
    """Sentences that the local judge compares turns with."""

    speaker: Literal["agent", "customer"] | None = Field(
        default=None, description="Whose sentences these are; by default inferred."
    )
    reactions: Sentences | None = Field(
        default=None, description="What a customer says in reply; the latest counts most."
    )


class Dimension(Strict):
    """A question that a judge answers on a scale."""

    name: Text
    question: Text
    scale: str = Field(default="1-5", description="A range such as 1-5 or 0-10, or yes-no.")
    pass_at: float | None = Field(default=None, description="3.5 on 1-5; 0.5 on yes-no.")
    weight: float = Field(default=1, ge=0, description="0 if it only serves as a condition.")
    must_pass: bool = Field(
        default=False, description="Under pass_at, the transcript fails and its score stands."
    )
    critical: bool = Field(
        default=False, description="Under pass_at, the transcript fails with a score of 0."
    )
    sees: Many[Text] = Field(
        default=[],
        description="Beyond the turns: context, state, or a path under expected. "
        "One that ends in ? may be missing.",
    )
    roles: Many[Role] = Field(default=[], description="The judge sees only these roles' turns.")
    levels: dict[int, Text] = Field(default={}, description="What scores mean.")
    examples: Examples | None = None
    builtin: Literal["empathy", "solution", "compliance"] | None = Field(
        default=None, description="The local judge uses this shipped model in place of examples."
    )
    scope: Literal["conversation", "segment", "answer"] = "conversation"
    merge: Literal["worst", "mean", "last"] = "mean"
    self_check: bool = False
    when: When | None = None
    clause: Text | None = Field(default=None, description="The policy's words that it checks.")

    @field_validator("scale")
    @classmethod
    def _spell_scale(cls, scale: str) -> str:
        if YES_NO.fullmatch(scale.strip()):
            return "yes-no"
        ends = _RANGE.fullmatch(scale.strip())
        if not ends or not 0 < int(ends[2]) - int(ends[1]) <= 100:
            raise ValueError(
                f"{scale!r} is no scale; write yes-no, or a range from low to high "
                "of at most 100 steps, such as 1-5"
            )
        return f"{int(ends[1])}-{int(ends[2])}"

    @field_validator("levels", mode="before")
    @classmethod
    def _number_levels(cls, levels: Any) -> Any:
        if not isinstance(levels, dict):
            return levels
        words = {"yes": 1, "true": 1, "ja": 1, "是": 1, "no": 0, "false": 0, "nein": 0, "否": 0}
        return {words.get(str(key).lower(), key): text for key, text in levels.items()}

    def problems(self) -> list[tuple[Place, str]]:
        problems: list[tuple[Place, str]] = [
            (
                ("levels", str(level)),
                f"level {level} is not on the scale {self.scale}; change either",
            )
            for level in self.levels
            if not self.low <= level <= self.high
        ]
        if not self.low <= self.threshold <= self.high:
            cause = f"pass_at is a score; give one from {self.low} to {self.high}"
            problems.append((("pass_at",), cause))
        if self.builtin and self.examples:
            problems.append((("builtin",), "the local judge takes builtin or examples; remove one"))
        problems += [
            (
                ("sees", index),
                f"a judge cannot see {name!r}; give context, state or expected.{name}",
            )
            for index, name in enumerate(self.sees)
            if not _SEES.fullmatch(name)
        ]
        return problems

    def shaping(self) -> dict[str, Any]:
        """What shapes its raw score. Weights, thresholds and conditions only use that score."""
        uses = {"weight", "must_pass", "critical", "pass_at", "when"}
        return self.model_dump(mode="json", exclude=uses, exclude_defaults=True)

    @property
    def decisive(self) -> bool:
        """Whether no transcript passes that fails it, or on which it is undecided."""
        return self.must_pass or self.critical

    @property
    def is_condition(self) -> bool:
        """Whether it has no say in score or verdict, so that a low answer is no failure."""
        return not self.weight and not self.decisive

    @property
    def kind(self) -> Range:
        """The kind of answer that it takes."""
        return scale_of(self.scale)

    @property
    def yes_no(self) -> bool:
        return isinstance(self.kind, YesNo)

    @property
    def low(self) -> int:
        return self.kind.low

    @property
    def high(self) -> int:
        return self.kind.high

    @property
    def threshold(self) -> float:
        """The score that passes: `pass_at`, or what 3.5 is on 1-5, or 0.5 on yes-no."""
        return self.kind.at(self.kind.line) if self.pass_at is None else self.pass_at

    def points(self, score: float) -> float:
        """`score` moved to 0..100."""
        return 100 * (score - self.low) / (self.high - self.low)


class Rubric(Strict):
    """The rules and dimensions that transcripts are held to."""

    format: int = Field(default=FORMAT, ge=1, description="The version of this file's format.")
    name: Text
    pass_mark: float = Field(default=60, ge=0, le=100, description="The score that passes.")
    review_below: float = Field(
        default=0.7, ge=0, le=1, description="The confidence under which a person should look."
    )
    policy: Text | None = Field(default=None, description="A file, relative to the rubric.")
    policy_text: str | None = Field(
        default=None, description="The policy itself. Loading fills this from policy."
    )
    events: Many[EventSpec] = Field(default=[])
    rules: Many[AnyRuleSpec] = Field(default=[])
    dimensions: Many[Dimension] = Field(default=[])

    @field_validator("format")
    @classmethod
    def _refuse_newer(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError(f"this evalkit reads rubrics up to format {FORMAT}; upgrade evalkit")
        return version

    def problems(self) -> list[tuple[Place, str]]:
        keys = {"__all__": {"name", "when", "dimension", "scale"}}
        parts = dict.fromkeys(("events", "rules", "dimensions"), keys)
        return reference_problems(self.model_dump(include=parts)) + self._misquoted()

    def _misquoted(self) -> list[tuple[Place, str]]:
        """A report must not cite words that the policy does not have, or no longer has."""
        policy = Quotable(self.policy_text or "")
        return [
            ((key, index, "clause"), "the policy does not say this; quote it as it stands now")
            for key, parts in (("rules", self.rules), ("dimensions", self.dimensions))
            for index, part in enumerate(parts)
            if part.clause and self.policy_text and not policy.find(part.clause)
        ]
