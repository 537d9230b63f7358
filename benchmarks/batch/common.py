"""Made-up transcripts, and commands measured from outside."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

CUSTOMER = [
    "Hello, my order {n} was due on Monday and it still has not arrived here.",
    "I was charged twice for invoice {n}, and nobody has answered my email.",
    "The app shows error {n} whenever I try to sign in on my new phone.",
    "I have tried that already, and it made no difference at all to the problem.",
    "How long will that take? I need it before I travel at the end of the week.",
    "That is really annoying, because this is the second time it has happened.",
    "All right, thank you. Will I get a confirmation of that by email as well?",
]
AGENT = [
    "I am sorry about that. Let me look into case {n} for you right away.",
    "Thank you for waiting. I can see the problem, and I have opened ticket {n}.",
    "Please open the settings, sign out, and then sign in again with code {n}.",
    "I have sent a replacement, and it should reach you within three working days.",
    "I understand how frustrating this is, and I will stay with you until it works.",
    "The amount will be back on your card within five days, under reference {n}.",
    "Is there anything else that I can help you with while you are here today?",
]
QUIET = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "DO_NOT_TRACK": "1"}


def write_transcripts(path, count, turns=10):
    """Transcripts that all differ. Each names its own number in its first turn."""
    rng = random.Random(0)
    with path.open("w") as file:
        for number in range(count):
            said = []
            for turn in range(turns):
                role, lines = ("agent", AGENT) if turn % 2 else ("customer", CUSTOMER)
                said.append(
                    {"role": role, "text": rng.choice(lines).format(n=rng.randrange(10**5))}
                )
            said[0]["text"] += f" No. {number}."
            record = {"id": f"t{number}", "turns": said, "metadata": {"team": f"team {number % 5}"}}
            file.write(json.dumps(record) + "\n")
    return path


def number_in(call):
    """The number of the transcript that a call is about."""
    return int(call.turns[0][2].rsplit("No. ", 1)[1].rstrip("."))


def score_command(transcripts, out, server=None, *flags):
    judge = ["--judge", server.model, "--api-base", server.url] if server else ["--judge", "none"]
    return [sys.executable, "-m", "evalkit", "score", transcripts, "--out", out, *judge, *flags]


@dataclass
class Measured:
    status: int
    cpu: float
    wall: float
    megabytes: float


def start(command, **options):
    return subprocess.Popen([str(part) for part in command], env=os.environ | QUIET, **options)


def measure(command, expected=(0,)):
    """Run a command to its end."""
    with tempfile.TemporaryFile() as output:
        began = time.monotonic()
        process = start(command, stdout=output, stderr=output)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        wall = time.monotonic() - began
        if process.returncode not in expected:
            output.seek(0)
            sys.exit(f"exit status {process.returncode}:\n{output.read().decode()[-3000:]}")
    return Measured(process.returncode, used.ru_utime + used.ru_stime, wall, used.ru_maxrss / 1024)


def results(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_bytes().splitlines()]
