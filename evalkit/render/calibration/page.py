"""The calibration report as one HTML file."""

from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from evalkit.calibration.file import Calibrated
from evalkit.calibration.findings import Findings
from evalkit.render import charts
from evalkit.render.calibration.found import Found
from evalkit.render.calibration.wording import Wording
from evalkit.support.pages import render_page
from evalkit.words import Words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WIDTH, _HEIGHT = 330, 300


def as_page(report: Found) -> str:
    return render_page(
        "calibration.html",
        package="evalkit.render.calibration",
        language=report.language,
        report=report,
        rates={rate.dimension: rate for rate in report.corrected},
        wording=Wording(report.language),
        reliability=_reliability,
        score_map=_score_map,
    )


def as_frame(report: Found) -> str:
    """For a notebook: in a frame, so that the page's style stays its own."""
    return (
        '<iframe title="Calibration" sandbox style="width:100%;height:760px;border:0" '
        f'srcdoc="{escape(as_page(report))}"></iframe>'
    )


def _reliability(name: str, findings: Findings, words: Words) -> Markup:
    """Agreement against confidence. A point's area shows its share of the cases."""
    errors = {
        "before": words.fixed(findings.before.error, 3),
        "after": words.fixed(findings.after.error, 3),
    }

    def draw(figure: "Figure") -> None:
        axes = _square(figure, 0, 1, words, "reliability")
        series = [
            ("before", findings.before, charts.WARN, "s"),
            ("after", findings.after, charts.ACCENT, "o"),
        ]
        for label, found, colour, marker in series:
            x = [point.confidence for point in found.bins]
            y = [point.agreement for point in found.bins]
            sizes = [12 + 320 * point.count / findings.transcripts for point in found.bins]
            axes.plot(x, y, color=colour, linewidth=1, alpha=0.6)
            axes.scatter(x, y, sizes, color=colour, marker=marker, clip_on=False, zorder=3)
            axes.plot(
                [],
                [],
                marker,
                color=colour,
                label=words(f"reliability.{label}", error=errors[label]),
            )
        axes.xaxis.set_major_formatter(lambda share, _: words.percent(share))
        axes.yaxis.set_major_formatter(lambda share, _: words.percent(share))
        figure.legend(loc="upper center", ncols=2, handletextpad=0, columnspacing=0.6)

    return charts.chart(draw, _WIDTH, _HEIGHT, words("reliability.label", name=name, **errors))


def _score_map(name: str, entry: Calibrated, words: Words) -> Markup:
    assert entry.maps.score is not None
    raw, human = zip(*entry.maps.score.points, strict=True)

    def draw(figure: "Figure") -> None:
        axes = _square(figure, raw[0], raw[-1], words, "score_map")
        axes.plot(
            raw,
            human,
            color=charts.ACCENT,
            linewidth=2,
            clip_on=False,
            label=words("score_map.line"),
        )
        axes.axhline(
            entry.pass_at,
            color=charts.PASS,
            linewidth=1,
            linestyle="--",
            label=words("score_map.passes"),
        )
        figure.legend(loc="upper center", ncols=2)

    ends = {"low": raw[0], "lowest": human[0], "high": raw[-1], "highest": human[-1]}
    label = words("score_map.label", name=name, **ends)
    return charts.chart(draw, _WIDTH, _HEIGHT, label)


def _square(figure: "Figure", low: float, high: float, words: Words, chart: str) -> "Axes":
    """Axes with the diagonal on which a perfect judge lies."""
    axes = figure.add_axes((0.19, 0.15, 0.75, 0.73))
    axes.plot([low, high], [low, high], color=charts.MUTED, linewidth=1, linestyle=":")
    axes.set(xlim=(low, high), ylim=(low, high))
    axes.set(xlabel=words(f"{chart}.across"), ylabel=words(f"{chart}.up"))
    axes.locator_params(nbins=5, steps=[1, 2, 2.5, 5, 10])
    axes.grid()
    return axes
