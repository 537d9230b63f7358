"""Which key a server gets: a provider's key goes to that provider alone."""

import os
import re
from contextlib import suppress
from urllib.parse import urlsplit

from evalkit.llm.address import Address, provider_url
from evalkit.llm.litellm_loader import litellm_is_idle, load_litellm
from evalkit.support.errors import SetupError

OWN_KEY = "EVALKIT_API_KEY"
NO_KEY = "none"
"""For a server that gets no key. Given nothing, client libraries would look for the provider's."""

_AZURE = r"[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)"
# Those that litellm does not tell.
_HOSTS = {
    "openai": r"(\w+\.)?api\.openai\.com",
    "anthropic": r"api\.anthropic\.com",
    "gemini": r"generativelanguage\.googleapis\.com",
    "openrouter": r"(\w+\.)?openrouter\.ai",
    "azure": _AZURE,
    "azure_ai": _AZURE,
    "bedrock": r"([\w-]+\.)?bedrock-runtime(-fips)?\.[a-z]+(-[a-z]+)+-\d(\.vpce)?\.amazonaws\.com",
    "vertex_ai": r"([\w-]+-)?aiplatform\.googleapis\.com",
}
_KEY_OPTIONAL = ("hosted_vllm", "lm_studio", "llamafile")
_SIGN_IN_THEMSELVES = ("bedrock", "sagemaker", "vertex", "watsonx", "github_copilot", "chatgpt")
"""litellm's routes that send the machine's login, or trade the key for a token elsewhere."""


class Key:
    """The key for one model's server."""

    def __init__(self, address: Address, provider: str) -> None:
        self._address, self._provider = address, provider
        self._providers_variable = f"{provider.upper().removesuffix('_CHAT')}_API_KEY"
        self._foreign = address.given and not self._is_providers()
        """The server is not the provider's, nor the one that the provider's variable names."""
        if self._foreign and provider.startswith(_SIGN_IN_THEMSELVES):
            raise SetupError(
                f"{address.shown} is not that provider's own server, and would get your login to"
                " the provider. If it speaks OpenAI's format, name the model openai/NAME"
            )
        lacking = self.missing() or provider in _KEY_OPTIONAL
        own = self._foreign or (
            address.custom and lacking and not os.environ.get(self._providers_variable)
        )
        self.value = (os.environ.get(OWN_KEY) or NO_KEY) if own else None
        """What is sent. None leaves it to the client library, which reads the provider's."""

    @property
    def secret(self) -> str:
        """The key itself, where no client library looks it up. Empty for none."""
        found = self.value or os.environ.get(self._providers_variable, "")
        return "" if found == NO_KEY else found

    def missing(self) -> list[str]:
        """The variables that the provider wants and that are not set."""
        if self._provider == "anthropic" and os.environ.get("ANTHROPIC_AUTH_TOKEN"):
            return []
        if os.environ.get(self._providers_variable) == "":  # as CI leaves a withheld secret
            return [self._providers_variable]
        # Clouds that want more than a key have other ways to sign in, which only a call shows.
        if self._provider.startswith(("azure", *_SIGN_IN_THEMSELVES)):
            return []
        if self._provider == "openai" and litellm_is_idle():
            return [] if self._providers_variable in os.environ else [self._providers_variable]
        litellm = load_litellm()
        found = litellm.validate_environment(self._address.model, litellm.api_key)
        return [name for name in found["missing_keys"] if name.endswith("_KEY")]

    def advice(self, cause: str) -> str:
        """What to do about a server that turned a call away for its key."""
        name = self._address.shown
        if self.value == NO_KEY and self._foreign:
            return (
                f"{name} wants an API key ({cause}). Set {OWN_KEY}: {self._providers_variable}"
                " goes only to the provider's own server"
            )
        if self.value in (None, NO_KEY) and (missing := self.missing()):
            return f"{name} wants an API key ({cause}). Set {' or '.join(missing)}"
        variable = OWN_KEY if self.value else self._providers_variable
        return f"{name} did not accept the API key ({cause}). Check {variable}"

    def _is_providers(self) -> bool:
        origin = self._address.origin
        if (hosts := _HOSTS.get(self._provider)) and re.fullmatch(f"https://{hosts}", origin):
            return True
        known = [provider_url(self._provider)]
        if not hosts and not self._provider.startswith(_SIGN_IN_THEMSELVES):
            with suppress(Exception):  # litellm raises Exception itself
                known.append(load_litellm().get_llm_provider(self._address.model)[3] or "")
        return any(
            origin == f"{url.scheme}://{url.netloc.rpartition('@')[2]}".lower()
            for url in map(urlsplit, known)
        )
