"""What people add to a run: labels and overrules, and the record of them."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from evalkit.labels.decision import Decision
from evalkit.labels.label import Label
from evalkit.report import Overrule, Report
from evalkit.rubric.model import Rubric
from evalkit.rubric.scales import Range
from evalkit.store import decisions
from evalkit.store.runs import RunStore
from evalkit.support.errors import SetupError

log = logging.getLogger("evalkit")

Given = TypeVar("Given", Label, Overrule)


class Decisions:
    """The part of a `Run` that people write. What is replaced or removed stays in `decisions()`."""

    folder: Path

    def decisions(self, id: str | None = None) -> list[Decision]:
        """All that was ever labelled, noted, overruled or withdrawn, oldest first."""
        with RunStore(self.folder) as store:
            return decisions.history(store, id)

    def labels(self) -> list[Label]:
        """People's labels. One is `stale` while the run shows another text under its id."""
        with RunStore(self.folder) as store:
            return decisions.labels(store)

    def add_labels(self, labels: Iterable[Label]) -> None:
        """Save labels on today's texts, each in place of the same rater's earlier one there."""
        given = list(labels)
        if not all(isinstance(label, Label) for label in given):
            raise SetupError(
                "add_labels takes evalkit.Label objects; to save a table, give it to calibrate "
                "with save_labels=True"
            )
        fresh = [label for label in given if not label.stale]
        if stale := len(given) - len(fresh):
            log.warning("labels that were given on another text, and were left out: %s", stale)
        with RunStore(self.folder) as store:
            texts = decisions.texts(store, (label.id for label in fresh))
            if unknown := [label.id for label in fresh if label.id not in texts]:
                raise self._no_transcript(unknown[0])
            kinds = _kinds(store)
            spelled = (_as_spelled(label, kinds.get(label.dimension)) for label in fresh)
            decisions.add(store, (_labelled(label, texts[label.id]) for label in spelled))

    def remove_label(self, id: str, dimension: str, rater: str = "") -> None:
        """Withdraw the label that `labels()` gives for this rater."""
        with RunStore(self.folder) as store:
            own = decisions.history(store, id, rater, ["label"])
            standing = [each for each in own if each.stands and each.name == dimension]
            standing.sort(key=lambda each: not each.stale)
            decisions.add(store, map(_withdrawn, standing[-1:]))

    def overrules(self) -> list[Overrule]:
        """The overrules in force: on each rule or dimension of today's texts, the latest."""
        with RunStore(self.folder) as store:
            return decisions.overrules(store)

    def add_overrule(self, overrule: Overrule) -> None:
        """Put an overrule in force. Another reviewer's counts again if this one is withdrawn."""
        with RunStore(self.folder) as store:
            row, texts = store.row(overrule.id), decisions.texts(store, [overrule.id])
            if not row or not texts:
                raise self._no_transcript(overrule.id)
            overrule = _as_spelled(overrule, _kinds(store).get(overrule.name))
            _check(overrule, Report.model_validate_json(row[0]), store.setup().rubric)
            decisions.add(store, [overruled(overrule, texts[overrule.id])])

    def remove_overrule(self, id: str, kind: str, name: str, reviewer: str | None = None) -> None:
        """Withdraw one reviewer's overrule of a rule or dimension, or else everyone's."""
        with RunStore(self.folder) as store:
            record = decisions.history(store, id, reviewer, decisions.OVERRULES)
            there = [each for each in record if (each.kind, each.name) == (kind, name)]
            decisions.add(store, [_withdrawn(e) for e in there if e.stands and not e.stale])

    def _no_transcript(self, id: str) -> SetupError:
        return SetupError(f"{self.folder} has no transcript with the id {id!r}")


def overruled(overrule: Overrule, said: str) -> Decision:
    """The entry for an overrule of the text with the digest `said`."""
    about = overrule.model_dump(include={"id", "kind", "name", "time"})
    return Decision(**about, said=said, person=overrule.reviewer, given=overrule)


def _kinds(store: RunStore) -> dict[str, Range]:
    return {dimension.name: dimension.kind for dimension in store.setup().rubric.dimensions}


def _as_spelled(given: Given, kind: Range | None) -> Given:
    """`given` with its choice as the rubric spells it."""
    name = kind.meant(given.choice) if kind and given.choice is not None else None
    return given.model_copy(update={"choice": name}) if name else given


def _labelled(label: Label, said: str) -> Decision:
    about = label.model_dump(include={"id", "time"}) | {"said": said, "name": label.dimension}
    return Decision(**about, kind="label", person=label.rater, given=label)


def _withdrawn(decision: Decision) -> Decision:
    return decision.model_copy(update={"given": None, "time": None})


def _check(overrule: Overrule, report: Report, rubric: Rubric) -> None:
    """Refuse an overrule that could have no effect, or not the one that was meant."""
    place = f"the overrule of {overrule.name!r} on {overrule.id!r}"
    names = [each.name for each in (report.rules if overrule.kind == "rule" else rubric.dimensions)]
    if overrule.name not in names:
        raise SetupError(f"{place}: no such {overrule.kind}. The run has: {', '.join(names)}")
    if overrule.kind == "rule":
        if overrule.passed is None:
            raise SetupError(f"{place} needs passed=True or passed=False")
        return
    dimension = rubric.dimensions[names.index(overrule.name)]
    if not dimension.takes(overrule.score, overrule.choice):
        scale = f"a score from {dimension.low} to {dimension.high}"
        choices = ", ".join(dimension.kind.names)
        raise SetupError(f"{place} needs {f'a choice among {choices}' if choices else scale}")
