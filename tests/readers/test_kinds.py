"""Kinds of export that are easily misread, each beside a file that only looks like one."""

import json

import pytest

import evalkit
from tests.readers.reading import HELLO, MESSAGES, load, said, salvage, workbook, write

CALLED = ["customer: Hi", 'tool_call find: {"n": 7}', "tool_result find: found", "agent: Hello"]


def read(content, name="input", **options):
    return [said(each) for each in load(content, name, doubtful="error", **options)]


def refusal(content):
    found, errors = salvage(write(content), doubtful="error")
    return [said(each) for each in found], " ".join(errors)


def test_the_parts_of_one_message_are_no_conversation():
    asked = [
        {"part_kind": f"{k}-prompt", "content": t}
        for k, t in (("system", "Be kind."), ("user", "Hi"))
    ]
    run = [
        {"kind": "request", "parts": asked},
        {"kind": "response", "parts": [{"part_kind": "text", "content": "Hello"}]},
    ]
    whole = ["system: Be kind.", *HELLO]
    assert (read((run, run)), read(run)) == ([whole, whole], [whole])


@pytest.mark.parametrize(
    ("name", "ids", "sizes"),
    [
        ("Chat #", [1, None, 2, None], [4, 4]),
        ("Session", [1, 1, 1, 2], [6, 2]),
        ("No.", [1, None, 2, None], [4, 4]),
        ("No.", [1, 2, 3, None], [2] * 4),
        ("Case", [1, 1, 2, 2], [2] * 4),
        ("Task", [1, None, 2, None], [2] * 4),
        ("Session", ["morning", "morning", "evening", "evening"], [2] * 4),
    ],
)
def test_rows_of_question_and_answer_under_one_number(name, ids, sizes):
    rows = [[id, f"Is room {n} free?", f"Room {n} is free."] for n, id in enumerate(ids)]
    found = evalkit.read(workbook(Sheet=[[name, "Question", "Answer"], *rows]))
    assert [len(transcript.turns) for transcript in found] == sizes


@pytest.mark.parametrize("above", ["=====\n", "=====\nChat 1 - Monday\n"])
@pytest.mark.parametrize(("below", "clock"), [("=====\n", ""), ("\n", ""), ("", "[09:00] ")])
def test_a_header_that_names_the_speakers(above, below, clock):
    header = f"{above}Visitor: Ana Ruiz\nOperator: Ben\n{below}"
    chat = f"{header}{clock}Ana Ruiz: Hi\n{clock}Ben: Hello\n\n"
    assert read(chat * 2) == [HELLO, HELLO]


def test_a_chat_of_single_words_is_no_header():
    chats = "Customer: Refund\nAgent: Done\n---\nCustomer: Hi\nAgent: Hello"
    assert read(chats) == [["customer: Refund", "agent: Done"], HELLO]


def test_a_models_markup_in_a_plain_chat():
    chat = (
        """USER: Hi\nASSISTANT: <functioncall> {"name": "find", "arguments": '{"n": 7}'} """
        "<|endoftext|>\nFUNCTION RESPONSE: found\nASSISTANT: Hello <|endoftext|>\n"
    )
    assert read([{"chat": chat}]) == [CALLED]


@pytest.mark.parametrize("text", ["Write <functioncall> first.", "A <call> b", "Bye<|endoftext|>"])
def test_markup_that_a_model_really_said_stays(text):
    messages = [MESSAGES[0], {"role": "assistant", "content": text}]
    assert read({"messages": messages}) == [["customer: Hi", f"agent: {text}"]]


def test_a_speaker_with_a_models_tokens_is_an_agent():
    messages = [
        {"source": "user", "models_usage": None, "content": "Hi"},
        {"source": "billing", "models_usage": {"completion_tokens": 3}, "content": "Hello"},
    ]
    assert read({"messages": messages * 2}) == [HELLO * 2]
    team = [messages[1] | {"source": name} for name in ("planner", "critic", "writer")]
    assert read({"messages": [messages[0], *team]}) == [[HELLO[0], *HELLO[1:] * 3]]


def test_a_talk_without_a_known_agent_is_not_scored():
    rows = "id,speaker,text\n1,Customer,Hi\n1,Agent,Hello\n2,Customer,Hi\n2,Ben,Hello"
    found, error = refusal(rows)
    assert (found, "the role of 'Ben' is not known" in error) == ([HELLO], True)
    assert read(rows, agent="Ben") == [HELLO, HELLO]


def test_an_action_is_neither_sides_speech():
    turns = [["customer", "Hi"], ["action", "Account opened."], ["agent", "Hello"]]
    assert read({"dialogue": turns}) == [[HELLO[0], "unknown: Account opened.", HELLO[1]]]
    for role in ("system", "note"):
        found = read({"dialogue": turns}, map={role: "action"})
        assert found == [[HELLO[0], f"{role}: Account opened.", HELLO[1]]]


ROUNDS = [{"conversation_id": "a", "query": "Hi", "answer": "Hello"}] * 2
MIXED = [message | {"conversation_id": name} for name in "ab" for message in MESSAGES]


@pytest.mark.parametrize("rows", [ROUNDS, MIXED])
def test_a_page_of_rows_whose_sequel_is_missing_is_not_scored(rows):
    found, error = refusal({"data": rows, "has_more": True})
    assert (found, "more pages follow" in error) == ([], True)
    pages = ({"data": rows, "has_more": True}, {"data": rows[:2], "has_more": False})
    assert refusal(pages)[1] == ""


def test_a_page_of_whole_conversations_is_scored_with_a_warning(caplog):
    page = {"data": [{"id": name, "messages": MESSAGES} for name in "ab"], "has_more": True}
    assert read((page, {"data": [], "has_more": False})) == [HELLO, HELLO]
    assert "more pages" not in caplog.text
    assert read(page) == [HELLO, HELLO]
    assert "more pages follow" in caplog.text


def invocation(*texts, stream=False):
    messages = [
        {"role": ("user", "assistant")[n % 2], "content": [{"text": text}]}
        for n, text in enumerate(texts)
    ]
    body = [{"type": "message_start"}] if stream else {"output": {"message": messages[-1]}}
    return {
        "schemaType": "ModelInvocationLog",
        "input": {"inputBodyJson": {"messages": messages[:-1]}},
        "output": {"outputContentType": "application/json", "outputBodyJson": body},
    }


def test_invocations_that_continue_each_other_are_one_conversation():
    short, long = invocation("Hi", "Hello"), invocation("Hi", "Hello", "Hi", "Hello")
    assert read((short, long)) == [HELLO * 2]
    assert read((long, short, short)) == [HELLO * 2, HELLO]
    assert "was streamed" in refusal((invocation("Hi", "Hello", stream=True),))[1]


def test_blocks_in_the_spelling_of_dotnet():
    call = {
        "$type": "FunctionCallContent",
        "Id": "c",
        "FunctionName": "find",
        "Arguments": {"n": 7},
    }
    result = {"$type": "FunctionResultContent", "CallId": "c", "Result": "found"}
    hi, found, hello = ({"$type": "TextContent", "Text": t} for t in ("Hi", "found", "Hello"))
    items = [
        ("user", [hi]),
        ("assistant", [call]),
        ("tool", [found, result]),
        ("assistant", [hello]),
    ]
    history = [{"Role": {"Label": role}, "Items": blocks} for role, blocks in items]
    assert read({"ChatHistory": history}) == read(history) == [CALLED]


def test_rows_whose_text_is_blocks():
    hi, hello = ({"type": "text", "text": {"content": text}} for text in ("Hi", "Hello"))
    tool = {"id": "c", "toolName": "find", "params": '{"n": 7}', "response": "found"}
    rows = (
        {"chatId": "a", "obj": "Human", "value": [hi]},
        {"chatId": "a", "obj": "AI", "value": [{"type": "tool", "tools": [tool]}, hello]},
    )
    assert read(rows) == [CALLED]


def test_blocks_in_a_cell_and_a_private_message():
    sent = [
        ("user", "normal", "Hi"),
        ("agent", "private", "A regular."),
        ("agent", "normal", "Hello"),
    ]
    rows = [
        {"actor_type": who, "message_type": kind, "message_parts": [{"text": {"content": text}}]}
        for who, kind, text in sent
    ]
    cells = [["a", *[*row.values()][:2], json.dumps(row["message_parts"])] for row in rows]
    (table,) = evalkit.read(workbook(Sheet=[["conversation_id", *rows[0]], *cells]))
    assert [said(table)] == read({"messages": rows}) == [[HELLO[0], "note: A regular.", HELLO[1]]]


def test_a_private_chat_in_a_messenger_is_speech():
    assert read({"messages": [m | {"message_type": "private"} for m in MESSAGES]}) == [HELLO]


def test_items_beside_the_words_are_not_the_text():
    log = [
        {"role": "user", "said": "Is this in stock?", "items": [{"type": "image"}]},
        {"role": "agent", "said": "Yes, it is.", "items": []},
    ]
    assert read({"log": log}) == [["customer: Is this in stock?", "agent: Yes, it is."]]


def test_the_items_of_a_chat_are_not_one_message():
    items = [{"type": "text", "from": m["role"], "text": m["content"]} for m in MESSAGES]
    assert read([{"user_type": "guest", "items": items}]) == [HELLO]


@pytest.mark.parametrize(
    ("profile", "sound"),
    [
        ({"roles": [{"name": "Member"}, {"name": "Support Team"}]}, True),
        ({"isBot": True}, True),
        ({"roles": [{"name": "Needs Support"}]}, False),
    ],
)
def test_a_role_in_the_authors_profile(profile, sound):
    messages = [
        {"author": {"name": "ana", "isBot": False, "roles": []}, "content": "Hi"},
        {"author": {"name": "ben"} | profile, "content": "Hello"},
    ]
    assert refusal({"messages": messages * 2})[0] == [HELLO * 2] * sound


def test_an_issue_with_comments_in_rich_text():
    def rich(*lines):
        blocks = [[{"type": "text", "text": piece} for piece in line] for line in lines]
        return {"type": "doc", "content": [{"type": "paragraph", "content": b} for b in blocks]}

    ana, ben = {"displayName": "Ana Ruiz"}, {"displayName": "Ben Ott"}
    comments = [
        {"author": ben, "body": rich(["Again?"]), "jsdPublic": False},
        {"author": ben, "body": rich(["Hel", "lo"], ["Ben"]), "jsdPublic": True},
        {"author": ana, "body": "Thanks", "jsdPublic": True},
    ]
    fields = {"summary": "Help", "description": rich(["Hi"]), "reporter": ana, "assignee": ben}
    whole, cut = (
        {
            "issues": [
                {"id": "1", "fields": fields | {"comment": {"comments": comments, "total": n}}}
            ]
        }
        for n in (3, 4)
    )
    assert read(whole) == [
        ["customer: Hi", "note: Again?", "agent: Hello\nBen", "customer: Thanks"]
    ]
    assert "comments are missing" in refusal(cut)[1]


def test_a_part_that_is_a_note_or_a_change_is_not_speech():
    parts = [{"type": "CONVERSATION_NOTE", "body": "VIP."}, {"type": "STATUS_CHANGE", "to": "DONE"}]
    said = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    found = read({"messages": [*said, *({"role": "assistant", "content": p} for p in parts)]})
    assert found == [[*HELLO, "note: VIP.", "system: [STATUS_CHANGE]"]]


def test_a_message_that_says_it_is_html_is_read_as_its_text():
    def message(who, text):
        return {"author": {"type": who}, "contentType": "text/html", "content": f"<p>{text}</p>"}

    assert read({"messages": [message("END_USER", "Hi"), message("AGENT", "Hello")]}) == [HELLO]


def test_a_call_and_its_result_may_each_stand_under_a_key_that_names_them():
    call = {"tool_name": "renew", "arguments": {"card": 7}, "id": "c1"}
    outcome = {"result": "renewed", "origin": call, "error": False}
    messages = [
        {"role": "user", "content": [{"text": "Hi"}]},
        {"role": "assistant", "content": [{"tool_call": call}]},
        {"role": "tool", "content": [{"tool_call_result": outcome}]},
    ]
    (transcript,) = evalkit.read([{"messages": messages}])
    _, asked, answered = transcript.turns
    assert (asked.role, asked.tool, asked.arguments) == ("tool_call", "renew", {"card": 7})
    assert (answered.tool, answered.call_id, answered.text) == ("renew", "c1", "renewed")
