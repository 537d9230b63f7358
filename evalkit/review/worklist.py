"""What a reviewer is to do next, and what their answer to a transcript counts as."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from evalkit.labels.decision import Decision, Kind, Skip
from evalkit.labels.label import Label, Origin
from evalkit.labels.sampling import draw
from evalkit.runs.run import Run
from evalkit.store import decisions
from evalkit.store.runs import RunStore

Answers = dict[str, Label | Skip]
"""One reviewer's answers to one text, by dimension."""


def answers_in(record: Iterable[Decision], kind: Kind = "label") -> Answers:
    standing = (each for each in record if each.stands and each.kind == kind)
    return {e.name: e.given for e in standing if isinstance(e.given, Label | Skip)}


class Worklist:
    """The random sample and the queue of one reviewer, in turn."""

    def __init__(self, run: Run, reviewer: str, audit: int | None) -> None:
        self._reviewer = reviewer
        with run.snapshot() as results:
            self._asked = {each.name for each in results.setup.rubric.dimensions}
            self._draw = draw(results.reports(), reviewer, audit if self._asked else 0)
            done = {x.id for x in results.labels() if x.rater != reviewer and not x.stale}
        self.left = done
        """The cases of the queue that need no answer: passed over, or done by someone else."""
        self.answers: dict[str, Answers] = {}

    def refresh(self, store: RunStore) -> None:
        """Read the reviewer's answers again, since another window may have given some."""
        by_id = defaultdict(list)
        for each in decisions.history(store, person=self._reviewer, kinds=["label"]):
            if not each.stale:
                by_id[each.id].append(each)
        self.answers = {id: answers_in(record) for id, record in by_id.items()}

    def progress(self) -> dict[str, tuple[int, int]]:
        """For each list, how many are done and how many it has."""
        audit, queue = len(self._draw.audit), len(self._draw.queue)
        return {
            "random": (audit - len(list(self._audit())), audit),
            "queue": (queue - len(list(self._queue())), queue),
        }

    def next(self, store: RunStore) -> str | None:
        """From the list of which fewer are done. A case may have been erased since the draw."""
        (audited, _), (queued, _) = self.progress().values()
        audit = (id for id in self._audit() if store.row(id))
        queue = (id for id in self._queue() if store.row(id) and not self._is_taken(store, id))
        first, second = (audit, queue) if audited <= queued else (queue, audit)
        return next(first, None) or next(second, None)

    def origin(self, store: RunStore, id: str) -> Origin:
        """Random only in the order of the draw. To pick a case from the sample is still to pick."""
        if self._given(id, "random"):
            return "random"
        due = next((each for each in self._audit() if each == id or store.row(each)), None)
        return "random" if id == due else "queue"

    def counted(self, id: str, origin: Origin) -> Answers:
        """The answers that stand. For the sample, those that were not blind are asked again."""
        return self._given(id, "random" if origin == "random" else None)

    def is_blind(self, id: str, origin: Origin) -> bool:
        """Whether the judge's result and other people's decisions must be withheld."""
        drawn = id in self._draw.audit or bool(self._given(id, "random"))  # by an earlier --audit
        return drawn and not self._asked <= self.counted(id, origin).keys()

    def _audit(self) -> Iterator[str]:
        return (id for id in self._draw.audit if not self._is_answered(id, "random"))

    def _queue(self) -> Iterator[str]:
        return (id for id in self._draw.queue if id not in self.left and not self._is_answered(id))

    def _is_taken(self, store: RunStore, id: str) -> bool:
        """Whether someone else has labelled or overruled it since the draw."""
        record = decisions.history(store, id)
        others = (e for e in record if e.person != self._reviewer and e.stands and not e.stale)
        if any(not isinstance(each.given, Skip) and each.kind != "note" for each in others):
            self.left.add(id)
        return id in self.left

    def _given(self, id: str, origin: Origin | None) -> Answers:
        given = self.answers.get(id, {})
        return {name: each for name, each in given.items() if origin in (None, each.origin)}

    def _is_answered(self, id: str, origin: Origin | None = None) -> bool:
        given = self._given(id, origin)
        return bool(given) and self._asked <= given.keys()
