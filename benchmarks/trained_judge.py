"""How well does a trained judge agree with people, and can its confidence be believed?

    python benchmarks/trained_judge.py DATA [--language en] [--time]

DATA holds stc3/. Each judge is fitted from scratch, confidence and all, and then judges dialogues
that it has not seen. --time instead runs the whole of `evalkit.train` once, and times it.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import evalkit
from evalkit.calibration.confidence import Cues
from evalkit.judges.features import layout
from evalkit.judges.trained_file import decide
from evalkit.labels.table import read_labels
from evalkit.learning.described import Described
from evalkit.learning.trained_weights import Fitter
from evalkit.rubric.model import Dimension
from evalkit.stats.agreement import brier, calibration_error, spearman

NAMES = ("accomplishment", "satisfaction", "effectiveness")


def judged(rows, blocks, labels, seen):
    """For each dimension, the scores, verdicts and confidences of the rows that were not seen."""
    fitter = Fitter(rows[seen], blocks, list(map(str, seen)))
    for name in NAMES:
        dimension = Dimension(name=name, question=name)
        head = fitter.fit(dimension, dict(enumerate(labels[name][seen].tolist()))).head
        weights = np.concatenate(head.weights).astype(np.float32)
        positions = np.delete(rows @ weights, seen) + head.usual - sum(head.offsets)
        scores, passed = np.array([decide(p, dimension, head.confidence) for p in positions]).T
        sure = [
            head.confidence.confidence(Cues(p), v) for p, v in zip(positions, passed, strict=True)
        ]
        yield name, scores, passed, sure


def five_folds(rows, blocks, ratings):
    correlations, confidence, agreed = defaultdict(list), defaultdict(list), defaultdict(list)
    fold = np.random.default_rng(1).permutation(len(rows)) % 5
    for number in range(5):
        seen = np.flatnonzero(fold != number)
        for name, scores, passed, sure in judged(rows, blocks, ratings, seen):
            held = ratings[name][fold == number]
            correlations[name].append(spearman(scores, held.mean(axis=1)))
            confidence[name].extend(sure)
            agreed[name].extend(((held >= 3.5) == passed[:, None]).mean(axis=1))
    for name in NAMES:
        sure, right = confidence[name], agreed[name]
        constant = brier([np.mean(right)] * len(right), right)
        print(
            f"  five folds, {name}: Spearman {np.mean(correlations[name]):.3f}, "
            f"calibration error {calibration_error(sure, right):.3f}, "
            f"Brier {brier(sure, right):.3f} (a constant: {constant:.3f})",
            flush=True,
        )


def few_labels(rows, blocks, ratings):
    correlations = defaultdict(list)
    for seed in range(20):
        draw = np.random.default_rng(seed)
        seen = draw.permutation(len(rows))[:200]
        rater = draw.integers(ratings[NAMES[0]].shape[1], size=(len(rows), 1))
        single = {name: np.take_along_axis(ratings[name], rater, axis=1) for name in NAMES}
        for name, scores, _, _ in judged(rows, blocks, single, seen):
            correlations[name].append(spearman(scores, np.delete(ratings[name].mean(axis=1), seen)))
    for name, found in correlations.items():
        print(
            f"  200 single labels, {name}: Spearman {np.mean(found):.3f} "
            f"(20 draws, {min(found):.3f} to {max(found):.3f})",
            flush=True,
        )


def agreement(file, labels):
    transcripts, given = list(evalkit.read(file)), defaultdict(list)
    for label in read_labels(labels):
        given[label.dimension, label.id].append(label.score)
    ratings = {name: np.array([given[name, t.id] for t in transcripts]) for name in NAMES}
    described = Described(transcripts, [Dimension(name=n, question=n) for n in NAMES], None)
    blocks = layout(described.hints, builtin=True)
    five_folds(described.features, blocks, ratings)
    few_labels(described.features, blocks, ratings)


def timing(file, labels):
    wall, cpu = time.perf_counter(), time.process_time()
    print(evalkit.train(file, labels=labels))
    print(f"{time.perf_counter() - wall:.0f} s, {time.process_time() - cpu:.0f} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--language", choices=["en", "zh"], action="append")
    parser.add_argument("--time", action="store_true")
    arguments = parser.parse_args()
    folder = arguments.data / "stc3"
    for language in arguments.language or ["en", "zh"]:
        print(language, flush=True)
        measure = timing if arguments.time else agreement
        measure(folder / f"{language}.jsonl", folder / "labels.csv")


if __name__ == "__main__":
    main()
