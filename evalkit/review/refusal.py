"""What the page is told where a request cannot be met."""

from evalkit.support.errors import EvalkitError
from evalkit.words import Words


class Refusal(EvalkitError):
    """An HTTP status, and a cause among the words of `[refusal]`. Nothing was changed."""

    def __init__(self, status: int, cause: str, /, **values: object) -> None:
        self.status, self._cause, self._values = status, cause, values
        super().__init__(self.worded(Words()))

    def worded(self, words: Words) -> str:
        return words(f"refusal.{self._cause}", **self._values)
