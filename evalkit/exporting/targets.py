"""The tools that take scores, each in its own wire format."""

import os
import re
import time
from base64 import b64encode
from collections.abc import Callable, Sequence
from typing import Any, Protocol
from urllib.parse import unquote

from evalkit.exporting.scores import Place, Score
from evalkit.exporting.server import Refused, Server
from evalkit.support.digest import digest
from evalkit.support.errors import SetupError


class Target(Protocol):
    server: Server
    account: str
    """Tells apart the projects that share one address."""

    def send(self, place: Place, scores: Sequence[Score]) -> None:
        """Raises `Refused` for these scores, or `SetupError` for all."""


class Phoenix:
    """Annotations. One with the same name and identifier replaces the earlier."""

    account = ""

    def __init__(self, url: str) -> None:
        key = _variable("PHOENIX_API_KEY")
        headers = {"authorization": f"Bearer {key}"} if key else {}
        self.server = Server(url, headers, "PHOENIX_API_KEY")

    def send(self, place: Place, scores: Sequence[Score]) -> None:
        if place.session:
            try:
                return self._annotate("session", place.session, scores)
            except Refused as refusal:  # Phoenix makes sessions of `session.id` alone
                if refusal.status != 404:
                    raise
        return self._annotate("trace", place.trace, scores)

    def _annotate(self, kind: str, id: str, scores: Sequence[Score]) -> None:
        data = [
            {
                f"{kind}_id": id,
                "name": score.name,
                "identifier": "evalkit",
                "annotator_kind": score.giver,
                "result": {"label": score.label, "score": score.value, "explanation": score.reason},
                "metadata": {"judge": score.judge} if score.judge else {},
            }
            for score in scores
        ]
        # Without `sync`, Phoenix also accepts scores for a trace that it does not have.
        self.server.post(f"/v1/{kind}_annotations", {"data": data}, sync="true")


class Langfuse:
    """Scores. One with the same id and time replaces the earlier."""

    def __init__(self, url: str) -> None:
        names = "LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY"
        self.account, secret = map(_variable, names)
        if not (self.account and secret):
            raise SetupError(f"set {' and '.join(names)} to your project's keys")
        token = b64encode(f"{self.account}:{secret}".encode()).decode()
        self.server = Server(url, {"authorization": f"Basic {token}"}, " and ".join(names))

    def send(self, place: Place, scores: Sequence[Score]) -> None:
        on = {"sessionId": place.session} if place.session else {"traceId": place.trace}
        body = [
            {
                "id": digest("evalkit", on, score.name)[:32],
                "timestamp": place.time.isoformat(),
                **on,
                "name": score.name,
                "value": score.label if score.value is None else score.value,
                "dataType": "CATEGORICAL" if score.value is None else "NUMERIC",
                "comment": score.reason,
                "metadata": {"label": score.label, "by": score.giver, "judge": score.judge},
            }
            for score in scores
        ]
        answer = self.server.post("/api/public/scores", body)
        if rejected := answer.get("rejected"):
            causes = str(answer.get("errors"))[:300]
            raise Refused(f"{rejected} of {len(body)} scores were rejected: {causes}")


class Otlp:
    """The log event `gen_ai.evaluation.result`, over HTTP. A receiver keeps each that it gets."""

    account = ""

    def __init__(self, url: str) -> None:
        name = "OTEL_EXPORTER_OTLP_HEADERS"
        given = _variable("OTEL_EXPORTER_OTLP_LOGS_HEADERS") or _variable(name)
        pairs = [pair.partition("=") for pair in given.split(",") if pair.strip()]
        if not all(key.strip() and sign for key, sign, _ in pairs):
            raise SetupError(f"{name} takes name=value, with commas between several")
        self.server = Server(url, {k.strip(): unquote(v).strip() for k, _, v in pairs}, name)

    def send(self, place: Place, scores: Sequence[Score]) -> None:
        if not (trace := _hex(place.trace, 32)):
            raise Refused(f"{place.trace!r} is no OpenTelemetry trace id")
        now = str(time.time_ns())
        event = {"eventName": "gen_ai.evaluation.result", "traceId": trace}
        event |= {"spanId": _hex(place.span, 16), "timeUnixNano": now, "observedTimeUnixNano": now}
        records = [event | {"attributes": self._describe(place, score)} for score in scores]
        logs = {
            "resource": {"attributes": _attributes({"service.name": "evalkit"})},
            "scopeLogs": [{"scope": {"name": "evalkit"}, "logRecords": records}],
        }
        partly = self.server.post("/v1/logs", {"resourceLogs": [logs]}).get("partialSuccess") or {}
        if rejected := int(partly.get("rejectedLogRecords") or 0):
            cause = f"{rejected} of {len(records)} were rejected: {partly.get('errorMessage', '')}"
            if for_good := rejected < len(records):
                cause += ". The receiver does not say which, so only --again sends them again"
            raise Refused(cause, for_good=for_good)

    def _describe(self, place: Place, score: Score) -> list[dict[str, Any]]:
        return _attributes(
            {
                "gen_ai.evaluation.name": score.name,
                "gen_ai.evaluation.score.value": score.value,
                "gen_ai.evaluation.score.label": score.label,
                "gen_ai.evaluation.explanation": score.reason,
                "gen_ai.conversation.id": place.session,
                "error.type": "_OTHER" if (score.label, score.value) == ("error", None) else None,
                "evalkit.by": score.giver,
                "evalkit.judge": score.judge,
            }
        )


TARGETS: dict[str, Callable[[str], Target]] = {
    "langfuse": Langfuse,
    "phoenix": Phoenix,
    "otlp": Otlp,
}


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _hex(id: str, digits: int) -> str:
    """`id` as OTLP spells it, or nothing. Jaeger drops leading zeros, and a UUID has dashes."""
    plain = id.lower().removeprefix("0x").replace("-", "")
    return plain.zfill(digits) if re.fullmatch(f"[0-9a-f]{{1,{digits}}}", plain) else ""


def _attributes(values: dict[str, str | float | None]) -> list[dict[str, Any]]:
    return [
        {"key": key, "value": {"stringValue" if isinstance(value, str) else "doubleValue": value}}
        for key, value in values.items()
        if value not in (None, "")
    ]
