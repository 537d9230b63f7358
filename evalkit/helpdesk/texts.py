"""The words of the shift in one language, from `wording/<language>.yaml`."""

from functools import cache
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel

from evalkit.rubric.loading import load_yaml
from evalkit.support.errors import JudgeError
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


def topic_of(ticket: str) -> tuple[str, str]:
    """The figure that a product question asks for, and all ways in which customers ask for it."""
    for language in get_args(Language):
        for topic, wordings in texts(language).questions.items():
            if any(body in ticket for _, body in wordings):
                return topic, "\n".join(part for wording in wordings for part in wording)
    raise JudgeError("this is no product question of a helpdesk shift")
