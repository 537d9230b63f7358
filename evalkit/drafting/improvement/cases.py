"""A run's reviewed transcripts, and which of them a draft may see."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from evalkit.calibration.gain import Guess
from evalkit.labels.agreement import judged_side, support
from evalkit.labels.disagreements import as_labels
from evalkit.labels.label import Answer, Label, usable
from evalkit.preprocess.redaction import redact
from evalkit.report import DimensionResult, Report
from evalkit.rubric.model import Dimension
from evalkit.runs.run import Run
from evalkit.support.digest import digest
from evalkit.transcript import Transcript, Turn

_ONE_IN = 3  # tasks is drafted from; the test needs the larger part


@dataclass
class Reviewed:
    """A transcript with what people said of it, and what the judge says under the old rubric."""

    transcript: Transcript
    task: str
    """Trials of one task, and copies of one text, have the same."""
    labels: list[Label]
    overrules: list[Label]
    """As labels. They were given only where the judge was wrong, so they can test nothing."""
    before: dict[str, DimensionResult] = field(default_factory=dict)

    def said(self, dimension: Dimension) -> list[Label]:
        return [each for each in self.labels + self.overrules if each.dimension == dimension.name]

    def answers(self, dimension: Dimension) -> list[Answer]:
        return [label.answer for label in self.labels if label.dimension == dimension.name]

    def was_asked(self, dimension: Dimension) -> bool:
        result = self.before.get(dimension.name)
        return result is not None and result.status not in ("skipped", "error")

    def differs(self, dimension: Dimension) -> bool:
        """Whether at least half of the people are on another side than the judge."""
        answers = [label.answer for label in self.said(dimension)]
        if not answers or not self.was_asked(dimension):
            return False
        side = guess(self.before[dimension.name], dimension).side
        return support(side, answers, dimension) <= 0.5


def guess(result: DimensionResult, dimension: Dimension) -> Guess:
    """No answer agrees with nobody, so a rubric gains nothing by making the judge abstain."""
    if result.status == "scored":
        return Guess(judged_side(result), result.score)
    return Guess("", dimension.kind.at(0.5))


def reviewed(run: Run, labels: Iterable[Label]) -> list[Reviewed]:
    """The run's transcripts that have a usable label or an overruled dimension."""
    setup = run.setup
    dimensions = {dimension.name: dimension for dimension in setup.rubric.dimensions}
    given: dict[str, tuple[list[Label], list[Label]]] = defaultdict(lambda: ([], []))
    for part, some in enumerate((labels, as_labels(run.overrules()))):
        for label in some:
            if usable(label, dimensions):
                given[label.id][part].append(_masked(label) if setup.redacted else label)
    tasks: dict[str, str] = {}
    return [
        Reviewed(each, tasks.setdefault(each.text_digest(), each.task), *given[each.id])
        for each, _ in run.records()
        if each.id in given
    ]


def _masked(label: Label) -> Label:
    """A redacted run's transcripts are masked already, and its reviewers' notes are not."""
    note = redact(Transcript(turns=[Turn(role="note", text=label.note)])).turns[0].text
    return label.model_copy(update={"note": note})


def results(report: Report) -> dict[str, DimensionResult]:
    return {result.name: result for result in report.dimensions}


def split(
    cases: Sequence[Reviewed], dimensions: Sequence[Dimension]
) -> tuple[list[Reviewed], list[Reviewed]]:
    """The cases to draft from, and those held out. Each part gets its share of the disagreements.

    It is the same each time, so that repeating the command cannot fish for a lucky test.
    """
    tasks: dict[str, list[Reviewed]] = defaultdict(list)
    for case in cases:
        tasks[case.task].append(case)

    def place(task: str) -> tuple[list[bool], str]:
        agrees = [not any(case.differs(d) for case in tasks[task]) for d in dimensions]
        return agrees, digest("improve", task)

    labelled = [task for task, own in tasks.items() if any(case.labels for case in own)]
    held = {task for n, task in enumerate(sorted(labelled, key=place)) if n % _ONE_IN != 1}
    return [c for c in cases if c.task not in held], [c for c in cases if c.task in held]
