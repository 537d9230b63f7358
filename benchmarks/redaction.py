"""How many names and addresses `--redact` masks, and how much else it leaves alone.

    python benchmarks/redaction.py DATA [--tuning] [--show]

Each sentence of DATA/names is a customer's only turn, so the record tells nothing of its people.
The even rows were read while the rules were written (`--tuning`); the odd rows give the figures.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from evalkit import Transcript
from evalkit.preprocess.redaction import redact
from evalkit.preprocess.redaction.masks import BLANK, blanked


def is_masked(masked, span):
    """Whether no letter or digit of the span is left."""
    left = blanked(masked)[span["start"] : span["end"]].replace(BLANK, "")
    return not any(char.isalnum() for char in left)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true", help="use the even rows")
    parser.add_argument("--show", action="store_true", help="print each mistake")
    arguments = parser.parse_args()
    lines = (arguments.data / "names/spans.jsonl").read_text(encoding="utf-8").splitlines()
    results = defaultdict(list)
    for row in map(json.loads, lines[0 if arguments.tuning else 1 :: 2]):
        text = row["text"]
        masked = redact(Transcript(turns=[{"role": "customer", "text": text}])).turns[0].text
        for span in row["spans"]:
            results[f"{span['kind']} masked, {row['language']}"].append(is_masked(masked, span))
            if arguments.show and not is_masked(masked, span):
                print(f"left {text[span['start'] : span['end']]!r} in {masked!r}")
        if not row["spans"]:
            results["none, and untouched"].append(masked == text)
            if arguments.show and masked != text:
                print(f"changed {text!r} to {masked!r}")
    for name, found in sorted(results.items()):
        print(f"{name}: {sum(found)} of {len(found)} ({sum(found) / len(found):.0%})")


if __name__ == "__main__":
    main()
