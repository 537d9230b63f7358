"""Post JSON to one server, with credentials that go nowhere else."""

from collections.abc import Mapping
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from evalkit.support.errors import EvalkitError, SetupError

TRIES = 5
FIRST_WAIT = 0.5
_LONGEST_WAIT = 60


class Refused(EvalkitError):
    """The server did not take this request. It may take others."""

    def __init__(self, cause: str, *, status: int = 0, for_good: bool = False) -> None:
        super().__init__(cause)
        self.status = status
        self.for_good = for_good
        """It took a part, so that to send the request again would make duplicates."""


class _Busy(SetupError):
    wait = 0.0


class Server:
    """A server at `url`. `SetupError` says that no request will get through."""

    def __init__(self, url: str, headers: Mapping[str, str], variables: str) -> None:
        """`variables` names the environment's variables from which `headers` came."""
        if not all(
            text.isascii() and text.isprintable() for pair in headers.items() for text in pair
        ):
            raise SetupError(f"{variables}: a credential holds a character that cannot be sent")
        self.url, self._variables = _checked(url), variables
        self._secrets = [value.split()[-1] for value in headers.values() if len(value) > 7]
        self._client = httpx.Client(headers=headers, timeout=30, follow_redirects=False)

    def post(self, path: str, body: Any, **query: str) -> dict[str, Any]:
        """The server's answer. `url` may end in `path` already."""
        retrying = Retrying(
            retry=retry_if_exception_type(_Busy),
            stop=stop_after_attempt(TRIES),
            wait=_pause,
            reraise=True,
        )
        return retrying(self._try, self.url.removesuffix(path) + path, body, query)

    def close(self) -> None:
        self._client.close()

    def _try(self, url: str, body: Any, query: dict[str, str]) -> dict[str, Any]:
        try:
            reply = self._client.post(url, json=body, params=query)
        except httpx.RequestError as error:
            cause = self._shown(str(error)) or type(error).__name__
            raise _Busy(f"{url} does not answer ({cause})") from None
        status, is_page = reply.status_code, "html" in reply.headers.get("content-type", "")
        said = f"{status} {reply.reason_phrase if is_page else self._shown(reply.text)}".strip()
        if status in (429, 502, 503, 504):
            busy = _Busy(f"{url} answers {said}")
            asked = reply.headers.get("retry-after", "")
            busy.wait = int(asked) if asked.isdecimal() else 0
            raise busy
        if status in (401, 403):
            raise SetupError(f"{url} answers {said}. Check {self._variables}")
        if reply.has_redirect_location:
            moved = self._shown(reply.headers["location"])
            raise SetupError(f"{url} redirects to {moved}. If you trust that, give it as --url")
        if status == 405 or (is_page and status in (200, 404)):
            raise SetupError(f"{url} takes no scores ({said}). Check --url and --to")
        if not reply.is_success:
            raise Refused(said, status=status)
        is_json = reply.content and "json" in reply.headers.get("content-type", "")
        return answer if is_json and isinstance(answer := reply.json(), dict) else {}

    def _shown(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return " ".join(text.split())[:300]


def _checked(url: str) -> str:
    try:
        parts = httpx.URL(url)
    except httpx.InvalidURL:
        parts = httpx.URL()
    if parts.userinfo or parts.query:
        raise SetupError("--url takes no credentials and no query; those come from the environment")
    if parts.scheme not in ("http", "https") or not parts.host:
        raise SetupError("--url takes the server's address, such as http://localhost:6006")
    return url.rstrip("/")


def _pause(state: RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "wait", 0)
    return float(min(max(asked, FIRST_WAIT * 2 ** (state.attempt_number - 1)), _LONGEST_WAIT))
