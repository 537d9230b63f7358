"""False alarms and power of the weekly history, in simulated weeks: python -m benchmarks.changes

Ten agents pass between 65% and 90% of their tickets, and failures have one of eight causes.
"""

import argparse
import random
from datetime import date, timedelta

from evalkit import Report, Transcript
from evalkit.report import Membership
from evalkit.summary.history import History

AGENTS, WEEKS = 10, 8


def simulate(rng, tickets, drop, weeks):
    """The changes named where the first agent's rate is lower by `drop` in `weeks`."""
    history = History()
    for agent in range(AGENTS):
        usual = rng.uniform(0.65, 0.9)
        for week in range(WEEKS):
            day = date(2026, 3, 2) + timedelta(weeks=week)
            about = {"agent": str(agent), "date": day.isoformat()}
            transcript = Transcript(id="t", turns=[], metadata=about)
            for _ in range(round(tickets * rng.uniform(0.7, 1.3))):
                passes = rng.random() < usual - drop * (agent == 0 and week in weeks)
                report = Report(id="t", task="t", verdict="pass" if passes else "fail", score=0)
                if not passes:
                    cause = str(rng.choices(range(8), [8, 5, 4, 3, 2, 1, 1, 1])[0])
                    report.groups["cause"] = Membership(cause, cause)
                history.add(transcript, report)
    return history.changes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials, rng = parser.parse_args().trials, random.Random(1)
    for tickets in (10, 25, 50):
        alarms = sum(bool(simulate(rng, tickets, 0, ())) for _ in range(trials))
        print(f"{tickets} tickets an agent and week; no drop: a change in {alarms / trials:.1%}")
        for drop, weeks in ((0.2, range(5, 8)), (0.3, range(5, 8)), (0.4, range(5, 8)), (0.4, [7])):
            found = [simulate(rng, tickets, drop, weeks) for _ in range(trials // 5)]
            named = [any(c.kind == "agent" and c.name == "0" for c in each) for each in found]
            share = sum(named) / len(named)
            print(f"  {drop:.0%} lower in the last {len(weeks)}: named in {share:.0%}", flush=True)


if __name__ == "__main__":
    main()
