"""What an agent has asked for and the customer has not yet given."""

from evalkit.preprocess.redaction.answers import asked_for, is_about_a_secret
from evalkit.text.cues import wording

_PATIENCE = {
    "secret": 3, "phone": 3, "code": 2, "email": 2, "name": 1, "address": 1, "destination": 1,
    "birth": 2, "document": 1, "user": 1, "mentioned": 2,
}  # fmt: skip
"""For how many of the customer's turns each stays open. A secret was `mentioned` by either side."""
_STALLS = wording(
    r"""(?:(?:ok|sure|just|an?|one|einen?|kleinen|bitte|please|hang~on|hold~on|wait|sec(?:ond)?
    |moment|minute|sekunde|augenblick|稍等|等一?下|等等|[哈啊])[\s,.!，。]{0,3}){1,5}"""
)


class Requests:
    """Follows one conversation, turn by turn."""

    def __init__(self) -> None:
        self._turns_left: dict[str, int] = {}

    @property
    def open(self) -> set[str]:
        return {topic for topic, turns in self._turns_left.items() if turns > 0}

    def put(self, text: str) -> None:
        """Note an agent's turn. Another question closes the earlier ones."""
        asked = asked_for(text)
        if asked or "?" in text:
            self._turns_left = {topic: _PATIENCE[topic] for topic in asked}
        if is_about_a_secret(text):
            self._turns_left["mentioned"] = _PATIENCE["mentioned"]

    def replied(self, text: str, answered: bool) -> None:
        """Note a customer's turn. A secret that was refused may be typed again."""
        if _STALLS.fullmatch(text):
            return
        again = is_about_a_secret(text) or (answered and self.open & {"secret", "code"})
        left = self._turns_left.items()
        self._turns_left = {} if answered else {topic: turns - 1 for topic, turns in left}
        if again:
            self._turns_left["mentioned"] = _PATIENCE["mentioned"]
