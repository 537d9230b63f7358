"""Whether a file is a policy or a scorecard, and the text of a policy."""

import zipfile
from pathlib import Path
from xml.etree import ElementTree

from evalkit.readers.source import Source
from evalkit.support.errors import InputError
from evalkit.text.decoding import read_text
from evalkit.text.plain import plain_text

_LONGEST = 200_000  # characters; each judge's prompt holds the whole policy
_LARGEST_XML = 50_000_000
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SPACES = {f"{_WORD}tab": " ", f"{_WORD}br": "\n", f"{_WORD}noBreakHyphen": "-"}


def is_policy(path: Path) -> bool:
    """Excel's "Unicode text" is a sheet, although its name ends in `.txt`."""
    suffix = path.suffix.lower()
    if suffix in (".pdf", ".doc", ".odt", ".rtf", ".pages"):
        raise InputError(str(path), "cannot be read; save it as .docx, or as text")
    if suffix in (".yaml", ".yml", ".json"):
        raise InputError(str(path), "is no scorecard or policy; give a rubric to score --rubric")
    if suffix in (".txt", ""):
        lines = [line for line in Source(path).head.splitlines() if line.strip()]
        tabs = [line.count("\t") for line in lines]
        return not tabs or 3 * tabs.count(max(tabs) or 1) < 2 * len(lines)
    return suffix in (".md", ".markdown", ".rst", ".docx")


def policy_text(path: Path) -> str:
    text = _word_text(path) if path.suffix.lower() == ".docx" else read_text(path)
    if not text.strip():
        raise InputError(str(path), "is empty")
    if len(text) > _LONGEST:
        cause = f"has over {_LONGEST:,} characters; keep the chapters on agents' conduct"
        raise InputError(str(path), cause)
    return plain_text(text)


def _word_text(path: Path) -> str:
    """The paragraphs of a Word file, with tracked changes accepted and headings marked."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("word/document.xml") as file:
            body = ElementTree.fromstring(file.read(_LARGEST_XML))
    except (zipfile.BadZipFile, KeyError, ElementTree.ParseError, OSError) as error:
        raise InputError(str(path), f"cannot be opened as a Word file ({error})") from None
    paragraphs = []
    for paragraph in body.iter(f"{_WORD}p"):
        pieces = (piece for run in paragraph.iter(f"{_WORD}r") for piece in run)
        text = "".join(
            p.text or "" if p.tag == f"{_WORD}t" else _SPACES.get(p.tag, "") for p in pieces
        )
        style = paragraph.find(f"{_WORD}pPr/{_WORD}pStyle")
        name = "" if style is None else style.get(f"{_WORD}val", "")
        if text.strip():
            paragraphs.append("# " * name.startswith(("Heading", "Tit", "berschrift")) + text)
    return "\n\n".join(paragraphs) + "\n"
