"""`items.csv`, the long table for BI tools: a row for each transcript and item."""

from collections.abc import Iterator

from evalkit.render.label_columns import LABEL_COLUMNS, LabelColumns
from evalkit.render.tables import Row
from evalkit.report import DimensionResult, Report, RuleResult
from evalkit.rubric.model import Rubric
from evalkit.summary.facets import agents, day_of, week_of
from evalkit.transcript import Transcript

ITEM_COLUMNS = (
    *("id", "date", "week", "agent", "topic", "cause", "verdict", "total_score"),
    *("section", "kind", "item", "status", "passed", "score", "choice", "points", "weight"),
    *("confidence", "overruled", "machine_passed", "machine_score"),
    *LABEL_COLUMNS,
)


class ItemRows:
    """Gives the rows of reports under one rubric. All but `machine_…` is as people settled it."""

    def __init__(self, rubric: Rubric, people: LabelColumns) -> None:
        self._people = people
        self._dimensions = {each.name: each for each in rubric.dimensions}
        self._rule_sections = {each.name: each.section for each in rubric.rules}

    def __call__(self, transcript: Transcript, report: Report) -> Iterator[Row]:
        settled, day = report.settled, day_of(transcript)
        overruled = {(o.kind, o.name) for o in report.final.overrules} if report.final else ()
        shared = {
            "id": report.id,
            "date": day and day.isoformat(),
            "week": day and week_of(day).isoformat(),
            "agent": "; ".join(agents(transcript)),
            "topic": report.topic,
            "cause": report.cause,
            "verdict": settled.verdict,
            "total_score": settled.score,
        }
        machine = {(row["kind"], row["item"]): row for row in self._items(report)}
        said = {("dimension", d.name): self._people.beside(report.id, d) for d in report.dimensions}
        for row in self._items(settled) if report.final else machine.values():
            was = machine.get(key := (row["kind"], row["item"]), {})
            before = {"machine_passed": was.get("passed"), "machine_score": was.get("score")}
            yield {
                **shared,
                **row,
                "overruled": int(key in overruled),
                **before,
                **said.get(key, {}),
            }

    def _items(self, report: Report) -> list[Row]:
        return [*map(self._dimension, report.dimensions), *map(self._rule, report.rules)]

    def _dimension(self, result: DimensionResult) -> Row:
        dimension = self._dimensions[result.name]
        counts = result.score is not None and not dimension.is_condition
        return {
            "section": dimension.section,
            "kind": "dimension",
            "item": result.name,
            "status": result.status,
            "passed": None if result.passed is None else int(result.passed),
            "score": result.score,
            "choice": result.choice,
            "points": dimension.points(result.score or 0) * result.weight / 100 if counts else None,
            "weight": result.weight if counts else None,
            "confidence": result.confidence,
        }

    def _rule(self, result: RuleResult) -> Row:
        return {
            "section": self._rule_sections.get(result.name),
            "kind": "rule",
            "item": result.name,
            "status": result.status,
            "passed": {"passed": 1, "failed": 0}.get(result.status),
        }
