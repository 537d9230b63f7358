"""Conditions that a run must meet, for CI."""

from evalkit.options import Gates
from evalkit.summary.totals import Gate, Summary


def check_gates(asked: Gates, summary: Summary) -> list[Gate]:
    """Each gate's outcome. What was not checked has not passed."""
    gates = []
    if asked.fail_under is not None:
        gates.append(_pass_rate(summary, asked.fail_under))
    if asked.fail_on is not None:
        gates.append(_critical(summary))
    if asked.max_errors is not None:
        gates.append(_errors(summary, asked.max_errors))
    if summary.pass_rate.total and not summary.partial:
        return gates
    cause = "the run did not finish" if summary.partial else "nothing was scored"
    return [gate.model_copy(update={"passed": False, "message": cause}) for gate in gates]


def _pass_rate(summary: Summary, limit: float) -> Gate:
    """What is undecided has not passed."""
    count, total = summary.pass_rate.count, summary.pass_rate.total + summary.undecided
    value = count / total if total else None
    passed = value is not None and value >= limit
    side = "reaches" if passed else "is under"
    undecided = f", with {summary.undecided} undecided" if summary.undecided else ""
    message = (
        f"the pass rate, {value or 0:.1%} ({count} of {total}{undecided}), {side} {100 * limit:g}%"
    )
    return Gate(name="fail_under", limit=limit, value=value, passed=passed, message=message)


def _critical(summary: Summary) -> Gate:
    count, undecided = summary.critical, summary.undecided_critical
    message = f"{count} of {summary.transcripts} failed a critical rule or dimension"
    if undecided:
        message += f", and {undecided} left one undecided"
    passed = not count and not undecided
    return Gate(name="fail_on", limit=0, value=count, passed=passed, message=message)


def _errors(summary: Summary, limit: int) -> Gate:
    count = summary.incomplete + summary.unread
    message = f"{count} not read or not fully judged, with {limit} allowed"
    return Gate(name="max_errors", limit=limit, value=count, passed=count <= limit, message=message)
