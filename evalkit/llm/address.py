"""Where a model is reached, and how to speak of that place without giving a key away."""

import base64
import os
import re
from functools import cached_property
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from evalkit.support.digest import digest
from evalkit.support.errors import SetupError

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|SIG|AUTH|^CODE$", re.IGNORECASE)
_SECRET_VARIABLE = re.compile(r"_(KEY|KEY_ID|TOKEN|SECRET|PASSWORD)$")
_KEY_SHAPED = re.compile(r"\b(?:sk-|gsk_|hf_|xai-|AIza)[\w*.-]{8,}|(?<=Bearer )[\w*.=+/-]{8,}")
_BEFORE_URL = re.compile(r"@(?=https?://)")
_HIDDEN = "[hidden]"


class Address:
    """A model's server: that of `MODEL@URL`, `api_base`, the provider's variable or the default."""

    def __init__(self, model: str, api_base: str | None = None) -> None:
        self.model, *own = _BEFORE_URL.split(model, maxsplit=1)
        self.given = bool(own or api_base)
        """The user named the server for this command, and not in the provider's variable."""
        url = (own[0] if own else api_base or provider_url(_provider_of(model))).strip()
        self._url = _split(url) if url else None
        self._secrets = sorted(self._find_secrets(), key=len, reverse=True)
        if own and (self._login or any(_SECRET_NAME.search(n) for n, _ in parse_qsl(self.query))):
            raise SetupError(
                f"{self.shown}: a model's name is shown in reports, so its URL may hold no key or"
                " password. Set EVALKIT_API_KEY, or give the URL with --api-base"
            )

    @property
    def custom(self) -> bool:
        """This is not the provider's own endpoint, so it may need no key."""
        return self._url is not None

    @property
    def api_base(self) -> str | None:
        """The URL for litellm. None where it finds the server itself."""
        return self.url if self.given or self.headers or self.query else None

    @property
    def url(self) -> str | None:
        """Without a password, which goes into `headers`. None for the provider's default."""
        return self._url._replace(netloc=self._host).geturl() if self._url else None

    @property
    def query(self) -> str:
        return self._url.query if self._url else ""

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Basic {self._login}"} if self._login else {}

    @property
    def origin(self) -> str:
        """The scheme, host and port; empty for the provider's default."""
        return f"{self._url.scheme}://{self._host}".lower() if self._url else ""

    @property
    def shown(self) -> str:
        """The model and its host, safe to print."""
        return f"{self.model} at {self.origin}" if self._url else self.model

    @cached_property
    def identity(self) -> str:
        """A hash of the endpoint, which stays the same when a key in its URL is changed."""
        if self._url is None:
            return ""
        query = [pair for pair in parse_qsl(self._url.query) if not _SECRET_NAME.search(pair[0])]
        return digest(self._host.lower(), self._url.path.rstrip("/"), query)

    def scrub(self, message: str) -> str:
        """An error message without keys. Servers like to echo the one that they reject."""
        for secret in self._secrets:
            message = message.replace(secret, _HIDDEN)
        return _KEY_SHAPED.sub(_HIDDEN, message)

    def scrub_reply(self, text: str) -> str:
        """A reply without our keys. A short value, such as `ollama`, is no key and may be meant."""
        for secret in self._secrets:
            if len(secret) >= 16:
                text = text.replace(secret, _HIDDEN)
        return text

    @property
    def _host(self) -> str:
        return self._url.netloc.rpartition("@")[2] if self._url else ""

    @property
    def _login(self) -> str:
        if self._url is None or "@" not in self._url.netloc:
            return ""
        pair = f"{self._url.username or ''}:{self._url.password or ''}"
        return base64.b64encode(unquote(pair).encode()).decode()

    def _find_secrets(self) -> set[str]:
        found = {
            value.strip()
            for name, value in os.environ.items()
            if _SECRET_VARIABLE.search(name) and len(value.strip()) >= 8
        }
        if url := self._url:
            login = url.password or url.username or ""
            pairs = [pair.partition("=") for pair in url.query.split("&")]
            inside = [
                login,
                self._login,
                *(value for name, _, value in pairs if _SECRET_NAME.search(name)),
                *(part for part in url.path.split("/") if len(part) >= 20),
            ]
            found |= {form for value in inside for form in (value, unquote(value)) if form}
        return found


def provider_url(provider: str) -> str:
    """The server that the provider's own variable names, if any."""
    prefix = provider.upper().removesuffix("_CHAT")
    return os.environ.get(f"{prefix}_BASE_URL") or os.environ.get(f"{prefix}_API_BASE") or ""


def _provider_of(model: str) -> str:
    # Asking litellm would cost its import, even where every reply is stored.
    provider, slash, _ = model.partition("/")
    if slash:
        return provider
    return "anthropic" if model.startswith("claude") else "openai"


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    raise SetupError("the API base must be a URL such as http://localhost:11434/v1")
