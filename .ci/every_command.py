"""Runs each command of the `evalkit` on the PATH, in a new folder named by the argument."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.fake_llm import FakeLLM  # noqa: E402

EXPERIMENT = """
rubric: rubric.yaml
variants:
  - {name: plain, prompt: Answer.}
  - {name: kind, prompt: Answer kindly.}
cases:
  - question: Where is my parcel?
"""


def evalkit(line):
    done = subprocess.run(["evalkit", *line.split()], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"evalkit {line}: exit status {done.returncode}\n{done.stdout}{done.stderr}")


@contextmanager
def serving(line):
    """The link that a server prints."""
    with subprocess.Popen(["evalkit", *line.split()], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(word for out in server.stdout for word in out.split() if "://" in word)
        finally:
            server.send_signal(signal.SIGINT)


def main(folder):
    shutil.copytree(ROOT / "datasets", folder / "datasets")
    os.chdir(folder)
    Path("experiment.yaml").write_text(EXPERIMENT)
    labels = "--labels datasets/support-labels.csv"
    evalkit("init")
    evalkit("read transcripts.jsonl")
    evalkit("score transcripts.jsonl --rubric rubric.yaml")
    evalkit("score datasets/support --out local")
    evalkit("explain local")
    evalkit("report local --language zh")
    evalkit("report local --coaching")
    Path("sheet.csv").write_text("Question,Points\nDid the agent greet?,4\nWas it solved?,6\n")
    evalkit("init team --from sheet.csv")
    evalkit(f"calibrate local {labels} --out calibration.json")
    evalkit(f"train datasets/support {labels} --out judge.json")
    with FakeLLM() as model, httpx.Client(follow_redirects=True, timeout=120) as web:
        at = f"--api-base {model.url}"
        evalkit(f"score datasets/support --judge {model.model} {at} --out llm")
        evalkit(f"train llm {labels} --on-top-of llm --out on-top.json")
        evalkit(f"improve llm {labels} --judge {model.model} {at} --out better.yaml --dry-run")
        evalkit("compare local llm --language de")
        evalkit(f"experiment experiment.yaml --model {model.model} {at} --dry-run")
        evalkit(f"experiment experiment.yaml --model {model.model} {at}")
        evalkit(f"helpdesk run --model {model.model} {at} --shifts 1")
        with serving("review local --reviewer ci") as link:
            web.get(link).raise_for_status()
        with serving("helpdesk serve --port 0") as link:
            base = httpx.URL(link)
            token = web.post(base.join("/api/sim/runs")).json()["token"]
            web.get(base.join(f"/sim/helpdesk/{token}")).raise_for_status()
            shift = base.join(f"/api/sim/runs/{token}")
            ticket = web.get(f"{shift}/supportdienst").json()["tickets"][0]["id"]
            work = {"ticket": ticket, "kategorie": "recht"}
            web.post(f"{shift}/helpdesk/ticket", json=work).raise_for_status()
            web.post(f"{shift}/supportdienst").raise_for_status()
    evalkit("helpdesk export")
    Path("one.jsonl").write_text('{"id": "t1", "turns": [{"role": "agent", "text": "Hello."}]}')
    evalkit("score one.jsonl --judge none --out one")
    evalkit("forget one --id t1")
    print(f"{folder.name}: every command ran")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
