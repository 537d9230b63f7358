"""The text of an HTML message, as its reader saw it."""

import re
from html import unescape
from html.parser import HTMLParser

from evalkit.text.plain import as_text, decoded

_BLOCKS = {"p", "div", "br", "li", "tr", "blockquote", "pre", "hr", *(f"h{n}" for n in range(1, 7))}
_UNESCAPED = re.compile(r"[<>]|&(?!(?:amp|lt|gt|quot|apos|nbsp|[aouAOU]uml|szlig|#x?\w{1,7});)")
_UNSEEN = ("script", "style", "head")


def is_html(text: str) -> bool:
    """Whether all of `text` is markup, as a helpdesk's editor stores a message."""
    return text.endswith(">") and bool(re.match(r"<(?:p|div|span|html)[ >]", text))


def cell_text(text: str) -> str:
    """A message as its reader saw it, where an export has kept it as HTML or escaped it."""
    if is_html(text):
        return html_text(text)
    if "&" in text and not _UNESCAPED.search(text):
        return unescape(text)
    if text.startswith('{"text":') and isinstance(inner := decoded(text), dict) and len(inner) == 1:
        return as_text(inner["text"])
    return text


def html_text(html: str) -> str:
    parser = _Text()
    try:
        parser.feed(html)
        parser.close()
    except AssertionError:  # how the standard parser refuses `<![`
        return html
    lines = (line.strip() for line in "".join(parser.pieces).replace("\xa0", " ").split("\n"))
    return "\n".join(filter(None, lines))


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unseen = False
        self._link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unseen |= tag in _UNSEEN
        if tag == "a":
            self._link = dict(attrs).get("href") or ""
        marks = {"img": "[image]", "li": "\n- ", "td": " ", "th": " "}
        self.pieces.append(marks.get(tag, "\n" if tag in _BLOCKS else ""))

    def handle_endtag(self, tag: str) -> None:
        self._unseen &= tag not in _UNSEEN
        # Where a link leads is often the answer itself.
        if (
            tag == "a"
            and self._link.startswith("http")
            and self._link not in "".join(self.pieces[-3:])
        ):
            self.pieces.append(f" ({self._link})")
        self.pieces.append("\n" if tag in _BLOCKS else "")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.pieces.append(re.sub(r"[ \t\r]+", " ", data))


def with_attachments(text: str, names: list[object]) -> str:
    """`text` with a placeholder for each file that came with it."""
    return "\n".join(
        filter(None, [text, *(f"[file: {name}]" if name else "[file]" for name in names)])
    )
