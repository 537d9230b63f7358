"""The model that drafts, and the shape of its replies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from evalkit.evaluation.panel import together
from evalkit.judges.reply import find_object
from evalkit.llm.client import Client
from evalkit.llm.messages import InvalidReply, Reply, Request
from evalkit.support import event_loop
from evalkit.text.plain import plain

_MAX_TOKENS = 6000


def _all_required(schema: dict[str, Any]) -> None:
    """As OpenAI's strict mode wants it. A reply may still leave out what has a default."""
    for described in (schema, *schema["properties"].values()):
        for key in ("title", "description", "default"):
            described.pop(key, None)
    schema |= {"required": list(schema["properties"]), "additionalProperties": False}


class Shape(BaseModel):
    """A reply, or a part of one."""

    model_config = ConfigDict(json_schema_extra=_all_required, str_strip_whitespace=True)


S = TypeVar("S", bound=Shape)


@dataclass(frozen=True)
class Author:
    """A litellm model, and the client that calls it."""

    model: str
    client: Client

    def ask(
        self,
        instructions: str,
        tasks: Sequence[str],
        shape: type[S],
        check: Callable[[int, S], None] = lambda number, reply: None,
        subjects: Sequence[str] = (),
    ) -> list[S]:
        """A reply to each task, asked side by side. `check` raises `InvalidReply` to ask again.

        `subjects` are the transcripts in the tasks: forgetting one erases the stored replies.
        """

        async def one(number: int, task: str) -> S:
            def parse(reply: Reply) -> S:
                try:
                    found = shape.model_validate(plain(find_object(reply.text, shape.model_fields)))
                except ValidationError as error:
                    problem = error.errors()[0]
                    place = ".".join(map(str, problem["loc"]))
                    raise InvalidReply(f"{place}: {problem['msg']}") from None
                check(number, found)
                return found

            messages = [
                {"role": "system", "content": instructions},
                {"role": "user", "content": task},
            ]
            request = Request(messages, _MAX_TOKENS, shape.model_json_schema(), subjects=subjects)
            return await self.client.ask(self.model, request, parse)

        return event_loop.wait(together([one(*pair) for pair in enumerate(tasks)]))
