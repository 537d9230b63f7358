"""A batch as this machine remembers it. It is stored before each step that the provider sees."""

import secrets
import time

from pydantic import BaseModel, Field

from evalkit.llm.address import Address

SHARE = 0.5
"""The part of the ordinary price that a batch API charges."""


class Submission(BaseModel):
    """One batch. It holds no text, and no key."""

    name: str = Field(default_factory=lambda: f"evalkit-{secrets.token_hex(8)}")
    """Each request's `custom_id` is this, a hyphen and a number."""
    model: str
    server: str
    """The `Address.identity` of the model's server."""
    requests: int = 0
    tokens: int = 0
    usd: float = 0.0
    """The most that it can cost."""
    day: str | None = None
    """The day to whose budget `usd` was booked, if to any."""
    time: float = Field(default_factory=time.time)
    upload: str | None = None
    id: str | None = None
    """The provider's id. Without one, it is not known whether the provider has the batch."""
    collected: bool = False

    @property
    def shown(self) -> str:
        return self.id or self.name

    def is_for(self, address: Address) -> bool:
        return (self.model, self.server) == (address.model, address.identity)
