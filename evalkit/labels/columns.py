"""Which column of a table of labels holds what, in English, German and Chinese."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Self

from evalkit.labels.cells import Ids, score_in
from evalkit.readers.columns import CONVERSATION_IDS, column_key
from evalkit.readers.hints import name_key
from evalkit.readers.tables import Row, Table
from evalkit.rubric.model import Dimension
from evalkit.support.errors import InputError

_NAMES = {
    "id": f"""id {CONVERSATION_IDS} transcript conversation dialogue dialog chat ticket case uuid
        custom_id test_id question_id gespräch transkript vorgang fall kennung nummer nr 编号 工单
        会话 对话""",
    "dimension": """dimension criterion criteria metric aspect kriterium bewertungskriterium merkmal
        aspekt 维度 评分维度 评价维度 指标 评分项 质检项""",
    "score": """human_score human_label 人工评分 score label rating grade value points bewertung
        punkte punktzahl wertung wert schulnote 分数 评分 得分 分值 打分 标签""",
    "rater": """rater rater_id rater_name reviewer reviewer_id annotator annotator_id labeler
        labeller grader evaluator rated_by bewerter bewerterin bewertet_von prüfer prüferin
        gutachter 评分人 评分员 评分者 打分人 标注人 标注员 标注者 质检员 审核人
        审核员 评审人 评审员""",
    "origin": "origin sample sampling herkunft stichprobe 来源 抽样方式",
    "note": "note notes comment comments remark notiz kommentar bemerkung anmerkung 备注 评语",
    "stale": "stale",
}
FIELDS = {field: [name_key(name) for name in names.split()] for field, names in _NAMES.items()}

_ORIGINS = {
    "random": "random random_sample audit sample zufall zufällig stichprobe 随机 抽样 随机抽样",
    "unknown": "unknown unbekannt 未知",
    "queue": "queue review review_queue warteschlange prüfliste 队列 复核 复核队列 审核队列",
}
ORIGINS = {name_key(word): origin for origin, words in _ORIGINS.items() for word in words.split()}


class Names:
    """What the names in a table stand for: one of `FIELDS`, or a dimension."""

    def __init__(self, dimensions: Sequence[Dimension] | None, label_as: Mapping[str, str]) -> None:
        self.dimensions = None if dimensions is None else {d.name: d for d in dimensions}
        self._by_key = {name_key(name): name for name in self.dimensions or ()}
        self._given = {name_key(name): meaning for name, meaning in label_as.items()}
        self._spellings: dict[str, str] = {}
        self.dimension = cache(self._dimension)

    def fits(self, header: Sequence[str]) -> bool:
        """Whether this is the header of a table of labels."""
        if not self.columns("id", header):
            return False
        if self.columns("score", header) or self.columns("dimension", header):
            return True
        named = [name for name in header if not name.startswith("column ")]
        return len(named) > 1 if self.dimensions is None else any(map(self.dimension, header))

    def columns(self, field: str, header: Sequence[str]) -> list[str]:
        """The columns that may hold `field`, the likeliest first."""
        given = [name for name in header if self._meaning(name) == field]
        free = [name for name in header if not self._meaning(name) and not self._known(name)]
        return given or [name for key in FIELDS[field] for name in free if column_key(name) == key]

    def _dimension(self, name: str) -> str | None:
        """The dimension that `name` means. Without a rubric, each name is one."""
        meaning = self._meaning(name) or name
        if self.dimensions is not None:
            return self._known(meaning)
        return self._spellings.setdefault(name_key(meaning), meaning)

    def _meaning(self, name: str) -> str | None:
        return self._given.get(name_key(name)) or self._given.get(column_key(name))

    def _known(self, name: str) -> str | None:
        if name in (self.dimensions or ()):
            return name
        key = column_key(name)
        spellings = (name_key(name), key, key.removesuffix("score"))
        return next((self._by_key[each] for each in spellings if each in self._by_key), None)


@dataclass(frozen=True)
class Layout:
    """The columns of one table."""

    fields: dict[str, str]
    """The column of each of `FIELDS` that the table has."""
    scores: dict[str, str]
    """With a column a dimension: the dimension of each."""
    other_scores: list[str]
    """Columns of scores that are no dimension's."""

    @classmethod
    def of(cls, table: Table, rows: Sequence[Row], names: Names, ids: Ids | None) -> Self:
        """Raises `InputError` where a column that is needed is missing."""
        header = table.columns
        found = {field: names.columns(field, header) for field in FIELDS}
        if ids and len(found["id"]) > 1:  # a bare `id` may as well number the rows
            found["id"].sort(key=lambda name: -sum(row.cells[name] in ids for row in rows))
        fields = {field: columns[0] for field, columns in found.items() if columns}
        unscored = "dimension" in fields and "score" not in fields
        if unscored and column_key(fields.get("note", "")) == "note":  # German for a mark
            fields["score"] = fields.pop("note")
        origins = {name_key(row.cells.get(fields.get("origin", ""), "")) for row in rows} - {""}
        if origins and origins.isdisjoint(ORIGINS):
            logging.getLogger("evalkit").warning(
                "%s: the column %s says neither random nor queue; it is left aside",
                *(table.place, fields.pop("origin")),
            )
        if "id" not in fields:
            raise _missing(table, "id")
        if "dimension" in fields:
            if "score" not in fields:
                raise _missing(table, "score")
            _warn_of_rivals(table, found["score"])
            return cls(fields, {}, [])
        taken = {*fields.values(), *found["id"]}
        free = [name for name in header if name not in taken]
        numeric = [name for name in free if _holds_scores(name, rows)]
        scores = {
            name: dimension
            for name in (numeric if names.dimensions is None else free)
            if (dimension := names.dimension(name))
        }
        if len(set(scores.values())) < len(scores):
            cause = f"two of the columns {', '.join(scores)} are for the same dimension"
            raise InputError(table.place, f"{cause}; give each rater rows of their own")
        if not scores and "score" in fields and len(names.dimensions or ()) == 1:
            scores = {fields["score"]: next(iter(names.dimensions or ()))}
            _warn_of_rivals(table, found["score"])
        if not scores and ("score" in fields or not numeric):
            raise _missing(table, "dimension")
        return cls(fields, scores, [name for name in numeric if name not in scores])


def _warn_of_rivals(table: Table, columns: Sequence[str]) -> None:
    """Warn where several columns could hold the scores.

    One of them may well hold the judge's own scores.
    """
    if len(columns) > 1:
        logging.getLogger("evalkit").warning(
            "%s: the labels are taken from the column %s, not from %s; "
            "choose another with --label-as COLUMN=score",
            *(table.place, columns[0], " or ".join(columns[1:])),
        )


def _holds_scores(column: str, rows: Sequence[Row]) -> bool:
    """Whether most of its filled cells do. A column without a name numbers the rows."""
    filled = [row.cells[column] for row in rows[:200] if row.cells[column]]
    count = 0
    for cell in filled:
        with suppress(ValueError):
            count += abs(score_in(cell, None) or 0) <= 100
    return 2 * count > len(filled) and not column.startswith(("column ", "Unnamed: "))


def _missing(table: Table, field: str) -> InputError:
    meaning = "DIMENSION" if field == "dimension" else field
    return InputError(
        table.place,
        f"no column for the {field} among {', '.join(table.columns[:20]) or 'none'}. Labels have "
        "the columns id, dimension and score, or id and a column a dimension; name one with "
        f"--label-as COLUMN={meaning}",
    )
