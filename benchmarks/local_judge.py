"""How well does the local judge rank real dialogues without a label, and what does it cost?

    python benchmarks/local_judge.py DATA [--keep FOLDER]

DATA holds stc3/. The examples and constants were tuned on the odd dialogues (the first, the
third, ...), so the even ones give the figure to report.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import evalkit
from evalkit.readers.labels import read_labels
from evalkit.stats.agreement import spearman


def interval(scores, means):
    draws = np.random.default_rng(0).integers(len(scores), size=(500, len(scores)))
    return np.quantile([spearman(scores[draw], means[draw]) for draw in draws], [0.025, 0.975])


def measure(file, folder, ratings):
    started = time.process_time()
    run = evalkit.score(file, out=folder)
    cost = (time.process_time() - started) / len(run)
    reports = list(run.reports())
    results = [{result.name: result for result in report.dimensions} for report in reports]
    scores = np.array([result["solution"].score or np.nan for result in results])
    means = np.array([np.mean(ratings[report.id]) for report in reports])
    print(f"{file.name}: {len(run)} dialogues, {1000 * cost:.0f} ms of CPU each, all included")
    for name, first in (("tuned on", 0), ("held out", 1)):
        half = (np.arange(len(scores)) % 2 == first) & ~np.isnan(scores)
        low, high = interval(scores[half], means[half])
        found = spearman(scores[half], means[half])
        print(f"  {name}: Spearman {found:.3f} ({low:.3f} to {high:.3f}), n = {half.sum()}")
    for name in results[0]:
        scored = [result[name] for result in results if result[name].status == "scored"]
        tenth, median, ninetieth = np.quantile([r.score for r in scored], [0.1, 0.5, 0.9])
        print(
            f"  {name}: {np.mean([r.passed for r in scored]):.0%} pass, "
            f"{np.mean([r.confidence < 0.7 for r in scored]):.0%} under 0.7 confidence; "
            f"scores {tenth:.1f}, {median:.1f}, {ninetieth:.1f} at 10, 50, 90%"
        )
    print(f"  to review: {np.mean([report.needs_review for report in reports]):.0%}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the runs")
    arguments = parser.parse_args()
    ratings = defaultdict(list)
    for label in read_labels(arguments.data / "stc3" / "labels.csv"):
        if label.dimension == "accomplishment":
            ratings[label.id].append(label.score)
    with tempfile.TemporaryDirectory() as scratch:
        for language in ("en", "zh"):
            folder = (arguments.keep or Path(scratch)) / f"stc3-{language}"
            if folder.exists():
                parser.error(f"{folder} exists, and its stored results would hide the cost")
            measure(arguments.data / "stc3" / f"{language}.jsonl", folder, ratings)


if __name__ == "__main__":
    main()
