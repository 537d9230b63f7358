"""Which causes of failure grew and shrank between two runs."""

from collections.abc import Sequence
from statistics import fmean

from evalkit.comparison.compared_run import PASS_RATE, ComparedRun, Measure
from evalkit.comparison.metrics import mix, sample
from evalkit.comparison.model import Metric
from evalkit.grouping.blame import Blamer
from evalkit.grouping.causes import sort_causes
from evalkit.grouping.model import Group, Sign
from evalkit.store import groups
from evalkit.store.runs import RunStore
from evalkit.words import Language, Words


def cause_shifts(
    sides: Sequence[ComparedRun], trials: float, paired: bool, language: Language
) -> list[Metric]:
    """The share of the transcripts that failed for each cause, on both sides.

    The failures of both are sorted together, so that a cause means the same on each side.
    """
    blamer, words = Blamer(sides[-1].setup.rubric), Words(language)
    (known, old), (others, new) = map(_stored, sides)
    if any(side.summary.causes and not own for side, own in zip(sides, (old, new), strict=True)):
        old = new = []  # One run was never grouped, so only the findings can be compared.
    failures = [*map(_failures, sides, (old, new))]
    known = [group for group in others if not group.centre] + known
    found = []
    for group in sort_causes(known, [sign for side in failures for sign in side], blamer):
        name = blamer.title(group, words)
        before, after = (_shares(*side, group) for side in zip(sides, failures, strict=True))
        found.append(sample(Measure("cause", name), before, after, trials, paired))
    return mix(found)


def _stored(side: ComparedRun) -> tuple[list[Group], list[Sign]]:
    with RunStore(side.run.folder) as store, store.reading():
        return [g for g in groups.groups(store) if g.kind == "cause"], groups.signs(store, "cause")


def _failures(side: ComparedRun, signs: Sequence[Sign]) -> list[Sign]:
    """A sign for each settled failure: the stored one if it still holds, else just its finding."""
    blamer, stored = Blamer(side.setup.rubric), {sign.id: sign for sign in signs}
    found = []
    for report in side.run.reports():
        if blame := blamer.blame(report.settled):
            sign = stored.get(report.id)
            plain = Sign("", report.id, "cause", blame.check, blame.key, sure=1)
            found.append(sign if sign and sign.check == blame.check else plain)
    return found


def _shares(side: ComparedRun, failures: Sequence[Sign], cause: Group) -> dict[str, float]:
    """For each task, the share of its trials with a verdict that failed for `cause`."""
    ids = {sign.id for sign in failures if sign.group_key == cause.key}
    found = (
        (task, [trial.id in ids for trial in trials if PASS_RATE in trial.values])
        for task, trials in side.tasks.items()
    )
    return {task: fmean(failed) for task, failed in found if failed}
