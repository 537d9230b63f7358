"""The `Reader` protocol, and what the built-in formats take and give."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, ParamSpec, Protocol

from pydantic import Field, ValidationError

from evalkit.readers.source import Origin, Source
from evalkit.support.errors import InputError
from evalkit.text.plain import TOO_DEEP
from evalkit.transcript import Transcript

Item = Transcript | InputError
Json = dict[str, Any]
_P = ParamSpec("_P")


class Reader(Protocol):
    """Turns one kind of file into transcripts."""

    def recognises(self, source: Source) -> bool:
        """Whether this is its kind of file, usually from `source.head`."""
        ...

    def read(self, source: Source) -> Iterable[Transcript | InputError]:
        """The transcripts in order. A broken record is yielded as an error, not raised."""
        ...


class Unrecognised(InputError):
    """Not a broken conversation, but something else. In a folder it is passed over."""

    def __init__(self, place: str, cause: str, advice: Iterable[dict[str, str]] = ()) -> None:
        super().__init__(place, cause)
        self.advice = list(filter(None, advice))
        """Each `--map` that may read it. One is tried before the user is told of it."""


class Doubtful(Transcript):
    """A transcript that may be misread or incomplete. It is shown, and never scored."""

    place: str = Field(exclude=True)
    cause: str = Field(exclude=True)


def doubted(transcript: Transcript, place: str, cause: str) -> Doubtful:
    fields: Json = dict(transcript) | {"place": place, "cause": cause}
    return Doubtful.model_construct(**fields)


class Format:
    """The names of the formats, as the account of a reading gives them."""

    OWN = "evalkit's own"
    CUSTOM = "a reader of your own"
    TRUSTED = (OWN, CUSTOM)
    """These are taken at their word."""
    MESSAGES = "lists of messages"
    ROWS = "a row a turn"
    EXCHANGES = "a row a question with its answer"
    ANSWERS = "single answers"
    CHAT = "plain chat"
    SPEECH = "transcribed speech"
    TRACES = "traces"
    TAU = "tau-bench"
    ZENDESK = "Zendesk"
    INTERCOM = "Intercom"
    CONNECT = "Amazon Connect"
    HELPDESKS = (ZENDESK, INTERCOM, CONNECT)


class Record(NamedTuple):
    """A JSON value or a table's row, and where it stands."""

    place: str
    value: Any
    origin: Origin


MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
"""What taking a record apart raises when the record is not shaped as its format says."""


def broken(place: str, error: Exception) -> InputError:
    """One of `MALFORMED`, in the user's terms."""
    if isinstance(error, ValidationError):
        problem = error.errors()[0]
        field = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in problem["loc"])
        cause = problem["msg"].removeprefix("Value error, ")
        if isinstance(problem["input"], str | int | float):
            cause += f", not {str(problem['input'])[:60]!r}"
        return InputError(place, f"{field.lstrip('.')}: {cause}" if field else cause)
    if isinstance(error, RecursionError):
        return InputError(place, TOO_DEEP)
    if isinstance(error, KeyError):
        return InputError(place, f"the field {error} is missing")
    if isinstance(error, ValueError):
        return InputError(place, str(error))
    return InputError(place, f"a field does not have the shape that its format gives it ({error})")


def attempt(
    place: str, build: Callable[_P, Transcript], /, *args: _P.args, **kwargs: _P.kwargs
) -> Item:
    """What `build` returns, or why the record at `place` is broken."""
    try:
        return build(*args, **kwargs)
    except MALFORMED as error:
        return broken(place, error)
