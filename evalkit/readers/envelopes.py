"""The words inside the request to a bot's API, and inside its response."""

import re
from collections.abc import Iterator
from typing import Any

from evalkit.readers.structure import flat, is_aside

_WORDS = re.compile(
    r"(?i)(?:text|content|message|utterance|transcript|query|question|answer|reply)$"
)
_REPLY = re.compile(r"(?i)respon|answer|reply|fulfil|output|messages")
_ABOUT = re.compile(
    r"(?i)source|document|context|citation|retriev|param|diagnos|debug|error|status|payload|meta"
    r"|history|button|option"
)
_DEPTH = 7


def words_of(question: Any, answer: Any) -> tuple[Any, Any]:
    """Each as its words, if it is an object in which these are beyond doubt.

    An answer to a plain question may be meant as JSON, and stays so unless it repeats the question.
    """
    asked = question
    if isinstance(question, dict):
        cells = [*flat(question).values()]
        alone = len(cells) == 1 and isinstance(cells[0], str)
        asked = cells[0] if alone else _only(_texts(question)) or question
    if not isinstance(answer, dict):
        return asked, answer
    texts = _texts(answer)
    own = {path: found for path, found in texts.items() if found != [asked]}
    if own == texts and not isinstance(question, dict):
        return asked, answer
    replies = {path: found for path, found in own.items() if _REPLY.search(path)}
    return asked, _only(replies or own) or answer


def _only(texts: dict[str, list[str]]) -> str:
    found = {"\n".join(each) for each in texts.values()}
    return found.pop() if len(found) == 1 else ""


def _texts(value: Any) -> dict[str, list[str]]:
    """The texts at each path that ends in a word for speech."""
    found: dict[str, list[str]] = {}
    for path, text in _leaves(value, "", _DEPTH):
        if _WORDS.search(path) and not _ABOUT.search(path) and not is_aside(path):
            found.setdefault(path, []).append(text)
    return found


def _leaves(value: Any, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and value:
        yield path, value
    elif isinstance(value, list) and depth:
        for item in value:
            yield from _leaves(item, path, depth - 1)
    elif isinstance(value, dict) and depth:
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}", depth - 1)
