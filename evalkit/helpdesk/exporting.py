"""Served shifts as a run, with the verdicts that their players were given."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from evalkit.helpdesk.record import as_transcript
from evalkit.helpdesk.referee import RUBRIC
from evalkit.helpdesk.shift import Shift
from evalkit.helpdesk.stand_in import StandIn
from evalkit.inspector import QualityInspector
from evalkit.judges.base import Case, Judgement
from evalkit.judges.choose import JudgeChoice
from evalkit.llm.client import Client
from evalkit.options import Options
from evalkit.report import DimensionResult, Report
from evalkit.runs.plan import Plan
from evalkit.runs.run import Run
from evalkit.runs.scoring import carry_out
from evalkit.support.errors import JudgeError, SetupError
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")


def export_shifts(
    shifts: Iterable[tuple[int, Shift]], judge: str | None, out: Path, keywords: Mapping[str, Any]
) -> Run:
    """`judge`, or else the stand-in, decides only on answers that the server has not judged."""
    transcripts: list[Transcript] = []
    served: dict[str, DimensionResult] = {}
    trials: Counter[int] = Counter()
    idle = 0
    for number, shift in shifts:
        if shift.untouched:
            idle += 1
            continue
        id = f"shift-{number}"
        transcripts.append(as_transcript(shift, id, trials[shift.seed], attempts=shift.attempts))
        trials[shift.seed] += 1
        if sixth := _served_sixth(shift):
            served[id] = sixth
    if not transcripts:
        raise SetupError(f"no ticket has been worked on yet, in {idle:,} started shift(s)")
    if idle:
        log.info("Left out: %s shift(s) in which no ticket was touched.", f"{idle:,}")
    chosen: JudgeChoice = judge or StandIn()
    names = sorted({sixth.judge for sixth in served.values() if sixth.judge})
    if unchecked := len(transcripts) - len(served):
        text = "%s shift(s) were not checked with their present answers; %s judges those now."
        log.info(text, f"{unchecked:,}", judge or "the stand-in")
    elif names:
        chosen = _ServersJudge(", ".join(names))
    fallback = StandIn() if isinstance(chosen, str) else None
    plan = _Export.of([transcripts], RUBRIC, chosen, out, (), {**keywords, "fallback": fallback})
    return carry_out(replace(plan, served=served))


def _served_sixth(shift: Shift) -> DimensionResult | None:
    """The server's decision on the sixth check, which holds while the four answers are the same."""
    judged = {ticket.id: ticket.antwort for ticket in shift.checked}
    present = {ticket.id: ticket.antwort for ticket in shift.desk.tickets}
    if shift.result is None or any(judged[id] != present[id] for id in shift.values):
        return None
    if shift.sixth:
        return shift.sixth
    point = shift.result.pruefpunkte[-1]
    if not all(present[id] for id in shift.values):
        return DimensionResult(name=point.name, status="skipped")
    return DimensionResult(
        name=point.name,
        status="scored",
        score=int(point.bestanden),
        passed=point.bestanden,
        judge=StandIn.name if point.ersatz else "the server's model",
        reasoning=point.begruendung,
    )


@dataclass(frozen=True)
class _ServersJudge:
    """The name of the run's judge, where the server has decided on every shift."""

    name: str

    async def judge(self, case: Case) -> Mapping[str, Judgement]:
        raise JudgeError("the server has not judged this shift")


class _Inspector(QualityInspector):
    served: Mapping[str, DimensionResult]

    async def ainspect_in_batch(self, transcript: Transcript) -> Report:
        if transcript.id not in self.served:
            return await super().ainspect_in_batch(transcript)
        outline = self.preprocessor.outline(transcript)
        rules = self.engine.check(transcript, outline)
        return self.fusion.fuse(transcript, outline, rules, [self.served[transcript.id]])


@dataclass(frozen=True)
class _Export(Plan):
    served: Mapping[str, DimensionResult] = field(default_factory=dict)
    """By the transcript's id."""

    def inspector(self, client: Client) -> QualityInspector:
        options = dict(Options.within(self.options))
        inspector = _Inspector(self.rubric, self.judges, client=client, **options)
        inspector.served = self.served
        return inspector
