"""Finding the files, broken input, ids, limits, and `evalkit read`."""

import gzip
import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from typer.testing import CliRunner

import evalkit
from evalkit import InputError, Transcript, Turn
from evalkit.cli.app import app
from evalkit.readers import limits
from tests.readers.reading import HELLO, MESSAGES, load, said, salvage, workbook, write


def line(name):
    return json.dumps({"id": name, "messages": MESSAGES}) + "\n"


def ids(*inputs, **options):
    return [transcript.id for transcript in evalkit.read(*inputs, **options)]


BROKEN = [
    ('{"turns": [', "not valid JSON"),
    ("{", "not valid JSON"),
    ("oops", "not valid JSON"),
    ("\0" * 500, "not valid JSON"),
    ("42", "42 is not a conversation"),
    ("[]", "is not a conversation"),
    ("[1, 2]", "is not a conversation"),
    ('{"id": "x"}', "the keys 'id' is not a conversation"),
    ('{"turns": 7}', "is not a conversation"),
    ('{"turns": "oops"}', "starts with a speaker"),
    ('{"messages": []}', "no messages"),
    ('{"turns": ["Hi"]}', "turn 0: a turn is an object"),
    ('{"turns": [{"text": "Hi"}]}', "turn 0: it has no role"),
    ('{"turns": [{"role": "agent", "txt": "Hi"}]}', "--map text=txt"),
    ('{"turns": [{"role": "agent", "text": "", "time": "soon"}]}', "turn 0: time"),
    ('{"turns": [], "trial": "x"}', "trial"),
    ('{"turns": [], "state": {"a": ' + "[" * 150 + "]" * 150 + "}}", "limit of 100 levels"),
    ("[" * 100_000, "limit of 100 levels"),
    ('{"turns": [], "trial": ' + "9" * 5000 + "}", "too many digits"),
]


@pytest.mark.parametrize("at", [0, 1, 2])
@pytest.mark.parametrize(("record", "cause"), BROKEN, ids=[record[:40] for record, _ in BROKEN])
def test_a_broken_line_costs_only_itself(record, cause, at):
    lines = [line("a"), line("b")]
    lines.insert(at, record + "\n")
    read, (error,) = salvage(write("".join(lines), "x.jsonl"))
    assert [transcript.id for transcript in read] == ["a", "b"]
    assert error.startswith(f"x.jsonl:{at + 1}: ")
    assert cause in error


def test_without_a_handler_a_broken_record_raises():
    with pytest.raises(InputError, match="input:2"):
        load(line("a") + "oops\n")


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff{line('a')}\r\n\n\ufeff{line('b')}",
        line("a").strip() + line("b"),
        f"[{line('a')},{line('b')}]",
        f"[\n{line('a')},\n{line('b')},\n]",
        "".join(json.dumps(json.loads(line(name)), indent=2) for name in "ab"),
        (line("a") + line("b")).encode("utf-16"),
        gzip.compress((line("a") + line("b")).encode()),
    ],
)
def test_ways_to_hold_two_records(content):
    assert ids(write(content)) == ["a", "b"]


def test_a_list_is_read_as_far_as_it_goes():
    records = [{"id": n, "messages": MESSAGES, "pad": "x" * 300_000} for n in range(9)]
    read, (error,) = salvage(write(json.dumps(records, indent=1)[:-100]))
    assert len(read) == 8
    assert error.startswith("input:")


def test_a_cut_off_archive_is_read_as_far_as_it_goes():
    packed = gzip.compress("".join(line(str(n)) for n in range(300)).encode())
    read, errors = salvage(write(packed[:-200]))
    assert read[0].id == "0"
    assert "cut off" in errors[-1]


def test_folders_and_globs(caplog):
    for name in ("in/b.jsonl", "in/a.txt", "in/sub/c.json", "in/.d.jsonl", "in/run/results.jsonl"):
        write(line(Path(name).stem), name)
    write("", "in/run/run.db")
    write("# Notes\nSome text.", "in/README.md")
    write({"name": "settings"}, "in/config.json")
    write(b"\x89PNG\0\0", "in/logo.png")
    assert ids("in") == ["a", "b", "c"]
    assert caplog.text.count("passed over") == 3
    assert ids("in/**/*.jsonl", Path("in/sub")) == ["b", "c"]
    assert ids(write(line("e"), "odd[1].jsonl")) == ["e"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("nope.csv", "no such file"), ("*.csv", "no file matches"), ("run", "a run's")],
)
def test_a_wrong_path_stops_before_anything_is_read(name, cause):
    write("", "run/run.db")
    with pytest.raises(InputError, match=cause):
        evalkit.read(write(line("a")), name, on_error=print)


def test_repeated_ids_are_numbered_across_inputs(caplog):
    given = Transcript(id="a", task="t", turns=[])
    read = list(evalkit.read(write(line("a") + line("a#2") + line("a")), [given]))
    assert [t.id for t in read] == ["a", "a#2", "a#3", "a#4"]
    assert [t.task for t in read] == ["a", "a#2", "a#3", "t"]
    assert (given.id, "'a' is repeated" in caplog.text) == ("a", True)


def test_a_missing_id_comes_from_the_content():
    first, other = load(({"messages": MESSAGES}, {"messages": MESSAGES[:1]}))
    assert first.id == load({"messages": MESSAGES}, "elsewhere")[0].id != other.id


def test_values_that_later_stages_could_not_store():
    record = '{"id": "\\ud800", "turns": [{"role": "agent", "text": "a\\u0000b\\udfff"}], '
    (transcript,) = load(record + '"metadata": {"\\ud800": [NaN, Infinity]}}')
    assert (transcript.id, transcript.turns[0].text) == ("\ufffd", "a\ufffdb\ufffd")
    assert transcript.metadata == {"\ufffd": [None, None]}
    made = Transcript(turns=[], metadata={1: np.float32("nan"), "n": np.arange(2), "p": Path("a")})
    assert made.metadata == {"1": None, "n": [0, 1], "p": "a"}


@pytest.mark.parametrize(
    "content",
    [
        line("x" * 3000) + line("b") * 2,
        line("b") + line("x" * 3000) + line("b"),
        gzip.compress(b"\n" * 9_000_000),
        "Agent: " + "x\nCustomer: y" * 300,
        "role,text\nagent," + "x" * 3000,
        json.dumps({"data": ["x" * 1000] * 3000}, indent=1),
    ],
    ids=["first line", "line", "unpacked", "chat", "cell", "document"],
)
def test_size_limits(content, monkeypatch):
    for name in ("RECORD", "DOCUMENT", "UNPACKED"):
        monkeypatch.setattr(limits, name, 2000)
    read, (error,) = salvage(write(content))
    assert "larger than the limit" in error
    assert len(read) == 2 * ('"b"' in str(content))


def test_a_workbook_that_would_fill_the_memory_is_refused():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "role", "stray"
    book.save("a.xlsx")
    assert "limit of 5,000,000 cells" in salvage("a.xlsx")[1][0]
    damaged = Path(workbook(A=[["role", "text"]])).read_bytes()[:-200]
    assert "cannot be opened as a workbook" in salvage(write(damaged))[1][0]


def test_a_reader_of_ones_own():
    class Shouts:
        def recognises(self, source):
            return source.head.startswith("!")

        def read(self, source):
            yield Transcript(turns=[Turn(role="agent", text=text[1:-1]) for text in source.lines()])

    read = evalkit.read(write("!Hi\n", "a"), write(line("b"), "b"), readers=[Shouts()])
    assert [said(transcript) for transcript in read] == [["agent: Hi"], HELLO]


@pytest.mark.parametrize(
    ("content", "status", "printed"), [(line("a"), 0, 1), (line("a") + "{\n", 3, 1), ("", 2, 0)]
)
def test_command_status(content, status, printed):
    result = CliRunner().invoke(app, ["read", "-"], input=content)
    assert (result.exit_code, len(result.stdout.splitlines())) == (status, printed)
    assert ("<stdin>" in result.stderr) == bool(status)


def test_what_the_command_prints_reads_back_the_same():
    table = "Nr,Wer,Text,Zeit,Team\n7,Ana,Grüße,2026-03-02 09:00,a\n"
    table += "7,Ben,你\u2028好,,a\n7,tool,Error,,a"
    first = CliRunner().invoke(app, ["read", write(table), "--map", "id=Nr", "--agent", "Ben"])
    second = CliRunner().invoke(app, ["read", "-"], input=first.stdout)
    (printed,) = first.stdout.splitlines()
    assert [turn["role"] for turn in json.loads(printed)["turns"]] == [
        "customer",
        "agent",
        "tool_result",
    ]
    assert second.stdout == first.stdout


def test_keys_beside_own_turns_are_metadata_whatever_an_api_means_by_them():
    turns = [{"role": "customer", "text": "Hi"}, {"role": "agent", "text": "Hello"}]
    extra = {"system": "crm", "tools": "phone", "instructions": "none"}
    (transcript,) = load(({"turns": turns, **extra},))
    assert (said(transcript), transcript.metadata) == (HELLO, extra)
