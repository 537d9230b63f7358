"""How one JSON value differs from the expected one."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evalkit.rules.wording import show

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", re.ASCII)


def differences(given: Any, wanted: Any, at: str = "", extra_keys: bool = False) -> Iterator[str]:
    """Each difference in words, with its path. With `extra_keys`, objects may hold more."""
    if isinstance(given, dict) and isinstance(wanted, dict):
        for key in {**wanted, **given}:
            inner = f"{at}.{key}" if at else key
            if key in wanted:
                yield from differences(given.get(key), wanted[key], inner, extra_keys)
            elif not extra_keys and given[key] is not None:
                yield f"{inner} is {show(given[key])}, which is not expected"
    elif isinstance(given, list) and isinstance(wanted, list) and len(given) == len(wanted):
        for index, pair in enumerate(zip(given, wanted, strict=True)):
            yield from differences(*pair, f"{at}[{index}]", extra_keys)
    elif isinstance(given, list) and isinstance(wanted, list):
        yield f"{at} has {len(given)} item(s), not {len(wanted)}: {show(given)}"
    elif not _equal(given, wanted):
        found = "is missing" if given is None else f"is {show(given)}"
        yield f"{at or 'the value'} {found}, expected {show(wanted)}"


def same(given: Any, wanted: Any, extra_keys: bool = False) -> bool:
    return next(differences(given, wanted, "", extra_keys), None) is None


def _equal(given: Any, wanted: Any) -> bool:
    """Whether two values are the same.

    A table's cell "250" is the number 250, but true is not 1, and "1.0" is not "1" either.
    """
    if isinstance(given, bool) or isinstance(wanted, bool):
        return str(given).lower() == str(wanted).lower()
    if isinstance(given, str) != isinstance(wanted, str):
        given, wanted = (
            (float(v) if "." in v else int(v)) if isinstance(v, str) and _NUMBER.fullmatch(v) else v
            for v in (given, wanted)
        )
    if {type(given), type(wanted)} in ({float}, {float, int}) and max(
        map(abs, (given, wanted))
    ) < 1e12:
        return math.isclose(given, wanted, rel_tol=1e-14, abs_tol=1e-9)  # 0.1 + 0.2 is 0.3
    return bool(given == wanted)


def pair_up(
    left: Sequence[Any], right: Sequence[Any], fits: Callable[[Any, Any], bool]
) -> dict[int, int]:
    """As many pairs of an index of `left` and one of `right` as there can be.

    Taking the first that fits is not enough: a loose expectation could use up the only call that
    a strict one fits.
    """
    options = [[at for at, other in enumerate(right) if fits(one, other)] for one in left]
    owners: dict[int, int] = {}

    def place(index: int, tried: set[int]) -> bool:
        for at in sorted(options[index], key=owners.__contains__):
            if at not in tried:
                tried.add(at)
                if at not in owners or place(owners[at], tried):
                    owners[at] = index
                    return True
        return False

    for index in range(len(left)):
        place(index, set())
    return {index: at for at, index in owners.items()}
