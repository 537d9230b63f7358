"""The JSON Schema of rubric files. `python -m evalkit.rubric.schema` prints it."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from evalkit.rubric.model import Rubric


class _Plain(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def rubric_schema() -> dict[str, Any]:
    """A rubric's JSON Schema, for editors. Loading also checks references, patterns and paths."""
    schema = Rubric.model_json_schema(schema_generator=_Plain)
    del schema["required"]  # a file's name stands in for `name`
    schema["properties"]["$schema"] = {"type": "string"}
    return {"$schema": _Plain.schema_dialect, **schema}


if __name__ == "__main__":
    print(json.dumps(rubric_schema(), indent=1))
