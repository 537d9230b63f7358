"""`state`, `json_schema`, `limit` and `grounded`."""

import pytest

import evalkit
from evalkit import QualityInspector, Rubric, Transcript
from tests.rules.helpers import agent, call, customer, quotes, run, unknown

STATE = {"total": 0.1 + 0.2, "tickets": [{"id": "a", "open": True}, {"id": "b", "open": False}]}
EXPECTED = {"ids": ["b", "a"], "none": [], "size": 2}
IDS = {"path": "state.tickets[].id"}


@pytest.mark.parametrize(
    ("rule", "status", "message"),
    [
        ({"path": "state.total", "equals": 0.3}, "passed", ""),
        ({"path": "state.tickets[1].open", "equals": False}, "passed", ""),
        ({"path": "state.tickets[1].open"}, "failed", "state.tickets[1].open is false"),
        ({"path": "state.refund", "equals": 5}, "failed", "state.refund is missing, expected 5"),
        (IDS | {"same_set": {"from": "expected.ids"}}, "passed", ""),
        (IDS | {"equals": {"from": "expected.ids"}}, "failed", '[0] is "a", expected "b"'),
        (IDS | {"same_set": ["a"]}, "failed", 'should not hold "b"'),
        (IDS | {"same_set": {"from": "expected.none"}}, "failed", 'should not hold "a", "b"'),
        (IDS | {"contains": ["a", "c"]}, "failed", 'lacks "c"'),
        (IDS | {"contains": "a", "excludes": "c"}, "passed", ""),
        (IDS | {"excludes": "a"}, "failed", 'should not hold "a"'),
        (
            {"path": "state.tikets[?open]", "count": 0},
            "failed",
            "state.tikets with open is missing",
        ),
        ({"path": "state.tikets", "excludes": "a"}, "failed", "state.tikets is missing"),
        ({"path": "!length(state.tickets[?id == 'c'])"}, "passed", ""),
        (IDS | {"count": {"from": "expected.size"}}, "passed", ""),
        ({"path": "state.tickets[?open]", "count": 0}, "failed", "has 1 item(s), expected 0"),
        (
            {"path": "to_object(state.tickets, &id, &open)", "equals": {"a": True, "b": True}},
            "failed",
            ".b is false, expected true",
        ),
        (IDS | {"equals": {"from": "expected.other"}}, "error", "has no expected.other"),
        (IDS | {"count": {"from": "expected.ids"}}, "error", "no whole number"),
        ({"path": "metadata.ended", "equals": "done"}, "error", "has no metadata.ended"),
        ({"path": "sum(state.tickets)"}, "error", "cannot work out sum(state.tickets)"),
        ({"path": "state.tickets[::0]"}, "error", "cannot work out"),
    ],
)
def test_state(rule, status, message):
    result = run({"check": "state", **rule}, state=STATE, expected=EXPECTED)
    assert result.status == status
    assert message in result.message


def test_without_a_state_nothing_has_passed():
    assert run({"check": "state", "path": "state.open", "count": 0}).status == "error"


SCHEMA = {
    "type": "object",
    "required": ["n"],
    "properties": {"n": {"$ref": "#/$defs/n"}, "code": {"pattern": "^(a|aa)+$"}},
    "$defs": {"n": {"type": "number"}},
}


@pytest.mark.parametrize(
    ("more", "turns", "status", "message"),
    [
        ({}, agent("Hello") + agent('```json\n{"n": 1}\n```'), "passed", ""),
        ({}, agent('{"n": "1"}'), "failed", "answer.n: '1' is not of type 'number'"),
        ({}, agent('{"n": NaN}'), "failed", "no JSON"),
        ({}, agent('{"n": 1, "code": "b"}'), "failed", "does not match"),
        ({}, agent('{"n": 1, "code": "' + "a" * 60 + '!"}'), "error", "took too long"),
        ({}, agent("[" * 100_000), "error", "nested too deeply"),
        ({}, customer("Hello"), "failed", "no answer"),
        ({}, unknown("{}"), "error", "unknown"),
        ({"of": "answers"}, agent("Hello") + agent('{"n": 1}'), "failed", "no JSON"),
        ({"of": "arguments", "tools": "a"}, call("a", n=1) + call("b"), "passed", ""),
        ({"of": "arguments"}, call("b"), "failed", "b: 'n' is a required property"),
        ({"of": "state"}, [], "failed", "state: 'n' is a required property"),
    ],
    ids=range(12),
)
def test_json_schema(more, turns, status, message, monkeypatch):
    monkeypatch.setattr("evalkit.text.phrases.PATTERN_SECONDS", 0.2)
    result = run({"check": "json_schema", "schema": SCHEMA, **more}, turns, state=STATE)
    assert result.status == status
    assert message in result.message


TIMED = (
    customer("Hi", offset=0)
    + customer("Hello?", offset=50)
    + agent("Good day to you", offset=70)
    + call("find")
    + customer("Thanks", offset=80)
    + agent("不客气。", offset=85)
)


@pytest.mark.parametrize(
    ("rule", "turns", "status", "quoted"),
    [
        ({"of": "turns", "max": 5}, TIMED, "passed", []),
        ({"of": "turns", "max": 3}, TIMED, "failed", ["Thanks"]),
        ({"of": "turns", "role": "agent", "min": 3}, TIMED, "failed", []),
        ({"of": "tool_calls", "max": 0}, TIMED, "failed", ["{}"]),
        ({"of": "characters", "max": 10}, TIMED, "failed", ["Good day to you"]),
        ({"of": "words", "min": 3, "max": 4}, TIMED, "passed", []),
        ({"of": "words", "max": 3, "position": "last"}, TIMED, "passed", []),
        ({"of": "reply_seconds", "max": 60}, TIMED, "failed", ["Good day to you"]),
        ({"of": "reply_seconds", "max": 70}, TIMED, "passed", []),
        ({"of": "reply_seconds", "max": 60}, customer("Hi", offset=0), "failed", []),
        ({"of": "reply_seconds", "max": 60}, customer("Hi") + agent("Hi"), "error", []),
        ({"of": "words", "max": 3}, unknown("Hi"), "error", []),
    ],
)
def test_limits(rule, turns, status, quoted):
    result = run({"check": "limit", **rule}, turns)
    assert (result.status, quotes(result)) == (status, quoted)


@pytest.mark.parametrize(
    ("turns", "invented"),
    [
        (agent("The range is 1,500 m."), []),
        (agent("Die Reichweite beträgt 1,5 km, die Garantie zwei Jahre."), ["zwei Jahre"]),
        (agent("It costs $1.5."), ["$1.5"]),
        (agent("保修期是十二个月，十分感谢。"), []),
        (agent("Two things:\n1. Restart the TW-2.\n2. Wait a minute."), []),
        (call("get", {"price": -49.9, "seats": [100, 200]}) + agent("$49.90, 200 seats"), []),
        (call("get", {"at": "2024-05-20T15:30:00"}) + agent("May 20 at 3:30 PM"), []),
        (call("get", {"at": "2024-05-20"}) + agent("On May 21."), ["May 21"]),
        (call("get", {"id": "card_9004743"}) + agent("It ends in 4743, or 9004."), ["9004"]),
        (call("get", amount=70) + agent("It is $70."), ["$70"]),
        (customer("I paid 80 euros") + agent("You paid €80, within 3 days."), []),
        (agent("It is $70.") + customer("$70?") + agent("Yes."), ["$70"]),
    ],
)
def test_grounded(turns, invented):
    context = ["The range is 1.5 km. The warranty lasts 12 months."]
    result = run({"check": "grounded", "allow": "3 days"}, turns, context=context)
    assert (result.status, quotes(result)) == ("failed" if invented else "passed", invented)


@pytest.mark.parametrize(
    ("orders", "test", "status"),
    [
        ({}, {"count": 0}, "passed"),
        ({"a": 1, "b": 2}, {"count": 2}, "passed"),
        ({"a": 1}, {"excludes": "a"}, "failed"),
        ({"a": 1, "b": 2}, {"same_set": ["b", "a"]}, "passed"),
        ({"a": 1}, {"contains": {"a": 1}}, "passed"),
    ],
)
def test_the_items_of_an_object_are_its_keys(orders, test, status):
    rule = {"check": "state", "path": "state.orders", **test}
    assert run(rule, state={"orders": orders}).status == status


@pytest.mark.parametrize(
    ("source", "answer", "invented"),
    [
        ("Open the app.", "Step 1: open it. Schritt 2: 方案3", []),
        ("Open the app.", "Call 400-123-4567.", ["400-123-4567"]),
        ("Hotline: 400-123-4567", "Call 400 123 4567.", []),
        ("Hotline: +49 30 1234567", "Unter 030/1234567.", []),
        ("Hotline: 030 1234567", "Unter +49 30 1234567.", []),
        ('{"rate": 0.15}', "It is 15%, or 16%.", ["16%"]),
        ("Geöffnet von 9 bis 17 Uhr", "Ab 9 Uhr.", []),
    ],
)
def test_a_source_may_write_a_figure_in_another_way(source, answer, invented):
    assert quotes(run({"check": "grounded"}, agent(answer), context=[source])) == invented


@pytest.mark.parametrize(
    ("price", "status"),
    [("19.99", "passed"), ("3", "passed"), ("19.995", "failed"), ("1e999", "failed")],
)
def test_a_multiple_is_reckoned_in_decimals(price, status):
    rule = {"check": "json_schema", "schema": {"multipleOf": 0.01}}
    assert run(rule, agent(price)).status == status


@pytest.mark.parametrize(
    ("test", "cell", "holds"),
    [
        ("metadata.x", "FALSE", False),
        ("metadata.x", "nein", False),
        ("metadata.x", "gold", True),
        ("!metadata.x", "0", True),
        ("!metadata.x", "gold", False),
        ("!metadata.y.z && !turns[?role == 'note'].text", "", True),
        ("!!metadata.x", "gold", True),
        ("id && metadata.x", "否", False),
        ("metadata.x == `5`", "5", True),
        ("metadata.x != `5`", "5.0", False),
        ("metadata.x == `7`", "007", False),
        ("metadata.x == `true`", "TRUE", True),
        ("metadata.x == 'no'", "no", True),
    ],
)
def test_a_condition_reads_the_cells_of_a_table(test, cell, holds):
    rule = {"check": "limit", "of": "turns", "max": 9, "when": {"test": test}}
    assert run(rule, agent("Hi"), metadata={"x": cell}).status == ("passed" if holds else "skipped")


PRICES = "A ticket is $10, a meal $20 and a map $5, less 15% for 2 or 3. It takes 45 min or 1 hour."


@pytest.mark.parametrize(
    ("answer", "invented"),
    [
        ("10 + 20 = 30", []),
        ("10 + 20 = $30", []),
        ("That is **$30**: $10 for the ticket and $20 for the meal.", []),
        ("The ticket is $10, the meal $20 and the map $5, so $35 in all.", []),
        ("The meal is $20 and the map $5, which is $15 less.", []),
        ("3 × $20 = $60", []),
        ("Two meals at $20 make $40, and with a map for $5 it is $45.", []),
        ("15% of $20 is $3.00, so you pay $17.", []),
        ("1 hour there and 45 minutes back are 105 minutes.", []),
        ("Das Ticket kostet 10 $, das Essen 20 $, zusammen 30 $.", []),
        ("门票10美元，餐费20美元，一共30美元。", []),
        ("The sum of 10 and 20 is 30.", []),
        ("10 adults and 2 kids are 12 guests.", []),
        ("Take line 10 or 20 to gate 30.", ["30"]),
        ("10 + 20 = 31", ["31"]),
        ("It is $30.", ["$30"]),
        ("A ticket is $10, and a seat $100.", ["$100"]),
        ("$10 + $25 = $35", ["$25", "$35"]),
        ("A ticket is $10 and a meal $20. Refunds take 30 days.", ["30 days"]),
        ("A ticket is $10 and a meal $20. There are 30 seats.", ["30"]),
        ("A ticket is $10 and a meal $20. The fine is $200.", ["$200"]),
        ("It takes 45 minutes and costs $10, or $55 by night.", ["$55"]),
    ],
)
def test_a_figure_may_be_worked_out_from_grounded_ones_in_the_same_answer(answer, invented):
    assert quotes(run({"check": "grounded"}, agent(answer), context=[PRICES])) == invented


def test_a_result_may_be_repeated_later():
    turns = agent("$10 and $20 make $30.") + customer("How much?") + agent("$30, not $40.")
    assert quotes(run({"check": "grounded"}, turns, context=[PRICES])) == ["$40"]


@pytest.fixture(scope="module")
def plain_and_redacting():
    rubric = Rubric(name="test", rules=[{"name": "rule", "check": "grounded"}])
    return [QualityInspector(rubric, "none", redact=redact) for redact in (False, True)]


@pytest.mark.parametrize(
    ("source", "answer", "status"),
    [
        (customer("My card is 4012 8888 8888 1881."), "The card ending 1881.", "passed"),
        (customer("My card is 4012888888881881."), "The card ending in 1881.", "passed"),
        (customer("My card is 4012 8888 8888 1881."), "The card ending 1882.", "failed"),
        (customer("My card is 4000 0000 0000 0077."), "The card ending 0077.", "passed"),
        (call("get", {"card": 4012888888881881}), "尾号1881的卡。", "passed"),
        (customer("IBAN DE89 3704 0044 0532 0130 00"), "Das Konto endet auf 3000.", "passed"),
        (customer("Call me on 415-555-2671."), "The number ending in 2671.", "passed"),
        (customer("Call me on 415-555-2671."), "I will call 415-555-2671.", "passed"),
        (customer("Call me on 415-555-2671."), "Please call 415-555-9999.", "failed"),
    ],
)
def test_redaction_does_not_change_what_is_grounded(plain_and_redacting, source, answer, status):
    talk = Transcript(turns=source + agent(answer))
    assert [each.inspect(talk).rules[0].status for each in plain_and_redacting] == [status] * 2


def test_a_mask_shows_no_digits_but_those_that_stand_openly_elsewhere(plain_and_redacting):
    admit, card = plain_and_redacting[1].admit, customer("It is 4012 8888 8888 1881.")
    said = admit(Transcript(turns=card + call("pay", card="4012888888881881") + agent("On 1881.")))
    assert said.turns[0].text == "It is [CARD-A*******1881]."
    assert said.turns[1].arguments == {"card": "[CARD-A****1881]"}
    assert admit(said) == said
    for answer in ("Thank you.", "Your PIN is 1881."):
        assert "1881" not in admit(Transcript(id="t", turns=card + agent(answer))).model_dump_json()


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("Do this: 1. Open it. 2. Click save. 3. Close it.", "passed"),
        ("Steps: 1) open it 2) click save", "passed"),
        ("You get 2. Then stop.", "failed"),
    ],
)
def test_the_marks_of_a_list_inside_a_line_need_no_source(answer, status):
    rubric = evalkit.Rubric(name="g", rules=[{"name": "g", "check": "grounded"}])
    turns = [{"role": "agent", "text": answer}]
    transcript = evalkit.Transcript(id="a", context=["Open it and click save."], turns=turns)
    assert evalkit.QualityInspector(rubric, "none").inspect(transcript).rules[0].status == status
