"""An LLM judge on STC-3 dialogues: its agreement with people, and how many quotes verify.

    python -m benchmarks.llm_judge DATA/stc3 --model MODEL --api-base URL --cache replies.db

It judges the `solution` dimension of `support` and compares it with the raters' mean
`accomplishment`. The prompt was developed with `--tuning`, on dialogues that are never reported.
"""

import argparse
import asyncio
import csv
import json
import random
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from evalkit import QualityInspector
from evalkit.judges.reply import find_object
from evalkit.llm.client import Client
from evalkit.options import Connection
from evalkit.rubric.loading import load_rubric
from evalkit.store.replies import Replies, open_cache
from evalkit.transcript import Transcript


def arguments(description, dialogues):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--api-base")
    parser.add_argument("--cache", type=Path, required=True, help="keeps replies between runs")
    parser.add_argument("--dialogues", type=int, default=dialogues)
    parser.add_argument("--longest", type=int, default=600, help="characters in a dialogue")
    parser.add_argument("--concurrency", type=int, default=4)
    return parser


def sample(options, tuning=False):
    """A seeded draw from the half of the English dialogues that no judge was tuned on."""
    lines = (options.data / "en.jsonl").read_text("utf-8").splitlines()
    half = [Transcript.model_validate_json(line) for line in lines[0 if tuning else 1 :: 2]]
    random.Random(0).shuffle(half)
    short = [t for t in half if sum(len(turn.text) for turn in t.turns) <= options.longest]
    return short[: options.dialogues]


def ratings(data):
    """Each dialogue's `accomplishment`, from every rater."""
    scores = defaultdict(list)
    with (data / "labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["dimension"] == "accomplishment":
                scores[row["id"]].append(float(row["score"]))
    return scores


def solution_rubric():
    rubric = load_rubric("support")
    solution = [d for d in rubric.dimensions if d.name == "solution"]
    return rubric.model_copy(update={"dimensions": solution, "rules": []})


def spearman(ours, theirs):
    """The correlation, with a bootstrap 95% interval."""
    from scipy.stats import spearmanr

    rng, pairs = random.Random(0), list(zip(ours, theirs, strict=True))
    draws = (zip(*rng.choices(pairs, k=len(pairs)), strict=True) for _ in range(1000))
    spread = sorted(spearmanr(*draw).statistic for draw in draws)
    return f"{spearmanr(ours, theirs).statistic:.2f} ({spread[25]:.2f} to {spread[974]:.2f})"


class Listening(Client):
    """Keeps each valid reply, which holds the score as the model stated it."""

    def __init__(self, options, cache):
        connection = Connection(
            api_base=options.api_base, concurrency=options.concurrency, timeout=1800
        )
        super().__init__(connection, cache=Replies(cache))
        self.heard = {}

    async def ask(self, model, request, parse):
        def listen(reply):
            value = parse(reply)
            self.heard[request.subjects[0]] = find_object(reply.text, ["solution"])["solution"]
            return value

        return await super().ask(model, request, listen)


async def judge_all(inspectors, dialogues, concurrency):
    """Each inspector's results by id. A dialogue goes to one after the other, while the server
    still has its prompt cached."""
    results, waiting = [{} for _ in inspectors], iter(dialogues)

    async def work():
        for dialogue in waiting:
            for inspector, found in zip(inspectors, results, strict=True):
                found[dialogue.id] = (await inspector.ainspect(dialogue)).dimensions[0]

    await asyncio.gather(*(work() for _ in range(concurrency)))
    return [{dialogue.id: found[dialogue.id] for dialogue in dialogues} for found in results]


def show(inspector, results, people, tuning):
    client = inspector.client
    scored = {id_: r for id_, r in results.items() if r.status == "scored"}
    if tuning:
        for id_, result in results.items():
            found = [(item.turn, item.status) for item in result.evidence]
            print(id_, f"people {mean(people[id_]):.1f}", result.score, found, result.error)
            print("   ", json.dumps(client.heard.get(id_), ensure_ascii=False))
    truth = [mean(people[id_]) for id_ in scored]
    stated = [float(client.heard[id_]["score"]) for id_ in scored]
    quotes = Counter(item.status for r in scored.values() for item in r.evidence)
    checked = sum(r.hallucination_check == "passed" for r in scored.values())
    print(f"{inspector.options.order}: {dict(Counter(r.status for r in results.values()))}")
    print("  Spearman, as stated:  ", spearman(stated, truth))
    print("  Spearman, expectation:", spearman([r.score for r in scored.values()], truth))
    print(f"  quotes: {dict(quotes)}; {checked} of {len(scored)} passed the quote check")
    print(f"  stated confidence: {mean(r.signals['stated'] for r in scored.values()):.2f}")


def main():
    parser = arguments(__doc__, dialogues=60)
    parser.add_argument("--order", action="append", choices=["score-first", "reasoning-first"])
    parser.add_argument("--tuning", action="store_true", help="print replies on the tuning half")
    parser.add_argument("--prompts", type=Path)
    options = parser.parse_args()
    dialogues = sample(options, options.tuning)
    with open_cache(options.cache) as cache:
        inspectors = [
            QualityInspector(
                solution_rubric(),
                options.model,
                client=Listening(options, cache),
                order=order,
                logprobs=True,
                prompts=options.prompts,
            )
            for order in options.order or ["score-first", "reasoning-first"]
        ]
        results = asyncio.run(judge_all(inspectors, dialogues, options.concurrency))
    for inspector, found in zip(inspectors, results, strict=True):
        show(inspector, found, ratings(options.data), options.tuning)


if __name__ == "__main__":
    main()
