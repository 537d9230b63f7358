"""Comparisons in a few lines, for the terminal."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from evalkit.cli.guard import Status, say
from evalkit.cli.terminal import describe_usage
from evalkit.comparison.model import Comparisons
from evalkit.comparison.wording import ENGLISH
from evalkit.experiments import ranking
from evalkit.experiments.dry_run import CostCeiling
from evalkit.experiments.settings import Settings
from evalkit.llm.client import GROWTH
from evalkit.llm.usage import Usage
from evalkit.words import counted


def status(found: Comparisons) -> Status:
    if not all(gate.passed for gate in found.gates):
        return Status.GATE_FAILED
    if all(each.primary is None and not each.categories for each in found.comparisons):
        return Status.NOTHING_DONE
    gaps = (c.primary is None or (c.pairwise and c.pairwise.errors) for c in found.comparisons)
    lost = any(run.lost for run in found.runs)
    return Status.INCOMPLETE if lost or any(gaps) else Status.DONE


def show_comparisons(found: Comparisons, folder: Path) -> None:
    for each in found.comparisons:
        say(f"{each.summary}\n")
        if each.shown:
            _table(ENGLISH.columns, map(ENGLISH.row, each.shown))
        if each.shown_causes:
            _table(["Cause", *ENGLISH.columns[1:]], map(ENGLISH.row, each.shown_causes))
        lines = list(ENGLISH.notes(each))
        if each.pairs:
            worse, better = len(each.regressions), len(each.improvements)
            lines.append(f"Tasks that went worse: {worse:,}; better: {better:,}.")
        say("".join(f"  {line}\n" for line in lines))
    for counts in found.retested:
        say(ENGLISH.retested(counts))
    for run in found.runs:
        if run.pass_k:
            say(f"pass^k of {run.name}: {ENGLISH.pass_k(run)}")
    for gate in found.gates:
        say(f"Gate {'passed' if gate.passed else 'FAILED'}: {gate.message}")
    _close(found.usage, folder / "comparison.html")


def show_ranking(found: ranking.Ranking, folder: Path) -> None:
    say(f"{found.summary()}\n")
    _table(ranking.columns(), (place.row() for place in found.ranking))
    say("\n".join(found.notes()))
    _close(found.usage, folder / "ranking.html")


def show_ceiling(most: CostCeiling, settings: Settings) -> None:
    usage, flags = most.speaking + most.judging, settings.flags
    calls = f"up to {usage.calls:,}, of which {most.judging.calls:,} to judge"
    lines = {"Conversations": f"{most.conversations:,}", "Calls": calls if usage.calls else "0"}
    if most.most_usd is None:
        lines["Cost"] = "unknown; give the model's price with --price IN,OUT"
    elif usage.calls:
        lines["Cost"] = f"up to about {ENGLISH.usd(most.most_usd)}"
        limits = [usd for usd in (flags.budget, flags.daily_budget) if isinstance(usd, float)]
        if limits and most.most_usd > min(limits):
            lines["Budget"] = f"{ENGLISH.usd(min(limits))} may not be enough"
    gaps = []
    if usage.calls:
        gaps.append(f"retries: a reply that is cut off is asked for again with {GROWTH}x the room")
    if most.judging.calls:
        gaps.append("a judge's calls that depend on what was said")
    if any(variant.agent for variant in settings.experiment.variants):
        gaps.append("what Python agents spend, and their answers beyond 1,000 tokens")
    if any(map(settings.experiment.tools_of, settings.experiment.variants)):
        gaps.append("what Python tools spend, and results beyond 200 tokens that are not yet known")
    lines["Not counted"] = ("\n" + " " * 17).join(gaps)
    lines["Not read"] = counted(most.unread, "record") if most.unread else ""
    say(
        "Dry run: nothing was sent or written. This is an upper estimate, retries aside:"
        " every reply fills its room, and no simulated customer ends early.\n"
    )
    say("\n".join(f"  {label:<15}{text}" for label, text in lines.items() if text))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table. Figures are set to the right, and the first and last columns to the left."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for name, *figures, last in lines:
        cells = map(str.rjust, figures, widths[1:])
        say("  " + "  ".join([name.ljust(widths[0]), *cells, last]))
    say("")


def _close(usage: Usage, page: Path) -> None:
    if usage.calls or usage.cached:
        say(f"Model: {describe_usage(usage)}")
    say(f"Report: {page}")
