"""What a cascade costs and how well it agrees, at each share that it may send to the model."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from evalkit.calibration.gain import Guess
from evalkit.judges.cascade import SPOT_CHECKS, CascadePlan
from evalkit.labels.agreement import commonest_side, support
from evalkit.labels.label import Answer
from evalkit.learning.folds import Trial
from evalkit.rubric.model import Dimension
from evalkit.stats.intervals import rate, wilson
from evalkit.support.errors import SetupError
from evalkit.text.tables import Table
from evalkit.words import Words

_SHOWN = (0, 5, 10, 20, 30, 50, 100)  # percent
_LEAST = round(100 * SPOT_CHECKS)
_ALL = 1.01  # no confidence reaches this


@dataclass(frozen=True)
class Wish:
    """What the user asks of a cascade: one of these, or none for no cascade."""

    share: float | None = None
    cost: float | None = None
    agreement: float | Literal["model"] | None = None

    def __post_init__(self) -> None:
        if sum(value is not None for value in vars(self).values()) > 1:
            raise SetupError("give only one of --share, --cost and --agreement")
        if self.share is not None and not SPOT_CHECKS <= self.share <= 1:
            raise SetupError(f"--share lies from {SPOT_CHECKS} to 1, as in 0.1, not {self.share:g}")
        wanted = self.agreement
        if wanted not in (None, "model") and (
            isinstance(wanted, str) or not 0 < (wanted or 0) <= 1
        ):
            raise SetupError(f"--agreement is a share such as 0.8, or `model`, not {wanted}")

    def __bool__(self) -> bool:
        return any(value is not None for value in vars(self).values())

    def most(self, usd: float | None) -> float | None:
        """The share that may be sent, if 1,000 transcripts cost `usd` at the model."""
        if self.cost is None:
            return self.share
        if usd is None:
            raise SetupError("the run does not tell what its model costs: give --share, not --cost")
        if not self.cost >= SPOT_CHECKS * usd:
            least = Words().usd(SPOT_CHECKS * usd)
            raise SetupError(f"--cost is too low: the spot checks alone take {least} for 1,000")
        return min(self.cost / usd, 1)


@dataclass(frozen=True)
class Paths:
    """One learnt dimension's held-out answers, by row: without the model, and with it."""

    dimension: Dimension
    own: Trial
    sent: Mapping[int, Guess | None]
    model: Mapping[int, Guess | None] | None
    labels: Mapping[int, Sequence[Answer]]
    """What agreement is measured against. Empty where it is not measured."""


@dataclass(frozen=True)
class Point:
    """A cascade, on held-out transcripts."""

    share: float
    """Sent to the model, with the spot checks."""
    below: float
    usd: float | None
    """For 1,000 transcripts."""
    agreement: float
    low: float
    high: float


class Curve:
    """The cascades that a trained judge can lead, from sending nothing to sending everything."""

    def __init__(self, paths: Sequence[Paths], usd: float | None) -> None:
        self._paths, self._usd = paths, usd
        rows = paths[0].own.confidence
        self._sure = {row: min(each.own.confidence[row] for each in paths) for row in rows}
        self._ranked = sorted(self._sure.values())
        measured = [each for each in paths if each.labels and each.sent]
        self._kept = _agreed(measured, [each.own.guesses for each in measured])
        self._sent = _agreed(measured, [each.sent for each in measured])
        self.transcripts = len(self._sent)
        self.model = fmean(_agreed(measured, [p.model or p.sent for p in measured]).values())
        """The agreement of the model alone."""
        self.points = {n: self._point(n / 100) for n in (0, *range(_LEAST, 101))}
        """By the most that they may send, in percent."""

    def choose(self, wish: Wish) -> Point:
        """For a wanted agreement, the least share from which on it is always reached."""
        if (share := wish.most(self._usd)) is not None:
            return self._point(share)
        wanted = self.model if isinstance(wish.agreement, str) else wish.agreement or 0
        points = [self.points[n] for n in range(100, _LEAST - 1, -1)]
        short = next((n for n, p in enumerate(points) if p.agreement < wanted - 1e-9), len(points))
        if not short:
            logging.getLogger("evalkit").warning(
                f"an agreement of {wanted:.1%} is out of reach: it is {points[0].agreement:.1%} "
                "where the model is always asked, as it will be"
            )
        return points[max(short - 1, 0)]

    def plan(self, point: Point) -> CascadePlan:
        confirmed = {}
        for each in self._paths:
            pairs = [
                (own.side, sent.side)
                for row, sent in each.sent.items()
                if sent and (own := each.own.guesses[row]) and self._sure[row] >= point.below
            ]
            confirmed[each.dimension.name] = rate(sum(a == b for a, b in pairs), len(pairs))
        unsure = rate(sum(sure < point.below for sure in self._ranked), len(self._ranked))
        return CascadePlan(below=point.below, unsure=unsure, confirmed=confirmed)

    def table(self, chosen: Point | None) -> Table:
        words = Words()

        def row(name: str, usd: float | None, agreement: float) -> list[str]:
            interval = words.span(*wilson(agreement, self.transcripts))
            return [name, "–" if usd is None else words.usd(usd), f"{agreement:.1%}", interval]

        shown = {words.percent(p.share): p for p in [*map(self.points.get, _SHOWN), chosen] if p}
        return [
            ["sent to the model", "cost of 1,000", "agreement", "95%"],
            *(
                row(f"{name} (chosen)" if point is chosen else name, point.usd, point.agreement)
                for name, point in sorted(shown.items(), key=lambda each: each[1].share)
            ),
            row("the model alone", self._usd, self.model),
        ]

    def _point(self, most: float) -> Point:
        checks = SPOT_CHECKS if most else 0
        place = int((most - checks) / (1 - checks) * len(self._ranked) + 1e-9)
        below = self._ranked[place] if place < len(self._ranked) else _ALL
        unsure = fmean(sure < below for sure in self._ranked)
        share = unsure + checks * (1 - unsure)
        agreement = fmean(
            sent if self._sure[row] < below else checks * sent + (1 - checks) * self._kept[row]
            for row, sent in self._sent.items()
        )
        usd = None if self._usd is None else share * self._usd
        return Point(share, below, usd, agreement, *wilson(agreement, self.transcripts))


def _agreed(
    paths: Sequence[Paths], answers: Sequence[Mapping[int, Guess | None]]
) -> dict[int, float]:
    """For each labelled row that the model answered, the mean agreement over its dimensions."""
    found = defaultdict(list)
    for each, guesses in zip(paths, answers, strict=True):
        usual = Guess(commonest_side(each.labels.values(), each.dimension))
        for row in sorted(each.labels.keys() & each.sent.keys()):
            side = (guesses[row] or usual).side
            found[row].append(support(side, each.labels[row], each.dimension))
    return {row: fmean(shares) for row, shares in found.items()}
