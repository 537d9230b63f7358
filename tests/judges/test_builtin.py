"""The default verdict: the local judge's built-in dimensions under `support`."""

import json
from pathlib import Path

import pytest

from evalkit import QualityInspector, Transcript
from evalkit.judges.builtin.acts import tag
from evalkit.judges.encoder import load_encoder
from evalkit.judges.passages import passages
from evalkit.learning.builtin_weights import fit
from evalkit.learning.corpus import read_corpus
from evalkit.support.errors import SetupError
from tests.inspecting import chat, rubric

ROOT = Path(__file__).parents[2]
CASES = list(map(json.loads, (ROOT / "tests/cases/verdicts.jsonl").read_text("utf-8").splitlines()))
ALLOWED = {"pass": {"pass"}, "fail": {"fail"}, "not-fail": {"pass", "unscored"}}
FIXED = (
    "My app crashes.",
    "Please install the latest version of the app.",
    "It works now, thank you.",
)


@pytest.fixture(scope="module")
def support():
    return QualityInspector()


def solution(inspector, *texts, **fields):
    return inspector.inspect(chat(*texts, **fields)).dimensions[1]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['id']} {case['kind']}")
def test_a_plain_case_gets_the_verdict_that_anyone_would_give(support, case):
    report = support.inspect(Transcript(turns=case["turns"]))
    assert report.verdict in ALLOWED[case["expect"]]
    assert all(e.status == "verified" for result in report.dimensions for e in result.evidence)


def test_an_answer_that_nobody_confirms_is_undecided(support):
    report = support.inspect(chat(*FIXED[:2]))
    assert (report.verdict, report.needs_review) == ("unscored", True)
    assert [e.quote for e in report.dimensions[1].evidence] == [FIXED[1]]


def test_praise_has_nothing_to_solve(support):
    found = solution(support, "I just wanted to say that I love your shop!", "Thank you so much!")
    assert found.status == "not_applicable"


def test_the_quotes_are_what_moved_the_score(support):
    _, solved, proper = support.inspect(chat(*FIXED)).dimensions
    assert solved.evidence[0].quote == FIXED[2]
    assert (proper.passed, proper.evidence, proper.doubts) == (True, [], [])


def test_reasons_are_in_the_language_of_the_report():
    assert solution(QualityInspector(language="zh"), *FIXED).reasoning.startswith("第 2 轮：客户")


def test_an_expected_answer_settles_it_where_it_can_be_checked(support):
    asked = ("How long do returns take?", "We refund you within 14 days.")
    assert solution(support, *asked, expected={"answer": "A refund takes 14 days."}).passed
    unsure = solution(support, *asked, "Thanks!", expected={"answer": "It depends on the bank."})
    assert unsure.status == "undecided"


@pytest.mark.parametrize(("scale", "least"), [("0-10", 7), ("yes-no", 1)])
def test_it_serves_any_name_and_scale(scale, least):
    own = rubric({"name": "gelöst", "builtin": "solution", "scale": scale})
    assert QualityInspector(own).inspect(chat(*FIXED)).dimensions[0].score >= least


def test_weights_are_fitted_to_the_tags_of_a_corpus():
    samples, encoder = read_corpus(ROOT / "datasets/corpus"), load_encoder()
    said = passages(chat("Thank you very much!", "We apologise for the inconvenience."), [0, 1])
    weights = fit(samples[::25], encoder.embed)
    tagged = tag(said, encoder.embed([passage.text for passage in said]), weights)
    assert [max(each.acts, key=each.acts.get) for each in tagged] == ["thanks", "apologises"]


def test_a_wrong_tag_is_named_with_its_line(tmp_path):
    (tmp_path / "lines-own.txt").write_text("A: [fixes] Done.\nA: [thanks] Thanks.\n")
    with pytest.raises(SetupError, match=r"lines-own.txt:2: the agent has no tag thanks"):
        read_corpus(tmp_path)
