"""The account of a reading: what a person checks at a glance."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from evalkit.text.plain import shortened
from evalkit.transcript import Transcript

_SHOWN = 6
_NAMES_KEPT = 1000


@dataclass
class Account:
    """What was read, how, and what was left out. `str()` gives it as a few lines."""

    transcripts: int = 0
    formats: Counter[str] = field(default_factory=Counter)
    """The number of transcripts in each format."""
    turns: Counter[str] = field(default_factory=Counter)
    """The number of turns with each role."""
    agents: Counter[str] = field(default_factory=Counter)
    """The number of turns of each agent who has a name."""
    found: dict[str, str] = field(default_factory=dict)
    """The column or key of each field that was found from its values."""
    left_out: Counter[str] = field(default_factory=Counter)
    doubtful: int = 0
    """The number of transcripts that `score` would refuse."""

    def count(self, transcript: Transcript, format: str) -> None:
        self.transcripts += 1
        self.formats[format] += 1
        turns, agents = self.turns, self.agents
        for turn in transcript.turns:
            turns[turn.role] += 1
            if turn.speaker and turn.role == "agent" and len(agents) < _NAMES_KEPT:
                agents[turn.speaker] += 1

    def __str__(self) -> str:
        agents = [name for name, _ in self.agents.most_common()]
        if self.turns["agent"] > self.agents.total():
            agents.insert(0, "the turns that the input marks as the agent's")
        lines = {
            "format": _some((name for name, _ in self.formats.most_common()), "; "),
            "found": _some(f"{field} in {name!r}" for field, name in self.found.items()),
            "transcripts": f"{self.transcripts:,}",
            "turns": ", ".join(f"{n:,} {role}" for role, n in self.turns.most_common()),
            "agent": _some(agents) or "nobody",
            "left out": _some(f"{what} ({n:,})" for what, n in self.left_out.most_common())
            or "nothing",
            "doubtful": f"{self.doubtful:,}, which will not be scored" if self.doubtful else "",
        }
        return "\n".join(f"{name:<12} {text}" for name, text in lines.items() if text)


def _some(names: Iterable[str], between: str = ", ") -> str:
    found = [shortened(" ".join(name.split()), 70) for name in names]
    more = f" and {len(found) - _SHOWN:,} more" if len(found) > _SHOWN else ""
    return between.join(found[:_SHOWN]) + more
