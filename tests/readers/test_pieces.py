"""Conversations that come in pieces, come twice, or hold what the judge should not see."""

import base64
import json

import pytest

from tests.readers.reading import HELLO, MESSAGES, load, said, salvage, write

ASKED, ANSWERED = MESSAGES


def test_pages_that_overlap_are_one_conversation():
    one, two = ({"id": f"m{n}", "created_at": 1772442000 + n} | MESSAGES[n] for n in (0, 1))
    pages = ({"data": [two], "has_more": True}, {"data": [two, one], "has_more": False})
    assert [said(transcript) for transcript in load(pages)] == [HELLO]


def test_a_page_whose_sequel_is_missing_is_not_scored():
    read, (error,) = salvage(write({"data": MESSAGES, "has_more": True}), doubtful="error")
    assert (read, "more pages follow" in error) == ([], True)


def test_a_row_that_was_exported_twice_counts_once():
    rows = "chat_id,message_id,role,text\n7,1,user,Hi\n7,2,agent,Hello\n7,2,agent,Hello"
    assert said(load(rows)[0]) == HELLO


def test_a_call_that_was_logged_twice_counts_once():
    call = {"role": "assistant", "tool_calls": [{"id": "1", "name": "find", "arguments": {}}]}
    assert said(load({"messages": [ASKED, call, call]})[0]) == [HELLO[0], "tool_call find: {}"]


def test_an_id_of_any_name_parts_rows_beyond_the_sample():
    rows = "".join(f"K{n},user,Hi\nK{n},agent,Hello\n" for n in range(200))
    assert [said(t) for t in load(f"Akte,role,text\n{rows}")] == [HELLO] * 200


def test_turn_numbers_that_start_again_part_rows():
    rows = "1,user,Hi\n2,agent,Hello\n" * 2
    assert [said(t) for t in load(f"turn,role,text\n{rows}")] == [HELLO] * 2


def test_of_a_tree_of_edits_the_current_branch_is_read():
    nodes = {
        "a": {"parent": None, "message": ASKED},
        "b": {"parent": "a", "message": ANSWERED},
        "c": {"parent": "a", "message": {"role": "assistant", "content": "Dropped"}},
    }
    assert said(load({"mapping": nodes, "current_node": "b"})[0]) == HELLO


def test_a_ticket_opens_with_its_description():
    ticket = {"subject": "Late", "requester_id": 1, "description_text": "Hi"}
    replies = [{"incoming": False, "body": "<p>Hello</p>"}]
    assert said(load(ticket | {"conversations": replies})[0]) == HELLO


def test_an_unanswered_chat_among_others_is_no_misreading():
    write("Customer: Anyone there?\nCustomer: Hello?", "chats/a.txt")
    write("Customer: Hi\nAgent: Hello", "chats/b.txt")
    read, errors = salvage("chats", doubtful="error")
    assert ([transcript.id for transcript in read], errors) == (["a", "b"], [])


def test_evalkits_own_format_is_taken_at_its_word():
    read, errors = salvage(write({"turns": [{"role": "agent", "text": "Hi"}]}), doubtful="error")
    assert (said(read[0]), errors) == (["agent: Hi"], [])


def test_masked_messages_are_not_scored():
    masked = [message | {"content": "[REDACTED]"} for message in MESSAGES]
    read, (error,) = salvage(write({"messages": masked}), doubtful="error")
    assert (read, "stands in place of what was said" in error) == ([], True)


@pytest.mark.parametrize("role", ["tool", "tool_result"])
def test_escaped_chinese_in_a_result_is_chinese(role):
    result = {"role": role, "content": json.dumps({"city": "北京"})}
    (found,) = load({"messages": [*MESSAGES, result]})
    assert found.turns[-1].text == '{"city": "北京"}'


def test_an_image_in_a_calls_arguments_is_a_placeholder():
    image = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9).decode()
    call = {"role": "assistant", "tool_calls": [{"name": "look", "arguments": {"at": [image]}}]}
    turn = load({"messages": [ASKED, call]})[0].turns[1]
    assert (turn.text, turn.arguments) == ('{"at": ["[image]"]}', {"at": ["[image]"]})


def test_a_thought_whose_opening_tag_was_in_the_template_is_a_note():
    (found,) = load({"messages": [ASKED, ANSWERED | {"content": "Be kind.</think>Hello"}]})
    assert said(found) == [HELLO[0], "note: Be kind.", HELLO[1]]


def test_the_stream_of_an_amazon_connect_chat():
    event = {"ContactId": "k", "Channel": "CHAT", "StreamingEventType": "SEGMENTS"}
    segments = [
        event | {"Segments": [{"Transcript": {"ParticipantRole": role, "Content": text}}]}
        for role, text in (("CUSTOMER", "Hi"), ("AGENT", "Hello"))
    ]
    stream = (event | {"StreamingEventType": "STARTED"}, *segments)
    assert [(t.id, said(t)) for t in load(stream)] == [("k", HELLO)]
