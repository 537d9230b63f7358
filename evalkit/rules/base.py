"""What a rule is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from evalkit.report import Evidence
from evalkit.rules.facts import Facts
from evalkit.transcript import Transcript


@dataclass(frozen=True)
class Finding:
    """What a check found, in words and places."""

    passed: bool
    message: str = ""
    evidence: Sequence[Evidence] = ()
    fault: str = ""


@runtime_checkable
class Rule(Protocol):
    """A rule in Python. It may also have a `severity`, a `penalty` and a `dimension`."""

    @property
    def name(self) -> str: ...

    def check(self, transcript: Transcript) -> Finding | bool | None:
        """A finding, or just whether it passed; None where the rule does not apply."""


Check = Callable[[Facts], Finding | None]
"""Carries out one rule of a rubric. It raises `CheckError` where it cannot decide."""
