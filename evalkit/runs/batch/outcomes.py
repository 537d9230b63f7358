"""What a request in a batch was sent with, and what it brought, as the store holds them."""

import json
from dataclasses import asdict

from pydantic import TypeAdapter

from evalkit.llm.answer import Answer
from evalkit.llm.faults import Fault, Kind
from evalkit.llm.parameters import Sent

_ANSWER = TypeAdapter(Answer)


def encode_sent(sent: Sent) -> str:
    return json.dumps(asdict(sent))


def decode_sent(stored: str) -> Sent:
    return Sent(**json.loads(stored))


def encode(outcome: Answer | Fault) -> str:
    if isinstance(outcome, Answer):
        return json.dumps(asdict(outcome), ensure_ascii=False)
    return json.dumps([outcome.kind.name, str(outcome), outcome.parameter])


def decode(stored: str) -> Answer | Fault:
    if isinstance(found := json.loads(stored), dict):
        return _ANSWER.validate_python(found)
    kind, message, parameter = found
    return Fault(Kind[kind], message, parameter=parameter)
