"""Compare runs: each candidate against the first."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evalkit.comparison.compared_run import ComparedRun, names_for
from evalkit.comparison.gate import gate
from evalkit.comparison.metrics import Sample, conclude
from evalkit.comparison.model import Comparison, Comparisons
from evalkit.comparison.pairing import check_pairs, set_against
from evalkit.comparison.pairwise import PairJudge
from evalkit.comparison.wording import ENGLISH
from evalkit.comparison.writing import check_outputs, note_replies, write_comparisons
from evalkit.judges.prompt import Prompts
from evalkit.llm.client import Client
from evalkit.llm.usage import Usage
from evalkit.options import CompareOptions
from evalkit.runs.calls import attached
from evalkit.runs.run import Run
from evalkit.store.budget import Allowance
from evalkit.store.replies import Replies
from evalkit.support.errors import SetupError

log = logging.getLogger("evalkit")

DEFAULT_FOLDER = Path("reports", "comparison")


def compare(
    *runs: Run | str | os.PathLike[str], out: str | os.PathLike[str] | None = None, **options: Any
) -> Comparisons:
    """Compare each run with the first, and write the reports into the folder `out`.

    `options` are the flags of `evalkit compare`, such as `unpaired` or `pairwise`.
    """
    chosen = CompareOptions.of(**options)
    if len(runs) < 2:
        raise SetupError("give two runs or more to compare; the first is the baseline")
    if chosen.pairwise and chosen.unpaired:
        raise SetupError("--pairwise needs pairs, so it does not go with --unpaired")
    if chosen.judge and not chosen.pairwise:
        raise SetupError("--judge names the model for --pairwise; the scores are the runs' own")
    folder = DEFAULT_FOLDER if out is None else Path(out).expanduser()
    opened = [run if isinstance(run, Run) else Run(run) for run in runs]
    check_outputs(folder, [run.folder for run in opened], chosen)
    sides = [
        ComparedRun(*side, chosen.pair_by) for side in zip(opened, names_for(opened), strict=True)
    ]
    found = weigh(sides, folder, chosen)
    write_comparisons(found, sides, folder, chosen)
    return found


def weigh(sides: Sequence[ComparedRun], folder: Path, options: CompareOptions) -> Comparisons:
    """Test each candidate against the first side, and draw the conclusions."""
    baseline, *candidates = sides
    if not options.unpaired:
        for candidate in candidates:
            check_pairs(baseline, candidate)
    language = options.language or baseline.setup.language
    drafts = [set_against(baseline, each, not options.unpaired, language) for each in candidates]
    comparisons = [comparison for comparison, _ in drafts]
    samples = [each for _, own in drafts for each in own]
    for warning in dict.fromkeys(w for each in comparisons for w in each.warnings):
        log.warning("%s", warning)
    usage = (
        _add_pairwise(sides, comparisons, samples, folder, options) if options.pairwise else None
    )
    primary = {id(comparison.primary) for comparison in comparisons}
    conclude([each for each in samples if id(each.metric) in primary])
    conclude([each for each in samples if id(each.metric) not in primary])
    for comparison in comparisons:
        comparison.summary = ENGLISH.sentence(comparison)
    return Comparisons(
        comparisons=comparisons,
        runs=[side.totals() for side in sides],
        gates=[gate(comparisons, sides)] if options.fail_on_regression else [],
        usage=usage or Usage(),
    )


def _add_pairwise(
    sides: Sequence[ComparedRun],
    comparisons: Sequence[Comparison],
    samples: list[Sample],
    folder: Path,
    options: CompareOptions,
) -> Usage:
    baseline, *candidates = sides
    models = [judge.name for judge in baseline.setup.judges if judge.kind == "llm"]
    model = options.judge or next(iter(models), None)
    if model is None or model in ("local", "none"):
        raise SetupError("--pairwise needs a language model: add --judge PROVIDER/MODEL")
    if not options.judge:
        baseline.setup.check_server(options.api_base, baseline.run.folder)
    with attached(replies := Replies(), folder, options.cache):
        note_replies(sides, folder, options)
        client = Client(options, cache=replies, budget=Allowance.of(options))
        rubric, language = baseline.setup.rubric, options.language or baseline.setup.language
        chooser = PairJudge(model, client, rubric, Prompts(options.prompts), language)
        for candidate, comparison in zip(candidates, comparisons, strict=True):
            comparison.pairwise, wins = chooser.judge(baseline, candidate)
            if wins:
                samples.append(wins)
                comparison.metrics.append(wins.metric)
    return client.usage
