"""The pipeline: preprocess, check the rules, ask the judge, fuse."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from time import monotonic
from typing import Any

from evalkit.evaluation.agent import Answers, EvaluationAgent
from evalkit.evaluation.deadline import work_until
from evalkit.evaluation.setup import Setup
from evalkit.fusion import ScoreFusion
from evalkit.judges.choose import JudgeChoice
from evalkit.llm.address import Address
from evalkit.llm.client import Client
from evalkit.options import InspectorOptions, Options
from evalkit.preprocess.outline import Preprocessor
from evalkit.preprocess.redaction import public_values, redact
from evalkit.readers.single import Conversation, as_transcript
from evalkit.report import Outline, Report, RuleResult
from evalkit.rubric.checks import GroundedSpec, RuleSpec
from evalkit.rubric.model import Dimension, Rubric
from evalkit.rules.base import Rule
from evalkit.rules.engine import RuleEngine
from evalkit.store.budget import Allowance
from evalkit.store.replies import LastingReplies
from evalkit.support import event_loop
from evalkit.support.digest import digest
from evalkit.support.errors import BudgetSpent, CheckError, Unavailable
from evalkit.transcript import Transcript

Judging = Callable[[Transcript, Outline, Sequence[RuleResult]], Awaitable[Report]]
"""Makes the report on a transcript whose rules have been checked."""

_METHOD = 1
"""Raise this where rules or fusion come to decide otherwise: stored results then go stale."""

_SAMPLE = [{"role": "user", "content": "Where is it?"}, {"role": "assistant", "content": "Here."}]


class QualityInspector:
    """Scores one transcript at a time under a rubric.

    `judge` is `local`, `none`, a trained judge's file, a litellm model name, a `Judge`, or a list
    of these for a panel. `rules` adds Python rules. `options` are the fields of
    `InspectorOptions`, such as `api_base`, `budget`, `cache` or `deadline`.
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
        given = InspectorOptions.of(**options)
        judging, self._deadline = Options.within(given), given.deadline
        cache, budget = LastingReplies(given.cache) if given.cache else None, Allowance.of(given)
        if cache or budget:
            client = (client or Client(judging)).branch(cache=cache, budget=budget)
        self.agent = agent = EvaluationAgent(rubric, judge, client=client, **dict(judging))
        self.rubric, self.options, self.client = agent.rubric, agent.options, agent.client
        self.preprocessor = Preprocessor(self.rubric)
        self.engine = RuleEngine(self.rubric, rules)
        self.fusion = ScoreFusion(self.rubric, self.engine.specs)
        parts: list[RuleSpec | Dimension] = [*self.engine.specs, *self.rubric.dimensions]
        self._stages = max(map(self.rubric.stage, parts), default=0)
        self._public = public_values(self.rubric) if self.options.redact else frozenset()
        self.setup = self._describe(has_code=bool(rules))
        self.halt: Unavailable | None = None
        if self._deadline:
            self._warm_up()

    def inspect(self, transcript: Conversation) -> Report:
        """The report on a transcript or a list of messages. It also works in an event loop."""
        return event_loop.wait(self.ainspect(transcript))

    async def ainspect(self, transcript: Conversation) -> Report:
        """The report on a transcript or a list of messages.

        Past the budget or the deadline, the stand-in judges, or else the dimensions are errors.
        """
        began, given = monotonic(), as_transcript(transcript)
        admitted = await asyncio.to_thread(self.admit, given) if self.options.redact else given
        if self._deadline:
            return await self._inspect(admitted, partial(self._by, began + self._deadline))
        answers: Answers = {}
        try:
            return await self._inspect(admitted, partial(self._judge, self.agent.keeping(answers)))
        except BudgetSpent as spent:
            return await self._inspect(admitted, self._failing(str(spent), answers))

    async def ainspect_in_batch(self, transcript: Transcript) -> Report:
        """The report on a transcript that `admit` gave.

        Once the model takes no more calls, the dimensions are errors and `halt` has the cause.
        The rules are still checked, so a run accounts for its whole input.
        """
        answers: Answers = {}
        try:
            agent = self.agent.keeping(answers)
            return await self._inspect(transcript, partial(self._judge, agent))
        except Unavailable as halt:
            self.halt = halt
        return await self._inspect(transcript, self._failing(str(self.halt), answers))

    @property
    def window(self) -> int:
        """How many transcripts to have under way. A call that waits to retry leaves room."""
        return self.options.concurrency * (4 if self.setup.calls_model else 1)

    async def _inspect(self, transcript: Transcript, judge: Judging) -> Report:
        try:
            outline = self.preprocessor.outline(transcript)
        except CheckError as error:  # one of the rubric's own event patterns took too long
            failure = RuleResult(
                name="events", status="error", severity="minor", message=str(error)
            )
            return self.fusion.fuse(transcript, Outline(), [failure], [])
        return await judge(transcript, outline, self.engine.check(transcript, outline))

    async def _judge(
        self,
        agent: EvaluationAgent,
        transcript: Transcript,
        outline: Outline,
        checked: Sequence[RuleResult],
    ) -> Report:
        rules = [*checked]
        judged = await agent.evaluate(transcript, outline, rules)
        for stage in range(1, self._stages + 1):  # what waits on an answer from the stage before
            answers = judged if self.setup.judges else []
            rules += self.engine.check_waiting(transcript, outline, answers, stage)
            judged += await agent.evaluate(transcript, outline, rules, judged)
        rules.sort(key=lambda rule: self.engine.names.index(rule.name))
        return self.fusion.fuse(transcript, outline, rules, judged)

    def _failing(self, cause: str, answers: Answers) -> Judging:
        """Reports `answers`, and an error for each other dimension."""
        return partial(self._judge, self.agent.failing(self.setup.judge, cause).keeping(answers))

    async def _by(
        self, end: float, transcript: Transcript, outline: Outline, rules: Sequence[RuleResult]
    ) -> Report:
        """The report on the judge's answers that come before `end`, and else the stand-in's."""
        case, stand_in = (transcript, outline, rules), self.agent.standing_in()
        own: Answers = {}
        spare: Answers = {}
        first = partial(self._judge, self.agent.keeping(own), *case)
        second = partial(self._judge, stand_in.keeping(spare), *case) if stand_in else None
        cause = f"no answer within the deadline of {self._deadline:g} s"
        try:
            await work_until(first, second, end)
        except Unavailable as halt:
            cause = str(halt)
        return await self._failing(cause, spare | own)(*case)

    def _warm_up(self) -> None:
        """Load models and libraries now, which takes longer than a deadline allows."""
        sample = self.admit(as_transcript(_SAMPLE))
        first = [info for info in self.setup.judges if info.part != "fallback"]
        for info in first:
            if info.kind == "llm":
                self.client.model(info.name).route.warm_up()
        is_free = all(info.kind in ("screening", "trained") for info in first)
        is_free &= not self.setup.calls_model
        if agent := self.agent if is_free else self.agent.standing_in():
            event_loop.wait(agent.evaluate(sample))

    def admit(self, transcript: Transcript) -> Transcript:
        """`transcript` as it is judged, which is the text that evidence points into."""
        if not self.options.redact:
            return transcript
        needs_sources = any(isinstance(rule, GroundedSpec) for rule in self.rubric.rules)
        return redact(transcript, self._public, endings=needs_sources)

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
                _METHOD,
                setup.model_dump(mode="json", include={"rubric", "fingerprints"}),
                options.shaping("model", "scores", "report"),
                [Address(info.name, api_base).identity for info in deciding if info.kind == "llm"],
                calibration and calibration.model_dump(mode="json"),
            )
        return setup
