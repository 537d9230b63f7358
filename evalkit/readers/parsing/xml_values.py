"""XML as the objects and lists that the same export would be in JSON."""

import re
from collections import Counter
from typing import Any
from xml.etree import ElementTree

from evalkit.readers.base import Unrecognised
from evalkit.readers.source import Source
from evalkit.readers.speakers import is_role_word
from evalkit.support.errors import InputError
from evalkit.text.plain import TOO_DEEP


def is_xml(source: Source) -> bool:
    named = source.name.lower().removesuffix(".gz").endswith(".xml")
    start = source.head.lstrip()
    return start.startswith("<" if named else "<?xml") and "<html" not in start[:1000]


def xml_value(source: Source) -> Any:
    """What the root element holds."""
    text = source.text().lstrip()
    if "<!ENTITY" in text:  # a few of them can unfold into gigabytes
        raise Unrecognised(source.name, "is XML that declares entities; export it without them")
    try:
        root = ElementTree.fromstring(text)
        counts = ((e.tag, Counter(child.tag for child in e)) for e in root.iter() if len(e) > 1)
        return _value(root, {(tag, c) for tag, found in counts for c in found if found[c] > 1})
    except ElementTree.ParseError as error:
        raise Unrecognised(source.name, f"is not valid XML: {error}") from None
    except RecursionError:
        raise InputError(source.name, TOO_DEEP) from None


def _value(element: ElementTree.Element, repeated: set[tuple[str, str]]) -> Any:
    """An element that is `repeated` within such a parent anywhere is a list everywhere."""
    fields: dict[str, Any] = {_name(name): value for name, value in element.attrib.items()}
    tags = {child.tag for child in element}
    if not tags or "".join([element.text or "", *(c.tail or "" for c in element)]).strip():
        for line_break in element.iter("br"):
            line_break.text = "\n"
        text = "".join(element.itertext()).strip()
        return fields | {"text": text} if fields else text
    lists = {tag for tag in tags if (element.tag, tag) in repeated}
    # Where `<customer>` and `<agent>` take turns, a list for each would lose their order.
    sides = {tag for tag in tags if is_role_word(_name(tag))}
    sides = sides if len(sides) > 1 and sides & lists else set()
    fields |= {_name(tag): [] for tag in sorted(lists - sides)}
    for child in element:
        if child.tag in sides:
            said = _value(child, repeated)
            said = said if isinstance(said, dict) else {"text": said}
            fields.setdefault("messages", []).append(said | {"role": _name(child.tag)})
        elif child.tag in lists:
            fields[_name(child.tag)].append(_value(child, repeated))
        else:
            fields[_name(child.tag)] = _value(child, repeated)
    return next(iter(fields.values())) if lists and len(fields) == 1 else fields


def _name(tag: str) -> str:
    return re.sub(r"^\{.*\}", "", tag)
