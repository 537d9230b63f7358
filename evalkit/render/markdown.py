"""A run's summary as Markdown, short enough for a comment on a pull request."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from evalkit.render import insights, overview
from evalkit.render.explain import reasons
from evalkit.render.results import Results
from evalkit.summary.history import History
from evalkit.support.files import replacing
from evalkit.words import Words

_MOST_ROWS = 10
_WORST = 5


def escaped(text: object, limit: int = 300) -> str:
    """`text` on one line, where it can be no markup, link, mention or end of a table cell."""
    line = " ".join(str(text).split())
    line = line if len(line) <= limit else line[:limit] + "…"
    line = re.sub(r"[\\`*_\[\]<>|~&$#]", r"\\\g<0>", line)
    # A backslash does not stop GitHub from notifying a user or linking an address; this does.
    return re.sub(r"@(?=\w)|:(?=//)|www(?=\.)", "\\g<0>&#8203;", line)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table whose cells are all text."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(escaped, line))} |" for line in lines)


def write_markdown(run: Results, path: Path) -> None:
    with replacing(path) as file:
        file.write("\n\n".join(filter(None, _paragraphs(run, Words()))) + "\n")


def _paragraphs(run: Results, words: Words) -> Iterator[str]:
    summary = run.summary.settled
    rate = summary.pass_rate
    if rate.value is None:
        yield f"## evalkit: nothing was scored under {escaped(summary.rubric)}"
    else:
        yield f"## evalkit: {words.percent(rate.value)} pass under {escaped(summary.rubric)}"
        span = words.span(rate.low, rate.high)
        yield f"{rate.count:,} of {rate.total:,} scored transcripts pass (95% interval {span})."
    yield overview.machine_text(run.summary, words)
    yield overview.undecided_text(summary, words)
    yield "\n".join(
        f"- {'✅ **Gate passed' if gate.passed else '❌ **Gate failed'}:** {escaped(gate.message)}"
        for gate in summary.gates
    )
    yield "\n\n".join(f"> {escaped(warning)}" for warning in overview.warnings(summary, words))
    counts = {words(f"state.{verdict}"): count for verdict, count in summary.verdicts.items()}
    counts |= {"Not read": summary.unread, "Need review": summary.needs_review}
    yield table(list(counts), [[f"{count:,}" for count in counts.values()]])

    facts = overview.other_rates(summary, words)
    facts += [
        ("Judge", f"{j.name}. {overview.judge_text(j, summary, words)}") for j in run.setup.judges
    ]
    facts.append(("Cost", overview.cost_text(summary, words)))
    yield "\n".join(f"- {escaped(name)}: {escaped(text)}" for name, text in facts)

    if summary.sections:
        means = [(s.name, words.number(s.mean, 1), f"{s.scored:,}") for s in summary.sections]
        yield table(["Section", "Mean score", "Transcripts"], means)
    yield from _causes(run, words)
    if problems := overview.problems(summary)[:_MOST_ROWS]:
        yield "### What goes wrong most"
        rows = [[p.name, p.kind, f"{p.count:,} of {p.total:,}"] for p in problems]
        if cited := overview.clauses(run.setup.rubric):
            rows = [[*row, cited.get(f"{row[1]}:{row[0]}", "")] for row in rows]
        yield table(["Name", "Kind", "Failed", *(["Clause"] if cited else [])], rows)
    if summary.verdicts["fail"]:
        yield "### The worst failures"
        failed = (each.settled for _, each in run.records() if each.settled.verdict == "fail")
        for report in heapq.nsmallest(_WORST, failed, lambda r: (not r.critical, r.score or 0)):
            yield f"**{escaped(report.id, 80)}**: {escaped(report.headline)}"
            lines = reasons(report)[:_MOST_ROWS]
            yield "\n".join(f"{'  ' * line.startswith(' ')}- {escaped(line)}" for line in lines)


def _causes(run: Results, words: Words) -> Iterator[str]:
    summary, history = run.summary, History()
    if causes := insights.leading(summary):
        yield f"### {words('causes.first')}"
        rows = [[c.name, f"{c.count:,}", insights.gain(c, summary, words)] for c in causes]
        yield table(["Cause", "Failures", "Pass rate if mended"], rows)
    for record in run.records():
        history.add(*record)
    if changes := history.changes[:_MOST_ROWS]:
        yield f"### {words('history.changed')}"
        texts = (insights.change_text(c, insights.cause_names(summary), words) for c in changes)
        yield "\n".join(f"- {escaped(text)}" for text in texts)
