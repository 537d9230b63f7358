"""What model calls have taken."""

from pydantic import BaseModel, Field


class Usage(BaseModel):
    """Calls, tokens and cost. Two of these can be added."""

    calls: int = 0
    """The requests that were sent, retries included."""
    cached: int = 0
    """The replies that cost nothing: stored, or shared with an identical call."""
    input_tokens: int = 0
    output_tokens: int = 0
    thinking_tokens: int = 0
    """Those of the output tokens that went into thinking."""
    cost_usd: float | None = 0.0
    """None once a model was called whose price is unknown."""
    refused: dict[str, list[str]] = Field(default_factory=dict)
    """For each model, the parameters that it refused, and that were left out."""
    served: dict[str, list[str]] = Field(default_factory=dict)
    """For each model, those that the server says have answered in its name."""

    def __add__(self, other: "Usage") -> "Usage":
        ours, theirs = self.cost_usd, other.cost_usd
        return Usage(
            calls=self.calls + other.calls,
            cached=self.cached + other.cached,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            thinking_tokens=self.thinking_tokens + other.thinking_tokens,
            cost_usd=None if ours is None or theirs is None else ours + theirs,
            refused=_joined(self.refused, other.refused),
            served=_joined(self.served, other.served),
        )

    def add_cost(self, usd: float | None) -> None:
        self.cost_usd = None if usd is None or self.cost_usd is None else self.cost_usd + usd


def _joined(one: dict[str, list[str]], other: dict[str, list[str]]) -> dict[str, list[str]]:
    return {model: sorted({*one.get(model, ()), *other.get(model, ())}) for model in one | other}
