"""What the page and the Markdown summary say of a run's causes and history."""

from collections.abc import Mapping
from datetime import date, timedelta

from evalkit.stats.intervals import Rate
from evalkit.summary.causes import GroupTotals
from evalkit.summary.history import Change, History
from evalkit.summary.totals import Summary
from evalkit.words import Words

_LEADING = 5
_WEEKS = 10


def leading(summary: Summary) -> list[GroupTotals]:
    """The causes whose repair would gain most, and always the largest."""
    first = summary.causes[:_LEADING]
    largest = max(summary.causes, key=lambda cause: cause.count, default=None)
    return first if largest is None or largest in first else [*first[:-1], largest]


def gain(cause: GroupTotals, summary: Summary, words: Words) -> str:
    """What mending it would add to the pass rate, such as `+12 pts`."""
    points = 100 * cause.would_pass / summary.settled.pass_rate.total
    return words("causes.gain", points=words.number(points, 0 if points >= 1 else 1))


def cause_names(summary: Summary) -> dict[str, str]:
    return {each.key: each.name for each in summary.causes}


def columns(history: History) -> list[list[date]]:
    """The weeks of each column of a table. Those before the latest few share the first."""
    weeks = history.weeks
    earlier = weeks[: -_WEEKS + 1] if len(weeks) > _WEEKS else []
    return [earlier] * bool(earlier) + [[week] for week in weeks[len(earlier) :]]


def change_text(change: Change, causes: Mapping[str, str], words: Words) -> str:
    """Such as `Ana's pass rate fell from 82% (98 of 120) to 45% (18 of 40) since 2 Mar 2026.`"""

    def figure(rate: Rate) -> str:
        of = words("rate.of", count=rate.count, total=rate.total)
        return words("rate.with_span", rate=words.percent(rate.value), span=of)

    last = change.until or change.since + timedelta(6)
    days = {"since": words.day(change.since), "until": words.day(last)}
    # A spell is set against the weeks before and after it, so it did not rise or fall from them.
    how = "spell" if change.until else "rose" if change.rose else "fell"
    text = words(
        f"history.{change.kind}_{how}",
        name=causes[change.name] if change.kind == "cause" else change.name,
        usual=figure(change.usual),
        changed=figure(change.changed),
        when=words("history.spell" if change.until else "history.since", **days),
    )
    if change.others and all(rate.total for rate in change.others):
        usual, changed = (words.percent(rate.value) for rate in change.others)
        return words(
            f"history.others{'_spell' * bool(change.until)}",
            text=text,
            usual=usual,
            changed=changed,
        )
    return text
