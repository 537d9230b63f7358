"""Labels as people and spreadsheets write them."""

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.labels.label import Label
from evalkit.labels.table import read_labels
from evalkit.rubric.model import Dimension
from evalkit.support.errors import EvalkitError, InputError, SetupError

DIMENSIONS = [
    Dimension(name="empathy", question="?"),
    Dimension(name="solved", question="?", scale="yes-no"),
    Dimension(name="effort", question="?", scale="0-100"),
]
LONG = "id,dimension,score\n"
BOTH = [("a", "empathy", 4.5, "Jörg"), ("a", "solved", 1, "Jörg"), ("b", "solved", 0, "Li")]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        path = tmp_path / "labels.csv"
        path.write_bytes(text.encode(encoding))
        return read_labels(path, **{"ids": {"a", "b"}, "dimensions": DIMENSIONS} | options)

    return read


def plain(labels):
    return [(label.id, label.dimension, label.score, label.rater) for label in labels]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id,dimension,score,rater\na,empathy,4.5,Jörg\na,solved,1,Jörg\nb,solved,0,Li", "utf-8"),
        (
            "Bewertungen Juni;;;\r\n;;;\r\nTicket-Nr.;Kriterium;Note;Prüfer\r\n"
            "a;Empathy;4,5;Jörg\r\na;SOLVED;ja;Jörg\r\nb;empathy;;Li\r\nb;solved;FALSCH;Li\r\n",
            "cp1252",
        ),
        (
            "会话ID,维度,评分,质检员\na,empathy,４.５分,Jörg\na,solved,是,Jörg\nb,solved,不通过,Li\n",
            "gb18030",
        ),
        (
            "ID\tReviewer\tEmpathy (1-5)\tsolved_score\tTeam\n"
            "a\tJörg\t4.5\tYes\tnorth\nb\tLi\tn/a\tno\tsouth\n",
            "utf-16",
        ),
        ("id,ticket_id,rater,empathy,solved\n1,a,Jörg,4.5,1\n2,b,Li,,0\n", "utf-8-sig"),
    ],
)
def test_layouts_languages_and_encodings_read_alike(read, text, encoding):
    assert plain(read(text, encoding)) == BOTH


def test_a_frame_and_dicts_read_like_a_file():
    wide = {"id": ["a", "b"], "rater": ["Jörg", "Li"], "empathy": [4.5, None], "solved": [1, 0]}
    labels = read_labels(pd.DataFrame(wide).set_index("id"), dimensions=DIMENSIONS)
    assert plain(labels) == BOTH
    assert read_labels(labels) == labels
    assert plain(read_labels(pd.DataFrame(wide))) == BOTH
    marked = Label(id="a", dimension="x", score=2, origin="queue", stale=True, note="late")
    assert read_labels([marked]) == [marked]


def test_a_workbook_with_a_sheet_a_rater_and_ids_that_became_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["How to fill this in"])
    for name, scores in {"Ana": (4, True), "Bo": (2.5, False)}.items():
        sheet = book.create_sheet(name)
        for row in (["June"], [], ["id", "empathy", "solved"], [7, *scores]):
            sheet.append(row)
    sheet.append([123456789012345678, 1, None])
    book.save(tmp_path / "labels.xlsx")
    ids = {"007", "123456789012345678"}
    assert plain(read_labels(tmp_path / "labels.xlsx", ids=ids, dimensions=DIMENSIONS)) == [
        ("007", "empathy", 4, ""),
        ("007", "solved", 1, ""),
        ("007", "empathy", 2.5, "#2"),
        ("007", "solved", 0, "#2"),
        ("123456789012345678", "empathy", 1, ""),
    ]


@pytest.mark.parametrize(
    ("dimension", "cell", "score"),
    [
        ("empathy", "4/5", 4),
        ("empathy", "4.5E+00", 4.5),
        ("solved", "Ja.", 1),
        ("empathy", "4 von 5", 4),
        ("empathy", "3,5 Punkte", 3.5),
        ("empathy", "2 - poor", 2),
        ("empathy", "5 (sehr gut)", 5),
        ("empathy", "★★★☆☆", 3),
        ("solved", "nicht bestanden", 0),
        ("solved", "✔️", 1),
        ("effort", "80 %", 80),
        *(("empathy", cell, "not a score") for cell in ["3-4", "4 5", "4 or 5", "good", "04. Mai"]),
        *(("empathy", cell, "not on the scale") for cell in ["0", "6", "4/10", "yes", "5%", "−1"]),
        ("solved", "2", "not on the scale yes-no"),
    ],
)
def test_scores(read, dimension, cell, score):
    text = f'{LONG}a,{dimension},"{cell}"'
    if isinstance(score, str):
        with pytest.raises(InputError, match=rf"labels\.csv:2: .*{score}"):
            read(text)
    else:
        assert read(text)[0].score == score


@pytest.mark.parametrize(
    ("cell", "ids", "found"),
    [
        ("42", ["0042"], "0042"),
        ("42", ["0042", "42"], "42"),
        ("1001.0", ["1001"], "1001"),
        ("1.001", ["1001"], "1001"),
        ("1,2E+05", ["120000"], "120000"),
        ("t-1 ", ["T-1"], "T-1"),
        ("123456789012345000", ["123456789012345678"], "123456789012345678"),
        ("42", ["042", "0042"], None),
        ("1,23457E+17", ["123456789012345678"], None),
        ("123456789012345000", ["123456789012345678", "123456789012345679"], None),
    ],
)
def test_ids_are_matched_only_where_that_is_certain(read, cell, ids, found):
    text = f'{LONG}"{cell}",empathy,3'
    if found:
        assert read(text, ids=ids)[0].id == found
    else:
        with pytest.raises(InputError, match="format the column as text"):
            read(text, ids=ids)


def test_each_bad_row_is_named_and_the_others_are_kept(read, caplog):
    errors = []
    rows = (
        "a,empathy,4\nc,empathy,3\nb,empathy,9\n,empathy,2\nb,empathy,4,5\nb,speed,1\nb,solved,no"
    )
    labels = read(LONG + rows, on_error=errors.append)
    assert plain(labels) == [("a", "empathy", 4, ""), ("b", "solved", 0, "")]
    assert [error.place[-2:] for error in errors] == [":4", ":5", ":6"]
    assert "labels.csv:3: no transcript has the id 'c'" in caplog.text
    assert "--label-as 'speed=DIMENSION'" in caplog.text


def test_a_rater_who_scores_twice_counts_once(read, caplog):
    labels = read("id,rater,empathy\na,Li,2\na,li.,4\na,Bo,3\na,Bo,3")
    assert plain(labels) == [("a", "empathy", 4, "Li"), ("a", "empathy", 3, "Bo")]
    assert caplog.text.count("the later score counts") == 1


@pytest.mark.parametrize(
    ("columns", "label_as", "score", "warned"),
    [
        ("score,human_score", {}, 4, True),
        ("score,score", {}, 2, True),
        ("score,rating", {}, 2, True),
        ("score,rating", {"rating": "score"}, 4, False),
    ],
)
def test_of_two_score_columns_the_one_taken_is_named(
    read, caplog, columns, label_as, score, warned
):
    [label] = read(f"id,dimension,{columns}\na,empathy,2,4", label_as=label_as)
    assert label.score == score
    assert ("--label-as COLUMN=score" in caplog.text) == warned


def test_origins(read, caplog):
    labels = read("id,empathy,Herkunft\na,2,Stichprobe\nb,3,queue\nb,3,")
    assert [label.origin for label in labels] == ["random", "queue", "unknown"]
    assert read("id,empathy,来源\na,2,web")[0].origin == "unknown"
    assert "neither random nor queue" in caplog.text


@pytest.mark.parametrize(
    ("text", "label_as"),
    [
        (f"{LONG}a,Wärme,4", {"wärme": "empathy"}),
        ("Fallakte,Wärme (1-5)\na,4", {"Wärme": "empathy", "Fallakte": "id"}),
        ("id,score\na,4", {"score": "empathy"}),
        ("id,effort\na,4", {"effort": "empathy"}),
    ],
)
def test_other_names(read, text, label_as):
    assert plain(read(text, label_as=label_as)) == [("a", "empathy", 4, "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no scores|empty"),
        (LONG, "no scores"),
        ("who,empathy\na,4", "no column for the id"),
        ("id,dimension,mark2\na,empathy,4", "no column for the score"),
        ("id,score\na,4", "no column for the dimension"),
        ("id,warmth\na,4", "no dimension warmth.*--label-as"),
        ("id,empathy,empathy\na,4,2", "same dimension"),
        (f"{LONG}x,empathy,4", "none of its ids"),
        ("id,empathy\na,8\nb,9\na,7\nb,3", "3 of 4 labels of empathy are off its scale"),
    ],
)
def test_a_file_that_cannot_be_meant_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, on_error=lambda error: None)


def test_a_name_cannot_stand_for_nothing(read):
    with pytest.raises(SetupError, match="emphaty is none of empathy, solved"):
        read("id,tone\na,4", label_as={"tone": "emphaty"})


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(*[st.text("0123456789.,eE+-/ %a²٣★", max_size=8) | st.text(max_size=5)] * 3)
def test_no_cell_raises_anything_but_our_error(id, cell, stale):
    row = {"id": id, "empathy": cell, "stale": stale}
    try:
        labels = read_labels([row], ids={"1", "a", "²", "9" * 400}, dimensions=DIMENSIONS)
    except EvalkitError:
        return
    assert 1 <= labels[0].score <= 5
