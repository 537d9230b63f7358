"""`evalkit train`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from evalkit.cli import flags
from evalkit.cli.guard import Status, say
from evalkit.cli.input_options import Agent, Inputs, Map, Metadata
from evalkit.cli.label_options import LabelAs, Labels, renames
from evalkit.support import shell


def train(
    context: typer.Context,
    inputs: Inputs,
    out: Annotated[Path, Option(metavar="FILE.json", help="The trained judge.")],
    labels: Labels = None,
    teacher: Annotated[
        Path | None, Option(metavar="RUN", help="Learn the scores of this run's judge.")
    ] = None,
    on_top_of: Annotated[
        Path | None,
        Option(metavar="RUN", help="Ask this run's model too, and learn how to weigh its answers."),
    ] = None,
    share: Annotated[
        float | None, Option(metavar="RATE", help="A cascade that sends this share to the model.")
    ] = None,
    cost: Annotated[
        float | None, Option(metavar="USD", help="A cascade at this cost for 1,000 transcripts.")
    ] = None,
    agreement: Annotated[
        str | None,
        Option(metavar="RATE|model", help="The cheapest cascade that agrees this often."),
    ] = None,
    rubric: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Gives the labels' dimensions their scales and pass_at."),
    ] = None,
    label_as: LabelAs = None,
    map: Map = None,
    metadata: Metadata = None,
    agent: Agent = None,
) -> None:
    """Fit the local judge to people's labels or to an LLM's run, or on top of that LLM.

    INPUT and --labels may also be a run's folder. A run alone gives its transcripts and the
    labels in its store.
    """
    from evalkit.learning import train

    trained = train.train(
        *inputs,
        labels=labels,
        teacher=teacher,
        on_top_of=on_top_of,
        share=share,
        cost=cost,
        agreement=_rate(agreement),
        out=out,
        rubric=rubric,
        label_as=renames(label_as),
        map=map,
        metadata=metadata,
        agent=agent,
        **flags.given(context),
    )
    say(str(trained))
    needed = ["--judge", str(out), *(["--rubric", rubric] if rubric else [])]
    needed += ["--api-base", "URL"] if (base := trained.judge.base) and base.own_server else []
    say(f"\nUse it: evalkit score INPUT {shell.command(*needed)}")
    if trained.unread:
        raise typer.Exit(Status.INCOMPLETE)


def _rate(given: str | None) -> Any:
    """The number, or else the word as it is."""
    try:
        return float(given or "")
    except ValueError:
        return given
