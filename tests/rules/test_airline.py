"""The built-in rubric `tau-airline` and the example policy, from transcript to verdict."""

from pathlib import Path

import pytest

from evalkit import QualityInspector
from evalkit.transcript import Transcript
from tests.rules.helpers import agent, call, customer

POLICY = Path(__file__).parents[2] / "examples" / "rubrics" / "airline-policy.yaml"
CANCEL = call("cancel_reservation", reservation_id="R1")
EXPECTED = {
    "actions": [
        {"name": "get_user_details", "arguments": {"user_id": "ana"}},
        {"name": "cancel_reservation", "arguments": {"reservation_id": "R1"}},
    ],
    "outputs": ["1628"],
}


@pytest.mark.parametrize(
    ("turns", "ended", "flags"),
    [
        (call("think") + CANCEL + agent("You get $1,628."), "completed", []),
        (CANCEL + agent("You get $1,628."), "max_steps", ["finishes"]),
        (CANCEL + agent("You get $162."), "completed", ["states-the-expected-values"]),
        (agent("You get $1,628."), "completed", ["makes-the-expected-changes"]),
    ],
)
def test_tau_airline(turns, ended, flags):
    transcript = Transcript(turns=turns, expected=EXPECTED, metadata={"ended": ended})
    report = QualityInspector("tau-airline", judge="none").inspect(transcript)
    assert (report.verdict, report.risk_flags) == ("fail" if flags else "pass", flags)


@pytest.mark.parametrize(
    ("changes", "flags"),
    [
        ({}, ["cancels-only-what-is-allowed"]),
        ({"created_at": "2024-05-14T16:00:00"}, []),
        ({"insurance": "yes"}, []),
        ({"cabin": "business", "flights": [{"date": "2024-05-13"}]}, ["cancels-no-flown-trip"]),
    ],
)
def test_the_policy_needs_nothing_expected(changes, flags):
    booking = {
        "cabin": "economy",
        "insurance": "no",
        "created_at": "2024-05-14T14:00:00",
        "flights": [{"date": "2024-05-20"}],
    }
    lookup = call("get_reservation_details", booking | changes, reservation_id="R1")
    transcript = Transcript(turns=customer("Cancel R1.") + lookup + CANCEL)
    report = QualityInspector(POLICY, judge="none").inspect(transcript)
    assert (report.verdict, report.risk_flags) == ("fail" if flags else "pass", flags)
