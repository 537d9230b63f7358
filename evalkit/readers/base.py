"""The `Reader` protocol, and the record that the built-in formats work on."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, ParamSpec, Protocol

from pydantic import ValidationError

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
