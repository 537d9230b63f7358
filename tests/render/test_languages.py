"""What a run stores in English is shown in the page's language."""

import pytest

import evalkit
from evalkit.rubric.loading import load_rubric
from evalkit.words import Words


@pytest.mark.parametrize("language", ["de", "zh"])
def test_every_text_of_the_built_in_rubric_is_translated(language):
    rubric = load_rubric("support")
    texts = [rule.message for rule in rubric.rules if rule.message]
    texts += [text for d in rubric.dimensions for text in (d.question, *d.levels.values())]
    assert [text for text in texts if Words(language).translated(text) == text] == []


def test_a_run_scored_in_english_is_shown_in_german(tmp_path):
    turns = [("customer", "Let me speak to a human."), ("agent", "I guarantee it.")] * 3
    talk = evalkit.Transcript(turns=[{"role": role, "text": text} for role, text in turns])
    run = evalkit.score([talk], judge="none", out=tmp_path)
    (report,) = run.reports()
    messages = [rule.message for rule in report.rules if rule.status == "failed"]
    page = run.write_reports("de").read_text()
    assert len(messages) == 3
    assert [message for message in messages if message in page] == []
    assert "Der Agent gab 3-mal dieselbe Antwort" in page


@pytest.mark.parametrize(
    ("text", "german"),
    [
        (
            'missing call a {"b": "c; d"}; and 2 more',
            'Fehlender Aufruf a {"b": "c; d"}; und 2 weitere',
        ),
        ("Our own {message}; as we wrote it", "Our own {message}; as we wrote it"),
    ],
)
def test_parts_are_translated_and_other_words_stay(text, german):
    assert Words("de").translated(text) == german


def test_only_the_local_judges_reasoning_is_translated():
    words = Words("zh")
    own = "Turn 3: the agent apologises. Nothing shows that the matter was settled."
    assert words.reasoning(own) == words(
        "reason.turn", turn=3, act=words("act.apologises")
    ) + words("reason.unconfirmed")
    assert words.reasoning(f"{own} It was kind.") == f"{own} It was kind."
