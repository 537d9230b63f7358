"""From a score and the judge's signals to the chance that a person agrees with its verdict."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

PROBABILITIES = frozenset({"stated", "token_probability"})
"""The signals that enter as log-odds. The others are shares, and enter as they are."""

# The standard deviation of each weight before any label is seen. They keep a map that was
# fitted to a few dozen labels modest, and hardly matter from a few hundred on.
_PRIORS = {"intercept": 2.0, "position": 2.0, "lean": 1.0, "rule_failed": 3.0}
_LOG_ODDS_PRIOR, _SHARE_PRIOR = 1.0, 2.0


class Cues(NamedTuple):
    """What is known of one judgement."""

    position: float
    """The score, from 0 at the bottom of its scale to 1 at the top."""
    lean: int = 0
    """1 where the judge itself passed the case and -1 where it failed it. The signals tell
    how sure it was of that."""
    signals: Mapping[str, float] = {}
    rule_failed: bool = False
    """A rule that names the dimension failed."""


class ConfidenceMap(BaseModel):
    """A logistic model of the chance that one rater, drawn at random, passes a case."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    intercept: float
    position: float
    lean: float = 0
    rule_failed: float = 0
    signals: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """Each signal's usual value, which stands in where it is missing, and its weight."""

    @classmethod
    def fit(cls, cues: Sequence[Cues], approval: Sequence[float]) -> Self:
        """`approval` is, for each case, the share of its raters who passed it."""
        import numpy as np
        from sklearn.linear_model import LogisticRegression

        usual = {
            name: fmean(_signal(name, cue.signals[name]) for cue in cues if name in cue.signals)
            for name in sorted({name for cue in cues for name in cue.signals})
        }
        priors = list(_PRIORS.values())
        priors += [_LOG_ODDS_PRIOR if name in PROBABILITIES else _SHARE_PRIOR for name in usual]
        rows = np.array([_features(cue, usual) for cue in cues]) * priors
        # As in Platt scaling, no label is taken as certain: ten of ten make 92%, not 100%.
        shares = (np.asarray(approval, dtype=float) * len(rows) + 1) / (len(rows) + 2)
        # Each case enters twice, as passed and as failed, weighted by its raters' shares.
        model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-6).fit(
            np.vstack([rows, rows]),
            np.repeat([1, 0], len(rows)),
            sample_weight=np.concatenate([shares, 1 - shares]),
        )
        weights = (model.coef_[0] * priors).round(6).tolist()
        signals = {
            name: (round(value, 6), weight)
            for (name, value), weight in zip(usual.items(), weights[len(_PRIORS) :], strict=True)
        }
        return cls(**dict(zip(_PRIORS, weights, strict=False)), signals=signals)

    def approval(self, cues: Cues) -> float:
        """The chance that a rater passes the case."""
        usual = {name: value for name, (value, _) in self.signals.items()}
        weights = [self.intercept, self.position, self.lean, self.rule_failed]
        weights += [weight for _, weight in self.signals.values()]
        odds = sum(w * x for w, x in zip(weights, _features(cues, usual), strict=True))
        return (1 + math.tanh(odds / 2)) / 2

    def confidence(self, cues: Cues, passed: bool) -> float:
        """The chance that a rater agrees with `passed`."""
        chance = self.approval(cues)
        return round(chance if passed else 1 - chance, 4)


def _features(cues: Cues, usual: Mapping[str, float]) -> list[float]:
    surprises = [
        _signal(name, cues.signals[name]) - value if name in cues.signals else 0.0
        for name, value in usual.items()
    ]
    fixed = [1.0, _log_odds(cues.position, 0.02), cues.lean, cues.rule_failed]
    return fixed + [cues.lean * surprise for surprise in surprises]


def _signal(name: str, value: float) -> float:
    return _log_odds(value, 0.0001) if name in PROBABILITIES else value


def _log_odds(share: float, edge: float) -> float:
    """Log-odds that stay finite, and in order, up to 0 and 1."""
    share = min(max(share, 0.0), 1.0)
    return math.log((share + edge) / (1 - share + edge))
