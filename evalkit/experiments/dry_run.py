"""The most that an experiment would take, without sending or storing anything."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from evalkit.experiments.agents import prepare_generator
from evalkit.experiments.file import Speaker, Variant
from evalkit.experiments.generating import Generator
from evalkit.experiments.judges import labelled
from evalkit.experiments.opening import Opening
from evalkit.experiments.replay import NoResult
from evalkit.experiments.settings import Settings
from evalkit.experiments.speakers import Agent, Answer
from evalkit.experiments.toolbox import Toolbox
from evalkit.experiments.user_code import UserCode
from evalkit.llm.estimate import Estimator
from evalkit.llm.messages import Reply, Request, ToolCall
from evalkit.llm.tool_loop import Tool
from evalkit.llm.usage import Usage
from evalkit.options import Connection
from evalkit.runs.calls import REPLIES, reply_files
from evalkit.runs.dry_run import estimate
from evalkit.store.replies import Replies, open_cache
from evalkit.support.digest import digest
from evalkit.support.errors import JudgeError
from evalkit.transcript import Transcript, Turn

T = TypeVar("T")

_RESULT_TOKENS = 200


@dataclass
class CostCeiling:
    """What is still to pay if every reply fills its room and no customer ends a talk early."""

    conversations: int = 0
    unread: int = 0
    speaking: Usage = field(default_factory=Usage)
    """Of the variants and the customer."""
    judging: Usage = field(default_factory=Usage)
    most_usd: float | None = 0.0

    def add_cost(self, usd: float | None) -> None:
        self.most_usd = None if usd is None or self.most_usd is None else self.most_usd + usd


def ceiling(settings: Settings) -> CostCeiling:
    """Play the experiment with stored replies, and with filler where there are none."""
    variants, cache, found = settings.experiment.variants, settings.flags.cache, CostCeiling()
    if settings.experiment.ranks_judges:
        transcripts, _, found.unread = labelled(settings)
        talks = {variant.name: transcripts for variant in variants}
    else:
        generator, found.unread = prepare_generator(settings, _DryGenerator)
        with ExitStack() as stack:
            for path in filter(Path.is_file, reply_files(settings.folder, cache)):
                generator.replies.attach(stack.enter_context(open_cache(path)))
            talks = {
                name: conversations.transcripts for name, conversations in generator.play().items()
            }
        found.speaking, cache = generator.usage, cache or settings.folder / REPLIES
        for client in generator.clients.values():
            found.add_cost(client.most_usd if isinstance(client, Estimator) else None)
    for variant in variants:
        judged = estimate(settings.plan(variant, talks[variant.name], cache))
        found.conversations += judged.transcripts
        found.judging += judged.usage
        found.add_cost(judged.most_usd)
    return found


def _filler(tokens: int, *origin: object) -> str:
    """A text of this length. Those of different origins differ, as real replies would."""
    return digest(*origin)[:8] + " and" * max(tokens - 2, 0)


class _FillerClient(Estimator):
    async def ask(self, model: str, request: Request, parse: Callable[[Reply], T]) -> T:
        try:
            return await super().ask(model, request, parse)
        except JudgeError:  # it is counted, and not sent
            asked = request.messages, request.sample, request.temperature
            text = _filler(request.max_tokens, self.connection.api_base, model, asked)
            calls = [ToolCall(text[:8], t["function"]["name"], "{}") for t in request.tools[:1]]
            return parse(Reply(text, tool_calls=calls))


class _ReadOnlyReplies(Replies):
    def get(self, key: str, subjects: Sequence[str] = ()) -> str | None:
        return self.peek(key)

    def put(self, key: str, reply: str, subjects: Sequence[str] = ()) -> None:
        pass


@dataclass(frozen=True)
class _FillerAgent:
    """In place of a Python agent, which may spend money or change things when it is called."""

    name: str
    fingerprint: str | None

    async def answer(self, so_far: Transcript, tools: Sequence[Tool]) -> Answer:
        text = _filler(Speaker().max_tokens, self.name, so_far.id)
        return Answer(turns=[Turn(role="agent", text=text)])


class _FillerToolbox(Toolbox):
    """It calls no function, for the same reason."""

    async def catch_up(self, talk: Transcript) -> None:
        pass

    async def carry_out(self, call: Turn, talk: Transcript, opening: Opening) -> str:
        if call.tool in self.declared:
            with suppress(NoResult):
                return await super().carry_out(call, talk, opening)
        return _filler(_RESULT_TOKENS, call.call_id)


class _DryGenerator(Generator):
    title = "Estimating"
    replies_type = _ReadOnlyReplies
    toolbox_type = _FillerToolbox

    def _endless(self, talk: Transcript) -> None:
        """Filler calls a tool in each reply, so that each answer takes `max_steps`."""

    def _agent(self, variant: Variant, code: UserCode) -> Agent:
        agent = super()._agent(variant, code)
        return _FillerAgent(variant.name, agent.fingerprint) if variant.agent else agent

    def _client(self, connection: Connection) -> Estimator:
        return _FillerClient(connection, cache=self.replies)
