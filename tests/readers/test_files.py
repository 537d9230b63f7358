"""Small files in the shapes of real exports and of vendors' descriptions, each read whole."""

from pathlib import Path

import pytest

import evalkit
from evalkit.cli.read import read as read_command
from tests.readers.reading import said, salvage

FILES = Path(__file__).parent / "files"
ASKED, ANSWER = "customer: Where is my parcel?", "agent: It arrives tomorrow."
TRACK = ['tool_call track: {"order": 7}', 'tool_result track: {"eta": "tomorrow"}']
PLAIN = """bedrock-guard.json connect-descending.json connect-kinesis.jsonl connect-pages.jsonl
    gemini-no-role.json intercom-ticket.json langfuse-blob langfuse-legacy langgraph-ids.json
    langsmith-runs.jsonl openai-batch openai-compaction.json openai-items-desc.json
    otel-two-choices.json zendesk-chat-audit.json"""
SOUND = dict.fromkeys(PLAIN.split(), (ASKED, ANSWER)) | {
    "adk_events.json": [ASKED, *TRACK, ANSWER],
    "base64_in_tool_result.jsonl": [
        "customer: Send me the return label.", "tool_call label: {}",
        'tool_result label: {"image": "[image]"}', "agent: Here it is: ![label]([image])"],
    "connect-interactive.json": [ASKED, "agent: Which order?\n[choices: 4711]"],
    "openai-mcp-approval.json": [
        ASKED, "agent: Checking.", "note: Asked for approval to call refund({})"],
    "openai-tool-search.json": [
        ASKED, "tool_call tool_search: {}", "tool_result tool_search: ", ANSWER],
    "openinference-tool-use.json": [
        ASKED, "agent: Let me look.", 'tool_call track: {"order": 4711}'],
    "otel-server-tool.json": [
        ASKED, 'tool_call web_search: {"type": "web_search", "query": "parcel 4711"}',
        'tool_result web_search: {"type": "web_search", "results": ["due tomorrow"]}', ANSWER],
    "session_summary.jsonl": [
        ASKED, "agent: Let me check.", "system: So far: the person asked about a parcel.", ANSWER],
    "steps_with_observation.json": [
        "customer: Refund order 7.", "agent: One moment.", 'tool_call refund: {"order": 7}',
        "tool_result refund!: Error: no such order", "agent: It is refunded."],
    "text_is_a_list.json": ["customer: 网络断了\n请帮我看看", "agent: 马上为您查询"],
    "think_messages.jsonl": [
        "customer: Will it come by Friday?", "note: I must not say I guarantee it.",
        "agent: It usually takes two days."],
    "tools_with_semicolons.csv": [
        "customer: Cancel order 8", "tool_call lookup: {}", "tool_call cancel: {}",
        "agent: It is cancelled."],
    "vercel-ui.json": [
        ASKED, 'tool_call refund: {"order": 1}', "tool_result refund!: The call was denied.",
        ANSWER],
    "zendesk-private-chat.json": [ASKED, "agent: I guarantee it arrives tomorrow."],
}  # fmt: skip


@pytest.mark.parametrize("name", SOUND)
def test_one_conversation_without_a_flag_or_a_warning(name, caplog):
    assert [said(found) for found in evalkit.read(FILES / name)] == [list(SOUND[name])]
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "flags", "roles"),
    [
        ("alias_first_turn.md", [], ["acacac"]),
        ("team_speaker.txt", [], ["acaucuc"]),
        ("system_is_agent.json", [], ["caca"]),
        ("system_tabs_blank_lines.txt", [], ["caca", "ca"]),
        ("half_rows.csv", [], ["cac", "ca"]),
        ("half_rows.csv", ["id=incident_id"], ["cac", "ca"]),
        ("reply_chain.csv", [], ["ca", "ca"]),
        ("pairs_third_role.json", [], ["acua"]),
        ("pairs_third_role.json", ["chat=original"], ["acua"]),
        ("steps_with_observation.json", ["chat=steps", "role=source"], ["catta"]),
        ("name_and_clock_in_brackets.txt", [], ["acac"]),
        ("by_id_other_text_key.json", [], ["ca", "ca"]),
        ("by_id_other_text_key.json", ["text=source"], ["ca", "ca"]),
        ("no_header.tsv", ["id=1", "role=3", "text=4", "agent=1"], ["ca", "ca"]),
        ("no_header.tsv", ["speaker=3", "text=4", "agent=1"], ["ca", "ca"]),
        ("no_header.tsv", ["agent=1"], ["ca", "ca"]),
        ("millisecond_offsets.json", ["agent=B"], ["ca"]),
        ("whisper-cpp-diarize.srt", ["agent=speaker 1"], ["ca"]),
    ],
)
def test_who_speaks(name, flags, roles):
    found = evalkit.read(FILES / name, map=flags)
    assert ["".join(turn.role[0] for turn in each.turns) for each in found] == roles


def first(name, **options):
    return next(evalkit.read(FILES / name, **options))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("openai-batch", "r1"), ("connect-kinesis.jsonl", "k"), ("langfuse-legacy", "s1"),
     ("langsmith-runs.jsonl", "th1"), ("by_id_other_text_key.json", "dlg-1"),
     ("half_rows.csv", "I1")],
)  # fmt: skip
def test_ids(name, expected):
    assert first(name).id == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("reply_chain.csv", "@ShopHelp my lamp & bulb are missing"),
        ("system_tabs_blank_lines.txt", "I need a table tonight."),
        ("by_id_other_text_key.json", "Wo ist mein Paket?"),
        ("whisper-highlight.vtt", "It arrives tomorrow."),
        ("whisper-words.json", "It arrives tomorrow."),
        ("whisper-cpp-diarize.srt", "Where is my parcel?"),
    ],
)
def test_the_first_words(name, text):
    assert first(name).turns[0].text == text


def test_clocks_speakers_and_metadata():
    assert [t.offset for t in first("millisecond_offsets.json").turns] == [0.4, 3.9]
    assert [t.offset for t in first("name_and_clock_in_brackets.txt").turns] == [2, 7, 12, 15]
    assert [t.time.minute for t in first("half_rows.csv").turns] == [0, 2, 5]
    assert {turn.speaker for turn in first("session_summary.jsonl").turns} == {None}
    assert len(first("whisper-highlight.vtt").turns) == 1
    metadata = {"subject": "Parcel missing", "status": "resolved", "agent": "Ben"}
    assert first("intercom-ticket.json").metadata == metadata


@pytest.mark.parametrize(
    ("name", "turns", "cause"),
    [
        ("cut_attribute.json", 4, "cut off when they were recorded"),
        ("dropped_attributes.json", 2, "cut off when they were recorded"),
        ("intercom-ticket-cut.json", 2, "lacks some of its 600 parts"),
        ("zendesk-more-pages.json", 1, "more pages follow"),
    ],
)
def test_what_is_incomplete_is_shown_and_not_scored(name, turns, cause, caplog):
    assert (len(first(name).turns), cause in caplog.text) == (turns, True)
    read, (error,) = salvage(FILES / name, doubtful="error")
    assert (read, cause in error) == ([], True)


@pytest.mark.parametrize(
    ("name", "count", "cause"),
    [
        ("cut_last_row.csv", 1, "cut_last_row.csv:3: a quotation mark opens a cell"),
        ("masked_by_litellm.json", 0, "its spans hold no messages"),
        ("no_header.tsv", 0, "--map speaker=3 --map text=4, and --agent with one of '0', '1'"),
    ],
)
def test_errors(name, count, cause):
    read, (error,) = salvage(FILES / name)
    assert (len(read), cause in error) == (count, True)


def test_the_account_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    read_command([str(FILES / "by_id_other_text_key.json"), str(FILES / "cut_attribute.json")])
    assert capsys.readouterr().err.splitlines()[-7:] == [
        "format       lists of messages; traces",
        "found        text in 'source'",
        "transcripts  3",
        "turns        4 customer, 4 agent",
        "agent        the turns that the input marks as the agent's",
        "left out     the text under 'target' (1)",
        "doubtful     1, which will not be scored",
    ]


def test_a_correct_agent_passes_a_rule_on_its_calls(tmp_path):
    rubric = FILES / "only-track.yaml"
    trace = FILES / "openinference-tool-use.json"
    run = evalkit.score(trace, rubric=rubric, judge="none", out=tmp_path / "run")
    assert [report.verdict for report in run.reports()] == ["pass"]
