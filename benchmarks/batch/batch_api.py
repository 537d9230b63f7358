"""`--batch`, killed twice and with failing items: python -m benchmarks.batch.batch_api"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.batch import common
from tests import fake_providers
from tests.fake_batches import FakeBatches
from tests.fake_llm import HANG, FakeLLM, error, script, verdict

MODELS = {
    "openai/gpt-6-luna": fake_providers.openai,
    "anthropic/claude-sonnet-5-5": fake_providers.anthropic,
}


def kill_when(command, condition):
    process = common.start(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while not condition():
        if process.poll() is not None:
            raise SystemExit("the run ended too early")
        time.sleep(0.005)
    process.kill()
    process.wait()


def trial(model, folder, count, seed):
    rng = random.Random(seed)
    provider = FakeBatches(
        MODELS[model](lambda call: verdict(call, 1 + common.number_in(call) % 5)),
        fate=lambda call: rng.choice([error(500), "expired"]) if rng.random() < 0.05 else None,
    )
    transcripts = common.write_transcripts(folder / "in.jsonl", count)
    with FakeLLM(provider) as server:
        server.model = model
        common.measure(common.score_command(transcripts, folder / "direct", server))
        command = common.score_command(transcripts, folder / "batch", server, "--batch")

        # The provider takes the batch, and the command dies before it hears the batch's id.
        provider.paused, provider.on_create = True, script(HANG, lambda response: response)
        kill_when(command, lambda: provider.sizes)
        before = server.count
        kill_when(command, lambda: server.count >= before + 3)
        provider.paused = False
        common.measure(command)

    direct, batch = (
        json.loads((folder / name / "summary.json").read_bytes())["usage"]["cost_usd"]
        for name in ("direct", "batch")
    )
    same = common.results(folder / "batch") == common.results(folder / "direct")
    print(
        f"{model}: batches of {provider.sizes}; {len(provider.bought)} replies bought,"
        f" {provider.bought.total() - len(provider.bought)} of them twice;"
        f" results equal a direct run's: {same}; cost {batch / direct:.2f} of it"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transcripts", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for model in MODELS:
        with tempfile.TemporaryDirectory() as name:
            trial(model, Path(name), arguments.transcripts, arguments.seed)


if __name__ == "__main__":
    main()
