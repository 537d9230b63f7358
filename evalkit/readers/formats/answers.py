"""A question and its answer, under the names that tables and evaluation tools give them."""

from itertools import zip_longest
from typing import Any

from evalkit.readers.base import Json
from evalkit.readers.columns import candidates, column_key, named
from evalkit.readers.envelopes import words_of
from evalkit.readers.exchanges import answered, asked, system_of
from evalkit.readers.hints import Hints
from evalkit.readers.shapes import dig, filled, first, is_empty, listed, objects
from evalkit.readers.speakers import is_role_word, role_of
from evalkit.readers.surroundings import structured
from evalkit.text.plain import as_text

_PROMPTFOO_QUESTIONS = ("vars.question", "vars.query", "vars.input", "prompt.raw")


def answer_keys(names: tuple[str, ...], hints: Hints) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns that may hold a question, and an answer. They may be named after the speakers."""
    questions, answers = candidates("question", names, hints), candidates("answer", names, hints)
    if questions and answers:
        return questions, answers
    spoken = [
        (name, role_of(name, hints))
        for name in names
        if is_role_word(name) or any(named(speaker, (name,)) for speaker in hints.roles)
    ]
    if candidates("text", names, hints) and not answers:
        return questions, answers  # then `customer` and `agent` hold the speakers' names
    return (
        questions or candidates("text", names, hints)[:1] or _speaking(spoken, "customer"),
        answers or _speaking(spoken, "agent"),
    )


def is_plain_answer(record: Json, hints: Hints) -> bool:
    """`input` and `output` hold text in a test case, but messages in a model's log."""
    sides = [first(record, *keys) for keys in answer_keys(tuple(record), hints)]
    if isinstance(sides[0], dict) and not (asked(sides[0]) or answered(sides[1])):
        sides = list(words_of(*sides))
    return all(isinstance(side, str) and not _holds_messages(side) for side in sides)


def _holds_messages(text: str) -> bool:
    return text.lstrip().startswith(("[", "{")) and bool(asked(text) + answered(text))


def _speaking(spoken: list[tuple[str, Any]], role: str) -> tuple[str, ...]:
    other_things = ("model", "service", "contact", "lead")
    return tuple(n for n, found in spoken if found == role and column_key(n) not in other_things)[
        :1
    ]


def single_answer(
    record: Json, hints: Hints, by_speaker: bool = True
) -> tuple[list[Any], set[str]]:
    """The messages, and the keys that held them."""
    names = tuple(record)
    questions, answers = answer_keys(names, hints)
    if not by_speaker:
        questions = candidates("question", names, hints)
    if isinstance(record.get("vars"), dict) or first(record, "prompt.raw"):  # promptfoo
        questions = (*questions[: "question" in hints.columns], *_PROMPTFOO_QUESTIONS)
        answers = (*answers[: "answer" in hints.columns], "response.output", *answers)
    question = next((key for key in questions if not is_empty(dig(record, key))), "")
    answer = next((key for key in answers if not is_empty(dig(record, key))), "")
    used = {question, answer, *questions[:1], *answers[:1]} | {answer.split(".")[0]}
    if rounds := _rounds(dig(record, question), dig(record, answer)):
        return rounds, used
    text, said = map(as_text, words_of(dig(record, question), dig(record, answer)))
    if question == "input" and record.get("instruction"):  # Alpaca
        text = f"{record['instruction']}\n\n{text}"
        used.add("instruction")
    messages: list[Any] = system_of({"system": record.get("system_prompt")}) if by_speaker else []
    if question == "prompt.raw" and (history := asked(text)):
        messages += history
    elif text:
        messages.append({"role": "user", "content": text})
    called, calls = calls_in(record)
    if reply := answered(dig(record, answer)):
        messages += reply
    elif all(first(call, "function.name") for call in listed(dig(record, answer)) or [None]):
        messages.append({"role": "assistant", "tool_calls": dig(record, answer)})
    elif answer or calls:
        messages.append({"role": "assistant", "content": said} | filled(tools_called=calls))
    return messages, used | {called, "system_prompt"}


def calls_in(record: Json) -> tuple[str, Any]:
    """The key of the calls that led to the answer, and those calls."""
    for key, value in record.items():
        if (name := column_key(key)) == "toolscalled":
            return key, structured(value)
        if name == "agentthoughts":  # Dify
            return key, [step for step in objects(value) if step.get("tool")]
        if name in ("toolcalls", "intermediatesteps"):
            # LangChain keeps each step as a pair of the call and its result.
            steps = listed(structured(value))
            calls = [s[0] | {"output": s[1]} if dig(s, "0.tool") and s[1:] else s for s in steps]
            if calls and all(first(call, "name", "tool", "function.name") for call in calls):
                return key, calls
    return "", None


def _rounds(questions: Any, answers: Any) -> list[Any]:
    """One conversation, kept as a list of its questions and a list of their answers."""
    if not (isinstance(questions, list) and isinstance(answers, list)):
        return []
    if not all(isinstance(text, str) for text in questions + answers):
        return []
    return [
        {"role": role, "content": text}
        for texts in zip_longest(questions, answers)
        for role, text in zip(("user", "assistant"), texts, strict=True)
        if text
    ]
