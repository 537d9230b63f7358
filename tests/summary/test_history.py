"""Weeks, changes beyond chance, ranges in `--where`, and the long table."""

import csv
import random
import re
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

import evalkit
from evalkit import Transcript
from evalkit.cli.report import _selection
from evalkit.render.insights import change_text
from evalkit.render.selection import Selection
from evalkit.report import Overrule
from evalkit.runs.exports import export
from evalkit.stats.changes import shifts
from evalkit.stats.intervals import rate
from evalkit.summary.history import Change
from evalkit.support.errors import SetupError
from evalkit.words import Words
from tests.inspecting import rubric

RULE = {"name": "no-nope", "check": "forbids", "phrases": ["nope"], "severity": "critical"}
MONDAY = date(2026, 3, 2)


def weeks(folder, drop):
    """Eight weeks of three agents, of whom Ana fails more often in the last three."""
    rng, given = random.Random(0), []
    for agent in ("Ana", "Bo", "陈"):
        for number in range(8 * 28):
            fails = rng.random() < 0.2 + drop * (agent == "Ana" and number >= 5 * 28)
            turns = [{"role": "agent", "text": "nope" if fails else "Done."}]
            about = {"agent": agent, "created": str(MONDAY + timedelta(number // 4)), "n": number}
            given.append(Transcript(id=f"{agent}{number}", turns=turns, metadata=about))
    return evalkit.score(given, rubric=rubric(rules=[RULE]), judge="none", out=folder)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return weeks(tmp_path_factory.mktemp("weeks"), 0.4)


def named(run):
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    return re.findall(r"Beyond chance</b> · ([^<]+)", page)


def test_a_planted_drop_is_named_with_its_agent_and_week(run, tmp_path):
    assert re.match(r"Ana: the pass rate fell .* since the week of 6 Apr 2026", named(run)[0])
    assert not [text for text in named(run) if text.startswith(("Bo", "陈"))]
    export(run, markdown=tmp_path / "summary.md")
    assert "Ana: the pass rate fell" in (tmp_path / "summary.md").read_text(encoding="utf-8")


def test_with_no_drop_nothing_is_named(tmp_path):
    run = weeks(tmp_path, 0)
    assert "Week by week" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert named(run) == []


def test_many_groups_give_few_false_alarms():
    rng, trials = np.random.default_rng(3), np.full(8, 20)
    tried = ({n: (rng.binomial(trials, 0.8), trials) for n in range(12)} for _ in range(200))
    assert sum(bool(shifts(series)) for series in tried) <= 10


def test_a_bad_spell_has_an_end_and_empty_weeks_do_no_harm():
    hits, trials = np.array([0, 45, 44, 10, 0, 46, 45]), np.array([0, 50, 50, 50, 0, 50, 50])
    assert [(each.start, each.end) for each in shifts({"a": (hits, trials)})] == [(3, 4)]


def test_a_spell_is_not_said_to_have_risen_from_the_weeks_after_it():
    days = date(2026, 3, 2), date(2026, 3, 15)
    spell = Change("all", "", *days, rate(60, 100), rate(45, 50), [], 0.01)
    assert change_text(spell, {}, Words("en")) == (
        "The pass rate was 90% (45 of 50) between 2 Mar 2026 and 15 Mar 2026, "
        "and 60% (60 of 100) in the other weeks."
    )


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        (["date=2026-03-02"], 4),
        (["date=2026-03"], 120),
        (["date=2026-W11"], 28),
        (["date=2026-03-02..2026-03-04"], 12),
        (["date=02.03.2026..04.03.2026"], 12),
        (["created=2026-04.."], 104),
        (["date>=2026-03-09", "date<2026-03-11"], 8),
        (["date=2026-W10", "date=2026-W12"], 56),
        (["n=..9"], 10),
        (["n > 219"], 4),
        (["n=5"], 1),
    ],
)
def test_where_takes_days_and_ranges(run, flags, count):
    with run.snapshot() as results:
        assert Selection(results, _selection([*flags, "agent=Bo"])).summary.transcripts == count


def test_a_broken_range_is_named(run):
    with pytest.raises(SetupError, match=r"'2026-03-01\.\.soon' is no range"):
        run.write_selection({"date": ["2026-03-01..soon"]})


def test_the_long_table_follows_overrules(tmp_path):
    turns = [{"role": "agent", "text": "nope"}]
    given = [Transcript(id="=1", turns=turns, metadata={"agent": "Ana", "date": "2026-03-04"})]
    run = evalkit.score(given, rubric=rubric(rules=[RULE]), judge="none", out=tmp_path)
    about = {"reviewer": "Kim", "reason": "A quotation.", "time": datetime.now(UTC)}
    run.add_overrule(Overrule(id="=1", kind="rule", name="no-nope", passed=True, **about))
    run.write_reports()
    with (tmp_path / "items.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    expected = {"id": "'=1", "week": "2026-03-02", "agent": "Ana", "item": "no-nope"}
    expected |= {"verdict": "pass", "passed": "1", "machine_passed": "0", "overruled": "1"}
    assert expected.items() <= row.items()
