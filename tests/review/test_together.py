"""Two reviewers in two browsers, a `score` and a `report` on one run, with kills among them."""

import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

import evalkit
from tests.fake_llm import HANG, FakeLLM, verdict
from tests.review.driving import EVALKIT, card, open_by_id, overrule, serving
from tests.runs.shop import RUBRIC, chat, number_in, results, score, start, wait_until, write_chats

MAY = [chat(n) for n in range(4)]
JUNE = [chat(0), chat(1, "It was lost."), *map(chat, range(2, 12))]


@pytest.fixture
def second(page):
    """A page in another browser."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with page.context.browser.browser_type.launch(executable_path=program) as browser:
        yield browser.new_page()


def sign_in(page, link, name, id):
    page.goto(f"{link}#id={id}")
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("h1", has_text=id)).to_be_visible()


def label(page, answer, note):
    page.get_by_label("Note").fill(note)
    page.locator(f"#score-empathy-{answer}").click()
    expect(page.locator(f"#score-empathy-{answer}")).to_have_attribute("aria-pressed", "true")


def standing(run):
    """Who gave what, on which id, and whether that text is out of the run."""
    keys = ("text", "reason", "score")
    return {
        (d.person, d.id, d.stale, next(filter(None, (getattr(d.given, k, 0) for k in keys)), None))
        for d in run.decisions()
        if d.stands
    }


def test_every_label_note_and_overrule_is_there_afterwards(page, second, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVALKIT_LEDGER", "ledger.db")
    Path("rubric.yaml").write_text(RUBRIC)
    ana, ben, stuck = page, second, {11}
    with FakeLLM(lambda call: HANG if number_in(call) in stuck else verdict(call)) as model:
        write_chats(*MAY)
        score(model)
        run = evalkit.Run("run")
        with serving(run, audit=0, reviewer=None) as bens:
            with serving(run, audit=0, reviewer=None, stop=signal.SIGKILL) as anas:
                sign_in(ana, anas, "Ana", "t0")
                sign_in(ben, bens, "Ben", "t0")
                write_chats(*JUNE)
                with start(model) as scoring:
                    try:
                        wait_until(lambda: 11 in map(number_in, model.calls), scoring)
                        with subprocess.Popen([*EVALKIT, "report", "run"]) as reporting:
                            label(ana, 2, "Ana on t0")
                            label(ben, 4, "Ben on t0")
                            overrule(ben, "empathy", "4", "Warm enough.", save=False)
                            overrule(ana, "empathy", "1", "Cold.")
                            expect(card(ana, "empathy")).to_contain_text("Overruled: 1 / 5")
                        assert reporting.returncode == 0
                    finally:
                        scoring.kill()

            save = card(ben, "empathy").get_by_role("button", name="Save the overrule")
            save.click()
            expect(ben.get_by_role("alert")).to_contain_text("Ana has just decided on empathy")
            expect(card(ben, "empathy")).to_contain_text("Cold.")
            save.click()
            expect(card(ben, "empathy")).to_contain_text("Overruled: 4 / 5Warm enough.")

            write_chats(*MAY)
            score(model)
            open_by_id(ben, "t1")
            stuck.clear()
            write_chats(*JUNE)
            score(model)
            label(ben, 3, "Ben on May's t1")
            expect(ben.locator(".scoring")).to_contain_text("no longer has this text")
            sign_in(ana, bens, "Ana", "t1")
            label(ana, "null", "Ana on June's t1")

        assert standing(run) == {
            *(("Ana", "t0", False, given) for given in (2, "Ana on t0", "Cold.")),
            *(("Ben", "t0", False, given) for given in (4, "Ben on t0", "Warm enough.")),
            *(("Ben", "t1", True, given) for given in (3, "Ben on May's t1")),
            *(("Ana", "t1", False, given) for given in (None, "Ana on June's t1")),
        }
        assert (len(results()), results()[0]["final"]["score"]) == (12, 75)
        write_chats(*MAY)
        score(model)
    assert [(x.rater, x.id, x.score, x.note, x.stale) for x in run.labels()] == [
        ("Ana", "t0", 2, "Ana on t0", False),
        ("Ben", "t0", 4, "Ben on t0", False),
        ("Ben", "t1", 3, "Ben on May's t1", False),
    ]
