"""What a language model is sent for a case: the prompt, and the shape of the reply."""

from collections.abc import Sequence
from typing import Any

from evalkit.judges.base import Case
from evalkit.judges.prompt import LANGUAGES, Prompts, quoted, turn_lines
from evalkit.judges.reply_schema import MAX_BREACHES, key_of, reply_schema, scores_as_text
from evalkit.llm.messages import Request
from evalkit.options import Options
from evalkit.rubric.model import Dimension
from evalkit.support.digest import digest

INSTRUCTIONS, CASE = "judge-instructions.md", "judge-case.md"
DECISIVE, CLAUSES, CHOICES = "judge-decisive.md", "judge-clauses.md", "judge-choices.md"
GUIDANCE, _REPLY_FORM = "judge-guidance.md", "judge-reply-form.md"
TOKENS_A_DIMENSION = 400  # the client gives more room to a reply that was cut off


class Requests:
    """Builds one judge's requests."""

    def __init__(self, prompts: Prompts, options: Options) -> None:
        self._prompts, self._options = prompts, options
        self._openings: dict[tuple[object, ...], tuple[str, dict[str, Any], list[str]]] = {}

    def of(self, case: Case, *, portable: bool = True) -> Request:
        """The request for all dimensions of `case`. For `portable`, see `reply_schema`."""
        policy = case.documents.get("policy")
        shown = [_as_shown(dimension, case) for dimension in case.dimensions]
        instructions, schema, wordings = self._opening(shown, policy, portable)
        policy = (policy or "").strip()
        sent = policy if policy in instructions else ""  # a user's own template may leave it out
        talk = {
            "transcript": turn_lines(case.transcript, case.turns, case.excerpt, sent),
            "background": turn_lines(case.transcript, case.background, policy=sent),
            "summary": quoted(case.summary) if case.summary else "",
        }
        scaled = [_reminder(dimension) for dimension in case.dimensions if not dimension.choices]
        body = self._prompts.render(CASE, **talk, dimensions=scaled, **_grounds(case))
        about = digest(talk, case.sample)
        return Request(
            [{"role": "system", "content": instructions}, {"role": "user", "content": body}],
            max_tokens=TOKENS_A_DIMENSION * len(case.dimensions),
            schema=schema,
            temperature=self._options.temperature,
            logprobs=self._options.logprobs,
            sample=case.sample,
            subjects=[case.transcript.id],
            questions=[
                digest(about, wording, _grounds(case.only([dimension])))
                for dimension, wording in zip(case.dimensions, wordings, strict=True)
            ],
        )

    def _opening(
        self, dimensions: Sequence[Dimension], policy: str | None, portable: bool
    ) -> tuple[str, dict[str, Any], list[str]]:
        """What all transcripts share. It comes first, so that providers can cache it.

        With it come the schema, and for each dimension a hash of how it would be asked alone.
        """
        key = (policy, portable, *((d.name, *d.sees) for d in dimensions))
        if key not in self._openings:
            instructions = self._instructions(dimensions, policy)
            keys = {d.name: key_of(d.name) for d in dimensions if key_of(d.name) != d.name}
            form = self._prompts.render(_REPLY_FORM, as_text=scores_as_text(dimensions), keys=keys)
            self._openings[key] = (
                f"{instructions}\n\n{form}" if form and portable else instructions,
                reply_schema(dimensions, self._options.score_first, portable=portable),
                [self._wording(dimension, policy) for dimension in dimensions],
            )
        return self._openings[key]

    def _wording(self, dimension: Dimension, policy: str | None) -> str:
        options = self._options
        return digest(
            self._instructions([dimension], policy),
            self._prompts.fingerprint(CASE),
            [dimension.question, dimension.scale],
            [options.shaping("model"), options.score_first, options.per_dimension],
        )

    def _instructions(self, dimensions: Sequence[Dimension], policy: str | None) -> str:
        parts = [
            self._prompts.render(
                INSTRUCTIONS,
                dimensions=[dimension for dimension in dimensions if not dimension.choices],
                policy=policy,
                language=LANGUAGES[self._options.language],
                score_first=self._options.score_first,
            )
        ]
        for name in (CHOICES, DECISIVE, CLAUSES, GUIDANCE):
            if some := [dimension for dimension in dimensions if name in additions(dimension)]:
                parts.append(self._prompts.render(name, dimensions=some, most=MAX_BREACHES))
        return "\n\n".join(parts)


def additions(dimension: Dimension) -> list[str]:
    """The templates that `dimension` adds to the instructions."""
    needs = {
        CHOICES: dimension.choices,
        DECISIVE: dimension.decisive,
        CLAUSES: dimension.clause,
        GUIDANCE: dimension.guidance,
    }
    return [name for name, needed in needs.items() if needed]


def _reminder(dimension: Dimension) -> Dimension:
    """The question as it is repeated after the transcript: a built-in one without its notes."""
    asked, mark, _ = dimension.question.rpartition("? ")
    if not (dimension.builtin and mark):
        return dimension
    return dimension.model_copy(update={"question": f"{asked}?"})


def _grounds(case: Case) -> dict[str, object]:
    """What a prompt shows for the sake of single dimensions."""
    documents = [f"{s}: {quoted(text)}" for s, text in case.documents.items() if s != "policy"]
    failed = [
        {"name": rule.name, "dimension": rule.dimension, "message": quoted(rule.message)}
        for rule in case.failed_rules
    ]
    return {"documents": "\n".join(documents), "failed_rules": failed}


def _as_shown(dimension: Dimension, case: Case) -> Dimension:
    """The prompt names an optional document only where the case has it."""
    shown = {source.partition("[")[0] for source in case.documents}
    names = [(source.removesuffix("?"), source) for source in dimension.sees]
    sees = [name for name, source in names if name == source or name in shown]
    return dimension if sees == dimension.sees else dimension.model_copy(update={"sees": sees})
