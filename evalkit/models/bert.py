"""Run a converted BERT model: tokens in, a vector for each token out."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evalkit.support.errors import SetupError

Vectors = NDArray[np.float32]

HEAD = "head.npz"
"""The file of a converted model that holds its layer for classifying tokens, if it has one."""
CORES = min(os.cpu_count() or 1, 8)
_STEP = 16
_BATCH_TOKENS = 768  # larger batches fall out of the processor's cache and get slower


class Bert:
    """A model with its tokenizer. A window gets the same vectors, whatever is run with it."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        """`threads` work on one batch. One costs the least, where several callers share cores."""
        import ctranslate2
        from tokenizers import Tokenizer

        try:
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._model = ctranslate2.Encoder(
                str(folder),
                compute_type="int8",
                intra_threads=threads,
                inter_threads=CORES // threads,
            )
        except Exception as error:  # tokenizers raises nothing more specific
            raise SetupError(
                f"{folder}: the model cannot be loaded ({error}). "
                "Delete this folder to have it made anew, or copy it again."
            ) from error
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()

    def states(self, windows: Sequence[list[int]]) -> Iterator[tuple[int, Vectors]]:
        """Each window's index with the vectors of its tokens, the short windows first."""
        from ctranslate2 import StorageView

        # With 8-bit weights, the width of the padding changes the result. So a window's width
        # follows from its own length, and only windows of one width share a batch.
        by_width = defaultdict(list)
        for index, window in enumerate(windows):
            by_width[-(-len(window) // _STEP) * _STEP].append(index)
        for width, indices in sorted(by_width.items()):
            rows = _BATCH_TOKENS // width
            for first in range(0, len(indices), rows):
                batch = indices[first : first + rows]
                lengths = [len(windows[index]) for index in batch]
                tokens = [windows[index] + [0] * (width - len(windows[index])) for index in batch]
                arrays = np.array(tokens, np.int32), np.array(lengths, np.int32)
                output = self._model.forward_batch(*map(StorageView.from_array, arrays))
                states = np.array(output.last_hidden_state)
                for index, row, length in zip(batch, states, lengths, strict=True):
                    yield index, row[:length]
