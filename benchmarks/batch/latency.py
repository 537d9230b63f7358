"""Wall time against a slow server, beside the ideal: python -m benchmarks.batch.latency"""

import argparse
import math
import tempfile
import time
from pathlib import Path

from benchmarks.batch.common import measure, score_command, write_transcripts
from tests.fake_llm import FakeLLM


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transcripts", type=int, default=3000)
    parser.add_argument("--concurrency", type=int, default=64)
    parser.add_argument("--latency", type=float, default=1.0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, FakeLLM(latency=arguments.latency) as server:
        folder = Path(name)
        transcripts = write_transcripts(folder / "in.jsonl", arguments.transcripts)
        flags = ["--concurrency", arguments.concurrency]
        took = measure(score_command(transcripts, folder / "run", server, *flags))
        ended = time.monotonic()
    ideal = math.ceil(arguments.transcripts / arguments.concurrency) * arguments.latency
    first, last = server.calls[0].time, server.calls[-1].time + arguments.latency
    print(f"{server.count} calls, at most {server.peak} at once; ideal {ideal:.1f} s")
    print(f"start-up, to the first call: {took.wall - (ended - first):.1f} s")
    for end, seconds in (("the last reply", last - first), ("exit", ended - first)):
        print(f"from the first call to {end}: {seconds:.1f} s, {seconds / ideal:.3f} of the ideal")


if __name__ == "__main__":
    main()
