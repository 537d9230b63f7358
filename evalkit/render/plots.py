"""The report's charts. All are as wide as a phone's screen, so their text never shrinks."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date

from markupsafe import Markup
from matplotlib.figure import Figure

from evalkit.render.charts import ACCENT, FAIL, LINE, MUTED, PASS, TRACK, chart
from evalkit.render.sketch import Sketch, clipped
from evalkit.rubric.model import Dimension
from evalkit.summary.checks import RuleTotals
from evalkit.summary.groups import Group, Trend
from evalkit.words import Words

WIDTH = 330
MOST_ROWS = 8
_ROW = 38


def distribution(dimension: Dimension, scores: Counter[tuple[int, bool]], words: Words) -> Markup:
    """How many scores fell on each level, and where the pass line runs."""
    step = math.ceil((dimension.high - dimension.low) / 10)
    levels = range(dimension.low, dimension.high + 1, step)
    bars = [[0, 0] for _ in levels]
    for (level, passed), count in scores.items():
        bars[min(max(level - dimension.low, 0) // step, len(bars) - 1)][passed] += count
    names = list(map(words, dimension.kind.words)) or list(map(str, levels))
    colours = (MUTED, MUTED) if dimension.is_condition else (FAIL, PASS)
    slot, floor, tallest = WIDTH / len(bars), 122, max(map(sum, bars))

    def draw(figure: Figure) -> None:
        sketch = Sketch(figure)
        width = min(slot * 0.72, 72)
        for index, (failed, passed) in enumerate(bars):
            middle, top = slot * (index + 0.5), float(floor)
            for count, colour in zip((failed, passed), colours, strict=True):
                if count:
                    height = max(84 * count / tallest, 2)
                    top -= height
                    sketch.box(middle - width / 2, top, width, height, colour)
            if failed or passed:
                size = 12 if len(bars) < 8 else 9.5
                sketch.text(
                    (middle, top - 5), words.number(failed + passed), align="center", size=size
                )
            sketch.text((middle, floor + 16), names[index], MUTED, "center")
        sketch.line([(0, floor), (WIDTH, floor)], LINE)
        x = slot * (math.ceil(dimension.threshold) - dimension.low) / step
        sketch.line([(x, 2), (x, floor)], MUTED, dashed=True)
        text = words("chart.passes_from", mark=dimension.threshold)
        if not dimension.kind.words:
            right = x < WIDTH - 105
            sketch.text(
                (x + (6 if right else -6), 12), text, MUTED, "left" if right else "right", 11
            )

    counts = [f"{name}: {sum(bar)}" for name, bar in zip(names, bars, strict=True)]
    return chart(draw, WIDTH, floor + 22, f"{dimension.name}. {words.join(counts)}")


def failures(rules: Sequence[RuleTotals], words: Words) -> Markup:
    """The rules that failed most often, each as a share of the transcripts that it applied to."""
    rules = sorted((rule for rule in rules if rule.failed), key=lambda rule: -rule.failed)
    rules = rules[:MOST_ROWS]
    counts = [words("rate.of", count=rule.failed, total=rule.applied) for rule in rules]

    def draw(figure: Figure) -> None:
        sketch = Sketch(figure)
        for index, (rule, count) in enumerate(zip(rules, counts, strict=True)):
            y = _heading(sketch, index, rule.name, count)
            sketch.box(0, y - 4, WIDTH, 8, TRACK)
            sketch.box(0, y - 4, max(WIDTH * rule.failed / rule.applied, 3), 8, FAIL)

    label = words.join([f"{rule.name}: {count}" for rule, count in zip(rules, counts, strict=True)])
    return chart(draw, WIDTH, _ROW * len(rules), f"{words('rules.chart')}. {label}")


def breakdown(key: str, groups: Sequence[Group], overall: float, words: Words) -> Markup:
    """Each group's pass rate with its interval. Of many, those that are most surely weak."""
    rated = [group for group in groups if group.rate.total]
    surest = sorted(rated, key=lambda group: group.rate.high or 0)[:MOST_ROWS]
    shown = [group for group in rated if group in surest]
    floor = _ROW * len(shown)

    def x(rate: float | None) -> float:
        return 5 + (WIDTH - 10) * (rate or 0)

    def draw(figure: Figure) -> None:
        sketch = Sketch(figure)
        for index, group in enumerate(shown):
            rate = group.rate
            count = words("rate.of", count=rate.count, total=rate.total)
            y = _heading(sketch, index, group.name, f"{count} · {words.percent(rate.value)}")
            sketch.box(0, y - 4, WIDTH, 8, TRACK)
            sketch.line([(x(overall), y - 6), (x(overall), y + 6)], MUTED)
            sketch.line([(x(rate.low), y), (x(rate.high), y)], ACCENT, 2)
            sketch.dots([(x(rate.value), y)], ACCENT, 10)
        sketch.text((0, floor + 12), words.percent(0), MUTED, size=11)
        sketch.text((WIDTH, floor + 12), words.percent(1), MUTED, "right", 11)
        everyone = words("chart.all", rate=words.percent(overall))
        sketch.text(
            (min(max(x(overall), 64), WIDTH - 76), floor + 12), everyone, MUTED, "center", 11
        )

    label = words.join([f"{group.name}: {words.percent(group.rate.value)}" for group in shown])
    return chart(draw, WIDTH, floor + 16, f"{words('groups.by', key=key)}. {label}")


def _heading(sketch: Sketch, index: int, name: str, figures: str) -> float:
    """Write a row's name and figures above its bar, and give the height of that bar."""
    y = _ROW * index + 12
    sketch.text((0, y), clipped(name, 46 - len(figures)), size=13)
    sketch.text((WIDTH, y), figures, MUTED, "right")
    return y + 12


def trend(over: Trend, words: Words, beside: Mapping[date, float] | None = None) -> Markup:
    """The pass rate over time, inside its interval. Another rate `beside` it is dashed."""
    days = list(over.rates)
    left, top, floor = 42, 8, 178

    def at(day: date, rate: float | None) -> tuple[float, float]:
        share = (day - days[0]) / (days[-1] - days[0])
        return left + (WIDTH - left - 4) * share, floor - (floor - top) * (rate or 0)

    def draw(figure: Figure) -> None:
        sketch = Sketch(figure)
        for share in (0, 0.25, 0.5, 0.75, 1):
            y = at(days[0], share)[1]
            sketch.line([(left, y), (WIDTH, y)], TRACK if share else LINE)
            sketch.text((left - 7, y + 4), words.percent(share), MUTED, "right", 11)
        highs = [at(day, rate.high) for day, rate in over.rates.items()]
        lows = [at(day, rate.low) for day, rate in over.rates.items()]
        points = [at(day, rate.value) for day, rate in over.rates.items()]
        sketch.area(highs + lows[::-1], ACCENT)
        if beside:
            sketch.line([at(*each) for each in beside.items()], MUTED, 1.5, dashed=True)
            sketch.dots([at(*each) for each in beside.items()], MUTED, 4)
        sketch.line(points, ACCENT, 2)
        sketch.dots(points, ACCENT, 7 if len(days) < 15 else 4.5)
        sketch.text((left, floor + 18), words.day(days[0], over.period), MUTED, size=11)
        sketch.text((WIDTH, floor + 18), words.day(days[-1], over.period), MUTED, "right", 11)

    rates = [
        f"{words.day(day, over.period)}: {words.percent(rate.value)}"
        + (
            f" ({words('coaching.team', rate=words.percent(beside[day]))})"
            if beside and day in beside
            else ""
        )
        for day, rate in over.rates.items()
    ]
    return chart(draw, WIDTH, floor + 24, f"{words(f'trend.{over.period}')}. {words.join(rates)}")
