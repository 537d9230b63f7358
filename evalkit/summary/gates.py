"""Conditions that a run must meet, for CI. They go by the settled result."""

from evalkit.options import Gates
from evalkit.summary.totals import Gate, Summary
from evalkit.words import Words, rounded_beside


def check_gates(asked: Gates, summary: Summary) -> list[Gate]:
    """Each gate's outcome. What was not checked has not passed."""
    critical = 0 if asked.fail_on else None
    limits = {"fail_under": asked.fail_under, "fail_on": critical, "max_errors": asked.max_errors}
    return [
        check_gate(name, limit, summary, Words())
        for name, limit in limits.items()
        if limit is not None
    ]


def check_gate(name: str, limit: float, summary: Summary, words: Words) -> Gate:
    """One gate. Where overrules change its figure, the message also gives the machine's."""
    check = {"fail_under": _pass_rate, "fail_on": _critical, "max_errors": _errors}[name]
    gate, machine = check(summary.settled, limit, words), check(summary, limit, words)
    if summary.partial or not summary.settled.pass_rate.total:
        gate.passed = False
        gate.message = words("gate.partial" if summary.partial else "gate.nothing")
    elif gate.message != machine.message:
        gate.message = words("gate.overruled", settled=gate.message, machine=machine.message)
    return gate


def _pass_rate(summary: Summary, limit: float, words: Words) -> Gate:
    """What is undecided has not passed."""
    count, total = summary.pass_rate.count, summary.pass_rate.total + summary.undecided
    value = count / total if total else None
    passed = value is not None and value >= limit
    counts = words(
        "gate.with_undecided" if summary.undecided else "rate.of",
        count=count,
        total=total,
        undecided=summary.undecided,
    )
    message = words(
        "gate.reaches" if passed else "gate.under",
        rate=words.separated(f"{rounded_beside(100 * (value or 0), round(100 * limit, 9), 1):.1f}"),
        counts=counts,
        limit=words.separated(f"{100 * limit:g}"),
    )
    return Gate(name="fail_under", limit=limit, value=value, passed=passed, message=message)


def _critical(summary: Summary, limit: float, words: Words) -> Gate:
    count, undecided = summary.critical, summary.undecided_critical
    message = words("gate.critical", count=count, total=summary.transcripts)
    if undecided:
        message = words("gate.critical_undecided", text=message, undecided=undecided)
    passed = not count and not undecided
    return Gate(name="fail_on", limit=limit, value=count, passed=passed, message=message)


def _errors(summary: Summary, limit: float, words: Words) -> Gate:
    count = summary.incomplete + summary.unread
    message = words("gate.errors", count=count, limit=limit)
    return Gate(name="max_errors", limit=limit, value=count, passed=count <= limit, message=message)
