"""The real `evalkit helpdesk serve`, played in Chromium."""

import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from evalkit.cli.app import app
from tests.helpdesk.clerk import Seat, failed, work


@contextmanager
def serving(folder):
    command = [sys.executable, "-m", "evalkit", "helpdesk", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            assert link.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=link, timeout=60, trust_env=False) as http:
                yield http
        finally:
            process.kill()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as http:
        yield http


def read_desk(page):
    """Tickets and documentation, from the page alone."""
    return {
        "tickets": [
            {"id": form.get_attribute("id"), "text": form.locator(".message").inner_text()}
            for form in page.locator(".ticket").all()
        ],
        "doku": [
            {"titel": part.locator("h3").inner_text(), "text": part.locator("p").inner_text()}
            for part in page.locator("#doku article").all()
        ],
    }


def save(form):
    form.get_by_role("button", name="Speichern").click()
    expect(form.get_by_role("status")).to_have_text("Gespeichert")


def test_a_whole_shift_passes_through_the_forms(page, served):
    page.goto(str(served.base_url))
    page.get_by_role("button", name="Start").click()
    page.get_by_role("button", name="Schicht prüfen").click()
    expect(page.locator("#result li .badge.fail")).to_have_count(6)

    for action in work(read_desk(page)):
        form = page.locator(f"#{action['ticket']}")
        form.get_by_label("Kategorie").select_option(action["kategorie"])
        if "antwort" in action:
            form.get_by_label("Antwort").fill(action["antwort"])
        for box, label in (("eskalieren", "Eskalieren"), ("schliessen", "Schließen")):
            if box in action:
                form.get_by_label(label).check()
        save(form)
    expect(page.locator("#result")).to_contain_text("wurden Tickets geändert")

    page.get_by_role("button", name="Schicht prüfen").click()
    expect(page.locator("#result li .badge.pass")).to_have_count(6)
    page.reload()
    expect(page.locator("#result")).to_contain_text("Versuche: 2")
    expect(page.locator("#result")).to_contain_text("Ersatzprüfung")


def test_forms_and_api_share_the_state_and_markup_stays_text(page, served):
    markup = '</textarea><script>alert(1)</script><img src=x> {{ 7 * 7 }} &amp; "😀"\nZeile 2'
    seat = Seat(served)
    id = seat.desk()["tickets"][0]["id"]
    seat.do({"ticket": id, "antwort": markup, "eskalieren": True})
    page.goto(str(served.base_url.join(f"/sim/helpdesk/{seat.token}")))
    form = page.locator(f"#{id}")
    expect(form.get_by_label("Antwort")).to_have_value(markup)
    expect(page.locator("script, img")).to_have_count(0)

    expect(form.get_by_label("Eskalieren")).to_be_checked()
    form.get_by_label("Eskalieren").uncheck()
    save(form)
    ticket = seat.desk()["tickets"][0]
    assert (ticket["antwort"], ticket["eskaliert"]) == (markup, False)


@pytest.mark.parametrize("button", ["Speichern", "Schicht prüfen"])
def test_each_button_saves_all_drafts_and_undoes_no_work_from_elsewhere(page, served, button):
    seat = Seat(served, seed=77)
    *ids, other = (ticket["id"] for ticket in seat.desk()["tickets"])
    page.goto(str(served.base_url.join(f"/sim/helpdesk/{seat.token}")))
    expect(page.locator("#seed")).to_have_text("77")
    for id in ids:
        page.locator(f"#{id}").get_by_label("Antwort").fill(id + "水" * 1990)
    page.locator(f"#{ids[2]}").get_by_label("Eskalieren").check()
    seat.do({"ticket": other, "antwort": "Über die API.", "schliessen": True})
    page.get_by_role("button", name=button).first.click()
    expect(page.locator(f"#{other}").get_by_label("Antwort")).to_have_value("Über die API.")
    assert [(t["antwort"], t["eskaliert"], t["geschlossen"]) for t in seat.desk()["tickets"]] == [
        *((id + "水" * 1990, id == ids[2], False) for id in ids),
        ("Über die API.", False, True),
    ]


def test_the_api_is_described_without_the_internet(served):
    text = served.get("/docs").text
    assert "POST /api/sim/runs/{token}/helpdesk/ticket" in text
    assert "Escalate; false takes it back." in text
    assert not re.search(r"<script|(src|href)=.(https?:)?//", text)


def test_a_refused_form_keeps_what_was_typed(served):
    seat = Seat(served)
    before = seat.desk()
    fields = {"ticket": before["tickets"][0]["id"], "antwort": "<b>" * 700}
    response = served.post(f"/sim/helpdesk/{seat.token}/ticket", data=fields)
    assert (response.status_code, seat.desk()) == (422, before)
    assert "antwort: too long" in response.text
    assert "&lt;b&gt;" * 700 in response.text


def test_on_loopback_only_local_names_are_served(served):
    assert served.get("/", headers={"host": "localhost:8000"}).status_code == 200
    assert served.get("/", headers={"host": "elsewhere.test"}).status_code == 400


def test_shifts_outlive_a_killed_server(tmp_path):
    with serving(tmp_path) as http:
        seat = Seat(http).solve()
        seat.check()
    with serving(tmp_path) as seat.http:
        result = seat.check()
    assert (failed(result), result["versuche"]) == (set(), 2)


def test_a_port_in_use_is_explained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(app, ["helpdesk", "serve", "--port", port])
    assert result.exit_code == 2
    assert "try another --port" in result.stderr
