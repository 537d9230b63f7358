"""Judges in order of their agreement with people: `ranking.json`, and its page and table."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from evalkit.comparison.model import Metric
from evalkit.comparison.page import forest
from evalkit.comparison.wording import ENGLISH, Wording
from evalkit.llm.usage import Usage
from evalkit.render.own_files import own_files
from evalkit.render.tables import write_csv
from evalkit.support.files import replacing
from evalkit.support.pages import render_page
from evalkit.words import Language


def columns(say: Wording = ENGLISH) -> list[str]:
    names = ("variant", "agreement", "spearman", "missing", "cost", "against")
    return [say(f"column.{name}") for name in names]


class Place(BaseModel):
    """One judge's figures."""

    name: str
    judge: str
    agreement: float
    """The chance that one rater, drawn at random, agrees with its pass or fail."""
    spearman: dict[str, float | None]
    """For each dimension, its rank correlation with the raters' mean."""
    missing: int
    """The labelled dimensions that it gave no score. They count as disagreement."""
    trained_on: int
    """The labelled dimensions of transcripts that it was trained on."""
    cost_usd: float | None
    against_baseline: Metric | None = None

    def row(self, say: Wording = ENGLISH) -> tuple[str, ...]:
        """The cells under `columns`."""
        known = [value for value in self.spearman.values() if value is not None]
        test = say("side.baseline")
        if metric := self.against_baseline:
            test = say(
                "ranking.test",
                step=say.step(metric, metric.difference),
                interval=say.interval(metric),
                p=say.p_is(metric.p_adjusted),
                result=say.result(metric),
            )
        return (
            self.name,
            say.percent(self.agreement, 1),
            say.separated(f"{fmean(known):.2f}") if known else "–",
            say.number(self.missing),
            say("ranking.unknown") if self.cost_usd is None else say.usd(self.cost_usd),
            test,
        )


class Ranking(BaseModel):
    """The best agreement first, and among equals the lowest cost."""

    format: int = 1
    baseline: str
    transcripts: int
    labels: int
    constant: float
    """The agreement of always giving the commoner verdict, which a useful judge must beat."""
    ranking: list[Place]
    usage: Usage

    def rank(self, place: Place) -> int:
        """From 1. Judges with the same agreement share a rank."""
        return 1 + sum(other.agreement > place.agreement + 1e-9 for other in self.ranking)

    def summary(self, say: Wording = ENGLISH) -> str:
        best = self.ranking[0]
        counts = {"transcripts": self.transcripts, "labels": self.labels}
        first = [place.name for place in self.ranking if self.rank(place) == 1]
        rate = say.percent(best.agreement, 1)
        text = say(
            "ranking.tie" if first[1:] else "ranking.first",
            name=say.join(first),
            rate=rate,
            **counts,
        )
        if (metric := best.against_baseline) and not first[1:]:
            lead = "clear" if metric.conclusion == "better" else "chance"
            text = say(f"ranking.{lead}", text=text, name=self.baseline)
        return say("sentence.whole", text=text)

    def notes(self, say: Wording = ENGLISH) -> Iterator[str]:
        yield say("ranking.constant", rate=say.percent(self.constant, 1))
        for place in self.ranking:
            if place.trained_on:
                yield say("ranking.trained", name=place.name)


def write_ranking(ranking: Ranking, folder: Path, language: Language) -> None:
    say = Wording(language)
    tested = [(p.name, p.against_baseline) for p in ranking.ranking if p.against_baseline]
    page = render_page(
        "ranking.html",
        package="evalkit.comparison",
        language=language,
        say=say,
        ranking=ranking,
        columns=columns(say),
        forest=forest(tested, say),
    )
    texts = {"ranking.json": ranking.model_dump_json(indent=2) + "\n", "ranking.html": page}
    rows = list(map(_flat, ranking.ranking))
    with own_files(folder) as drafts:
        for name, text in texts.items():
            with replacing(drafts / name) as file:
                file.write(text)
        write_csv(drafts / "ranking.csv", rows)


def _flat(place: Place) -> dict[str, object]:
    row = place.model_dump(exclude={"spearman", "against_baseline"})
    row |= {f"spearman.{name}": value for name, value in place.spearman.items()}
    if metric := place.against_baseline:
        row |= metric.model_dump(include={"difference", "low", "high", "p_adjusted", "conclusion"})
    return row
