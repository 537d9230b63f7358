"""report.html, driven in a browser."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from evalkit.judges.base import JudgeInfo
from evalkit.labels.label import Label
from evalkit.render import cases
from evalkit.render.write import write_reports
from evalkit.report import Overrule
from evalkit.summary.totals import summarise
from tests.inspecting import rubric
from tests.render.shop import MARKUP, SORRY, scored, talk


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    run = scored(tmp_path_factory.mktemp("shop"))
    run.add_labels(
        [Label(id="rude", dimension="empathy", score=2, rater="Kim", origin="random", note=MARKUP)]
    )
    when = datetime(2026, 3, 9, tzinfo=UTC)
    why = {"reviewer": "Kim", "reason": "The customer asked for it.", "time": when}
    run.add_overrule(Overrule(id="secret", kind="rule", name="no-secrets", passed=True, **why))
    return run.write_reports().as_uri()


def ids(page):
    return page.locator("#table tbody a")


@pytest.mark.parametrize(
    ("control", "value", "shown"),
    [
        ("verdict", "fail", ["rude"]),
        ("verdict", "error", ["broken"]),
        ("finding", "rule:no-guarantees", ["promise"]),
        ("finding", "doubt:failed_quote", ["invented", "altered"]),
        ("finding", "overruled", ["secret"]),
        ("m.team", "北京组", ["broken", "promise", "good", "emoji"]),
        ("q", "GRÜSSE strasse", ["emoji"]),
        ("q", "再见", ["emoji"]),
        ("q", '"my problem"', ["rude"]),
        ("q", '"problem my"', []),
    ],
)
def test_a_filter_selects_and_its_link_keeps_the_selection(page, url, control, value, shown):
    page.goto(url)
    field = page.locator(f'#filters [name="{control}"]')
    field.fill(value) if control == "q" else field.select_option(value)
    expect(ids(page)).to_have_text(shown)
    page.reload()
    expect(field).to_have_value(value)
    expect(ids(page)).to_have_text(shown)


def test_the_first_screen_answers_and_leads_to_the_cases(page, url):
    page.goto(url)
    for text in (
        "7 of 8 pass",
        "alone passed 6 of 8",
        "mend first",
        "Needs a person",
        "acting",
        "$0.00",
    ):
        expect(page.get_by_text(text).first).to_be_in_viewport()
    page.locator(".answers .problems a").click()
    expect(ids(page)).to_have_text(["rude"])
    expect(ids(page)).to_be_in_viewport()


def test_sorting_puts_missing_scores_last_either_way(page, url):
    page.goto(url)
    for first in ("rude", "invented"):
        page.get_by_role("button", name="Score").click()
        expect(ids(page).first).to_have_text(first)
        expect(ids(page).last).to_have_text("broken")


def test_a_quote_after_emoji_is_highlighted_in_place(page, url):
    page.goto(url)
    page.get_by_role("link", name="emoji").click()
    page.locator("button.quote").first.click()
    assert page.locator("mark.current").all_text_contents() == [SORRY]
    expect(page.locator(".turn.agent .said")).to_have_text(f"👩‍👩‍👧 𠮷😀 {SORRY} 再见")


def test_a_link_to_a_case_keeps_the_quote_that_was_followed(page, url):
    page.goto(f"{url}#case=promise")
    page.locator("button.quote", has_text="I guarantee").click()
    page.reload()
    expect(page.locator("mark.current")).to_have_text("I guarantee")
    page.keyboard.press("j")
    expect(page.locator("#case h1")).not_to_have_text("promise")
    assert "at=" not in page.url
    page.goto(f"{url}#list&case=emoji&at=0.0.5")
    expect(page.locator("mark.current")).to_have_text("Grüße")


def test_a_quote_opens_its_folded_tool_call(page, url):
    page.goto(f"{url}#case=secret")
    mark = page.locator(".turn.folded mark")
    expect(mark).to_have_text("password")
    expect(mark).to_be_hidden()
    page.locator("button.quote", has_text="password").click()
    expect(mark).to_be_in_viewport()


@pytest.mark.parametrize(
    ("id", "texts"),
    [
        ("promise", ["empathy4 / 575", "Mean87.5", "no-guaranteesmajor−25", "Score62.5"]),
        ("invented", ["golden pony", "Not in the transcript", "was halved", "not calibrated"]),
        ("altered", ["Altered by the judge", "The judge wrote: I am not sorry"]),
        ("broken", ["there is no score", "the reply was cut off"]),
        ("secret", ["after reviewPass100", "machine's verdict Fail 0", "asked for it", "Kim"]),
        ("rude", ["2 / 5 Kim · Random sample", MARKUP]),
        ("nobody", ["no transcript with that id"]),
    ],
)
def test_the_chain_explains_the_verdict(page, url, id, texts):
    page.goto(f"{url}#case={id}")
    for text in texts:
        expect(page.locator("#case")).to_contain_text(text)


def test_markup_stays_text_and_nothing_is_fetched(page, url):
    page.goto(url)
    expect(page.locator("svg text", has_text="</script><img")).to_have_count(1)
    page.get_by_role("link", name=MARKUP, exact=True).click()
    expect(page.locator("#case h1")).to_have_text(MARKUP)
    expect(page.locator(".turn.customer .said")).to_have_text(MARKUP)
    expect(page.locator(".reasoning").first).to_have_text(MARKUP)
    expect(page.locator(".case-head .tag").last).to_have_text(f"{MARKUP} {MARKUP}")
    assert page.locator("img").count() == 0
    assert page.asked == [url]


def test_the_keyboard_alone_gets_there_and_back(page, url):
    page.goto(f"{url}#list&finding=doubt:failed_quote")
    ids(page).first.press("Enter")
    for key, id in (("k", "invented"), ("j", "altered")):
        expect(page.locator("#case h1")).to_have_text("invented")
        page.keyboard.press(key)
        expect(page.locator("#case h1")).to_have_text(id)
    page.keyboard.press("Escape")
    expect(ids(page).last).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("invented")
    expect(ids(page)).to_have_text(["invented"])


@pytest.mark.parametrize("address", ["", "#case=secret"])
def test_nothing_sticks_out_of_a_phone(page, url, address):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(url + address)
    expect(page.locator("#table tbody tr, .turn").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_quotes_from_documents_are_shown_in_them(page, tmp_path):
    answer, fact = "It reaches 40 metres.", "The 📡 range is 40 metres indoors."
    one = talk("one", quotes=["range is 40 metres", "It reaches 40"])
    one.context, one.expected = ["Other text.", fact], {"answer": answer}
    sees = rubric({"name": "faithful", "sees": ["context", "expected.answer"]})
    page.goto(f"{scored(tmp_path, [one], rubric=sees).folder.as_uri()}/report.html#case=one")
    for quote in one.state["quotes"]:
        page.locator("button.quote", has_text=quote).click()
        expect(page.locator(".documents mark.current")).to_have_text(quote)


def test_stand_ins_screening_judges_and_unknown_prices_are_plain_to_see(page, tmp_path):
    run = scored(tmp_path, [talk("one")], samples=2)
    transcript, report = run.get("one")
    report.dimensions[0].judge, report.dimensions[0].fallback = "local", True
    stand_in = JudgeInfo(name="local", kind="screening", part="fallback", unchecked=["empathy"])
    setup = run.setup.model_copy(update={"judges": [*run.setup.judges, stand_in]})
    summary = summarise([report], setup)
    summary.partial, summary.usage_total.cost_usd = True, None
    parts = {"folder": tmp_path, "setup": setup, "summary": summary, "labels": list}
    results = SimpleNamespace(**parts, records=lambda: [(transcript, report)])
    page.goto(write_reports(results, tmp_path).as_uri())
    for text in (
        "is partial",
        "A stand-in judge scored 1 transcript,",
        "A screening judge",
        "against people on: empathy",
        "Price unknown",
    ):
        expect(page.locator("#overview")).to_contain_text(text)
    ids(page).click()
    for text in ("Stand-in score", "local (screening judge)", "never checked", "from 2 opinions"):
        expect(page.locator(".chain .card").nth(1)).to_contain_text(text)


def test_a_large_run_is_packed_cut_and_says_so(page, tmp_path, monkeypatch):
    limits = {"MOST_CASES": 40, "_EXAMPLES": 2, "_PLAIN_UP_TO": 0, "_PACK_BYTES": 5000}
    for name, value in limits.items():
        monkeypatch.setattr(cases, name, value)
    failing = [talk(f"bad-{n}", score=1 + n % 2) for n in range(60)]
    rare = talk("rare", f"{SORRY} I guarantee it. 独一无二")
    run = scored(tmp_path, [*(talk(f"fine-{n}") for n in range(30)), *failing, rare], language="zh")
    page.goto((run.folder / "report.html").as_uri())
    expect(page.locator(".notice")).to_contain_text("全部 91 段对话")
    expect(page.locator("#shown")).to_contain_text("共 40 条")
    expect(ids(page)).to_have_text([f"bad-{n}" for n in range(0, 50, 2)])
    page.locator("#next").click()
    expect(ids(page).last).to_have_text("fine-1")
    page.get_by_role("searchbox").fill("独一")
    expect(ids(page)).to_have_text(["rare"])
    ids(page).click()
    expect(page.locator("mark.breach")).to_have_text("I guarantee")


def test_print_is_legible_and_fits_the_sheet(page, url):
    page.set_viewport_size({"width": 703, "height": 1000})  # A4, less its margins
    page.goto(url)
    expect(ids(page).first).to_be_visible()
    page.emulate_media(media="print")
    sizes = """[...document.querySelectorAll("main *")]
        .filter((e) => e.checkVisibility() && !e.children.length && e.textContent.trim())
        .map((e) => parseFloat(getComputedStyle(e).fontSize)
            * e.currentCSSZoom * (e.getCTM?.().a ?? 1))"""
    smallest, width = page.evaluate(f"[Math.min(...{sizes}), document.documentElement.scrollWidth]")
    page.emulate_media(media="null")
    assert (smallest * 0.75 >= 7.9, width) == (True, 703)


def test_a_score_just_under_the_mark_is_not_shown_as_the_mark(page, tmp_path):
    run = scored(tmp_path, [talk("close", score=3.3984)], rubric=rubric("empathy"))
    (report,) = run.reports()
    assert (report.verdict, report.headline.partition(";")[0]) == ("fail", "score 59.96")
    page.goto(f"{run.write_reports().as_uri()}#case=close")
    expect(page.locator(".verdict .sum")).to_contain_text("Mean59.9Score59.9")
