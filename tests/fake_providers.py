"""Handlers for `FakeLLM` that speak a provider's own format, and keep to its documented limits.

Each wraps a handler in OpenAI's format, and thinks for `thinking` tokens before it replies. The
thinking counts against the token limit, and is billed.
"""

import json
import re

from tests.fake_llm import Call, Response, completion, error, verdict


def parts(schema, root=None):
    """Each subschema, as often as it is used."""
    root = root or schema
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    yield schema
    items = [schema["items"]] if "items" in schema else []
    for inner in [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *items]:
        yield from parts(inner, root)


def _written(handler, call, limit, thinking):
    """The reply's text, whether it was cut off, and the tokens of prompt, thinking and reply."""
    reply = handler(call)
    text = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
    thought = min(thinking, limit)
    shown = text[: 4 * (limit - thought)]
    return shown, shown != text, len(call.text.encode()) // 4, thought, len(shown) // 4


def _as_openai(system, user, schema):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    return Call({"messages": messages, "response_format": {"json_schema": {"schema": schema}}})


def openai(handler=verdict, thinking=0, reasoning_model=True):
    def answer(call):
        body = call.body
        if reasoning_model:
            if "max_tokens" in body:
                return error(400, "Use 'max_completion_tokens' instead.", param="max_tokens")
            for name in ("temperature", "logprobs"):
                if name in body and body.get("reasoning_effort") != "none":
                    return error(400, f"'{name}' is not supported with this model.", param=name)
        if body.get("top_logprobs", 0) > 5:
            return error(400, "Invalid value for 'top_logprobs': must be at most 5.")
        values = [value for shape in parts(call.schema or {}) for value in shape.get("enum", ())]
        if len(values) > 1000 or any('"' in str(value) for value in values):
            return error(400, "Invalid schema for response_format 'reply': enum values.")
        for shape in parts(call.schema or {}):
            loose = shape.get("additionalProperties") is not False
            if "properties" in shape and (loose or shape["required"] != [*shape["properties"]]):
                return error(400, "Invalid schema for response_format 'reply'.")
        limit = body.get("max_completion_tokens") or body["max_tokens"]
        text, cut, read, thought, written = _written(handler, call, limit, thinking)
        usage = {
            "prompt_tokens": read,
            "completion_tokens": thought + written,
            "total_tokens": read + thought + written,
            "completion_tokens_details": {"reasoning_tokens": thought},
        }
        return completion(text, "length" if cut else "stop", usage=usage, model=body["model"])

    return answer


def anthropic_error(status, message, kind="invalid_request_error"):
    return Response({"type": "error", "error": {"type": kind, "message": message}}, status)


def anthropic(handler=verdict, thinking=0, stop=None):
    def answer(call):
        body = call.body
        form = body.get("output_config", {}).get("format") or body.get("output_format") or {}
        shapes = list(parts(form.get("schema", {})))
        if sum("anyOf" in each or isinstance(each.get("type"), list) for each in shapes) > 16:
            return anthropic_error(400, "Schemas contains too many parameters with union types")
        names = [name for each in shapes for name in each.get("properties", ())]
        if not all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name) for name in names):
            return anthropic_error(400, "Property keys should match the pattern")
        if any("maxItems" in each or "minimum" in each for each in shapes):
            return anthropic_error(400, "For 'array' type, property 'maxItems' is not supported")
        if (
            body.get("thinking", {}).get("type") in ("adaptive", "enabled")
            and "temperature" in body
        ):
            return anthropic_error(400, "`temperature` may only be set to 1 with thinking")
        if body.get("thinking", {}).get("budget_tokens", 0) >= body["max_tokens"]:
            return anthropic_error(400, "`max_tokens` must be greater than the budget")
        asked = _as_openai(body.get("system"), body["messages"][-1]["content"], form.get("schema"))
        text, cut, read, thought, written = _written(handler, asked, body["max_tokens"], thinking)
        blocks = [{"type": "thinking", "thinking": "In short.", "signature": "s"}] * bool(thought)
        blocks += [{"type": "text", "text": text}] * bool(text and not stop)
        return Response(
            {
                "id": "msg_1",
                "type": "message",
                "role": "assistant",
                "model": body["model"],
                "content": blocks,
                "stop_reason": stop or ("max_tokens" if cut else "end_turn"),
                "usage": {"input_tokens": read, "output_tokens": thought + written},
            }
        )

    return answer


def gemini_429(quota, delay="0s", message="You exceeded your current quota."):
    rpc = "type.googleapis.com/google.rpc"
    details = [
        {"@type": f"{rpc}.QuotaFailure", "violations": [{"quotaId": quota}]},
        {"@type": f"{rpc}.RetryInfo", "retryDelay": delay},
    ]
    said = {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}
    return Response({"error": said}, 429)


def gemini(handler=verdict, thinking=0, stop=None, served=None):
    def answer(call):
        body, config = call.body, call.body["generationConfig"]
        config = {name.replace("_", "").lower(): value for name, value in config.items()}
        schema = config.get("responsejsonschema") or config.get("responseschema") or {}
        if sum("maxItems" in each for each in parts(schema)) > 16:
            said = "The specified schema produces a constraint that has too many states for serving"
            return Response({"error": {"code": 400, "message": said}}, 400)
        system = (body.get("system_instruction") or body["systemInstruction"])["parts"]
        asked = _as_openai(system, body["contents"][-1]["parts"], schema)
        limit = config["maxoutputtokens"]
        text, cut, read, thought, written = _written(handler, asked, limit, thinking)
        candidate = {"finishReason": stop or ("MAX_TOKENS" if cut else "STOP"), "index": 0}
        if not stop:
            candidate["content"] = {"role": "model", "parts": [{"text": text}] * bool(text)}
        counts = {
            "promptTokenCount": read,
            "candidatesTokenCount": written,
            "thoughtsTokenCount": thought,
            "totalTokenCount": read + thought + written,
        }
        version = served or re.search(r"models/([^:]+)", call.path)[1]
        return Response(
            {"candidates": [candidate], "usageMetadata": counts, "modelVersion": version}
        )

    return answer
