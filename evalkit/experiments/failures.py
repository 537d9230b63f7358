"""Cases from a run: its failures and some passes, and where in each the variants take over."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence

from evalkit.experiments.file import CaseSpec
from evalkit.grouping.blame import Blamer
from evalkit.report import Evidence, Report, RuleResult
from evalkit.rubric.model import Rubric
from evalkit.runs.run import Run
from evalkit.support.digest import digest
from evalkit.support.errors import SetupError
from evalkit.text import cues
from evalkit.transcript import Turn

log = logging.getLogger("evalkit")

_FEWEST_PASSING = 5
_AGENTS = ("agent", "tool_call")


def choose(run: Run, spec: CaseSpec, checks: Collection[str], place: str) -> set[str]:
    """The ids of the cases. `checks` names the experiment's rules and dimensions."""
    failures, passes = list[Report](), list[str]()
    for report in run.reports():
        if report.settled.verdict == "fail":
            failures.append(report)
        elif report.settled.verdict == "pass":
            passes.append(report.id)
    if not failures:
        raise SetupError(f"{place}: {run.folder} has no failures")
    if spec.cause:
        failures = _of_cause(failures, spec.cause, f"{place}: {run.folder}")
    # By a hash of the id, so that a run that has grown still gives most of the same cases.
    failures = sorted(failures, key=lambda report: digest(report.id))[: spec.limit]
    if unchecked := {_check_of(report) for report in failures} - {*checks, ""}:
        log.warning(
            "%s: failures in %s are put down to %s, which this experiment does not check."
            " Give it the run's `rubric` and `plugins`",
            *(place, run.folder, ", ".join(sorted(unchecked))),
        )
    passing = max(len(failures) // 2, _FEWEST_PASSING) if spec.passing is None else spec.passing
    return {*(report.id for report in failures), *sorted(passes, key=digest)[:passing]}


def _of_cause(failures: Sequence[Report], wanted: str, place: str) -> list[Report]:
    """By the cause's name, by that of its rule or dimension, or by a part that only it has."""
    causes = Counter(report.cause for report in failures if report.cause)
    key = _folded(wanted)
    named = [r for r in failures if key in (_folded(r.cause or ""), _folded(_check_of(r)))]
    alike = [cause for cause in causes if key in _folded(cause)]
    if named or len(alike) == 1:
        return named or [report for report in failures if report.cause == alike[0]]
    listed = "".join(f"\n  {n:>5,}  {c}" for c, n in causes.most_common() if c in (alike or causes))
    fault = "several causes with" if alike else "no cause"
    raise SetupError(f"{place} has {fault} {wanted!r}. Name one of these:{listed}")


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())


def _check_of(report: Report) -> str:
    cause = report.groups.get("cause")
    return cause.check.partition(":")[2] if cause else ""


def cut_of(turns: Sequence[Turn], report: Report, rubric: Rubric, one_cause: bool) -> int:
    """How many turns stand before the one that went wrong or, in a pass, the last that mattered."""
    blame = Blamer(rubric).blame(settled := report.settled)
    if blame is None:
        calls = [index for index, turn in enumerate(turns) if turn.role == "tool_call"]
        return _answer_at(calls[-1], turns) if calls else _last_answer(turns)
    cause = report.groups.get("cause")
    if isinstance(blame.result, RuleResult):
        # The first of several equal replies was no fault yet.
        loops = [rule.name for rule in rubric.rules if rule.check == "no_loop"]
        places = blame.evidence[-1:] if blame.result.name in loops else blame.evidence
    else:
        places = [cause.quote] if cause and cause.quote else blame.evidence
    cuts = [_before(places, turns)]
    if not one_cause:  # no answer could make up for a knock-out that stays in the conversation
        fatal = (r for r in settled.rules if r.status == "failed" and r.severity == "critical")
        cuts += [_before(rule.evidence, turns) for rule in fatal if rule is not blame.result]
    return min((cut for cut in cuts if cut is not None), default=_last_answer(turns))


def _before(places: Sequence[Evidence], turns: Sequence[Turn]) -> int | None:
    """Before the first of the agent's turns among `places`, or else before its reaction to them."""
    cited = sorted(place.turn for place in places if place.turn is not None)
    if not cited:
        return None
    cut = next((n for n in cited if turns[n].role in _AGENTS), _reaction(cited[0], turns))
    # A model writes its words and the calls that follow them in one go.
    while cut and turns[cut - 1].role in (*_AGENTS, "note"):
        cut -= 1
    return cut


def _last_answer(turns: Sequence[Turn]) -> int:
    """Where the last answer begins, but for one to the customer's thanks or goodbye."""
    asked = [index for index, turn in enumerate(turns) if turn.role == "customer"]
    answered = [index for index in asked if any(t.role in _AGENTS for t in turns[index:])]
    open_ = [index for index in answered if not _takes_leave(turns[index].text)]
    last = (open_ or answered or asked or [0])[-1]
    return _answer_at(_reaction(last, turns), turns)


def _reaction(index: int, turns: Sequence[Turn]) -> int:
    """The agent's first turn from `index` on, or the end."""
    return next((n for n in range(index, len(turns)) if turns[n].role in _AGENTS), len(turns))


def _answer_at(index: int, turns: Sequence[Turn]) -> int:
    """Where the answer begins that the turn at `index` is a part of."""
    while index and turns[index - 1].role in (*_AGENTS, "tool_result", "note"):
        index -= 1
    return index


def _takes_leave(text: str) -> bool:
    asks = cues.STILL_ASKS.search(text) or "?" in text or "？" in text
    return bool(cues.IS_CONTENT.search(text)) and not asks
