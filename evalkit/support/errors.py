"""evalkit's own errors. Each message is written for the user: the place, the cause, the fix."""


class EvalkitError(Exception):
    """The base of every error that evalkit raises on purpose."""


class InputError(EvalkitError):
    """A file, or one record in it, cannot be read."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(place, cause)
        self.place = place
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class RubricError(EvalkitError):
    """A rubric is wrong, or the chosen judge cannot work with it."""


class SetupError(EvalkitError):
    """Nothing can be done until the user mends something: an option, a key, a folder."""


class CheckError(EvalkitError):
    """A rule or a condition cannot be decided for one transcript."""


class JudgeError(EvalkitError):
    """One model call or judgement failed. Other transcripts are not affected."""


class TooLong(JudgeError):
    """A prompt outgrew the model's context, or the server cut it."""


class Unavailable(EvalkitError):
    """The model can take no more calls in this run. A stand-in judge may take over."""


class BudgetSpent(Unavailable):
    """The next call could overspend a budget."""


class Unreachable(Unavailable):
    """The model's endpoint does not answer."""


class PartlyStored(EvalkitError):
    """The model is unavailable, but stored replies answer these dimensions if asked alone."""

    def __init__(self, names: frozenset[str]) -> None:
        super().__init__(names)
        self.names = names


class Deferred(EvalkitError):
    """A reply will come with a batch. The transcript is judged again once that has ended."""
