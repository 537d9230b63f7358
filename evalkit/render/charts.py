"""matplotlib figures as inline SVG that follows the page's fonts and its dark mode.

Draw with the colours named here: each becomes the CSS variable of the same name.
"""

import html
import io
import re
import threading
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from evalkit.support.digest import digest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK, MUTED, LINE, TRACK, CARD = "#1b1f27", "#5b6472", "#d5d9e0", "#eceef2", "#fffffe"
ACCENT, PASS, FAIL, WARN = "#3451d1", "#1f9d78", "#dc4b48", "#d99413"

_VARIABLES = {
    INK: "ink",
    MUTED: "muted",
    LINE: "line-strong",
    TRACK: "track",
    CARD: "card",
    ACCENT: "accent",
    PASS: "pass-fill",
    FAIL: "fail-fill",
    WARN: "warn-fill",
}

_STYLE: Any = {
    "svg.fonttype": "none",  # Text stays text, so the browser's fonts draw Chinese.
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "font.size": 12,
    "axes.edgecolor": LINE,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": TRACK,
    "xtick.color": LINE,
    "ytick.color": LINE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.frameon": False,
}

_lock = threading.Lock()  # matplotlib's settings are global.


def chart(draw: Callable[["Figure"], object], width: float, height: float, label: str) -> Markup:
    """The SVG of what `draw` puts on a figure of this size, in CSS pixels.

    `label` says in words what the chart shows. A width of about 340 suits a card and a phone.
    """
    import matplotlib
    from matplotlib.figure import Figure

    text = io.StringIO()
    with _lock, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        matplotlib.rcParams.update(_STYLE | {"svg.hashsalt": digest(label)})
        figure = Figure(figsize=(width / 72, height / 72), dpi=72)
        draw(figure)
        figure.savefig(text, format="svg", transparent=True, bbox_inches=figure.bbox_inches)
    body = text.getvalue().partition("</metadata>")[2]
    body = re.sub(r"<!--.*?-->|<style.*?</style>", "", body, flags=re.DOTALL)
    body = re.sub(r"\s*(<[^>]*>)\s*", lambda match: _restyle(match[1]), body)
    box = f'viewBox="0 0 {width:g} {height:g}" style="max-width:{width * 1.2:g}px"'
    return Markup(f'<svg class="chart" role="img" aria-label="{html.escape(label)}" {box}>{body}')


def _restyle(tag: str) -> str:
    """One tag with the page's colours and font, and without ids that other charts would repeat."""
    tag = re.sub(r'^<g id="[^"]*"', "<g", " ".join(tag.split()))
    tag = re.sub(r"font-family: [^;\"]*;? ?", "", tag)
    tag = re.sub(r"font: (?:(\d{3}) )?([\d.]+px)[^;\"]*", _font, tag)  # before matplotlib 3.10
    return re.sub(r"(?<=: )#[0-9a-f]{6}", _variable, tag)


def _font(match: re.Match[str]) -> str:
    return f"font-weight: {match[1] or 400}; font-size: {match[2]}"


def _variable(match: re.Match[str]) -> str:
    name = _VARIABLES.get(match[0])
    return f"var(--{name}, {match[0]})" if name else match[0]
