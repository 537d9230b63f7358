"""Calibration error and Brier score, before and after calibration, on held-out folds.

    python benchmarks/calibration_error.py DATA [RUN...] [--label-as accomplishment=solution]

DATA holds judges/confidence.csv and stc3/labels.csv. Each RUN is a scored run of stc3.
"""

import argparse
import csv
import random
from collections import defaultdict
from pathlib import Path

import evalkit
from evalkit.calibration.maps import Example
from evalkit.learning.calibration_maps import assess
from evalkit.rubric.model import Dimension


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def show(name, findings):
    before, after = findings.before, findings.after
    print(
        f"| {name} | {findings.raw.verdicts:.3f} | {findings.calibrated.verdicts:.3f} "
        f"| {before.error:.3f} | {after.error:.3f} "
        f"| {before.brier:.3f} | {after.brier:.3f} | {after.constant_brier:.3f} |"
    )


def preferences(data):
    """A preference is a yes/no dimension: is the first answer the better one?"""
    judges = defaultdict(list)
    for row in rows(data / "judges" / "confidence.csv"):
        first = float(row["p_first"])
        stated = max(first, 1 - first)
        human = [float(row["human"] == "1")]
        example = Example(row["pair"], float(first > 0.5), stated, {"stated": stated}, human)
        judges[row["judge"]].append(example)
    dimension = Dimension(name="first", question="Is the first better?", scale="yes-no")
    for judge, examples in judges.items():
        show(f"{judge}, {len(examples)} pairs", assess(examples, dimension))


def dialogues(data, folder, label_as):
    """With all 19 raters, and with one rater a dialogue, drawn at random."""
    run = evalkit.Run(folder)
    names = {dimension.name for dimension in run.setup.rubric.dimensions}
    ids = {report.id for report in run.reports()}
    panels = defaultdict(list)
    for row in rows(data / "stc3" / "labels.csv"):
        name = label_as.get(row["dimension"], row["dimension"])
        if name in names and row["id"] in ids:
            panels[row["id"], name].append(row | {"dimension": name})
    draw = random.Random(0)
    for kind, labels in {
        "19 raters": [label for panel in panels.values() for label in panel],
        "one rater": [draw.choice(panel) for panel in panels.values()],
    }.items():
        for name, findings in evalkit.calibrate(run, labels).findings.items():
            show(f"{folder.name}, {name}, {kind}", findings)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path, nargs="*")
    parser.add_argument("--label-as", action="append", default=[])
    arguments = parser.parse_args()
    print("| judge | right | after | error | after | Brier | after | constant |")
    print("|---" * 8 + "|")
    preferences(arguments.data)
    for folder in arguments.runs:
        dialogues(arguments.data, folder, dict(pair.split("=") for pair in arguments.label_as))


if __name__ == "__main__":
    main()
