"""The table of before, after, one rater and a constant."""

import pytest

from evalkit.calibration.gain import Gain, Guess
from evalkit.rubric.model import Dimension

SCORE = Dimension(name="d", question="?")
REASON = Dimension(name="d", question="?", choices=["a", "b", "c"])


def guesses(answers, dimension=SCORE):
    return [None if each is None else Guess.of(each, dimension) for each in answers]


def test_all_rows_are_of_the_same_cases_and_no_answer_counts_as_the_constant():
    labels = [[5, 5, 2]] * 8 + [[1, 1]] * 12
    gain = Gain.of(SCORE, labels, guesses([None] * 8 + [1] * 12), guesses([4] * 8 + [1] * 12))
    assert gain.before.agreement == gain.constant.agreement == pytest.approx((8 / 3 + 12) / 20)
    assert gain.after.agreement == pytest.approx((16 / 3 + 12) / 20)
    assert (gain.after.error, gain.after.spearman, gain.before.unanswered) == (0, 1, 8)
    assert gain.rater.agreement == pytest.approx((8 / 3 + 12) / 20)
    assert gain.p_value == pytest.approx(2 / 2**8)
    assert (gain.shown, gain.worse) == (True, False)
    assert [row[0] for row in gain.table()[1:]] == ["before", "after", "one rater", "a constant"]


def test_a_gain_that_may_be_chance_says_how_many_labels_would_tell():
    labels = [[5]] * 10 + [[1]] * 10
    gain = Gain.of(SCORE, labels, guesses([5] * 7 + [1] * 13), guesses([5] * 10 + [1] * 9 + [5]))
    assert not gain.shown
    assert gain.labels_to_tell == 130  # 2.8² * 0.19 / 0.1² = 149, less the 20 there are
    assert "130 more transcripts" in " ".join(gain.text().split())


def test_trials_of_one_task_count_once_in_the_test():
    labels, before, after = [[5]] * 12, guesses([1] * 12), guesses([5] * 12)
    assert Gain.of(SCORE, labels, before, after).shown
    assert not Gain.of(SCORE, labels, before, after, tasks=list("abc" * 4)).shown


def test_more_labels_are_advised_while_the_second_half_still_helped():
    truth = list("abc" * 50)
    labels, right = [[each] for each in truth], guesses(truth, REASON)
    half = guesses(["a"] * 30 + truth[30:], REASON)
    assert Gain.of(REASON, labels, None, right, from_half=half).labels_to_learn == 150
    assert Gain.of(REASON, labels, None, right, from_half=right).labels_to_learn == 0
    assert Gain.of(REASON, labels, right, half).worse
    assert Gain.of(REASON, labels, None, right).table()[0][-1] == "95%"
