"""No input makes a reader raise anything but evalkit's own error, or give what cannot be stored."""

import copy
import gzip
import json
import random
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evalkit import Transcript
from tests.readers import (
    test_chats,
    test_helpdesks,
    test_model_logs,
    test_records,
    test_tables,
    test_traces,
    test_workbooks,
)
from tests.readers.reading import salvage, workbook, write

SPANS = [
    style(test_traces.HISTORY[:4], test_traces.HISTORY[4])
    for style in (test_traces.attributes, test_traces.events, test_traces.openinference)
] + [(test_traces.TOOL, [])]
RECORDS = [
    *test_model_logs.WITH_TOOLS.values(),
    *test_model_logs.GREETINGS.values(),
    *(content for files in test_helpdesks.ZENDESK.values() for content in files.values()),
    *(content for content in test_records.TWO.values() if not isinstance(content, str)),
    *test_helpdesks.CONNECT,
    test_helpdesks.INTERCOM,
    test_chats.SPEECH["whisper"],
    test_traces.otlp(SPANS),
    test_traces.jaeger(SPANS),
    test_traces.TRACE | {"observations": test_traces.OBSERVATIONS},
    {
        "task_id": 1,
        "traj": test_model_logs.MESSAGES,
        "info": {"task": {"actions": [{"name": "f"}]}},
    },
]
TEXTS = [
    *test_tables.LAYOUTS.values(),
    *test_chats.CHATS,
    *test_workbooks.WEB.values(),
    *(content for content in test_chats.SPEECH.values() if isinstance(content, str)),
    *(json.dumps(record) for record in RECORDS[:5]),
]
ODD = [None, True, -1, 10**30, 1e308, float("nan"), "", "\ud800\0", "²", "{", "[{}]", "9999-99-99",
       "0001-01-01T00:00:00+23:00", [], {}, [None], [[]], [{}], {"a": {}}, ["a", "b"]]  # fmt: skip
SPLINTERS = [*(bytes([b]) for b in b'\0\n\r\t",;:{}[]<>*\xff\xc3'), "：".encode(), b"99:99", b"-->"]
ROUNDS = 25


def check(content):
    read, errors = salvage(write(content))
    for transcript in read:
        assert Transcript.model_validate_json(transcript.model_dump_json()).id == transcript.id
        json.dumps(transcript.model_dump(mode="json"), allow_nan=False, ensure_ascii=False).encode()
    for error in errors:
        error.encode()


def slots(value):
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], list | dict):
            yield from slots(value[key])


@pytest.mark.parametrize("seed", range(len(RECORDS)))
def test_any_field_may_hold_anything(seed):
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        record = json.loads(json.dumps(RECORDS[seed]))
        for holder, key in chance.choices(list(slots(record)), k=2):
            holder[key] = copy.deepcopy(chance.choice(ODD))
        check(record)


@pytest.mark.parametrize("seed", range(len(TEXTS) + 2))
def test_any_byte_may_be_wrong(seed):
    chance = random.Random(seed)
    book = Path(workbook(A=[["role", "text"], ["agent", "Hi"]])) if seed > len(TEXTS) else None
    packed = book.read_bytes() if book else gzip.compress(TEXTS[0].encode(), mtime=0)
    for _ in range(ROUNDS):
        data = bytearray(TEXTS[seed].encode() if seed < len(TEXTS) else packed)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data) + 1)
            data[at : at + chance.randrange(3)] = chance.choice(SPLINTERS)
        check(bytes(data))


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.binary() | st.text())
def test_anything_at_all(content):
    check(content)
