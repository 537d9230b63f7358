"""The check of what came out of a file: it mends what is plain, and marks what is doubtful.

Some faults show only in a file as a whole, such as that no agent speaks anywhere. So a file's
transcripts are held back until one of them has both sides, which is usually the first.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from evalkit.readers.base import Doubtful, Format, Item, doubted
from evalkit.readers.doubts import AS_IT_IS, signs, unread_text
from evalkit.readers.source import Origin
from evalkit.support.errors import InputError
from evalkit.transcript import SPOKEN, Transcript, Turn

Read = tuple[Item, Origin, str]
"""A transcript or an error, where it comes from, and its format."""

_HELD = 500
_SAMPLED = 10
_LONGEST_GREETING = 200


class _File:
    """What is known of one file so far."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.seen = 0
        self.sound = False
        self.doubt = ""
        self.answerer: str | None = None
        """The speaker who was taken as the agent; `system` for the turns of that role."""


def checked(stream: Iterable[Read]) -> Iterator[Read]:
    """`stream`, with a `Doubtful` in place of each transcript that must not be scored."""
    files: dict[str, _File] = {}
    file = _File(Origin(""))
    held: list[Read] = []
    # A chat that nobody answered is a file of its own in a folder of chats, and is no misreading.
    unanswered: list[Read] = []
    any_sound = False
    for read in stream:
        item, origin, format = read
        if isinstance(item, InputError):
            yield read
            continue
        if origin.name != file.origin.name:
            if _is_unanswered(held) and len(unanswered) < _HELD:
                unanswered += held
            else:
                yield from _decided(held, file)
            held, file = [], files.get(origin.name) or _File(origin)
            files[origin.name] = file
        if format not in Format.TRUSTED and not file.sound:
            _mend(item, file.answerer)
            file.sound = _has_both_sides(item) or "*" in origin.hints.roles
        if any_sound := any_sound or file.sound:
            yield from (_looked_at(each, _File(each[1])) for each in unanswered)
            unanswered = []
        if file.sound or (format in Format.TRUSTED and not held):
            yield from (_looked_at(each, file) for each in held)
            held = []
            yield _looked_at(read, file)
        else:
            held.append(read)
            if len(held) == _HELD or file.doubt:
                yield from _decided(held, file)
                held = []
    if any_sound and _is_unanswered(held):
        file.sound = True
    for each in unanswered:
        yield from _decided([each], _File(each[1]))
    yield from _decided(held, file)


def _has_both_sides(transcript: Transcript) -> bool:
    roles = {turn.role for turn in transcript.turns}
    return "customer" in roles and bool(roles & {"agent", "tool_call"})


def _is_unanswered(held: list[Read]) -> bool:
    if len(held) != 1 or isinstance(only := held[0][0], InputError):
        return False
    spoken = {turn.role for turn in only.turns if turn.role in SPOKEN}
    if held[0][2] in Format.HELPDESKS and spoken == {"agent"}:
        return True
    return spoken == {"customer"} and not _answerer([only], held[0][1])


def _decided(held: list[Read], file: _File) -> Iterator[Read]:
    """The transcripts of a file in which, so far, no conversation has both sides."""
    found = [
        t for t, _, format in held if isinstance(t, Transcript) and format not in Format.TRUSTED
    ]
    if found and not (file.sound or file.doubt):
        file.answerer = _answerer(found, file.origin)
        file.sound = file.answerer is not None
        file.doubt = "" if file.sound else _missing_side(found, file.origin)
    for read in held:
        item, origin, format = read
        if file.sound or format in Format.TRUSTED or isinstance(item, InputError | Doubtful):
            yield _looked_at(read, file)
        else:
            yield doubted(item, origin.name, file.doubt), origin, format


def _answerer(transcripts: list[Transcript], origin: Origin) -> str | None:
    """Who answers the customer throughout, if that is `system` or a word such as `wizard`."""
    if origin.hints.roles or any(t.role == "agent" for each in transcripts for t in each.turns):
        return None
    answers = [
        "system" if turn.role == "system" else turn.speaker or ""
        for transcript in transcripts
        for before, turn in pairwise(transcript.turns)
        if before.role == "customer" and turn.role in ("system", "unknown")
    ]
    if len(set(answers)) != 1 or 2 * len(answers) < len(transcripts):
        return None
    name = answers[0]
    if name == "system":  # once, it may be the notice that nobody is there
        return name if len(answers) > 1 else None
    return name if name.isalpha() and len(name) > 2 and (name.islower() or name.isupper()) else None


def _mend(transcript: Transcript, answerer: str | None) -> None:
    for index, turn in enumerate(transcript.turns if answerer else ()):
        if turn.role == "unknown" and turn.speaker == answerer:
            turn.role = "agent"
        elif turn.role == answerer and (index or not _is_prompt(turn)):
            turn.role, turn.speaker = "agent", turn.speaker or answerer


def _is_prompt(turn: Turn) -> bool:
    return len(turn.text) > _LONGEST_GREETING or turn.text.startswith(
        ("You are", "Du bist", "你是")
    )


def _missing_side(transcripts: list[Transcript], origin: Origin) -> str:
    turns = [turn for transcript in transcripts for turn in transcript.turns]
    roles = {turn.role for turn in turns}
    if len(turns) == len(transcripts) > 1 and (len(roles) > 1 or "unknown" in roles):
        return "every transcript has one turn; name the column that joins them with --map id=COLUMN"
    if {"agent", "customer"} <= roles:
        return "no transcript has both sides; name the column that joins them with --map id=COLUMN"
    if "unknown" in roles:
        return _unknown_speakers(turns, origin)
    if roles & {"agent", "tool_call"}:
        fix = "name the customer with --map customer=NAME, or the questions with --map question=KEY"
        return f"no customer speaks anywhere; {fix}; {AS_IT_IS}"
    fix = "name the agent with --agent NAME, or the answers with --map answer=KEY"
    return f"no agent speaks anywhere; {fix}; {AS_IT_IS}"


def _unknown_speakers(turns: list[Turn], origin: Origin) -> str:
    names = list(dict.fromkeys(t.speaker for t in turns if t.role == "unknown" and t.speaker))
    if not names:
        return (
            "no speakers are named, so the agent is not known; export it with speakers and name "
            "one with --agent, or say --agent '*' if all is theirs"
        )
    agents = [repr(name) for name, role in origin.hints.roles.items() if role == "agent"]
    unmatched = agents and all(turn.role != "agent" for turn in turns)
    return (
        f"the role of {', '.join(map(repr, names[:6]))} is not known; name the agent with --agent "
        "NAME (once for each agent, or the column of their names), and others with "
        "--map customer=NAME"
        + (f"; none of them is {' or '.join(agents[:6])}" if unmatched else "")
    )


def _may_hide_the_agent(turns: list[Turn]) -> bool:
    """Whether several speak, and none of them is known as the agent."""
    voices = {(turn.role, turn.speaker) for turn in turns if turn.role in SPOKEN}
    return len(voices) > 1 and all(role != "agent" for role, _ in voices)


def _place(transcript: Transcript, origin: Origin) -> str:
    return f"{origin.name}, transcript {transcript.id}"


def _looked_at(read: Read, file: _File) -> Read:
    """One transcript of a file that is sound as a whole."""
    transcript, origin, format = read
    if isinstance(transcript, InputError | Doubtful):
        return read
    _mend(transcript, file.answerer)
    if any(turn.role == "unknown" for turn in transcript.turns):
        cause = _unknown_speakers(transcript.turns, origin)
        if format not in Format.TRUSTED and _may_hide_the_agent(transcript.turns):
            return doubted(transcript, _place(transcript, origin), cause), origin, format
        origin.warn("speakers", cause)
    if format in Format.TRUSTED:
        return read
    file.seen += 1
    found = [*signs(transcript, origin, format)]
    if file.seen <= _SAMPLED:
        found += unread_text(transcript)
    for sign in found:
        place = _place(transcript, origin)
        if sign.grave:
            return doubted(transcript, place, f"{sign.cause}; {AS_IT_IS}"), origin, format
        origin.warn(sign.kind, f"{place}: {sign.cause}")
    return read
