"""`comparison.html`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from evalkit.comparison import gate, retest
from evalkit.comparison.compared_run import ComparedRun
from evalkit.comparison.model import Change, Comparison, Comparisons, Duel, Metric
from evalkit.comparison.wording import Wording
from evalkit.render import charts
from evalkit.report import Report
from evalkit.support.pages import render_page
from evalkit.transcript import Transcript
from evalkit.words import Language

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_REGRESSIONS = 50
MOST_IMPROVEMENTS = 20
_ROW = 38
_COLOURS = {"better": charts.PASS, "worse": charts.FAIL, "unclear": charts.MUTED}
_COLOURS |= {"more": charts.ACCENT, "less": charts.ACCENT}


@dataclass(frozen=True)
class _Case:
    task: str
    what: str
    sides: list[tuple[str, Transcript, Report]]
    duel: Duel | None


def comparison_page(
    found: Comparisons,
    sides: Sequence[ComparedRun],
    language: Language | None,
    recorded: Mapping[str, retest.Recorded],
) -> str:
    """In `language`, or else in that of the baseline's report."""
    baseline, *candidates = sides
    say = Wording(language or baseline.setup.language)
    ids = {trial.id for trials in baseline.tasks.values() for trial in trials}
    only_retested = len(recorded) <= retest.MOST_CASES and ids <= recorded.keys()
    sections = [
        {
            "comparison": comparison,
            "forest": forest([(say.label(metric), metric) for metric in comparison.shown], say),
            "lists": [] if only_retested else _lists(comparison, baseline, candidate, say),
        }
        for comparison, candidate in zip(found.comparisons, candidates, strict=True)
    ]
    warnings = (text for each in candidates for text in gate.warnings(baseline, each, say))
    return render_page(
        "comparison.html",
        package="evalkit.comparison",
        language=say.language,
        found=found,
        sections=sections,
        say=say,
        answers=retest.rows(recorded, sides),
        retested=len(recorded),
        gate=gate.gate(found.comparisons, sides, say) if found.gates else None,
        warnings=list(dict.fromkeys(warnings)),
    )


def forest(rows: Sequence[tuple[str, Metric]], say: Wording) -> Markup:
    """Each difference with its interval, as a share of its scale so that all fit one axis."""

    from evalkit.render.sketch import clipped  # it loads matplotlib

    def draw(figure: "Figure") -> None:
        height = _ROW * len(rows) + 50
        axes = figure.add_axes((0.02, 46 / height, 0.96, 1 - 50 / height))
        reach = 5.0
        for place, (name, metric) in enumerate(rows):
            middle = 100 * metric.difference / metric.span
            ends = [100 * end / metric.span for end in (metric.low, metric.high) if end is not None]
            colour, primary = _COLOURS[metric.conclusion], metric.kind == "pass_rate"
            axes.plot(ends, [place] * len(ends), color=colour, linewidth=3 if primary else 2)
            fill = charts.CARD if metric.conclusion == "unclear" else colour
            axes.plot(middle, place, "D" if primary else "o", color=colour, markerfacecolor=fill)
            # Over its line, a name has the whole width.
            backing = {"facecolor": charts.CARD, "linewidth": 0, "pad": 1}
            where = axes.get_yaxis_transform()
            axes.text(0, place - 0.26, clipped(name, 44), transform=where, bbox=backing)
            reach = max(reach, abs(middle), *map(abs, ends))
        axes.axvline(0, color=charts.MUTED, linewidth=1, zorder=1)
        axes.set_yticks(range(len(rows)), [])
        axes.set(xlim=(-1.1 * reach, 1.1 * reach), ylim=(len(rows) - 0.6, -0.65))
        axes.set_xlabel(say("comparison.axis"))
        axes.xaxis.set_major_formatter(lambda tick, _: say.number(tick))
        axes.locator_params(axis="x", nbins=5)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="y")

    if not rows:
        return Markup()
    label = "; ".join(f"{name}: {say.result(metric)}" for name, metric in rows)
    return charts.chart(draw, 300, _ROW * len(rows) + 50, f"{say('comparison.chart')}. {label}")


def _lists(
    comparison: Comparison, baseline: ComparedRun, candidate: ComparedRun, say: Wording
) -> list[tuple[str, int, list[_Case]]]:
    """Each list's title, its length, and its first cases."""
    duels = comparison.pairwise.duels if comparison.pairwise else []
    by_ids = {(duel.baseline_id, duel.candidate_id): duel for duel in duels}

    def case(item: Change | Duel) -> _Case:
        ids = item.baseline_id, item.candidate_id
        sides = [
            (side.name, *record)
            for side, id in zip((baseline, candidate), ids, strict=True)
            if (record := side.run.get(id))
        ]
        what = say.change(item) if isinstance(item, Change) else say("change.lost")
        return _Case(item.task, what, sides, by_ids.get(ids))

    lost = [duel for duel in duels if duel.winner == "baseline"]
    lists: list[tuple[str, Sequence[Change | Duel], int]] = [
        (say("change.regressions"), comparison.regressions, MOST_REGRESSIONS),
        *([(say("change.lost_pairs"), lost, MOST_IMPROVEMENTS)] if duels else []),
        (say("change.improvements"), comparison.improvements, MOST_IMPROVEMENTS),
    ]
    return [(title, len(items), list(map(case, items[:most]))) for title, items, most in lists]
