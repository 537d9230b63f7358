"""Why a transcript got its verdict, in plain English lines for a CI log or a pull request."""

from evalkit.report import Evidence, Report
from evalkit.words import Words


def reasons(report: Report) -> list[str]:
    """Each rule and dimension that failed or went unchecked, with its quotes beneath it."""
    lines, report = [], report.settled
    for rule in report.rules:
        if rule.status in ("failed", "error"):
            lines.append(f"rule {rule.name} ({rule.severity}) {rule.status}: {rule.message}")
            lines += map(quoted, rule.evidence)
    for result in report.dimensions:
        if result.status == "error":
            lines.append(f"dimension {result.name} error: {result.error}")
        elif result.status == "undecided":
            lines.append(f"dimension {result.name} undecided: {result.reasoning}")
        elif result.name in report.failed_dimensions:
            judge = f"{result.judge} as a stand-in" if result.fallback else result.judge
            score = repr(result.choice) if result.choice else Words().number(result.score)
            by = f"({judge}): {result.reasoning}" if judge else "by a reviewer"
            lines.append(f"dimension {result.name} scored {score} {by}")
            lines += map(quoted, result.evidence)
    if report.final:
        lines.append(f"final verdict after review: {report.final.verdict}")
        lines += [f"  {o.name}, by {o.reviewer}: {o.reason}" for o in report.final.overrules]
    return lines


def quoted(evidence: Evidence) -> str:
    """One indented line with the quote and its place."""
    if evidence.status == "not_found":
        return f'  not found in the transcript: "{evidence.claimed}"'
    place = evidence.source or f"turn {evidence.turn}"
    altered = f' (the judge wrote "{evidence.claimed}")' if evidence.status == "altered" else ""
    return f'  {place}: "{evidence.quote}"{altered}'
