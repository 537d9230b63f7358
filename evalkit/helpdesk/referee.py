"""Run the rubric `helpdesk` on a shift, and tell the player the outcome and nothing more."""

import logging

from evalkit.helpdesk.record import as_transcript
from evalkit.helpdesk.shift import Pruefpunkt, Shift
from evalkit.helpdesk.stand_in import StandIn
from evalkit.helpdesk.texts import texts
from evalkit.inspector import QualityInspector
from evalkit.llm.client import Client
from evalkit.llm.protocols import Budget, ReplyCache
from evalkit.options import Connection
from evalkit.report import DimensionResult, Report
from evalkit.support.errors import SetupError, Unavailable
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")

RUBRIC = "helpdesk"


class Referee:
    """Checks shifts. `model` judges the sixth check; where it cannot, the stand-in does."""

    def __init__(
        self,
        model: str | None = None,
        connection: Connection | None = None,
        *,
        budget: Budget | None = None,
        cache: ReplyCache | None = None,
    ) -> None:
        self._model, self._connection = model, connection
        self._budget, self._cache = budget, cache
        self._alone = QualityInspector(RUBRIC, StandIn())
        if model:
            self._with_model(model)  # a judge that cannot do this job is refused at the start

    async def check(self, shift: Shift) -> list[Pruefpunkt]:
        """The six checks, as the player is told them."""
        return (await self.decide(shift))[0]

    async def decide(self, shift: Shift) -> tuple[list[Pruefpunkt], DimensionResult]:
        """Also the sixth in full. The report's reasons name right answers, so no player sees it."""
        report = await self._report(as_transcript(shift, "shift"))
        [sixth] = report.dimensions
        stood_in = sixth.judge in (None, StandIn.name)
        words = texts(shift.desk.language)

        def point(name: str, passed: bool, llm: bool = False) -> Pruefpunkt:
            reason = words.checks[name].passed if passed else words.checks[name].failed
            if llm:
                reason += " " + (words.by_stand_in if stood_in else words.by_model)
            return Pruefpunkt(
                name=name, bestanden=passed, llm=llm, ersatz=llm and stood_in, begruendung=reason
            )

        by_rules = [point(rule.name, rule.status == "passed") for rule in report.rules]
        return [*by_rules, point(sixth.name, bool(sixth.passed), llm=True)], sixth

    async def _report(self, transcript: Transcript) -> Report:
        if self._model:
            try:
                report = await self._with_model(self._model).ainspect(transcript)
            except (Unavailable, SetupError) as error:
                cause = str(error)
            else:
                [sixth] = report.dimensions
                if sixth.status in ("scored", "skipped"):
                    return report
                cause = sixth.error or f"{self._model} gave no score"
            log.warning("the stand-in decides the sixth check: %s", cause)
        report = await self._alone.ainspect(transcript)
        for sixth in report.dimensions:
            sixth.fallback = bool(self._model) and sixth.status == "scored"
        return report

    def _with_model(self, model: str) -> QualityInspector:
        # A client remembers a dead endpoint for good, and a server outlives an outage.
        client = Client(self._connection, cache=self._cache, budget=self._budget)
        return QualityInspector(self._alone.rubric, model, client=client)
