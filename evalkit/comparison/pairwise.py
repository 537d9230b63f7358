"""A judge picks the better of two transcripts, once in each order."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from evalkit.comparison.compared_run import ComparedRun, Measure
from evalkit.comparison.metrics import Sample, sample
from evalkit.comparison.model import Duel, Pairwise
from evalkit.judges.prompt import LANGUAGES, Prompts, quoted, turn_lines
from evalkit.judges.reply import find_object
from evalkit.judges.reply_schema import strict_object
from evalkit.llm.client import Client
from evalkit.llm.messages import InvalidReply, Reply, Request
from evalkit.rubric.model import Rubric
from evalkit.runs.calls import each_done
from evalkit.stats.preference import Side, preference, winner
from evalkit.support.errors import JudgeError, Unavailable
from evalkit.text.plain import plain
from evalkit.transcript import Transcript
from evalkit.words import Language

PREFERENCE = Measure("preference", "preference")

_SCHEMA = strict_object(
    reasoning={"type": "string"}, winner={"type": "string", "enum": ["A", "B", "tie"]}
)

Pair = tuple[Transcript, Transcript]


class PairJudge:
    """Asks one model for its choices under one rubric."""

    def __init__(
        self, model: str, client: Client, rubric: Rubric, prompts: Prompts, language: Language
    ) -> None:
        self._model = model
        self._client = client
        self._prompts = prompts
        self._instructions = prompts.render(
            "pairwise-instructions.md", dimensions=rubric.dimensions, policy=rubric.policy_text
        )
        if language != "en":
            self._instructions += f"\n\nWrite the reasoning in {LANGUAGES[language]}."

    def judge(
        self, baseline: ComparedRun, candidate: ComparedRun
    ) -> tuple[Pairwise, Sample | None]:
        """The choices over all pairs, and the test of whether one side wins more tasks."""
        found: list[tuple[Duel, Side]] = []
        errors: list[Exception] = []
        same: list[str] = []

        def differing() -> Iterator[Pair]:
            for one, other in _pairs(baseline, candidate):
                if _shown(one) == _shown(other):
                    same.append(one.task)
                else:
                    yield one, other

        client, width = self._client, self._client.connection.concurrency
        done = each_done(differing(), self._duel, width, lambda: client.usage, "Judging")
        for (one, other), duel in done:
            if isinstance(duel, Duel):
                found.append((duel, _longer(one, other)))
            else:
                errors.append(duel)
        halts = [error for error in errors if isinstance(error, Unavailable)]
        if halts and not found:
            raise halts[0]
        found.sort(key=lambda pair: (pair[0].task, pair[0].baseline_id))
        duels = [duel for duel, _ in found]
        pairwise = Pairwise(
            **dict(preference([duel.choices for duel in duels], [side for _, side in found])),
            judge=self._model,
            identical=len(same),
            errors=len(errors),
            first_error=str((halts or errors)[0]) if errors else None,
            duels=duels,
        )
        return pairwise, _wins(duels, same)

    async def _duel(self, pair: Pair) -> Duel | JudgeError | Unavailable:
        one, other = pair
        # Both calls are seen through, so that one's failure does not waste the other.
        answers = await asyncio.gather(
            self._choose(one, other, {"A": "baseline", "B": "candidate"}),
            self._choose(other, one, {"A": "candidate", "B": "baseline"}),
            return_exceptions=True,
        )
        choices = []
        for answer in answers:
            if isinstance(answer, JudgeError | Unavailable):
                return answer
            if isinstance(answer, BaseException):
                raise answer
            choices.append(answer)
        (first, reasoning), (second, _) = choices
        return Duel(
            task=one.task,
            baseline_id=one.id,
            candidate_id=other.id,
            choices=(first, second),
            winner=winner((first, second)),
            reasoning=reasoning,
        )

    async def _choose(
        self, a: Transcript, b: Transcript, sides: dict[str, Side]
    ) -> tuple[Side, str]:
        def parse(reply: Reply) -> tuple[Side, str]:
            texts = [text for t in (a, b) for text in (*t.context, *(u.text for u in t.turns))]
            found = find_object(reply.text, ["winner"], texts)
            choice = str(found["winner"]).strip().upper()
            if choice not in ("A", "B", "TIE"):
                raise InvalidReply('"winner" must be "A", "B" or "tie"')
            return sides.get(choice, "tie"), plain(str(found.get("reasoning") or ""))

        documents = "\n".join(map(quoted, sorted({*a.context, *b.context})))
        body = self._prompts.render(
            "pairwise-case.md", a=_shown(a), b=_shown(b), documents=documents
        )
        messages = [
            {"role": "system", "content": self._instructions},
            {"role": "user", "content": body},
        ]
        request = Request(messages, 400, _SCHEMA, 0, sample=a.trial, subjects=[a.id, b.id])
        return await self._client.ask(self._model, request, parse)


def _shown(transcript: Transcript) -> str:
    """Without the system prompt: it is what variants differ in, and would give the side away."""
    turns = [turn for turn in transcript.turns if turn.role != "system"]
    return turn_lines(transcript.model_copy(update={"turns": turns}))


def _pairs(baseline: ComparedRun, candidate: ComparedRun) -> Iterator[Pair]:
    """A task's first trial with the other side's first, and so on."""
    for task, trials in baseline.tasks.items():
        sides = [
            [
                found[0].model_copy(update={"task": task})
                for t in sorted(each, key=lambda t: t.number)
                if (found := side.run.get(t.id))
            ]
            for side, each in ((baseline, trials), (candidate, candidate.tasks.get(task, [])))
        ]
        yield from zip(*sides, strict=False)


def _longer(one: Transcript, other: Transcript) -> Side:
    a, b = (sum(len(turn.text) for turn in t.turns if turn.role == "agent") for t in (one, other))
    return "tie" if a == b else "baseline" if a > b else "candidate"


def _wins(duels: list[Duel], same: list[str]) -> Sample | None:
    winners: dict[str, list[Side]] = defaultdict(list)
    for duel in duels:
        winners[duel.task].append(duel.winner)
    for task in same:
        winners[task].append("tie")
    baseline, candidate = (
        {task: fmean(won == side for won in each) for task, each in winners.items()}
        for side in ("baseline", "candidate")
    )
    return sample(PREFERENCE, baseline, candidate, fmean(map(len, winners.values() or ["1"])))
