"""The parts of one message, in any provider's spelling: text, tool calls, results, thoughts."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from evalkit.readers.base import Json
from evalkit.readers.blocks import is_document, respelled, rich_text
from evalkit.readers.hints import name_key
from evalkit.readers.shapes import dig, first, listed, objects
from evalkit.text.failures import reports_failure
from evalkit.text.plain import as_text, decoded

_TEXT = {"text", "inputtext", "outputtext", "summarytext", "refusal", "reasoningtext", "userprompt"}
_THOUGHT = {"thinking", "reasoning", "redactedthinking", "reasoningcontent"}
_CALL = {"tooluse", "toolcall", "functioncall", "servertooluse", "mcptooluse", "customtoolcall"}
_RESULT = (
    "toolresult",
    "toolcallresponse",
    "toolcallresult",
    "functionresponse",
    "functionresult",
    "calloutput",
    "searchoutput",
    "toolreturn",
)
_UNSPOKEN = {"stepstart", "cachepoint", "itemreference", "mcplisttools", "compaction"}
_FOR_THE_PAGE = ("data-", "source")
"""The Vercel AI SDK's parts that an application shows beside the message."""
# Gemini, Bedrock and Haystack have no `type`: the one key says what a part is.
_KEYED = (
    *("functionCall", "function_call", "functionResponse", "function_response"),
    *("toolUse", "toolResult", "reasoningContent", "tool_call", "tool_call_result"),
)
_TOOL_NAMES = (
    *("function.name", "name", "toolName", "tool", "custom.name", "function_name", "tool_name"),
)
_CALL_IDS = ("call_id", "tool_call_id", "tool_use_id", "toolCallId", "toolUseId", "source_call_id")
_ARGUMENTS = re.compile(
    r"(?i)(?:tool_?|function_?)?(?:arg(?:ument)?s|param(?:eter)?s|input)(?!_?tok)\w*"
)
_OUTCOME = re.compile(r"(?i)(?:tool_?)?(?:content|output|response|results?)(?:_?value)?")
_CALL_TAG = re.compile("<(?:tool|function)_?call>")
_CALL_END = re.compile(r"</(?:tool|function)_?call>|<\|endoftext\|>")
_MEDIA = {"image": "image", "audio": "audio", "video": "video", "file": "file", "document": "file"}


def parts(content: Any) -> Iterator[str | Json]:
    """Spoken text as strings, and the fields of a turn for everything else."""
    for part in _with_runs_joined(listed(content)):
        if not isinstance(part, dict):
            yield as_text(part)
            continue
        part = part if "type" in part else respelled(part)
        kind = name_key(str(part.get("type") or part.get("part_kind") or ""))
        if not kind and (key := next((k for k in _KEYED if isinstance(part.get(k), dict)), None)):
            kind, part = name_key(key), part[key]
        if kind in _THOUGHT or part.get("thought") is True or part.keys() == {"reasoning"}:
            thought = first(part, "thinking", "text", "summary", "content", "reasoningText.text")
            if text := flattened(thought or first(part, "reasoning.content", "reasoning")):
                yield {"role": "note", "text": text}
        elif kind in _TEXT or (not kind and part.get("text") is not None):
            yield as_text(first(part, "text.value", "text.content", "text", "content", "refusal"))
        elif is_document(part):
            yield rich_text(part)
        elif kind in ("", "tool") and dig(part, "tools.0.toolName"):  # FastGPT
            yield from calls([{"output": t.get("response")} | t for t in objects(part["tools"])])
        elif not kind and (text := _wrapped_text(part)):
            yield text
        elif kind == "mcpapprovalrequest":  # the call itself follows, if it was approved
            asked = f"{part.get('name')}({as_text(part.get('arguments'))})"
            yield {"role": "note", "text": f"Asked for approval to call {asked}"}
        elif kind in _CALL:
            yield call(part)
        elif kind.endswith(_RESULT):
            keys = ("content", "output", "response", "result", "tools", str(part.get("type")))
            yield result(part, first(part, *keys))
        elif kind in ("toolinvocation", "dynamictool") or (kind[:4] == "tool" and "state" in part):
            yield from _ui_calls(part.get("toolInvocation") or part)
        elif kind.endswith("call"):  # a tool that the provider ran: the call holds its result
            yield from calls({"name": part["type"].removesuffix("_call"), **part})
        elif kind not in _UNSPOKEN and not str(part.get("type")).startswith(_FOR_THE_PAGE):
            yield _by_shape(part, kind)


def _by_shape(part: Json, kind: str) -> str | Json:
    """A part of no known kind is still a call, a result or text, if it looks like one."""
    if first(part, *_TOOL_NAMES) and _under(part, _ARGUMENTS) is not None:
        return call(part)
    if first(part, *_CALL_IDS) and (found := outcome(part)) is not None:
        return result(part, found)
    if all(value is None for value in part.values()):
        return ""
    text = first(part, "text", "content", "body")
    if not isinstance(text, str) and kind.endswith(("change", "changed", "event")):
        return {"role": "system", "text": placeholder(part)}
    if not isinstance(text, str) or any(word in kind for word in _MEDIA):
        return placeholder(part)
    if kind.endswith("note") and "voice" not in kind:
        return {"role": "note", "text": text}
    return {"role": "system", "text": text} if kind.endswith("prompt") else text


def outcome(part: Json) -> Any:
    """What a tool gave back, under whichever key."""
    return _under(part, _OUTCOME)


def _under(part: Json, name: re.Pattern[str]) -> Any:
    return first(part, *(key for key in part if name.fullmatch(key)))


def _wrapped_text(value: Any, depth: int = 0) -> str:
    """The text in a part whose one key names its kind, such as Bedrock's `guardContent`."""
    if isinstance(value, list):
        return "".join(_wrapped_text(item, depth) for item in value)
    if not isinstance(value, dict) or depth > 4:
        return value if isinstance(value, str) and depth > 1 else ""
    if not depth:
        kind = next(iter(value), "")
        return _wrapped_text(value[kind], 1) if len(value) == 1 and kind not in _MEDIA else ""
    return _wrapped_text(first(value, "text", "content"), depth + 1)


def _with_runs_joined(blocks: list[Any]) -> list[Any]:
    """A sentence may be cut into blocks wherever a link, a style or a citation starts or ends."""
    if len(blocks) > 1 and 0 < sum(isinstance(block, str) for block in blocks) < len(blocks):
        runs = [block if isinstance(block, str) else _styled(block) for block in blocks]
        if None not in runs:
            return ["".join(filter(None, runs))]
    if not any(isinstance(block, dict) and block.get("citations") for block in blocks):
        return blocks
    joined: list[Any] = []
    for is_text, run in groupby(blocks, lambda block: dig(block, "type") == "text"):
        found = list(run)
        joined += ["".join(as_text(block.get("text")) for block in found)] if is_text else found
    return joined


def _styled(block: Any) -> str | None:
    """The text of a span such as `{"type": "bold", "text": …}`, with where it leads."""
    text, link = dig(block, "text"), dig(block, "href")
    if not isinstance(text, str) or name_key(str(block.get("type", "text"))) in _TEXT | _THOUGHT:
        return None
    return f"{text} ({link})" if link else text


def _ui_calls(part: Json) -> Iterator[Json]:
    """The Vercel AI SDK's stored messages keep a call and its result in a part `tool-NAME`."""
    name = part.get("toolName") or str(part.get("type")).removeprefix("tool-")
    error = part.get("errorText")
    if part.get("state") == "output-denied":
        error = f"The call was denied. {dig(part, 'approval.reason') or ''}".strip()
    return calls({"name": name, "error": error, **part})


def tagged_calls(text: str) -> list[Any]:
    """The parts of a reply in which an open model wrote its calls between tags."""
    before, *pieces = _CALL_TAG.split(text)
    if not pieces:
        return [text]
    found: list[Any] = [before.strip()]
    for piece in pieces:
        written, *after = _CALL_END.split(piece, maxsplit=1)
        made = decoded(written.strip())
        if isinstance(made, str):  # its arguments may stand in single quotes
            made = decoded(re.sub(r"(?s)^([^']*)'(\{.*\})'(?=\s*\}$)", r"\1\2", made))
        if not first(made, "name"):
            return [text]
        found += [made | {"type": "tool_call"}, "".join(after).strip()]
    return found


def call(part: Json) -> Json:
    arguments = first(part, "custom.input", "function.arguments", "arguments")
    arguments = arguments or _under(part, _ARGUMENTS)
    arguments = arguments or first(
        part, "kwargs", "action", "queries", "code", str(part.get("type"))
    )
    return {
        "role": "tool_call",
        "tool": first(part, *_TOOL_NAMES),
        "call_id": first(part, *_CALL_IDS, "id"),
        "arguments": arguments or {},
    }


def calls(value: Any) -> Iterator[Json]:
    """A message's tool calls, each followed by its result where it holds one."""
    value = decoded(value)
    if isinstance(value, str) and re.fullmatch(r"[\w.-]+(\s*[;,|\n]\s*[\w.-]*)+", value):
        value = re.findall(r"[\w.-]+", value)  # a table's cell lists their names
    for part in listed(value):
        if isinstance(part, str):
            part = {"name": part}
        yield (made := call(part))
        output = first(part, "output", "results", "outputs", "result", "observation", "error")
        if output is not None:
            yield result(part, output) | {"tool": made["tool"], "call_id": made["call_id"]}


def result(part: Json, content: Any) -> Json:
    if isinstance(content, dict) and content.keys() == {"type", "value"}:  # the Vercel AI SDK
        part = {"is_error": str(content["type"]).startswith("error"), **part}
        content = content["value"]
    text = flattened(content)
    return {
        "role": "tool_result",
        "text": text,
        "tool": first(part, "tool", "name", "toolName", "tool_name", "function_name"),
        "call_id": first(part, *_CALL_IDS, "id", "origin.id"),
        "is_error": _failed(part, text),
    }


def _failed(part: Json, text: str) -> Any:
    if (flag := first(part, "is_error", "isError")) is not None:
        return flag
    if part.get("error") is not None:
        return bool(part["error"])
    return part.get("status") in ("error", "failed") or reports_failure(text)


def flattened(content: Any) -> str:
    """A tool's result as text: its blocks joined if it is made of blocks, else its JSON."""
    if isinstance(content, list) and content and all(map(_is_block, content)):
        return "\n".join(
            as_text(first(block, "text", "json"))
            if "text" in block or "json" in block
            else placeholder(block)
            for block in content
        )
    return as_text(content)


def _is_block(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    kind = name_key(str(value.get("type")))
    if kind in _TEXT:
        return "text" in value
    media = kind.removeprefix("input").removesuffix("url") in _MEDIA
    holds_data = bool(value.keys() & {"source", "data", "image_url", "file_data"})
    return (media and holds_data) or list(value) in (["text"], ["json"])


def attached(file: Json) -> str:
    name = first(file, "name", "file_name", "filename")
    return f"[file: {name}]" if name else "[file]"


def placeholder(part: Json) -> str:
    """Stands for what cannot be read as text, so that a judge knows that it was there."""
    kind = str(part.get("type") or next((k for k, v in part.items() if v is not None), "part"))
    mime = first(
        part, "modality", "mime_type", "mediaType", f"{kind}.mimeType", f"{kind}.mime_type"
    )
    about = f"{mime} {kind}".lower()
    label = next((label for word, label in _MEDIA.items() if word in about), kind[:40])
    name = first(part, "filename", "file.filename", "title")
    return f"[{label}: {name}]" if isinstance(name, str) else f"[{label}]"
