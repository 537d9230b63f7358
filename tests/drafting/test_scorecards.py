import csv
from pathlib import Path

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation

import evalkit
from tests.fake_llm import FakeLLM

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
    "questions side by side": (
        "Question | Greeted? | Solved? | Thanked?\nPoints | 2 | 5 | 3",
        [(None, 2, YES_NO), (None, 5, YES_NO), (None, 3, YES_NO)],
    ),
    "each answer with its points beside it": (
        """
Area | Check    | Option 1 | Points 1 | Option 2 | Points 2 | Option 3   | Points 3
Open | Greeted? | Yes      | 5        | No       | 0
Fix  | Solved?  | Fully    | 10       | Partly   | 5        | Not at all | 0
""",
        [("Open", 5, YES_NO), ("Fix", 10, THIRDS)],
    ),
    "points for each answer, and school grades": (
        """
Frage      | Punkte (Ja) | Punkte (Teilweise) | Punkte (Nein)
Begrüßt?   | 4           | 1                  | 0

Frage      | Punkte      | Skala
Ton?       | 5           | Schulnote 1-3
""",
        [(None, 4, {"Ja": 1, "Teilweise": 0.25, "Nein": 0}), (None, 5, {"1": 1, "2": 0.5, "3": 0})],
    ),
    "the header again for each section": (
        "Opening | Pts\nGreets | 5\nGives a name | 4\nClosing | Pts\nThanks | 3",
        [("Opening", 5, YES_NO), ("Opening", 4, YES_NO), ("Closing", 3, YES_NO)],
    ),
    "lettered answers": (
        "质检要点 | 分值 | 评分选项\n解答是否准确 | 10 | A.完全正确 B.部分正确 C.错误",
        [(None, 10, {"完全正确": 1, "部分正确": 0.5, "错误": 0})],
    ),
    "sums by any name, and a question that only looks like one": (
        """
No. | Item             | Points
1   | Greets           | 5
2   | Gives their name | 5
3   | Solves the issue | 10
    | All in all       | 20
    | Points possible
""",
        [(None, 5, YES_NO), (None, 5, YES_NO), (None, 10, YES_NO)],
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


def test_merged_cells_and_drop_down_lists():
    book = openpyxl.load_workbook(
        workbook(
            QA="""
Section | Question            | Points | Knock-out | Answer
Legal   | Caller identified?  | 2      | x
        | Recording named?    | 2
Fix     | Solved?             | 6
        | Why did they write? |
""",
            Lists="Fully\nPartly\nNot at all",
        )
    )
    book["Lists"].sheet_state = "hidden"
    book["QA"].merge_cells("A2:A3")
    book["QA"].merge_cells("D2:D3")
    for address, formula in (("E4", "Lists!$A$1:$A$3"), ("E5", '"Billing,Other"')):
        book["QA"].add_data_validation(DataValidation("list", formula, sqref=address))
    book.save("card.xlsx")

    assert outline(evalkit.init(from_="card.xlsx")) == [
        ("Legal", 2, YES_NO, "!"),
        ("Legal", 2, YES_NO, "!"),
        ("Fix", 6, THIRDS),
        ("Fix", 0, ["Billing", "Other"]),
    ]


def test_what_is_struck_out_does_not_count():
    book = openpyxl.load_workbook(
        workbook(
            QA="""
Section | Question            | Guidance                           | Points
Opening | Greeted?            | Use the old greeting of last year. | 10
        | Offered a brochure? |                                    | 5
Fix     | Sent a fax?         |                                    | 5
        | Solved?             |                                    | 20
        | Summed up?          |                                    | 5
"""
        )
    )
    for address in ("C2", "B3", "A4", "B4", "D4"):
        book["QA"][address].font = Font(strike=address != "A4")
    book["QA"]["D5"] = CellRichText(TextBlock(InlineFont(strike=True), "20"), " 30")
    book.save("card.xlsx")

    started = evalkit.init(from_="card.xlsx")

    assert outline(started) == [("Opening", 10, YES_NO), ("Fix", 30, YES_NO), ("Fix", 5, YES_NO)]
    assert [d.question for d in started.rubric.dimensions] == ["Greeted?", "Solved?", "Summed up?"]
    assert rows(started.left_out) == [2, 3, 4, 5]
    assert started.left_out[1].text == "“Offered a brochure?”: it is struck out"


@pytest.mark.parametrize(
    "legend",
    [
        "Yes = full weight, Partly = half the weight, No = 0",
        "Yes = whatever the row says, Partly = some of it, No = 0",
    ],
)
def test_a_legend_in_words_never_gives_the_first_answer_the_last_ones_points(legend):
    started = start(f"""
Question | Points | Answers
Greeted? | 4      | Yes / No
Solved?  | 6      | Yes / Partly / No
{legend}
""")

    halves = {"Yes": 1, "Partly": 0.5, "No": 0}
    assert outline(started) == [(None, 4, YES_NO), (None, 6, halves)]


@pytest.mark.parametrize(
    "answers", ["Occurred / Did not occur", "Nicht aufgetreten / Aufgetreten", "发生 / 未发生"]
)
def test_a_knock_out_that_occurred_is_no_pass(answers):
    started = start(f"""
Question                       | Points | Knock-out | Answers
Solved?                        | 10     |           | Yes / No
Was a credit given unapproved? |        | x         | {answers}
""")

    assert outline(started)[1] == (None, 0, YES_NO, "!")
    assert started.rubric.dimensions[1].question.startswith("Was the agent without fault")


def test_a_lone_part_of_the_total_is_taken_as_the_pass_mark():
    started = start("Question|Points\nGreeted?|20\nSolved?|40\nWe expect 48 out of 60 of you.")

    assert started.rubric.pass_mark == 80
    assert [note.text for note in started.assumed] == ["80 is taken as the pass mark"]


@pytest.mark.parametrize("sign", ["⚠", "⚠\ufe0f", "🚨", "◆"])
def test_any_symbol_that_a_footnote_explains_marks_a_knock_out(sign):
    started = start(f"""
Question                    | Points
Solved?                     | 10
Checked the postcode? {sign} | 5
{sign} = showstopper
""")

    assert outline(started) == [(None, 10, YES_NO), (None, 5, YES_NO, "!")]
    assert started.rubric.dimensions[1].question == "Checked the postcode?"


def test_letter_grades_earn_what_the_rows_under_the_total_say():
    started = start("""
模块     | 评估要点     | 权重 | 选项
效率     | 按时回复消息 | 0.4  | A / B / C
专业     | 规则讲解准确 | 0.6  | A / B / C
权重合计 |              | 1
A        | 完全做到，得该项权重的100%
B        | 部分做到，得该项权重的60%
C        | 未做到，不得分
""")

    grades = {"A": 1, "B": 0.6, "C": 0}
    assert outline(started) == [("效率", 40, grades), ("专业", 60, grades)]


def test_a_title_is_no_header_where_each_section_has_one():
    started = start("""
Telefon-Check
1. Anfang           | Soll-Pkt. | Notiz
Freundlich gemeldet | 2
2. Termin           | Soll-Pkt. | Notiz
Kennzeichen erfragt | 4
""")

    assert outline(started) == [("1. Anfang", 2, YES_NO), ("2. Termin", 4, YES_NO)]


def test_a_category_may_list_its_answers_in_the_question():
    started = start("""
Question                                      | Points | Notes
Solved?                                       | 5
Call type (not scored): New / Change / Cancel |        | New
""")

    assert outline(started)[1] == (None, 0, ["New", "Change", "Cancel"])
    assert started.rubric.dimensions[1].question == "Call type"


def test_a_section_that_is_typed_in_two_ways_is_one():
    started = start("Section|Question|Points\nOpening|Greeted?|2\nOPENING|Named?|3")

    assert outline(started) == [("Opening", 2, YES_NO), ("Opening", 3, YES_NO)]


def test_a_row_that_groups_the_columns_is_not_the_header():
    started = start("""
Details |                    |       | Values
Thema   | Worauf achten wir? | Skala | Höchstwert
Start   | Begrüßt?           |       | 2
Start   | Zugehört?          |       | 3
""")

    assert outline(started) == [("Start", 2, YES_NO), ("Start", 3, YES_NO)]


def test_what_was_assumed_or_left_out_is_said_with_its_row():
    started = start("""
Question      | Points | Answers         | Critical | Owner
Greeted?      | five   |                 |          | Ada
Solved?       | 10     | Good, Fair, Poor
Kind?         | 10     | Good, Fair, Poor
Identified?   | 5      |                 | maybe
Your remarks  |        | Free text
              | 5      | Yes/No
Total         | 30
Excellent     | 90
""")

    assert [str(note).removeprefix("card.xlsx, sheet QA") for note in started.left_out] == [
        ", row 1: the column “Owner” is not used",
        ", row 2: “Greeted?”: its points, “five”, are no number",
        ", row 6: “Your remarks”: it asks for free text, which is not scored",
        ", row 7: “5 Yes/No”: it is no scored question",
        ", row 9: “Excellent 90”: it is no scored question",
    ]
    assert [str(note).removeprefix("card.xlsx, sheet QA") for note in started.assumed] == [
        ": no pass mark was found, so it is 60%",
        ", rows 3, 4: the sheet does not say what each answer earns; taken as Good 100%, Fair 50%, "
        "Poor 0%",
        ", row 5: “maybe” is no known mark, so it is taken as none",
        ", row 8: the sheet's sum is 30, but the questions add up to 25; theirs count",
    ]


@pytest.mark.parametrize(
    ("remark", "mark"),
    [
        ("Passing score | 0.85", 85),
        ("Bestanden ab 30 Punkten", 75),
        ("满分40分，32分及以上为合格", 80),
    ],
)
def test_the_pass_mark(remark, mark):
    assert start(f"Question | Points\nKind? | 30\nSolved? | 10\n{remark}").rubric.pass_mark == mark


@pytest.mark.parametrize(
    ("item", "turned"),
    [
        ("Agent was rude", True),
        ("Did the agent hang up?", True),
        ("是否泄露客户隐私", True),
        ("Did the agent avoid rude words?", False),
        ("Was the disclosure read?", False),
    ],
)
def test_a_knock_out_that_names_a_fault_is_not_passed_by_a_yes(item, turned):
    (dimension,) = start(f"Question | Auto-fail\n{item} | x").rubric.dimensions

    assert dimension.question.endswith(item)
    assert (dimension.question != item) == turned


def test_a_turned_question_takes_its_levels_along():
    sheet = "检查项 | 选项 | 一票否决\n是否辱骂乘客 | 是=直接不合格；否=不扣分 | 是"
    (dimension,) = start(sheet).rubric.dimensions

    assert "没有过失" in dimension.question
    assert dimension.levels == {0: "直接不合格", 1: "不扣分"}


def test_sheets_are_sections_unless_each_is_a_scorecard():
    parts = workbook(
        Help="Fill in one form a call.",
        Open="Question|Points\nGreeted?|40",
        Fix="Question|Points\nSolved?|60",
    )
    assert outline(evalkit.init(from_=parts)) == [("Open", 40, YES_NO), ("Fix", 60, YES_NO)]

    both = workbook(
        Phone="Question|Points\nKind?|40\nSolved?|60", Chat="Question|Points\nBrief?|30\nClear?|70"
    )
    first = evalkit.init(from_=both)
    assert [d.weight for d in first.rubric.dimensions] == [40, 60]
    assert "--sheet 'Chat'" in first.left_out[0].text
    assert [d.weight for d in evalkit.init(from_=both, sheet="Chat").rubric.dimensions] == [30, 70]


def test_a_sheets_text_stays_text_in_the_rubric():
    question = "{{ a }}: #1, 'b' \"c\" *d &e?"
    started = start(
        f"Section|Question|Points|Answers\nno|{question}|1|007; null\n||x¶weight: 9\u2028rules: 1"
    )

    (dimension,) = started.rubric.dimensions
    assert (dimension.section, dimension.question) == ("no", question)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "card.csv: is empty"),
        ("id,role,text\n1,agent,Hello?\n1,customer,Hi\n", "card.csv: has no table of questions"),
        ("Question,Points\nGreeted?,many\n", "card.csv, row 2: .*“many”, are no number"),
        ("Question,Points\nGreeted?,#DIV/0!\n", "card.csv, row 2: .*are no number"),
        ('Question,Points\nGreeted?,1\n"Solved?,2\n', "card.csv, row 3: a quotation mark"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(content, message):
    Path("card.csv").write_text(content)

    with pytest.raises(evalkit.InputError, match=message):
        evalkit.init("new", from_="card.csv")
    assert not Path("new").exists()


def scored(started, answers):
    turns = [{"role": "customer", "text": "Hello"}, {"role": "agent", "text": "Good morning."}]
    names = [dimension.name for dimension in started.rubric.dimensions]
    with FakeLLM(lambda call: replied(call, dict(zip(names, answers, strict=True)))) as server:
        inspector = evalkit.QualityInspector(started.path, server.model, api_base=server.url)
        return inspector.inspect(evalkit.Transcript(turns=turns))


def replied(call, answers):
    grounds = {"evidence": [{"turn": 1, "quote": "Good morning."}], "confidence": 0.9}
    keys = call.schema["properties"]
    return {key: grounds | {"score": a} for key, a in zip(keys, answers.values(), strict=True)}


def test_the_points_add_up_as_in_the_sheet():
    started = start(ENGLISH)
    report = scored(started, [0, 1, "Partly", "Billing"])

    assert [(s.name, s.points, s.possible) for s in report.sections] == [
        ("Opening", 10, 15),
        ("Resolution", 7.5, 15),
    ]
    assert (report.verdict, report.score) == ("fail", round(100 * 17.5 / 30, 2))
    assert scored(started, [1, 0, "Fully", "Other"]).score == 0


@pytest.mark.parametrize(("faults", "score"), [([0, 0], 100), ([1, 0], 95), ([1, 1], 85)])
def test_deductions_come_off_100(faults, score):
    started = start("Item | Deduction\nNo greeting | 5\nCurt tone | 10")

    assert scored(started, faults).score == score


@pytest.mark.parametrize(
    "remark",
    [
        "注：90分及以上为优秀，80至89分为合格，80分以下需辅导。",
        "90-100% excellent; 80-89% pass; under 80% coaching",
        "Sehr gut: 100 bis 90 %, bestanden: 89 bis 80 %",
    ],
)
def test_a_band_of_grades_passes_from_its_lower_end(remark):
    started = start(f"Question | Points\nGreeted? | 40\nSolved? | 60\n\n{remark}")

    assert started.rubric.pass_mark == 80
    assert "80 is taken as the pass mark" in started.assumed[-1].text


def test_what_else_the_pass_marks_row_says_is_listed():
    started = start(
        "Question | Points\nGreeted? | 40\nSolved? | 60\n\nPass: 80%. N/A earns it all."
    )

    assert started.rubric.pass_mark == 80
    assert [note.text for note in started.left_out] == [
        "“N/A earns it all.”: this remark is not applied"
    ]


@pytest.mark.parametrize(
    ("standard", "answers"),
    [
        ("首次响应30秒内得10分；30至60秒得5分；超过60秒得0分", [1, 0.5, 0]),
        ("Fast = 10; 30-60 s = 5; slow = 0", [1, 0.5, 0]),
        ("1-2 errors = 5; none = 10; more = 0", [0.5, 1, 0]),
        ("无错别字、无歧义；每出现一处扣2分，扣完为止", "0-10"),
        ("No typos. Deduct 2 points for each one.", "0-10"),
        ("Pro Fehler 2 Punkte Abzug", "0-10"),
        ("不完整扣4分，错误扣10分", "0-10"),
        ("未邀请扣10分", YES_NO),
        ("Checks in every 3 minutes", YES_NO),
    ],
)
def test_points_that_the_guidance_gives_in_steps(standard, answers):
    started = start(f"Question | Guidance | Points\nWell? | {standard} | 10\nSolved? | | 90")

    first = started.rubric.dimensions[0]
    assert (list(first.choices.values()) if first.choices else first.scale) == answers


def test_the_standard_before_a_list_of_answers_reaches_the_judge():
    sheet = (
        "质检项 | 评分标准 | 分值\n结束语 | 确认无其他问题并礼貌道别：是5分／否0分 | 5\n解答 | | 5"
    )

    assert "确认无其他问题并礼貌道别" in start(sheet).rubric.dimensions[0].question


def test_a_log_with_a_column_for_each_fault():
    started = start("""
抽检登记表（满分100分，85分合格）
日期     | 坐席 | 礼仪   |          | 业务     |          | 致命项     | 总分
         |      | 未问候 | 使用禁语 | 答复错误 | 未给方案 | 与客户争吵 |
扣分标准 |      | -10    | -20      | -30      | -40      | 0分处理    | 100
11/3     | 周敏 | √      |          |          |          |            | 90
""")

    sections = [("礼仪", 10), ("礼仪", 20), ("业务", 30), ("业务", 40)]
    assert outline(started) == [*((*each, YES_NO) for each in sections), ("致命项", 0, YES_NO, "!")]
    assert all("没有过失" in each.question for each in started.rubric.dimensions)
    assert started.rubric.pass_mark == 85


@pytest.mark.parametrize(
    "head",
    [
        "Date | Agent | Greeted (10) | Listened (20) | Solved it (30) | Said goodbye (40) | Total",
        "Max points | | 10 | 20 | 30 | 40 | 100\n"
        "Date | Agent | Greeted | Listened | Solved it | Said goodbye | Total",
    ],
)
def test_a_log_with_a_column_for_each_question(head):
    started = start(
        f"{head}\n3 May | Ada | 10 | 0 | 30 | 40 | 80\n4 May | Bo | 0 | 20 | 0 | 0 | 20"
    )

    found = [(each.question, each.weight) for each in started.rubric.dimensions]
    assert found == [("Greeted", 10), ("Listened", 20), ("Solved it", 30), ("Said goodbye", 40)]


def test_a_knock_out_under_a_matrix_of_grades_is_not_graded():
    started = start("""
Skill | Weight | 2 - Nailed it | 1 - Needs work | 0 - Missed
Tone  | 40%    | Warm          | Stiff          | Dismissive
Facts | 60%    | Correct       | Small error    | Costly error
Zero tolerance (overall becomes 0%)
☐ Cancelled a flight without consent
""")

    assert outline(started)[-1] == ("Zero tolerance (overall becomes 0%)", 0, YES_NO, "!")
    assert "☐" not in started.rubric.dimensions[-1].question


def test_points_that_hold_the_weight_already_and_what_stands_under_the_total():
    started = start("""
Skala: 0 = nicht erfüllt, 1 = teilweise erfüllt, 2 = voll erfüllt
Pos. | Kriterium              | Gewichtung | Bewertung (0–2) | Max.
A1   | Störung erfragt        | 3          |                 | 6
A2   | Identität geprüft (KO) | 1          |                 | 2
     | Gesamtpunktzahl        |            |                 | 8
     | (KO) = 0 Punkte führen zum Nichtbestehen.
     | Datum, Unterschrift Teamleitung
""")

    assert outline(started) == [(None, 6, "0-2"), (None, 2, "0-2", "!")]
    knock_out = started.rubric.dimensions[1]
    assert (knock_out.pass_at, knock_out.levels[1]) == (1, "teilweise erfüllt")


def test_a_pass_mark_in_a_key_of_grades():
    key = "95-100 | Exceeds\n88-94 | Meets (passing)\nBelow 88 | Needs coaching"

    started = start(f"Question | Points\nGreeted? | 40\nSolved? | 60\nTotal | 100\n\n{key}")

    assert started.rubric.pass_mark == 88


def test_headings_with_the_sum_of_their_weights_over_statements_to_agree_with():
    started = start("""
Merkmal          | Gewicht in % | trifft zu | trifft teilweise zu | trifft nicht zu
I. Eröffnung     | 40
Er grüßt.        | 10           | ○         | ○                   | ○
Er fragt nach.   | 30           | ○         | ○                   | ○
II. Angebot      | 60
Es passt.        | 35           | ○         | ○                   | ○
Er nennt Preise. | 25           | ○         | ○                   | ○
Das Qualitätsziel ist ab 85 % erreicht.
""")

    answers = {"trifft zu": 1, "trifft teilweise zu": 0.5, "trifft nicht zu": 0}
    weights = [("I. Eröffnung", 10), ("I. Eröffnung", 30), ("II. Angebot", 35), ("II. Angebot", 25)]
    assert outline(started) == [(*each, answers) for each in weights]
    assert started.rubric.pass_mark == 85


def test_beside_yes_and_no_trifft_nicht_zu_means_not_applicable():
    started = start("Frage | Punkte | Antworten\nGegrüßt? | 5 | Ja / Nein / Trifft nicht zu")

    assert outline(started) == [(None, 5, YES_NO)]


def test_a_knock_out_in_the_row_of_one_answer():
    started = start("""
Question    | Answer | Points
Greeted?    | Yes    | 5
            | No     | 0
Identified? | Yes    | 10
            | No     | Auto-fail
""")

    assert outline(started) == [(None, 5, YES_NO), (None, 10, YES_NO, "!")]


@pytest.mark.parametrize(
    ("remark", "mark"),
    [
        ("Goal | 85%", 85),
        ("Der Standard gilt ab 70 % als erfüllt.", 70),
        ("Minimum acceptable score: 80", 80),
        ("One point per Yes. 8 out of 10 is a pass.", 80),
        ("Total: 100 pts. 75 needed to pass.", 75),
        ("备注：总分低于80分或出现一票否决项为不合格。", 80),
        ("Anything below 70% is a fail.", 70),
        ("Bestanden ab einem gewichteten Schnitt von 3,5.", 62.5),
    ],
)
def test_ways_to_state_a_pass_mark(remark, mark):
    questions = "Kind? | 20 | 1-5\nRight? | 30 | 1-5\nSolved? | 50 | 1-5"

    table = f"Question | Weight | Scale\n{questions}\nTotal | 100"

    assert start(f"{remark}\n\n{table}").rubric.pass_mark == mark
    assert start(f"{table}\n{remark}").rubric.pass_mark == mark


def test_a_block_of_knock_outs_with_its_own_instruction():
    started = start("""
Area               | Criteria                    | Max Points | Score (Met / Not Met / NA)
Opening            | Greeted                     | 40
                   | Restated the problem        | 60
Total
Automatic failures | Any "Yes" below gives zero  |            | Yes / No
                   | Used profanity
                   | Disconnected on purpose
""")

    assert outline(started)[2:] == [("Automatic failures", 0, YES_NO, "!")] * 2
    assert "without fault" in started.rubric.dimensions[-1].question


def test_numbered_headings_a_footnote_and_a_line_for_the_result():
    started = start("""
Ziffer | Prüffrage          | Punkte | ja | nein
1      | Beginn
1.1    | Wurde gegrüßt?     | 4
1.2    | Wurde geprüft? *   | 6
2      | Ende
2.1    | Wurde gedankt?     | 10
* Pflichtkriterium: Bei „nein“ ist das Gespräch nicht bestanden.
""")

    assert outline(started) == [
        ("Beginn", 4, YES_NO),
        ("Beginn", 6, YES_NO, "!"),
        ("Ende", 10, YES_NO),
    ]
    assert len(start("Question | Y/N\nGreeted?\nSolved?\nScore | /2").rubric.dimensions) == 2


def test_sums_that_are_called_a_score():
    started = start("""
Criterion     | Points
Welcomes      | 5
Apologizes    | 20
Section score | 25
Troubleshoots | 75
Section score | 75
Final score   | 100
""")

    assert [each.weight for each in started.rubric.dimensions] == [5, 20, 75]


def test_a_pass_mark_of_ratings_times_factors():
    started = start("""
Bereich  | Aussage             | Faktor | Bewertung (0-4)
Hilfe    | Er stellt sich vor. | 2
         | Er klärt die Lage.  | 3
         | Er wirkt ruhig.     | 5
Ergebnis | von 40 möglichen Punkten
Sollwert | 30 Punkte
No-Gos   | Kunde beleidigt
""")

    assert outline(started)[2:] == [("Hilfe", 5, "0-4"), ("No-Gos", 0, YES_NO, "!")]
    assert started.rubric.pass_mark == 75


def test_a_pass_mark_in_a_column():
    sheet = "Question | Weight | Form Pass %\nGreeted? | 40 | 80\nSolved? | 60 | 80"

    assert start(sheet).rubric.pass_mark == 80


def test_a_pass_mark_beside_the_sum():
    assert (
        start("质检项 | 分值 | 备注\n问候 | 20\n解答 | 40\n总分 | 60 | 48分及格").rubric.pass_mark
        == 80
    )


def test_the_last_answer_is_known_by_its_zeros_and_may_fail_the_call():
    started = start("""
Criterion       | Meets | Partially meets | Falls short
Gives name      | 10    | 5               | 0
Pauses the tape | 15    | n/a             | FAIL
""")

    graded = {"Meets": 1, "Partially meets": 0.5, "Falls short": 0}
    assert outline(started) == [(None, 10, graded), (None, 15, {"Meets": 1, "Falls short": 0}, "!")]


def test_columns_of_past_reviews_are_no_answers():
    started = start("""
项目     | 评分内容 | 配分 | 录音1 | 录音2
态度     | 语气热情 | 40   | 40    | 20
         | 不抢话   | 60   | 60    | 60
严重违规 | 辱骂租客 |      | 无    | 无
""")

    assert [each[1:] for each in outline(started)] == [(40, YES_NO), (60, YES_NO), (0, YES_NO, "!")]
