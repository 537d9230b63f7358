"""Judges in order of their agreement with people: `ranking.json`, and its page and table."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from evalkit.comparison import wording
from evalkit.comparison.model import Metric
from evalkit.comparison.page import forest
from evalkit.llm.usage import Usage
from evalkit.render.files import replacing
from evalkit.render.language import Words
from evalkit.render.pages import render_page
from evalkit.render.tables import write_csv

COLUMNS = ("Variant", "Agreement", "Spearman", "No score", "Cost", "Against the baseline")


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

    def row(self) -> tuple[str, ...]:
        """The cells under `COLUMNS`."""
        known = [value for value in self.spearman.values() if value is not None]
        test = "baseline"
        if metric := self.against_baseline:
            test = (
                f"{wording.step(metric, metric.difference)} points ({wording.interval(metric)}),"
                f" p {wording.p_value(metric.p_adjusted)}: {wording.result(metric)}"
            )
        return (
            self.name,
            wording.percent(self.agreement),
            f"{fmean(known):.2f}" if known else "–",
            f"{self.missing:,}",
            "unknown" if self.cost_usd is None else Words().usd(self.cost_usd),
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

    @property
    def summary(self) -> str:
        best, percent = self.ranking[0], wording.percent
        lead = ""
        if metric := best.against_baseline:
            verb = "is clear" if metric.conclusion == "better" else "may be chance"
            lead = f"; its lead over {self.baseline} {verb}" if metric.difference else ""
        return (
            f"{best.name} ranks first: it agrees with a rater {percent(best.agreement)} of the time"
            f" on {self.transcripts:,} transcripts with {self.labels:,} labels{lead}."
        )

    def notes(self) -> Iterator[str]:
        yield f"Always giving the commoner verdict would agree {wording.percent(self.constant)}."
        for place in self.ranking:
            if place.trained_on:
                yield f"{place.name} was trained on some of these transcripts, which flatters it."


def write_ranking(ranking: Ranking, folder: Path) -> None:
    tested = [(p.name, p.against_baseline) for p in ranking.ranking if p.against_baseline]
    page = render_page(
        "ranking.html",
        package="evalkit.comparison",
        ranking=ranking,
        columns=COLUMNS,
        forest=forest(tested),
    )
    texts = {"ranking.json": ranking.model_dump_json(indent=2) + "\n", "ranking.html": page}
    for name, text in texts.items():
        with replacing(folder / name) as file:
            file.write(text)
    rows = list(map(_flat, ranking.ranking))
    write_csv(folder / "ranking.csv", rows, list(dict.fromkeys(key for row in rows for key in row)))


def _flat(place: Place) -> dict[str, object]:
    row = place.model_dump(exclude={"spearman", "against_baseline"})
    row |= {f"spearman.{name}": value for name, value in place.spearman.items()}
    if metric := place.against_baseline:
        row |= metric.model_dump(include={"difference", "low", "high", "p_adjusted", "conclusion"})
    return row
