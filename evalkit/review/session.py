"""One reviewer's sitting. Each answer is in the run's store before the page is told of it."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any, Literal

from evalkit.fusion import ScoreFusion
from evalkit.labels.decision import Decision, Kind, Note, Skip
from evalkit.labels.disagreements import Disagreements
from evalkit.labels.label import Label, Origin
from evalkit.render.report_page import translated
from evalkit.report import Overrule
from evalkit.review.case import Case, Value
from evalkit.review.refusal import Refusal
from evalkit.review.worklist import Answers, Worklist, answers_in
from evalkit.runs.run import Run
from evalkit.store import decisions
from evalkit.store.runs import RunStore
from evalkit.support.digest import digest
from evalkit.words import Language, Words

Part = Literal["rule", "dimension"]
View = dict[str, Any]
"""All that the page is told."""


class ReviewSession:
    """Gives out cases and saves answers. Use it from one thread at a time."""

    def __init__(
        self, run: Run, reviewer: str, audit: int | None = None, language: Language = "en"
    ) -> None:
        self._words = Words(language)
        self._run, self._reviewer, self._audit = run, reviewer, audit
        self._opened: dict[tuple[str, str | None], Case] = {}
        """By id and text. Under None, the text that was opened last."""
        self._undo: list[tuple[Case, Kind, str, Label | Skip | None]] = []
        with RunStore(run.folder) as store:
            self._drawn_from = store.shown, store.count()
        self._work = Worklist(run, reviewer, audit)

    def open(self, store: RunStore, id: str) -> Case:
        """The text that the run has under `id` now."""
        case = Case.read(store, id)
        self._opened[id, case.said] = self._opened[id, None] = case
        return case

    def opened(self, store: RunStore, id: str, said: str | None) -> Case:
        """The text that the page shows, even if the run has another by now."""
        case = self._opened.get((id, said)) or self.open(store, id)
        if case.was_forgotten(store) or said not in (None, case.said):
            raise Refusal(404, "no_transcript", id=id)
        return case

    def next(self, store: RunStore, leaving: tuple[str, str | None] | None = None) -> View:
        """The case after the id and text `leaving`. One of the sample stays until answered."""
        if (now := (store.shown, store.count())) != self._drawn_from:
            self._work, self._drawn_from = Worklist(self._run, self._reviewer, self._audit), now
        if leaving and (left := self._opened.get(leaving)) and not _is_replaced(store, left):
            self._work.left.add(left.id)
        self._work.refresh(store)
        if id := self._work.next(store):
            return self.view(store, self.open(store, id))
        return {"id": None, "can_undo": bool(self._undo), "progress": self._work.progress()}

    def view(self, store: RunStore, case: Case) -> View:
        """A transcript, and what others made of it unless it is in the sample and unanswered."""
        record, origin = self._read(store, case)
        case.seen = max((each.number for each in record), default=0)
        blind = self._work.is_blind(case.id, origin)
        report = ScoreFusion(case.setup.rubric).overrule(case.report, decisions.in_force(record))
        others = [
            e.given for e in record if e.stands and e.kind == "label" and e.person != self._reviewer
        ]
        first = self._work.counted(case.id, origin)
        revised = {} if blind else self._answers(record, "revision")
        answers = first | revised
        return {
            "id": case.id,
            "said": case.said,
            "seen": case.seen,
            "replaced": _is_replaced(store, case),
            "rubric": digest(case.setup.rubric.model_dump(mode="json")),
            "can_undo": bool(self._undo),
            "progress": self._work.progress(),
            "origin": origin,
            "transcript": case.transcript,
            "outline": report.outline,
            "answers": {name: _value(answer) for name, answer in answers.items()},
            "revised": any(_value(x) != _value(answers[name]) for name, x in first.items()),
            "note": self._note(record),
            "report": None if blind else translated(report, self._words),
            "labels": [] if blind else [each for each in others if isinstance(each, Label)],
            "record": [] if blind else record,
        }

    def disagreements(self, store: RunStore) -> Disagreements:
        """Less the transcripts whose results this reviewer may not see yet."""
        self._work.refresh(store)
        labels = defaultdict(list)
        with self._run.snapshot() as results:
            found = Disagreements(results.setup.rubric)
            for label in results.labels():
                labels[label.id].append(label)
            for report in results.reports():
                decided = report.id in labels or report.final
                if decided and not self._work.is_blind(report.id, "random"):
                    found.add(report, labels[report.id])
        return found

    def label(
        self, store: RunStore, case: Case, dimension: str, value: Value | None, seen: int
    ) -> None:
        """Save a score or a choice, or None for "Can't say".

        Once the judge's result shows, a blind answer stays, and another is saved beside it.
        """
        fields = case.answer(dimension, value)
        record, origin = self._read(store, case)
        kind: Kind = "label"
        before = self._work.answers[case.id].get(dimension)
        if before and self._is_fixed(case, dimension, origin):
            kind, origin = "revision", "queue"
            first, before = before, self._answers(record, kind).get(dimension)
            if _value(before or first) == value:
                return
        elif before and (_value(before), before.origin) == (value, origin):
            return
        about = {"id": case.id, "dimension": dimension, "rater": self._reviewer, "time": _now()}
        blind = kind == "label" and self._work.is_blind(case.id, origin)
        how: dict[str, Any] = {"origin": origin, "blind": blind}
        answer = Label(**about | fields | how) if fields else Skip(**how)
        if note := self._note(record):  # It may be on the label that is replaced.
            self._save(store, case, "note", "", Note(text=note))
        self._save(store, case, kind, dimension, answer, seen)
        self._undo.append((case, kind, dimension, before))

    def annotate(self, store: RunStore, case: Case, text: str, before: str) -> None:
        """Save the note that was typed over `before`. What another window wrote stays in it."""
        stored = self._note(case.record(store))
        if stored != before and stored not in text:
            text = "\n".join(filter(None, [stored, text.removeprefix(before).strip()]))
        if text != stored:
            self._save(store, case, "note", "", Note(text=text))

    def undo(self, store: RunStore) -> Case:
        """Take back the latest answer, and restore the one that it replaced."""
        self._undo = [step for step in self._undo if not step[0].was_forgotten(store)]
        if not self._undo:
            raise Refusal(409, "nothing_to_undo")
        case, kind, dimension, before = self._undo[-1]
        if kind == "label" and self._is_fixed(case, dimension, self._read(store, case)[1]):
            self._undo = [step for step in self._undo if step[0].id != case.id]
            raise Refusal(409, "shown", id=case.id)
        self._save(store, case, kind, dimension, before)
        self._undo.pop()
        self._work.left.discard(case.id)
        return case

    def overrule(
        self,
        store: RunStore,
        case: Case,
        kind: Part,
        name: str,
        value: Value,
        reason: str,
        seen: int,
    ) -> None:
        """Set a dimension's answer, or pass (1) or fail (0) a rule."""
        if self._work.is_blind(case.id, self._read(store, case)[1]):
            raise Refusal(409, "blind")
        fields = case.ruling(name, value) if kind == "rule" else case.answer(name, value)
        if not reason.strip():
            raise Refusal(422, "no_reason")
        fields |= {"reviewer": self._reviewer, "reason": reason.strip(), "time": _now()}
        overrule = Overrule(id=case.id, kind=kind, name=name, **fields)
        self._save(store, case, kind, name, overrule, seen)

    def withdraw(self, store: RunStore, case: Case, kind: Part, name: str) -> None:
        """Withdraw this reviewer's own overrule. Anyone else's is then in force again."""
        self._save(store, case, kind, name, None)

    def _save(
        self,
        store: RunStore,
        case: Case,
        kind: Kind,
        name: str,
        given: Overrule | Label | Skip | Note | None,
        seen: int | None = None,
    ) -> None:
        entry = Decision(
            id=case.id, said=case.said, kind=kind, name=name, person=self._reviewer, given=given
        )
        entry.scale = case.setup.rubric.scales.get(name)  # The run may have another by now.
        try:
            decisions.add(store, [entry], seen)
        except decisions.Conflict as conflict:
            cause = "own_conflict" if conflict.person == self._reviewer else "conflict"
            raise Refusal(409, cause, person=conflict.person, name=name) from None

    def _read(self, store: RunStore, case: Case) -> tuple[list[Decision], Origin]:
        """The record of `case`, and what an answer to it counts as."""
        record = case.record(store)
        self._work.refresh(store)
        answers = self._work.answers[case.id] = self._answers(record, "label")
        origin = self._work.origin(store, case.id)
        early = {name: x for name, x in answers.items() if x.blind and x.origin != "random"}
        if origin != "random" or not early:
            return record, origin
        # The draw has reached a case that was answered out of turn. Asked again, the reviewer
        # would know the judge's result.
        for name, each in early.items():
            self._save(store, case, "label", name, each.model_copy(update={"origin": "random"}))
        return self._read(store, case)

    def _answers(self, record: list[Decision], kind: Kind) -> Answers:
        return answers_in((each for each in record if each.person == self._reviewer), kind)

    def _is_fixed(self, case: Case, dimension: str, origin: Origin) -> bool:
        """Whether the answer was given blind, and the judge's result has been shown since."""
        given = self._work.answers[case.id].get(dimension)
        was_blind = bool(given and (given.blind or given.origin == "random"))
        return was_blind and not self._work.is_blind(case.id, origin)

    def _note(self, record: list[Decision]) -> str:
        """Until the reviewer writes one here, it is the notes that came with their labels."""
        own = [each.given for each in record if each.stands and each.person == self._reviewer]
        carried = dict.fromkeys(x.note for x in own if isinstance(x, Label) and x.note)
        return next((x.text for x in own if isinstance(x, Note)), "\n".join(carried))


def _is_replaced(store: RunStore, case: Case) -> bool:
    return decisions.texts(store, [case.id]).get(case.id) != case.said


def _value(answer: Label | Skip) -> Value | None:
    return None if isinstance(answer, Skip) else answer.choice or answer.score


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
