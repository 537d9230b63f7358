from playwright.sync_api import expect

from tests.labels.test_disagreements import NOTE, labelled_run
from tests.review.driving import serving


def test_the_list_leads_to_each_transcript(page, tmp_path):
    with serving(labelled_run(tmp_path), audit=0) as link:
        page.goto(link)
        page.get_by_role("link", name="Disagreements").click()
        expect(page.locator("li").first).to_contain_text(NOTE)
        expect(page.locator("li").first).to_contain_text("The quote shows it.")
        page.get_by_role("link", name="far & wide").click()
        expect(page.locator("#case h1")).to_have_text("far & wide")


def test_the_unanswered_part_of_ones_sample_is_withheld(page, tmp_path):
    with serving(labelled_run(tmp_path), audit=100) as link:
        page.goto(link)
        page.get_by_role("link", name="Disagreements").click()
        expect(page.get_by_text("No disagreement so far.")).to_be_visible()
