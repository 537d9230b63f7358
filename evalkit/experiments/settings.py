"""An experiment file together with the command's flags: all that is fixed before it runs."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evalkit.comparison.writing import check_outputs
from evalkit.experiments.file import Experiment, Variant, beside
from evalkit.inspector import QualityInspector
from evalkit.options import Connection, ExperimentOptions, Options
from evalkit.rubric.loading import built_in_rubrics, load_rubric, load_yaml
from evalkit.rules.plugins import load_plugin
from evalkit.runs.plan import Plan
from evalkit.runs.run import Run
from evalkit.runs.scoring import carry_out
from evalkit.store.budget import Allowance
from evalkit.support.errors import SetupError
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")


class Settings:
    """Scores each variant's transcripts into its own run, all from one budget."""

    def __init__(
        self, file: Path, out: str | os.PathLike[str] | None, flags: Mapping[str, Any]
    ) -> None:
        self.file = file
        self.flags = ExperimentOptions.of(**flags)
        written = load_yaml(file, Experiment)
        self.experiment = written.model_copy(update={"model": self.flags.model or written.model})
        name = file.resolve().parent.name if file.stem == "experiment" else file.stem
        self.folder = Path("reports", name) if out is None else Path(out).expanduser()
        runs = [self.folder / variant.name for variant in written.variants]
        check_outputs(self.folder, runs, self.flags)
        # A run's failures are put to the test that they failed, unless the file names another.
        sources = [Run(beside(file, case.failures)) for case in written.cases if case.failures]
        self.sources = list({run.folder: run for run in sources}.values())
        named = written.rubric
        if sources and "rubric" not in written.model_fields_set:
            self.rubric = sources[0].setup.rubric
        else:
            self.rubric = load_rubric(named if named in built_in_rubrics() else beside(file, named))
        for run in sources:
            if run.folder.resolve() in [folder.resolve() for folder in (self.folder, *runs)]:
                raise SetupError(f"{run.folder} holds the failures; give another --out")
        self.allowance = Allowance.of(self.flags)
        self._rules = [rule for name in written.plugins for rule in load_plugin(beside(file, name))]

    def inspector(self, variant: Variant) -> QualityInspector:
        """Making one finds a wrong judge or option before anything is spent."""
        judges, options = self._judges(variant), self.options(variant)
        return QualityInspector(self.rubric, judges, rules=self._rules, **dict(options))

    def options(self, variant: Variant) -> Options:
        values: dict[str, Any] = {}
        for layer in (self.experiment.options, variant.options):
            values |= layer.model_dump(exclude_unset=True)
        values = {k: beside(self.file, v) if isinstance(v, Path) else v for k, v in values.items()}
        shared = {*Connection.model_fields, "language"}
        flags = self.flags.model_dump(include=shared, exclude_unset=True, exclude_none=True)
        # A variant's own server and price are part of what it is.
        own = variant.options.model_fields_set & {"api_base", "price"}
        return Options.of(**values | {k: v for k, v in flags.items() if k not in own})

    def plan(self, variant: Variant, transcripts: Iterable[Transcript], cache: Path | None) -> Plan:
        keywords = {**dict(self.options(variant)), "budget": self.allowance, "cache": cache}
        judges, out = self._judges(variant), self.folder / variant.name
        return Plan.of([transcripts], self.rubric, judges, out, self._rules, keywords)

    def score(
        self,
        variant: Variant,
        transcripts: Iterable[Transcript],
        cache: Path | None,
        missing: Sequence[str] = (),
    ) -> Run:
        """`missing` names the conversations that failed, so that the run itself tells of them."""
        plan = self.plan(variant, transcripts, cache)
        run = carry_out(replace(plan, intake=replace(plan.intake, missing=missing)))
        if cause := run.summary.stopped:
            log.warning(
                "%s was not judged in full: %s. The same command resumes", variant.name, cause
            )
        return run

    def _judges(self, variant: Variant) -> list[str]:
        if self.flags.judge and not variant.judge:
            return list(self.flags.judge)
        if self.sources and "judge" not in self.experiment.model_fields_set:
            run = self.sources[0]
            run.setup.check_server(self.options(variant).api_base, run.folder)
            return self._judges_of(run)
        return [
            str(beside(self.file, name)) if name.lower().endswith(".json") else name
            for name in variant.judge or self.experiment.judge
        ]

    def _judges_of(self, run: Run) -> list[str]:
        judges = [each for each in run.setup.judges if each.part != "fallback"]
        if any(each.part != "judge" or each.kind in ("trained", "custom") for each in judges):
            raise SetupError(
                f"{self.file}: {run.folder} was judged by {run.setup.judge}; set `judge`"
            )
        return [each.name for each in judges] or ["none"]
