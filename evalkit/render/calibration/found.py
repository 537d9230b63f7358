"""A calibration, with all that was found while it was made."""

from evalkit.calibration.file import Calibration
from evalkit.calibration.findings import Findings
from evalkit.summary.corrected import CorrectedRate
from evalkit.words import Language


class Found(Calibration):
    """All of this is in the calibration file. Scoring reads only the `Calibration` in it."""

    findings: dict[str, Findings]
    corrected: list[CorrectedRate]
    labels_to_correct: dict[str, int]
    """For each dimension, the random labels that its corrected rate still needs."""
    notes: list[str]
    """What was left out, and why."""
    unread: int = 0
    """The labels that could not be read."""
    language: Language = "en"
    """Of the page."""
