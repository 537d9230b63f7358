"""Who answers for each turn of a conversation, and so for each finding."""

from collections.abc import Iterable, Sequence

from evalkit.fusion import ScoreFusion
from evalkit.report import DimensionResult, Evidence, Outline, Report, RuleResult
from evalkit.summary.facets import assignees, composed, speakers
from evalkit.transcript import Transcript

Authors = list[str | None]
"""For each turn, the agent who wrote it. None for the other side, and where it is not known."""

_ACTS = ("agent", "tool_call", "tool_result")


class Roster:
    """The agents of a run. The assignee answers for a conversation, unless another wrote in it."""

    def __init__(self, transcripts: Iterable[Transcript]) -> None:
        self._assigned: set[str] = set()
        self._speakers: set[str] = set()
        self._staff: set[str] = set()
        for transcript in transcripts:
            self._assigned.update(assignees(transcript))
            self._speakers.update(speakers(transcript))
            self._staff.update(speakers(transcript, "note"))

    @property
    def names(self) -> set[str]:
        """Every name that the run has for someone on the team."""
        return self._assigned | self._speakers | self._staff

    def authors(self, transcript: Transcript) -> Authors:
        turns, assigned, named = transcript.turns, assignees(transcript), speakers(transcript)
        owner = assigned[0] if len(assigned) == 1 else None
        if len(named) < 2:
            only = self._sole_author(named[0], owner) if named else owner
            return [only if turn.role in (*_ACTS, "unknown") else None for turn in turns]
        authors: Authors = []
        acting: str | None = named[0]
        for turn in turns:
            if turn.role == "agent" or (turn.role == "tool_call" and turn.speaker in named):
                acting = turn.speaker
            authors.append(_as_assigned(acting, owner) if acting and turn.role in _ACTS else None)
        return authors

    def agents(self, transcript: Transcript, authors: Authors) -> set[str]:
        """Who took part. A conversation that nobody answered is its assignee's."""
        return set(assignees(transcript) if transcript.lacks_agent else filter(None, authors))

    def _sole_author(self, speaker: str, owner: str | None) -> str:
        """A speaker may be the assignee under another name, such as `Support`, or an id's."""
        if owner and speaker not in self._assigned and owner not in self._speakers:
            return owner
        return _as_assigned(speaker, owner)


def _as_assigned(speaker: str, owner: str | None) -> str:
    """`Ana` on a ticket of `Ana Lopez` is she."""
    name = composed(speaker)
    return owner if owner and name.casefold() in owner.casefold().split() else name


def answerable(evidence: Sequence[Evidence], authors: Authors) -> set[str]:
    """Who wrote the quoted turns.

    Where only the customer is quoted, it is whoever was to reply; without a quote, whoever had the
    conversation last.
    """
    turns = [e.turn for e in evidence if e.turn is not None and e.status != "not_found"]
    if wrote := {author for turn in turns if (author := authors[turn])}:
        return wrote
    after = authors[max(turns) :] if turns else []
    return {next(filter(None, [*after, *reversed(authors)]))}


def own_part(
    agent: str, authors: Authors, transcript: Transcript, report: Report, fusion: ScoreFusion
) -> Report:
    """The report on a shared conversation, with only the findings that belong to `agent`.

    It passes or fails only where the whole conversation does too, and is otherwise unscored.
    What the judge wrote is left out, since it is about all who took part.
    """
    mine = _findings_of(agent, authors, report)

    def own(evidence: Sequence[Evidence]) -> list[Evidence]:
        placed = (e for e in evidence if e.turn is not None and e.status == "verified")
        return [e for e in placed if authors[e.turn or 0] in (agent, None)]

    def rule(result: RuleResult) -> RuleResult:
        if ("rule", result.name) not in mine:
            return RuleResult(name=result.name, status="skipped", severity=result.severity)
        kept = own(result.evidence)
        message = result.message if kept == result.evidence else ""
        return result.model_copy(update={"evidence": kept, "message": message})

    def dimension(result: DimensionResult) -> DimensionResult:
        if ("dimension", result.name) not in mine:
            return DimensionResult(name=result.name, status="skipped", weight=result.weight)
        caps = [name for name in result.capped_by if ("rule", name) in mine]
        kept = {"evidence": own(result.evidence), "capped_by": caps}
        return result.model_copy(update=kept | {"reasoning": "", "opinions": []})

    events = [e for e in report.outline.events if authors[e.turn] in (agent, None)]
    rules, dimensions = [*map(rule, report.rules)], [*map(dimension, report.dimensions)]
    part = fusion.fuse(transcript, Outline(events=events), rules, dimensions)
    overrules = report.final.overrules if report.final else []
    part = fusion.overrule(part, [o for o in overrules if (o.kind, o.name) in mine])
    if part.settled.verdict == report.settled.verdict:
        return part
    return part.model_copy(
        update={"verdict": "unscored", "score": None, "critical": [], "unmet": [], "final": None}
    )


def _findings_of(agent: str, authors: Authors, report: Report) -> set[tuple[str, str]]:
    """The rules and dimensions that count for `agent`. What did not fail counts for everyone."""
    settled = report.settled
    failed = {rule.name for rule in settled.rules if rule.status == "failed"}
    blamed = {
        rule.name: answerable(rule.evidence, authors)
        for rule in report.rules
        if rule.name in failed or rule.status == "failed"
    }
    mine = {("rule", r.name) for r in report.rules if agent in blamed.get(r.name, [agent])}
    for result in report.dimensions:
        by_rules = [
            blamed[r.name] for r in report.rules if r.dimension == result.name and r.name in blamed
        ]
        if by_rules:
            counts = any(agent in each for each in by_rules)
        elif result.name in (*settled.failed_dimensions, *report.failed_dimensions):
            # A low score that quotes two agents, or nobody, cannot be laid on either.
            counts = bool(result.evidence) and answerable(result.evidence, authors) == {agent}
        else:
            counts = True
        if counts:
            mine.add(("dimension", result.name))
    return mine
