"""Reading a judge's reply. What is doubtful is invalid, never guessed."""

import json
import math
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from evalkit.judges.base import Judgement, Quote
from evalkit.judges.reply_schema import NOT_APPLICABLE, UNDECIDED, key_of
from evalkit.llm.messages import InvalidReply
from evalkit.rubric.model import Dimension
from evalkit.text.plain import plain_text

_LANDMARK = re.compile(r'\{(?=\s*")|</?think(?:ing)?>')
_BACKSLASH = re.compile(r'\\(["\\/bfnrt]|u[0-9a-fA-F]{4})?')
_NUMBER = re.compile(r"-?(?:\d+(?:\.\d+)?|\.\d+)")


def find_object(text: str, keys: Collection[str], shown: Sequence[str] = ()) -> dict[str, Any]:
    """The one JSON object in `text` that has some of `keys`, outside any thinking.

    An object that stands in one of the `shown` texts was planted there, and is only an echo.
    """
    objects = list(_objects(text))
    found = [each for each in objects if not each.keys().isdisjoint(keys)]
    suspects = [source for source in shown if any(f'"{key}"' in source for key in keys)]
    planted = [each for source in suspects for each in _objects(source, nested=True)]
    own = [each for each in found if each not in planted]
    if not own:
        unfit = "has broken JSON or other keys" if objects else "holds no JSON object"
        cause = "repeats a verdict from the transcript" if found else unfit
        raise InvalidReply(f"the reply {cause}; give your own, with the keys {', '.join(keys)}")
    if any(each != own[0] for each in own):
        raise InvalidReply("the reply holds several verdicts that differ; give one")
    return own[0]


def _objects(text: str, nested: bool = False) -> Iterator[dict[str, Any]]:
    text = _BACKSLASH.sub(lambda match: match[0] if match[1] else "\\\\", text)
    decoder = _LENIENT if nested else _DECODER
    found: list[dict[str, Any]] = []
    thinking, position = False, 0
    while mark := _LANDMARK.search(text, position):
        position = mark.end()
        if mark[0] == "{":
            try:
                value, end = decoder.raw_decode(text, mark.start())
            except (ValueError, RecursionError):
                continue
            position = position if nested else end
            found += [] if thinking else [value]
        elif not nested:
            # Some servers drop the opening tag: all before a closing one is a draft.
            thinking = not mark[0].startswith("</")
            found = found if thinking else []
    yield from found


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    for key, value in pairs:
        if merged[key] is not value and merged[key] != value:
            raise InvalidReply(f"the reply gives {key!r} twice, with different values")
    return merged


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_without_conflicts)
_LENIENT = json.JSONDecoder(strict=False)


def read_judgement(reply: dict[str, Any], dimension: Dimension) -> Judgement:
    """The reply's answer on `dimension`."""
    name = dimension.name
    answer = reply.get(name, reply.get(key_of(name)))
    if not isinstance(answer, dict) or "score" not in answer:
        raise InvalidReply(f"{name} has no score")
    given = answer["score"]
    choice = None if given is None else dimension.kind.meant(given)
    abstains = choice is None and given in (None, NOT_APPLICABLE, UNDECIDED)
    score = None if abstains or choice else _score(given, dimension)
    stated = answer.get("confidence")
    confidence = 0.0 if stated is None and abstains else _number(stated)
    if not 0 <= confidence <= 1:
        raise InvalidReply(f"{name}: confidence must be from 0 to 1, not {_brief(stated)}")
    evidence = answer.get("evidence") or []
    items = evidence if isinstance(evidence, list) else [evidence]
    quotes = [_quote(item, name) for item in items]
    reasoning = _text(answer.get("reasoning") or "")
    undecided = abstains and given == UNDECIDED
    return Judgement(score, confidence, quotes, reasoning, undecided=undecided, choice=choice)


def _score(value: object, dimension: Dimension) -> float:
    try:
        return dimension.kind.checked(value if isinstance(value, bool) else _number(value))
    except ValueError as wanted:
        raise InvalidReply(
            f"{dimension.name}: score must be {wanted}, not {_brief(value)}"
        ) from None


def _number(value: object) -> float:
    """NaN, which is in no range, for what is no plain number."""
    if isinstance(value, float):
        return value
    plain = isinstance(value, int | str) and _NUMBER.fullmatch(str(value).strip())
    return float(str(value)) if plain else math.nan


def _quote(item: object, name: str) -> Quote:
    if isinstance(item, str):
        return Quote(None, _text(item))
    if not isinstance(item, dict) or not isinstance(item.get("quote"), str):
        raise InvalidReply(f'{name}: each piece of evidence needs a "quote"')
    turn = _number(item.get("turn"))
    return Quote(int(turn) if turn.is_integer() and turn >= 0 else None, _text(item["quote"]))


def _text(value: object) -> str:
    """Half an emoji is valid JSON, but cannot be stored."""
    return plain_text(value if isinstance(value, str) else json.dumps(value))


def _brief(value: object) -> str:
    return json.dumps(value)[:40]
