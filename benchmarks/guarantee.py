"""Does the review guarantee hold, and do the corrected rates' intervals cover the truth?

    python benchmarks/guarantee.py DATA RUN --dimension solution --labels-of accomplishment

RUN is a scored run of stc3, and DATA holds stc3/labels.csv. The run's dialogues with their 19
raters are the population, so the truth is known. Each resample draws dialogues from it with
replacement and one rater for each. A trained judge's training dialogues are left out.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

import evalkit
from evalkit.calibration.guarantee import Promise
from evalkit.labels.label import Label, comparable
from evalkit.labels.table import read_labels
from evalkit.learning.calibration_maps import fit
from evalkit.learning.examples import Examples
from evalkit.rubric.model import Dimension
from evalkit.stats.intervals import rate
from evalkit.summary.corrected import Corrector


class Scale:
    """A dimension's numbers, worked out once: they are asked for a hundred million times."""

    def __init__(self, dimension):
        self.low, self.high, self.threshold = dimension.low, dimension.high, dimension.threshold

    points = Dimension.points


def load(arguments):
    run = evalkit.Run(arguments.run)
    (dimension,) = (d for d in run.setup.rubric.dimensions if d.name == arguments.dimension)
    rubric = run.setup.rubric.model_copy(update={"dimensions": [dimension]})
    labels = [
        label.model_copy(update={"dimension": dimension.name, "origin": "random"})
        for label in read_labels(arguments.data / "stc3" / "labels.csv")
        if label.dimension == (arguments.labels_of or dimension.name)
    ]
    examples, reports = Examples(rubric, labels), []
    for report in run.reports():
        report.dimensions = [r for r in report.dimensions if r.name == dimension.name]
        if comparable(report.dimensions[0]):
            report.score = None  # only this dimension's rate is wanted
            examples.add(report)
            reports.append(report)
    return rubric, examples.by_dimension[dimension.name], reports


def guarantees(population, dimension, size, promise, resamples):
    """A guarantee fails where the kept part of the population agrees less than it promised."""
    draw = random.Random(0)
    approval = [example.agreement(True, dimension) for example in population]
    failures, shares, truths = 0, [], []
    for _ in range(resamples):
        sample = [
            replace(example, id=str(index), ratings=[draw.choice(example.ratings)])
            for index, example in enumerate(draw.choices(population, k=size))
        ]
        maps, guarantee = fit(sample, dimension, promise)
        if guarantee.review_below is None:
            continue
        outcomes = [maps.outcome(example, dimension) for example in population]
        kept = [
            share if outcome.passed else 1 - share
            for outcome, share in zip(outcomes, approval, strict=True)
            if outcome.standing >= guarantee.review_below
        ]
        failures += fmean(kept) < promise.agreement
        shares.append(len(kept) / len(population))
        truths.append(fmean(kept))
    print(
        f"{size} labels, {promise.agreement:.0%} at {promise.confidence:.0%}: "
        f"given in {len(shares) / resamples:.1%}, false in {failures / resamples:.1%}, "
        f"keeps half or more in {sum(share >= 0.5 for share in shares) / resamples:.1%}; "
        f"median kept {median(shares or [0]):.1%}, agreeing {median(truths or [0]):.1%}",
        flush=True,
    )


def intervals(rubric, population, reports, size, resamples):
    """Each resample is a new run as large as the population, of which `size` are labelled."""
    (dimension,) = rubric.dimensions
    truth = fmean(example.agreement(True, dimension) for example in population)
    draw = random.Random(0)
    covered, widths, plain = 0, [], []
    for _ in range(resamples):
        drawn = draw.choices(range(len(population)), k=len(population))
        scores = [draw.choice(population[index].ratings) for index in drawn[:size]]
        labels = [
            Label(id=str(i), dimension=dimension.name, score=x, origin="random")
            for i, x in enumerate(scores)
        ]
        corrector = Corrector(rubric, labels)
        for place, index in enumerate(drawn):
            reports[index].id = reports[index].task = str(place)
            corrector.add(reports[index])
        (found,) = corrector.rates()
        covered += found.low <= truth <= found.high
        widths.append(found.high - found.low)
        alone = rate(sum(score >= dimension.threshold for score in scores), size)
        plain.append(alone.high - alone.low)
    judged = fmean(report.dimensions[0].passed for report in reports)
    print(
        f"{size} labels: people pass {truth:.1%}, the judge {judged:.1%}; the interval covers "
        f"{covered / resamples:.1%}, {fmean(widths) / fmean(plain):.2f} times as wide as that "
        "of the labels alone",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--dimension", required=True)
    parser.add_argument("--labels-of", help="the dimension's name in the labels")
    parser.add_argument("--resamples", type=int, default=2000)
    parser.add_argument("--guarantees", nargs="*", default=["300:0.8", "1000:0.8"])
    parser.add_argument("--intervals", nargs="*", type=int, default=[50, 200])
    arguments = parser.parse_args()
    rubric, population, reports = load(arguments)
    print(f"{arguments.run.name}, {arguments.dimension}: {len(population)} dialogues")
    for setting in arguments.guarantees:
        size, agreement = setting.split(":")
        promise = Promise(agreement=float(agreement))
        guarantees(population, Scale(rubric.dimensions[0]), int(size), promise, arguments.resamples)
    for size in arguments.intervals:
        intervals(rubric, population, reports, size, arguments.resamples)


if __name__ == "__main__":
    main()
