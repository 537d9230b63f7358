"""What `explain` and `--append` cost on a large run: python -m benchmarks.explain

A scripted judge fails a quarter of the made-up transcripts, each with a reasoning of its own.
"""

import argparse
import itertools
import multiprocessing
import random
import resource
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import evalkit
from benchmarks.batch.common import write_transcripts

RUBRIC = {"name": "solved", "dimensions": [{"name": "solved", "question": "Was it solved?"}]}
FAULTS = ("gave a wrong deadline", "never checked the account", "ignored the second question")


class Scripted:
    name = "scripted"

    async def judge(self, case):
        rng = random.Random(case.transcript.id)
        reason = f"The agent {rng.choice(FAULTS)} in ticket {case.transcript.id}."
        quotes = [evalkit.Quote(1, case.transcript.turns[1].text)]
        return {"solved": evalkit.Judgement(rng.choice([1, 5, 5, 5]), 0.9, quotes, reason)}


def score(source, first, last, out, append=False):
    def dated():
        for number, each in itertools.islice(enumerate(evalkit.read(source)), first, last):
            day = date(2026, 1, 5) + timedelta(number // 1000)
            each.metadata |= {"date": day.isoformat(), "agent": f"agent {number % 30}"}
            yield each

    rubric = evalkit.Rubric(**RUBRIC)
    evalkit.score(dated(), rubric=rubric, judge=Scripted(), out=out, append=append)


def day_alone(source, size, out):
    score(source, 0, size, out)
    evalkit.explain(out)


def reports(folder):
    evalkit.Run(folder).write_reports()


def timed(step, *arguments):
    began = time.process_time()
    step(*arguments)
    return time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(name, step, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        cpu, peak = pool.apply(timed, (step, *arguments))
    print(f"{name}: CPU {cpu:.1f} s, peak {peak:.0f} MB", flush=True)
    return cpu


def explain(folder):
    evalkit.explain(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--day", type=int, default=1000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        run = Path(name, "run")
        source = write_transcripts(Path(name, "in.jsonl"), given.size, 6)
        today = Path(name, "today.jsonl")
        today.write_text(
            "".join(source.read_text().splitlines(True)[: given.day])
            .replace('"id": "t', '"id": "new')
            .replace("No. ", "Ref. ")
        )
        measure(f"score {given.size:,}", score, source, 0, given.size, run)
        measure("explain", explain, run)
        parts = measure("its reports alone", reports, run)
        parts += measure(f"{given.day:,} alone", day_alone, today, given.day, Path(name, "day"))
        whole = measure(f"{given.day:,} appended", score, today, 0, given.day, run, True)
        print(f"appending costs {whole / parts:.2f} times the day and the reports")


if __name__ == "__main__":
    main()
