"""What people add to a run: labels and overrules."""

from collections.abc import Iterable
from pathlib import Path

from evalkit.labels.label import Label
from evalkit.report import Overrule
from evalkit.store import decisions
from evalkit.store.runs import RunStore


class Decisions:
    """The part of a `Run` that people write."""

    folder: Path

    def labels(self) -> list[Label]:
        """People's labels. One is `stale` if its transcript's text has changed since."""
        with RunStore(self.folder) as store:
            return decisions.labels(store)

    def add_labels(self, labels: Iterable[Label]) -> None:
        """Save labels, each in place of the same rater's earlier one."""
        with RunStore(self.folder) as store:
            decisions.add_labels(store, list(labels))

    def remove_label(self, id: str, dimension: str, rater: str = "") -> None:
        with RunStore(self.folder) as store:
            decisions.remove_label(store, id, dimension, rater)

    def overrules(self) -> list[Overrule]:
        """The overrules in force. One lapses while its transcript's text is not what it was."""
        with RunStore(self.folder) as store:
            return decisions.overrules(store)

    def add_overrule(self, overrule: Overrule) -> None:
        """Save an overrule, in place of an earlier one of the same rule or dimension."""
        with RunStore(self.folder) as store:
            decisions.add_overrule(store, overrule)

    def remove_overrule(self, id: str, kind: str, name: str) -> None:
        with RunStore(self.folder) as store:
            decisions.remove_overrule(store, id, kind, name)
