"""OpenAI's Batch API, which other servers copy: a file of requests in, files of results out."""

import re
from collections.abc import Mapping
from typing import IO, Any

from evalkit.llm import direct
from evalkit.llm.answer import Answer
from evalkit.llm.batch.api import (
    CANCELLED,
    EXPIRED,
    LEFT_OUT,
    BatchApi,
    Search,
    Status,
)
from evalkit.llm.batch.submission import Submission
from evalkit.llm.faults import Fault, Kind, fault_in
from evalkit.llm.parameters import Call, Sent
from evalkit.llm.route import Route

_ENDPOINT = "/v1/chat/completions"
_ENDINGS = {"completed": LEFT_OUT, "failed": LEFT_OUT, "expired": EXPIRED, "cancelled": CANCELLED}
_UNANSWERED = {"batch_expired": EXPIRED, "batch_cancelled": CANCELLED}
_QUEUE_FULL = re.compile(r"token_limit_exceeded|enqueued token limit", re.IGNORECASE)


class OpenAiBatches(BatchApi):
    most_requests = 50_000
    most_bytes = 200_000_000

    def __init__(self, route: Route) -> None:
        base = (route.address.url or direct.OPENAI).partition("?")[0]
        super().__init__(route, base, direct.headers_for(route.address, route.key))

    def line(self, call: Call) -> dict[str, Any]:
        body = direct.body_of(call, self._route.listing)
        return {"method": "POST", "url": _ENDPOINT, "body": body}

    def upload(self, name: str, lines: IO[bytes]) -> str:
        form = {"data": {"purpose": "batch"}, "files": {"file": (f"{name}.jsonl", lines)}}
        return str(self._retried(lambda: self._json("POST", "/files", **form))["id"])

    def create(self, submission: Submission, lines: IO[bytes]) -> str:
        body = {
            "input_file_id": submission.upload,
            "endpoint": _ENDPOINT,
            "completion_window": "24h",
            "metadata": {"name": submission.name},
        }
        return self._create(lambda: self._json("POST", "/batches", json=body))

    def search(self, submission: Submission) -> Search:
        for batch in self._listed("/batches", "after") if submission.upload else ():
            if batch.get("input_file_id") == submission.upload:
                return Search(batch["id"])
        return Search()

    def status(self, batch: str) -> Status:
        found = self._get(f"/batches/{batch}")
        counts, ending = found.get("request_counts") or {}, _ENDINGS.get(found["status"])
        return Status(
            ended=ending is not None,
            done=counts.get("completed", 0) + counts.get("failed", 0),
            results=[f"/files/{file}/content" for file in _result_files(found)],
            unanswered=ending or LEFT_OUT,
            refusal=self._refusal(found) if found["status"] == "failed" else None,
        )

    def read(self, result: Mapping[str, Any], sent: Sent) -> Answer | Fault:
        response, error = result.get("response") or {}, result.get("error") or {}
        if error.get("code") in _UNANSWERED:
            return Fault(*_UNANSWERED[error["code"]])
        if (status := response.get("status_code")) == 200:
            return self._route.read(response.get("body"), sent)
        body = response.get("body") or error
        return self._route.scrubbed(fault_in(body, status, sent.parameters))

    def erase(self, submission: Submission) -> None:
        if submission.id:
            files = [submission.upload, *_result_files(self._get(f"/batches/{submission.id}"))]
        else:  # an upload may have arrived without its id coming back
            listed = self._listed("/files", "after", purpose="batch")
            files = [f["id"] for f in listed if f.get("filename") == f"{submission.name}.jsonl"]
        for file in files:
            self._json("DELETE", f"/files/{file}")

    def _refusal(self, batch: Mapping[str, Any]) -> Fault:
        errors = (batch.get("errors") or {}).get("data") or []
        if not errors:
            return Fault(Kind.SERVER, "the batch failed, and no cause is given")
        fault = self._route.scrubbed(fault_in(errors[0], 400, ()))
        if _QUEUE_FULL.search(str(errors[0])):
            fault.kind = Kind.TOO_LONG
        return fault


def _result_files(batch: Mapping[str, Any]) -> list[str]:
    return [batch[name] for name in ("output_file_id", "error_file_id") if batch.get(name)]
