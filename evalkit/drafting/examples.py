"""Let a model write the example sentences that the local judge needs."""

import json
from typing import Any, Literal

from evalkit.drafting.author import Author, Shape
from evalkit.drafting.draft import Draft, Entry
from evalkit.judges.prompt import Prompts
from evalkit.llm.messages import InvalidReply

_IN_ONE_CALL = 6  # questions
_SIDES = ["good", "bad"]

HOW_TO_ADD = """#
# A model can judge these questions as they are. The local judge needs sentences under each one:
#     examples:
#       good: ["Thank you for calling, this is Ada."]    # these lead to a yes, or a high score
#       bad: ["What do you want?"]                       # for a ban, give only these
# Where a question has choices, list sentences under each choice's name in place of good and bad.
"""


class _Answer(Shape):
    answer: str
    sentences: list[str]


class _Question(Shape):
    name: str
    speaker: Literal["agent", "customer"] = "agent"
    examples: list[_Answer]


class _Questions(Shape):
    questions: list[_Question]


def add_examples(draft: Draft, author: Author) -> None:
    """Give each of the draft's dimensions its `examples`."""
    entries = draft.dimensions
    batches = [entries[at : at + _IN_ONE_CALL] for at in range(0, len(entries), _IN_ONE_CALL)]
    tasks = ["\n".join(map(_task, batch)) for batch in batches]

    def check(number: int, reply: _Questions) -> None:
        for entry in batches[number]:
            _examples(entry, reply)

    replies = author.ask(Prompts().render("draft-examples.md"), tasks, _Questions, check)
    for batch, reply in zip(batches, replies, strict=True):
        for entry in batch:
            entry.keys["examples"] = _examples(entry, reply)
    draft.about += f" The examples are for the local judge, and {author.model} wrote them."


def _task(entry: Entry) -> str:
    shown = {key: entry.keys.get(key) for key in ("name", "section", "question", "scale", "levels")}
    shown["answers"] = list(entry.keys.get("choices", _SIDES))
    return json.dumps({key: value for key, value in shown.items() if value}, ensure_ascii=False)


def _examples(entry: Entry, reply: _Questions) -> dict[str, Any]:
    """The entry's examples in the rubric's form. Raises `InvalidReply` if some are missing."""
    name, answers = entry.keys["name"], list(entry.keys.get("choices", _SIDES))
    question = next((each for each in reply.questions if each.name == name), None)
    if question is None:
        raise InvalidReply(f"the question {name} is missing")
    given = {each.answer: list(filter(None, each.sentences)) for each in question.examples}
    found = {answer: given[answer] for answer in answers if given.get(answer)}
    has_choices = "choices" in entry.keys
    if not found or (has_choices and len(found) < len(answers)):
        missing = ", ".join(answer for answer in answers if answer not in found)
        raise InvalidReply(f"{name} has no sentences for {missing}")
    neutral = {"neutral": given["neutral"]} if given.get("neutral") else {}
    return found if has_choices else {"speaker": question.speaker} | found | neutral
