"""From what a user names to a judge."""

from collections.abc import Sequence
from pathlib import Path

from evalkit.judges.base import Judge, JudgeInfo, Prepares
from evalkit.llm.client import Client
from evalkit.options import Options
from evalkit.rubric.model import Rubric
from evalkit.support.errors import SetupError

JudgeChoice = str | Path | Judge
"""`local`, a trained judge's file, a litellm model name, or a judge itself."""


def listed(judge: JudgeChoice | Sequence[JudgeChoice]) -> list[JudgeChoice]:
    """One choice, or those of a panel, as a list."""
    return [judge] if isinstance(judge, str) or not isinstance(judge, Sequence) else [*judge]


def choose_judge(choice: JudgeChoice, client: Client, options: Options) -> Judge:
    """Only the judge that is chosen is imported: each kind has heavy needs of its own."""
    if isinstance(choice, Judge):
        return choice
    if isinstance(trained := getattr(choice, "judge", None), Judge):  # what `train` returned
        return trained
    if not isinstance(choice, str | Path) or not str(choice).strip() or choice == "none":
        raise SetupError(
            f"{choice!r} cannot judge here: give local, a trained judge's file, a model name, "
            "or an object with `name` and `async judge(case)`"
        )
    if choice == "local":
        from evalkit.judges.local import LocalJudge

        return LocalJudge(options.encoder, options.language)
    if isinstance(choice, Path) or choice.lower().endswith(".json") or Path(choice).is_file():
        from evalkit.judges.trained import TrainedJudge

        return TrainedJudge.load(Path(choice), options.encoder, options.language)
    from evalkit.judges.llm import LlmJudge

    return LlmJudge(choice, client, options)


def describe(judge: Judge, rubric: Rubric) -> JudgeInfo:
    """What reports say about `judge`. It may refuse the rubric."""
    return judge.prepare(rubric) if isinstance(judge, Prepares) else JudgeInfo(name=judge.name)
