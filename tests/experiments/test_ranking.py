"""Judges in order."""

import pytest

from evalkit.experiments.judges import _ranks_alike
from evalkit.experiments.ranking import Place, Ranking
from evalkit.llm.usage import Usage


def test_a_tie_is_called_one():
    rest = {"judge": "j", "spearman": {}, "missing": 0, "trained_on": 0, "cost_usd": 0}
    places = [Place(name=n, agreement=a, **rest) for n, a in (("a", 0.8), ("b", 0.8), ("c", 0.7))]
    counts = {"transcripts": 10, "labels": 10, "constant": 0.5, "usage": Usage()}
    ranking = Ranking(baseline="a", ranking=places, **counts)
    assert ranking.summary().startswith("It is a tie between a, b: each agrees with a rater 80%")
    assert list(map(ranking.rank, places)) == [1, 1, 3]


def test_a_judge_that_gives_one_score_gains_nothing_by_it():
    assert _ranks_alike([(4, 1), (4, 3), (4, 5)]) == 0
    assert _ranks_alike([(1, 3), (2, 3), (4, 3)]) is None
    assert _ranks_alike([(1, 1), (2, 3), (4, 5)]) == pytest.approx(1)
