"""Reports as rows, for `results.csv`, `evidence.csv` and pandas, and the one CSV writer."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from evalkit.report import DimensionResult, Evidence, Report, RuleResult
from evalkit.summary.facets import agents, day_of
from evalkit.support.files import replacing, spool
from evalkit.transcript import Transcript

Row = dict[str, Any]

RESULT_COLUMNS = (
    "id",
    "task",
    "trial",
    "verdict",
    "score",
    "final_verdict",
    "final_score",
    "needs_review",
    "review_reasons",
    "risk_flags",
    "summary",
    "overrules",
    "agent",
    "date",
    "topic",
    "cause",
)
"""Then come the columns of the sections and dimensions, `rule.NAME`, and `metadata.KEY`."""

EVIDENCE_COLUMNS = (
    "id",
    "kind",
    "name",
    "result",
    "score",
    "turn",
    "source",
    "start",
    "end",
    "quote",
    "claimed",
    "status",
    "judge",
    "fallback",
    "reason",
    "choice",
)

_DIMENSION_FIELDS = ("status", "passed", "confidence", "calibrated", "judge", "fallback")
_CELL_LIMIT = 32_000  # Excel spills a cell of more than 32,767 UTF-16 units into the next rows.
_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff\u200b]*[=+\-@＝＋－＠]")
# German Excel splits a line at semicolons, inside quotes too, so a cell can begin after one.
_INNER_FORMULA = re.compile(r"([;\t\r\n]\"*)(?=[=@]|[+\-]\S{0,200}[(|!])")
_NUMBER = re.compile(r"-\d+([.,]\d+)?")


def result_row(transcript: Transcript, report: Report) -> Row:
    """A transcript's row. The final verdict is the machine's unless a reviewer overruled it."""
    final = report.final or report
    overrules = report.final.overrules if report.final else []
    row: Row = {
        "id": report.id,
        "task": report.task,
        "trial": report.trial,
        "verdict": report.verdict,
        "score": report.score,
        "final_verdict": final.verdict,
        "final_score": final.score,
        "needs_review": report.needs_review,
        "review_reasons": "; ".join(report.review_reasons),
        "risk_flags": "; ".join(report.risk_flags),
        "summary": report.outline.summary,
        "overrules": "; ".join(f"{o.name} ({o.reviewer}): {o.reason}" for o in overrules),
        "agent": "; ".join(agents(transcript)),
        "date": day.isoformat() if (day := day_of(transcript)) else "",
        "topic": report.topic,
        "cause": report.cause,
    }
    for section in report.sections:
        row[f"section.{section.name}"] = section.score
        row[f"section.{section.name}.points"] = section.points
        row[f"section.{section.name}.possible"] = section.possible
    for result in report.dimensions:
        name = result.name
        row[f"{name}.score" if name in RESULT_COLUMNS else name] = (
            result.choice if result.score is None else result.score
        )
        if result.choice is not None:
            row[f"{name}.choice"] = result.choice
        for field in _DIMENSION_FIELDS:
            row[f"{name}.{field}"] = getattr(result, field)
        row[f"{name}.reason"] = result.error or result.reasoning
    for rule in report.rules:
        row[f"rule.{rule.name}"] = rule.status
    for key, value in report.metadata.items():
        nested = isinstance(value, dict | list)
        row[f"metadata.{key}"] = _json(value) if nested else value
    return row


def evidence_rows(report: Report) -> Iterator[Row]:
    """A row for each quote of each rule and dimension, the failed quotes included."""
    for rule in report.rules:
        for evidence in rule.evidence:
            yield _evidence_row(report, rule, evidence)
    for result in report.dimensions:
        for evidence in result.evidence:
            yield _evidence_row(report, result, evidence)


def _evidence_row(report: Report, result: RuleResult | DimensionResult, evidence: Evidence) -> Row:
    row: Row = dict.fromkeys(EVIDENCE_COLUMNS)
    row.update(vars(evidence), id=report.id, name=result.name, result=result.status)
    if isinstance(result, RuleResult):
        row.update(kind="rule", reason=result.message)
        return row
    row.update(kind="dimension", score=result.score, reason=result.reasoning)
    row.update(judge=result.judge, fallback=result.fallback, choice=result.choice)
    if result.passed is not None:
        row["result"] = "passed" if result.passed else "failed"
    return row


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _cells(values: Iterable[object]) -> list[object]:
    return [
        _text(value) if isinstance(value, str) else _float(value) if type(value) is float else value
        for value in values
    ]


def _float(value: float) -> float:
    return float(f"{value:.10g}") if abs(value) < 1e6 else value


def _decimal_comma(cell: object) -> object:
    return str(cell).replace(".", ",") if type(cell) is float else cell


@lru_cache(maxsize=128)  # Most cells repeat a recent one.
def _text(text: str) -> str:
    """Safe for a spreadsheet: what looks like a formula gets an apostrophe."""
    if len(units := text.encode("utf-16-le", "replace")) > 2 * _CELL_LIMIT:
        text = units[: 2 * _CELL_LIMIT].decode("utf-16-le", "ignore") + " […]"
    text = text.replace("\0", "\ufffd")
    if _INNER_FORMULA.search(text):
        text = _INNER_FORMULA.sub(r"\1'", text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


class Table(Protocol):
    """Takes the rows of a CSV file."""

    def __call__(self, row: Mapping[str, object], /) -> None: ...


@contextmanager
def csv_table(path: Path, columns: Sequence[str] = (), *, german: bool = False) -> Iterator[Table]:
    """Write rows one at a time. The header is `columns`, then other keys as they first appear.

    The file is UTF-8 with a byte order mark, without which Excel garbles all but ASCII.
    A `german` Excel wants semicolons and decimal commas.
    """
    header, delimiter = dict.fromkeys(columns), ";" if german else ","
    # The header is only known at the end, so rows wait on disk, each behind its width and length.
    with replacing(path, "utf-8-sig") as file, spool(path.parent) as waiting:
        line = _Line()
        writer = csv.writer(line, delimiter=delimiter)

        def add(row: Mapping[str, object]) -> None:
            if not row.keys() <= header.keys():
                header.update(dict.fromkeys(row))
            cells = _cells(map(row.get, header))
            writer.writerow(map(_decimal_comma, cells) if german else cells)
            data = line.text.removesuffix("\r\n").encode(errors="replace")
            waiting.write(b"%d %d\n%b" % (len(header), len(data), data))

        yield add
        csv.writer(file, delimiter=delimiter).writerow(_cells(header))
        waiting.seek(0)
        while sizes := waiting.readline():
            width, length = map(int, sizes.split())
            file.write(waiting.read(length).decode() + delimiter * (len(header) - width) + "\r\n")


class _Line:
    """Catches what `csv.writer` writes for one row."""

    text = ""

    def write(self, text: str) -> None:
        self.text = text


def write_csv(
    path: Path, rows: Iterable[Mapping[str, object]], columns: Sequence[str] = ()
) -> None:
    """Write `rows` as a CSV file that Excel opens intact and without running any of it."""
    with csv_table(path, columns) as add:
        for row in rows:
            add(row)
