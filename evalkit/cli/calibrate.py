"""`evalkit calibrate`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from evalkit.cli.flags import Language, RunFolder
from evalkit.cli.guard import Status, say
from evalkit.cli.label_options import LabelAs, Labels, renames
from evalkit.support import shell


def calibrate(
    run: RunFolder,
    out: Annotated[
        Path, Option(metavar="FILE", help="The calibration file. A page is written beside it.")
    ],
    labels: Labels = None,
    label_as: LabelAs = None,
    save_labels: Annotated[
        bool,
        Option("--save-labels", help="Add --labels to those in the run's store, and use them all."),
    ] = False,
    random: Annotated[
        bool, Option("--random", help="Labels without an origin are of cases drawn at random.")
    ] = False,
    agreement: Annotated[
        float,
        Option(metavar="RATE", help="How often what is not reviewed must agree with a human."),
    ] = 0.85,
    confidence: Annotated[
        float, Option(metavar="RATE", help="The confidence at which that is guaranteed.")
    ] = 0.9,
    language: Language = None,
) -> None:
    """Measure a run's judge against people's labels, and calibrate it.

    Without --labels, the labels in the run's store are used.
    """
    from evalkit.learning import calibrate

    report = calibrate.calibrate(
        run,
        labels,
        out,
        agreement=agreement,
        confidence=confidence,
        label_as=renames(label_as),
        save_labels=save_labels,
        random=random,
        language=language,
    )
    say(str(report))
    say(f"\nPage: {calibrate.page_beside(out)}")
    say(f"To apply it, add to the run's `evalkit score`: --calibration {shell.command(out)}")
    if report.unread:
        raise typer.Exit(Status.INCOMPLETE)
