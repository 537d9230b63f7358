"""Write a file, read it, and show its turns briefly."""

import json
from pathlib import Path

import openpyxl

import evalkit

HELLO = ["customer: Hi", "agent: Hello"]
MESSAGES = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]


def write(content, name="input"):
    """Bytes and text as they are, a tuple as JSON Lines, and anything else as indented JSON."""
    if isinstance(content, tuple):
        content = "".join(json.dumps(record) + "\n" for record in content)
    elif not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def workbook(name="input.xlsx", **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return name


def load(content, name="input", **options):
    return list(evalkit.read(write(content, name), **options))


def salvage(*inputs, **options):
    """The transcripts, and each error as text."""
    errors = []
    transcripts = list(evalkit.read(*inputs, on_error=errors.append, **options))
    return transcripts, [str(error) for error in errors]


def said(transcript):
    return [
        f"{turn.role}{f' {turn.tool}' if turn.tool else ''}{'!' * bool(turn.is_error)}: {turn.text}"
        for turn in transcript.turns
    ]
