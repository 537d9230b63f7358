"""Prompt templates, and transcript text in a form that cannot pass for part of the prompt."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from evalkit.judges.repeated_policy import without_policy
from evalkit.support.digest import digest
from evalkit.support.errors import SetupError
from evalkit.support.shipped import PROMPTS
from evalkit.text.decoding import read_text
from evalkit.transcript import Transcript, seconds_between

LANGUAGES = {"en": "English", "de": "German", "zh": "Chinese"}

_NOTABLE_WAIT = 120  # seconds
# What could open or close a delimiter, start a model's control token, or break the line.
_STRUCTURE = re.compile(
    r"[<＜](?=\s*(?:[/／|｜]|transcript|documents|background|policy|quotes|think))"
    r"|[\x85\u2028\u2029]",
    re.IGNORECASE,
)


class Prompts:
    """The built-in templates, each replaced by a file of the same name in `folder`."""

    def __init__(self, folder: Path | None = None) -> None:
        self._paths = {path.name: path for path in PROMPTS.glob("*.md")}
        self._sources: dict[str, str] = {}
        self._templates: dict[str, jinja2.Template] = {}
        if folder is not None:
            own = {name: folder / name for name in self._paths if (folder / name).is_file()}
            if not own:
                raise SetupError(
                    f"{folder}: holds no prompt. Copy one of {', '.join(sorted(self._paths))} "
                    f"into it from {PROMPTS}"
                )
            self._paths |= own

    def render(self, name: str, **values: object) -> str:
        """The template `name` filled in. Values are never read as templates themselves."""
        try:
            if name not in self._templates:
                engine = SandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True)
                self._templates[name] = engine.from_string(self._source(name))
            return self._templates[name].render(values).strip()
        except jinja2.TemplateSyntaxError as error:
            raise SetupError(f"{self._paths[name]}:{error.lineno}: {error.message}") from None
        except (jinja2.TemplateError, TypeError) as error:
            known = ", ".join(values)
            raise SetupError(f"{self._paths[name]}: {error}; it can use {known}") from None

    def fingerprint(self, *names: str) -> str:
        """Changes when one of these templates does."""
        return digest([self._source(name) for name in names])

    def _source(self, name: str) -> str:
        if name not in self._sources:
            self._sources[name] = read_text(self._paths[name])
        return self._sources[name]


def quoted(text: str) -> str:
    """`text` as a JSON string on one line: it can neither forge a turn nor close a delimiter."""
    literal = json.dumps(text, ensure_ascii=False)
    return _STRUCTURE.sub(lambda match: f"\\u{ord(match[0]):04x}", literal)


def turn_lines(
    transcript: Transcript,
    turns: Iterable[int] | None = None,
    excerpt: tuple[int, int] | None = None,
    policy: str | None = None,
) -> str:
    """The given turns, or all, a line each: `[3] agent: "text"`.

    `policy` stands in the prompt already, so a system turn does not repeat it.
    """
    lines = []
    for index in range(len(transcript.turns)) if turns is None else turns:
        text = transcript.turns[index].text
        shown = text[slice(*excerpt)] if excerpt else text
        if policy and transcript.turns[index].role == "system":
            shown = without_policy(shown, policy)
        piece = " (a piece of it)" if excerpt else ""
        lines.append(f"[{index}] {_label(transcript, index)}{piece}: {quoted(shown)}")
    return "\n".join(lines)


def _label(transcript: Transcript, index: int) -> str:
    turn = transcript.turns[index]
    label: str = turn.role
    if name := turn.tool or (turn.speaker if turn.role == "unknown" else None):
        label += " " + re.sub(r"[^\w.-]", "_", name)
    if turn.failed:
        label += " (failed)"
    if turn.role == "note":
        label += " (internal)"
    wait = seconds_between(transcript.turns[index - 1], turn) if index else None
    if wait is not None and wait >= _NOTABLE_WAIT:
        label += f" (after {wait / 60:.0f} min)"
    return label
