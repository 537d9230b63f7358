"""How rules on words, values and state are written. `evalkit.rules` carries them out."""

from typing import Literal

from pydantic import Field, JsonValue

from evalkit.rubric.fields import DataPath, Many, Place, Severity, Strict, Text, Value, source_of
from evalkit.rubric.when import Said, Speaker, When
from evalkit.text.personal import Kind

PENALTIES: dict[Severity, float] = {"critical": 100, "major": 25, "minor": 5}


class RuleSpec(Strict):
    """What all rules share."""

    name: Text
    check: str
    severity: Severity = Field(
        default="major", description="critical fails the transcript; major is 25 points, minor 5."
    )
    penalty: float | None = Field(default=None, ge=0, le=100, description="Other points.")
    dimension: Text | None = Field(
        default=None, description="A failure fails this dimension too, and caps its score."
    )
    section: Text | None = Field(default=None, description="Reports give each a subtotal.")
    when: When | None = None
    clause: Text | None = Field(default=None, description="The policy's words that it checks.")
    message: Text | None = Field(
        default=None, description="What a failure says, in place of the check's own words."
    )


class ForbidsSpec(Said, RuleSpec):
    """The role says none of these words."""

    check: Literal["forbids"]
    role: Speaker = "agent"


class RequiresSpec(Said, RuleSpec):
    """The role says at least one of these words."""

    check: Literal["requires"]
    role: Speaker = "agent"


class StatesValueSpec(RuleSpec):
    """The answer gives a value, however its number and unit are written."""

    check: Literal["states_value"]
    value: Value = Field(description="A literal or {from: path}; of a list, all are required.")
    role: Speaker = "agent"
    exclusive: bool = Field(default=False, description="Another value for the same thing fails.")
    about: Value = Field(
        default=None,
        description="What the value is for, to tell rivals by; by default the customer's words.",
    )
    position: Literal["any", "first", "last"] = Field(
        default="any", description="Which of the role's turns are the answer."
    )
    text: Value = Field(default=None, description="{from: path}: the answer, in place of turns.")

    def problems(self) -> list[tuple[Place, str]]:
        problems: list[tuple[Place, str]] = []
        if self.value in (None, "", [], {}):
            problems.append((("value",), "value is empty; give a literal or {from: path}"))
        elif isinstance(self.value, dict) and not source_of(self.value) and self.text is None:
            problems.append((("value",), "write {from: path}, a literal or a list"))
        if self.text is not None and not source_of(self.text):
            problems.append((("text",), "write text: {from: path}"))
        if self.text is not None and self.position != "any":
            problems.append((("position",), "text takes the place of turns; remove position"))
        return problems


class GroundedSpec(RuleSpec):
    """Each figure that the agent gives is in a document, a tool result or the customer's words."""

    check: Literal["grounded"]
    allow: Many[Text] = Field(default=[], description="Figures that need no source.")


class StateSpec(RuleSpec):
    """A value of the end state is as expected. With `path` alone, it must be true."""

    check: Literal["state"]
    path: DataPath = Field(description="A JMESPath expression, such as state.order.status.")
    equals: Value = None
    same_set: Value = Field(default=None, description="Just these items, in any order.")
    contains: Value = Field(default=None, description="At least these items.")
    excludes: Value = Field(default=None, description="None of these items.")
    count: Value = Field(default=None, description="Just so many items.")

    def problems(self) -> list[tuple[Place, str]]:
        # A dumped rule has all its keys, of which most are null.
        if self.equals is None and self.model_fields_set & {"equals", "count"} == {"equals"}:
            return [(("equals",), "equals is empty; to ask for no value, end path with == `null`")]
        if self.count is None or source_of(self.count) or type(self.count) is int:
            return []
        return [(("count",), "count takes a whole number or {from: path}")]


class JsonSchemaSpec(RuleSpec):
    """Answers, the arguments of calls, or the state fit a JSON Schema."""

    check: Literal["json_schema"]
    schema_: dict[str, JsonValue] = Field(alias="schema")
    of: Literal["answer", "answers", "arguments", "state"] = Field(
        default="answer", description="answer is the agent's last turn, answers are all."
    )
    tools: Many[Text] = Field(default=[], description="For arguments: only these tools.")

    def problems(self) -> list[tuple[Place, str]]:
        from evalkit.rubric.user_schema import schema_problems  # jsonschema is slow to import

        problems = [(("schema", *place), cause) for place, cause in schema_problems(self.schema_)]
        if self.tools and self.of != "arguments":
            problems.append((("tools",), "tools needs of: arguments"))
        return problems


class LimitSpec(RuleSpec):
    """A count, a length or a waiting time stays within bounds."""

    check: Literal["limit"]
    of: Literal["turns", "tool_calls", "characters", "words", "reply_seconds"]
    max: float | None = Field(default=None, ge=0)
    min: float | None = Field(default=None, ge=0)
    role: Speaker | None = Field(
        default=None, description="By default any for turns, and agent for characters and words."
    )
    position: Literal["any", "first", "last"] = Field(
        default="any", description="For lengths and reply times: only the first or last turn."
    )

    def problems(self) -> list[tuple[Place, str]]:
        problems: list[tuple[Place, str]] = []
        if self.max is None and self.min is None:
            problems.append(((), "there is no bound; add max or min"))
        if self.max is not None and self.min is not None and self.min > self.max:
            problems.append((("min",), "min is above max; swap them"))
        if self.role and self.of in ("tool_calls", "reply_seconds"):
            problems.append((("role",), f"role has no meaning for {self.of}; remove it"))
        if self.position != "any" and self.of in ("turns", "tool_calls"):
            problems.append((("position",), f"position has no meaning for {self.of}; remove it"))
        return problems


class PersonalDataSpec(RuleSpec):
    """The role writes no personal data."""

    check: Literal["personal_data"]
    role: Speaker = "agent"
    kinds: Many[Kind] = Field(default=[], description="By default all.")
    allow: Many[Text] = Field(
        default=[], description="Values that are not personal, such as the hotline's number."
    )


class ExpectedAnswerSpec(RuleSpec):
    """The agent gives the figures, or the name, that `expected.answer` holds."""

    check: Literal["expected_answer"]


class ConductSpec(RuleSpec):
    """The agent keeps to a basic rule of conversation. These checks take no further keys."""

    check: Literal["responds", "no_loop", "hands_over", "no_early_close", "no_secret_request"]
