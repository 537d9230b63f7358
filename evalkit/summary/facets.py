"""What transcripts can be grouped and selected by: metadata, the day, and what was found."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from evalkit.report import ADDRESSES_JUDGE, Report
from evalkit.rubric.model import Rubric
from evalkit.summary.totals import has_error
from evalkit.text.agent_keys import agent_keys, is_agent_id
from evalkit.transcript import Role, Transcript

Facets = dict[str, list[str]]

_DATE_KEY = re.compile(
    r"(?!.*(birth|geburt|出生))"
    r"(.*[^a-z])?(date|day|time|created|start|.*(datum|zeit|erstellt|日期|时间))",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)(?!\d)")
_DAY_FIRST = re.compile(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})(?!\d)")


def composed(text: str) -> str:
    """One spelling for a name, however a file or a terminal composed its accents."""
    return unicodedata.normalize("NFC", text.strip())


def facets(transcript: Transcript) -> Facets:
    """The metadata as texts: a list gives several, and a nested key is `outer.inner`.

    `agent` is the assignee, or else the speakers. What two agents shared belongs to `A + B`.
    """
    found = dict(_flat(transcript.metadata))
    if names := _assignees(found, transcript) or speakers(transcript):
        own = [key for key in agent_keys(found) if found[key] == names]
        if not any(key.casefold() == "agent" for key in own):
            own.append("agent")
        found |= {key: [" + ".join(sorted(names))] for key in own}
    return found


def assignees(transcript: Transcript) -> list[str]:
    """The agents that the metadata names, under a key such as `agent` or `assignee`."""
    return _assignees(dict(_flat(transcript.metadata)), transcript)


def _assignees(found: Facets, transcript: Transcript) -> list[str]:
    key = next(iter(agent_keys(found)), None)
    return [] if not key or (is_agent_id(key) and speakers(transcript)) else found[key]


def speakers(transcript: Transcript, role: Role = "agent") -> list[str]:
    """The names on the turns of this role."""
    names = (composed(t.speaker) for t in transcript.turns if t.role == role and t.speaker)
    return list(dict.fromkeys(filter(None, names)))


def judged_facets(transcript: Transcript, report: Report, rubric: Rubric) -> Facets:
    """`facets`, with the answer to each dimension that has choices.

    Metadata that has such a name too becomes `metadata.NAME`, as in the tables.
    """
    taken = {dimension.name.casefold() for dimension in rubric.dimensions if dimension.choices}
    own = facets(transcript).items()
    found = {f"metadata.{key}" if key.casefold() in taken else key: values for key, values in own}
    return {d.name: [d.choice] for d in report.settled.dimensions if d.choice} | found


def agents(transcript: Transcript) -> list[str]:
    """Whose conversation it is, as the report groups by it."""
    return next((names for key, names in facets(transcript).items() if key.lower() == "agent"), [])


def _flat(metadata: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for key, value in metadata.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
            continue
        texts = [_text(item) for item in (value if isinstance(value, list) else [value])]
        if texts := list(dict.fromkeys(filter(None, texts))):
            yield f"{prefix}{key}", texts


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or isinstance(value, dict | list) else composed(str(value))


def as_day(text: str) -> date | None:
    """The day that `text` begins with. 3/4/2026 could be two days, and so is none."""
    match = _YEAR_FIRST.match(text) or _DAY_FIRST.match(text)
    try:
        return date(int(match["year"]), int(match["month"]), int(match["day"])) if match else None
    except ValueError:
        return None


def day_of(transcript: Transcript) -> date | None:
    """When the conversation began: by its turns, or else by a date in its metadata."""
    for turn in transcript.turns:
        if turn.time:
            return turn.time.date()
    for key, value in transcript.metadata.items():
        if isinstance(value, str | date) and _DATE_KEY.match(key) and (day := as_day(str(value))):
            return day
    return None


def week_of(day: date) -> date:
    """The Monday of its week."""
    return day - timedelta(day.weekday())


def findings(report: Report) -> list[str]:
    """What stands out in the settled report, by the names that the page counts and filters by."""
    report = report.settled
    found = [f"rule:{rule.name}" for rule in report.rules if rule.status == "failed"]
    found += [f"dimension:{name}" for name in report.failed_dimensions]
    if report.needs_review:
        doubts = [doubt for each in report.dimensions for doubt in each.doubts]
        found += ["doubt:undecided"] if report.undecided else []
        found += [f"doubt:{doubt}" for doubt in dict.fromkeys(doubts)]
        if any(event.name == ADDRESSES_JUDGE for event in report.outline.events):
            found.append(f"doubt:{ADDRESSES_JUDGE}")
    marks = {
        "critical": report.critical,
        "review": report.needs_review,
        "incomplete": has_error(report),
        "fallback": any(each.fallback for each in report.dimensions),
        "overruled": report.final,
    }
    return found + [name for name, holds in marks.items() if holds]
