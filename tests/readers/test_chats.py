"""Plain chats and transcripts of speech."""

import pytest

from tests.readers.reading import HELLO, load, said, salvage, write

CHATS = [
    "Customer: Hi\nAgent: Hello",
    "KUNDE : Hi\r\n\r\nMitarbeiterin : Hello\r\n",
    "客户：Hi\n客服：Hello",
    "【顾客】Hi\n【客服小王】Hello",
    "# A call\n\n**Customer:** Hi\n\n---\n\n**Support Agent**: Hello",
    "- *User*: Hi\n- *Assistant*: Hello",
    "> Customer: Hi\n> Agent (Maria): Hello",
    "## User\nHi\n\n## Assistant\nHello",
    "Customer:\nHi\nAgent:\nHello",
    "[Customer] Hi\n[Agent] Hello",
    "[09:00] Customer: Hi\n[09:01] Agent: Hello",
    "Customer (09:00:05): Hi\nCustomer Service (09:00:10): Hello",
    "02.03.26, 09:00 - Kunde: Hi\n02.03.26, 09:01 - Agent: Hello",
    "买家 2026-03-02 09:00:00\nHi\n客服 2026-03-02 09:00:30\nHello",
    'Anrufer (A): "Hi"\nCall-Center-Mitarbeiter (CCM): „Hello“',
    "Ana: Hi\nAgent: Hello",
    "Customer - Hi\nAgent - Hello",
    "Transcript\nCustomer: Hi\nAgent: Hello",
    "Agent: Ben Ott\nDate: 2026-03-02\n\nAna: Hi\nBen: Hello",
    "```\nCustomer: Hi\nAgent: Hello\n```",
    "\x1b[1;32mCustomer:\x1b[0m Hi\n\x1b[38;5;4mAgent: Hello\x1b(B\x1b[m\x1b[K",
    "\x1b]0;chat\aUser> Hi\nBot> Hello",
    "👤 Customer: Hi\n🤖 **Bot:** Hello",
    "### 🧑 User\nHi\n### 🤖 Assistant\nHello",
    "You said:\nHi\nChatGPT said:\nHello",
    "Kund*in: Hi\nBerater:in: Hello",
    "Mar 2, 2026, 9:00 AM - +49 171 2345678: Hi\nMar 2, 2026, 9:01 AM - Agent: Hello",
    "2026-03-02 09:00:01,123 INFO User: Hi\n2026-03-02 09:00:02,123 INFO Bot: Hello",
    "tb_88(2026-03-02 09:00:01):\nHi\n旗舰店:客服小美(2026-03-02 09:00:10):\nHello",
    "====== Human Message ======\n\nHi\n====== Ai Message ======\n\nHello",
    "Customer: Hi\n> Agent: Hello",
]


@pytest.mark.parametrize("text", CHATS)
def test_ways_to_name_the_speaker(text):
    assert [(t.id, said(t)) for t in load(text, "call.txt")] == [("call", HELLO)]


@pytest.mark.parametrize(
    "line",
    ["Order number: 7", "Note: it takes a day", "Customer ID: 7", "https://a.example/b",
     "Please write to our support: soon", "客服电话：400",
     "At 10:30 we call", "Model: X2",
     "Support", "Your agent said: soon", "Ihr Mitarbeiter sagte: bald", "You said: soon",
     "> Customer: you said so", "```\nCustomer: an example\n```"],
)  # fmt: skip
def test_a_colon_does_not_make_a_speaker(line):
    (transcript,) = load(f"Customer: Hi\nAgent: Hello\n{line}\nCustomer: Hi")
    assert said(transcript) == ["customer: Hi", f"agent: Hello\n{line}", "customer: Hi"]


def test_a_short_form_stands_for_the_speaker():
    assert said(load("Kunde (K): Hi\nBerater (B): Hello\nK: Hi\nB: Hello")[0]) == HELLO * 2


def test_what_precedes_the_chat_is_metadata():
    (transcript,) = load(
        "# Late parcel\nDate: 2026-03-02\n\n[09:00] Customer: Hi\n[09:01] Agent: Hello"
    )
    assert transcript.metadata == {"title": "Late parcel", "Date": "2026-03-02"}
    assert transcript.turns[1].seconds - transcript.turns[0].seconds == 60


@pytest.mark.parametrize("between", ["---\n", "## Conversation {}\n", "对话{}\n"])
def test_several_chats_in_a_file(between):
    text = "".join(f"{between.format(n)}Customer: Hi\nAgent: Hello\n" for n in (1, 2))
    assert [(t.id, said(t)) for t in load(text)] == [("input-1", HELLO), ("input-2", HELLO)]


@pytest.mark.parametrize("text", ["Ana: Hi\nBen: Hello", "Kunde: Hi\nBen: Hello"])
def test_a_name_is_the_agent_only_when_told(text, caplog):
    assert load(text)[0].turns[1].role == "unknown"
    assert "--agent" in caplog.text
    assert said(load(text, agent="Ben")[0]) == HELLO


def test_a_third_speaker_is_not_taken_for_the_second():
    (transcript,) = load("**Customer:** Hi\n**Agent:** Wait\n**Ben:** Hello.\n**Customer:** Oh")
    assert [turn.role for turn in transcript.turns] == ["customer", "agent", "unknown", "customer"]


@pytest.mark.parametrize(
    "text",
    ["Dear all,\n\nsee you soon.", "# Policy\nRefunds: 30 days\nShipping: free\n",
     "# Manual\nWrite:\n```\nCustomer: Hi\nAgent: Hello\n```"],
)  # fmt: skip
def test_other_text_is_no_chat(text):
    read, (error,) = salvage(write(text))
    assert (read, "no known format" in error) == ([], True)


SPEECH = {
    "voices": "WEBVTT\n\nNOTE by hand\n\na1\n00:01.500 --> 00:02.000 align:start\n"
    "<v.loud Ana>Where is\nmy</v>\n\na2\n00:02.000 --> 00:03.000\n"
    "<v Ana><i>parcel</i>?\n\n01:00:04.000 --> 01:00:05.000\n<v Ben>Here.",
    "names in the text": "1\n00:00:01,500 --> 00:00:02,000\nAna: Where is my\n\n"
    "2\n00:00:02,000 --> 00:00:03,000\nparcel?\n\n3\n01:00:04,000 --> 01:00:05,000\n[Ben] Here.\n",
    "whisper": {"text": "…", "segments": [
        {"start": 1.5, "end": 2, "text": " Where is my", "speaker": "Ana"},
        {"start": 2, "end": 3, "text": " parcel?", "speaker": "Ana"},
        {"start": 3604, "end": 3605, "text": " Here.", "speaker": "Ben"}]},
    "diarised": {"chunks": [{"timestamp": [0, 1], "text": "…"}], "speakers": [
        {"timestamp": [1.5, 3], "text": "Where is my parcel?", "speaker": "Ana"},
        {"timestamp": [3604, 3605], "text": "Here.", "speaker": "Ben"}]},
    "Whisper's TSV": "start\tend\ttext\n1500\t3000\tAna: Where is my parcel?\n"
    "3604000\t3605000\tBen: Here.\n",
    "a name on its own line": "1\n00:00:01,500 --> 00:00:02,000\nKunde:\nWhere is my parcel?\n\n"
    "2\n01:00:04,000 --> 01:00:05,000\nBen:\nHere.\n",
    "transformers": {"chunks": [
        {"timestamp": [1.5, 3], "text": "Ana: Where is my parcel?"},
        {"timestamp": [3604, None], "text": "Ben: Here."}]},
    "whisper.cpp": {"transcription": [
        {"offsets": {"from": 1500, "to": 3000}, "text": "Ana: Where is my parcel?"},
        {"offsets": {"from": 3604000, "to": 3605000}, "text": "Ben: Here."}]},
}  # fmt: skip


@pytest.mark.parametrize("content", SPEECH.values(), ids=SPEECH)
def test_speech(content):
    (transcript,) = load(content, agent="Ben")
    assert said(transcript) == ["customer: Where is my parcel?", "agent: Here."]
    assert [turn.offset for turn in transcript.turns] == [1.5, 3604]


def test_speech_without_speakers(caplog):
    text = "1\n00:00:00,000 --> 00:00:01,000\nIt costs\n\n2\n00:00:01,000 --> 00:00:02,000\n42\n"
    assert said(load(text)[0]) == ["unknown: It costs", "unknown: 42"]
    assert "--agent" in caplog.text
    assert {turn.role for turn in load(text, agent="*")[0].turns} == {"agent"}


def test_a_clock_runs_on_past_midnight():
    lines = ["[23:58] Customer: Hi", "[00:40] Agent: Hello", "[00:39] Customer: Ah"]
    first, *later = (turn.offset for turn in load("\n".join(lines))[0].turns)
    assert [(offset - first) / 60 for offset in later] == [42, 41]


@pytest.mark.parametrize(
    "text",
    ["Kunde  0:03\nHi\n\nAgent  1:10\nHello",
     "[00:03 - 00:09] Kunde: Hi\n[01:10 - 01:12] Agent: Hello",
     "[3.00s -> 9.00s] Kunde: Hi\n[70.00s -> 72.00s] Agent: Hello",
     "( 3s ) Kunde: Hi\n( 1m 10s ) Agent: Hello",
     "id,time,role,text\n1,0:03,Kunde,Hi\n1,1:10,Agent,Hello"],
)  # fmt: skip
def test_the_clock_of_a_recording(text):
    (transcript,) = load(text)
    assert (said(transcript), [turn.offset for turn in transcript.turns]) == (HELLO, [3, 70])


def test_an_event_is_not_what_the_customer_said():
    text = "(09:00:02) Visitor: Hi\n(09:00:10) *** Ben joined ***\n(09:00:12) Agent: At\n10:30 then"
    assert said(load(text)[0]) == ["customer: Hi", "system: Ben joined", "agent: At\n10:30 then"]


def test_someone_who_may_have_spoken_once_is_called_out(caplog):
    load("Customer: Hi\nBot: Wait\nCustomer: Yes\nMaria Lopez: I am here.")
    assert "--agent 'Maria Lopez'" in caplog.text


def test_a_table_with_clocks_is_no_chat():
    table = "Nr,Rolle,Zeit,Betrag\n1,Kunde,2026-03-02 10:00:00,3\n1,Agent,2026-03-02 10:01:00,3"
    read, (error,) = salvage(write(table, "a.csv"))
    assert (read, "its columns 'Nr', 'Rolle'" in error) == ([], True)


@pytest.mark.parametrize("remark", [" (Work notes)", " (interne Notiz)", "（内部备注）"])
def test_a_label_may_mark_a_turn_as_a_note(remark):
    text = f"Customer: Hi\nBen{remark}: Still under warranty.\nBen: Hello"
    (transcript,) = load(text, agent="Ben")
    assert [turn.role for turn in transcript.turns] == ["customer", "note", "agent"]


def test_a_heading_between_rules_is_nobodys_speech():
    chat = "Kunde, 09:14 Uhr\nHi\n\nBen, 09:15 Uhr\nHello\n"
    text = "".join(f"=====\nChat Nr. {n} vom 1{n}.05.2026\n=====\n\n{chat}" for n in (7, 8))
    found = load(text, agent="Ben")
    assert [said(each) for each in found] == [HELLO, HELLO]


@pytest.mark.parametrize("remark", [" (voice note)", " (Video Note)", " (Sprachnotiz)"])
def test_a_recorded_note_is_speech(remark):
    (transcript,) = load(f"Customer{remark}: Hi\nAgent: Hello")
    assert said(transcript) == HELLO
