"""Times and days that share words with a neighbour: "9-17 Uhr", "3-5 pm", "May 20 or 21"."""

import re

from evalkit.text.moments import DAYTIMES, Moment, hour_of_day
from evalkit.text.units import unit_at

_JOINT = r"(?: ?[-~—] ?| (?:to|or|and|until|bis|oder|und) |[到至或和]|或者)"
_JOINED = re.compile(_JOINT)
_HOUR_BEFORE = re.compile(
    rf"(?P<daytime>{DAYTIMES})?(?<![0-9A-Za-z.,:/$€£¥#-])(?P<h>\d\d?)(?:\.(?P<min>[0-5]\d))?"
    rf"(?={_JOINT}$)"
)
_DAY_BEFORE = re.compile(rf"(?<![\w.,:/$€£¥#-])(\d\d?)(?:\.|st|nd|rd|th|(?=-))(?={_JOINT}$)")
_DAY_AFTER = re.compile(rf"{_JOINT}(\d\d?)(?:[日号]|(?:st|nd|rd|th)\b|(?!\w|[.,:/]\d))")
_HALF = re.compile(rf"([AaPp])\.?[Mm]$|^({DAYTIMES})")
_LATE = re.compile(
    r" (?:in the (?:afternoon|evening)|nachmittags|abends|am (?:Nachmittag|Abend))\b"
)
_NOON = 12


def complete_periods(text: str, moments: list[Moment]) -> list[Moment]:
    """`moments` with the ends of ranges and choices, and in the half of the day that is meant."""
    found: list[Moment] = []
    for index, moment in enumerate(moments):
        free = found[-1].end if found else 0
        lead = (max(free, moment.start - 16), moment.start)
        if moment.is_date:
            limit = moments[index + 1].start if index + 1 < len(moments) else len(text)
            found += _days(text, moment, lead, limit)
            continue
        this, half = moment, _half(text, moment)
        if not half and (late := _LATE.match(text, moment.end)):
            this, half = _in_half(moment, "p")._replace(end=late.end()), "p"
        if found and not found[-1].is_date and _JOINED.fullmatch(text, free, moment.start):
            found[-1], this = _sharing(found[-1], _half(text, found[-1]), this, half)
        elif (bare := _HOUR_BEFORE.search(text, *lead)) and int(bare["h"]) < 24:
            hour = hour_of_day(int(bare["h"]), bare["daytime"]) % 24
            first = Moment(*bare.span(), False, frozenset({(hour, int(bare["min"] or 0))}))
            first, this = _sharing(first, bare["daytime"], this, half)
            found.append(first)
        found.append(this)
    return found


def _half(text: str, time: Moment) -> str | None:
    said = _HALF.search(text[time.start : time.end])
    return said[1] or said[2] if said else None


def _in_half(time: Moment, half: str) -> Moment:
    hour, minute = min(time.readings)
    return time._replace(readings=frozenset({(hour_of_day(hour, half) % 24, minute)}))


def _sharing(
    first: Moment, first_half: str | None, last: Moment, last_half: str | None
) -> tuple[Moment, Moment]:
    """The two ends of a range of times.

    One end takes the other's half of the day, if that keeps them in order: not in "9-5 pm".
    """
    if last_half and not first_half:
        moved = _in_half(first, "p")
        if min(moved.readings)[0] >= _NOON and min(moved.readings) < min(last.readings):
            return moved, last
    elif first_half and not last_half and min(last.readings) < min(first.readings):
        moved = _in_half(last, "p")
        if min(first.readings) < min(moved.readings):
            return first, moved
    return first, last


def _days(text: str, date: Moment, lead: tuple[int, int], limit: int) -> list[Moment]:
    """`date` between the days that take their month from it."""
    if len(date.readings) > 1:
        return [date]
    ((month, day),) = date.readings

    def other(start: int, end: int, written: str) -> Moment:
        return Moment(start, end, True, frozenset({(month, int(written))}), date.year)

    days = [date]
    before = _DAY_BEFORE.search(text, *lead)
    if before and 0 < int(before[1]) < day and text.startswith((f"{day}", f"0{day}"), date.start):
        days.insert(0, other(*before.span(), before[1]))
    after = _DAY_AFTER.match(text, date.end)
    has_unit = after and unit_at(text, after.end() + text.startswith(" ", after.end()))
    if after and not has_unit and after.end() <= limit and day < int(after[1]) <= 31:
        days.append(other(after.start(1), after.end(), after[1]))
    return days
