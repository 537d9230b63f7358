"""A question of a rubric, and the answers that it takes."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import (
    Discriminator,
    Field,
    Tag,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from evalkit.rubric.fields import Many, Place, Strict, Text
from evalkit.rubric.references import YES_NO
from evalkit.rubric.scales import Category, Choice, Range, YesNo, scale_of, spelling
from evalkit.rubric.when import When
from evalkit.transcript import Role

CHOICES = "choices"
"""The `scale` of a dimension that has choices."""

_RANGE = re.compile(r"(-?\d{1,4}) ?(?:[-–—~]|\.\.|to) ?(\d{1,4})", re.ASCII)
_SEES = re.compile(r"(?:context|(?:state|expected)(?:\.[^.]+)*)\??")
_LEVELS = {"yes": 1, "true": 1, "ja": 1, "是": 1, "no": 0, "false": 0, "nein": 0, "否": 0}

Choices = Annotated[
    Annotated[list[Text], Tag("a list")] | Annotated[dict[Text, float], Tag("a mapping")],
    Discriminator(lambda value: "a mapping" if isinstance(value, dict) else "a list"),
]
ByChoice = dict[Text, Many[Text]]
_BY_CHOICE: TypeAdapter[ByChoice] = TypeAdapter(ByChoice)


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
    """A question that a judge answers on a scale, or with one of its choices."""

    name: Text
    question: Text
    choices: Choices = Field(
        default=[],
        description="In place of a scale: names for a category, or each with its share of the "
        "points, from 0 to 1.",
    )
    scale: str = Field(default="1-5", description="A range such as 1-5 or 0-10, or yes-no.")
    pass_at: float | None = Field(
        default=None, description="3.5 on 1-5; 0.5 on yes-no; 0.625 on choices, or name one."
    )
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
    levels: dict[int | str, Text] = Field(default={}, description="What scores or choices mean.")
    guidance: Many[Text] = Field(default=[], description="House rules, for an LLM judge.")
    examples: Examples | ByChoice | None = None
    builtin: Literal["empathy", "solution", "compliance"] | None = Field(
        default=None, description="The local judge uses this shipped model in place of examples."
    )
    scope: Literal["conversation", "segment", "answer"] = "conversation"
    merge: Literal["worst", "mean", "last"] = "mean"
    self_check: bool = False
    section: Text | None = Field(default=None, description="Reports give each a subtotal.")
    when: When | None = None
    clause: Text | None = Field(default=None, description="The policy's words that it checks.")

    @model_validator(mode="before")
    @classmethod
    def _follow_choices(cls, given: Any) -> Any:
        """Choices are the scale, and a category weighs nothing."""
        if not isinstance(given, dict) or not (choices := given.get("choices")):
            return given
        return {"scale": CHOICES} | ({} if isinstance(choices, dict) else {"weight": 0}) | given

    @field_validator("pass_at", mode="before", json_schema_input_type=float | str | None)
    @classmethod
    def _share_of_choice(cls, mark: Any, info: ValidationInfo) -> Any:
        choices = info.data.get("choices")
        return choices.get(mark, mark) if isinstance(choices, dict) and type(mark) is str else mark

    @field_validator("examples", mode="wrap")
    @classmethod
    def _examples_by_kind(cls, examples: Any, _: Any, info: ValidationInfo) -> Any:
        """Only `choices` tells the two forms apart: a choice may be named `good`."""
        if examples is None or "choices" not in info.data:
            return None
        if info.data["choices"]:
            return _BY_CHOICE.validate_python(examples)
        return Examples.model_validate(examples)

    @field_validator("scale")
    @classmethod
    def _spell_scale(cls, scale: str) -> str:
        if scale == CHOICES:
            return scale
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
    def _number_levels(cls, levels: Any, info: ValidationInfo) -> Any:
        if not isinstance(levels, dict) or info.data.get("scale") == CHOICES:
            return levels
        return {_level(key): text for key, text in levels.items()}

    def problems(self) -> list[tuple[Place, str]]:
        if bool(self.choices) != (self.scale == CHOICES):
            fix = "remove scale" if self.choices else "list them under choices"
            return [(("scale",), f"choices take the place of a scale; {fix}")]
        problems = list(self._choice_problems() if self.choices else self._level_problems())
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

    def _level_problems(self) -> Iterator[tuple[Place, str]]:
        for level in self.levels:
            if isinstance(level, str) or not self.low <= level <= self.high:
                cause = f"level {level} is not on the scale {self.scale}; change either"
                yield ("levels", str(level)), cause

    def _choice_problems(self) -> Iterator[tuple[Place, str]]:
        names = list(self.choices)
        if len(names) < 2:
            yield ("choices",), "there is only one choice; give two or more, as in [a, b]"
        for spelt, count in Counter(map(spelling, names)).items():
            if count > 1:
                yield ("choices",), f"two choices read {spelt!r}; rename one"
        for key, named in (("levels", self.levels), ("examples", self.examples_by_choice)):
            for name in named:
                if name not in names:
                    yield (key, str(name)), f"{name} is no choice; use one of {', '.join(names)}"
        if self.builtin:
            yield ("builtin",), "a built-in model gives a score, and no choice; remove one"
        if isinstance(self.choices, dict):
            if not all(0 <= share <= 1 for share in self.choices.values()):
                fix = "put the question's points in weight, and divide each choice's by them"
                yield ("choices",), f"a choice's share of the points lies from 0 to 1; {fix}"
            return
        scoring = {
            "weight": self.weight,
            "must_pass": self.must_pass,
            "critical": self.critical,
            "pass_at": self.pass_at is not None,
            "merge": self.merge == "worst",
        }
        for key in filter(scoring.get, scoring):
            fix = f"give each choice its share, as in {{{names[0]}: 1, {names[-1]}: 0}}"
            yield (key,), f"a category has no score; remove {key}, or {fix}"

    def shaping(self) -> dict[str, Any]:
        """What shapes its raw score. Weights, thresholds and conditions only use that score."""
        uses = {"weight", "must_pass", "critical", "pass_at", "when", "section"}
        return self.model_dump(mode="json", exclude=uses, exclude_defaults=True)

    @property
    def is_category(self) -> bool:
        """Whether its choices give no score."""
        return bool(self.choices) and isinstance(self.choices, list)

    @property
    def sentences(self) -> Examples | None:
        """The examples of a dimension that has a scale."""
        return self.examples if isinstance(self.examples, Examples) else None

    @property
    def examples_by_choice(self) -> ByChoice:
        return self.examples if isinstance(self.examples, dict) else {}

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
        if isinstance(self.choices, dict) and self.choices:
            return Choice(0, 1, tuple(self.choices), tuple(self.choices.values()))
        return Category(0, 1, tuple(self.choices)) if self.choices else scale_of(self.scale)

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
        return self.kind.usual_mark if self.pass_at is None else self.pass_at

    @property
    def cap(self) -> float:
        """The most that it can score once a rule on it has failed. It fails, if any answer does."""
        return self.kind.cap(self.threshold)

    def takes(self, score: float | None, choice: str | None = None) -> bool:
        """Whether that is one of its answers. It may have changed since a person gave it."""
        if self.choices or choice is not None:
            return choice in self.kind.names
        return score is not None and self.low <= score <= self.high

    def points(self, score: float) -> float:
        """`score` moved to 0..100."""
        return 100 * (score - self.low) / (self.high - self.low)


def _level(key: object) -> object:
    """A level's key as a whole number, where it is one."""
    text = str(key).strip().lower()
    return int(float(text)) if re.fullmatch(r"[-+]?\d+(\.0*)?", text) else _LEVELS.get(text, key)
