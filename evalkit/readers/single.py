"""One conversation from a program's memory."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from pydantic import BaseModel

from evalkit.readers.read import read
from evalkit.support.errors import InputError
from evalkit.transcript import Transcript, Turn

Conversation = Transcript | Mapping[str, Any] | Sequence[Any]
"""A transcript, a record such as `{"id": …, "messages": […]}`, or the messages alone."""


def as_transcript(given: Conversation) -> Transcript:
    """Raises `InputError` for what is not exactly one conversation."""
    if isinstance(given, Transcript):
        return given
    place = f"<{type(given).__name__}>"
    if isinstance(given, str | bytes) or not isinstance(given, Mapping | Sequence) or not given:
        raise InputError(place, "give a Transcript, or a list of messages with role and content")
    if not isinstance(given, Mapping):
        if any(isinstance(each, Transcript) for each in given):
            raise InputError(place, "give one transcript at a time, or all of them to `score`")
        if all(isinstance(each, Turn) for each in given):
            return Transcript(turns=list(given))
        given = {"messages": [_plain(message) for message in given]}
    try:
        found = list(islice(read([given], doubtful="error"), 2))
    except InputError:
        # In a file, a silent agent hints at a misreading. In a service, the answer is yet to come.
        found = list(islice(read([given], doubtful="keep"), 2))
        if not all(each.lacks_agent for each in found):
            raise
    if len(found) != 1:
        raise InputError(place, "this is not one conversation; give several to `score`")
    return found[0]


def _plain(message: Any) -> Any:
    """The providers' clients give their replies as pydantic models."""
    return message.model_dump(exclude_none=True) if isinstance(message, BaseModel) else message
