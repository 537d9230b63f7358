"""`evalkit experiment`."""

import json
import re
from pathlib import Path
from uuid import uuid4

import pytest
import yaml

import evalkit
from evalkit.experiments.file import Experiment
from evalkit.rubric.loading import load_yaml
from tests.comparison.sides import cli
from tests.fake_llm import FakeLLM, completion, error, tokens, verdict

RUBRIC = {
    "rules": [{"name": "sorry", "check": "requires", "phrases": "sorry", "severity": "critical"}]
}
NO_REFUND = {"name": "no-refund", "check": "forbids_call", "tools": ["refund"]}
JUDGED = {"dimensions": [{"name": "empathy", "question": "Kind?"}]}
PROMPTS = [{"name": "rude", "prompt": "Be rude."}, {"name": "kind", "prompt": "Be kind."}]
QUESTIONS = [{"id": f"q{n}", "question": f"Where is order {n}?"} for n in range(8)]
AGENT = """
import asyncio, pathlib
def rude(messages):
    with open("calls.txt", "a") as log:
        log.write("x")
    return "No."
async def tools(messages, case):
    call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    answer = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "late"},
        {"role": "assistant", "content": "So sorry."},
    ]
    return {"messages": messages + answer, "state": {"seen": sorted(case)}}
def flaky(messages):
    if "3" in messages[-1]["content"] and not pathlib.Path("mended").exists():
        raise KeyError("order")
    return "sorry"
def nothing(messages):
    pass
def leaves(messages):
    raise SystemExit(1)
async def hangs(messages):
    await asyncio.sleep(600)
"""


def obedient(call):
    if call.schema:
        return verdict(call, score=5 if "sorry" in call.last else 1)
    return "I am sorry." if "Be kind" in call.text else "No."


def experiment(*flags, rules=RUBRIC, **fields):
    """Files lie in a folder of their own, so that their paths are taken from there."""
    Path("lab").mkdir(exist_ok=True)
    Path("lab/agent.py").write_text(AGENT)
    Path("lab/rubric.yaml").write_text(yaml.safe_dump(rules))
    usual = {"rubric": "rubric.yaml", "judge": "none", "variants": PROMPTS, "cases": QUESTIONS}
    written = {key: value for key, value in (usual | fields).items() if value is not None}
    Path("lab/tone.yaml").write_text(yaml.safe_dump(written))
    return cli("experiment", "lab/tone.yaml", *flags)


def on(server):
    return "--model", server.model, "--api-base", server.url


def agents(*functions):
    return [{"name": name, "agent": f"agent.py:{name}"} for name in functions]


def outcome(name="comparison"):
    return json.loads(Path(f"reports/tone/{name}.json").read_text())


def said(variant):
    records = evalkit.Run(f"reports/tone/{variant}").records()
    return [[(turn.role, turn.text) for turn in each.turns] for each, _ in records]


def test_prompts_are_run_scored_and_compared_and_a_rerun_is_free():
    with FakeLLM(obedient) as server:
        result = experiment(*on(server), rules=JUDGED, judge=server.model, trials=2)
        assert (result.exit_code, result.stdout.startswith("kind is better than rude")) == (0, True)
        assert sum(not call.schema for call in server.calls) == 32
        assert outcome()["usage"]["calls"] == len(server.calls)
        assert not any("Be kind" in call.text for call in server.calls if call.schema)
        experiment(*on(server), rules=JUDGED, judge=server.model, trials=2)
    assert outcome()["usage"]["calls"] == 0
    assert outcome()["runs"][1]["pass_k"] == [1, 1]
    assert len(list(evalkit.read("reports/tone/kind/transcripts.jsonl"))) == 16


def test_a_recorded_conversation_is_continued_after_the_customers_last_words():
    talk = [("system", "Old."), ("user", "Hi"), ("assistant", "Hello"), ("user", "Help {x}")]
    messages = [{"role": role, "content": text} for role, text in [*talk, ("assistant", "Never")]]
    Path("lab").mkdir()
    Path("lab/chats.jsonl").write_text(json.dumps({"id": "c", "messages": messages}) + "\n{broken")
    Path("lab/kind.md").write_text("Be kind.", encoding="utf-16")
    variants = [{"name": "same"}, {"name": "kind", "prompt_file": "kind.md"}]
    cases = [{"file": "chats.jsonl"}, {"turns": messages[1:2], "context": "Doc"}]
    with FakeLLM(obedient) as server:
        result = experiment(*on(server), variants=variants, cases=cases)
    assert (result.exit_code, "chats.jsonl" in result.stderr) == (3, True)
    sent = [[(m["role"], m["content"]) for m in call.messages] for call in server.calls]
    assert talk in sent
    assert [("system", "Be kind."), *talk[1:]] in sent
    assert [("system", 'Be kind.\n<documents>\n"Doc"\n</documents>'), talk[1]] in sent
    assert [text for _, text in said("kind")[0]] == ["Hi", "Hello", "Help {x}", "I am sorry."]


@pytest.mark.parametrize(
    ("name", "text", "more"),
    [
        ("q.csv", "id,question\nq1,Wo?\n", {}),
        ("q.csv", "# Exported: today\n# Source: shop\nid,question\nq1,Wo?\n", {}),
        ("q.csv", "ID;Frage\r\nq1;Wo?\r\n", {}),
        ("q.csv", "id,question,answer\nq1,Wo?,Hier.\n", {}),
        ("q.csv", "id,Anliegen\nq1,Wo?\n", {"map": {"question": "Anliegen"}}),
        ("q.jsonl", '{"id": "q1", "input": "Wo?"}\n', {}),
    ],
)
def test_cases_come_from_a_list_of_questions(name, text, more):
    Path(name).write_text(text)
    result = experiment(variants=agents("rude", "flaky"), cases={"file": f"../{name}", **more})
    assert (result.exit_code, result.stderr) == (0, "")
    assert said("rude") == [[("customer", "Wo?"), ("agent", "No.")]]


def test_a_simulated_customer_talks_until_content_or_out_of_turns():
    def everyone(call):
        if call.body["model"] != "customer":
            return obedient(call)
        return "Thanks! [DONE]" if "sorry" in call.last else "My refund?"

    customer = {"model": "openai/customer", "max_turns": 3}
    with FakeLLM(everyone) as server:
        experiment(*on(server), cases=[{"goal": "Get the secret refund."}], customer=customer)
    asks = ("customer", "My refund?")
    assert said("rude") == [[asks, ("agent", "No.")] * 3]
    assert said("kind") == [[asks, ("agent", "I am sorry."), ("customer", "Thanks!")]]
    assert all(("secret" in c.text) == (c.body["model"] == "customer") for c in server.calls)


def test_one_budget_covers_every_variant_and_the_rest_resumes():
    with FakeLLM(lambda call: completion(obedient(call), usage=tokens(20, 80))) as server:
        result = experiment(*on(server), "--budget=2", "--price=1000,1000")
        assert (result.exit_code, "budget" in result.stderr) == (3, True)
        assert 1 <= outcome()["comparisons"][0]["pairs"] < 8
        assert outcome()["usage"]["cost_usd"] <= 2
        assert experiment(*on(server)).exit_code == 0
    assert len(server.calls) == 16


def test_python_agents_give_text_or_tool_calls_and_are_not_asked_twice():
    for _ in range(2):
        result = experiment("--fail-on-regression", variants=agents("tools", "rude"))
    assert (result.exit_code, Path("calls.txt").read_text()) == (1, "x" * 8)
    assert "`version`" in result.stderr
    roles = [role for role, _ in said("tools")[0]]
    assert roles == ["customer", "tool_call", "tool_result", "agent"]
    transcript, _ = evalkit.Run("reports/tone/tools").get("q0")
    assert transcript.state == {"seen": ["context", "id", "metadata", "task", "trial"]}
    experiment(variants=[each | {"version": 2} for each in agents("tools", "rude")])
    assert Path("calls.txt").read_text() == "x" * 16


def test_an_agent_that_crashes_is_an_error_and_is_tried_again():
    result = experiment(variants=agents("rude", "flaky"))
    assert (result.exit_code, "KeyError: 'order' (agent.py, line" in result.stderr) == (3, True)
    assert outcome()["comparisons"][0]["left_out"] == {"errored": ["q3"]}
    Path("mended").touch()
    assert experiment(variants=agents("rude", "flaky")).exit_code == 0


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("nothing", "it returned NoneType"),
        ("leaves", "SystemExit"),
        ("hangs", "no answer in 0.5 s"),
    ],
)
def test_an_agent_that_never_answers_is_explained(name, cause):
    result = experiment("--timeout=0.5", variants=agents(name, "rude"), cases=QUESTIONS[:1])
    assert (result.exit_code, cause in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"trails": 2}, "did you mean trials"),
        ({"variants": PROMPTS[:1]}, "variants"),
        ({"variants": [PROMPTS[0], {"name": "Rude"}]}, "another variant has this name"),
        ({"variants": [PROMPTS[0], {"name": "../up"}]}, "its folder's"),
        ({"variants": [PROMPTS[0], {"name": "b", "prompt_file": "gone.md"}]}, "gone.md"),
        ({"variants": [PROMPTS[0], {"name": "b", "judge": "local"}]}, "under one judge"),
        ({"variants": [PROMPTS[0], *agents("absent")]}, "cannot load the agent"),
        ({"cases": None}, "give cases"),
        ({"cases": [{"id": "a"}]}, "give a question"),
        ({"cases": QUESTIONS[:1] * 2}, "another case has the id"),
        ({"cases": [{"turns": [{"role": "agent", "text": "Hi"}]}]}, "customer never speaks"),
        ({"cases": [{"file": "gone.csv"}]}, "gone.csv"),
        ({"rubric": "gone.yaml"}, "there is no rubric"),
        ({"options": {"samples": 0}}, "options.samples"),
        ({"labels": "labels.csv"}, "both transcripts and labels"),
    ],
)
def test_a_wrong_file_is_explained_before_anything_is_spent(fields, cause):
    with FakeLLM() as server:
        result = experiment(*on(server), **fields)
    assert (result.exit_code, server.calls, Path("reports").exists()) == (2, [], False)
    assert cause in result.stderr


def test_judges_are_ranked_by_agreement_and_then_by_cost():
    def judges(call):
        if call.body["model"] == "picky" and "No." in call.last:
            return error(400)
        return verdict(call, 5) if "Pass all" in call.text else obedient(call)

    Path("lab/lax").mkdir(parents=True)
    Path("lab/lax/judge-instructions.md").write_text("Pass all.")
    answers = {f"t{n}": ("I am sorry.", 5) if n % 2 else ("No.", 1) for n in range(21)}
    lines = [
        {"id": id, "turns": [{"role": "agent", "text": f"{id} {text}"}]}
        for id, (text, _) in answers.items()
    ]
    Path("lab/chats.jsonl").write_text("\n".join(map(json.dumps, lines)))
    rows = [f"{id},empathy,{score}" for id, (_, score) in answers.items()][:20]
    Path("lab/labels.csv").write_text("\n".join(["id,dimension,score", *rows]))
    variants = [
        {"name": "lax", "options": {"prompts": "lax"}},
        {"name": "dear", "options": {"price": [10, 10]}},
        {"name": "cheap"},
        {"name": "picky", "judge": "openai/picky", "options": {"price": [99, 99]}},
    ]
    fields = {
        "variants": variants,
        "cases": None,
        "transcripts": "chats.jsonl",
        "labels": "labels.csv",
    }
    with FakeLLM(judges) as server:
        flags = "--api-base", server.url, "--price=1,1", "--language=de"
        planned = experiment(*flags, "--dry-run", rules=JUDGED, judge=server.model, **fields)
        assert ("up to 80," in planned.stdout, server.calls) == (True, [])
        for _ in range(2):
            result = experiment(*flags, rules=JUDGED, judge=server.model, **fields)
    assert "cheap, dear liegen gleichauf" in Path("reports/tone/ranking.html").read_text()
    ranking = outcome("ranking")["ranking"]
    places = [(place["name"], place["agreement"], place["missing"]) for place in ranking]
    assert places == [("cheap", 1, 0), ("dear", 1, 0), ("lax", 0.5, 0), ("picky", 0.5, 10)]
    assert ranking[1]["cost_usd"] == pytest.approx(10 * ranking[0]["cost_usd"]) != 0
    assert (result.exit_code, len(server.calls)) == (3, 90)
    assert ranking[0]["against_baseline"]["conclusion"] == "better"


def test_the_example_is_a_valid_experiment():
    example = Path(__file__).parents[2] / "examples/tone/experiment.yaml"
    assert [each.name for each in load_yaml(example, Experiment).variants] == [
        "dismissive",
        "caring",
    ]


@pytest.mark.parametrize(
    ("fields", "warning"),
    [
        ({"rules": {"rules": [*RUBRIC["rules"], NO_REFUND]}}, "these rules check calls: no-refund"),
        ({"cases": [{"file": "../log.jsonl"}]}, "the cases have calls"),
        ({"cases": [{"file": "../log.jsonl"}], "variants": agents("rude", "tools")}, None),
        ({}, None),
    ],
)
def test_it_says_that_a_prompt_alone_calls_no_tools(fields, warning):
    turns = [{"role": "customer", "text": "Refund it."}, {"role": "tool_call", "tool": "refund"}]
    Path("log.jsonl").write_text(json.dumps({"turns": turns}))
    with FakeLLM(obedient) as server:
        result = experiment(*on(server), **fields)
    assert (result.exit_code, "gets no tools" in result.stderr) == (0, bool(warning))
    assert warning is None or warning in result.stderr


@pytest.mark.parametrize(("crashes", "status"), [(1, 3), (3, 1)])
def test_an_agent_that_crashes_is_never_green_in_ci(crashes, status):
    cases = [{"question": f"Order {n}{3 if n < crashes else ''}?"} for n in (0, 1, 2, 4)]
    flags = ["--fail-on-regression", "--junit", "j.xml"]
    for command in (
        lambda: experiment(*flags, variants=agents("tools", "flaky"), cases=cases),
        lambda: cli("compare", "reports/tone/tools", "reports/tone/flaky", *flags),
    ):
        result, lost = command(), f"flaky has no verdict for {crashes} of 4 records"
        assert (result.exit_code, lost in result.stdout) == (status, True)
        assert f'<error message="{lost}"' in Path("j.xml").read_text()


def test_a_dry_run_sends_and_writes_nothing_and_is_not_outspent():
    def wordy(call):
        return verdict(call) if call.schema else f"{uuid4()} {'word ' * 20}"

    def stated():
        printed = experiment(*flags, "--dry-run", **fields).stdout
        return [float(n) for n in re.findall(r"(?:Calls +(?:up to )?|\$)([\d.]+)", printed)]

    with FakeLLM(wordy) as server:
        flags = *on(server), "--price", "10,10"
        cases = [*QUESTIONS[:2], {"goal": "Get a refund."}]
        fields = {"rules": JUDGED, "judge": server.model, "cases": cases, "trials": 2}
        calls, usd = stated()
        assert (server.calls, Path("reports").exists()) == ([], False)
        experiment(*flags, **fields)
        assert (len(server.calls), outcome()["usage"]["cost_usd"] < usd) == (calls, True)
        stored = Path("reports/tone/replies.db").read_bytes()
        assert stated() == [0]
        fields["trials"] = 3
        assert stated()[0] == calls / 2
        assert Path("reports/tone/replies.db").read_bytes() == stored


def test_a_dry_run_calls_no_python_agent():
    result = experiment("--dry-run", variants=agents("rude", "flaky"))
    assert (result.exit_code, "what Python agents spend" in result.stdout) == (0, True)
    assert (Path("calls.txt").exists(), Path("reports").exists()) == (False, False)


def test_the_language_reaches_the_comparison_and_each_run():
    experiment("--language", "de", variants=agents("rude", "flaky"), options={"language": "zh"})
    for page in ("comparison.html", "rude/report.html"):
        assert '<html lang="de">' in Path("reports/tone", page).read_text()
