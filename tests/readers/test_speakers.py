"""A person's name is no role, whichever bot or title shares it."""

import pytest

from tests.readers.reading import HELLO, load, said

NAMES = ["Claude", "Bing", "Bard", "Ai", "Ki", "Ben Guest", "Frau Dr. Gast", "Mr Seller"]
FORMATS = {
    "chat": lambda a, b: f"{a}: Hi\n{b}: Hello",
    "table": lambda a, b: f"chat_id,sender,text\n7,{a},Hi\n7,{b},Hello",
    "cell": lambda a, b: f'id,transcript\n7,"{a}: Hi\n{b}: Hello"',
    "JSON": lambda a, b: {"messages": [{"from": a, "text": "Hi"}, {"from": b, "text": "Hello"}]},
    "WebVTT": lambda a, b: f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v {a}>Hi\n<v {b}>Hello",
}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("written", FORMATS.values(), ids=FORMATS)
def test_a_name_is_a_name(written, name, caplog):
    (transcript,) = load(written(name, "Agent"))
    assert (said(transcript), transcript.turns[0].speaker) == (HELLO, name)
    assert [turn.role for turn in load(written(name, "Maria"))[0].turns] == ["unknown"] * 2
    assert "--agent" in caplog.text
    assert said(load(written("Maria", name), agent=name)[0]) == HELLO


@pytest.mark.parametrize(
    "message",
    [{"from": "bing", "value": "Hello"}, {"role": "claude", "content": "Hello"},
     {"sender": "AI", "text": "Hello"}],
)  # fmt: skip
def test_a_format_may_call_the_role_after_a_model(message):
    assert said(load({"messages": [{"from": "human", "value": "Hi"}, message]})[0]) == HELLO


@pytest.mark.parametrize("label", ["Guest 12", "Guest Ana", "Ana (Guest)", "Frau Ott (Kundin)"])
def test_a_title_beside_a_name_still_tells_the_role(label):
    assert said(load(f"{label}: Hi\nMaria: Hello")[0])[0] == "customer: Hi"


@pytest.mark.parametrize(
    ("key", "customer", "agent"),
    [("isBot", False, True), ("direction", "inbound", "outbound"), ("senderType", "user", "bot")],
)
def test_other_keys_that_tell_the_role(key, customer, agent):
    messages = [{key: customer, "text": "Hi"}, {key: agent, "text": "Hello"}]
    assert said(load({"messages": messages})[0]) == HELLO


@pytest.mark.parametrize("mark", [{"private": True}, {"public": False}, {"type": "note"}])
def test_a_private_message_is_a_note(mark):
    (transcript,) = load({"messages": [{"role": "agent", "text": "Psst", **mark}]})
    assert said(transcript) == ["note: Psst"]
