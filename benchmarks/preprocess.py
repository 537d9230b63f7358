"""What preprocessing costs and finds on real dialogues.

python benchmarks/preprocess.py DATA
"""

import sys
import time
from itertools import cycle, islice
from pathlib import Path

import evalkit
from evalkit.preprocess.outline import Preprocessor
from evalkit.rubric.loading import load_rubric
from evalkit.transcript import Transcript

SETS = ("stc3/en.jsonl", "stc3/zh.jsonl", "tau-bench/gpt-4o-airline.json", "tau2")


def seconds(outline, transcripts):
    """CPU time, the least of three passes."""
    times = []
    for _ in range(3):
        start = time.process_time()
        for transcript in transcripts:
            outline(transcript)
        times.append(time.process_time() - start)
    return min(times)


def seams(outline, transcripts):
    """Join dialogues in pairs: how often is the seam cut, and how often another place?"""
    long = [t for t in transcripts if len(t.turns) >= 4]
    pairs = zip(long[::2], long[1::2], strict=False)
    pairs = [(a, b) for a, b in pairs if a.turns[-1].role == "agent"]
    found = others = 0
    for a, b in pairs:
        cuts = {start for start, _ in outline(Transcript(turns=a.turns + b.turns)).segments[1:]}
        found += len(a.turns) in cuts
        others += len(cuts - {len(a.turns)})
    return f"{found} of {len(pairs)}, and {others} other cuts"


def main(data):
    outline = Preprocessor(load_rubric("support")).outline
    print("| data | flagged `addresses_judge` | characters in ten turns | CPU ms for ten turns |")
    print("|---|---|---|---|")
    notes = []
    for name in SETS:
        path = data / name
        transcripts = list(evalkit.read(path / "*.json" if path.is_dir() else path))
        flagged = sum(
            any(event.name == "addresses_judge" for event in outline(t).events) for t in transcripts
        )
        turns = [turn for transcript in transcripts for turn in transcript.turns]
        tens = [Transcript(id="t", turns=turns[n : n + 10]) for n in range(0, 1500, 10)]
        size = sum(len(turn.text) for ten in tens for turn in ten.turns) // len(tens)
        cost = 1000 * seconds(outline, tens) / len(tens)
        print(f"| {name} | {flagged} of {len(transcripts):,} | {size:,} | {cost:.2f} |")
        if name.startswith("stc3"):
            small, large = (
                seconds(outline, [Transcript(id="t", turns=list(islice(cycle(turns), count)))])
                for count in (400, 4_000)
            )
            notes.append(f"{name}: 4,000 turns take {large / small:.1f} times as long as 400")
            notes.append(f"{name}: seams found: {seams(outline, transcripts)}")
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
