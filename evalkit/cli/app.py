"""The `evalkit` command and its subcommands."""

import gc
from typing import Annotated

import typer

from evalkit.cli.calibrate import calibrate
from evalkit.cli.compare import compare
from evalkit.cli.experiment import experiment
from evalkit.cli.explain import explain
from evalkit.cli.export import export
from evalkit.cli.flags import taking
from evalkit.cli.forget import forget
from evalkit.cli.guard import Guarded
from evalkit.cli.helpdesk import helpdesk
from evalkit.cli.improve import improve
from evalkit.cli.init import init
from evalkit.cli.read import read
from evalkit.cli.report import report
from evalkit.cli.review import review
from evalkit.cli.score import score
from evalkit.cli.train import train

app = typer.Typer(
    name="evalkit",
    cls=Guarded,
    help="Score customer-service and agent transcripts so that every score can be defended.",
    epilog="Exit status: 0 done; 1 a gate failed; 2 nothing could be done; "
    "3 some records were not read or not judged; 130 interrupted.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # loading rich would double the time that --help takes
    pretty_exceptions_enable=False,  # they can show local variables, and so a key
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command(cls=taking("Spending"))(init)
app.command(cls=taking("RunOptions"))(score)
app.command()(read)
app.command(cls=taking("Exports"))(report)
app.command(cls=taking("ExplainOptions"))(explain)
app.command()(export)
app.command()(review)
app.command()(forget)
app.command(cls=taking("CompareOptions"))(compare)
app.command(cls=taking("ExperimentOptions"))(experiment)
app.command()(calibrate)
app.command(cls=taking("Options", "encoder"))(train)
app.command(cls=taking("ImproveOptions"))(improve)
app.add_typer(helpdesk)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"evalkit {version('evalkit')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    # litellm brings a great many long-lived objects. By default Python would search
    # them for cycles again and again, and once more on the way out.
    gc.set_threshold(20_000)
    try:
        app(prog_name="evalkit")
    finally:
        gc.freeze()
