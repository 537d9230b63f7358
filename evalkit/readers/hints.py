"""What the user says about the input: `--map` and `--agent`."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from evalkit.support.errors import SetupError
from evalkit.transcript import Role

FIELDS = (
    *("id", "task", "trial", "role", "speaker", "text", "time", "offset", "order"),
    *("tool", "call_id", "arguments", "is_error"),
    *("chat", "question", "answer", "context", "expected", "state"),
)
_ROLES: dict[str, Role] = {
    role: role for role in ("customer", "agent", "system", "note", "tool_call", "tool_result")
}
_DATES = {"day-first": True, "month-first": False}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A column's or speaker's name without case, width, spaces and punctuation."""
    folded = unicodedata.normalize("NFKC", name).casefold().translate(_UMLAUTS)
    return re.sub(r"[\W_]+", "", folded) or folded


@dataclass(frozen=True)
class Hints:
    """Names that evalkit could not know by itself."""

    columns: dict[str, str] = field(default_factory=dict)
    """The column, or dotted JSON path, of each field that was mapped."""
    roles: dict[str, Role] = field(default_factory=dict)
    """The role of each speaker that was named. A name may hold `*`."""
    day_first: bool | None = None

    @classmethod
    def of(cls, map: Mapping[str, str] | Iterable[str] | None, agent: Iterable[str] | None) -> Self:
        """From a mapping or from `FIELD=NAME` strings, and from one or several agents' names."""
        agents = [agent] if isinstance(agent, str) else agent or ()
        roles: dict[str, Role] = {str(name): "agent" for name in agents}
        columns: dict[str, str] = {}
        day_first = None
        for target, name in _pairs(map):
            if not _is_target(target) and _is_target(name):
                target, name = name, target
            if target.lower() in FIELDS:
                columns[target.lower()] = name
            elif target.lower() in _ROLES:
                roles[name] = _ROLES[target.lower()]
            elif target.startswith(("expected.", "state.", "metadata.")):
                columns[target] = name
            elif target == "dates" and name in _DATES:
                day_first = _DATES[name]
            else:
                raise SetupError(
                    f"--map {target}={name}: write FIELD=COLUMN ({', '.join(FIELDS)}), "
                    f"ROLE=SPEAKER ({', '.join(_ROLES)}), or dates={'|'.join(_DATES)}"
                )
        return cls(columns, roles, day_first)


def _is_target(name: str) -> bool:
    return name.lower() in FIELDS or name.lower() in _ROLES or "." in name or name == "dates"


def _pairs(given: Mapping[str, str] | Iterable[str] | None) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        return [(str(target), str(name)) for target, name in given.items()]
    pairs = []
    for entry in [given] if isinstance(given, str) else given or ():
        for pair in re.split(r",(?=[^,=]+=)", entry):
            target, _, name = pair.partition("=")
            if not name.strip():
                raise SetupError(f"--map {pair}: write FIELD=COLUMN, such as text=Nachricht")
            pairs.append((target.strip(), name.strip()))
    return pairs
