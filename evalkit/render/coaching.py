"""A page for one agent, fit to be handed to them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import IO

from evalkit.fusion import ScoreFusion
from evalkit.labels.label import Label
from evalkit.render.report_page import ReportPage, View
from evalkit.render.results import Results
from evalkit.render.selection import Selection, file_name
from evalkit.report import Report
from evalkit.summary.authors import Roster, own_part
from evalkit.summary.coaching import Coaching, Team
from evalkit.summary.colleagues import Colleagues
from evalkit.summary.facets import composed, day_of
from evalkit.summary.totals import Summary, summarise
from evalkit.support.errors import SetupError
from evalkit.support.files import spool
from evalkit.text.agent_keys import agent_keys
from evalkit.transcript import Transcript
from evalkit.words import Words


def coached(view: View) -> str | None:
    """The agent, if the view selects just one."""
    names = [name for key in agent_keys(view.where) for name in view.where[key]]
    return composed(names[0]) if len(names) == 1 else None


def write_coaching(run: Results, folder: Path, view: View) -> list[Path]:
    """Write the page of each agent among the transcripts that `view` selects."""
    keys = agent_keys(view.where)
    wanted = {composed(name) for key in keys for name in view.where[key]}
    others = {key: values for key, values in view.where.items() if key not in keys}
    rubric, words = run.setup.rubric, Words(view.language)
    roster = Roster(transcript for transcript, _ in run.records())
    colleagues = Colleagues(roster.names, words("coaching.hidden"))
    fusion, team = ScoreFusion(rubric), Team()
    coachings: dict[str, Coaching] = {}
    places: defaultdict[str, list[int]] = defaultdict(list)
    with spool(folder) as waiting:
        for transcript, report in (Selection(run, others) if others else run).records():
            authors = roster.authors(transcript)
            agents = roster.agents(transcript, authors)
            team.add(report, day_of(transcript), agents)
            alone = len(set(filter(None, authors))) < 2
            member = report.groups.get("cause")
            cause = (member.check, member.general) if member and alone else None
            for agent in agents & wanted if wanted else agents:
                part = report if alone else own_part(agent, authors, transcript, report, fusion)
                record = colleagues.hide(agent, authors, transcript, part)
                if agent not in coachings:
                    coachings[agent] = Coaching(agent, rubric)
                coachings[agent].add(*record, authors, cause)
                places[agent].append(waiting.tell())
                waiting.writelines(each.model_dump_json().encode() + b"\n" for each in record)
        if not coachings and (known := sorted(wanted & roster.names)):
            raise SetupError(f"--where: {' or '.join(known)} wrote in no such transcript")
        paths = []
        for agent in sorted(coachings):
            where = view.where if coached(view) else {"agent": [agent], **others}
            paths.append(folder / file_name(where, view.summary_only))
            own = _OwnResults(run, waiting, places[agent])
            _write(paths[-1], own, replace(view, where=where), coachings[agent], team)
    return paths


def _write(path: Path, own: Results, view: View, coaching: Coaching, team: Team) -> None:
    with spool(path.parent) as waiting:
        points = (*coaching.strengths(team), *coaching.to_work_on())
        quoted = {example.id for point in points for example in (*point.good, *point.bad)}
        page = ReportPage(own, view, waiting, quoted)
        for record in own.records():
            page.add(*record)
        page.write(path, "coaching.html", coaching=coaching, team=team)


class _OwnResults:
    """One agent's part of a run, read back from where it waits."""

    def __init__(self, run: Results, waiting: IO[bytes], places: Sequence[int]) -> None:
        self.folder, self.setup, self._run = run.folder, run.setup, run
        self._waiting, self._places = waiting, places

    @cached_property
    def summary(self) -> Summary:
        totals = summarise((report for _, report in self.records()), self.setup)
        whole = self._run.summary
        return totals.model_copy(update={"time": whole.time, "partial": whole.partial})

    def records(self) -> Iterator[tuple[Transcript, Report]]:
        for place in self._places:
            self._waiting.seek(place)
            transcript, report = self._waiting.readline(), self._waiting.readline()
            yield Transcript.model_validate_json(transcript), Report.model_validate_json(report)

    def labels(self) -> list[Label]:
        """None: their raters and notes are colleagues'."""
        return []
