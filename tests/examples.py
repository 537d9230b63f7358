"""Runs the examples in the README and the docs, and the notebooks: `make examples`.

A page's `sh` and `python` blocks run in order, in a scratch folder and without an API key. A block
whose fence says `file=NAME` is written to that file. Blocks of any other kind do not run.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def steps(page):
    """The page as one program, so that Python blocks share their variables."""
    for kind, name, body in BLOCK.findall(page.read_text("utf-8")):
        if name:
            yield f"__import__('pathlib').Path({name!r}).parent.mkdir(parents=True, exist_ok=True)"
            yield f"__import__('pathlib').Path({name!r}).write_text({body!r}, 'utf-8')"
        elif kind == "sh":
            yield f"__import__('subprocess').run(['bash', '-euxc', {body!r}], check=True)"
        elif kind == "python":
            yield body


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if any(steps(page))]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    for folder in ("datasets", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, scratch):
    (scratch / "page.py").write_text("\n".join(steps(page)), "utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=scratch, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_notebook(path, scratch):
    (scratch / "notebooks").mkdir()
    notebook = nbformat.read(path, as_version=4)
    where = {"metadata": {"path": scratch / "notebooks"}}
    nbclient.NotebookClient(notebook, timeout=600, resources=where).execute()
    assert any(cell.get("outputs") for cell in notebook.cells)
