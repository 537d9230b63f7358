"""A reviewer's session: what comes next, what may be seen of it, and what an answer counts as."""

from datetime import UTC, datetime
from typing import Any, Literal

from evalkit.labels.label import Label, Origin
from evalkit.labels.sampling import draw
from evalkit.report import Overrule, Report
from evalkit.review.answers import Answer, Answers, Skip
from evalkit.runs.run import Run
from evalkit.support.errors import EvalkitError
from evalkit.transcript import Transcript

Kind = Literal["rule", "dimension"]
View = dict[str, Any]
"""All that the page is told."""


class Refusal(EvalkitError):
    """The reviewer asked for something that cannot be done. Nothing was changed."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class ReviewSession:
    """Serves the audit sample and the queue in turn. Use it from one thread at a time."""

    def __init__(self, run: Run, reviewer: str, audit: int | None = None) -> None:
        self.run, self.reviewer = run, reviewer
        self.changed = False
        self._dimensions = {each.name: each for each in run.setup.rubric.dimensions}
        self._draw = draw(run.reports(), reviewer, audit if self._dimensions else 0)
        self._sample = set(self._draw.audit)
        self._answers = Answers(run, reviewer)
        self._left: set[str] = set(self._answers.others)
        """The cases of the queue that need no answer: passed over, or labelled by someone else."""

    def next(self, leaving: str | None = None) -> View:
        """The next case. One of the sample cannot be left behind without an answer."""
        if leaving is not None:
            self._left.add(leaving)
        audit, queue = self._waiting()
        audited, queued = len(self._draw.audit) - len(audit), len(self._draw.queue) - len(queue)
        order = audit + queue if audited <= queued else queue + audit
        # A case may have been erased, or have left the run, since the session began.
        return self.view(next((id for id in order if self.run.get(id)), None))

    def view(self, id: str | None) -> View:
        """A transcript, and its results unless it is in the sample and still unanswered."""
        audit, queue = self._waiting()
        view: View = {
            "id": id,
            "can_undo": self._answers.can_undo,
            "progress": {
                "random": [len(self._draw.audit) - len(audit), len(self._draw.audit)],
                "queue": [len(self._draw.queue) - len(queue), len(self._draw.queue)],
            },
        }
        if id is None:
            return view
        transcript, report = self._get(id)
        answers = self._counted(id)
        own = {name: answer for name, answer in answers.items() if isinstance(answer, Label)}
        blind = self._is_blind(id)
        return view | {
            "origin": self._origin(id),
            "transcript": transcript,
            "outline": report.outline,
            "answers": {name: own[name].score if name in own else None for name in answers},
            "note": next((label.note for label in own.values()), ""),
            "report": None if blind else report,
            "labels": [] if blind else self._answers.others.get(id, []),
        }

    def label(self, id: str, dimension: str, score: float | None, note: str = "") -> View:
        """Save a score, or None for "cannot say"."""
        self._get(id)
        self._check(dimension, score)
        origin = self._origin(id)
        if score is None:
            self._answers.give(id, dimension, Skip(origin))
        else:
            about = {"id": id, "dimension": dimension, "rater": self.reviewer, "origin": origin}
            label = Label.model_validate(about | {"score": score, "note": note, "time": _now()})
            self._answers.give(id, dimension, label)
        return self.annotate(id, note)

    def annotate(self, id: str, note: str) -> View:
        self._answers.annotate(id, note)
        return self._after_change(id)

    def undo(self) -> View:
        if not self._answers.can_undo:
            raise Refusal(409, "there is nothing to undo")
        id = self._answers.undo()
        self._left.discard(id)
        return self._after_change(id)

    def overrule(self, id: str, kind: Kind, name: str, value: float, reason: str) -> View:
        """Set a dimension's score, or pass (1) or fail (0) a rule."""
        report = self._get_seen(id)
        decision: dict[str, Any] = {"score": value}
        if kind == "dimension":
            self._check(name, value)
        elif name not in [rule.name for rule in report.rules]:
            raise Refusal(422, f"the run has no rule {name!r}")
        elif value in (0, 1):
            decision = {"passed": bool(value)}
        else:
            raise Refusal(422, "a rule is passed (1) or failed (0)")
        if not reason.strip():
            raise Refusal(422, "an overrule needs a reason")
        signed = {"reviewer": self.reviewer, "reason": reason.strip(), "time": _now()}
        self.run.add_overrule(Overrule(id=id, kind=kind, name=name, **decision | signed))
        return self._after_change(id)

    def withdraw(self, id: str, kind: Kind, name: str) -> View:
        self._get_seen(id)
        self.run.remove_overrule(id, kind, name)
        return self._after_change(id)

    def _after_change(self, id: str) -> View:
        self.changed = True
        return self.view(id)

    def _waiting(self) -> tuple[list[str], list[str]]:
        audit = [id for id in self._draw.audit if not self._answered(id, "random")]
        queue = [id for id in self._draw.queue if id not in self._left and not self._answered(id)]
        return audit, queue

    def _answered(self, id: str, origin: Origin | None = None) -> bool:
        answers = self._answers.of(id, origin)
        return bool(answers) and self._dimensions.keys() <= answers.keys()

    def _origin(self, id: str) -> Origin:
        """Random only in the order of the draw. To pick a case from the sample is still to pick."""
        if any(label.origin == "random" for label in self._answers.labels(id)):
            return "random"
        waiting = (each for each in self._draw.audit if not self._answered(each, "random"))
        due = next((each for each in waiting if self.run.get(each)), None)
        return "random" if id == due else "queue"

    def _counted(self, id: str) -> dict[str, Answer]:
        """When the draw reaches a case that was answered out of turn, it is asked again."""
        return self._answers.of(id, "random" if self._origin(id) == "random" else None)

    def _is_blind(self, id: str) -> bool:
        return id in self._sample and not self._dimensions.keys() <= self._counted(id).keys()

    def _get(self, id: str) -> tuple[Transcript, Report]:
        if record := self.run.get(id):
            return record
        raise Refusal(404, f"the run has no transcript with the id {id!r}")

    def _get_seen(self, id: str) -> Report:
        report = self._get(id)[1]
        if self._is_blind(id):
            raise Refusal(409, "this transcript is in the random sample: score it first")
        return report

    def _check(self, name: str, score: float | None) -> None:
        dimension = self._dimensions.get(name)
        if not dimension:
            raise Refusal(422, f"the rubric has no dimension {name!r}")
        if score is not None and not dimension.low <= score <= dimension.high:
            raise Refusal(
                422, f"{name} goes from {dimension.low} to {dimension.high}, not {score:g}"
            )


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
