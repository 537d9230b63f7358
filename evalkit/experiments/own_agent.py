"""The user's own agent: a Python function from the messages so far to the answer."""

import asyncio
import copy
import importlib
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from evalkit.experiments.file import beside
from evalkit.experiments.speakers import Answer, as_messages
from evalkit.llm.address import Address
from evalkit.options import Connection
from evalkit.readers.messages import to_turns
from evalkit.support.digest import digest
from evalkit.support.errors import JudgeError, SetupError
from evalkit.text.plain import plain
from evalkit.transcript import Transcript

_RETURNS = "return text, a list of messages, or a dict with messages and optionally context, state"


class OwnAgent:
    """Calls `name`, which is `file.py:function` or `module:function`."""

    def __init__(
        self,
        name: str,
        version: str | None,
        file: Path,
        limits: Connection,
        slots: asyncio.Semaphore,
    ) -> None:
        self._name = name
        self._timeout = limits.timeout
        self._slots = slots
        place, _, function = name.rpartition(":")
        try:
            module = _load(place, file)
            self._function: Callable[..., Any] = attrgetter(function)(module)
            self._wants_case = "case" in inspect.signature(self._function).parameters
        except (Exception, SystemExit) as error:
            raise SetupError(f"{file}: cannot load the agent {name}: {_cause(error)}") from None
        source = Path(module.__file__).read_bytes() if module.__file__ else b""
        self.fingerprint = digest(source.hex(), function, version)

    async def answer(self, so_far: Transcript) -> Answer:
        call = partial(self._function, list(as_messages(so_far.turns)))
        if self._wants_case:
            # Not `expected`: that holds the right answers.
            case = so_far.model_dump(include={"id", "task", "trial", "context", "metadata"})
            call = partial(call, case=case)
        async with self._slots:
            try:
                async with asyncio.timeout(self._timeout) as limit:
                    returned = await asyncio.wrap_future(_on_thread(call))
                    if inspect.isawaitable(returned):
                        returned = await returned
            except (Exception, SystemExit) as error:
                late = f"no answer in {self._timeout:g} s (see --timeout)"
                cause = late if limit.expired() else _cause(error)
                raise JudgeError(f"{self._name}: {cause}") from None
        try:
            return _answer(returned)
        except (ValueError, TypeError) as error:
            cause = " ".join(str(error).split())[:200]
            raise JudgeError(f"{self._name}: {cause}; {_RETURNS}") from None


def _load(place: str, file: Path) -> ModuleType:
    path = beside(file, place).resolve()
    # As when Python runs a script, the agent can import what lies beside it.
    folder = str(path.parent if place.endswith(".py") else file.parent.resolve())
    if folder not in sys.path:
        sys.path.insert(0, folder)
    if not place.endswith(".py"):
        return importlib.import_module(place)
    module = ModuleType(f"evalkit_agent_{digest(str(path))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), module.__dict__)
    return module


def _on_thread(call: Callable[[], Any]) -> Future[Any]:
    """Not in a pool, whose threads would hold up the exit after Ctrl-C or a time-out."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            # StopIteration and SystemExit cannot cross into a loop as they are.
            future.set_exception(JudgeError(_cause(error)))

    threading.Thread(target=run, daemon=True).start()
    return future


def _answer(returned: object) -> Answer:
    if hasattr(returned, "model_dump"):  # a message of OpenAI's or Anthropic's library
        returned = returned.model_dump(exclude_none=True)
    extras: dict[str, Any] = {}
    if isinstance(returned, dict) and "messages" in returned:
        extras = {key: plain(copy.deepcopy(returned.get(key))) for key in ("context", "state")}
        returned = returned["messages"]
    if isinstance(returned, str):
        returned = [{"role": "assistant", "content": returned}] if returned.strip() else []
    if not isinstance(returned, list | tuple | dict):
        raise TypeError(f"it returned {type(returned).__name__}")
    messages = [returned] if isinstance(returned, dict) else returned
    turns = to_turns(
        m.model_dump(exclude_none=True) if hasattr(m, "model_dump") else m for m in messages
    )
    # Many frameworks hand back the whole conversation.
    asked = max((n for n, turn in enumerate(turns) if turn.role == "customer"), default=-1)
    if not turns[asked + 1 :]:
        raise ValueError("it returned no answer")
    return Answer(turns=turns[asked + 1 :], **extras)


def _cause(error: BaseException) -> str:
    if isinstance(error, JudgeError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        frame for frame in frames if frame.filename != __file__ and "<frozen" not in frame.filename
    ]
    place = f" ({Path(own[0].filename).name}, line {own[0].lineno})" if own else ""
    return Address("").scrub(f"{type(error).__name__}: {error}")[:400] + place
