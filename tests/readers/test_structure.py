"""Layouts that no list of names covers. The values tell what is what."""

import json

import pytest

from tests.readers.reading import load, said, salvage, write

TEXTS = [
    "Where is my parcel?", "Sorry. Which order is it?", "It is order 7.", "It arrives tomorrow."
]  # fmt: skip
TALK = [f"{('customer', 'agent')[n % 2]}: {text}" for n, text in enumerate(TEXTS)]


def each(message, sides=("user", "assistant")):
    """The four turns, each made by `message(side, text)`."""
    return [message(sides[n % 2], text) for n, text in enumerate(TEXTS)]


def lines(pattern, sides=("User", "Bot")):
    return "".join(each(pattern.format, sides))


MESSAGES = each(lambda role, text: {"role": role, "content": text})
PEOPLE = [{"id": "u1", "type": "customer"}, {"id": "u2", "type": "agent"}]
ONE = {
    "a turn's text is called transcript": each(
        lambda who, text: {"speaker_role": who, "transcript": text}, ("caller", "agent")),
    "messages in a cell of any name": 'id,user_request,blob\n1,Asks about a parcel,"{}"'.format(
        json.dumps(MESSAGES).replace('"', '""')),
    "a chat under any key": {"chosen": lines("{}: {}\n"), "rank": 1},
    "member and advocate": 'id,words\n1,"{}"'.format(lines("{}: {}\n", ("MEMBER", "ADVOCATE"))),
    "Q and A": lines("{}: {}\n", "QA"),
    "external and internal": {"phrases": each(
        lambda who, text: {"participantPurpose": who, "text": text}, ("external", "internal"))},
    "contact and user": {"payload": each(
        lambda who, text: {"sender": {"type": who}, "content": text}, ("contact", "user"))},
    "a list of the participants": {"users": PEOPLE, "thread": {"events": each(
        lambda who, text: {"author_id": who, "text": text}, ("u1", "u2"))}},
    "the agent beside the list": {"agent": {"name": "Ben Ott"}, "messages": each(
        lambda who, text: {"speaker": who, "text": text}, ("Ana", "Ben"))},
    "a list of speakers": {"id": 1, "speakers": ["user", "bot"] * 2, "utterances": TEXTS},
    "a list for each field": {"id": 1, "turns": {"speaker": ["user", "bot"] * 2, "text": TEXTS}},
    "a list for each side": {"id": 1, "user_messages": TEXTS[::2], "bot_responses": TEXTS[1::2]},
    "nested rounds": {"dial": [
        {"usr": {"transcript": TEXTS[n]}, "sys": {"sent": TEXTS[n + 1]}} for n in (0, 2)]},
    "rounds with one id": {"data": [
        {"conversation_id": "c", "query": TEXTS[n], "answer": TEXTS[n + 1], "files": []}
        for n in (0, 2)]},
    "a reply that the history ends in": {"messages": MESSAGES, "output": MESSAGES[-1]},
    "an envelope": tuple({"type": "item", "payload": message} for message in MESSAGES),
    "HTML bodies": each(lambda who, text: {"ticket_id": 3, "role": who, "body": f"<p>{text}</p>"}),
    "a recipient's role": "to_type,from_type,text\n" + "".join(
        each("{},{}\n".format, ("agent,customer", "customer,agent"))),
    "numbered newest first": {"messages": [m | {"index": n} for n, m in enumerate(MESSAGES)][::-1]},
    "nested replies": {"messages": [MESSAGES[n] | {"replies": [MESSAGES[n + 1]]} for n in (0, 2)]},
    "a reply beside each message": {"messages": [
        MESSAGES[n] | {"response": TEXTS[n + 1]} for n in (0, 2)]},
    "the label in the text's cell": "chat_id,text\n" + lines("1,{}: {}\n"),
    "a title above rows without a header": "Export\n" + lines("{}\t{}\tASK\n"),
    "a logger's lines": lines("2026-03-02 09:00:00,123 - chat - INFO - {}: {}\n"),
    "a root logger's lines": lines("INFO:root:{}: {}\n"),
    "a round a line": "".join(f"User: {TEXTS[n]} | Bot: {TEXTS[n + 1]}\n" for n in (0, 2)),
    "a chat template": {"text": lines("<|im_start|>{}\n{}<|im_end|>\n", ("user", "assistant"))},
    "headings on one line": {"text": lines("### {}: {}", ("Human", "Assistant"))},
}  # fmt: skip


@pytest.mark.parametrize("content", ONE.values(), ids=ONE)
def test_one_sound_conversation(content):
    read, errors = salvage(write(content), doubtful="error")
    assert ([said(transcript) for transcript in read], errors) == ([TALK], [])


TWO = {
    "senders and recipients": "sender,receiver,message\n" + "".join(
        lines("{},{}\n", (f"{name},support", f"support,{name}")) for name in ("ana", "bo")),
    "one list for all customers": {"logs": [
        message | {"user_id": name} for message in MESSAGES for name in ("ana", "bo")]},
}  # fmt: skip


@pytest.mark.parametrize("content", TWO.values(), ids=TWO)
def test_a_conversation_for_each_customer(content):
    assert [(t.id, said(t)) for t in load(content)] == [("ana", TALK), ("bo", TALK)]


@pytest.mark.parametrize(
    "names",
    [("Kundenanliegen", "Rückmeldung des Supports"), ("message", "bot_reply_text"),
     ("customer_msg", "text")],
)  # fmt: skip
def test_a_word_in_a_name_tells_the_side(names):
    rows = [names, TEXTS[:2], TEXTS[2:]]
    table = "\n".join(map(";".join, rows))
    records = tuple(dict(zip(names, row, strict=True)) for row in rows[1:])
    for content in (table, records):
        assert [said(transcript) for transcript in load(content)] == [TALK[:2], TALK[2:]]


CALLS = {
    "parts without a type": [
        {"source": "user", "content": "Hi"},
        {"source": "assistant", "content": [{"name": "track", "arguments": '{"order": 7}'}]},
        {"source": "assistant", "content": [{"call_id": "1", "content": "tomorrow"}]}],
    "Pydantic AI": [
        {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": "Hi"}]},
        {"kind": "response", "parts": [
            {"part_kind": "tool-call", "tool_name": "track", "args": {"order": 7}}]},
        {"kind": "request", "parts": [{"part_kind": "tool-return", "content": "tomorrow"}]}],
    "results in a later message": [
        {"role": "user", "message": "Hi"},
        {"role": "agent", "tool_calls": [{"tool_name": "track", "params_as_json": '{"order": 7}'}]},
        {"role": "agent", "message": None, "tool_results": [{"result_value": "tomorrow"}]}],
    "roles for calls": [
        {"role": "user", "message": "Hi"},
        {"role": "tool_calls", "toolCalls": [{"name": "track", "arguments": {"order": 7}}]},
        {"role": "tool_call_result", "result": "tomorrow"}],
}  # fmt: skip


@pytest.mark.parametrize("messages", CALLS.values(), ids=CALLS)
def test_calls_and_results_are_known_by_their_shape(messages):
    (transcript,) = load({"messages": messages})
    assert [f"{turn.role}: {turn.text}" for turn in transcript.turns] == [
        "customer: Hi", 'tool_call: {"order": 7}', "tool_result: tomorrow"]  # fmt: skip


def test_a_part_of_no_known_kind_keeps_its_text():
    (found,) = load({"messages": [{"role": "user", "content": [{"type": "bold", "text": "Hi"}]}]})
    assert said(found) == ["customer: Hi"]


LONG = lines("{}: {}\n") * 4
REFUSED = {
    "no agent": (lines("{}: {}\n", ("Customer", "Customer")), "no agent speaks anywhere"),
    "no customer": (lines("{}: {}\n", ("Agent", "Agent")), "no customer speaks anywhere"),
    "names alone": (lines("[{}] {}\n", ("ana", "ben")), "the role of 'ana', 'ben' is not known"),
    "visibility is no role": ("sender,visibility,text\n" + lines(
        "{},{}\n", ("Ana,external", "Ben,internal")), "the role of 'Ana' is not known"),
    "one turn each": (tuple({"messages": [m]} for m in MESSAGES), "every transcript has one turn"),
    "chats run together": (lines("{}: {}\n") * 6, "holds the whole file, and seems several"),
    "times run backwards": ({"messages": [
        MESSAGES[n] | {"time": f"2026-03-02T{(15, 12, 14, 11)[n]}:00"} for n in range(4)]},
        "its times run backwards"),
    "JSON as speech": ({"question": {"a": "Where is it?", "b": 2}, "answer": "Here."},
                       "JSON stands as the words of the customer"),
    "base64": ({"question": "V2hlcmUgaXMgaXQ/", "answer": "VG9tb3Jyb3cu"}, "base64 stands"),
    "labels inside": (f'id,role,text\n1,user,"{LONG}"\n1,agent,Bye', "inside another speaker"),
    "a chat in the metadata": ({"question": "Hi", "answer": "Hello", "log": LONG},
                               "if that is the conversation, say --map chat=log"),
    "an expected answer is no answer": (
        "Customer_Message,Expected_Agent_Response\n" + ",".join(TEXTS[:2]), "not those of a chat"),
}  # fmt: skip


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_what_is_doubtful_is_not_scored(content, cause):
    read, errors = salvage(write(content, "input.csv"), doubtful="error")
    assert (read, cause in errors[0]) == ([], True)


def test_a_record_on_the_line_of_the_header_is_reported():
    glued = 'question,answer,length2026-03-02 09:00,Hi,"' + "Well,\nlet me see. " * 9 + '"\n'
    read, errors = salvage(write(glued + "Hi,Hello,5\n", "input.csv"))
    assert (len(read), errors) == (1, ["input.csv:1: a record stands on the header's line"])


ADVISED = {
    "--map question=2 --map answer=3": "".join(
        f"2026-03-02 09:0{n},{TEXTS[n]},{TEXTS[n + 1]}\n" for n in (0, 2)),
    "--map question=Description --map answer=Resolution": "Nr,Description,Resolution\n" + "".join(
        f"{n},{TEXTS[n]},{TEXTS[n + 1]}\n" for n in (0, 2)),
    "--map chat=log, and --agent with one of 'A', 'B'": {
        name: {"log": [{"text": text} for text in TEXTS]} for name in ("d1", "d2")},
}  # fmt: skip


@pytest.mark.parametrize("flags", ADVISED)
def test_the_advised_flags_read_the_file(flags):
    path = write(ADVISED[flags], "input.json" if "chat" in flags else "input.csv")
    _, (error,) = salvage(path)
    assert error.endswith(f"it reads as a conversation with {flags}")
    pairs = [word for word in flags.split(",")[0].split() if "=" in word]
    read, errors = salvage(path, map=pairs, agent="B", doubtful="error")
    assert (said(read[0])[:2], errors) == (TALK[:2], [])


def test_what_stands_beside_a_question_and_its_answer_is_read():
    asked = {"question": TEXTS[2], "answer": TEXTS[3]}
    assert said(load(asked | {"history": "User: {}\nBot: {}".format(*TEXTS)})[0]) == TALK
    for calls in (
        {"tool_calls": [{"name": "track", "arguments": {"order": 7}, "result": "tomorrow"}]},
        {"intermediate_steps": [[{"tool": "track", "tool_input": {"order": 7}}, "tomorrow"]]},
    ):
        tracked = ['tool_call track: {"order": 7}', "tool_result track: tomorrow"]
        assert said(load(asked | calls)[0]) == [TALK[2], *tracked, TALK[3]]


def test_speech_that_reached_no_turn_is_named(caplog):
    load({"question": TEXTS[0], "answer": TEXTS[1], "follow_up_answer": TEXTS[3]})
    assert "the text in 'follow_up_answer' reached no turn" in caplog.text


def test_a_first_line_that_comes_again_parts_chats():
    chats = "".join(f"Session of 2026-03-0{day}\n" + lines("{}: {}\n") for day in (2, 3))
    assert [said(transcript) for transcript in load(chats)] == [TALK, TALK]


def test_a_long_call_is_one_conversation():
    call = (f"[00:{n // 60:02}:{n % 60:02}] {TALK[n % 4]}" for n in range(700))
    read, errors = salvage(write("\n".join(call)), doubtful="error")
    assert ([len(transcript.turns) for transcript in read], errors) == ([700], [])


def test_a_team_that_writes_no_full_stop_still_speaks():
    (found,) = load("Agent: Hi.\n" + "Customer: Well?\nRepair team: we will send a new one\n" * 2)
    assert [turn.speaker for turn in found.turns[2::2]] == ["Repair team"] * 2


def test_stacked_exports_with_their_own_column_names_lose_no_words():
    english = "".join(f"{n},customer,Hi,,,\n{n},agent,Hello,,,\n" for n in range(30))
    german = ",,,V1,Kundin,Hallo\n,,,V1,Agent,Guten Tag\n"
    found = load("ticket_id,role,text,Vorgang,Rolle,Nachricht\n" + english + german)
    assert [said(each) for each in found[:30]] == [["customer: Hi", "agent: Hello"]] * 30
    assert (found[30].id, said(found[30])) == ("V1", ["customer: Hallo", "agent: Guten Tag"])


def test_an_empty_column_gives_way_to_one_of_the_same_meaning():
    (found,) = load("id,role,text,body\n1,customer,,Hi\n1,agent,,Hello\n")
    assert said(found) == ["customer: Hi", "agent: Hello"]


def test_a_comment_beside_the_text_is_no_speech():
    (found,) = load("id,role,text,comment\n1,customer,Hi,Checked\n1,agent,,No answer\n")
    assert said(found) == ["customer: Hi", "agent: "]


def test_turns_without_any_text_are_not_scored():
    read, (error,) = salvage(write("id,role,text\n1,customer,\n1,agent,\n"), doubtful="error")
    assert (read, "no turn has any text" in error) == ([], True)


@pytest.mark.parametrize("stray", range(4))
def test_a_row_whose_id_was_typed_in_another_case_stays_in_its_place(stray):
    rows = (f'{"t-1a" if n == stray else "T-1A"},"{TALK[n]}"' for n in range(4))
    (found,) = load("ticket_id,role,text\n" + "\n".join(rows).replace(": ", '","'))
    assert (found.id, said(found)) == ("T-1A", TALK)


def test_whole_conversations_whose_ids_differ_in_case_stay_apart():
    rows = "".join(f"{name},customer,Hi\n{name},agent,Hello\n" for name in ("500a", "500A"))
    assert [each.id for each in load("case_id,role,text\n" + rows)] == ["500a", "500A"]


def test_cells_beyond_an_empty_twin_column_do_not_replace_the_text():
    rows = "1,customer,Hi,\n1,agent,Hello,\n2,customer,Well,,so\n"
    read, (error,) = salvage(write("id,role,text,body\n" + rows))
    assert ([each.id for each in read], "the row has 5 cells" in error) == (["1"], True)


def test_of_a_mail_as_html_and_as_text_the_text_is_read():
    rows = tuple(
        {"ticket_id": 1, "body_html": f"<div>{text}</div>", "body_text": text}
        | {"from_agent": bool(number % 2)}
        for number, text in enumerate(TEXTS)
    )
    assert [said(each) for each in load(rows)] == [TALK]
