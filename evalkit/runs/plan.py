"""The arguments of `score`, checked before anything is read, written or spent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from evalkit.inspector import QualityInspector
from evalkit.judges.choose import JudgeChoice, listed
from evalkit.llm.client import Client
from evalkit.options import Options, RunOptions
from evalkit.render.own_files import REPORTS, check_own
from evalkit.rubric.loading import load_rubric
from evalkit.rubric.model import Rubric
from evalkit.rules.base import Rule
from evalkit.rules.plugins import load_plugin
from evalkit.runs.exports import check_exports
from evalkit.runs.intake import READING, Intake, stored_runs
from evalkit.store.runs import FILE
from evalkit.support.errors import SetupError


@dataclass(frozen=True)
class Plan:
    """What to read, what to judge it with, and where the results go."""

    intake: Intake
    rubric: Rubric
    judges: Sequence[JudgeChoice]
    rules: Sequence[Rule]
    folder: Path
    options: RunOptions
    named: bool
    """The user named the folder. Otherwise it is the first that `choose_folder` looks at."""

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
        for run in stored_runs(inputs):  # Otherwise a later `--append` would go in unmasked.
            kept = {"language": run.setup.language, **keywords}
            keywords = kept | {"redact": True} if run.setup.redacted else kept
        options = RunOptions.of(**{k: v for k, v in keywords.items() if k not in READING})
        reading = {name: keywords[name] for name in READING if name in keywords}
        intake = Intake(
            inputs, reading, redacted=options.redact, sample=options.sample, seed=options.seed
        )
        if options.append and options.sample:
            raise SetupError("a run that grows by --append cannot be a --sample: give only one")
        if options.batch and (options.workers or options.scheduler):
            raise SetupError("with --batch the provider does the work: leave out Dask's workers")
        if options.workers and options.scheduler:
            raise SetupError("--workers starts a cluster and --scheduler joins one: give only one")
        folder = intake.default_folder() if out is None else Path(out).expanduser()
        exports = [path for path in (options.junit, options.markdown) if path]
        intake.protect([folder, *(folder / name for name in (FILE, *REPORTS)), *exports])
        check_exports([folder], exports)
        if out is not None:
            check_own(folder, REPORTS)
        added = [rule for plugin in options.plugins for rule in load_plugin(plugin)]
        chosen = load_rubric(rubric), listed(judge), [*rules, *added]
        return cls(intake, *chosen, folder, options, named=out is not None)

    def inspector(self, client: Client) -> QualityInspector:
        options = dict(Options.within(self.options))
        return QualityInspector(
            self.rubric, self.judges, rules=self.rules, client=client, **options
        )
