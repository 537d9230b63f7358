"""What does reading cost beside parsing the JSON, and does its memory stay flat?

    python benchmarks/reading.py DATA

DATA holds stc3/, whose English turns are dealt into ten-turn transcripts. Each file is read in a
process of its own, so that its peak memory is its own.
"""

import argparse
import csv
import json
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

FILES = ("own.jsonl", "messages.jsonl", "turns.csv")
ROLES = {"customer": "user", "agent": "assistant"}


def write(path, turns, count):
    dealt = cycle(turns)
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        if path.suffix == ".csv":
            table.writerow(["conversation_id", "role", "text"])
        for number in range(count):
            ten = list(islice(dealt, 10))
            if path.suffix == ".csv":
                table.writerows([number, turn["role"], turn["text"]] for turn in ten)
            elif path.stem == "messages":
                messages = [{"role": ROLES[turn["role"]], "content": turn["text"]} for turn in ten]
                print(json.dumps({"id": number, "messages": messages}), file=file)
            else:
                print(json.dumps({"id": number, "turns": ten}), file=file)


def measure(path):
    from evalkit import read

    started = time.process_time()
    with path.open(encoding="utf-8", newline="") as file:
        sum(1 for _ in (csv.reader(file) if path.suffix == ".csv" else map(json.loads, file)))
    parsed = time.process_time()
    count = sum(1 for _ in read(path))
    cost = time.process_time() - parsed
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return count, 1000 * cost / count, cost / (parsed - started), peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, default=100_000, help="the larger of two sizes")
    parser.add_argument("--only", choices=FILES)
    given = parser.parse_args()
    lines = (given.data / "stc3" / "en.jsonl").read_bytes().splitlines()
    turns = [turn for line in lines for turn in json.loads(line)["turns"]]
    print("| file | transcripts | ms of CPU each | times bare parsing | peak MB |")
    print("|---|---|---|---|---|")
    for name in [given.only] if given.only else FILES:
        for count in (given.count // 10, given.count):
            fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
            with tempfile.TemporaryDirectory() as folder, fresh:
                write(path := Path(folder, name), turns, count)
                read, each, ratio, peak = fresh.submit(measure, path).result()
            print(f"| {name} | {read:,} | {each:.2f} | {ratio:.0f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
