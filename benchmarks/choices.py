"""A category on BANKING77: the trained judge, and the local judge from five examples a class.

    python -m benchmarks.choices DATA/reasons-banking77

Both are measured on the last 600 questions. The methods were developed on the 2,400 before them,
which train the one judge and give the other its examples.
"""

import argparse
import csv
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import evalkit
from evalkit.stats.agreement import calibration_error
from evalkit.stats.intervals import wilson

KNOWN = 2400
EXAMPLES = 5
DRAWS = 3


def rubric(names, examples=None):
    reason = {"name": "reason", "question": "Why did the customer write?", "choices": names}
    return evalkit.Rubric(name="reasons", dimensions=[reason | {"examples": examples}])


def measure(name, unseen, truth, **how):
    with tempfile.TemporaryDirectory() as folder:
        run = evalkit.score(unseen, out=folder, **how)
        results = [(truth[report.id], report.dimensions[0]) for report in run.reports()]
    right = [result.choice == reason for reason, result in results]
    error = calibration_error([result.confidence or 0 for _, result in results], right)
    low, high = wilson(mean(right), len(right))
    undecided = sum(result.choice is None for _, result in results)
    print(
        f"{name:18} accuracy {mean(right):.3f} ({low:.2f} to {high:.2f}), "
        f"calibration error {error:.3f}, {undecided} undecided of {len(right)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true", help="leave the last 600 out altogether")
    options = parser.parse_args()
    questions = list(evalkit.read(options.data / "transcripts.jsonl"))
    with (options.data / "labels.csv").open(encoding="utf-8") as file:
        truth = {row["id"]: row["score"] for row in csv.DictReader(file)}
    names = sorted(set(truth.values()))
    cut = KNOWN - 600 if options.tuning else KNOWN
    known, unseen = questions[:cut], questions[cut : cut + 600]

    texts = defaultdict(list)
    for question in known:
        texts[truth[question.id]].append(question.turns[0].text)
    for seed in range(DRAWS):
        draw = random.Random(seed)
        examples = {name: draw.sample(texts[name], EXAMPLES) for name in names}
        measure(f"local, draw {seed + 1}", unseen, truth, rubric=rubric(names, examples))

    labels = [{"id": question.id, "reason": truth[question.id]} for question in known]
    trained = evalkit.train(known, labels=labels, rubric=rubric(names))
    print(trained)
    measure("trained", unseen, truth, rubric=rubric(names), judge=trained)


if __name__ == "__main__":
    main()
