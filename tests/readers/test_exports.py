"""What helpdesks and bot platforms keep between, around and below the messages."""

import json

import pytest

from evalkit.readers.account import Account
from tests.readers.reading import load, said, salvage, write
from tests.readers.test_structure import TALK, TEXTS, each, lines


def read(content, **options):
    found, errors = salvage(write(content), doubtful="error", **options)
    assert errors == []
    return [said(transcript) for transcript in found]


def listed(messages):
    return {"id": "c", "messages": messages}


def as_rows(messages):
    return tuple({"conversation_id": "c"} | message for message in messages)


CHAT = each(lambda who, text: {"from": who, "type": "text", "content": text}, ("user", "operator"))
BETWEEN = {
    "an event's data": ({"type": "event", "content": {"state": "closed"}}, []),
    "an event's data as text": ({"type": "verbose", "content": '{"step": "done"}'}, []),
    "a service event": ({"type": "service", "content": ""}, []),
    "an empty event of any type": ({"type": "handover", "content": ""}, []),
    "an event's words": ({"type": "activity", "content": "Ben left."}, ["system: Ben left."]),
    "data of any type": ({"type": "rating", "content": '{"stars": 4}'}, ['system: {"stars": 4}']),
    "a call": ({"type": "function_call", "content": '{"name": "track", "arguments": {"n": 7}}'},
               ['tool_call track: {"n": 7}']),
    "a result": ({"type": "tool_output", "content": "due"}, ["tool_result: due"]),
    "a suggested question": (
        {"role": "assistant", "type": "follow_up", "content_type": "text", "content": "And fees?"},
        ["note: And fees?"]),
    "a follow-up": ({"type": "follow_up", "content": "Did it come?"}, ["agent: Did it come?"]),
    "for agents only": ({"visibility": "agents", "content": "Late."}, ["note: Late."]),
    "a picture": ({"type": "image", "image": {"id": 3}}, ["agent: [image]"]),
    "a structured answer": ({"role": "assistant", "type": "final", "content": '{"ok": 1}'},
                            ['agent: {"ok": 1}']),
}  # fmt: skip


@pytest.mark.parametrize("shape", [listed, as_rows])
@pytest.mark.parametrize(("item", "turns"), BETWEEN.values(), ids=BETWEEN)
def test_the_type_tells_what_is_no_speech(item, turns, shape):
    account = Account()
    assert read(shape([*CHAT, {"from": "operator"} | item]), account=account) == [TALK + turns]
    assert account.left_out.total() == (not turns)


def test_a_column_of_types_is_the_messages_only_if_it_says_so():
    rows = "id,role,type,text\n" + lines("1,{},TYPE,{}\n")
    assert read(rows.replace("TYPE", "Event")) == [TALK]
    closed = rows.replace("TYPE", "message") + "1,Bot,event,Closed.\n"
    assert read(closed) == [[*TALK, "system: Closed."]]


def test_settings_among_many_events_are_no_speech():
    steps = [{"event": "action", "name": "wait"}] * 4
    steps.append({"event": "slot", "name": "topic", "value": "late parcel"})
    spoken = each(lambda who, text: [*steps, {"event": who, "text": text}], ("user", "bot"))
    events = [event for group in spoken for event in group]
    trackers = [{"sender_id": n, "latest": {"text": TEXTS[2]}, "events": events} for n in "ab"]
    assert read(trackers) == [TALK, TALK]


def test_a_sentence_in_styled_runs_is_one_line():
    runs = ["It arrives ", {"type": "bold", "text": "tomorrow"}, "."]
    assert read(listed([*CHAT[:3], {"from": "operator", "text": runs}])) == [TALK]


SENT = each(
    lambda who, text: {"message_type": who[0], "sender": {"type": who[1]}, "content": text},
    ((0, "contact"), (1, "user")),
)


def test_a_message_that_nobody_sent_is_the_systems():
    notice = {"message_type": 2, "content": "Ben took over."}
    bot = {"message_type": 1, "sender": {"type": "agent_bot"}, "content": "Bye."}
    assert read(listed([*SENT, notice])) == [[*TALK, "system: Ben took over."]]
    for shape in (listed, as_rows):
        coded = [m | {"content_type": "text", "private": False} for m in (*SENT, notice, bot)]
        assert read(shape(coded)) == [[*TALK, "system: Ben took over.", "agent: Bye."]]


QUOTED = {
    "marked": f"\n\n> {TEXTS[1]}",
    "under a header": f"\n\nOn 2 March 2026, Ben wrote:\n> Sorry. Which\n> order is it?"
        f"\n>> {TEXTS[0]}",
    "in German": f"\nAm 02.03.2026 um 09:00 schrieb Ben:\n{TEXTS[1]}",
    "under fields": f"\n\nFrom: Ben\nSent: Monday\nTo: Ana\n\n{TEXTS[1]}",
}  # fmt: skip
KEPT = {
    "an answer between": f"\n> {TEXTS[1]}\nThe blue one.",
    "a mail that is nowhere else": "\n\nOn 1 March 2026, Shop wrote:\n> It has shipped.",
    "a passage that is pointed to": f" You asked:\n> {TEXTS[1]}",
}


def mails(below, **fields):
    return [*CHAT[:2], CHAT[2] | {"content": TEXTS[2] + below} | fields, CHAT[3]]


@pytest.mark.parametrize("below", QUOTED.values(), ids=QUOTED)
def test_earlier_mail_is_not_said_again(below):
    assert read(listed(mails(below))) == [TALK]


@pytest.mark.parametrize("below", KEPT.values(), ids=KEPT)
def test_a_quotation_that_says_something_stays(below):
    assert read(listed(mails(below)))[0][2] == TALK[2] + below


@pytest.mark.parametrize("shape", [listed, as_rows])
def test_a_stripped_text_shows_the_quotation_and_the_signature_stays(shape):
    found = read(shape(mails("\nAna\n\n> It has shipped.", stripped_text=TEXTS[2])))
    assert found[0][2] == f"{TALK[2]}\nAna"


def rounds(make):
    return [make(TEXTS[n], TEXTS[n + 1]) | {"at": f"2026-03-02T09:0{n}:00Z"} for n in (0, 2)]


def enveloped(question, answer):
    result = {"text": question, "replies": [], "responseMessages": [{"text": {"text": [answer]}}]}
    return {"request": {"input": {"text": question}, "lang": "en"}, "response": {"result": result}}


def people(make):
    return each(make, ("U1", "U2"))


PROFILES = {"U1": {"real_name": "Ana Ruiz"}, "U2": {"real_name": "Ben Ott (Shop Support)"}}
THREAD = people(lambda who, text: {"user": who, "text": text, "user_profile": PROFILES[who]})
JOINED = {"user": "U1", "subtype": "channel_join", "text": "U1 has joined"}
THREADS = [JOINED, *(message | {"thread_ts": name} for message in THREAD for name in "12")]
SHOP = "".join(
    f"--------{name}--------\n" + lines("{}(2026-03-02 09:00:00): {}\n", (name, "山茶小铺:阿青"))
    for name in ("tb1", "tb2")
)
CELL = "<p>Chat Origin: Web</p><p>Agent Ben O</p>" + lines("( 9s ) {}: {}<br>", ("Ana", "Ben O"))
TWICE = {
    "rounds in a record with an id": [
        {"session_id": name, "qa": rounds(lambda q, a: {"question": q, "answer": a})}
        for name in "ab"],
    "nested rounds, newest first": {"conversations": [
        {"name": name, "interactions": rounds(enveloped)[::-1]} for name in "ab"]},
    "nested rounds with an id each": tuple(
        row | {"session_id": name} for row in rounds(enveloped) for name in "ab"),
    "threads with profiles": THREADS,
    "threads on a page": {"messages": THREADS, "has_more": False},
    "customers on a page": {"has_more": False, "rows": [
        message | {"user_id": name} for name in ("ana", "bo") for message in CHAT]},
    "codes for the origin": {"msg_list": [
        message | {"external_userid": name} for name in "ab" for message in each(
            lambda who, text: {"msgid": text, "origin": who, "msgtype": "text",
                               "text": {"content": text}}, (3, 5))]},
    "a shop's account": SHOP,
    "HTML in a cell": "Id,EndedBy,Body\n" + f"1,Visitor,{CELL}\n2,Visitor,{CELL}\n",
    "clocks on one line": "Id,Closed by,Body\n" + "".join(
        f"{n},Agent,{lines('[09:00] {}: {} ')}\n" for n in (1, 2)),
    "XML": "<?xml version='1.0'?><all>" + "".join(
        f"<chat id='{n}'>{lines('<line from={!r}>{}</line>')}</chat>" for n in (1, 2)) + "</all>",
    "XML with a tag for each side": "<?xml version='1.0'?><all>" + "".join(
        f"<chat><id>{n}</id>{lines('<{0}>{1}</{0}>')}</chat>" for n in (1, 2)) + "</all>",
}  # fmt: skip


@pytest.mark.parametrize("content", TWICE.values(), ids=TWICE)
def test_two_sound_conversations(content):
    assert read(content) == [TALK, TALK]


def test_rounds_keep_their_documents_and_calls():
    step = {"tool": "track", "tool_input": '{"n": 7}', "observation": "due"}
    data = rounds(
        lambda q, a: (
            {"conversation_id": "c", "query": q, "answer": a, "agent_thoughts": []}
            | {"retriever_resources": [{"content": f"On: {a}"}]}
        )
    )
    data[1]["agent_thoughts"] = [{"tool": ""}, step]
    (found,) = load({"data": data})
    assert said(found) == [
        *TALK[:3],
        'tool_call track: {"n": 7}',
        "tool_result track: due",
        TALK[3],
    ]
    assert found.context == [f"On: {TEXTS[1]}", f"On: {TEXTS[3]}"]


def test_the_results_of_a_session_stay_separate_cases():
    cases = rounds(lambda q, a: {"question": q, "answer": a})
    assert read({"session_id": "run", "results": cases}) == [TALK[:2], TALK[2:]]


def test_an_object_that_answers_a_plain_question_stays_json():
    answer = {"answer": TEXTS[1], "sure": True}
    assert read({"question": TEXTS[0], "answer": answer}) == [
        [TALK[0], f"agent: {json.dumps(answer)}"]
    ]


def test_participants_beside_a_thread_with_notices():
    events = people(lambda who, text: {"author_id": who, "type": "message", "text": text})
    events.append({"type": "system_message", "text": "Archived."})
    users = [{"id": "U1", "type": "customer"}, {"id": "U2", "type": "agent"}]
    chat = {"users": users, "thread": {"events": events}}
    assert read({"chats": [chat]}) == [[*TALK, "system: Archived."]]


def test_a_tried_reading_that_is_sound_is_taken():
    account = Account()
    log = each(lambda who, text: {"k": who, "text": text}, "QA")
    assert read({"log": log}, account=account) == [TALK]
    assert account.found["chat"] == "log"


UNREAD = {
    "is mail": "From: Ana <a@x.example>\nTo: Ben\nMessage-ID: <1@x.example>\n\nHi\n",
    "a web page without a table": "<!DOCTYPE html>\n<html><body><b>Ana</b> Hi</body></html>",
    "a program's log": lines("2026-03-02 09:00:00 INFO app.chat [id=7] {}: {}\n"),
    "is not valid XML": "<?xml version='1.0'?><a><b></a>",
    "declares entities": "<?xml version='1.0'?><!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>",
}


@pytest.mark.parametrize("cause", UNREAD)
def test_a_refusal_names_the_true_cause(cause):
    found, (error,) = salvage(write(UNREAD[cause]))
    assert (found, cause in error) == ([], True)


@pytest.mark.parametrize("kind", ["Event", "Suggestion", "System"])
def test_a_type_that_both_sides_share_throughout_is_the_tickets(kind):
    rows = tuple(
        {"ticket_id": ticket, "type": own, "role": role, "text": text}
        for ticket, own in ((1, kind), (2, "Billing"))
        for role, text in (("customer", "Hi"), ("agent", "Hello"))
    )
    assert [said(each) for each in load(rows)] == [["customer: Hi", "agent: Hello"]] * 2
