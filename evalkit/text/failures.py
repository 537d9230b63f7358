"""Whether a tool's result reads as an error."""

import re

from evalkit.text.plain import decoded

_FAILURE = re.compile(
    r"\s*(?:(?:error|fehler)\b(?![- ](?:free|rate|count|log))|\w+(?:Error|Exception):"
    r"|Traceback \(most|错误[:：])",
    re.IGNORECASE,
)


def reports_failure(text: str) -> bool:
    """Whether a tool's result reads as an error, for logs that do not mark failed calls."""
    if _FAILURE.match(text):
        return True
    data = decoded(text) if "rror" in text else None
    return isinstance(data, dict) and bool(
        data.get("error") or data.get("isError") is True or data.get("status") == "error"
    )
