"""The words of the shift in one language, from `wording/<language>.yaml`."""

from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from evalkit.rubric.loading import load_yaml
from evalkit.words import Language

Category = Literal["frage", "stoerung", "rechnung", "recht", "spam"]
Wordings = list[tuple[str, str]]
"""Ways to write one ticket, each a subject and a body."""


class Article(BaseModel):
    """A part of the documentation, with `{name}` for each figure."""

    title: str
    text: str


class CheckWords(BaseModel):
    """All that a player is told about a check. None of it depends on the shift."""

    title: str
    passed: str
    failed: str


class Texts(BaseModel):
    """Everything that a player reads."""

    task: str
    policy: list[str]
    units: dict[str, str]
    documentation: list[Article]
    names: list[str]
    letters: list[str]
    questions: dict[str, Wordings]
    """By the figure that they ask for."""
    cases: dict[Category, Wordings]
    checks: dict[str, CheckWords]
    by_model: str
    by_stand_in: str
    page: dict[str, str]


@cache
def texts(language: Language) -> Texts:
    return load_yaml(Path(__file__).with_name("wording") / f"{language}.yaml", Texts)
