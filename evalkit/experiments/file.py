"""The experiment file."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    RootModel,
    WrapValidator,
    model_validator,
)

from evalkit.options import Options, Price
from evalkit.rubric.fields import Many, Place, Strict, Text

RECORDED = "recorded"
"""Under `tools`: those that the cases' recordings call."""

_PROVIDERS_OWN = {"type", "function", "strict", "cache_control", "title", "annotations"}
_PROVIDERS_OWN |= {"outputSchema", "_meta", "icons", "execution", "input_examples"}
_TAKEN = re.compile(r"(?i)(comparison|ranking|replies)\..*|\..*|.*\.")


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"[\w .+-]{1,80}", name) or _TAKEN.fullmatch(name):
        raise ValueError("a variant's name is its folder's; use letters, digits, - and _")
    return name


class DeclaredTool(Strict):
    """A tool without code, as evalkit, OpenAI, Anthropic or MCP declare one."""

    name: Text
    description: str = ""
    parameters: dict[str, Any] = Field(default_factory=lambda: {"type": "object", "properties": {}})
    result: Any = None
    """For the calls that have no result of their own."""

    @model_validator(mode="before")
    @classmethod
    def _from_any_form(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        inner = given["function"] if isinstance(given.get("function"), dict) else {}
        names = {"input_schema": "parameters", "inputSchema": "parameters"}
        kept = (item for item in (given | inner).items() if item[0] not in _PROVIDERS_OWN)
        return {names.get(key, key): value for key, value in kept}

    def problems(self) -> list[tuple[Place, str]]:
        if self.parameters.get("type") == "object" or not self.parameters:
            return []
        return [(("parameters",), "write a JSON Schema: {type: object, properties: {...}}")]


class ToolFile(Strict):
    """A list of declared tools, alone or under the key `tools`."""

    model_config = ConfigDict(extra="ignore")

    tools: list[DeclaredTool]

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, given: Any) -> Any:
        return {"tools": given} if isinstance(given, list) else given


def _named_or_declared(given: Any, declared: Callable[[Any], DeclaredTool]) -> Any:
    if not isinstance(given, str):
        return declared(given)
    if not re.fullmatch(rf"{RECORDED}|.+\.(py|(?i:json|ya?ml))|.+:[\w.]+", given):
        raise ValueError(
            f"name a file such as shop.py or tools.json, shop.py:refund, or {RECORDED}"
        )
    return given


Tools = Many[Annotated[DeclaredTool, WrapValidator(_named_or_declared)]]
"""Each is declared in place, or is a text that says where to find it."""


class GivenResult(Strict):
    """What a declared tool returns in one case, for the calls that have these arguments."""

    tool: Text
    arguments: dict[str, Any] = Field(default_factory=dict)
    result: Any = None
    error: Text | None = None

    def problems(self) -> list[tuple[Place, str]]:
        if len(self.model_fields_set & {"result", "error"}) == 1:
            return []
        return [((), "give either result or error")]


class State(RootModel[dict[str, Any]]):
    """A file that holds the world before a conversation."""


class Speaker(Strict):
    """A model that takes part in the conversation."""

    model: Text | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_tokens: int = Field(default=1000, ge=1)
    api_base: Text | None = None
    price: Price | None = None


class Customer(Speaker):
    """The simulated customer."""

    max_turns: int = Field(default=6, ge=1)
    """The most messages that the customer sends."""


class Variant(Speaker):
    """A system prompt and a model, a Python function, or a judge."""

    name: Annotated[Text, AfterValidator(_folder_name)]
    prompt: str | None = None
    prompt_file: Text | None = None
    agent: Text | None = None
    """`file.py:function` or `module:function`."""
    version: Text | None = None
    """Change it when the agent has changed outside your files, as on a server."""
    tools: Tools = Field(default_factory=list)
    """In place of the file's."""
    judge: Many[Text] = Field(default_factory=list)
    options: Options = Options()

    def problems(self) -> list[tuple[Place, str]]:
        problems: list[tuple[Place, str]] = []
        if self.prompt is not None and self.prompt_file:
            problems.append((("prompt_file",), "give prompt or prompt_file, not both"))
        if self.agent and not re.fullmatch(r".+:[\w.]+", self.agent):
            problems.append((("agent",), "name a function, as in my_agent.py:answer"))
        if self.agent:
            unused = self.model_fields_set & {*Speaker.model_fields, "prompt", "prompt_file"}
            problems += [((key,), "an agent makes its own calls; remove this") for key in unused]
        return problems


class CaseSpec(Strict):
    """A question, a conversation to continue, a customer's goal, a file, or a run's failures."""

    id: Text | None = None
    question: Text | None = None
    turns: list[Any] | None = None
    goal: Text | None = None
    context: Many[str] = Field(default_factory=list)
    expected: dict[str, Any] = Field(default_factory=dict)
    metadata: dict[str, Any] = Field(default_factory=dict)

    file: Text | None = None
    map: dict[str, str] = Field(default_factory=dict)
    """As `--map`."""

    failures: Text | None = None
    """A run's folder."""
    cause: Text | None = None
    limit: int | None = Field(default=None, ge=1)
    passing: int | None = Field(default=None, ge=0)
    to_the_end: bool = False
    """A simulated customer carries the conversation on."""

    state: dict[str, Any] = Field(default_factory=dict)
    results: Many[GivenResult] = Field(default_factory=list)

    def problems(self) -> list[tuple[Place, str]]:
        given = self.model_fields_set - {"state", "results"}
        sources = {"file": {"map"}, "failures": {"cause", "limit", "passing", "to_the_end"}}
        for source, own in sources.items():
            if getattr(self, source):
                cause = f"this does not go with `{source}`, whose conversations bring their own"
                return [((key,), f"{cause}; remove it") for key in given - own - {source}]
        if stray := [(key, source) for source, own in sources.items() for key in own & given]:
            return [((key,), f"this goes with `{source}`; give that too") for key, source in stray]
        if self.question and self.turns:
            return [(("turns",), "give question or turns, not both")]
        if not (self.question or self.turns or self.goal):
            return [((), "give a question, turns, a goal, a file or a run's failures")]
        return []


class Experiment(Strict):
    """Agents on `cases`, or judges on `transcripts` that have `labels`."""

    rubric: Text = "support"
    judge: Many[Text] = Field(default_factory=lambda: ["local"])
    options: Options = Options()
    plugins: Many[Text] = Field(default_factory=list)
    variants: list[Variant] = Field(min_length=2)
    """The first is the baseline."""

    model: Text | None = None
    """For each variant, and the customer, that names none."""
    cases: Many[CaseSpec] = Field(default_factory=list)
    trials: int = Field(default=1, ge=1, le=1000)
    customer: Customer = Customer()
    tools: Tools = Field(default_factory=list)
    """For each variant that names none."""
    state: dict[str, Any] | Text = Field(default_factory=dict)
    """The world before each conversation, or a file that holds it."""
    max_steps: int = Field(default=20, ge=1)
    """The most replies in one answer, all but the last of which call tools."""

    transcripts: Many[Text] = Field(default_factory=list)
    labels: Text | None = None
    label_as: dict[str, str] = Field(default_factory=dict)

    @property
    def ranks_judges(self) -> bool:
        return bool(self.labels or self.transcripts)

    def tools_of(self, variant: Variant) -> Sequence[str | DeclaredTool]:
        """Where none are named, the agents of a run's failures keep those that they had."""
        for part in (variant, self):
            if "tools" in part.model_fields_set:
                return part.tools
        return [RECORDED] if any(case.failures for case in self.cases) else []

    def problems(self) -> list[tuple[Place, str]]:
        problems: list[tuple[Place, str]] = []
        if self.ranks_judges:
            if not (self.labels and self.transcripts):
                problems.append(((), "to rank judges, give both transcripts and labels"))
            cause = "this is for comparing agents, and labels are for ranking judges; remove one"
            foreign = {"model", "cases", "trials", "customer", "tools", "state", "max_steps"}
            of_variants = set(Variant.model_fields) - {"name", "judge", "options"}
        else:
            if not self.cases:
                problems.append(((), "give cases, or transcripts and labels to rank judges"))
            cause = "agents are compared under one judge; this is for ranking judges by labels"
            foreign, of_variants = {"label_as"}, {"judge", "options"}
        problems += [((key,), cause) for key in foreign & self.model_fields_set]
        names = [variant.name.casefold() for variant in self.variants]
        for index, variant in enumerate(self.variants):
            problems += [
                (("variants", index, key), cause) for key in of_variants & variant.model_fields_set
            ]
            if names[index] in names[:index]:
                problems.append((("variants", index, "name"), "another variant has this name"))
        return problems


def beside(file: Path, name: str | Path) -> Path:
    """A path as the experiment file means it."""
    return file.parent / Path(str(name).replace("\\", "/")).expanduser()
