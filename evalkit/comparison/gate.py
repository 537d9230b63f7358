"""What to beware of in a comparison, and whether it passes `--fail-on-regression`."""

from collections.abc import Iterator, Sequence

from evalkit.comparison.compared_run import ComparedRun
from evalkit.comparison.model import Comparison, RegressionGate
from evalkit.comparison.wording import ENGLISH, Wording
from evalkit.evaluation.setup import Setup


def warnings(
    baseline: ComparedRun, candidate: ComparedRun, say: Wording = ENGLISH
) -> Iterator[str]:
    for cause in _differences(baseline.setup, candidate.setup, say):
        yield say("warning.scoring", cause=cause)
    for side in (baseline, candidate):
        summary, totals = side.summary, side.totals()
        signs = {
            "partial": summary.partial,
            "errors": totals.errors,
            "unread": totals.unread,
            "fallback": summary.fallback,
        }
        for kind, count in signs.items():
            if count:
                yield say(f"warning.{kind}", name=side.name, n=count, total=totals.transcripts)
        if rate := totals.machine_pass_rate:
            yield say("warning.overrules", name=side.name, count=rate.count, total=rate.total)


def gate(
    comparisons: Sequence[Comparison], sides: Sequence[ComparedRun], say: Wording = ENGLISH
) -> RegressionGate:
    """What was not compared has not passed."""
    causes = [say("regression.partial", name=side.name) for side in sides if side.summary.partial]
    runs = [side.totals() for side in sides]
    causes += [say.lost(run) for run in runs if run.lost > run.pass_rate.total]
    for each in comparisons:
        if each.mostly_undecided:
            causes.append(say("regression.undecided", name=each.candidate))
        elif each.primary is None:
            causes.append(say("regression.nothing", name=each.candidate))
        if worse := say.worse(each):
            causes.append(
                say("regression.worse", new=each.candidate, old=each.baseline, names=worse)
            )
    if causes:
        return RegressionGate(passed=False, message=say("regression.and").join(causes))
    parts = [say("regression.none"), *(say.lost(run) for run in runs if run.lost)]
    return RegressionGate(passed=True, message=say("regression.but").join(parts))


def _differences(one: Setup, other: Setup, say: Wording) -> Iterator[str]:
    if one.rubric.name != other.rubric.name:
        yield say("warning.rubrics", one=one.rubric.name, other=other.rubric.name)
    elif one.rubric != other.rubric:
        yield say("warning.versions", name=one.rubric.name)
    if one.judge != other.judge:
        yield say("warning.judges", one=one.judge, other=other.judge)
    elif one.rubric == other.rubric and (
        one.fingerprints != other.fingerprints
        or (one.calibration, one.samples, one.redacted)
        != (other.calibration, other.samples, other.redacted)
    ):
        yield say("warning.options")
