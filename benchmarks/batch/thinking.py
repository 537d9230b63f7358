"""Calls and cost against a model that thinks: python -m benchmarks.batch.thinking"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

from benchmarks.batch import common
from tests import fake_providers
from tests.fake_llm import FakeLLM

MODELS = {
    "openai/gpt-6-luna": fake_providers.openai,
    "anthropic/claude-sonnet-5-5": fake_providers.anthropic,
    "gemini/gemini-3.8-flash": fake_providers.gemini,
    "openai/unlisted": lambda thinking: fake_providers.openai(
        thinking=thinking, reasoning_model=False
    ),
}


def estimate(command):
    dry = common.start([*command, "--dry-run"], stdout=subprocess.PIPE, text=True)
    return re.search(r"about (\$[\d.]+)", dry.communicate()[0])[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transcripts", type=int, default=100)
    parser.add_argument("--thinking", type=int, default=4000)
    arguments = parser.parse_args()
    for model, provider in MODELS.items():
        server = FakeLLM(provider(thinking=arguments.thinking), latency=0.05)
        with tempfile.TemporaryDirectory() as name, server:
            server.model, folder = model, Path(name)
            transcripts = common.write_transcripts(folder / "in.jsonl", arguments.transcripts)
            command = common.score_command(transcripts, folder / "run", server, "--price", "2,10")
            guessed = estimate(command)
            common.measure(command)
            cost = json.loads((folder / "run" / "summary.json").read_bytes())["usage"]["cost_usd"]
            common.write_transcripts(transcripts, 2 * arguments.transcripts)
            print(
                f"{model}: {server.count} calls, ${cost:.2f}; the dry run said {guessed} before,"
                f" and says {estimate(command)} for as many more"
            )


if __name__ == "__main__":
    main()
