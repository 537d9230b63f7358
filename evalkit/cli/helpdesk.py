"""`evalkit helpdesk`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from evalkit.cli import flags as flags
from evalkit.cli.guard import say

STORE = Path("reports", "helpdesk.db")
_CALLS = "api_base timeout daily_budget price"

Judge = Annotated[
    list[str] | None,
    Option(
        metavar="MODEL",
        help="The litellm model that judges the sixth check. Without one, a stand-in decides.",
    ),
]
Store = Annotated[Path, Option(metavar="FILE", help="Where the served shifts are kept.")]

helpdesk = typer.Typer(
    name="helpdesk",
    help="A live test for support agents: a shift of eight tickets, with a referee.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@helpdesk.command(cls=flags.taking("RunOptions", _CALLS))
def serve(
    context: typer.Context,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    store: Store = STORE,
    judge: Judge = None,
) -> None:
    """Serve shifts over HTTP, as a JSON API and as plain forms."""
    from evalkit.helpdesk import commands

    def announce(link: str) -> None:
        say(f"Shifts are kept in {store}. The API is described at /docs. Ctrl-C stops.", err=True)
        say(link)

    model, given = flags.one_judge(judge), flags.given(context)
    commands.serve(port=port, host=host, store=store, judge=model, announce=announce, **given)


@helpdesk.command(
    cls=flags.taking("RunOptions", f"{_CALLS} fail_under concurrency rpm tpm budget cache")
)
def run(
    context: typer.Context,
    model: Annotated[
        str,
        Option(
            "--model", "--agent", metavar="MODEL", help="The litellm model that works the shifts."
        ),
    ],
    prompt: Annotated[Path | None, Option(metavar="FILE", help="Its system prompt.")] = None,
    shifts: Annotated[int, Option(min=1, metavar="N", help="How many shifts.")] = 10,
    seed: Annotated[int, Option(metavar="N", help="The first shift's; the others count on.")] = 1,
    trials: Annotated[int, Option(min=1, metavar="N", help="How often each is worked.")] = 1,
    language: Annotated[
        Literal["en", "de", "zh"] | None,
        Option(help="Of the report's words and of the shifts, which are German without it."),
    ] = None,
    judge: Judge = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The run's folder (default: reports/helpdesk-<prompt's name>)."),
    ] = None,
) -> None:
    """Let a tool-calling model work seeded shifts, and write a run. The same command resumes."""
    from evalkit.cli import terminal
    from evalkit.helpdesk import commands

    scored = commands.run(
        model,
        prompt=prompt,
        shifts=shifts,
        seed=seed,
        trials=trials,
        language=language,
        judge=flags.one_judge(judge),
        out=out,
        announce=lambda usage: say(f"Agent {model}: {terminal.describe_usage(usage)}"),
        **flags.given(context),
    )
    say(terminal.describe_run(scored))
    raise typer.Exit(terminal.status(scored.summary))


@helpdesk.command(cls=flags.taking("RunOptions", f"{_CALLS} language fail_under budget"))
def export(
    context: typer.Context,
    store: Store = STORE,
    tokens: Annotated[
        list[str] | None, Option("--token", metavar="TOKEN", help="Only this shift. Repeatable.")
    ] = None,
    judge: Judge = None,
    out: Annotated[Path, Option(metavar="DIR", help="The run's folder.")] = Path(
        "reports/helpdesk"
    ),
) -> None:
    """Write the shifts that were played over HTTP as a run, with the server's verdicts."""
    from evalkit.cli import terminal
    from evalkit.helpdesk import commands

    model, given = flags.one_judge(judge), flags.given(context)
    scored = commands.export(store=store, token=tokens or (), judge=model, out=out, **given)
    say(terminal.describe_run(scored))
    raise typer.Exit(terminal.status(scored.summary))
