"""The earlier mail that a reply carries below its own words."""

import re

from evalkit.readers.base import Json
from evalkit.readers.shapes import first
from evalkit.transcript import Turn

_HEADER = (
    r"(?:On |Am |在)(?=[^\n\d]{0,200}\d)(?:[^\n]{0,200}\n)??[^\n]{0,200}"
    r"(?:wrote|schrieb[^\n]{0,200}|写道) ?[:：]"
    r"|-{2,20} ?(?:Original Message|Ursprüngliche Nachricht|原始邮件) ?-{2,20}"
    r"|(?:From|Von|发件人)[:：][^\n]{0,200}"
    r"(?:\n(?:Sent|Date|To|Cc|Subject|Gesendet|Datum|An|Betreff|发送时间|收件人|主题)[:：].*){2,6}"
)
_START = re.compile(rf"\n(?:(?P<header>{_HEADER})[ \r]*(?=\n)|>)")
_HEADERS = re.compile(rf"^(?:{_HEADER})[ \r]*$", re.MULTILINE)
_MARKS = re.compile(r"^[> ]+", re.MULTILINE)
_LOOKED_BACK = 50
_LONGEST = 200_000


def without_quoted(text: str, before: list[Turn]) -> str:
    """`text` up to its quotation, if each line of that stands in a turn `before` it.

    So answers between the quoted lines are kept, and so is a mail that is nowhere else.
    """
    if not (start := _START.search(text)) or not (own := text[: start.start()].rstrip()):
        return text
    if len(text) > _LONGEST:
        return text
    lines = _HEADERS.sub("", _MARKS.sub("", text[start.start() :])).split("\n")
    quoted = [words for line in lines if (words := "".join(line.split()))]
    earlier = ["".join(turn.text.split()) for turn in before[-_LOOKED_BACK:] if turn.text]
    whole = "".join(quoted)
    # Without a mail's header, `>` may as well mark a passage that the writer points to.
    is_mail = start["header"] or (own[-1] not in ":：" and any(map(whole.startswith, earlier)))
    known = "\n".join(earlier)
    return own if is_mail and quoted and all(line in known for line in quoted) else text


def as_stripped(row: Json, text: str) -> str:
    """`text` up to its quotation, where the export's own stripped text ends before that."""
    stripped = first(row, "stripped_text", "stripped-text")
    if not isinstance(stripped, str) or not (start := _START.search(text)):
        return text
    own = text[: start.start()].rstrip()
    return own if "".join(stripped.split()) in "".join(own.split()) else text
