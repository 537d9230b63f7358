"""What Windows does otherwise, imitated as far as another system can."""

import _thread
import asyncio
import sqlite3
import sys
import threading
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from evalkit.llm.usage import Usage
from evalkit.runs.calls import each_done
from evalkit.store.database import uri
from evalkit.support import event_loop
from evalkit.support.shell import command


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (PureWindowsPath(r"\\nas\qa\Mai #1\run.db"), "file:////nas/qa/Mai%20%231/run.db"),
        (PureWindowsPath(r"C:\Users\Jörg\run.db"), "file:///C:/Users/J%C3%B6rg/run.db"),
        (PurePosixPath("/a?b/100%/run.db"), "file:///a%3Fb/100%25/run.db"),
    ],
)
def test_a_databases_address_names_no_host(path, expected):
    assert uri(path) == expected


def test_sqlite_opens_a_path_that_begins_like_a_network_folder(tmp_path):
    like_unc = PureWindowsPath("/" + (tmp_path / "run.db").as_posix())
    with closing(sqlite3.connect(uri(like_unc), uri=True)) as database:
        database.execute("CREATE TABLE t (c)")
    assert (tmp_path / "run.db").is_file()


@pytest.mark.parametrize(
    ("platform", "word", "printed"),
    [
        ("win32", r"reports\chats", r"reports\chats"),
        ("win32", r"C:\My Reports\Mai", r'"C:\My Reports\Mai"'),
        ("win32", "Q&A", '"Q&A"'),
        ("win32", "my folder\\", '"my folder\\\\"'),
        ("win32", 'text=the "body"', '"text=the ""body"""'),
        ("linux", "my folder", "'my folder'"),
    ],
)
def test_a_printed_command_suits_the_shell(platform, word, printed, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    assert command("evalkit", "review", word) == f"evalkit review {printed}"


@pytest.mark.parametrize(
    "waiting",
    [
        lambda work: event_loop.wait(work(None)),
        lambda work: list(each_done([1], work, 1, Usage, "Comparing")),
    ],
)
def test_ctrl_c_ends_a_wait_that_no_signal_wakes(waiting):
    cancelled = threading.Event()

    async def work(item):
        await asyncio.sleep(0.1)
        _thread.interrupt_main()  # like Ctrl-C on Windows, this only sets a flag
        try:
            await asyncio.sleep(30)
        except asyncio.CancelledError:
            cancelled.set()
            raise

    with pytest.raises(KeyboardInterrupt):
        waiting(work)
    assert cancelled.wait(30)
