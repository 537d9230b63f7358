"""What a batch judges with, and how it judges, in this process or on a worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evalkit.evaluation.setup import Setup
from evalkit.inspector import QualityInspector
from evalkit.judges.base import Case, Judgement
from evalkit.judges.choose import JudgeChoice
from evalkit.llm.client import Client
from evalkit.options import Options
from evalkit.report import Report
from evalkit.rubric.model import Rubric
from evalkit.rules.base import Rule
from evalkit.support.errors import JudgeError, Unavailable
from evalkit.transcript import Transcript


@dataclass(frozen=True)
class Job:
    """All that an inspector is made from, but for its client."""

    rubric: Rubric
    judges: Sequence[JudgeChoice]
    rules: Sequence[Rule]
    options: Options


def calls_model(setup: Setup) -> bool:
    return any(judge.kind == "llm" for judge in setup.judges)


class Scorer:
    """An inspector that still gives a report once its model can take no more calls.

    The rules are checked and the dimensions are errors, so the run accounts for its whole input,
    and the next one knows what is left to do.
    """

    def __init__(self, job: Job, client: Client) -> None:
        self.inspector = QualityInspector(
            job.rubric, job.judges, rules=job.rules, client=client, **dict(job.options)
        )
        # The client limits its calls itself, and those that wait to retry must leave it work.
        self.window = job.options.concurrency * (4 if calls_model(self.inspector.setup) else 1)
        """How many transcripts to have under way."""
        self.halt: Unavailable | None = None
        self._job = job
        self._without_model: QualityInspector | None = None

    async def inspect(self, transcript: Transcript) -> Report:
        try:
            return await self.inspector.ainspect(transcript)
        except Unavailable as halt:
            self.halt = halt
        if self._without_model is None:
            absent = _Absent(self.inspector.setup.judge, str(self.halt))
            self._without_model = QualityInspector(self._job.rubric, absent, rules=self._job.rules)
        return await self._without_model.ainspect(transcript)


@dataclass(frozen=True)
class _Absent:
    name: str
    cause: str

    async def judge(self, case: Case) -> Mapping[str, Judgement]:
        raise JudgeError(self.cause)
