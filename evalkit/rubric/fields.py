"""The kinds of value that the parts of a rubric are made of."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    JsonValue,
    StringConstraints,
    model_validator,
)

from evalkit.rubric import paths
from evalkit.text.folding import fold
from evalkit.text.phrases import compile_pattern

Severity = Literal["critical", "major", "minor"]
Place = tuple[str | int, ...]
T = TypeVar("T")


class Strict(BaseModel):
    """A part of a rubric. An unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        populate_by_name=True,
        serialize_by_alias=True,
    )

    def problems(self) -> list[tuple[Place, str]]:
        """What is wrong between the keys, each with its place inside this part."""
        return []

    @model_validator(mode="after")
    def _refuse_problems(self) -> Self:
        if problems := self.problems():
            raise Problems(problems)
        return self


class Problems(ValueError):
    """Several faults of one part. Each keeps its place, so that it gets its own line."""

    def __init__(self, problems: list[tuple[Place, str]]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "; ".join(cause for _, cause in self.problems)


class _OneAlone:
    """Tells the JSON Schema that a list of one may be written without brackets."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        many = handler(schema)
        return {"anyOf": [many["items"], many]}


def _listed(value: Any) -> Any:
    if value is None:
        return []
    return value if isinstance(value, list | tuple | set | frozenset) else [value]


def _phrase(phrase: str) -> str:
    folded = fold(phrase).text.strip()
    if not folded:
        raise ValueError("a phrase is empty; remove it")
    if phrase[0] in "“„‘‚«»" or (phrase[-1] in "”“" and folded.count('"') == 1):
        raise ValueError(
            f"{phrase} has curly quotes, which would be searched for too; use straight ones"
        )
    return phrase


def _pattern(pattern: str) -> str:
    if "\b" in pattern:
        raise ValueError(
            r"in double quotes \b is a backspace; use single quotes, or write \\b in JSON"
        )
    if compile_pattern(pattern).pattern == "":
        raise ValueError("a pattern is empty; remove it")
    return pattern


def source_of(value: Any) -> str | None:
    """The path of `{from: path}`; None for a literal value."""
    return value["from"] if isinstance(value, dict) and value.keys() == {"from"} else None


def _misspelt_from(value: dict[str, JsonValue]) -> str | None:
    ((key, path),) = value.items()
    return key if str(path).startswith(("expected.", "state.", "metadata.")) else None


def _value(value: JsonValue) -> JsonValue:
    if isinstance(value, dict) and value.keys() == {"from"}:
        if not isinstance(value["from"], str):
            raise ValueError("from takes a path, such as expected.range")
        paths.validate(value["from"])
    elif isinstance(value, dict) and len(value) == 1 and (key := _misspelt_from(value)):
        raise ValueError(f"unknown key {key}; did you mean from?")
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _value(item)
    return value


Many = Annotated[list[T], BeforeValidator(_listed), _OneAlone()]
"""A list, or one item alone."""
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Phrase = Annotated[str, AfterValidator(_phrase)]
Pattern = Annotated[str, AfterValidator(_pattern)]
DataPath = Annotated[str, AfterValidator(lambda path: paths.validate(path))]
"""A JMESPath expression over the transcript."""
Value = Annotated[JsonValue, AfterValidator(_value)]
"""A literal, in which `{from: path}` stands for a value of the transcript."""
