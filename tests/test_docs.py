import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("datasets/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [p.name for p in ROOT.glob("docs/*.md") if f"(docs/{p.name})" not in readme] == []


def test_the_models_that_are_named_are_current():
    from evalkit.llm.address import Address
    from evalkit.llm.listing import Listing

    patterns = (
        "README.md",
        "docs/*.md",
        "examples/**/*.yaml",
        "notebooks/*.ipynb",
        "evalkit/cli/*.py",
    )
    texts = [path.read_text("utf-8") for pattern in patterns for path in ROOT.glob(pattern)]
    name = r"\b(?:openai/gpt|anthropic/claude|gemini/gemini)-[\w.-]*\w"
    entries = {each: Listing(Address(each)).entry for each in re.findall(name, "\n".join(texts))}
    assert entries
    assert [
        each for each, entry in entries.items() if not entry or "deprecation_date" in entry
    ] == []
