"""Draft a rubric from a policy, clause by clause. Code checks each quote, and what was skipped."""

import re
from collections.abc import Iterator
from typing import Any

from evalkit.drafting.author import Author
from evalkit.drafting.clauses import Clause, Clauses, rule_keys
from evalkit.drafting.draft import Draft, Entry, Note
from evalkit.judges.prompt import Prompts
from evalkit.llm.messages import InvalidReply
from evalkit.rubric.checks import PENALTIES
from evalkit.support.errors import JudgeError
from evalkit.text.folding import Span
from evalkit.text.plain import shortened
from evalkit.text.quotes import Quotable
from evalkit.text.sentences import sentences

_PART = 3500  # characters of the policy that one reply covers
_PASS_MARK = 100 - PENALTIES["major"] + PENALTIES["minor"]  # so that a major rule fails
_WEIGHTS: dict[str, dict[str, Any]] = {
    "critical": {"weight": 5, "critical": True},
    "major": {"weight": 5, "must_pass": True},
    "minor": {"weight": 1},
}
_HEADING = re.compile(r"(?m)^(?: {0,3}#{1,6} .*|.+\n(?:===+|---+) *|\*\*[^*\n]+\*\*:? *)$")
_WRAPPED = re.compile(r"(?<=[^\s.!?:。！？：|])\n(?= *[^\W\d])")
_LIST_MARK = re.compile(r"^(?:[-*+•]|\d+[.)、]) *")


def draft_policy(text: str, name: str, file: str, author: Author) -> Draft:
    """The rubric for the policy `text`, which the user calls `name` and which is kept as `file`."""
    parts = list(_parts(text))
    prompts = Prompts()
    instructions = prompts.render("draft-policy.md", policy=text)
    tasks = [
        prompts.render("draft-policy-part.md", part=text[slice(*part)] if parts[1:] else "")
        for part in parts
    ]
    policy = _Policy(text, name)
    policy.draft.settings |= {"pass_mark": int(_PASS_MARK), "policy": file}
    policy.draft.about = (
        f"Drafted from {name} by {author.model}. Each clause was found in the policy word for "
        "word. The questions, conditions and severities are the model's: read them before you "
        "rely on them. A critical or major breach fails a transcript, and a minor one costs its "
        "share of the points that applied."
    )
    for part, reply in zip(
        parts, author.ask(instructions, tasks, Clauses, _says_something), strict=True
    ):
        for clause in reply.clauses:
            policy.add(clause, part)
        for omission in reply.left_out:
            if span := policy.find(omission.quote, part):
                policy.leave_out(span, omission.reason)
    policy.note_the_rest()
    if not policy.draft.rules and not policy.draft.dimensions:
        notes = "".join(f"\n  {note}" for note in policy.draft.left_out[:10])
        raise JudgeError(f"{name}: {author.model} found no clause that can be checked{notes}")
    return policy.draft


def _says_something(number: int, reply: Clauses) -> None:
    """An empty reply is asked again, and never stored."""
    if not reply.clauses and not reply.left_out:
        raise InvalidReply('put each sentence of the policy under "clauses" or "left_out"')


def _parts(text: str) -> Iterator[Span]:
    """Pieces for one reply each, cut between paragraphs, else lines, else sentences."""
    start = 0
    while len(text) - start > _PART:
        window = text[start : start + _PART]
        cuts = (window.rfind(mark) + len(mark) for mark in ("\n#", "\n\n", "\n", ". ", "。"))
        cut = next((cut for cut in cuts if cut > _PART // 2), _PART)
        cut -= window[:cut].endswith("\n#")
        yield start, start + cut
        start += cut
    if text[start:].strip():
        yield start, len(text)


class _Policy:
    """A policy's text, the draft so far, and which words are accounted for."""

    def __init__(self, text: str, name: str) -> None:
        self.draft = Draft({"name": name.rpartition(".")[0] or name})
        self._text, self._name = text, name
        self._covered = bytearray(len(text))
        self._omitted: list[tuple[Span, str]] = []
        self._conditions: dict[str, str] = {}
        self._asked: set[tuple[Span, str]] = set()

    def find(self, quote: str, part: Span) -> Span | None:
        """Where the policy says `quote`: in the part that was asked about, if it does there."""
        for start, end in (part, (0, len(self._text))):
            if span := Quotable(self._text[start:end]).find(quote):
                return start + span[0], start + span[1]
        return None

    def add(self, clause: Clause, part: Span) -> None:
        if (span := self.find(clause.quote, part)) is None or not clause.question:
            cause = "gave no question for" if span else "cited words that the policy does not have:"
            said = shortened(" ".join(clause.quote.split()), 200)
            self.draft.left_out.append(Note(self._name, f"the model {cause} “{said}”"))
            return
        if (span, clause.question) in self._asked:
            return
        self._asked.add((span, clause.question))
        self._cover(span)
        name = self.draft.new_name(clause.name or clause.question)
        entry = Entry({"name": name}, self._place(span))
        entries, keys = self._check(clause, span)
        when = {"when": {"judged": self._condition(clause, name)}} if clause.condition else {}
        section = {"section": clause.section} if clause.section else {}
        entry.keys |= section | {"clause": " ".join(self._text[slice(*span)].split())} | when | keys
        entries.append(entry)

    def _check(self, clause: Clause, span: Span) -> tuple[list[Entry], dict[str, Any]]:
        """The list that the clause belongs in, and its keys."""
        if clause.check != "question":
            try:
                keys = rule_keys(clause, self._text)
            except ValueError as cause:
                text = f"a question, and not the rule that the model proposed: {cause}"
                self.draft.assumed.append(Note(self._place(span), text))
            else:
                return self.draft.rules, keys | {"severity": clause.severity}
        keys = {"question": clause.question, "scale": "yes-no"} | _WEIGHTS[clause.severity]
        return self.draft.dimensions, keys | _sees(clause)

    def _condition(self, clause: Clause, name: str) -> str:
        """The dimension that asks whether the clause applies. Clauses may share one."""
        if (known := clause.condition.casefold()) not in self._conditions:
            self._conditions[known] = own = self.draft.new_name(f"if {name}")
            keys = {"name": own, "question": clause.condition, "scale": "yes-no", "weight": 0}
            self.draft.dimensions.append(Entry(keys | _sees(clause), "A condition."))
        return self._conditions[known]

    def leave_out(self, span: Span, reason: str) -> None:
        self._cover(span)
        self._omitted.append((span, reason))

    def note_the_rest(self) -> None:
        """List what the model left out, and each sentence that it passed over without a word."""
        for heading in _HEADING.finditer(self._text):
            self._cover(heading.span())
        for start, end in sentences(_WRAPPED.sub(" ", self._text)):
            letters = [at for at in range(start, end) if self._text[at].isalpha()]
            if 2 * sum(self._covered[at] for at in letters) < len(letters):
                self._omitted.append(((start, end), "the model passed over it"))
        for span, reason in sorted(self._omitted):
            said = _LIST_MARK.sub("", " ".join(self._text[slice(*span)].split()))
            self.draft.left_out.append(Note(self._place(span), f"“{said}”: {reason}"))

    def _cover(self, span: Span) -> None:
        self._covered[slice(*span)] = b"\1" * (span[1] - span[0])

    def _place(self, span: Span) -> str:
        line = self._text.count("\n", 0, span[0]) + 1
        return f"{self._name}, line {line}"


def _sees(clause: Clause) -> dict[str, Any]:
    return {"sees": "context?"} if clause.needs_documents else {}
