"""`evalkit review` as a process, driven in a browser."""

import json
import signal
import socket
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from evalkit.cli.app import app
from tests.inspecting import rubric
from tests.render.shop import MARKUP, SORRY, scored, talk
from tests.review.driving import card, open_by_id, overrule, serving


def test_label_restart_find_the_label_and_overrule(page, tmp_path):
    run = scored(tmp_path)
    with serving(run, audit=1, stop=signal.SIGKILL) as link:
        assert urlsplit(link).hostname == "127.0.0.1"
        page.goto(link)
        expect(page.get_by_text("stay hidden")).to_be_visible()
        expect(page.locator(".chain, mark")).to_have_count(0)
        id = page.locator("h1").text_content()
        page.keyboard.type("5u2c")  # A slip, taken back; then a note.
        page.keyboard.type("too curt, 4 us")
        page.keyboard.press("Enter")
        page.keyboard.type("n")
        expect(page.locator(".chain")).to_be_visible()
        page.keyboard.press("Enter")
        expect(page.locator(".case-head")).to_contain_text("Review queue")
    saved = {(one.id, one.rater, one.origin, one.note) for one in run.labels()}
    assert saved == {(id, "Jörg", "random", "too curt, 4 us")}
    page.keyboard.type("3")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")

    with serving(run, audit=0, stop=signal.SIGTERM) as link:
        page.goto(f"{link}#id=nobody")
        expect(page.get_by_role("alert")).to_contain_text("no transcript with the id 'nobody'")
        expect(page.locator(".scoring")).to_contain_text("empathy: Quote not verified")
        open_by_id(page, id)
        expect(page.locator('[aria-pressed="true"]')).to_have_text(["2", "No"])
        expect(page.get_by_label("Note")).to_have_value("too curt, 4 us")
        open_by_id(page, "emoji")
        page.locator("button.quote").first.click()
        assert page.locator("mark.current").all_text_contents() == [SORRY]
        open_by_id(page, MARKUP)
        overrule(page, "solved", "0", MARKUP)
        expect(card(page, "solved")).to_contain_text(f"Overruled: No{MARKUP}Jörg")
        assert page.locator("img").count() == 0
    assert {urlsplit(url).hostname for url in page.asked} == {"127.0.0.1"}
    page.goto((run.folder / "report.html").as_uri() + "#list&finding=overruled")
    expect(page.locator("#table tbody td").first).to_have_text("Failmachine: Pass")


def test_every_scale_can_be_scored_from_the_keyboard(page, tmp_path):
    scales = rubric({"name": "ten", "scale": "0-10"}, {"name": "hundred", "scale": "0-100"})
    run = scored(tmp_path, [talk("one")], rubric=scales)
    with serving(run, audit=1) as link:
        page.goto(link)
        page.locator(".talk").press("x")
        expect(page.get_by_role("spinbutton")).to_be_focused()
        page.keyboard.type("85\n")
        expect(page.locator(".chain")).to_be_visible()
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Nothing is left to review")
    assert [(one.dimension, one.score) for one in run.labels()] == [("ten", 10), ("hundred", 85)]


def test_a_port_in_use_is_named(tmp_path):
    run = scored(tmp_path, [talk("one")])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(
            app, ["review", str(run.folder), "--reviewer=A", "--port", port]
        )
    assert (result.exit_code, f"cannot listen on port {port}" in result.output) == (2, True)


def doubtful(folder):
    return scored(folder, [talk(f"t{n}", confidence=0.3 + n / 100) for n in range(4)])


def test_no_typed_text_is_lost_and_no_case_is_skipped(page, tmp_path):
    run = doubtful(tmp_path)
    with serving(run, audit=0) as link:
        page.goto(link)
        overrule(page, "empathy", "2", "Half a thought", save=False)
        page.locator("#score-empathy-3").click()
        expect(page.locator('[aria-pressed="true"]')).to_have_text(["3"])
        expect(card(page, "empathy").get_by_label("Reason")).to_be_visible()
        page.once("dialog", lambda dialog: dialog.accept())
        page.reload()
        expect(card(page, "empathy").get_by_label("Reason")).to_have_value("Half a thought")
        page.locator("#next").click()
        expect(page.get_by_role("alert")).to_contain_text("Your overrule is not saved yet")
        card(page, "empathy").get_by_role("button", name="Save the overrule").click()
        expect(card(page, "empathy")).to_contain_text("Overruled: 2 / 5Half a thought")

        page.locator("#next").dblclick(delay=120)
        page.get_by_label("Note").fill("Only a greeting.")
        for dimension in ("empathy", "solved"):
            page.locator(f"#score-{dimension}-null").click()
        expect(page.locator('[aria-pressed="true"]')).to_have_count(2)
        expect(page.locator("h1")).to_have_text("t1")

        other = page.context.browser.new_page()
        other.goto(f"{link}#id=t1")
        expect(other.get_by_label("Note")).to_have_value("Only a greeting.")
        page.get_by_label("Note").fill("Only a greeting. No name.")  # It is saved unasked.
        expect(page.locator("#status")).to_contain_text("Saved")
        other.get_by_label("Note").fill("Only a greeting. No thanks.")
        expect(other.get_by_label("Note")).to_have_value("Only a greeting. No name.\nNo thanks.")
        other.close()
    notes = [each.given.text for each in run.decisions() if each.kind == "note" and each.stands]
    assert notes == ["Only a greeting. No name.\nNo thanks."]


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGKILL])
def test_the_reports_follow_after_a_closed_terminal_or_a_restart(page, tmp_path, stop):
    run = doubtful(tmp_path)

    def overruled():
        return json.loads((tmp_path / "summary.json").read_bytes())["final"] is not None

    with serving(run, audit=0, stop=stop) as link:
        page.goto(link)
        overrule(page, "solved", "0", "Not solved.")
        expect(card(page, "solved")).to_contain_text("Overruled")
    assert overruled() == (stop == signal.SIGHUP)
    with serving(run, audit=0, stop=signal.SIGKILL):
        assert overruled()


def test_choices_can_be_labelled_and_overruled(page, tmp_path):
    reasons = [f"reason {n}" for n in range(12)]
    choices = rubric(
        {"name": "verified", "choices": {"fully": 1, "partly": 0.5, "not at all": 0}},
        {"name": "tier", "choices": ["1", "2"]},
        {"name": "reason", "choices": reasons},
    )
    run = scored(tmp_path, [talk("one")], rubric=choices, judge="none")
    with serving(run, audit=1) as link:
        page.goto(link)
        page.get_by_role("button", name="partly").click()
        page.keyboard.press("2")
        page.get_by_role("combobox", name="reason").select_option("reason 11")
        overrule(page, "verified", "not at all", "No question was asked.")
        expect(card(page, "verified")).to_contain_text("Overruled: not at all")
        overrule(page, "reason", "reason 3", "A parcel.")
        expect(card(page, "reason")).to_contain_text("Overruled: reason 3")
    given = [(one.choice, one.score) for one in run.labels()]
    assert given == [("partly", 0.5), ("2", None), ("reason 11", None)]
    settled = run.get("one")[1].settled
    assert [each.choice for each in settled.dimensions] == ["not at all", None, "reason 3"]
    assert (settled.verdict, settled.score) == ("fail", 0)
