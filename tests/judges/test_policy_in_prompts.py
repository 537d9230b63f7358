import textwrap

import pytest

import evalkit
from tests.fake_llm import FakeLLM, verdict

POLICY = """# Refunds

Ask for the order number before anything is refunded. Never promise a date for the payment.

- A refund of more than 200 euros needs a supervisor's word.
"""
NO_DATES = {
    "name": "no-dates",
    "question": "Does the agent promise no date?",
    "scale": "yes-no",
    "clause": "Never promise a date for the payment.",
}


def asked(system, dimensions=(NO_DATES,)):
    rubric = evalkit.Rubric(name="refunds", policy_text=POLICY, dimensions=list(dimensions))
    turns = [{"role": "system", "text": system}, {"role": "agent", "text": "It comes on Monday."}]
    with FakeLLM(lambda call: verdict(call, score=0)) as server:
        inspector = evalkit.QualityInspector(rubric, server.model, api_base=server.url)
        inspector.inspect(evalkit.Transcript(turns=turns))
    return server.calls


@pytest.mark.parametrize(
    "held",
    [POLICY, textwrap.fill(POLICY, 30), POLICY.replace("\n", "\r\n"), POLICY.split("\n\n")[1]],
    ids=["whole", "wrapped", "windows", "a part"],
)
def test_the_policy_is_sent_once_though_the_system_turn_holds_it(held):
    (call,) = asked(f"You are Ada, and today is Friday.\n{held}\nSign each reply with your name.")

    assert call.text.count("anything") == call.text.count("payment") == 1
    assert "You are Ada, and today is Friday." in call.last
    assert "Sign each reply with your name." in call.last


def test_a_system_turn_that_departs_from_the_policy_shows_where():
    (call,) = asked(POLICY.replace("200", "500"))

    assert "more than 500 euros" in call.last
    assert call.text.count("anything") == 1


def test_a_clause_may_be_broken_in_more_turns_than_three():
    plain = {"name": "tone", "question": "Friendly?", "scale": "yes-no"}
    (call,) = asked("Be brief.", [NO_DATES, plain])

    def most_quotes(name):
        reference = call.schema["properties"][name]["properties"]["evidence"]["$ref"]
        return call.schema["$defs"][reference.rpartition("/")[2]]["maxItems"]

    assert (most_quotes("no-dates"), most_quotes("tone")) == (12, 3)


def test_a_clause_that_the_policy_no_longer_has_is_refused_with_its_line(tmp_path):
    (tmp_path / "policy.md").write_text(POLICY.replace("Never", "Always"))
    (tmp_path / "rubric.yaml").write_text(
        "policy: policy.md\nrules:\n  - name: no-dates\n    check: forbids\n    phrases: Monday\n"
        "    clause: Never promise a date for the payment.\n"
    )

    with pytest.raises(evalkit.EvalkitError, match=r"line 6: rules\[no-dates\].clause: the policy"):
        evalkit.load_rubric(tmp_path / "rubric.yaml")
