"""The words of pages and judges, and number formats, in English, German and Chinese."""

import tomllib
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from evalkit.words.stored import translate, translate_reasons

Language = Literal["en", "de", "zh"]
_FOLDER = Path(__file__).parent


@cache
def _load(language: Language) -> dict[str, str]:
    # Read as one document, so that a group which stands in two files is an error.
    files = sorted((_FOLDER / language).glob("*.toml"))
    groups = tomllib.loads("\n".join(file.read_text(encoding="utf-8") for file in files))
    return {f"{name}.{key}": text for name, group in groups.items() for key, text in group.items()}


@lru_cache(maxsize=4096)
def _reasoning(text: str, language: Language) -> str:
    sentences = translate_reasons(text, _load("en"), _load(language))
    return ("" if language == "zh" else " ").join(sentences) or text


class Words:
    """`words("table.shown", n=3)` is that text of `<language>/*.toml`, filled in.

    A text of the form `one|many` is chosen by `n`. `assets/dom.js` does the same in the browser.
    """

    def __init__(self, language: Language = "en") -> None:
        self.language = language
        self.texts = _load(language)

    def __call__(self, key: str, /, **values: object) -> str:
        forms = self.texts[key].split("|")
        filled = {k: self.number(v) if isinstance(v, int | float) else v for k, v in values.items()}
        return forms[0 if values.get("n") == 1 else -1].format(**filled)

    def parts(self, key: str) -> list[str]:
        """A text that lists several, such as a table's headings."""
        return self.texts[key].split("|")

    def translated(self, text: str) -> str:
        """An English text of `stored.toml` in this language. Any other stays as it is."""
        return text if self.language == "en" else translate(text, self.language)

    def reasoning(self, text: str) -> str:
        """The local judge's English reasoning in this language. Any other stays as it is."""
        return _reasoning(text, self.language)

    def fixed(self, value: float | None, digits: int) -> str:
        """With exactly `digits` decimals; a dash where there is no value."""
        return "–" if value is None else self.separated(f"{value:z.{digits}f}")

    def number(self, value: float | None, digits: int = 2) -> str:
        """With at most `digits` decimals; a dash where there is no value."""
        if value is None:
            return "–"
        text = f"{value:z,.{digits}f}"
        return self.separated(text.rstrip("0").rstrip(".") if digits else text)

    def separated(self, number: str) -> str:
        """A number written as `1,234.5`, with this language's separators."""
        return number.translate(str.maketrans(",.", ".,")) if self.language == "de" else number

    def day(self, day: date, period: str = "day") -> str:
        """A day, or the week, month or year that begins with it."""
        month = self.texts["date.months"].split()[day.month - 1]
        return self(f"date.{period}", day=str(day.day), month=month, year=str(day.year))

    def usd(self, amount: float) -> str:
        """US dollars, with more decimals where cents would hide what was spent."""
        text = f"{amount:,.2f}" if amount >= 0.1 or amount == 0 else f"{max(amount, 0.0001):.4f}"
        return self("cost.usd", amount=self.separated(text))

    def percent(self, rate: float | None, digits: int = 0) -> str:
        """With at most `digits` decimals, but never 0% or 100% for a rate that is neither."""
        if rate is None:
            return "–"
        value = 100 * rate
        if 1e-6 < value < 1 or 99 < value < 100 - 1e-6:
            text = self.number(min(max(value, 0.1), 99.9), 1)
        else:
            text = self.number(value, digits)
        return f"{text}\u00a0%" if self.language == "de" else f"{text}%"

    def span(self, low: float | None, high: float | None) -> str:
        """An interval of rates, such as `41–55%`."""
        return f"{self.percent(low).rstrip('%').strip()}–{self.percent(high)}"

    def join(self, items: list[str]) -> str:
        return ("、" if self.language == "zh" else ", ").join(items)


def counted(number: int, noun: str) -> str:
    """Such as `1 call` or `1,200 calls`, for what is only ever said in English."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def rounded_beside(value: float, line: float, digits: int) -> float:
    """Rounded, but never up to the line that decides: 59.97 under a pass mark of 60 is 59.9."""
    rounded = round(value, digits)
    return round(rounded - 10**-digits, digits) if round(value, 9) < line <= rounded else rounded
