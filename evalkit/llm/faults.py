"""What a failed call means. Statuses and exception types alone do not say: see each pattern."""

import json
import re
import time
from collections.abc import Collection, Iterator, Mapping
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from math import isfinite
from typing import Any


class Kind(Enum):
    THROTTLED = auto()
    OVERLOADED = auto()
    SERVER = auto()
    """A 5xx, a dropped connection, or an answer that is no completion."""
    TIMEOUT = auto()
    NO_CONNECTION = auto()
    PARAMETER = auto()
    TOO_LONG = auto()
    REJECTED = auto()
    """This request will never be taken, though others may."""
    FORBIDDEN = auto()
    KEY = auto()
    MODEL = auto()
    QUOTA = auto()
    DAILY_QUOTA = auto()


PASSING = {Kind.THROTTLED, Kind.OVERLOADED, Kind.SERVER, Kind.TIMEOUT, Kind.NO_CONNECTION}
LOAD = {Kind.THROTTLED, Kind.OVERLOADED, Kind.TIMEOUT}


class Fault(Exception):
    """A failed call. It holds nothing of the library's exception, which may hold a key."""

    def __init__(self, kind: Kind, message: str, wait: float = 0, parameter: str = "") -> None:
        super().__init__(message)
        self.kind = kind
        self.wait = wait
        """The seconds that `Retry-After` asks for."""
        self.parameter = parameter
        self.started = 0.0
        """When the call was sent, on the monotonic clock."""
        self.sent = True
        """False where litellm itself refused the call."""


# Not "exceeded your current quota": Gemini words its limit for a minute that way.
_QUOTA = re.compile(
    r"insufficient[_ ](quota|credit|balance|funds)|credit balance is too low"
    r"|billing_(hard_limit|not_active)|reached your specified \w* ?api usage limit"
    r"|credits are depleted|exceeded its monthly spending cap"
)
# Gemini's 429 names the quota that was met, and how long to wait, in its body alone.
_DAILY = re.compile(r"quota_?(id|limit)\W+\w*perday")
_RETRY_DELAY = re.compile(r"retrydelay\W+(\d+(?:\.\d+)?)s")
# A missing OpenAI key comes as a 500, and a wrong Gemini key as a 400.
_KEY = re.compile(
    r"missing credentials|api_key client option must be set|api[_ ]key[_ ](not valid|invalid)"
    r"|(invalid|incorrect|missing)[_ ](\w+ |x-)?api[_ -]key|unable to locate credentials"
)
_BAD_HEADER = re.compile(r"character detected in headers|illegal header value|ordinal not in range")
_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|not a valid model|model not exist"
    r"|\bmodel\b \S+ (does not exist|not found)"
)
# "Request too large" is OpenAI's 429 for a prompt that no minute's allowance can hold.
_TOO_LONG = re.compile(
    r"context_length_exceeded|string_above_max_length|exceed_context_size|request[_ ]too[_ ]large"
    r"|maximum context length|exceeds? .{0,30}context|(prompt|input) is too long"
    r"|longer than the m(odel's context|aximum model) length|exceeds the maximum number of tokens"
    r"|`inputs` tokens \+ `max_new_tokens`|context length of only|while limit is \d"
)
_POLICY = re.compile(r"content_(policy|filter)|invalid_prompt")
_PARAMETERS = {
    "temperature": re.compile(r"temperature"),
    "logprobs": re.compile(r"logprobs|log prob"),
    "response_format": re.compile(
        r"response_?(format|schema)|json[_ ](schema|mode)|structured out"
        r"|union types|compiled grammar|schema is too complex|schema produces a constraint"
        r"|output_(config\.)?format|input_schema"
    ),
    "reasoning_effort": re.compile(
        r"reasoning[_. ]?effort|\beffort\b|thinking[_. ]?(level|budget|config|type)"
        r"|support thinking"
    ),
    "max_tokens": re.compile(r"max_completion_tokens.{0,3} instead"),
}
_TIMED_OUT = "no reply in time (see --timeout)"
_LITELLM_PREFIX = re.compile(r"^(\s*(litellm\.)?\w*(Error|Exception|Timeout)\b\s*[:-]?)+\s*")


def classify(error: Exception, sent: Collection[str]) -> Fault:
    """The meaning of an exception from a client library, for a call with the parameters `sent`."""
    names = {kind.__name__ for link in _chain(error) for kind in type(link).__mro__}
    *_, root = _chain(error)
    if _BAD_HEADER.search(f"{error} {root}".lower()):
        return Fault(Kind.KEY, "it holds a line break or another character that cannot be sent")
    # On aiohttp, the `openai` client calls a connection that was dropped a ConnectTimeout.
    if "ClientConnectorError" in names:
        return Fault(Kind.NO_CONNECTION, str(root) or str(error))
    if "ClientConnectionError" in names and "TimeoutError" not in names:
        return Fault(Kind.SERVER, f"the connection was dropped ({root})")
    if names & {"ConnectTimeout", "ConnectionTimeoutError"} and "SocketTimeoutError" not in names:
        return Fault(Kind.NO_CONNECTION, "no connection in time")
    if "ConnectError" in names:
        return Fault(Kind.NO_CONNECTION, str(root) or str(error))
    if names & {"APITimeoutError", "ReadTimeout", "WriteTimeout", "SocketTimeoutError"}:
        return Fault(Kind.TIMEOUT, _TIMED_OUT)
    if isinstance(error, json.JSONDecodeError):
        return Fault(Kind.SERVER, "its answer is no JSON")
    response: Any = getattr(error, "response", None)
    if response is not None and not type(error).__module__.startswith("litellm"):
        try:
            body = response.json()
        except ValueError:
            body = response.text
        return fault_in(body, response.status_code, sent, response.headers)

    status = getattr(error, "status_code", None)
    message = _LITELLM_PREFIX.sub("", str(error).partition("\nTraceback")[0])
    details = [getattr(error, name, None) for name in ("code", "param", "body")]
    # litellm knows of more wordings for a full context.
    details.append("context_length_exceeded" * ("ContextWindowExceededError" in names))
    words = " ".join(map(str, [message, *details])).lower()
    if "HTTPStatusError" in names:
        message = f"HTTP {status}: {message}"
    headers = getattr(error, "litellm_response_headers", None) or {}
    fault = _fault(status, message, words, sent, headers)
    fault.sent = "UnsupportedParamsError" not in names
    return fault


def fault_in(
    body: Any, status: int | None, sent: Collection[str], headers: Mapping[str, str] | None = None
) -> Fault:
    """The meaning of an error as the server wrote it."""
    inner = body[0] if isinstance(body, list) and body else body
    while isinstance(inner, dict) and inner.get("error"):
        inner = inner["error"]
    message = inner.get("message") or inner if isinstance(inner, dict) else inner
    if status is None and isinstance(inner, dict) and isinstance(inner.get("code"), int):
        status = inner["code"]
    shown = f"HTTP {status}: {message}" if status else str(message)
    return _fault(status, shown, str(body).lower(), sent, headers or {})


def _fault(
    status: int | None, message: str, words: str, sent: Collection[str], headers: Mapping[str, str]
) -> Fault:
    kind = _kind(status, words)
    if kind in (Kind.REJECTED, Kind.FORBIDDEN) and not _POLICY.search(words):
        for name, pattern in _PARAMETERS.items():
            if name in sent and pattern.search(words):
                return Fault(Kind.PARAMETER, message, parameter=name)
    if kind is Kind.TIMEOUT:
        return Fault(kind, _TIMED_OUT)
    delay = _RETRY_DELAY.search(words)
    return Fault(kind, message, max(_retry_after(headers), float(delay[1]) if delay else 0))


def _kind(status: int | None, words: str) -> Kind:
    if status == 429 and _DAILY.search(words):
        return Kind.DAILY_QUOTA
    if status == 402 or _QUOTA.search(words):
        return Kind.QUOTA
    if status == 401 or _KEY.search(words):
        return Kind.KEY
    if status == 404 or _MODEL.search(words):
        return Kind.MODEL
    if status == 413 or _TOO_LONG.search(words):
        return Kind.TOO_LONG
    match status:
        case 429:
            return Kind.THROTTLED
        case 408:
            return Kind.TIMEOUT
        case 503 | 529:
            return Kind.OVERLOADED
        case 403:
            return Kind.FORBIDDEN
        case int() if 400 <= status < 500 and status not in (409, 425):
            return Kind.REJECTED
    return Kind.OVERLOADED if "overloaded" in words else Kind.SERVER


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # a chain can be a ring
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(given: Mapping[str, str]) -> float:
    headers = {name.lower(): value for name, value in given.items()}
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif ":" in (value := headers.get("retry-after", "0")):
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        else:
            seconds = float(value)
    except ValueError:
        return 0
    return max(seconds, 0) if isfinite(seconds) else 0
