"""The messages in a logged request to a model, and in its response."""

from typing import Any

from evalkit.readers.message_shapes import is_message
from evalkit.readers.shapes import first, listed
from evalkit.text.plain import decoded

_SYSTEM = (
    *("system", "instructions", "system_prompt", "systemInstruction.parts"),
    *("system_instruction.parts", "system_instruction", "config.system_instruction"),
)
_HISTORY = ("messages", "contents", "input", "user_input", "prompt")
_ENVELOPES = ("request", "body", "params", "kwargs", "inputs", "request_body", "inputBodyJson")
_REPLIES = (
    *("choices.0.message", "candidates.0.content", "generations.0.0.message"),
    *("generations.0.message", "output.message", "output", "messages", "message", "content"),
    *("body", "response", "result.message"),
)


def system_of(request: Any) -> list[Any]:
    """The system prompt, where an API takes it beside the messages."""
    prompt = first(request, *_SYSTEM)
    return [{"role": "system", "content": prompt}] if isinstance(prompt, str | list) else []


def asked(request: Any) -> list[Any]:
    """The messages that a model was given; none if `request` holds no messages."""
    request = decoded(request)
    if isinstance(request, list):
        if len(request) == 1 and isinstance(request[0], list):  # LangChain's batch of one
            return asked(request[0])
        return request if any(map(is_message, request)) else []
    if not isinstance(request, dict):
        return []
    if is_message(request):
        return [request]
    history = first(request, *_HISTORY)
    if messages := asked(history):
        return system_of(request) + messages
    if isinstance(history, str) and ("model" in request or system_of(request)):
        return [*system_of(request), {"role": "user", "content": history}]
    return asked(first(request, *_ENVELOPES))


def answered(response: Any) -> list[Any]:
    """The messages that a model gave back; none if `response` holds no messages."""
    response = decoded(response)
    if not isinstance(response, list | dict):
        return []
    if is_message(response):
        return [response]
    if isinstance(response, list):
        return response if any(map(is_message, response)) else []
    if "outputContentType" in response:  # Bedrock's log, where a stream is a list of its chunks
        body = response.get("outputBodyJson")
        return answered(body) if isinstance(body, dict) else []
    for path in _REPLIES:
        inner = first(response, path)
        if path.startswith("candidates") and isinstance(inner, dict):
            inner = {"role": "model", **inner}
        if isinstance(inner, dict | list) and (messages := answered(inner)):
            return messages
    text = first(response, "choices.0.text", "output_text")
    return [{"role": "assistant", "content": said} for said in listed(text)]
