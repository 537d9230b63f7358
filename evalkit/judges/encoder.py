"""The multilingual sentence encoder: text in, unit vectors out."""

import os
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evalkit.judges.download import MODEL, converted_model
from evalkit.support.errors import SetupError

Vectors = NDArray[np.float32]

SIZE = 384
CORES = min(os.cpu_count() or 1, 8)
_WINDOW = 126  # the tokens that the model was trained to read at once, less its two markers
_STEP = 16
_BATCH_TOKENS = 768  # larger batches fall out of the processor's cache and get slower
_REMEMBERED = 10_000
_PROBE = "Thank you, danke, 谢谢."
_PROBE_VECTOR = (-0.015, 0.09, 0.08, 0.005, -0.023, -0.048, 0.031, 0.068, -0.037, -0.033)


class Encoder:
    """Gives a text the same vector, bit for bit, whatever else is embedded with it."""

    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            # One thread a batch costs the least; transcripts that are judged at once share cores.
            self._model = ctranslate2.Encoder(
                str(folder),
                compute_type="int8",
                intra_threads=1,
                inter_threads=CORES,
            )
        except Exception as error:  # tokenizers raises nothing more specific
            raise SetupError(
                f"{folder}: the encoder cannot be loaded ({error}). "
                "Delete this folder to have it made anew, or copy it again."
            ) from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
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
        # With 8-bit weights, the width of the padding changes the result. So a window's width
        # follows from its own length, and only windows of one width share a batch.
        by_width = defaultdict(list)
        for number, text in enumerate(texts):
            for window in self._windows(text):
                by_width[-(-len(window) // _STEP) * _STEP].append((number, window))
        sums = np.zeros((len(texts), SIZE), np.float32)
        for width, windows in sorted(by_width.items()):
            rows = _BATCH_TOKENS // width
            for first in range(0, len(windows), rows):
                numbers, batch = zip(*windows[first : first + rows], strict=True)
                np.add.at(sums, list(numbers), self._forward(batch, width))
        return [row / np.linalg.norm(row) for row in sums]

    def _windows(self, text: str) -> list[list[int]]:
        """All of the text's tokens, in pieces that the model can read."""
        whole = text.encode(errors="replace").decode()  # the tokenizer refuses half an emoji
        start, *tokens, end = self._tokenizer.encode(whole).ids
        firsts = range(0, max(len(tokens), 1), _WINDOW)
        return [[start, *tokens[first : first + _WINDOW], end] for first in firsts]

    def _forward(self, batch: Sequence[list[int]], width: int) -> Vectors:
        """The sum of each window's token vectors."""
        from ctranslate2 import StorageView

        tokens = np.array([window + [0] * (width - len(window)) for window in batch], np.int32)
        lengths = np.array([len(window) for window in batch], np.int32)
        output = self._model.forward_batch(
            StorageView.from_array(tokens), StorageView.from_array(lengths)
        )
        states = np.array(output.last_hidden_state)
        return np.array([row[:n].sum(axis=0) for row, n in zip(states, lengths, strict=True)])


_lock = threading.Lock()
_loads: dict[tuple[int, Path | None], Future[Encoder]] = {}  # by process: a fork has no threads


def load_encoder(folder: Path | None = None) -> Encoder:
    """The encoder from `folder`, or else from the user's cache."""
    return loading(folder).result()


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
