"""A run that grows by the day, and one that is a sample."""

from pathlib import Path

import pytest

import evalkit
from evalkit.runs.sampling import draw
from evalkit.store.runs import RunStore
from tests.runs.shop import RUBRIC, chat, cli, results, score, summary, write_chats


def longer(number):
    ticket = chat(number)
    ticket["turns"].append({"role": "agent", "text": "I guarantee it."})
    return ticket


def test_a_day_is_added_and_a_ticket_that_comes_again_is_updated(server):
    score(server)
    write_chats(chat(7), longer(2), chat(3))
    assert "Calls         2" in score(server, "--append", "--dry-run").output
    done = score(server, "--append")
    assert "Added 1 transcripts and updated 1." in done.output
    assert len(server.calls) == 8
    assert [each["id"] for each in results()] == ["t0", "t1", "t2", "t3", "t4", "t5", "t7"]
    assert [each["id"] for each in results() if each["critical"]] == ["t2"]
    assert (summary()["transcripts"], summary()["reused"]) == (7, 5)


def test_exports_that_each_number_their_rows_lose_no_conversation():
    for day in (10, 20, 30, 20):
        write_chats(*(chat(day + number) | {"id": str(number)} for number in (1, 2)))
        assert score(None, "--append").exit_code == 0
    assert [each["id"] for each in results()] == ["1", "2", "1#2", "2#2", "1#3", "2#3"]


def test_an_older_export_rolls_no_ticket_back():
    write_chats(longer(2))
    score(None, "--append")
    write_chats(chat(2))
    assert score(None, "--append").exit_code == 0
    assert [each["verdict"] for each in results()] == ["fail"]


@pytest.mark.parametrize(
    ("key", "times"),
    [
        ("updated_at", ["2026-03-02T09:00:00Z", "2026-03-10T08:00:00Z"]),
        ("Zuletzt geändert", ["28.02.2026 09:00", "01.03.2026 08:00"]),
        ("更新时间", [1772442000, 1773129600]),
    ],
)
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_of_two_states_with_the_same_turns_the_later_stays(key, times, order):
    for state in order:
        write_chats(
            chat(2) | {"metadata": {key: times[state], "status": ["open", "solved"][state]}}
        )
        score(None, "--append")
    assert [each["metadata"]["status"] for each in results()] == ["solved"]


def test_the_id_of_who_changed_a_ticket_is_no_time():
    for person, status in ((1773129600, "open"), (1772442000, "solved")):
        write_chats(chat(2) | {"metadata": {"updated_by": person, "status": status}})
        score(None, "--append")
    assert [each["metadata"]["status"] for each in results()] == ["solved"]


def test_an_append_that_is_interrupted_keeps_the_earlier_days():
    score()

    def day():
        yield from map(chat, range(10, 110))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evalkit.score(day(), rubric="rubric.yaml", judge="none", out="run", append=True)
    assert [each["id"] for each in results()[:6]] == [f"t{n}" for n in range(6)]


def test_another_rubric_takes_scoring_the_whole_run_again():
    score()
    write_chats(chat(7))
    score(None, "--append")
    Path("rubric.yaml").write_text(RUBRIC.replace("I guarantee", "Friday"))
    refused = score(None, "--append")
    assert (refused.exit_code, summary()["verdicts"]["pass"]) == (2, 7)
    assert "evalkit score run/run.db --out run" in refused.output
    cli("score", "run/run.db", "--out", "run", "--rubric", "rubric.yaml", "--judge", "none")
    assert summary()["verdicts"]["fail"] == 7
    assert score(None, "--append").exit_code == 0


def test_a_larger_sample_extends_a_smaller_one(server):
    write_chats(*map(chat, range(200)))
    assert "A random sample of 200: 10 transcripts" in score(server, "--sample", 10).output
    first = {each["id"] for each in results()}
    write_chats(*map(chat, reversed(range(200))))
    score(server, "--sample", 25)
    assert first < {each["id"] for each in results()}
    assert (len(server.calls), summary()["transcripts"], summary()["sampled_from"]) == (25, 25, 200)
    assert "a random sample of the 200 transcripts" in Path("run/report.html").read_text()
    score(None, "--sample", 500)
    assert (summary()["transcripts"], summary()["sampled_from"]) == (200, None)


def test_each_transcript_is_as_likely_to_be_drawn():
    everyone = [evalkit.Transcript(id=str(n), turns=[]) for n in range(20)]
    drawn = [each.id for seed in range(400) for each in draw(everyone, 5, seed)[0]]
    assert all(70 <= drawn.count(each.id) <= 130 for each in everyone)


def test_the_dry_run_says_which_sample_a_margin_needs(server):
    write_chats(*map(chat, range(500)))
    output = score(server, "--sample", 50, "--dry-run", "--price", "10,10").output
    assert "±10 points    --sample 93, about $" in output
    assert "±5 points     --sample 381, about $" in output
    assert "Any finer     all 500, about $" in output


def test_finding_tickets_by_id_does_not_read_the_whole_run_for_each():
    write_chats(*map(chat, range(600)))
    score()
    steps = []
    with RunStore(Path("run")) as store:
        again = store.begin(store.setup(), store.scorings()[store.shown][1])
        store.carry_over(again)
        with store.writing() as sql:
            sql.set_progress_handler(lambda: steps.append(1), 600)
        assert store.replaced(store.shown, again) == (0, 0, 0)
        assert all(store.row(f"t{n}") and store.key_of(f"t{n}") for n in range(600))
    assert len(steps) < 300  # SQLite's steps for each ticket


def again(*flags, out="run"):
    return cli(
        "score", "run/run.db", "--rubric", "rubric.yaml", "--judge", "none", "--out", out, *flags
    )


def test_a_sample_of_a_run_does_not_take_its_place():
    score()
    assert "another --out" in again("--sample", 2).output
    assert len(results()) == 6
    again("--sample", 2, out="part")
    assert (len(results("part")), summary("part")["sampled_from"]) == (2, 6)


def test_a_run_that_is_scored_from_its_database_keeps_its_nature():
    score(None, "--sample", 3, "--redact", "--language", "de")
    assert again().exit_code == 0
    run = evalkit.Run("run")
    assert (run.setup.redacted, run.setup.language, run.summary.sampled_from) == (True, "de", 6)
    again("--language", "zh")
    assert run.setup.language == "zh"
