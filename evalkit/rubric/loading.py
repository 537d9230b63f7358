"""Load a rubric, or any other YAML or JSON file, and say all that is wrong with it."""

import logging
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from evalkit.rubric.document import Document, Unreadable
from evalkit.rubric.fields import Place
from evalkit.rubric.likely_mistakes import likely_mistakes
from evalkit.rubric.model import Rubric
from evalkit.rubric.problems import explain, place_of
from evalkit.rubric.references import reference_problems
from evalkit.support import shipped
from evalkit.support.errors import InputError, RubricError
from evalkit.text.decoding import read_text

Model = TypeVar("Model", bound=BaseModel)

MAX_BYTES = 5_000_000
_MAX_SHOWN = 30

log = logging.getLogger("evalkit")


def built_in_rubrics() -> list[str]:
    return sorted(path.stem for path in shipped.RUBRICS.glob("*.yaml"))


def load_rubric(source: str | Path | Rubric) -> Rubric:
    """A built-in rubric by name, or a file, with its policy read. Raises `RubricError`."""
    if isinstance(source, Rubric):
        try:
            return _with_policy(source)
        except RubricError as error:
            raise RubricError(f"rubric {source.name}, policy: {error}") from None
    path = _find(source)
    document = _document(path)
    if isinstance(document.data, dict):
        document.data.pop("$schema", None)  # for editors
        document.data.setdefault("name", path.stem)
        policy = document.data.get("policy")
        if policy and isinstance(policy, str) and not document.data.get("policy_text"):
            try:
                document.data["policy_text"] = _policy(policy, path.parent)
            except RubricError as error:
                document.faults.append((document.line(("policy",)), f"policy: {error}"))
    rubric = _validate(path, document, Rubric, reference_problems)
    if not rubric.rules and not rubric.dimensions:
        log.warning("%s has no rules and no dimensions", path)
    for place, slip in likely_mistakes(rubric, document):
        log.warning("%s, line %d: %s", path, document.line(place), slip)
    return rubric


def load_yaml(path: str | Path, model: type[Model]) -> Model:
    """A YAML or JSON file as `model`. A `RubricError` gives each problem's line, cause and fix."""
    return _validate(Path(path), _document(Path(path)), model)


def _find(source: str | Path) -> Path:
    if not isinstance(source, str | Path):
        raise RubricError(f"a rubric is a name, a path or a Rubric, not a {type(source).__name__}")
    names = built_in_rubrics()
    if isinstance(source, str) and source in names:
        return shipped.RUBRICS / f"{source}.yaml"
    path = Path(source).expanduser()
    try:
        if path.exists():
            return path
        beside = [str(file) for file in path.parent.glob("*.*")]
    except (OSError, ValueError):
        beside = []
    files = [file for file in beside if file.endswith((".yaml", ".yml", ".json"))]
    close = get_close_matches(str(source), names + files, 1, 0.7)
    fix = f"did you mean {close[0]}?" if close else f"give a file, or one of {', '.join(names)}"
    raise RubricError(f"there is no rubric {str(source)[:200]!r}; {fix}")


def _with_policy(rubric: Rubric) -> Rubric:
    if not rubric.policy or rubric.policy_text:
        return rubric
    return rubric.model_copy(update={"policy_text": _policy(rubric.policy, Path())})


def _policy(name: str, folder: Path) -> str:
    path = folder / name.replace("\\", "/")
    try:
        text = _text(path)
    except RubricError as error:
        raise RubricError(
            f"{error}; name a text file beside the rubric, or give the words as policy_text"
        ) from None
    if not text.strip():
        raise RubricError(f"{path} is empty")
    return text


def _text(path: Path) -> str:
    try:
        return read_text(path, MAX_BYTES)
    except InputError as error:
        raise RubricError(str(error)) from None
    except ValueError:
        raise RubricError(f"{str(path)[:200]!r} is no file name") from None


def _document(path: Path) -> Document:
    try:
        document = Document(_text(path))
    except Unreadable as error:
        raise RubricError(f"{path}, line {error.line}: {error.cause}") from None
    if document.data is None:
        raise RubricError(f"{path} is empty")
    return document


def _validate(
    path: Path,
    document: Document,
    model: type[Model],
    further: Callable[[Any], list[tuple[Place, str]]] = lambda data: [],
) -> Model:
    """`further` finds the problems that pydantic does not get to once it has found others."""
    faults = list(document.faults)
    while True:
        try:
            loaded = model.model_validate(document.data)
            break
        except ValidationError as error:
            if not _respell(document, error):
                faults += [
                    (document.line(place), f"{_name(place, document.data)}{cause}")
                    for place, cause in explain(error, model, document.data)
                    + further(document.data)
                ]
                break
    if not faults:
        return loaded
    lines = [f"{path}, line {line}: {cause}" for line, cause in sorted(set(faults))]
    more = [f"and {len(lines) - _MAX_SHOWN} more"] if len(lines) > _MAX_SHOWN else []
    raise RubricError("\n".join(lines[:_MAX_SHOWN] + more))


def _respell(document: Document, error: ValidationError) -> bool:
    """Where text is wanted, a number or truth value goes back to how it was written."""
    places = {place_of(d, document.data) for d in error.errors() if d["type"] == "string_type"}
    places = {place for place in places if place and place in document.spellings}
    for place in places:
        parent = document.data
        for step in place[:-1]:
            parent = parent[step]
        parent[place[-1]] = document.spellings.pop(place)
    return bool(places)


def _name(place: Place, data: Any) -> str:
    """Such as `rules[no-guarantees].severity: `."""
    name = ""
    for step in place:
        if isinstance(step, int):
            data = data[step] if isinstance(data, list) else data  # one item, without brackets
            name += f"[{data.get('name', step) if isinstance(data, dict) else step}]"
        else:
            data = data.get(step) if isinstance(data, dict) else None
            name += f".{step}"
    return f"{name.lstrip('.')[:200]}: " if name else ""
