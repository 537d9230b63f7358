"""What `--redact` masks beyond cards and emails. All people and numbers are invented."""

import json
import re

import pytest

import evalkit
from evalkit import QualityInspector, Transcript
from evalkit.preprocess import redaction
from evalkit.preprocess.redaction import redact


def chat(*lines, **fields):
    """`lines` begin with `A: ` or `C: `."""
    roles = {"A": "agent", "C": "customer"}
    return Transcript(turns=[{"role": roles[s[0]], "text": s[3:]} for s in lines], **fields)


def said(transcript):
    return "\n".join(turn.text for turn in transcript.turns)


def check(lines, hidden=(), kept=(), **fields):
    given = chat(*lines, **fields)
    masked = redact(given)
    stored = masked.model_dump_json()
    assert all(value in given.model_dump_json() for value in hidden)
    assert [value for value in hidden if value in stored] == []
    assert [value for value in kept if value not in stored] == []
    assert len(said(masked)) == len(said(given))
    assert redact(masked) == masked
    return said(masked)


def test_phones_are_known_by_their_key_the_question_or_the_words_before_them():
    arguments = {"customerPhone": "4155550132", "mobilePhone": "4155550131"}
    transcript = Transcript(
        id="erika@example.com",
        metadata={"caller": "4155550123", "contact_number": "4155550126"},
        turns=[
            {"role": "agent", "text": "What is your phone number?"},
            {"role": "customer", "text": "4155550127"},
            {"role": "customer", "text": "my number is 4155550128"},
            {"role": "customer", "text": "Meine Nummer ist 0301234567"},
            {"role": "tool_call", "tool": "sms", "arguments": arguments},
        ],
    )
    assert not re.search("415555|0301234|erika", redact(transcript).model_dump_json())


@pytest.mark.parametrize(
    ("lines", "hidden"),
    [
        (["A: Please tell me your password.", "C: sunflower"], "sunflower"),
        (["A: What is your password?", "C: one sec", "C: it's Tr0ub4dor&3"], "Tr0ub4dor"),
        (["A: And the three digits on the back of the card?", "C: 739"], "739"),
        (["A: I have texted you a code.", "C: 604 118"], "604 118"),
        (["A: Your PIN, please?", "C: 8320", "A: That is wrong.", "C: sorry, 8230"], "8230"),
        (["A: Wie lautet Ihr Kundenkennwort?", "C: Es ist Sonnenblume."], "Sonnenblume"),
        (["A: Nennen Sie mir Ihre PIN?", "C: vier sieben eins eins"], "sieben"),
        (["A: 请提供短信验证码。", "C: 验证码是339601"], "339601"),
        (["C: I changed my pw from abc123x to Xk9#mPw2, and now it fails."], "Xk9#mPw2"),
        (["A: Please read me the code.", "C: one sec", "A: No rush.", "C: 290417"], "290417"),
        (["C: The password you sent, Wq7-hT92, does not work."], "Wq7"),
        (["A: And your postcode?", "C: CV5 6FQ"], "6FQ"),
        (["C: Mein Sohn Finn hat das geändert."], "Finn"),
        (["A: 请问您贵姓？", "C: 姓郑，郑海涛"], "海涛"),
        (["C: Please ring me on oh seven seven one two three four five"], "seven"),
        (["A: Unter welcher Nummer?", "C: abends 0 69 / 90 00 93 77"], "93 77"),
        (["C: Ship it to 221 Baker Street, Apt 4, Springfield, IL 62704."], "Springfield"),
        (["C: Ich wohne in der Lindenstraße 12a, 10969 Berlin."], "10969"),
        (["A: Wie ist die Adresse?", "C: Q7, 12\n68161 Mannheim"], "Q7"),
        (["C: 请寄到北京市朝阳区建国路88号3单元502室"], "建国路"),
        (["C: my name is priya raman and my order is late"], "raman"),
        (["C: The parcel was signed for by Tomasz Kowalczyk."], "Kowalczyk"),
        (["C: The card belongs to Hanne I. Kreutzmann, who is away."], "Hanne"),
        (["C: Das Paket hat Petra Ohlsen für mich angenommen."], "Ohlsen"),
        (["A: Guten Tag, Frau Zimmer."], "Zimmer"),
        (["C: 我叫王小明，快递还没到。"], "小明"),
        (["A: 請問怎麼稱呼？", "C: 陳美玲"], "美玲"),
    ],
)
def test_it_is_masked(lines, hidden):
    check(lines, [hidden])


@pytest.mark.parametrize(
    "lines",
    [
        ["A: What is your order number?", "C: 4155550127"],
        ["A: Please tell me your password.", "C: I forgot it."],
        ["A: Which error code do you see?", "C: E503"],
        ["C: My password does not work, and order 88213 is late."],
        ["C: Will you mark it as paid? It is 5 minutes by road."],
        ["C: Das Zimmer war kalt. Schade. Im Kundenportal fehlen die Öffnungszeiten."],
        ["C: Ich bin Rentner. Zahlt die Kasse das Wasser?"],
        ["C: 顾客说手机蓝屏了，维修费是多少？谢谢"],
    ],
)
def test_it_is_left_as_it_is(lines):
    assert check(lines) == said(chat(*lines))


def test_one_person_has_one_letter_and_another_has_another():
    lines = [
        "C: Hello, this is Annette Müller. My husband Jonathan ordered it.",
        "A: Thank you, Ms Mueller. I will write to Jonathan.",
        "C: ok. annette is fine",
    ]
    assert re.findall(r"\[N(?:AME)?-([A-Z])", check(lines)) == ["A", "B", "A", "B", "A"]


@pytest.mark.parametrize(
    ("lines", "agent", "customer"),
    [
        (["A: My name is Sarah.", "C: Thanks, Sarah. I'm Daniel Okafor."], "Sarah", "Okafor"),
        (["A: Luis from billing here.", "C: I am Grace Chen."], "Luis", "Chen"),
        (["C: Ich heiße Jens Quandt.", "A: Erledigt. Ihr Paul Winter"], "Paul Winter", "Quandt"),
        (["A: Hallo, Mira hier.", "C: Mein Name ist Jens Quandt."], "Mira", "Quandt"),
        (["A: 您好，客服李婷为您服务。", "C: 我是张建国"], "李婷", "建国"),
    ],
)
def test_an_agents_name_is_kept(lines, agent, customer):
    assert check(lines, [customer]).count(agent) == said(chat(*lines)).count(agent)


def test_the_record_tells_who_is_who():
    metadata = {"requester": {"first_name": "Hope", "last_name": "Winter"}, "agent": "Tom Reyes"}
    lines = ["A: Hope, your refund is on its way. Tom Reyes", "C: I hope so."]
    check(lines, ["Hope", "Winter"], ["Tom Reyes", "I hope so"], metadata=metadata)


def test_a_secret_is_masked_in_the_call_that_uses_it():
    given = chat("A: What is the code that we sent you?", "C: 551902")
    given.turns.append(evalkit.Turn(role="tool_call", tool="verify", arguments={"value": "551902"}))
    _, typed, call = redact(given).turns
    assert json.loads(call.text) == call.arguments == {"value": typed.text} != {"value": "551902"}


def test_the_ids_of_traces_stay():
    ids = {"traces": ["0ada1" + "f" * 27], "root_spans": ["4111111111111111"]}
    assert redact(chat("C: My name is Ada Okafor.", metadata=ids)).metadata == ids


def test_a_run_redacts_each_transcript_once_and_stores_no_name(tmp_path, monkeypatch):
    seen = []

    def counting(transcript, keep, **more):
        seen.append(transcript.id)
        return redaction.redact(transcript, keep, **more)

    monkeypatch.setattr("evalkit.inspector.redact", counting)
    chats = [chat("C: I am Daniel Okafor.", "A: Hello, Mr Okafor.", id=id) for id in "ab"]
    evalkit.score(chats, judge="none", redact=True, out=tmp_path)
    assert seen == ["a", "b"]
    assert not [file for file in tmp_path.iterdir() if b"Okafor" in file.read_bytes()]


def test_a_grown_conversation_stays_in_its_run_though_more_is_masked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = ["C: Is the Winter parcel there?", "A: Your name?", "C: My name is Hope Winter."]
    first = evalkit.score([chat(*lines[:2], id="a")], judge="none", redact=True)
    assert "Winter" in said(first.get("a")[0])
    grown = evalkit.score([chat(*lines, id="a")], judge="none", redact=True)
    assert grown.folder == first.folder
    assert "Winter" not in said(grown.get("a")[0])


@pytest.mark.parametrize("piece", ["We will refund it on Friday. ", "a", "."])
def test_a_turn_of_a_megabyte_is_checked_to_its_end(piece):
    text = piece * (1_000_000 // len(piece)) + " Dear {{name}}, please tell me your password."
    report = QualityInspector(judge="none").inspect(chat("C: Hello", f"A: {text}"))
    assert not [rule.name for rule in report.rules if rule.status == "error"]
    assert {"no-asking-for-secrets", "no-unfilled-templates"} <= {*report.risk_flags}


def test_each_of_many_codes_is_masked_wherever_it_stands_by_itself():
    codes = [str(100_000 + 7 * n) for n in range(300)]
    told = " ".join(f"My PIN is {code}." for code in codes)
    turns = [
        {"role": "customer", "text": "password pin code " * 300 + told},
        {"role": "agent", "text": f"Not {codes[5]}, and not order A{codes[5]}."},
    ]
    customer, agent = redact(Transcript(id="t", turns=turns)).turns
    assert not any(code in customer.text for code in codes)
    assert agent.text == f"Not [S-F*], and not order A{codes[5]}."
