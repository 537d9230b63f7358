"""A rubric in the making, with all that its author should check, and its commented YAML."""

import re
import textwrap
import unicodedata
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import yaml

_LONGEST_NAME = 40


class Note(NamedTuple):
    """Something about one place in the scorecard or the policy."""

    place: str
    text: str

    def __str__(self) -> str:
        return f"{self.place}: {self.text}"


@dataclass
class Entry:
    """A rule or a dimension, and the comment above it."""

    keys: dict[str, Any]
    comment: str = ""


@dataclass
class Draft:
    """The parts of a rubric, and what did not get into it as it stood."""

    settings: dict[str, Any]
    """The rubric's top-level keys, other than its lists."""
    about: str = ""
    """The comment that opens the file."""
    hint: str = ""
    """Lines that follow it as they are."""
    rules: list[Entry] = field(default_factory=list)
    dimensions: list[Entry] = field(default_factory=list)
    left_out: list[Note] = field(default_factory=list)
    assumed: list[Note] = field(default_factory=list)

    def new_name(self, words: str) -> str:
        """A name made of the first of `words`, which no rule or dimension has yet."""
        spelled = unicodedata.normalize("NFKC", words).lower()
        name = "-".join(re.findall(r"\w+", re.sub("['’]", "", spelled))) or "item"
        if len(name) > (most := _LONGEST_NAME if len(name.encode()) < 2 * len(name) else 16):
            whole_words = name[: most + 1].rpartition("-")[0]
            name = whole_words if 2 * len(whole_words) > most else name[:most]
        taken = {entry.keys["name"] for entry in self.rules + self.dimensions}
        names = (f"{name}-{number}" if number > 1 else name for number in count(1))
        return next(name for name in names if name not in taken)

    def as_yaml(self) -> str:
        blocks = [_comment(self.about) + self.hint + _yaml(self.settings)]
        for key, entries in (("rules", self.rules), ("dimensions", self.dimensions)):
            items = [_comment(entry.comment) + _yaml([entry.keys]) for entry in entries]
            blocks += [f"{key}:\n" + _indented("\n".join(items))] if items else []
        for title, notes in (("Assumed", self.assumed), ("Left out", self.left_out)):
            lines = [_comment(f"- {note}", "  ") for note in notes]
            blocks += [f"# {title}:\n" + "".join(lines)] if lines else []
        return "\n".join(blocks)


def free_place(wanted: Path, data: bytes) -> Path:
    """`wanted`, or `rubric-2.yaml` and so on where a file with other content has that name."""
    paths = (wanted.with_stem(f"{wanted.stem}-{n}") if n > 1 else wanted for n in count(1))
    return next(p for p in paths if not p.exists() or (p.is_file() and p.read_bytes() == data))


class _Dumper(yaml.SafeDumper):
    """Writes for people: no anchors, and lists indented under their key."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=96)


def _indented(text: str) -> str:
    return re.sub(r"(?m)^(?=.)", "  ", text)


def _comment(text: str, hanging: str = "") -> str:
    """Users' words stay a comment: no character of theirs can end the line."""
    printable = "".join(each if each.isprintable() else " " for each in text)
    lines = textwrap.wrap(printable, 94, subsequent_indent=hanging, break_on_hyphens=False)
    return "".join(f"# {line}\n" for line in lines)
