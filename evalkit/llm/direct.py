"""Calls through the `openai` client, which takes a fraction of litellm's CPU time."""

import atexit
import json
import os
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

from evalkit.llm.address import Address
from evalkit.llm.keys import Key
from evalkit.llm.listing import Listing
from evalkit.llm.litellm_loader import litellm_is_idle, load_litellm
from evalkit.llm.parameters import Call
from evalkit.support import event_loop

OPENAI = "https://api.openai.com/v1"
CONNECT_SECONDS = 5

_SAME_FORMAT = ("hosted_vllm", "lm_studio", "llamafile")
_CALLBACKS = (
    *("callbacks", "input_callback", "success_callback", "failure_callback"),
    *("_async_input_callback", "_async_success_callback", "_async_failure_callback"),
)
_SETTINGS = ("api_base", "api_key", "openai_key", "organization", "headers", "aclient_session")


def speaks_openai(address: Address, listing: Listing) -> bool:
    """Whether the model's server takes OpenAI's chat completions as they are."""
    if listing.provider == "openai":
        return listing.entry.get("mode", "chat") == "chat" and "responses/" not in listing.name
    return listing.provider in _SAME_FORMAT and address.custom


def litellm_is_set_up() -> bool:
    """Whether the user has given litellm callbacks or settings, which calls must not bypass."""
    if "SSL_VERIFY" in os.environ:
        return True
    if litellm_is_idle():
        return False
    litellm = load_litellm()
    own_trust = litellm.ssl_verify is not True
    # litellm adds "cache" by itself, on the first call of some routes.
    hooks = any(each != "cache" for name in _CALLBACKS for each in getattr(litellm, name))
    return hooks or own_trust or any(getattr(litellm, name) for name in _SETTINGS)


def client_for(address: Address, key: Key, seconds: float) -> Any:
    """The `openai` client for this server."""
    return _client(address.url or OPENAI, key.secret or "none", seconds, os.getpid())


def headers_for(address: Address, key: Key) -> dict[str, str]:
    """What tells an OpenAI-compatible server who calls. The account is named to OpenAI alone."""
    headers = {"Authorization": f"Bearer {key.secret}"} if key.secret else {}
    if key.value is None:
        organization = os.environ.get("OPENAI_ORGANIZATION") or os.environ.get("OPENAI_ORG_ID")
        headers["OpenAI-Organization"] = organization or ""
        headers["OpenAI-Project"] = os.environ.get("OPENAI_PROJECT_ID", "")
    return {name: value for name, value in (headers | address.headers).items() if value}


def body_of(call: Call, listing: Listing) -> dict[str, Any]:
    return {"model": listing.name, "messages": call.messages, **call.parameters}


class Direct:
    """One model on a server that speaks OpenAI's format."""

    def __init__(self, address: Address, listing: Listing, key: Key, seconds: float) -> None:
        from openai import Omit

        self._listing = listing
        self._client = client_for(address, key, seconds)
        self._url = f"{self._client.base_url}chat/completions"  # joined once, not for each call
        # The client would fill these in from OpenAI's variables, whatever the server.
        unsent = dict.fromkeys(("Authorization", "OpenAI-Organization", "OpenAI-Project"), Omit())
        self._headers = unsent | headers_for(address, key)

    async def send(self, call: Call) -> Any:
        """The completion as plain JSON. Building the client's types would double the work."""
        body = json.dumps(body_of(call, self._listing), ensure_ascii=False, separators=(",", ":"))
        content = await self._client.post(
            self._url,
            content=body.encode(errors="replace"),
            cast_to=bytes,
            options={"headers": self._headers},
        )
        return json.loads(content.decode(errors="replace"))


@cache  # one pool of connections for each server, however many runs there are
def _client(url: str, key: str, seconds: float, process: int) -> Any:
    import openai

    base, _, query = url.partition("?")  # left in, it would end up in the middle of the path
    client = openai.AsyncOpenAI(
        base_url=base,
        default_query=dict(parse_qsl(query)),
        api_key=key,
        max_retries=0,
        http_client=openai.DefaultAioHttpClient(),  # it takes half the CPU time of the default
        timeout=openai.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS)),
    )
    atexit.register(_close, client, process)
    return client


def _close(client: Any, process: int) -> None:
    """aiohttp would complain of open connections on the way out."""
    if process == os.getpid():
        with suppress(TimeoutError, RuntimeError):
            event_loop.submit(client.close()).result(timeout=1)
