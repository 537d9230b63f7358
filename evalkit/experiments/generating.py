"""Let each variant have each conversation."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from evalkit.experiments.cases import Cases
from evalkit.experiments.file import Experiment, Speaker, Variant, beside
from evalkit.experiments.kept import KeptConversations
from evalkit.experiments.opening import Opening
from evalkit.experiments.own_agent import OwnAgent
from evalkit.experiments.replay import tools_of
from evalkit.experiments.speakers import Agent, PromptedAgent, SimulatedCustomer, Voice
from evalkit.experiments.toolbox import Toolbox
from evalkit.experiments.user_code import UserCode
from evalkit.inspector import QualityInspector
from evalkit.judges.prompt import Prompts
from evalkit.llm.address import Address
from evalkit.llm.client import Client
from evalkit.llm.tool_loop import act
from evalkit.llm.usage import Usage
from evalkit.options import Connection
from evalkit.runs.calls import each_done
from evalkit.store.budget import Allowance
from evalkit.store.replies import Replies
from evalkit.support.digest import digest
from evalkit.support.errors import JudgeError, SetupError, Unavailable
from evalkit.text.decoding import read_text
from evalkit.text.plain import plain
from evalkit.transcript import Transcript, Turn

Job = tuple[str, Opening]


@dataclass
class Conversations:
    """One variant's conversations, in the order of the cases."""

    transcripts: list[Transcript] = field(default_factory=list)
    failures: list[tuple[Transcript, Exception]] = field(default_factory=list)
    """The start of each conversation that could not be had, with the cause."""


class Generator:
    """The agents and the customer of one experiment. Making it checks them, and calls nothing."""

    title = "Generating"
    replies_type = Replies
    toolbox_type = Toolbox

    def __init__(
        self,
        file: Path,
        experiment: Experiment,
        cases: Cases,
        inspector: QualityInspector,
        allowance: Allowance | None,
    ) -> None:
        self.replies = self.replies_type()
        """Empty until a database is attached."""
        self._file, self._experiment = file, experiment
        # Under `redact`, no personal data reaches a model or the stored conversations.
        self._admit, options = inspector.admit, inspector.options
        self.openings = [
            _trial(each, n) for n in range(experiment.trials) for each in cases.openings
        ]
        self._options, self._allowance = options, allowance
        self.clients: dict[object, Client] = {}
        code, recorded = UserCode(file, options), tools_of(cases.calls)
        self._kept = KeptConversations(self.replies, code.files)
        self._agents = {each.name: self._agent(each, code) for each in experiment.variants}
        self.toolboxes = {
            each.name: self.toolbox_type(experiment.tools_of(each), recorded, code, self._admit)
            for each in experiment.variants
        }
        self._customer = None
        self._customer_key = ""
        if any(opening.goal for opening in cases.openings):
            voice, prompts = (
                self._voice(experiment.customer, "the customer"),
                Prompts(options.prompts),
            )
            self._customer = SimulatedCustomer(voice, prompts)
            self._customer_key = digest(
                voice.model,
                Address(voice.model, voice.client.connection.api_base).identity,
                experiment.customer.model_dump(include={"temperature", "max_tokens", "max_turns"}),
                prompts.fingerprint("experiment-customer.md"),
            )

    @property
    def usage(self) -> Usage:
        return sum((client.usage for client in self.clients.values()), Usage())

    def play(self) -> dict[str, Conversations]:
        """Each variant's conversations. Case by case, so that a spent budget leaves whole pairs."""
        jobs = [(name, opening) for opening in self.openings for name in self._agents]
        width = self._options.concurrency
        done = each_done(jobs, self._attempt, width, lambda: self.usage, self.title, len(jobs))
        outcomes = {(name, opening.start.id): outcome for (name, opening), outcome in done}
        played = {name: Conversations() for name in self._agents}
        for name, opening in jobs:
            outcome = outcomes[name, opening.start.id]
            if isinstance(outcome, Transcript):
                played[name].transcripts.append(outcome)
            else:
                played[name].failures.append((opening.start, outcome))
        self._kept.say_what_was_reused()
        return played

    async def _attempt(self, job: Job) -> Transcript | Exception:
        name, opening = job
        agent, start = self._agents[name], opening.start
        try:
            if agent.fingerprint is None:
                return await self._converse(name, opening)
            # Stored only when complete: an agent with a memory cannot resume half-way.
            customer = self._customer_key if opening.goal else None
            given = start.model_dump(mode="json", exclude={"expected"})
            key = digest("conversation", name, agent.fingerprint, given, opening.goal, customer)
            if (toolbox := self.toolboxes[name]).tools:
                results = [*opening.recording, *(turn for each in opening.given for turn in each)]
                key = digest(key, toolbox.fingerprint, plain(results), self._experiment.max_steps)
            if kept := self._kept.get(key, start.id):
                return kept.model_copy(update={"expected": start.expected})
            transcript = self._admit(await self._converse(name, opening))
            self._kept.put(key, transcript, start.id)
            return transcript
        except (JudgeError, Unavailable) as error:
            return error

    async def _converse(self, name: str, opening: Opening) -> Transcript:
        talk = opening.start.model_copy(deep=True)
        await self.toolboxes[name].catch_up(talk)
        waiting = bool(talk.turns or opening.recorded)
        for _ in range(self._experiment.customer.max_turns if opening.goal else 1):
            if not waiting and opening.goal and self._customer:
                words, last = await self._customer.speak(opening.goal, talk)
                if not (words or talk.turns):
                    raise JudgeError("the simulated customer left without a word")
                talk.turns += [Turn(role="customer", text=words)] if words else []
                if last and len(talk.turns) > 1:
                    break
            await self._answer(name, talk, opening)
            waiting = False
        # The judge is to score what was said, and not the prompt behind it.
        talk.turns = [turn for turn in talk.turns if turn.role != "system"]
        try:
            talk.state = plain(talk.state)
        except ValueError as error:
            raise JudgeError(f"the state cannot be stored: {error}") from None
        return talk

    async def _answer(self, name: str, talk: Transcript, opening: Opening) -> None:
        """Add to `talk` all that the agent does before the customer speaks again."""
        agent, toolbox, most = self._agents[name], self.toolboxes[name], self._experiment.max_steps

        async def step() -> list[Turn]:
            answer = await agent.answer(talk, toolbox.tools)
            if answer.context is not None:
                talk.context += [text for text in answer.context if text not in talk.context]
                talk.nothing_retrieved = not talk.context
            talk.state = talk.state if answer.state is None else answer.state
            return answer.turns

        carry_out = partial(toolbox.carry_out, talk=talk, opening=opening)
        if not await act(talk.turns, step, toolbox.tools, carry_out, most):
            self._endless(talk)

    def _endless(self, talk: Transcript) -> None:
        raise JudgeError(
            f"it was still calling tools, last {talk.turns[-1].tool}, after"
            f" {self._experiment.max_steps} replies (see max_steps)"
        )

    def _agent(self, variant: Variant, code: UserCode) -> Agent:
        if variant.agent:
            return OwnAgent(variant.agent, variant.version, code)
        prompt = variant.prompt
        if variant.prompt_file:
            prompt = read_text(beside(self._file, variant.prompt_file))
        return PromptedAgent(self._voice(variant, f"the variant {variant.name}"), prompt)

    def _voice(self, speaker: Speaker, who: str) -> Voice:
        model = speaker.model or self._experiment.model
        if model is None:
            raise SetupError(f"{self._file}: {who} has no model; set `model`, or pass --model")
        own = speaker.model_dump(include={"api_base", "price"}, exclude_none=True)
        key = speaker.api_base, speaker.price
        if key not in self.clients:
            connection = self._options.model_copy(update={**own, "fallback": None})
            self.clients[key] = self._client(connection)
        return Voice(model, speaker, self.clients[key])

    def _client(self, connection: Connection) -> Client:
        return Client(connection, cache=self.replies, budget=self._allowance)


def _trial(opening: Opening, number: int) -> Opening:
    # The first trial keeps the case's id, so that labels survive adding trials.
    id = f"{opening.start.id}/{number}" if number else opening.start.id
    return replace(opening, start=opening.start.model_copy(update={"id": id, "trial": number}))
