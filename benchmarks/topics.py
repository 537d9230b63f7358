"""How well topics match true classes: python -m benchmarks.topics DATA/reasons-banking77

The thresholds were chosen on the even rows, so the odd ones are what counts.
"""

import argparse
import csv
import math
import tempfile
from collections import Counter
from pathlib import Path

import evalkit


def entropy(values):
    return -sum(n / len(values) * math.log(n / len(values)) for n in Counter(values).values())


def normalised_mutual_information(first, second):
    apart = entropy(first) + entropy(second)
    return 2 * (apart - entropy(list(zip(first, second, strict=True)))) / apart


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with (data / "labels.csv").open(encoding="utf-8") as file:
        classes = {row["id"]: row["score"] for row in csv.DictReader(file)}
    transcripts = list(evalkit.read(data / "transcripts.jsonl"))
    for name, part in (("odd rows", transcripts[1::2]), ("all rows", transcripts)):
        with tempfile.TemporaryDirectory() as folder:
            run = evalkit.explain(evalkit.score(part, judge="none", out=folder))
            topics = {report.id: report.topic for report in run.reports()}
        score = normalised_mutual_information([*topics.values()], [classes[id] for id in topics])
        without = sum(topic is None for topic in topics.values())
        found = len(set(topics.values()) - {None})
        print(f"{name}: {len(topics):,} in {found} topics, {without} in none; NMI {score:.3f}")


if __name__ == "__main__":
    main()
