"""How rules on tool calls are written. A tool's name may hold `*`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from evalkit.rubric import paths
from evalkit.rubric.checks import RuleSpec
from evalkit.rubric.fields import Many, Phrase, Place, Strict, Text, Value, source_of


def _some(tools: list[str]) -> list[str]:
    if not tools:
        raise ValueError("no tool is named; give a name, or '*' for all")
    return tools


Tools = Annotated[Many[Text], AfterValidator(_some)]
_ACTIONS: Value = {"from": "expected.actions"}


class CallSpec(RuleSpec):
    """What the rules on calls share."""

    ignore_failed: bool = Field(default=True, description="A call that failed does not count.")


class ToolCallsSpec(CallSpec):
    """The calls are the expected ones."""

    check: Literal["tool_calls"]
    expected: Value = Field(
        default=_ACTIONS,
        description="Tools' names, or objects with name and arguments.",
    )
    match: Literal["strict", "unordered", "subset", "superset"] = Field(
        default="unordered",
        description="strict: in order. subset: no other calls. superset: at least these calls.",
    )
    tools: Many[Text] = Field(default=[], description="Compare only the calls of these tools.")
    ignore_tools: Many[Text] = Field(default=[], description="Leave these tools out.")
    arguments: Literal["exact", "superset", "ignore"] = Field(
        default="superset", description="superset: a call may have more keys than expected."
    )

    def problems(self) -> list[tuple[Place, str]]:
        items = self.expected if isinstance(self.expected, list) else [self.expected]
        if all(
            isinstance(item, str)
            or source_of(item)
            or (isinstance(item, dict) and "name" in item and item.keys() <= {"name", "arguments"})
            for item in items
        ):
            return []
        return [(("expected",), "write each call as a tool's name, or with name and arguments")]


class ForbidsCallSpec(CallSpec):
    """None of these tools is called."""

    check: Literal["forbids_call"]
    tools: Tools
    ignore_failed: bool = Field(default=False, description="By default, trying is a breach.")


class RequiresCallSpec(CallSpec):
    """At least one of these tools is called."""

    check: Literal["requires_call"]
    tools: Tools


class CallOrderSpec(CallSpec):
    """Each call of `then` comes after a call of `first`."""

    check: Literal["call_order"]
    first: Tools
    then: Tools
    key: Text | None = Field(default=None, description="An argument on which both must agree.")


class ConfirmationSpec(CallSpec):
    """The customer agrees, in answer to the agent, before each call of these tools."""

    check: Literal["confirmation"]
    tools: Tools
    phrases: Many[Phrase] = Field(
        default=[], description="What counts as a yes, in place of the built-in words."
    )
    unless: Many[Phrase] = Field(default=[], description="A yes inside one of these is none.")


class Lookup(Strict):
    """The latest earlier result of a tool."""

    tools: Tools
    key: Text | None = Field(
        default=None, description="The argument or field that tells which record is meant."
    )
    value: Text | None = Field(
        default=None, description="A path to the key's value; by default this call's argument."
    )


class EachCallSpec(CallSpec):
    """An assertion holds for each call, over its arguments and earlier results."""

    check: Literal["each_call"]
    tools: Tools
    lookup: dict[str, Lookup] = Field(default={}, description="Earlier results, by a name each.")
    where: Text | None = Field(default=None, description="Only the calls for which this is true.")
    assert_: Text = Field(alias="assert", description="A JMESPath expression that must be true.")
    if_missing: Literal["error", "fail", "pass"] = Field(
        default="error", description="What becomes of a call whose lookup finds nothing."
    )

    def problems(self) -> list[tuple[Place, str]]:
        problems: list[tuple[Place, str]] = []
        names = ["tool", "arguments", "result", "time", *paths.ROOTS]

        def validate(place: Place, path: str | None) -> None:
            try:
                paths.validate(path or "@", names)
            except ValueError as error:
                problems.append((place, str(error)))

        for name, lookup in self.lookup.items():
            validate(("lookup", name, "value"), lookup.value)
            if name in names:
                problems.append((("lookup", name), f"the name {name} is taken; choose another"))
            if lookup.value and not lookup.key:
                problems.append((("lookup", name), "value needs a key"))
            names.append(name)
        validate(("where",), self.where)
        validate(("assert",), self.assert_)
        return problems
