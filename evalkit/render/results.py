"""What the reports need of a run. `Run` meets this; `render` itself knows no store."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from evalkit.evaluation.setup import Setup
from evalkit.labels.label import Label
from evalkit.report import Report
from evalkit.summary.totals import Summary
from evalkit.transcript import Transcript


class Results(Protocol):
    """Scored transcripts, with their totals and what they were scored under."""

    @property
    def folder(self) -> Path: ...

    @property
    def setup(self) -> Setup: ...

    @property
    def summary(self) -> Summary: ...

    def records(self) -> Iterator[tuple[Transcript, Report]]: ...

    def labels(self) -> Sequence[Label]: ...
