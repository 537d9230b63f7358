"""A calibration, with all that was found while it was made."""

from evalkit.calibration.file import Calibration
from evalkit.calibration.findings import Findings
from evalkit.summary.corrected import CorrectedRate


class CalibrationReport(Calibration):
    """All of this is in the calibration file. Scoring reads only the `Calibration` in it."""

    findings: dict[str, Findings]
    corrected: list[CorrectedRate]
    notes: list[str]
    """What was left out, and why."""
    unread: int = 0
    """The labels that could not be read."""

    def __str__(self) -> str:
        from evalkit.render.calibration.text import as_text

        return as_text(self)

    def __repr__(self) -> str:
        return f"CalibrationReport(judge={self.judge!r}, dimensions={list(self.dimensions)})"

    def _repr_html_(self) -> str:
        from evalkit.render.calibration.page import as_frame

        return as_frame(self)
