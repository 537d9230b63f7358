"""Checks of the comparison statistics against known answers, and by simulation.

python benchmarks/comparison.py DATA
"""

import argparse
import csv
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import evalkit
from evalkit.comparison.contender import PASS_RATE
from evalkit.comparison.metrics import conclude, sample
from evalkit.stats.intervals import pass_k
from evalkit.stats.preference import preference

DESIGNS = [(20, 1, 1), (50, 1, 1), (200, 1, 1), (20, 4, 4), (50, 4, 4), (200, 4, 4), (50, 1, 4)]
"""Tasks, and the baseline's and the candidate's trials of each."""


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


def simulated(rng, design, gain, paired=True):
    """One comparison. Tasks differ in difficulty, so the trials of one are alike."""
    tasks, *trials = design
    chance = rng.beta(1, 1, (1 if paired else 2, tasks))
    # Failures turn into passes at the same rate everywhere; the mean chance of 0.5 rises by `gain`.
    chances = chance[0], chance[-1] + (1 - chance[-1]) * gain / 0.5
    sides = [dict(enumerate(rng.binomial(n, p) / n)) for n, p in zip(trials, chances, strict=True)]
    found = sample(PASS_RATE, *sides, np.mean(trials), paired)
    conclude([found])
    return found.metric


def simulation(repeats):
    print("| tasks | trials | false alarms | power, +10 points | coverage | stated | power there |")
    for design, paired in [*((each, True) for each in DESIGNS), ((200, 1, 1), False)]:
        rng = np.random.default_rng(design)
        equal = [simulated(rng, design, 0, paired) for _ in range(repeats)]
        gained = [simulated(rng, design, 0.1, paired) for _ in range(repeats // 5)]
        stated = float(np.median([m.detectable for m in equal if m.detectable]))
        there = [simulated(rng, design, min(stated, 0.5), paired) for _ in range(repeats // 5)]
        cells = [
            f"{design[0]}{'' if paired else ', unpaired'}",
            "{} and {}".format(*design[1:]),
            f"{np.mean([m.conclusion != 'unclear' for m in equal]):.1%}",
            f"{np.mean([m.conclusion == 'better' for m in gained]):.0%}",
            f"{np.mean([m.low <= 0.1 <= m.high for m in gained]):.0%}",
            f"{100 * stated:.0f} points",
            f"{np.mean([m.conclusion == 'better' for m in there]):.0%}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with tau2, tau-bench and judges")
    parser.add_argument("--repeats", type=int, default=5000)
    arguments = parser.parse_args()
    for check in (tau2, tau_bench, llmbar):
        check(arguments.data)
    simulation(arguments.repeats)
