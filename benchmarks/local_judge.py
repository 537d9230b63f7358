"""How good is the default verdict, with no label and no key, and what does it cost?

    python benchmarks/local_judge.py DATA [--keep FOLDER]

DATA holds stc3/, judges/, politeness-en/ and tau-bench/. The judge's constants were tuned on the
odd records of the first three (the first, the third, ...), so the even ones are measured.
"""

import argparse
import csv
import json
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import evalkit
from evalkit.stats.agreement import spearman


def correlation(pairs):
    ours, theirs = np.array([pair for pair in pairs if pair[0] is not None]).T
    draws = np.random.default_rng(0).integers(len(ours), size=(500, len(ours)))
    low, high = np.quantile([spearman(ours[d], theirs[d]) for d in draws], [0.025, 0.975])
    return f"Spearman {spearman(ours, theirs):.3f} ({low:.2f} to {high:.2f}), n = {len(ours)}"


def mean_labels(path):
    ratings = defaultdict(list)
    with path.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            ratings[row["id"], row["dimension"]].append(float(row["score"]))
    return {key: np.mean(scores) for key, scores in ratings.items()}


def score_of(report, name):
    return next(result.score for result in report.dimensions if result.name == name)


def shares(reports):
    counts = Counter(report.verdict for report in reports)
    return ", ".join(f"{n / len(reports):.1%} {verdict}" for verdict, n in counts.most_common())


def dialogues(file, folder, means):
    started = time.process_time()
    run = evalkit.score(file, out=folder)
    print(f"{file.name}: {1000 * (time.process_time() - started) / len(run):.0f} ms of CPU each")
    held = list(run.reports())[1::2]
    both = {r.id: [means[r.id, name] for name in ("accomplishment", "satisfaction")] for r in held}
    solved = [(score_of(r, "solution"), both[r.id][0]) for r in held]
    print("  solution:", correlation(solved))
    print("  with 3 for no score:", correlation((ours or 3, theirs) for ours, theirs in solved))
    print("  the score:", correlation((r.score, both[r.id][0]) for r in held))
    bad = [r for r in held if max(both[r.id]) < 2.5]
    good = [r for r in held if min(both[r.id]) >= 3.5]
    for name, some in (("all", held), ("clearly bad", bad), ("clearly good", good)):
        print(f"  {name} ({len(some)}): {shares(some)}")
    print(f"  to review: {np.mean([r.needs_review for r in held]):.1%}")
    for flagged in (True, False):
        decided = [r for r in held if r.needs_review == flagged and r.score is not None]
        wrong = np.mean([(r.verdict == "pass") != (both[r.id][0] >= 3.5) for r in decided])
        print(f"  wrong, of {len(decided)} {'flagged' if flagged else 'other'}: {wrong:.1%}")
    breaches = [
        any(d.name == "compliance" and d.passed is False for d in r.dimensions) for r in held
    ]
    print(f"  with a breach: {np.mean(breaches):.1%}", flush=True)
    return held


def agent_runs(file, folder):
    runs = list(evalkit.read(file))
    rewards = [run.metadata.pop("reward") for run in runs]
    reports = list(evalkit.score(runs, out=folder).reports())
    for reward in (0, 1):
        some = [report for report, given in zip(reports, rewards, strict=True) if given == reward]
        print(f"tau-bench, reward {reward} ({len(some)}): {shares(some)}")


def measure(data, folder):
    means = mean_labels(data / "stc3" / "labels.csv")
    held = {
        (language, report.id): report
        for language in ("en", "zh")
        for report in dialogues(data / "stc3" / f"{language}.jsonl", folder / language, means)
    }
    lines = (data / "judges" / "strong-stc3.jsonl").read_text("utf-8").splitlines()
    model = {(r["language"], r["id"]): r["reply"]["empathy"] for r in map(json.loads, lines)}
    pairs = [(score_of(held[key], "empathy"), model[key]["score"]) for key in held.keys() & model]
    print("empathy against a frontier model's:", correlation(sorted(pairs, key=str)))
    polite = mean_labels(data / "politeness-en" / "labels.csv")
    run = evalkit.score(data / "politeness-en" / "transcripts.jsonl", out=folder / "politeness")
    pairs = [(score_of(r, "empathy"), polite[r.id, "politeness"]) for r in run.reports()]
    print("empathy against politeness:", correlation(pairs[1::2]))
    agent_runs(data / "tau-bench" / "gpt-4o-airline.json", folder / "tau-bench")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the runs")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists, and its stored results would hide the cost")
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.data, arguments.keep or Path(scratch))


if __name__ == "__main__":
    main()
