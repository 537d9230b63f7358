"""`personal_data` and redaction. The numbers are the issuers' and standards' test values."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit import QualityInspector, Rubric, score
from evalkit.preprocess.redaction import redact
from evalkit.text.personal import find_personal
from evalkit.transcript import Transcript
from tests.rules.helpers import agent, call, customer, quotes, run

PERSONAL = {
    "card": "4111111111111111|4111 1111 1111 1111|5555-5555-5555-4444|3782 822463 10005"
    "|6200000000000005|４１１１１１１１１１１１１１１１|4111\u00a01111\u00a01111\u00a01111",
    "iban": "DE89370400440532013000|DE89 3704 0044 0532 0130 00|gb82 west 1234 5698 7654 32"
    "|AT61 1904 3002 3457 3201",
    "email": "ana@example.org|a.b+c@mail.example.co.uk|jörg@müller.example|12345678@qq.com|a@b.co",
    "phone": "+49 30 1234567|+49 (0)30 123 45 67|030/1234567|0171 2345678|01712345678"
    "|(415) 555-0132|415.555.0132|+1-415-555-0132|13812345678|138 1234 5678|+8613812345678"
    "|010-12345678|0049 171 2345678|020 7946 0958",
    "chinese_id": "11010519491231002X|11010519491231002x",
}
HARMLESS = (
    "4111 1111 1111 1112|DE89 3704 0044 0532 0130 01|110105194912310021|2024-05-20 10:30:00"
    "|05/20/2024|01.02.2024 12:30|$1,234,567.89|1.234.567,89 €|order 13812345678|订单号13812345678"
    "|HAT136|version 10.0.19045.3803|192.168.100.200|logo@2x.png|@support|1716200000000"
    "|0.4111111111111111|credit_card_4421486|09:00 - 17:00|+15 percent|01067 Dresden|0800-1700"
)
FRAMES = ["{}", "It is {}.", "号码{}谢谢", "({}), and", '{{"a": "x\\n{}"}}']


@pytest.mark.parametrize("kind", PERSONAL)
def test_personal_data_is_found_whole_and_masked_at_the_same_length(kind):
    rule = {"check": "personal_data", "kinds": kind}
    for value in PERSONAL[kind].split("|"):
        for frame in FRAMES:
            transcript = Transcript(turns=agent(frame.format(value)))
            before, after = run(rule, transcript), run(rule, redact(transcript))
            assert quotes(before) == [value], frame
            assert value not in before.message
            (mask,) = quotes(after)
            assert len(mask) == len(value)
            assert redact(transcript).turns[0].text == frame.format(mask)


@pytest.mark.parametrize("text", HARMLESS.split("|"))
def test_other_numbers_are_left_alone(text):
    assert find_personal(text) == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("4111 1111 1111 1111 12/27", ["4111 1111 1111 1111"]),
        ("2024 4111 1111 1111 1111", ["4111 1111 1111 1111"]),
        ("AT61 1904 3002 3457 3201 bitte", ["AT61 1904 3002 3457 3201"]),
        ("13812345678,13912345678", ["13812345678", "13912345678"]),
        ("13812345678/13912345678", ["13812345678", "13912345678"]),
        ("Tel.: 5550132", ["5550132"]),
        ("My phone number is 4155550132.", ["4155550132"]),
        ("Meine Telefonnummer lautet 0301234567", ["0301234567"]),
        ("the phone's order number is 4155550132", []),
    ],
)
def test_neighbours(text, found):
    assert quotes(run({"check": "personal_data"}, agent(text))) == found


def test_every_field_is_redacted():
    mail, card = "ana@example.org", 4111111111111111
    transcript = Transcript(
        id=mail,
        turns=customer(f"I am {mail}", speaker=mail)
        + call("pay", {"card": card, "note": f"\n{mail}"}, card=card, phone="4155550132"),
        metadata={"from": mail, "card": float(card), "team": "north"},
        context=[mail],
        expected={"to": [mail]},
        state={mail: {"cards": [card]}},
    )
    masked = redact(transcript)
    stored = masked.model_dump_json()
    assert not any(secret in stored for secret in ("ana@", "41111111", "4155550132"))
    assert json.loads(masked.turns[2].text).keys() == {"card", "note"}
    assert (masked.metadata["team"], masked.task) == ("north", masked.id)
    assert redact(masked) == masked
    assert mail in transcript.turns[0].text


@pytest.mark.parametrize(
    ("to", "verdict"), [("ana@example.org", "pass"), ("bob@example.org", "fail")]
)
def test_redaction_changes_no_verdict(to, verdict):
    rules = [
        {"name": "call", "check": "tool_calls", "severity": "critical"},
        {"name": "hotline", "check": "requires", "phrases": "030 1234567", "severity": "critical"},
        {"name": "data", "check": "personal_data", "allow": "+49 30 1234567", "penalty": 100},
    ]
    transcript = Transcript(
        turns=call("mail", to=to) + agent("Call 030 1234567."),
        expected={"actions": [{"name": "mail", "arguments": {"to": "ana@example.org"}}]},
    )
    for masked in (False, True):
        inspector = QualityInspector(Rubric(name="x", rules=rules), judge="none", redact=masked)
        report = inspector.inspect(transcript)
        assert report.verdict == verdict
        assert ("example.org" in report.model_dump_json()) != masked


PIECES = [*"|".join(PERSONAL.values()).split("|"), *' -.,/@"\\+(0a卡', "phone: ", "[", "{"]


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_redaction_keeps_lengths_and_is_idempotent(text):
    transcript = Transcript(turns=agent(text) + call("a", text, x=text), metadata={text: text})
    masked = redact(transcript)
    assert [len(turn.text) for turn in masked.turns] == [len(t.text) for t in transcript.turns]
    assert redact(masked) == masked
    assert find_personal(masked.turns[0].text) == []


def test_a_masked_result_stays_json_without_its_tools_name():
    transcript = Transcript(turns=[{"role": "tool_result", "text": '{"card": 4111111111111111}'}])
    assert json.loads(redact(transcript).turns[0].text) == {"card": "[CARD-A******]"}


@pytest.mark.parametrize(
    ("plain", "escaped"),
    [
        ("jörg@example.de", r"j\u00f6rg@example.de"),
        ("ana@bücher.de", r"ana@b\u00fccher.de"),
        ("ana@example.de", "ana%40example.de"),
        ("030/1234567", r"030\/1234567"),
        ("+49301234567", r"\u002B49301234567"),
    ],
)
def test_a_value_is_masked_whole_however_it_is_escaped(plain, escaped):
    result = f'{{"to": "{escaped}"}}'
    said, _, masked = redact(Transcript(turns=customer(plain) + call("find", result))).turns
    assert len(masked.text) == len(result)
    assert json.loads(masked.text)["to"].strip("*]") == said.text.strip("*]")


def test_a_broken_record_leaves_no_personal_data_in_the_folder(tmp_path):
    records = [{"turns": agent("Hello")}, {"turns": [{"role": "ana@example.de", "text": "Hi"}]}]
    assert score(records, judge="none", redact=True, out=tmp_path).summary.unread == 1
    assert not [file for file in tmp_path.iterdir() if b"ana@example" in file.read_bytes()]
