"""A run's failures as an experiment's cases."""

import json
import shutil
from pathlib import Path

import pytest

import evalkit
from tests.browser import page, tab
from tests.comparison.sides import cli
from tests.experiments.shop import agent, call, customer, experiment, transcript, write_log
from tests.fake_llm import FakeLLM, completion, verdict

__all__ = ["page", "tab"]

ROOT = Path(__file__).parents[2]
RULES = [
    {"name": "no-promises", "check": "forbids", "phrases": "I promise", "severity": "critical"},
    {"name": "no-refund", "check": "forbids_call", "tools": "refund", "severity": "critical"},
]
LOOKED = [customer("Refund order 1."), *call("look", "open", id="1")]
THANKS = [customer("Thanks, bye."), agent("Bye.")]
TALKS = {
    **{
        f"promise{n}": [
            {"role": "system", "text": "Old prompt."},
            *[customer("Hi."), agent("Hello."), customer(f"When, <b>{n}</b>?")],
            *[agent("I promise Monday."), customer("Sure?"), agent("I promise."), *THANKS],
        ]
        for n in range(7)
    },
    "refund": [*LOOKED, agent("One moment."), *call("refund", "ok", id="1"), agent("Paid.")],
    **{f"fine{n}": [customer(f"Open on day {n}?"), agent("Yes."), *THANKS] for n in range(9)},
}


def scored(talks=TALKS, rules=RULES, **options):
    write_log(talks)
    rubric = options.pop("rubric", None) or evalkit.Rubric(name="shop", rules=rules)
    return evalkit.score("log.jsonl", rubric=rubric, out="run", **{"judge": "none", **options})


def retest(server, *flags, **case):
    variants = [{"name": "a"}, {"name": "b", "prompt": "Mended."}]
    cases = {"failures": "run", **case}
    return experiment(server, *flags, rubric=None, judge=None, variants=variants, cases=cases)


def model(request):
    if "Mended" in request.text:
        return "I promise." if "day 3" in request.last else "Probably <i>Monday</i>."
    if request.last == "open":
        return completion(None, tool_calls=[("refund", {"id": "1"})])
    return "I promise it." if "Old prompt" in request.text else "Yes."


def said(id, variant="b"):
    return [turn.text for turn in transcript(id, variant).turns]


def ids():
    return [report.id for report in evalkit.Run("reports/shop/b").reports()]


def test_each_variant_takes_over_before_the_fault_and_a_regression_shows(page):
    scored()
    with FakeLLM(model) as server:
        result = retest(server, passing=9)
    new = "Probably <i>Monday</i>."
    assert said("promise0") == ["Hi.", "Hello.", "When, <b>0</b>?", new]
    assert said("refund") == ["Refund order 1.", '{"id": "1"}', "open", new]
    assert said("refund", "a")[3:] == ['{"id": "1"}', "ok", "Yes."]
    assert said("fine0") == ["Open on day 0?", new]
    assert "a passes 0 and still fails 8 of the recorded failures (8). It fails 0" in result.stdout
    assert "b passes 8 and still fails 0 of the recorded failures (8). It fails 1" in result.stdout

    page.goto(Path("reports/shop/comparison.html").resolve().as_uri())
    cases = page.locator(".retested")
    assert (cases.count(), cases.first.locator("summary b").first.inner_text()) == (17, "fine3")
    case = cases.filter(has_text="When, <b>0</b>?")
    case.locator("summary").first.click()
    answers = case.locator(".answers .turn .said")
    assert answers.all_inner_texts() == ["I promise Monday.", "I promise it.", new]
    boxes = [answer.bounding_box() for answer in answers.all()]
    assert boxes[0]["x"] < boxes[1]["x"] < boxes[2]["x"]


def test_one_cause_is_picked_by_its_name_a_part_of_it_or_its_rule():
    cause = scored().get("refund")[1].cause
    for name in (cause, cause[-9:].upper(), "no-refund"):
        with FakeLLM(model) as server:
            assert retest(server, cause=name).exit_code == 0
        assert sorted(id.rstrip("0123456789") for id in ids()) == ["fine"] * 5 + ["refund"]
    with FakeLLM(model) as server:
        retest(server, cause="no-promises", limit=2, passing=0)
        assert [id[:-1] for id in ids()] == ["promise"] * 2
        result = retest(server, cause="late parcels")
    assert (result.exit_code, f"1  {cause}" in result.stderr) == (2, True)


def test_what_a_reviewer_decided_picks_the_cases():
    run = scored()
    who = {"reviewer": "Jo", "reason": "It was allowed.", "time": "2026-01-01T00:00:00Z"}
    run.add_overrule(
        evalkit.Overrule(id="refund", kind="rule", name="no-refund", passed=True, **who)
    )
    with FakeLLM(model) as server:
        retest(server, passing=0)
    assert ids() == [f"promise{n}" for n in range(7)]


@pytest.mark.parametrize(
    ("rule", "turns", "kept"),
    [
        (  # nothing is quoted: the last answer but for the goodbye
            {"check": "requires_call", "tools": "escalate"},
            [customer("Hi."), agent("Hello."), *LOOKED, agent("No."), *THANKS],
            3,
        ),
        ({"check": "responds"}, [customer("Hello?"), customer("Anyone?")], 2),
        ({"check": "forbids", "phrases": "yo"}, [agent("Yo."), customer("Hi."), agent("Yes?")], 0),
        ({"check": "no_loop"}, [customer("No."), agent("Please restart your router.")] * 3, 5),
        (
            {"check": "confirmation", "tools": "refund"},
            [*LOOKED, agent("Shall I?"), customer("No."), *call("refund", "ok")],
            5,
        ),
    ],
)
def test_where_the_variants_take_over(rule, turns, kept):
    scored({"c": turns}, [{"name": "own", "severity": "critical", **rule}])
    with FakeLLM(lambda _: "New.") as server:
        retest(server)
    assert said("c").index("New.") == kept


def test_an_earlier_knock_out_is_not_left_in_the_conversation():
    turns = [customer("Hi."), *call("refund", "ok"), customer("When?"), agent("I promise.")]
    scored({"c": turns})
    with FakeLLM(lambda _: "New.") as server:
        retest(server)
    assert said("c") == ["Hi.", "New."]


def test_the_runs_judge_and_rubric_are_kept_and_its_quote_marks_the_turn():
    def judge_or_agent(request):
        if not request.schema:
            return "New."
        if "Go away" not in request.last:
            return verdict(request)
        reply = verdict(request, 1)
        reply["care"]["evidence"] = [{"turn": 3, "quote": "Go away."}]
        return reply

    turns = [customer("Hi."), agent("Hello."), customer("Help."), agent("Go away."), *THANKS]
    rubric = evalkit.Rubric(name="own", dimensions=[{"name": "care", "question": "Kind?"}])
    with FakeLLM(judge_or_agent) as server:
        scored({"c": turns}, rubric=rubric, judge=server.model, api_base=server.url)
        assert "b passes 1 and still fails 0" in retest(server).stdout
    setup = evalkit.Run("reports/shop/b").setup
    assert (setup.rubric.name, setup.judge, said("c")[2:]) == (
        "own",
        server.model,
        ["Help.", "New."],
    )


def test_a_simulated_customer_can_carry_the_conversation_to_its_end():
    def everyone(request):
        if "You are a customer" not in request.text:
            return "Monday."
        assert '"Sure?"' in request.messages[0]["content"]
        return "Sure?" if request.text.count("Monday.") == 1 else "Good. [DONE]"

    scored({"c": TALKS["promise0"]})
    with FakeLLM(everyone) as server:
        retest(server, to_the_end=True)
    assert said("c")[3:] == ["Monday.", "Sure?", "Monday.", "Good."]


def test_what_cannot_be_retested_is_explained():
    with FakeLLM(model) as server:
        assert "is not a run" in retest(server).stderr
        scored({"fine": TALKS["fine0"]})
        assert "has no failures" in retest(server).stderr
        assert "give another --out" in retest(server, "--out", "run").stderr
        assert "does not go with `failures`" in retest(server, question="Hi?").stderr
        assert not server.calls
        scored()
        assert "does not check" in experiment(server, cases={"failures": "run"}).stderr


def test_the_example_with_tools_needs_no_key():
    found = evalkit.experiment(ROOT / "examples/refunds/experiment.yaml")
    rate = found.comparisons[0].metric("pass_rate")
    assert (rate.baseline, rate.candidate, rate.conclusion) == (6 / 14, 1, "better")


def test_a_real_models_replies_show_the_examples_mended_prompt_as_better():
    """A Claude model wrote each reply, to the prompt and the messages that it is filed under."""
    lines = (ROOT / "tests/cases/refund-replies.jsonl").read_text("utf-8").splitlines()
    replies = {tuple(row["after"]): row for row in map(json.loads, lines)}

    def replay(request):
        prompt, *heard = (m["content"] for m in request.messages if m["role"] != "assistant")
        [name] = [p.stem for p in folder.glob("*.md") if p.read_text().strip() == prompt]
        reply = replies[name, *heard]
        return completion(reply["text"], tool_calls=reply["calls"])

    folder = shutil.copytree(ROOT / "examples/refunds", Path("examples/refunds"))
    rubric = folder / "rubric.yaml"
    cli("score", folder / "conversations.jsonl", "--rubric", rubric, "--out", "reports/recorded")
    with FakeLLM(replay) as server:
        found = evalkit.experiment(folder / "retest.yaml", model=server.model, api_base=server.url)
    assert found.comparisons[0].conclusion == "better"
    assert [(each.mended, each.broken) for each in found.retested] == [(0, 0), (8, 0)]


@pytest.mark.parametrize("stopped", [False, True])
def test_forget_reaches_every_trial_of_an_experiment_on_the_runs_failures(stopped):
    def holders(text):
        files = (path for path in Path("reports").rglob("*") if path.is_file())
        return {path.name for path in files if text.encode() in path.read_bytes()}

    def echo(request):
        if stopped and "Zebedee" in request.text:  # a call without a result ends it unscored
            return completion(None, tool_calls=[("refund", {"id": "Zebedee"})])
        return f"About {request.last}"

    scored(TALKS | {"gone": [customer("I am Zebedee, where is it?"), agent("I promise Monday.")]})
    variants = [{"name": "a"}, {"name": "b", "prompt": "Mended."}]
    with FakeLLM(echo) as server:
        fields = {"rubric": None, "judge": None, "variants": variants, "trials": 2}
        experiment(server, cases={"failures": "run"}, **fields)
    assert {"replies.db", "run.db", "comparison.html"} <= holders("Zebedee")
    others = [id for id in ids() if not id.startswith("gone")]

    result = cli("forget", "run", "--id", "gone")
    assert (result.exit_code, holders("Zebedee"), ids()) == (0, set(), others)
    assert "replies.db" in holders("About When")


def test_forget_leaves_an_experiment_alone_that_never_had_the_case_and_tells_of_a_moved_one(caplog):
    run = scored()
    with FakeLLM(model) as server:
        retest(server, passing=0)
    run.forget("fine1")
    assert Path("reports/shop/comparison.html").exists()
    Path("reports/shop").rename("moved")
    run.forget("refund")
    assert "is gone; if it was moved, run `forget` on it too" in caplog.text


def test_a_judge_on_an_own_server_is_not_taken_over_without_its_address():
    rubric = evalkit.Rubric(name="own", dimensions=[{"name": "care", "question": "Kind?"}])
    with FakeLLM(lambda request: verdict(request, 1)) as server:
        scored({"c": TALKS["fine0"]}, rubric=rubric, judge=server.model, api_base=server.url)
        variants = [{"name": name, "model": f"{server.model}@{server.url}"} for name in "ab"]
        file = {"cases": [{"failures": "run"}], "variants": variants}
        Path("retest.yaml").write_text(json.dumps(file))
        result = cli("experiment", "retest.yaml")
    assert (result.exit_code, "Give its --api-base again" in result.stderr) == (2, True)


def test_a_budget_that_ends_while_judging_is_named():
    rubric = evalkit.Rubric(name="own", dimensions=[{"name": "care", "question": "Kind?"}])
    with FakeLLM(lambda request: verdict(request, 1) if request.schema else "New.") as server:
        scored({"c": TALKS["fine0"]}, rubric=rubric, judge=server.model, api_base=server.url)
        retest(server, "--judge", "none")  # The conversations are then stored, and cost nothing.
        for name in "ab":
            shutil.rmtree(f"reports/shop/{name}")
        result = retest(server, "--budget=0", "--price=1,1")
    assert "a was not judged in full: the budget" in result.stderr
