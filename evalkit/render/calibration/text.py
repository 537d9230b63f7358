"""The calibration report for a terminal."""

import textwrap
from collections.abc import Iterator

from evalkit.calibration.findings import Findings
from evalkit.render.calibration import wording
from evalkit.render.calibration.found import Found

_WIDTH = 96


def as_text(report: Found) -> str:
    return "\n".join(_lines(report))


def _lines(report: Found) -> Iterator[str]:
    yield f"Calibration of the judge {report.judge} on the rubric {report.rubric}"
    rates = {rate.dimension: wording.corrected(rate) for rate in report.corrected}
    if None in rates:
        yield textwrap.fill(f"Verdicts: {rates[None]}", _WIDTH)
    for name, findings in report.findings.items():
        yield f"\n{name}: {wording.basis(findings)}"
        choices = findings.mix_ups is not None
        sentences = wording.promise(report.dimensions[name].guarantee, choices)
        for sentence in filter(None, [wording.caution(findings), *sentences, rates.get(name)]):
            yield textwrap.fill(sentence, _WIDTH, initial_indent="  ", subsequent_indent="  ")
        confusion = wording.mix_up_table if choices else _confusion
        for table in (wording.agreement_table, wording.confidence_table, confusion):
            yield ""
            yield from _aligned(table(findings))
    if report.notes:
        yield ""
        yield from (textwrap.fill(note, _WIDTH) for note in report.notes)


def _confusion(findings: Findings) -> wording.Table:
    levels = [f"{level:g}" for level in findings.levels]
    rows = zip(levels, findings.raw.confusion, strict=True)
    return [["confusion: a rater gave", *levels]] + [
        [f"the judge gave {level}", *map(str, counts)] for level, counts in rows
    ]


def _aligned(table: wording.Table) -> Iterator[str]:
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    for name, *cells in table:
        padded = (cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
        yield "  " + "  ".join([name.ljust(max(first, 23)), *padded])
