"""Take colleagues' turns and names out of what one agent is shown."""

import re
from collections.abc import Collection
from typing import Any

from evalkit.report import Outline, Report
from evalkit.summary.authors import Authors
from evalkit.summary.facets import composed
from evalkit.text.agent_keys import is_about_agent
from evalkit.text.folding import UNSPACED
from evalkit.transcript import Transcript, Turn

_LETTER = rf"[^\W\d_{UNSPACED}]"
_PLAIN_NAME = re.compile(rf"{_LETTER}+(?:[ .,'’_-]+{_LETTER}+)*\.?")
_WORD = re.compile(rf"{_LETTER}+")
_IN_ADDRESS = re.compile(r"[\w.-]*@")
_NO_NAMES = {"agent", "support", "team", "service", "customer", "kundenservice", "kundendienst"}
_PROSE = {"text", "speaker", "quote", "claimed", "message", "reasoning", "summary", "error"}
_PROSE |= {"reason", "reviewer", "metadata", "context", "expected", "state"}


class Colleagues:
    """Masks names letter for letter, so that every quote keeps its place."""

    def __init__(self, names: Collection[str], hidden_turn: str) -> None:
        self._hidden_turn = hidden_turn
        plain = {name for name in names if _PLAIN_NAME.fullmatch(name.partition("@")[0])}
        self._as_given = {word for name in plain for word in _words(name)}
        self._folded = {word.casefold() for word in self._as_given} - _NO_NAMES
        # Such as `a17` or a Chinese name. A bare number would also be an amount, and stays.
        others = [name for name in set(names) - plain if not name.isdigit()]
        listed = "|".join(map(re.escape, sorted(others, key=len, reverse=True))) or "(?!)"
        edge = rf"[^\W{UNSPACED}]"
        whole = rf"(?:(?<!{edge})|(?!{edge}))(?:{listed})(?:(?!{edge})|(?<!{edge}))"
        self._pattern = re.compile(rf"(?P<whole>{whole})|{_LETTER}+")

    def hide(
        self, agent: str, authors: Authors, transcript: Transcript, report: Report
    ) -> tuple[Transcript, Report]:
        """Copies that `agent` may see. `report` must be their own part already."""
        hidden = {
            index
            for index, turn in enumerate(transcript.turns)
            if not _is_shown(turn, authors[index], agent)
        }
        turns = [
            Turn(role="note", text=self._hidden_turn) if index in hidden else turn
            for index, turn in enumerate(transcript.turns)
        ]
        metadata = {k: v for k, v in transcript.metadata.items() if not is_about_agent(k)}
        shown = transcript.model_copy(update={"turns": turns, "metadata": metadata})
        if hidden:
            events = [event for event in report.outline.events if event.turn not in hidden]
            report = report.model_copy(update={"outline": Outline(events=events)})
        own = {word.casefold() for word in (agent, *_words(agent))}

        def clean(value: Any, prose: bool = False) -> Any:
            if isinstance(value, dict):
                return {
                    key: clean(item, prose or key in _PROSE)
                    for key, item in value.items()
                    if prose or key not in ("topic", "cause", "arguments")
                }
            if isinstance(value, list):
                quotes = (
                    x
                    for x in value
                    if prose or not isinstance(x, dict) or x.get("turn") not in hidden
                )
                return [clean(item, prose) for item in quotes]
            return self._masked(value, own) if prose and isinstance(value, str) else value

        lean = {"metadata": True, "final": {"report": {"metadata", "outline"}}}
        return (
            Transcript.model_validate(clean(shown.model_dump(mode="json"))),
            Report.model_validate(clean(report.model_dump(mode="json", exclude=lean))),  # type: ignore[arg-type]
        )

    def _masked(self, text: str, own: set[str]) -> str:
        def mask(match: re.Match[str]) -> str:
            word = match[0]
            # `mark` is a word; `Mark` and `mark@example.com` are a colleague.
            is_name = match["whole"] or (
                word.casefold() in self._folded
                and (
                    word in self._as_given
                    or not word.islower()
                    or _IN_ADDRESS.match(text, match.end())
                )
            )
            return "•" * len(word) if is_name and word.casefold() not in own else word

        return self._pattern.sub(mask, text)


def _is_shown(turn: Turn, author: str | None, agent: str) -> bool:
    if turn.role == "note":
        return composed(turn.speaker or agent) in (agent, *agent.split())
    return author == agent or turn.role in ("customer", "system")


def _words(name: str) -> list[str]:
    """Without initials, and without the particles of `Ana de la Cruz`."""
    words = _WORD.findall(name.partition("@")[0])
    return [word for word in words if len(word) > 1 and (name.islower() or not word.islower())]
