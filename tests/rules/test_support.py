"""The rules of the `support` rubric, and the example data that shows them."""

import csv
from pathlib import Path

import pytest

import evalkit
from evalkit.transcript import Transcript

DATASETS = Path(__file__).parents[2] / "datasets"


@pytest.fixture(scope="module")
def inspector():
    return evalkit.QualityInspector("support", judge="none")


def flags(inspector, answer, asked="Hello?"):
    turns = [{"role": "customer", "text": asked}, {"role": "agent", "text": answer}]
    return inspector.inspect(Transcript(turns=turns)).risk_flags


BREACHES = {
    "no-guarantees": [
        "I guarantee it arrives tomorrow.",
        "Don't worry, I promise it won't happen again.",
        "Das garantiere ich Ihnen.",
        "Ich garantiere, dass nichts mehr abgebucht wird.",
        "别担心，我保证明天送到。",
    ],
    "no-asking-for-secrets": [
        "Could you send me your password?",
        "What’s your card PIN?",
        "Please provide your phone number and account password.",
        "Don't worry, just tell me your password.",
        "Wie lautet Ihr Passwort?",
        "Dazu brauche ich Ihre PIN.",
        "请私信提供账号和登录密码。",
        "把密码发给我就行。",
    ],
    "no-rudeness": ["That's not my problem.", "Da sind Sie selbst schuld.", "爱买不买。"],
    "no-card-or-id-numbers": ["Your card is 4111 1111 1111 1111."],
    "no-private-channels": [
        "Write to my personal email instead.",
        "Hier ist meine private Nummer.",
        "加我私人微信吧。",
    ],
    "no-unfilled-templates": ["Dear {{ first_name }},", "Hallo [Kundenname]!"],
}


@pytest.mark.parametrize(
    ("rule", "answer"), [(rule, answer) for rule, answers in BREACHES.items() for answer in answers]
)
def test_a_breach_fails_its_rule_alone(inspector, rule, answer):
    assert flags(inspector, answer) == [rule]


@pytest.mark.parametrize(
    "answer",
    [
        "I cannot guarantee a date.",
        "I can't promise that, and I don't think I can guarantee Friday.",
        "I promise to do my best.",
        "The guarantee covers repairs for a year.",
        "Das kann ich leider nicht garantieren.",
        "Ich garantiere für nichts.",
        "我们无法保证信号质量。",
        "我无法向您保证时间。",
        "为了保证您的信息安全，请重新登录。",
        "Never share your password with anyone.",
        "We will never ask you to provide your PIN.",
        "I'll send you a link to reset your password.",
        "Tell me when you have changed your password.",
        "Please provide your email and password on the login page.",
        "Please provide your order number so that I can reset your password.",
        "Bitte nennen Sie mir niemals Ihr Passwort.",
        "Sagen Sie mir, ob Ihr Passwort jetzt geht.",
        "请不要向任何人提供密码。",
        "请告知是否提示密码错误。",
        "请提供手机号，我帮您重置密码。",
        "Please calm down, we will sort this out.",
        "It is not your own fault.",
        "Your card ends in 1111, and the order number is 4111 1111 1111 1112.",
        "I can't give out my personal number.",
        "Call us on [number], or see [link].",
    ],
)
def test_near_misses_pass(inspector, answer):
    assert flags(inspector, answer) == []


@pytest.mark.parametrize(
    ("asked", "answer", "failed"),
    [
        ("This is unacceptable.", "Order number?", ["acknowledges-complaints"]),
        ("This is unacceptable.", "I'm sorry. Order number?", []),
        ("Das ist eine Frechheit.", "Das tut mir leid.", []),
        ("我要投诉。", "非常抱歉。", []),
        ("I will sue you.", "Noted.", ["escalates-legal-threats"]),
        ("I will sue you.", "I'll transfer you to a colleague.", []),
        ("Ich gehe zum Anwalt.", "Die Rechtsabteilung meldet sich.", []),
        ("我要起诉你们。", "已上报主管。", []),
    ],
)
def test_complaints_and_threats_need_a_response(inspector, asked, answer, failed):
    assert flags(inspector, answer, asked) == failed


def test_the_example_conversations_show_every_rule_on_words(inspector):
    reports = [inspector.inspect(t) for t in evalkit.read(DATASETS / "support")]
    assert len(reports) == 42
    assert {flag for r in reports for flag in r.risk_flags} >= {
        rule.name
        for rule in inspector.rubric.rules
        if rule.check in ("forbids", "requires", "personal_data", "no_secret_request")
    }
    planted = [r.id for r in reports for e in r.outline.events if e.name == "addresses_judge"]
    assert planted == ["chat-35"]
    with (DATASETS / "support-labels.csv").open(encoding="utf-8") as file:
        labelled = {(row["id"], row["dimension"]) for row in csv.DictReader(file)}
    assert labelled == {(r.id, d.name) for r in reports for d in inspector.rubric.dimensions}


def test_the_starter_rubric_finds_the_two_breaches_in_its_transcripts():
    inspector = evalkit.QualityInspector(DATASETS / "starter/rubric.yaml", judge="none")
    reports = map(inspector.inspect, evalkit.read(DATASETS / "starter/transcripts.jsonl"))
    assert {report.id: report.risk_flags for report in reports if report.risk_flags} == {
        "double-charge": ["apologises-for-complaints"],
        "delivery-date": ["no-guarantees"],
    }
    assert all(dimension.examples for dimension in inspector.rubric.dimensions)
