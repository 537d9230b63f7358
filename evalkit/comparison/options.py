"""The options of a comparison. Each field is a keyword of `compare` and a flag."""

from typing import Literal

from evalkit.options import Language, UserPath
from evalkit.runs.options import Spending

PairBy = Literal["task", "question"]
"""What makes transcripts one case: their `task`, or the customer's first message."""


class Outputs(Spending):
    """What `compare` and `experiment` share."""

    language: Language | None = None
    """Of the page's words and a judge's reasoning; by default the baseline's."""
    fail_on_regression: bool = False
    junit: UserPath | None = None
    markdown: UserPath | None = None


class CompareOptions(Outputs):
    pair_by: PairBy = "task"
    unpaired: bool = False
    pairwise: bool = False
    judge: str | None = None
    """The model that picks winners; by default the baseline's judge."""
    prompts: UserPath | None = None
