"""A comparison in words: the same ones in the terminal, the page, Markdown and JUnit."""

from collections.abc import Iterator

from evalkit.comparison.model import Change, Comparison, Entrant, Metric
from evalkit.render.language import Words, counted
from evalkit.stats.intervals import Rate

COLUMNS = ("Measure", "Baseline", "Candidate", "Difference", "95% interval", "p (Holm)", "Result")


def sentence(comparison: Comparison) -> str:
    """The conclusion on the pass rate, and any other measure that is worse."""
    metric, new, old = comparison.primary, comparison.candidate, comparison.baseline
    if metric is None:
        return f"{new} cannot be compared with {old}: no task has a verdict on both sides."
    tasks = counted(comparison.pairs, "paired task")
    if comparison.observational:
        tasks = "{:,} and {:,} different tasks".format(*metric.tasks)
    facts = (
        f"the pass rate goes from {value(metric, metric.baseline)} to"
        f" {value(metric, metric.candidate)} on {tasks} ({step(metric, metric.difference)}"
        f" points, 95% interval {interval(metric)}, {_p_is(metric.p_adjusted)})"
    )
    if metric.conclusion != "unclear":
        text = f"{new} is {metric.conclusion} than {old}: {facts}"
    elif metric.detectable is None:
        text = f"It is unclear whether {new} differs from {old}: {facts}, too few to show anything"
    else:
        text = (
            f"It is unclear whether {new} differs from {old}: {facts}, and the smallest difference"
            f" that they could show at 80% power is {step(metric, metric.detectable)[1:]} points"
        )
    worse = [label(each) for each in comparison.metrics if each.conclusion == "worse"]
    if worse and metric.conclusion != "worse":
        text += f"; it is worse in {', '.join(worse)}"
    return f"Observational: {text}." if comparison.observational else f"{text}."


def shown(comparison: Comparison) -> list[Metric]:
    """The metrics that get a row. Rules that nobody broke share a note."""
    return [metric for metric in comparison.metrics if not _unbroken(metric)]


def label(metric: Metric) -> str:
    if metric.kind == "rule":
        return f"{metric.name} (kept)"
    return {"pass_rate": "pass rate", "preference": "pairwise wins"}.get(metric.kind, metric.name)


def value(metric: Metric, number: float) -> str:
    return percent(number) if metric.is_rate else f"{number:.{_digits(metric)}f}"


def percent(rate: float | None) -> str:
    return Words().percent(rate, 1)


def step(metric: Metric, number: float) -> str:
    """A difference with its sign; of a rate, in percentage points."""
    shown = round(100 * number if metric.is_rate else number, _digits(metric)) + 0.0
    return f"{shown:+.{_digits(metric)}f}"


def interval(metric: Metric) -> str:
    if metric.low is None or metric.high is None:
        return "–"
    return f"{step(metric, metric.low)} to {step(metric, metric.high)}"


def p_value(p: float) -> str:
    if p < 0.000001:
        return "< 0.000001"
    return f"{p:.6f}".rstrip("0") if p < 0.001 else f"{p:.4f}".rstrip("0").rstrip(".")


def result(metric: Metric) -> str:
    if metric.conclusion != "unclear" or metric.detectable is None:
        return metric.conclusion
    return f"unclear (could show ±{step(metric, metric.detectable)[1:]})"


def row(metric: Metric) -> tuple[str, ...]:
    """The cells under `COLUMNS`."""
    return (
        label(metric),
        value(metric, metric.baseline),
        value(metric, metric.candidate),
        step(metric, metric.difference),
        interval(metric),
        p_value(metric.p_adjusted),
        result(metric),
    )


def change(task: Change) -> str:
    """How a task changed, such as `pass → fail, score -80: no-guarantees`."""
    flips = {-1.0: "pass → fail", 1.0: "fail → pass", 0.0: "same verdict"}
    passes = flips.get(task.passes) or f"passing trials {100 * task.passes:+.0f} points"
    causes = f": {', '.join(task.causes)}" if task.causes else ""
    return f"{passes}, score {task.score:+.0f}{causes}"


def notes(comparison: Comparison) -> Iterator[str]:
    """What a reader should know beside the figures, warnings aside."""
    if comparison.observational:
        yield (
            "These are different conversations. Whatever else changed between them, such as the"
            " customers or their problems, may be the cause of a difference."
        )
    if kept := [metric.name for metric in comparison.metrics if _unbroken(metric)]:
        yield f"Rules that neither side broke: {', '.join(kept)}."
    kinds = {
        "unpaired": (comparison.unpaired, "in only one run"),
        "errored": (comparison.errored, "with only errors on a side"),
        "unscored": (comparison.unscored, "to which nothing applied on a side"),
    }
    for kind, tasks in comparison.left_out.items():
        count, cause = kinds[kind]
        some = ", ".join(tasks[:5]) + (", …" if count > 5 else "")
        yield f"Left out: {counted(count, 'task')} {cause} ({some})."
    if judged := comparison.pairwise:
        wins = judged.wins
        same = f", and {judged.identical:,} pairs are identical" if judged.identical else ""
        yield (
            f"Pairwise, by {judged.judge}: {comparison.candidate} wins {wins['candidate']:,},"
            f" {comparison.baseline} wins {wins['baseline']:,}, {wins['tie']:,} are ties{same}."
        )
        yield f"The judge keeps its choice when the order is swapped in {share(judged.consistent)}."
        yield f"Position bias: it picks the transcript shown first in {share(judged.first_shown)}."
        yield f"Length bias: the side that wrote more wins {share(judged.longer)}."
        if judged.errors:
            yield f"{counted(judged.errors, 'pair')} could not be judged: {judged.first_error}."


def share(rate: Rate) -> str:
    if rate.value is None:
        return "0 of 0"
    span = f"{percent(rate.low)} to {percent(rate.high)}"
    return f"{rate.count:,} of {rate.total:,} ({percent(rate.value)}, 95% interval {span})"


def lost(run: Entrant) -> str:
    return f"{run.name} has no verdict for {run.lost:,} of {run.transcripts + run.unread:,} records"


def pass_k(run: Entrant) -> str:
    return ", ".join(f"{chance:.3f}" for chance in run.pass_k[:8]) or "–"


def _unbroken(metric: Metric) -> bool:
    return metric.kind == "rule" and metric.baseline == metric.candidate == 1


def _p_is(p: float) -> str:
    return f"p {p_value(p)}" if p_value(p).startswith("<") else f"p = {p_value(p)}"


def _digits(metric: Metric) -> int:
    return 1 if metric.is_rate or metric.span > 10 else 2
