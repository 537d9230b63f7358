"""One candidate against the baseline: what pairs, and what changed."""

from statistics import fmean

from evalkit.comparison.categories import shifts
from evalkit.comparison.causes import cause_shifts
from evalkit.comparison.compared_run import PASS_RATE, SCORE, ComparedRun, Trial
from evalkit.comparison.gate import warnings
from evalkit.comparison.metrics import Sample, sample
from evalkit.comparison.model import Change, Comparison
from evalkit.support.errors import SetupError
from evalkit.words import Language

NOTABLE_POINTS = 10
"""A task whose verdicts stay the same counts as changed if its score moves this far."""
_NAMED = 100


def check_pairs(baseline: ComparedRun, candidate: ComparedRun) -> None:
    if baseline.tasks.keys().isdisjoint(candidate.tasks):
        one, other = (next(iter(side.tasks), "") for side in (baseline, candidate))
        raise SetupError(
            f"{baseline.name} and {candidate.name} have no task in common (such as {one!r} and"
            f" {other!r}). Score with --map task=KEY where a key names the case, pair by the"
            " customer's first message with --pair-by question, or compare two periods of different"
            " conversations with --unpaired"
        )


def set_against(
    baseline: ComparedRun, candidate: ComparedRun, paired: bool, language: Language
) -> tuple[Comparison, list[Sample]]:
    """The comparison, still without conclusions, and the values behind its metrics."""
    sides = baseline, candidate
    trials = fmean(len(each) for side in sides for each in side.tasks.values())
    measures = [
        measure
        for measure in baseline.measures
        if measure in candidate.measures and not all(side.idle(measure) for side in sides)
    ]
    found = (sample(m, baseline.means(m), candidate.means(m), trials, paired) for m in measures)
    samples = [each for each in found if each]
    groups = _pair(baseline, candidate) if paired else _apart(baseline, candidate)
    changes = [
        _change(task, baseline.tasks[task], candidate.tasks[task]) for task in groups["pairs"]
    ]
    changes.sort(key=lambda change: (-abs(change.passes), -abs(change.score)))
    notable = [c for c in changes if c.passes or abs(c.score) >= NOTABLE_POINTS]
    comparison = Comparison(
        baseline=baseline.name,
        candidate=candidate.name,
        observational=not paired,
        pairs=len(groups.pop("pairs")),
        unpaired=len(groups["unpaired"]),
        errored=len(groups["errored"]),
        unscored=len(groups["unscored"]),
        left_out={
            kind: tasks[:_NAMED]
            for kind, tasks in groups.items()
            if tasks and (paired or kind != "unpaired")
        },
        metrics=[each.metric for each in samples],
        categories=shifts(baseline, candidate, trials, paired),
        causes=cause_shifts(sides, trials, paired, language),
        warnings=list(warnings(baseline, candidate)),
        regressions=[c for c in notable if (c.passes or c.score) < 0],
        improvements=[c for c in notable if (c.passes or c.score) > 0],
    )
    return comparison, samples


def _groups() -> dict[str, list[str]]:
    return {"pairs": [], "unpaired": [], "errored": [], "unscored": []}


def _pair(baseline: ComparedRun, candidate: ComparedRun) -> dict[str, list[str]]:
    groups = _groups()
    for task in baseline.tasks | candidate.tasks:
        if task in baseline.tasks and task in candidate.tasks:
            gaps = {_gap(baseline.tasks[task]), _gap(candidate.tasks[task])}
            groups[min(filter(None, gaps), default="pairs")].append(task)
        else:
            groups["unpaired"].append(task)
    return groups


def _apart(baseline: ComparedRun, candidate: ComparedRun) -> dict[str, list[str]]:
    groups = _groups()
    for side in (baseline, candidate):
        for task, trials in side.tasks.items():
            groups[_gap(trials) or "unpaired"].append(task)
    return groups


def _gap(trials: list[Trial]) -> str | None:
    """Why a task has no verdict, if it has none."""
    if any(PASS_RATE in trial.values for trial in trials):
        return None
    return "errored" if any(trial.verdict == "error" for trial in trials) else "unscored"


def _change(task: str, before: list[Trial], after: list[Trial]) -> Change:
    before, after = ([t for t in side if PASS_RATE in t.values] for side in (before, after))
    passes, score = (
        round(fmean(t.values[m] for t in after) - fmean(t.values[m] for t in before), 10)
        for m in (PASS_RATE, SCORE)
    )

    def merit(trial: Trial) -> tuple[float, float]:
        return trial.values[PASS_RATE], trial.values[SCORE]

    if (passes or score) < 0:
        old, new = better, worse = max(before, key=merit), min(after, key=merit)
    else:
        old, new = worse, better = min(before, key=merit), max(after, key=merit)
    causes = [name for name in worse.failed if name not in better.failed]
    return Change(
        task=task,
        baseline_id=old.id,
        candidate_id=new.id,
        passes=passes,
        score=score,
        causes=causes,
    )
