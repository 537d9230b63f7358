"""When a Python agent's stored conversations hold, and when it is asked again."""

import shutil
import sys
from pathlib import Path

import pytest

from evalkit.experiments.kept import KeptConversations
from tests.experiments.test_experiment import QUESTIONS, experiment, said

AGENT = """
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
import wording
HERE = Path(__file__).parent
prompt = cache((HERE / "prompts/tone.txt").read_text)
def answer(messages):
    import signature
    with open("calls.txt", "a") as log:
        log.write("x")
    Path("calls.txt").read_text()
    with ThreadPoolExecutor() as pool:
        return " ".join([wording.HELLO, wording.NAME, pool.submit(prompt).result(), signature.BYE])
"""
FILES = {
    "bot.py": AGENT,
    "other.py": "def answer(messages): return 'one'",
    "wording.py": "import pathlib\nHELLO = 'one'\nNAME = pathlib.Path('lab/name.txt').read_text()",
    "name.txt": "one",
    "signature.py": "BYE = 'one'",
    "prompts/tone.txt": "one",
    "notes.txt": "one",
}
VARIANTS = [{"name": name, "agent": f"{name}.py:answer"} for name in ("bot", "other")]


@pytest.fixture(autouse=True)
def _lab(_in_scratch_folder, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    Path("lab/prompts").mkdir(parents=True)
    for name, text in FILES.items():
        Path("lab", name).write_text(text)


def play():
    """How often the bot was called so far, and what the command said."""
    result = experiment(variants=VARIANTS, cases=QUESTIONS[:2])
    assert result.exit_code == 0, result.stderr
    return len(Path("calls.txt").read_text()), result.stderr


def edit(name):
    Path("lab", name).write_text(FILES[name].replace("one", "another"))


@pytest.mark.parametrize("name", ["wording.py", "name.txt", "signature.py", "prompts/tone.txt"])
def test_an_edit_to_what_the_agent_imports_or_reads_gives_new_answers(name):
    assert play()[0] == 2
    edit(name)
    assert [play()[0], play()[0]] == [4, 4]
    assert all("another" in talk[-1][1] for talk in said("bot"))


def test_other_edits_and_a_move_cost_nothing(tmp_path_factory, monkeypatch):
    play()
    edit("notes.txt")
    edit("other.py")
    assert play()[0] == 2
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("moved"), dirs_exist_ok=True))
    assert play()[0] == 2


def test_a_conversation_without_noted_files_is_kept_until_one_changes(monkeypatch):
    def as_in_0_1(self, key, transcript, id):
        self._replies.put(key, transcript.model_dump_json(exclude={"expected"}), [id])

    with monkeypatch.context() as patch:
        patch.setattr(KeptConversations, "put", as_in_0_1)
        play()
    calls, told = play()
    assert (calls, "from evalkit 0.1" in told) == (2, True)
    edit("wording.py")
    calls, told = play()
    assert (calls, "from evalkit 0.1" in told) == (4, False)
