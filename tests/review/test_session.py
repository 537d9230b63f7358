"""What the review server gives, withholds, saves and refuses."""

import shutil
from collections import Counter

import pytest
from fastapi.testclient import TestClient

from evalkit import Run
from evalkit.labels.label import Label
from evalkit.labels.sampling import draw
from evalkit.review.app import create_app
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


def session(run, reviewer="Kim", audit=5, language=None):
    app = create_app(run, "key", reviewer, audit, language)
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


def test_the_blind_answer_stays_the_random_label(run):
    client, id = session(run), draw(run.reports(), "Kim", 5).audit[0]
    label(client, id, score=1)
    assert client.post("/api/undo").json()["answers"] == {}
    label(client, id, score=3)
    label(client, id, score=2)
    assert label(client, id, "solved", None)["report"]
    label(client, id, "solved", 1)
    view = label(session(run, audit=0), id, score=5)
    assert (view["answers"], view["revised"]) == ({"empathy": 5, "solved": 1}, True)
    assert client.post("/api/undo").json()["answers"] == {"empathy": 5, "solved": None}
    assert client.post("/api/undo").status_code == 409
    assert [(one.score, one.origin) for one in run.labels()] == [(2, "random")]
    assert [e.given.score for e in run.decisions() if e.stands and e.kind == "revision"] == [5]


def test_a_case_that_was_begun_blind_stays_so_under_a_smaller_sample(run):
    id = draw(run.reports(), "Kim", 5).audit[0]
    label(session(run), id)
    assert session(run, audit=0).get("/api/case", params={"id": id}).json()["report"] is None


def test_a_case_picked_from_the_sample_counts_only_when_the_draw_reaches_it(run):
    client = session(run, audit=2)
    first, second = draw(run.reports(), "Kim", 2).audit
    assert client.get("/api/case", params={"id": second}).json()["report"] is None
    answer(client, second)
    assert {one.origin for one in run.labels()} == {"queue"}
    label(client, second, score=1)
    answer(client, first)
    assert client.get("/api/case", params={"id": second}).json()["origin"] == "random"
    assert [(one.score, one.origin) for one in run.labels()] == [(4, "random"), (1, "random")] * 2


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
        ("label", {"dimension": "empathy", "score": "NaN"}, 422, "from 1 to 5, not NaN"),
        ("label", {"dimension": "wit", "score": 1}, 422, "no dimension 'wit'"),
        ("label", {"dimension": "empathy", "score": 1, "origin": "random"}, 422, "'origin'"),
        ("label", {"dimension": "empathy", "score": 1, "note": "x" * 30000}, 422, "shorten"),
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


def post(client, path, view, **body):
    """As the page does it: with the text and the decisions that it shows."""
    shown = {key: view[key] for key in ("id", "said", "seen")}
    return client.post(f"/api/{path}", json=shown | body)


def opened(client, id="t1"):
    return client.get("/api/case", params={"id": id}).json()


EMPATHY = {"kind": "dimension", "name": "empathy"}


@pytest.mark.parametrize("next_input", [talk("1", "Something else."), talk("2")])
def test_answers_go_to_the_text_that_was_seen_when_a_score_replaces_it(tmp_path, next_input):
    run = scored(tmp_path, [talk("1")])
    client = session(run, audit=0)
    view = opened(client, "1")
    scored(tmp_path, [next_input])
    client.get("/api/case", params={"id": "1"})  # Another tab shows what is there now.
    after = post(client, "label", view, dimension="empathy", score=2).json()
    post(client, "overrule", view, **EMPATHY, value=2, reason="Cold.")
    assert (after["replaced"], after["transcript"]["turns"][1]["text"]) == (True, SORRY)
    assert [one for one in run.labels() if not one.stale] == run.overrules() == []
    scored(tmp_path, [talk("1")])
    assert [(one.score, one.stale) for one in run.labels()] == [(2, False)]
    assert [one.reason for one in run.overrules()] == ["Cold."]


def test_the_lists_follow_a_new_score(tmp_path):
    client = session(scored(tmp_path, [talk("may")]))
    assert client.get("/api/case").json()["id"] == "may"
    scored(tmp_path, [talk("june")])
    assert client.post("/api/next", json={"id": "may"}).json()["id"] == "june"


def test_nothing_is_saved_on_a_transcript_that_was_forgotten_while_it_was_open(run):
    client = session(run, audit=0)
    view = opened(client)
    label(client, "t1")
    run.forget("t1")
    assert post(client, "note", view, note="Mrs Quixotania").status_code == 404
    assert client.post("/api/undo").status_code == 409
    assert run.decisions() == []


def test_an_overrule_that_was_not_seen_is_shown_first_and_is_never_lost(run):
    kim, lee = session(run, audit=0), session(run, "Lee", audit=0)
    early = opened(lee)
    post(kim, "overrule", opened(kim), **EMPATHY, value=1, reason="Cold.")
    refused = post(lee, "overrule", early, **EMPATHY, value=4, reason="Warm.")
    assert (refused.status_code, "Kim has just decided on empathy" in refused.text) == (409, True)
    view = post(lee, "withdraw", opened(lee), **EMPATHY).json()
    assert [one.reviewer for one in run.overrules()] == ["Kim"]
    view = post(lee, "overrule", view, **EMPATHY, value=4, reason="Warm.").json()
    assert [one.reviewer for one in run.overrules()] == ["Lee"]
    post(lee, "withdraw", view, **EMPATHY)
    assert [(one.reviewer, one.reason) for one in run.overrules()] == [("Kim", "Cold.")]


def test_two_people_on_one_server_each_give_their_name(run):
    client = session(run, reviewer="", audit=0)
    assert client.get("/api/case").status_code == 422
    for name, score in (("Jörg", 1), ("李娜", 5), (" Jo\u0308rg ", 2)):
        body = {"id": "t1", "dimension": "empathy", "score": score}
        client.post("/api/label", json=body, params={"reviewer": name})
    assert [(one.rater, one.score) for one in run.labels()] == [("李娜", 5), ("Jörg", 2)]


def test_an_answer_under_the_same_name_in_another_window_is_shown_first(run):
    one, other = session(run, audit=0), session(run, audit=0)
    early = opened(other)
    label(one, "t1", score=1)
    assert post(other, "label", early, dimension="empathy", score=5).status_code == 409
    assert opened(other)["answers"] == {"empathy": 1}


def test_a_note_and_cant_say_are_kept_without_any_score(run):
    client = session(run, audit=1)
    id = client.get("/api/case").json()["id"]
    for dimension in ("empathy", "solved"):
        label(client, id, dimension, None, note="Only a greeting.")
    view = opened(session(run, audit=1), id)
    assert (view["note"], view["progress"]["random"]) == ("Only a greeting.", [1, 1])
    assert run.labels() == []


def test_a_second_window_adds_to_a_note_and_never_erases_it(run):
    client = session(run, audit=0)
    early = opened(client)
    post(client, "note", early, note="Too curt.", before="")
    post(client, "label", early, dimension="empathy", score=2)
    post(client, "note", early, note="And late.", before="")
    assert [one.note for one in run.labels()] == ["Too curt.\nAnd late."]
    post(client, "note", early, note="Late.", before="Too curt.\nAnd late.")
    assert [one.note for one in run.labels()] == ["Late."]


def test_the_note_of_an_earlier_label_outlasts_that_label(run):
    run.add_labels([Label(id="t1", dimension="empathy", score=1, rater="Kim", note="Curt.")])
    opened(client := session(run, audit=0))
    assert label(client, "t1", score=None)["note"] == "Curt."


def test_a_case_that_a_colleague_has_just_done_leaves_the_queue(run):
    kim, lee = session(run, audit=0), session(run, "Lee", audit=0)
    assert [each.get("/api/case").json()["id"] for each in (kim, lee)] == ["t18", "t18"]
    label(lee, "t16")
    assert kim.post("/api/next", json={"id": "t18"}).json()["id"] == "t14"


@pytest.mark.parametrize(
    ("language", "causes"),
    [
        ("de", ["kein Gespräch mit der ID", "reicht von 1 bis 5", "Das Token ist falsch"]),
        ("zh", ["没有编号为", "范围是 1 到 5", "令牌有误"]),
    ],
)
def test_errors_are_in_the_language_of_the_page(run, language, causes):
    client = session(run, language=language)
    responses = [
        client.get("/api/case", params={"id": "t99"}),
        client.post("/api/label", json={"id": "t1", "dimension": "empathy", "score": 9}),
        client.get("/", headers={"Authorization": ""}),
    ]
    assert all(cause in response.text for cause, response in zip(causes, responses, strict=True))
