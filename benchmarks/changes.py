"""False alarms and power of the weekly history, in simulated weeks: python -m benchmarks.changes

Ten agents pass between 65% and 90% of their tickets, and failures have one of eight causes.
"""

import argparse

import numpy as np

from evalkit.stats.changes import shifts

AGENTS, WEEKS = 10, 8
CAUSES = np.array([8, 5, 4, 3, 2, 1, 1, 1]) / 25


def named(rng, tickets, drop=0, weeks=0):
    """The rows in which a change is named, where agent 0 is lower by `drop` in the last `weeks`."""
    rates = np.repeat(rng.uniform(0.65, 0.9, (AGENTS, 1)), WEEKS, axis=1)
    rates[0, WEEKS - weeks :] -= drop
    trials = rng.poisson(tickets, rates.shape)
    passes = rng.binomial(trials, rates)
    everyone = trials.sum(axis=0)
    causes = rng.multinomial(everyone - passes.sum(axis=0), CAUSES).T
    rows = {f"agent {n}": row for n, row in enumerate(zip(passes, trials, strict=True))}
    rows |= {f"cause {n}": (failed, everyone) for n, failed in enumerate(causes)}
    return [shift.key for shift in shifts(rows | {"all": (passes.sum(axis=0), everyone)})]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials, rng = parser.parse_args().trials, np.random.default_rng(1)
    for tickets in (10, 25, 50):
        alarms = np.mean([bool(named(rng, tickets)) for _ in range(trials)])
        print(f"{tickets} tickets an agent and week; no drop: a change in {alarms:.1%}")
        for drop, weeks in ((0.2, 3), (0.3, 3), (0.4, 3), (0.4, 1)):
            found = [named(rng, tickets, drop, weeks) for _ in range(trials // 5)]
            share = np.mean(["agent 0" in each for each in found])
            print(f"  {drop:.0%} lower in the last {weeks}: named in {share:.0%}", flush=True)


if __name__ == "__main__":
    main()
