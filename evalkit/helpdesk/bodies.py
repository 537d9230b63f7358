"""Read a request's fields, whether it is JSON or a form, up to a size."""

import json
from typing import Any
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from pydantic import BaseModel

from evalkit.helpdesk.desk import LONGEST_ANSWER, Refused

LARGEST_BODY = 64 * 1024
_FORM = "application/x-www-form-urlencoded"


async def fields_of(request: Request) -> Any:
    """The body's fields; none where it is empty."""
    fields = await _read(request, LARGEST_BODY)
    return dict(fields) if isinstance(fields, tuple) else fields


async def tickets_of(request: Request) -> list[dict[str, Any]]:
    """The fields of each ticket in the desk's form, where each `ticket` begins the next."""
    fields = await _read(request, 8 * LARGEST_BODY)
    if not isinstance(fields, tuple):
        return [fields if isinstance(fields, dict) else {}]
    tickets: list[dict[str, Any]] = [{}]
    for name, value in fields:
        if name == "ticket" and name in tickets[-1]:
            tickets.append({})
        tickets[-1][name] = value
    return tickets


async def _read(request: Request, limit: int) -> Any:
    """JSON as it is, and a form as a tuple of its names and values."""
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            limits = f"{limit} bytes in all, and {LONGEST_ANSWER} characters for antwort"
            raise HTTPException(413, f"the request is too long; the limit is {limits}")
    kind = request.headers.get("content-type", "").lower()
    if kind.startswith("multipart/form-data"):

        async def again() -> dict[str, Any]:
            return {"type": "http.request", "body": body}

        return tuple((await Request(request.scope, again).form(max_files=0)).multi_items())
    try:
        text = body.decode("utf-8-sig").strip()
        # `curl -d '{...}'` calls its JSON a form, so the text decides.
        if text.startswith(("{", "[")) or (text and "json" in kind):
            fields = json.loads(text)
            return {} if fields is None else fields
        return tuple(parse_qsl(text, keep_blank_values=True, errors="strict"))
    except UnicodeDecodeError:
        raise Refused("the request is not in UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"the request is not valid JSON: {error}") from None


def documented(model: type[BaseModel]) -> dict[str, Any]:
    """The OpenAPI entry for a body that `fields_of` reads."""
    schema = model.model_json_schema()
    content = {kind: {"schema": schema} for kind in ("application/json", _FORM)}
    return {"requestBody": {"required": "required" in schema, "content": content}}
