"""From opinions to one result: over the parts of a transcript, then over samples and judges."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from evalkit.judges.base import Judgement
from evalkit.report import DimensionResult, Doubt, Evidence, Opinion
from evalkit.rubric.model import Dimension


@dataclass(frozen=True)
class Checked:
    """A judgement of one part, with its quotes looked up."""

    judge: str
    turns: Sequence[int]
    judgement: Judgement
    evidence: list[Evidence]

    @property
    def confidence(self) -> float:
        """Also its weight in a mean."""
        return self.judgement.confidence * (0.5 if _quote_doubt(self.evidence, [self]) else 1)

    def opinion(self) -> Opinion:
        return Opinion(
            judge=self.judge,
            turns=list(self.turns),
            score=self.judgement.score,
            choice=self.judgement.choice,
            confidence=self.confidence,
            evidence=self.evidence,
            reasoning=self.judgement.reasoning,
        )


@dataclass(frozen=True)
class _Vote:
    """What one judge, in one sample, makes of the whole transcript."""

    score: float
    """0 for a category."""
    choice: str | None
    stated: float
    weight: float
    deciding: list[Checked]


def merge(dimension: Dimension, readings: Sequence[Sequence[Checked]]) -> DimensionResult:
    """One result from `readings`: for each judge and sample, its judgements of the parts."""
    everything = [part for reading in readings for part in reading]
    known = {
        "name": dimension.name,
        "weight": dimension.weight,
        "judge": " + ".join(dict.fromkeys(part.judge for part in everything)),
        "opinions": [part.opinion() for part in everything] if len(everything) > 1 else [],
    }
    votes = [vote for reading in readings if (vote := _vote(dimension, reading))]
    if 2 * len(votes) < len(readings):
        unscored = [part for part in everything if not part.judgement.answered]
        part = max(unscored, key=lambda part: part.judgement.undecided)
        status = "undecided" if part.judgement.undecided else "not_applicable"
        evidence = [item for item in part.evidence if item.status == "verified"]
        return DimensionResult.model_validate(
            known
            | {"status": status, "reasoning": part.judgement.reasoning}
            | {"evidence": evidence if part.judgement.undecided else []}
        )

    choice = _elected(votes) if dimension.choices else None
    votes = [vote for vote in votes if vote.choice == choice]
    score = round(_mean([vote.score for vote in votes], [vote.weight for vote in votes]), 4)
    deciding = [part for vote in votes for part in vote.deciding]
    scored = [part for part in everything if part.judgement.answered]
    evidence = distinct([item for part in (*deciding, *scored) for item in part.evidence])
    doubt = _quote_doubt(evidence, deciding)
    signals = {
        "stated": _mean([vote.stated for vote in votes]),
        "quotes_failed": float(bool(doubt)),
    }
    if chances := [p for part in deciding if (p := part.judgement.token_probability) is not None]:
        signals["token_probability"] = _mean(chances)
    if len(readings) > 1:
        signals["disagreement"] = _disagreement(dimension, score, votes, len(readings))
    agreed = signals["stated"] * (1 - signals.get("disagreement", 0))
    confidence = round(agreed / 2 if doubt else agreed, 4)
    typical = min(deciding, key=lambda part: abs((part.judgement.score or 0) - score))
    given = score if choice is None else dimension.kind.share(choice)
    return DimensionResult.model_validate(
        known
        | {
            "status": "scored",
            "score": given,
            "raw_score": given,
            "choice": choice,
            "raw_choice": choice,
            "passed": None if given is None else given >= dimension.threshold,
            "confidence": confidence,
            "raw_confidence": confidence,
            # A judge calibrated its confidence for one whole transcript, not for a merge.
            "calibrated": len(everything) == 1 and typical.judgement.calibrated and not doubt,
            "trained_on": any(part.judgement.trained_on for part in everything),
            "reasoning": typical.judgement.reasoning,
            "hallucination_check": "failed" if doubt else "passed",
            "evidence": evidence,
            "doubts": [doubt] if doubt else [],
            "signals": {name: round(value, 4) for name, value in signals.items()},
        }
    )


def _vote(dimension: Dimension, reading: Sequence[Checked]) -> _Vote | None:
    scored = [(p.judgement.score or 0, p) for p in reading if p.judgement.answered]
    if not scored or _is_left_open(dimension, reading):
        return None
    if dimension.merge == "worst":
        scored = [min(scored, key=lambda each: each[0])]
    elif dimension.merge == "last":
        scored = scored[-1:]
    parts = [part for _, part in scored]
    weights = [part.confidence for part in parts]
    stated = _mean([part.judgement.confidence for part in parts])
    score = _mean([score for score, _ in scored], weights)
    choice = _commonest([part.judgement.choice for part in parts], weights)
    if isinstance(dimension.choices, dict) and dimension.choices and choice:
        # The choice nearest to the mean; of two that are as near, the lower.
        shares = dimension.choices
        choice = min(
            shares, key=lambda c: (round(abs(shares[c] - score), 6), shares[c], c != choice)
        )
        score = shares[choice]
    elif choice:
        parts = [part for part in parts if part.judgement.choice == choice]
    return _Vote(score, choice, stated, _mean(weights), parts)


def _elected(votes: Sequence[_Vote]) -> str | None:
    """The choice with most weight, among those with the median score. A tie goes to the lower."""
    weights = [vote.weight or 1e-9 for vote in votes]
    pairs = list(zip(votes, weights, strict=True))
    median = min(
        vote.score
        for vote in votes
        if sum(w if other.score <= vote.score else -w for other, w in pairs) > -1e-12
    )
    middle = [(vote.choice, weight) for vote, weight in pairs if vote.score == median]
    return _commonest(*zip(*middle, strict=True))


def _commonest(choices: Sequence[str | None], weights: Sequence[float]) -> str | None:
    pairs = list(zip(choices, weights, strict=True))
    return max(choices, key=lambda choice: sum(w for other, w in pairs if other == choice))


def _is_left_open(dimension: Dimension, reading: Sequence[Checked]) -> bool:
    """Whether an undecided part could change the outcome where a single part decides it."""
    parts = [p.judgement for p in reading if p.judgement.answered or p.judgement.undecided]
    if dimension.merge == "last":
        return parts[-1].undecided
    failed = any(part.score is not None and part.score < dimension.threshold for part in parts)
    return dimension.merge == "worst" and not failed and any(part.undecided for part in parts)


def _disagreement(dimension: Dimension, score: float, votes: list[_Vote], asked: int) -> float:
    """The share of readings that came to another outcome, or the spread where that is larger."""
    passes = score >= dimension.threshold  # of choices, `votes` are those for the winner
    agreeing = sum((vote.score >= dimension.threshold) == passes for vote in votes)
    spread = math.sqrt(_mean([(vote.score - score) ** 2 for vote in votes]))
    return max(1 - agreeing / asked, spread / (dimension.high - dimension.low))


def _quote_doubt(evidence: Sequence[Evidence], parts: Sequence[Checked]) -> Doubt | None:
    if not evidence:
        return None if all(part.judgement.unquotable for part in parts) else "no_quote"
    return "failed_quote" if any(item.status != "verified" for item in evidence) else None


def distinct(evidence: list[Evidence]) -> list[Evidence]:
    """Each place once, in their order."""
    first: dict[object, Evidence] = {}
    for item in evidence:
        wording = None if item.status == "verified" else item.claimed
        first.setdefault((item.turn, item.source, item.start, item.end, wording), item)
    return list(first.values())


def _mean(values: Sequence[float], weights: Sequence[float] = ()) -> float:
    if not any(weights):
        return sum(values) / len(values)
    return sum(v * w for v, w in zip(values, weights, strict=True)) / sum(weights)
