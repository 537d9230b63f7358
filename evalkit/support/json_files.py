"""JSON files that one command writes and another reads, with a format name and a version."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from evalkit.support.errors import SetupError

_Model = TypeVar("_Model", bound=BaseModel)


@dataclass(frozen=True)
class FileKind:
    """What a file's `format` and `version` say, and what messages call it and its command."""

    format: str
    version: int
    noun: str
    command: str

    def load(self, path: Path, model: type[_Model]) -> _Model:
        """Read the file, or raise a `SetupError` that says what is wrong with it."""
        try:
            data = json.loads(path.read_bytes())
        except OSError as error:
            raise SetupError(f"{path}: cannot read the {self.noun}: {error.strerror}") from None
        except (ValueError, RecursionError):
            data = None
        if not isinstance(data, dict) or data.get("format") != self.format:
            raise SetupError(f"{path}: not a whole {self.noun}; `{self.command}` writes one")
        version = data.get("version")
        if isinstance(version, int) and version > self.version:
            raise SetupError(
                f"{path}: made by a newer evalkit (format version {version}; this one reads "
                f"{self.version}); upgrade evalkit"
            )
        try:
            return model.model_validate(data)
        except ValidationError as error:
            problem = error.errors()[0]
            cause = ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
            raise SetupError(f"{path}: damaged ({cause}); run `{self.command}` again") from None

    def check_free(self, path: Path) -> None:
        """Refuse, before the work, to write over a file that does not name this format."""
        if path.exists() and not path.is_file():
            raise SetupError(f"{path} is a folder or a device; give --out the name of a file")
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                ours = f'"{self.format}"'.encode() in file.read(50_000)
            if not ours:
                raise SetupError(f"{path} exists and is not a {self.noun}; choose another --out")
