"""The calibration report for a terminal."""

import textwrap
from collections.abc import Iterator

from evalkit.calibration.findings import Findings
from evalkit.render.calibration.found import Found
from evalkit.render.calibration.wording import Wording
from evalkit.text.tables import Table, aligned

_WIDTH = 96


def as_text(report: Found) -> str:
    return "\n".join(_lines(report))


def _lines(report: Found) -> Iterator[str]:
    wording = Wording()
    yield f"Calibration of the judge {report.judge} on the rubric {report.rubric}"
    rates = {rate.dimension: wording.corrected(rate) for rate in report.corrected}
    if None in rates:
        yield textwrap.fill(f"Verdicts: {rates[None]}", _WIDTH)
    for name, findings in report.findings.items():
        yield f"\n{name}: {wording.basis(findings)}"
        choices = findings.mix_ups is not None
        sentences = wording.promise(report.dimensions[name].guarantee, findings)
        needed = report.labels_to_correct[name]
        rate = wording("calibration.not_corrected", n=needed) if needed else rates.get(name)
        yield from map(_indented, filter(None, [wording.caution(findings), *sentences, rate]))
        confusion = wording.mix_up_table if choices else _confusion
        tables = wording.gain_table, wording.agreement_table, wording.confidence_table, confusion
        for table in tables:
            yield ""
            yield from (f"  {line}" for line in aligned(table(findings)))
            if table == wording.gain_table:
                yield _indented(wording.gain_sentences(findings))
    if report.notes:
        yield ""
        yield from (textwrap.fill(note, _WIDTH) for note in report.notes)


def _indented(sentence: str) -> str:
    return textwrap.fill(sentence, _WIDTH, initial_indent="  ", subsequent_indent="  ")


def _confusion(findings: Findings) -> Table:
    levels = [f"{level:g}" for level in findings.levels]
    rows = zip(levels, findings.raw.confusion, strict=True)
    return [["confusion: a rater gave", *levels]] + [
        [f"the judge gave {level}", *map(str, counts)] for level, counts in rows
    ]
