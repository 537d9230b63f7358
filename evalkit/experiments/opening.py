"""One case of an experiment, ready to be played."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalkit.comparison.retest import Recorded
from evalkit.experiments.replay import Exchange
from evalkit.transcript import Transcript, Turn


@dataclass(frozen=True)
class Opening:
    """A conversation up to where the agent is to speak, or the customer if it has no turns."""

    start: Transcript
    goal: str | None = None
    """What a simulated customer wants. Without it, the agent answers once."""
    recording: Sequence[Turn] = ()
    """The whole conversation as it once went, of which `start` is the beginning."""
    given: Sequence[Exchange] = ()
    """The results that the case gives for declared tools."""
    recorded: Recorded | None = None
    """For a case from a run: the answer that is being replaced, and how it fared."""
