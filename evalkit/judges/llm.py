"""A language model as the judge."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress

from evalkit.judges.base import Case, JudgeInfo, Judgement
from evalkit.judges.logprobs import with_expectation
from evalkit.judges.prompt import Prompts, quoted
from evalkit.judges.reply import find_object, read_judgement
from evalkit.judges.reply_schema import key_of, scores_as_text, strict_object
from evalkit.judges.requests import (
    CASE,
    CHOICES,
    CLAUSES,
    DECISIVE,
    GUIDANCE,
    INSTRUCTIONS,
    TOKENS_A_DIMENSION,
    Requests,
    additions,
)
from evalkit.llm.client import Client
from evalkit.llm.messages import InvalidReply, Reply, Request
from evalkit.llm.tokens import estimate_tokens
from evalkit.options import Options
from evalkit.report import Evidence
from evalkit.rubric.model import Dimension, Rubric
from evalkit.support.digest import digest
from evalkit.support.errors import PartlyStored, SetupError, TooLong, Unavailable
from evalkit.transcript import Transcript, Turn

_SELF_CHECK, _SELF_CHECK_CHOICE = "self-check.md", "self-check-choice.md"
# Released fingerprints spell these defaults out, and calibrations hold those.
_FIRST_DEFAULTS = {"language": "en", "logprobs": False, "temperature": 0.3, "context_window": None}
_SUPPORTED = strict_object(reasoning={"type": "string"}, supported={"type": "boolean"})


class LlmJudge:
    """Asks a litellm model to score a case's dimensions in one call.

    A question that a stored reply has answered for the same text is left out of the call.
    """

    def __init__(self, model: str, client: Client, options: Options) -> None:
        self.name = model
        self._client = client
        self._options = options
        self._prompts = Prompts(options.prompts)
        self._requests = Requests(self._prompts, options)

    def prepare(self, rubric: Rubric) -> JudgeInfo:
        """Try the templates, so that a faulty one is found before anything is spent."""
        trial = Transcript(turns=[Turn(role="agent", text="A trial turn.")])
        request = self._requests.of(Case(trial, rubric.dimensions, [0]))
        if not any(trial.turns[0].text in message["content"] for message in request.messages):
            raise SetupError(f"{self._options.prompts}: {CASE} must show {{{{ transcript }}}}")
        return JudgeInfo(
            name=self.name,
            kind="llm",
            fingerprint=self._fingerprint(rubric.dimensions),
            by_dimension={d.name: self._fingerprint([d]) for d in rubric.dimensions},
        )

    def _fingerprint(self, dimensions: Sequence[Dimension]) -> str:
        decisive = [dimension.name for dimension in dimensions if dimension.decisive]
        added, of = {name for d in dimensions for name in additions(d)}, self._prompts.fingerprint
        return digest(
            self.name,
            _FIRST_DEFAULTS | self._options.shaping("model"),
            self._options.score_first,
            of(INSTRUCTIONS, CASE, _SELF_CHECK),
            *([decisive, of(DECISIVE)] if decisive else []),
            *([of(CLAUSES)] if CLAUSES in added else []),
            *([of(CHOICES, _SELF_CHECK_CHOICE)] if CHOICES in added else []),
            *([of(GUIDANCE)] if GUIDANCE in added else []),
        )

    async def judge(self, case: Case) -> Mapping[str, Judgement]:
        # Replies that an earlier release stored are found under the form that it sent.
        request = self._requests.of(case, portable=False)
        stored = await self._client.recall(self.name, request)
        judged: dict[str, Judgement] = {}
        for reply in {id(reply): reply for reply in stored.values()}.values():
            asked = zip(case.dimensions, request.questions, strict=True)
            with suppress(InvalidReply):  # it was stored under a laxer reader
                judged |= self._read(reply, case, [d for d, q in asked if stored.get(q) is reply])
        if not (rest := [d for d in case.dimensions if d.name not in judged]):
            return judged
        if judged or scores_as_text(rest) or any(key_of(d.name) != d.name for d in rest):
            request = self._requests.of(case.only(rest))
        self._check_room(request)
        try:
            return judged | await self._client.ask(
                self.name, request, lambda reply: self._read(reply, case, rest)
            )
        except Unavailable:
            if judged:
                raise PartlyStored(frozenset(judged)) from None
            raise

    def _read(
        self, reply: Reply, case: Case, dimensions: Sequence[Dimension]
    ) -> dict[str, Judgement]:
        shown = [*(turn.text for turn in case.transcript.turns), *case.documents.values()]
        keys = dict.fromkeys(key for d in dimensions for key in (key_of(d.name), d.name))
        found = find_object(reply.text, keys, shown)
        judged = {d.name: read_judgement(found, d) for d in dimensions}
        if self._options.logprobs:
            return {d.name: with_expectation(judged[d.name], d, reply.tokens) for d in dimensions}
        return judged

    async def supports(
        self,
        transcript: Transcript,
        dimension: Dimension,
        score: float | str,
        quotes: Sequence[Evidence],
    ) -> bool:
        """Ask afresh, without the first reasoning, whether the quotes support the score."""
        lines = [
            f"{q.source if q.turn is None else transcript.turns[q.turn].role}: {quoted(q.quote)}"
            for q in quotes
        ]
        prompt = self._prompts.render(
            _SELF_CHECK_CHOICE if dimension.choices else _SELF_CHECK,
            dimension=dimension,
            score=score if isinstance(score, str) else f"{round(score, 1):g}",
            quotes="\n".join(lines),
        )
        if dimension.guidance:
            prompt += "\n\n" + self._prompts.render(GUIDANCE, dimensions=[dimension])

        def parse(reply: Reply) -> bool:
            supported = find_object(reply.text, ["supported"], [q.quote for q in quotes])
            if not isinstance(supported["supported"], bool):
                raise InvalidReply('"supported" must be true or false')
            return supported["supported"]

        request = Request(
            [{"role": "user", "content": prompt}],
            max_tokens=TOKENS_A_DIMENSION,
            schema=_SUPPORTED,
            temperature=self._options.temperature,
            subjects=[transcript.id],
        )
        return await self._client.ask(self.name, request, parse)

    def _check_room(self, request: Request) -> None:
        if (window := self._options.context_window) is None:
            return
        prompt = "".join(m["content"] for m in request.messages) + json.dumps(request.schema)
        if (needed := estimate_tokens(prompt) + request.max_tokens) > window:
            raise TooLong(f"prompt and reply need about {needed} tokens, of {window}")
