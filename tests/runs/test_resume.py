import signal
import sqlite3
from pathlib import Path

import pytest

import evalkit
from evalkit.store.runs import locked
from tests.fake_llm import HANG, dead_url, error, flaky, verdict
from tests.runs import shop
from tests.runs.shop import RUBRIC, chat, number_in, results, score, summary, write_chats


def graded(call):
    return verdict(call, 1 + number_in(call) % 5)


def asked(server):
    numbers = sorted(map(number_in, server.calls))
    server.calls.clear()
    return numbers


def test_a_rerun_buys_only_errors_and_new_or_changed_transcripts(server):
    server.handler = lambda call: "Hm." if number_in(call) == 2 else graded(call)
    assert score(server).exit_code == 3
    server.handler = graded
    asked(server)
    write_chats(chat(7), chat(0), chat(1, "It is lost."), chat(2), chat(3))
    assert score(server).exit_code == 0
    assert asked(server) == [1, 2, 7]
    before = results()
    assert [each["id"] for each in before] == ["t7", "t0", "t1", "t2", "t3"]

    assert score(server).exit_code == 0
    assert (asked(server), results()) == ([], before)
    assert (summary()["reused"], summary()["usage"]["cached"]) == (5, 5)
    assert (summary()["usage"]["calls"], summary()["usage_total"]["calls"]) == (0, server.count)


def test_weights_and_thresholds_cost_no_call_and_a_question_does(server):
    server.handler = graded
    score(server)
    assert (len(asked(server)), summary()["verdicts"]["pass"]) == (6, 2)
    Path("rubric.yaml").write_text(RUBRIC.replace('?"', '?", weight: 3') + "pass_mark: 20")
    score(server)
    assert (len(asked(server)), summary()["verdicts"]["pass"]) == (0, 4)
    Path("rubric.yaml").write_text(RUBRIC.replace("kind", "patient"))
    score(server)
    assert len(asked(server)) == 6


def test_a_cache_shares_replies_between_runs(server):
    score(server, "--cache", "shared/cache.db")
    score(server, "--cache", "shared/cache.db", "--out", "other")
    assert (server.count, results("other")) == (6, results())


def test_faults_give_no_wrong_score(server):
    write_chats(*map(chat, range(100)))
    invented = set()

    def invent(call):
        invented.add(f"t{number_in(call)}")
        return verdict(call, 1 + number_in(call) % 5, quote="Have a pony.")

    faults = [error(500), "A 4, I think.", lambda call: verdict(call, 9), invent]
    server.handler = flaky(graded, (0.1, error(429)), *((0.05, fault) for fault in faults))
    score(server)
    scores = [each["dimensions"][0]["score"] for each in results()]
    assert scores.count(None) <= 1
    assert all(given in (None, 1 + number % 5) for number, given in enumerate(scores))
    assert {each["id"] for each in results() if each["needs_review"]} == invented != set()


@pytest.mark.parametrize(
    "flags",
    [
        ["--temperature", 0],  # new prompts, under the wrong key
        ["--api-base", dead_url()],
        ["--temperature", 0, "--budget", 0, "--price", "1,1"],
        ["--temperature", 0, "--budget", 1],  # no price
        ["mistyped.jsonl"],
    ],
    ids=["key", "endpoint", "budget", "price", "input"],
)
def test_a_failed_start_wipes_nothing(server, monkeypatch, flags):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret-key")
    score(server)
    before = results()
    server.handler = lambda call: error(401, "Wrong key sk-very-secret-key", code="invalid_api_key")
    done = score(server, *flags)
    assert done.exit_code == 2
    assert shop.cli("report", "run").exit_code == 0
    assert (results(), summary()["partial"]) == (before, False)
    assert score(server).exit_code == 0
    assert "very-secret" not in done.output
    assert not shop.holding("very-secret")


def test_a_run_of_nothing_but_errors_drops_no_result(server):
    score()
    server.handler = lambda call: "Hm."
    assert score(server).exit_code == 3
    score()
    assert summary()["reused"] == 6


def test_an_endpoint_that_dies_leaves_errors_for_the_next_run(server):
    score(server)
    write_chats(*map(chat, range(8)), chat(8, "I guarantee it."))
    server.stop()
    assert score(server).exit_code == 3
    assert [each["verdict"] for each in results()] == ["pass"] * 6 + ["error", "error", "fail"]
    assert summary()["stopped"]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_resumes_without_buying_twice(server, stop, status):
    write_chats(*map(chat, range(60)))
    server.handler = lambda call: HANG if server.count > 40 else graded(call)
    process = shop.start(server, "--concurrency", 4, "--fail-under", 0)
    shop.wait_until(lambda: server.count == 44, process)
    assert "in use" in score(server).stderr
    process.send_signal(stop)
    _, errors = process.communicate()
    assert process.returncode == status
    assert "Traceback" not in errors
    if stop == signal.SIGINT:
        assert 0 < len(results()) == summary()["transcripts"] <= 40
        assert (summary()["partial"], summary()["gates"][0]["passed"]) == (True, False)

    server.handler = graded
    assert score(server).exit_code == 0
    assert server.count == 64
    score(server, "--out", "unbroken")
    assert results() == results("unbroken")


def test_forget_waits_for_the_folder_too():
    score()
    with locked(Path("run")):
        assert "in use" in shop.cli("forget", "run", "--id", "t0").stderr
    assert len(evalkit.Run("run")) == 6


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")  # of cancelled calls
def test_a_full_disk_is_explained_and_damages_nothing(server, monkeypatch):
    score(server)
    write_chats(*(chat(number, "Words. " * 300) for number in range(30)))
    connect = sqlite3.connect

    def cramped(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 25")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        done = score(server)
    assert done.exit_code == 2
    assert "the disk is full" in done.stderr
    assert len(evalkit.Run("run")) == 6
    assert score(server).exit_code == 0
    assert len(results()) == 30
