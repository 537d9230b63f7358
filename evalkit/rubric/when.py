"""Words to look for, key events, and the conditions that are made of them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import Discriminator, Field, JsonValue, Tag

from evalkit.rubric.fields import DataPath, Many, Pattern, Phrase, Place, Strict, Text
from evalkit.text.phrases import Matcher
from evalkit.transcript import Role

BUILT_IN_EVENTS = (
    "complaint",
    "legal_threat",
    "asks_for_human",
    "handoff",
    "refund",
    "tool_error",
    "long_wait",
    "repeated_question",
    "addresses_judge",
)

Speaker = Literal[Role, "any"]
"""A role, or `any` for all that was said aloud: customer, agent and unknown."""

Judged = Annotated[
    Annotated[Text, Tag("a name")] | Annotated[dict[Text, Many[Text]], Tag("a mapping")],
    Discriminator(lambda value: "a mapping" if isinstance(value, dict) else "a name"),
]

_matcher = lru_cache(maxsize=1024)(Matcher)


class Words(Strict):
    """Phrases or patterns, of which any one is a hit."""

    phrases: Many[Phrase] = Field(default=[], description="Whole words, in any case.")
    patterns: Many[Pattern] = Field(default=[], description="Regular expressions, as written.")
    unless: Many[Phrase] = Field(default=[], description="A hit inside one of these is none.")
    unless_patterns: Many[Pattern] = Field(default=[], description="The same, as patterns.")

    @property
    def matcher(self) -> Matcher:
        lists = (self.phrases, self.patterns, self.unless, self.unless_patterns)
        return _matcher(*map(tuple, lists))

    def problems(self) -> list[tuple[Place, str]]:
        found = self.phrases or self.patterns
        return [] if found else [((), "there is nothing to look for; add phrases or patterns")]


class EventSpec(Words):
    """A key event of the rubric's own, or more words for a built-in one."""

    name: Text
    role: Speaker = "any"


class Said(Words):
    """Words in the turns of one role."""

    role: Speaker = "any"
    position: Literal["any", "first", "last"] = Field(
        default="any", description="Look only at the role's first or last turns."
    )
    within: int = Field(default=1, ge=1, description="How many first or last turns.")

    def problems(self) -> list[tuple[Place, str]]:
        problems = super().problems()
        if self.within > 1 and self.position == "any":
            problems.append((("within",), "within needs position: first or position: last"))
        return problems


class When(Strict):
    """The condition under which a rule or a dimension applies. Every key given must hold."""

    said: Said | None = None
    event: Many[Text] = Field(default=[], description="One of these key events happened.")
    called: Many[Text] = Field(default=[], description="One of these tools was called.")
    metadata: dict[str, JsonValue] = Field(
        default={}, description="Each key has this value, or one of these values."
    )
    test: DataPath | None = Field(default=None, description="This JMESPath expression is true.")
    judged: Judged | None = Field(
        default=None,
        description="This yes-no dimension was judged yes; or, as {dimension: choices}, "
        "each dimension got one of its choices.",
    )
    any: list["When"] = Field(default=[], description="At least one of these holds.")
    all: list["When"] = Field(default=[], description="Each of these holds.")
    not_: "When | None" = Field(default=None, alias="not", description="This does not hold.")

    def problems(self) -> list[tuple[Place, str]]:
        if any(getattr(self, key) for key in type(self).model_fields):
            return []
        return [((), "the condition is empty; give said, event, called, metadata, test or judged")]

    def walk(self, place: Place = ()) -> Iterator[tuple[Place, "When"]]:
        """This condition and all inside it, with their places."""
        yield place, self
        for key, parts in (("any", self.any), ("all", self.all)):
            for index, part in enumerate(parts):
                yield from part.walk((*place, key, index))
        if self.not_:
            yield from self.not_.walk((*place, "not"))

    @property
    def waits_on(self) -> frozenset[str]:
        """The dimensions that must be judged first."""
        return frozenset(name for _, part in self.walk() for name in part.answers)

    @property
    def answers(self) -> dict[str, list[str] | None]:
        """`judged` by dimension: the choices that it asks for, or None where it asks for yes."""
        return {self.judged: None} if isinstance(self.judged, str) else {**(self.judged or {})}


class Section(Strict):
    """A condition for all rules and dimensions that name this `section`."""

    name: Text
    when: When | None = None


def in_section(name: str, own: When | None, section: When | None) -> When | None:
    """The whole condition of the dimension `name`. A section does not switch what it waits on."""
    if section is None or name in section.waits_on:
        return own
    return When(all=[section, own]) if own else section
