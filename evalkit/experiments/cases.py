"""The cases of an experiment, each as the start of a transcript."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from evalkit.comparison.retest import Recorded
from evalkit.experiments import failures
from evalkit.experiments.file import CaseSpec, Experiment, State, beside
from evalkit.experiments.opening import Opening
from evalkit.experiments.replay import exchanges
from evalkit.inspector import QualityInspector
from evalkit.judges.prompt import quoted
from evalkit.readers.messages import to_turns
from evalkit.readers.read import read
from evalkit.report import Report
from evalkit.rubric.loading import load_yaml
from evalkit.runs.run import Run
from evalkit.support.digest import digest
from evalkit.support.errors import InputError, SetupError
from evalkit.support.quiet import quietly
from evalkit.text.plain import as_text, plain
from evalkit.transcript import Transcript, Turn

log = logging.getLogger("evalkit")

_QUESTION = ("question", "input", "frage", "问题")
_AS_BEFORE = "What you wanted when you had this chat before, in which you wrote:"


@dataclass
class Cases:
    """An experiment's cases."""

    openings: list[Opening] = field(default_factory=list)
    unread: list[InputError] = field(default_factory=list)
    calls: list[Turn] = field(default_factory=list)
    """The recorded tool calls, also those of a run's conversations that are no cases."""


class CaseReader:
    """Reads the cases as the inspector admits them: under `redact`, without personal data."""

    def __init__(self, file: Path, experiment: Experiment, inspector: QualityInspector) -> None:
        self._file, self._specs, self._inspector = file, experiment.cases, inspector
        state = experiment.state
        self._state = (
            load_yaml(beside(file, state), State).root if isinstance(state, str) else state
        )
        self._cases = Cases()

    def read(self) -> Cases:
        cases, ids = self._cases, set[str]()
        for number, spec in enumerate(self._specs, 1):
            place = f"{self._file}, case {spec.id or number}"
            if spec.failures:
                found = self._from_run(Run(beside(self._file, spec.failures)), spec, place)
            elif spec.file:
                found = self._from_file(beside(self._file, spec.file), spec)
            else:
                found = iter([self._written(spec, place)])
            for opening in found:
                if opening.start.id not in ids:
                    ids.add(opening.start.id)
                    cases.openings.append(opening)
                elif not self._has(opening):
                    raise SetupError(
                        f"{self._file}, case {number}: another case has the id"
                        f" {opening.start.id!r}, or the same content; give each its own id, and"
                        " use trials for repeats"
                    )
        for error in cases.unread:
            log.warning("%s", error)
        if not cases.openings:
            raise SetupError(f"{self._file}: no case could be read; a case's `map` acts as --map")
        return cases

    def _has(self, opening: Opening) -> bool:
        """Two causes of one run draw the same passing conversations."""
        known = (each for each in self._cases.openings if each.recorded)
        return bool(opening.recorded) and any(e.recording == opening.recording for e in known)

    def _written(self, spec: CaseSpec, place: str) -> Opening:
        turns = [Turn(role="customer", text=spec.question)] if spec.question else []
        try:
            turns = to_turns(spec.turns) if spec.turns else turns
            cut = _after_customer(turns) if turns else 0
        except ValueError as error:
            raise SetupError(f"{place}: {error}") from None
        telling = {"question", "turns", "goal", "context"}
        telling |= spec.model_fields_set & {"state", "results"}
        whole = Transcript(
            id=spec.id or digest(spec.model_dump(mode="json", include=telling))[:8],
            turns=turns,
            context=spec.context,
            nothing_retrieved="context" in spec.model_fields_set and not spec.context,
            expected=spec.expected,
            metadata=spec.metadata,
        )
        self._cases.calls += _calls(turns)
        return replace(self._opening(whole, cut, spec), goal=spec.goal)

    def _from_file(self, path: Path, spec: CaseSpec) -> Iterator[Opening]:
        unread = self._cases.unread
        names = spec.map or _guess_names(path)
        for whole in read(path, map=names, on_error=unread.append, doubtful="keep"):
            self._cases.calls += _calls(whole.turns)
            try:
                cut = _after_customer(whole.turns)
            except ValueError as error:
                unread.append(InputError(f"{path}, {whole.id}", str(error)))
            else:
                yield self._opening(whole, cut, spec)

    def _from_run(self, run: Run, spec: CaseSpec, place: str) -> Iterator[Opening]:
        checks = [each.name for each in self._inspector.rubric.dimensions]
        checks += self._inspector.engine.names
        chosen, rubric = failures.choose(run, spec, checks, place), run.setup.rubric
        for whole, report in run.records():
            self._cases.calls += _calls(whole.turns)
            if whole.id in chosen:
                cut = failures.cut_of(whole.turns, report, rubric, bool(spec.cause))
                yield _with_record(self._opening(whole, cut, spec), report, spec.to_the_end)

    def _opening(self, whole: Transcript, cut: int, spec: CaseSpec) -> Opening:
        given = []
        for each in spec.results:
            result = Turn(role="tool_result", tool=each.tool, is_error=each.error is not None)
            result.text = each.error or as_text(each.result)
            given += [Turn(role="tool_call", tool=each.tool, arguments=each.arguments), result]
        # The recorded state is the outcome of the recorded answer, which is being replaced.
        update = {"turns": [*whole.turns, *given], "state": plain(self._state | spec.state)}
        # All in one, so that an address gets the same mask in the talk, the results and the state.
        masked = self._inspector.admit(whole.model_copy(update=update))
        recording, given = masked.turns[: len(whole.turns)], masked.turns[len(whole.turns) :]
        start = masked.model_copy(update={"turns": recording[:cut]})
        return Opening(start, recording=recording, given=exchanges(given))


def _with_record(opening: Opening, report: Report, to_the_end: bool) -> Opening:
    start, failed = opening.start, report.settled.verdict == "fail"
    rest = opening.recording[len(start.turns) :]
    answer = rest if to_the_end else takewhile(lambda turn: turn.role != "customer", rest)
    before, answer = ([t for t in part if t.role != "system"] for part in (start.turns, answer))
    said = [quoted(turn.text) for turn in opening.recording if turn.role == "customer"]
    metadata = {**start.metadata, "recorded_verdict": report.settled.verdict}
    cause = report.groups.get("cause")
    # A name that quotes someone would outlast `redact` and `forget`.
    name = (cause.general if cause.quoted else cause.name) if cause else None
    return replace(
        opening,
        start=start.model_copy(update={"metadata": metadata}),
        goal="\n".join([_AS_BEFORE, *said]) if to_the_end and said else None,
        recorded=Recorded(before, answer, failed, name),
    )


def _calls(turns: Sequence[Turn]) -> list[Turn]:
    return [turn for turn in turns if turn.role == "tool_call"]


def _guess_names(path: Path) -> dict[str, str]:
    """Questions without answers are no conversations to `read`, until it is told where they are."""
    for guess in [{}, *({"question": word} for word in _QUESTION)]:
        with quietly() as warnings:
            found = read(path, map=guess, on_error=lambda _: None, doubtful="keep")
            fits = any(turn.role == "customer" for each in found for turn in each.turns)
        if fits and not (guess and any("--map" in warning for warning in warnings)):
            return guess
    return {}


def _after_customer(turns: Sequence[Turn]) -> int:
    spoke = [index for index, turn in enumerate(turns) if turn.role == "customer"]
    if not spoke:
        raise ValueError("the customer never speaks, so there is nothing to answer")
    return spoke[-1] + 1
