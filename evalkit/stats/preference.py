"""What a judge's choices between two transcripts, asked in both orders, say and hide."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from evalkit.stats.intervals import Rate, rate

Side = Literal["baseline", "candidate", "tie"]
Choices = tuple[Side, Side]
"""The winner with the baseline shown first, and with the candidate shown first."""


class Preference(BaseModel):
    """The wins, and the judge's biases. An unbiased judge has about half in both."""

    wins: dict[Side, int]
    """A choice that changes with the order is a tie."""
    consistent: Rate
    """The pairs with the same choice in both orders."""
    first_shown: Rate
    """Of all choices but ties, those for the transcript that was shown first."""
    longer: Rate
    """Of the pairs with a winner and unequal lengths, those won by the longer transcript."""


def winner(choices: Choices) -> Side:
    return choices[0] if choices[0] == choices[1] else "tie"


def preference(pairs: Sequence[Choices], longer: Sequence[Side]) -> Preference:
    """The wins and biases over these pairs. `longer` says for each pair which side wrote more."""
    winners = [winner(choices) for choices in pairs]
    chosen = sum(side != "tie" for choices in pairs for side in choices)
    first = sum((one == "baseline") + (other == "candidate") for one, other in pairs)
    decided = [pair for pair in zip(winners, longer, strict=True) if "tie" not in pair]
    sides: tuple[Side, ...] = ("baseline", "candidate", "tie")
    return Preference(
        wins={side: winners.count(side) for side in sides},
        consistent=rate(sum(one == other for one, other in pairs), len(pairs)),
        first_shown=rate(first, chosen),
        longer=rate(sum(won == long for won, long in decided), len(decided)),
    )
