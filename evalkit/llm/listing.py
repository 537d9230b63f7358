"""What litellm's list says of a model: its provider, price, thinking and last day."""

from collections.abc import Mapping
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from evalkit.llm.address import Address
from evalkit.llm.litellm_loader import listed, litellm_is_idle, load_litellm
from evalkit.support.errors import SetupError

NOTICE = timedelta(days=120)
"""A model is called retiring for this long before its last day."""
_LOWEST_TIER = 128_000  # prompt tokens from which some models cost more


class Listing:
    """One model's entry. That of a model which is not listed is empty."""

    def __init__(self, address: Address) -> None:
        self.model = address.model
        self.name, self.provider = _name_and_provider(address)
        self.entry: Mapping[str, Any] = {}
        # Not get_model_info: it makes up an entry for an unknown Claude, and calls Ollama.
        for key in (self.model, f"{self.provider}/{self.name}", self.name):
            entry = listed(key)
            if entry.get("litellm_provider", "").startswith(self.provider):
                self.entry = entry
                break

    @cached_property
    def most_output(self) -> int:
        return self.entry.get("max_output_tokens") or 32_768

    @cached_property
    def is_claude(self) -> bool:
        return self.provider == "anthropic" or (
            self.provider in ("bedrock", "vertex_ai", "openrouter") and "claude" in self.name
        )

    @cached_property
    def can_think(self) -> bool:
        return bool(self.entry.get("supports_reasoning"))

    @cached_property
    def thinks(self) -> bool:
        """It thinks without being asked to. Older Claude models and some of OpenAI's do not."""
        if self.is_claude:
            return any(map(self.entry.get, ("thinking_always_on", "thinking_on_by_default")))
        return self.can_think and self.entry.get("default_reasoning_effort") != "none"

    @cached_property
    def retirement(self) -> str:
        """A sentence on a model that has been retired, or soon will be. Otherwise empty."""
        if not (last := self.entry.get("deprecation_date")):
            return ""
        if last <= date.today().isoformat():
            return f"{self.model} was retired on {last}; choose a current model"
        if last <= (date.today() + NOTICE).isoformat():
            return f"{self.model} retires on {last}; a baseline or calibration will not outlast it"
        return ""


def _name_and_provider(address: Address) -> tuple[str, str]:
    if address.model.startswith("openai/") and litellm_is_idle():
        return address.model.removeprefix("openai/"), "openai"
    try:
        found = load_litellm().get_llm_provider(address.model, api_base=address.api_base)
    except Exception:  # litellm raises several types, Exception itself among them
        raise SetupError(
            f"unknown model {address.model!r}: name it as provider/model, or as openai/NAME"
            " for an OpenAI-compatible --api-base"
        ) from None
    return found[0], found[1]


class Prices:
    """What a model's calls cost, in US dollars. None stands for an unknown price."""

    def __init__(self, listing: Listing, given: tuple[float, float] | None) -> None:
        self._listing = listing
        self._given = given and (given[0] / 1e6, given[1] / 1e6)
        self._rates = self._given or _rates(listing.entry)

    def of(self, read: float, written: float) -> float | None:
        """The price of so many input and output tokens."""
        return _total(self._rates, read, written)

    def billed(
        self, read: int, written: int, usage: Mapping[str, Any], served: str
    ) -> float | None:
        """The price of an answer with this `usage`, from the model that did serve it."""
        if self._given:
            return self.of(read, written)
        model, entry = self._listing.model, self._listing.entry
        for key in (f"{self._listing.provider}/{served}", served) if served else ():
            if _rates(found := listed(key)):
                model, entry = key, found
                break
        plain = _total(rates := _rates(entry), read, written)
        if not (rates and plain and usage.get("prompt_tokens")):
            return plain
        kinds = {k: n for k, n in (usage.get("prompt_tokens_details") or {}).items() if n}
        cached = kinds.pop("cached_tokens", 0)
        if entry.get("litellm_provider") == "openai" and not kinds and read < _LOWEST_TIER:
            saved = rates[0] - entry.get("cache_read_input_token_cost", rates[0])
            return float(plain - saved * cached)
        litellm = load_litellm()
        try:  # litellm's own figure knows of price tiers and all kinds of caching
            exact = sum(litellm.cost_per_token(model, usage_object=litellm.Usage(**usage)))
        except Exception:  # it raises Exception itself
            return plain
        return float(exact) or plain


def _total(rates: tuple[float, float] | None, read: float, written: float) -> float | None:
    return None if rates is None else rates[0] * read + rates[1] * written


def _rates(entry: Mapping[str, Any]) -> tuple[float, float] | None:
    """A listed 0 often stands for "not known". Only the user can say that calls are free."""
    rates = entry.get("input_cost_per_token") or 0, entry.get("output_cost_per_token") or 0
    return rates if any(rates) else None
