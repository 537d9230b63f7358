"""`evalkit review` as a process, driven in a browser."""

import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect
from typer.testing import CliRunner

from evalkit.cli.app import app
from tests.inspecting import rubric
from tests.render.shop import MARKUP, SORRY, scored, talk


@contextmanager
def serving(run, audit, stop=signal.SIGINT):
    flags = ["--reviewer", "Jörg", "--audit", str(audit)]
    command = [sys.executable, "-m", "evalkit", "review", str(run.folder), *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(stop)
    assert server.returncode == (-stop if stop == signal.SIGKILL else 0)


def open_by_id(page, id):
    page.get_by_label("Open by id").fill(id)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(id)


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
        card = page.locator(".chain .card", has=page.get_by_role("heading", name="solved"))
        card.get_by_text("Overrule", exact=True).click()
        card.get_by_label("Your decision").select_option("0")
        card.get_by_label("Reason").fill(MARKUP)
        card.get_by_role("button", name="Save the overrule").click()
        expect(card).to_contain_text(f"Overruled: No{MARKUP}Jörg")
        assert page.locator("img").count() == 0
    assert {urlsplit(url).hostname for url in page.asked} == {"127.0.0.1"}
    page.goto((run.folder / "report.html").as_uri() + "#list&finding=overruled")
    expect(page.locator("#table tbody td").first).to_have_text("Pass → Fail")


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
