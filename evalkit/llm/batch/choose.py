"""From a model to its batch API."""

from evalkit.llm.batch.anthropic import AnthropicBatches
from evalkit.llm.batch.api import BatchApi
from evalkit.llm.batch.openai import OpenAiBatches
from evalkit.llm.direct import speaks_openai
from evalkit.llm.route import Route
from evalkit.support.errors import SetupError


def batch_api(route: Route) -> BatchApi:
    if speaks_openai(route.address, route.listing):
        return OpenAiBatches(route)
    if route.listing.provider == "anthropic":
        return AnthropicBatches(route)
    raise SetupError(
        f"--batch cannot reach {route.address.model}: it works with the chat models of OpenAI and"
        " Anthropic, and with servers that copy their batch APIs. Leave it out"
    )
