"""Let a model name a group and suggest a fix, from a few of its members."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalkit.grouping.model import Group
from evalkit.judges.prompt import LANGUAGES, Prompts, quoted
from evalkit.judges.reply import find_object
from evalkit.llm.client import Client
from evalkit.llm.messages import InvalidReply, Reply, Request
from evalkit.report import Report
from evalkit.text.plain import plain, shortened
from evalkit.transcript import SPOKEN, Transcript
from evalkit.words import Language

_AROUND = 2  # turns on each side of the quote
_SCHEMA = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "fix": {"type": "string"}},
    "required": ["name", "fix"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Unnamed:
    """A group with the members that a model is shown."""

    group: Group
    examples: Sequence[tuple[Transcript, Report]]


async def ask_for_name(
    client: Client, model: str, unnamed: Unnamed, language: Language
) -> tuple[str, str]:
    """The group's name and a fix, in one call."""
    kind, examples = unnamed.group.kind, unnamed.examples
    instructions = Prompts().render("name-group.md", kind=kind, language=LANGUAGES[language])
    shown = "\n\n".join(_shown(*example, kind) for example in examples)
    messages = [
        {"role": "system", "content": instructions},
        {"role": "user", "content": f"<quotes>\n{shown}\n</quotes>"},
    ]

    def parse(reply: Reply) -> tuple[str, str]:
        found = find_object(reply.text, ["name"], [t.text for e, _ in examples for t in e.turns])
        name, fix = (" ".join(plain(str(found.get(key) or "")).split()) for key in ("name", "fix"))
        if not name:
            raise InvalidReply('"name" must not be empty')
        return shortened(name, 100), shortened(fix, 400)

    subjects = [transcript.id for transcript, _ in examples]
    return await client.ask(model, Request(messages, 300, _SCHEMA, 0, subjects=subjects), parse)


def _shown(transcript: Transcript, report: Report, kind: str) -> str:
    """The turns around the member's quote, with its verdict or what was found against it."""
    member, settled = report.groups[kind], report.settled
    at = member.quote.turn if member.quote and member.quote.turn is not None else None
    at = len(transcript.turns) - 1 if at is None else at
    near = list(enumerate(transcript.turns))[max(at - _AROUND, 0) : at + _AROUND + 1]
    lines = [
        f"{turn.role}: {quoted(shortened(turn.text, 300))}"
        for index, turn in near
        if turn.role in SPOKEN or index == at
    ]
    found = {f"rule:{each.name}": each.message for each in settled.rules}
    found |= {f"dimension:{each.name}": each.reasoning for each in settled.dimensions}
    lines.append(f"verdict: {settled.verdict}")
    if cause := report.groups.get("cause"):
        lines.append(f"finding: {quoted(f'{cause.general}. {shortened(found[cause.check], 300)}')}")
    return "\n".join(lines)
