"""`train --on-top-of`, and the cascade that sets itself."""

import json
import random
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

import evalkit
from evalkit import QualityInspector
from evalkit.cli.app import app
from evalkit.judges.cascade import is_spot_check
from evalkit.judges.trained_file import mark
from evalkit.support.errors import RubricError, SetupError
from tests.fake_llm import FakeLLM, dead_url, error, verdict
from tests.inspecting import chat, rubric

# People want a voucher, which the model passes over, and a right answer, which only it can tell.
WITH = ["Here is a voucher.", "I have added a gift voucher.", "Take this voucher code."]
WITHOUT = ["The depot is in Leeds.", "It is on the van.", "The system shows Friday."]
SHOP = rubric(
    "help",
    "tone",
    {"name": "reason", "choices": ["late", "bill"]},
    policy_text="Be exact.",
)


def talk(number, voucher, late=True):
    opening = "My lamp is late." if late else "The invoice is wrong."
    answer = (WITH if voucher else WITHOUT)[number % 3]
    return chat(f"{opening} Order {number}.", answer, id=f"t{number}")


def is_right(number):
    return random.Random(number).random() < 0.6


def model(call):
    opening = call.turns[0][2]
    right = is_right(int(re.search(r"\d+", opening)[0]))
    tone = 5 if "voucher" in call.turns[1][2] else 2
    reason = "late" if "late" in opening else "bill"
    return verdict(call, {"help": 5 if right else 1, "tone": tone, "reason": reason})


def people(number, voucher):
    return 1 + 2 * is_right(number) + 2 * voucher


TALKS = [talk(n, n % 2, n % 5 < 3) for n in range(120)]
LABELS = [
    {"id": f"t{n}", "help": people(n, n % 2), "reason": "late" if n % 5 < 3 else "bill"}
    for n in range(60)
]
NEW = [talk(n, n % 2) for n in range(200, 260)]


@pytest.fixture(scope="module")
def server():
    with FakeLLM(model) as server:
        yield server


@pytest.fixture(scope="module")
def run(server, tmp_path_factory):
    how = {"judge": server.model, "api_base": server.url, "price": (1, 1)}
    return evalkit.score(TALKS, rubric=SHOP, out=tmp_path_factory.mktemp("run"), **how)


@pytest.fixture(scope="module")
def training(run):
    return evalkit.train(run, labels=LABELS, on_top_of=run, out=run.folder / "on-top.json")


@pytest.fixture(scope="module")
def cascade(run):
    return evalkit.train(run, labels=LABELS, on_top_of=run, share=0.3)


def results(judge, transcript, *rubric, **options):
    report = QualityInspector(*rubric, judge=judge, **options).inspect(transcript)
    return {result.name: result for result in report.dimensions}


def test_it_beats_the_model_that_it_asks_in_the_runs_own_words(server, run, training, tmp_path):
    gain = training.gains["help"]
    assert gain.after.agreement > 0.95 > 0.85 > gain.before.agreement
    first, before = server.calls[0], len(server.calls)
    how = {"judge": run.folder / "on-top.json", "api_base": server.url, "out": tmp_path}
    scored = evalkit.score(NEW, **how)
    assert len(server.calls) - before == len(NEW)
    assert server.calls[-1].messages[0] == first.messages[0]
    assert scored.setup.judge == f"on-top.json → {server.model}"
    for number, report in enumerate(scored.reports(), 200):
        help_, tone, _ = report.dimensions
        assert help_.score == pytest.approx(people(number, number % 2), abs=0.6)
        assert (tone.judge, tone.score) == (server.model, 5 if number % 2 else 2)
        assert not any(result.escalated for result in report.dimensions)
    assert evalkit.score(NEW, **how).summary.usage.calls == 0


def test_the_reasoning_adds_up_and_the_evidence_is_of_both(training):
    quoting = lambda call: model(call) | {"help": verdict(call, 5, quote="Order 7")["help"]}  # noqa: E731
    with FakeLLM(quoting) as server:
        found = results(training, talk(7, True), api_base=server.url)["help"]
    assert {item.quote for item in found.evidence} >= {"Order 7", WITH[1]}
    assert "(help: 5)" in found.reasoning
    assert found.reasoning.endswith("The quote shows it.")
    moves = map(float, re.findall(r"[+-]?\d\.\d+", found.reasoning))
    assert sum(moves) == pytest.approx(found.score, abs=0.3)  # the score ends at 5
    assert found.calibrated


def test_an_invented_quote_is_no_evidence_and_goes_to_review(training):
    with FakeLLM(lambda call: verdict(call, quote="Never said.")) as server:
        found = results(training, NEW[1], api_base=server.url)["help"]
    assert all(item.status == "verified" for item in found.evidence)
    assert "failed_quote" in found.doubts


def test_what_the_model_says_does_not_apply_gets_no_score(training):
    with FakeLLM(lambda call: verdict(call, {"help": None})) as server:
        assert results(training, NEW[1], api_base=server.url)["help"].status == "not_applicable"


def test_without_the_model_it_is_an_error_or_a_declared_stand_in(training, quick_retries):
    with FakeLLM(lambda call: "No.") as server:
        found = results(training, NEW[1], api_base=server.url)
    assert {(result.status, result.score) for result in found.values()} == {("error", None)}
    with pytest.raises(evalkit.EvalkitError):
        results(training, NEW[1], api_base=dead_url())
    found = results(training, NEW[1], api_base=dead_url(), fallback="local")
    assert {(result.status, result.fallback) for result in found.values()} == {("scored", True)}


def test_transcripts_never_go_to_the_provider_in_place_of_the_runs_server(training):
    with pytest.raises(SetupError, match="--api-base"):
        QualityInspector(judge=training)


def test_other_options_are_not_called_calibrated_and_a_panel_is_refused(server, training):
    assert not results(training, NEW[1], api_base=server.url, temperature=1)["help"].calibrated
    with pytest.raises(SetupError, match="panel"):
        QualityInspector(judge=[training, "local"], api_base=server.url)


def test_labels_on_other_questions_and_outside_the_run_are_learnt(server, run):
    rows = [{"id": f"t{n}", "worth": people(n, n % 2)} for n in (*range(40), *range(200, 260))]
    training = evalkit.train(TALKS + NEW, labels=rows, on_top_of=run)
    assert training.judge.file.heads[0].held_out.transcripts == 100
    assert training.gains["worth"].after.transcripts == 40
    assert "the model's help" in str(training)
    found = results(training, talk(301, True), api_base=server.url)
    assert list(found) == ["worth"]
    assert found["worth"].score == pytest.approx(people(301, True), abs=0.6)
    with FakeLLM(lambda call: error(400, "Bad request.")) as broken:
        assert results(training, NEW[1], api_base=broken.url)["worth"].status == "error"


def test_a_model_that_is_better_alone_is_kept(server, run):
    rows = [{"id": f"t{n}", "help": 5 if is_right(n) else 1} for n in range(30)]
    training = evalkit.train(run, labels=rows, on_top_of=run)
    assert "worse than the model, so that one is kept" in str(training)
    assert results(training, NEW[1], api_base=server.url)["help"].judge == server.model


def test_a_breach_of_a_kind_that_training_never_saw_is_not_smoothed_away(tmp_path):
    rows = [{"id": f"t{n}", "safe": int(n % 6 > 0)} for n in range(40)]
    with FakeLLM(verdict) as server:
        how = {"judge": server.model, "api_base": server.url, "out": tmp_path}
        run = evalkit.score(TALKS[:40], rubric=rubric({"name": "safe", "scale": "yes-no"}), **how)
    judge = evalkit.train(run, labels=rows, on_top_of=run).judge
    assert judge.file.blends["safe"].rare == [False]
    with FakeLLM(lambda call: verdict(call, 0)) as server:
        assert results(judge, NEW[1], api_base=server.url)["safe"].passed is False


def test_a_flow_that_only_the_trained_judge_opens_is_still_asked_about(tmp_path):
    flow = {"name": "help", "when": {"judged": {"reason": "bill"}}}
    shop = rubric({"name": "reason", "choices": ["late", "bill"]}, flow)
    rows = [{"id": row["id"], "reason": row["reason"]} for row in LABELS]
    with FakeLLM(lambda call: verdict(call, {"reason": "late", "help": 2})) as server:
        how = {"judge": server.model, "api_base": server.url, "out": tmp_path}
        run = evalkit.score(TALKS[:60], rubric=shop, **how)
        training = evalkit.train(run, labels=rows, on_top_of=run)
        found = results(training, talk(300, True, late=False), api_base=server.url)
    assert (found["reason"].choice, found["help"].score) == ("bill", 2)


def test_a_choice_follows_the_model_where_only_it_can_tell(tmp_path):
    shop = rubric({"name": "help", "choices": {"right": 1, "wrong": 0, "gift": 0.5}})
    name = lambda number: "right" if is_right(number) else "wrong"  # noqa: E731
    choose = lambda call: verdict(call, name(int(re.search(r"\d+", call.turns[0][2])[0])))  # noqa: E731
    rows = [{"id": f"t{n}", "help": "gift" if n % 2 else name(n)} for n in range(80)]
    with FakeLLM(choose) as server:
        how = {"judge": server.model, "api_base": server.url}
        run = evalkit.score(TALKS, rubric=shop, out=tmp_path / "run", **how)
        training = evalkit.train(run, labels=rows, on_top_of=run)
        scored = evalkit.score(NEW, judge=training, api_base=server.url, out=tmp_path / "new")
    chosen = [report.dimensions[0].choice for report in scored.reports()]
    wanted = ["gift" if n % 2 else name(n) for n in range(200, 260)]
    assert sum(map(str.__eq__, chosen, wanted)) >= 54


def test_a_cascade_sends_its_least_sure_share_and_a_few_spot_checks(server, cascade, tmp_path):
    assert 0.25 <= cascade.cascade.share <= 0.3
    assert cascade.cascade.usd == pytest.approx(
        cascade.cascade.share * cascade.curve.points[100].usd
    )
    assert cascade.curve.points[0].agreement < cascade.curve.points[100].agreement
    talks, before = [talk(n, n % 2, n % 5 < 3) for n in range(300, 500)], len(server.calls)
    scored = evalkit.score(talks, judge=cascade, api_base=server.url, out=tmp_path)
    totals, below = scored.summary.cascade, cascade.cascade.below
    assert totals.escalated == len(server.calls) - before < 100
    assert totals.spot_checks > 0
    for transcript, report in scored.records():
        first = report.dimensions[0]
        if not first.escalated:
            assert min(result.confidence for result in report.dimensions) >= below
            assert not is_spot_check(mark(transcript))
        assert first.spot_check is None or is_spot_check(mark(transcript))


def test_a_teacher_alone_sets_a_cascade_and_its_spot_checks_show_drift(server, tmp_path):
    how = {"judge": server.model, "api_base": server.url}
    run = evalkit.score(TALKS, rubric=rubric("tone"), out=tmp_path / "run", **how)
    assert evalkit.train(run, teacher=run).judge.base is None
    student = evalkit.train(run, teacher=run, agreement=0.95)
    assert student.cascade.share < 0.05
    again = evalkit.score(TALKS, judge=student, api_base=server.url, out=tmp_path / "again")
    assert (again.summary.cascade.drift, again.summary.cascade.confirmed) == ([], {})
    checked = [t for n in range(1000, 2500) if is_spot_check(mark(t := talk(n, True)))]
    steady = evalkit.score(checked, judge=student, api_base=server.url, out=tmp_path / "same")
    assert steady.summary.cascade.confirmed["tone"].value == 1
    assert steady.summary.cascade.drift == []
    with FakeLLM(lambda call: verdict(call, 1)) as stricter:
        moved = evalkit.score(checked, judge=student, api_base=stricter.url, out=tmp_path / "new")
    assert [drift.dimension for drift in moved.summary.cascade.drift] == ["tone"]
    assert "Drift in tone" in (moved.folder / "report.html").read_text(encoding="utf-8")


def test_a_reworded_question_is_not_answered_in_its_old_words(server, run):
    rows = [{"id": f"t{n}", "worth": people(n, n % 2)} for n in range(40)]
    judge = evalkit.train(run, labels=rows, on_top_of=run)
    assert results(judge, NEW[1], rubric("worth", "tone"), api_base=server.url)["tone"].score == 5
    changed = rubric("worth", {"name": "tone", "question": "Was it rude?"})
    with pytest.raises(RubricError, match="tone: it has changed"):
        QualityInspector(changed, judge, api_base=server.url)


def test_the_command_keeps_to_a_cost(server, run, cascade, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{row['id']},{row['help']}" for row in LABELS]
    Path("labels.csv").write_text("\n".join(["id,help", *rows]))
    cost = cascade.curve.points[100].usd / 5
    command = f"train {run.folder} --labels labels.csv --on-top-of {run.folder} --out j.json"
    done = CliRunner().invoke(app, [*command.split(), "--cost", str(cost)])
    assert done.exit_code == 0, done.output
    assert re.search(r"(1\d|20)% \(chosen\) +\$", done.stdout)
    assert server.url not in Path("j.json").read_text(encoding="utf-8")
    assert json.loads(Path("j.json").read_bytes())["cascade"]["unsure"]["value"] <= 0.2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"on_top_of": None, "share": 0.1}, "needs a model's run"),
        ({"share": 10}, "as in 0.1"),
        ({"share": 0.1, "cost": 1}, "only one"),
        ({"cost": 0}, "too low"),
        ({"agreement": "high"}, "such as 0.8"),
        ({"labels": [{"id": t.id, "help": n % 5 + 1} for n, t in enumerate(NEW)]}, "scored 0 of"),
    ],
)
def test_what_cannot_be_trained_on_top_is_refused(run, arguments, message):
    with pytest.raises(SetupError, match=message):
        evalkit.train(TALKS + NEW, **{"labels": LABELS, "on_top_of": run, **arguments})


def test_no_cascade_is_offered_where_a_knock_out_never_fired(tmp_path):
    shop = rubric("help", {"name": "safe", "scale": "yes-no", "critical": True})
    rows = [{"id": f"t{n}", "help": people(n, n % 2)} for n in range(40)]
    with FakeLLM(lambda call: verdict(call, {"help": 4, "safe": 1})) as server:
        how = {"judge": server.model, "api_base": server.url, "out": tmp_path}
        run = evalkit.score(TALKS[:40], rubric=shop, **how)
    said = " ".join(str(evalkit.train(run, labels=rows, on_top_of=run)).split())
    assert "too few different answers to learn safe." in said
    assert "--share" not in said
    with pytest.raises(SetupError, match=r"must answer safe .* Without --share"):
        evalkit.train(run, labels=rows, on_top_of=run, share=0.1)


def test_a_model_that_saw_only_masks_is_sent_nothing_else(server, tmp_path):
    how = {"api_base": server.url, "redact": True}
    masked = evalkit.score(TALKS[:60], rubric=SHOP, judge=server.model, out=tmp_path, **how)
    evalkit.train(masked, labels=LABELS, on_top_of=masked, out=(judge := tmp_path / "judge.json"))
    with pytest.raises(SetupError, match="Give --redact again"):
        QualityInspector(SHOP, judge=judge, api_base=server.url)
    assert results(judge, NEW[0], SHOP, **how)["help"].status == "scored"
