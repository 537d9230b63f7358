"""A run in a few lines, for the terminal."""

from collections.abc import Iterator

from evalkit.cli.guard import Status
from evalkit.llm.usage import Usage
from evalkit.options import RunOptions
from evalkit.render.cascade import cascade_texts
from evalkit.rubric.model import Rubric
from evalkit.runs.dry_run import Estimate
from evalkit.runs.run import Run, review_command
from evalkit.runs.sampling import size_for
from evalkit.stats.intervals import Rate
from evalkit.summary.totals import Summary
from evalkit.words import Words, counted

Lines = Iterator[tuple[str, str]]

_WORST_RULES = 5


def status(summary: Summary) -> Status:
    if not all(gate.passed for gate in summary.gates):
        return Status.GATE_FAILED
    return Status.INCOMPLETE if summary.settled.incomplete or summary.unread else Status.DONE


def describe_run(run: Run) -> str:
    summary = run.summary.settled
    judge = summary.judge + (" (screening)" if summary.screening else "")
    head = f"{counted(summary.transcripts, 'transcript')}, rubric {summary.rubric}, judge {judge}"
    if summary.sampled_from:
        head = f"A random sample of {summary.sampled_from:,}: {head}"
    lines = [
        *_rates(summary, run.summary.pass_rate),
        *_findings(summary, run.setup.rubric),
        *_causes(summary, 3),
        *_gaps(run),
        *_work(summary),
        *(("Gate passed" if g.passed else "Gate FAILED", g.message) for g in summary.gates),
        ("Report", str(run.folder / "report.html")),
    ]
    return f"{head}\n\n{_table(lines)}"


def describe_groups(run: Run) -> str:
    summary = run.summary
    lines = list(_causes(summary, 15)) or [("Causes", "none: nothing failed")]
    for index, topic in enumerate(summary.topics):
        rate = "" if topic.pass_rate.value is None else f", {topic.pass_rate.value:.0%} pass"
        text = f"{topic.name}{' (new)' * topic.new}: {topic.count:,}{rate}"
        lines.append(("" if index else "Topics", text))
    return _table([*lines, ("Report", str(run.folder / "report.html"))])


def describe_estimate(estimate: Estimate, options: RunOptions) -> str:
    usage = estimate.usage
    known = f", {estimate.reused:,} of them already scored" if estimate.reused else ""
    stored = f", and {usage.cached:,} from the store" if usage.cached else ""
    cost = "unknown; give the model's price with --price IN,OUT"
    if usage.cost_usd is not None and estimate.most_usd is not None:
        likely, most = map(Words().usd, (usage.cost_usd, estimate.most_usd))
        cost = f"about {likely}; {most} if each reply fills its room"
        cost += ", at the batch price" * options.batch
    lines = [
        ("Transcripts", f"{estimate.transcripts:,}{known}"),
        ("Calls", f"{usage.calls:,}{stored}"),
    ]
    if usage.calls:
        lines.append(("Tokens", f"about {usage.input_tokens:,} in and {usage.output_tokens:,} out"))
        if usage.thinking_tokens:
            basis = "a guess until a run has measured it" if estimate.guessed else "as measured"
            lines.append(("Of those", f"{usage.thinking_tokens:,} tokens of thinking, {basis}"))
        lines.append(("Cost", cost))
        gaps = "retries, and calls that depend on another call's reply"
        if estimate.guessed and not usage.thinking_tokens:
            gaps += "; thinking, since this model is not listed and has shown none"
        lines.append(("Not counted", gaps))
    if options.sample:
        lines += _margins(estimate)
    limits = [usd for usd in (options.budget, options.daily_budget) if isinstance(usd, float)]
    if limits and (usage.cost_usd or 0) > min(limits):
        lines.append(("Budget", f"{Words().usd(min(limits))} will not be enough"))
    elif limits and options.batch and (estimate.most_usd or 0) > min(limits):
        lines.append(("Budget", "it is under the highest cost, so several batches will go in turn"))
    if estimate.unread:
        lines.append(("Not read", counted(estimate.unread, "record")))
    return f"Dry run: nothing was sent or written.\n\n{_table(lines)}"


def _margins(estimate: Estimate) -> Lines:
    """The sample that each margin on the pass rate needs, with its cost where that is known."""
    total, new = (
        estimate.sampled_from or estimate.transcripts,
        estimate.transcripts - estimate.reused,
    )
    yield "Sample", f"{estimate.transcripts:,} of {total:,}"
    for points in (10, 5, 3, 2, 1):
        size = min(size_for(points / 100), total)
        text = f"--sample {size}" if size < total else f"all {total:,}"
        if new and estimate.usage.calls and estimate.usage.cost_usd is not None:
            cost = estimate.usage.cost_usd / new * max(size - estimate.reused, 0)
            text += f", about {Words().usd(cost)}"
        yield (f"±{counted(points, 'point')}" if size < total else "Any finer"), text
        if size == total:
            return


def _rates(summary: Summary, machine: Rate) -> Lines:
    yield "Pass rate", _rate(summary.pass_rate)
    if summary.final:
        overruled = counted(summary.final.overruled, "transcript")
        yield (
            "Overruled",
            f"{overruled}; the machine alone passed {machine.count:,} of {machine.total:,}",
        )
    worst, best = summary.pass_rate_errors_failing, summary.pass_rate_errors_passing
    if worst and best:
        yield "", f"{worst.value:.1%} if the errors fail, {best.value:.1%} if they pass"
    if bounds := summary.pass_rate_bounds:
        between = f"the true rate lies between {bounds[0]:.1%} and {bounds[1]:.1%}"
        yield "Undecided", f"{summary.undecided:,}; with them, {between}"
    if summary.pass_k:
        yield "pass^k", ", ".join(f"{chance:.3f}" for chance in summary.pass_k[:8])
    yield "Verdicts", ", ".join(f"{n:,} {name}" for name, n in summary.verdicts.items() if n)


def _findings(summary: Summary, rubric: Rubric) -> Lines:
    highs = {dimension.name: dimension.high for dimension in rubric.dimensions}
    scored = [each for each in summary.dimensions if each.mean is not None]
    failed = sorted((r for r in summary.rules if r.failed), key=lambda rule: -rule.failed)
    label = "Dimensions"
    for each in scored:
        passing = f"{each.passed:,} of {each.scored:,} {'hold' if each.condition else 'pass'}"
        yield label, f"{each.name}: mean {each.mean:.2f} of {highs[each.name]}, {passing}"
        label = ""
    label = "Failed rules"
    for rule in failed[:_WORST_RULES]:
        yield label, f"{rule.name} ({rule.severity}): {rule.failed:,} of {rule.applied:,}"
        label = ""
    if len(failed) > _WORST_RULES:
        yield "", f"and {len(failed) - _WORST_RULES} more"


def _causes(summary: Summary, most: int) -> Lines:
    most += len(summary.causes) == most + 1  # "and 1 more" would take the same line
    for index, cause in enumerate(summary.causes[:most]):
        gain = f"; pass rate {cause.pass_rate_if_mended:.0%} if mended" * bool(cause.would_pass)
        yield (
            "" if index else "Causes",
            f"{cause.name}{' (new)' * cause.new}: {cause.count:,}{gain}",
        )
        if cause.fix:
            yield "", f"  Fix: {cause.fix}"
    if len(summary.causes) > most:
        yield "", f"and {len(summary.causes) - most} more"


def _gaps(run: Run) -> Lines:
    summary = run.summary.settled
    if summary.needs_review:
        yield "To review", f"{summary.needs_review:,}; see `{review_command(run)}`"
    if summary.fallback:
        yield "Stand-in", f"the local judge scored {summary.fallback:,}; a later run replaces that"
    if summary.incomplete:
        cause, may_pass = (summary.stopped, True) if summary.stopped else _first_error(run)
        again = "; the same command tries them again" if may_pass else ""
        yield "Not judged", f"{summary.incomplete:,}{again}"
        yield "", cause
    if summary.unread:
        yield "Not read", f"{counted(summary.unread, 'record')}; the warnings name them"


def _work(summary: Summary) -> Lines:
    if summary.reused:
        yield "Unchanged", f"{summary.reused:,}, kept from an earlier run"
    if summary.cascade:
        cascade = summary.cascade
        yield (
            "Cascade",
            f"{cascade.escalated:,} escalated; {cascade.saved:,} needed no second judge",
        )
        yield from (("", text) for text in cascade_texts(cascade, Words()))
    if summary.usage.calls or summary.usage.cached:
        yield "Model", describe_usage(summary.usage)


def _first_error(run: Run) -> tuple[str, bool]:
    """Its cause, and whether a judge failed: the others come again until the input is mended."""
    for report in (each.settled for each in run.reports()):
        causes = [(r.name, r.message, False) for r in report.rules if r.status == "error"]
        causes += [(d.name, d.error, bool(d.judge)) for d in report.dimensions if d.error]
        for name, cause, by_judge in causes:
            return f"first: {report.id}, {name}: {cause[:300]}", by_judge
    return "", False


def describe_usage(usage: Usage) -> str:
    parts = [counted(usage.calls, "call")]
    if usage.cached:
        parts.append(f"{usage.cached:,} from the store")
    if usage.calls:
        parts.append(counted(usage.input_tokens + usage.output_tokens, "token"))
        parts.append(
            "cost unknown (see --price)" if usage.cost_usd is None else Words().usd(usage.cost_usd)
        )
    return ", ".join(parts)


def _rate(rate: Rate) -> str:
    if rate.value is None:
        return "none: nothing was scored"
    interval = f"95% interval {rate.low:.1%} to {rate.high:.1%}"
    return f"{rate.value:.1%} ({rate.count:,} of {rate.total:,}; {interval})"


def _table(lines: list[tuple[str, str]]) -> str:
    return "\n".join(f"  {label:<14}{text}" for label, text in lines)
