"""A small shop's rubric and chats, in the current folder, and ways to look at a run."""

import json
import subprocess
import sys
import time
from pathlib import Path

from typer.testing import CliRunner

from evalkit.cli.app import app
from evalkit.judges.base import Judgement, Quote

RUBRIC = """
name: shop
rules:
  - {name: no-guarantees, check: forbids, role: agent, phrases: [I guarantee], severity: critical}
dimensions:
  - {name: empathy, question: "Was the agent kind?"}
"""


def chat(number, answer=None):
    turns = [
        {"role": "customer", "text": f"Where is parcel {number}?"},
        {"role": "agent", "text": answer or f"Parcel {number} arrives on Friday."},
    ]
    return {"id": f"t{number}", "turns": turns, "metadata": {"team": "ab"[number % 2]}}


def write_chats(*records):
    lines = [each if isinstance(each, str) else json.dumps(each) for each in records]
    Path("chats.jsonl").write_text("\n".join(lines) + "\n")


def number_in(call):
    return int(call.turns[0][2].removeprefix("Where is parcel ").rstrip("?"))


def cli(*words):
    return CliRunner().invoke(app, [str(word) for word in words])


def score_words(server, *flags):
    judge = ["--judge", server.model, "--api-base", server.url] if server else ["--judge", "none"]
    return ["score", "chats.jsonl", "--rubric", "rubric.yaml", "--out", "run", *judge, *flags]


def score(server=None, *flags):
    return cli(*score_words(server, *flags))


def start(server, *flags):
    words = [sys.executable, "-m", "evalkit", *map(str, score_words(server, *flags))]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_until(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.01)


def results(folder="run"):
    return [json.loads(line) for line in Path(folder, "results.jsonl").read_bytes().splitlines()]


def summary(folder="run"):
    return json.loads(Path(folder, "summary.json").read_bytes())


def holding(text):
    """The files, other than the input, whose bytes hold `text`."""
    files = [path for path in Path().rglob("*") if path.is_file() and path.name != "chats.jsonl"]
    return {path.name for path in files if text.encode() in path.read_bytes()}


class Kind:
    """A judge that gives full marks."""

    name = "kind"

    async def judge(self, case):
        quotes = [Quote(1, case.transcript.turns[1].text)]
        return {dimension.name: Judgement(5, 0.9, quotes) for dimension in case.dimensions}
