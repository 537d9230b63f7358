import random
from collections import Counter

import pytest
from scipy import stats

from evalkit.evaluation.setup import Setup
from evalkit.judges.base import JudgeInfo
from evalkit.report import DimensionResult, Report, RuleResult
from evalkit.rubric.model import Dimension, Rubric
from evalkit.stats.intervals import clustered_rate, pass_k, rate, student_t
from evalkit.summary.totals import summarise

SETUP = Setup(
    rubric=Rubric(name="shop", dimensions=[Dimension(name="empathy", question="Kind?")]),
    judges=[JudgeInfo(name="cheap"), JudgeInfo(name="dear", part="escalation")],
)


@pytest.mark.parametrize(("count", "total"), [(0, 1), (0, 10), (3, 10), (10, 10), (84, 200)])
def test_independent_cases_get_wilsons_interval(count, total):
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")
    found = clustered_rate({(1, 1): count, (0, 1): total - count, (0, 0): 2})
    assert found == rate(count, total)
    assert (found.low, found.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("freedom", [1, 2, 4, 5, 6, 10, 49, 10_000])
def test_student_t(freedom):
    assert student_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=1e-3)


@pytest.mark.parametrize(("tasks", "trials", "shape"), [(50, 4, 0.5), (20, 8, 0.2), (30, 3, 5)])
def test_the_interval_covers_the_truth_where_trials_are_alike(tasks, trials, shape):
    rng, covered = random.Random(1), 0
    for _ in range(600):
        chances = [rng.betavariate(2 * shape, shape) for _ in range(tasks)]
        wins = [sum(rng.random() < chance for _ in range(trials)) for chance in chances]
        found = clustered_rate(Counter((each, trials) for each in wins))
        covered += found.low <= 2 / 3 <= found.high
    assert 0.93 <= covered / 600 <= 0.985


def test_repeats_that_all_pass_count_as_one_case_a_task():
    assert clustered_rate({(10, 10): 5}).low == pytest.approx(rate(5, 5).low)


@pytest.mark.parametrize(
    ("clusters", "expected"),
    [
        ({}, []),
        ({(1, 1): 3}, []),
        ({(1, 1): 9, (2, 2): 1}, []),
        ({(2, 3): 1, (3, 3): 1}, [5 / 6, 2 / 3, 1 / 2]),
        ({(2, 2): 2, (0, 1): 1, (0, 0): 5}, [2 / 3, 1]),
    ],
)
def test_pass_k(clusters, expected):
    assert pass_k(clusters) == pytest.approx(expected)


def report(id, verdict, points, rule, **dimension):
    return Report(
        id=id,
        task=id,
        verdict=verdict,
        score=points,
        rules=[RuleResult(name="polite", status=rule, severity="minor")],
        dimensions=[DimensionResult(name="empathy", **dimension)],
    )


def test_the_totals_keep_errors_out_of_the_means():
    found = summarise(
        [
            report("a", "pass", 90, "passed", status="scored", score=4.5, passed=True),
            report("b", "fail", 30, "failed", status="scored", score=2, escalated=True),
            report("c", "pass", 60, "skipped", status="scored", score=4, fallback=True),
            report("d", "error", None, "passed", status="error"),
            report("e", "fail", 0, "error", status="not_applicable"),
            report("f", "unscored", None, "skipped", status="skipped"),
        ],
        SETUP,
    )
    assert found.verdicts == {"pass": 2, "fail": 2, "error": 1, "unscored": 1}
    assert (found.pass_rate.value, found.mean_score) == (0.5, 45)
    assert found.pass_rate_errors_failing.value == 0.4
    assert found.pass_rate_errors_passing.value == 0.6
    assert (found.incomplete, found.fallback) == (2, 1)
    assert (found.cascade.escalated, found.cascade.saved) == (1, 2)
    [rule], [empathy] = found.rules, found.dimensions
    assert (rule.applied, rule.failed, rule.skipped, rule.errors) == (3, 1, 2, 1)
    assert (empathy.scored, empathy.passed, empathy.errors, empathy.mean) == (3, 1, 1, 3.5)
    assert empathy.distribution == {1: 0, 2: 1, 3: 0, 4: 1, 5: 1}


def test_nothing_has_no_rate():
    found = summarise([], SETUP)
    assert (found.pass_rate.value, found.mean_score, found.pass_k) == (None, None, [])
