"""What a change to a judge gained: before, after, one rater and a constant, on the same cases.

`train`, `calibrate` and `improve` all show this table.
"""

import math
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, pstdev
from typing import NamedTuple, Self

from pydantic import BaseModel

from evalkit.labels.agreement import Side, commonest_side, score_of, side_of, support
from evalkit.labels.label import FEWEST, Answer
from evalkit.rubric.model import Dimension
from evalkit.stats.agreement import spearman
from evalkit.stats.intervals import Z, wilson
from evalkit.stats.paired import ALPHA, paired
from evalkit.text.tables import Table, aligned
from evalkit.words import Words

_ENGLISH = Words()
_POWER = 0.8416  # the normal quantile at which a test succeeds 4 times in 5
_NOTICEABLE = 0.01  # of agreement or Spearman
_MOST_LABELS = 5_000
_SETTLED = 100  # from fewer transcripts, a flat learning curve may be chance


class Guess(NamedTuple):
    """A judge's answer on one transcript."""

    side: Side
    score: float | None = None

    @classmethod
    def of(cls, answer: Answer, dimension: Dimension) -> Self:
        return cls(side_of(answer, dimension), score_of(answer, dimension))


Guesses = Sequence[Guess | None]
"""None, where the judge gave no answer, counts as the constant's guess."""


class Row(BaseModel):
    """One source of answers against the raters."""

    transcripts: int
    agreement: float
    """The chance that a rater gives the same verdict or choice."""
    spearman: float | None = None
    """With the raters' mean score."""
    error: float | None = None
    """The root mean square difference from that mean, in points of the scale."""
    unanswered: int = 0

    def cells(self, words: Words) -> list[str]:
        interval = words.span(*wilson(self.agreement, self.transcripts))
        figures = (words.fixed(x, 2) for x in (self.spearman, self.error))
        return [words.number(self.transcripts), words.percent(self.agreement), interval, *figures]


class Gain(BaseModel):
    """One dimension, on transcripts that neither judge had seen."""

    before: Row | None
    """None where no judge could answer it before."""
    after: Row
    rater: Row | None
    """One rater against the others, where enough transcripts have several."""
    constant: Row
    p_value: float
    """Of the paired test of agreement: `after` against `before`, or else against the constant."""
    labels_to_tell: int | None = None
    """Where that test is not significant: about how many more labels would make it so."""
    labels_to_learn: int | None = None
    """Of a judge that learns: about how many more labels are likely to improve it. May be 0."""

    @classmethod
    def of(
        cls,
        dimension: Dimension,
        labels: Sequence[Sequence[Answer]],
        before: Guesses | None,
        after: Guesses,
        *,
        tasks: Sequence[str] | None = None,
        from_half: Guesses | None = None,
    ) -> Self:
        """Each sequence has an entry a transcript; in `labels`, its raters' answers.

        The trials of one of `tasks` count once in the test. `from_half` holds the answers of a
        judge that learnt from half as many labels as `after`.
        """
        cases = _Cases(dimension, labels)
        nothing: Guesses = [None] * len(labels)
        old, new = (_by_task(cases.agreed(each), tasks) for each in (before or nothing, after))
        gain = cls(
            before=cases.row(before) if before else None,
            after=cases.row(after),
            rater=cases.rater(),
            constant=cases.row(nothing),
            p_value=paired(old, new).p_value,
        )
        if gain.p_value >= ALPHA:
            steps = [b - a for a, b in zip(old, new, strict=True)]
            gain.labels_to_tell = _labels_to_tell(steps, len(labels))
        if from_half:
            rising = _lead(gain.after, cases.row(from_half)) >= _NOTICEABLE
            wanted = max(len(labels) * rising, _SETTLED - len(labels), 0)
            gain.labels_to_learn = round_up(wanted)
        return gain

    @property
    def difference(self) -> float:
        """How much more often raters agree with `after`."""
        return self.after.agreement - (self.before or self.constant).agreement

    @property
    def shown(self) -> bool:
        """Whether `after` agrees with raters significantly more often."""
        return self.difference > 0 and self.p_value < ALPHA

    @property
    def worse(self) -> bool:
        """Whether `after` is behind `before` on more measures than it is ahead, by any margin."""
        if (old := self.before) is None:
            return False
        leads = [self.difference, (old.error or 0) - (self.after.error or 0)]
        leads.append((self.after.spearman or 0) - (old.spearman or 0))
        return sum(lead < -1e-9 for lead in leads) > sum(lead > 1e-9 for lead in leads)

    @property
    def useless(self) -> bool:
        """Whether `after` is no better than the constant."""
        if self.after.error is None or self.constant.error is None:
            return self.after.agreement <= self.constant.agreement
        return self.after.error >= self.constant.error

    def table(self, before: str = "before", after: str = "after", words: Words = _ENGLISH) -> Table:
        """With these names for the two judges."""
        rows = {before: self.before, after: self.after}
        rows |= {words("gain.rater"): self.rater, words("gain.constant"): self.constant}
        table = [words.parts("gain.columns")]
        table += [[name, *row.cells(words)] for name, row in rows.items() if row]
        return [row[:4] for row in table] if self.after.error is None else table

    def sentences(self, before: str = "before", words: Words = _ENGLISH) -> list[str]:
        """What the table shows, and how many more labels are worth giving."""
        p = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"
        said = [
            words(
                "gain.chance" if self.p_value >= ALPHA else "gain.clear",
                other=before if self.before else words("gain.constant"),
                step=words.separated(f"{100 * self.difference:+z.1f}"),
                p=words.separated(p),
            )
        ]
        for name, row in ((before, self.before), (words("gain.new"), self.after)):
            if row and row.unanswered:
                said.append(words("gain.unanswered", name=name, n=row.unanswered))
        said.append(self._advice(words))
        if self.rater is None:
            said.append(words("gain.second_rater", n=FEWEST))
        return said

    def text(self, before: str = "before", after: str = "after") -> str:
        """The table and its sentences, indented for a terminal."""
        prose = textwrap.wrap(" ".join(self.sentences(before)), 94)
        return "\n".join(f"  {line}" for line in [*aligned(self.table(before, after)), *prose])

    def _advice(self, words: Words) -> str:
        if self.labels_to_learn:
            return words("gain.learning", n=self.labels_to_learn)
        if self.labels_to_tell:
            return words("gain.would_tell", n=self.labels_to_tell)
        if self.labels_to_learn == 0:
            return words("gain.learnt")
        return words("gain.enough" if self.p_value < ALPHA else "gain.no_difference")


class _Cases:
    def __init__(self, dimension: Dimension, labels: Sequence[Sequence[Answer]]) -> None:
        self._dimension, self._labels = dimension, labels
        self._means = [] if dimension.is_category else [self._mean(given) for given in labels]
        usual = fmean(self._means) if self._means else None
        self._constant = Guess(commonest_side(labels, dimension), usual)

    def agreed(self, guesses: Guesses) -> list[float]:
        pairs = zip(guesses, self._labels, strict=True)
        return [support((g or self._constant).side, given, self._dimension) for g, given in pairs]

    def row(self, guesses: Guesses) -> Row:
        scores = [(guess or self._constant).score or 0 for guess in guesses]
        row = _row(self.agreed(guesses), scores, self._means)
        return row.model_copy(update={"unanswered": sum(guess is None for guess in guesses)})

    def rater(self) -> Row | None:
        panels = [
            [(one, [*given[:n], *given[n + 1 :]]) for n, one in enumerate(given)]
            for given in self._labels
            if len(given) > 1
        ]
        if len(panels) < FEWEST:
            return None
        asked = self._dimension
        agreed = [fmean(support(side_of(a, asked), rest, asked) for a, rest in p) for p in panels]
        scored = [pair for panel in panels for pair in panel] if self._means else []
        own = [self._mean([one]) for one, _ in scored]
        return _row(agreed, own, [self._mean(rest) for _, rest in scored])

    def _mean(self, answers: Sequence[Answer]) -> float:
        return fmean([score_of(answer, self._dimension) or 0 for answer in answers])


def round_up(estimate: float) -> int:
    """To two digits, and at least to tens, as befits an estimate."""
    step: int = 10 ** max(len(str(math.ceil(estimate))) - 2, 1)
    return math.ceil(estimate / step) * step


def _row(agreed: Sequence[float], scores: Sequence[float], means: Sequence[float]) -> Row:
    row = Row(transcripts=len(agreed), agreement=round(fmean(agreed), 6))
    if means:
        rank = spearman(scores, means)
        row.spearman = None if rank is None else round(rank, 6)
        row.error = round(math.dist(scores, means) / math.sqrt(len(means)), 6)
    return row


def _lead(one: Row, other: Row) -> float:
    if one.spearman is None or other.spearman is None:
        return one.agreement - other.agreement
    return one.spearman - other.spearman


def _by_task(values: list[float], tasks: Sequence[str] | None) -> list[float]:
    groups: dict[object, list[float]] = defaultdict(list)
    for task, value in zip(tasks or range(len(values)), values, strict=True):
        groups[task].append(value)
    return [fmean(group) for group in groups.values()]


def _labels_to_tell(steps: Sequence[float], have: int) -> int | None:
    """If the difference is as it seems. None where it is too small to be worth the work."""
    if abs(mean := fmean(steps)) < _NOTICEABLE:
        return None
    needed = ((Z + _POWER) * pstdev(steps) / mean) ** 2 * have / len(steps)
    return round_up(max(needed - have, have / 2)) if needed <= _MOST_LABELS else None
