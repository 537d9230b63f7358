import pytest

from evalkit.support.errors import CheckError
from evalkit.text import phrases
from evalkit.text.phrases import Matcher
from evalkit.text.sentences import sentences


def hits(matcher, text):
    return [text[start:end] for start, end in matcher.find(text)]


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("refund", "A REFUND, not refunded or prerefund", ["REFUND"]),
        ("refund", "我要refund了", ["refund"]),
        ("I can", "I can’t, but I can try", ["I can"]),
        ("I guarantee", "I  **guarantee** it", ["I  **guarantee"]),
        ("can't", "I can’t", ["can’t"]),
        ("Grüße", "😀 GRÜSSE!", ["GRÜSSE"]),
        ("Gera", "Gerät", []),
        ("ber", "über", []),
        ("保证", "我保证明天到", ["保证"]),
        ("100%", "１００％ sure, not 1100%", ["１００％"]),
        ("a.b", "axb a.b", ["a.b"]),
    ],
)
def test_phrases_are_whole_words_in_any_case(phrase, text, found):
    assert hits(Matcher([phrase]), text) == found


def test_only_a_hit_inside_an_exception_is_excused():
    matcher = Matcher(["保证"], unless=["无法保证"])
    assert matcher.find("无法保证，但我保证") == [(7, 9)]


def test_a_word_boundary_fires_beside_chinese():
    assert hits(Matcher(patterns=[r"\brefund\b"]), "我要refund了 refunds") == ["refund"]


@pytest.mark.parametrize("pattern", ["(a", "(a{1000}){1000}", "((ab){200}c){200}"])
def test_a_bad_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match="the pattern"):
        Matcher(patterns=[pattern])


def test_a_slow_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr(phrases, "PATTERN_SECONDS", 0.01)
    with pytest.raises(CheckError, match="took over"):
        Matcher(patterns=["(a|aa)+$"]).find("a" * 80 + "b")


def test_a_pattern_is_not_blamed_for_other_threads_time():
    class Delayed:
        """Times out twice without having worked, as when another thread held the processor."""

        late = 2

        def finditer(self, text, **limits):
            if self.late:
                self.late -= 1
                raise TimeoutError
            return phrases.compile_pattern("b+").finditer(text, **limits)

    assert phrases.search(Delayed(), "abb") == [(1, 3)]


@pytest.mark.parametrize(
    "parts",
    [
        ["Hi Mr. Li!", " It costs 1.5 euros.", " OK?"],
        ["Es kommt z. B. am 3. Mai.", " Danke."],
        ["好的。", "谢谢!", "再见"],
        ["Steps:", "\n1. Restart it.", "\n2. Wait."],
        ["See example.com today.", " So do I.", " I can't.", " Bye"],
    ],
)
def test_sentences(parts):
    text = "".join(parts)
    assert [text[start:end] for start, end in sentences(text)] == [p.strip() for p in parts]
