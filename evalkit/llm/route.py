"""One request to one model, with no retry: through the `openai` client, or through litellm."""

from copy import deepcopy
from functools import cached_property
from time import monotonic
from typing import Any

from evalkit.llm import direct
from evalkit.llm.address import Address
from evalkit.llm.answer import Answer, read_answer
from evalkit.llm.faults import Fault, Kind, classify, fault_in
from evalkit.llm.keys import Key
from evalkit.llm.listing import Listing, Prices
from evalkit.llm.litellm_loader import load_litellm
from evalkit.llm.parameters import Call, Sent
from evalkit.options import Connection


class Route:
    """How one model is reached. Both ways end in the same `Answer` or `Fault`."""

    def __init__(self, address: Address, connection: Connection) -> None:
        self.address = address
        self.listing = Listing(address)
        self.key = Key(address, self.listing.provider)
        self.prices = Prices(self.listing, connection.price)
        self._seconds = connection.timeout
        self._speaks_openai = direct.speaks_openai(address, self.listing)

    async def send(self, call: Call) -> Answer:
        """Call the model. Raises `Fault`."""
        started = monotonic()
        try:
            send = self._direct.send if self._goes_direct(call) else self._through_litellm
            completion = await send(call)
        except Exception as error:  # mostly openai.APIError, but others come through
            found: Answer | Fault = self.scrubbed(classify(error, call.parameters))
        else:
            found = self.read(completion, call.sent)
        if isinstance(found, Answer):
            return found
        # Raised out here so that the library's exception, with the key in it, is not chained.
        found.started = started
        raise found

    def warm_up(self) -> None:
        """Load the libraries that the first call would wait for."""
        _ = self._direct if self._speaks_openai else load_litellm()

    def read(self, completion: Any, sent: Sent) -> Answer | Fault:
        """What a server means by a body that it sent as a success."""
        try:
            if completion.get("error") and not completion.get("choices"):
                return self.scrubbed(fault_in(completion, None, sent.parameters))
            return read_answer(completion, sent, self.address, self.listing, self.prices)
        except (LookupError, TypeError, AttributeError):
            return Fault(Kind.SERVER, "its answer is no chat completion")

    def scrubbed(self, fault: Fault) -> Fault:
        """`fault` with a message that is short, and holds no key."""
        fault.args = (" ".join(self.address.scrub(str(fault)).split())[:400],)
        return fault

    def _goes_direct(self, call: Call) -> bool:
        # OpenAI's reasoning models take tools on another API, to which litellm translates.
        translated = "tools" in call.parameters and self.listing.can_think
        return self._speaks_openai and not translated and not direct.litellm_is_set_up()

    @cached_property
    def _direct(self) -> direct.Direct:
        return direct.Direct(self.address, self.listing, self.key, self._seconds)

    async def _through_litellm(self, call: Call) -> Any:
        # A copy, since some of litellm's routes strip keywords from a schema in place.
        arguments = deepcopy({"messages": call.messages, **call.parameters})
        if "reasoning_effort" in arguments and self._speaks_openai and not self.listing.entry:
            arguments["allowed_openai_params"] = ["reasoning_effort"]
        response = await load_litellm().acompletion(**arguments, **self._litellm_arguments)
        return response.model_dump(warnings=False)

    @cached_property
    def _litellm_arguments(self) -> dict[str, Any]:
        import httpx

        address, seconds = self.address, self._seconds
        arguments: dict[str, Any] = {
            "api_base": address.api_base,
            "extra_headers": address.headers,
            "api_key": self.key.value,
        }
        if address.query and self.listing.provider == "openai":
            arguments["client"] = direct.client_for(address, self.key, seconds)
        return {name: value for name, value in arguments.items() if value} | {
            "model": address.model,
            "timeout": httpx.Timeout(seconds, connect=min(seconds, direct.CONNECT_SECONDS)),
            "max_retries": 0,
            "num_retries": 0,
            "drop_params": False,
        }
