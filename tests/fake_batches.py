"""A handler for `FakeLLM` with OpenAI's and Anthropic's batch APIs, in front of a direct one.

    provider = FakeBatches(fake_providers.openai())
    with FakeLLM(provider) as server: ...

A batch ends when it is asked about while `paused` is false. `fate` decides what becomes of each
request: None to answer it, "expired", "cancelled", "missing", or an error `Response`.
"""

import json
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.parser import BytesParser
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from tests.fake_llm import Call, Response, completion, error, tokens, verdict

_ERROR_TYPES = {400: "invalid_request_error", 402: "billing_error", 529: "overloaded_error"}


@dataclass
class Batch:
    id: str
    requests: list
    """Each request's `custom_id` and body."""
    file: str | None = None
    made: float = field(default_factory=time.time)
    results: list | None = None
    refusal: dict | None = None


class FakeBatches:
    page = 2

    def __init__(self, handler=verdict, fate=lambda call: None):
        self.handler, self.fate = handler, fate
        self.paused = False
        self.most_requests = self.most_bytes = self.most_queued = float("inf")
        self.on_create = lambda response: response
        """Gets the answer to a submission that has been taken, and may give another."""
        self.files, self.batches = {}, {}
        self.sizes = []
        """Of the batches that were begun."""
        self.bought = Counter()
        """How often each prompt was answered in a batch."""
        self.direct = 0
        self._numbers = count(1)

    def __call__(self, call):
        url = urlsplit(call.path)
        query = dict(parse_qsl(url.query))
        match call.method, url.path.removeprefix("/v1/").split("/"):
            case "POST", ["files"]:
                return self._upload(call)
            case "GET", ["files"]:
                files = [{"id": id, "filename": name} for id, (name, _) in self.files.items()]
                return self._page(files, query.get("after"))
            case "GET", ["files", id, "content"] if id in self.files:
                return Response(self.files[id][1])
            case "DELETE", ["files", id] if id in self.files:
                del self.files[id]
                return Response({"id": id, "deleted": True})
            case "POST", ["batches"]:
                return self._from_file(call.body)
            case "GET", ["batches"]:
                return self._page([*map(self._as_openai, self._newest())], query.get("after"))
            case "GET", ["batches", id] if id in self.batches:
                return Response(self._as_openai(self._advanced(self.batches[id])))
            case "POST", ["messages", "batches"]:
                requests = [(each["custom_id"], each["params"]) for each in call.body["requests"]]
                return self._create(requests, int(call.headers["content-length"]))
            case "GET", ["messages", "batches"]:
                batches = [self._as_anthropic(self._advanced(each)) for each in self._newest()]
                return self._page(batches, query.get("after_id"))
            case "GET", ["messages", "batches", id] if id in self.batches:
                return Response(self._as_anthropic(self._advanced(self.batches[id])))
            case "GET", ["messages", "batches", id, "results"] if id in self.batches:
                return Response(_lines(_anthropic_result(*r) for r in self.batches[id].results))
            case "DELETE", ["messages", "batches", id] if id in self.batches:
                del self.batches[id]
                return Response({"id": id, "type": "message_batch_deleted"})
            case "POST", [*_, "completions" | "messages"]:
                self.direct += 1
                return self.handler(call)
        return error(404, "Not found.")

    def _upload(self, call):
        head = f"Content-Type: {call.headers['content-type']}\r\n\r\n".encode()
        form = BytesParser().parsebytes(head + call.upload).get_payload()
        parts = {part.get_param("name", header="content-disposition"): part for part in form}
        assert parts["purpose"].get_payload() == "batch"
        assert parts["file"].get_filename().endswith(".jsonl")
        id = f"file-{next(self._numbers)}"
        self.files[id] = parts["file"].get_filename(), parts["file"].get_payload()
        return Response({"id": id, "object": "file"})

    def _from_file(self, body):
        assert (body["endpoint"], body["completion_window"]) == ("/v1/chat/completions", "24h")
        text = self.files[body["input_file_id"]][1]
        lines = [json.loads(line) for line in text.splitlines()]
        assert {(line["method"], line["url"]) for line in lines} == {("POST", body["endpoint"])}
        requests = [(line["custom_id"], line["body"]) for line in lines]
        return self._create(requests, len(text), body["input_file_id"])

    def _create(self, requests, size, file=None):
        assert len(dict(requests)) == len(requests) <= self.most_requests
        assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", id) for id, _ in requests)
        assert len({body["model"] for _, body in requests}) == 1
        assert size <= self.most_bytes
        batch = Batch(f"batch_{next(self._numbers)}", requests, file)
        running = [each for each in self.batches.values() if each.results is None]
        queued = sum(len(json.dumps(r)) // 4 for each in [*running, batch] for r in each.requests)
        if queued > self.most_queued:
            said = f"Enqueued token limit reached. Limit: {self.most_queued:,} enqueued tokens."
            batch.refusal, batch.results = {"code": "token_limit_exceeded", "message": said}, []
        else:
            self.sizes.append(len(requests))
        self.batches[batch.id] = batch
        return self.on_create(Response((self._as_openai if file else self._as_anthropic)(batch)))

    def _advanced(self, batch):
        if batch.results is None and not self.paused:
            outcomes = [(id, self._outcome(Call(body))) for id, body in reversed(batch.requests)]
            batch.results = [pair for pair in outcomes if pair[1] != "missing"]
            for name, good in (("output", True), ("error", False)) if batch.file else ():
                some = [r for r in batch.results if (getattr(r[1], "status", 0) == 200) == good]
                if some:
                    text = _lines(_openai_result(*result) for result in some)
                    self.files[f"{batch.id}-{name}"] = f"{name}.jsonl", text
        return batch

    def _outcome(self, call):
        answer = self.fate(call) or self.handler(call)
        if answer in ("expired", "cancelled", "missing"):
            return answer
        response = answer if isinstance(answer, Response) else completion(answer)
        if response.status != 200:
            return response
        self.bought[json.dumps(call.body, sort_keys=True)] += 1
        return Response({"usage": tokens(len(call.text) // 4), **response.body})

    def _newest(self):
        return reversed(self.batches.values())

    def _page(self, entries, after):
        start = [entry["id"] for entry in entries].index(after) + 1 if after else 0
        end = start + self.page
        return Response({"data": entries[start:end], "has_more": end < len(entries)})

    def _as_openai(self, batch):
        status = "in_progress" if batch.results is None else "completed"
        files = {f"{name}_file_id": f"{batch.id}-{name}" for name in ("output", "error")}
        return {
            "id": batch.id,
            "input_file_id": batch.file,
            "status": "failed" if batch.refusal else status,
            "errors": batch.refusal and {"data": [batch.refusal]},
            "request_counts": {"total": len(batch.requests), "completed": len(batch.results or ())},
            **{name: id if id in self.files else None for name, id in files.items()},
        }

    def _as_anthropic(self, batch):
        ended = batch.results is not None
        return {
            "id": batch.id,
            "created_at": datetime.fromtimestamp(batch.made, UTC).isoformat(),
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": {"succeeded" if ended else "processing": len(batch.requests)},
            "results_url": f"/v1/messages/batches/{batch.id}/results" if ended else None,
        }


def _lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _openai_result(custom_id, outcome):
    if isinstance(outcome, str):
        said = {"code": f"batch_{outcome}", "message": "This request could not be executed."}
        return {"custom_id": custom_id, "response": None, "error": said}
    response = {"status_code": outcome.status, "body": outcome.body}
    return {"custom_id": custom_id, "response": response, "error": None}


def _anthropic_result(custom_id, outcome):
    if isinstance(outcome, str):
        result = {"type": outcome.replace("cancelled", "canceled")}
    elif outcome.status == 200:
        result = {"type": "succeeded", "message": outcome.body}
    else:
        kind = _ERROR_TYPES.get(outcome.status, "api_error")
        said = {"type": kind, "message": outcome.body["error"]["message"]}
        result = {"type": "errored", "error": {"type": "error", "error": said}}
    return {"custom_id": custom_id, "result": result}
