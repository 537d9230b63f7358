"""A run as JUnit XML, which CI servers show as tests: a transcript is a test, and so is a gate."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from evalkit.render.explain import reasons
from evalkit.render.results import Results
from evalkit.support.files import replacing

_OUTCOMES = {"fail": "failure", "error": "error", "unscored": "skipped"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(run: Results, path: Path) -> None:
    """The verdicts are the settled ones, as the gates' are."""
    summary = run.summary.settled
    counts = {
        "tests": summary.transcripts + len(summary.gates) + bool(summary.unread),
        "failures": summary.verdicts["fail"] + sum(not gate.passed for gate in summary.gates),
        "errors": summary.verdicts["error"] + bool(summary.unread),
        "skipped": summary.verdicts["unscored"],
    }
    write_suite(path, counts, _tests(run))


def write_suite(path: Path, counts: Mapping[str, int], cases: Iterable[Element]) -> None:
    """One suite. `counts` gives its `tests`, `failures`, `errors` and `skipped`."""
    totals = " ".join(f'{name}="{count}"' for name, count in counts.items())
    with replacing(path) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write(f'<testsuites name="evalkit" {totals}>\n<testsuite name="evalkit" {totals}>\n')
        for test in cases:
            file.write(_NOT_XML.sub("\ufffd", tostring(test, encoding="unicode")) + "\n")
        file.write("</testsuite>\n</testsuites>\n")


def _tests(run: Results) -> Iterator[Element]:
    summary = run.summary
    for gate in summary.gates:
        yield junit_case("gates", gate.name, None if gate.passed else "failure", gate.message, [])
    if summary.unread:
        message = f"{summary.unread} records could not be read"
        yield junit_case("input", "unread records", "error", message, summary.unread_records)
    for report in (report.settled for _, report in run.records()):
        outcome = _OUTCOMES.get(report.verdict)
        why = (report.headline, reasons(report)) if outcome else ("", [])
        yield junit_case(summary.rubric, report.id, outcome, *why)


def junit_case(
    group: str, name: str, outcome: str | None, message: str, lines: list[str]
) -> Element:
    """A test that passed, or whose `outcome` is `failure`, `error` or `skipped`."""
    test = Element("testcase", classname=f"evalkit.{group}", name=name, time="0")
    if outcome:
        SubElement(test, outcome, message=message).text = "\n".join(lines)
    return test
