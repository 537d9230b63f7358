"""Prompts that were too long, so that a rerun need not send them, or pay for them, again."""

from evalkit.llm.messages import Request
from evalkit.llm.tokens import prompt_tokens, text_of


class TooLongPrompts:
    """Holds a prompt's key back until a shorter prompt about the same transcript has fitted.

    Only then is it safe to store: otherwise a rerun with a larger context would never try again.
    """

    def __init__(self) -> None:
        self._sizes: dict[tuple[str, ...], dict[str, int]] = {}

    def note(self, model: str, request: Request, key: str) -> None:
        if request.subjects:
            self._sizes.setdefault(_family(model, request), {})[key] = prompt_tokens(request)

    def longer_than(self, model: str, fitted: Request) -> list[str]:
        """The keys that can be stored now that `fitted` has a reply. Each is given once."""
        if not self._sizes:
            return []
        sizes = self._sizes.pop(_family(model, fitted), {})
        return [key for key, size in sizes.items() if size > prompt_tokens(fitted)]


def _family(model: str, request: Request) -> tuple[str, ...]:
    return model, text_of(request.messages[0]), str(request.sample), *request.subjects
