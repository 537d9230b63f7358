"""Whether `improve` finds a house rule, and leaves a rubric alone where the labels are noise.

    python -m benchmarks.improve --model MODEL --out FOLDER [--api-base URL]

Each folder of `datasets/house-rules` has 50 labelled chats to improve from, and 20 fresh ones that
`improve` never reads.
"""

import argparse
import csv
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import evalkit

DATA = Path(__file__).parents[1] / "datasets" / "house-rules"


def labels_in(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def relabelled(labels, kind, dimension):
    """Noise has no notes: they would give the true scores away."""
    if kind == "rule":
        return labels
    chance = random.Random(1)
    scores = chance.sample([label["score"] for label in labels], len(labels))
    if kind == "random":
        scores = [chance.randint(dimension.low, dimension.high) for _ in labels]
    return [each | {"score": score, "note": ""} for each, score in zip(labels, scores, strict=True)]


def on_fresh(data, rubric, out, model):
    """The share of the fresh chats on which the judge gives the label's verdict."""
    run = evalkit.score(data / "fresh.jsonl", rubric=rubric, out=out, **model)
    mark = run.setup.rubric.dimensions[0].threshold
    passes = {
        row["id"]: float(row["score"]) >= mark for row in labels_in(data / "fresh-labels.csv")
    }
    return fmean(report.dimensions[0].passed == passes[report.id] for report in run.reports())


def trial(data, kind, out, model):
    old = evalkit.load_rubric(data / "rubric.yaml")
    run = evalkit.score(data / "chats.jsonl", rubric=old, out=out / "run", **model)
    labels = relabelled(labels_in(data / "labels.csv"), kind, old.dimensions[0])
    found = evalkit.improve(run, labels=labels, **model)
    text = f"## {data.name}, labels by {kind}\n{found}"
    if found.improved:
        before = on_fresh(data, old, out / "before", model)
        after = on_fresh(data, found.rubric, out / "after", model)
        text += f"\n\nOn the fresh chats: {before:.0%} before, {after:.0%} after"
    return text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--api-base")
    parser.add_argument("--out", type=Path, required=True)
    given = parser.parse_args()
    model = {"judge": given.model, "api_base": given.api_base, "timeout": 3600, "concurrency": 64}
    folders = sorted(path for path in DATA.iterdir() if path.is_dir())
    with ThreadPoolExecutor(8) as pool:
        trials = [
            pool.submit(trial, data, kind, given.out / data.name / kind, model)
            for data in folders
            for kind in ("rule", "shuffled", "random")
        ]
        print("\n\n".join(each.result() for each in trials))


if __name__ == "__main__":
    main()
