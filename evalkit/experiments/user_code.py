"""Load and call the Python that an experiment names: agents and tools."""

import asyncio
import importlib
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from evalkit.experiments.file import beside
from evalkit.experiments.user_files import ENTRY, UserFiles
from evalkit.llm.address import Address
from evalkit.options import Connection
from evalkit.support.digest import digest
from evalkit.support.errors import JudgeError, SetupError


class Raised(JudgeError):
    """The user's function raised `error`."""

    def __init__(self, name: str, error: BaseException) -> None:
        super().__init__(f"{name}: {cause_of(error)}")
        self.error = error


class UserCode:
    """The modules of one experiment. Each is run once, so that an agent and its tools share it."""

    def __init__(self, file: Path, limits: Connection) -> None:
        self.file, self._timeout = file, limits.timeout
        self._slots = asyncio.Semaphore(limits.concurrency)
        self._modules: dict[str, ModuleType] = {}
        self.files = UserFiles(file.parent)

    def load(self, name: str, what: str) -> tuple[Any, str]:
        """What `file.py:name` or `module:name` stands for, and its module's source in hex."""
        place, _, attribute = name.rpartition(":")
        try:
            if place not in self._modules:
                self._modules[place] = _import(place, self.file, self.files)
            module = self._modules[place]
            found = attrgetter(attribute)(module)
        except (Exception, SystemExit) as error:
            raise SetupError(f"{self.file}: cannot load {what} {name}: {cause_of(error)}") from None
        return found, Path(module.__file__).read_bytes().hex() if module.__file__ else ""

    async def call(self, name: str, function: Callable[[], Any]) -> Any:
        """What `function` returns, which may be `async`. Raises `JudgeError`."""
        async with self._slots:
            try:
                async with asyncio.timeout(self._timeout) as limit:
                    with self.files.watching():
                        returned = await asyncio.wrap_future(_on_thread(name, function))
                        return await returned if inspect.isawaitable(returned) else returned
            except Raised:
                raise
            except (Exception, SystemExit) as error:
                if limit.expired():
                    late = f"{name}: no answer in {self._timeout:g} s (see --timeout)"
                    raise JudgeError(late) from None
                raise Raised(name, error) from None


def cause_of(error: BaseException) -> str:
    """An exception on one line, with its place in the user's code and without keys."""
    frames = traceback.extract_tb(error.__traceback__)
    package = str(Path(__file__).parent)
    own = [each for each in frames if not each.filename.startswith((package, "<frozen"))]
    place = f" ({Path(own[0].filename).name}, line {own[0].lineno})" if own else ""
    return Address("").scrub(f"{type(error).__name__}: {error}")[:400] + place


def _import(place: str, file: Path, files: UserFiles) -> ModuleType:
    path = beside(file, place).resolve()
    # As when Python runs a script, the code can import what lies beside it.
    folder = str(path.parent if place.endswith(".py") else file.parent.resolve())
    if folder not in sys.path:
        sys.path.insert(0, folder)
    if not place.endswith(".py"):
        with files.watching():
            return importlib.import_module(place)
    module = ModuleType(f"{ENTRY}{digest(str(path))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    code = compile(path.read_bytes(), path, "exec", dont_inherit=True)
    with files.watching():
        exec(code, module.__dict__)
    return module


def _on_thread(name: str, function: Callable[[], Any]) -> Future[Any]:
    """Not in a pool, whose threads would hold up the exit after Ctrl-C or a time-out."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            # StopIteration and SystemExit cannot cross into a loop as they are.
            future.set_exception(Raised(name, error))

    threading.Thread(target=run, daemon=True).start()
    return future
