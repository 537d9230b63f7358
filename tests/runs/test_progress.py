"""The progress bar on a terminal."""

import io
import sys

import pytest

from evalkit.llm.usage import Usage
from evalkit.runs.progress import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("late", [False, True])
def test_a_late_bar_leaves_the_terminal_alone_until_the_first_result(late, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress(lambda: 3, late=late) as show:
        show(0, Usage())
        assert (sys.stderr is terminal, not terminal.getvalue()) == (late, late)
        show(1, Usage())
    assert (sys.stderr is terminal, "1/3" in terminal.getvalue()) == (True, True)
