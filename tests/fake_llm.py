"""An OpenAI-compatible server on loopback, for tests and benchmarks.

    with FakeLLM(lambda call: verdict(call, score=2), latency=0.01) as server:
        evalkit.score("chats.csv", judge=server.model, api_base=server.url)
        assert len(server.calls) == 3

A handler takes a `Call` and returns the reply's text, a dict or list (sent as JSON text), or a
`Response`: see `completion`, `error`, `DROP` and `HANG`. `script` and `flaky` combine handlers.
"""

import asyncio
import json
import random
import re
import socket
import threading
import time
from dataclasses import dataclass, field
from functools import cached_property


@dataclass
class Call:
    """A request, as the server received it."""

    body: dict
    headers: dict = field(default_factory=dict)
    path: str = ""
    time: float = 0.0
    in_flight: int = 1
    method: str = "POST"
    upload: bytes = b""
    """A body that is not JSON."""

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def last(self):
        return _text(self.messages[-1])

    @cached_property
    def text(self):
        return "\n".join(map(_text, self.messages))

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def turns(self):
        """The judged transcript's turns: (number, role, text)."""
        lines = re.findall(r'^\[(\d+)\] (\w+)[^"\n]*: (".*")$', self.last, re.MULTILINE)
        return [(int(n), role, json.loads(text, strict=False)) for n, role, text in lines]


def _text(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


@dataclass
class Response:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0.0


DROP = Response()
"""Close the connection without an answer."""
HANG = Response(delay=3600)
"""Never answer."""


def completion(content, finish_reason="stop", *, tool_calls=(), logprobs=None, **fields):
    """A reply. `tool_calls` are (name, arguments); `logprobs` are (token, {token: logprob}).

    `fields` replace those of the body, such as `usage=None` or `choices=[]`.
    """
    if isinstance(content, dict | list):
        content = json.dumps(content, ensure_ascii=False)
    message = {"role": "assistant", "content": content}
    if tool_calls:
        message["tool_calls"] = [
            {
                "id": f"call_{number}",
                "type": "function",
                "function": {
                    "name": name,
                    "arguments": given if isinstance(given, str) else json.dumps(given),
                },
            }
            for number, (name, given) in enumerate(tool_calls)
        ]
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    if logprobs:
        choice["logprobs"] = {
            "content": [
                _token(token, top.get(token, 0.0), top_logprobs=[_token(*t) for t in top.items()])
                for token, top in logprobs
            ]
        }
    return Response(
        {"id": "c1", "object": "chat.completion", "created": 1, "choices": [choice], **fields}
    )


def _token(token, logprob, **more):
    return {"token": token, "logprob": logprob, "bytes": None, **more}


def tokens(prompt, reply=20):
    """A `usage` for `completion`."""
    return {"prompt_tokens": prompt, "completion_tokens": reply, "total_tokens": prompt + reply}


def error(status, message="Something went wrong.", *, code=None, param=None, retry_after=None):
    """An error in OpenAI's form."""
    body = {"error": {"message": message, "type": code or "error", "param": param, "code": code}}
    return Response(body, status, {} if retry_after is None else {"Retry-After": retry_after})


def verdict(call, score=None, confidence=0.9, quote=None):
    """A valid judge reply to `call`, as a dict, which quotes the agent's first turn.

    `score` is one for all dimensions or a dict by name; by default the top of each scale.
    """
    spoken = [turn for turn in call.turns if turn[2].strip()]
    number, _, text = next(iter([t for t in spoken if t[1] == "agent"] or spoken), (0, "", ""))
    reply = {}
    for name, shape in call.schema["properties"].items():
        score_shape = _resolve(call.schema, shape)["properties"]["score"]
        scale = score_shape.get("anyOf", [score_shape])[0]["enum"]
        numbers = [value for value in scale if str(value).lstrip("-").isdigit()]
        top = max(numbers, key=int, default=scale[0])
        given = score.get(name, top) if isinstance(score, dict) else score
        reply[name] = {
            "evidence": [{"turn": number, "quote": text if quote is None else quote}],
            "reasoning": "The quote shows it.",
            "score": top if score is None else given,
            "confidence": confidence,
        }
    return reply


def _resolve(schema, shape):
    return schema["$defs"][shape["$ref"].rsplit("/", 1)[1]] if "$ref" in shape else shape


def _answer(step, call):
    return step(call) if callable(step) else step


def script(*steps):
    """A handler that gives these answers (or asks these handlers) in order, then the last again."""
    left = list(steps)
    return lambda call: _answer(left.pop(0) if len(left) > 1 else left[0], call)


def flaky(handler, *faults, seed=0):
    """A handler that injects `faults`, each a (share, answer or handler), at random."""
    rng = random.Random(seed)
    shares = [share for share, _ in faults]
    steps = [*(step for _, step in faults), handler]
    return lambda call: _answer(rng.choices(steps, [*shares, 1 - sum(shares)])[0], call)


def dead_url():
    """A loopback address on which nothing listens."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"http://127.0.0.1:{free.getsockname()[1]}/v1"


class FakeLLM:
    """The server, on a thread of its own. `handler` and `latency` may be changed while it runs."""

    model = "openai/fake"

    def __init__(self, handler=None, *, latency=0.0, port=0, record=True):
        self.handler = handler or (lambda call: verdict(call) if call.schema else "Hello.")
        self.latency = latency
        self.calls = []
        self.count = self.in_flight = self.peak = self.connections = 0
        self._record = record
        self._crash = None
        self._socket = socket.create_server(("127.0.0.1", port), backlog=1024)
        self.port = self._socket.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run(ready)), daemon=True)
        self._thread.start()
        ready.wait()
        return self

    def __exit__(self, *_):
        self.stop()
        if self._crash:
            raise self._crash

    def stop(self):
        """Stop listening and drop all connections."""
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stop.set)
            self._thread.join()

    async def _run(self, ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._serve, sock=self._socket, backlog=1024)
        ready.set()
        await self._stop.wait()
        server.close()

    async def _serve(self, reader, writer):
        self.connections += 1
        try:
            while (response := await self._respond(await self._read(reader))) is not DROP:
                body = response.body
                data = (body if isinstance(body, str) else json.dumps(body)).encode()
                kind = "text/html" if isinstance(body, str) else "application/json"
                headers = {"Content-Type": kind, "Content-Length": len(data), **response.headers}
                head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
                writer.write(f"HTTP/1.1 {response.status} X\r\n{head}\r\n".encode() + data)
        except (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            pass
        finally:
            writer.close()

    async def _read(self, reader):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {k.lower(): v.strip() for k, _, v in (line.partition(":") for line in lines)}
        body = await reader.readexactly(int(headers.get("content-length", 0)))
        method, path, _ = first.split()
        upload = body if headers.get("content-type", "").startswith("multipart") else b""
        given = {} if upload else json.loads(body or "{}")
        return Call(given, headers, path, time.monotonic(), self.in_flight + 1, method, upload)

    async def _respond(self, call):
        self.count += 1
        if self._record:
            self.calls.append(call)
        try:
            answer = self.handler(call)
        except Exception as crash:  # raised again on leaving the `with` block
            self._crash, answer = crash, error(400, f"the test's handler failed: {crash!r}")
        response = answer if isinstance(answer, Response) else completion(answer)
        if response.status != 200 and not response.delay:
            return response
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            if self.latency or response.delay:
                await asyncio.sleep(self.latency + response.delay)
        finally:
            self.in_flight -= 1
        if isinstance(response.body, dict) and "choices" in response.body:
            usage = tokens(len(call.text.encode()) // 4, len(str(response.body["choices"])) // 4)
            body = {"model": call.body.get("model"), "usage": usage, **response.body}
            return Response(body, response.status, response.headers)
        return response
