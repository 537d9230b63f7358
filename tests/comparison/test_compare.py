"""`evalkit compare` and `evalkit.compare`."""

import csv
import json
import os
import re
from pathlib import Path
from string import Formatter
from xml.etree import ElementTree

import pytest

import evalkit
from evalkit.comparison.wording import ENGLISH, Wording
from tests.comparison.sides import ANSWERS, RUBRIC, RULE, cli, run
from tests.inspecting import Scripted, chat, rubric

OUT = Path("reports/comparison")
BEFORE, AFTER = "f" * 16 + "p" * 23 + "f" * 11, "p" * 16 + "f" + "p" * 22 + "f" * 11


def compared(before, after, **options):
    return evalkit.compare(run("a", before), run("b", after), **options).comparisons[0]


def test_the_files_of_a_comparison():
    run("a", BEFORE), run("b", AFTER)
    result = cli("compare", "a", "b")
    assert result.exit_code == 0
    assert result.stdout.startswith("b is better than a: the pass rate goes from 46% to 76% on 50")
    (found,) = json.loads((OUT / "comparison.json").read_text())["comparisons"]
    assert [found[key] for key in ("baseline", "candidate", "pairs", "unpaired")] == [
        "a",
        "b",
        50,
        0,
    ]
    names = ["pass_rate", "score", "empathy", "no-promise"]
    assert [metric["name"] for metric in found["metrics"]] == names
    rate, score = found["metrics"][:2]
    expected = {"baseline": 0.46, "candidate": 0.76, "difference": 0.3, "low": 0.15, "high": 0.44}
    assert {key: rate[key] for key in expected} == pytest.approx(expected, abs=0.01)
    assert rate["p_adjusted"] == rate["p_value"] == pytest.approx(0.000275, abs=1e-6)
    assert score["p_adjusted"] == pytest.approx(3 * score["p_value"])
    assert [(c["task"], c["causes"]) for c in found["regressions"]] == [("t16", ["empathy"])]
    with (OUT / "comparison.csv").open(encoding="utf-8-sig") as file:
        assert [row["conclusion"] for row in csv.DictReader(file)] == ["better"] * 3 + ["unclear"]
    assert "Rules that neither side broke: no-promise." in result.stdout
    page = (OUT / "comparison.html").read_text()
    assert page.index("b is better") < page.index("<svg") < page.index("Regressions")
    assert page.index("Help 16?") < page.index("Improvements") < page.index("Help 0?")


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (AFTER, BEFORE, "b is worse than a"),
        (BEFORE, "p" * 8 + "f" * 11 + "p" * 20 + "f" * 11, "at 80% power is 24.1 points"),
        ("fffpp", "ppppp", "too few to show anything"),
        ("p" * 20, "g" * 20, "b is worse in score, no-promise (kept)"),
    ],
)
def test_the_conclusion_in_one_sentence(before, after, words):
    assert words in compared(before, after).summary


def test_trials_count_as_one_task():
    found = evalkit.compare(run("a", ["f" * 10] * 3), run("b", ["p" * 10, "p" * 10, "pf"]))
    rate = found.comparisons[0].metric("pass_rate")
    assert (rate.candidate, rate.p_value, rate.conclusion) == (
        pytest.approx(5 / 6),
        0.25,
        "unclear",
    )
    assert found.runs[1].pass_k[:2] == pytest.approx([5 / 6, 2 / 3])
    assert "pass^k" in (OUT / "comparison.html").read_text()


def test_unpaired_and_errored_tasks_are_counted_and_never_scored():
    found = compared(["p", "p", "-", "p", "pe"], ["p", "-", "f", "e", "p"])
    assert (found.pairs, found.unpaired, found.errored) == (2, 2, 1)
    assert found.left_out == {"unpaired": ["t1", "t2"], "errored": ["t3"]}
    assert found.metric("pass_rate").candidate == 1
    assert "b: 1 of 4 transcripts ended in an error" in " ".join(found.warnings)


def test_several_candidates_share_the_correction():
    runs = run("a/run", "f" * 6), run("b/run", "p" * 6), run("c/run", "p" * 6)
    first, _ = evalkit.compare(*runs).comparisons
    rate = first.metric("pass_rate")
    assert (rate.p_value, rate.p_adjusted) == pytest.approx((0.03125, 0.0625))
    assert (first.baseline, first.candidate, first.conclusion) == ("a/run", "b/run", "unclear")


def test_different_conversations_need_unpaired():
    run("may", "f" * 12 + "ppp"), run("june", "p" * 20 + "e", prefix="u")
    refused = cli("compare", "may", "june")
    assert (refused.exit_code, "--unpaired" in refused.stderr, OUT.exists()) == (2, True, False)
    result = cli("compare", "may", "june", "--unpaired")
    assert result.stdout.startswith("Observational: june is better than may")
    assert "15 and 20 different tasks" in result.stdout
    assert "Observational" in (OUT / "comparison.html").read_text()


@pytest.mark.parametrize(
    ("other", "warning"),
    [
        ({"rubric": rubric("empathy", "tone", rules=[RULE])}, "different rubrics"),
        ({"judge": "another"}, "different judges (scripted and another)"),
        ({}, ""),
    ],
)
def test_runs_that_were_scored_differently_get_a_warning(other, warning):
    run("a", "pf"), run("b", "pp", **other)
    result = cli("compare", "a", "b")
    assert (warning in result.stderr, bool(result.stderr)) == (True, bool(warning))
    assert warning in (OUT / "comparison.html").read_text()


@pytest.mark.parametrize(
    ("after", "status", "failures"),
    [("p" * 10, 0, 0), ("p" * 9 + "f", 0, 0), ("f" * 10, 1, 4), ("g" * 10, 1, 3), ("e" * 10, 1, 1)],
)
def test_the_regression_gate(after, status, failures):
    run("a", "p" * 10), run("b", after)
    result = cli("compare", "a", "b", "--fail-on-regression", "--junit=j.xml", "--markdown=pr.md")
    assert result.exit_code == status
    assert json.loads((OUT / "comparison.json").read_text())["gates"][0]["passed"] == (not status)
    suite = ElementTree.parse("j.xml").getroot()
    assert int(suite.get("failures")) == len(suite.findall(".//failure")) == failures
    assert ("Gate failed" in Path("pr.md").read_text()) == bool(status)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a"], "two runs or more"),
        (["a", "nowhere"], "nowhere is not a run"),
        (["a", "a", "--pairwise"], "needs a language model"),
        (["a", "a", "--pairwise", "--unpaired"], "needs pairs"),
        (["a", "a", "--judge", "openai/x"], "for --pairwise"),
        (["a", "a", "--pairwise", "--judge", "openai/x", "--judge", "openai/y"], "not a panel"),
        (["a", "a", "--out", "a/run.db"], "is a file"),
        (["a", "a", "--junit", "a"], "is a folder"),
        (["a", "a", "--markdown", "a/run.db"], "run's own files"),
        (["a", "a", "--concurrency", "0"], "concurrency"),
    ],
)
def test_wrong_use_is_explained(arguments, cause):
    run("a", "p")
    result = cli("compare", *arguments)
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_users_text_stays_text():
    markup = "</script><img src=x>|@team"
    before, after = run("a", "p", prefix=markup), run("=b", [[markup]], prefix=markup)
    evalkit.compare(before, after, markdown="pr.md")
    assert "<img" not in (OUT / "comparison.html").read_text()
    assert "\\<img src=x\\>\\|@&#8203;team" in Path("pr.md").read_text()
    assert ",=b," not in (OUT / "comparison.csv").read_text()


def test_forgetting_a_transcript_reaches_the_comparison():
    compared("pp", "fp")
    assert ANSWERS["f"] in (OUT / "comparison.html").read_text()
    evalkit.Run("b").forget("t0.0")
    assert not [path for path in OUT.iterdir() if b"t0.0" in path.read_bytes()]


@pytest.mark.parametrize("command", [["compare", "a", "a"], ["report", "a"]])
def test_no_export_replaces_a_database_or_a_pipe(command):
    run("a", "p"), run("other", "p")
    os.mkfifo("pipe")
    for path, cause in (("other/run.db", "is a database"), ("pipe", "or a device")):
        result = cli(*command, "--junit", path)
        assert (result.exit_code, cause in result.stderr) == (2, True)
    assert (len(evalkit.Run("other")), Path("pipe").is_fifo()) == (1, True)


def test_forgetting_reaches_the_junit_file_that_names_the_task():
    evalkit.compare(run("a", "p" * 8), run("b", "f" * 8), junit="c.xml")
    assert "t0:" in Path("c.xml").read_text()
    evalkit.Run("b").forget("t0.0")
    assert not Path("c.xml").exists()


def test_logs_without_ids_pair_by_their_question():
    questions = [f"{'I have waited for a long time now. ' * (n % 3)}Order {n}?" for n in range(8)]
    for folder, letter, asked in (("a", "p", questions), ("b", "f", questions[::-1])):
        logs = [chat(question, ANSWERS[letter], id="") for question in asked]
        evalkit.score(logs, rubric=RUBRIC, judge=Scripted({"p": 5, "f": 1}[letter]), out=folder)
    refused = cli("compare", "a", "b")
    assert (refused.exit_code, "--pair-by question" in refused.stderr) == (2, True)
    assert cli("compare", "a", "b", "--pair-by", "question", "--fail-on-regression").exit_code == 1
    [found] = json.loads((OUT / "comparison.json").read_text())["comparisons"]
    assert (found["pairs"], found["metrics"][0]["p_value"]) == (8, pytest.approx(2 / 2**8))
    assert "Order 3?" in [change["task"] for change in found["regressions"]]


def test_an_interval_stays_within_what_the_scale_allows():
    found = compared("ppppp", "ffffp")
    assert (found.metric("score").low, found.metric("empathy").low) == (-100, -4)


def test_keywords_mean_the_same_in_score_and_compare(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    side = evalkit.score([chat()], judge="none", out="a", junit="~/a.xml", cache="~/replies.db")
    evalkit.compare(side, side, junit="~/b.xml")
    assert {"a.xml", "b.xml", "replies.db"} <= {path.name for path in Path("home").iterdir()}
    with pytest.raises(evalkit.EvalkitError, match="option price"):
        evalkit.compare(side, side, price=(-1, 1))


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("de", ["b ist schlechter als a", "76\xa0%", "p = 0,000275", "Vorgabe verfehlt"]),
        ("zh", ["b 不如 a", "76%", "p = 0.000275", "门禁未通过"]),
    ],
)
def test_the_page_speaks_the_language_and_what_programs_read_stays_english(language, texts):
    run("a", AFTER + "p"), run("b", BEFORE + "e", judge="another")
    result = cli("compare", "a", "b", "--language", language, "--fail-on-regression")
    page = re.sub(r"(?s)<(script|style).*?</\1>|<.*?>", " ", (OUT / "comparison.html").read_text())
    assert [text for text in texts if text not in page] == []
    page = page.replace("How was the empathy?", "")  # The rubric's own words stay as they are.
    assert re.findall(r"(?i)\b(?:the|of|to|is|worse|score|pass|fail|tasks?|rule)\b", page) == []
    assert result.stdout.startswith("b is worse than a")
    assert "different judges" in (OUT / "comparison.json").read_text()


def test_the_page_is_in_the_baselines_language_unless_told_otherwise():
    side = evalkit.score([chat()], judge="none", out="a", language="zh")
    for options, tag in (({}, "zh-Hans"), ({"language": "en"}, "en")):
        evalkit.compare(side, side, **options)
        assert f'<html lang="{tag}">' in (OUT / "comparison.html").read_text()


@pytest.mark.parametrize("language", ["de", "zh"])
def test_every_text_is_translated_with_the_same_blanks(language):
    def blanks(say):
        parts = {key: Formatter().parse(text) for key, text in say.texts.items()}
        return {key: {name for _, name, _, _ in each if name} for key, each in parts.items()}

    assert blanks(Wording(language)) == blanks(ENGLISH)
