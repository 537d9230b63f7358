"""A language model as the judge."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from evalkit.judges.base import Case, JudgeInfo, Judgement
from evalkit.judges.logprobs import with_expectation
from evalkit.judges.prompt import LANGUAGES, Prompts, quoted, turn_lines
from evalkit.judges.reply import (
    MAX_BREACHES,
    find_object,
    read_judgement,
    reply_schema,
    strict_object,
)
from evalkit.llm.client import Client
from evalkit.llm.messages import InvalidReply, Reply, Request
from evalkit.llm.tokens import estimate_tokens
from evalkit.options import Options
from evalkit.report import Evidence
from evalkit.rubric.model import Dimension, Rubric
from evalkit.support.digest import digest
from evalkit.support.errors import SetupError, TooLong
from evalkit.transcript import Transcript, Turn

_INSTRUCTIONS, _CASE, _SELF_CHECK = "judge-instructions.md", "judge-case.md", "self-check.md"
_DECISIVE, _CLAUSES = "judge-decisive.md", "judge-clauses.md"
# Released fingerprints spell these defaults out, and calibrations hold those.
_FIRST_DEFAULTS = {"language": "en", "logprobs": False, "temperature": 0.3, "context_window": None}
_TOKENS_A_DIMENSION = 400  # the client gives more room to a reply that was cut off
_SUPPORTED = strict_object(reasoning={"type": "string"}, supported={"type": "boolean"})


class LlmJudge:
    """Asks a litellm model to score a case's dimensions in one call."""

    def __init__(self, model: str, client: Client, options: Options) -> None:
        self.name = model
        self._client = client
        self._options = options
        self._prompts = Prompts(options.prompts)
        self._openings: dict[tuple[object, ...], tuple[str, dict[str, Any]]] = {}

    def prepare(self, rubric: Rubric) -> JudgeInfo:
        """Try the templates, so that a faulty one is found before anything is spent."""
        trial = Transcript(turns=[Turn(role="agent", text="A trial turn.")])
        request = self._request(Case(trial, rubric.dimensions, [0]))
        if not any(trial.turns[0].text in message["content"] for message in request.messages):
            raise SetupError(f"{self._options.prompts}: {_CASE} must show {{{{ transcript }}}}")
        decisive = [dimension.name for dimension in rubric.dimensions if dimension.decisive]
        cites = any(dimension.clause for dimension in rubric.dimensions)
        fingerprint = digest(
            self.name,
            _FIRST_DEFAULTS | self._options.shaping("model"),
            self._options.score_first,
            self._prompts.fingerprint(_INSTRUCTIONS, _CASE, _SELF_CHECK),
            *([decisive, self._prompts.fingerprint(_DECISIVE)] if decisive else []),
            *([self._prompts.fingerprint(_CLAUSES)] if cites else []),
        )
        return JudgeInfo(name=self.name, kind="llm", fingerprint=fingerprint)

    async def judge(self, case: Case) -> Mapping[str, Judgement]:
        request = self._request(case)
        self._check_room(request)
        shown = [*(turn.text for turn in case.transcript.turns), *case.documents.values()]

        def parse(reply: Reply) -> dict[str, Judgement]:
            found = find_object(reply.text, [d.name for d in case.dimensions], shown)
            judged = {d.name: read_judgement(found, d) for d in case.dimensions}
            if self._options.logprobs:
                for d in case.dimensions:
                    judged[d.name] = with_expectation(judged[d.name], d, reply.tokens)
            return judged

        return await self._client.ask(self.name, request, parse)

    async def supports(
        self, transcript: Transcript, dimension: Dimension, score: float, quotes: Sequence[Evidence]
    ) -> bool:
        """Ask afresh, without the first reasoning, whether the quotes support the score."""
        lines = [
            f"{q.source if q.turn is None else transcript.turns[q.turn].role}: {quoted(q.quote)}"
            for q in quotes
        ]
        prompt = self._prompts.render(
            _SELF_CHECK, dimension=dimension, score=f"{round(score, 1):g}", quotes="\n".join(lines)
        )

        def parse(reply: Reply) -> bool:
            supported = find_object(reply.text, ["supported"], [q.quote for q in quotes])
            if not isinstance(supported["supported"], bool):
                raise InvalidReply('"supported" must be true or false')
            return supported["supported"]

        request = Request(
            [{"role": "user", "content": prompt}],
            max_tokens=_TOKENS_A_DIMENSION,
            schema=_SUPPORTED,
            temperature=self._options.temperature,
            subjects=[transcript.id],
        )
        return await self._client.ask(self.name, request, parse)

    def _request(self, case: Case) -> Request:
        instructions, schema = self._opening(
            [_as_shown(dimension, case) for dimension in case.dimensions],
            case.documents.get("policy"),
        )
        policy = case.documents.get("policy", "").strip()
        sent = policy if policy in instructions else ""  # a user's own template may leave it out
        documents = [f"{s}: {quoted(text)}" for s, text in case.documents.items() if s != "policy"]
        body = self._prompts.render(
            _CASE,
            transcript=turn_lines(case.transcript, case.turns, case.excerpt, sent),
            dimensions=case.dimensions,
            background=turn_lines(case.transcript, case.background, policy=sent),
            summary=quoted(case.summary) if case.summary else "",
            documents="\n".join(documents),
            failed_rules=[
                {"name": r.name, "dimension": r.dimension, "message": quoted(r.message)}
                for r in case.failed_rules
            ],
        )
        return Request(
            [{"role": "system", "content": instructions}, {"role": "user", "content": body}],
            max_tokens=_TOKENS_A_DIMENSION * len(case.dimensions),
            schema=schema,
            temperature=self._options.temperature,
            logprobs=self._options.logprobs,
            sample=case.sample,
            subjects=[case.transcript.id],
        )

    def _opening(
        self, dimensions: Sequence[Dimension], policy: str | None
    ) -> tuple[str, dict[str, Any]]:
        """What all transcripts share. It comes first, so that providers can cache it."""
        key = (policy, *((dimension.name, *dimension.sees) for dimension in dimensions))
        if key not in self._openings:
            score_first = self._options.score_first
            instructions = self._prompts.render(
                _INSTRUCTIONS,
                dimensions=dimensions,
                policy=policy,
                language=LANGUAGES[self._options.language],
                score_first=score_first,
            )
            if decisive := [dimension for dimension in dimensions if dimension.decisive]:
                instructions += "\n\n" + self._prompts.render(_DECISIVE, dimensions=decisive)
            if citing := [dimension for dimension in dimensions if dimension.clause]:
                breaches = self._prompts.render(_CLAUSES, dimensions=citing, most=MAX_BREACHES)
                instructions += "\n\n" + breaches
            self._openings[key] = instructions, reply_schema(dimensions, score_first)
        return self._openings[key]

    def _check_room(self, request: Request) -> None:
        if (window := self._options.context_window) is None:
            return
        prompt = "".join(m["content"] for m in request.messages) + json.dumps(request.schema)
        if (needed := estimate_tokens(prompt) + request.max_tokens) > window:
            raise TooLong(f"prompt and reply need about {needed} tokens, of {window}")


def _as_shown(dimension: Dimension, case: Case) -> Dimension:
    """The prompt names an optional document only where the case has it."""
    shown = {source.partition("[")[0] for source in case.documents}
    names = [(source.removesuffix("?"), source) for source in dimension.sees]
    sees = [name for name, source in names if name == source or name in shown]
    return dimension if sees == dimension.sees else dimension.model_copy(update={"sees": sees})
