import csv
from pathlib import Path

import openpyxl
import pytest

import evalkit

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cells(sheet):
    return [
        [cell.strip().replace("¶", "\n") for cell in line.split("|")]
        for line in sheet.strip("\n").split("\n")
    ]


def typed(cell):
    try:
        return float(cell)
    except ValueError:
        return cell or None


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, sheet in sheets.items():
        page = book.create_sheet(name)
        for row in cells(sheet):
            page.append([typed(cell) for cell in row])
    book.save("card.xlsx")
    return "card.xlsx"


def start(sheet):
    return evalkit.init(from_=workbook(QA=sheet))


def outline(started):
    """Each question's section, points and answers, and a ! for a knock-out."""
    return [
        (d.section, d.weight, d.choices or d.scale, *(["!"] if d.critical else []))
        for d in started.rubric.dimensions
    ]


def rows(notes):
    return [int(note.place.rpartition("row ")[2]) for note in notes if "row " in note.place]


YES_NO = "yes-no"
THIRDS = {"Fully": 1, "Partly": 0.5, "Not at all": 0}
ENGLISH = """
Acme call quality scorecard
Agent: | | Date: | | Max score: | 30

Section    | No. | Question                        | Max points | Auto-fail | Answers | Score
Opening    | 1   | Did the agent greet the caller? | 5          |           | Yes / No / N/A
           | 2   | Was the caller identified?      | 10         | Y         | Yes / No
           |     | Opening subtotal                | 15
Resolution | 3   | Was the issue solved?           | 15         | No        | Fully (15) / Partly (7.5) / Not at all (0)
           | 4   | Reason for contact              |            |           | Billing, Delivery, Other
           |     | Subtotal                        | 15
Total      |     |                                 | 30
Pass mark: 80%
Reviewer's signature: ________
"""  # noqa: E501
ENGLISH_OUTLINE = [
    ("Opening", 5, YES_NO),
    ("Opening", 10, YES_NO, "!"),
    ("Resolution", 15, THIRDS),
    ("Resolution", 0, ["Billing", "Delivery", "Other"]),
]


def test_blank_section_cells_sums_and_titles():
    started = start(ENGLISH)

    assert outline(started) == ENGLISH_OUTLINE
    assert started.rubric.dimensions[0].question == "Did the agent greet the caller?"
    assert started.rubric.dimensions[0].name == "greet-the-caller"
    assert started.rubric.pass_mark == 80
    assert rows(started.left_out) == [2, 13]
    assert started.assumed == []
    assert "signature" in started.path.read_text()


@pytest.mark.parametrize(
    ("delimiter", "encoding", "name"),
    [(",", "utf-8-sig", "a.csv"), (";", "cp1252", "a.csv"), ("\t", "utf-16", "a.txt")],
)
def test_a_sheet_saved_as_text(delimiter, encoding, name):
    with Path(name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows((r + [""] * 7)[:7] for r in cells(ENGLISH))

    assert outline(evalkit.init(from_=name)) == ENGLISH_OUTLINE


SHAPES = {
    "headings as rows, answers as columns": (
        """
Bewertungsbogen Kundenservice
Nr. | Kriterium                        | Bewertung |           |      | K.O.
    |                                  | Ja        | Teilweise | Nein |
A   | Gesprächseinstieg (10 Punkte)
1   | Freundliche Begrüßung            | 4         | 1         | 0
2   | Datenschutzabfrage durchgeführt  | 6         | –         | 0    | x
    | Zwischensumme                    | 10
B   | Lösung
3   | Gesamteindruck der Beratung      | 2,5 Pkt.  | 1,25      | 0
    | Gesamtpunktzahl                  | 12,5
""",
        [
            ("Gesprächseinstieg", 4, {"Ja": 1, "Teilweise": 0.25, "Nein": 0}),
            ("Gesprächseinstieg", 6, YES_NO, "!"),
            ("Lösung", 2.5, {"Ja": 1, "Teilweise": 0.5, "Nein": 0}),
        ],
    ),
    "two levels, with the standard in words": (
        """
客服质检评分表
序号 | 考核项目         | 考核内容     | 评分标准                                 | 分值     | 得分
1    | 服务规范（30分） | 开场白       | 使用标准问候语                           | 10
2    |                  | 服务态度     | 完全做到得20分；部分做到得10分；未做到得0分 | ２０分
小计 |                  |              |                                          | 30
3    | 红线             | 辱骂客户     | 出现即整单0分                            | 一票否决
合计 |                  |              |                                          | 30
""",
        [
            ("服务规范", 10, YES_NO),
            ("服务规范", 20, {"完全做到": 1, "部分做到": 0.5, "未做到": 0}),
            ("红线", 0, YES_NO, "!"),
        ],
    ),
    "a row for each answer": (
        """
Category | Criterion   | Answer     | Points
Care     | Empathy     | Fully      | 4
         |             | Partly     | 2
         |             | Not at all | 0
         |             | N/A
         | Used name   | Yes        | 1
         |             | No         | 0
Data     | Outcome     | Solved
         |             | Escalated
""",
        [("Care", 4, THIRDS), ("Care", 1, YES_NO), ("Data", 0, ["Solved", "Escalated"])],
    ),
    "headings that hold the sum": (
        """
Item                  | Points
Opening               | 10
Greets the customer   | 5
Gives their name      | 5
Closing               | 8
Sums up               | 6
Total hold time is OK | 2
""",
        [
            ("Opening", 5, YES_NO),
            ("Opening", 5, YES_NO),
            ("Closing", 6, YES_NO),
            ("Closing", 2, YES_NO),
        ],
    ),
    "percentages as Excel keeps them": (
        """
Area | Behaviour        | Weight | Rating (0-4)
Tone | Sounds friendly  | 0.25
Tone | Avoids jargon    | 0.15
Fix  | Solves the issue | 0.6
     |                  | 1
""",
        [("Tone", 25, "0-4"), ("Tone", 15, "0-4"), ("Fix", 60, "0-4")],
    ),
    "a weight for each section": (
        """
Section | Section weight | Question     | Points
Tone    | 40%            | Friendly?    | 1
        |                | Patient?     | 3
Fix     | 60%            | Solved?      | 5
""",
        [("Tone", 10, YES_NO), ("Tone", 30, YES_NO), ("Fix", 60, YES_NO)],
    ),
    "points times a factor": (
        """
Frage              | Max. Punkte | Gewichtung | Skala
Wurde begrüßt?     | 2           | 1          | 0 = nein; 1 = teilweise; 2 = ja
Wurde gelöst?      | 3           | 3          | 1-3
""",
        [
            (None, 2, {"nein": 0, "teilweise": 0.5, "ja": 1}),
            (None, 9, {"3": 1, "2": 0.666667, "1": 0.333333}),
        ],
    ),
    "a table for each section": (
        """
QA form

Opening
Question    | Points
Greeted?    | 5

Closing
Question    | Points
Thanked?    | 3

Auto-fail items
Question             | Notes
Was the call secure? | Ask for two identifiers.
""",
        [("Opening", 5, YES_NO), ("Closing", 3, YES_NO), ("Auto-fail items", 0, YES_NO, "!")],
    ),
    "a legend and a footnote": (
        """
Scoring: Yes = full points, Partly = 25%, No = 0
Question                | Points | Options
Was the issue solved?   | 8      | Yes¶Partly¶No
Was the caller known? * | 2      | Y/N
* Auto-fail
""",
        [(None, 8, {"Yes": 1, "Partly": 0.25, "No": 0}), (None, 2, YES_NO, "!")],
    ),
    "a no that is the good answer": (
        """
Question                     | Points | Answers
Did the agent interrupt?     | 5      | Yes = 0, No = 5
Did the agent read out data? |        | Yes = auto-fail; No
""",
        [(None, 5, {"Yes": 0, "No": 1}), (None, 0, {"Yes": 0, "No": 1}, "!")],
    ),
    "deductions that use up 100": (
        """
质检项 | 扣分
未问候 | 40
答非所问 | 60
""",
        [(None, 40, YES_NO), (None, 60, YES_NO)],
    ),
    "no header": ("Greeted? | 2\nSolved? | 8", [(None, 2, YES_NO), (None, 8, YES_NO)]),
    "questions alone": ("Question\nGreets\nSolves", [(None, 1, YES_NO), (None, 1, YES_NO)]),
}


@pytest.mark.parametrize(("sheet", "expected"), SHAPES.values(), ids=SHAPES)
def test_shapes(sheet, expected):
    started = start(sheet)

    assert outline(started) == expected
    assert started.left_out == []
    assert not [note for note in started.assumed if "theirs count" in note.text]
