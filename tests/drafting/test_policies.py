import json
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

import evalkit
from evalkit.cli.app import app
from tests.fake_llm import FakeLLM, verdict

POLICY = """# Nordlicht support

We sell lamps.

- Never say "I guarantee" to a customer.
- Call `verify` before `refund`.
- If the customer threatens to sue, hand over to a
  supervisor at once.
- Be patient.
- Log your breaks.
"""
CLAUSES = [
    {"quote": "Never say “I guarantee” to a customer.", "name": "No guarantees"}
    | {"check": "forbids", "words": ["I guarantee"], "severity": "critical"},
    {"quote": "Call `verify` before `refund`.", "name": "Verify first"}
    | {"check": "call_order", "words": ["verify", "refund"]},
    {"quote": "If the customer threatens to sue, hand over to a supervisor at once."}
    | {"name": "Threats", "condition": "Did the customer threaten to sue?"}
    | {"check": "requires_call", "words": ["escalate"]},
    {"quote": "Always be cheerful.", "name": "Cheer"},
]
REPLY = {
    "clauses": [{"question": f"{clause['name']}: kept?"} | clause for clause in CLAUSES],
    "left_out": [{"quote": "Log your breaks.", "reason": "no transcript shows it"}],
}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rules.md").write_text(POLICY)


def drafted(handler=lambda call: REPLY, source="rules.md", folder="new"):
    with FakeLLM(handler) as server:
        return evalkit.init(folder, from_=source, judge=server.model, api_base=server.url), server


def test_each_check_cites_the_policys_own_words():
    rubric = drafted()[0].rubric

    assert [(rule.name, rule.check, rule.clause) for rule in rubric.rules] == [
        ("no-guarantees", "forbids", 'Never say "I guarantee" to a customer.'),
        ("verify-first", "call_order", "Call `verify` before `refund`."),
    ]
    condition, threats = rubric.dimensions
    assert (condition.question, condition.weight) == ("Did the customer threaten to sue?", 0)
    assert threats.when.waits_on == {condition.name}
    assert threats.must_pass
    assert rubric.policy_text == POLICY


def test_nothing_of_the_policy_is_dropped_or_made_up_in_silence():
    started, _ = drafted()

    assert list(map(str, started.left_out)) == [
        "rules.md: the model cited words that the policy does not have: “Always be cheerful.”",
        "rules.md, line 3: “We sell lamps.”: the model passed over it",
        "rules.md, line 9: “Be patient.”: the model passed over it",
        "rules.md, line 10: “Log your breaks.”: no transcript shows it",
    ]
    (assumed,) = started.assumed
    assert assumed.text.endswith("the policy does not name 'escalate'")
    assert "Be patient." in started.path.read_text()


def test_one_broken_rule_fails_a_transcript():
    started, _ = drafted()
    turns = [{"role": "agent", "text": "Done."}, {"role": "tool_call", "tool": "refund"}]

    with FakeLLM(lambda call: verdict(call, score=0)) as server:
        inspector = evalkit.QualityInspector(started.path, server.model, api_base=server.url)
        report = inspector.inspect(evalkit.Transcript(turns=turns))

    assert (report.verdict, report.risk_flags) == ("fail", ["verify-first"])


def test_sixty_clauses_take_two_calls_a_transcript():
    lines = [
        f"If the customer asks about lamp {n}, name its wattage and its price." for n in range(60)
    ]
    Path("long.md").write_text("\n\n".join(lines))

    def draft(call):
        own = [line for line in lines if line in call.last]
        return {
            "clauses": [
                {"quote": line, "name": "lamp", "question": f"Named? {line}", "condition": line}
                for line in own
            ]
        }

    started, author = drafted(draft, "long.md")
    assert [d.clause for d in started.rubric.dimensions if d.clause] == lines
    assert (len(author.calls), started.left_out) == (2, [])

    with FakeLLM(verdict) as server:
        inspector = evalkit.QualityInspector(started.path, server.model, api_base=server.url)
        report = inspector.inspect(evalkit.Transcript(turns=[{"role": "agent", "text": "40 W."}]))
    assert (report.verdict, len(server.calls)) == ("pass", 2)


def test_a_second_try_costs_nothing_and_an_edited_rubric_is_kept():
    with FakeLLM(lambda call: REPLY) as server:
        keywords = {"from_": "rules.md", "judge": server.model, "api_base": server.url}
        first = evalkit.init("new", **keywords)
        first.path.write_text("name: mine")
        second = evalkit.init("new", **keywords)

    assert len(server.calls) == 1
    assert (first.path.read_text(), second.path.name) == ("name: mine", "rubric-2.yaml")


def test_a_word_file():
    runs = "<w:r><w:t>Be </w:t></w:r><w:del><w:r><w:delText>im</w:delText></w:r></w:del>"
    with zipfile.ZipFile("rules.docx", "w") as archive:
        archive.writestr(
            "word/document.xml",
            '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
            f"<w:p>{runs}<w:r><w:t>patient.</w:t></w:r></w:p></w:document>",
        )
    reply = {"clauses": [{"quote": "Be patient.", "name": "patience", "question": "Patient?"}]}

    assert drafted(lambda call: reply, "rules.docx")[0].rubric.policy_text == "Be patient.\n"


def test_no_rubric_is_written_where_no_clause_holds():
    with pytest.raises(evalkit.EvalkitError, match="found no clause that can be checked"):
        drafted(lambda call: {"clauses": REPLY["clauses"][-1:]})
    assert not Path("new/rubric.yaml").exists()


def test_an_empty_draft_is_not_kept():
    with FakeLLM(lambda call: replies[0]) as server:
        replies, how = [{"clauses": []}], {"judge": server.model, "api_base": server.url}
        with pytest.raises(evalkit.EvalkitError, match="left_out"):
            evalkit.init("new", from_="rules.md", **how)
        replies[0] = REPLY
        assert evalkit.init("new", from_="rules.md", **how).rubric.dimensions


def test_a_policy_needs_a_model():
    result = CliRunner().invoke(app, ["init", "--from", "rules.md"])

    assert result.exit_code == 2
    assert "add --judge MODEL" in result.stderr


SHEET = "Question,Points,Answers\nGreeted?,2,\nSolved?,8,Fully (8) / No (0)\n"


def test_a_sheet_with_no_model_names_the_ways_forward():
    Path("my card.csv").write_text(SHEET)

    said = CliRunner().invoke(app, ["init", "new", "--from", "my card.csv"]).stdout

    assert "2 questions, 10 points" in said
    assert "--rubric new/rubric.yaml --judge MODEL" in said
    assert "evalkit init new --from 'my card.csv' --judge MODEL" in said


def test_a_model_writes_a_sheets_examples_and_is_asked_again_for_those_it_forgot():
    Path("card.csv").write_text(SHEET)

    def write(call):
        asked = [json.loads(line) for line in call.last.splitlines() if line.startswith("{")]
        count = None if "solved has no sentences for No" in call.last else 1
        return {
            "questions": [
                {
                    "name": each["name"],
                    "examples": [
                        {"answer": a, "sentences": [f"{a}!"]}
                        for a in ["neutral", *each["answers"][:count]]
                    ],
                }
                for each in asked
            ]
        }

    greeted, solved = drafted(write, "card.csv")[0].rubric.dimensions

    assert (greeted.examples.good, greeted.examples.bad) == (["good!"], ["bad!"])
    assert greeted.examples.neutral == ["neutral!"]
    assert solved.examples == {"Fully": ["Fully!"], "No": ["No!"]}
