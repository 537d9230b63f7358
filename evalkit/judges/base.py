"""What a judge is asked, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, runtime_checkable

from pydantic import BaseModel, Field

from evalkit.judges.cascade import CascadePlan
from evalkit.report import Evidence, RuleResult
from evalkit.rubric.model import Dimension, Rubric
from evalkit.transcript import Transcript


@dataclass(frozen=True)
class Case:
    """Some dimensions, to be judged on a transcript or on a part of it."""

    transcript: Transcript
    dimensions: Sequence[Dimension]
    turns: Sequence[int]
    """The turns to judge: all of them, a segment, or one answer."""
    background: Sequence[int] = ()
    """Other turns, which help to understand those."""
    excerpt: tuple[int, int] | None = None
    """Where one turn is too long by itself: the start and end of the piece to judge."""
    summary: str = ""
    """Of the whole conversation, where only a part is shown."""
    documents: Mapping[str, str] = field(default_factory=dict)
    """The policy and what the dimensions see, by source, such as `context[0]`."""
    failed_rules: Sequence[RuleResult] = ()
    sample: int = 0

    def shows(self, name: str) -> bool:
        """Whether its documents hold what `sees` calls `name`."""
        return name in map(_named, self.documents)

    def only(self, dimensions: Sequence[Dimension]) -> "Case":
        """This case for some of its dimensions, with just their documents and failed rules."""
        seen = {"policy", *(source.removesuffix("?") for d in dimensions for source in d.sees)}
        names = {dimension.name for dimension in dimensions}
        return replace(
            self,
            dimensions=dimensions,
            documents={s: text for s, text in self.documents.items() if _named(s) in seen},
            failed_rules=[rule for rule in self.failed_rules if rule.dimension in names],
        )


def _named(source: str) -> str:
    """How `sees` names a source."""
    return "context" if source.startswith("context[") else source


@dataclass(frozen=True)
class Quote:
    """Words that a judge cites. They count once they are found."""

    turn: int | None
    text: str


@dataclass(frozen=True)
class Judgement:
    """A judge's answer on one dimension."""

    score: float | None
    """None where the dimension does not apply, is `undecided`, or takes a `choice`."""
    confidence: float
    quotes: Sequence[Quote] = ()
    reasoning: str = ""
    token_probability: float | None = None
    """The share of the score token's probability on the same side of the pass line."""
    calibrated: bool = False
    """The confidence was fitted to people's labels."""
    trained_on: bool = False
    """The judge was fitted to this very transcript."""
    undecided: bool = False
    """The dimension applies, but the transcript gives nothing to go on."""
    unquotable: bool = False
    """The score rests on what was not said, so it needs no quote."""
    choice: str | None = None
    """The answer to a dimension with choices."""

    @property
    def answered(self) -> bool:
        return self.score is not None or self.choice is not None


class JudgeInfo(BaseModel):
    """What reports say about a judge."""

    name: str
    kind: Literal["llm", "screening", "trained", "custom"] = "custom"
    part: Literal["judge", "escalation", "base", "fallback"] = "judge"
    """`base` is the model that a trained judge asks."""
    fingerprint: str | None = None
    """A hash of all that shapes its scores beyond the rubric: model, prompt, weights.
    Without one, a rerun asks the judge again."""
    by_dimension: dict[str, str] = Field(default_factory=dict, exclude=True)
    """Where `fingerprint` depends on the rubric: what it would be for each dimension alone."""
    unchecked: list[str] = Field(default_factory=list)
    """The dimensions on which a screening judge was never checked against people."""
    own_server: bool = False
    """The model was asked at an address that the user gave."""
    cascade: CascadePlan | None = None


@runtime_checkable
class Judge(Protocol):
    """Anything that scores dimensions and cites its evidence."""

    @property
    def name(self) -> str: ...

    async def judge(self, case: Case) -> Mapping[str, Judgement]:
        """A judgement for each dimension, by name.

        Raise `JudgeError` where this case cannot be judged, `TooLong` to be asked again in
        smaller parts, and `Unavailable` to let a stand-in take over.
        """


@runtime_checkable
class Prepares(Protocol):
    """A judge that wants to see the rubric before the first transcript."""

    def prepare(self, rubric: Rubric) -> JudgeInfo:
        """Describe the judge, or raise `RubricError` for a dimension that it cannot judge."""


@runtime_checkable
class Fitted(Protocol):
    """A judge that brings dimensions of its own."""

    def adapt(self, rubric: Rubric) -> Rubric:
        """The rubric to score under, given the one that was asked for."""


@runtime_checkable
class ChecksItself(Protocol):
    """A judge that can be asked, apart from its judgement, whether evidence supports a score."""

    async def supports(
        self,
        transcript: Transcript,
        dimension: Dimension,
        score: float | str,
        quotes: Sequence[Evidence],
    ) -> bool:
        """`score` is the name of the choice, where the dimension has choices."""
