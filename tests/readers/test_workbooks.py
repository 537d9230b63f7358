"""Large workbooks, and other kinds than xlsx. LibreOffice saved the two `export` files."""

import zipfile
from datetime import datetime
from pathlib import Path

import pytest

import evalkit
from evalkit.readers.tables import read_table
from tests.readers.reading import HELLO, load, said, salvage, workbook, write

XLS, ODS = (Path(__file__).parent / "workbooks" / f"export.{end}" for end in ("xls", "ods"))


@pytest.mark.parametrize("path", [XLS, ODS], ids=["xls", "ods"])
def test_merged_ids_dates_formulas_comments_and_a_hidden_sheet(path):
    read = {transcript.id: transcript for transcript in evalkit.read(path)}
    assert list(read) == ["4711", "1", "2", "3", "4", "9"]
    chat = read["4711"]
    assert said(chat) == ["customer: Grüße!\nWo ist  es?", "agent: 明天送到。", "note: Psst"]
    assert chat.turns[1].time == datetime(2026, 3, 2, 9, 1, 30)
    assert [read[name].turns[1].text for name in "123"] == ["12.5", "0.25", "2026-03-02"]
    assert [turn.offset for turn in read["9"].turns] == [65, 70]


@pytest.mark.parametrize("path", [XLS, ODS], ids=["xls", "ods"])
def test_a_workbook_that_was_cut_off(path):
    read, (error,) = salvage(write(path.read_bytes()[:5000]))
    assert (read, error.startswith("input: cannot be opened as a workbook")) == ([], True)


def ods_with(cell):
    """The fixture with `cell` repeated over a million rows and 90 columns."""
    row = (
        '<table:table-row table:number-rows-repeated="1000000">'
        f'<table:table-cell table:number-columns-repeated="90" {cell}/></table:table-row>'
    )
    end = b"</table:table>"
    with zipfile.ZipFile(ODS) as book, zipfile.ZipFile("input.ods", "w") as changed:
        for name in book.namelist():
            changed.writestr(name, book.read(name).replace(end, row.encode() + end, 1))
    return "input.ods"


def test_only_values_count_towards_the_size_of_an_ods_sheet():
    assert salvage(ods_with(""))[1] == []
    (error,) = salvage(ods_with('office:value-type="float" office:value="1"'))[1]
    assert "more than the limit of 5,000,000 cells" in error


WEB = {
    "HTML": "<html><style>td {}</style><table><tr><td colspan=3>Export<tr><th>id<th>role<th>text"
    "<tr><td rowspan=2>7<td>user<td><b>Hi</b>&nbsp;<tr><td>agent<td>Hello<br></table>",
    "Excel 2003": '<?xml version="1.0"?><Workbook><Worksheet><Table><Row><Cell>id</Cell>'
    "<Cell>role</Cell><Cell>text</Cell></Row><Row><Cell>7</Cell><Cell>user</Cell><Cell><Data>Hi"
    '</Data><Comment>Odd</Comment></Cell></Row><Row><Cell ss:Index="2">agent</Cell>'
    "<Cell>Hello</Cell></Row></Table></Worksheet></Workbook>",
}


@pytest.mark.parametrize("content", WEB.values(), ids=WEB)
def test_what_web_applications_call_xls(content):
    assert [(t.id, said(t)) for t in load(content, "export.xls")] == [("7", HELLO)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("one-string.xlsx", "with each repeated text written out, it is larger than the limit"),
        ("stray-cell.xlsx", "reaches to row 1,048,576 and column 47"),
    ],
)
def test_a_small_workbook_that_expands_is_refused_before_it_is_opened(name, cause):
    read, (error,) = salvage(XLS.with_name(name))
    assert (read, cause in error) == ([], True)


def test_a_table_far_from_the_corner_keeps_its_places():
    rows = [[], [], [None, None, "id", "score"], [], [None, None, 7, 0]]
    (row,) = read_table(workbook(Empty=[], June=rows))
    assert row.place == "input.xlsx, sheet June, row 5"
    assert row.cells == {"column 1": "", "column 2": "", "id": "7", "score": "0"}
