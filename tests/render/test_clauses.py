"""A policy's clauses in report.html."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

import evalkit

DATES, SHOUTING = "Promise no <b>date</b>.", "Never say CALM DOWN."


class Dates:
    name = "dates"

    async def judge(self, case):
        turns = enumerate(case.transcript.turns)
        quotes = [evalkit.Quote(n, turn.text) for n, turn in turns if "Monday" in turn.text]
        return {"no-dates": evalkit.Judgement(int(not quotes), 0.9, quotes, unquotable=not quotes)}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    question = {"name": "no-dates", "question": "No date?", "scale": "yes-no", "clause": DATES}
    rule = {"name": "calm", "check": "forbids", "phrases": "calm down", "clause": SHOUTING}
    rubric = evalkit.Rubric(
        name="policy", policy_text=f"{SHOUTING} {DATES}", rules=[rule], dimensions=[question]
    )
    said = [("customer", "By Monday?"), ("agent", "Calm down."), ("agent", "On Monday.")]
    transcripts = [
        evalkit.Transcript(id=id, turns=[{"role": role, "text": text} for role, text in turns])
        for id, turns in (("both", said), ("cleared", said), ("date", said[::2]))
    ]
    run = evalkit.score(transcripts, rubric=rubric, judge=Dates(), out=tmp_path_factory.mktemp("r"))
    why = {"reviewer": "Kim", "reason": "A quotation.", "time": datetime(2026, 3, 9, tzinfo=UTC)}
    run.add_overrule(evalkit.Overrule(id="cleared", kind="rule", name="calm", passed=True, **why))
    return run


def test_the_first_screen_ranks_the_clauses(page, run):
    page.goto(run.write_reports().as_uri())

    expect(page.locator(".answers .problems q")).to_have_text([DATES, SHOUTING])


@pytest.mark.parametrize(
    ("id", "beside"), [("both", [[], [SHOUTING], [DATES]]), ("cleared", [[], [], [DATES]])]
)
def test_a_clause_stands_beside_the_turn_that_broke_it(page, run, id, beside):
    page.goto(run.write_reports().as_uri())
    page.locator("#table tbody a", has_text=id).click()

    expect(page.locator(".turn")).to_have_count(3)
    for turn, clauses in enumerate(beside):
        shown = page.locator(f'[data-turn="{turn}"] .clause').all_inner_texts()
        assert [text.split("\n")[-1] for text in shown] == clauses
