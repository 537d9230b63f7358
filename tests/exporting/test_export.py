"""`evalkit export`, against a server on loopback that imitates the three tools."""

import json
import threading
from base64 import b64encode
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

import evalkit
from evalkit.cli.app import app
from evalkit.exporting import server as posting

RUBRIC = evalkit.Rubric(
    name="care",
    rules=[
        {"name": "polite", "check": "forbids", "phrases": "shut up", "severity": "critical"},
        {"name": "sorry", "check": "requires", "phrases": "sorry", "when": {"event": "complaint"}},
    ],
)
A, B, C, D = (letter * 32 for letter in "abcd")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        status, answer, *headers = self.server.answer(self.path, json.dumps(body))
        self.server.got.append((self.path, body, dict(self.headers)))
        self.send_response(status)
        for name, value in [("content-type", "application/json"), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.setattr(posting, "FIRST_WAIT", 0)
    monkeypatch.setenv("LANGFUSE_PUBLIC_KEY", "pk")
    monkeypatch.setenv("LANGFUSE_SECRET_KEY", "sk")
    monkeypatch.setenv("PHOENIX_API_KEY", "phoenix-key")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-key=a%20b")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.answer = [], lambda path, body: (200, {})
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def chat(id, reply, **metadata):
    turns = [{"role": "customer", "text": "Hello"}, {"role": "agent", "text": reply}]
    return evalkit.Transcript(id=id, turns=turns, metadata=metadata)


def score(folder, *chats, **options):
    chats = chats or [
        chat("rude", "Oh shut up.", traces=[A], root_spans=["1" * 16], session="alone"),
        chat("long", "Gladly.", traces=[B, C], root_spans=["", "2" * 16], session="s"),
        chat("plain", "Gladly."),
    ]
    return evalkit.score(chats, rubric=RUBRIC, judge="none", out=folder, **options)


@pytest.fixture
def run(tmp_path):
    return score(tmp_path)


def annotations(tool):
    return {
        (each.get("trace_id") or each["session_id"], each["name"]): each
        for _, body, _ in tool.got
        for each in body["data"]
    }


def test_phoenix_gets_each_result_on_its_trace_or_session(run, tool):
    done = evalkit.export(run, to="phoenix", url=tool.url)
    assert (done.sent, done.scores, done.untraced, done.failed) == (2, 6, 1, {})
    paths = [path for path, _, _ in tool.got]
    assert paths == ["/v1/trace_annotations?sync=true", "/v1/session_annotations?sync=true"]
    assert tool.got[0][2]["authorization"] == "Bearer phoenix-key"
    got = annotations(tool)
    assert got["s", "care.verdict"]["result"]["label"] == "pass"
    rule = got[A, "care.rule.polite"]["result"]
    assert (rule["label"], rule["score"]) == ("fail", 0)
    assert 'turn 1: "shut up"' in rule["explanation"]


def test_only_what_changed_is_sent_again_and_a_persons_word_counts(run, tool):
    evalkit.export(run, "phoenix", tool.url)
    tool.got.clear()
    assert evalkit.export(run, "phoenix", tool.url).unchanged == 2
    assert tool.got == []
    decision = {"reviewer": "Ana", "reason": "a quotation", "time": datetime.now(UTC)}
    run.add_overrule(
        evalkit.Overrule(id="rude", kind="rule", name="polite", passed=True, **decision)
    )
    assert evalkit.export(run, "phoenix", tool.url).sent == 1
    got = annotations(tool)
    assert got[A, "care.verdict"]["result"]["label"] == "pass"
    assert got[A, "care.rule.polite"]["annotator_kind"] == "HUMAN"
    assert got[A, "care.rule.polite"]["result"]["explanation"] == "a quotation"


def test_a_rule_that_no_longer_applies_replaces_its_failure(tmp_path, tool):
    angry = chat("a", "No.", trace_id=A)
    angry.turns[0].text = "This is unacceptable."
    for each in (angry, chat("a", "No.", trace_id=A)):
        evalkit.export(score(tmp_path, each), "phoenix", tool.url)
    assert annotations(tool)[A, "care.rule.sorry"]["result"]["label"] == "skipped"


def test_an_unknown_or_masked_session_falls_back_on_the_last_trace(tmp_path, tool):
    tool.answer = lambda path, _: (404 if "session" in path else 200, {})
    chats = [
        chat("a", "Hi.", traces=[A, B], session="s"),
        chat("b", "Hi.", traces=[C, D], session="ana@example.org"),
    ]
    assert evalkit.export(score(tmp_path, *chats, redact=True), "phoenix", tool.url).sent == 2
    assert {place for place, _ in annotations(tool)} == {"s", B, D}


def test_langfuse_gets_the_same_ids_and_times_again(run, tool):
    evalkit.export(run, "langfuse", tool.url)
    evalkit.export(score(run.folder), "langfuse", tool.url, again=True)
    assert tool.got[:2] == tool.got[2:]
    path, (verdict, _, rule), headers = tool.got[0]
    assert path == "/api/public/scores"
    assert headers["authorization"] == f"Basic {b64encode(b'pk:sk').decode()}"
    assert (verdict["traceId"], verdict["value"], verdict["dataType"]) == (A, "fail", "CATEGORICAL")
    assert (rule["value"], rule["dataType"]) == (0, "NUMERIC")
    assert len({each["id"] for _, body, _ in tool.got for each in body}) == 6


def test_otlp_gets_events_under_the_root_span_and_a_partial_success_is_not_repeated(run, tool):
    partly = {"partialSuccess": {"rejectedLogRecords": "1", "errorMessage": "too long"}}
    tool.answer = lambda _, body: (200, partly if A in body else {})
    assert "too long" in evalkit.export(run, "otlp", f"{tool.url}/v1/logs").failed["rude"]
    evalkit.export(run, "otlp", f"{tool.url}/v1/logs")
    _, (path, body, headers) = tool.got
    event = body["resourceLogs"][0]["scopeLogs"][0]["logRecords"][1]
    assert (path, headers["x-key"]) == ("/v1/logs", "a b")
    assert (event["traceId"], event["spanId"]) == (C, "2" * 16)
    assert {"key": "gen_ai.evaluation.score.value", "value": {"doubleValue": 100}} in (
        event["attributes"]
    )


@pytest.mark.parametrize(
    ("to", "refusal", "requests"),
    [
        ("phoenix", (422, "bad"), 2),
        ("langfuse", (207, {"accepted": 2, "rejected": 1, "errors": ["bad"]}), 2),
        ("otlp", (503, "bad"), 1 + posting.TRIES),
    ],
)
def test_a_partial_failure_is_counted_and_resumed(run, tool, to, refusal, requests):
    command = ["export", str(run.folder), "--to", to, "--url", tool.url]
    tool.answer = lambda _, body: (200, {}) if A in body else refusal
    result = CliRunner().invoke(app, command)
    assert (result.exit_code, len(tool.got)) == (3, requests)
    assert "Failed: 1" in result.output
    assert "bad" in result.output
    tool.answer = lambda *_: (200, {})
    assert CliRunner().invoke(app, command).exit_code == 0
    assert len(tool.got) == requests + 1


def test_a_key_follows_no_redirect_and_is_never_shown(run, tool):
    tool.answer = lambda *_: (307, {}, ("location", f"{tool.url}/elsewhere"))
    with pytest.raises(evalkit.EvalkitError, match="redirects"):
        evalkit.export(run, "phoenix", tool.url)
    assert len(tool.got) == 1
    tool.answer = lambda *_: (401, "phoenix-key is wrong")
    with pytest.raises(evalkit.EvalkitError, match="PHOENIX_API_KEY") as raised:
        evalkit.export(run, "phoenix", tool.url)
    assert "phoenix-key" not in str(raised.value)


def test_what_cannot_work_is_refused_before_anything_is_sent(run, tool, tmp_path, monkeypatch):
    monkeypatch.delenv("LANGFUSE_SECRET_KEY")
    for arguments, cause in [
        ((run, "langfuse", tool.url), "LANGFUSE_SECRET_KEY"),
        ((run, "jaeger", tool.url), "--to takes"),
        ((run, "otlp", tool.url.removeprefix("http://")), "--url takes"),
        ((run, "otlp", tool.url.replace("//", "//me:pw@")), "no credentials"),
        ((score(tmp_path / "other", chat("a", "Hi.")), "otlp", tool.url), "names a trace"),
    ]:
        with pytest.raises(evalkit.EvalkitError, match=cause):
            evalkit.export(*arguments)
    assert tool.got == []


def test_forget_names_the_server_that_got_the_quotes(run, tool, caplog):
    evalkit.export(run, "phoenix", tool.url)
    run.forget("rude")
    assert tool.url in caplog.text
