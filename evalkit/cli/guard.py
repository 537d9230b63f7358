"""How errors and warnings reach the terminal, and what the exit status says."""

import errno
import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import IntEnum
from typing import Any

import typer
from typer.core import TyperGroup

from evalkit.support.errors import EvalkitError

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(9), *range(11, 32), *range(127, 160))}


class Status(IntEnum):
    """The exit status of every command."""

    DONE = 0
    GATE_FAILED = 1
    NOTHING_DONE = 2
    INCOMPLETE = 3
    INTERRUPTED = 130


def say(text: str, *, err: bool = False) -> None:
    """Print `text`, which may hold users' words, without letting it steer the terminal."""
    stream = sys.stderr if err else sys.stdout
    encoding = stream.encoding or "utf-8"
    plain = text.translate(_CONTROLS).encode(encoding, "replace").decode(encoding)
    try:
        print(plain, file=stream, flush=True)
    except OSError as error:
        # A reader that has seen enough, or a closed terminal, must not stop the work.
        if error.errno not in (errno.EPIPE, errno.EIO):
            raise
        _discard(stream.fileno())


class Guarded(TyperGroup):
    """Runs a command so that no failure ends in a traceback, or in a failed gate's status."""

    def invoke(self, ctx: Any) -> Any:
        with _terminal():
            try:
                return super().invoke(ctx)
            except KeyboardInterrupt:
                raise typer.Exit(Status.INTERRUPTED) from None
            except BrokenPipeError:
                _discard(sys.stdout.fileno())
                raise typer.Exit(Status.DONE) from None
            except Exception as error:
                for_typer = isinstance(error, typer.Exit | typer.Abort) or hasattr(error, "show")
                if for_typer or os.environ.get("EVALKIT_DEBUG"):
                    raise
                say(f"error: {_explain(error)}", err=True)
                raise typer.Exit(Status.NOTHING_DONE) from None


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        say(prefix + record.getMessage(), err=True)


@contextmanager
def _terminal() -> Iterator[None]:
    """Send evalkit's log to stderr, and treat a polite kill or a closed terminal like Ctrl-C."""
    log, handler = logging.getLogger("evalkit"), _Warnings()
    with ExitStack() as undo:
        undo.callback(log.setLevel, log.level)
        undo.callback(log.removeHandler, handler)
        log.setLevel(logging.INFO)
        log.addHandler(handler)
        undo.enter_context(warnings.catch_warnings())
        # litellm leaves these behind when calls are cancelled, as after Ctrl-C.
        warnings.filterwarnings("ignore", "coroutine .* was never awaited")
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGTERM, signal.default_int_handler)
            undo.callback(signal.signal, signal.SIGTERM, before)
            # Under `nohup` the signal is ignored, and stays so.
            if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
                undo.callback(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, _hang_up))
        yield


def _hang_up(number: int, _: object) -> None:
    """Stop once. A closing terminal may send the signal twice, which would end the tidying up."""
    signal.signal(number, signal.SIG_IGN)
    signal.raise_signal(signal.SIGTERM)


def _explain(error: Exception) -> str:
    if isinstance(error, EvalkitError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error}\nSet EVALKIT_DEBUG=1 for the traceback."


def _discard(descriptor: int) -> None:
    """Python flushes once more at exit, and would complain about the closed pipe."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
