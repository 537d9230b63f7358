"""The words of `vocabulary.toml`, which tell what a figure is given for, as patterns."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from evalkit.support.digest import digest
from evalkit.text.folding import UNSPACED

_LETTER = "[a-zäöüßé]"
_CHINESE = re.compile(f"[{UNSPACED}]")


def words(entries: str) -> re.Pattern[str]:
    """A pattern for any of `entries`, which are written as in `vocabulary.toml`."""
    latin, chinese = list[str](), list[str]()
    for entry in sorted(entries.split(), key=len, reverse=True):
        pattern = entry.replace("_", "[ -]")
        for umlaut, spelled in ("ä", "ae"), ("ö", "oe"), ("ü", "ue"), ("ß", "ss"):
            pattern = pattern.replace(umlaut, f"(?:{umlaut}|{spelled})")
        pattern = pattern.replace("*", f"{_LETTER}*")
        (chinese if _CHINESE.search(entry) else latin).append(pattern)
    whole = [rf"(?<!{_LETTER})(?:{'|'.join(latin)})(?!{_LETTER})"] if latin else []
    return re.compile("|".join([*whole, *chinese]), re.IGNORECASE)


class Thing(NamedTuple):
    """Something that support agents give figures for."""

    name: str
    dimension: str | None
    """What its figures measure; None for anything."""
    names: re.Pattern[str]
    hints: re.Pattern[str]
    """Words that go with it, but also with other things: much "lasts" or is "long"."""


def _things(table: dict[str, dict[str, str]]) -> list[Thing]:
    return [
        Thing(
            name, row.get("dimension"), words(row["names"]), words(row.get("hints", row["names"]))
        )
        for name, row in table.items()
    ]


_FILE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

SERVICES = _things(_FILE["services"])
THINGS = {thing.name: thing for thing in [*SERVICES, *_things(_FILE["features"])]}
CONDITIONS = words(_FILE["conditions"])
USUAL_CONDITIONS = words(_FILE["usual_conditions"])
DURING_ALARM = words(_FILE["during_alarm"])
ALTERNATIVES = words(_FILE["alternatives"])
HEDGES = words(_FILE["hedges"])
ADVICE = words(_FILE["advice"])
COURTESY = words(_FILE["courtesy"])
GENERAL = words(_FILE["general"])
ROLES = {
    role: [re.compile(side, re.IGNORECASE) for side in sides]
    for role, sides in _FILE["roles"].items()
}
VERSION = digest(_FILE)
"""It changes with any of the words."""
