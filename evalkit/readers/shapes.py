"""Looking into JSON whose shape differs from one version of a tool to the next."""

from typing import Any


def dig(value: Any, path: str) -> Any:
    """The value at a dotted path, or None. A key may itself hold dots."""
    if isinstance(value, dict) and (path in value or "." not in path):
        return value.get(path)
    for step in path.split("."):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict):
            value = value.get(step)
        else:
            return None
    return value


def first(value: Any, *paths: str) -> Any:
    """The first of these that is there and is not empty."""
    is_object = isinstance(value, dict)
    for path in paths if is_object or isinstance(value, list) else ():
        if is_object and path not in value and ("." not in path or path.split(".")[0] not in value):
            continue
        if (found := dig(value, path)) is not None and not is_empty(found):
            return found
    return None


def is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


def objects(value: Any) -> list[dict[str, Any]]:
    """The objects in a list; none for anything else."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def listed(value: Any) -> list[Any]:
    """A list as it is, nothing as an empty one, and one value as a list of one."""
    return value if isinstance(value, list) else [] if is_empty(value) else [value]


def filled(**values: Any) -> dict[str, Any]:
    """Those of `values` that are not empty."""
    return {key: value for key, value in values.items() if not is_empty(value)}
