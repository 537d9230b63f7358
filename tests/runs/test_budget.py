from pathlib import Path

import pytest

from evalkit.store import budget
from evalkit.store.budget import Allowance
from evalkit.support.errors import BudgetSpent
from tests.runs.shop import Kind, chat, results, score, summary, write_chats

PRICE = ["--price", "100,100"]


@pytest.fixture(autouse=True)
def _more_chats(_shop):
    write_chats(*map(chat, range(30)))


def test_a_budget_holds_with_calls_in_flight(server):
    server.latency = 0.01
    done = score(server, *PRICE, "--budget", 0.5, "--concurrency", 16)
    assert done.exit_code == 3
    assert "budget of $0.5" in done.stdout
    assert 0.3 < summary()["usage"]["cost_usd"] <= 0.5
    assert summary()["verdicts"]["error"] == 30 - server.count
    assert score(server).exit_code == 0
    assert server.count == 30


def test_a_daily_budget_holds_across_runs(server):
    write_chats(*map(chat, range(10)))
    statuses = [
        score(server, *PRICE, "--daily-budget", 0.5, "--out", out).exit_code for out in "abc"
    ]
    assert (statuses[0], statuses[-1]) == (0, 3)
    assert sum(summary(out)["usage"]["cost_usd"] for out in "abc") <= 0.5


def test_a_day_is_shared_and_ends_at_midnight(monkeypatch):
    one, other = Allowance(daily=1), Allowance(daily=1)
    one.reserve(0.75)
    with pytest.raises(BudgetSpent, match="daily"):
        other.reserve(0.5)
    monkeypatch.setattr(budget, "_today", lambda: "2999-01-01")
    one.settle(0.75, 0.25)
    assert other.left() == 1


def test_an_unknown_price_is_not_zero(server):
    done = score(server, "--budget", 1)
    assert (done.exit_code, server.count) == (2, 0)
    assert "--price" in done.stderr
    assert "cost unknown" in score(server).stdout
    assert summary()["usage"]["cost_usd"] is None


def test_a_stand_in_is_named_and_later_replaced(server, monkeypatch):
    monkeypatch.setattr("evalkit.judges.local.LocalJudge", lambda *_: Kind())
    done = score(server, *PRICE, "--budget", 0.5, "--fallback", "local")
    assert done.exit_code == 0
    assert "Stand-in" in done.stdout
    assert 0 < summary()["fallback"] == 30 - server.count
    score(server, "--fallback", "local")
    assert (summary()["fallback"], server.count) == (0, 30)
    assert {each["dimensions"][0]["judge"] for each in results()} == {server.model}


def test_a_dry_run_sends_and_writes_nothing_and_knows_what_is_stored(server):
    def calls(*flags):
        lines = score(server, "--dry-run", *flags).stdout.splitlines()
        return next(line.split()[1] for line in lines if "Calls" in line)

    assert "unknown" in score(server, "--dry-run").stdout
    assert "not be enough" in score(server, "--dry-run", *PRICE, "--budget", 0.5).stdout
    assert (calls(), calls("--samples", 3)) == ("30", "90")
    assert (server.count, Path("run").exists()) == (0, False)
    score(server)
    write_chats(*map(chat, range(32)))
    assert calls() == "2"
