"""Read the corpus that the built-in dimensions are fitted to. Its README gives the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from evalkit.judges.builtin.acts import ACTS
from evalkit.judges.passages import Passage, Speaker, passages
from evalkit.support.errors import SetupError
from evalkit.transcript import Transcript, Turn

_HEADER = re.compile(r"= solution (?:none|(?P<solution>[\d.]+)(?P<open> open)?), empathy (\S+)")
_TAG = re.compile(r"\[([a-z]+)\] ?")
_ROLES: dict[str, Speaker] = {"C": "customer", "A": "agent"}


@dataclass
class Sample:
    """A dialogue, or a single turn, with the labels that it has."""

    turns: list[Turn] = field(default_factory=list)
    tags: dict[Passage, list[str]] = field(default_factory=dict)
    """What each sentence does. One that spans two tags has both."""
    empathy: float | None = None
    solution: float | None = None
    is_open: bool = False

    @property
    def said(self) -> list[Passage]:
        return passages(Transcript(id="sample", turns=self.turns), range(len(self.turns)))

    def add(self, line: str) -> None:
        role = _ROLES[line[0]]
        _, *parts = _TAG.split(line[2:].strip())
        text, ends = "", []
        for tag, words in zip(parts[::2], parts[1::2], strict=True):
            if tag not in ACTS[role]:
                raise ValueError(f"the {role} has no tag {tag}")
            chinese = ord(words.strip()[-1]) > 0x2E80
            ends.append((tag, len(text), len(text := text + (words.strip() if chinese else words))))
        self.turns.append(Turn(role=role, text=text))
        end = 0
        for passage in self.said:
            if passage.turn == len(self.turns) - 1:
                start = text.index(passage.text, end)
                end = start + len(passage.text)
                self.tags[passage] = [tag for tag, a, b in ends if a < end and start < b - 1]


def read_corpus(folder: Path) -> list[Sample]:
    """The dialogues, the lines and the messages scored for tone."""
    samples: list[Sample] = []
    for path in sorted(folder.glob("*-*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            try:
                if line.strip():
                    _read(line, path.name.partition("-")[0], samples)
            except (ValueError, LookupError) as error:
                raise SetupError(f"{path}:{number}: {error}") from None
    return samples


def _read(line: str, kind: str, samples: list[Sample]) -> None:
    if kind == "tone":
        score, text = line.split(" ", 1)
        samples.append(Sample([Turn(role="agent", text=text)], empathy=float(score)))
    elif header := _HEADER.fullmatch(line.strip()):
        solution = float(header["solution"]) if header["solution"] else None
        samples.append(Sample([], {}, float(header[3]), solution, bool(header["open"])))
    else:
        if kind == "lines":
            samples.append(Sample())
        samples[-1].add(line)
