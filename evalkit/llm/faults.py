"""What a failed call means. litellm's exception types alone do not say: see each pattern."""

import re
import time
from collections.abc import Collection, Iterator
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from math import isfinite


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


PASSING = {Kind.THROTTLED, Kind.OVERLOADED, Kind.SERVER, Kind.TIMEOUT, Kind.NO_CONNECTION}
LOAD = {Kind.THROTTLED, Kind.OVERLOADED, Kind.TIMEOUT}


class Fault(Exception):
    """A failed call. It holds nothing of litellm's exception, which may hold a key."""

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
)
# A missing OpenAI key comes as a 500, and a wrong Gemini key as a 400.
_KEY = re.compile(
    r"missing credentials|api_key client option must be set|api[_ ]key[_ ](not valid|invalid)"
    r"|(invalid|incorrect|missing)[_ ](\w+ |x-)?api[_ -]key|unable to locate credentials"
)
_BAD_HEADER = re.compile(r"character detected in headers|illegal header value|ordinal .*\(header")
_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|not a valid model|model not exist"
    r"|\bmodel\b \S+ (does not exist|not found)"
)
# "Request too large" is OpenAI's 429 for a prompt that no minute's allowance can hold.
_TOO_LONG = re.compile(
    r"context_length_exceeded|string_above_max_length|exceed_context_size|request[_ ]too[_ ]large"
    r"|maximum context length|exceeds? .{0,30}context|(prompt|input) is too long"
)
_POLICY = re.compile(r"content_(policy|filter)|invalid_prompt")
_PARAMETERS = {
    "temperature": re.compile(r"temperature"),
    "logprobs": re.compile(r"logprobs|log prob"),
    "response_format": re.compile(
        r"response_?(format|schema)|json[_ ](schema|mode)|structured out"
    ),
    "max_tokens": re.compile(r"max_completion_tokens.{0,3} instead"),
}
_LITELLM_PREFIX = re.compile(r"^(\s*(litellm\.)?\w*(Error|Exception|Timeout)\b\s*[:-]?)+\s*")


def classify(error: Exception, sent: Collection[str]) -> Fault:
    """The meaning of an exception from litellm, for a call with the parameters `sent`."""
    names = {type(link).__name__ for link in _chain(error)}
    status = getattr(error, "status_code", None)
    message = _LITELLM_PREFIX.sub("", str(error).partition("\nTraceback")[0])
    details = (getattr(error, name, None) for name in ("code", "param", "body"))
    words = " ".join(map(str, [message, *details])).lower()

    if _BAD_HEADER.search(words):
        return Fault(Kind.KEY, "it holds a line break or another character that cannot be sent")
    if "ConnectTimeout" in names:
        return Fault(Kind.NO_CONNECTION, "no connection in time")
    if "ConnectError" in names:
        return Fault(Kind.NO_CONNECTION, str(list(_chain(error))[-1]) or message)
    kind = _kind(status, names, words)
    if kind in (Kind.REJECTED, Kind.FORBIDDEN) and not _POLICY.search(words):
        for name, pattern in _PARAMETERS.items():
            if name in sent and pattern.search(words):
                fault = Fault(Kind.PARAMETER, message, parameter=name)
                fault.sent = "UnsupportedParamsError" not in names
                return fault
    if kind is Kind.TIMEOUT:
        return Fault(kind, "no reply in time (see --timeout)")
    if "HTTPStatusError" in names:
        message = f"HTTP {status}: {message}"
    return Fault(kind, message, _retry_after(error))


def _kind(status: int | None, names: set[str], words: str) -> Kind:
    if status == 402 or _QUOTA.search(words):
        return Kind.QUOTA
    if status == 401 or _KEY.search(words):
        return Kind.KEY
    if status == 404 or _MODEL.search(words):
        return Kind.MODEL
    if status == 413 or "ContextWindowExceededError" in names or _TOO_LONG.search(words):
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


def _retry_after(error: Exception) -> float:
    given = getattr(error, "litellm_response_headers", None) or {}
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
