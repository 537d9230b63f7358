"""Let a model draft a dimension's levels and guidance from cases where judge and people differ."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from evalkit.drafting.author import Author, Shape
from evalkit.drafting.improvement.cases import Reviewed
from evalkit.drafting.improvement.copying import Private
from evalkit.evaluation.cases import documents_seen
from evalkit.judges.prompt import Prompts, quoted, turn_lines
from evalkit.labels.agreement import side_of
from evalkit.labels.label import Answer
from evalkit.llm.messages import InvalidReply
from evalkit.llm.tokens import estimate_tokens
from evalkit.options import Options
from evalkit.rubric.model import Dimension

MOST_PIECES = 5
_LONGEST_PIECE = 600  # characters
_LONGEST_TEXT = 4000  # characters of a turn, a document or a note
_MOST_CASES = 40
_ROOM = 40_000  # tokens of cases, unless the context window is smaller


class _Level(Shape):
    answer: str
    meaning: str


class _Revision(Shape):
    finding: str = ""
    levels: list[_Level] = []  # noqa: RUF012
    guidance: list[str] = []  # noqa: RUF012


@dataclass
class Revision:
    """A dimension as a model would have it."""

    dimension: Dimension
    withheld: list[str] = field(default_factory=list)
    """The drafted texts that were dropped, since they repeat a transcript."""


@dataclass(frozen=True)
class Reviser:
    """Drafts for one run."""

    author: Author
    options: Options
    private: Private

    def revise(self, dimension: Dimension, cases: Sequence[Reviewed]) -> Revision:
        """One call, and a second if the draft repeats a transcript."""
        reply = self._ask(dimension, cases)
        if copied := [words for text in _texts(reply) for words in self.private.within(text)]:
            reply = self._ask(dimension, cases, ", ".join(map(quoted, copied)))
        withheld = [text for text in _texts(reply) if self.private.within(text)]
        reply.levels = [level for level in reply.levels if level.meaning not in withheld]
        reply.guidance = [piece for piece in reply.guidance if piece not in withheld]
        return Revision(_revised(dimension, reply), withheld)

    def _ask(self, dimension: Dimension, cases: Sequence[Reviewed], copied: str = "") -> _Revision:
        prompts, shown = Prompts(self.options.prompts), self._fitting(dimension, cases)
        scale = f"the whole numbers from {dimension.low} to {dimension.high}"
        names = dimension.kind.names or (("yes", "no") if dimension.yes_no else ())
        most = max(MOST_PIECES, len(dimension.guidance) + 1)
        answers = ", ".join(map(quoted, names)) or scale
        instructions = prompts.render("improve-instructions.md", answers=answers, most=most)
        task = prompts.render(
            "improve-cases.md", dimension=_described(dimension), cases=shown.values(), copied=copied
        )

        def check(_: int, reply: _Revision) -> None:
            if len(reply.guidance) > most:
                raise InvalidReply(f"give at most {most} pieces of guidance")
            new = set(_texts(reply)) - {*dimension.guidance, *dimension.levels.values()}
            if any(len(text) > _LONGEST_PIECE for text in new):
                raise InvalidReply(f"keep each text under {_LONGEST_PIECE} characters")
            try:
                _revised(dimension, reply)
            except ValueError:
                raise InvalidReply(f"each level needs a meaning, and one of {answers}") from None

        return self.author.ask(instructions, [task], _Revision, check, subjects=list(shown))[0]

    def _fitting(
        self, dimension: Dimension, cases: Sequence[Reviewed]
    ) -> dict[str, dict[str, object]]:
        """By id, as many cases as there is room for: of both kinds in turn, with notes first."""
        asked = [case for case in cases if case.said(dimension) and case.was_asked(dimension)]
        asked.sort(key=lambda case: not any(label.note for label in case.said(dimension)))
        kinds = [[c for c in asked if c.differs(dimension) is kind] for kind in (True, False)]
        in_turn = sorted((pair for kind in kinds for pair in enumerate(kind)), key=lambda p: p[0])
        room = min(_ROOM, (self.options.context_window or 2 * _ROOM) // 2)
        shown: dict[str, dict[str, object]] = {}
        for _, case in in_turn[:_MOST_CASES]:
            parts = self._parts(dimension, case)
            if (size := estimate_tokens(" ".join(map(str, parts.values())))) <= room or not shown:
                shown[case.transcript.id], room = parts, room - size
        return dict(sorted(shown.items(), key=lambda pair: not pair[1]["differs"]))

    def _parts(self, dimension: Dimension, case: Reviewed) -> dict[str, object]:
        whole, result = case.transcript, case.before[dimension.name]
        turns = [turn.model_copy(update={"text": _cut(turn.text)}) for turn in whole.turns]
        seen = [n for n, t in enumerate(turns) if not dimension.roles or t.role in dimension.roles]
        documents = documents_seen(dimension, whole)
        judged = result.choice or result.score
        answer = result.status if judged is None else _spelt(judged, dimension)
        return {
            "differs": case.differs(dimension),
            "documents": "\n".join(f"{s}: {quoted(_cut(text))}" for s, text in documents.items()),
            "transcript": turn_lines(whole.model_copy(update={"turns": turns}), seen),
            "judge": f"{answer}, since {quoted(result.reasoning)}",
            "people": [
                _spelt(label.answer, dimension) + _noted(label.note)
                for label in case.said(dimension)
            ],
        }


def _noted(note: str) -> str:
    return f", with the note {quoted(_cut(note))}" if note else ""


def _cut(text: str) -> str:
    """A long text loses its middle: house rules are often about openings and endings."""
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]} […] {text[-half:]}"


def _spelt(answer: Answer, dimension: Dimension) -> str:
    if isinstance(answer, str):
        return quoted(answer)
    if dimension.yes_no:
        return "yes" if side_of(answer, dimension) else "no"
    return f"{answer:g} ({'passes' if side_of(answer, dimension) else 'fails'})"


def _described(dimension: Dimension) -> str:
    keys = {"question", "clause", "scale", "choices", "levels", "guidance"}
    shown = {key: value for key, value in dimension.model_dump(include=keys).items() if value}
    mark = {} if dimension.is_category else {"passes from": dimension.threshold}
    return json.dumps(shown | mark, ensure_ascii=False)


def _texts(reply: _Revision) -> list[str]:
    return [*(level.meaning for level in reply.levels), *filter(None, reply.guidance)]


def _revised(dimension: Dimension, reply: _Revision) -> Dimension:
    """Raises `ValueError` for a level that the dimension does not have."""
    given = dimension.model_dump(exclude_defaults=True)
    drafted = {dimension.kind.meant(e.answer) or e.answer: e.meaning for e in reply.levels}
    levels = dimension.levels | Dimension.model_validate(given | {"levels": drafted}).levels
    guidance = list(filter(None, reply.guidance)) or dimension.guidance
    ordered = levels if dimension.choices else dict(sorted(levels.items()))
    return dimension.model_copy(update={"levels": ordered, "guidance": guidance})
