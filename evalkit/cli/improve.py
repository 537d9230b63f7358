"""`evalkit improve`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from evalkit.cli import flags
from evalkit.cli.guard import Status, say
from evalkit.cli.label_options import LabelAs, Labels, renames
from evalkit.support.shell import command


def improve(
    context: typer.Context,
    run: flags.RunFolder,
    judge: Annotated[
        str,
        Option(metavar="MODEL", help="It drafts the changes, and is the judge that tries them."),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The rubric to write, as YAML.")],
    labels: Labels = None,
    label_as: LabelAs = None,
    dry_run: flags.DryRun = False,
) -> None:
    """Revise a run's rubric from its labels, and keep what agrees better on held-out ones.

    Without --labels, the labels in the run's store are used.
    """
    from evalkit.cli import terminal
    from evalkit.drafting.improvement import improving
    from evalkit.options import RunOptions

    options = flags.given(context)
    options["labels"], options["label_as"] = labels, renames(label_as)
    if dry_run:
        bill = improving.improve(run, judge, out, dry_run=True, **options)
        say(terminal.describe_estimate(bill, RunOptions.of(**flags.given(context))))
        raise typer.Exit(Status.INCOMPLETE if bill.unread else Status.DONE)
    found = improving.improve(run, judge, out, **options)
    say(f"{found}\n\nModel: {terminal.describe_usage(found.usage)}")
    if found.improved:
        say(f"Wrote {out}" + (f"; what it held is in {found.earlier}" if found.earlier else ""))
        say(f"Read it, and then score with: {command('--rubric', out, '--judge', judge)}")
    else:
        where = "holds it unchanged" if found.path else "was left as it is"
        say(f"No gain is shown, so the old rubric is kept: {out} {where}.")
    raise typer.Exit(Status.INCOMPLETE if found.incomplete else Status.DONE)
