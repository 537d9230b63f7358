"""Which language a text is in, and so whether it writes 1,5 or 1.5."""

import re

_GERMAN = re.compile(
    r"\b(?:der|die|das|den|dem|des|ein|eine[nmrs]?|ist|sind|und|oder|sie|ihre?[nmrs]?|wir|ich|es"
    r"|mit|von|vom|bis|zu[mr]?|bei|auf|aus|nach|im|ab|nur|noch|nicht|kein\w*|etwa|rund|ca|genau"
    r"|hat|haben|wird|werden|kann|gilt|macht|bitte|danke|ja|nein|hallo|guten|insgesamt|maximal"
    r"|kostet|kosten|betrag|preis|summe|gesamt\w*|zusammen|reichweite|gewicht|antwort|netto|brutto"
    r"|metern|kilometern|gramm|monaten?|tagen?|stunden?|minuten|sekunden?|jahren?|prozent"
    r"|\w*[äöüß]\w*|\w{3,}(?:ung|ungen|keit|heit|lich))\b",
    re.IGNORECASE,
)
_OTHERS = re.compile(
    r"\b(?:the|is|are|it|its|of|to|and|or|for|you|your|we|our|i|this|that|with|from|on|at|by|be"
    r"|has|have|not|about|up|yes|please|thanks|total|price|costs?|range|weighs?|amount"
    r"|meters|metres?|kilometers|kilometres?|grams|months?|days?|hours?|years?|dollars)\b"
    r"|[\u4e00-\u9fff]{1,2}",
    re.IGNORECASE,
)
_DECIMAL_COMMA = re.compile(r"\d,(?:\d\d?(?![\d,])|-)|\d\.\d{3} ?(?:€|Euro\b|EUR\b)")
_DECIMAL_POINT = re.compile(r"(?<![\d.])\d+\.\d\d?(?![\d.])|[$£¥]\d{1,3},\d{3}")


def language_of(text: str) -> str:
    """`zh`, `de`, or else `en`."""
    if re.search(r"[\u4e00-\u9fff]", text):
        return "zh"
    return "de" if writes_decimal_comma(text) else "en"


def writes_decimal_comma(text: str) -> bool | None:
    """True for German, False for English and Chinese, None where nothing tells."""
    for german, other in ((_GERMAN, _OTHERS), (_DECIMAL_COMMA, _DECIMAL_POINT)):
        if lead := len(german.findall(text)) - len(other.findall(text)):
            return lead > 0
    return None
