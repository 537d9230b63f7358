"""Marks placed on a matplotlib figure by pixel.

The report's charts need no axes, and matplotlib spends most of its time on those.
"""

import unicodedata
from collections.abc import Sequence
from typing import Literal

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Polygon
from matplotlib.transforms import Affine2D

from evalkit.render.charts import INK

Point = tuple[float, float]


class Sketch:
    """Draws from the top left corner, each mark over the ones before it."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self._place = Affine2D().scale(1, -1).translate(0, figure.bbox.height)

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        style = f"round,pad=0,rounding_size={min(3, width / 2, height / 2):f}"
        box = FancyBboxPatch((x, y), width, height, style, fc=colour, lw=0)
        self._figure.add_artist(box).set(transform=self._place, zorder=1)

    def area(self, points: Sequence[Point], colour: str) -> None:
        area = Polygon(points, fc=colour, alpha=0.16, lw=0)
        self._figure.add_artist(area).set(transform=self._place, zorder=1)

    def line(
        self, points: Sequence[Point], colour: str, width: float = 1, dashed: bool = False
    ) -> None:
        xs, ys = zip(*points, strict=True)
        line = Line2D(xs, ys, color=colour, lw=width, ls=(0, (3, 3)) if dashed else "-")
        line.set_solid_capstyle("round")
        self._figure.add_artist(line).set(transform=self._place, zorder=1)

    def dots(self, points: Sequence[Point], colour: str, size: float) -> None:
        xs, ys = zip(*points, strict=True)
        dots = Line2D(xs, ys, color=colour, ls="", marker="o", ms=size, mew=0)
        self._figure.add_artist(dots).set(transform=self._place, zorder=1)

    def text(
        self,
        at: Point,
        text: str,
        colour: str = INK,
        align: Literal["left", "center", "right"] = "left",
        size: float = 12,
    ) -> None:
        self._figure.text(*at, text, color=colour, ha=align, size=size, transform=self._place)


def clipped(text: str, columns: int) -> str:
    """`text` on one line of about so many Latin letters. A Chinese character takes two."""
    text = "".join(char if char.isprintable() else " " for char in text)
    used = 0.0
    for index, char in enumerate(text):
        used += 2 if unicodedata.east_asian_width(char) in "WF" else 1.3 if char.isupper() else 1
        if used > columns and index < len(text) - 1:
            return text[:index] + "…"
    return text
