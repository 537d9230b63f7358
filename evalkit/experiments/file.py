"""The experiment file."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from evalkit.options import Options, Price
from evalkit.rubric.fields import Many, Place, Strict, Text

_TAKEN = re.compile(r"(?i)(comparison|ranking|replies)\..*|\..*|.*\.")


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"[\w .+-]{1,80}", name) or _TAKEN.fullmatch(name):
        raise ValueError("a variant's name is its folder's; use letters, digits, - and _")
    return name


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
    """Change it when the agent has changed outside its own file."""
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
    """A question, a conversation to continue, a customer's goal, or a file of conversations."""

    id: Text | None = None
    question: Text | None = None
    turns: list[Any] | None = None
    goal: Text | None = None
    file: Text | None = None
    map: dict[str, str] = Field(default_factory=dict)
    """For a file, as `--map`."""
    context: Many[str] = Field(default_factory=list)
    expected: dict[str, Any] = Field(default_factory=dict)
    metadata: dict[str, Any] = Field(default_factory=dict)

    def problems(self) -> list[tuple[Place, str]]:
        if self.file:
            others = self.model_fields_set - {"file", "map"}
            return [
                ((key,), "a file's conversations bring their own; remove this") for key in others
            ]
        if self.map:
            return [(("map",), "this names the columns of a file; give the file too")]
        if self.question and self.turns:
            return [(("turns",), "give question or turns, not both")]
        if not (self.question or self.turns or self.goal):
            return [((), "give a question, turns, a goal or a file")]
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

    transcripts: Many[Text] = Field(default_factory=list)
    labels: Text | None = None
    label_as: dict[str, str] = Field(default_factory=dict)

    @property
    def ranks_judges(self) -> bool:
        return bool(self.labels or self.transcripts)

    def problems(self) -> list[tuple[Place, str]]:
        problems: list[tuple[Place, str]] = []
        if self.ranks_judges:
            if not (self.labels and self.transcripts):
                problems.append(((), "to rank judges, give both transcripts and labels"))
            cause = "this is for comparing agents, and labels are for ranking judges; remove one"
            foreign = {"model", "cases", "trials", "customer"}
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
