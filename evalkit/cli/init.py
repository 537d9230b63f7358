"""`evalkit init`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from evalkit.cli import flags
from evalkit.cli.guard import say
from evalkit.support import shell
from evalkit.words import counted

if TYPE_CHECKING:
    from evalkit.drafting.starting import Started
    from evalkit.rubric.model import Rubric


def init(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put the files.")] = Path(),
    source: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="A scorecard (xlsx, CSV) or a policy (md, docx)."),
    ] = None,
    judge: Annotated[
        str | None,
        Option(metavar="MODEL", help="Drafts a policy's checks, or a scorecard's examples."),
    ] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="Read only this sheet of the workbook.")
    ] = None,
) -> None:
    """Write a starter set, or a rubric from a scorecard or a policy. No file is overwritten."""
    from evalkit.drafting import starting

    options = flags.given(context)
    started = starting.init(folder, from_=source, judge=judge, sheet=sheet, **options)
    for path, written in started.files.items():
        say(f"Wrote {path}" if written else f"Kept  {path}: it is there already")
    if source is None:
        transcripts = str(folder / "transcripts.jsonl")
        say(f"\nNext: evalkit score {shell.command(transcripts, '--rubric', started.path)}")
        return
    rubric = started.rubric
    say("\n".join(_contents(started, rubric)))
    score = f"evalkit score TRANSCRIPTS --rubric {shell.command(started.path)}"
    if rubric.policy:
        server = ["--api-base", options["api_base"]] if "api_base" in options else []
        say(f"\nNext: {score} {shell.command('--judge', judge, *server)}")
    elif all(dimension.examples for dimension in rubric.dimensions):
        say(f"\nNext, with the local judge and no further calls: {score}")
    else:
        again = [str(folder), "--from", str(source), *(["--sheet", sheet] if sheet else [])]
        say(_WAYS_FORWARD.format(score=score, init=f"evalkit init {shell.command(*again)}"))


_WAYS_FORWARD = """
The questions have no example sentences, so the local judge cannot take them yet. Choose one:
  Let a model judge. One on your own machine, such as ollama_chat/qwen3, needs no key:
    {score} --judge MODEL
  Let a model write the examples once, and score with no further calls:
    {init} --judge MODEL
  With no model at all, add `examples` to each question, as the top of the rubric shows:
    {score}"""


def _contents(started: "Started", rubric: "Rubric") -> Iterator[str]:
    from evalkit.cli.terminal import describe_usage

    yield f"\n{_clauses(rubric) if rubric.policy else _questions(rubric)}"
    if not rubric.policy:
        for section in dict.fromkeys(d.section for d in rubric.dimensions if d.section):
            points = sum(d.weight for d in rubric.dimensions if d.section == section)
            yield f"  {round(points, 2):>6g}  {section}"
    for title, notes in (("Assumed", started.assumed), ("Left out", started.left_out)):
        yield from [f"\n{title}:", *(f"  {note}" for note in notes)] if notes else []
    if started.usage.calls or started.usage.cached:
        yield f"\nModel: {describe_usage(started.usage)}"


def _clauses(rubric: "Rubric") -> str:
    questions = sum(bool(dimension.clause) for dimension in rubric.dimensions)
    kinds = f"{counted(len(rubric.rules), 'rule')} and {counted(questions, 'question')}"
    return f"{kinds}, each with its clause"


def _questions(rubric: "Rubric") -> str:
    points = round(sum(dimension.weight for dimension in rubric.dimensions), 2)
    knock_outs = sum(dimension.critical for dimension in rubric.dimensions)
    parts = [counted(len(rubric.dimensions), "question"), f"{points:g} points"]
    parts += [counted(knock_outs, "knock-out")] if knock_outs else []
    must_pass = sum(dimension.must_pass for dimension in rubric.dimensions)
    parts += [f"{must_pass} that must pass"] if must_pass else []
    parts += [counted(len(rubric.rules), "deduction")] if rubric.rules else []
    return ", ".join(parts) + f"; a transcript passes from {rubric.pass_mark:g}%"
