"""Anthropic's Message Batches API. litellm translates the requests, but cannot submit them."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from time import monotonic
from typing import IO, Any

from evalkit.llm.answer import Answer
from evalkit.llm.batch.api import CANCELLED, EXPIRED, BatchApi, Search, Status
from evalkit.llm.batch.submission import Submission
from evalkit.llm.faults import Fault, Kind, classify, fault_in
from evalkit.llm.litellm_loader import load_litellm
from evalkit.llm.parameters import Call, Sent
from evalkit.llm.route import Route

_APPEARS_WITHIN = 60  # seconds; a batch that is listed only later is somebody else's
_UNANSWERED = {"expired": EXPIRED, "canceled": CANCELLED}
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
_FINISHES = {"max_tokens": "length", "model_context_window_exceeded": "length"}
_OPENING, _CLOSING = b'{"requests":[', b"]}"


class AnthropicBatches(BatchApi):
    most_requests = 100_000
    most_bytes = 256_000_000 - len(_OPENING + _CLOSING)

    def __init__(self, route: Route) -> None:
        url = (route.address.url or "https://api.anthropic.com").partition("?")[0]
        base = re.sub(r"(/v1(/messages)?)?/?$", "", url) + "/v1/messages/batches"
        headers = {"anthropic-version": "2023-06-01"}
        if route.key.secret:
            headers["x-api-key"] = route.key.secret
        elif route.key.value is None and (token := os.environ.get("ANTHROPIC_AUTH_TOKEN")):
            headers["Authorization"] = f"Bearer {token}"
        super().__init__(route, base, headers | route.address.headers)
        self._searches: dict[str, tuple[float, set[str]]] = {}
        self._names: dict[str, str] = {}

    def line(self, call: Call) -> dict[str, Any]:
        litellm, name = load_litellm(), self._route.listing.name
        messages, parameters = deepcopy((call.messages, call.parameters))
        try:
            own = litellm.get_optional_params(
                model=name, custom_llm_provider="anthropic", drop_params=False, **parameters
            )
        except litellm.BadRequestError as error:
            raise self._route.scrubbed(classify(error, call.parameters)) from None
        own.pop("json_mode", None)  # litellm's note to itself
        # This adds the header of any beta feature that the request needs.
        params = litellm.AnthropicConfig().transform_request(name, messages, own, {}, self._headers)
        return {"params": params}

    def create(self, submission: Submission, lines: IO[bytes]) -> str:
        def body() -> Iterator[bytes]:
            lines.seek(0)
            for number, line in enumerate(lines):
                yield (b"," if number else _OPENING) + line[:-1]
            yield _CLOSING

        size = lines.seek(0, os.SEEK_END) - 1 + len(_OPENING + _CLOSING)
        headers = {"Content-Type": "application/json", "Content-Length": str(size)}
        return self._create(lambda: self._json("POST", "", content=body(), headers=headers))

    def search(self, submission: Submission) -> Search:
        """A batch has no name here. One of the right size shows whose it is once it has ended."""
        since, candidates = self._searches.setdefault(submission.name, (monotonic(), set()))
        fresh, undecided = monotonic() - since < _APPEARS_WITHIN, False
        for batch in self._listed("", "after_id"):
            if fresh and sum(batch["request_counts"].values()) == submission.requests:
                candidates.add(batch["id"])
            if batch["id"] not in candidates:
                continue
            if batch["processing_status"] != "ended":
                undecided = True
            elif not batch.get("archived_at") and self._name_of(batch["id"]) == submission.name:
                return Search(batch["id"])
        return Search(undecided=undecided)

    def status(self, batch: str) -> Status:
        found = self._get(f"/{batch}")
        counts = found.get("request_counts") or {}
        done = sum(count for state, count in counts.items() if state != "processing")
        # Not its `results_url`: the key goes to no other address than the one that was given.
        return Status(found["processing_status"] == "ended", done, [f"/{batch}/results"])

    def read(self, result: Mapping[str, Any], sent: Sent) -> Answer | Fault:
        outcome = result.get("result") or {}
        if outcome.get("type") in _UNANSWERED:
            return Fault(*_UNANSWERED[outcome["type"]])
        if outcome.get("type") == "succeeded":
            try:
                return self._route.read(_completion(outcome["message"]), sent)
            except (LookupError, TypeError):
                return Fault(Kind.SERVER, "its answer is no message")
        error = outcome.get("error") or {}
        error = error.get("error") or error
        status = _STATUSES.get(error.get("type", ""), 500)
        return self._route.scrubbed(fault_in(error, status, sent.parameters))

    def erase(self, submission: Submission) -> None:
        if submission.id:
            self._json("DELETE", f"/{submission.id}")

    def _name_of(self, batch: str) -> str:
        """The name of the submission that a batch which has ended came from."""

        def first_id() -> str:
            with self._open("GET", f"/{batch}/results") as response:
                start = b""
                for piece in response.iter_bytes():
                    if b"\n" in (start := start + piece):
                        break
                return str(json.loads(start.partition(b"\n")[0])["custom_id"])

        if batch not in self._names:
            self._names[batch] = self._retried(first_id).rpartition("-")[0]
        return self._names[batch]


def _completion(message: Mapping[str, Any]) -> dict[str, Any]:
    """A message in OpenAI's format. An older model gives its JSON as the input of a tool."""
    blocks, counts = message["content"], message.get("usage") or {}
    given = [json.dumps(b["input"], ensure_ascii=False) for b in blocks if b["type"] == "tool_use"]
    text = "".join(given or (block["text"] for block in blocks if block["type"] == "text"))
    cache = {
        name: counts.get(name) or 0
        for name in ("cache_creation_input_tokens", "cache_read_input_tokens")
    }
    usage = {
        "prompt_tokens": counts.get("input_tokens", 0) + sum(cache.values()),
        "completion_tokens": counts.get("output_tokens", 0),
        **cache,
    }
    stop = message.get("stop_reason") or ""
    choice = {"message": {"content": text}, "finish_reason": _FINISHES.get(stop, stop)}
    return {"model": message.get("model"), "choices": [choice], "usage": usage}
