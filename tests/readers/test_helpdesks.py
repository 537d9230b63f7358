"""Zendesk, Intercom and Amazon Connect."""

import pytest

import evalkit
from tests.readers.reading import HELLO, load, said, write

TICKET = {"id": 7, "requester_id": 1, "assignee_id": 2, "subject": "Late", "description": "Hi"}
COMMENTS = [
    {"id": n, "author_id": author, "public": public, "body": body,
     "created_at": f"2026-03-02T09:0{n}:00Z"}
    for n, (author, public, body) in enumerate(
        [(1, True, "Hi"), (2, False, "Odd"), (2, True, "Hello")], 1)
]  # fmt: skip
OTHER = TICKET | {"id": 8, "requester_id": 2}
EXPORT = {"id": 7, "subject": "Late", "requester": {"id": 1, "name": "Ana"}, "comments": COMMENTS}
AUDITS = [{"ticket_id": 7, "events": [{"type": "Change", "value": "open"}, c]} for c in COMMENTS]
ZENDESK = {
    "export": {"a.json": (EXPORT,)},
    "side by side": {"a.json": {"ticket": TICKET, "comments": COMMENTS[::-1]}},
    "inside": {"a.json": {"tickets": [TICKET | {"comments": COMMENTS}], "next_page": None}},
    "two files": {"a.json": {"comments": COMMENTS}, "b.json": {"ticket": TICKET}},
    "by name": {"x.json": {"ticket": TICKET}, "x_comments.json": {"comments": COMMENTS},
                "y.json": {"ticket": OTHER}},
    "by id, in pages": {"tickets.json": {"tickets": [TICKET, OTHER]},
                        "comments/7-1.json": {"comments": COMMENTS[:2]},
                        "comments/7-2.json": {"comments": COMMENTS[1:]}},
    "audits": {"a.json": {"results": [TICKET, OTHER]}, "b.json": {"audits": AUDITS}},
    "a bare list": {"a.json": {"ticket": TICKET}, "b.json": COMMENTS},
    "users only": {"7.json": {"comments": COMMENTS, "users": [
        {"id": 1, "name": "Ana", "role": "end-user"}, {"id": 2, "name": "Ben", "role": "admin"}]}},
}  # fmt: skip


@pytest.mark.parametrize("files", ZENDESK.values(), ids=ZENDESK)
def test_zendesk(files):
    for name, content in files.items():
        write(content, name)
    read = {transcript.id: transcript for transcript in evalkit.read(".")}
    assert said(read["7"]) == ["customer: Hi", "note: Odd", "agent: Hello"]
    assert read.keys() <= {"7", "8"}


def test_zendesk_comments_alone_do_not_say_who_asked(caplog):
    assert [t.role for t in load({"comments": COMMENTS})[0].turns] == ["unknown", "note", "unknown"]
    assert "--agent" in caplog.text
    assert said(load({"comments": COMMENTS}, agent="2")[0])[::2] == HELLO


def test_zendesk_ticket_alone(caplog):
    (transcript,) = load({"ticket": TICKET})
    assert (said(transcript), transcript.metadata) == (HELLO[:1], {"subject": "Late", "agent": "2"})
    assert "only its description" in caplog.text


def test_someone_on_copy_is_no_agent():
    comments = [COMMENTS[0] | {"author_id": 3, "attachments": [{"file_name": "a.png"}]}]
    ticket = TICKET | {"email_cc_ids": [3], "comments": comments}
    assert said(load(ticket)[0]) == ["customer: Hi\n[file: a.png]"]


def test_collaborators_are_customers_unless_they_follow_the_ticket():
    comments = [COMMENTS[0] | {"author_id": 3}, COMMENTS[2] | {"author_id": 4}]
    ticket = TICKET | {"collaborator_ids": [3, 4], "follower_ids": [4], "comments": comments}
    assert said(load(ticket)[0]) == HELLO


def test_a_live_chat_in_one_comment():
    body = "(09:00:01) Ana: Hi\n(09:00:10) Ben: Hello"
    chat = COMMENTS[0] | {"author_id": -1, "body": body, "via": {"channel": "chat_transcript"}}
    users = [
        {"id": 1, "name": "Ana", "role": "end-user"},
        {"id": 2, "name": "Ben", "role": "agent"},
    ]
    assert said(load({"ticket": TICKET, "comments": [chat], "users": users})[0]) == HELLO


def part(kind, author, body):
    return {"part_type": kind, "body": body, "author": {"type": author, "name": "Ben"}}


INTERCOM = {
    "type": "conversation", "id": "7", "created_at": 1772463900,
    "custom_attributes": {"plan": "pro"},
    "source": {"body": "<p>Tom &amp; I</p><p>wait<br><img src='a'></p>",
               "author": {"type": "lead"}},
    "conversation_parts": {"conversation_parts": [
        part("assignment", "bot", None), part("note", "admin", "<p>Odd</p>"),
        part("close", "admin", '<p>See <a href="https://a.example">this</a></p>'),
    ]},
}  # fmt: skip


@pytest.mark.parametrize(
    "content", [INTERCOM, {"type": "conversation.list", "conversations": [INTERCOM]}]
)
def test_intercom(content):
    (transcript,) = load(content)
    opening, answer = "customer: Tom & I\nwait\n[image]", "agent: See this (https://a.example)"
    assert said(transcript) == [opening, "note: Odd", answer]
    assert (transcript.id, transcript.metadata) == ("7", {"plan": "pro", "agent": "Ben"})
    assert transcript.turns[0].time.isoformat() == "2026-03-02T15:05:00+00:00"


VOICE = [
    {"ParticipantId": "c", "Content": "Hi", "BeginOffsetMillis": 0},
    {"ParticipantId": "a", "Content": "Hello", "BeginOffsetMillis": 1500},
]
ROLES = [{"ParticipantId": r[0].lower(), "ParticipantRole": r} for r in ("CUSTOMER", "AGENT")]
SPOKEN = [item | role for item, role in zip(VOICE, ROLES, strict=True)]
JOINED = {"Type": "EVENT", "ParticipantRole": "AGENT", "AbsoluteTime": "2026-03-02T09:00:00Z"}
CONNECT = [
    {"Participants": ROLES, "Transcript": VOICE},
    {"Transcript": [JOINED, *SPOKEN]},
    {"Segments": [{"Categories": {}}, *({"Transcript": item} for item in SPOKEN)]},
]


@pytest.mark.parametrize("content", CONNECT)
def test_amazon_connect(content):
    (transcript,) = load(content | {"CustomerMetadata": {"ContactId": "7"}})
    assert (transcript.id, said(transcript)) == ("7", HELLO)
    assert [turn.offset for turn in transcript.turns] == [0, 1.5]


def test_a_lex_bot_is_an_agent():
    item = {"ParticipantRole": "SYSTEM", "DisplayName": "BOT", "Content": "Hello"}
    assert said(load({"Transcript": [item]})[0]) == HELLO[1:]


def test_whoever_left_a_note_is_not_the_agent_in_the_metadata():
    note = part("note", "admin", "Odd") | {"author": {"type": "admin", "name": "Cy"}}
    parts = {"conversation_parts": [part("comment", "admin", "Hello"), note]}
    assert load(INTERCOM | {"conversation_parts": parts})[0].metadata["agent"] == "Ben"
