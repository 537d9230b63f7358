"""What to do with a file that was not read: the flags that were tried, or the true cause."""

import re

from evalkit.readers.base import Doubtful, Item, Unrecognised
from evalkit.readers.source import Source
from evalkit.support.shell import command
from evalkit.transcript import Transcript

_AS_TABLE = "save it as a table with the columns id, role and text"
_AS_CHAT = "text in which each turn starts with its speaker, as in 'Agent: Hello'"
_MAIL = re.compile(r"(?:From \S+ .*\d\d:\d\d.*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*)+")
_MAIL_HEADER = re.compile(r"(?im)^(?:message-id|mime-version|received):")
_PAGE = re.compile(r"(?i)\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)")
_LOG = re.compile(r"(?m)^\W?\d{4}-\d\d-\d\d.{0,60}\b(?:INFO|DEBUG|WARN(?:ING)?|ERROR)\b")


def is_sound(items: list[Item]) -> bool:
    """Whether a reading that was tried leaves no doubt, and nothing for the user to say."""
    return bool(items) and all(
        isinstance(item, Transcript)
        and not isinstance(item, Doubtful)
        and (roles := {turn.role for turn in item.turns}) >= {"agent", "customer"}
        and "unknown" not in roles
        for item in items
    )


def flags_for(advice: dict[str, str], items: list[Item]) -> str:
    """The flags to suggest, if the `items` that were read with them are conversations."""
    turns = [turn for item in items if isinstance(item, Transcript) for turn in item.turns]
    speakers = list(dict.fromkeys(turn.speaker for turn in turns if turn.speaker))
    if len({(turn.role, turn.speaker) for turn in turns}) < 2 or len(turns) < 2 * len(items):
        return ""
    names = {field: name.removeprefix("column ") for field, name in advice.items()}
    flags = " ".join(command("--map", f"{field}={name}") for field, name in names.items())
    if any(turn.role == "unknown" for turn in turns):
        flags += f", and --agent with one of {', '.join(map(repr, speakers[:6]))}"
    return f"it reads as a conversation with {flags}"


def refuse_mail(source: Source) -> None:
    """A mail's headers look like a chat's labels."""
    if (headers := _MAIL.match(source.head)) and _MAIL_HEADER.search(headers[0]):
        raise Unrecognised(source.name, f"is mail (mbox or eml), which is not read; {_AS_TABLE}")


def unknown_format(source: Source) -> Unrecognised:
    if _PAGE.match(source.head):
        fix = f"it is a web page without a table; {_AS_TABLE}, or as {_AS_CHAT}"
    elif _LOG.search(source.head):
        fix = f"it is a program's log, with no speaker right after the level; {_AS_TABLE}"
    else:
        fix = f"for a table name its columns with --map, or save it as {_AS_CHAT}"
    return Unrecognised(source.name, f"is in no known format; {fix}")
