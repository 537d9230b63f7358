"""The calibration report as one HTML file."""

from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from evalkit.calibration.file import Calibrated
from evalkit.calibration.findings import Findings
from evalkit.render import charts
from evalkit.render.calibration import wording
from evalkit.render.calibration.found import Found
from evalkit.support.pages import render_page

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WIDTH, _HEIGHT = 330, 300


def as_page(report: Found) -> str:
    return render_page(
        "calibration.html",
        package="evalkit.render.calibration",
        report=report,
        rates={rate.dimension: rate for rate in report.corrected},
        wording=wording,
        reliability=_reliability,
        score_map=_score_map,
    )


def as_frame(report: Found) -> str:
    """For a notebook: in a frame, so that the page's style stays its own."""
    return (
        '<iframe title="Calibration" sandbox style="width:100%;height:760px;border:0" '
        f'srcdoc="{escape(as_page(report))}"></iframe>'
    )


def _reliability(name: str, findings: Findings) -> Markup:
    """Agreement against confidence. A point's area shows its share of the cases."""

    def draw(figure: "Figure") -> None:
        axes = _square(figure, 0, 1, "confidence", "a human agrees")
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
            axes.plot([], [], marker, color=colour, label=f"{label}: error {found.error:.3f}")
        axes.xaxis.set_major_formatter(lambda share, _: f"{share:.0%}")
        axes.yaxis.set_major_formatter(lambda share, _: f"{share:.0%}")
        figure.legend(loc="upper center", ncols=2, handletextpad=0, columnspacing=0.6)

    label = (
        f"Reliability of {name}: the calibration error is {findings.before.error:.3f} before "
        f"and {findings.after.error:.3f} after calibration"
    )
    return charts.chart(draw, _WIDTH, _HEIGHT, label)


def _score_map(name: str, entry: Calibrated) -> Markup:
    assert entry.maps.score is not None
    raw, human = zip(*entry.maps.score.points, strict=True)

    def draw(figure: "Figure") -> None:
        axes = _square(figure, raw[0], raw[-1], "the judge's score", "calibrated score")
        axes.plot(raw, human, color=charts.ACCENT, linewidth=2, clip_on=False, label="the map")
        axes.axhline(entry.pass_at, color=charts.PASS, linewidth=1, linestyle="--", label="passes")
        figure.legend(loc="upper center", ncols=2)

    label = (
        f"The score map of {name}: {raw[0]:g} becomes {human[0]:.1f} and {raw[-1]:g} "
        f"becomes {human[-1]:.1f}"
    )
    return charts.chart(draw, _WIDTH, _HEIGHT, label)


def _square(figure: "Figure", low: float, high: float, across: str, up: str) -> "Axes":
    """Axes with the diagonal on which a perfect judge lies."""
    axes = figure.add_axes((0.19, 0.15, 0.75, 0.73))
    axes.plot([low, high], [low, high], color=charts.MUTED, linewidth=1, linestyle=":")
    axes.set(xlim=(low, high), ylim=(low, high), xlabel=across, ylabel=up)
    axes.locator_params(nbins=5, steps=[1, 2, 2.5, 5, 10])
    axes.grid()
    return axes
