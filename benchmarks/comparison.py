"""Checks of the comparison statistics against known answers, and by simulation.

python benchmarks/comparison.py DATA
"""

import argparse
import csv
import json
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

import evalkit
from evalkit.comparison.compared_run import PASS_RATE, SCORE
from evalkit.comparison.metrics import conclude, sample
from evalkit.stats.intervals import pass_k
from evalkit.stats.preference import preference

DESIGNS = [(20, 1, 1), (50, 1, 1), (200, 1, 1), (20, 4, 4), (50, 4, 4), (200, 4, 4), (50, 1, 4)]
"""Tasks, and the baseline's and the candidate's trials of each."""
UNPAIRED = [(200, 1, 1), (50, 4, 4)]

ODDS_SHIFTS = np.linspace(0, 15, 600)
ODDS_GAINS = expit(logit(np.linspace(0, 1, 2001)) + ODDS_SHIFTS[:, None]).mean(axis=1) - 0.5
"""What each shift of the log odds adds to the pass rate."""


def tau2(data):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        baseline, *others = (
            evalkit.score(
                data / "tau2" / f"{name}.json", rubric="tau-airline", judge="none", out=out / name
            )
            for name in ("gpt-4o", "opus-4.6", "gpt-5.4")
        )
        for other in others:
            print(evalkit.compare(baseline, other, out=out / "comparison"))


def tau_bench(data):
    rewards = defaultdict(list)
    for record in json.loads((data / "tau-bench" / "gpt-4o-airline.json").read_text()):
        rewards[record["task_id"]].append(record["reward"] == 1)
    chances = pass_k(Counter((sum(each), len(each)) for each in rewards.values()))
    print("pass^k from the rewards:", ", ".join(f"{chance:.3f}" for chance in chances))


def llmbar(data):
    sides, pairs = {"1": "baseline", "2": "candidate"}, defaultdict(list)
    with (data / "judges" / "llmbar.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            choices = (sides.get(row[key], "tie") for key in ("winner_in_order", "winner_swapped"))
            pairs[row["judge"], row["prompt"]].append(tuple(choices))
    for (judge, prompt), choices in sorted(pairs.items()):
        found = preference(choices, ["tie"] * len(choices))
        print(
            f"{judge} {prompt}: keeps its verdict on {found.consistent.count} of {len(choices)},"
            f" picks the first shown {found.first_shown.value:.1%}"
        )


def evenly(rng, chance, gain):
    """Failures turn into passes at the same rate in every task."""
    return chance + (1 - chance) * gain / 0.5


def by_odds(rng, chance, gain):
    """Every task's odds of passing grow by the same factor."""
    return expit(logit(chance) + np.interp(gain, ODDS_GAINS, ODDS_SHIFTS))


def mended(rng, chance, gain):
    """Some tasks come to pass always, and the others stay as they were."""
    return np.where(rng.random(len(chance)) < gain / 0.5, 1, chance)


def hardest(rng, chance, gain):
    """The hardest tasks come to pass always, and the others stay as they were."""
    return np.where(chance < 1 - np.sqrt(1 - 2 * gain), 1, chance)


def concluded(measure, sides, trials, paired):
    found = sample(measure, *(dict(enumerate(side)) for side in sides), trials, paired)
    conclude([found])
    return found.metric


def passes(design, paired, improve, rng, gain):
    """One comparison. Tasks differ in difficulty, so the trials of one are alike."""
    tasks, *trials = design
    chance = rng.random((1 if paired else 2, tasks))
    chances = chance[0], improve(rng, chance[-1], min(gain, 0.5))
    sides = [rng.binomial(n, p) / n for n, p in zip(trials, chances, strict=True)]
    return concluded(PASS_RATE, sides, np.mean(trials), paired)


def scores(tasks, paired, step, rng, gain):
    """One comparison of bell-shaped scores, rounded to `step`. Every task gains alike."""
    level = rng.normal(50, 12, (1 if paired else 2, tasks))
    sides = level + rng.normal([[0], [gain]], 8, (2, tasks))
    return concluded(SCORE, np.rint(sides / step) * step, 1, paired)


def found_as_stated(compare, equal, rng):
    """How often a new comparison finds a true gain of the size that an unclear one stated."""
    stated = [m.detectable for m in equal[: len(equal) * 2 // 5] if m.detectable]
    return f"{np.mean([compare(rng, size).conclusion == 'better' for size in stated]):.0%}"


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def simulate_passes(repeats):
    gains = evenly, by_odds, mended, hardest
    row(
        "tasks", "trials", "false alarms", "+10", "coverage", "stated", *(g.__name__ for g in gains)
    )
    for design, paired in [*((each, True) for each in DESIGNS), *((e, False) for e in UNPAIRED)]:
        rng = np.random.default_rng(design)
        models = [partial(passes, design, paired, improve) for improve in gains]
        equal = [models[0](rng, 0) for _ in range(repeats)]
        gained = [models[0](rng, 0.1) for _ in range(repeats // 5)]
        row(
            f"{design[0]}{'' if paired else ', unpaired'}",
            "{} and {}".format(*design[1:]),
            f"{np.mean([m.conclusion != 'unclear' for m in equal]):.1%}",
            f"{np.mean([m.conclusion == 'better' for m in gained]):.0%}",
            f"{np.mean([m.low <= 0.1 <= m.high for m in gained]):.0%}",
            f"{100 * np.median([m.detectable for m in equal if m.detectable]):.0f} points",
            *(found_as_stated(model, equal, rng) for model in models),
        )


def simulate_scores(repeats):
    row("tasks", "found as stated: fine scores", "five levels")
    for tasks, paired in [(20, True), (50, True), (200, True), (200, False)]:
        rng, cells = np.random.default_rng(tasks), []
        for step in (0.1, 25):
            model = partial(scores, tasks, paired, step)
            cells.append(found_as_stated(model, [model(rng, 0) for _ in range(repeats // 2)], rng))
        row(f"{tasks}{'' if paired else ', unpaired'}", *cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with tau2, tau-bench and judges")
    parser.add_argument("--repeats", type=int, default=5000)
    arguments = parser.parse_args()
    for check in (tau2, tau_bench, llmbar):
        check(arguments.data)
    simulate_passes(arguments.repeats)
    simulate_scores(arguments.repeats)
