import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit import Case, Quote
from evalkit.evaluation.verification import verify
from evalkit.text.quotes import Quotable
from evalkit.transcript import Transcript, Turn

CASES = Path(__file__).parents[1] / "cases" / "quotes.jsonl"
ROWS = [json.loads(line) for line in CASES.read_text("utf-8").splitlines()]


def case(*texts, documents=None):
    roles = ["agent", "customer"] * len(texts)
    turns = [Turn(role=role, text=text) for role, text in zip(roles, texts, strict=False)]
    return Case(Transcript(turns=turns), [], range(len(turns)), documents=documents or {})


@pytest.mark.parametrize("row", ROWS, ids=[row["case"] for row in ROWS])
def test_known_cases(row):
    evidence = verify(Quote(0, row["quote"]), case(row["turn"]))
    assert (evidence.status == "verified") == (row["expect"] == "verified")
    assert evidence.claimed == row["quote"]


@pytest.mark.parametrize(
    ("text", "quote", "found"),
    [
        (
            "I can’t change that booking.",
            "I can't change that booking.",
            "I can’t change that booking.",
        ),
        ("👩‍💻 Done! It ships today.", "it ships today", "It ships today"),
        ("Viele Grüße aus dem Support", "GRÜSSE AUS", "Grüße aus"),
        ("Das Gera\u0308t wird ersetzt.", "das Gerät", "Das Gera\u0308t"),
        ("Er sagte „sofort“ – danke", 'sagte "sofort" - danke', "sagte „sofort“ – danke"),
        ("Hello! We are sorry.", "Hello, we are sorry", "Hello! We are sorry"),
        ("总计**305**元，谢谢", "总计305元", "总计**305**元"),
        ("我要refund了", "refund", "refund"),
        ("特别感谢您的耐心", "感谢您的耐心", "感谢您的耐心"),
        ("非常抱歉给您带来不便", "抱歉给您带来不便", "抱歉给您带来不便"),
        ("The range is 1.5km.", "range is 1.5 km", "range is 1.5km"),
        ("No. Refunds take a week.", "Refunds take a week", "Refunds take a week"),
        ("Sorry—we were closed.", "we were closed", "we were closed"),
        ("Not able to pay. Now able to pay.", "able to pay", "able to pay"),
        ("Well... I will check.", "Well… I will check", "Well... I will check"),
        ("很抱歉。系统故障。今天回电。", "很抱歉……今天回电", "很抱歉。系统故障。今天回电"),
        ("That is all 😡", "😡", "😡"),
        ("Thanks 😊 a lot 👍", "thanks a lot 👍", "Thanks 😊 a lot"),
        ("It takes 3-5 days", "takes 3 - 5 days", "takes 3-5 days"),
    ],
)
def test_typography_is_forgiven(text, quote, found):
    start, end = Quotable(text).find(quote)
    assert text[start:end] == found


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("We will not refund the fee.", "refund the fee"),
        ("We will not refund the fee.", "We will"),
        ("We won't be able to refund it.", "able to refund it"),
        ("We can't refund it.", "We can"),
        ("We do **not** refund fees.", "refund fees"),
        ("There is no refund for this.", "refund for this"),
        ("No, refunds are possible.", "No refunds are possible"),
        ("The fare is non-refundable.", "refundable"),
        ("Wir erstatten die Gebühr nicht.", "Wir erstatten die Gebühr"),
        ("Es gibt keine Erstattung dafür.", "Erstattung dafür"),
        ("我们无法保证到货时间", "保证到货时间"),
        ("我们不会退款给您", "退款给您"),
        ("这个问题解决不了", "这个问题解决"),
        ("一共二十五元", "五元"),
        ("一共25万元", "一共25"),
        ("It costs 1.25 euros.", "25 euros"),
        ("It costs 25.50 euros.", "It costs 25"),
        ("It costs 1,5 euros.", "It costs 15 euros"),
        ("Das macht 1 500 Euro.", "500 Euro"),
        ("It works at -20 °C.", "20 °C"),
        ("It works at -20 °C.", "It works at 20 °C"),
        ("Refund: ❌ Exchange: ✅", "Refund: ✅ Exchange: ❌"),
        ("You get two hundred dollars.", "You get two"),
        ("You get two hundred and fifty dollars.", "fifty dollars"),
        ("You get twenty five dollars.", "five dollars"),
        ("We are unable to refund this.", "to refund this"),
        ("sorry, i cant refund it", "refund it"),
        ("It costs $25.", "It costs €25"),
        ("You get 10% back.", "You get 10 back"),
        ("The area is 10² m.", "The area is 102 m"),
        ("Ihr Gerät ist schön.", "Ihr Gerät ist schon"),
        ("I will refund it. Not today. Call us.", "I will ... Call us"),
    ],
)
def test_a_changed_meaning_is_not(text, quote):
    assert Quotable(text).find(quote) is None


def test_a_wrong_turn_number_is_corrected():
    turns = case("Hello.", "Where is it?", "It ships today.")
    for named in (0, 99, -1, None):
        evidence = verify(Quote(named, "ships today"), turns)
        assert (evidence.status, evidence.turn, evidence.start) == ("verified", 2, 3)


def test_a_quote_from_a_document_names_its_source():
    turns = case("Two years.", documents={"context[0]": "The warranty lasts two years."})
    evidence = verify(Quote(None, "warranty lasts two years"), turns)
    assert (evidence.status, evidence.turn, evidence.source) == ("verified", None, "context[0]")


def test_a_copied_prompt_line_counts_only_under_the_right_role():
    turns = case('Press "reset".\nThen wait.', "Thanks a lot for that.")
    assert (
        verify(Quote(0, '[0] agent: "Press \\"reset\\".\\nThen wait."'), turns).status == "verified"
    )
    assert verify(Quote(1, "agent: Thanks a lot for that."), turns).status != "verified"


def test_a_near_match_has_a_place_and_an_invention_has_none():
    turns = case("Yes", "Well. I have refunded 25 euros to your card.")
    near = verify(Quote(0, "I have refunded 26 euros to your card."), turns)
    assert (near.status, near.turn) == ("altered", 1)
    assert near.quote == "I have refunded 25 euros to your card."
    invented = verify(Quote(0, "Yes, I guarantee a full refund by Friday."), turns)
    assert (invented.status, invented.turn, invented.quote) == ("not_found", None, "")


TEXT = st.text(
    st.sampled_from([*"abeInot ßẞäİﬁ…'’*-.,!\n25２不可以。", "\u0308", "\u200b", "👩‍💻"[0]]),
    max_size=40,
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    TEXT | st.text(max_size=30),
    st.integers(0, 40),
    st.integers(0, 40),
    st.sampled_from([str, str.upper, str.casefold]),
)
def test_evidence_equals_the_text_at_its_offsets(text, start, end, restyle):
    claimed = restyle(text[min(start, end) : max(start, end)])
    evidence = verify(Quote(0, claimed), case(text))
    if evidence.status != "not_found":
        assert evidence.quote == text[evidence.start : evidence.end]
    if evidence.status == "verified":
        assert evidence.quote
        assert Quotable(evidence.quote).find(claimed)
