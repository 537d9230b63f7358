"""A run's totals in words, for the page, the Markdown summary and a notebook."""

from collections import Counter
from dataclasses import dataclass

from evalkit.judges.base import JudgeInfo
from evalkit.render.cascade import drift_text
from evalkit.rubric.model import Rubric
from evalkit.stats.intervals import Rate
from evalkit.summary.checks import DimensionTotals
from evalkit.summary.corrected import CorrectedRate
from evalkit.summary.groups import Group
from evalkit.summary.totals import Summary
from evalkit.words import Words


@dataclass(frozen=True)
class Problem:
    """A rule or a dimension that failed `count` times of `total`."""

    kind: str
    name: str
    count: int
    total: int


def problems(summary: Summary) -> list[Problem]:
    """What went wrong, the most frequent first."""
    found = [Problem("rule", rule.name, rule.failed, rule.applied) for rule in summary.rules]
    found += [
        Problem("dimension", each.name, each.scored - each.passed, each.scored)
        for each in summary.dimensions
        if not each.condition
    ]
    return sorted((problem for problem in found if problem.count), key=lambda p: -p.count)


def clauses(rubric: Rubric) -> dict[str, str]:
    """The policy's words for each check that cites some, by `rule:NAME` or `dimension:NAME`."""
    rules = {f"rule:{each.name}": each.clause for each in rubric.rules if each.clause}
    return rules | {f"dimension:{d.name}": d.clause for d in rubric.dimensions if d.clause}


def choices_text(totals: DimensionTotals, words: Words, most: int = 5) -> str:
    """The commonest choices, such as `billing 12, delivery 7`."""
    given = [f"{name} {words.number(n)}" for name, n in Counter(totals.choices).most_common() if n]
    return words.join(given[:most] + ["…"] * (len(given) > most))


def rate_text(rate: Rate | CorrectedRate, words: Words) -> str:
    """Such as `62% (47–76%)`."""
    if rate.value is None:
        return "–"
    span = words.span(rate.low, rate.high)
    return words("rate.with_span", rate=words.percent(rate.value), span=span)


def other_rates(summary: Summary, words: Words) -> list[tuple[str, str]]:
    """The other ways to count passes that this run calls for, each with its name."""
    rates = [
        ("rate.errors_failing", summary.pass_rate_errors_failing),
        ("rate.errors_passing", summary.pass_rate_errors_passing),
    ]
    found = [(words(key), rate_text(rate, words)) for key, rate in rates if rate]
    for corrected in summary.corrected:
        if corrected.dimension is None:
            name = words("rate.corrected", n=corrected.labelled)
            found.append((name, rate_text(corrected, words)))
    if needed := summary.labels_to_correct:
        found.append((words("learning.labels_needed"), words.number(needed)))
    if summary.pass_k:
        k = len(summary.pass_k)
        found.append((words("rate.pass_k", k=k), words.percent(summary.pass_k[-1])))
    return found


def machine_text(summary: Summary, words: Words) -> str:
    """The machine's own pass rate, to stand beside the settled one. Empty without overrules."""
    if not summary.final:
        return ""
    rate = summary.pass_rate
    counts = {"n": summary.final.overruled, "count": rate.count, "total": rate.total}
    return words("settled.machine", **counts, rate=words.percent(rate.value))


def group_text(group: Group, words: Words) -> str:
    """Such as `3 of 3 · machine: 1 of 3`."""
    text = words("rate.of", count=group.rate.count, total=group.rate.total)
    count, total = group.machine
    if (count, total) == (group.rate.count, group.rate.total):
        return text
    return words("settled.beside", settled=text, machine=words("rate.of", count=count, total=total))


def undecided_text(summary: Summary, words: Words) -> str:
    """How many transcripts are undecided, and where that leaves the pass rate."""
    if not summary.pass_rate_bounds:
        return ""
    low, high = map(words.percent, summary.pass_rate_bounds)
    return words("rate.undecided", n=summary.undecided, low=low, high=high)


def judge_text(judge: JudgeInfo, summary: Summary, words: Words) -> str:
    """What kind of judge this is, and where it was never checked against people."""
    parts = [words(f"judge.{judge.kind}")]
    if judge.part != "judge":
        parts.insert(0, words(f"judge.{judge.part}"))
    calibrated = {each.name for each in summary.dimensions if each.calibrated}
    if unchecked := [name for name in judge.unchecked if name not in calibrated]:
        parts.append(words("judge.unchecked", names=words.join(unchecked)))
    return ("" if words.language == "zh" else " ").join(parts)


def cost_text(summary: Summary, words: Words) -> str:
    """All that was spent on this folder. An unknown price is never shown as 0."""
    usd = summary.usage_total.cost_usd
    return words("cost.unknown") if usd is None else words.usd(usd)


def warnings(summary: Summary, words: Words) -> list[str]:
    """What a reader must know before trusting the totals."""
    found = []
    if summary.sampled_from:
        found.append(words("notice.sample", total=summary.sampled_from))
    if summary.partial:
        found.append(words("notice.partial"))
    if summary.stopped:
        found.append(words("notice.stopped", reason=summary.stopped))
    if summary.fallback:
        found.append(words("notice.fallback", n=summary.fallback))
    if summary.cascade:
        found += [drift_text(drift, words) for drift in summary.cascade.drift]
    return found
