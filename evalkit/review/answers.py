"""One reviewer's answers. Each is in the run's store before anyone is told that it was saved."""

from collections import defaultdict
from dataclasses import dataclass

from evalkit.labels.label import Label, Origin
from evalkit.runs.run import Run


@dataclass(frozen=True)
class Skip:
    """The reviewer could not say. This is no label, and lasts only while the server runs."""

    origin: Origin


Answer = Label | Skip


class Answers:
    """By transcript and dimension, with a history to undo."""

    def __init__(self, run: Run, reviewer: str) -> None:
        self._run, self._reviewer = run, reviewer
        self._given: defaultdict[str, dict[str, Answer]] = defaultdict(dict)
        self._history: list[tuple[str, str, Answer | None]] = []
        self.others: defaultdict[str, list[Label]] = defaultdict(list)
        """Other people's labels, as they were at the start."""
        own = []
        for label in run.labels():
            if label.rater == reviewer and not label.stale:
                own.append(label)
            elif not label.stale:
                self.others[label.id].append(label)
        for label in own:
            self._given[label.id][label.dimension] = label
            # What is missing from an earlier case was skipped; the latest may have been cut short.
            if label.id != own[-1].id:
                for dimension in run.setup.rubric.dimensions:
                    self._given[label.id].setdefault(dimension.name, Skip(label.origin))

    def of(self, id: str, origin: Origin | None = None) -> dict[str, Answer]:
        given = self._given.get(id, {})
        return {name: each for name, each in given.items() if origin in (None, each.origin)}

    def labels(self, id: str) -> list[Label]:
        return [answer for answer in self.of(id).values() if isinstance(answer, Label)]

    def give(self, id: str, dimension: str, answer: Answer) -> None:
        before = self.of(id).get(dimension)
        self._put(id, dimension, answer)
        self._history.append((id, dimension, before))

    def annotate(self, id: str, note: str) -> None:
        """Put `note` on each label of one transcript."""
        for label in self.labels(id):
            if label.note != note:
                self._put(id, label.dimension, label.model_copy(update={"note": note}))

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def undo(self) -> str:
        """Take back the latest answer, restore the one that it replaced, and give its id."""
        id, dimension, before = self._history[-1]
        self._put(id, dimension, before)
        self._history.pop()
        return id

    def _put(self, id: str, dimension: str, answer: Answer | None) -> None:
        if isinstance(answer, Label):
            self._run.add_labels([answer])
        else:
            self._run.remove_label(id, dimension, self._reviewer)
        if answer:
            self._given[id][dimension] = answer
        else:
            del self._given[id][dimension]
