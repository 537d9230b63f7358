"""The measures against other implementations, and the promises against a known truth."""

import random
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn import metrics

from evalkit.calibration.guarantee import Promise, search
from evalkit.calibration.maps import Example, Maps, Outcome
from evalkit.learning import calibration_maps
from evalkit.rubric.model import Dimension
from evalkit.stats import agreement
from evalkit.stats.ppi import corrected_rate
from tests.learning.world import TONE, examples


def apply(maps, score, dimension=TONE, **signals):
    return maps.apply(Example("", score, 0.9, signals), dimension)


def test_agreement_matches_scipy_and_scikit_learn():
    draw = np.random.default_rng(0)
    a = draw.integers(1, 6, 200)
    b = np.clip(a + draw.integers(-1, 3, 200), 1, 5)
    said, agreed = draw.random(200), draw.integers(0, 2, 200)
    assert agreement.spearman(a, b) == pytest.approx(spearmanr(a, b).statistic)
    kappa = metrics.cohen_kappa_score(a, b, weights="quadratic")
    assert agreement.weighted_kappa(a, b) == pytest.approx(kappa)
    assert agreement.confusion(a, b, range(1, 6)) == metrics.confusion_matrix(a, b).tolist()
    assert agreement.brier(said, agreed) == pytest.approx(metrics.brier_score_loss(agreed, said))
    assert agreement.spearman([3, 3], [1, 2]) is None
    assert agreement.weighted_kappa([3, 3], [3, 3]) is None


def test_calibration_error_weighs_ten_bins():
    found = agreement.calibration_error([1.0, 0.9, 0.95, 0.3], [1, 0, 0.5, 1])
    assert found == pytest.approx(0.75 * 0.45 + 0.25 * 0.7)


def test_calibration_removes_bias_and_overconfidence():
    found = calibration_maps.assess(examples(600, raters=3), TONE)
    assert found.raw.bias > 0.7
    assert abs(found.calibrated.bias) < 0.06
    assert found.calibrated.verdicts > found.raw.verdicts > found.constant.verdicts
    assert found.before.error > 0.2
    assert found.after.error < 0.04
    assert found.after.brier < found.after.constant_brier
    assert 0.75 < found.raters.spearman < 0.95


def test_figures_are_held_out_so_noise_earns_nothing():
    draw = random.Random(1)
    noise = [
        Example(str(i), draw.uniform(1, 5), 0.9, {f"s{k}": draw.random() for k in range(30)}, [y])
        for i, y in enumerate([1, 5] * 30)
    ]
    after = calibration_maps.assess(noise, TONE).after
    assert after.brier > after.constant_brier


def test_signals_move_the_confidence_on_either_side_of_the_line():
    cases = [
        Example("", score, 0.9, {"disagreement": split}, [score] * same + [6 - score] * (20 - same))
        for score in (1, 5)
        for split, same in [(0, 19), (0.5, 12)] * 100
    ]
    maps = Maps.fit(cases, TONE)
    for score in (1, 5):
        sure, unsure = (apply(maps, score, disagreement=x).confidence for x in (0, 0.5))
        assert (sure, unsure) == pytest.approx((0.95, 0.6), abs=0.02)
        assert unsure < apply(maps, score).confidence < sure


def test_a_cap_that_people_agree_with_is_confident_and_still_reviewed():
    broken = [Example(f"b{i}", 5, 0.97, {"stated": 0.97}, [1], rule_failed=True) for i in range(40)]
    maps, without = Maps.fit(examples(200) + broken, TONE), Maps.fit(examples(200), TONE)
    outcome = maps.outcome(broken[0], TONE)
    assert (outcome.score, outcome.passed, outcome.doubted) == (3, False, True)
    assert outcome.confidence > 0.9
    assert maps.score == without.score


def test_a_score_stays_on_the_side_that_most_raters_choose():
    panels = {2: [1, 1, 1, 2, 4], 4: [4, 4, 4, 1, 1]}
    cases = [Example(str(i), x, 0.9, {}, panels[x]) for i, x in enumerate([2, 4] * 100)]
    maps = Maps.fit(cases, TONE)
    low, high = apply(maps, 2), apply(maps, 4)
    assert (low.score, low.passed) == (pytest.approx(1.8, abs=0.05), False)
    assert (high.passed, high.confidence) == (True, pytest.approx(0.6, abs=0.02))


@pytest.mark.parametrize("scale", ["1-5", "yes-no", "0-100", "-2-2"])
@pytest.mark.parametrize("people", ["agree", "oppose", "pass all", "fail all"])
def test_a_map_never_falls_or_leaves_the_scale(scale, people):
    dimension = Dimension(name="d", question="?", scale=scale)
    low, high = dimension.low, dimension.high
    said = {"agree": (low, high), "oppose": (high, low), "pass all": (high, high)}
    ratings = said.get(people, (low, low))
    cases = [Example(str(i), (low, high)[i % 2], 1, {}, [ratings[i % 2]]) for i in range(12)]
    maps = Maps.fit(cases, dimension)
    outcomes = [apply(maps, x, dimension) for x in np.linspace(low, high, 41)]
    scores = [outcome.score for outcome in outcomes]
    assert scores == sorted(scores)
    assert low <= scores[0] <= scores[-1] <= high
    assert all(0 < outcome.confidence < 1 for outcome in outcomes)
    if people != "oppose":
        assert (outcomes[0].passed, outcomes[-1].passed) == tuple(x == high for x in ratings)


def sure(confidence, agreeing, wrong=0, doubted=False):
    outcome = Outcome(5, True, confidence, doubted)
    return [(outcome, True)] * agreeing + [(outcome, False)] * wrong


@pytest.mark.parametrize(
    ("tested", "threshold", "kept"),
    [
        (sure(0.95, 15), 0.5, 15),  # 0.85 ** 15 = 0.087
        (sure(0.95, 14), None, 0),  # 0.85 ** 14 = 0.103
        (sure(0.95, 90, 10), 0.5, 100),  # p = 0.0994
        (sure(0.95, 89, 11), None, 0),
        (sure(0.95, 60) + sure(0.6, 20, 20), 0.61, 60),
        (sure(0.95, 60) + sure(0.95, 0, 40, doubted=True), 0.5, 60),
        (sure(0.99, 60) + sure(0.7, 0, 20) + sure(0.6, 500), 0.71, 60),  # a failure ends it
        (sure(0.99, 3) + sure(0.93, 100), 0.5, 103),  # it does not start where it must fail
    ],
)
def test_the_threshold_search(tested, threshold, kept):
    found = search(Promise(), tested, [outcome for outcome, _ in tested])
    assert (found.review_below, found.kept.count) == (threshold, kept)


def test_the_guarantee_is_false_no_more_often_than_it_says():
    promise, population = Promise(agreement=0.88), examples(600, seed=999, raters=20, noise=0.8)
    given = false = 0
    for seed in range(60):
        maps, guarantee = calibration_maps.fit(examples(400, seed, noise=0.8), TONE, promise)
        if guarantee.review_below is not None:
            outcomes = [(maps.outcome(example, TONE), example) for example in population]
            kept = [(o, e) for o, e in outcomes if o.standing >= guarantee.review_below]
            given += 1
            false += fmean(e.agreement(o.passed, TONE) for o, e in kept) < promise.agreement
    assert given > 40
    assert false <= 9  # 6 in 60, and chance


def test_the_saved_maps_never_saw_the_test_labels():
    cases = examples(150)
    maps, guarantee = calibration_maps.fit(cases, TONE, Promise(agreement=0.7))
    assert guarantee.review_below is not None
    unseen = 0
    for index, example in enumerate(cases[:30]):
        changed = [*cases[:index], replace(example, ratings=[3.3]), *cases[index + 1 :]]
        unseen += calibration_maps.fit(changed, TONE, Promise(agreement=0.7))[0] == maps
    assert guarantee.tested == 100
    assert 14 <= unseen <= 26


def test_many_raters_of_few_transcripts_earn_no_guarantee():
    cases = [Example(str(i), 5, 0.9, {}, [5] * 50) for i in range(20)]
    assert calibration_maps.fit(cases, TONE, Promise())[1].review_below is None


def test_the_labels_that_are_asked_for_usually_suffice():
    earned = []
    for seed in range(20):
        cases = examples(1500, seed)
        _, few = calibration_maps.fit(cases[:30], TONE, Promise())
        if few.within_reach:
            earned.append(
                calibration_maps.fit(cases[: 30 + few.more_labels], TONE, Promise())[1].kept.count
            )
    assert len(earned) >= 15
    assert fmean(map(bool, earned)) >= 0.6


def test_no_more_labels_are_asked_for_a_hopeless_judge():
    _, guarantee = calibration_maps.fit(examples(600, noise=30), TONE, Promise())
    assert (guarantee.review_below, guarantee.more_labels) == (None, None)
    assert guarantee.best < 0.8


@pytest.mark.parametrize(
    ("right", "trials", "widest"), [(0.9, 1, 0.14), (0.5, 1, 0.2), (0.9, 4, 0.18)]
)
def test_corrected_rates_cover_the_truth(right, trials, widest):
    draw, size = np.random.default_rng(0), 600
    found = []
    for _ in range(1000):
        truth = np.repeat(draw.random(size // trials) < 0.4, trials)
        judged = np.where(draw.random(size) < right, truth, draw.random(size) < 0.9)
        judged = judged if right > 0.5 else draw.random(size) < 0.9
        labels = {int(i): float(truth[i]) for i in draw.choice(size, 100, replace=False)}
        found.append(corrected_rate(judged, labels, np.arange(size) // trials))
    value, low, high = np.transpose(found)
    assert value.mean() == pytest.approx(0.4, abs=0.006)
    assert 0.93 <= np.mean((low <= 0.4) & (high >= 0.4)) <= 0.97
    assert np.mean(high - low) < widest


def test_labels_that_all_pass_leave_room_for_doubt():
    value, low, high = corrected_rate([1.0] * 1000, dict.fromkeys(range(20), 1.0))
    assert (value, high) == (1, 1)
    assert 0.78 < low < 0.86
