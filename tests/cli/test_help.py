"""Each command explains itself."""

import pytest
import typer
from typer.testing import CliRunner

from evalkit.cli.app import app


def commands(command, words=()):
    yield words
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*words, name))


@pytest.mark.parametrize("flag", ["--help", "-h"])
@pytest.mark.parametrize("words", list(commands(typer.main.get_command(app))), ids=" ".join)
def test_help(words, flag):
    result = CliRunner().invoke(app, [*words, flag])
    assert (result.exit_code, result.stdout.count("-h, --help")) == (0, 1)
