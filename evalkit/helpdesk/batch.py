"""Let a model work many shifts, and score them as an ordinary run."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evalkit.evaluation.panel import together
from evalkit.helpdesk.player import Player
from evalkit.helpdesk.referee import RUBRIC
from evalkit.helpdesk.shift import Shift
from evalkit.helpdesk.stand_in import StandIn
from evalkit.llm.client import Client
from evalkit.llm.usage import Usage
from evalkit.options import RunOptions
from evalkit.runs.run import Run
from evalkit.runs.scoring import score
from evalkit.store.budget import Allowance
from evalkit.store.replies import Replies, open_cache
from evalkit.support import event_loop
from evalkit.support.errors import SetupError
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")


def play_and_score(
    shifts: Sequence[tuple[Shift, int]],
    agent: str,
    prompt: str,
    judge: str | None,
    out: Path,
    keywords: Mapping[str, Any],
) -> tuple[Run, Usage]:
    """The run of these shifts, each with its trial's number, and what the agent's calls took."""
    options = RunOptions.of(**keywords)
    allowance, cache = Allowance.of(options), options.cache or out / "replies.db"
    with open_cache(cache) as replies:
        client = Client(options, cache=Replies(replies), budget=allowance)
        played = event_loop.wait(_play(Player(client, agent, prompt), shifts))
    if not any(transcript.state for transcript in played):
        raise SetupError(f"{agent} finished no shift: {played[0].turns[-1].text}")
    # Agent and judge draw on one budget, and `forget` reaches the replies of both.
    shared = {**keywords, "budget": allowance, "cache": cache, "fallback": judge and StandIn()}
    return score(played, rubric=RUBRIC, judge=judge or StandIn(), out=out, **shared), client.usage


async def _play(player: Player, shifts: Sequence[tuple[Shift, int]]) -> list[Transcript]:
    # A few at a time, so that a budget that runs out has paid for whole shifts.
    waiting = enumerate(shifts)
    played: dict[int, Transcript] = {}

    async def work() -> None:
        for place, (shift, trial) in waiting:
            transcript = played[place] = await player.play(shift, trial)
            if not transcript.state:
                log.warning("%s: %s", transcript.id, transcript.turns[-1].text)
            elif len(played) * 10 % len(shifts) < 10:
                log.info("Played %s of %s shifts.", len(played), len(shifts))

    await together([work() for _ in range(player.client.connection.concurrency)])
    return [played[place] for place in sorted(played)]
