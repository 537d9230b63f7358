"""The built-in rubric for single answers, on the example set."""

from pathlib import Path

import pytest

import evalkit
from tests.inspecting import Scripted

ANSWERS = Path(__file__).parents[2] / "datasets" / "rag"


def test_the_rules_alone_find_the_invented_figures():
    inspector = evalkit.QualityInspector("rag", judge="none")
    reports = [inspector.inspect(answer) for answer in evalkit.read(ANSWERS)]
    assert [r.id for r in reports if r.verdict != "pass"] == ["refund-time", "garantie", "cable"]


def test_the_local_judge_gives_no_score_for_what_it_cannot_check():
    with pytest.raises(evalkit.EvalkitError, match=r"(?s)faithfulness.*--judge MODEL"):
        evalkit.QualityInspector("rag")


def test_a_judge_can_quote_the_documents():
    answer = next(evalkit.read(ANSWERS))
    judge = Scripted(5, quotes=["Unused goods can be returned"])
    faithfulness = evalkit.QualityInspector("rag", judge=judge).inspect(answer).dimensions[0]
    assert [(e.source, e.status) for e in faithfulness.evidence] == [("context[0]", "verified")]


@pytest.mark.parametrize(
    ("more", "scored"),
    [({}, ["relevance"]), ({"expected_output": 0}, ["correctness", "relevance"]),
     ({"context": "Hello"}, ["faithfulness", "relevance"])],
)  # fmt: skip
def test_each_dimension_applies_where_the_record_has_what_it_needs(more, scored):
    (answer,) = evalkit.read({"question": "Hi", "answer": "Hello"} | more)
    report = evalkit.QualityInspector("rag", judge=Scripted(5)).inspect(answer)
    assert [d.name for d in report.dimensions if d.status != "skipped"] == scored
    assert report.verdict == "pass"
