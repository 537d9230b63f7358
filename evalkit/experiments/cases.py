"""The cases of an experiment, each as the start of a transcript."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from evalkit.experiments.file import CaseSpec, beside
from evalkit.readers.messages import to_turns
from evalkit.readers.read import read
from evalkit.support.digest import digest
from evalkit.support.errors import InputError, SetupError
from evalkit.support.quiet import quietly
from evalkit.transcript import Transcript, Turn

log = logging.getLogger("evalkit")

_QUESTION = ("question", "input", "frage", "问题")


@dataclass(frozen=True)
class Opening:
    """A conversation up to where the agent is to speak, or the customer if it has no turns."""

    start: Transcript
    goal: str | None = None
    """What a simulated customer wants. Without it, the agent answers once."""
    had_tools: bool = False
    """The recorded agent called tools, before this point or after it."""


def read_cases(file: Path, specs: list[CaseSpec]) -> tuple[list[Opening], int]:
    """The cases, and the number of records that could not be read."""
    unread: list[InputError] = []
    openings: dict[str, Opening] = {}
    for number, spec in enumerate(specs, 1):
        if spec.file:
            found = list(_recorded(beside(file, spec.file), spec.map, unread))
        else:
            found = [_written(spec, f"{file}, case {spec.id or number}")]
        for opening in found:
            if openings.setdefault(opening.start.id, opening) is not opening:
                raise SetupError(
                    f"{file}, case {number}: another case has the id {opening.start.id!r}, or the"
                    " same content; give each its own id, and use trials for repeats"
                )
    for error in unread:
        log.warning("%s", error)
    if not openings:
        raise SetupError(f"{file}: no case could be read; a case's `map` acts as --map")
    return list(openings.values()), len(unread)


def _written(spec: CaseSpec, place: str) -> Opening:
    turns = [Turn(role="customer", text=spec.question)] if spec.question else []
    if spec.turns:
        try:
            turns = _up_to_customer(to_turns(spec.turns))
        except ValueError as error:
            raise SetupError(f"{place}: {error}") from None
    content = spec.model_dump(mode="json", include={"question", "turns", "goal", "context"})
    start = Transcript(
        id=spec.id or digest(content)[:8],
        turns=turns,
        context=spec.context,
        nothing_retrieved="context" in spec.model_fields_set and not spec.context,
        expected=spec.expected,
        metadata=spec.metadata,
    )
    return Opening(start, spec.goal)


def _recorded(path: Path, names: dict[str, str], unread: list[InputError]) -> Iterator[Opening]:
    for transcript in read(
        path, map=names or _guess_names(path), on_error=unread.append, doubtful="keep"
    ):
        try:
            turns = _up_to_customer(transcript.turns)
        except ValueError as error:
            unread.append(InputError(f"{path}, {transcript.id}", str(error)))
        else:
            # The recorded state is the outcome of the recorded answer, which is being replaced.
            start = transcript.model_copy(update={"turns": turns, "state": {}})
            yield Opening(start, had_tools=any(t.role == "tool_call" for t in transcript.turns))


def _guess_names(path: Path) -> dict[str, str]:
    """Questions without answers are no conversations to `read`, until it is told where they are."""
    for guess in [{}, *({"question": word} for word in _QUESTION)]:
        with quietly() as warnings:
            found = read(path, map=guess, on_error=lambda _: None, doubtful="keep")
            fits = any(turn.role == "customer" for each in found for turn in each.turns)
        if fits and not (guess and any("--map" in warning for warning in warnings)):
            return guess
    return {}


def _up_to_customer(turns: list[Turn]) -> list[Turn]:
    spoke = [index for index, turn in enumerate(turns) if turn.role == "customer"]
    if not spoke:
        raise ValueError("the customer never speaks, so there is nothing to answer")
    return turns[: spoke[-1] + 1]
