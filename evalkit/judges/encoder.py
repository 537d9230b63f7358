"""The multilingual sentence encoder: text in, unit vectors out."""

import os
import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from evalkit.judges.download import MODEL, converted_model
from evalkit.models.bert import CORES as CORES
from evalkit.models.bert import Bert
from evalkit.models.bert import Vectors as Vectors
from evalkit.support.errors import SetupError
from evalkit.support.event_loop import result_of

SIZE = 384
_WINDOW = 126  # the tokens that the model was trained to read at once, less its two markers
_REMEMBERED = 10_000
_PROBE = "Thank you, danke, 谢谢."
_PROBE_VECTOR = (-0.015, 0.09, 0.08, 0.005, -0.023, -0.048, 0.031, 0.068, -0.037, -0.033)


class Encoder:
    """Gives a text the same vector, bit for bit, whatever else is embedded with it."""

    def __init__(self, folder: Path) -> None:
        self._model = Bert(folder)
        self._known: OrderedDict[str, Future[Vectors]] = OrderedDict()
        self._wanted: dict[str, Future[Vectors]] = {}
        self._lock = threading.Lock()
        self._cores = threading.Semaphore(CORES)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row for each text. Greetings and canned answers recur, so recent rows are kept."""
        with self._lock:
            rows = [self._row(text) for text in texts]
        if not all(row.done() for row in rows):
            # A call of the model has a fixed cost, so a free core does all that is wanted by then.
            with self._cores:
                self._fill()
        return np.array([row.result() for row in rows], np.float32).reshape(-1, SIZE)

    def _row(self, text: str) -> Future[Vectors]:
        if text not in self._known:
            self._known[text] = self._wanted.setdefault(text, Future())
            if len(self._known) > _REMEMBERED:
                self._known.popitem(last=False)
        self._known.move_to_end(text)
        return self._known[text]

    def _fill(self) -> None:
        with self._lock:
            wanted, self._wanted = self._wanted, {}
        try:
            vectors = self._compute(list(wanted))
        except BaseException as error:  # others wait for these rows, and a later call tries again
            with self._lock:
                for text, row in wanted.items():
                    self._known.pop(text, None)
                    row.set_exception(error)
            raise
        for row, vector in zip(wanted.values(), vectors, strict=True):
            row.set_result(vector)

    def _compute(self, texts: Sequence[str]) -> list[Vectors]:
        windows = [(row, each) for row, text in enumerate(texts) for each in self._windows(text)]
        sums = np.zeros((len(texts), SIZE), np.float32)
        for index, states in self._model.states([window for _, window in windows]):
            sums[windows[index][0]] += states.sum(axis=0)
        return [row / np.linalg.norm(row) for row in sums]

    def _windows(self, text: str) -> list[list[int]]:
        """All of the text's tokens, in pieces that the model can read."""
        whole = text.encode(errors="replace").decode()  # the tokenizer refuses half an emoji
        start, *tokens, end = self._model.tokenizer.encode(whole).ids
        firsts = range(0, max(len(tokens), 1), _WINDOW)
        return [[start, *tokens[first : first + _WINDOW], end] for first in firsts]


_lock = threading.Lock()
_loads: dict[tuple[int, Path | None], Future[Encoder]] = {}  # by process: a fork has no threads


def load_encoder(folder: Path | None = None) -> Encoder:
    """The encoder from `folder`, or else from the user's cache."""
    return result_of(loading(folder))


def loading(folder: Path | None) -> Future[Encoder]:
    """The one load that all callers wait for. After a failure, the next caller tries again."""
    with _lock:
        load = _loads.get(key := (os.getpid(), folder))
        if load is None or (load.done() and load.exception()):
            load = _loads[key] = Future()
            load.set_running_or_notify_cancel()  # so that no one caller can cancel it
            # A daemon, or Ctrl-C would wait for the download to end.
            threading.Thread(target=_load, args=(folder, load), daemon=True).start()
        return load


def _load(folder: Path | None, load: Future[Encoder]) -> None:
    try:
        place = converted_model(folder)
        encoder = Encoder(place)
        if not _is_the_model(encoder):
            raise SetupError(f"{folder or place}: this is not {MODEL}, or it is damaged")
    except BaseException as error:
        load.set_exception(error)
    else:
        load.set_result(encoder)


def _is_the_model(encoder: Encoder) -> bool:
    """Another model of the same shape would load too, and give scores that mean nothing."""
    try:
        start = encoder.embed([_PROBE])[0, : len(_PROBE_VECTOR)]
    except (ValueError, RuntimeError):
        return False
    return bool(np.allclose(start, _PROBE_VECTOR, atol=0.015))
