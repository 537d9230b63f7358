"""Plain digits, spaces and dashes in place of their look-alikes, one character for one."""

# The Chinese comma stays: it parts a list, and never the digits of a number.
_PLAIN = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"},
    **dict.fromkeys(map(ord, "\xa0\u2007\u2009\u202f\u3000"), ord(" ")),
    **dict.fromkeys(map(ord, "‐‑‒–−"), ord("-")),
    ord("’"): ord("'"),
    ord("İ"): ord("I"),
}


def narrow(text: str) -> str:
    """`text` with full-width characters in their usual width.

    Unlike folding, this keeps case, which units need, and all offsets.
    """
    return text if text.isascii() else text.translate(_PLAIN)
