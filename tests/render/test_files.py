"""What the files of a run hold."""

import csv
import json
import os
import re
from string import Formatter
from xml.etree import ElementTree

import pandas as pd
import pytest
from typer.testing import CliRunner

from evalkit import Run, Transcript, score
from evalkit.cli.app import app
from evalkit.judges.base import JudgeInfo
from evalkit.labels.label import Label
from evalkit.render import cases
from evalkit.render.overview import judge_text
from evalkit.render.selection import file_name
from evalkit.render.tables import write_csv
from evalkit.summary.facets import day_of, facets
from evalkit.words import Words
from tests.render.shop import MARKUP, SORRY, scored, talk


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return scored(tmp_path_factory.mktemp("run"), fail_under=0.9)


def rows(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, strict=True))


def report(run, *flags):
    return CliRunner().invoke(app, ["report", str(run.folder), *map(str, flags)])


def visible(html):
    """The words of a page that need no script."""
    html = re.sub(r"<(script|style).*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def test_results_have_a_row_a_transcript_and_pandas_gives_the_same(run):
    table = pd.read_csv(run.folder / "results.csv")
    frame = run.to_pandas()
    assert list(table.columns) == list(frame.columns)
    for column in ("id", "verdict", "score", "empathy", "rule.no-secrets", "metadata.team"):
        pd.testing.assert_series_equal(table[column], frame[column])
    assert table.set_index("id").loc["promise", ["score", "metadata.team"]].tolist() == [
        62.5,
        "北京组",
    ]
    assert all(None not in row.values() for row in rows(run.folder / "results.csv"))


def test_evidence_has_a_row_a_quote_at_its_place(run):
    found = rows(run.folder / "evidence.csv")
    assert {row["status"] for row in found} == {"verified", "altered", "not_found"}
    assert len(found) == 8 * 2 + 2
    for row in found:
        if row["status"] != "not_found":
            text = run.get(row["id"])[0].turns[int(row["turn"])].text
            assert text[int(row["start"]) : int(row["end"])] == row["quote"]


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("=1+1", "'=1+1"),
        ("+49 30 1234", "'+49 30 1234"),
        ("-2+3", "'-2+3"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("  =A1", "'  =A1"),
        ("\tx", "'\tx"),
        ("＝A1", "'＝A1"),
        ("a;=A1", "a;'=A1"),
        ("a;-cmd|x", "a;'-cmd|x"),
        ("steps:\n- one\n- two", "steps:\n- one\n- two"),
        ('Größe, "大"; x = 1', 'Größe, "大"; x = 1'),
        ("-3.5", "-3.5"),
        (-3, "-3"),
        (0.1 + 0.2, "0.3"),
        (None, ""),
        pytest.param("😀" * 20_000, "😀" * 16_000 + " […]", id="too long for Excel"),
    ],
)
def test_no_cell_becomes_a_formula(tmp_path, value, written):
    write_csv(tmp_path / "a.csv", [{"id": 1}, {"=name": value}])
    assert rows(tmp_path / "a.csv") == [{"id": "1", "'=name": ""}, {"id": "", "'=name": written}]


def test_the_charts_are_inline_with_their_labels_intact(run):
    html = (run.folder / "report.html").read_text(encoding="utf-8")
    labels = re.findall(r'<svg class="chart" role="img" aria-label="([^."]*)', html)
    assert labels == ["empathy", "solved", "By agent", "By day", "By team", "Failures by rule"]
    assert ">北京组</text>" in html
    assert "://" not in html
    assert "Gate failed" in visible(html)
    assert "If errors failed 67% (35–88%) If errors passed 78% (45–94%)" in visible(html)


def test_a_coaching_report_holds_and_counts_nobody_else(run):
    run.add_labels([Label(id="good", dimension="empathy", score=1, note="only about Ana")])
    before = (run.folder / "report.html").read_bytes()
    result = report(run, "--where", "Agent=Jo\u0308rg Mu\u0308ller")
    (path,) = run.folder.glob("report-Agent-*.html")
    html = path.read_text(encoding="utf-8")
    assert result.output.strip() == str(path)
    assert "Coaching Jörg Müller" in visible(html)
    assert "4 transcripts" in visible(html)
    assert "50% 2 of 4 pass" in visible(html)
    assert "Not my problem." in html
    for other in ("Ana", "北京组", "I guarantee", "Grüße", "onerror", "2 Mar 2026"):
        assert other not in html
    assert "Gate" not in visible(html)
    assert (run.folder / "report.html").read_bytes() == before


def test_a_summary_holds_no_transcript(run):
    assert report(run, "--summary-only", "--language", "de").exit_code == 0
    html = (run.folder / "report-summary.html").read_text(encoding="utf-8")
    assert "Bestehensquote 75 % 6 von 8 bestehen" in visible(html)
    for private in (SORRY, "invented", "parcel", "<script", "#list"):
        assert private not in html


@pytest.mark.parametrize(
    ("where", "hint"),
    [
        ("agent=Anna", "agent is Ana, Jörg Müller"),
        ("agnet=Ana", "there are id, task, verdict, agent"),
    ],
)
def test_a_selection_of_nothing_names_what_there_is(run, where, hint):
    result = report(run, "--where", where)
    assert result.exit_code == 2
    assert hint in result.output


def test_selections_get_names_of_their_own_inside_the_folder():
    values = ["Ana", "A/B", "A B", "../..", "", "王芳", "x" * 300, "x" * 301, "Ana-summary"]
    names = [file_name({"agent": [v]}, summary) for v in values for summary in (False, True)]
    assert names[0] == "report-agent-Ana.html"
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"report-[\w-]{1,70}\.html", name) for name in names)


def test_random_labels_give_agreement_and_corrected_rates(tmp_path):
    run = scored(tmp_path, [talk(f"t{n}") for n in range(30)])
    drawn = [
        Label(id=f"t{n}", dimension="empathy", score=2 if n < 5 else 4, origin="random")
        for n in range(20)
    ]
    picked = Label(id="t25", dimension="empathy", score=1, origin="queue")
    run.add_labels([*drawn, picked])
    text = visible(run.write_reports().read_text(encoding="utf-8"))
    assert "empathy 75% (53–89%) 75% 20 5.00 3.50" in text
    assert "Corrected by 20 random labels 75%" in text


def test_long_transcripts_stop_at_the_size_limit(tmp_path, monkeypatch):
    for name, value in {"MOST_BYTES": 30_000, "_PLAIN_UP_TO": 0, "_PACK_BYTES": 1}.items():
        monkeypatch.setattr(cases, name, value)
    huge = talk("huge", question=os.urandom(40_000).hex(), score=1)
    scored(tmp_path, [huge, *(talk(f"t{n}", question=os.urandom(5000).hex()) for n in range(9))])
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert sum(map(len, re.findall(r'"text/plain"[^>]*>([^<]*)', html))) <= 30_000
    assert re.search(r"all 10 transcripts.* holds the 3 that matter most", visible(html))


@pytest.mark.parametrize(
    ("fields", "groups", "day"),
    [
        (
            {"metadata": {"a": {"b": 2.0}, "c": ["x", True]}},
            {"a.b": ["2"], "c": ["x", "true"]},
            None,
        ),
        ({"metadata": {"Datum": "4.3.2026 10:00"}}, {"Datum": ["4.3.2026 10:00"]}, "2026-03-04"),
        ({"metadata": {"日期": "2026年3月4日"}}, {"日期": ["2026年3月4日"]}, "2026-03-04"),
        ({"metadata": {"date": "3/4/2026", "n": None}}, {"date": ["3/4/2026"]}, None),
        ({"metadata": {"birth_date": "1990-01-02"}}, {"birth_date": ["1990-01-02"]}, None),
        ({"turns": [{"role": "agent", "speaker": n} for n in "BAB"]}, {"agent": ["A + B"]}, None),
        ({"turns": [{"role": "note", "time": "2026-03-04T23:30-08:00"}]}, {}, "2026-03-04"),
    ],
)
def test_groups_and_days(fields, groups, day):
    transcript = Transcript.model_validate({"turns": []} | fields)
    assert facets(transcript) == groups
    assert str(day_of(transcript)) == str(day)


@pytest.mark.parametrize("language", ["de", "zh"])
def test_every_text_is_translated_with_no_blank_of_its_own(language):
    def blanks(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    english, other = Words().texts, Words(language).texts
    assert other.keys() == english.keys()
    assert [key for key in english if blanks(other[key]) != blanks(english[key])] == []


@pytest.mark.parametrize(
    ("rate", "english", "german"),
    [
        (-1e-9, "0%", "0 %"),
        (-0.25, "-25%", "-25 %"),
        (0.0002, "0.1%", "0,1 %"),
        (0.9999, "99.9%", "99,9 %"),
        (1, "100%", "100 %"),
    ],
)
def test_a_rate_is_never_rounded_to_none_or_all(rate, english, german):
    assert (Words().percent(rate), Words("de").percent(rate).replace("\xa0", " ")) == (
        english,
        german,
    )


def test_junit_counts_match_its_tests_and_failures_hold_their_quotes(run, tmp_path):
    report(run, "--junit", tmp_path / "junit.xml")
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    found = [len(suite.findall(f".//{tag}")) for tag in ("testcase", "failure", "error", "skipped")]
    assert found == [int(suite.get(key)) for key in ("tests", "failures", "errors", "skipped")]
    assert found == [10, 3, 1, 0]
    tests = {test.get("name"): test for test in suite}
    assert 'turn 1: "Not my problem."' in tests["rude"].find("failure").text
    assert tests["secret"].find("failure").get("message") == "critical: no-secrets"
    assert len(tests[MARKUP]) == 0


def test_text_stays_text_in_junit_and_markdown(tmp_path):
    text = "@team | <b>x</b> [a](http://a.example) \x1b[0m \ufffe ]]>"
    run = scored(tmp_path, [talk("#1 *a*", text, score=1, quotes=[text])], fail_under=0.5)
    report(run, "--junit", tmp_path / "junit.xml", "--markdown", tmp_path / "pr.md")
    assert "<b>x</b>" in ElementTree.parse(tmp_path / "junit.xml").findall(".//failure")[1].text
    markdown = (tmp_path / "pr.md").read_text(encoding="utf-8")
    assert markdown.startswith("## evalkit: 0% pass under test\n\n0 of 1 scored")
    assert "**Gate failed:**" in markdown
    assert r"**\#1 \*a\***" in markdown
    assert r"@&#8203;team \| \<b\>x\</b\> \[a\](http:&#8203;//a.example)" in markdown


def test_a_notebook_shows_runs_and_reports(run):
    assert "Pass rate 75% 6 of 8 pass" in visible(run._repr_html_())
    assert "golden pony tomorrow. Not in the transcript" in visible(
        run.get("invented")[1]._repr_html_()
    )
    for each in run.reports():
        assert not re.search("<script|<img", each._repr_html_())


def test_a_run_in_which_nothing_was_scored_still_has_a_report(tmp_path):
    scored(tmp_path, [talk(f"t{n}", metadata={"team": n % 2}, error=True) for n in range(2)])
    assert "Nothing was scored" in visible((tmp_path / "report.html").read_text(encoding="utf-8"))
    lines = (tmp_path / "results.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["score"] for line in lines] == [None, None]


def test_a_german_report_brings_tables_for_a_german_excel(tmp_path):
    run = scored(tmp_path)
    assert not (tmp_path / "results-de.csv").exists()
    assert report(run, "--language", "de").exit_code == 0
    for name in ("results", "evidence"):
        german = pd.read_csv(tmp_path / f"{name}-de.csv", sep=";", decimal=",")
        pd.testing.assert_frame_equal(german, pd.read_csv(tmp_path / f"{name}.csv"))
    assert ";62,5;" in (tmp_path / "results-de.csv").read_text(encoding="utf-8")
    run.forget("promise")
    assert not [path for path in tmp_path.glob("*.csv") if b"\npromise" in path.read_bytes()]


@pytest.mark.parametrize(("metadata", "agent"), [({}, "Ana"), ({"Agent": "Ben"}, "Ben")])
def test_a_row_says_who_served_and_when(metadata, agent, tmp_path):
    turns = [{"role": "agent", "text": "Hi.", "speaker": "Ana", "time": "2026-03-04T09:00:00"}]
    score([{"turns": turns, "metadata": metadata}], judge="none", out=tmp_path)
    [row] = rows(tmp_path / "results.csv")
    assert (row["agent"], row["date"]) == (agent, "2026-03-04")


def test_speakers_get_no_chart_of_their_own_beside_a_column_of_the_same_names(tmp_path):
    chats = [
        {"turns": [{"role": "agent", "text": "Hi.", "speaker": n}], "metadata": {"Bearbeiter": n}}
        for n in ("Ana", "Ben")
    ]
    page = visible(score(chats, judge="none", out=tmp_path).write_reports().read_text("utf-8"))
    assert ("By Bearbeiter" in page, "By agent" in page) == (True, False)


@pytest.mark.parametrize("ids", [[7, 12], ["7", "12"], ["007", "12"], ["a", "b"]])
def test_the_table_joins_back_to_the_frame_that_was_scored(ids, tmp_path):
    frame = pd.DataFrame({"id": ids, "question": ["Why?", "How?"], "answer": ["So.", "Thus."]})
    score(frame, judge="none", out=tmp_path)
    assert list(frame.merge(Run(tmp_path).to_pandas(), on="id")["verdict"]) == ["pass", "pass"]


def test_a_calibrated_dimension_is_not_called_unchecked(run):
    judge = JudgeInfo(name="local", kind="screening", unchecked=["empathy", "solved"])
    summary = run.summary.model_copy(deep=True)
    summary.dimensions[0].calibrated = 8
    assert judge_text(judge, summary, Words()).endswith("against people on: solved.")
