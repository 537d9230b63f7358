"""`evalkit report`."""

import re
from typing import Annotated

import typer

from evalkit.cli import flags as flags
from evalkit.cli.guard import say

Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUE",
        help="Write a page of only these transcripts, as in agent=Ana, date=2026-03, "
        "date=2026-03-01..2026-03-15 or score=..60. Repeatable.",
    ),
]
SummaryOnly = Annotated[
    bool, typer.Option("--summary-only", help="Write a page without transcripts.")
]
Coaching = Annotated[
    bool, typer.Option("--coaching", help="Write a page for each agent, fit to be handed to them.")
]
Groups = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY", help="In a summary, also show the groups of this key. Repeatable."),
]


def report(
    context: typer.Context,
    folder: flags.RunFolder,
    where: Where = None,
    summary_only: SummaryOnly = False,
    coaching: Coaching = False,
    group: Groups = None,
    language: flags.Language = None,
) -> None:
    """Write a run's reports again, without judging."""
    from evalkit.runs.exports import export
    from evalkit.runs.run import Run

    run = Run(folder)
    if not where and not summary_only and not coaching:
        say(str(run.write_reports(language)))
    elif flags.given(context):
        raise typer.BadParameter("--junit and --markdown cover a whole run, not a selection")
    elif coaching:
        chosen = _selection(where or [])
        for page in run.write_coaching(chosen, summary_only=summary_only, language=language):
            say(str(page))
    else:
        chosen = _selection(where or [])
        page = run.write_selection(
            chosen, summary_only=summary_only, groups=group or [], language=language
        )
        say(str(page))
    export(run, **flags.given(context))


def _selection(pairs: list[str]) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for pair in pairs:
        found = re.fullmatch(r"([^=]+?)(?:=|(?=[<>]=|[<>][^=]*$))(.*)", pair, re.DOTALL)
        if not found or not found[1].strip():
            raise typer.BadParameter(
                f"write KEY=VALUE, as in agent=Ana, not {pair!r}", param_hint="--where"
            )
        chosen.setdefault(found[1].strip(), []).append(found[2].strip())
    return chosen
