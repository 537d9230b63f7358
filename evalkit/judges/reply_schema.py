"""The JSON Schema of a judge's reply, within what every provider accepts.

Claude takes at most 16 properties that may have several types, and only plain ASCII keys. OpenAI
takes 1,000 enum values, none with a quotation mark. Gemini refuses many arrays of bounded length.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from evalkit.rubric.model import Dimension
from evalkit.support.digest import digest

MAX_QUOTES = 3
MAX_BREACHES = 12
"""The quotes for a clause, which may be broken in many turns."""
UNDECIDED, NOT_APPLICABLE = "undecided", "not_applicable"

_MOST_NULLABLE = 8  # dimensions, each with a score and a turn that may be null
_SHORT_ENUM, _ALL_ENUMS = 12, 250
_KEY = re.compile(r"[\w.-]{1,64}", re.ASCII)
_TEXT = {"type": "string"}


def strict_object(**properties: object) -> dict[str, Any]:
    """A JSON Schema object as OpenAI's strict mode wants it. Models keep the order of its keys."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def key_of(name: str) -> str:
    """The reply's key for a dimension. It follows from the name alone, whatever else is asked."""
    if _KEY.fullmatch(name):
        return name
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    stem = "_".join(re.findall(r"\w+", letters))[:24].rstrip("_")
    return f"{stem or 'q'}_{digest(name)[:6]}"


def scores_as_text(dimensions: Sequence[Dimension]) -> bool:
    """Whether there are too many for each score to be a number or null."""
    return len(dimensions) > _MOST_NULLABLE


def reply_schema(
    dimensions: Sequence[Dimension], score_first: bool, *, portable: bool = True
) -> dict[str, Any]:
    """One key a dimension, with the score before or after the evidence and reasoning.

    Without `portable`, it disregards the providers' limits on keys and types.
    """
    as_text = portable and scores_as_text(dimensions)
    room = sum(len(_answers(dimension)) for dimension in dimensions) <= _ALL_ENUMS
    turn = {"type": "integer" if as_text else ["integer", "null"]}
    quotes = {"type": "array", "items": strict_object(turn=turn, quote=_TEXT)}
    shared: dict[str, Any] = {"quotes": quotes}
    if not as_text:
        shared["quotes"] = quotes | {"minItems": 1, "maxItems": MAX_QUOTES}
        if any(dimension.clause for dimension in dimensions):
            shared["breaches"] = shared["quotes"] | {"maxItems": MAX_BREACHES}

    answers = {}
    several_decide = sum(dimension.decisive for dimension in dimensions) > 1
    for dimension in dimensions:
        score = {"score": (_text_score if as_text else _nullable_score)(dimension, room)}
        evidence = "breaches" if dimension.clause and not as_text else "quotes"
        grounds = {"evidence": {"$ref": f"#/$defs/{evidence}"}, "reasoning": _TEXT}
        ordered = score | grounds if score_first else grounds | score
        answer = strict_object(**ordered, confidence={"type": "number"})
        # Questions with the same answers share a definition, but stored replies are found by their
        # schema, so the form that 0.1 sent stays.
        if as_text or (dimension.decisive and several_decide):
            name = next((n for n, each in shared.items() if each == answer), f"a{len(shared)}")
            shared[name], answer = answer, {"$ref": f"#/$defs/{name}"}
        answers[key_of(dimension.name) if portable else dimension.name] = answer
    return strict_object(**answers) | {"$defs": shared}


def _nullable_score(dimension: Dimension, room: bool) -> dict[str, Any]:
    abstention = [UNDECIDED] if dimension.decisive else []
    if dimension.choices:
        return {"anyOf": [_one_of([*dimension.kind.names, *abstention], room), {"type": "null"}]}
    number = {"type": "integer", "enum": list(range(dimension.low, dimension.high + 1))}
    return {"anyOf": [number, *(_one_of([a], room) for a in abstention), {"type": "null"}]}


def _text_score(dimension: Dimension, room: bool) -> dict[str, Any]:
    abstention = [UNDECIDED] if dimension.decisive else []
    return _one_of([*_answers(dimension), *abstention, NOT_APPLICABLE], room)


def _answers(dimension: Dimension) -> list[str]:
    return list(dimension.kind.names or map(str, range(dimension.low, dimension.high + 1)))


def _one_of(texts: list[str], room: bool) -> dict[str, Any]:
    """Where a provider would refuse the list, it is left to the reader of the reply to check."""
    plain = not any(re.search(r'["\\\x00-\x1f]', text) for text in texts)
    listed = plain and (room or len(texts) <= _SHORT_ENUM)
    return _TEXT | {"enum": list(dict.fromkeys(texts))} if listed else _TEXT
