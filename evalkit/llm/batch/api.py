"""What the batch APIs have in common: their steps, and requests that outlast an outage."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar
from urllib.parse import parse_qsl

import httpx
from tenacity import Retrying, retry_if_exception, stop_after_delay

from evalkit.llm import retries
from evalkit.llm.answer import Answer
from evalkit.llm.batch.submission import Submission
from evalkit.llm.direct import CONNECT_SECONDS
from evalkit.llm.faults import PASSING, Fault, Kind, classify
from evalkit.llm.parameters import Call, Sent
from evalkit.llm.route import Route
from evalkit.support.files import spool

T = TypeVar("T")

PATIENCE = {"never answered": 5.0, "outage": 900.0}
"""Seconds for which a failing request is repeated."""
EXPIRED = Kind.TIMEOUT, "the batch expired before this request's turn"
CANCELLED = Kind.REJECTED, "the batch was cancelled"
LEFT_OUT = Kind.SERVER, "the batch's results left this request out"

_SECONDS = 600  # for one step of a request; a provider reads a whole batch before it answers


@dataclass(frozen=True)
class Status:
    """How far a batch has got."""

    ended: bool
    done: int = 0
    results: Sequence[str] = ()
    """The paths from which the results are read."""
    unanswered: tuple[Kind, str] = LEFT_OUT
    """The fault of each request that has no result."""
    refusal: Fault | None = None
    """Why the provider did not begin the batch."""


@dataclass(frozen=True)
class Search:
    """The outcome of looking for a batch whose submission was never confirmed."""

    found: str | None = None
    undecided: bool = False
    """A batch that is still running may be the one."""


class BatchApi(ABC):
    """One model's batch API. Its methods block, and raise `Fault`."""

    most_requests: int
    most_bytes: int

    def __init__(self, route: Route, base: str, headers: Mapping[str, str]) -> None:
        self._answered = False
        self._route = route
        self._base = base.rstrip("/")
        self._headers = dict(headers)
        self._trust = httpx.create_ssl_context()

    @abstractmethod
    def line(self, call: Call) -> dict[str, Any]:
        """A call as a batch holds it, but for its `custom_id`."""

    def upload(self, name: str, lines: IO[bytes]) -> str | None:
        """Send the lines ahead, where the provider wants that, and give their id."""
        return None

    @abstractmethod
    def create(self, submission: Submission, lines: IO[bytes]) -> str:
        """Start the batch, and give its id. After a fault that may pass, it may have started."""

    @abstractmethod
    def search(self, submission: Submission) -> Search:
        """Look for the submission among the account's batches."""

    @abstractmethod
    def status(self, batch: str) -> Status: ...

    @abstractmethod
    def read(self, result: Mapping[str, Any], sent: Sent) -> Answer | Fault:
        """What one of the `results` means."""

    @abstractmethod
    def erase(self, submission: Submission) -> None:
        """Delete what the provider keeps of a batch that has ended or never began."""

    def results(self, status: Status, folder: Path) -> Iterator[dict[str, Any]]:
        """The results in any order, each with its `custom_id`. They wait in `folder` meanwhile."""
        for path in status.results:
            with spool(folder) as file:
                self._retried(partial(self._download, path, file))
                file.seek(0)
                for line in filter(bytes.strip, file):
                    with suppress(ValueError):  # its request counts as left out
                        yield json.loads(line.decode(errors="replace"))

    def _download(self, path: str, file: IO[bytes]) -> None:
        file.seek(0)
        file.truncate()
        with self._open("GET", path) as response:
            file.writelines(response.iter_bytes())

    def _get(self, path: str, **query: Any) -> Any:
        return self._retried(lambda: self._json("GET", path, query=query))

    def _listed(self, path: str, cursor: str, **query: Any) -> Iterator[dict[str, Any]]:
        """The entries of a list in pages, newest first."""
        after: dict[str, str] = {}
        while True:
            page = self._get(path, limit=100, **query, **after)
            yield from page["data"]
            if not (page.get("has_more") and page["data"]):
                return
            after = {cursor: page["data"][-1]["id"]}

    def _create(self, send: Callable[[], Any]) -> str:
        """Repeat `send` only where it is certain that the provider has not acted on it."""
        return str(self._retried(send, (Kind.THROTTLED, Kind.NO_CONNECTION))["id"])

    def _retried(self, send: Callable[[], T], kinds: Collection[Kind] = PASSING) -> T:
        return Retrying(
            retry=retry_if_exception(lambda error: getattr(error, "kind", None) in kinds),
            stop=stop_after_delay(PATIENCE["outage" if self._answered else "never answered"]),
            wait=retries.pause,
            reraise=True,
        )(send)

    def _json(self, method: str, path: str, **arguments: Any) -> Any:
        with self._open(method, path, **arguments) as response:
            return json.loads(response.read())

    @contextmanager
    def _open(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        **body: Any,
    ) -> Iterator[httpx.Response]:
        try:
            with httpx.stream(
                method,
                self._base + path,
                params={**dict(parse_qsl(self._route.address.query)), **(query or {})},
                headers={**self._headers, **(headers or {})},
                timeout=httpx.Timeout(_SECONDS, connect=CONNECT_SECONDS),
                verify=self._trust,
                **body,
            ) as response:
                self._answered |= response.status_code < 500
                if not response.is_success:
                    response.read()
                    response.raise_for_status()
                yield response
        except (httpx.HTTPError, ValueError) as error:
            raise self._route.scrubbed(classify(error, ())) from None
