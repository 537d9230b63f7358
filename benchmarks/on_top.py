"""A judge trained on top of a frontier model, and its cascade, against 19 raters.

    python -m benchmarks.on_top DATA [--single 50 200]

A server on loopback replays the model's replies in DATA/judges/strong-stc3.jsonl. Those 300
dialogues are dealt into five folds. Each fold is scored with `evalkit.score` by a judge that
`evalkit.train` fitted to the other dialogues of its language, on top of a run of the other folds.
With --single N, only N of them have a label, from one rater; the run's dialogues come first.
"""

import argparse
import json
import logging
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import evalkit
from evalkit.judges.trained import TrainedJudge
from evalkit.labels.table import read_labels
from evalkit.stats.agreement import calibration_error, spearman
from tests.fake_llm import FakeLLM

NAMES = ("accomplishment", "satisfaction", "effectiveness")
FOLDS = 5
SHARE = 0.1


def replay(dialogues, replies):
    by_text = {tuple(turn.text for turn in t.turns): replies.get(t.id) for t in dialogues}
    return lambda call: by_text[tuple(text for _, _, text in call.turns)]


def labels_of(ids, ratings, single, draw):
    return [
        {"id": id_, "dimension": name, "score": score, "rater": str(rater)}
        for id_ in ids[:single]
        for one in [draw.randrange(19)]
        for name in NAMES
        for rater, score in enumerate(ratings[id_, name])
        if not single or rater == one
    ]


def folds(dialogues, replies, ratings, single, seed):
    """For each fold: the judge's name, a scored run, and the calls that it took."""
    draw, asked = random.Random(seed), [t for t in dialogues if t.id in replies]
    rest = [t for t in dialogues if t.id not in replies]
    draw.shuffle(asked)
    draw.shuffle(rest)
    with FakeLLM(replay(dialogues, replies)) as server, tempfile.TemporaryDirectory() as folder:

        def score(name, transcripts, judge):
            out = Path(tempfile.mkdtemp(dir=folder))
            run = evalkit.score(transcripts, judge=judge, api_base=server.url, out=out)
            return name, run, run.summary.usage.calls

        for fold in range(FOLDS):
            held, seen = asked[fold::FOLDS], [t for n, t in enumerate(asked) if n % FOLDS != fold]
            draw.shuffle(seen)
            labels = labels_of([t.id for t in seen + rest], ratings, single, draw)
            given = {"labels": labels, "on_top_of": score("", seen, server.model)[1]}
            judge = evalkit.train(seen + rest, **given, share=SHARE).judge
            yield score("the model alone", held, server.model)
            yield score("the cascade", held, judge)
            # Without its cascade, it is the judge that `train` gives without `share`.
            always = TrainedJudge(judge.file.model_copy(update={"cascade": None}))
            yield score("on top of the model", held, always)


def measure(data, ratings, single, seed):
    lines = (data / "judges/strong-stc3.jsonl").read_text(encoding="utf-8").splitlines()
    found, calls = defaultdict(list), defaultdict(int)
    for language in ("en", "zh"):
        replies = {r["id"]: r["reply"] for r in map(json.loads, lines) if r["language"] == language}
        dialogues = list(evalkit.read(data / f"stc3/{language}.jsonl"))
        for judge, run, paid in folds(dialogues, replies, ratings, single, seed):
            calls[judge] += paid
            for report in run.reports():
                results = {result.name: result for result in report.dimensions}
                assert not any(result.trained_on for result in results.values())
                for name in NAMES:
                    result = results.get(name) or results["solution"]
                    found[judge, name].append((result, ratings[report.id, name], run.folder))
    print(f"\n{f'{single} single labels, draw {seed + 1}' if single else 'all labels'}")
    for judge, paid in calls.items():
        figures = zip(*(figures_of(found[judge, name]) for name in NAMES), strict=True)
        ranks, within, agreed, errors = (" / ".join(f"{x:.3f}" for x in each) for each in figures)
        print(
            f"  {judge:20} sent {paid} of {len(found[judge, NAMES[0]])}; Spearman {ranks}; "
            f"within a fold {within}; agreement {agreed}; calibration error {errors}",
            flush=True,
        )


def ranking(cases):
    return spearman([case[0].score for case in cases], [mean(case[1]) for case in cases])


def figures_of(cases):
    """Over all folds, Spearman also counts how the ten judges differ from each other."""
    agreed = [mean((s >= 3.5) == result.passed for s in scores) for result, scores, _ in cases]
    return (
        ranking(cases),
        mean(ranking([c for c in cases if c[2] == run]) for run in {case[2] for case in cases}),
        mean(agreed),
        calibration_error([case[0].confidence for case in cases], agreed),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--single", type=int, nargs="+", default=[None], metavar="N")
    parser.add_argument("--draws", type=int, default=1)
    options = parser.parse_args()
    logging.getLogger("evalkit").setLevel(logging.ERROR)
    ratings = defaultdict(list)
    for label in read_labels(options.data / "stc3/labels.csv"):
        ratings[label.id, label.dimension].append(label.score)
    for single in options.single:
        for seed in range(options.draws):
            measure(options.data, ratings, single, seed)


if __name__ == "__main__":
    main()
