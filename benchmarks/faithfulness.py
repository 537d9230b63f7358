"""The `rag` rubric on MTRAG answers: how well its `faithfulness` follows people's ratings.

    python -m benchmarks.faithfulness DATA/faith-mtrag --model MODEL --api-base URL --out RUN

Beside the judge stand word overlap and one rater. A rater cannot be compared with a mean that
holds their own rating, so all three are also compared with the mean of the other raters.
"""

import argparse
import csv
import random
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import evalkit
from benchmarks.llm_judge import spearman


def overlap(transcript):
    """The share of the answer's words that stand in the passages."""
    known = set(re.findall(r"\w+", " ".join(transcript.context).lower()))
    words = re.findall(r"\w+", transcript.turns[-1].text.lower())
    return mean(word in known for word in words)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--api-base")
    parser.add_argument("--out", type=Path, required=True, help="the run, which keeps the replies")
    parser.add_argument("--answers", type=int, default=60)
    parser.add_argument("--concurrency", type=int, default=8)
    options = parser.parse_args()

    answers = list(evalkit.read(options.data / "transcripts.jsonl"))
    answers = {t.id: t for t in random.Random(0).sample(answers, options.answers)}
    run = evalkit.score(
        list(answers.values()),
        rubric="rag",
        judge=options.model,
        api_base=options.api_base,
        out=options.out,
        concurrency=options.concurrency,
        timeout=3600,
    )
    results = {r.id: d for r in run.reports() for d in r.dimensions if d.name == "faithfulness"}
    print(dict(Counter(result.status for result in results.values())))
    print("quotes:", dict(Counter(e.status for r in results.values() for e in r.evidence)))

    ratings = defaultdict(list)
    with (options.data / "labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            ratings[row["id"]].append(float(row["score"]))
    ids = [id_ for id_, result in results.items() if result.status == "scored"]
    draw = random.Random(0)
    for id_ in ids:
        draw.shuffle(ratings[id_])
    everyone = [mean(ratings[id_]) for id_ in ids]
    others = [mean(ratings[id_][1:]) for id_ in ids]
    print(f"Spearman on {len(ids)} answers, with all raters | with the other raters")
    for name, scores in (
        ("the judge", [results[id_].score for id_ in ids]),
        ("word overlap", [overlap(answers[id_]) for id_ in ids]),
    ):
        print(f"{name:13} {spearman(scores, everyone)} | {spearman(scores, others)}")
    print(f"{'one rater':13} | {spearman([ratings[id_][0] for id_ in ids], others)}")


if __name__ == "__main__":
    main()
