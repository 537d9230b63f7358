"""The pipeline: preprocess, check the rules, ask the judge, fuse."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from evalkit.evaluation.agent import EvaluationAgent
from evalkit.evaluation.setup import Setup
from evalkit.fusion import ScoreFusion
from evalkit.judges.choose import JudgeChoice
from evalkit.llm.address import Address
from evalkit.llm.client import Client
from evalkit.preprocess.outline import Preprocessor
from evalkit.preprocess.redaction import public_values, redact
from evalkit.report import Outline, Report, RuleResult
from evalkit.rubric.model import Rubric
from evalkit.rules.base import Rule
from evalkit.rules.engine import RuleEngine
from evalkit.support import event_loop
from evalkit.support.digest import digest
from evalkit.support.errors import CheckError, Unavailable
from evalkit.transcript import Transcript


class QualityInspector:
    """Scores one transcript at a time under a rubric.

    `judge` is `local`, `none`, a trained judge's file, a litellm model name, a `Judge`, or a list
    of these for a panel. `rules` adds Python rules. `options` are the fields of `Options`, such
    as `api_base` or `samples`.
    """

    def __init__(
        self,
        rubric: str | Path | Rubric = "support",
        judge: JudgeChoice | Sequence[JudgeChoice] = "local",
        *,
        rules: Sequence[Rule] = (),
        client: Client | None = None,
        **options: Any,
    ) -> None:
        self.agent = agent = EvaluationAgent(rubric, judge, client=client, **options)
        self.rubric, self.options, self.client = agent.rubric, agent.options, agent.client
        self.preprocessor = Preprocessor(self.rubric)
        self.engine = RuleEngine(self.rubric, rules)
        self.fusion = ScoreFusion(self.rubric, self.engine.specs)
        parts = [*self.engine.specs, *self.rubric.dimensions]
        self._stages = max(map(self.rubric.stage, parts), default=0)
        self._public = public_values(self.rubric) if self.options.redact else frozenset()
        self.setup = self._describe(has_code=bool(rules))
        self.halt: Unavailable | None = None

    def inspect(self, transcript: Transcript) -> Report:
        """The report on `transcript`. This also works inside a running event loop."""
        return event_loop.wait(self.ainspect(transcript))

    async def ainspect(self, transcript: Transcript) -> Report:
        """The report on `transcript`."""
        return await self._inspect(self.admit(transcript), self.agent)

    async def ainspect_in_batch(self, transcript: Transcript) -> Report:
        """The report on a transcript that `admit` gave.

        Once the model takes no more calls, the dimensions are errors and `halt` has the cause.
        The rules are still checked, so a run accounts for its whole input.
        """
        try:
            return await self._inspect(transcript, self.agent)
        except Unavailable as halt:
            self.halt = halt
        return await self._inspect(transcript, self.agent.failing(self.setup.judge, str(self.halt)))

    @property
    def window(self) -> int:
        """How many transcripts to have under way. A call that waits to retry leaves room."""
        return self.options.concurrency * (4 if self.setup.calls_model else 1)

    async def _inspect(self, transcript: Transcript, agent: EvaluationAgent) -> Report:
        try:
            outline = self.preprocessor.outline(transcript)
        except CheckError as error:  # one of the rubric's own event patterns took too long
            failure = RuleResult(
                name="events", status="error", severity="minor", message=str(error)
            )
            return self.fusion.fuse(transcript, Outline(), [failure], [])
        rules = self.engine.check(transcript, outline)
        judged = await agent.evaluate(transcript, outline, rules)
        for stage in range(1, self._stages + 1):  # what waits on an answer from the stage before
            answers = judged if self.setup.judges else []
            rules += self.engine.check_waiting(transcript, outline, answers, stage)
            judged += await agent.evaluate(transcript, outline, rules, judged)
        rules.sort(key=lambda rule: self.engine.names.index(rule.name))
        return self.fusion.fuse(transcript, outline, rules, judged)

    def admit(self, transcript: Transcript) -> Transcript:
        """`transcript` as it is judged, which is the text that evidence points into."""
        return redact(transcript, self._public) if self.options.redact else transcript

    def _describe(self, has_code: bool) -> Setup:
        options, judges, calibration = self.options, self.agent.judges, self.agent.calibration
        setup = Setup(
            rubric=self.rubric,
            judges=judges,
            samples=options.samples,
            language=options.language,
            redacted=options.redact,
            calibration=getattr(options.calibration, "name", "(no file)") if calibration else None,
            fingerprints=self.agent.fingerprints("judge", "escalation"),
            own_fingerprints=self.agent.fingerprints("judge", "escalation", alone=True),
        )
        deciding = [info for info in judges if info.part != "fallback"]
        if not has_code and all(info.fingerprint for info in deciding):
            api_base = self.client.connection.api_base
            setup.fingerprint = digest(
                version("evalkit"),
                setup.model_dump(mode="json", include={"rubric", "fingerprints"}),
                options.shaping("model", "scores", "report"),
                [Address(info.name, api_base).identity for info in deciding if info.kind == "llm"],
                calibration and calibration.model_dump(mode="json"),
            )
        return setup
