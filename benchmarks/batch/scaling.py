"""Time and memory with rules alone, at two sizes: python -m benchmarks.batch.scaling"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.batch.common import measure, score_command, write_transcripts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    runs = []
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as name:
            transcripts = write_transcripts(Path(name, "in.jsonl"), size)
            runs.append(took := measure(score_command(transcripts, Path(name, "run"))))
        print(f"{size:,}: CPU {took.cpu:.1f} s, wall {took.wall:.1f} s, {took.megabytes:.0f} MB")
    small, large = runs
    print(
        f"growth: CPU {large.cpu / small.cpu:.1f}, wall {large.wall / small.wall:.1f}, "
        f"peak memory {large.megabytes / small.megabytes:.2f}"
    )


if __name__ == "__main__":
    main()
