"""CPU and prompt size beside other tools: python -m benchmarks.batch.peers

Each peer runs in an environment of its own, and is given the `support` rubric's three questions
with their levels. Run this in a network namespace that has only loopback:

    unshare -rn sh -c 'ip link set lo up && python -m benchmarks.batch.peers \
        --phoenix ENV/bin/python --pydantic-evals ENV/bin/python'
"""

import argparse
import json
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.batch.common import measure, score_command, write_transcripts
from evalkit.rubric.loading import load_rubric
from tests.fake_llm import FakeLLM, completion, verdict

LOOPS = Path(__file__).with_name("loops.py")


def fill(schema):
    """A value that meets a peer's flat schema."""
    samples = {"string": "The quote shows it.", "boolean": True, "number": 1, "integer": 1}
    return {
        name: shape["enum"][-1] if "enum" in shape else samples[shape["type"]]
        for name, shape in schema["properties"].items()
    }


def answer(call):
    if tools := call.body.get("tools"):
        tool = tools[0]["function"]
        return completion(None, "tool_calls", tool_calls=[(tool["name"], fill(tool["parameters"]))])
    return verdict(call) if "empathy" in call.schema["properties"] else fill(call.schema)


def characters(call):
    schemas = [call.schema] if call.schema else [t["function"] for t in call.body["tools"]]
    return len(call.text) + sum(len(json.dumps(each, separators=(",", ":"))) for each in schemas)


def questions():
    return {
        each.name: "\n".join([each.question, *(f"{n}: {text}" for n, text in each.levels.items())])
        for each in load_rubric("support").dimensions
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phoenix", help="a Python with arize-phoenix-evals and openai")
    parser.add_argument(
        "--pydantic-evals", help="one with pydantic-evals, pydantic-ai-slim[openai]"
    )
    parser.add_argument("--litellm", help="one with litellm, for a bare loop of evalkit's calls")
    parser.add_argument("--transcripts", type=int, default=3000)
    parser.add_argument("--concurrency", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    count, cpu, sent = arguments.transcripts, defaultdict(list), {}
    pythons = {
        "litellm": arguments.litellm,
        "phoenix": arguments.phoenix,
        "pydantic-evals": arguments.pydantic_evals,
    }
    with tempfile.TemporaryDirectory() as name, FakeLLM(answer) as server:
        folder = Path(name)
        transcripts = write_transcripts(folder / "in.jsonl", count)
        (folder / "questions.json").write_text(json.dumps(questions()))

        def run(tool, command):
            server.calls.clear()
            cpu[tool].append(measure(command).cpu)
            sent[tool] = len(server.calls) / count, sum(map(characters, server.calls)) / count

        for number in range(arguments.rounds):
            flags = ["--concurrency", arguments.concurrency]
            run("evalkit", score_command(transcripts, folder / f"run{number}", server, *flags))
            bodies = "".join(json.dumps(call.body) + "\n" for call in server.calls)
            (folder / "calls.jsonl").write_text(bodies)
            for tool, python in pythons.items():
                if python:
                    run(tool, [python, LOOPS, tool, folder, server.url, arguments.concurrency])

    ours = statistics.median(cpu["evalkit"])
    print("| tool | calls | prompt characters | CPU ms | evalkit's share of that | each round, s |")
    print("|---|---|---|---|---|---|")
    for tool, (calls, size) in sent.items():
        seconds, rounds = statistics.median(cpu[tool]), ", ".join(f"{s:.1f}" for s in cpu[tool])
        cost = f"{1000 * seconds / count:.1f} | {ours / seconds:.2f}"
        print(f"| {tool} | {calls:g} | {size:,.0f} | {cost} | {rounds} |")


if __name__ == "__main__":
    main()
