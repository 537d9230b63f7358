"""The rubric: its rules, dimensions and sections."""

from typing import Annotated

from pydantic import Field, field_validator

from evalkit.rubric import call_checks, checks
from evalkit.rubric.dimension import Dimension, Examples, Sentences
from evalkit.rubric.fields import Many, Place, Severity, Strict, Text
from evalkit.rubric.references import reference_problems
from evalkit.rubric.when import EventSpec, Section, When, in_section
from evalkit.text.quotes import Quotable

__all__ = ["Dimension", "Examples", "Rubric", "Sentences", "Severity"]

FORMAT = 1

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
    sections: Many[Section] = Field(
        default=[], description="Only for a section that has a `when`; others need no entry."
    )
    rules: Many[AnyRuleSpec] = Field(default=[])
    dimensions: Many[Dimension] = Field(default=[])

    @field_validator("format")
    @classmethod
    def _refuse_newer(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError(f"this evalkit reads rubrics up to format {FORMAT}; upgrade evalkit")
        return version

    def problems(self) -> list[tuple[Place, str]]:
        keys = {"__all__": {"name", "when", "dimension", "scale", "choices", "section"}}
        parts = dict.fromkeys(("events", "sections", "rules", "dimensions"), keys)
        return reference_problems(self.model_dump(include=parts)) + self._misquoted()

    @property
    def section_names(self) -> list[str]:
        """The sections that get a subtotal.

        In the order of the dimensions, then the rules. Categories alone have no subtotal.
        """
        scored = [dimension for dimension in self.dimensions if not dimension.is_condition]
        named = [*(d.section for d in scored), *(rule.section for rule in self.rules)]
        return list(dict.fromkeys(filter(None, named)))

    def condition(self, part: checks.RuleSpec | Dimension) -> When | None:
        """Where a rule or dimension applies: its own `when`, and that of its section."""
        shared = next((each.when for each in self.sections if each.name == part.section), None)
        return in_section(part.name if isinstance(part, Dimension) else "", part.when, shared)

    @property
    def scales(self) -> dict[str, str]:
        """Each dimension's scale, by its name."""
        return {dimension.name: dimension.scale for dimension in self.dimensions}

    def stage(self, part: checks.RuleSpec | Dimension) -> int:
        """How many rounds of judging must be over before it is known whether `part` applies."""
        awaited = when.waits_on if (when := self.condition(part)) else ()
        return max((1 + self.stage(d) for d in self.dimensions if d.name in awaited), default=0)

    def _misquoted(self) -> list[tuple[Place, str]]:
        """The clauses that the policy does not hold.

        A report must not cite words that the policy does not have, or no longer has.
        """
        policy = Quotable(self.policy_text or "")
        return [
            ((key, index, "clause"), "the policy does not say this; quote it as it stands now")
            for key, parts in (("rules", self.rules), ("dimensions", self.dimensions))
            for index, part in enumerate(parts)
            if part.clause and self.policy_text and not policy.find(part.clause)
        ]
