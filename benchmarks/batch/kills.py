"""Kill a batch, and then one of its Dask workers: python -m benchmarks.batch.kills"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.batch import common
from tests.fake_llm import FakeLLM, verdict


def wait_for_calls(server, count, process):
    while server.count < count:
        if process.poll() is not None:
            raise SystemExit("the run ended too early")
        time.sleep(0.005)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transcripts", type=int, default=1000)
    parser.add_argument("--concurrency", type=int, default=8)
    arguments = parser.parse_args()
    count = arguments.transcripts
    server = FakeLLM(lambda call: verdict(call, 1 + common.number_in(call) % 5), latency=0.05)
    with tempfile.TemporaryDirectory() as name, server:
        folder = Path(name)
        transcripts = common.write_transcripts(folder / "in.jsonl", count)

        def command(out, *flags):
            flags = ["--concurrency", arguments.concurrency, *flags]
            return common.score_command(transcripts, folder / out, server, *flags)

        def outcome(out):
            same = common.results(folder / out) == common.results(folder / "whole")
            return f"{server.count - count} calls repeated; results equal an unbroken run's: {same}"

        common.measure(command("whole"))
        server.count = 0
        common.measure(command("whole"))
        print(f"a finished job again: {server.count} calls")

        process = common.start(command("killed"), stdout=subprocess.DEVNULL)
        wait_for_calls(server, count // 2, process)
        process.kill()
        process.wait()
        common.measure(command("killed"))
        print(f"kill -9 with up to {arguments.concurrency} in flight: {outcome('killed')}")

        server.count = 0
        process = common.start(command("dask", "--workers", 2), stdout=subprocess.DEVNULL)
        wait_for_calls(server, count // 2, process)
        children = psutil.Process(process.pid).children()
        next(child for child in children if "spawn_main" in " ".join(child.cmdline())).kill()
        status = process.wait()
        print(f"kill -9 of one of two workers: exit status {status}; {outcome('dask')}")


if __name__ == "__main__":
    main()
