"""What the review server gives, withholds, saves and refuses."""

import shutil
from collections import Counter

import pytest
from fastapi.testclient import TestClient

from evalkit import Run
from evalkit.labels.label import Label
from evalkit.labels.sampling import draw
from evalkit.review.app import create_app
from evalkit.review.session import ReviewSession
from tests.inspecting import rubric
from tests.render.shop import SORRY, scored, talk


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Twenty transcripts, of which the even ones are doubtful."""
    answer = f"{SORRY} I guarantee it."
    talks = [talk(f"t{n}", answer, confidence=0.9 if n % 2 else 0.6 - n / 100) for n in range(20)]
    return scored(tmp_path_factory.mktemp("run"), talks)


@pytest.fixture
def run(original, tmp_path):
    return Run(shutil.copytree(original.folder, tmp_path / "run"))


def session(run, reviewer="Kim", audit=5):
    app = create_app(ReviewSession(run, reviewer, audit), "key")
    return TestClient(app, "http://127.0.0.1:8000", headers={"Authorization": "Bearer key"})


def label(client, id, dimension="empathy", score=4, **more):
    body = {"id": id, "dimension": dimension, "score": score, **more}
    return client.post("/api/label", json=body).json()


def answer(client, id):
    label(client, id)
    return label(client, id, "solved", 1)


def test_the_sample_is_uniform_over_doubtful_and_sure_cases_alike(original):
    reports = list(original.reports())
    plans = [draw(reports, f"reviewer {n}", 5) for n in range(1000)]
    for size in (1, 5):
        counts = Counter(id for plan in plans for id in plan.audit[:size])
        expected = 1000 * size / 20
        chi_squared = sum((counts[r.id] - expected) ** 2 / expected for r in reports)
        assert chi_squared < 43.8  # 19 degrees of freedom, p = 0.001
    assert all(set(plan.audit).isdisjoint(plan.queue) for plan in plans)


def test_a_sitting_mixes_the_blind_sample_with_the_least_sure_cases(run):
    client, plan, served = session(run), draw(run.reports(), "Kim", 5), []
    while (view := client.get("/api/case").json())["id"]:
        served.append((view["id"], view["origin"]))
        assert (view["report"] is None) == (view["origin"] == "random")
        assert answer(client, view["id"])["report"]["verdict"] == "pass"
    assert [origin for _, origin in served[:4]] == ["random", "queue", "random", "queue"]
    assert [id for id, origin in served if origin == "random"] == plan.audit
    doubtful = [f"t{n}" for n in range(18, -1, -2)]
    assert set(doubtful) & set(plan.audit)
    assert [id for id, o in served if o == "queue"] == [d for d in doubtful if d not in plan.audit]
    assert {(one.id, one.origin) for one in run.labels()} == set(served)
    assert {one.rater for one in run.labels()} == {"Kim"}


def test_nothing_of_the_judge_or_of_other_people_is_sent_before_the_last_answer(run):
    id = draw(run.reports(), "Kim", 5).audit[0]
    run.add_labels([Label(id=id, dimension="empathy", score=1, rater="Lee")])
    client = session(run)
    overrule = {"id": id, "kind": "dimension", "name": "empathy", "value": 1, "reason": "x"}
    assert client.post("/api/overrule", json=overrule).status_code == 409
    for view in (label(client, id), client.post("/api/next", json={"id": id}).json()):
        assert view["id"] == id
        assert not any(word in str(view) for word in ("apologised", "verdict", "Lee"))
    view = label(client, id, "solved", None)
    assert all(word in str(view) for word in ("apologised", "verdict", "Lee"))
    assert client.post("/api/undo").json()["report"] is None


def test_a_case_picked_from_the_sample_counts_only_when_the_draw_reaches_it(run):
    client = session(run, audit=2)
    first, second = draw(run.reports(), "Kim", 2).audit
    assert client.get("/api/case", params={"id": second}).json()["report"] is None
    answer(client, second)
    assert {one.origin for one in run.labels()} == {"queue"}
    answer(client, first)
    view = client.get("/api/case", params={"id": second}).json()
    assert (view["origin"], view["answers"], view["report"]) == ("random", {}, None)
    answer(client, second)
    assert [one.origin for one in run.labels()] == ["random"] * 4


def test_undo_restores_the_label_that_was_replaced(run):
    client = session(run, audit=0)
    label(client, "t1", score=2)
    label(client, "t1", score=5)
    client.post("/api/note", json={"id": "t1", "note": "curt"})
    assert [(one.score, one.note) for one in run.labels()] == [(5, "curt")]
    for left in ([2], []):
        client.post("/api/undo")
        assert [one.score for one in run.labels()] == left
    assert client.post("/api/undo").status_code == 409


def test_a_new_sitting_resumes_the_unfinished_case_and_skips_what_others_did(run):
    client = session(run, audit=0)
    label(client, "t18")
    label(client, "t18", "solved", None)
    label(client, "t16")
    view = session(run, audit=0).get("/api/case").json()
    assert (view["id"], view["answers"]) == ("t16", {"empathy": 4})
    assert session(run, "Lee", audit=0).get("/api/case").json()["id"] == "t14"


def test_an_overrule_is_signed_and_leaves_the_machines_verdict(run):
    client = session(run, audit=0)
    part = {"id": "t1", "kind": "dimension", "name": "solved"}
    report = client.post("/api/overrule", json=part | {"value": 0, "reason": "No."}).json()[
        "report"
    ]
    assert (report["verdict"], report["final"]["verdict"]) == ("pass", "fail")
    assert [(o.reviewer, o.reason, bool(o.time)) for o in run.overrules()] == [("Kim", "No.", True)]
    assert client.post("/api/withdraw", json=part).json()["report"]["final"] is None


def test_a_rubric_of_rules_alone_has_nothing_to_label_but_can_be_overruled(tmp_path):
    rules = rubric(rules=[{"name": "greets", "check": "requires", "phrases": ["hello"]}])
    client = session(scored(tmp_path, [talk("one")], rubric=rules, judge="none"))
    assert client.get("/api/case").json()["id"] is None
    body = {"id": "one", "kind": "rule", "name": "greets", "value": 1, "reason": "A follow-up."}
    assert client.post("/api/overrule", json=body).json()["report"]["final"]["score"] == 100


RULE = {"kind": "rule", "name": "no-secrets", "value": 1, "reason": "x"}


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("label", {"dimension": "empathy", "score": 9}, 422, "from 1 to 5, not 9"),
        ("label", {"dimension": "empathy", "score": "NaN"}, 422, "score: "),
        ("label", {"dimension": "wit", "score": 1}, 422, "no dimension 'wit'"),
        ("label", {"dimension": "empathy", "score": 1, "origin": "random"}, 422, "origin: "),
        ("label", {"dimension": "empathy", "score": 1, "note": "x" * 6000}, 422, "note: "),
        ("label", {"id": "t99", "dimension": "empathy", "score": 1}, 404, "'t99'"),
        ("overrule", RULE | {"reason": " "}, 422, "needs a reason"),
        ("overrule", RULE | {"name": "other"}, 422, "no rule 'other'"),
        ("overrule", RULE | {"value": 3}, 422, "passed (1) or failed (0)"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause(run, path, body, status, cause):
    response = session(run, audit=0).post(f"/api/{path}", json={"id": "t1"} | body)
    assert (response.status_code, cause in response.text) == (status, True)
    assert run.labels() == run.overrules() == []


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Authorization": ""}, 403),
        ({"Authorization": "Bearer other"}, 403),
        ({"Host": "shop.example:8000"}, 403),
        ({"Host": "127.0.0.1.shop.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://shop.example"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_the_link_holder_gets_in(run, headers, status):
    client = session(run)
    body = {"id": "t1", "dimension": "empathy", "score": 4}
    assert client.get("/", headers=headers).status_code == status
    assert client.post("/api/label", json=body, headers=headers).status_code == status
    assert len(run.labels()) == (status == 200)
