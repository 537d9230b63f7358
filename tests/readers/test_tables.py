"""Tables in each layout, and as spreadsheets save them."""

from datetime import datetime

import pandas as pd
import pytest

import evalkit
from evalkit import InputError
from evalkit.readers.tables import read_table
from tests.readers.reading import HELLO, MESSAGES, load, said, salvage, workbook, write

LAYOUTS = {
    "turns": "id,role,text\n7,customer,Hi\n7,agent,Hello\n",
    "German": "Gesprächs-ID;Sprecher;Nachricht\n7;Kundin;Hi\n7;Mitarbeiter;Hello\n",
    "Chinese": "会话ID\t角色\t内容\n7\t客户\tHi\n7\t客服小王\tHello\n",
    "message ids too": "id,ticket_id,author,body\n1,7,end-user,Hi\n2,7,agent,Hello\n",
    "call id": "call_id,speaker,text\n7,caller,Hi\n7,agent,Hello\n",
    "direction": "conversation,type,direction,message\n7,text,inbound,Hi\n7,text,outbound,Hello\n",
    "a flag": "chat_id,is_agent,text\n7,FALSE,Hi\n7,TRUE,Hello\n",
    "merged ids": "id,role,text\n7,customer,Hi\n,agent,Hello\n",
    "numbered": "id,turn,role,text\n7,10,agent,Hello\n7,9,customer,Hi\n",
    "newest first": "id,time,role,text\n7,2026-03-01 09:01,agent,Hello\n"
    "7,2026-03-01 09:00,user,Hi\n",
    "titles": "Export, March\nRole:,all\n\n"
    "id,role,text\n,,\n7,customer,Hi\nid,role,text\n7,agent,Hello\n",
    "sep line": "sep=|\nid|role|text\n7|customer|Hi\n7|agent|Hello\n",
    "spaces": ' ID , Role , Text \n7, Customer , "Hi" \n7, AGENT, "Hello"\n',
    "Markdown": "| id | role | text |\n|---|---|---|\n"
    "| 7 | customer | Hi |\n| 7 | agent | Hello |\n",
    "chat in a cell": 'id,agent,transcript\n7,Maria,"Customer: Hi\nAgent: Hello"\n',
    "chat on a line": "编号,对话\n7,客户：Hi 客服：Hello\n",
    "chat as text": 'id,name,text\n7,Maria,"Customer: Hi\nAgent: Hello"\n',
    "JSON in a cell": 'id,messages\n7,"[{""role"":""user"",""content"":""Hi""},'
    '{""role"":""ai"",""content"":""Hello""}]"\n',
    "Python in a cell": f'id,messages\n7,"{MESSAGES}"\n',
    "question and answer": "ID;Frage;Antwort\n7;Hi;Hello\n",
    "a column a side": "id,agent,customer_text,agent_text\n7,Ben,Hi,Hello\n",
    "numbers that repeat": "Nr;Rolle;Text\n7;Kunde;Hi\n7;Agent;Hello\n",
    "the agent in a column": 'id,Agent Name,chat\n7,Ben Ott,"Ana: Hi\nBen: Hello"\n',
    "the agent beside each turn": "id,agent,from,text\n7,Ben,Ana,Hi\n7,Ben,Ben,Hello\n",
    "two languages": "Session ID / 会话ID,Role / 角色,内容/Content\n7,客户,Hi\n7,客服,Hello\n",
    "compounds": "Conversation No.,Customer Query,Agent Answer\n7,Hi,Hello\n",
    "Chinese compounds": "录音编号,用户提问,机器人回复\n7,Hi,Hello\n",
    "a CRM's mails": "Case Number,Created By,Is Incoming,Text Body\n7,Ana,1,Hi\n7,Ben,0,Hello\n",
    "user": "room_id,user,message\n7,Ana,Hi\n7,Bot,Hello\n",
    "rounds": "id,Frage 1,Antwort 1,Frage 2,Antwort 2\n7,Hi,Hello,,\n",
    "chat under any name": 'Call ID,Mitschrift\n7,"Kunde: Hi\nAgent: Hello"\n',
    "both named beside the chat": 'id,Customer,Agent,chat\n7,Ana Ott,Ben,"Ana: Hi\nBen: Hello"\n',
    "HTML": "id,role,text\n7,user,<p>Hi&nbsp;</p>\n7,agent,<div><b>Hello</b></div>\n",
    "ids as formulas": 'id,role,text\n="7",user,Hi\n="7",agent,Hello\n',
    "colours": "id,role,text\n7,user,\x1b[32mHi\x1b[0m\n7,agent,Hello\n",
    "a message in a cell": 'id,session_id,message\n1,7,"{""type"":""human"",""content"":""Hi""}"\n'
    '2,7,"{""type"":""ai"",""data"":{""content"":""Hello""}}"\n',
    "names beside the answer": "id,customer,agent,question,answer\n7,Ana,Ben,Hi,Hello\n",
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(content):
    assert [(t.id, said(t)) for t in load(content)] == [("7", HELLO)]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encodings"),
    [
        ("Grüße, „schön“ – 5 €", "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252"),
        ("Größe", "cp1252"),
        ("我的订单还没到，请帮我查一下。", "utf-8 utf-16 gb18030"),
        ("谢谢你", "gb18030"),
        ("我的訂單還沒有到，請幫我查一下。", "gb18030"),
    ],
)
def test_encodings(text, encodings, newline):
    table = f'id;role;text\n7;customer;"{text}\nok"\n7;agent;Hello\n'.replace("\n", newline)
    for encoding in encodings.split():
        assert load(table.encode(encoding))[0].turns[0].text == f"{text}\nok", encoding


def test_the_first_umlaut_may_come_late():
    rows = "".join(f"{n},{'x' * 9000},a\n" for n in range(130))
    assert (
        said(load(f"id,question,answer\n{rows}z,Tschüß,a".encode("cp1252"))[-1])[0][-6:] == "Tschüß"
    )


def test_files_of_two_encodings_that_were_joined_are_not_misread():
    content = "question,answer\nSchöne Grüße,a\n".encode() + "Tschüs,b\n".encode("cp1252")
    with pytest.raises(InputError, match=r"but for the line .Tsch.s,b"):
        load(content)


def test_rows_of_a_conversation_need_not_stand_together():
    table = "id,role,name,text,team,mood\n007,user,Ana,Hi,north,sad\n"
    table += "8,user,Bo,Ho,,\n007,agent,Cy,Hello,,ok"
    first, second = load(table)
    assert (first.id, said(first), second.id) == ("007", HELLO, "8")
    assert first.metadata == {"team": "north", "mood": ["sad", "ok"]}
    assert [turn.speaker for turn in first.turns] == ["Ana", "Cy"]


def test_exchanges_with_one_conversation_id_are_one_conversation():
    (transcript,) = load("session_id,question,answer\ns,Hi,Hello\ns,Hi,Hello\n")
    assert said(transcript) == HELLO * 2


def test_columns_named_after_the_speakers_may_hold_speech_or_names():
    assert said(load("Kunde;Agent\nWo ist es?;Es kommt.")[0]) == [
        "customer: Wo ist es?",
        "agent: Es kommt.",
    ]
    assert salvage(write("id,customer,agent\n7,Ana Ott,Ben"))[0] == []


def test_rows_without_ids_are_one_conversation_and_say_so(caplog):
    (transcript,) = load("Bestellung;Rolle;Text\n1;Kunde;Hi\n2;Agent;Hello")
    assert (said(transcript), "--map id=COLUMN" in caplog.text) == (HELLO, True)


def test_a_third_speaker_beside_a_known_customer_stays_unknown():
    (transcript,) = load("speaker,text\nKunde,a\nBen,b\nCy,c", agent="Ben")
    assert [turn.role for turn in transcript.turns] == ["customer", "agent", "unknown"]


def test_tools_and_notes_in_rows():
    table = "id,role,text,tool,public\n7,tool_call,{},find,\n7,tool,sent,,\n7,agent,Odd,,no\n"
    assert said(load(table)[0]) == ["tool_call find: {}", "tool_result find: sent", "note: Odd"]


def test_columns_of_a_test_case():
    table = "input,output,contexts,expected.range,task,trial,state\n"
    table += "Hi,Hello,\"['a', 'b']\",2 km,t,1,open"
    (case,) = load(table)
    assert (case.context, case.expected, case.task, case.trial) == (
        ["a", "b"],
        {"range": "2 km"},
        "t",
        1,
    )
    assert case.metadata == {"state": "open"}


NAMES = "id,speaker,text\n7,Ana,Hi\n7,Ben Ott,Hello\n"


@pytest.mark.parametrize(
    "options", [{"agent": "ben ott"}, {"agent": ["Cy", "Ben*"]}, {"map": {"customer": "Ana"}}]
)
def test_naming_the_agent(options):
    assert said(load(NAMES, **options)[0]) == HELLO


@pytest.mark.parametrize("options", [{}, {"agent": "Benn"}])
def test_the_agent_is_not_guessed(options, caplog):
    assert [turn.role for turn in load(NAMES, **options)[0].turns] == ["unknown"] * 2
    assert "'Ana', 'Ben Ott' is not known; name the agent with --agent" in caplog.text


def test_unknown_columns_are_listed_and_can_be_named():
    write("Nr,Seite,Wortlaut\n7,K,Hi\n7,M,Hello\n", "a.csv")
    (error,) = salvage("a.csv")[1]
    assert "'Nr', 'Seite', 'Wortlaut'" in error
    assert "--map" in error
    names = ["id=nr", "role=Seite", "Wortlaut=text", "customer=K", "agent=M"]
    assert said(next(evalkit.read("a.csv", map=names))) == HELLO
    with pytest.raises(evalkit.EvalkitError, match="FIELD=COLUMN"):
        evalkit.read("a.csv", map=["txet=Wortlaut"])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("14.03.2026 15:05", "2026-03-14T15:05:00"),
        ("02.03.26, 15:05:09 Uhr", "2026-03-02T15:05:09"),
        ("3/14/2026 3:05 PM", "2026-03-14T15:05:00"),
        ("14/03/2026 15:05", "2026-03-14T15:05:00"),
        ("2026/3/2 9:05", "2026-03-02T09:05:00"),
        ("2026年3月2日 下午3:05", "2026-03-02T15:05:00"),
        ("2. März 2026 15:05", "2026-03-02T15:05:00"),
        ("Mar 2, 2026 12:05 AM", "2026-03-02T00:05:00"),
        ("Mon, 02 Mar 2026 15:05:00 +0100", "2026-03-02T15:05:00+01:00"),
        ("2026-03-02 15:05:00 UTC", "2026-03-02T15:05:00+00:00"),
        ("Mon, Mar 2, 2026 3:05 PM EST", "2026-03-02T15:05:00-05:00"),
        ("Sat, 3/14/2026, 03:05:00 pm Europe/Berlin", "2026-03-14T15:05:00"),
        ("Montag, 2. März 2026 um 15.05 Uhr", "2026-03-02T15:05:00"),
        ("2026-03-02 星期一 15:05", "2026-03-02T15:05:00"),
        ("2026-03-02 15:05:00 +0800 CST", "2026-03-02T15:05:00+08:00"),
        ("Mon Mar 02 2026 15:05:00 GMT+0100 (Central European Time)", "2026-03-02T15:05:00+01:00"),
        ("1772463900000", "2026-03-02T15:05:00+00:00"),
        ("46083.5", "2026-03-02T12:00:00"),
    ],
)
def test_times(written, meant):
    assert load(f"role;text;time\nagent;Hi;{written}")[0].turns[0].time.isoformat() == meant


def test_a_date_and_a_time_in_two_columns():
    (transcript,) = load("Datum;Uhrzeit;Rolle;Text\n02.03.2026;15:05;Agent;Hi")
    assert transcript.turns[0].time == datetime(2026, 3, 2, 15, 5)


def test_day_and_month_are_not_guessed(caplog):
    table = "id,role,text,time\n7,agent,Hi,02/03/2026 09:00\n"
    assert load(table)[0].turns[0].time is None
    assert "dates=day-first" in caplog.text
    assert load(table, map=["dates=day-first"])[0].turns[0].time.month == 3
    assert load(table + "8,agent,Hi,02/13/2026 09:00\n")[0].turns[0].time.month == 2


@pytest.mark.parametrize(
    ("row", "cause"),
    [('2,"Hi,Hello', "a quotation mark opens a cell"), ("2,Hi, you,Hello", "the row has 4 cells")],
)
def test_a_broken_row_costs_only_itself(row, cause):
    read, (error,) = salvage(write(f'id,question,answer\n1,Hi,Hello\n{row}\n3,"Hi",Hello\n'))
    assert [t.id for t in read] == ["1", "3"]
    assert error.startswith(f"input:3: {cause}")


def test_a_conversation_is_not_read_without_one_of_its_turns():
    read, (error,) = salvage(write("id,text,role\n1,Hi,user\n1,Oh, no,agent\n2,Hi,user\n"))
    assert [t.id for t in read] == ["2"]
    assert "conversation 1 was left out" in error


def test_text_that_was_typed_without_quotation_marks():
    (transcript,) = load('id,role,text\n7,user,"Soon" you said\n7,agent,Yes, I did\n')
    assert said(transcript) == ['customer: "Soon" you said', "agent: Yes, I did"]


def test_workbook(caplog):
    when = datetime(2026, 3, 2, 15, 5)
    rows = [["Export"], [], [None, "ID", "Rolle", "Text", "Zeit"], [None, 7, "Kunde", "Hi", when]]
    more = [["question", "answer"], ["Total?", 12.5]]
    name = workbook(
        Cover=[["Made by", "QA"], ["Month", 3]], A=[*rows, [None, 7, "Agent", "Hello"]], B=more
    )
    first, second = evalkit.read(name)
    assert (first.id, said(first), first.turns[0].time) == ("7", HELLO, when)
    assert second.turns[1].text == "12.5"
    assert "sheet Cover was passed over" in caplog.text


def test_data_frames():
    rows = {"id": [7.0, None], "role": ["user", "agent"], "text": ["Hi", "Hello"], "n": [pd.NA, 3]}
    frame = pd.DataFrame(rows | {"time": [pd.Timestamp("2026-03-02"), pd.NaT]})
    (transcript,) = evalkit.read(frame.set_index("id"))
    assert (transcript.id, said(transcript), transcript.metadata) == ("7", HELLO, {"n": 3})
    assert said(next(evalkit.read(pd.DataFrame({"messages": [MESSAGES]})))) == HELLO


def test_read_table_gives_rows_with_their_places():
    (row,) = read_table(write("Scores\n\nid;score;note\n7;4,5\n", "a.csv"))
    assert (row.place, row.cells) == ("a.csv:4", {"id": "7", "score": "4,5", "note": ""})
    (row,) = read_table(workbook(June=[["id", "score"], [7, 4.0]]))
    assert (row.place, row.cells) == ("input.xlsx, sheet June, row 2", {"id": "7", "score": "4"})
    assert next(read_table(write(",id,score\n0,a,good\n1,b,bad\n"))).cells["score"] == "good"
    with pytest.raises(InputError, match=r"a\.csv:2"):
        list(read_table(write("id,score\n7,4,5\n", "a.csv")))


@pytest.mark.parametrize("metadata_table", ["ID;site\n7;Kiel\n", "Agent,site\nBen Ott,Kiel\n"])
def test_metadata_joins_by_id_or_by_agent(metadata_table, caplog):
    table = f"{NAMES}8,agent,Hello\n"
    first, second = load(
        table, agent="Ben Ott", metadata=write(metadata_table, "metadata_table.csv")
    )
    assert (first.metadata, second.metadata) == ({"site": "Kiel"}, {})
    assert "no row for 1 of 2 transcripts" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "task_id,trial,role,text\na,0,user,Hi\na,1,user,Hi\na,0,agent,Hello\na,1,agent,Hello\n",
        "id,trial,role,text\na,0,user,Hi\n,,agent,Hello\n,1,user,Hi\n,,agent,Hello\n",
        "session_id,trial,question,answer\na,0,Hi,Hello\na,1,Hi,Hello\n",
        tuple({"task_id": "a", "trial": trial, **m} for trial in (0, 1) for m in MESSAGES),
    ],
)
def test_the_trials_of_a_task_stay_apart(content):
    found = [(t.id, t.task, t.trial, said(t)) for t in load(content)]
    assert found == [("a-0", "a", 0, HELLO), ("a-1", "a", 1, HELLO)]


def test_a_private_mark_that_pandas_made_a_float():
    columns = {"id": 1, "role": ["user", "agent"], "text": ["Hi", "Psst"], "private": [None, 1]}
    (transcript,) = evalkit.read(pd.DataFrame(columns))
    assert said(transcript) == ["customer: Hi", "note: Psst"]


@pytest.mark.parametrize(("cell", "failed"), [("WAHR", True), ("FALSCH", False), ("是", True)])
def test_is_error_in_the_spreadsheets_language(cell, failed):
    (transcript,) = load(f"id;role;text;is_error\n1;user;Hi;\n1;tool_result;no;{cell}\n")
    assert transcript.turns[1].is_error is failed


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("3. Jänner 2026 09:00", datetime(2026, 1, 3, 9)),
        ("3. Maerz 2026 09:00", datetime(2026, 3, 3, 9)),
        ("2026年3月2日 凌晨1:05", datetime(2026, 3, 2, 1, 5)),
        ("2026年3月2日 中午1:05", datetime(2026, 3, 2, 13, 5)),
        ("2026年3月2日 晚上12:05", datetime(2026, 3, 3, 0, 5)),
    ],
)
def test_names_of_months_and_parts_of_the_day(written, meant):
    (transcript,) = load(f"id,role,text,time\n1,user,Hi,{written}\n")
    assert transcript.turns[0].time == meant


def test_empty_cells_in_the_columns_of_tools_say_nothing():
    (transcript,) = load(
        "id;role;text;tool;call_id;arguments;is_error\n1;user;Hi;;;;\n"
        '1;tool_call;{"a": 1};pay;;;\n1;tool_result;ok;pay;;;\n'
    )
    spoken, call, result = transcript.turns
    assert spoken == evalkit.Turn(role="customer", text="Hi")
    assert (call.arguments, result.is_error) == ({"a": 1}, False)


@pytest.mark.parametrize(
    "rows", ["1;Chat;Ana;Hi\n2;Mail;Ben;Hello", "A;Chat;Ana;Hi\nA;Chat;Ben;Hello"]
)
@pytest.mark.parametrize("title", ["", "Export\n\n"])
def test_a_cell_that_reads_like_a_column_makes_no_header(title, rows):
    _, errors = salvage(write(f"{title}Ticket;Kanal;Von;Wortlaut\n{rows}\n", "x.csv"))
    assert len(errors) == 1
    assert "its columns 'Ticket', 'Kanal', 'Von', 'Wortlaut'" in errors[0]


@pytest.mark.parametrize(
    ("column", "agent"), [("Bearbeiter", None), ("Assigned to", None), ("Owner", "owner")]
)
def test_a_column_of_agents_names(column, agent):
    (transcript,) = load(f"id,{column},from,text\n1,Ben,Ana,Hi\n1,Ben,Ben,Hello\n", agent=agent)
    assert said(transcript) == HELLO


def test_an_agent_who_is_not_among_the_speakers_is_called_out(caplog):
    load("id,from,text\n1,Ana,Hi\n1,Ben,Hello\n", agent="Ben, Eva")
    assert "none of them is 'Ben, Eva'" in caplog.text


def test_a_warning_names_its_file_once(caplog):
    load("id,role,text\n1,user,Hi\n2,,\n1,agent,Hello\n", "sums.csv")
    assert caplog.messages == ["sums.csv:3 has no speaker and no text, and was passed over"]


def test_a_start_time_may_be_a_date():
    (transcript,) = load("id,role,text,start_time\n1,user,Hi,2026-03-01 09:00:00\n1,agent,Ho,-\n")
    assert [turn.time for turn in transcript.turns] == [datetime(2026, 3, 1, 9), None]


@pytest.mark.parametrize(
    ("column", "late", "early"), [("turn", 2, 1), ("time", "2026-03-01 09:05", "2026-03-01 09:00")]
)
def test_exchanges_that_stand_newest_first(column, late, early):
    (found,) = load(f"session_id,{column},question,answer\na,{late},Q,A\na,{early},Hi,Hello\n")
    assert said(found) == [*HELLO, "customer: Q", "agent: A"]
    assert all(turn.time is None for turn in found.turns)


@pytest.mark.parametrize(
    ("content", "source"),
    [(({"messages": MESSAGES},), "messages.0.content"), ("question,answer\nHi,Hello", "question")],
)
def test_the_question_can_be_the_task(content, source):
    (transcript,) = load(content, map={"task": source})
    assert (transcript.task, said(transcript)) == ("Hi", HELLO)


@pytest.mark.parametrize(
    ("column", "seen", "hidden", "named"),
    [
        ("Typ", "E-Mail", "Interne Notiz", None),
        ("Typ", "Intern", "Notiz", None),
        ("Sichtbarkeit", "extern", "intern", None),
        ("Für Kunden sichtbar", "WAHR", "FALSCH", None),
        ("Interne Notiz", "nein", "ja", None),
        ("Form", "Brief", "Vermerk", "note=Vermerk"),
        ("Geheim", "", "x", "note=Geheim"),
    ],
)
def test_marks_of_an_internal_note(column, seen, hidden, named):
    rows = f"1;user;Hi;{seen}\n1;agent;Hello;{seen}\n1;agent;Psst;{hidden}\n"
    (transcript,) = load(f"id;role;text;{column}\n{rows}", map=named)
    assert said(transcript) == [*HELLO, "note: Psst"]


def test_numbers_that_begin_anew_do_not_shuffle_the_turns():
    assert said(load("id,turn,role,text\n" + "7,1,user,Hi\n7,2,agent,Hello\n" * 2)[0]) == HELLO * 2


def test_ids_that_a_spreadsheet_rounded(caplog):
    load("chat_id,role,text\n1.23457E+17,user,Hi\n")
    assert "has rounded the id 1.23457E+17" in caplog.text


def test_an_image_leaves_a_placeholder():
    assert said(load("会话ID,角色,消息类型,内容\n7,访客,图片,\n")[0]) == ["customer: [image]"]
