"""The arguments of `score`, checked before anything is read, written or spent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from evalkit.judges.choose import JudgeChoice, listed
from evalkit.rubric.loading import load_rubric
from evalkit.rubric.model import Rubric
from evalkit.rules.base import Rule
from evalkit.rules.plugins import load_plugin
from evalkit.runs.exports import check_exports
from evalkit.runs.intake import READING, Intake
from evalkit.runs.job import Job
from evalkit.runs.options import RunOptions
from evalkit.store.runs import FILE, REPORTS
from evalkit.support.errors import SetupError


@dataclass(frozen=True)
class Plan:
    """What to read, what to judge it with, and where the results go."""

    intake: Intake
    job: Job
    folder: Path
    options: RunOptions

    @classmethod
    def of(
        cls,
        inputs: Sequence[Any],
        rubric: str | Path | Rubric,
        judge: JudgeChoice | Sequence[JudgeChoice],
        out: str | Path | None,
        rules: Sequence[Rule],
        keywords: Mapping[str, Any],
    ) -> Self:
        intake = Intake(inputs, {name: keywords[name] for name in READING if name in keywords})
        options = RunOptions.of(**{k: v for k, v in keywords.items() if k not in READING})
        if options.workers and options.scheduler:
            raise SetupError("--workers starts a cluster and --scheduler joins one: give only one")
        folder = intake.default_folder() if out is None else Path(out).expanduser()
        exports = [path for path in (options.junit, options.markdown) if path]
        intake.protect([folder, *(folder / name for name in (FILE, *REPORTS)), *exports])
        check_exports([folder], exports)
        added = [rule for plugin in options.plugins for rule in load_plugin(plugin)]
        job = Job(load_rubric(rubric), listed(judge), [*rules, *added], options.judging())
        return cls(intake, job, folder, options)
