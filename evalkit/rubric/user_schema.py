"""A JSON Schema inside a rubric. Nothing that it refers to is ever fetched."""

from collections.abc import Iterator
from fractions import Fraction
from math import isfinite
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.protocols import Validator
from jsonschema.validators import extend, validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from evalkit.rubric.fields import Place
from evalkit.text.phrases import compile_pattern, search


def _pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Iterator[ValidationError]:
    """The keyword `pattern`, under the time limit of all other patterns."""
    if isinstance(value, str) and not search(compile_pattern(pattern), value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _multiple(validator: Any, step: float, value: Any, schema: Any) -> Iterator[ValidationError]:
    """The keyword `multipleOf`.

    By the decimals as written: in floating point, 19.99 is no multiple of 0.01.
    """
    if validator.is_type(value, "number") and (
        (isinstance(value, float) and not isfinite(value))
        or Fraction(str(value)) % Fraction(str(step))
    ):
        yield ValidationError(f"{value!r} is not a multiple of {step!r}")


def _draft(schema: dict[str, Any]) -> Any:
    named = isinstance(schema.get("$schema"), str)
    return validator_for(schema, Draft202012Validator) if named else Draft202012Validator


def validator_of(schema: dict[str, Any]) -> Validator:
    """A validator whose registry is empty: jsonschema's default one would download a `$ref`."""
    draft = _draft(schema)
    own = extend(draft, {"pattern": _pattern, "multipleOf": _multiple})  # type: ignore[no-untyped-call]
    validator: Validator = own(schema, registry=Registry(), format_checker=draft.FORMAT_CHECKER)
    return validator


def schema_problems(schema: dict[str, Any]) -> list[tuple[Place, str]]:
    """What keeps `schema` from being used, each with its place inside it."""
    draft = _draft(schema)
    meta = draft(draft.META_SCHEMA, format_checker=draft.FORMAT_CHECKER)
    if faults := {tuple(error.path): error.message for error in meta.iter_errors(schema)}:
        return [(place, f"this is no JSON Schema: {cause}") for place, cause in faults.items()]
    if not schema.keys() & draft.VALIDATORS.keys():
        return [((), "this schema accepts everything; begin with type, properties or required")]
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    problems = []
    for place, target in _references(schema, ()):
        try:
            resolver.lookup(target)
        except (Unresolvable, ValueError):
            cause = f"{target} is not in this schema, and nothing is fetched; copy it to $defs"
            problems.append((place, cause))
    return problems


def _references(part: Any, place: Place) -> Iterator[tuple[Place, str]]:
    if isinstance(part, dict | list):
        for key, value in part.items() if isinstance(part, dict) else enumerate(part):
            if key == "$ref" and isinstance(value, str):
                yield (*place, key), value
            else:
                yield from _references(value, (*place, key))
