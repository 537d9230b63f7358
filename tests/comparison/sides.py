"""Small runs to compare. An answer passes if it says "sorry", and "guarantee" breaks a rule."""

from typer.testing import CliRunner

import evalkit
from evalkit.cli.app import app
from evalkit.support.errors import JudgeError
from tests.inspecting import Scripted, chat, rubric

ANSWERS = {"p": "I am sorry.", "f": "Go away.", "g": "I am sorry, I guarantee it.", "e": "Boom."}
RULE = {"name": "no-promise", "check": "forbids", "phrases": ["guarantee"], "severity": "minor"}
RUBRIC = rubric("empathy", rules=[RULE])


def _score(case):
    answer = case.transcript.turns[-1].text
    if answer == ANSWERS["e"]:
        raise JudgeError("the judge broke")
    return 5 if "sorry" in answer else 1


def run(folder, outcomes, prefix="t", rubric=RUBRIC, judge="scripted"):
    """A letter of `ANSWERS` a task, or a string of them for its trials; `-` leaves the task out."""
    transcripts = [
        chat(f"Help {n}?", ANSWERS.get(x, x), id=f"{prefix}{n}.{k}", task=f"{prefix}{n}", trial=k)
        for n, trials in enumerate(outcomes)
        for k, x in enumerate(trials)
        if x != "-"
    ]
    return evalkit.score(transcripts, rubric=rubric, judge=Scripted(_score, name=judge), out=folder)


def cli(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])
