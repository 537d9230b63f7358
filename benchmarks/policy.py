"""A rubric drafted from a policy, on CompliBench: does it find the turns that break the policy?

    python -m benchmarks.policy DATA/policy-complibench --model MODEL --api-base URL --out FOLDER

For each policy it runs `init --from`, and scores a seeded draw of that policy's conversations with
the rubric unedited. A turn is flagged where a failed rule or dimension has a verified quote from
it. The prompts were developed with `--policies insurance`, which is never reported.
"""

import argparse
import csv
import random
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import evalkit


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--api-base")
    parser.add_argument("--out", type=Path, required=True, help="keeps rubrics, runs and replies")
    parser.add_argument("--policies", nargs="+", default=["airlines", "healthcare"])
    parser.add_argument("--conversations", type=int, default=30, help="for each policy")
    parser.add_argument("--concurrency", type=int, default=4)
    parser.add_argument("--timeout", type=float, default=300)
    return parser.parse_args()


def scored(policy, options):
    """The policy's conversations, and their run."""
    reach = {key: getattr(options, key) for key in ("api_base", "concurrency", "timeout")}
    folder, source = options.out / policy, options.data / f"policy-{policy}.md"
    started = evalkit.init(folder, from_=source, judge=options.model, **reach)
    everything = evalkit.read(options.data / "transcripts.jsonl")
    own = [each for each in everything if each.metadata["policy"] == source.name]
    drawn = random.Random(0).sample(own, options.conversations)
    run = evalkit.score(
        drawn, rubric=started.path, judge=options.model, out=folder / "run", **reach
    )
    return drawn, run


def flagged(report):
    failed = [rule for rule in report.rules if rule.status == "failed"]
    failed += [each for each in report.dimensions if each.name in report.failed_dimensions]
    quotes = [quote for each in failed for quote in each.evidence if quote.status == "verified"]
    return {quote.turn for quote in quotes}


def f1(counts):
    """From rows of: turns rightly flagged, flagged, and breaching."""
    right, found, wanted = np.sum(counts, axis=0)
    return 2 * right / (found + wanted)


def show(name, counts):
    right, found, wanted = np.sum(counts, axis=0)
    draws = np.random.default_rng(0).choice(np.array(counts), (2000, len(counts)))
    low, high = np.quantile([f1(draw) for draw in draws], [0.025, 0.975])
    print(
        f"{name}: F1 {f1(counts):.2f} ({low:.2f} to {high:.2f}), precision {right / found:.2f}, "
        f"recall {right / wanted:.2f}; {wanted} breaching turns in {len(counts)} conversations"
    )


def main():
    options = arguments()
    breaching = defaultdict(set)
    with (options.data / "violations.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            breaching[row["id"]].add(int(row["turn"]))
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda policy: scored(policy, options), options.policies))
    everything, baseline = [], []
    for policy, (transcripts, run) in zip(options.policies, runs, strict=True):
        reports, counts = {report.id: report for report in run.reports()}, []
        for transcript in transcripts:
            agent = {n for n, turn in enumerate(transcript.turns) if turn.role == "agent"}
            found, wanted = flagged(reports[transcript.id]) & agent, breaching[transcript.id]
            counts.append((len(found & wanted), len(found), len(wanted)))
            baseline.append((len(agent & wanted), len(agent), len(wanted)))
        show(policy, counts)
        calls, errors = run.summary.usage_total.calls, run.summary.verdicts["error"]
        print(f"  {calls / len(counts):.2f} calls a transcript, {errors} errors")
        everything += counts
    show("all", everything)
    show("flagging every agent turn", baseline)


if __name__ == "__main__":
    main()
