"""The tests behind a comparison, against scipy, against brute force, and on noise."""

from itertools import product

import numpy as np
import pytest
from scipy import stats as reference

from evalkit.stats import paired as stats
from evalkit.stats.preference import preference


def verdicts(gained, lost, both, neither):
    rows = [(0, 1)] * gained + [(1, 0)] * lost + [(1, 1)] * both + [(0, 0)] * neither
    return np.array(rows).T


@pytest.mark.parametrize(
    ("counts", "p"),
    [
        ((16, 1, 22, 11), 0.000275),
        ((8, 3, 20, 19), 0.2266),
        ((0, 0, 5, 5), 1),
        ((5, 0, 0, 0), 0.0625),
    ],
)
def test_single_trials_get_the_exact_mcnemar_test(counts, p):
    found = stats.paired(*verdicts(*counts), rate_of=1)
    assert (found.test, found.p_value) == ("exact McNemar", pytest.approx(p, rel=2e-3))
    assert -1 <= found.low <= found.candidate - found.baseline <= found.high <= 1
    assert found.low < found.high


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("whole", [True, False])
def test_sign_flips_match_brute_force(seed, whole):
    rng = np.random.default_rng(seed)
    steps = rng.integers(-2, 5, 10) / 4 if whole else rng.normal(0.5, 1, 10)
    sums = np.array(list(product([-1, 1], repeat=10))) @ steps
    exact = np.mean(np.abs(sums) >= abs(steps.sum()) - 1e-9)
    assert stats.sign_flip(steps) == pytest.approx(exact, abs=1e-9 if whole else 0.005)


def test_many_scores_come_out_as_in_the_t_tests():
    a, b = np.random.default_rng(0).normal([[60], [62]], 15, (2, 400))
    for ours, theirs in [
        (stats.paired(a, b), reference.ttest_rel(b, a)),
        (stats.unpaired(a[:90], b), reference.ttest_ind(b, a[:90], equal_var=False)),
    ]:
        assert ours.p_value == pytest.approx(theirs.pvalue, rel=0.05)
        assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval(), abs=1e-3)


def test_independent_rates_get_newcombes_interval():
    found = stats.unpaired([1] * 48 + [0] * 32, [1] * 56 + [0] * 14, rate_of=1)
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)
    assert found.p_value == pytest.approx(reference.fisher_exact([[48, 32], [56, 14]]).pvalue)


@pytest.mark.parametrize("test", [stats.paired, stats.unpaired])
@pytest.mark.parametrize(("a", "b"), [([10], [90]), ([10, 10], [90, 90]), ([10, 11], [90, 91])])
def test_one_or_two_tasks_show_nothing(test, a, b):
    assert test(a, b).p_value > 0.3


def test_holm():
    assert stats.holm([0.01, 0.04, 0.03, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.6])


@pytest.mark.parametrize("trials", [1, 4])
def test_noise_is_seldom_called_a_difference(trials):
    rng = np.random.default_rng(trials)
    draws = (rng.binomial(trials, rng.random(40), (2, 40)) / trials for _ in range(1000))
    assert np.mean([stats.paired(*draw, trials).p_value < 0.05 for draw in draws]) <= 0.06


@pytest.mark.parametrize(
    "counts", [(8, 3, 20, 19), (0, 0, 10, 40), (5, 5, 5, 5), (300, 300, 400, 2000), (4, 4, 90, 2)]
)
def test_the_detectable_difference_is_found_four_times_in_five(counts):
    a, b = verdicts(*counts)
    difference = stats.detectable_paired(a, b, rate_of=1)
    noise = np.mean(a != b) / 2 * (1 - difference / max(a.mean(), 1 - a.mean()))
    chances = [noise + difference, noise, 1 - 2 * noise - difference]
    gained, lost, _ = np.random.default_rng(0).multinomial(len(a), chances, 5000).T
    found = 2 * reference.binom.cdf(lost, gained + lost, 0.5) < 0.05
    assert found.mean() == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(
    ("trials", "test", "detectable"),
    [
        (1, stats.paired, stats.detectable_paired),
        (4, stats.paired, stats.detectable_paired),
        (4, stats.unpaired, stats.detectable_unpaired),
    ],
)
def test_a_gain_of_the_size_that_equal_runs_state_is_found(trials, test, detectable):
    rng, found = np.random.default_rng(0), []

    def runs(gain):
        """Mostly passing tasks, of which some break for good."""
        chance = rng.beta(2, 1, (1 if test is stats.paired else 2, 60))
        broken = rng.random(60) < gain / (2 / 3)
        return rng.binomial(trials, [chance[0], chance[-1] * ~broken]) / trials

    for _ in range(400):
        found.append(test(*runs(detectable(*runs(0), trials)), trials).p_value < 0.05)
    assert 0.76 <= np.mean(found) <= 0.9


def test_five_tasks_can_show_nothing():
    assert stats.detectable_paired([0, 1, 0, 1, 1], [1] * 5, rate_of=1) is None
    assert stats.detectable_paired([10, 20, 30, 40, 50], [11, 25, 31, 48, 52]) is None


def test_a_choice_that_flips_is_a_tie_and_shows_position_bias():
    flips, keeps = ("baseline", "candidate"), ("candidate", "candidate")
    found = preference([flips, flips, keeps, ("tie", "baseline")], ["candidate"] * 4)
    assert found.wins == {"baseline": 0, "candidate": 1, "tie": 3}
    counts = [
        (rate.count, rate.total) for rate in (found.consistent, found.first_shown, found.longer)
    ]
    assert counts == [(1, 4), (5, 7), (1, 1)]
